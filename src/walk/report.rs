//! Filling in a report.
//!
//! The kernels only find *where* each peak is; its value always comes from the reference. To keep
//! a rising error cheap, only the block with the largest value so far is noted, and it is searched
//! once at the end.

use super::block::Blanked;
use super::record::Recorder;
use super::{Block, Job, Reader};
use crate::data::PairSet;
use crate::error::Fault;
use crate::kernel::peaks::{BlockPeaks, Extras, find, largest_difference, measure};
use crate::kernel::plan::Plan;
use crate::kernel::set_aside::take_non_finite;
use crate::outcome::{Metric, Tally};
use crate::simd::{Cpu, Lane};
use crate::tolerance::{Flag, Tolerance};
use crate::tuning::{GROUP, KERNELS_DECIDE_FAILURES};
use core::ops::Range;

#[inline]
pub(super) fn report<L: Lane>(
    job: &Job,
    range: Range<usize>,
    limit: Option<&Tolerance>,
    tally: &mut Tally,
) -> Result<(), Fault> {
    let limit = limit.map(|limit| job.held_to(limit));
    let mut recorder = Recorder {
        job,
        limit: limit.as_ref(),
        tally,
    };
    match job.cpu_for_statistics::<L>() {
        Some(cpu) => report_blocks::<L>(recorder, cpu, range),
        None => job.each_pair(range, |pair| recorder.pair(pair)),
    }
}

/// The first block in which a metric took its largest value so far.
#[derive(Default)]
struct BestBlock {
    value: Option<u64>,
    range: Range<usize>,
    candidates: PairSet,
}

impl BestBlock {
    #[inline]
    fn offer(&mut self, value: Option<u64>, range: &Range<usize>, candidates: &PairSet) {
        if value > self.value {
            *self = Self {
                value,
                range: range.clone(),
                candidates: *candidates,
            };
        }
    }
}

struct Reporter<'a, L: Lane> {
    recorder: Recorder<'a>,
    plan: &'a Plan,
    limit_plan: Option<&'a Plan>,
    extras: Extras,
    blanked: &'a mut Blanked<L>,
    /// Whether the last block had non-finite pairs, so that this one is likely to have some too.
    expects_non_finite: bool,
    peaks: [BestBlock; Metric::COUNT],
    worst: BestBlock,
}

#[inline(never)]
fn report_blocks<L: Lane>(recorder: Recorder, cpu: Cpu, range: Range<usize>) -> Result<(), Fault> {
    let (job, format) = (recorder.job, recorder.job.formats().actual);
    let limit_plan = recorder
        .limit
        .filter(|_| KERNELS_DECIDE_FAILURES)
        .map(|limit| Plan::new::<L>(limit.tolerance, format));
    let mut reader = Reader::<L>::new(job, cpu, range);
    let mut reporter = Reporter {
        recorder: Recorder {
            tally: recorder.tally,
            ..recorder
        },
        plan: &Plan::new::<L>(job.tolerance, format),
        limit_plan: limit_plan.as_ref(),
        extras: Extras {
            // An integer's ULP error peaks where its absolute error does.
            ulp_error: job.tolerance.has(Flag::UlpError) && !format.is_integer(),
            line: false,
        },
        blanked: &mut Blanked::new(),
        expects_non_finite: false,
        peaks: Default::default(),
        worst: BestBlock::default(),
    };
    while let Some(block) = reader.next_block()? {
        reporter.add(&block)?;
    }
    reporter.locate_peaks(&mut reader)
}

