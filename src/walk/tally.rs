//! Filling in a report.
//!
//! The kernels only find *where* each peak is; its value always comes from the reference. To keep
//! a rising error cheap, only the block with the largest value so far is noted, and it is searched
//! once at the end.

use super::Job;
use super::scan::decide;
use super::stage::{Blanked, Block, Stage, any, both, count, either, offsets, without};
use crate::data::GROUP;
use crate::dyadic::Dyadic;
use crate::format::Value;
use crate::kernel::bound::Plan;
use crate::kernel::census::{Census, census};
use crate::kernel::classify::classify;
use crate::kernel::measure::{Survey, find, largest_difference, survey};
use crate::kernel::pairs::Words;
use crate::outcome::{Figure, Found, Tally};
use crate::reference::Settled;
use crate::simd::{Cpu, Lane};
use crate::tolerance::{Part, Tolerance};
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
    match job.cpu {
        Some(cpu) => tally_blocks::<L>(&mut recorder, cpu, range),
        None => range
            .filter(|&index| job.selects(index))
            .for_each(|index| recorder.pair(job.found(index))),
    }
}

struct Recorder<'a> {
    job: &'a Job<'a>,
    limit: Option<&'a Tolerance>,
    tally: &'a mut Tally,
}

impl Recorder<'_> {
    /// The reference: records everything about one pair.
    fn pair(&mut self, found: Found) {
        let (job, tally) = (self.job, &mut *self.tally);
        let settled = job.settle(found.pair);
        let rank = tally.count(job.formats(), found.index, settled);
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
        self.hold_to_limit(found);
    }

    /// Notes a failure that no budget can cover.
    fn hold_to_limit(&mut self, found: Found) {
        let Some(limit) = self.limit else { return };
        let finite = matches!(self.job.settle(found.pair), Settled::Finite { .. });
        if !finite
            || !found
                .pair
                .passes(self.job.formats(), limit, Value::Finite(Dyadic::ZERO))
        {
            self.tally.offer_beyond_limit(found);
        }
    }
}

/// The first block in which a figure took its largest value so far.
#[derive(Default)]
struct Lead {
    value: Option<u64>,
    range: Range<usize>,
    candidates: Words,
}

impl Lead {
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

struct Walker<'a, 'b, L: Lane> {
    recorder: &'a mut Recorder<'b>,
    cpu: Cpu,
    plan: Plan,
    /// The budget's limit, if the lanes suit it.
    limit_plan: Option<Plan>,
    with_ulp_error: bool,
    blanked: Blanked<L>,
    /// Whether the last block had non-finite pairs, so that this one is likely to have some too.
    expects_non_finite: bool,
    peaks: [Lead; Figure::COUNT],
    worst: Lead,
}

#[inline(never)]
fn tally_blocks<L: Lane>(recorder: &mut Recorder, cpu: Cpu, mut range: Range<usize>) {
    let job = recorder.job;
    let format = job.formats().actual;
    let saturating = job.tolerance.has(Part::Saturating);
    let limit = recorder
        .limit
        .filter(|limit| !limit.has(Part::Bitwise) && limit.has(Part::Saturating) == saturating);
    let mut stage = Stage::<L>::new();
    let mut walker = Walker {
        recorder,
        cpu,
        plan: Plan::new::<L>(job.tolerance, format),
        limit_plan: limit.map(|limit| Plan::new::<L>(limit, format)),
        // An integer's ULP error peaks where its absolute error does.
        with_ulp_error: job.tolerance.has(Part::UlpError) && !format.is_integer(),
        blanked: Blanked::new(),
        expects_non_finite: false,
        peaks: Default::default(),
        worst: Lead::default(),
    };
    while !range.is_empty() {
        let block = stage.load(job, cpu, range.clone());
        walker.block(&block);
        range.start = block.range.end;
    }
    walker.locate_peaks(&mut stage);
}

impl<L: Lane> Walker<'_, '_, L> {
    fn block(&mut self, block: &Block<L>) {
        let job = self.recorder.job;
        let mut deferred = block.beyond_lanes(self.cpu);
        let mut finite = without(&block.selected, &deferred);
        let (survey, census) = self.survey(block, &mut finite, &mut deferred);

        let lanes = (block.lanes.actual.len() * GROUP) as u64;
        let measured = if block.is_covered_by(&finite) {
            lanes
        } else {
            count(&finite)
        };
        let tally = &mut *self.recorder.tally;
        tally.compared += measured;
        // Blanked lanes hold zeros.
        tally.zeros += survey.zeros - (lanes - measured);
        if measured > 0 {
            for (lead, value) in self.peaks.iter_mut().zip(survey.peaks) {
                lead.offer(value, &block.range, &finite);
            }
        }
        let mut failed = Words::default();
        if let Some(census) = &census {
            tally.compared += count(&census.non_finite);
            tally.zeros += u64::from(census.zeros);
            for side in 0..2 {
                tally.nans[side] += u64::from(census.nans[side]);
                tally.infinities[side] += u64::from(census.infinities[side]);
            }
            failed = census.failed;
        }
        if job.tolerance.has(Part::Bitwise) {
            failed = without(&block.differing(), &deferred);
        } else if !survey.all_pass(&self.plan) {
            failed = either(
                &failed,
                &decide(job, self.cpu, &self.plan, block, &finite, &Words::default()),
            );
        }
        if any(&failed) {
            self.failures(block, failed, &finite, survey.peaks[Figure::Abs as usize]);
        }
        if any(&deferred) {
            offsets(&deferred).for_each(|offset| self.recorder.pair(block.found(offset)));
        }
    }

