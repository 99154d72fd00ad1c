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
    /// Whether the sums of the whole, and those of the slices, have the order of the walks.
    is_along: [bool; 2],
}

impl<'a> Summing<'a> {
    pub fn new(
        threads: Threads,
        job: &Job,
        whole: Option<(SumFn, &'a mut Sums)>,
        plan: Option<&'a SlicePlan>,
    ) -> Self {
        let suits = plan.is_some_and(|plan| plan.suits_order(&job.held_to(job.tolerance)));
        let (left, is_along) = (job.len(), [whole.is_some(), suits]);
        Self {
            threads,
            whole,
            first_index: job.first_index,
            plan,
            slices: Slices::default(),
            left,
            is_along,
        }
    }

    /// Adds what no walk has brought along, and gives the sums of the slices.
    pub fn finish(mut self, job: &Job) -> Result<Slices, Fault> {
        let job = &job.held_to(job.tolerance);
        let alone = |this: &mut Self, job: &Job| this.along(job, &mut 0, |_, _, _| Ok(()));
        if self.left > 0
            && self.is_along != [false; 2]
            && !job.rearranged(&mut |part| alone(&mut self, part))?
        {
            alone(&mut self, job)?;
        }
        if self.plan.is_some() && !self.is_along[1] {
            (self.left, self.is_along) = (job.len(), [false, true]);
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
        let (len, unused) = (job.len(), &mut Sums::default());
        let (sum, sums) = match self.whole.as_mut().filter(|_| self.is_along[0]) {
            Some((sum, sums)) => (Some(*sum), &mut **sums),
            None => (None, unused),
        };
        let (plan, first_index) = (self.plan.filter(|_| self.is_along[1]), self.first_index);
        // Each rearranged part counts its segments from its own start.
        let end_segment = |sums: &mut Sums| {
            job.order()
                .map(|_| with_default_floats(|| sums.end_segment()))
        };
        end_segment(sums);
        let decodes = job.gains_by_decoding();
        let mut all = (take(own), take(sums), take(&mut self.slices));
        self.threads
            .pass(job, &mut all, |job, mut rest, (own, sums, slices)| {
                let share = &mut |job: &Job, range: Range<usize>| {
                    // The sums go first, since they have the most arithmetic to hide the wait for memory behind.
                    let before = sums.finite;
                    sum.map_or(Ok(()), |sum| {
                        sum(
                            &Job {
                                first_index,
                                ..*job
                            },
                            range.clone(),
                            sums,
                        )
                    })?;
                    let are_finite = sums.finite - before == range.len() as u64;
                    plan.map_or(Ok(()), |plan| {
                        slices.add(plan, (job, len), range.clone(), are_finite)
                    })?;
                    if !own.is_final(job) {
                        walk(job, range, own)?;
                    }
                    Ok(Continue(()))
                };
                while !decodes && !rest.is_empty() {
                    share(job, take_front(&mut rest, SHARED_BY_SINKS)).map(drop)?;
                }
                if decodes {
                    job.in_decoded_bands(rest, share)
                } else {
                    Ok(())
                }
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
        match has_their_order && self.left > 0 && self.is_along != [false; 2] {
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
