//! Entering single pairs and blocks of failures in a tally.

use super::{Block, Job};
use crate::data::PairSet;
use crate::error::Fault;
use crate::outcome::{Failures, IndexedPair, Tally};
use crate::simd::Lane;

pub(super) struct Recorder<'a> {
    pub job: &'a Job<'a>,
    /// The job under the budget's limit, if there is one.
    pub limit: Option<&'a Job<'a>>,
    pub tally: &'a mut Tally,
}

impl Recorder<'_> {
    /// The reference: records everything about one pair.
    pub fn pair(&mut self, pair: &IndexedPair) {
        let rank = self.count(pair);
        let (job, tally) = (self.job, &mut *self.tally);
        if !job.fails(pair) {
            return;
        }
        if job.excuses(pair) {
            tally.excused += 1;
            return;
        }
        add_one(job, &mut tally.failures, pair);
        tally.worst.offer(rank, pair);
        if self
            .limit
            .is_some_and(|limit| rank == Tally::NON_FINITE || limit.fails(pair))
        {
            add_one(job, &mut tally.beyond_limit, pair);
        }
    }

    /// Out of line, so that its frame is gone when the judge needs the stack.
    #[inline(never)]
    fn count(&mut self, pair: &IndexedPair) -> u64 {
        self.tally
            .count(self.job.formats(), pair, self.job.settle(pair))
    }

    /// Takes the excused pairs out of `failed`, and enters the rest as failures.
    pub fn failures<L: Lane>(
        &mut self,
        block: &Block<L>,
        failed: &mut PairSet,
    ) -> Result<(), Fault> {
        if let Some(excused) = block.excused(failed)? {
            self.tally.excused += excused.len();
            *failed = *failed - excused;
        }
        add_all(block, &mut self.tally.failures, failed)
    }

    /// Enters failures that the budget, if there is one, cannot cover.
    pub fn beyond_limit<L: Lane>(
        &mut self,
        block: &Block<L>,
        beyond: &PairSet,
    ) -> Result<(), Fault> {
        self.limit.map_or(Ok(()), |_| {
            add_all(block, &mut self.tally.beyond_limit, beyond)
        })
    }
}

fn add_one(job: &Job, failures: &mut Failures, pair: &IndexedPair) {
    failures.count += 1;
    failures.offer(*pair);
    if let Some(shape) = job.shape {
        failures.region.cover(shape, pair.index as usize, &[1]);
    }
}

fn add_all<L: Lane>(
    block: &Block<L>,
    failures: &mut Failures,
    pairs: &PairSet,
) -> Result<(), Fault> {
    failures.count += pairs.len();
    for offset in pairs.offsets() {
        if !failures.wants(block.index(offset)) {
            break;
        }
        failures.offer(block.pair_at(offset)?);
    }
    if let Some(shape) = block.job.shape {
        failures.region.cover(shape, block.range.start, &pairs.0);
    }
    Ok(())
}
