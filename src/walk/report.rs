//! Filling in a report.
//!
//! The kernels only find *where* each peak is; its value always comes from the reference. To keep
//! a rising error cheap, only the block with the largest value so far is noted, and it is searched
//! once at the end.

use super::Job;
use super::reader::{Blanked, Block, Stage};
use super::record::Recorder;
use super::scan::decide;
use crate::data::GROUP;
use crate::kernel::classify::classify;
use crate::kernel::pair_set::{Words, any, both, either, offsets, without};
use crate::kernel::peaks::{BlockPeaks, Extras, find, largest_difference, survey};
use crate::kernel::plan::Plan;
use crate::kernel::set_aside::census;
use crate::outcome::{Metric, Tally};
use crate::simd::{Cpu, Lane};
use crate::tolerance::{Flag, Tolerance};
use crate::tuning::KERNELS_DECIDE_FAILURES;
use core::ops::Range;

/// Adds the pairs of `range` to `tally`. `limit` is the budget's, if there is one.
#[inline]
pub(super) fn tally<L: Lane>(
    job: &Job,
    range: Range<usize>,
    limit: Option<&Tolerance>,
    tally: &mut Tally,
) {
    let mut recorder = Recorder { job, limit, tally };
    match job.cpu_for_statistics::<L>() {
        Some(cpu) => tally_blocks::<L>(recorder, cpu, range),
        None => range
            .filter(|&index| job.selects(index))
            .for_each(|index| recorder.pair(job.found(index))),
    }
}

/// The first block in which a figure took its largest value so far.
#[derive(Default)]
struct BestBlock {
    value: Option<u64>,
    range: Range<usize>,
    candidates: Words,
}

impl BestBlock {
    #[inline]
    fn offer(&mut self, value: Option<u64>, range: &Range<usize>, candidates: &Words) {
        if value > self.value {
            *self = Self {
                value,
                range: range.clone(),
                candidates: *candidates,
            };
        }
    }
}

struct Walker<'a, L: Lane> {
    recorder: Recorder<'a>,
    cpu: Cpu,
    plan: &'a Plan,
    /// The budget's limit, if the lanes suit it.
    limit_plan: Option<&'a Plan>,
    extras: Extras,
    blanked: &'a mut Blanked<L>,
    /// Whether the last block had non-finite pairs, so that this one is likely to have some too.
    expects_non_finite: bool,
    peaks: [BestBlock; Metric::COUNT],
    worst: BestBlock,
}

#[inline(never)]
fn tally_blocks<L: Lane>(recorder: Recorder, cpu: Cpu, mut range: Range<usize>) {
    let job = recorder.job;
    let format = job.formats().actual;
    let limit_plan = match recorder.limit {
        Some(limit)
            if KERNELS_DECIDE_FAILURES
                && !limit.has(Flag::Bitwise)
                && limit.has(Flag::Saturating) == job.tolerance.has(Flag::Saturating) =>
        {
            Some(Plan::new::<L>(limit, format))
        }
        _ => None,
    };
    let (mut stage, mut blanked) = (Stage::<L>::new(), Blanked::new());
    let mut walker = Walker {
        recorder: Recorder {
            tally: recorder.tally,
            ..recorder
        },
        cpu,
        plan: &Plan::new::<L>(job.tolerance, format),
        limit_plan: limit_plan.as_ref(),
        extras: Extras {
            // An integer's ULP error peaks where its absolute error does.
            ulp_error: job.tolerance.has(Flag::UlpError) && !format.is_integer(),
            line: false,
        },
        blanked: &mut blanked,
        expects_non_finite: false,
        peaks: Default::default(),
        worst: BestBlock::default(),
    };
    while !range.is_empty() {
        let block = stage.load(job, cpu, range.clone());
        walker.block(&block);
        range.start = block.range.end;
    }
    walker.locate_peaks(&mut stage);
}

