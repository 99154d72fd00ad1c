//! Cases under `Rules`, with several gates, slices and a baseline.

use super::array::{Array, Layout};
use super::compound::{self, Case};
use super::dice::Dice;
use super::travel::{case_of, cut, plain_case};
use super::{backends, generate};
use std::fmt::Debug;
use ulpcmp::{
    Backend, Chunk, Dynamic, Error, Gate, GateVerdict, Input, Outcome, OutcomeAccumulator, Rules,
};

/// Adds up to four gates for arrays of this `rank`, and the options that go with them.
pub fn with_gates(dice: &mut Dice, mut rules: Rules, rank: usize) -> Rules {
    let count = dice.below(5);
    (0..count).for_each(|_| rules.set_gate(generate::gate(dice)));
    let has_slices = count > 0 && rank > 0 && dice.one_in(2);
    rules.each_slice = has_slices.then(|| dice.below(2 * rank) as isize - rank as isize);
    (rules.floors_baseline, rules.wants_norms) = (dice.one_in(2), dice.one_in(2));
    rules
}

/// Codes at or beside the `actual` ones, if a gate takes a baseline.
pub fn baseline(dice: &mut Dice, rules: &Rules, actual: &Array, layout: Layout) -> Option<Array> {
    let (reach, dice) = (dice.below(3), &mut dice.fork());
    let codes = actual
        .codes
        .iter()
        .map(|&code| actual.format.step(code, dice.around(reach).into()));
    (rules.gates().any(Gate::needs_baseline))
        .then(|| Array::new(actual.format, &Vec::from_iter(codes), layout))
}

/// All of an outcome, to be compared bit for bit.
pub fn bits(outcome: Outcome) -> impl PartialEq + Debug {
    let gates = outcome
        .gates()
        .map(|it| (it.check(), it.figure().to_bits(), it.rows()));
    (
        Vec::from_iter(gates),
        outcome.report().clone(),
        outcome.norms,
    )
}

#[derive(Debug)]
pub struct Gated {
    pub case: Case,
    pub rules: Rules,
    /// The same case with the baseline as its actual side.
    pub trusted: Option<Case>,
}

type Trusted<'a> = Option<&'a dyn Input<Dynamic>>;

fn open<R>(
    case: &Case,
    trusted: Option<&Case>,
    work: impl FnOnce(&Chunk<Dynamic, Dynamic>, Trusted) -> R,
) -> R {
    case.with_chunk(|chunk| match trusted {
        Some(trusted) => trusted.actual.open(|baseline| work(chunk, Some(baseline))),
        None => work(chunk, None),
    })
}

impl Gated {
    /// Plain values in any layouts.
    pub fn plain(dice: &mut Dice, most: usize) -> Self {
        let sorts = [generate::types, generate::run_time_types];
        let types = dice.pick(&sorts)(dice);
        let mut case = plain_case(dice, types, most);
        for side in [&mut case.expected, &mut case.actual] {
            let layout = compound::generate::layout(dice, side.shape());
            side.codes = Array::new(side.codes.format, &side.codes.codes, layout);
        }
        Self::new(dice, case)
    }

    pub fn new(dice: &mut Dice, mut case: Case) -> Self {
        let mut rules = with_gates(
            dice,
            Rules::new(case.rule.tolerance()),
            case.actual.shape().len(),
        );
        // A stream keeps the default check beside a predicate that has excused nothing, and one pass does not.
        (rules.has_default_check, rules.budget) = (dice.one_in(2) && !case.excuses, case.budget());
        rules.min_compared = dice.one_in(6).then(|| dice.below(case.len() + 2) as u64);
        rules.max_zero_fraction = dice.one_in(6).then(|| dice.pick(&[0.0, 0.5]));
        rules.ignore_below = case.ignore_below.take_if(|_| dice.one_in(2));
        let actual = &case.actual.codes;
        let trusted = baseline(dice, &rules, actual, actual.layout.clone()).map(|codes| {
            let mut trusted = case.clone();
            trusted.actual.codes = codes;
            trusted
        });
        Self {
            case,
            rules,
            trusted,
        }
    }

    /// What `run` and `check` give.
    pub fn results(&self, backend: Backend) -> (Result<Outcome, Error>, Result<(), Error>) {
        let mut rules = self.rules;
        rules.backend = backend;
        open(&self.case, self.trusted.as_ref(), |chunk, trusted| {
            (rules.run(chunk, trusted), rules.check(chunk, trusted))
        })
    }

