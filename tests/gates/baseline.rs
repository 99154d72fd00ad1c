use ulpcmp::{Comparison, Error, Gate, Scaled, Tolerance, View, bf16};

const EXPECTED: [f64; 4] = [10.0, 20.0, 30.0, 40.0];

fn ratio(actual: [f32; 4], trusted: [f32; 4], gate: Gate) -> Result<f64, Error> {
    Comparison::new(&EXPECTED, &actual)
        .baseline(&trusted)
        .gate(gate)
}

#[test]
fn the_ratio_is_that_of_the_two_errors() {
    let (actual, trusted) = ([13.0, 24.0, 30.0, 40.0], [11.0, 19.0, 31.0, 39.0]);
    assert_eq!(ratio(actual, trusted, Gate::MaxL2Ratio(2.5)), Ok(2.5));
    assert_eq!(ratio(actual, trusted, Gate::MaxLinfRatio(4.0)), Ok(4.0));
    let error = ratio(actual, trusted, Gate::MaxL2Ratio(2.0)).unwrap_err();
    assert!(matches!(error, Error::GateFailed { measured: 2.5, .. }));
    assert_eq!(
        error.to_string(),
        "L2 error, as a multiple of the baseline's: 2.500000e0 exceeds 2e0"
    );
}

#[test]
fn an_exact_baseline_passes_only_an_exact_result() {
    let exact = EXPECTED.map(|value| value as f32);
    assert_eq!(ratio(exact, exact, Gate::MaxL2Ratio(0.0)), Ok(0.0));
    let error = ratio(
        [10.0, 20.0, 30.0, 40.00001],
        exact,
        Gate::MaxL2Ratio(f64::MAX),
    );
    assert!(matches!(
        error,
        Err(Error::GateFailed {
            measured: f64::INFINITY,
            ..
        })
    ));
}

#[test]
fn a_nan_fails_the_result_and_spoils_the_baseline() {
    let (good, bad) = ([10.0, 20.0, 30.0, 41.0], [10.0, 20.0, 30.0, f32::NAN]);
    for gate in [Gate::MaxL2Ratio(1e9), Gate::MaxLinfRatio(1e9)] {
        assert_eq!(ratio(bad, good, gate).unwrap_err().kind(), "gate_failed");
        assert_eq!(ratio(good, bad, gate).unwrap_err().kind(), "unsupported");
        assert_eq!(ratio(bad, bad, gate).unwrap_err().kind(), "unsupported");
    }
}

#[test]
fn a_baseline_may_have_another_type_and_shares_the_masks() {
    let actual = [10.0, 21.0, 30.0, f32::NAN].map(bf16::from_f32);
    let trusted = Scaled::per_tensor(&[3i8, 5, 8, 0], 4.0).unwrap();
    let comparison = Comparison::new(&EXPECTED, &actual).mask(&[true, true, true, false]);
    assert_eq!(
        comparison.baseline(&trusted).gate(Gate::MaxLinfRatio(1.0)),
        Ok(0.5)
    );
    let strict = comparison.tolerance(Tolerance::EXACT.signed_zeros());
    assert_eq!(
        strict.baseline(&trusted).gate(Gate::MaxLinfRatio(1.0)),
        Ok(0.5)
    );
}

#[test]
fn each_slice_is_held_to_its_own_slice_of_the_baseline() {
    let expected = View::new(&EXPECTED, &[2, 2]).unwrap();
    let (actual, trusted) = ([14.0f32, 23.0, 30.0, 40.0], [10.0f32, 21.0, 38.0, 40.0]);
    let (gating, gate) = (
        Comparison::new(&expected, &actual).baseline(&trusted),
        Gate::MaxLinfRatio(2.0),
    );
    assert_eq!(gating.gate(gate), Ok(0.5));
    assert!(matches!(
        gating.each_slice(1).gate(gate),
        Err(Error::SlicesFailed {
            failed: 1,
            worst: 1,
            measured: 3.0,
            ..
        })
    ));
}

