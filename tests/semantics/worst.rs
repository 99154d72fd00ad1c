//! The text of a result leads to the pair that matters, and shows what is wrong with it.

use crate::assert_failed;
use ulpcmp::{Budget, Comparison, Report, Tolerance, View, check, norms, report};

/// The rows that begin with `label`, with single spaces.
fn rows(report: &Report, label: &str) -> Vec<String> {
    let text = report.to_string();
    let rows = text
        .lines()
        .filter(|row| row.trim_start().starts_with(label));
    rows.map(|row| Vec::from_iter(row.split_whitespace()).join(" "))
        .collect()
}

/// The second pair is 1,000 steps off near 1, and the first far less in steps but more in size.
const EXPECTED: [f64; 2] = [4_194_305.25, 1.5];
const ACTUAL: [f32; 2] = [4_194_306.0, 1.5 + 1000.0 * f32::EPSILON];

#[test]
fn under_ulp_error_the_worst_pair_has_the_most_ulps() {
    let report = report(&EXPECTED, &ACTUAL, Tolerance::ulp_error(1.0)).unwrap();
    assert_eq!(
        rows(&report, "worst"),
        [
            "worst [1] expected 1.5 (0x3ff8000000000000) actual 1.5001192092895508 (0x3fc003e8) \
             off by 1.19e-4, ulp_error 1.000e3 (by ulp_error)",
            "worst [0] expected 4194305.25 (0x4150000050000000) actual 4194306.0 (0x4a800004) \
             off by 7.50e-1, ulp_error 1.500e0 (by abs)",
        ]
    );
    assert_eq!(report.worst_failure().unwrap().index(), 0);
}

#[test]
fn under_ulps_the_worst_pair_has_the_most_steps() {
    let report = report(&EXPECTED, &ACTUAL, Tolerance::ulps(1)).unwrap();
    let worst = &rows(&report, "worst")[0];
    assert!(
        worst.starts_with("worst [1]") && worst.ends_with("ulps 1000 (by ulps)"),
        "{report}"
    );
}

#[test]
fn under_rel_the_worst_pair_has_the_largest_relative_error() {
    let report = report(&[1000.0f32, 1.0], &[1011.0f32, 1.5], Tolerance::rel(0.01)).unwrap();
    assert_eq!(
        rows(&report, "worst")[0],
        "worst [1] expected 1.0 (0x3f800000) actual 1.5 (0x3fc00000) off by 5.00e-1, rel 5.00e-1 (by rel)"
    );
    assert_eq!(report.worst_failure().unwrap().actual(), 1011.0);

    let [abs, rel] = [report.max_abs(), report.max_rel()].map(|peak| peak.unwrap().pair());
    assert_eq!(
        (abs.index(), abs.expected(), abs.actual()),
        (0, 1000.0, 1011.0)
    );
    assert_eq!((rel.index(), rel.expected(), rel.actual()), (1, 1.0, 1.5));
}

#[test]
fn a_relative_peak_that_passed_gets_no_row() {
    let rule = Tolerance::rel(0.01).or_abs(1.0);
    let report = report(&[1000.0f32, 1.0], &[1011.0f32, 1.5], rule).unwrap();
    assert!(rows(&report, "peak").is_empty(), "{report}");
    assert!(rows(&report, "worst").is_empty(), "{report}");
}

#[test]
fn a_peak_with_its_own_bound_is_the_worst_only_if_it_failed() {
    let comparison =
        Comparison::new(&[1000.0f32, 1.0], &[1011.0f32, 1.5]).tolerance(Tolerance::rel(0.01));
    for (bound, count) in [(0.25f32, 2), (0.5, 0)] {
        let report = comparison.bounds(&[0.0, bound]).report().unwrap();
        assert_eq!(rows(&report, "worst").len(), count, "{report}");
    }
}

#[test]
fn the_first_failure_is_not_repeated_after_those_beyond_the_limit() {
    let budget = Budget::count(1, Tolerance::abs(1.0));
    let report = Comparison::new(&[1, 2], &[1, 9])
        .budget(budget)
        .report()
        .unwrap();
    assert_eq!(
        (rows(&report, "beyond").len(), rows(&report, "first").len()),
        (1, 0),
        "{report}"
    );
}

#[test]
fn pairs_beyond_a_budgets_limit_are_boxed_and_listed_first() {
    let (expected, mut actual) = ([[10u8; 8]; 6], [[10u8; 8]; 6]);
    // Outliers in three corners, and a zeroed tile between them.
    (actual[0][0], actual[0][7], actual[5][7]) = (11, 11, 9);
    actual[2][3..6].fill(0);
    actual[3][3..6].fill(0);
    let [expected, actual] =
        [&expected, &actual].map(|rows| View::new(rows.as_flattened(), &[6, 8]).unwrap());
    let budget = Budget::count(3, Tolerance::abs(1.0));
    let report = Comparison::new(&expected, &actual)
        .budget(budget)
        .report()
        .unwrap();
    let wanted = "\
FAILED  9 of 48 u8 values (18.75%) exceed ulps=0; 6 beyond the budget's limit, all within [2..4, 3..6]
  budget missed (an outlier is beyond the limit): at most 3, each within abs=1.0
  beyond [2, 3]   expected 10 (0x0a)   actual 0 (0x00)    off by 1.00e1, ulps 10
         [2, 4]   expected 10 (0x0a)   actual 0 (0x00)    off by 1.00e1, ulps 10
         [2, 5]   expected 10 (0x0a)   actual 0 (0x00)    off by 1.00e1, ulps 10
         [3, 3]   expected 10 (0x0a)   actual 0 (0x00)    off by 1.00e1, ulps 10
  first  [0, 0]   expected 10 (0x0a)   actual 11 (0x0b)   off by 1.00e0, ulps 1
";
    assert!(report.to_string().starts_with(wanted), "{report}");

    // The accessors still go by all failures.
    assert!(report.failure_box().unwrap().eq([0..6, 0..8]));
    assert_eq!(report.first_failure().unwrap().index(), 0);
}

#[test]
fn values_that_differ_never_print_alike() {
    let exactly = Tolerance::abs(0.0);
    assert_failed(
        check(&[0.1f64], &[0.1f32], exactly),
        "mismatch at [0]: expected 0.1 (0x3fb999999999999a), \
         actual 0.10000000149011612 (0x3dcccccd), off by 1.49e-9",
    );
    assert_failed(
        check(&[1_552_323_840f32], &[1_552_323_800i32], exactly),
        "mismatch at [0]: expected 1552323840.0 (0x4eb90d2a), \
         actual 1552323800 (0x5c8694d8), off by 4.00e1",
    );
    assert_failed(
        check(&[2f64.powi(62)], &[(1i64 << 62) + 1], exactly),
        "mismatch at [0]: expected 4611686018427387904.0 (0x43d0000000000000), \
         actual 4611686018427387905 (0x4000000000000001), off by 1.00e0",
    );
}

#[test]
fn one_nan_does_not_read_as_a_flipped_sign() {
    let (expected, mut actual) = (vec![1.0f32; 13_824], vec![1.0f32; 13_824]);
    actual[99] = f32::NAN;
    let text = norms(&expected, &actual).unwrap().to_string();
    assert!(
        text.contains("FAILED on a NaN or an infinity") && !text.contains("cosine"),
        "{text}"
    );
}
