//! Rounding noise gets no pattern, however much of it fails.

use crate::dice::Dice;
use crate::runs::{Run, SHAPES, Signal, bells, causes, summary};
use ulpcmp::{Cause, Comparison, Tolerance, bf16};

const SIGNALS: [Signal; 4] = [Signal::Bell, Signal::Smooth, Signal::Relu, Signal::Softmax];

fn assert_noise(runs: Vec<Run>) {
    let mut failed = 0;
    for run in &runs {
        for tolerance in [
            Tolerance::abs(0.0),
            Tolerance::ulps(0),
            Tolerance::abs_rel(1e-5, 1e-3),
        ] {
            let mut causes = causes(&run.diagnose(tolerance));
            // Beside one or two values that happen to be near zero, noise is large.
            let is_tiny = run.actual.len() <= 4;
            causes.retain(|cause| {
                cause.name() != "dominated" && !(is_tiny && *cause == Cause::Unexplained)
            });
            assert!(
                matches!(causes[..], [] | [Cause::Noise]),
                "{run} under {tolerance}: {causes:?}"
            );
            failed += causes.len();
        }
    }
    assert!(failed > runs.len());
}

#[test]
fn noise_of_every_signal() {
    assert_noise(Run::all(&SIGNALS, &SHAPES, &mut Dice::seeded(5)));
}

#[test]
fn noise_of_short_arrays() {
    let shapes: [&[usize]; 8] = [&[1], &[2], &[3], &[2, 2], &[8], &[4, 5], &[33], &[8, 8]];
    for seed in 0..10 {
        assert_noise(Run::all(&SIGNALS, &shapes, &mut Dice::seeded(seed)));
    }
}

#[test]
fn a_constant_that_rounds_is_no_offset() {
    let diagnosis = Comparison::new(&[0.3f32; 100], &[bf16::from_f32(0.3); 100])
        .tolerance(Tolerance::abs(0.0))
        .diagnose();
    assert_eq!(summary(diagnosis), [("noise", 100)]);
}

#[test]
fn a_value_that_rounds_to_zero_is_not_flushed() {
    let diagnosis = Comparison::new(&[1e-50f64], &[0.0f32])
        .tolerance(Tolerance::rel(0.1))
        .diagnose();
    assert_eq!(summary(diagnosis), [("noise", 1)]);
}

#[test]
fn whole_numbers_are_not_narrowed() {
    let actual: Vec<f32> = (1..200).map(|value| value as f32).collect();
    let expected: Vec<f64> = actual
        .iter()
        .zip(bells(200))
        .map(|(&a, noise)| f64::from(a) + 1e-12 * f64::from(noise))
        .collect();
    let diagnosis = Comparison::new(&expected, &actual)
        .tolerance(Tolerance::abs(0.0))
        .diagnose();
    assert_eq!(causes(&diagnosis.unwrap()), [Cause::Noise]);
}

#[test]
fn errors_that_grow_along_a_signal_are_no_region() {
    for rate in [0.011f32, 0.037, 0.052, 0.093] {
        let mut phase = 0.0;
        let oscillate = |_| {
            phase += rate;
            phase.sin()
        };
        let actual: Vec<f32> = (0..20_000).map(oscillate).collect();
        let expected: Vec<f64> = (1..=20_000)
            .map(|turn| (f64::from(turn) * f64::from(rate)).sin())
            .collect();
        let found = causes(&Comparison::new(&expected, &actual).diagnose().unwrap());
        let names = ["noise", "imprecise", "unexplained", "trend"];
        assert!(
            matches!(found[..], [only] if names.contains(&only.name())),
            "{rate}: {found:?}"
        );
    }
}
