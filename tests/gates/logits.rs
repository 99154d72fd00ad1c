use ulpcmp::{Backend, Chunk, Comparison, Error, Gate, OutcomeAccumulator, Rules, Tolerance, View};

const MASKED: f64 = f64::NEG_INFINITY;

/// By the definition.
fn divergence(expected: &[f64], actual: &[f64]) -> f64 {
    let logs = |row: &[f64]| {
        let top = row.iter().copied().fold(MASKED, f64::max);
        let total: f64 = row.iter().map(|logit| (logit - top).exp()).sum();
        Vec::from_iter(row.iter().map(|logit| logit - top - total.ln()))
    };
    let pairs = logs(expected).into_iter().zip(logs(actual));
    pairs
        .filter(|(p, _)| *p > MASKED)
        .map(|(p, q)| p.exp() * (p - q))
        .sum()
}

fn logits(len: usize, size: f64, seed: usize) -> Vec<f64> {
    Vec::from_iter(
        (0..len).map(|index| size * (((index + seed) * (index + 3) % 10007) as f64).sin()),
    )
}

fn figure(expected: &[f64], actual: &[f64]) -> Result<f64, Error> {
    Comparison::new(expected, actual)
        .gating()
        .gate(Gate::MaxKl(f64::MAX))
}

fn rules(limit: f64) -> Rules {
    let mut rules = Rules::new(Tolerance::ANY_FINITE);
    rules.set_gate(Gate::MaxKl(limit));
    rules
}

#[test]
fn the_figure_is_that_of_the_definition_on_every_back_end() {
    for len in [2, 15, 16, 255, 256, 257, 5000] {
        for (size, noise, offset) in [(1.0, 1.0, 0.0), (20.0, 0.01, -100.0), (900.0, 5.0, 1e9)] {
            let mut expected = Vec::from_iter(logits(len, size, 1).iter().map(|it| it + offset));
            // Each batch then has a new largest logit.
            if len == 5000 {
                expected.sort_by(f64::total_cmp);
            }
            let actual = Vec::from_iter(
                expected
                    .iter()
                    .zip(logits(len, noise, 2))
                    .map(|(e, d)| e + d - 7.0),
            );
            let (found, wanted) = (
                figure(&expected, &actual).unwrap(),
                divergence(&expected, &actual),
            );
            assert!(
                (found - wanted).abs() < 1e-12 * wanted.max(1.0),
                "{len} {size}: {found} {wanted}"
            );
            assert_eq!(figure(&expected, &expected), Ok(0.0));
            for backend in Backend::available() {
                let gating = Comparison::new(&expected, &actual)
                    .backend(backend)
                    .gating();
                assert_eq!(gating.gate(Gate::MaxKl(f64::MAX)), Ok(found), "{backend}");
            }
        }
    }
}

#[test]
fn a_token_is_masked_only_on_both_sides() {
    let unmasked = figure(&[1.0, 2.0], &[2.0, 1.0]);
    for mask in [MASKED, f64::MIN, -1e9] {
        assert_eq!(figure(&[mask, 1.0, 2.0], &[mask, 2.0, 1.0]), unmasked);
        for (e, a) in [(mask, 9.0), (9.0, mask)] {
            let (expected, actual) = ([e, 1.0, 2.0], [a, 1.0, 2.0]);
            assert!(
                Comparison::new(&expected, &actual)
                    .gate(Gate::MaxKl(1.0))
                    .unwrap_err()
                    .is_failure()
            );
        }
    }
    assert_eq!(
        figure(&[1.0, 2.0], &[1.0, f64::NAN]).unwrap_err().kind(),
        "gate_failed"
    );
    assert_eq!(
        figure(&[MASKED; 2], &[MASKED; 2]).unwrap_err().kind(),
        "no_finite_pairs"
    );
}

#[test]
fn a_failure_names_the_worst_row_however_the_array_is_cut() {
    let expected = logits(6 * 300, 5.0, 0);
    let mut actual = expected.clone();
    (actual[300 + 9], actual[4 * 300 + 5]) = (7.0, 12.0);
    let view = |values, shape: &[usize]| View::new(values, shape).unwrap();
    let (left, right) = (
        view(&expected[..], &[2, 3, 300]),
        view(&actual[..], &[2, 3, 300]),
    );
    let (rules, whole) = (rules(0.01), Chunk::new(&left, &right));
    let outcome = rules.run(&whole, None).unwrap();
    let error = outcome.check().unwrap_err();
    assert!(
        matches!(
            error,
            Error::RowsFailed {
                rows: 6,
                failed: 2,
                worst: 4,
                moved: 2,
                ..
            }
        ),
        "{error}"
    );
    assert!(
        outcome
            .to_string()
            .contains("in the worst, row 4, at [1, 1]"),
        "{outcome}"
    );
    assert_eq!(rules.check(&whole, None), Err(error.clone()));

    for shape in [None, Some(&[2, 3, 300][..])] {
        let [mut first, mut second] =
            [(); 2].map(|()| OutcomeAccumulator::new(&rules, &whole, None, shape));
        for row in 0..6 {
            let [left, right] =
                [&expected, &actual].map(|side| view(&side[row * 300..][..300], &[1, 1, 300]));
            let (part, origin) = (
                if row < 2 { &mut first } else { &mut second },
                [row / 3, row % 3, 0],
            );
            let origin = if shape.is_some() { &origin[..] } else { &[] };
            part.update(origin, &Chunk::new(&left, &right), None)
                .unwrap();
        }
        first.merge(&second).unwrap();
        assert_eq!(first.outcome().unwrap().check(), Err(error.clone()));
    }
}

#[test]
fn what_has_no_whole_rows_of_logits_is_refused() {
    let (rules, values) = (rules(1.0), [1.0, 2.0, 3.0, 4.0]);
    let [square, column] = [[2, 2], [4, 1]].map(|shape| View::new(&values, &shape).unwrap());
    let (flat, tile) = (Chunk::new(&values, &values), Chunk::new(&square, &square));
    for refusal in [
        rules.check(&Chunk::new(&column, &column), None),
        rules.check(&Chunk::new(&[1, 2], &[1, 2]), None),
        OutcomeAccumulator::new(&rules, &flat, None, None).update(&[], &flat, None),
        OutcomeAccumulator::new(&rules, &tile, None, Some(&[2, 4])).update(&[0, 0], &tile, None),
    ] {
        assert_eq!(refusal.unwrap_err().kind(), "unsupported");
    }
}
