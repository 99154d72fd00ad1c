use crate::case::{Case, Kind};
use crate::dice::Dice;
use ulpcmp::{Accumulator, Budget, Cause, Chunk, Comparison, Gate, NormAccumulator, Tolerance};

#[test]
fn a_mask_by_value_gives_all_that_the_same_mask_written_out_does() {
    let dice = &mut Dice::seeded(2);
    for _ in 0..200 {
        let case = Case::new(dice);
        let limit = dice.pick(&[&case.expected, &case.actual])[dice.below(case.mask.len())];
        let limit = -limit.abs().max(f64::MIN_POSITIVE);
        let pairs = case.expected.iter().zip(&case.actual).zip(&case.mask);
        let mask =
            Vec::from_iter(pairs.map(|((&e, &a), &is_in)| is_in && !(e < limit && a < limit)));
        case.with(|whole| {
            let (found, wanted) = (whole.ignore_below(limit), whole.mask(&mask));
            if case.kind == Kind::Complex {
                return assert_eq!(found.check().unwrap_err().kind(), "unsupported");
            }
            assert_eq!(found.report(), wanted.report());
            assert_eq!(found.norms(), wanted.norms());
            assert_eq!(found.check(), wanted.check());
            assert_eq!(found.histogram(), wanted.histogram());
            assert_eq!(found.pearson(), wanted.pearson());
            assert!(found.mismatches().unwrap().eq(wanted.mismatches().unwrap()));
            let gate = Gate::MaxNmse(0.01);
            assert_eq!(
                found.each_slice(0).gate(gate),
                wanted.each_slice(0).gate(gate)
            );
            let [found, wanted] = [found, wanted]
                .map(|it| it.tolerance(Tolerance::ANY_FINITE).min_compared(u64::MAX));
            assert_eq!(found.check(), wanted.check());
            let budget = Budget::fraction(0.1, Tolerance::abs(0.49));
            let [found, wanted] =
                [found, wanted].map(|it| it.tolerance(Tolerance::abs(0.4)).budget(budget));
            assert_eq!(found.report(), wanted.report());
        });
    }
}

#[test]
fn attention_scores_that_are_twice_too_large_no_longer_hide_behind_their_mask() {
    let score = |index: usize, factor: f32| match index % 64 > index / 64 {
        true => -1e4,
        false => factor * (index as f32).sin(),
    };
    let [expected, actual] =
        [1.0, 2.0].map(|factor| Vec::from_iter((0..64 * 64).map(|index| score(index, factor))));
    let (scores, gate) = (Comparison::new(&expected, &actual), Gate::MaxRelL2(0.01));
    assert_eq!(scores.gate(gate), Ok(()));
    let warns = |scores: Comparison<f32, f32>| {
        (scores.diagnose().unwrap().findings())
            .any(|finding| matches!(finding.cause(), Cause::Dominated { .. }))
    };
    assert!(warns(scores) && !warns(scores.ignore_below(-1e3)));
    assert!(scores.ignore_below(-1e3).gate(gate).is_err());
    assert_eq!(scores.ignore_below(-1e3).norms().unwrap().rel_l2(), 1.0);

    let (mut reports, mut norms) = (Accumulator::new(Tolerance::EXACT), NormAccumulator::new());
    for (expected, actual) in expected.chunks(100).zip(actual.chunks(100)) {
        let chunk = Chunk::new(expected, actual).ignore_below(-1e3);
        reports
            .update_chunk(&chunk)
            .and(norms.update_chunk(&chunk))
            .unwrap();
    }
    assert_eq!(reports.report().unwrap().masked_out(), 63 * 32);
    assert_eq!(norms.norms(), scores.ignore_below(-1e3).norms());
}

#[test]
fn a_pair_stays_in_unless_both_are_below() {
    let low = f32::NEG_INFINITY;
    let expected = [-1e4, -1e4, 0.0, -1e4, -1e3, f32::NAN];
    let actual = [low, 0.0, -1e4, f32::NAN, -1e4, low];
    let comparison = Comparison::new(&expected, &actual).ignore_below(-1e3);
    assert!(
        comparison
            .mismatches()
            .unwrap()
            .map(|failure| failure.index())
            .eq(1..6)
    );
}

#[test]
fn a_limit_that_is_not_finite_and_negative_is_refused() {
    let wrong = Comparison::new(&[-300, 1], &[-5, 1]);
    for limit in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e-6, 0.0, -0.0] {
        assert!(!wrong.ignore_below(limit).all_close());
        let refusal = wrong.ignore_below(limit).check().unwrap_err();
        assert!(!refusal.is_failure() && refusal.to_string().contains("give both_below"));
    }
    assert_eq!(wrong.ignore_below(-1.0).check(), Ok(()));
}
