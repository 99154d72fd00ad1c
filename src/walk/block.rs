//! Consecutive pairs, ready for the kernels.

use super::reader::expected_lanes;
use super::{Buffer, Job};
use crate::data::read_code;
use crate::format::Format;
use crate::kernel::codes::differing;
use crate::kernel::grid::Grid;
use crate::kernel::pairs::LanePairs;
use crate::kernel::set_aside::{blank, outside};
use crate::outcome::{Fault, IndexedPair};
use crate::rule::reference::Pair;
use crate::simd::{Cpu, Lane, PairSet};
use core::ops::Range;

pub(crate) struct Block<'a, L: Lane> {
    pub range: Range<usize>,
    /// With the expected values saturated, if the tolerance asks for it.
    pub lanes: LanePairs<'a, L>,
    /// The pairs that exist and are not masked out.
    pub selected: &'a PairSet,
    pub cpu: Cpu,
    /// Whether all the lanes are selected.
    pub(super) is_whole: bool,
    pub(super) job: &'a Job<'a>,
    pub(super) codes: [&'a [u8]; 2],
}

impl<'a, L: Lane> Block<'a, L> {
    /// The index in its stream of the pair at `offset` from the block's start.
    #[inline]
    pub fn index(&self, offset: usize) -> u64 {
        self.job.index(self.range.start + offset)
    }

    #[cfg_attr(not(ulpcmp_compact), inline)]
    #[cfg_attr(ulpcmp_compact, inline(never))]
    pub fn pair_at(&self, offset: usize) -> Result<IndexedPair, Fault> {
        let formats = self.job.formats();
        let expected = read_code(self.codes[0], formats.expected.width(), offset)?;
        let actual = read_code(self.codes[1], formats.actual.width(), offset)?;
        Ok(IndexedPair {
            index: self.index(offset),
            codes: Pair { expected, actual },
        })
    }

    /// The pair with the lowest index among `pairs`, which must not be empty.
    pub(super) fn first_of(&self, pairs: &PairSet) -> Result<IndexedPair, Fault> {
        let offset = match self.job.order() {
            Some(order) => order.first_of(self.range.start, pairs),
            None => pairs.offsets().next(),
        };
        self.pair_at(offset.ok_or(Fault)?)
    }

    /// The same pairs in a job with another tolerance, which may saturate differently.
    pub(super) fn in_job(
        &self,
        job: &'a Job<'a>,
        buffer: &'a mut Buffer<L::Code>,
    ) -> Result<Self, Fault> {
        let actual = self.lanes.actual;
        let expected = expected_lanes::<L>(job, self.cpu, self.codes[0], actual, buffer)?;
        Ok(Self {
            range: self.range.clone(),
            lanes: LanePairs { expected, actual },
            job,
            ..*self
        })
    }

    /// Whether `pairs` has every lane of the block.
    #[inline]
    pub(super) fn is_covered_by(&self, pairs: &PairSet) -> bool {
        (self.is_whole && core::ptr::eq(pairs, self.selected))
            || (*PairSet::whole_groups(self.lanes.actual.len()) - *pairs).is_empty()
    }

    /// The pairs whose bit patterns differ. The two formats must be the same.
    pub(super) fn differing(&self) -> PairSet {
        differing(
            self.cpu,
            self.job.formats().actual.width(),
            self.codes[0],
            self.codes[1],
        )
    }

    /// Those of `open` that the predicate excuses.
    #[inline]
    pub(super) fn excused(&self, open: &PairSet) -> Result<Option<PairSet>, Fault> {
        let excused = self
            .job
            .data
            .excuse
            .map(|_| open.filter(|offset| Ok(self.job.excuses(&self.pair_at(offset)?))));
        excused.transpose()
    }

    /// Those of `open` that are too large for lanes to hold or to count as integers, if there are any.
    #[cfg_attr(not(ulpcmp_compact), inline)]
    #[cfg_attr(ulpcmp_compact, inline(never))]
    pub(super) fn beyond_lanes(&self, open: &PairSet) -> Option<PairSet> {
        let formats = self.job.formats();
        let fits = |format: &Format| format.is_integer() && format.bits < 64;
        let counts_integers =
            formats.actual.is_integer() && !(fits(formats.expected) && fits(formats.actual));
        if !counts_integers && !formats.expected.is_wide_integer() {
            return None;
        }
        let large = outside(self.cpu, self.lanes, open, 0, Grid::integer_limit::<L>())?;
        // Equal integers stay equal however they are rounded.
        Some(if formats.are_same() {
            large & self.differing()
        } else {
            large
        })
    }
}

/// Room for a copy of a block with some of its pairs zeroed.
pub(crate) struct Blanked<L: Lane>(pub(super) [Buffer<L::Code>; 2]);

impl<L: Lane> Blanked<L> {
    #[inline(always)]
    pub fn new() -> Self {
        Self([Buffer::new(), Buffer::new()])
    }

    /// The block's lanes, with zeros on both sides of each pair that is not in `keep`; and how many are.
    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    #[cfg_attr(ulpcmp_compact, inline(never))]
    pub fn only<'a>(&'a mut self, block: &Block<'a, L>, keep: &PairSet) -> (LanePairs<'a, L>, u32) {
        if block.is_covered_by(keep) {
            return (block.lanes, block.range.len() as u32);
        }
        self.copy(keep, block.cpu, block.lanes)
    }

    /// As [`only`](Self::only), for any lanes.
    #[inline(always)]
    pub fn copy(
        &mut self,
        keep: &PairSet,
        cpu: Cpu,
        lanes: LanePairs<L>,
    ) -> (LanePairs<'_, L>, u32) {
        let [expected, actual] = self
            .0
            .each_mut()
            .map(|buffer| buffer.groups_like(lanes.actual));
        let kept = blank(cpu, lanes, keep, expected, actual);
        (LanePairs { expected, actual }, kept)
    }
}
