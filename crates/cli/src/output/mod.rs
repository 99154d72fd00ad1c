//! The results of a run, and the forms that they are written in.

mod details;
pub mod heat_map;
mod json;
pub mod junit;
mod table;

use crate::flags::Options;
use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result, bail};
use indicatif::ProgressStyle;
use std::io::{self, Write};
use ulpcmp::{Cause, Tolerance};
use ulpcmp_host::{Status, Verdict, printable};

pub const UNWRITABLE: &str = "cannot write the results";

const ROUNDING_ADVICE: &str = "Rounding builds up from layer to layer. To look past it, compare with a trusted run of the same types: --tolerance any_finite --baseline FILE --max-l2-ratio 2 --max-linf-ratio 2";

/// How many names the closing verdict lists.
const MOST_NAMED: usize = 3;

pub struct Row {
    pub name: String,
    /// The type and the shape of the expected and the actual side, where those are known.
    pub sides: [Option<(String, Vec<usize>)>; 2],
    pub verdict: Verdict,
    /// If it was asked for.
    pub tightest: Option<Option<Tolerance>>,
    /// The shape had more axes than the core takes, and was dropped.
    pub is_flattened: bool,
    /// Its integers had to be equal, in place of the rule of the run.
    pub is_held_equal: bool,
}

impl Row {
    pub fn new(name: String, verdict: Verdict) -> Self {
        Self {
            name,
            sides: [None, None],
            verdict,
            tightest: None,
            is_flattened: false,
            is_held_equal: false,
        }
    }

    /// Whether its failures are what a narrow type's rounding gives, under a tolerance too tight for it.
    fn is_rounding(&self) -> bool {
        let has_gates = self
            .verdict
            .outcome()
            .is_some_and(|outcome| outcome.gates().count() > 0);
        let best = self.verdict.findings().next();
        !has_gates && !self.is_held_equal && best.is_some_and(|best| best.cause() == Cause::Noise)
    }
}

#[derive(Default)]
pub struct Run {
    pub rows: Vec<Row>,
    /// What was left out on purpose.
    pub notes: Vec<String>,
    /// What went wrong outside any one tensor.
    pub errors: Vec<String>,
}

impl Run {
    fn with_status(&self, status: Status) -> impl Iterator<Item = &Row> + Clone {
        self.rows
            .iter()
            .filter(move |row| row.verdict.status() == status)
    }

    /// The errors, among which is a run that would pass with nothing compared.
    fn errors(&self) -> Vec<String> {
        let is_vacuous = |row: &Row| {
            row.verdict
                .outcome()
                .filter(|outcome| outcome.passed())
                .is_some_and(|outcome| {
                    outcome.report().compared() + outcome.report().masked_out() == 0
                })
        };
        match self.errors.is_empty() && self.rows.iter().all(is_vacuous) {
            true => vec!["there are no values to compare".into()],
            false => self.errors.clone(),
        }
    }

    fn status(&self) -> Status {
        let least = if self.errors().is_empty() {
            Status::Passed
        } else {
            Status::Refused
        };
        self.rows
            .iter()
            .map(|row| row.verdict.status())
            .fold(least, Status::max)
    }

    fn first_failed(&self) -> Option<&Row> {
        self.with_status(Status::Failed).next()
    }
}

pub fn progress_style() -> ProgressStyle {
    ProgressStyle::with_template("{wide_bar} {percent:>3}% {eta:>4}")
        .unwrap_or(ProgressStyle::default_bar())
}

fn style_of(status: Status) -> Style {
    [AnsiColor::Green, AnsiColor::Red, AnsiColor::Yellow][status as usize]
        .on_default()
        .bold()
}

/// A run that is refused gives an error, with the first causes.
pub fn write(run: &Run, options: &Options, out: &mut dyn Write) -> Result<Status> {
    // Files come first, so that no verdict is printed that their failure would overturn.
    if let Some(path) = &options.junit {
        junit::write(run, path).with_context(|| format!("cannot write {path:?}"))?;
    }
    match options.is_json {
        true => json::write(run, out),
        false => write_text(run, options, out),
    }
    .context(UNWRITABLE)?;

    let refused = run.with_status(Status::Refused);
    let (mut causes, count) = (run.errors(), refused.clone().count());
    causes.extend(refused.take(1).map(|row| {
        let (total, reason) = (run.rows.len(), row.verdict.reason().unwrap_or_default());
        format!(
            "{count} of {total} tensors could not be compared, the first being \"{}\": {reason}",
            row.name
        )
    }));
    match run.status() {
        Status::Refused => bail!("{}", causes.join("; ")),
        status => Ok(status),
    }
}

fn write_text(run: &Run, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    if options.is_verbose {
        run.rows
            .iter()
            .try_for_each(|row| details::write(row, "tensor", options, out))?;
    } else if !run.rows.is_empty() {
        table::write(&run.rows, out)?;
        if let Some(first) = run.first_failed() {
            details::write(first, "first failed:", options, out)?;
            if first.is_rounding() && run.rows.len() > 1 {
                writeln!(out, "{ROUNDING_ADVICE}")?;
            }
        }
    }
    run.notes
        .iter()
        .try_for_each(|note| writeln!(out, "{}", printable(note)))?;
    if run.rows.is_empty() {
        Ok(())
    } else {
        write_verdict(run, out)
    }
}

fn write_verdict(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let (total, style) = (run.rows.len(), style_of(run.status()));
    let listed = |status| {
        let count = run.with_status(status).count();
        let names = Vec::from_iter(
            run.with_status(status)
                .take(MOST_NAMED)
                .map(|row| &row.name),
        );
        let more = if count > MOST_NAMED { " and more" } else { "" };
        (count > 0).then(|| format!("{count} of {total} tensors: {names:?}{more}"))
    };
    let refused = listed(Status::Refused).or(run
        .errors()
        .first()
        .map(|_| "all that was asked: see the error".into()));
    match (listed(Status::Failed), refused) {
        (None, None) => writeln!(out, "{style}PASSED{style:#}  {total} of {total} tensors"),
        (Some(failed), None) => writeln!(out, "{style}FAILED{style:#}  {failed}"),
        (None, Some(refused)) => writeln!(out, "{style}REFUSED{style:#}  {refused}"),
        (Some(failed), Some(refused)) => {
            writeln!(out, "{style}FAILED{style:#}  {failed}; refused: {refused}")
        }
    }
}
