//! Cutting a job into blocks of lanes. Every walk and every preset reads its pairs here.

use super::{Block, Buffer, Job, SideReader};
use crate::data::copy;
use crate::kernel::convert::{Widen, saturate};
use crate::kernel::pairs::{Group, LanePairs};
use crate::kernel::plan::limits;
use crate::outcome::Fault;
use crate::rule::Flag;
use crate::simd::{Code, Cpu, Lane, PairSet, with_default_floats};
use crate::tuning::{BLOCK, GROUP, GROUPS};
use core::ops::Range;

/// Hands out the blocks of a range of a job, in order.
pub(crate) struct Reader<'a, L: Lane, C = <L as Lane>::Code> {
    job: &'a Job<'a>,
    cpu: Cpu,
    /// The positions that are still to come. A walk may move them, to skip pairs or to see some again.
    pub(super) rest: Range<usize>,
    sides: [SideReader<L, C>; 2],
    selected: PairSet,
}

impl<'a, L: Lane, C: Code> Reader<'a, L, C> {
    #[inline(always)]
    pub fn new(job: &'a Job<'a>, cpu: Cpu, range: Range<usize>) -> Self {
        Self {
            job,
            cpu,
            rest: range,
            sides: [SideReader::new(), SideReader::new()],
            selected: PairSet::EMPTY,
        }
    }

    /// The next block, which is never empty, and has a lane on each side for every one of its pairs.
    /// If `rest` is the range of an earlier block, this is that block again.
    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    pub fn next_block(&mut self) -> Result<Option<Block<'_, L>>, Fault> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        let (job, cpu, start, data) = (self.job, self.cpu, self.rest.start, self.job.data);
        let (in_place_e, row_e) = data.expected.in_place(start);
        let (in_place_a, row_a) = data.actual.in_place(start);
        // To copy little, a block ends where a row that is read in place does, and a last part of a
        // group is a block of its own.
        let end_of = |row| if row == 0 { BLOCK } else { row };
        let mut len = self
            .rest
            .len()
            .min(BLOCK)
            .min(end_of(row_e))
            .min(end_of(row_a));
        if len > GROUP {
            len -= len % GROUP;
        }
        let (range, groups) = (start..start + len, len.div_ceil(GROUP));
        self.rest.start = range.end;

        let [side_e, side_a] = &mut self.sides;
        let codes_e = side_e.codes.codes(&data.expected, in_place_e, &range)?;
        let codes_a = side_a.codes.codes(&data.actual, in_place_a, &range)?;
        let actual = side_a
            .lanes
            .lanes(cpu, codes_a, job.route.widen[1], groups)?;
        let expected = expected_lanes::<L>(job, cpu, codes_e, actual, &mut side_e.lanes)?;

        let is_whole = data.selects_all() && len >= GROUP;
        let selected = if is_whole {
            PairSet::whole_groups(groups)
        } else {
            self.selected = job.selected(&range)?;
            &self.selected
        };
        let lanes = LanePairs { expected, actual };
        Ok(Some(Block {
            range,
            lanes,
            selected,
            is_whole,
            job,
            cpu,
            codes: [codes_e, codes_a],
        }))
    }
}

impl<'a> Job<'a> {
    /// The pairs of `range`, which is at most a block, that are not masked out.
    #[inline]
    pub fn selected(&self, range: &Range<usize>) -> Result<PairSet, Fault> {
        let mut selected = *PairSet::whole_groups(GROUPS);
        if let Some(mask) = &self.data.mask {
            mask.read(
                range.start,
                selected
                    .0
                    .get_mut(..range.len().div_ceil(GROUP))
                    .ok_or(Fault)?,
            );
        }
        if let Some(floor) = &self.data.floor {
            selected = selected - floor.pairs_below(self, range)?;
        }
        Ok(selected & PairSet::first(range.len()))
    }

    /// The number of pairs that are not masked out, up to `most`.
    pub fn count_selected(&self, most: u64) -> Result<u64, Fault> {
        if self.data.selects_all() {
            return Ok(most.min(self.len() as u64));
        }
        let (mut count, mut start) = (0, 0);
        while count < most && start < self.len() {
            let block = start..self.len().min(start + BLOCK);
            count += with_default_floats(|| self.selected(&block))?.len();
            start = block.end;
        }
        Ok(count.min(most))
    }

    /// As [`in_place`](Self::in_place), if those codes are lanes just as they are, and all selected.
    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    pub(super) fn ready(&self, start: usize, most: usize) -> Option<[&'a [u8]; 2]> {
        let is_changed =
            self.route.widen.iter().any(Option::is_some) || self.tolerance.has(Flag::Saturating);
        if is_changed || !self.data.selects_all() {
            return None;
        }
        self.in_place(start, most)
    }

    /// The codes of equally many pairs from `start` on, up to `most`, if both sides have any in place.
    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    pub(super) fn in_place(&self, start: usize, most: usize) -> Option<[&'a [u8]; 2]> {
        let (expected, actual) = (&self.data.expected, &self.data.actual);
        let ((codes_e, row_e), (codes_a, row_a)) =
            (expected.in_place(start), actual.in_place(start));
        let len = row_e.min(row_a).min(most);
        let codes = [
            codes_e.get(..len * expected.format.width())?,
            codes_a.get(..len * actual.format.width())?,
        ];
        (len > 0).then_some(codes)
    }
}

/// The lanes of the expected `codes`, clamped to the actual type's range if the job's tolerance saturates.
#[cfg_attr(not(ulpcmp_compact), inline(always))]
#[cfg_attr(ulpcmp_compact, inline(never))]
pub(super) fn expected_lanes<'a, L: Lane>(
    job: &Job,
    cpu: Cpu,
    codes: &'a [u8],
    actual: &[Group<L>],
    buffer: &'a mut Buffer<L::Code>,
) -> Result<&'a [Group<L>], Fault> {
    match job.tolerance.has(Flag::Saturating) {
        true => saturated::<L>(job, cpu, codes, actual, buffer),
        false => buffer.lanes(cpu, codes, job.route.widen[0], actual.len()),
    }
}

fn saturated<'a, L: Lane>(
    job: &Job,
    cpu: Cpu,
    codes: &[u8],
    actual: &[Group<L>],
    buffer: &'a mut Buffer<L::Code>,
) -> Result<&'a [Group<L>], Fault> {
    let unchanged: Widen = |_, codes, lanes| {
        (codes.len() == lanes.len())
            .then(|| copy(lanes, codes))
            .ok_or(Fault)
    };
    let expected = buffer.decode(
        cpu,
        codes,
        job.route.widen[0].unwrap_or(unchanged),
        actual.len(),
    )?;
    let [least, greatest] = limits::<L>(job.formats().actual);
    saturate::<L>(cpu, expected, actual, least, greatest);
    Ok(expected)
}
