use crate::case::{Case, Subject};
use crate::dice::Dice;
use ulpcmp::{Comparison, Error, Gate, Tolerance, View};

/// The figure of the pairs under a mask, by way of the whole array. The larger, the worse.
fn badness(whole: Subject, gate: Gate) -> Option<f64> {
    let norms = whole.norms().ok()?;
    Some(match gate {
        Gate::MaxRelL2(_) => norms.rel_l2(),
        Gate::MinSnrDb(_) => -norms.snr_db(),
        Gate::MinCosine(_) => -norms.cosine(),
        _ => whole.pearson().unwrap().map_or(f64::INFINITY, |r| -r),
    })
}

#[test]
fn a_slice_has_the_figure_of_the_whole_array_masked_to_it() {
    let (dice, mut failures) = (&mut Dice::seeded(1), 0);
    for _ in 0..300 {
        let case = Case::new(dice);
        let axis = dice.below(case.shape.len());
        let (gate, limit) = dice.pick(&[
            (Gate::MaxRelL2(0.08), 0.08),
            (Gate::MinSnrDb(22.0), -22.0),
            (Gate::MinCosine(0.997), -0.997),
            (Gate::MinPearson(0.997), -0.997),
        ]);
        let along = Vec::from_iter((0..case.mask.len()).map(|index| case.coordinates(index)[axis]));
        case.with(|whole| {
            let figures = Vec::from_iter((0..case.shape[axis]).map(|at| {
                let mask = Vec::from_iter(
                    case.mask
                        .iter()
                        .zip(&along)
                        .map(|(&is_in, &own)| is_in && own == at),
                );
                badness(whole.mask(&mask), gate)
            }));
            let judged = || figures.iter().flatten().copied();
            let most = judged().fold(f64::NEG_INFINITY, f64::max);
            let is_most =
                |figure: f64| figure == most || (figure - most).abs() <= 1e-11 * most.abs();
            let sign = f64::signum(limit);
            match whole.each_slice(axis).gate(gate) {
                Ok(figure) => assert!(most <= limit && is_most(sign * figure), "{case:?}"),
                Err(Error::SlicesFailed {
                    slices,
                    failed,
                    worst,
                    measured,
                    ..
                }) => {
                    assert_eq!(slices, judged().count());
                    assert_eq!(failed, judged().filter(|&figure| figure > limit).count());
                    assert!(is_most(figures[worst].unwrap()));
                    assert!(is_most(sign * measured) || (measured.is_nan() && most.is_infinite()));
                    failures += 1;
                }
                Err(error) => assert!(judged().count() == 0, "{error}"),
            }
        });
    }
    assert!((50..250).contains(&failures), "{failures}");
}

#[test]
fn ten_dead_rows_in_200_pass_the_whole_and_fail_as_slices() {
    let values = Vec::from_iter((0..200 * 64).map(|index| (index as f32).sin()));
    let mut actual = values.clone();
    actual[70 * 64..80 * 64].fill(0.0);
    let expected = View::new(&values, &[200, 64]).unwrap();
    let (comparison, gate) = (Comparison::new(&expected, &actual), Gate::MinCosine(0.97));
    assert_eq!(comparison.gate(gate), Ok(()));
    let error = comparison.each_slice(0).gate(gate).unwrap_err();
    assert!(error.is_failure() && error.kind() == "slices_failed");
    assert_eq!(
        error.to_string(),
        "10 of 200 slices along axis 0 fail the gate; the worst is 70: cosine 0 is below 0.97"
    );
}

#[test]
fn a_slice_with_a_nan_is_the_worst_and_one_of_matching_infinities_is_left_out() {
    let low = f32::NEG_INFINITY;
    let values = [1.0, 2.0, low, low, 3.0, 4.0];
    let expected = View::new(&values, &[3, 2]).unwrap();
    let gate = |actual: &[f32; 6]| {
        Comparison::new(&expected, actual)
            .each_slice(0)
            .gate(Gate::MinCosine(-1.0))
    };
    assert_eq!(gate(&values), Ok(1.0));
    assert!(matches!(
        gate(&[-1.0, -2.0, low, low, 3.0, f32::NAN]),
        Err(Error::SlicesFailed {
            slices: 2,
            failed: 1,
            worst: 2,
            non_finite_failures: 1,
            ..
        })
    ));
}

#[test]
fn slices_are_refused_what_the_whole_is_and_guards_apply() {
    let (values, gate) = ([1.0f32; 6], Gate::MaxRelL2(1.0));
    let [wide, tall] = [[2, 3], [3, 2]].map(|shape| View::new(&values, &shape).unwrap());
    let kind = |comparison: Comparison<f32, f32>, axis| {
        comparison.each_slice(axis).gate(gate).unwrap_err().kind()
    };
    let same = Comparison::new(&wide, &wide);
    assert_eq!(kind(Comparison::new(&wide, &tall), 0), "shape_mismatch");
    assert_eq!(
        kind(Comparison::new(&wide, &[1.0f32; 7]), 0),
        "length_mismatch"
    );
    assert_eq!(kind(Comparison::new(&values, &values), 0), "unsupported");
    assert_eq!(kind(same, 2), "no_such_axis");
    assert_eq!(kind(same.mask(&[true; 3]), 0), "wrong_length");
    assert_eq!(kind(same.mask(&[false; 6]), 0), "no_finite_pairs");
    assert_eq!(
        kind(same.tolerance(Tolerance::abs(-1.0)), 0),
        "invalid_parameter"
    );
    assert_eq!(kind(same.min_compared(7), 0), "too_few_compared");
    assert_eq!(same.min_compared(6).each_slice(0).gate(gate), Ok(0.0));
    let empty = View::<f32>::new(&[], &[usize::MAX / 4, 0]).unwrap();
    assert_eq!(kind(Comparison::new(&empty, &empty), 0), "no_finite_pairs");
}
