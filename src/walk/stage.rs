//! Cutting a job into blocks of lanes.

use super::Job;
use crate::data::{GROUP, Source, Word, copy, low_bits, read_code, window};
use crate::kernel::bound::nearest;
use crate::kernel::census::{blank, outside};
use crate::kernel::codes::differing;
use crate::kernel::convert::{Widen, saturate};
use crate::kernel::grid::Grid;
use crate::kernel::pairs::{BLOCK, GROUPS, Group, Lanes, Words};
use crate::outcome::Found;
use crate::reference::Pair;
use crate::simd::{Code, Cpu, Lane};
use crate::tolerance::Part;
use core::ops::Range;

#[cfg_attr(not(target_os = "none"), repr(align(64)))]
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
        let groups = &mut self
            .0
            .get_or_insert_with(|| Aligned([[C::ZERO; GROUP]; GROUPS]))
            .0;
        groups.get_mut(..count).unwrap_or_default()
    }

    #[inline]
    fn bytes(&mut self, groups: usize) -> &mut [u8] {
        C::flatten_mut(self.groups(groups).as_flattened_mut())
    }

    /// The codes of `range`, padded to whole groups with arbitrary valid codes.
    #[inline]
    pub fn codes<'a>(&'a mut self, source: &Source<'a>, range: &Range<usize>) -> &'a [u8] {
        let groups = range.len().div_ceil(GROUP);
        let padded = groups * GROUP * source.width;
        match source.in_place(range.start).0.get(..padded) {
            Some(codes) => codes,
            None => {
                let bytes = self.bytes(groups);
                source.gather(
                    range.start,
                    bytes
                        .get_mut(..range.len() * source.width)
                        .unwrap_or_default(),
                );
                window(bytes, 0, padded)
            }
        }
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
pub(crate) struct Stage<L: Lane> {
    codes: [Buffer<L::Code>; 2],
    lanes: [Buffer<L::Code>; 2],
}

/// Consecutive pairs, ready for the kernels.
pub(crate) struct Block<'a, L: Lane> {
    pub range: Range<usize>,
    /// With the expected values saturated, if the tolerance asks for it.
    pub lanes: Lanes<'a, L>,
    /// The pairs that exist and are not masked out.
    pub selected: Words,
    job: &'a Job<'a>,
    codes: [&'a [u8]; 2],
}

impl<L: Lane> Stage<L> {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            codes: [Buffer::new(), Buffer::new()],
            lanes: [Buffer::new(), Buffer::new()],
        }
    }

    /// The first block of a range that is not empty. Given a block's range, it returns that block again.
    pub fn load<'a>(&'a mut self, job: &'a Job<'a>, cpu: Cpu, range: Range<usize>) -> Block<'a, L> {
        let (start, data) = (range.start, job.data);
        let mut len = range.len().min(BLOCK);
        // A block ends where a long row does, and a last part of a group goes alone: so little is copied.
        for source in [&data.expected, &data.actual] {
            if let row @ 1.. = source.in_place(start).1 {
                len = len.min(row);
            }
        }
        if len > GROUP {
            len -= len % GROUP;
        }
        let (range, groups) = (start..start + len, len.div_ceil(GROUP));

        let ([codes_e, codes_a], [lanes_e, lanes_a]) = (&mut self.codes, &mut self.lanes);
        let codes = [
            codes_e.codes(&data.expected, &range),
            codes_a.codes(&data.actual, &range),
        ];
        let actual = lanes_a.lanes(cpu, codes[1], job.route.widen[1], groups);
        let expected = if job.tolerance.has(Part::Saturating) {
            let widen: Widen = job.route.widen[0].unwrap_or(|_, codes, lanes| copy(lanes, codes));
            widen(cpu, codes[0], lanes_e.bytes(groups));
            let (format, expected) = (job.formats().actual, lanes_e.groups(groups));
            saturate::<L>(
                cpu,
                expected,
                actual,
                nearest::<L>(format.limit(true)),
                nearest::<L>(format.limit(false)),
            );
            expected
        } else {
            lanes_e.lanes(cpu, codes[0], job.route.widen[0], groups)
        };

        let mut selected = Words::default();
        let words = selected.get_mut(..groups).unwrap_or_default();
        match &data.mask {
            Some(mask) => mask.read(start, words),
            None => words.fill(Word::MAX),
        }
        selected[0] &= low_bits(len);
        Block {
            range,
            lanes: Lanes { expected, actual },
            selected,
            job,
            codes,
        }
    }
}

