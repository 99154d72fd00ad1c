//! Keeping track of a report's peaks during a walk.
//!
//! The kernels only find *where* each peak is; its value always comes from the reference. To keep
//! a rising error cheap, only the block with the largest value so far is noted, and it is searched
//! once at the end. A rearranged job has it searched at once, since there a later tie may win.

use super::{Block, Job, Reader};
use crate::kernel::grid::Grid;
use crate::kernel::peaks::find;
use crate::outcome::{Fault, Metric, RawPeak, Tally};
use crate::simd::{Lane, PairSet};
use crate::tuning::PEAKS_IN_ORDER;
use core::ops::Range;

/// What has a peak: each metric, by its number, and then the difference of a failure.
pub(super) const WORST: usize = Metric::COUNT;

fn peak_of(tally: &Tally, kind: usize) -> &RawPeak {
    tally.peaks.get(kind).unwrap_or(&tally.worst)
}

fn metric_of(kind: usize) -> Metric {
    Metric::ALL.get(kind).copied().unwrap_or(Metric::Abs)
}

/// A tally's peak as the bits of a lane. It is rounded as lanes round, so only its range can differ.
#[inline]
pub(super) fn value_in<L: Lane>(tally: &Tally, kind: usize) -> Option<u64> {
    let (value, _) = peak_of(tally, kind).get()?;
    Some(match metric_of(kind) {
        Metric::Steps => value.min(L::ALL_ONES),
        _ => L::nearest(f64::from_bits(value)),
    })
}

/// Whether a pair from `position` on could take a peak by equalling it.
///
/// A rearranged report starts with the peaks of its first pairs in order, so their ties are settled.
/// It does not start with their worst failure.
#[inline]
pub(super) fn tie_may_win(job: &Job, tally: &Tally, kind: usize, position: usize) -> bool {
    job.order()
        .zip(peak_of(tally, kind).get())
        .is_some_and(|(order, (_, entry))| {
            let index = entry.pair.index.saturating_sub(job.first_index) as usize;
            (kind == WORST || index >= PEAKS_IN_ORDER) && order.indices.least_from(position) < index
        })
}

pub(super) struct Leaders {
    /// The largest of each kind so far.
    pub values: [Option<u64>; WORST + 1],
    /// The block that has it, and the pairs to search. The range is empty if the tally has it already.
    blocks: [(Range<usize>, PairSet); WORST + 1],
}

impl Leaders {
    #[inline]
    pub fn new<L: Lane>(tally: &Tally) -> Self {
        Self {
            values: core::array::from_fn(|kind| value_in::<L>(tally, kind)),
            blocks: Default::default(),
        }
    }

    /// Whether a block with this `value` may hold the peak.
    #[inline]
    pub fn wants<L: Lane>(
        &self,
        tally: &Tally,
        kind: usize,
        value: Option<u64>,
        block: &Block<L>,
    ) -> bool {
        self.values.get(kind).is_some_and(|&best| {
            value > best
                || (value == best
                    && value.is_some()
                    && tie_may_win(block.job, tally, kind, block.range.start))
        })
    }

    /// Takes the largest `value` of a kind among the `candidates` of a block.
    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    pub fn offer<L: Lane>(
        &mut self,
        tally: &mut Tally,
        kind: usize,
        value: Option<u64>,
        block: &Block<L>,
        candidates: &PairSet,
    ) -> Result<(), Fault> {
        // A relative error of zero may stand for a block in which every `e` is zero.
        let is_void = || {
            kind == Metric::Rel as usize
                && value == Some(0)
                && search(block, candidates, kind, 0).is_empty()
        };
        let (true, Some(value)) = (self.wants(tally, kind, value, block) && !is_void(), value)
        else {
            return Ok(());
        };
        *self.values.get_mut(kind).ok_or(Fault)? = Some(value);
        if block.job.order().is_some() {
            return enter(tally, kind, value, block, candidates);
        }
        *self.blocks.get_mut(kind).ok_or(Fault)? = (block.range.clone(), *candidates);
        Ok(())
    }

    /// Reads each leading block again, and enters its peak in the tally.
    #[cfg_attr(ulpcmp_compact, inline(never))]
    pub fn finish<L: Lane>(&self, tally: &mut Tally, reader: &mut Reader<L>) -> Result<(), Fault> {
        for (kind, (value, (range, candidates))) in self.values.iter().zip(&self.blocks).enumerate()
        {
            reader.rest = range.clone();
            if let Some(block) = &reader.next_block()? {
                enter(tally, kind, value.ok_or(Fault)?, block, candidates)?;
            }
        }
        Ok(())
    }
}

/// Some of the `candidates` that have this `value`, the one with the lowest index among them.
fn search<L: Lane>(block: &Block<L>, candidates: &PairSet, kind: usize, value: u64) -> PairSet {
    let (grid, first_only) = (
        Grid::new::<L>(block.job.formats().actual),
        block.job.order().is_none(),
    );
    find(
        block.cpu,
        &grid,
        block.lanes,
        candidates,
        (metric_of(kind), value),
        first_only,
    )
}

fn enter<L: Lane>(
    tally: &mut Tally,
    kind: usize,
    value: u64,
    block: &Block<L>,
    candidates: &PairSet,
) -> Result<(), Fault> {
    let pair = &block.first_of(&search(block, candidates, kind, value))?;
    let rank = tally.measure(block.job.formats(), pair, block.job.settle(pair));
    if kind == WORST {
        tally.worst.offer(rank, pair);
    }
    Ok(())
}
