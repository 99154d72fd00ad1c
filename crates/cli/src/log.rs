//! The encoded reports and norms in a device's log.

use crate::output::{Row, Run};
use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytes;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;
use ulpcmp::wire;
use ulpcmp_host::{Decoded, Outcome, Verdict};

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
    let (mut line, mut number, mut last, mut has_value) = (Vec::new(), 1, 0, false);
    for byte in BufReader::new(DecodeReaderBytes::new(log))
        .bytes()
        .chain([Ok(b'\n')])
    {
        let byte = byte?;
        if !matches!(byte, b'\r' | b'\n') {
            if line.len() == 2 * MOST_LINE_BYTES {
                line.drain(..MOST_LINE_BYTES);
            }
            line.push(byte);
            if line.ends_with(wire::PREFIX.as_bytes()) && std::mem::replace(&mut has_value, true) {
                run.errors.push(format!(
                    "two lines of {path:?} have run together in line {number}"
                ));
            }
        } else if [last, byte] != *b"\r\n" {
            if std::mem::take(&mut has_value) {
                add_line(&line, format!("line {number}"), run);
            }
            line.clear();
            number += 1;
        }
        last = byte;
    }
    Ok(())
}

fn add_line(line: &[u8], name: String, run: &mut Run) {
    let last = run.rows.last_mut().map(|row| &mut row.verdict);
    match (
        wire::from_line(line, &mut [0; wire::MAX_BYTES]).and_then(Decoded::new),
        last,
    ) {
        (Ok(Decoded::Report(report)), _) => {
            let shape = report.shape().map_or(
                vec![(report.compared() + report.masked_out()) as usize],
                Vec::from,
            );
            let sides = [report.expected_type(), report.actual_type()]
                .map(|dtype| Some((dtype.to_string(), shape.clone())));
            run.rows.push(Row {
                sides,
                ..Row::new(name, Outcome::from(*report).into())
            });
        }
        (Ok(Decoded::Norms(norms)), Some(Verdict::Compared(outcome)))
            if outcome.norms.is_none() =>
        {
            outcome.norms = Some(*norms)
        }
        (Ok(Decoded::Norms(norms)), _) => {
            run.notes.push(format!(
                "{name} has norms without a report: relative L2 error {:.3e}",
                norms.rel_l2()
            ));
        }
        (Err(error), _) => run
            .rows
            .push(Row::new(name, Verdict::Refused(error.to_string()))),
    }
}
