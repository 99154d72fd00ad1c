//! Pairs on which one rounding, left unaccounted for, changes the answer.

use ulpcmp::{
    Backend, ComparableTo, Comparison, Element, F8E4M3, F8E5M2, Tolerance, View, bf16, f16,
    round_to, ulp_error,
};

/// Asserts the verdict of each back end, on the pair alone and on a whole group of it.
#[track_caller]
fn assert_verdict<E: Element, A: ComparableTo<E>>(e: E, a: A, tolerance: Tolerance, passes: bool) {
    let (expected, actual) = ([e; 64], [a; 64]);
    for backend in Backend::available() {
        // The reference has no groups.
        let lengths = [1, 64].into_iter();
        for len in lengths.filter(|&len| len == 1 || backend != Backend::Reference) {
            let comparison = Comparison::new(&expected[..len], &actual[..len])
                .tolerance(tolerance)
                .backend(backend);
            let report = comparison.report().unwrap();
            assert_eq!(
                (comparison.all_close(), report.failures()),
                (passes, if passes { 0 } else { len as u64 }),
                "{backend}: {report}"
            );
        }
    }
}

/// Asserts that the pair passes `tolerance(bound)`, and fails under the next f64 below `bound`.
#[track_caller]
fn assert_on_bound(e: f32, a: f32, bound: f64, tolerance: impl Fn(f64) -> Tolerance) {
    assert_verdict(e, a, tolerance(bound), true);
    assert_verdict(e, a, tolerance(bound.next_down()), false);
}

fn two_to(power: i32) -> f64 {
    libm::scalbn(1.0, power)
}

#[test]
fn a_difference_that_rounds_down_onto_the_bound_fails() {
    // Taking the rounded difference off either side gives back a neighbour of the other.
    let both_off_by_one = (two_to(23) + 3.0, -two_to(24) - 26.0);
    // The smaller side leaves no trace in the difference, or loses its last bit.
    let smaller_lost = (1.0, -two_to(25));
    let last_bit_lost = (two_to(-13), -8193.0 * two_to(-39));
    for (e, a) in [both_off_by_one, smaller_lost, last_bit_lost] {
        let rounded = f64::from(e as f32 - a as f32);
        assert!(rounded < e - a);
        assert_verdict(e as f32, a as f32, Tolerance::abs(rounded), false);
        assert_on_bound(e as f32, a as f32, e - a, Tolerance::abs);
    }
}

#[test]
fn a_product_that_rounds_up_onto_the_difference_fails() {
    // ¾ (1 + ε) rounds to ¾ + ε.
    assert_verdict(1f32.next_up(), 0.25f32, Tolerance::rel(0.75), false);
    // In least subnormals, ½ · 3 rounds to 2, and 2048½ · 8191 = 16779263½ to 8191 + 16771073.
    let least = f32::from_bits;
    assert_verdict(least(3), least(1), Tolerance::rel(0.5), false);
    assert_verdict(
        least(8191),
        -least(16_771_073),
        Tolerance::rel(2048.5),
        false,
    );
}

#[test]
fn only_the_difference_can_lie_on_a_relative_bound() {
    // The bound is ½, as |a + e| and |a / e| are for −½. The last two are off by 1 + ½ and 1 / ½.
    for (actual, passes) in [
        (0.5f32, true),
        (1.5, true),
        (-0.5, false),
        (2.5, false),
        (3.0, false),
    ] {
        assert_verdict(1.0f32, actual, Tolerance::rel(0.5), passes);
    }
}

/// In f32 the rate, the base, the product, the sum and the difference all round. Few pairs have
/// them all go the wrong way.
#[test]
fn a_base_and_a_rate_are_exact_on_their_bound() {
    // Without a fused multiply-add, one step down from the nearest rate is still too high.
    let rate_too_high = (9_718_664.0, -10_038_413.0, 64_155_398.0);
    // And one step up is still too low.
    let rate_too_low = (11_623_740.0, -11_146_067.0, 65_414_218.0);
    // The nearest base is too high by more than a small rate's margin makes up for.
    let base_too_high = (12_682_078.0, -4_919_511.0, 382_498.0);
    for (e, a, rate) in [rate_too_high, rate_too_low, base_too_high] {
        // All terms are multiples of 2^-25 below 2^25, and so exact in f64.
        let rate = rate * two_to(-25);
        let base = e - a - rate * e;
        assert_on_bound(e as f32, a as f32, base, |base| {
            Tolerance::abs_rel(base, rate)
        });
    }
}

