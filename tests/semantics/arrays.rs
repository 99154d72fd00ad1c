//! Verdicts on whole arrays: reports, views, budgets and guards.

use crate::assert_failed;
use ulpcmp::{
    Budget, Comparison, Error, Gate, Mismatch, Tolerance, U4, View, all_close, bf16, report,
};

#[test]
fn a_report_counts_and_locates() {
    let expected = [8.0, 0.0, 0.25, f32::NAN, f32::INFINITY, 8.0, 1.0];
    let actual = [10.0, 1.0, 0.0, f32::NAN, f32::INFINITY, 6.0, f32::NAN];
    let comparison = Comparison::new(&expected, &actual).tolerance(Tolerance::abs(1.0).nan_equal());

    let report = comparison.mask_bits(&[0b1011_1111]).report().unwrap();
    assert_eq!(
        [
            report.compared(),
            report.masked_out(),
            report.failures(),
            report.actual_zeros()
        ],
        [6, 1, 2, 1]
    );
    assert_eq!(
        [
            report.expected_nans(),
            report.actual_nans(),
            report.expected_infinities(),
            report.actual_infinities()
        ],
        [1; 4]
    );
    // The lowest index wins a tie, and a relative error needs an expected value.
    assert_eq!(
        report.max_abs().map(|peak| (peak.value(), peak.index())),
        Some((2.0, 0))
    );
    assert_eq!(
        report.max_rel().map(|peak| (peak.value(), peak.index())),
        Some((1.0, 2))
    );
    assert_eq!(
        report.max_ulps().map(|peak| (peak.value(), peak.index())),
        Some((0x3f80_0000, 1))
    );
    assert_eq!(report.max_ulp_error(), None);
    assert_eq!(report.worst_failure().unwrap().index(), 0);

    assert_eq!(
        comparison
            .report()
            .unwrap()
            .worst_failure()
            .unwrap()
            .index(),
        6
    );
}

#[test]
fn empty_arrays_pass() {
    let empty: [f32; 0] = [];
    let report = report(&empty, &empty, Tolerance::EXACT).unwrap();
    assert!(all_close(&empty, &empty, Tolerance::EXACT) && report.passed());
    assert_eq!((report.compared(), report.max_abs()), (0, None));
}

#[test]
fn views_follow_their_strides() {
    let stored = [1u8, 2, 3, 4, 5, 6];
    let reads = |shape: &[usize], strides: &[isize], wanted: &[u8]| {
        all_close(
            wanted,
            &View::strided(&stored, shape, strides).unwrap(),
            Tolerance::EXACT,
        )
    };
    assert!(reads(&[3, 2], &[1, 3], &[1, 4, 2, 5, 3, 6]));
    assert!(reads(&[2, 2], &[-3, 1], &[4, 5, 1, 2]));
    assert!(reads(&[2, 3], &[0, 2], &[1, 3, 5, 1, 3, 5]));
    assert!(reads(&[], &[], &[1]) && reads(&[0, 9], &[99, 99], &[]));

    let words = View::<u16>::from_le_bytes(&stored[1..5], &[2]).unwrap();
    assert!(all_close(&[0x0302u16, 0x0504], &words, Tolerance::EXACT));
    let nibbles = View::<U4>::from_le_bytes(&[0x21, 0xf3], &[3]).unwrap();
    assert!(all_close(&[1.0f32, 2.0, 3.0], &nibbles, Tolerance::EXACT));
}

