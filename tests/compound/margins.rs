//! Pairs inside the margins of the screens and kernels, where a rounding left unaccounted for changes the answer.
//!
//! The screens take only whole groups in which every pair passes, so each pair here fills a group.

use crate::common::generate::GROUP;
use ulpcmp::{
    Backend, Comparison, Complex, DType, F8E4M3, F8E5M2, F8E5M2Fnuz, F8E8M0, Item, Layout, Operand,
    PairsWith, Scaled, Tolerance, bf16, f16, round_to,
};

const EQUAL: Tolerance = Tolerance::abs(0.0);

fn two_to(power: i32) -> f64 {
    libm::scalbn(1.0, power)
}

/// Numbers from 1 to 2 whose bits have no pattern.
fn fractions() -> impl Iterator<Item = f64> {
    (1..=60).map(|turn| 1.0 + (f64::from(turn) * std::f64::consts::SQRT_2).fract())
}

/// Asserts each back end's verdict on a group of equal pairs.
#[track_caller]
fn assert_verdict<E: Item, A: PairsWith<E>>(
    pairs: Comparison<E, A>,
    tolerance: Tolerance,
    passes: bool,
) {
    for backend in Backend::available() {
        let comparison = pairs.tolerance(tolerance).backend(backend);
        let report = comparison.report().unwrap();
        assert_eq!(
            (comparison.all_close(), report.failures()),
            (passes, if passes { 0 } else { GROUP as u64 }),
            "{backend}: {report}"
        );
    }
}

/// Asserts the verdicts under each bound in real units, on it and just short of it. The `difference` and
/// the sizes of `e` and `a` must be those that the rule takes, exactly.
#[track_caller]
fn assert_on_bounds<E: Item, A: PairsWith<E>>(
    pairs: Comparison<E, A>,
    difference: f64,
    [e, a]: [f64; 2],
) {
    // A rounded quotient has the true one between its two neighbours.
    let rel = difference / e;
    for (bound, rate, passes) in [
        (difference, rel.next_up(), true),
        (difference.next_down(), rel.next_down(), false),
    ] {
        assert_verdict(pairs, Tolerance::abs(bound), passes);
        assert_verdict(pairs, Tolerance::abs_rel(bound, 0.0), passes);
        assert_verdict(pairs.bounds(&[bound; GROUP]), EQUAL, passes);
        assert_verdict(pairs, Tolerance::rel(rate), passes);
        assert_verdict(pairs, Tolerance::abs_rel(0.0, rate), passes);
    }
    assert_verdict(pairs, EQUAL.or_both_below(e.max(a).next_up()), true);
    assert_verdict(pairs, EQUAL.or_both_below(e.max(a)), false);
}

/// Asserts that each back end gives the reference's report.
#[track_caller]
fn assert_same_report<E: Item, A: PairsWith<E>>(pairs: Comparison<E, A>) {
    let wanted = pairs.backend(Backend::Reference).report().unwrap();
    for backend in Backend::available() {
        assert_eq!(
            pairs.backend(backend).report().unwrap(),
            wanted,
            "{backend}"
        );
    }
}

/// One group that sets a report's peaks, with `decoy` and then `first`, and one of `second` for its screen.
fn two_groups<T: Copy>([decoy, first, second]: [T; 3]) -> Vec<T> {
    [&[decoy][..], &[first; GROUP - 1], &[second; GROUP]].concat()
}