#[test]
fn a_difference_and_a_bound_that_both_overflow_are_told_apart() {
    let huge = (1.5 * two_to(127)) as f32;
    assert_verdict(huge, -huge, Tolerance::rel(1.5), false);
    assert_on_bound(huge, -huge, 2.0, Tolerance::rel);
}

#[test]
fn a_tie_is_a_step_from_its_odd_neighbour() {
    let [odd, even] = [0x3f81, 0x3f82].map(bf16::from_bits);
    let tie = f32::from_bits(0x3f81_8000);
    assert_verdict(tie, even, Tolerance::EXACT, true);
    assert_verdict(tie, odd, Tolerance::EXACT, false);
    assert_verdict(tie.next_down(), odd, Tolerance::EXACT, true);
}

#[test]
fn the_largest_value_is_far_from_minus_zero_though_their_bits_are_near() {
    let steps = f32::MAX.to_bits().into();
    for (most, passes) in [(1 << 24, false), (steps - 1, false), (steps, true)] {
        assert_verdict(f32::MAX, -0.0f32, Tolerance::ulps(most), passes);
    }
    // On the grid of bf16, it rounds up to position 0x7f80.
    for (most, passes) in [(128, false), (0x7f7f, false), (0x7f80, true)] {
        assert_verdict(f32::MAX, bf16::NEG_ZERO, Tolerance::ulps(most), passes);
    }
}

#[test]
fn ties_round_to_zero_and_to_infinity() {
    let signed_zeros = Tolerance::abs(1.0).signed_zeros();
    let half_a_step = -two_to(-25) as f32;
    assert_verdict(half_a_step, f16::ZERO, signed_zeros, false);
    assert_verdict(half_a_step.next_down(), f16::ZERO, signed_zeros, true);

    let midpoint = 65520.0f32;
    assert_verdict(midpoint, f16::INFINITY, Tolerance::EXACT, true);
    assert_verdict(midpoint.next_down(), f16::INFINITY, Tolerance::EXACT, false);
}

#[test]
fn differences_that_round_to_one_f32_tie_for_the_peak() {
    let expected = [0.0, -two_to(-25) as f32];
    for backend in Backend::available() {
        let comparison = Comparison::new(&expected, &[1.0f32; 2]).backend(backend);
        let peak = comparison.report().unwrap().max_abs().unwrap();
        assert_eq!((peak.index(), peak.value()), (0, 1.0), "{backend}");
    }
}

#[test]
fn bits_beyond_the_first_64_break_a_tie() {
    // Each difference is a little over 1 + ε/2, and so rounds to 1 + ε.
    for excess in [two_to(-70), two_to(-63) + two_to(-70)] {
        let expected = -two_to(-53) - excess;
        let ulp = two_to(-53 - 52);
        assert_eq!(ulp_error(expected, 1.0) * ulp, 1f64.next_up());
    }
}

#[test]
fn a_nan_rounds_to_the_quiet_nan() {
    assert_eq!(round_to(f64::NAN).map(f32::to_bits), Some(0x7fc0_0000));
    assert_eq!(round_to(f64::NAN).map(f16::to_bits), Some(0x7e00));
    assert_eq!(round_to(f64::NAN).map(F8E5M2::to_bits), Some(0x7e));
}

#[test]
fn integers_that_f64_rounds_are_exact_on_a_relative_bound() {
    for turn in 1..=100u64 {
        let e = turn.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 2 | 1 << 62;
        let numerator = 500_001 + 4002 * turn;
        let rule = Tolerance::rel(numerator as f64 * two_to(-20));
        let most = ((u128::from(e) * u128::from(numerator)) >> 20) as u64;
        assert_verdict(e, e + most, rule, true);
        assert_verdict(e, e + most + 1, rule, false);
    }
}

