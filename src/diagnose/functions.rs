//! a = f(e) wherever the pair lies, for a few known f.

use super::finding::Cause;
use super::point::Pair;
use super::trial::Trial;

/// The codes are right, and were read the wrong way. They keep their scales.
pub(super) fn misread(trial: &mut Trial) {
    let (pairs, width) = (trial.pairs, trial.pairs.actual.format.width());
    // Half of all floats are tiny, in either order.
    let are_zeros = trial.sample.mostly(pairs, |it| it.expected == 0.0.into());
    let mut offer = |cause, recode: &dyn Fn(usize) -> [u64; 2]| {
        trial.offer(cause, &|pair| pairs.decoded(pair.index, recode(pair.index)));
    };
    let neighbours = |are_parts| Cause::NeighboursSwapped { are_parts };
    offer(neighbours(false), &|index| {
        pairs.codes((index ^ 1).min(pairs.len() - 1))
    });
    if width > 1 && !are_zeros {
        let swapped = |code: u64| code.swap_bytes() >> (64 - 8 * width.min(8));
        offer(Cause::BytesSwapped, &|index| {
            pairs.codes(index).map(swapped)
        });
    }
    if pairs.is_complex() {
        offer(neighbours(true), &|index| {
            let [re, im] = pairs.codes(index);
            [im, re]
        });
        trial.offer(Cause::Conjugated, &|&Pair { point, .. }| {
            point.with_actual(point.actual.conj())
        });
    }
}

/// A limit is an extreme of the actual values, if the expected ones go well beyond it.
pub(super) fn clamped(trial: &mut Trial) {
    let survey = trial.survey;
    let ([a_low, a_high], [e_low, e_high]) = (survey.sizes.actual, survey.sizes.expected);
    let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
    // The sizes leave out infinities, which may be all that a clamp has cut off.
    let sample = trial.sample.pairs(trial.pairs).map(|pair| pair.point);
    for (point, expected) in sample.flat_map(|it| [it.expected.re, e_low, e_high].map(|e| (it, e)))
    {
        let point = point.with_expected(expected.into());
        let is_cut = |limit: f64| survey.ruler.excess(point.with_actual(limit.into())) > 2.0;
        if expected < a_low && is_cut(a_low) {
            low = a_low;
        } else if expected > a_high && is_cut(a_high) {
            high = a_high;
        }
    }
    // A limit beyond all of the data would make any offset that swamps it a clamp.
    if low < e_high && high > e_low && !trial.pairs.is_complex() {
        trial.offer(Cause::Clamped { low, high }, &|&Pair { point, .. }| match (
            point.expected.re,
            point.actual.re,
        ) {
            (e, a) if (a == low && e < a) || (a == high && e > a) => {
                point.with_expected(point.actual)
            }
            _ => point,
        });
    }
}
