//! Cutting a job into blocks of lanes. Every walk and every preset reads its pairs here.

use super::{Block, Job};
use crate::data::{PairSet, Source, copy, window};
use crate::error::Fault;
use crate::kernel::convert::{Widen, saturate};
use crate::kernel::pairs::{Group, LanePairs};
use crate::kernel::plan::limits;
use crate::simd::{Code, Cpu, Lane};
use crate::tolerance::Flag;
use crate::tuning::{BLOCK, GROUP, GROUPS};
use core::ops::Range;

#[cfg_attr(not(ulpcmp_compact), repr(align(64)))]
struct Aligned<C>([[C; GROUP]; GROUPS]);

/// Room for a block of codes. It costs no time until it is used.
pub(crate) struct Buffer<C>(Option<Aligned<C>>);

impl<C: Code> Buffer<C> {
    #[inline(always)]
    pub fn new() -> Self {
        Self(None)
    }

    /// Room for as many groups as `like` has, which is a side of a block.
    #[inline]
    pub fn groups_like<T>(&mut self, like: &[T]) -> &mut [[C; GROUP]] {
        debug_assert!(like.len() <= GROUPS);
        self.groups(like.len())
    }

    /// Room for `count` groups, or for a whole block.
    #[inline]
    pub fn groups(&mut self, count: usize) -> &mut [[C; GROUP]] {
        &mut self.all()[..count.min(GROUPS)]
    }

    #[inline]
    fn all(&mut self) -> &mut [[C; GROUP]; GROUPS] {
        #[cold]
        fn clear<C: Code>(room: &mut Option<Aligned<C>>) -> &mut Aligned<C> {
            room.insert(Aligned([[C::ZERO; GROUP]; GROUPS]))
        }

        match self.0 {
            Some(ref mut groups) => &mut groups.0,
            ref mut unused => &mut clear(unused).0,
        }
    }

    #[inline]
    fn bytes(&mut self, len: usize) -> Result<&mut [u8], Fault> {
        C::flatten_mut(self.all().as_flattened_mut())
            .get_mut(..len)
            .ok_or(Fault)
    }

    /// The codes of `range`, padded to whole groups with arbitrary valid codes.
    /// `in_place` is what the source has from the start of the range.
    #[inline]
    pub(super) fn codes<'a>(
        &'a mut self,
        source: &Source,
        in_place: &'a [u8],
        range: &Range<usize>,
    ) -> Result<&'a [u8], Fault> {
        let padded = range.len().next_multiple_of(GROUP) * source.format.width();
        window(in_place, 0, padded).or_else(|_| self.gather(source, range, padded))
    }

    pub(super) fn gather(
        &mut self,
        source: &Source,
        range: &Range<usize>,
        padded: usize,
    ) -> Result<&[u8], Fault> {
        let bytes = self.bytes(padded)?;
        source.gather(
            range.start,
            bytes
                .get_mut(..range.len() * source.format.width())
                .ok_or(Fault)?,
        )?;
        Ok(bytes)
    }

    /// `codes` as exactly `groups` groups of lanes, decoded into this buffer if they need to be.
    #[inline]
    fn lanes<'a>(
        &'a mut self,
        cpu: Cpu,
        codes: &'a [u8],
        widen: Option<Widen>,
        groups: usize,
    ) -> Result<&'a [[C; GROUP]], Fault> {
        match widen {
            None if codes.len() == groups * size_of::<[C; GROUP]>() => {
                Ok(C::split(codes).as_chunks().0)
            }
            None => Err(Fault),
            Some(widen) => self.decode(cpu, codes, widen, groups).map(|lanes| &*lanes),
        }
    }

    #[inline]
    fn decode(
        &mut self,
        cpu: Cpu,
        codes: &[u8],
        widen: Widen,
        groups: usize,
    ) -> Result<&mut [[C; GROUP]], Fault> {
        let lanes = self.bytes(groups * size_of::<[C; GROUP]>())?;
        widen(cpu, codes, lanes)?;
        Ok(C::split_mut(lanes).as_chunks_mut().0)
    }
}

/// Reads one array a block at a time. `C` must be as wide as its codes.
pub(crate) struct SideReader<L: Lane, C = [u8; 8]> {
    codes: Buffer<C>,
    lanes: Buffer<L::Code>,
}

impl<L: Lane, C: Code> SideReader<L, C> {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            codes: Buffer::new(),
            lanes: Buffer::new(),
        }
    }

    /// The lanes of a further array, such as bounds, that go with the block at `range`.
    pub fn beside<'a>(
        &'a mut self,
        cpu: Cpu,
        source: &Source<'a>,
        widen: Option<Widen>,
        range: &Range<usize>,
    ) -> Result<&'a [Group<L>], Fault> {
        let codes = self
            .codes
            .codes(source, source.in_place(range.start).0, range)?;
        self.lanes
            .lanes(cpu, codes, widen, range.len().div_ceil(GROUP))
    }
}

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