#[test]
fn the_box_leads_to_a_bad_tile() {
    let expected = View::repeat(&1.0f32, &[1, 36, 384]).unwrap();
    let mut padded = vec![bf16::ONE; 36 * 400];
    for row in padded.chunks_mut(400).take(16).skip(8) {
        row[96..112].fill(bf16::ZERO);
        row[384..].fill(bf16::NAN);
    }
    let actual = View::strided(&padded, &[1, 36, 384], &[0, 400, 1]).unwrap();
    let report = report(&expected, &actual, Tolerance::abs(0.03)).unwrap();
    assert!(report.failure_box().unwrap().eq([0..1, 8..16, 96..112]));
    let first = report.first_failure().unwrap();
    assert_eq!(
        (first.index(), first.coordinates()),
        (8 * 384 + 96, Some(&[0, 8, 96][..]))
    );
    let headline =
        "FAILED  128 of 13824 bf16 values (0.93%) exceed abs=0.03, all within [0, 8..16, 96..112]";
    assert_eq!(report.to_string().lines().next(), Some(headline));
}

/// Three of ten are off, by 1, 3 and 2.
fn three_outliers() -> Comparison<'static, u8, u8> {
    Comparison::new(&[5; 10], &[5, 6, 5, 5, 8, 5, 3, 5, 5, 5])
}

#[test]
fn a_budget_covers_a_count_or_a_fraction_within_its_limit() {
    let under = |budget| three_outliers().budget(budget).check();
    let limit = Tolerance::abs(3.0);
    assert_eq!(
        [
            under(Budget::count(3, limit)),
            under(Budget::fraction(0.3, limit))
        ],
        [Ok(()), Ok(())]
    );

    let over = "the outlier budget does not cover 3 failures; the first is at [1]: expected 5 (0x05), actual 6 (0x06), off by 1.00e0";
    assert_failed(under(Budget::count(2, limit)), over);
    assert_failed(under(Budget::fraction(0.3f64.next_down(), limit)), over);
    assert_failed(
        under(Budget::count(9, Tolerance::abs(2.0))),
        "the outlier limit is exceeded at [4]: expected 5 (0x05), actual 8 (0x08), off by 3.00e0",
    );
}

#[test]
fn a_fraction_is_of_the_pairs_compared_and_an_excused_pair_is_no_outlier() {
    let comparison = three_outliers().budget(Budget::fraction(0.3, Tolerance::abs(3.0)));
    let masked = comparison.mask_bits(&[0xfe, 0xff]);
    assert!(!masked.all_close());
    let excuse = |failure: &Mismatch| failure.index() == 4;
    let report = masked.excuse(&excuse).report().unwrap();
    assert_eq!(
        (report.passed(), report.failures(), report.excused()),
        (true, 2, 1)
    );
}

#[test]
fn no_budget_covers_a_nan_or_an_infinity() {
    let budget = Budget::fraction(1.0, Tolerance::abs(f64::MAX).nan_equal().saturating());
    for (expected, actual) in [
        (f32::NAN, f32::NAN),
        (1.0, f32::INFINITY),
        (f32::INFINITY, f32::MAX),
    ] {
        let verdict = Comparison::new(&[expected], &[actual])
            .budget(budget)
            .check();
        assert!(
            matches!(verdict, Err(Error::BeyondLimit { .. })),
            "{verdict:?}"
        );
    }
}

#[test]
fn guards_fail_a_pass_that_proves_nothing() {
    let values = [0.0f32, -0.0, 1.0, 2.0, 0.0];
    let comparison = Comparison::new(&values, &values).mask(&[true, true, true, true, false]);
    assert!(
        comparison
            .min_compared(4)
            .max_zero_fraction(0.5)
            .all_close()
    );

    let guarded = [
        (
            comparison.min_compared(5),
            "guard min_compared: 4 pairs were compared, and 5 are required",
        ),
        (
            comparison.max_zero_fraction(0.4),
            "guard max_zero_fraction: 2 of 4 actual values are zero, more than 0.4 of them",
        ),
    ];
    for (comparison, message) in guarded {
        assert_failed(comparison.check(), message);
        assert_failed(comparison.gate(Gate::MaxNmse(1.0)), message);
        let report = comparison.report().unwrap();
        assert!(!comparison.all_close() && !report.passed() && report.failures() == 0);
        let text = report.to_string();
        assert!(
            text.starts_with("FAILED") && text.contains(message),
            "{text}"
        );
    }
}
