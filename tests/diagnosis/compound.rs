//! Scaled and complex values.

use crate::runs::{bells, causes, summary};
use ulpcmp::{Cause, Comparison, Complex, I4, MapCell, Scaled, Tolerance, View, round_to};

const SHAPE: [usize; 2] = [40, 64];
const LEN: usize = SHAPE[0] * SHAPE[1];

/// Columns of many sizes, quantised by `round` to u8 with a scale and a zero point for each.
fn diagnose_columns(round: fn(f32) -> f32, bug: fn(&mut [u8], &mut [f32])) -> Vec<Cause> {
    let mut scales: Vec<f32> = (0..64)
        .map(|column| 0.01 * (1 + column % 7) as f32)
        .collect();
    let zero_points: Vec<u8> = (0..64).map(|column| 120 + column % 11).collect();
    let steps: Vec<f32> = bells(LEN).iter().map(|value| 30.0 * value).collect();
    let expected: Vec<f32> = (0..LEN).map(|i| steps[i] * scales[i % 64]).collect();
    let mut codes: Vec<u8> = (0..LEN)
        .map(|i| (round(steps[i]) + f32::from(zero_points[i % 64])) as u8)
        .collect();
    bug(&mut codes, &mut scales);
    let codes = View::new(&codes, &SHAPE).unwrap();
    let actual = Scaled::per_axis(&codes, 1, &scales)
        .unwrap()
        .zero_points(&zero_points)
        .unwrap();
    causes(
        &Comparison::new(&expected, &actual)
            .tolerance(Tolerance::abs(1e-4))
            .diagnose()
            .unwrap(),
    )
}

#[test]
fn quantising_is_noise_unless_it_truncates() {
    assert_eq!(diagnose_columns(f32::round, |_, _| ()), [Cause::Noise]);
    assert_eq!(diagnose_columns(f32::trunc, |_, _| ()), [Cause::Truncated]);
}

#[test]
fn wrong_scales() {
    let all = diagnose_columns(f32::round, |_, scales| {
        scales.iter_mut().for_each(|scale| *scale *= 4.0)
    });
    assert!(
        matches!(all[..], [Cause::Scale { factor: 3.99..4.01 }]),
        "{all:?}"
    );
    let one = diagnose_columns(f32::round, |_, scales| scales[9] *= 8.0);
    assert!(
        matches!(one[0], Cause::Region(column) if column.ranges().eq([0..40, 9..10])),
        "{one:?}"
    );
}

#[test]
fn wrong_codes() {
    let swapped = diagnose_columns(f32::round, |codes, _| {
        codes.chunks_mut(2).for_each(<[u8]>::reverse)
    });
    assert_eq!(swapped, [Cause::NeighboursSwapped { are_parts: false }]);
    let shifted = diagnose_columns(f32::round, |codes, _| codes.rotate_right(3 * 64));
    assert_eq!(shifted, [Cause::Shift { axis: 0, by: 3 }]);
    let unwritten = diagnose_columns(f32::round, |codes, _| codes[LEN - 128..].fill(0));
    assert!(
        matches!(
            unwritten[..],
            [Cause::Region(_), Cause::Constant { bits: 0, .. }]
        ),
        "{unwritten:?}"
    );
}

#[test]
fn a_scaled_reference_in_groups() {
    let codes: Vec<I4> = bells(LEN)
        .iter()
        .map(|&value| round_to(2.0 * f64::from(value)).unwrap())
        .collect();
    let scales: Vec<f32> = (0..LEN / 32)
        .map(|group| 1.0 + group as f32 / 8.0)
        .collect();
    let expected = Scaled::groups(&codes, 32, &scales)
        .unwrap()
        .tensor_scale(0.5);
    let forgetful = Scaled::groups(&codes, 32, &scales).unwrap();
    let diagnosis = Comparison::new(&expected, &forgetful).diagnose().unwrap();
    assert_eq!(causes(&diagnosis), [Cause::Scale { factor: 2.0 }]);
}

#[test]
fn a_scaled_reference_moves_with_its_scales() {
    let codes: Vec<i8> = bells(LEN)
        .iter()
        .map(|value| (30.0 * value) as i8)
        .collect();
    let scales: Vec<f32> = (0..LEN / 32).map(|group| 1.0 + group as f32).collect();
    let expected = Scaled::groups(&codes, 32, &scales).unwrap();
    let mut actual: Vec<f32> = (0..LEN)
        .map(|i| f32::from(codes[i]) * scales[i / 32])
        .collect();
    actual.rotate_right(5);
    let comparison = Comparison::new(&expected, &actual);
    let failures = comparison.report().unwrap().failures();
    assert_eq!(summary(comparison.diagnose()), [("shift", failures)]);
}

