//! A run as JUnit XML, with a test case for each tensor and for each other error.

use anyhow::Result;
use clap_lex::OsStrExt;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use ulpcmp_host::{Run, Status, Verdict, printable};

fn case(name: &str, class: &str, verdict: &Verdict) -> TestCase {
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
    case.set_classname(printable(class).to_string());
    case
}

/// `inputs` is the class of each case. GitLab merges those that share a class and a name.
pub fn write(run: &Run, inputs: &str, path: &Path) -> Result<()> {
    let (mut report, mut suite) = (Report::new("ulpcmp"), TestSuite::new("ulpcmp"));
    for row in &run.rows {
        suite.add_test_case(case(&row.name, inputs, &row.verdict));
    }
    for (number, error) in (1..).zip(&run.errors) {
        let verdict = Verdict::Refused(error.clone());
        suite.add_test_case(case(&format!("(error {number})"), inputs, &verdict));
    }
    if !run.notes.is_empty() {
        let line = |note: &String| format!("{}\n", printable(note));
        suite.set_system_out(String::from_iter(run.notes.iter().map(line)));
    }
    report.add_test_suite(suite);
    // Jenkins' xUnit schema forbids this on the root.
    let xml = report.to_string()?.replacen(r#" skipped="0""#, "", 1);
    Ok(fs::write(path, xml)?)
}

/// Turns the report of an earlier run into an error, so that its pass cannot stand for this run.
///
/// The arguments are searched as words, since the parser gives nothing after a bad flag.
pub fn withdraw_earlier(args: &[OsString]) {
    let (mut reports, mut others, mut previous) = (Vec::new(), Vec::new(), OsStr::new(""));
    for arg in args {
        let joined = arg.split_once("=").filter(|_| arg.starts_with("--"));
        let (flag, value) = joined.unwrap_or((previous, arg));
        match flag == "--junit" {
            true => reports.extend(fs::canonicalize(value)),
            false => others.extend(fs::canonicalize(value)),
        }
        previous = arg;
    }
    let run = Run {
        errors: vec!["the run had a bad flag, or did not finish: see what it printed".into()],
        ..Run::default()
    };
    reports.retain(|path| !others.contains(path) && path.is_file() && is_report(path));
    for path in reports {
        // A run that gets as far as its own report meets the same error, and gives it.
        let _ = write(&run, "ulpcmp", &path);
    }
}

fn is_report(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    let root = match start.split_once("?>") {
        Some((_, root)) if start.starts_with("<?xml") => root,
        _ => &start,
    };
    read.is_ok() && root.trim_start().starts_with("<testsuite")
}
