//! Filling in a report on compound pairs.

use super::{Job, Sorter, Stager, next_block};
use crate::data::PairSet;
use crate::error::Fault;
use crate::kernel::compound::sort::Sorted;
use crate::kernel::compound::{Measurable, Needs, write};
use crate::outcome::{Failures, Metric, RawPeak, Tally};
use crate::reference::Assessed;
use crate::simd::{Code, Cpu, Lane};
use crate::tolerance::Tolerance;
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
    let (mut stager, mut sorter) = (S::new(), Sorter::<L>::new(job));
    while let Some(block) = &next_block(&mut range) {
        let (staged, open) = (job.staged(&mut stager, block)?, job.selected(block)?);
        let Sorted {
            mut failed,
            deferred,
            zeros,
            peaks,
        } = sorter.sort::<true>(staged, block, &open)?;
        let decided = open - deferred;
        tally.compared += decided.len();
        tally.zeros += zeros;

        // A predicate may excuse any failure, so then the kernel cannot tell which is the worst.
        let mut unranked = PairSet::EMPTY;
        if job.data.excuse.is_some() {
            unranked = core::mem::take(&mut failed);
        }
        if let Some((cpu, pairs)) = staged {
            let search = Search {
                job,
                cpu,
                pairs,
                needs: &sorter.bounds.needs,
                block,
            };
            for ((peak, metric), bits) in tally.peaks.iter_mut().zip(Metric::ALL).zip(peaks) {
                if metric != Metric::UlpError || search.needs.ulp_error {
                    search.offer(peak, metric, bits, &decided)?;
                }
            }
            search.offer(&mut tally.worst, Metric::Abs, peaks[Metric::COUNT], &failed)?;
        }
        let mut one_by_one = |pairs: PairSet, counts| {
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
        failed = failed | one_by_one(deferred, true)? | one_by_one(unranked, false)?;
        if !failed.is_empty() {
            add_all(job, block.start, &failed, &mut tally.failures)?;
            if let Some(limit) = limit {
                let beyond = beyond_limit(job, limit, staged, block, (&failed, &deferred))?;
                add_all(job, block.start, &beyond, &mut tally.beyond_limit)?;
            }
        }
    }
    Ok(())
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

/// Those of `failed` that no budget with this `limit` covers. Only `deferred` pairs may not be finite.
#[inline(never)]
fn beyond_limit<L: Lane>(
    job: &Job,
    limit: &Tolerance,
    staged: Option<(Cpu, impl Measurable<L>)>,
    block: &Range<usize>,
    (failed, deferred): (&PairSet, &PairSet),
) -> Result<PairSet, Fault> {
    let non_finite = (*failed & *deferred).filter(|offset| {
        let pair = job.assess(&job.entry_at(block.start + offset)?);
        Ok(matches!(pair, Assessed::NonFinite { .. }))
    })?;
    let beyond =
        Sorter::<L>::new(&job.held_to(limit)).failing(staged, block, &(*failed - non_finite))?;
    Ok(non_finite | beyond)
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
    pairs: P,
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
        let values = values.as_flattened();
        candidates
            .offsets()
            .find(|&offset| values.get(offset).is_some_and(|value| value.bits() == bits))
    }
}