/// The actual array is stored backwards, so that it has to be gathered.
fn with_complex<R>(
    bug: impl Fn(&mut [[f32; 2]]),
    work: impl FnOnce(Comparison<Complex<f64>, Complex<f32>>) -> R,
) -> R {
    let parts = bells(2 * LEN);
    let expected: Vec<[f64; 2]> = (parts.as_chunks().0.iter())
        .map(|parts: &[f32; 2]| parts.map(|part| f64::from(part) * 1.1))
        .collect();
    let mut actual: Vec<[f32; 2]> = expected
        .iter()
        .map(|parts| parts.map(|part| part as f32))
        .collect();
    bug(&mut actual);
    actual.reverse();
    let actual = View::strided(Complex::slice(&actual), &SHAPE, &[-64, -1]).unwrap();
    work(Comparison::new(Complex::slice(&expected), &actual).tolerance(Tolerance::abs(1e-6)))
}

#[test]
fn complex_bugs_are_named_and_counted_by_value() {
    let best = |bug: fn(&mut [[f32; 2]])| {
        let finding = with_complex(bug, |it| it.diagnose().unwrap().findings().next().unwrap());
        (finding.cause(), finding.explains() as usize)
    };
    let clean = with_complex(|_| (), |it| it.tolerance(Tolerance::abs(0.0)).diagnose());
    assert_eq!(causes(&clean.unwrap()), [Cause::Noise]);
    let conjugate = best(|values| values.iter_mut().for_each(|parts| parts[1] *= -1.0));
    assert_eq!(conjugate, (Cause::Conjugated, LEN));
    let (turned, count) = best(|values| values.iter_mut().for_each(|it| *it = [-it[1], it[0]]));
    assert!(matches!(
        turned,
        Cause::Affine {
            factor: [-1e-6..1e-6, 0.9999..1.0001],
            ..
        }
    ));
    assert_eq!((turned.name(), count), ("scale", LEN));
    let parts = best(|values| values.iter_mut().for_each(|parts| parts.reverse()));
    assert_eq!(parts, (Cause::NeighboursSwapped { are_parts: true }, LEN));
    let values = best(|values| values.chunks_mut(2).for_each(<[_]>::reverse));
    assert_eq!(values, (Cause::NeighboursSwapped { are_parts: false }, LEN));
    assert_eq!(
        best(|values| values.rotate_left(128)),
        (Cause::Shift { axis: 0, by: -2 }, LEN)
    );
    let bytes = best(|values| {
        values
            .as_flattened_mut()
            .iter_mut()
            .for_each(|part| *part = f32::from_bits(part.to_bits().swap_bytes()))
    });
    assert_eq!(bytes, (Cause::BytesSwapped, LEN));
    let scaled = best(|values| {
        values
            .as_flattened_mut()
            .iter_mut()
            .for_each(|part| *part /= 64.0)
    });
    assert!(matches!(
        scaled,
        (
            Cause::Scale {
                factor: 0.0156..0.0157
            },
            LEN
        )
    ));
    let lane = best(|values| {
        values
            .iter_mut()
            .skip(5)
            .step_by(8)
            .for_each(|parts| parts[1] += 3.0)
    });
    assert_eq!(
        lane,
        (
            Cause::Periodic {
                axis: 1,
                period: 8,
                residue: 5
            },
            LEN / 8
        )
    );
    let tail = with_complex(
        |values| values[LEN - 20..].fill([f32::NAN; 2]),
        |it| summary(it.diagnose()),
    );
    assert_eq!(tail, [("region", 20), ("non_finite", 20), ("constant", 20)]);
}

#[test]
fn a_map_has_the_moduli_of_errors() {
    let bug = |values: &mut [[f32; 2]]| {
        values[LEN - 1] = [values[LEN - 1][0] + 3.0, values[LEN - 1][1] - 4.0]
    };
    let cells = &mut [MapCell::default(); 4];
    let map = with_complex(bug, |it| {
        it.tolerance(Tolerance::abs(0.1))
            .error_map([0, 1], [2, 2], cells)
            .unwrap()
    });
    let counts: Vec<_> = map
        .cells
        .iter()
        .map(|cell| (cell.compared, cell.failures))
        .collect();
    assert_eq!(counts, [(640, 0), (640, 0), (640, 0), (640, 1)]);
    assert!((map.cells[3].max_abs - 5.0).abs() < 1e-5);
}

#[test]
fn values_that_a_huge_scale_rounds_to_zero_are_no_noise() {
    let actual = Scaled::per_tensor(&[0i8; LEN], 50.0).unwrap();
    let expected = bells(LEN);
    let comparison = Comparison::new(&expected, &actual).tolerance(Tolerance::abs(1e-4));
    assert_eq!(
        causes(&comparison.diagnose().unwrap()),
        [Cause::Unexplained]
    );
}
