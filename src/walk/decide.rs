//! The exact verdicts of a block: by the kernels where they are sure, and else by the reference.

use super::Block;
use super::integers::Integers;
use crate::kernel::classify::classify;
use crate::kernel::plan::Plan;
use crate::outcome::Fault;
use crate::rule::Flag;
use crate::simd::{Lane, PairSet};

impl<L: Lane> Block<'_, L> {
    /// Keeps those of `open` that fail, before any excuse. The first `screened` groups are known to
    /// pass as far as their lanes hold their values. Returns whether any fails.
    #[inline(always)]
    pub(super) fn keep_failing(
        &self,
        plan: &Plan,
        open: &mut PairSet,
        screened: usize,
    ) -> Result<bool, Fault> {
        let is_bitwise = self.job.tolerance.has(Flag::Bitwise);
        let beyond = if is_bitwise {
            None
        } else {
            self.beyond_lanes(open)
        };
        *open = *open - *PairSet::whole_groups(screened);
        let Some(beyond) = &beyond else {
            return Ok(
                screened < self.lanes.actual.len() && self.keep_failing_in_lanes(plan, open)?
            );
        };
        *open = *open - *beyond;
        self.keep_failing_in_lanes(plan, open)?;
        *open = *open | self.judge(beyond)?;
        Ok(!open.is_empty())
    }

    /// As [`keep_failing`](Self::keep_failing), for pairs whose lanes hold their values.
    #[inline]
    pub(super) fn keep_failing_in_lanes(
        &self,
        plan: &Plan,
        open: &mut PairSet,
    ) -> Result<bool, Fault> {
        if self.job.tolerance.has(Flag::Bitwise) {
            *open = *open & self.differing();
            return Ok(!open.is_empty());
        }
        // What a pair's own bound leaves too close to call must not fail by the tolerance alone.
        let possible = match self.job.bounds {
            Some(bounds) => Some(bounds.drop_passing(self, plan, open)?),
            None => None,
        };
        let Some(verdicts) = &mut classify(self.cpu, plan, self.lanes, open) else {
            *open = PairSet::EMPTY;
            return Ok(false);
        };
        if let Some(possible) = possible {
            verdicts.unsure = verdicts.unsure | (verdicts.failed & possible);
            verdicts.failed = verdicts.failed - possible;
        }
        *open = verdicts.failed;
        if !verdicts.unsure.is_empty() {
            *open = *open | self.judge(&verdicts.unsure)?;
        }
        Ok(!open.is_empty())
    }

    /// Those of `pairs` that fail in exact arithmetic.
    #[inline]
    pub(super) fn judge(&self, pairs: &PairSet) -> Result<PairSet, Fault> {
        match Integers::of::<L>(self.job) {
            Some(integers) => pairs.filter(|offset| Ok(integers.fails(&self.pair_at(offset)?))),
            None => pairs.filter(|offset| Ok(self.job.fails(&self.pair_at(offset)?))),
        }
    }
}
