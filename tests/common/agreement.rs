//! Holding the kernels to the reference, and the run-time entry to the typed one, bit for bit.

use super::case::{Case, Outcome};
use super::subject::Request;
use super::travel::assert_travels;
use super::{backends, kernel_backends};
use ulpcmp::Backend;

/// Verdicts and reports only, which is cheap enough for very many cases.
pub fn assert_same_verdict(case: &Case) {
    let request = case.request(Backend::Reference);
    let report = request.report();
    let verdict = report.check();
    for &backend in kernel_backends() {
        assert_eq!(request.on(backend).check(), verdict, "{backend}: {case:?}");
        assert_eq!(request.on(backend).report(), report, "{backend}: {case:?}");
    }
    if case.bounds.is_none() {
        assert_eq!(
            request.short_forms(),
            (verdict.is_ok(), verdict),
            "{case:?}"
        );
    }
}

/// Operands give what typed views of the same memory do, on every back end.
pub fn assert_same_at_run_time(case: Case) {
    let case = case.shaped();
    for &backend in backends() {
        let typed = case.request(backend);
        let types = case.types.at_run_time();
        let run_time = Request { types, ..typed };
        let outcome = Outcome::of(run_time, case.len(), case.gate);
        outcome.assert_is(&case.outcome(backend), format_args!("{backend}: {case:?}"));
        assert_eq!(run_time.short_forms(), typed.short_forms(), "{case:?}");
    }
}

/// The result of every final call.
pub fn assert_same_outcome(case: &Case) {
    let wanted = case.outcome(Backend::Reference);
    assert_eq!(wanted.check, wanted.report.check(), "{case:?}");
    assert_travels(&wanted);
    for &backend in kernel_backends() {
        let outcome = case.outcome(backend);
        outcome.assert_is(&wanted, format_args!("{backend}: {case:?}"));
    }
}
