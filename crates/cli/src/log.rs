//! The encoded reports and norms in a device's log.

use crate::input::text;
use anyhow::{Context, Result, ensure};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use ulpcmp::wire::{self, Defect, Wire};
use ulpcmp::{Error, Norms, Report};
use ulpcmp_host::{Row, Run, Verdict};

/// Only so much of a line's end is kept: room for the longest value, and as much again around it.
const MOST_LINE_BYTES: usize = 4 * wire::MAX_BYTES;

/// A row for each report, named by its line. Norms join the report before them.
pub fn read(path: &Path, reports: Option<usize>, run: &mut Run) -> Result<()> {
    add_lines(path, run).with_context(|| format!("cannot read {path:?}"))?;
    let found = run.rows.iter().flat_map(|row| row.verdict.report()).count();
    let (prefix, required) = (wire::PREFIX, reports.unwrap_or(found));
    ensure!(
        found > 0,
        "{path:?} has no report, which would follow {prefix}"
    );
    ensure!(
        found == required,
        "{path:?} has {found} reports, and {required} are required"
    );
    Ok(())
}

fn add_lines(path: &Path, run: &mut Run) -> Result<()> {
    let log: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path)?)
    };
    let (mut line, mut number, mut has_value) = (Vec::new(), 1, false);
    for byte in text::bytes_of(log) {
        line.push(byte?);
        if line.ends_with(b"\n") {
            let name = || format!("line {number}");
            if has_value && let Err(error) = add_line(&line, name(), run) {
                let verdict = Verdict::Refused(error.to_string());
                run.rows.push(Row::new(name(), verdict));
            }
            line.clear();
            (number, has_value) = (number + 1, false);
        } else if line.ends_with(wire::PREFIX.as_bytes()) {
            if has_value {
                let error = format!("two lines of {path:?} have run together in line {number}");
                run.errors.push(error);
            }
            has_value = true;
        } else if line.len() >= 2 * MOST_LINE_BYTES {
            line.drain(..MOST_LINE_BYTES);
        }
    }
    Ok(())
}

fn add_line(line: &[u8], name: String, run: &mut Run) -> Result<(), Error> {
    let buffer = &mut [0; wire::MAX_BYTES];
    let bytes = wire::from_line(line, buffer)?;
    match Report::decode(bytes) {
        Err(Error::Undecodable {
            defect: Defect::OtherKind(_),
            ..
        }) => add_norms(Norms::decode(bytes)?, &name, run),
        report => (run.rows).push(Row::new(name, Verdict::new(report?.into(), None))),
    }
    Ok(())
}

fn add_norms(norms: Norms, name: &str, run: &mut Run) {
    match run.rows.last_mut().map(|row| &mut row.verdict) {
        Some(Verdict::Compared(it)) if it.outcome.norms.is_none() => it.outcome.norms = Some(norms),
        _ => run.notes.push(format!(
            "{name} has norms without a report: relative L2 error {:.3e}",
            norms.rel_l2()
        )),
    }
}
