//! The rules of point-to-point mode on vectors: a quick test for most pairs, and all of them for the rest.

use super::data_type::float;
use super::maxima::{is_within, relative};
use super::point::Excuses;
use super::rules::{LARGE, NEAR_TIE, Rules, SMALL, Slack};
use crate::compat::sieve::TestBeside;
use crate::kernel::pairs::{LanePairs, MaskOf};
use crate::simd::{Isa, Mask, PairSet, Vector};
use crate::tuning::Word;

/// Rules 1 and 3, and the slack unless the predicate has to be asked first. It does not divide.
#[derive(Clone, Copy)]
pub(super) struct Quick {
    /// The relative difference allowed.
    rate: f32,
    /// Differences below this pass. It is above 0, for rule 1.
    floor: f32,
}

impl Quick {
    pub fn new(rules: &Rules) -> Self {
        let slack = match rules.settings.predicate {
            Some(_) => Slack::default(),
            None => rules.slack,
        };
        Self {
            rate: slack.rel_diff.max(rules.settings.threshold),
            floor: slack.diff.next_up(),
        }
    }

    /// The groups that it does not pass whole, and the zeros among all the actual values.
    #[inline(always)]
    pub fn run<S: Isa>(self, isa: S, lanes: LanePairs<f32>) -> (PairSet, u64) {
        let (mut left, mut zeros) = (PairSet::EMPTY, S::F32::splat(isa, 0));
        let (rate, floor) = (float(zeros, self.rate), float(zeros, self.floor));
        for (word, pairs) in left.0.iter_mut().zip(lanes.groups(isa)) {
            pairs.prefetch();
            let mut within = S::F32::mask_from_bits(isa, Word::MAX);
            pairs.each(
                #[inline(always)]
                |_, e, g| {
                    within = within & is_within((e - g).abs(), e.abs(), rate, floor);
                    zeros = zeros.count_where(g.is_zero());
                },
            );
            if !within.all() {
                *word = Word::MAX;
            }
        }
        (left, zeros.total())
    }
}

/// [`Rules::passes`] in the same arithmetic, so a pair that is left fails. With a predicate, it stops
/// before rule 6. `x` is the expected value before rounding.
impl TestBeside<f32> for &Rules<'_> {
    #[inline(always)]
    fn passes<S: Isa>(self, e: S::F32, g: S::F32, x: S::F32) -> MaskOf<f32, S> {
        let (settings, conditions, slack) = (self.settings, self.conditions, self.slack);
        let (d, size) = ((e - g).abs(), e.abs());
        let r = relative(d, size);
        let measure = S::F32::select(float(e, SMALL).lt(size), r, d);
        let mut passes = d.is_zero() | measure.le(float(e, settings.threshold)); // 1, 3
        if conditions.allows_nans {
            passes = passes | e.eq(g) | (e.is_nan() & g.is_nan()); // 4
        }
        if self.data_type.is_integer() {
            passes = passes | Excuses::new(settings, self.data_type).cover(e, g, x); // 2, 5
        }
        if settings.predicate.is_some() {
            return passes;
        }
        if conditions.has_binary_comparison && conditions.allows_nans {
            return S::F32::mask_from_bits(e.isa(), Word::MAX); // 10
        }
        passes = passes | d.le(float(e, slack.diff)) | r.le(float(e, slack.rel_diff)); // 7 to 9, 11, 14
        if conditions.has_eltwise {
            passes = passes | (float(e, LARGE).lt(size) & r.le(float(e, self.large_rel_diff()))); // 8
        }
        if self.data_type.is_integer() {
            // Whole numbers that are 1 apart, with x between them, are its floor and its ceiling.
            let (one, low, high) = (float(e, 1.0), e.min(g), e.max(g));
            let is_near_tie = (low + float(e, 0.5) - x).abs().lt(float(e, NEAR_TIE));
            passes = passes | (d.eq(one) & low.lt(x) & x.lt(high) & is_near_tie); // 12
            if settings.prim_ref && conditions.has_eltwise {
                passes = passes | (x - g).abs().eq(one); // 13
            }
        }
        passes
    }
}
