//! Filling in a report's tally. [`Recorder::pair`] is the plain form of it.
//!
//! Peaks seldom move after the first blocks. So the screen only counts the pairs that pass and are within
//! them, and a block is searched for the place of a peak only if it has a new one.

use crate::format::Encoded;
use crate::kernel::peaks::Measured;
use crate::kernel::skip::Peaks;
use crate::outcome::{Entry, Failures, Fault, Metric, RawPeak, Tally};
use crate::rule::{Flag, Tolerance};
use crate::simd::{Cpu, Lane, PairSet};
use crate::tuning::{FIRST_UNSCREENED, GROUP};
use crate::walk::Job;
use crate::walk::driver::{Sink, drive};
use crate::walk::exact::Exact;
use crate::walk::kinds::{Kind, Staged};
use core::ops::{ControlFlow, Range};

struct Recorder<'a, K: Kind> {
    job: &'a Job<'a>,
    tally: &'a mut Tally,
    /// That of the budget, if there is one.
    limit: Option<&'a Tolerance>,
    plan: Option<K::Plan>,
    block: BlockState,
}

/// What is known of the block at hand.
#[derive(Default)]
struct BlockState {
    /// The pairs that are counted and in the peaks already.
    measured: PairSet,
    /// The failures, and those of them that are not finite.
    failed: PairSet,
    non_finite: PairSet,
}

#[inline]
pub(crate) fn report<K: Kind>(
    job: &Job,
    range: Range<usize>,
    limit: Option<&Tolerance>,
    tally: &mut Tally,
) -> Result<(), Fault> {
    // A stream has its peaks from earlier chunks.
    let has_peaks = tally.peaks[Metric::Abs as usize].get().is_some();
    let unscreened = if has_peaks { GROUP } else { FIRST_UNSCREENED };
    let recorder = &mut Recorder {
        job,
        tally,
        limit,
        plan: None,
        block: BlockState::default(),
    };
    drive(job, &mut K::new(), range, unscreened, recorder)
}

impl<K: Kind> Sink<K> for Recorder<'_, K> {
    const SCREENS_SELECTED: bool = true;

    #[inline(never)]
    fn screen(&mut self, kind: &mut K, cpu: Cpu, rest: &mut Range<usize>) -> Result<(), Fault> {
        let start = rest.start;
        if let Some(peaks) = self.peaks_from(start) {
            self.tally.zeros += kind.screen(self.job, cpu, rest, Some(peaks))?;
            self.tally.compared += (rest.start - start) as u64;
        }
        Ok(())
    }

    #[inline]
    fn block(
        &mut self,
        start: usize,
        block: &mut K::Block<'_>,
        open: &mut PairSet,
    ) -> Result<PairSet, Fault> {
        let (job, plan) = (self.job, K::plan_in(&mut self.plan, self.job));
        self.block
            .measure::<K>(job, (start, block), plan, open.take(), self.tally)
    }

    #[inline(never)]
    fn pair(&mut self, _: usize, offset: usize, entry: &Entry) {
        let (job, tally) = (self.job, &mut *self.tally);
        let fails = K::Exact::fails(job, entry);
        let is_new = !self.block.measured.contains(offset);
        if !fails && !is_new {
            return;
        }
        let (settled, distance) = K::Exact::measure(job, entry, K::Lane::FORMAT.precision);
        if is_new {
            tally.add(entry, settled, distance.as_ref());
        }
        if fails && job.excuses(entry) {
            tally.excused += 1;
        } else if fails {
            self.block.failed.insert_if(offset, true);
            self.block.non_finite.insert_if(offset, distance.is_none());
            let rank = distance.map_or(Tally::NON_FINITE, |distance| distance.abs.bits());
            tally.worst.offer(rank, entry);
        }
    }

    #[inline]
    fn end_block(
        &mut self,
        kind: &mut K,
        block: &Range<usize>,
        _: &PairSet,
    ) -> Result<ControlFlow<()>, Fault> {
        let (
            job,
            BlockState {
                failed, non_finite, ..
            },
        ) = (self.job, core::mem::take(&mut self.block));
        if failed.is_empty() {
            return Ok(ControlFlow::Continue(()));
        }
        enter::<K::Exact>(job, block.start, &failed, &mut self.tally.failures)?;
        if let Some(limit) = self.limit {
            // No budget covers a NaN or an infinity.
            let outliers = failed - non_finite;
            let beyond = (failed - outliers) | failing(&job.held_to(limit), kind, block, outliers)?;
            enter::<K::Exact>(job, block.start, &beyond, &mut self.tally.beyond_limit)?;
        }
        Ok(match job.gives_up(self.tally) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        })
    }
}

