//! Things that a diagnosis must not say, each beside the case in which it is right to.

use crate::dice::Dice;
use crate::runs::{bell, causes};
use ulpcmp::{Cause, Comparison, Diagnosis, Outcome, Tolerance, View, report};

const SHAPE: [usize; 2] = [64, 256];
const RULE: Tolerance = Tolerance::abs_rel(1e-5, 1.3e-6);

fn normal(seed: u64, len: usize) -> Vec<f32> {
    let dice = &mut Dice::seeded(seed);
    (0..len).map(|_| bell(dice) as f32).collect()
}

fn expected() -> Vec<f32> {
    normal(1, SHAPE[0] * SHAPE[1])
}

/// `bug` takes the row, the column and the expected value.
fn spoilt(bug: impl Fn(usize, usize, f32) -> f32) -> Vec<f32> {
    let each = expected().into_iter().enumerate();
    Vec::from_iter(each.map(|(index, e)| bug(index / SHAPE[1], index % SHAPE[1], e)))
}

fn diagnose(expected: &[f32], actual: &[f32], rule: Tolerance) -> Diagnosis {
    let actual = View::new(actual, &SHAPE).unwrap();
    let comparison = Comparison::new(expected, &actual).tolerance(rule);
    comparison.diagnose().unwrap()
}

fn names(actual: &[f32]) -> Vec<&'static str> {
    let found = causes(&diagnose(&expected(), actual, RULE));
    found.iter().map(Cause::name).collect()
}

#[test]
fn only_rounding_is_noise() {
    let errors = normal(2, expected().len());
    // One term of 4,096; an error at 73 dB; and the rounding of a long sum.
    for (size, name, bits) in [
        (1.0 / 64.0, "imprecise", 6.0),
        (2.2e-4, "imprecise", 12.0),
        (2e-6, "noise", 19.0),
    ] {
        let actual = spoilt(|row, column, e| e + size * errors[row * SHAPE[1] + column]);
        let diagnosis = diagnose(&expected(), &actual, Tolerance::ulps(0));
        let only = Vec::from_iter(diagnosis.findings());
        assert_eq!((only.len(), only[0].cause().name()), (1, name));
        assert_eq!(only[0].correct_bits().round(), bits);
    }
}

#[test]
#[cfg(feature = "std")]
fn a_factor_as_small_as_the_noise_of_bf16_is_not_noise() {
    let (expected, errors) = (expected(), normal(2, expected().len()));
    // The second is a normaliser that was rounded.
    for (factor, name) in [(1.02, "scale"), (1.0039, "noise"), (1.0, "noise")] {
        let actual = spoilt(|row, column, e| factor * e + 2e-3 * errors[row * SHAPE[1] + column]);
        let actual = Vec::from_iter(actual.into_iter().map(ulpcmp::bf16::from_f32));
        let comparison = Comparison::new(&expected, &actual).tolerance(Tolerance::ANY_FINITE);
        let found = causes(&comparison.diagnose_gate().unwrap());
        assert_eq!(Vec::from_iter(found.iter().map(Cause::name)), [name]);
        let of_pairs = causes(&comparison.tolerance(RULE).diagnose().unwrap());
        assert_eq!(of_pairs, [Cause::Noise]);
        if let Cause::Scale { factor } = found[0] {
            assert!((factor - 1.02).abs() < 1e-3, "{factor}");
        }
    }
}

#[test]
#[cfg(feature = "std")]
fn values_that_were_printed_with_few_decimals_are_no_race() {
    let printed = |value: f32, places: u8| format!("{value:.*}", places.into()).parse().unwrap();
    for places in 1..=4 {
        let rounded = spoilt(|_, _, e| printed(e, places));
        for (e, a, of_actual) in [
            (&expected(), &rounded, true),
            (&rounded, &expected(), false),
        ] {
            assert_eq!(
                causes(&diagnose(e, a, RULE)),
                [Cause::Decimals { of_actual, places }]
            );
        }
    }
    // Prices lie on a grid, and a sum of them is still only noise.
    let prices = spoilt(|_, _, e| printed(10.0 * e, 2));
    let summed = Vec::from_iter(prices.iter().map(|price| price + 100.0 - 100.0));
    assert_eq!(
        causes(&diagnose(&prices, &summed, Tolerance::ulps(0))),
        [Cause::Noise]
    );
    // These errors are beyond half a place, or in only some of the values.
    let errors = normal(2, expected().len());
    let noisy = spoilt(|row, column, e| printed(e + 0.05 * errors[row * SHAPE[1] + column], 2));
    let flushed = spoilt(|_, _, e| if e.abs() < 0.04 { 0.0 } else { e });
    assert!(!names(&noisy).contains(&"decimals") && !names(&flushed).contains(&"decimals"));
}