#[test]
fn scaled_values_are_exact_on_their_bounds() {
    for (turn, fraction) in fractions().enumerate() {
        let codes = [(3 + 2 * turn) as i8; GROUP];
        let (long, short) = (fraction as f32, [f16::from_f64(fraction)]);
        // These take f64 lanes, f32 lanes, and f32 lanes with a screen that has no slack.
        for (actual, scale) in [
            (Scaled::per_tensor(&codes, long), long.into()),
            (Scaled::groups(&codes, GROUP, &short), short[0].to_f64()),
            (Scaled::fixed_point(&codes, 3), 0.125),
        ] {
            let (actual, a) = (actual.unwrap(), f64::from(codes[0]) * scale);
            // In f32 the first difference is exact, and the others are mostly rounded.
            for share in [0.4997, 0.013, -0.7] {
                let expected = [(a * share * fraction) as f32; GROUP];
                let (pairs, e) = (Comparison::new(&expected, &actual), f64::from(expected[0]));
                // No difference has more than 40 bits.
                let difference = (a - e).abs();
                assert_on_bounds(pairs, difference, [e.abs(), a]);
                let ulps = difference / scale;
                assert_verdict(pairs, Tolerance::ulp_error(ulps.next_up()), true);
                assert_verdict(pairs, Tolerance::ulp_error(ulps.next_down()), false);
            }
        }
    }
}

#[test]
fn complex_values_are_exact_on_the_bounds_of_their_rounded_moduli() {
    let modulus = |[re, im]: [f64; 2]| (re * re + im * im).sqrt();
    for fraction in fractions() {
        let e = [fraction, 1.0 / fraction].map(|part| part as f32);
        let a = [0.3 * fraction * fraction, -0.01 * fraction].map(|part| part as f32);
        let (wide_e, wide_a) = (e.map(f64::from), a.map(f64::from));
        let difference = modulus([wide_a[0] - wide_e[0], wide_a[1] - wide_e[1]]);
        let sizes = [wide_e, wide_a].map(modulus);
        let (narrow, wide, actual) = ([e; GROUP], [wide_e; GROUP], [a; GROUP]);
        let actual = Complex::slice(&actual);
        assert_on_bounds(
            Comparison::new(Complex::slice(&narrow), actual),
            difference,
            sizes,
        );
        assert_on_bounds(
            Comparison::new(Complex::slice(&wide), actual),
            difference,
            sizes,
        );
    }
}

#[test]
fn squares_that_underflow_or_overflow_decide_nothing() {
    // In f32, each part's square is 0.49 of the least subnormal and vanishes. The bound's, at 0.64, does not.
    let unit = two_to(-149).sqrt();
    let (zeros, actual) = ([[0f32; 2]; GROUP], [[(0.7 * unit) as f32; 2]; GROUP]);
    let pairs = Comparison::new(Complex::slice(&zeros), Complex::slice(&actual));
    assert_verdict(pairs, Tolerance::abs(0.8 * unit), false);

    for unit in [two_to(-600), two_to(600)] {
        let (expected, actual) = (
            [[6.0 * unit, 8.0 * unit]; GROUP],
            [[3.0 * unit, 4.0 * unit]; GROUP],
        );
        let pairs = Comparison::new(Complex::slice(&expected), Complex::slice(&actual));
        assert_on_bounds(pairs, 5.0 * unit, [10.0 * unit, 5.0 * unit]);
    }
}

#[test]
fn a_complex_part_whose_difference_rounds_onto_its_bound_fails() {
    // The ULP of 1 is 2^-53.
    let (expected, actual) = ([[1.0, 0.0]; GROUP], [[-two_to(-60), 0.0]; GROUP]);
    let pairs = Comparison::new(Complex::slice(&expected), Complex::slice(&actual));
    assert_verdict(pairs, Tolerance::ulp_error(two_to(53)), false);
    assert_verdict(pairs, Tolerance::ulp_error(two_to(53).next_up()), true);
}

