//! Cutting a job into blocks of lanes.

use super::Job;
use crate::data::{GROUP, Source, Word, copy, low_bits, read_code, window};
use crate::kernel::codes::differing;
use crate::kernel::convert::{Widen, saturate};
use crate::kernel::grid::Grid;
use crate::kernel::pair_set::{BLOCK, GROUPS, NONE, Words, both, whole_groups};
use crate::kernel::pairs::{Group, LanePairs};
use crate::kernel::plan::nearest;
use crate::kernel::set_aside::{blank, outside};
use crate::outcome::IndexedPair;
use crate::reference::Pair;
use crate::simd::{Code, Cpu, Lane};
use crate::tolerance::Flag;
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

    #[inline]
    pub fn groups(&mut self, count: usize) -> &mut [[C; GROUP]] {
        let groups = match self.0 {
            Some(ref mut groups) => groups,
            ref mut unused => Self::clear(unused),
        };
        groups.0.get_mut(..count).unwrap_or_default()
    }

    #[cold]
    fn clear(room: &mut Option<Aligned<C>>) -> &mut Aligned<C> {
        room.insert(Aligned([[C::ZERO; GROUP]; GROUPS]))
    }

    #[inline]
    fn bytes(&mut self, groups: usize) -> &mut [u8] {
        C::flatten_mut(self.groups(groups).as_flattened_mut())
    }

    /// The codes of `range`, padded to whole groups with arbitrary valid codes.
    /// `in_place` is what the source has from the start of the range.
    #[inline]
    pub fn codes<'a>(
        &'a mut self,
        source: &Source<'a>,
        in_place: &'a [u8],
        range: &Range<usize>,
    ) -> &'a [u8] {
        let padded = range.len().next_multiple_of(GROUP) * source.width;
        in_place
            .get(..padded)
            .unwrap_or_else(|| window(self.gather(source, range), 0, padded))
    }

    fn gather(&mut self, source: &Source, range: &Range<usize>) -> &[u8] {
        let bytes = self.bytes(range.len().div_ceil(GROUP));
        source.gather(
            range.start,
            bytes
                .get_mut(..range.len() * source.width)
                .unwrap_or_default(),
        );
        bytes
    }

    /// `groups` groups of `codes` as lanes, decoded into this buffer if they need to be.
    #[inline]
    pub fn lanes<'a>(
        &'a mut self,
        cpu: Cpu,
        codes: &'a [u8],
        widen: Option<Widen>,
        groups: usize,
    ) -> &'a [[C; GROUP]] {
        match widen {
            None => C::split(codes).as_chunks().0,
            Some(widen) => {
                widen(cpu, codes, self.bytes(groups));
                self.groups(groups)
            }
        }
    }
}

/// The buffers from which blocks borrow, for the expected and the actual side.
/// `C` must be as wide as the codes of both.
pub(crate) struct Stage<L: Lane, C = <L as Lane>::Code> {
    codes: [Buffer<C>; 2],
    lanes: [Buffer<L::Code>; 2],
    selected: Words,
}

/// Consecutive pairs, ready for the kernels.
pub(crate) struct Block<'a, L: Lane> {
    pub range: Range<usize>,
    /// With the expected values saturated, if the tolerance asks for it.
    pub lanes: LanePairs<'a, L>,
    /// The pairs that exist and are not masked out.
    pub selected: &'a Words,
    /// Whether those are all of its lanes.
    is_whole: bool,
    job: &'a Job<'a>,
    codes: [&'a [u8]; 2],
}

impl<L: Lane, C: Code> Stage<L, C> {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            codes: [Buffer::new(), Buffer::new()],
            lanes: [Buffer::new(), Buffer::new()],
            selected: NONE,
        }
    }

    /// The first block of a range that is not empty. Given a block's range, it returns that block again.
    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    pub fn load<'a>(&'a mut self, job: &'a Job<'a>, cpu: Cpu, range: Range<usize>) -> Block<'a, L> {
        let (start, data) = (range.start, job.data);
        let ((place_e, row_e), (place_a, row_a)) =
            (data.expected.in_place(start), data.actual.in_place(start));
        // A block ends where a long row does, and a last part of a group goes alone: so little is copied.
        let end_of = |row| if row == 0 { BLOCK } else { row };
        let mut len = range.len().min(BLOCK).min(end_of(row_e)).min(end_of(row_a));
        if len > GROUP {
            len -= len % GROUP;
        }
        let (range, groups) = (start..start + len, len.div_ceil(GROUP));

        let ([codes_e, codes_a], [lanes_e, lanes_a]) = (&mut self.codes, &mut self.lanes);
        let codes = [
            codes_e.codes(&data.expected, place_e, &range),
            codes_a.codes(&data.actual, place_a, &range),
        ];
        let actual = lanes_a.lanes(cpu, codes[1], job.route.widen[1], groups);
        let expected = match job.tolerance.has(Flag::Saturating) {
            true => saturated::<L>(job, cpu, codes[0], actual, lanes_e),
            false => lanes_e.lanes(cpu, codes[0], job.route.widen[0], groups),
        };

        let is_whole = data.mask.is_none() && len >= GROUP;
        let mut selected = whole_groups(groups);
        if !is_whole {
            self.selected = *selected;
            if let Some(mask) = &data.mask {
                mask.read(start, self.selected.get_mut(..groups).unwrap_or_default());
            }
            self.selected[0] &= low_bits(len);
            selected = &self.selected;
        }
        Block {
            range,
            lanes: LanePairs { expected, actual },
            selected,
            is_whole,
            job,
            codes,
        }
    }
}

