//! The vector screen of point-to-point mode.

use super::data_type::float;
use super::maxima::is_within;
use super::rules::{PairRules, Slack};
use crate::compat::preset::LanePairs;
use crate::simd::{Isa, Mask, PairSet, Vector};
use crate::tuning::Word;

/// Rules 1 and 3, and the slack unless the predicate has to be asked first. It does not divide.
#[derive(Clone, Copy)]
pub(super) struct Quick {
    /// The relative difference allowed.
    rate: f32,
    /// Differences below this pass. It is above 0, for rule 1.
    least: f32,
}

impl Quick {
    pub fn new(rules: &PairRules) -> Self {
        let slack = match rules.settings.predicate {
            Some(_) => Slack::default(),
            None => rules.slack,
        };
        Self {
            rate: slack.rel_diff.max(rules.settings.threshold),
            least: slack.diff.next_up(),
        }
    }

    /// The groups that it does not pass whole, and the zeros among the actual values of the others.
    #[inline(always)]
    pub fn run<S: Isa>(self, isa: S, lanes: LanePairs<f32>) -> (PairSet, u64) {
        let (mut left, mut zeros) = (PairSet::EMPTY, S::F32::splat(isa, 0));
        let (rate, least) = (float(zeros, self.rate), float(zeros, self.least));
        for (word, pairs) in left.0.iter_mut().zip(lanes.groups(isa)) {
            pairs.prefetch();
            let (mut within, mut counted) = (S::F32::mask_from_bits(isa, Word::MAX), zeros);
            pairs.each(
                #[inline(always)]
                |_, e, g| {
                    within = within & is_within((e - g).abs(), e.abs(), rate, least);
                    counted = counted.count_where(g.is_zero());
                },
            );
            match within.all() {
                true => zeros = counted,
                false => *word = Word::MAX,
            }
        }
        (left, zeros.total())
    }
}