#[test]
fn products_and_quotients_that_vanish_in_f32_are_not_zero() {
    let (zeros, ones) = ([0f32; GROUP], [1i8; GROUP]);
    let tiny = Scaled::per_tensor(&ones, 1e-30)
        .unwrap()
        .tensor_scale(1e-30);
    assert_verdict(Comparison::new(&zeros, &tiny), EQUAL, false);

    // 2^-17 times 2^-133.
    let (codes, scales) = ([F8E5M2Fnuz::from_bits(1); GROUP], [bf16::from_bits(1)]);
    let least = Scaled::groups(&codes, GROUP, &scales).unwrap();
    assert_verdict(Comparison::new(&zeros, &least), EQUAL, false);

    // 2^-140 is 2^-160 steps of 2^20.
    let (expected, codes) = ([two_to(-140) as f32; GROUP], [0i8; GROUP]);
    let coarse = Scaled::fixed_point(&codes, -20).unwrap();
    let pairs = Comparison::new(&expected, &coarse);
    assert_verdict(pairs, Tolerance::ulp_error(two_to(-160)), true);
    assert_verdict(pairs, Tolerance::ulp_error(two_to(-161)), false);
}

#[test]
fn a_negative_scale_does_not_clamp_everything_to_one_end() {
    let (zeros, codes) = ([0f32; GROUP], [127i8; GROUP]);
    for actual in [
        Scaled::per_tensor(&codes, -1.0),
        Scaled::groups(&codes, 1, &[-1f32; GROUP]),
    ] {
        let rule = Tolerance::abs(1.0).saturating();
        assert_verdict(Comparison::new(&zeros, &actual.unwrap()), rule, false);
    }
}

#[test]
fn the_steps_below_a_float_code_are_shorter() {
    let (codes, one) = (
        [round_to::<F8E4M3>(2.0).unwrap(); GROUP],
        [F8E8M0::from_bits(127)],
    );
    let actual = Scaled::groups(&codes, GROUP, &one).unwrap();
    // Steps are ¼ above 2, ⅛ down to 1, and then half that.
    for (e, steps) in [(1.9f32, 1), (0.5, 16)] {
        let expected = [e; GROUP];
        let pairs = Comparison::new(&expected, &actual);
        assert_verdict(pairs, Tolerance::ulps(steps), true);
        assert_verdict(pairs, Tolerance::ulps(steps - 1), false);
    }
}

#[test]
fn steps_are_counted_beyond_the_reach_of_lanes() {
    let codes = [0i16; GROUP];
    let zeros = Scaled::fixed_point(&codes, 0).unwrap();
    for steps in [(1 << 22) + 1001, 1 << 60] {
        let expected = [steps as f32; GROUP];
        let pairs = Comparison::new(&expected, &zeros);
        assert_verdict(pairs, Tolerance::ulps(steps), true);
        assert_verdict(pairs, Tolerance::ulps(steps - 1), false);
    }
    let beyond = [1e30f32; GROUP];
    assert_verdict(
        Comparison::new(&beyond, &zeros),
        Tolerance::ulps(u64::MAX),
        false,
    );
}

#[test]
fn a_product_keeps_the_bit_that_f64_has_no_room_for() {
    let (code, scale) = ((1 << 30) - 1, (1 << 24) - 1);
    // It has 54 bits, and is a tie that rounds down.
    let product = i64::from(code) * i64::from(scale);
    let (rounded, codes) = ([product as f64; GROUP], [code; GROUP]);
    let actual = Scaled::<i32>::per_tensor(&codes, scale as f32).unwrap();
    assert_verdict(
        Comparison::new(&rounded, &actual),
        Tolerance::abs(0.99),
        false,
    );
    assert_verdict(
        Comparison::new(&rounded, &actual),
        Tolerance::abs(1.0),
        true,
    );

    // However little is added to it breaks the tie.
    let report = Comparison::new(&[-1e-60; GROUP], &actual).report().unwrap();
    assert_eq!(report.max_abs().unwrap().value(), (product + 1) as f64);
}

