//! Entering single pairs and blocks of failures in a tally.

use super::{Block, Job};
use crate::kernel::plan::Plan;
use crate::outcome::{Failures, Fault, IndexedPair, Tally};
use crate::simd::{Lane, PairSet};

/// A job under its budget's limit.
#[derive(Clone, Copy)]
pub(super) struct Limit<'a> {
    pub job: &'a Job<'a>,
    pub plan: &'a Plan,
}

pub(super) struct Recorder<'a> {
    pub job: &'a Job<'a>,
    pub limit: Option<Limit<'a>>,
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
        tally.failures.count += 1;
        place(job, &mut tally.failures, pair);
        tally.worst.offer(rank, pair);
        if self
            .limit
            .is_some_and(|limit| rank == Tally::NON_FINITE || limit.job.fails(pair))
        {
            tally.beyond_limit.count += 1;
            place(job, &mut tally.beyond_limit, pair);
        }
    }

    /// Out of line, so that its frame is gone when the judge needs the stack.
    #[inline(never)]
    fn count(&mut self, pair: &IndexedPair) -> u64 {
        let settled = self.job.settle(pair);
        self.tally.count(settled);
        self.tally.measure(self.job.formats(), pair, settled)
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

/// Offers a failure for the list, and takes it into the box.
fn place(job: &Job, failures: &mut Failures, pair: &IndexedPair) {
    failures.offer(*pair);
    job.cover(&mut failures.region, pair.index as usize, &[1]);
}

fn add_all<L: Lane>(
    block: &Block<L>,
    failures: &mut Failures,
    pairs: &PairSet,
) -> Result<(), Fault> {
    failures.count += pairs.len();
    if let Some(order) = block.job.order() {
        if failures.count <= order.most_failures {
            for offset in pairs.offsets() {
                place(block.job, failures, &block.pair_at(offset)?);
            }
        }
        return Ok(());
    }
    for offset in pairs.offsets() {
        if !failures.wants(block.index(offset)) {
            break;
        }
        failures.offer(block.pair_at(offset)?);
    }
    block
        .job
        .cover(&mut failures.region, block.range.start, &pairs.0);
    Ok(())
}
