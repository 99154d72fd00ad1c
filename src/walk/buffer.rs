//! Room on the stack for a block of one array, as codes and as lanes.

use crate::data::{Source, window};
use crate::kernel::convert::{Widen, halve};
use crate::kernel::pairs::{Group, LanePairs};
use crate::kernel::set_aside::blank;
use crate::outcome::Fault;
use crate::simd::{Code, Cpu, Lane, PairSet};
use crate::tuning::{GROUP, GROUPS};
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

    /// Room for `count` groups, or for a whole block.
    #[inline]
    pub fn groups(&mut self, count: usize) -> &mut [[C; GROUP]] {
        self.all().get_mut(..count.min(GROUPS)).unwrap_or_default()
    }

    #[inline]
    fn all(&mut self) -> &mut [[C; GROUP]] {
        #[cold]
        #[inline(never)]
        fn clear<C: Code>(room: &mut Option<Aligned<C>>) {
            // A whole constant is written in place, with no copy on the stack.
            *room = const { Some(Aligned([[C::ZERO; GROUP]; GROUPS])) };
        }

        if self.0.is_none() {
            clear(&mut self.0);
        }
        self.0.as_mut().map_or(&mut [], |groups| &mut groups.0)
    }

    #[inline]
    fn bytes(&mut self, len: usize) -> Result<&mut [u8], Fault> {
        C::flatten_mut(self.all().as_flattened_mut())
            .get_mut(..len)
            .ok_or(Fault)
    }

    /// The codes of `range`, padded to whole groups with arbitrary valid codes.
    #[inline]
    pub(super) fn codes<'a>(
        &'a mut self,
        source: &Source<'a>,
        range: &Range<usize>,
    ) -> Result<&'a [u8], Fault> {
        let (in_place, _) = source.in_place(range.start);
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
        let codes = bytes.get_mut(..range.len() * source.format.width());
        source.gather(range.start, codes.ok_or(Fault)?)?;
        Ok(bytes)
    }

    /// `codes` as exactly `groups` groups of lanes, decoded into this buffer if they need to be.
    #[inline]
    pub(super) fn lanes<'a>(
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
    pub(super) fn decode(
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
    pub(super) codes: Buffer<C>,
    pub(super) lanes: Buffer<L::Code>,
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
    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    pub fn beside<'a>(
        &'a mut self,
        cpu: Cpu,
        source: &Source<'a>,
        widen: Option<Widen>,
        range: &Range<usize>,
    ) -> Result<&'a [Group<L>], Fault> {
        let codes = self.codes.codes(source, range)?;
        self.lanes
            .lanes(cpu, codes, widen, range.len().div_ceil(GROUP))
    }
}

/// Room for a copy of both sides of a block.
pub(crate) struct PairBuffer<L: Lane>([Buffer<L::Code>; 2]);

impl<L: Lane> PairBuffer<L> {
    #[inline(always)]
    pub fn new() -> Self {
        Self([Buffer::new(), Buffer::new()])
    }

    #[inline]
    pub fn groups(&mut self, count: usize) -> [&mut [Group<L>]; 2] {
        let [expected, actual] = &mut self.0;
        [expected.groups(count), actual.groups(count)]
    }

    /// The `lanes`, with zeros on both sides of each pair that is not in `keep`.
    #[inline]
    pub fn only<'a>(
        &'a mut self,
        cpu: Cpu,
        lanes: LanePairs<'a, L>,
        keep: &PairSet,
    ) -> LanePairs<'a, L> {
        if keep == PairSet::whole_groups(lanes.actual.len()) {
            return lanes;
        }
        let [expected, actual] = self.groups(lanes.actual.len());
        blank(cpu, lanes, keep, expected, actual);
        LanePairs { expected, actual }
    }

    /// As [`only`](Self::only), with each value halved.
    pub fn halves(&mut self, cpu: Cpu, lanes: LanePairs<L>, keep: &PairSet) -> LanePairs<'_, L> {
        let [expected, actual] = self.groups(lanes.actual.len());
        blank(cpu, lanes, keep, expected, actual);
        halve::<L>(cpu, expected);
        halve::<L>(cpu, actual);
        LanePairs { expected, actual }
    }
}
