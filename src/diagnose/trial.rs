//! The one test of every *mend*: a finding that says how the actual values came from the expected ones.
//!
//! Ideas are offered from the simplest on, each with the way to undo it. One that does well on a sample is
//! undone in the whole array, and holds if little of the error is left.

use super::finding::{Cause, Finding};
use super::pairs::{PairReader, Pass};
use super::point::{Number, Pair, Point, size};
use super::reading::{greater, lesser};
use super::sample::Sample;
use super::survey::{Loss, Survey};
use crate::rule::Flag;

/// An idea holds if it leaves at most this share of the error.
const MOST_LEFT: f64 = 1.0 / 16.0;

/// One that leaves at most this share, and makes most pairs right, ends the search. Any other gives way to
/// one that leaves an eighth as much.
const GOOD_ENOUGH: f64 = 1.0 / 64.0;

/// What becomes of a pair once a bug is undone.
pub(super) type Undo<'a> = &'a dyn Fn(&Pair) -> Point;

pub(super) struct Trial<'a> {
    pub survey: &'a Survey<'a>,
    pub pairs: &'a PairReader<'a>,
    /// The failures that are to be mended.
    pub sample: &'a Sample,
    pub best: Option<Finding>,
    /// The share of the error that the best leaves.
    left: f64,
    is_settled: bool,
    /// How many more pairs may be read, which bounds the cost.
    pub budget: usize,
}

/// The sum of some misses, each from 0 to 1. `None` if they are well over half. That ends a wrong idea
/// soon, and one that is right for two pairs in three once in 250 times.
pub(super) fn tally(misses: impl Iterator<Item = f64>) -> Option<f64> {
    let (mut sum, mut count) = (0.0, 0.0);
    for miss in misses {
        (sum, count) = (sum + miss, count + 1.0);
        if 2.0 * sum - count >= 8.0 {
            return None;
        }
    }
    (8.0 * sum < 5.0 * count).then_some(sum)
}

/// The candidate with the lowest score. Of equal ones, it is the first.
pub(super) fn best_of<T>(
    candidates: impl Iterator<Item = T>,
    score: impl Fn(&T) -> Option<f64>,
) -> Option<T> {
    let scored = candidates.filter_map(|candidate| Some((score(&candidate)?, candidate)));
    let best = scored.reduce(|best, next| if next.0 < best.0 { next } else { best });
    best.map(|(_, candidate)| candidate)
}

impl<'a> Trial<'a> {
    pub fn new(survey: &'a Survey<'a>, sample: &'a Sample) -> Self {
        Self {
            survey,
            pairs: survey.pairs,
            sample,
            best: None,
            left: f64::INFINITY,
            is_settled: false,
            budget: survey.pairs.len().saturating_mul(2).max(1 << 23),
        }
    }

    /// Whether a further idea could win.
    pub fn is_open(&self) -> bool {
        !self.is_settled && self.budget > 0
    }

    /// The share of the error that it would have to stay below.
    pub fn most_left(&self) -> f64 {
        lesser(self.left / 8.0, MOST_LEFT)
    }

    /// How badly an idea does on the sample. `None` if it is hopeless.
    pub fn misses(&self, undo: Undo) -> Option<f64> {
        let excess = |point| self.survey.ruler.excess(point);
        let miss = |pair: Pair| lesser(2.0 * excess(undo(&pair)) / excess(pair.point), 1.0);
        tally(self.sample.pairs(self.pairs).map(miss))
    }

    /// Whether an idea is worth a pass. It is not if it makes many pairs wrong that were right, as the
    /// factor of one tile does.
    pub fn is_promising(&self, undo: Undo) -> bool {
        let is_wrong = |point| self.survey.ruler.excess(point) > 1.0;
        let is_spoilt = |pair: &Pair| !is_wrong(pair.point) && is_wrong(undo(pair));
        let spoilt = || self.survey.sizes.ordinary.share(self.pairs, &is_spoilt);
        let wrong = self.sample.count as f64 / self.survey.compared as f64;
        self.is_open() && self.misses(undo).is_some() && spoilt() <= wrong / 2.0 + 0.1
    }

