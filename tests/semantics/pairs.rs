//! The rule for one pair.

use ulpcmp::{
    ComparableTo, Element, F4E2M1, F8E4M3, F8E4M3Fnuz, F8E5M2, F8E8M0, I4, Tolerance, all_close,
    bf16, f16, round_to, ulp_distance, ulp_error,
};

fn passes<E: Element, A: ComparableTo<E>>(expected: E, actual: A, tolerance: Tolerance) -> bool {
    all_close(&[expected], &[actual], tolerance)
}

const LOOSEST: Tolerance = Tolerance::abs(f64::MAX).or_rel(f64::MAX).or_ulps(u64::MAX);

#[test]
fn bounds_hold_in_real_arithmetic() {
    // The f64 nearest to 0.1 is below the f32 nearest to it.
    assert!(!passes(0.0f32, 0.1f32, Tolerance::abs(0.1)));
    assert!(passes(0.0f32, 0.1f32, Tolerance::abs(0.1f32.into())));
    // In f64, this difference rounds to 1.
    assert!(!passes(-1e-30, 1.0, Tolerance::abs(1.0)));
    // And this one overflows.
    assert!(passes(f64::MAX, f64::MIN, Tolerance::rel(2.0)));
    assert!(!passes(
        f64::MAX,
        f64::MIN,
        Tolerance::rel(2f64.next_down())
    ));
    assert!(!passes(i64::MAX, i64::MAX - 1, Tolerance::abs(0.5)));
    assert!(passes(i64::MIN, i64::MAX, Tolerance::ulps(u64::MAX)));
    assert!(!passes(i64::MIN, i64::MAX, Tolerance::ulps(u64::MAX - 1)));
}

#[test]
fn relative_bounds_scale_with_the_expected_value_unless_symmetric() {
    let half = Tolerance::rel(0.5);
    assert!(passes(4, 2, half) && !passes(2, 4, half) && passes(2, 4, half.symmetric()));
    assert!(passes(4, 7, Tolerance::abs_rel(1.0, 0.5)) && !passes(4, 7, half.or_abs(1.0)));
}

#[test]
fn no_bound_passes_a_nan_or_an_infinity() {
    assert!(
        !passes(f32::NAN, f32::NAN, LOOSEST) && passes(f32::NAN, -f32::NAN, LOOSEST.nan_equal())
    );
    assert!(!passes(1.0f32, f32::NAN, LOOSEST.nan_equal()));
    assert!(!passes(f32::MAX, f32::INFINITY, LOOSEST) && !passes(f32::INFINITY, f32::MAX, LOOSEST));
    assert!(passes(f32::INFINITY, f32::INFINITY, Tolerance::EXACT));
    assert!(!passes(f32::INFINITY, f32::NEG_INFINITY, LOOSEST));
}

#[test]
fn overflow_passes_as_the_type_rounds_or_saturates() {
    let (exact, saturating) = (Tolerance::EXACT, Tolerance::EXACT.saturating());
    assert!(
        passes(65520.0f32, f16::INFINITY, exact) && !passes(65519.0f32, f16::INFINITY, LOOSEST)
    );
    assert!(
        passes(f32::INFINITY, f16::MAX, saturating)
            && passes(f32::INFINITY, f16::INFINITY, saturating)
    );
    assert!(!passes(1e9f32, f16::INFINITY, saturating));
    assert!(!passes(255.6f32, 255u8, exact) && passes(255.6f32, 255u8, Tolerance::ulps(1)));
    assert!(passes(255.6f32, 255u8, saturating) && passes(-7.0f32, 0u8, saturating));
}