impl<L: Lane> Block<'_, L> {
    /// The pair at `offset` from the block's start.
    #[inline]
    pub fn found(&self, offset: usize) -> Found {
        let expected = read_code(self.codes[0], self.job.data.expected.width, offset);
        let actual = read_code(self.codes[1], self.job.data.actual.width, offset);
        Found {
            index: self.job.origin + (self.range.start + offset) as u64,
            pair: Pair { expected, actual },
        }
    }

    /// Whether `words` has every lane of the block, so that nothing needs to be blanked.
    #[inline]
    pub fn is_covered_by(&self, words: &Words) -> bool {
        words
            .iter()
            .take(self.lanes.actual.len())
            .fold(Word::MAX, |all, word| all & word)
            == Word::MAX
    }

    /// The selected pairs whose bit patterns differ. The two formats must be the same.
    pub fn differing(&self) -> Words {
        both(
            &differing(self.job.data.actual.width, self.codes[0], self.codes[1]),
            &self.selected,
        )
    }

    /// The selected pairs that are too large for lanes to count in integer steps.
    #[inline]
    pub fn beyond_lanes(&self, cpu: Cpu) -> Words {
        let formats = self.job.formats();
        if !formats.actual.is_integer() || (formats.same && formats.actual.bits < 64) {
            return Words::default();
        }
        // Equal integers stay equal however they are rounded.
        let candidates = if formats.same {
            self.differing()
        } else {
            self.selected
        };
        outside(cpu, self.lanes, &candidates, 0, Grid::integer_limit::<L>())
    }
}

/// Room for a copy of a block with some of its pairs zeroed.
pub(super) struct Blanked<L: Lane>([Buffer<L::Code>; 2]);

impl<L: Lane> Blanked<L> {
    #[inline(always)]
    pub fn new() -> Self {
        Self([Buffer::new(), Buffer::new()])
    }

    /// The block's lanes, with zeros on both sides of each pair that is not in `keep`.
    pub fn only<'a>(&'a mut self, cpu: Cpu, block: &Block<'a, L>, keep: &Words) -> Lanes<'a, L> {
        if block.is_covered_by(keep) {
            return block.lanes;
        }
        let (groups, [expected, actual]) = (block.lanes.actual.len(), &mut self.0);
        let (expected, actual): (&mut [Group<L>], &mut [Group<L>]) =
            (expected.groups(groups), actual.groups(groups));
        blank(cpu, block.lanes, keep, expected, actual);
        Lanes { expected, actual }
    }
}

#[inline]
fn combine(left: &Words, right: &Words, operation: impl Fn(Word, Word) -> Word) -> Words {
    let mut words = *left;
    words
        .iter_mut()
        .zip(right)
        .for_each(|(word, &right)| *word = operation(*word, right));
    words
}

#[inline]
pub(super) fn both(left: &Words, right: &Words) -> Words {
    combine(left, right, |left, right| left & right)
}

#[inline]
pub(super) fn either(left: &Words, right: &Words) -> Words {
    combine(left, right, |left, right| left | right)
}

#[inline]
pub(super) fn without(left: &Words, right: &Words) -> Words {
    combine(left, right, |left, right| left & !right)
}

#[inline]
pub(super) fn any(words: &Words) -> bool {
    words.iter().fold(0, |any, word| any | word) != 0
}

#[inline]
pub(super) fn count(words: &Words) -> u64 {
    words.iter().map(|word| u64::from(word.count_ones())).sum()
}

/// The offsets of a block's set bits, ascending.
#[inline]
pub(crate) fn offsets(words: &Words) -> impl Iterator<Item = usize> {
    let (mut group, mut word) = (0, words[0]);
    core::iter::from_fn(move || {
        while word == 0 {
            group += 1;
            word = *words.get(group)?;
        }
        let bit = word.trailing_zeros() as usize;
        word &= word - 1;
        Some(group * GROUP + bit)
    })
}
