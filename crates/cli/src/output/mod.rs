//! The forms that the results of a run are written in.

mod details;
pub mod heat_map;
pub mod junit;

use crate::flags::Options;
use anyhow::{Context, Result, ensure};
use std::io::{self, Write};
use ulpcmp::Cause;
use ulpcmp_host::{Order, Row, Run, Status, json, printable, table};

pub const UNWRITABLE: &str = "cannot write the results";

const ROUNDING_ADVICE: &str = "Rounding builds up from layer to layer. To look past it, capture a run that follows the reference, or give a trusted run of the same types as --baseline FILE";

const ORDER_ADVICE: &str = "The rows are only in the order of their names, so no origin is named. Give the order in which they ran as --order FILE, or save them with ulpcmp.capture or np.savez";

/// Whether its failures are what a narrow type's rounding gives, under a tolerance too tight for it.
fn is_rounding(row: &Row) -> bool {
    let (outcome, best) = (row.verdict.outcome(), row.verdict.findings().next());
    let has_gates = outcome.is_some_and(|outcome| outcome.gates().count() > 0);
    !has_gates && !row.is_held_equal && best.is_some_and(|best| best.cause() == Cause::Noise)
}

/// A run that is refused gives an error, with the first causes.
pub fn write(run: &Run, options: &Options, out: &mut dyn Write) -> Result<Status> {
    // Files come first, so that no verdict is printed that their failure would overturn.
    if let Some(path) = &options.junit {
        let inputs = options
            .sides
            .iter()
            .map(|side| &side.path)
            .chain(&options.log);
        let inputs = Vec::from_iter(inputs.map(|path| path.to_string_lossy())).join(" vs ");
        junit::write(run, &inputs, path).with_context(|| format!("cannot write {path:?}"))?;
    }
    match options.json {
        true => json::write_run(run, out),
        false => write_text(run, options, out),
    }
    .context(UNWRITABLE)?;

    let (mut causes, refused) = (run.errors.clone(), run.with_status(Status::Refused));
    if let Some(Row { name, verdict, .. }) = refused.first() {
        let (count, total, noun) = (refused.len(), run.rows.len(), run.noun());
        let reason = verdict.reason().unwrap_or_default();
        causes.push(format!(
            "{count} of {total} {noun}s could not be compared, the first being \"{name}\": {reason}"
        ));
    }
    ensure!(causes.is_empty(), "{}", causes.join("; "));
    Ok(run.status())
}

fn write_text(run: &Run, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    if options.verbose {
        for row in &run.rows {
            details::write(row, run.noun(), options, out)?;
        }
    } else if !run.rows.is_empty() {
        writeln!(out, "{}", table(run))?;
        if let Some((title, row)) = run.to_show() {
            details::write(row, title, options, out)?;
            if is_rounding(row) && run.rows.len() > 1 {
                writeln!(out, "{ROUNDING_ADVICE}")?;
            }
        }
    }
    for note in &run.notes {
        writeln!(out, "{}", printable(note))?;
    }
    let has_failed = run.first_failed().is_some();
    if matches!(run.order, Order::Ran(0)) && run.rows.len() > 1 && has_failed {
        writeln!(out, "{ORDER_ADVICE}")?;
    }
    if !run.rows.is_empty() {
        writeln!(out, "{}{}", run.origin_lines(), run.summary())?;
    }
    Ok(())
}
