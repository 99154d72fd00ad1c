//! Prints a device's log from standard input, with each encoded report or norms as text.
//!
//! The exit status is 0 if all reports passed, 1 if one failed, and 2 if a line could not be decoded or
//! the log had no report.

use std::io::{self, BufRead, Write};
use std::process::ExitCode;
use ulpcmp::wire::{self, Defect, Wire};
use ulpcmp::{Error, Norms, Report};

/// The text of an encoded line, and its verdict if it is a report.
fn decode(line: &str) -> Result<(String, Option<bool>), Error> {
    let buffer = &mut [0; wire::MAX_BYTES];
    let bytes = wire::from_line(line, buffer)?;
    match Report::decode(bytes) {
        Err(Error::Undecodable {
            defect: Defect::OtherKind(_),
            ..
        }) => Ok((Norms::decode(bytes)?.to_string(), None)),
        report => report.map(|report| (report.to_string(), Some(report.passed()))),
    }
}

fn read_log(log: impl BufRead, out: &mut impl Write) -> io::Result<u8> {
    let mut status = None;
    for (number, line) in (1..).zip(log.split(b'\n')) {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        match line.contains(wire::PREFIX).then(|| decode(&line)) {
            None => writeln!(out, "{}", line.trim_end().replace(char::is_control, " "))?,
            Some(Ok((text, passed))) => {
                status = status.max(passed.map(|passed| u8::from(!passed)));
                writeln!(out, "{text}")?;
            }
            Some(Err(error)) => {
                status = Some(2);
                writeln!(out, "line {number}: {error}")?;
            }
        }
    }
    status.ok_or(io::Error::other("the log has no report"))
}

fn main() -> ExitCode {
    ExitCode::from(
        read_log(io::stdin().lock(), &mut io::stdout()).unwrap_or_else(|error| {
            eprintln!("{error}");
            2
        }),
    )
}

#[test]
fn the_status_is_that_of_the_worst_line() {
    let log = include_str!("../tests/vectors/firmware.log");
    let status = |log: &str| read_log(log.as_bytes(), &mut io::sink()).unwrap_or(2);
    let passing = log.split("planted").next().unwrap();
    assert_eq!(
        [passing, log, &log[..99], "boot ok"].map(status),
        [0, 1, 2, 2]
    );
}
