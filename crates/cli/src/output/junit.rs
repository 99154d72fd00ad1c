//! A run as JUnit XML, with a test case for each tensor and for each other error.

use super::Run;
use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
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
    report.add_test_suite(suite);
    Ok(std::fs::write(path, report.to_string()?)?)
}
