//! The lines of a device's log: the records of a run, and bare reports with their norms.

mod records;

use crate::flags::Options;
use crate::input::text;
use anyhow::{Context, Result, anyhow, bail};
use records::Records;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use ulpcmp::wire::{self, Defect, Wire};
use ulpcmp::{Error, Norms, Report};
use ulpcmp_host::{Row, Run, Verdict};

/// Only so much of a line's end is kept: room for the longest value, and as much again around it.
const MOST_LINE_BYTES: usize = 4 * wire::MAX_BYTES;

/// A row for each test, and for each report, which is named by its line. Norms join the report before them.
pub fn read(path: &Path, options: &Options, run: &mut Run) -> Result<()> {
    let (mut records, mut found) = (Records::default(), 0);
    let each = each_line(path, &mut |line, name| {
        let added = line.and_then(|line| {
            let buffer = &mut [0; wire::MAX_BYTES];
            let bytes = wire::from_line(line, buffer)?;
            if let Some(record) = decoded(bytes)? {
                return records.add(record, options.memory_bytes(), run);
            }
            let Some(report) = decoded::<Report>(bytes)? else {
                return add_norms(Norms::decode(bytes)?, run);
            };
            found += 1;
            (run.rows).push(Row::new(name.into(), Verdict::new(report.into(), None)));
            Ok(())
        });
        (run.errors).extend(
            added
                .err()
                .map(|error| format!("{name} of {path:?}: {error}")),
        );
    });
    each.with_context(|| format!("cannot read {path:?}"))?;
    match options.reports {
        _ if records.next > 0 && !records.is_closed => {
            bail!(
                "{path:?} lacks the closing record: the run crashed or hung, or the log is cut short"
            )
        }
        _ if run.rows.is_empty() && run.errors.is_empty() => {
            bail!(
                "{path:?} has no test and no report, which would follow {}",
                wire::PREFIX
            )
        }
        Some(required) if found != required => {
            bail!("{path:?} has {found} reports, and {required} are required")
        }
        None if found > 0 => {
            bail!("{path:?} has {found} bare reports: say with --reports how many the device sends")
        }
        _ => Ok(()),
    }
}

/// Gives `take` each line that has the prefix, with its name.
fn each_line(path: &Path, take: &mut dyn FnMut(Result<&[u8]>, &str)) -> Result<()> {
    let log: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path)?)
    };
    let (mut line, mut number, mut values) = (Vec::new(), 1, 0);
    for byte in text::bytes_of(log) {
        line.push(byte?);
        if line.ends_with(b"\n") {
            let name = || format!("line {number}");
            match values {
                0 => {}
                1 => take(Ok(&line), &name()),
                _ => take(Err(anyhow!("two lines have run together")), &name()),
            }
            line.clear();
            (number, values) = (number + 1, 0u64);
        } else if line.ends_with(wire::PREFIX.as_bytes()) {
            values += 1;
        } else if line.len() >= 2 * MOST_LINE_BYTES {
            line.drain(..MOST_LINE_BYTES);
        }
    }
    Ok(())
}

/// `None` for another kind of value.
fn decoded<T: Wire>(bytes: &[u8]) -> Result<Option<T>, Error> {
    match T::decode(bytes) {
        Err(Error::Undecodable {
            defect: Defect::OtherKind(_),
            ..
        }) => Ok(None),
        other => other.map(Some),
    }
}

fn add_norms(norms: Norms, run: &mut Run) -> Result<()> {
    const NOTE: &str =
        "norms are no verdict: a gate that failed on the device shows only in a test's record";
    match run.rows.last_mut().map(|row| &mut row.verdict) {
        Some(Verdict::Compared(it)) if it.outcome.norms.is_none() && it.findings.is_none() => {
            it.outcome.norms = Some(norms)
        }
        _ => bail!("it has norms without a report"),
    }
    if !run.notes.iter().any(|note| note == NOTE) {
        run.notes.push(NOTE.into());
    }
    Ok(())
}