#[test]
fn only_the_remainder_tells_this_quotient_from_a_tie() {
    let (even, scales) = (1_084_926_634i32, [(1 << 24) - 1, (1 << 24) - 3]);
    // e = (even + ½) × scale + ½, so that e / scale is beyond the tie by 2^-79 of itself.
    let twice = (2 * even as u128 + 1) * scales[0] * scales[1] + 1;
    assert_eq!(twice as f64 as u128, twice);
    let expected = [twice as f64 / 2.0; GROUP];
    for (code, passes) in [(even, false), (even + 1, true)] {
        let codes = [code; GROUP];
        let actual = Scaled::per_tensor(&codes, scales[0] as f32)
            .unwrap()
            .tensor_scale(scales[1] as f32);
        assert_verdict(
            Comparison::new(&expected, &actual),
            Tolerance::EXACT,
            passes,
        );
    }
}

/// In each case the second group raises one peak alone, and the decoy holds the others.
#[test]
fn the_screen_of_scaled_values_skips_no_new_peak() {
    let assert_found = |pairs: [(f32, i16); 3]| {
        let (expected, codes) = (
            two_groups(pairs.map(|pair| pair.0)),
            two_groups(pairs.map(|pair| pair.1)),
        );
        for actual in [
            Scaled::fixed_point(&codes, 0),
            Scaled::per_tensor(&codes, 1.0),
        ] {
            assert_same_report(
                Comparison::new(&expected, &actual.unwrap()).tolerance(Tolerance::abs(1e4)),
            );
        }
    };
    for fraction in fractions() {
        let e = (3.0 + fraction / 5.0) as f32;
        // The absolute error, and the relative one.
        assert_found([(1e-3, 1), (e, 1), (e.next_up(), 1)]);
        assert_found([(25e3, 30_000), (e, 1), (e.next_up(), 1)]);
    }
    // Both errors are 2½, but the ties go to 4, which is 2 steps away and then 3.
    assert_found([(1e-3, 1), (4.5, 2), (3.5, 1)]);
    // A zero has the relative error 1.
    assert_found([(25e3, 30_000), (1.0, 1), (0.25, 0)]);
}

#[test]
fn the_screen_of_complex_values_skips_no_new_peak_and_no_infinity() {
    let assert_found = |expected: [[f32; 2]; 3], actual: [[f32; 2]; 3]| {
        let (expected, actual) = (two_groups(expected), two_groups(actual));
        let pairs = Comparison::new(Complex::slice(&expected), Complex::slice(&actual));
        assert_same_report(pairs.tolerance(Tolerance::abs(1e4)));
    };
    for fraction in fractions() {
        let (e, a) = ([fraction as f32, 0.01], [0.9, 0.02]);
        let further = [e[0], e[1].next_down()];
        // The absolute error, and the relative one.
        assert_found([[1e-9; 2], e, further], [[1e-3; 2], a, a]);
        assert_found([[1e3, 1e-9], e, further], [[1.01e3, 1e-3], a, a]);
    }
    // The peak of the relative error is all but zero, and zero times infinity is a NaN.
    let (one, near) = ([1.0, 0.0], [1.0, f32::from_bits(1)]);
    assert_found(
        [one, one, [f32::INFINITY, 0.0]],
        [near, near, [f32::MAX, 0.0]],
    );
}

#[test]
fn a_tie_and_the_least_subnormal_are_beyond_their_bounds() {
    // 3½ rounds to 4.
    for (e, code, tolerance) in [
        (3.5, 1i8, Tolerance::ulps(2)),
        (f32::from_bits(1), 0, EQUAL),
    ] {
        let (expected, codes) = ([e; GROUP], [code; GROUP]);
        let actual = Scaled::fixed_point(&codes, 0).unwrap();
        assert_verdict(Comparison::new(&expected, &actual), tolerance, false);
    }
}

#[test]
fn a_difference_whose_square_vanishes_counts_in_the_norms() {
    let (expected, actual) = ([[1.0, 0.0]; GROUP], [[1.0, two_to(-600)]; GROUP]);
    for backend in Backend::available() {
        let pairs = Comparison::new(Complex::slice(&expected), Complex::slice(&actual));
        let rel_l2 = pairs.backend(backend).norms().unwrap().rel_l2();
        assert!((rel_l2 * two_to(600) - 1.0).abs() < 1e-12, "{backend}");
    }
}