#[test]
fn the_steps_that_stand_for_a_bound_on_bytes_are_within_it() {
    let value = |value| round_to::<F8E4M3>(value).unwrap();
    // A step is ⅛ of 1, and 2^-9 beside 0.
    assert_verdict(
        value(1.0),
        value(1.125),
        Tolerance::abs_rel(two_to(-7), 0.0625),
        false,
    );
    assert_verdict(
        value(0.0),
        value(two_to(-9)),
        Tolerance::abs_rel(two_to(-10), 0.5),
        false,
    );
    // These 64 steps grow with each binade.
    assert_verdict(
        value(two_to(-6)),
        value(4.0),
        Tolerance::abs_rel(0.25, 16.0),
        false,
    );
}

#[test]
fn more_steps_than_f32_holds_are_not_rounded_up() {
    let steps = (1 << 24) + 3;
    assert_verdict(steps as f64 + 0.25, 0i32, Tolerance::ulps(steps), true);
    assert_verdict(steps as f64 + 0.75, 0i32, Tolerance::ulps(steps), false);
}

/// Asserts that a report's screen stops for a `last` pair that just raises one peak of the `first`.
/// The `decoy` holds the other peaks.
#[track_caller]
fn assert_takes_a_peak<E: Element, A: ComparableTo<E>>(
    [decoy, first, last]: [(E, A); 3],
    tolerance: Tolerance,
) {
    const BEFORE: usize = 4096;
    let pairs = [&[decoy][..], &[first; BEFORE - 1], &[last; 64]].concat();
    let (expected, actual): (Vec<E>, Vec<A>) = pairs.into_iter().unzip();
    for backend in Backend::available() {
        let comparison = Comparison::new(&expected, &actual).tolerance(tolerance);
        let report = comparison.backend(backend).report().unwrap();
        let peaks = [report.max_abs(), report.max_rel(), report.max_ulp_error()];
        let is_taken = peaks
            .iter()
            .flatten()
            .any(|peak| peak.index() == BEFORE as u64);
        assert!(is_taken, "{backend}: {report}");
    }
}

#[test]
fn a_late_error_just_above_a_peak_takes_it() {
    let (loose, step, least) = (Tolerance::abs(1e9), f32::EPSILON, f32::from_bits);
    // The absolute error.
    assert_takes_a_peak(
        [(1e-9f32, 1f32), (4.0, 1.5), (4.0, 1.5 - 2.0 * step)],
        loose,
    );
    assert_takes_a_peak(
        [(1e-9f32, 1f32), (3.25, 0.5), (3.25f32.next_up(), 0.5)],
        loose,
    );
    assert_takes_a_peak(
        [(1e-9f32, 1f32), (3.25, 0.5), (3.25, 0.5 - 2.0 * step)],
        Tolerance::abs(1e9).or_rel(1e9),
    );
    assert_takes_a_peak([(1e-3f32, 1i16), (3.25, 1), (3.25f32.next_up(), 1)], loose);
    // The relative error.
    assert_takes_a_peak([(1e6f32, 2.6e5f32), (2.0, 0.5), (2.0, 0.5 - step)], loose);
    assert_takes_a_peak(
        [(1e6f32, 1.1e6f32), (1.0, 1.0), (least(1), least(2))],
        loose,
    );
    // The ULP error.
    let pairs = [(1100f32, -1f32), (1.875, 0.375), (1.875, 0.375 - step)];
    assert_takes_a_peak(pairs, Tolerance::ulp_error(1e9));
}

#[test]
fn a_late_relative_error_of_wide_integers_just_above_the_peak_takes_it() {
    for turn in 1..=12u64 {
        let e = (3 << 58) + (turn << 41);
        let difference = (1 << 58) + ((turn * 0x9e37_79b9) << 12);
        // Over 2^62, this makes the f64 before the last pair's relative error.
        let just_less = ((difference as f64 / e as f64).next_down() * two_to(62)) as u64;
        let first = (1 << 62, (1 << 62) + just_less);
        assert_takes_a_peak([first, first, (e, e + difference)], Tolerance::rel(1.0));
    }
}

