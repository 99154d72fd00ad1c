//! Filling in a report.
//!
//! The [quiet](crate::kernel::quiet) screen skips what it can. Where it stops, a *loud* stretch is
//! measured in full, and then the screen goes on with the new peaks.

use super::block::Blanked;
use super::integers::Integers;
use super::leaders::{Leaders, WORST, tie_may_win, value_in};
use super::record::{Limit, Recorder};
use super::{Block, Job, Reader};
use crate::data::window;
use crate::kernel::peaks::{BlockPeaks, Optional, find, largest_difference, measure};
use crate::kernel::plan::Plan;
use crate::kernel::quiet::Quiet;
use crate::kernel::set_aside::take_non_finite;
use crate::outcome::{Fault, Metric, Tally};
use crate::rule::{Flag, Tolerance};
use crate::simd::{Cpu, Lane, PairSet};
use crate::tuning::{
    FIRST_LOUD_STRETCH, GROUP, GROUPS, LONGEST_LOUD_STRETCH, MEASURES_IN_F64_LANES, PIECE,
};
use core::ops::Range;

#[inline]
pub(super) fn report<L: Lane>(
    job: &Job,
    mut range: Range<usize>,
    limit: Option<&Tolerance>,
    tally: &mut Tally,
) -> Result<(), Fault> {
    // A stream has its peaks from earlier chunks, so a short chunk seldom needs more than this.
    skip_quiet::<L>(job, None, &mut range, None, tally)?;
    if range.is_empty() {
        return Ok(());
    }
    match limit {
        Some(limit) => report_with_limit::<L>(job, range, limit, tally),
        None => report_loud::<L>(
            Recorder {
                job,
                limit: None,
                tally,
            },
            range,
        ),
    }
}

/// Out of line, so that only a budget takes this stack.
#[inline(never)]
fn report_with_limit<L: Lane>(
    job: &Job,
    range: Range<usize>,
    limit: &Tolerance,
    tally: &mut Tally,
) -> Result<(), Fault> {
    let limit = Limit {
        job: &job.held_to(limit),
        plan: &Plan::new::<L>(limit, job.formats().actual),
    };
    report_loud::<L>(
        Recorder {
            job,
            limit: Some(limit),
            tally,
        },
        range,
    )
}

#[inline(always)]
fn report_loud<L: Lane>(recorder: Recorder, range: Range<usize>) -> Result<(), Fault> {
    match recorder.job.executor.cpu() {
        Some(cpu) if const { MEASURES_IN_F64_LANES || L::FORMAT.bits == 32 } => {
            report_blocks::<L>(recorder, cpu, range)
        }
        _ => report_pairs::<L>(recorder, range),
    }
}

/// The length of the next loud stretch. They grow while the screen gets too short a way to pay for its start.
fn next_stretch(last: usize, skipped: usize, least: usize) -> usize {
    if skipped < least * GROUPS {
        (2 * last).max(least).min(LONGEST_LOUD_STRETCH)
    } else {
        least
    }
}

/// The walk in which the reference takes the loud pairs. Without kernels, all are.
#[inline(never)]
fn report_pairs<L: Lane>(mut recorder: Recorder, mut range: Range<usize>) -> Result<(), Fault> {
    let (job, mut stretch) = (recorder.job, 1);
    let mut reader = job
        .executor
        .cpu()
        .filter(|_| !MEASURES_IN_F64_LANES && L::FORMAT.bits == 64)
        .map(|cpu| Reader::<L>::new(job, cpu, 0..0));
    while !range.is_empty() {
        let loud = range.start..range.start + range.len().min(stretch);
        range.start = loud.end;
        job.each_pair(loud, |pair| recorder.pair(pair))?;
        let skipped = skip_quiet(job, None, &mut range, reader.as_mut(), recorder.tally)?;
        stretch = next_stretch(stretch, skipped, 1);
    }
    Ok(())
}