/// The leading whole groups of `range`, if there are any that are lanes just as they lie in memory.
#[inline]
pub(super) fn ready_lanes<'a, L: Lane>(
    job: &Job<'a>,
    range: Range<usize>,
) -> Option<LanePairs<'a, L>> {
    let (data, [widen_e, widen_a]) = (job.data, job.route.widen);
    if widen_e.is_some()
        || widen_a.is_some()
        || data.mask.is_some()
        || job.tolerance.has(Flag::Saturating)
    {
        return None;
    }
    let groups_of =
        |source: &Source<'a>| L::Code::split(source.in_place(range.start).0).as_chunks().0;
    let (expected, actual) = (groups_of(&data.expected), groups_of(&data.actual));
    let groups = expected.len().min(actual.len()).min(range.len() / GROUP);
    (groups > 0).then(|| LanePairs {
        expected: window(expected, 0, groups),
        actual: window(actual, 0, groups),
    })
}

/// The lanes of the expected `codes`, clamped to the actual type's finite range.
fn saturated<'a, L: Lane>(
    job: &Job,
    cpu: Cpu,
    codes: &[u8],
    actual: &[Group<L>],
    buffer: &'a mut Buffer<L::Code>,
) -> &'a [Group<L>] {
    let widen: Widen = job.route.widen[0].unwrap_or(|_, codes, lanes| copy(lanes, codes));
    widen(cpu, codes, buffer.bytes(actual.len()));
    let (format, expected) = (job.formats().actual, buffer.groups(actual.len()));
    saturate::<L>(
        cpu,
        expected,
        actual,
        nearest::<L>(format.limit(true)),
        nearest::<L>(format.limit(false)),
    );
    expected
}

impl<L: Lane> Block<'_, L> {
    /// The index in its stream of the pair at `offset` from the block's start.
    #[inline]
    pub fn index(&self, offset: usize) -> u64 {
        self.job.origin + (self.range.start + offset) as u64
    }

    #[inline]
    pub fn found(&self, offset: usize) -> IndexedPair {
        let expected = read_code(self.codes[0], self.job.data.expected.width, offset);
        let actual = read_code(self.codes[1], self.job.data.actual.width, offset);
        IndexedPair {
            index: self.index(offset),
            pair: Pair { expected, actual },
        }
    }

    /// Whether `words` has every lane of the block, so that nothing needs to be blanked.
    #[inline]
    pub fn is_covered_by(&self, words: &Words) -> bool {
        (self.is_whole && core::ptr::eq(words, self.selected))
            || words
                .iter()
                .take(self.lanes.actual.len())
                .all(|&word| word == Word::MAX)
    }

    /// The selected pairs whose bit patterns differ. The two formats must be the same.
    pub fn differing(&self) -> Words {
        both(
            &differing(self.job.data.actual.width, self.codes[0], self.codes[1]),
            self.selected,
        )
    }

    /// The selected pairs that are too large for lanes to count in integer steps, if there are any.
    #[inline]
    pub fn beyond_lanes(&self, cpu: Cpu) -> Option<Words> {
        let formats = self.job.formats();
        if !formats.actual.is_integer() || (formats.same && formats.actual.bits < 64) {
            return None;
        }
        let large = outside(
            cpu,
            self.lanes,
            self.selected,
            0,
            Grid::integer_limit::<L>(),
        )?;
        // Equal integers stay equal however they are rounded.
        Some(if formats.same {
            both(&large, &self.differing())
        } else {
            large
        })
    }
}

/// Room for a copy of a block with some of its pairs zeroed.
pub(super) struct Blanked<L: Lane>([Buffer<L::Code>; 2]);

impl<L: Lane> Blanked<L> {
    #[inline(always)]
    pub fn new() -> Self {
        Self([Buffer::new(), Buffer::new()])
    }

    /// The block's lanes, with zeros on both sides of each pair that is not in `keep`; and how many are.
    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    pub fn only<'a>(
        &'a mut self,
        cpu: Cpu,
        block: &Block<'a, L>,
        keep: &Words,
    ) -> (LanePairs<'a, L>, u32) {
        if block.is_covered_by(keep) {
            return (block.lanes, block.range.len() as u32);
        }
        let (groups, [expected, actual]) = (block.lanes.actual.len(), &mut self.0);
        let (expected, actual) = (expected.groups(groups), actual.groups(groups));
        let kept = blank(cpu, block.lanes, keep, expected, actual);
        (LanePairs { expected, actual }, kept)
    }
}
