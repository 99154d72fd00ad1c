//! A run as JUnit XML, with a test case for each tensor and for each other error.

use super::Run;
use anyhow::Result;
use clap_lex::OsStrExt;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use ulpcmp_host::{Status, Verdict, printable};

fn case(name: &str, verdict: &Verdict) -> TestCase {
    let mut status = match verdict.status() {
        Status::Passed => TestCaseStatus::success(),
        Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Refused => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    if let Some(reason) = verdict.reason() {
        status
            .set_message(printable(&reason).to_string())
            .set_description(verdict.to_string());
    }
    let mut case = TestCase::new(printable(name).to_string(), status);
    case.set_classname("ulpcmp");
    case
}

pub fn write(run: &Run, path: &Path) -> Result<()> {
    let (mut report, mut suite) = (Report::new("ulpcmp"), TestSuite::new("ulpcmp"));
    suite.add_test_cases(run.rows.iter().map(|row| case(&row.name, &row.verdict)));
    suite.add_test_cases(
        run.errors()
            .into_iter()
            .map(|error| case("(inputs)", &Verdict::Refused(error))),
    );
    if !run.notes.is_empty() {
        let notes = run
            .notes
            .iter()
            .map(|note| format!("{}\n", printable(note)));
        suite.set_system_out(String::from_iter(notes));
    }
    report.add_test_suite(suite);
    Ok(fs::write(path, report.to_string()?)?)
}

/// Turns the report of an earlier run into an error, so that its pass cannot stand for this run.
///
/// The arguments are searched as words, since the parser gives nothing after a bad flag.
pub fn withdraw_earlier(args: &[OsString]) {
    let (mut reports, mut others, mut previous) = (Vec::new(), Vec::new(), OsStr::new(""));
    for arg in args {
        let joined = arg.split_once("=").filter(|_| arg.starts_with("--"));
        let (flag, value) = joined.unwrap_or((previous, arg));
        let paths = if flag == "--junit" {
            &mut reports
        } else {
            &mut others
        };
        paths.extend(fs::canonicalize(value));
        previous = arg;
    }
    let run = Run {
        errors: vec!["the run had a bad flag, or did not finish: see what it printed".into()],
        ..Run::default()
    };
    for path in reports
        .iter()
        .filter(|path| !others.contains(path) && is_report(path))
    {
        // A run that gets as far as its own report meets the same error, and gives it.
        let _ = write(&run, path);
    }
}

fn is_report(path: &Path) -> bool {
    let mut start = Vec::new();
    let mut read = || File::open(path)?.take(256).read_to_end(&mut start);
    path.is_file() && read().is_ok() && {
        let start = String::from_utf8_lossy(&start);
        let declared = start
            .strip_prefix("<?xml")
            .and_then(|rest| rest.split_once("?>"));
        declared
            .map_or(&*start, |(_, root)| root)
            .trim_start()
            .starts_with("<testsuite")
    }
}