impl<L: Lane> Reporter<'_, L> {
    #[inline]
    fn add(&mut self, block: &Block<L>) -> Result<(), Fault> {
        let (mut finite, sifted) = (block.selected, &mut None);
        if let Some(beyond) = &block.beyond_lanes(finite) {
            finite = sifted.insert(self.defer(block, finite, beyond)?);
        }
        // A peak that is not finite hides the others. Each turn takes out the pairs behind one such:
        // first NaNs and infinities, and then finite pairs whose metric overflows the lanes.
        let mut took_non_finite = false;
        let (peaks, measured) = loop {
            if self.expects_non_finite && !took_non_finite {
                let rest = self.take_non_finite(block, *finite)?;
                (finite, took_non_finite) = (sifted.insert(rest), true);
            }
            let (lanes, measured) = self.blanked.only(block, finite);
            let peaks = measure(block.cpu, self.plan, lanes, self.extras);
            match peaks.overflowed::<L>() {
                None => break (peaks, u64::from(measured)),
                Some(_) if !took_non_finite => self.expects_non_finite = true,
                Some(metric) => {
                    let overflowed = find(
                        block.cpu,
                        &self.plan.grid,
                        block.lanes,
                        finite,
                        (metric, L::INFINITY),
                        false,
                    );
                    let rest = self.defer(block, finite, &overflowed)?;
                    finite = sifted.insert(rest);
                }
            }
        };
        if measured == 0 {
            return Ok(());
        }
        self.note(block, finite, &peaks, measured);
        let peaks_pass = peaks.pass(self.plan);
        let all_pass = (peaks_pass || peaks.within_line) && block.job.tolerance.bounds_suffice();
        let mut failed = *finite;
        let any_fails = !all_pass && block.keep_failing_in_lanes(self.plan, &mut failed)?;
        // Testing the line inside `measure` can save a `classify` pass, but slows the loop. Do it for
        // the next block only if this one passed and its peaks could not prove that.
        self.extras.line = !peaks_pass && !any_fails;
        if any_fails {
            self.finite_failures(block, &mut failed, peaks.values[Metric::Abs as usize])?;
        }
        Ok(())
    }

    /// Counts the `measured` pairs of `finite`, and notes their peaks.
    #[inline]
    fn note(&mut self, block: &Block<L>, finite: &PairSet, peaks: &BlockPeaks, measured: u64) {
        let tally = &mut *self.recorder.tally;
        tally.compared += measured;
        // Blanked lanes hold zeros.
        tally.zeros += peaks.zeros - ((block.lanes.actual.len() * GROUP) as u64 - measured);
        for ((best, &value), metric) in self.peaks.iter_mut().zip(&peaks.values).zip(Metric::ALL) {
            // A relative error of zero may stand for a block in which every `e` is zero.
            let is_void = metric == Metric::Rel
                && (value, best.value) == (Some(0), None)
                && find(
                    block.cpu,
                    &self.plan.grid,
                    block.lanes,
                    finite,
                    (metric, 0),
                    true,
                )
                .is_empty();
            if !is_void {
                best.offer(value, &block.range, finite);
            }
        }
    }

    /// Gives the `deferred` pairs to the reference, and returns the rest of `open`.
    fn defer(
        &mut self,
        block: &Block<L>,
        open: &PairSet,
        deferred: &PairSet,
    ) -> Result<PairSet, Fault> {
        for offset in deferred.offsets() {
            self.recorder.pair(&block.pair_at(offset)?);
        }
        Ok(*open - *deferred)
    }

    /// Records the non-finite pairs of `open`, and returns the rest.
    fn take_non_finite(&mut self, block: &Block<L>, open: PairSet) -> Result<PairSet, Fault> {
        let mut finite = open;
        let taken = &mut take_non_finite(block.cpu, self.plan.non_finite, block.lanes, &mut finite);
        self.expects_non_finite = taken.pairs > 0;
        let tally = &mut *self.recorder.tally;
        tally.compared += u64::from(taken.pairs);
        tally.zeros += u64::from(taken.zeros);
        for side in 0..2 {
            tally.nans[side] += u64::from(taken.nans[side]);
            tally.infinities[side] += u64::from(taken.infinities[side]);
        }
        if block.job.tolerance.has(Flag::Bitwise) {
            taken.failed = block.differing() & (open - finite);
        }
        if !taken.failed.is_empty() {
            self.recorder.failures(block, &mut taken.failed)?;
            self.recorder.beyond_limit(block, &taken.failed)?;
            if let Some(offset) = taken.failed.offsets().next() {
                self.recorder
                    .tally
                    .worst
                    .offer(Tally::NON_FINITE, &block.pair_at(offset)?);
            }
        }
        Ok(finite)
    }

    /// Records `failed` pairs, none of which differs by more than `max_abs`.
    fn finite_failures(
        &mut self,
        block: &Block<L>,
        failed: &mut PairSet,
        max_abs: Option<u64>,
    ) -> Result<(), Fault> {
        self.recorder.failures(block, failed)?;
        if max_abs > self.worst.value && !failed.is_empty() {
            let largest = match block.is_covered_by(failed) {
                true => max_abs,
                false => Some(largest_difference(block.cpu, block.lanes, failed)),
            };
            self.worst.offer(largest, &block.range, failed);
        }
        let Some(limit) = self.recorder.limit else {
            return Ok(());
        };
        let block = block.in_job(limit, &mut self.blanked.0[0])?;
        match self.limit_plan {
            Some(plan) => _ = block.keep_failing(plan, failed, 0)?,
            None => *failed = block.judge(failed)?,
        }
        self.recorder.beyond_limit(&block, failed)
    }

    /// Reads each best block again, and gives the reference the first pair with its value.
    fn locate_peaks(&mut self, reader: &mut Reader<L>) -> Result<(), Fault> {
        let (job, tally) = (self.recorder.job, &mut *self.recorder.tally);
        let peaks = self
            .peaks
            .iter()
            .zip(Metric::ALL)
            .chain([(&self.worst, Metric::Abs)]);
        for (best, metric) in peaks {
            let Some(value) = best.value else { continue };
            reader.rest = best.range.clone();
            let block = reader.next_block()?.ok_or(Fault)?;
            let mut found = find(
                block.cpu,
                &self.plan.grid,
                block.lanes,
                &best.candidates,
                (metric, value),
                true,
            );
            let pair = &block.pair_at(found.pop_first().ok_or(Fault)?)?;
            let rank = tally.measure(job.formats(), pair, job.settle(pair));
            if core::ptr::eq(best, &self.worst) {
                tally.worst.offer(rank, pair);
            }
        }
        Ok(())
    }
}
