//! Taking sums in the pass that finds the first failure, or fills a tally.

use super::threads::Merge;
use super::{Job, Pass, SlicePlan, Slices, SumFn, Threads};
use crate::data::take_front;
use crate::outcome::Fault;
use crate::rule::reference::Sums;
use crate::simd::with_default_floats;
use crate::tuning::SHARED_BY_SINKS;
use core::mem::take;
use core::ops::ControlFlow::Continue;
use core::ops::Range;

/// Adds each pair of a job to sums as the first walk comes by, so that it is read only once.
pub(crate) struct Summing<'a> {
    threads: Threads,
    whole: Option<(SumFn, &'a mut Sums)>,
    /// That of the sums, which a tile's own walk does not know.
    first_index: u64,
    plan: Option<&'a SlicePlan>,
    slices: Slices,
    /// The pairs that the sums have yet to take. A walk that starts again goes alone.
    left: usize,
    /// Whether the slices can be summed in the order of the walks. If not, they take a pass of their own.
    slices_go_along: bool,
}

impl<'a> Summing<'a> {
    pub fn new(
        threads: Threads,
        job: &Job,
        whole: Option<(SumFn, &'a mut Sums)>,
        plan: Option<&'a SlicePlan>,
    ) -> Self {
        let slices_go_along =
            plan.is_some_and(|plan| plan.suits_order(&job.held_to(job.tolerance)));
        Self {
            threads,
            left: if whole.is_some() || slices_go_along {
                job.len()
            } else {
                0
            },
            whole,
            first_index: job.first_index,
            plan,
            slices: Slices::default(),
            slices_go_along,
        }
    }

    /// Adds what no walk has brought along, and gives the sums of the slices.
    pub fn finish(mut self, job: &Job) -> Result<Slices, Fault> {
        let job = &job.held_to(job.tolerance);
        let alone = |this: &mut Self, job: &Job| this.along(job, &mut 0, |_, _, _| Ok(()));
        if self.left > 0 && !job.rearranged(&mut |part| alone(&mut self, part))? {
            alone(&mut self, job)?;
        }
        if self.plan.is_some() && !self.slices_go_along {
            (self.left, self.whole, self.slices_go_along) = (job.len(), None, true);
            alone(&mut self, job)?;
        }
        Ok(self.slices)
    }

    fn along<T: Merge>(
        &mut self,
        job: &Job,
        own: &mut T,
        walk: impl Fn(&Job, Range<usize>, &mut T) -> Result<(), Fault> + Sync,
    ) -> Result<(), Fault> {
        let (sum, sums) = match &mut self.whole {
            Some((sum, sums)) => (Some(*sum), &mut **sums),
            None => (None, &mut Sums::default()),
        };
        let (plan, len) = (self.plan.filter(|_| self.slices_go_along), job.len());
        let (first_index, decodes) = (self.first_index, job.gains_by_decoding());
        // The sums go first, since they have the most arithmetic to hide the wait for memory behind.
        let share =
            |job: &Job, range: Range<usize>, (own, sums, slices): &mut (T, Sums, Slices)| {
                let (before, mut placed) = (sums.finite, *job);
                placed.first_index = first_index;
                if let Some(sum) = sum {
                    sum(&placed, range.clone(), sums)?;
                }
                if let Some(plan) = plan {
                    let are_finite = sums.finite - before == range.len() as u64;
                    slices.add(plan, (job, len), range.clone(), are_finite)?;
                }
                if own.is_final(job) {
                    Ok(())
                } else {
                    walk(job, range, own)
                }
            };
        // Each rearranged part counts its segments from its own start.
        let end_segment = |sums: &mut Sums| {
            job.order()
                .map(|_| with_default_floats(|| sums.end_segment()))
        };
        end_segment(sums);
        let mut all = (take(own), take(sums), take(&mut self.slices));
        self.threads.pass(job, &mut all, |job, mut rest, all| {
            if decodes {
                return job
                    .in_decoded_bands(rest, &mut |job, band| share(job, band, all).map(Continue));
            }
            while !rest.is_empty() {
                share(job, take_front(&mut rest, SHARED_BY_SINKS), all)?;
            }
            Ok(())
        })?;
        (*own, *sums, self.slices) = all;
        end_segment(sums);
        self.left = self.left.checked_sub(len).ok_or(Fault)?;
        Ok(())
    }
}

impl Pass for &mut Summing<'_> {
    fn pass<T: Merge>(
        &mut self,
        job: &Job,
        whole: &mut T,
        walk: impl Fn(&Job, Range<usize>, &mut T) -> Result<(), Fault> + Sync,
    ) -> Result<(), Fault> {
        // The reference and bounds keep a walk row-major, but must not change the order of sums.
        let has_their_order = job.cpu().is_some() && !job.has_bounds();
        match has_their_order && self.left > 0 {
            true => self.along(job, whole, walk),
            false => self.threads.pass(job, whole, walk),
        }
    }
}

/// It is never final, since sums need every pair.
impl<T: Merge> Merge for (T, Sums, Slices) {
    fn merge(&mut self, other: &Self, job: &Job) {
        self.0.merge(&other.0, job);
        self.1.merge(&other.1, job);
        self.2.merge(&other.2, job);
    }
}
