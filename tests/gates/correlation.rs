use crate::dice::Dice;
use crate::float_mode::{CAN_FLUSH, flushing};
use ulpcmp::{Backend, Comparison, Complex, Gate, NormAccumulator, Scaled, Tolerance, gate};

fn pearson(expected: &[f64], actual: &[f64]) -> Option<f64> {
    Comparison::new(expected, actual).pearson().unwrap()
}

/// From sums that are exact.
fn of_integers(x: &[i64], y: &[i64]) -> f64 {
    let sum = |values: &[i64]| values.iter().map(|&value| i128::from(value)).sum::<i128>();
    let moment = |x: &[i64], y: &[i64]| {
        let products = x
            .iter()
            .zip(y)
            .map(|(&x, &y)| i128::from(x) * i128::from(y));
        (x.len() as i128 * products.sum::<i128>() - sum(x) * sum(y)) as f64
    };
    moment(x, y) / (moment(x, x) * moment(y, y)).sqrt()
}

#[test]
fn correlation_is_accurate_at_any_mean_and_size_and_the_same_everywhere() {
    let dice = &mut Dice::seeded(3);
    for _ in 0..60 {
        let (len, noise) = (
            dice.pick(&[3, 70, 1030, 40_000]),
            dice.pick(&[1, 100, 5000]),
        );
        let mut x = Vec::from_iter((0..len).map(|_| dice.around(1000)));
        // The first value is the first centre, so it is sometimes far from the rest.
        x[0] *= dice.pick(&[1, 10_000]);
        let y = Vec::from_iter(x.iter().map(|x| x + dice.around(noise)));
        let [expected, actual] = [&x, &y].map(|side| {
            let (mean, power) = (
                dice.pick(&[0, 1_000_000_007, -(1 << 52)]),
                dice.pick(&[0, 960, -1074]),
            );
            Vec::from_iter(
                side.iter()
                    .map(|value| libm::scalbn((value + mean) as f64, power)),
            )
        });
        let (found, wanted) = (pearson(&expected, &actual), of_integers(&x, &y));
        assert!(
            (found.unwrap() - wanted).abs() < 1e-13,
            "{found:?} is not {wanted}"
        );
        for backend in Backend::available() {
            let mut check = || {
                assert!(
                    Comparison::new(&expected, &actual)
                        .backend(backend)
                        .pearson()
                        == Ok(found)
                )
            };
            if CAN_FLUSH {
                flushing(&mut check)
            } else {
                check()
            }
        }
    }
}

#[test]
fn a_constant_side_has_no_correlation_and_passes_only_its_equal() {
    let (constant, other) = ([0.1; 1000], [0.3; 1000]);
    let ramp = Vec::from_iter((0..1000).map(f64::from));
    for (expected, actual) in [
        (&constant[..], &ramp[..]),
        (&ramp, &constant),
        (&constant, &other),
        (&[1.0], &[2.0]),
    ] {
        assert_eq!(pearson(expected, actual), None);
        assert_eq!(
            gate(expected, actual, Gate::MinPearson(-1.0))
                .unwrap_err()
                .to_string(),
            "the correlation is undefined, since a side is constant, and the arrays differ"
        );
    }
    assert_eq!(pearson(&constant, &constant), None);
    assert_eq!(gate(&constant, &constant, Gate::MinPearson(1.0)), Ok(()));
}

#[test]
fn correlation_covers_the_pairs_that_norms_do() {
    let (low, nan) = (f64::NEG_INFINITY, f64::NAN);
    let (expected, actual) = (
        [low, nan, 9.0, 1.0, 2.0, 3.0],
        [low, nan, 0.0, 1.0, 3.0, 2.0],
    );
    let comparison =
        Comparison::new(&expected, &actual).mask(&[true, true, false, true, true, true]);
    assert_eq!(
        comparison.tolerance(Tolerance::EXACT.nan_equal()).pearson(),
        Ok(Some(0.5))
    );
    assert_eq!(comparison.pearson(), Ok(Some(-1.0)));
    for gate in [Gate::MinPearson(-1.0), Gate::MinCosine(-1.0)] {
        assert_eq!(comparison.gate(gate).unwrap_err().kind(), "gate_failed");
    }

    let codes = Scaled::per_tensor(&[0u8, 255, 255, 10], 2.0).unwrap();
    let clamped = Comparison::new(&[-7.0, 1e9, f64::INFINITY, 20.0], &codes);
    assert_eq!(
        clamped.tolerance(Tolerance::EXACT.saturating()).pearson(),
        Ok(Some(1.0))
    );
}

#[test]
fn each_part_of_a_complex_value_has_its_own_mean() {
    let expected = [
        [1e6, -4.0],
        [1e6 + 2.0, -4.0],
        [1e6 + 1.0, -3.0],
        [1e6 + 1.0, -5.0],
    ];
    let correlation = |change: fn([f64; 2]) -> [f64; 2]| {
        Comparison::new(
            Complex::slice(&expected),
            Complex::slice(&expected.map(change)),
        )
        .pearson()
    };
    assert_eq!(
        correlation(|[x, y]| [3.0 * x - 9.0, 3.0 * y + 1e3]),
        Ok(Some(1.0))
    );
    assert_eq!(correlation(|[x, y]| [x, -y]), Ok(Some(0.0)));
    assert_eq!(correlation(|_| [1.0, 2.0]), Ok(None));
}

#[test]
fn a_stream_takes_a_cosine_and_refuses_a_correlation() {
    let (expected, actual) = ([3.0f32, 4.0], [4.0f32, 3.0]);
    let mut stream = NormAccumulator::new();
    stream.update(&expected, &actual).unwrap();
    assert_eq!(stream.check(Gate::MinCosine(0.96)), Ok(()));
    let error = stream.check(Gate::MinCosine(0.97)).unwrap_err();
    assert_eq!(error.to_string(), "cosine 0.96 is below 0.97");
    assert_eq!(gate(&expected, &actual, Gate::MinCosine(0.97)), Err(error));
    assert_eq!(
        stream.check(Gate::MinPearson(-1.0)).unwrap_err().kind(),
        "unsupported"
    );
}

#[test]
fn a_limit_beyond_one_is_refused() {
    let error = |limit| gate(&[1, 2], &[1, 2], limit).unwrap_err().to_string();
    assert_eq!(
        error(Gate::MinCosine(99.0)),
        "invalid gate: min_cosine is 99.0, but must be from -1 to 1"
    );
    assert_eq!(
        error(Gate::MinPearson(f64::NAN)),
        "invalid gate: min_pearson is NaN, but must be from -1 to 1"
    );
}

#[test]
fn a_spread_that_f64_would_lose_gives_no_correlation() {
    let [expected, actual] = [[0, 120, 0, 120, 130], [120, 0, 120, 0, 130]]
        .map(|side| side.map(|value| (1i64 << 60) + value));
    assert_eq!(
        gate(&expected, &actual, Gate::MinPearson(0.9))
            .unwrap_err()
            .kind(),
        "unsupported"
    );
    let [expected, actual] =
        [[1.0, -1.0, 0.0], [1.0, -0.2, -0.8]].map(|side| side.map(|part| [1.0, part * 1.21e-81]));
    assert_eq!(
        Comparison::new(Complex::slice(&expected), Complex::slice(&actual)).pearson(),
        Ok(None)
    );
}
