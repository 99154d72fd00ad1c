//! Filling in a report on compound pairs.

use super::scan::failing;
use super::{Job, Pacer, Stager, Unfinished, sort_block};
use crate::kernel::compound::sort::Bounds;
use crate::kernel::compound::{Measurable, Needs, Peaks, write};
use crate::outcome::{Failures, Fault, Metric, RawPeak, Tally};
use crate::rule::Tolerance;
use crate::rule::reference::Assessed;
use crate::simd::{Code, Cpu, Lane, PairSet, set_bits};
use crate::tuning::GROUP;
use crate::walk::Buffer;
use core::ops::Range;

#[inline(never)]
pub(crate) fn report<L: Lane, S: Stager<L>>(
    job: &Job,
    mut range: Range<usize>,
    limit: Option<&Tolerance>,
    tally: &mut Tally,
) -> Result<(), Fault> {
    let bounds = &Bounds::new::<L>(job.tolerance, job.formats().actual);
    let pacer = &mut Pacer::new();
    let failures_are_final = limit.is_none() && job.data.excuse.is_none();
    while let Some(Unfinished {
        block,
        failed,
        deferred,
    }) = &match job.executor.cpu() {
        Some(cpu) => measure_blocks::<L, S>(
            job,
            cpu,
            (bounds, pacer, failures_are_final),
            &mut range,
            tally,
        )?,
        None => Unfinished::of_next(job, &mut range)?,
    } {
        let mut one_by_one = |pairs: &PairSet, counts| {
            pairs.filter(|offset| {
                record(
                    job,
                    block.start + offset,
                    L::FORMAT.precision,
                    counts,
                    tally,
                )
            })
        };
        // A predicate must be asked about each failure.
        let failed = job
            .data
            .excuse
            .map_or(Ok(*failed), |_| one_by_one(failed, false))?
            | one_by_one(deferred, true)?;
        add_all(job, block.start, &failed, &mut tally.failures)?;
        if let Some(limit) = limit {
            hold_to_limit::<L, S>(job, limit, block, (failed, *deferred), tally)?;
        }
    }
    Ok(())
}

/// Records those of a block's failures that a budget with this `limit` cannot cover.
#[inline(never)]
fn hold_to_limit<L: Lane, S: Stager<L>>(
    job: &Job,
    limit: &Tolerance,
    block: &Range<usize>,
    (failed, deferred): (PairSet, PairSet),
    tally: &mut Tally,
) -> Result<(), Fault> {
    // No budget covers a NaN or an infinity, and only deferred pairs have those.
    let non_finite =
        (failed & deferred).filter(|offset| is_non_finite(job, block.start + offset))?;
    let beyond = non_finite | failing::<L, S>(&job.held_to(limit), block, failed - non_finite)?;
    add_all(job, block.start, &beyond, &mut tally.beyond_limit)
}

/// Takes the blocks of `rest` into the tally, up to the first that it cannot finish. Of that one, the
/// deferred pairs are left out, and the failures are yet to be counted and listed. With a budget or a
/// predicate, `failures_are_final` is false, and any block with a failure is such a one.
#[inline(never)]
fn measure_blocks<L: Lane, S: Stager<L>>(
    job: &Job,
    cpu: Cpu,
    (bounds, pacer, failures_are_final): (&Bounds, &mut Pacer, bool),
    rest: &mut Range<usize>,
    tally: &mut Tally,
) -> Result<Option<Unfinished>, Fault> {
    let (mut stager, mut last_block_failed) = (S::new(), false);
    loop {
        // A screen would count the masked pairs too, and failures tend to come together.
        if let Some(peaks) = peaks_of(tally, bounds.needs.ulp_error)
            .filter(|_| job.data.selects_all() && !last_block_failed)
        {
            let skipped = pacer.skip(&mut stager, (job, cpu), rest, Some(peaks))?;
            tally.compared += skipped.pairs as u64;
            tally.zeros += skipped.zeros;
        }
        let Some(block) = pacer.next_stretch(rest) else {
            return Ok(None);
        };
        let (pairs, open) = (&stager.stage(job, cpu, &block)?, job.selected(&block)?);
        let sorted = sort_block::<L, true>(job, (cpu, pairs), bounds, (&block, &open))?;
        let decided = open - sorted.deferred;
        tally.compared += decided.len();
        tally.zeros += sorted.zeros;

        let search = Search {
            job,
            cpu,
            pairs,
            needs: &bounds.needs,
            block: &block,
        };
        for ((peak, metric), &bits) in tally.peaks.iter_mut().zip(Metric::ALL).zip(&sorted.peaks) {
            if metric != Metric::UlpError || bounds.needs.ulp_error {
                search.offer(peak, metric, bits, &decided)?;
            }
        }
        // A predicate may excuse the worst failure, so with one that is left to `record`.
        if job.data.excuse.is_none() {
            search.offer(
                &mut tally.worst,
                Metric::Abs,
                sorted.peaks[Metric::COUNT],
                &sorted.failed,
            )?;
        }
        last_block_failed = !sorted.failed.is_empty();
        if last_block_failed && failures_are_final && sorted.deferred.is_empty() {
            add_all(job, block.start, &sorted.failed, &mut tally.failures)?;
        } else if let Some(unfinished) = Unfinished::of_sorted(block, sorted) {
            return Ok(Some(unfinished));
        }
    }
}