impl<L: Lane> Walker<'_, L> {
    #[inline]
    fn block(&mut self, block: &Block<L>) {
        let job = self.recorder.job;
        let (mut finite, sifted) = (block.selected, &mut None);
        if let Some(beyond) = &block.beyond_lanes(self.cpu) {
            finite = sifted.insert(self.defer(block, finite, beyond));
        }
        // Non-finite pairs first, then those that overflow in each figure in turn, are taken out.
        let mut counted_non_finite = false;
        let (survey, measured) = loop {
            if self.expects_non_finite && !counted_non_finite {
                let rest = self.take_non_finite(block, finite);
                (finite, counted_non_finite) = (sifted.insert(rest), true);
            }
            let (lanes, measured) = self.blanked.only(self.cpu, block, finite);
            let survey = survey(self.cpu, self.plan, lanes, self.extras);
            match survey.overflowed::<L>() {
                None => break (survey, u64::from(measured)),
                Some(_) if !counted_non_finite => self.expects_non_finite = true,
                Some(figure) => {
                    let overflowed = find(
                        self.cpu,
                        &self.plan.grid,
                        block.lanes,
                        finite,
                        (figure, L::INFINITY),
                        false,
                    );
                    let rest = self.defer(block, finite, &overflowed);
                    finite = sifted.insert(rest);
                }
            }
        };
        if measured == 0 {
            return;
        }
        self.note(block, finite, &survey, measured);
        let peaks_pass = survey.peaks_pass(self.plan);
        let mut failed = if job.tolerance.has(Flag::Bitwise) {
            Some(both(&block.differing(), finite))
        } else if (peaks_pass || survey.within_line) && self.plan.rounds_to_zero.is_none() {
            None
        } else {
            decide(job, self.cpu, self.plan, block, finite)
        };
        // The next block is likely to be like this one, which the line would have served only if it passed.
        self.extras.line = !peaks_pass && failed.is_none();
        if let Some(failed) = &mut failed {
            self.finite_failures(block, failed, survey.peaks[Metric::Abs as usize]);
        }
    }

    /// Counts the `measured` pairs of `finite`, and notes their peaks.
    #[inline]
    fn note(&mut self, block: &Block<L>, finite: &Words, survey: &BlockPeaks, measured: u64) {
        let tally = &mut *self.recorder.tally;
        tally.compared += measured;
        // Blanked lanes hold zeros.
        tally.zeros += survey.zeros - ((block.lanes.actual.len() * GROUP) as u64 - measured);
        for ((lead, &value), figure) in self.peaks.iter_mut().zip(&survey.peaks).zip(Metric::ALL) {
            // A relative error of zero may stand for a block in which every `e` is zero.
            let is_void = figure == Metric::Rel
                && (value, lead.value) == (Some(0), None)
                && !any(&find(
                    self.cpu,
                    &self.plan.grid,
                    block.lanes,
                    finite,
                    (figure, 0),
                    true,
                ));
            if !is_void {
                lead.offer(value, &block.range, finite);
            }
        }
    }

    /// Gives the `deferred` pairs to the reference, and returns the rest of `open`.
    fn defer(&mut self, block: &Block<L>, open: &Words, deferred: &Words) -> Words {
        offsets(deferred).for_each(|offset| self.recorder.pair(block.found(offset)));
        without(open, deferred)
    }

    /// Records the non-finite pairs of `open`, and returns the rest.
    fn take_non_finite(&mut self, block: &Block<L>, open: &Words) -> Words {
        let mut finite = *open;
        let census = &mut census(self.cpu, self.plan.non_finite, block.lanes, &mut finite);
        self.expects_non_finite = census.pairs > 0;
        let tally = &mut *self.recorder.tally;
        tally.compared += u64::from(census.pairs);
        tally.zeros += u64::from(census.zeros);
        for side in 0..2 {
            tally.nans[side] += u64::from(census.nans[side]);
            tally.infinities[side] += u64::from(census.infinities[side]);
        }
        if self.recorder.job.tolerance.has(Flag::Bitwise) {
            census.failed = both(&block.differing(), &without(open, &finite));
        }
        if any(&census.failed) {
            self.recorder.failures(block, &mut census.failed);
            if let Some(offset) = offsets(&census.failed).next() {
                self.recorder
                    .tally
                    .offer_worst(Tally::NON_FINITE, block.found(offset));
                self.recorder.hold_to_limit(block.found(offset), false);
            }
        }
        finite
    }

    /// Records `failed` pairs, none of which differs by more than `max_abs`.
    fn finite_failures(&mut self, block: &Block<L>, failed: &mut Words, max_abs: Option<u64>) {
        self.recorder.failures(block, failed);
        if max_abs > self.worst.value && any(failed) {
            let largest = if block.is_covered_by(failed) {
                max_abs
            } else {
                Some(largest_difference(self.cpu, block.lanes, failed))
            };
            self.worst.offer(largest, &block.range, failed);
        }
        if !self.recorder.minds_limit_at(block.index(0)) {
            return;
        }
        if let Some(plan) = self.limit_plan {
            let Some(verdicts) = classify(self.cpu, plan, block.lanes, failed) else {
                return;
            };
            *failed = either(&verdicts.failed, &verdicts.unsure);
        }
        for offset in offsets(failed) {
            if !self.recorder.minds_limit_at(block.index(offset)) {
                break;
            }
            self.recorder.hold_to_limit(block.found(offset), true);
        }
    }

    fn locate_peaks(&mut self, stage: &mut Stage<L>) {
        let (job, tally) = (self.recorder.job, &mut *self.recorder.tally);
        let mut locate = |lead: &BestBlock, figure: Metric| {
            let value = lead.value?;
            let block = stage.load(job, self.cpu, lead.range.clone());
            let offset = offsets(&find(
                self.cpu,
                &self.plan.grid,
                block.lanes,
                &lead.candidates,
                (figure, value),
                true,
            ))
            .next();
            debug_assert!(offset.is_some(), "a peak has vanished from its block");
            let found = block.found(offset?);
            Some((
                tally.measure(job.formats(), found.index, job.settle(found.pair)),
                found,
            ))
        };
        for (lead, figure) in self.peaks.iter().zip(Metric::ALL) {
            locate(lead, figure);
        }
        if let Some((rank, found)) = locate(&self.worst, Metric::Abs) {
            tally.offer_worst(rank, found);
        }
    }
}