    /// Every back end gives the reference's outcome, and `check` gives its verdict.
    pub fn assert_same_outcome(&self) {
        let wanted = self.results(Backend::Reference).0;
        let (verdict, wanted) = (wanted.clone().and_then(|it| it.check()), wanted.map(bits));
        for &backend in backends() {
            let (outcome, check) = self.results(backend);
            assert_eq!(
                (&outcome.map(bits), &check),
                (&wanted, &verdict),
                "{backend}: {self:?}"
            );
        }
    }

    /// Dense chunks or tiles, some of them merged, give the verdicts of one pass over any layout, and nearly its figures.
    pub fn assert_stream_is_one_pass(&self, dice: &mut Dice) {
        let (shape, rules, mut tiles) = (self.case.actual.shape(), &self.rules, Vec::new());
        let has = |name| rules.gates().any(|gate| gate.name() == name);
        let needs_heap = rules.each_slice.is_some() || has("min_pearson");
        if self.case.len() == 0 || (needs_heap && !cfg!(feature = "std")) {
            return;
        }
        // Rows of logits stay whole, and chunks are stacked along the first axis.
        let free_axes = shape.len().saturating_sub(has("max_kl").into());
        let is_tiled = free_axes == 0 || dice.one_in(2);
        let (free, whole) = shape.split_at(if is_tiled { free_axes } else { 1 });
        cut(
            dice,
            free.iter().map(|&extent| 0..extent).collect(),
            3,
            &mut tiles,
        );
        if !is_tiled {
            tiles.sort_by_key(|tile| tile[0].start);
        }
        let empty = open(&self.case, self.trusted.as_ref(), |like, trusted| {
            OutcomeAccumulator::new(rules, like, trusted, is_tiled.then_some(shape))
        });
        let (mut stream, mut part) = (empty.clone(), empty.clone());
        let found = tiles.iter_mut().try_for_each(|tile| {
            tile.extend(whole.iter().map(|&extent| 0..extent));
            if dice.one_in(3) {
                stream.merge(&std::mem::replace(&mut part, empty.clone()))?;
            }
            let origin = Vec::from_iter(tile.iter().map(|range| range.start).filter(|_| is_tiled));
            let trusted = self.trusted.as_ref().map(|trusted| case_of(trusted, tile));
            open(
                &case_of(&self.case, tile),
                trusted.as_ref(),
                |chunk, trusted| part.update(&origin, chunk, trusted),
            )
        });
        let found = found
            .and_then(|()| stream.merge(&part))
            .and_then(|()| stream.outcome());
        let context = format_args!("tiled {is_tiled}, {tiles:?} of {self:?}");
        let (found, wanted) = match (found, self.results(rules.backend).0) {
            (Ok(found), Ok(wanted)) => (found, wanted),
            (found, wanted) => {
                return assert_eq!(found.is_err(), wanted.is_err(), "{context}");
            }
        };
        let [pairs, wanted_pairs] = [found.report(), wanted.report()].map(|it| {
            (
                it.check().map_err(|error| error.kind()),
                it.compared(),
                it.failures(),
            )
        });
        assert_eq!(
            (pairs, found.gates().count()),
            (wanted_pairs, rules.gates().count()),
            "{context}"
        );
        for (found, wanted) in found.gates().zip(wanted.gates()) {
            assert!(
                are_alike(found, wanted) || self.may_differ_in_huge_values([found, wanted]),
                "{found:?} for {wanted:?}, {context}"
            );
        }
    }

    /// Where huge values are spread out, a stream may cut them at another gap than one pass does.
    fn may_differ_in_huge_values(&self, verdicts: [&GateVerdict; 2]) -> bool {
        let mut sizes =
            Vec::from_iter((0..self.case.len()).map(|at| self.case.expected.at(at).size()));
        sizes.sort_by(f64::total_cmp);
        let are_spread = |two: &[f64]| two[1] >= 100.0 && (two[1] / 4.0..two[1]).contains(&two[0]);
        let has_huge = |it: &GateVerdict| {
            matches!(
                it.check(),
                Err(Error::GateFailed {
                    huge_values: 1..,
                    ..
                } | Error::SlicesFailed {
                    huge_values: 1..,
                    ..
                })
            )
        };
        verdicts.into_iter().any(has_huge) && sizes.windows(2).any(are_spread)
    }
}

fn are_alike(found: &GateVerdict, wanted: &GateVerdict) -> bool {
    let (x, y) = (found.figure(), wanted.figure());
    // These figures can cancel to nearly zero.
    let floor = if wanted.gate().name().starts_with("min") {
        1e-10
    } else {
        1e-320
    };
    let is_near =
        x.total_cmp(&y).is_eq() || (y.is_finite() && (x - y).abs() <= 1e-10 * y.abs() + floor);
    is_near && found.check().is_ok() == wanted.check().is_ok() && found.rows() == wanted.rows()
}