#[test]
fn a_late_pair_that_ties_with_a_failing_peak_fails_too() {
    // The bound lies just below the peak, and the other rule leaves the screen more than a level line.
    let tolerance = Tolerance::abs(f64::from(2.5f32).next_down()).or_rel(1e-9);
    let pairs = [
        &[(1e-9f32, 1f32), (4.0, 1.5)][..],
        &[(4.0, 4.0); 4094],
        &[(4.0, 1.5); 64],
    ]
    .concat();
    let (expected, actual): (Vec<f32>, Vec<f32>) = pairs.into_iter().unzip();
    for backend in Backend::available() {
        let comparison = Comparison::new(&expected, &actual).tolerance(tolerance);
        assert_eq!(
            comparison.backend(backend).report().unwrap().failures(),
            65,
            "{backend}"
        );
    }
}

#[test]
fn a_tie_on_a_rate_goes_by_its_last_bit() {
    // The f64 for 0.1 is above a tenth, and that for 0.3 below three tenths. Each product rounds onto the difference.
    for power in [-1000, -400, 0, 1000, 1020] {
        let [ten, eleven, seven] = [10.0, 11.0, 7.0].map(|value| value * two_to(power));
        assert_verdict(ten, eleven, Tolerance::rel(0.1), true);
        assert_verdict(ten, eleven, Tolerance::rel(0.1f64.next_down()), false);
        assert_verdict(ten, seven, Tolerance::rel(0.3), false);
        assert_verdict(
            seven,
            ten,
            Tolerance::rel(0.3f64.next_up()).symmetric(),
            true,
        );
        // The product lacks 2⁻⁵³ of the difference.
        let lacking = two_to(power - 53);
        assert_verdict(ten, seven, Tolerance::abs_rel(lacking, 0.3), true);
        assert_verdict(
            ten,
            seven,
            Tolerance::abs_rel(lacking.next_down(), 0.3),
            false,
        );
    }
    assert_on_bound(10.0, 11.0, 0.1, Tolerance::rel);
    assert_on_bound(-f32::MAX, f32::MAX, 2.0, Tolerance::rel);
    // The tiny side is all that takes this pair beyond its bound.
    assert_verdict(f64::MAX, -f64::from_bits(1), Tolerance::rel(1.0), false);
    assert_verdict(f64::MAX, f64::from_bits(1), Tolerance::rel(1.0), true);
}

#[test]
fn differences_beyond_the_lanes_have_the_report_of_the_reference() {
    fn assert_agree<T: Element + ComparableTo<T>>(largest: f64) {
        let value = |index: usize, seed: usize| {
            let size = 0.3 + ((index * seed) % 89) as f64 / 128.0;
            round_to::<T>(if index % 7 == seed % 5 { size } else { -size } * largest).unwrap()
        };
        let expected = Vec::from_iter((0..3000).map(|index| value(index, 3)));
        let actual = Vec::from_iter((0..3000).map(|index| value(index / 2, 11)));
        let shape = [60, 50];
        let [expected, actual] =
            [&expected, &actual].map(|side| View::strided(side, &shape, &[1, 60]).unwrap());
        for tolerance in [
            Tolerance::EXACT,
            Tolerance::rel(2.0),
            Tolerance::ulp_error(1e7).or_abs(largest),
        ] {
            let comparison = Comparison::new(&expected, &actual).tolerance(tolerance);
            for comparison in [comparison, comparison.mask(&[true; 3000])] {
                let wanted = comparison.backend(Backend::Reference).report().unwrap();
                assert!(wanted.max_abs().unwrap().value() > largest);
                for backend in Backend::available() {
                    assert_eq!(comparison.backend(backend).report().unwrap(), wanted);
                }
            }
        }
    }

    assert_agree::<f32>(f32::MAX.into());
    assert_agree::<bf16>(bf16::MAX.into());
    assert_agree::<f64>(f64::MAX);
}