#[test]
fn a_product_that_f32_rounds_to_the_reference_differs_from_it() {
    for fraction in fractions() {
        let (codes, scale) = ([101i8; GROUP], fraction as f32);
        let (actual, a) = (
            Scaled::per_tensor(&codes, scale).unwrap(),
            101.0 * f64::from(scale),
        );
        let expected = [a as f32; GROUP];
        let short_of_it = ((a - f64::from(expected[0])).abs() * 0.99).max(1e-30);
        let pairs = Comparison::new(&expected, &actual);
        assert_verdict(
            pairs,
            Tolerance::abs(short_of_it),
            f64::from(expected[0]) == a,
        );
    }

    // 7·2^-17 times 2^-133 is 3½ of the least subnormal, and rounds to 4.
    let (codes, scales) = ([F8E5M2Fnuz::from_bits(7); GROUP], [bf16::from_bits(1)]);
    let actual = Scaled::groups(&codes, GROUP, &scales).unwrap();
    assert_verdict(
        Comparison::new(&[f32::from_bits(4); GROUP], &actual),
        EQUAL,
        false,
    );
}

#[test]
fn what_lanes_round_or_overflow_on_is_exact_on_its_bounds() {
    let ones = [1i8; GROUP];
    let power = |power: i32| Scaled::fixed_point(&ones, -power).unwrap();
    assert_verdict(
        Comparison::new(&[(1i64 << 60) + 1; GROUP], &power(60)),
        EQUAL,
        false,
    );

    let top = two_to(127);
    assert_on_bounds(
        Comparison::new(&[-top as f32; GROUP], &power(127)),
        2.0 * top,
        [top, top],
    );

    // In f32 this difference rounds up, and its bound down.
    let e = -0.75 * two_to(-23);
    assert_on_bounds(
        Comparison::new(&[e as f32; GROUP], &power(0)),
        1.0 - e,
        [-e, 1.0],
    );

    let (zeros, least) = ([[0f32; 2]; GROUP], [[f32::from_bits(1), 0.0]; GROUP]);
    assert_verdict(
        Comparison::new(Complex::slice(&zeros), Complex::slice(&least)),
        EQUAL,
        false,
    );
}

#[test]
fn an_infinite_code_passes_only_an_overflow_of_its_own_sign() {
    let codes = [round_to::<F8E5M2>(f64::INFINITY).unwrap(); GROUP];
    for (e, scale, passes) in [
        (1e9, 2.0, true),
        (-1e9, 2.0, false),
        (-1e9, -2.0, true),
        (1e9, -2.0, false),
    ] {
        let actual = Scaled::per_tensor(&codes, scale).unwrap();
        assert_verdict(
            Comparison::new(&[e; GROUP], &actual),
            EQUAL.or_ulps(0),
            passes,
        );
        assert_verdict(Comparison::new(&[e; GROUP], &actual), EQUAL, false);
    }
}

#[test]
fn an_actual_value_whose_square_vanishes_counts_in_the_norms() {
    let (ones, bytes) = ([1; GROUP], two_to(-600).to_le_bytes().repeat(GROUP));
    let codes = Operand::new(DType::I8, &ones, Layout::new(&[GROUP])).unwrap();
    let actual = Operand::new(DType::F64, &bytes, Layout::new(&[GROUP])).unwrap();
    let expected = Scaled::fixed_point(&codes, 0).unwrap();
    for backend in Backend::available() {
        let norms = Comparison::new(&expected, &actual)
            .backend(backend)
            .norms()
            .unwrap();
        assert_eq!(
            norms.actual().l2(),
            two_to(-600) * (GROUP as f64).sqrt(),
            "{backend}"
        );
    }
}
