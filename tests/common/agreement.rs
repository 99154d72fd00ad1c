//! Holding the kernels to the reference, bit for bit.

use super::case::Case;
use super::kernel_backends;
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

/// The result of every final call.
pub fn assert_same_outcome(case: &Case) {
    let wanted = case.outcome(Backend::Reference);
    assert_eq!(wanted.check, wanted.report.check(), "{case:?}");
    for &backend in kernel_backends() {
        let outcome = case.outcome(backend);
        outcome.assert_is(&wanted, format_args!("{backend}: {case:?}"));
    }
}