#[test]
fn a_baseline_that_is_missing_unused_or_misshapen_is_refused() {
    let [wide, tall] = [[1, 4], [4, 1]].map(|shape| View::new(&EXPECTED, &shape).unwrap());
    let (comparison, gate) = (Comparison::new(&EXPECTED, &wide), Gate::MaxL2Ratio(2.0));
    let kind = |result: Result<f64, Error>| result.unwrap_err().kind();
    assert_eq!(comparison.gate(gate).unwrap_err().kind(), "unsupported");
    assert_eq!(
        comparison.norms().unwrap().gate(gate).unwrap_err().kind(),
        "unsupported"
    );
    assert_eq!(
        kind(comparison.baseline(&wide).gate(Gate::MaxRelL2(1.0))),
        "unsupported"
    );
    assert_eq!(
        kind(comparison.baseline(&wide).gate(Gate::MaxL2Ratio(-1.0))),
        "invalid_parameter"
    );
    assert_eq!(
        kind(comparison.baseline(&tall).gate(gate)),
        "shape_mismatch"
    );
    assert_eq!(
        kind(comparison.baseline(&[0.0; 5]).each_slice(0).gate(gate)),
        "wrong_length"
    );
}

#[test]
fn a_pair_that_a_mask_by_value_leaves_out_adds_nothing_to_the_baseline() {
    let expected = View::new(&[-1001.0, 1.0], &[1, 2]).unwrap();
    let scores = Comparison::new(&expected, &[-1500.0, 3.0]).ignore_below(-1e3);
    let (gating, gate) = (scores.baseline(&[-999.0, 1.25]), Gate::MaxLinfRatio(9.0));
    assert_eq!(
        (gating.gate(gate), gating.each_slice(0).gate(gate)),
        (Ok(8.0), Ok(8.0))
    );
}

#[test]
fn the_norms_of_two_streams_give_the_same_ratio() {
    let norms = |side: [f32; 4]| Comparison::new(&EXPECTED, &side).norms().unwrap();
    let actual = [13.0, 24.0, 30.0, 40.0];
    for trusted in [[11.0, 19.0, 31.0, 39.0], [10.0, 20.0, 30.0, f32::NAN]] {
        for gate in [
            Gate::MaxL2Ratio(2.0),
            Gate::MaxLinfRatio(4.0),
            Gate::MaxNmse(1.0),
        ] {
            let streamed = norms(actual).gate_figure(gate, Some(&norms(trusted)));
            assert_eq!(streamed, ratio(actual, trusted, gate));
        }
    }
    assert!(
        norms(actual)
            .gate_figure(Gate::MaxL2Ratio(9.0), None)
            .is_err()
    );
    assert_eq!(
        norms(actual).gate_figure(Gate::MaxNmse(1.0), None),
        Ok(25.0 / 3000.0)
    );
}

#[test]
fn a_floor_counts_an_exact_baseline_as_one_rounding() {
    use ulpcmp::{Chunk, PairsWith, Rules};

    fn figures<E: ulpcmp::Element, A: ulpcmp::Element + PairsWith<E>>(
        expected: [E; 2],
        actual: [A; 2],
        exact: [A; 2],
    ) -> Vec<f64> {
        let mut rules = Rules::new(Tolerance::ANY_FINITE);
        rules.floors_baseline = true;
        rules.set_gate(Gate::MaxL2Ratio(2.0));
        rules.set_gate(Gate::MaxLinfRatio(2.0));
        let outcome = rules
            .run(&Chunk::new(&expected, &actual), Some(&exact))
            .unwrap();
        outcome.gates().map(|verdict| verdict.figure()).collect()
    }
    // The norm is 10, and bf16 has steps of 1/32 from 4 to 8.
    let [actual, exact] =
        [[6.0, 8.0 - 5.0 / 32.0], [6.0, 8.0]].map(|side| side.map(bf16::from_f32));
    assert_eq!(figures([6.0f32, 8.0], actual, exact), [4.0, 5.0]);
    let of_integers = figures([60.0f32, 80.0], [61i8, 81], [60, 80]);
    assert!((of_integers[0] - 12f64.sqrt()).abs() < 1e-12 && of_integers[1] == 1.0);
    assert_eq!(figures([1.0f32, 0.0], [0i8, 0], [1, 0]), [16.0; 2]);
    assert_eq!(figures([6i8, 8], [6i8, 9], [6, 8]), [f64::INFINITY; 2]);
}
