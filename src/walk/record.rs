//! Entering single pairs and blocks of failures in a tally.

use super::Job;
use super::reader::Block;
use crate::data::GROUP;
use crate::dyadic::Dyadic;
use crate::format::Value;
use crate::kernel::pair_set::{Words, count, offsets};
use crate::outcome::{IndexedPair, Tally};
use crate::simd::Lane;
use crate::tolerance::Tolerance;

pub(super) struct Recorder<'a> {
    pub job: &'a Job<'a>,
    /// The budget's limit, if there is one.
    pub limit: Option<&'a Tolerance>,
    pub tally: &'a mut Tally,
}

impl Recorder<'_> {
    /// The reference: records everything about one pair.
    pub fn pair(&mut self, found: IndexedPair) {
        let rank = self.count(found);
        let (job, tally) = (self.job, &mut *self.tally);
        if !job.fails(found) {
            return;
        }
        if job.excuses(found) {
            tally.excused += 1;
            return;
        }
        tally.failures += 1;
        tally.offer_first(found);
        tally.offer_worst(rank, found);
        if let Some(shape) = job.shape {
            tally.region.cover(shape, found.index as usize, 1);
        }
        self.hold_to_limit(found, rank != Tally::NON_FINITE);
    }

    /// Out of line, so that its frame is gone when the judge needs the stack.
    #[inline(never)]
    fn count(&mut self, found: IndexedPair) -> u64 {
        self.tally
            .count(self.job.formats(), found.index, self.job.settle(found.pair))
    }

    /// Takes the excused pairs out of `failed`, and records all about the rest but the worst and the limit.
    pub fn failures<L: Lane>(&mut self, block: &Block<L>, failed: &mut Words) {
        let (job, tally) = (self.job, &mut *self.tally);
        if job.data.excuse.is_some() || job.shape.is_some() {
            for (group, failed) in failed.iter_mut().enumerate() {
                let excused = job.excused_among(*failed, |bit| block.found(group * GROUP + bit));
                tally.excused += u64::from(excused.count_ones());
                *failed &= !excused;
                if let Some(shape) = job.shape {
                    tally
                        .region
                        .cover(shape, block.range.start + group * GROUP, *failed);
                }
            }
        }
        tally.failures += count(failed);
        for offset in offsets(failed) {
            if !tally.wants_first(block.index(offset)) {
                break;
            }
            tally.offer_first(block.found(offset));
        }
    }

    /// Whether a failure at `index` could be the first that no budget covers.
    pub fn minds_limit_at(&self, index: u64) -> bool {
        self.limit.is_some()
            && self
                .tally
                .first_beyond_limit
                .is_none_or(|first| index < first.index)
    }

    /// Notes a failure if no budget can cover it.
    pub fn hold_to_limit(&mut self, found: IndexedPair, is_finite: bool) {
        let Some(limit) = self.limit else { return };
        if !is_finite
            || !found
                .pair
                .passes(self.job.formats(), limit, Value::Finite(Dyadic::ZERO))
        {
            self.tally.offer_beyond_limit(found);
        }
    }
}