    /// Surveys the pairs of `finite`, after taking out those that are not, and deferring those whose figures overflow.
    #[inline]
    fn survey(
        &mut self,
        block: &Block<L>,
        finite: &mut Words,
        deferred: &mut Words,
    ) -> (Survey, Option<Census>) {
        let (cpu, plan) = (self.cpu, &self.plan);
        if !self.expects_non_finite {
            let survey = survey(
                cpu,
                plan,
                self.blanked.only(cpu, block, finite),
                self.with_ulp_error,
            );
            if survey.overflowed::<L>().is_none() {
                return (survey, None);
            }
        }
        let census = census::<L, true>(cpu, plan.non_finite, block.lanes, finite);
        self.expects_non_finite = any(&census.non_finite);
        loop {
            let survey = survey(
                cpu,
                plan,
                self.blanked.only(cpu, block, finite),
                self.with_ulp_error,
            );
            // Finite values give no NaN, so each round takes out all that overflow in one figure.
            let Some(figure) = survey.overflowed::<L>() else {
                return (survey, Some(census));
            };
            let overflowed = find(cpu, &plan.grid, block.lanes, finite, figure, L::INFINITY);
            (*finite, *deferred) = (without(finite, &overflowed), either(deferred, &overflowed));
        }
    }

    /// Records the `failed` pairs. No finite one differs by more than `max_abs`.
    fn failures(
        &mut self,
        block: &Block<L>,
        mut failed: Words,
        finite: &Words,
        max_abs: Option<u64>,
    ) {
        let (job, tally) = (self.recorder.job, &mut *self.recorder.tally);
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
        tally.failures += count(&failed);
        let origin = job.origin + block.range.start as u64;
        for offset in offsets(&failed) {
            if !tally.wants_first(origin + offset as u64) {
                break;
            }
            tally.offer_first(block.found(offset));
        }

        let (non_finite, finite) = (without(&failed, finite), both(&failed, finite));
        if let Some(offset) = offsets(&non_finite).next() {
            tally.offer_worst(Tally::NON_FINITE, block.found(offset));
            self.recorder.hold_to_limit(block.found(offset));
        } else if max_abs > self.worst.value && any(&finite) {
            let largest = if block.is_covered_by(&finite) {
                max_abs
            } else {
                Some(largest_difference(self.cpu, block.lanes, &finite))
            };
            self.worst.offer(largest, &block.range, &finite);
        }

        let undecided = |recorder: &Recorder, index| {
            recorder
                .tally
                .first_beyond_limit
                .is_none_or(|first| index < first.index)
        };
        if self.recorder.limit.is_some() && undecided(self.recorder, origin) {
            let suspects = self.limit_plan.as_ref().map_or(finite, |plan| {
                let verdicts = classify(self.cpu, plan, block.lanes, &finite);
                either(&verdicts.failed, &verdicts.unsure)
            });
            for offset in offsets(&suspects) {
                if !undecided(self.recorder, origin + offset as u64) {
                    break;
                }
                self.recorder.hold_to_limit(block.found(offset));
            }
        }
    }

    fn locate_peaks(&mut self, stage: &mut Stage<L>) {
        let (job, tally) = (self.recorder.job, &mut *self.recorder.tally);
        let mut locate = |lead: &Lead, figure: Figure| {
            let value = lead.value?;
            let block = stage.load(job, self.cpu, lead.range.clone());
            let offset = offsets(&find(
                self.cpu,
                &self.plan.grid,
                block.lanes,
                &lead.candidates,
                figure,
                value,
            ))
            .next();
            debug_assert!(offset.is_some(), "a peak has vanished from its block");
            let found = block.found(offset?);
            Some((
                tally.measure(job.formats(), found.index, job.settle(found.pair)),
                found,
            ))
        };
        for (lead, figure) in self.peaks.iter().zip(Figure::ALL) {
            locate(lead, figure);
        }
        if let Some((rank, found)) = locate(&self.worst, Figure::Abs) {
            tally.offer_worst(rank, found);
        }
    }
}
