//! `overflow_to_nan`, for casts that do not saturate.

use ulpcmp::{
    Backend, Comparison, DType, F8E4M3, Layout, NormAccumulator, Operand, Tolerance, all_close,
    f16, report,
};

const RULE: Tolerance = Tolerance::EXACT.overflow_to_nan();
const NAN: F8E4M3 = F8E4M3::from_bits(0x7f);

/// The verdict on one code, which every back end must give.
fn passes(expected: f64, dtype: DType, code: u8, rule: Tolerance) -> bool {
    let (expected, actual) = (expected.to_le_bytes(), [code]);
    let expected = Operand::new(DType::F64, &expected, Layout::new(&[])).unwrap();
    let actual = Operand::new(dtype, &actual, Layout::new(&[])).unwrap();
    let comparison = Comparison::new(&expected, &actual).tolerance(rule);
    let verdict = comparison.all_close();
    for backend in Backend::available() {
        assert_eq!(
            comparison.backend(backend).report().unwrap().passed(),
            verdict
        );
    }
    verdict
}

#[test]
fn a_nan_passes_from_the_first_value_that_rounds_beyond_the_range() {
    // A tie goes to the even neighbour. That is the largest value only in e4m3, whose top code is NaN.
    let least_to_overflow = [
        (DType::F8E4M3, 0x7f, 464f64.next_up()),
        (DType::F8E4M3, 0xff, 464f64.next_up()),
        (DType::F8E4M3Fnuz, 0x80, 248.0),
        (DType::F8E5M2Fnuz, 0x80, 61_440.0),
        (DType::F8E8M0, 0xff, 1.5 * 2f64.powi(127)),
    ];
    for (dtype, nan, least) in least_to_overflow {
        for sign in [1.0, -1.0] {
            for size in [least, 1e300, f64::INFINITY] {
                assert!(passes(sign * size, dtype, nan, RULE), "{dtype} {size}");
                assert!(!passes(
                    sign * size,
                    dtype,
                    nan,
                    Tolerance::EXACT.nan_equal()
                ));
            }
            for size in [least.next_down(), 1.0, 0.0, f64::NAN] {
                assert!(!passes(sign * size, dtype, nan, RULE), "{dtype} {size}");
            }
        }
    }
}

#[test]
fn a_type_with_an_infinity_must_overflow_to_that() {
    for expected in [1e6, f64::INFINITY] {
        assert!(!passes(expected, DType::F8E5M2, 0x7f, RULE));
        assert!(passes(expected, DType::F8E5M2, 0x7c, RULE));
        assert!(!all_close(&[expected], &[f16::NAN], RULE));
    }
}

#[test]
fn a_clamped_value_needs_saturating() {
    assert!(!passes(1e6, DType::F8E4M3, 0x7e, RULE));
    for clamped_or_nan in [0x7e, 0x7f] {
        assert!(passes(
            1e6,
            DType::F8E4M3,
            clamped_or_nan,
            RULE.saturating()
        ));
    }
}

#[test]
fn norms_and_steps_leave_an_overflow_out() {
    let (expected, actual) = ([1e6f32, 1.0], [NAN, F8E4M3::from_bits(0x38)]);
    let comparison = Comparison::new(&expected, &actual).tolerance(RULE);
    let norms = comparison.norms().unwrap();
    assert_eq!(
        (
            norms.non_finite_passes(),
            norms.expected().l1(),
            norms.rel_l2()
        ),
        (1, 1.0, 0.0)
    );

    let mut stream = NormAccumulator::new().tolerance(RULE);
    stream.update(&expected, &actual).unwrap();
    assert_eq!(stream.norms(), Ok(norms));

    let mut steps = [9; 2];
    comparison.step_distances(&mut steps).unwrap();
    assert_eq!(steps, [0, 0]);
}

#[test]
fn it_is_hinted_only_where_it_would_help() {
    let is_hinted = |report: ulpcmp::Report| report.to_string().contains("overflow_to_nan()");
    assert!(is_hinted(
        report(&[1e6f32], &[NAN], Tolerance::EXACT).unwrap()
    ));
    assert!(!is_hinted(
        report(&[1e6f32, 464.0], &[NAN; 2], Tolerance::EXACT).unwrap()
    ));
    assert!(!is_hinted(
        report(&[1e6f32], &[f16::NAN], Tolerance::EXACT).unwrap()
    ));

    let unclamped = report(&[1e6f32], &[f16::INFINITY], Tolerance::EXACT.saturating()).unwrap();
    assert!(!unclamped.passed() && !is_hinted(unclamped));
}