/// Counts the quiet pairs at the start of `range`, moves past them, and returns their number. The
/// peaks are those of the `leaders`, or else the tally's. Pairs that are not lanes in place need a `reader`.
#[cfg_attr(not(ulpcmp_compact), inline(always))]
#[cfg_attr(ulpcmp_compact, inline(never))]
fn skip_quiet<L: Lane>(
    job: &Job,
    leaders: Option<&Leaders>,
    range: &mut Range<usize>,
    mut reader: Option<&mut Reader<L>>,
    tally: &mut Tally,
) -> Result<usize, Fault> {
    let (formats, start) = (job.formats(), range.start);
    // The screen takes every lane for a pair and its value.
    let suits = job.data.selects_all()
        && !formats.expected.is_wide_integer()
        && !formats.actual.is_wide_integer();
    let Some(cpu) = job.executor.cpu().filter(|_| suits && start < range.end) else {
        return Ok(0);
    };
    let mut most = [None; Metric::COUNT];
    for (kind, most) in most.iter_mut().enumerate() {
        let peak = leaders.map_or_else(
            || value_in::<L>(tally, kind),
            |leaders| leaders.values[kind],
        );
        // Where a tie may win, a quiet pair must be below the peak.
        *most = peak.and_then(|peak| peak.checked_sub(tie_may_win(job, tally, kind, start).into()));
    }
    let Some(quiet) = Quiet::new::<L>(job.tolerance, formats.actual, most) else {
        return Ok(0);
    };
    while range.start < range.end {
        let lanes = match (job.ready(range.start, range.len().min(PIECE)), &mut reader) {
            (Some(lanes), _) => lanes,
            (None, None) => break,
            (None, Some(reader)) => {
                reader.rest = range.clone();
                let block = reader.next_block()?.ok_or(Fault)?;
                let ([expected, actual], size) = (
                    block.lanes.bytes(),
                    block.range.len() * size_of::<L::Code>(),
                );
                [window(expected, 0, size)?, window(actual, 0, size)?]
            }
        };
        let skipped = quiet.skip::<L>(cpu, lanes);
        tally.compared += skipped.pairs as u64;
        tally.zeros += skipped.zeros;
        range.start += skipped.pairs;
        if skipped.pairs * size_of::<L::Code>() < lanes[1].len() {
            break;
        }
    }
    Ok(range.start - start)
}

struct Reporter<'a, L: Lane> {
    recorder: Recorder<'a>,
    plan: &'a Plan,
    optional: Optional,
    blanked: &'a mut Blanked<L>,
    /// Whether the last block had non-finite pairs, so that this one is likely to have some too.
    expects_non_finite: bool,
    leaders: Leaders,
}

#[inline(never)]
fn report_blocks<L: Lane>(
    recorder: Recorder,
    cpu: Cpu,
    mut range: Range<usize>,
) -> Result<(), Fault> {
    let (job, format) = (recorder.job, recorder.job.formats().actual);
    let mut reader = Reader::<L>::new(job, cpu, 0..0);
    let mut reporter = Reporter {
        leaders: Leaders::new::<L>(recorder.tally),
        recorder: Recorder {
            tally: recorder.tally,
            ..recorder
        },
        plan: &Plan::new::<L>(job.tolerance, format),
        optional: Optional {
            // An integer's ULP error peaks where its absolute error does.
            ulp_error: job.tolerance.has(Flag::UlpError) && !format.is_integer(),
            ..Optional::default()
        },
        blanked: &mut Blanked::new(),
        expects_non_finite: false,
    };
    let has_peaks = reporter.leaders.values[Metric::Abs as usize].is_some();
    let mut stretch = if has_peaks { 0 } else { FIRST_LOUD_STRETCH };
    while !range.is_empty() && !job.gives_up(reporter.recorder.tally) {
        reader.rest = range.start..range.start + range.len().min(stretch);
        range.start = reader.rest.end;
        while let Some(block) = reader.next_block()? {
            reporter.add(&block)?;
        }
        let (leaders, tally) = (&reporter.leaders, &mut *reporter.recorder.tally);
        let skipped = skip_quiet(job, Some(leaders), &mut range, Some(&mut reader), tally)?;
        stretch = next_stretch(stretch, skipped, GROUP);
    }
    reporter
        .leaders
        .finish(reporter.recorder.tally, &mut reader)
}

