//! The encoded reports and norms in a device's log.

use crate::input::text;
use crate::output::{Row, Run};
use anyhow::{Context, Result, ensure};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use ulpcmp::Outcome;
use ulpcmp::wire::{self, Defect, Wire};
use ulpcmp::{Error, Norms, Report};
use ulpcmp_host::Verdict;

/// Only so much of a line's end is kept: room for the longest value, and as much again around it.
const MOST_LINE_BYTES: usize = 4 * wire::MAX_BYTES;

/// A row for each report, named by its line. Norms join the report before them.
pub fn read(path: &Path, reports: Option<usize>) -> Run {
    let mut run = Run::default();
    let read = add_lines(path, &mut run)
        .with_context(|| format!("cannot read {path:?}"))
        .and_then(|()| {
            let found = run
                .rows
                .iter()
                .filter(|row| row.verdict.outcome().is_some())
                .count();
            ensure!(
                found > 0,
                "{path:?} has no report, which would follow {}",
                wire::PREFIX
            );
            let required = reports.unwrap_or(found);
            ensure!(
                found == required,
                "{path:?} has {found} reports, and {required} are required"
            );
            Ok(())
        });
    run.errors
        .extend(read.err().map(|error| format!("{error:#}")));
    run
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
            if std::mem::take(&mut has_value) {
                add_line(&line, format!("line {number}"), run);
            }
            line.clear();
            number += 1;
        } else if line.ends_with(wire::PREFIX.as_bytes()) && std::mem::replace(&mut has_value, true)
        {
            run.errors.push(format!(
                "two lines of {path:?} have run together in line {number}"
            ));
        } else if line.len() >= 2 * MOST_LINE_BYTES {
            line.drain(..MOST_LINE_BYTES);
        }
    }
    Ok(())
}

fn add_line(line: &[u8], name: String, run: &mut Run) {
    let buffer = &mut [0; wire::MAX_BYTES];
    let added = wire::from_line(line, buffer).and_then(|bytes| match Report::decode(bytes) {
        Err(Error::Undecodable {
            defect: Defect::OtherKind(_),
            ..
        }) => Norms::decode(bytes).map(|norms| add_norms(norms, &name, run)),
        report => report.map(|report| add_report(report, &name, run)),
    });
    run.rows.extend(
        added
            .err()
            .map(|error| Row::new(name, Verdict::Refused(error.to_string()))),
    );
}

fn add_report(report: Report, name: &str, run: &mut Run) {
    let len = (report.compared() + report.masked_out()) as usize;
    let shape = report.shape().map_or(vec![len], Vec::from);
    let sides = [report.expected_type(), report.actual_type()]
        .map(|dtype| Some((dtype.to_string(), shape.clone())));
    run.rows.push(Row {
        sides,
        ..Row::new(name.into(), Outcome::from(report).into())
    });
}

fn add_norms(norms: Norms, name: &str, run: &mut Run) {
    match run.rows.last_mut().map(|row| &mut row.verdict) {
        Some(Verdict::Compared(outcome, _)) if outcome.norms.is_none() => {
            outcome.norms = Some(norms)
        }
        _ => run.notes.push(format!(
            "{name} has norms without a report: relative L2 error {:.3e}",
            norms.rel_l2()
        )),
    }
}
