//! Prints a device's log from standard input, with each encoded report or norms as text.
//!
//! The exit status is no verdict, since a log may have lost whole lines. It is 2 if a line could not be
//! decoded or there was none, and else 0.

use std::io::{self, BufRead, Write};
use std::process::ExitCode;
use ulpcmp::wire::{self, Defect, Wire};
use ulpcmp::{Error, Norms, Report};

fn decode(line: &str) -> Result<String, Error> {
    let buffer = &mut [0; wire::MAX_BYTES];
    let bytes = wire::from_line(line, buffer)?;
    match Report::decode(bytes) {
        Err(Error::Undecodable {
            defect: Defect::OtherKind(_),
            ..
        }) => Ok(Norms::decode(bytes)?.to_string()),
        report => Ok(report?.to_string()),
    }
}

fn read_log(log: impl BufRead, out: &mut impl Write) -> io::Result<()> {
    let (mut decoded, mut refused) = (0, 0);
    for (number, line) in (1..).zip(log.split(b'\n')) {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        let text = match line.contains(wire::PREFIX).then(|| decode(&line)) {
            None => line.trim_end().replace(char::is_control, " "),
            Some(Ok(text)) => {
                decoded += 1;
                text
            }
            Some(Err(error)) => {
                refused += 1;
                format!("line {number}: {error}")
            }
        };
        writeln!(out, "{text}")?;
    }
    match (decoded, refused) {
        (1.., 0) => Ok(()),
        _ => Err(io::Error::other(format!(
            "encoded lines: {decoded} decoded, {refused} refused"
        ))),
    }
}

fn main() -> ExitCode {
    let outcome = read_log(io::stdin().lock(), &mut io::stdout());
    outcome
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(2.into(), |()| 0.into())
}

#[test]
fn a_log_is_printed_unless_a_line_is_cut_or_there_is_none() {
    let report = ulpcmp::report(&[1], &[1], ulpcmp::Tolerance::EXACT).unwrap();
    let buffer = &mut [0; wire::MAX_BYTES];
    let log = format!("FIR\r\n{}\r\n", wire::line(report.encode(buffer).unwrap()));
    let mut text = Vec::new();
    read_log(log.as_bytes(), &mut text).unwrap();
    assert_eq!(text, format!("FIR\n{report}\n").as_bytes());
    for bad in [log.clone() + &log[..99], "boot ok".to_owned()] {
        assert!(read_log(bad.as_bytes(), &mut io::sink()).is_err());
    }
}