impl<L: Lane> Reporter<'_, L> {
    #[inline]
    fn add(&mut self, block: &Block<L>) -> Result<(), Fault> {
        let (mut finite, sifted) = (block.selected, &mut None);
        if let Some(beyond) = &block.beyond_lanes(finite) {
            finite = sifted.insert(self.defer(block, finite, beyond)?);
        }
        // A difference that is not finite hides the peaks. Each turn takes out the pairs behind one:
        // first NaNs and infinities, and then finite pairs whose difference overflows the lanes.
        let mut took_non_finite = false;
        let peaks = &mut BlockPeaks::default();
        let measured = loop {
            if self.expects_non_finite && !took_non_finite {
                let rest = self.take_non_finite(block, *finite)?;
                (finite, took_non_finite) = (sifted.insert(rest), true);
            }
            let (lanes, measured) = self.blanked.only(block, finite);
            measure(block.cpu, self.plan, lanes, &mut self.optional, peaks);
            if !peaks.overflowed::<L>() {
                break u64::from(measured);
            } else if took_non_finite {
                let infinite = (Metric::Abs, L::INFINITY);
                let overflowed = find(
                    block.cpu,
                    &self.plan.grid,
                    block.lanes,
                    finite,
                    infinite,
                    false,
                );
                let rest = self.defer(block, finite, &overflowed)?;
                finite = sifted.insert(rest);
            } else {
                self.expects_non_finite = true;
            }
        };
        if measured == 0 {
            return Ok(());
        }
        let tally = &mut *self.recorder.tally;
        tally.compared += measured;
        // Blanked lanes hold zeros.
        tally.zeros += peaks.zeros - ((block.lanes.actual.len() * GROUP) as u64 - measured);
        for (kind, &value) in peaks.values.iter().enumerate() {
            self.leaders.offer(tally, kind, value, block, finite)?;
        }
        let peaks_pass = peaks.pass(self.plan);
        let all_pass = (peaks_pass || peaks.within_line) && block.job.tolerance.bounds_suffice();
        let mut failed = *finite;
        let any_fails = !all_pass && block.keep_failing_in_lanes(self.plan, &mut failed)?;
        // Testing the line inside `measure` can save a `classify` pass, but slows the loop. Do it for
        // the next block only if this one passed and its peaks could not prove that.
        self.optional.line = !peaks_pass && !any_fails;
        if any_fails {
            self.finite_failures(block, &mut failed, peaks.values[Metric::Abs as usize])?;
        }
        Ok(())
    }

    /// Records the `deferred` pairs one by one, and returns the rest of `open`.
    fn defer(
        &mut self,
        block: &Block<L>,
        open: &PairSet,
        deferred: &PairSet,
    ) -> Result<PairSet, Fault> {
        match Integers::of::<L>(block.job) {
            None => {
                for offset in deferred.offsets() {
                    self.recorder.pair(&block.pair_at(offset)?);
                }
            }
            Some(integers) if integers.measure(block, deferred, self.recorder.tally)? => {}
            Some(integers) => {
                let failed = &mut block.judge(deferred)?;
                self.recorder.failures(block, failed)?;
                for offset in failed.offsets() {
                    let pair = &block.pair_at(offset)?;
                    self.recorder.tally.worst.offer(integers.rank(pair), pair);
                }
                self.hold_to_limit(block, failed)?;
            }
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
            if !taken.failed.is_empty() {
                self.recorder
                    .tally
                    .worst
                    .offer(Tally::NON_FINITE, &block.first_of(&taken.failed)?);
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
        let tally = &mut *self.recorder.tally;
        if self.leaders.wants(tally, WORST, max_abs, block) && !failed.is_empty() {
            let largest = match block.is_covered_by(failed) {
                true => max_abs,
                false => Some(largest_difference(block.cpu, block.lanes, failed)),
            };
            self.leaders.offer(tally, WORST, largest, block, failed)?;
        }
        self.hold_to_limit(block, failed)
    }

    /// Records those of `failed` that are beyond the budget's limit.
    fn hold_to_limit(&mut self, block: &Block<L>, failed: &mut PairSet) -> Result<(), Fault> {
        let Some(Limit { job, plan }) = self.recorder.limit else {
            return Ok(());
        };
        let block = block.in_job(job, &mut self.blanked.0[0])?;
        block.keep_failing(plan, failed, 0)?;
        self.recorder.beyond_limit(&block, failed)
    }
}
