//! Compares two safetensors files, tensor by tensor.
//!
//! ```text
//! cargo run --release --example dumps -- EXPECTED.safetensors ACTUAL.safetensors --abs 0.03
//! cargo run --release --example dumps -- --help
//! ```

mod figures;
mod flags;
mod pairs;
#[cfg(test)]
mod tests;

use flags::Options;
use safetensors::{SafeTensors, tensor::TensorView};
use std::collections::BTreeSet;
use std::error::Error;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

/// The exit codes.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Status {
    Passed = 0,
    Failed = 1,
    Refused = 2,
}

fn main() -> ExitCode {
    let status = run(std::env::args_os(), &mut io::stdout(), &mut io::stderr());
    ExitCode::from(status as u8)
}

fn run(
    args: impl IntoIterator<Item = OsString>,
    out: &mut dyn Write,
    errors: &mut dyn Write,
) -> Status {
    let outcome = match flags::command().try_get_matches_from(args) {
        Ok(matches) => Options::new(&matches)
            .map_err(Box::from)
            .and_then(|options| compare_files(&options, out)),
        Err(help) if !help.use_stderr() => write!(out, "{help}")
            .map(|()| Status::Passed)
            .map_err(Box::from),
        Err(usage) => {
            // If the message cannot be written either, the exit code still tells.
            let _ = write!(errors, "{usage}");
            return Status::Refused;
        }
    };
    outcome.unwrap_or_else(|error| {
        let _ = writeln!(errors, "error: {error}");
        Status::Refused
    })
}

fn compare_files(options: &Options, out: &mut dyn Write) -> Result<Status, Box<dyn Error>> {
    let bytes = [read(&options.expected)?, read(&options.actual)?];
    let expected = parse(&options.expected, &bytes[0])?;
    let actual = parse(&options.actual, &bytes[1])?;

    let mut names = BTreeSet::from_iter(expected.names().into_iter().chain(actual.names()));
    let present = names.len();
    if !options.only.is_empty() {
        if let Some(name) = options.only.iter().find(|name| !names.contains(&***name)) {
            return Err(format!("neither file has a tensor {name:?}").into());
        }
        names.retain(|name| options.only.iter().any(|only| only == name));
    }

    let (mut failed, mut refused, mut has_values) = (Vec::new(), Vec::new(), false);
    for &name in &names {
        let (expected, actual) = (expected.tensor(name).ok(), actual.tensor(name).ok());
        has_values |= expected.iter().any(|tensor| !tensor.data().is_empty());
        // `{:?}` keeps a name's control characters from forging lines or driving the terminal.
        writeln!(out, "tensor {name:?}")?;
        match compare_tensors(expected, actual, options, out)? {
            Status::Passed => {}
            Status::Failed => failed.push(name),
            Status::Refused => refused.push(name),
        }
        writeln!(out)?;
    }

    if names.len() < present {
        writeln!(out, "left out by --only: {}", present - names.len())?;
    }
    let total = names.len();
    if !failed.is_empty() {
        writeln!(
            out,
            "FAILED  {} of {total} tensors: {failed:?}",
            failed.len()
        )?;
    }
    if !refused.is_empty() {
        let count = refused.len();
        Err(format!("{count} of {total} tensors could not be compared: {refused:?}").into())
    } else if !failed.is_empty() {
        Ok(Status::Failed)
    } else if !has_values {
        Err("there are no values to compare".into())
    } else {
        writeln!(out, "PASSED  {total} of {total} tensors")?;
        Ok(Status::Passed)
    }
}

fn compare_tensors(
    expected: Option<TensorView<'_>>,
    actual: Option<TensorView<'_>>,
    options: &Options,
    out: &mut dyn Write,
) -> io::Result<Status> {
    for (side, tensor) in [("expected", &expected), ("actual", &actual)] {
        match tensor {
            Some(tensor) => writeln!(out, "  {side:9} {} {:?}", tensor.dtype(), tensor.shape()),
            None => writeln!(out, "  {side:9} missing"),
        }?;
    }
    let Some((expected, actual)) = expected.zip(actual) else {
        writeln!(out, "FAILED  only one file has this tensor")?;
        return Ok(Status::Failed);
    };
    if expected.shape() != actual.shape() {
        writeln!(out, "FAILED  the shapes differ")?;
        return Ok(Status::Failed);
    }
    let findings = match pairs::compare(&expected, &actual, options) {
        Ok(findings) => findings,
        Err(reason) => {
            writeln!(out, "NOT COMPARED  {reason}")?;
            return Ok(Status::Refused);
        }
    };

    if findings.flattened {
        writeln!(
            out,
            "  too many axes for coordinates: places are flat indices"
        )?;
    }
    writeln!(out, "{}", findings.report)?;
    match &findings.norms {
        Ok(norms) => writeln!(out, "{norms}"),
        Err(reason) => writeln!(out, "NORMS  none: {reason}"),
    }?;
    for failure in &findings.failed_gates {
        writeln!(out, "FAILED  gate: {failure}")?;
    }
    if options.figures {
        figures::write(out, &findings.report, findings.norms.as_ref().ok())?;
    }
    Ok(
        if findings.report.passed() && findings.failed_gates.is_empty() {
            Status::Passed
        } else {
            Status::Failed
        },
    )
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    std::fs::read(path).map_err(|error| format!("cannot read {path:?}: {error}"))
}

fn parse<'a>(path: &Path, bytes: &'a [u8]) -> Result<SafeTensors<'a>, String> {
    SafeTensors::deserialize(bytes).map_err(|error| {
        // The cause may quote the file's own text.
        let cause = error.to_string();
        format!(
            "{path:?} is not a valid safetensors file: {}",
            cause.escape_debug()
        )
    })
}