/// `None` until the tally has every peak that a screen needs.
fn peaks_of(tally: &Tally, keeps_ulp_error: bool) -> Option<Peaks> {
    let value = |metric: Metric| Some(tally.peaks.get(metric as usize)?.get()?.0);
    let ulp_error = keeps_ulp_error.then(|| value(Metric::UlpError).unwrap_or(0));
    Some(Peaks {
        abs: value(Metric::Abs)?,
        rel: value(Metric::Rel)?,
        steps: value(Metric::Steps)?,
        ulp_error,
    })
}

/// The reference: takes a pair into the peaks, and `counts` it unless a kernel has. Returns whether
/// it is a failure, which is yet to be counted and listed.
#[inline(never)]
fn record(
    job: &Job,
    position: usize,
    precision: u32,
    counts: bool,
    tally: &mut Tally,
) -> Result<bool, Fault> {
    let entry = &job.entry_at(position)?;
    let pair = &job.assess(entry);
    if counts {
        tally.count(pair.settled());
    }
    let rank = match pair {
        Assessed::Finite(gap) => tally.measure_entry(entry, &gap.distance(precision)),
        Assessed::NonFinite { .. } => Tally::NON_FINITE,
    };
    if pair.passes(job.tolerance, job.own_bound(&entry.pair)) {
        return Ok(false);
    }
    let is_excused = job.excuses_entry(entry);
    match is_excused {
        true => tally.excused += 1,
        false => tally.worst.offer_entry(rank, entry),
    }
    Ok(!is_excused)
}

#[inline(never)]
fn is_non_finite(job: &Job, position: usize) -> Result<bool, Fault> {
    Ok(job.assess(&job.entry_at(position)?).finite().is_none())
}

#[inline(never)]
fn add_all(job: &Job, start: usize, pairs: &PairSet, failures: &mut Failures) -> Result<(), Fault> {
    failures.count += pairs.len();
    for position in pairs.offsets().map(|offset| start + offset) {
        if !failures.wants(job.index(position)) {
            break;
        }
        failures.offer_entry(&job.entry_at(position)?);
    }
    job.cover(&mut failures.region, start, &pairs.0);
    Ok(())
}

/// Finds the pair behind a block's peak, which is seldom needed: peaks stop moving after a few blocks.
struct Search<'a, P> {
    job: &'a Job<'a>,
    cpu: Cpu,
    pairs: &'a P,
    needs: &'a Needs,
    block: &'a Range<usize>,
}

impl<P> Search<'_, P> {
    /// `bits` is the largest value of `metric` among the `candidates`, as a lane.
    #[inline(always)]
    fn offer<L: Lane>(
        &self,
        peak: &mut RawPeak,
        metric: Metric,
        bits: u64,
        candidates: &PairSet,
    ) -> Result<(), Fault>
    where
        P: Measurable<L>,
    {
        if candidates.is_empty() {
            return Ok(());
        }
        let value = match metric {
            Metric::Steps => bits,
            _ => L::FORMAT.widen_to_f64(bits).to_bits(),
        };
        if peak.yields_to(value, self.job.index(self.block.start)) {
            match self.first_with(metric, bits, candidates) {
                Some(offset) => {
                    peak.offer_entry(value, &self.job.entry_at(self.block.start + offset)?)
                }
                // Where every `e` is zero, there is no relative error.
                None if metric == Metric::Rel && bits == 0 => {}
                None => return Err(Fault),
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn first_with<L: Lane>(&self, metric: Metric, bits: u64, candidates: &PairSet) -> Option<usize>
    where
        P: Measurable<L>,
    {
        let mut buffer = Buffer::<L::Code>::new();
        let values = buffer.groups(self.block.len().div_ceil(GROUP));
        write(self.cpu, self.pairs, self.needs, metric, values);
        let mut groups = values.iter().zip(candidates.0).enumerate();
        groups.find_map(|(group, (values, candidates))| {
            // The first test vectorises, and spares nearly every group the second.
            let has_it = values
                .iter()
                .fold(false, |any, value| any | (value.bits() == bits));
            let bit = set_bits(if has_it { candidates } else { 0 })
                .find(|bit| values[bit % GROUP].bits() == bits)?;
            Some(group * GROUP + bit)
        })
    }
}
