//! a = f(e) wherever the pair lies: a few more known f, and then any that is smooth.

use super::draw;
use crate::diagnose::point::{Pair, Point, size};
use crate::diagnose::{Cause, places::Tally, survey::Survey, trial::Trial};
use std::vec::Vec;

/// The errors lie where `e` is at its least or its greatest value.
pub(super) fn not_clamped(trial: &mut Trial) {
    let (survey, ends) = (trial.survey, trial.survey.sizes.expected);
    let end_of = |point: Point| ends.iter().position(|&end| point.expected == end.into());
    let has_ends = ends[0] < ends[1] && !trial.pairs.is_complex();
    if !has_ends || !trial.is_open() || !trial.sample.mostly(trial.pairs, |it| end_of(it).is_some())
    {
        return;
    }
    // Each end, and the values in between.
    let mut groups = [Tally::default(); 3];
    survey.each_of(1 + (trial.sample.count >> 18) as usize, |pair, grade| {
        groups[end_of(pair.point).unwrap_or(2)].add(survey, pair, grade);
    });
    let is_wrong = |group: Tally| group.pairs >= 3.0 && 2.0 * group.gross > group.pairs;
    let [low, high] = [0, 1].map(|end| is_wrong(groups[end]).then_some(ends[end]));
    let undo = |&Pair { point, .. }: &Pair| match [low, high].contains(&Some(point.expected.re)) {
        true => point.with_actual(point.expected),
        false => point,
    };
    if groups[2].pairs >= 16.0 {
        trial.offer(Cause::NotClamped { low, high }, &undo);
    }
}

/// The errors are multiples of a modulus, within which all of `a` lies.
pub(super) fn wrapped(trial: &mut Trial) {
    let (pairs, [low, high]) = (trial.pairs, trial.survey.sizes.actual);
    let sample = &trial.survey.gross.sample;
    let modulus = sample.median(pairs, &Point::error).unwrap_or(0.0);
    if high - low <= 1.01 * modulus && sample.variety(pairs) >= 3 && !pairs.is_complex() {
        trial.offer(Cause::Wrapped { modulus }, &|&Pair { point, .. }| {
            let turns = libm::rint((point.actual - point.expected).re / modulus);
            point.with_actual(point.actual - turns * modulus)
        });
    }
}

pub(super) fn bit_flipped(trial: &mut Trial) {
    let (survey, pairs) = (trial.survey, trial.pairs);
    if survey.are_common() || !survey.is_clear() {
        return;
    }
    for bit in 0..pairs.actual.format.bits {
        trial.offer(Cause::BitFlipped { bit }, &|pair| {
            let [re, im] = pairs.codes(pair.index);
            let flipped = pairs.decoded(pair.index, [re ^ 1 << bit, im]);
            // Any small value is near zero once a high bit of its exponent is cleared.
            let is_back = flipped.error() <= size(flipped.expected) / 4.0;
            match is_back && survey.grade(pair).is_gross {
                true => flipped,
                false => pair.point,
            }
        });
    }
}

/// Pairs that are neighbours by `e`, and not in memory, have the same error. One sign is enough, as for a GELU.
pub(super) fn any_function(survey: &Survey, sample: &[Pair]) -> Option<Cause> {
    let (ruler, len) = (&survey.ruler, survey.pairs.len());
    let mut sorted = Vec::from_iter(sample.iter().filter(|_| !survey.pairs.is_complex()));
    sorted.sort_by_cached_key(|pair| draw([pair.index, 0, 0], len));
    sorted.sort_by(|a, b| a.point.expected.re.total_cmp(&b.point.expected.re));
    let positive = sorted.partition_point(|pair| pair.point.expected.re <= 0.0);
    let negative = sorted.partition_point(|pair| pair.point.expected.re < 0.0);
    let ranges = [
        ("all", &sorted[..]),
        ("positive", &sorted[positive..]),
        ("negative", &sorted[..negative]),
    ];
    ranges.into_iter().find_map(|(on, pairs)| {
        let (mut wrong, mut apart, mut errors, mut jumps, mut sizes) = (0, 0, 0.0, 0.0, 0.0);
        for [last, pair] in pairs.array_windows() {
            let error =
                |it: &Pair| (it.point.actual - it.point.expected).re / ruler.floor(pair.point);
            let (error, jump) = (error(pair), error(pair) - error(last));
            wrong += usize::from(ruler.excess(pair.point) > 1.0);
            apart += usize::from(pair.index.abs_diff(last.index) > len / 16);
            (errors, jumps) = (errors + error * error, jumps + jump * jump);
            sizes += (pair.point.actual / ruler.floor(pair.point)).norm_sqr();
        }
        // Where `a` is small but unrelated, the error is smooth too.
        (wrong >= 32 && 2 * apart > pairs.len() && 8.0 * jumps < f64::min(errors, sizes)).then(
            || {
                let points = core::array::from_fn(|eighth| {
                    let point = pairs[eighth * (pairs.len() - 1) / 8].point;
                    [point.expected.re, point.actual.re]
                });
                Cause::Function { on, points }
            },
        )
    })
}
