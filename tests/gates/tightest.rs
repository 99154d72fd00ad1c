use crate::case::Case;
use crate::dice::Dice;
use ulpcmp::{BoundForm, Budget, Comparison, Complex, Tolerance, all_close};

/// The text of a tolerance, with its first number made the next lower one of two digits.
fn tighter(text: &str) -> String {
    let (name, rest) = text.split_once('=').unwrap();
    let (number, rest) = rest.split_at(rest.find(':').unwrap_or(rest.len()));
    let number: f64 = number.parse().unwrap();
    assert_eq!(
        format!("{number:.1e}").parse(),
        Ok(number),
        "{text} has more than two digits"
    );
    let step = 10f64.powf((number * 0.999).log10().floor() - 1.0);
    match name {
        "ulps" => format!("{name}={}", (number - step.max(1.0)).round() as u64),
        _ => format!("{name}={:.1e}{rest}", number - step),
    }
}

#[test]
fn the_tightest_tolerance_passes_and_the_next_below_does_not() {
    let (dice, mut found) = (&mut Dice::seeded(4), 0);
    for _ in 0..200 {
        let bound = dice.pick(&[
            BoundForm::Abs,
            BoundForm::Rel,
            BoundForm::Ulps,
            BoundForm::UlpError,
            BoundForm::AbsWithRel(1e-3),
        ]);
        Case::new(dice).with(|comparison| {
            let text = comparison.tightest(bound).unwrap().unwrap().to_string();
            let passes = |text: &str| comparison.tolerance(text.parse().unwrap()).all_close();
            assert!(passes(&text));
            if !["=0", "=0.0", "=18446744073709551615"]
                .iter()
                .any(|end| text.ends_with(end))
            {
                assert!(!passes(&tighter(&text)), "{text}");
                found += 1;
            }
        });
    }
    assert!(found > 180, "{found}");
}

#[test]
fn it_reaches_both_ends_of_each_range() {
    let tightest = |e: f64, a: f64, bound| Comparison::new(&[e], &[a]).tightest(bound).unwrap();
    assert_eq!(
        tightest(1.0, 1.0, BoundForm::Abs),
        Some(Tolerance::abs(0.0))
    );
    assert_eq!(tightest(1.0, 1.0, BoundForm::Ulps), Some(Tolerance::EXACT));
    assert_eq!(
        tightest(0.0, 5e-324, BoundForm::Abs),
        Some(Tolerance::abs(5e-324))
    );
    assert_eq!(
        tightest(0.0, f64::MAX, BoundForm::Abs),
        Some(Tolerance::abs(f64::MAX))
    );
    assert_eq!(tightest(f64::MIN, f64::MAX, BoundForm::Abs), None);
    assert_eq!(
        tightest(f64::MIN, f64::MAX, BoundForm::Rel),
        Some(Tolerance::rel(2.0))
    );
    let steps = |a| {
        Comparison::new(&[0u64], &[a])
            .tightest(BoundForm::Ulps)
            .unwrap()
    };
    for (a, wanted) in [
        (7, 7),
        (99, 99),
        (101, 110),
        (13_107, 14_000),
        (u64::MAX, u64::MAX),
    ] {
        assert_eq!(steps(a), Some(Tolerance::ulps(wanted)));
    }
}

#[test]
fn modifiers_and_budgets_count_and_the_present_bounds_do_not() {
    let comparison = Comparison::new(&[f32::NAN, 1.0, 2.0], &[f32::NAN, 1.25, 2.5]);
    assert_eq!(comparison.tightest(BoundForm::Abs), Ok(None));
    for loose in [
        Tolerance::rel(9.0).or_both_below(9.0),
        Tolerance::ANY_FINITE,
    ] {
        let comparison = comparison.tolerance(loose.nan_equal());
        assert_eq!(
            comparison.tightest(BoundForm::Abs),
            Ok(Some(Tolerance::abs(0.5).nan_equal()))
        );
        let budget = Budget::count(1, Tolerance::abs(1.0));
        assert_eq!(
            comparison.budget(budget).tightest(BoundForm::Abs),
            Ok(Some(Tolerance::abs(0.25).nan_equal()))
        );
    }
}

#[test]
fn a_refusal_is_not_taken_for_a_failure() {
    let comparison = Comparison::new(&[1], &[1]);
    assert!(comparison.tightest(BoundForm::AbsWithRel(-1.0)).is_err());
    assert!(
        comparison
            .tolerance(Tolerance::abs(f64::NAN))
            .tightest(BoundForm::Abs)
            .is_err()
    );
    assert!(
        Comparison::new(&[1], &[1, 2])
            .tightest(BoundForm::Abs)
            .is_err()
    );
}

#[test]
fn any_finite_passes_every_finite_pair_and_no_nan() {
    let sizes = [0.0, 5e-324, -1.0, f64::MAX, f64::MIN];
    for (e, a) in sizes.into_iter().flat_map(|e| sizes.map(|a| (e, a))) {
        assert!(all_close(&[e; 70], &[a; 70], Tolerance::ANY_FINITE));
        assert!(all_close(
            Complex::slice(&[[e; 2]]),
            Complex::slice(&[[a; 2]]),
            Tolerance::ANY_FINITE
        ));
        assert!(!all_close(&[e], &[f64::NAN], Tolerance::ANY_FINITE));
        assert!(!all_close(&[e], &[f64::INFINITY], Tolerance::ANY_FINITE));
    }
    let tolerance = Tolerance::ANY_FINITE.nan_equal();
    assert_eq!(tolerance.to_string(), "any_finite,nan_equal");
    assert_eq!("any_finite,nan_equal".parse(), Ok(tolerance));
}