impl BlockState {
    /// Takes all that the kernels can tell of the `open` pairs into the tally, and returns those that they defer.
    #[inline(never)] // Its frame is not on the stack while the plan is made, or the reference runs.
    fn measure<K: Kind>(
        &mut self,
        job: &Job,
        (start, block): (usize, &mut K::Block<'_>),
        plan: &K::Plan,
        open: PairSet,
        tally: &mut Tally,
    ) -> Result<PairSet, Fault> {
        let found = &mut Measured::default();
        block.measure(plan, &open, found)?;
        self.measured = open - found.unmeasured;
        self.non_finite = found.non_finite.failed;
        self.failed = found.verdicts.failed | self.non_finite;
        tally.compared += self.measured.len();
        tally.zeros += found.zeros;
        if found.non_finite.pairs > 0 {
            tally.zeros += u64::from(found.non_finite.zeros);
            for side in 0..2 {
                tally.nans[side] += u64::from(found.non_finite.nans[side]);
                tally.infinities[side] += u64::from(found.non_finite.infinities[side]);
            }
        }

        let offer = |peak: &mut RawPeak, metric, bits, pairs: &PairSet| {
            let value = match metric {
                Metric::Steps => bits,
                _ => K::Lane::to_f64(bits).to_bits(),
            };
            if pairs.is_empty() || !job.may_take(peak, value, start) {
                return Ok(());
            }
            match job.first_of(start, &block.find(plan, metric, bits, pairs)) {
                Some(position) => job
                    .entry_at(position)
                    .map(|entry| peak.offer(value, &entry)),
                // Where every `e` is zero, there is no relative error.
                None if metric == Metric::Rel && bits == 0 => Ok(()),
                None => Err(Fault),
            }
        };
        for ((peak, metric), bits) in tally.peaks.iter_mut().zip(Metric::ALL).zip(found.peaks) {
            if metric != Metric::UlpError || job.tolerance.has(Flag::UlpError) {
                offer(peak, metric, bits, &found.finite)?;
            }
        }
        let deferred = found.unmeasured | found.verdicts.unsure;
        // A predicate must be asked about each failure, and may excuse the worst.
        if job.data.excuse.is_some() {
            return Ok(deferred | self.failed.take());
        }
        let (worst, failed) = (&mut tally.worst, &(found.verdicts.failed & found.finite));
        offer(worst, Metric::Abs, found.worst, failed)?;
        if let Some(position) = job.first_of(start, &self.non_finite) {
            worst.offer(Tally::NON_FINITE, &job.entry_at(position)?);
        }
        Ok(deferred)
    }
}

impl<K: Kind> Recorder<'_, K> {
    /// The largest errors that leave the peaks as they are, for the pairs from `position` on.
    #[inline]
    fn peaks_from(&self, position: usize) -> Option<Peaks> {
        let most = |metric: Metric| {
            let peak = self.tally.peaks.get(metric as usize)?;
            match peak.get()? {
                (value, _) if self.job.may_take(peak, value, position) => value.checked_sub(1),
                (value, _) => Some(value),
            }
        };
        Some(Peaks {
            abs: most(Metric::Abs)?,
            rel: most(Metric::Rel)?,
            steps: most(Metric::Steps)?,
            ulp_error: match self.job.tolerance.has(Flag::UlpError) {
                true => Some(most(Metric::UlpError)?),
                false => None,
            },
        })
    }
}

/// Those `pairs` of a block that fail in the `job` of the budget's limit, which may saturate differently.
#[inline(never)]
fn failing<K: Kind>(
    job: &Job,
    kind: &mut K,
    block: &Range<usize>,
    pairs: PairSet,
) -> Result<PairSet, Fault> {
    let (mut failed, mut unsure) = (PairSet::EMPTY, pairs);
    if let Some(cpu) = job.cpu() {
        let plan = &K::plan(job);
        let verdicts = kind.stage(job, cpu, block)?.judge(plan, &pairs)?;
        (failed, unsure) = (verdicts.failed, verdicts.unsure);
    }
    let fails = |offset| Ok(K::Exact::fails(job, &job.entry_at(block.start + offset)?));
    Ok(failed | unsure.filter(fails)?)
}

/// Counts the `pairs` of a block at `start`, lists those that are among the first, and takes them into the box.
#[inline(never)]
fn enter<E: Exact>(
    job: &Job,
    start: usize,
    pairs: &PairSet,
    failures: &mut Failures,
) -> Result<(), Fault> {
    failures.count += pairs.len();
    for position in pairs.offsets().map(|offset| start + offset) {
        let index = job.index(position);
        let is_wanted = failures.wants(index);
        if is_wanted {
            failures.offer(&job.entry_at(position)?, E::IS_COMPOUND);
        }
        match job.order() {
            Some(_) => job.cover(&mut failures.region, index as usize, &[1]),
            None if !is_wanted => break,
            None => {}
        }
    }
    // In row-major order, the box takes a block at once.
    if job.order().is_none() {
        job.cover(&mut failures.region, start, &pairs.0);
    }
    Ok(())
}