    #[inline(never)]
    pub fn offer(&mut self, cause: Cause, undo: Undo) {
        if !self.is_promising(undo) {
            return;
        }
        let (survey, most) = (self.survey, self.most_left());
        // To mend half of the wrong pairs wholly, as a shift does beside its edge, is as good as the least.
        let left = |loss: Loss| {
            let by_count = loss.count / survey.loss.count * 2.0 * MOST_LEFT;
            lesser(loss.sum / survey.loss.sum, by_count)
        };
        let (mut loss, mut squares, mut failures, mut read) = (Loss::default(), 0.0, 0, 0);
        self.pairs.each_while(Pass::Both, 1, |pair| {
            let is_evidence = pair.failed || !survey.ruler.grade(pair.point).is_gross;
            let point = if is_evidence { undo(pair) } else { pair.point };
            if pair.point.is_finite() {
                squares +=
                    (point.actual * survey.shrink - point.expected * survey.shrink).norm_sqr();
            }
            if is_evidence {
                loss.add(survey.ruler.grade(point));
                failures += u64::from(self.fails(pair, point));
            }
            read += 1;
            read % 1024 != 0 || left(loss) < most
        });
        self.budget = self.budget.saturating_sub(read);
        // A fitted value always mends one pair, and may mend another by chance.
        let is_luck = survey.loss.count < 16.0 && survey.loss.count - loss.count <= 2.0;
        let mut finding = cause.explaining(survey.failed.count.saturating_sub(failures));
        if survey.non_finite == 0 {
            finding.error_gone = greater(1.0 - libm::sqrt(squares / survey.squares[1]), 0.0);
        }
        // A fit with many values can shrink most errors by making the others huge.
        let is_gain = finding.error_gone > 0.0 || 2 * finding.explains > self.sample.count;
        let is_overfit = matches!(cause, Cause::EachSlice { .. }) && !is_gain;
        if left(loss) < most && !is_luck && !is_overfit {
            (self.best, self.left) = (Some(finding), left(loss));
            self.is_settled = self.left <= GOOD_ENOUGH && 2.0 * loss.count < survey.loss.count;
        }
    }

    /// Whether a pair fails the tolerance once it is `undone` and rounded to its type. This is the rule
    /// in f64, which can differ only where an error meets its bound to the last bit.
    #[inline(always)]
    fn fails(&self, pair: &Pair, undone: Point) -> bool {
        let (rule, side) = (self.pairs.job.tolerance(), &self.pairs.actual);
        if (undone.expected, undone.actual) == (pair.point.expected, pair.point.actual) {
            return pair.failed;
        }
        let e = undone.expected;
        if !undone.is_finite() || e == undone.actual {
            return e != undone.actual && !(rule.has(Flag::NanEqual) && undone.error() == 0.0);
        }
        let step = |value| match side.source.scales {
            Some(_) => pair.point.steps[1],
            None => side.spacing.step_at(value),
        };
        let rounded = |it: Number| match step(size(it)) {
            0.0 => it,
            step => Number::new(libm::rint(it.re / step), libm::rint(it.im / step)) * step,
        };
        let (a, mut base) = (undone.actual, size(e));
        let larger = greater(size(a), base);
        if rule.has(Flag::Symmetric) {
            base = larger;
        }
        let bounds = [
            rule.abs.get(),
            rule.rel.get() * base,
            rule.base.get() + rule.rate.get() * base,
            rule.ulp_error.get() * step(size(e)),
            self.pairs.job.own_bound(pair.index).unwrap_or(0.0),
        ];
        let bound = bounds.into_iter().fold(0.0, greater);
        let is_within_steps = || size(rounded(a) - rounded(e)) <= rule.ulps as f64 * step(size(e));
        size(a - e) + step(size(a)) > bound
            && size(rounded(a) - e) > bound
            && !(rule.has(Flag::Ulps) && is_within_steps())
            && larger >= rule.both_below.get()
    }
}
