//! What an engineer reads when a test fails.

use crate::assert_failed;
use std::panic::{UnwindSafe, catch_unwind};
use ulpcmp::{Budget, Comparison, Tolerance, assert_close, bf16, check, norms, report};

#[test]
fn a_failing_report_shows_the_rule_the_pairs_and_the_peaks() {
    let actual = [1.5, 2.0, 0.0, 4.0].map(bf16::from_f32);
    let report = report(
        &[1.0f32, 2.0, -30.0, 4.0],
        &actual,
        Tolerance::rel(0.25).or_ulps(1),
    )
    .unwrap();
    let wanted = "\
FAILED  2 of 4 bf16 values (50.00%) exceed ulps=1,rel=0.25
  first  [0]   expected 1.0 (0x3f800000)     actual 1.5 (0x3fc0)   off by 5.00e-1, rel 5.00e-1, ulps 64
         [2]   expected -30.0 (0xc1f00000)   actual 0.0 (0x0000)   off by 3.00e1, rel 1.00e0, ulps 16880
  worst  [2]   expected -30.0 (0xc1f00000)   actual 0.0 (0x0000)   off by 3.00e1, rel 1.00e0, ulps 16880   (by ulps, rel, abs)
  max    abs 3.000e1 at [2], rel 1.000e0 at [2], ulps 16880 at [2] (passing pairs included)
  counts 1 zero in actual";
    assert_eq!(report.to_string(), wanted);
}

#[test]
fn a_passing_report_says_how_much_was_compared() {
    let comparison = Comparison::new(&[1, 2], &[1, 3]).tolerance(Tolerance::abs(1.0));
    let text = |comparison: Comparison<i32, i32>| comparison.report().unwrap().to_string();
    assert_eq!(
        text(comparison),
        "PASSED  0 of 2 i32 values exceed abs=1.0\n  max    abs 1.000e0 at [1] (passing pairs included)"
    );
    assert_eq!(
        text(comparison.mask(&[false; 2]).min_compared(0)),
        "PASSED  nothing was compared\n  counts 2 masked out"
    );

    let under = |count, limit| {
        text(
            comparison
                .tolerance(Tolerance::EXACT)
                .budget(Budget::count(count, Tolerance::ulps(limit))),
        )
    };
    assert!(
        under(1, 1).starts_with("PASSED")
            && under(1, 1).contains("budget met: at most 1, each within ulps=1")
    );
    assert!(under(0, 1).contains("too many outliers") && under(1, 0).contains("beyond the limit"));
}

#[test]
fn hints_name_a_policy_only_when_it_explains_every_failure() {
    let hint = |expected: &[f32], actual: &[f32], tolerance| {
        let text = report(expected, actual, tolerance).unwrap().to_string();
        text.split_once("\n  hint")
            .map(|(_, hint)| hint.to_owned())
            .unwrap_or_default()
    };
    let (nan, exact) = (f32::NAN, Tolerance::EXACT);
    assert!(hint(&[nan, 1.0], &[nan, 1.0], exact).contains("nan_equal()"));
    assert!(hint(&[1e-40, 0.0], &[0.0, -1e-39], exact).contains("flush_subnormals()"));
    assert!(hint(&[0.0], &[-0.0], exact.signed_zeros()).contains("signed_zeros()"));
    assert_eq!(hint(&[nan, 1.0], &[nan, 2.0], exact), "");
    assert_eq!(hint(&[1e-40, 1.0], &[0.0, 0.0], exact), "");
    assert_eq!(hint(&[0.0, 1.0], &[-0.0, -0.0], exact.signed_zeros()), "");
    assert_eq!(hint(&[nan], &[-nan], Tolerance::BITWISE), "");
    assert_eq!(hint(&[1.0], &[1.0], exact), "");
}

#[test]
fn a_mismatch_shows_values_in_full() {
    assert_failed(
        check(&[i64::MIN + 1], &[i64::MIN], Tolerance::EXACT),
        "mismatch at [0]: expected -9223372036854775807 (0x8000000000000001), \
         actual -9223372036854775808 (0x8000000000000000), off by 1.00e0",
    );
    assert_failed(
        check(&[0.1], &[f32::INFINITY], Tolerance::EXACT),
        "mismatch at [0]: expected 0.1 (0x3fb999999999999a), actual inf (0x7f800000)",
    );
}

#[test]
fn a_tolerance_shows_every_part() {
    let bounds = Tolerance::abs_rel(1e-5, 0.5)
        .or_abs(2.0)
        .or_rel(3.0)
        .or_ulps(4)
        .or_ulp_error(0.5)
        .or_both_below(6.0);
    assert_eq!(
        bounds
            .flush_subnormals()
            .symmetric()
            .nan_equal()
            .signed_zeros()
            .saturating()
            .to_string(),
        "abs_rel=1e-5:0.5,ulps=4,ulp_error=0.5,rel=3.0,abs=2.0,both_below=6.0,\
         flush_subnormals,symmetric,nan_equal,signed_zeros,saturating"
    );
}

#[test]
fn norms_and_histograms_show_their_figures() {
    let text = norms(&[6, 8], &[6, 9]).unwrap().to_string();
    for figure in [
        "2 finite pairs",
        "L1 1.4000e1",
        "L2 1.0000e1",
        "nmse 1.0000e-2",
        "snr 20.00 dB",
        "bias 5.0000e-1",
    ] {
        assert!(text.contains(figure), "{figure} is not in {text}");
    }
    assert!(
        norms(&[1.0], &[f64::NAN])
            .unwrap()
            .to_string()
            .contains("1 pairs FAILED")
    );

    let histogram = Comparison::new(&[0.0, 0.0, 0.0, f32::NAN], &[0u8, 2, 3, 0])
        .histogram()
        .unwrap();
    let wanted = "steps       pairs\n0           1\n1           0\n2..=3       2\nnon-finite  1";
    assert_eq!(histogram.to_string(), wanted);
}

fn panic_text(work: impl FnOnce() + UnwindSafe) -> String {
    *catch_unwind(work).unwrap_err().downcast().unwrap()
}

#[test]
fn assert_close_panics_with_the_report_or_the_refusal() {
    let (expected, actual) = (vec![1.0f32, 2.0], [1.0f32, 2.5]);
    let text = |rule| {
        let comparison = ulpcmp::Comparison::new(&expected, &actual).tolerance(rule);
        let outcome = ulpcmp::Outcome::from(comparison.report().unwrap());
        match cfg!(ulpcmp_compact) {
            true => outcome.to_string(),
            false => outcome
                .explained(&comparison.diagnose().unwrap())
                .to_string(),
        }
    };
    assert_eq!(
        panic_text(|| assert_close!(expected, actual)),
        format!(
            "assert_close! failed\n{}",
            text(Tolerance::default_for::<f32>())
        )
    );
    let layer = 3;
    assert_eq!(
        panic_text(|| assert_close!(
            expected,
            actual,
            Tolerance::EXACT,
            "layer {layer}, head {}",
            4
        )),
        format!(
            "assert_close! failed: layer 3, head 4\n{}",
            text(Tolerance::EXACT)
        )
    );
    assert!(
        panic_text(|| assert_close!(expected, actual[..1], Tolerance::abs(9.0)))
            .contains("lengths differ")
    );
}

#[test]
fn assert_close_evaluates_each_array_once_and_its_message_only_on_failure() {
    let calls = std::cell::Cell::new(0);
    let array = || {
        calls.set(calls.get() + 1);
        vec![1.0f32]
    };
    assert_close!(array(), array(), Tolerance::EXACT, "{:?}", array());
    assert_eq!(calls.get(), 2);
}