#[test]
fn zeros_and_subnormals() {
    assert!(
        passes(0.0f32, -0.0f32, Tolerance::EXACT) && !passes(0.0f32, -0.0f32, Tolerance::BITWISE)
    );
    assert!(
        !passes(-1e-60, 0.0f32, LOOSEST.signed_zeros())
            && passes(-1e-40, 0.0f32, LOOSEST.signed_zeros())
    );
    assert!(passes(
        -0.0f32,
        F8E4M3Fnuz::from_bits(0),
        Tolerance::EXACT.signed_zeros()
    ));

    let flush = Tolerance::EXACT.flush_subnormals();
    assert!(
        passes(f32::MIN_POSITIVE.next_down(), 0.0f32, flush)
            && !passes(f32::MIN_POSITIVE, 0.0f32, flush)
    );
    assert!(!passes(1e-40f32, 2e-40f32, flush) && !passes(0.75f32, 0i8, flush));

    let below = Tolerance::EXACT.or_both_below(2.0);
    assert!(passes(1, -1, below) && !passes(1, 2, below) && !passes(-2, 1, below));
}

#[test]
fn a_bound_added_twice_keeps_the_looser() {
    assert_eq!(
        Tolerance::abs(2.0).or_abs(1.0),
        Tolerance::abs(1.0).or_abs(2.0)
    );
    assert_eq!(Tolerance::abs(2.0).or_abs(1.0), Tolerance::abs(2.0));
    assert_eq!(Tolerance::rel(2.0).or_rel(1.0), Tolerance::rel(2.0));
    assert_eq!(Tolerance::ulps(2).or_ulps(1).or_ulps(3), Tolerance::ulps(3));
    assert_eq!(
        Tolerance::ulp_error(2.0).or_ulp_error(1.0),
        Tolerance::ulp_error(2.0)
    );
}

#[test]
fn defaults_are_those_of_torch() {
    assert_eq!(
        Tolerance::default_for::<f64>(),
        Tolerance::abs_rel(1e-7, 1e-7)
    );
    assert_eq!(
        Tolerance::default_for::<f32>(),
        Tolerance::abs_rel(1e-5, 1.3e-6)
    );
    assert_eq!(
        Tolerance::default_for::<f16>(),
        Tolerance::abs_rel(1e-5, 1e-3)
    );
    assert_eq!(
        Tolerance::default_for::<bf16>(),
        Tolerance::abs_rel(1e-5, 1.6e-2)
    );
    assert_eq!(
        [
            Tolerance::default_for::<i16>(),
            Tolerance::default_for::<F8E5M2>()
        ],
        [Tolerance::ulps(0); 2]
    );
}

#[test]
fn single_measures() {
    assert_eq!(ulp_distance(-f32::from_bits(2), f32::from_bits(1)), Some(3));
    assert_eq!(ulp_distance(f64::INFINITY, f64::INFINITY), Some(0));
    assert_eq!(ulp_distance(f64::NAN, f64::NAN), None);
    // At a power of two the smaller gap counts.
    assert_eq!(ulp_error(1.0f32, 1f32.next_up()), 2.0);
    assert_eq!(ulp_error(1.0f32, 1f32.next_down()), -1.0);
    assert_eq!(ulp_error(2.25, 3u8), 0.75);
    assert_eq!(
        [ulp_error(f32::NAN, f32::NAN), ulp_error(1.0f32, f32::NAN)],
        [0.0, f64::INFINITY]
    );
}

#[test]
fn rounding_happens_once_and_says_when_there_is_no_result() {
    // Through f32, this would become a tie and go down.
    let above_tie = 1.0 + 1.0 / 16.0 + 1e-12;
    assert_eq!(round_to::<F8E4M3>(above_tie).map(f64::from), Some(1.125));
    assert_eq!(round_to::<f16>(65520.0), Some(f16::INFINITY));
    assert_eq!(round_to::<F4E2M1>(7.0), None);
    assert_eq!(round_to::<F4E2M1>(f64::NAN), None);
    assert_eq!([-0.5, -0.6].map(round_to::<u8>), [Some(0), None]);
    assert_eq!(
        [-8.5, 7.5].map(round_to::<I4>),
        [Some(I4::from_bits(8)), None]
    );
    assert_eq!(
        [0.0, -1.0, 3.0].map(round_to::<F8E8M0>),
        [None, None, Some(F8E8M0::from_bits(129))]
    );
}