#[test]
fn an_offset_for_each_row_is_not_one_offset() {
    let offsets = normal(3, SHAPE[0]);
    let found = names(&spoilt(|row, _, e| e + 0.02 * offsets[row]));
    assert!(!found.contains(&"offset") && !found.contains(&"noise"));
    assert_eq!(found == ["slice_offset"], cfg!(feature = "std"));
    assert_eq!(names(&spoilt(|_, _, e| e + 0.02)), ["offset"]);
}

#[test]
fn explains_counts_the_failures_that_undoing_removes() {
    let (expected, errors) = (expected(), normal(4, SHAPE[0] * SHAPE[1]));
    for (noise, rule) in [
        (0.0, RULE),
        (1e-5, RULE),
        (1e-3, RULE),
        (1e-6, Tolerance::ulps(8)),
        (1e-3, Tolerance::rel(1e-2)),
    ] {
        let actual = spoilt(|row, column, e| e + 0.25 + noise * errors[row * SHAPE[1] + column]);
        let best = diagnose(&expected, &actual, rule)
            .findings()
            .next()
            .unwrap();
        let Cause::Offset { offset } = best.cause() else {
            panic!("{best}");
        };
        let undone = Vec::from_iter(actual.iter().map(|&a| (f64::from(a) - offset) as f32));
        let [before, after] =
            [actual, undone].map(|it| report(&expected, &it, rule).unwrap().failures());
        assert!(
            best.explains().abs_diff(before - after) <= 4,
            "{best}: {after} are left"
        );
        let tells_the_share = best.to_string().contains("% of the L2 error");
        assert_eq!(tells_the_share, after > before / 8, "{best}");
    }
}

#[test]
fn failures_fill_only_a_box_that_is_wrong_throughout() {
    let text = |is_hit: &dyn Fn(usize) -> bool| {
        let actual = spoilt(|_, column, e| if is_hit(column) { -e } else { e });
        diagnose(&expected(), &actual, RULE).to_string()
    };
    assert!(text(&|column| (10..13).contains(&column)).contains("fill the box [0..64, 10..13]"));
    let three = text(&|column| [10, 12, 15].contains(&column));
    let bursts = text(&|column| column % 32 < 7);
    assert!(!three.contains("fill the box") && !bursts.contains("fill the box"));
    if cfg!(feature = "std") {
        assert!(
            three.contains("fill 10..11, 12..13, 15..16 of axis 1"),
            "{three}"
        );
        assert!(bursts.contains("fill 0..7 of axis 1, mod 32"), "{bursts}");
    }
}

#[test]
#[cfg(feature = "std")]
fn a_stray_failure_does_not_widen_a_place() {
    let actual = spoilt(|row, column, e| match (row, column) {
        (3, 3) => f32::NAN,
        (16..32, 96..112) => 9.0,
        _ => e,
    });
    let text = diagnose(&expected(), &actual, RULE).to_string();
    assert!(text.contains("fill the box [16..32, 96..112]"), "{text}");
}

#[test]
fn a_wrong_slope_is_no_clamp() {
    let leaky = |slope: f32| spoilt(|_, _, e| e.max(slope * e));
    let best = |slope| causes(&diagnose(&leaky(0.2), &leaky(slope), RULE))[0].name();
    assert_eq!(best(0.0), "clamped");
    let wanted = if cfg!(feature = "std") {
        "function"
    } else {
        "unexplained"
    };
    assert_eq!(best(0.01), wanted);
}

#[test]
fn a_few_slices_have_no_period() {
    for columns in [
        &[7][..],
        &[0, 255],
        &[20, 120],
        &[10, 20, 40],
        &[3, 103, 203],
    ] {
        let found = names(&spoilt(
            |_, it, e| if columns.contains(&it) { 9.0 } else { e },
        ));
        assert!(!found.contains(&"periodic"), "{columns:?}: {found:?}");
    }
    let lane = names(&spoilt(|_, it, e| if it % 64 == 3 { 9.0 } else { e }));
    assert_eq!(lane, ["periodic", "constant"]);
}

#[test]
fn a_factor_of_zero_mends_nothing() {
    let others = normal(5, expected().len());
    let actual = spoilt(|row, column, _| others[row * SHAPE[1] + column].max(0.0));
    assert_eq!(names(&actual), ["unexplained"]);
}

#[test]
fn a_row_shows_its_own_bound() {
    let comparison = Comparison::new(&[1.0f32, 2.0], &[1.0f32, 3.0]).bounds(&[0.5f32, 0.25]);
    let (outcome, diagnosis) = (
        Outcome::from(comparison.report().unwrap()),
        comparison.diagnose(),
    );
    let text = outcome.explained(&diagnosis.unwrap()).to_string();
    assert!(text.contains("own bound 2.50e-1"), "{text}");
}
