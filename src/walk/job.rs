//! A comparison that has been found valid, with its element types erased.

use super::bands::Decoded;
use super::order::Order;
use super::{Data, ElementBounds};
use crate::data::Source;
use crate::format::Formats;
use crate::kernel::convert::Widen;
use crate::kernel::screen::Screen;
use crate::kernel::sum::Sources;
use crate::outcome::{Axes, Context, Cover, Entry, Error, Fault, IndexedPair, Region};
use crate::rule::reference::Pair;
use crate::rule::{Flag, Tolerance};
use crate::simd::{Backend, Cpu, Executor, PairSet};
use crate::tuning::{GROUP, SUITS_CACHES, Word};
use core::ops::Range;

/// It takes no room in a build that has no use for it.
type ForCaches<T> = [Option<T>; SUITS_CACHES as usize];

type ReadEntry = fn(&Job, usize) -> Result<Entry, Fault>;

/// How one pair of types gets into the kernels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Route {
    pub formats: Formats,
    /// For the expected and the actual side; `None` where the codes are lanes already.
    pub widen: [Option<Widen>; 2],
    /// A screen that reads both formats straight from memory.
    pub screen: Option<Screen>,
    /// Reads a compound pair. A pointer, so that a program without those links no code for them.
    pub entry_at: Option<ReadEntry>,
}

/// A comparison that has been found valid. Only [`Job::new`] makes one.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub(super) route: Route,
    pub(super) data: &'a Data<'a>,
    pub(super) tolerance: &'a Tolerance,
    pub(super) bounds: Option<&'a ElementBounds<'a>>,
    pub(super) executor: Executor,
    pub(super) shape: Option<&'a Axes>,
    /// A pointer, so that a program without shapes links no code for boxes.
    pub(super) cover: Cover,
    /// The index of the first pair in its stream.
    pub(super) first_index: u64,
    pub(super) order: ForCaches<&'a Order>,
    pub(super) decoded: ForCaches<&'a Decoded<'a>>,
}

impl<'a> Job<'a> {
    /// A chunk of a stream comes with the index of its first pair, which plus its length must not overflow.
    #[inline(always)]
    pub fn new(
        route: Route,
        data: &'a Data<'a>,
        tolerance: &'a Tolerance,
        backend: Backend,
        place_in_stream: Option<u64>,
    ) -> Result<Self, Error> {
        let executor = backend.executor()?;
        let (expected, actual) = (&data.expected, &data.actual);
        if route.formats != data.formats() {
            return Err(Fault.into());
        }
        if let (Some(expected), Some(actual)) = (expected.shape, actual.shape) {
            expected.require_same_shape(actual)?;
        }
        if expected.len != actual.len {
            return Err(Error::LengthMismatch {
                expected: expected.len,
                actual: actual.len,
            });
        }
        tolerance.validate(&route.formats)?;
        if let Some(mask) = &data.mask {
            mask.validate(expected.len)?;
        }
        if let Some(mask) = &data.value_mask {
            mask.validate(&route.formats)?;
        }
        let shape = expected.shape.or(actual.shape);
        let mut job = Self {
            route,
            data,
            tolerance,
            bounds: data.bounds.as_ref(),
            executor,
            shape,
            cover: expected
                .cover()
                .or(actual.cover())
                .unwrap_or(|_, _, _, _| ()),
            first_index: place_in_stream.unwrap_or(0),
            order: [None; _],
            decoded: [None; _],
        };
        if let Some(bounds) = job.bounds {
            bounds.validate(&job)?;
        }
        // A chunk's shape says nothing about places in its stream.
        job.shape = job.shape.filter(|_| place_in_stream.is_none());
        Ok(job)
    }

    /// Gives plain slices a shape of their length.
    pub fn set_shape(&mut self, shape: &'a Axes) {
        (self.shape, self.cover) = (Some(shape), Region::cover);
    }

    /// The same pairs under another valid tolerance alone, such as a budget's `limit`.
    pub fn held_to(&self, limit: &'a Tolerance) -> Self {
        Self {
            tolerance: limit,
            bounds: None,
            ..*self
        }
    }

    /// Tells the caller that the work goes on. That may unwind.
    #[inline(always)]
    pub fn beat(&self) {
        #[cfg(feature = "std")]
        self.data.heartbeat.inspect(|heartbeat| heartbeat());
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.data.expected.len
    }

    #[inline]
    pub fn data(&self) -> &'a Data<'a> {
        self.data
    }

    #[inline]
    pub fn formats(&self) -> &Formats {
        &self.route.formats
    }

    #[inline]
    pub fn tolerance(&self) -> &'a Tolerance {
        self.tolerance
    }

    #[inline]
    pub fn shape(&self) -> Option<&'a Axes> {
        self.shape
    }

    #[inline]
    pub fn has_bounds(&self) -> bool {
        self.bounds.is_some()
    }

    /// The bound that a pair has of its own, if any were given.
    #[inline]
    pub fn own_bound(&self, position: usize) -> Option<f64> {
        Some(self.bounds?.at(position).to_f64())
    }

    /// `None` for the reference back end.
    #[inline]
    pub fn cpu(&self) -> Option<Cpu> {
        self.executor.cpu()
    }

    /// 2 for complex values, and else 1.
    pub fn parts(&self) -> usize {
        1 + usize::from(self.formats().actual.is_complex())
    }

    pub fn context(&self) -> Context<'a> {
        Context {
            formats: self.route.formats,
            saturating: self.tolerance.has(Flag::Saturating),
            shape: self.shape,
        }
    }

    /// The order of a job that is not walked by rising index.
    #[inline(always)]
    pub(super) fn order(&self) -> Option<&'a Order> {
        *self.order.first()?
    }

    /// The index in its stream of the pair at `position`.
    #[inline]
    pub(super) fn index(&self, position: usize) -> u64 {
        self.first_index
            + self
                .order()
                .map_or(position, |order| order.indices.locate(position).0) as u64
    }

    /// Sums take the pairs in the order of the walk, whatever their indices.
    #[inline]
    pub(super) fn place_in_sums(&self, position: usize) -> u64 {
        self.first_index + position as u64
    }

    /// [`Region::cover`], if there is a shape.
    pub(super) fn cover(&self, region: &mut Region, start: usize, words: &[Word]) {
        if let Some(shape) = self.shape {
            (self.cover)(region, shape, start, words);
        }
    }

    /// The pairs of a block that its mask of bits, if any, leaves in.
    #[inline]
    pub fn under_mask(&self, block: &Range<usize>) -> Result<PairSet, Fault> {
        let mut selected = PairSet::first(block.len());
        if let Some(mask) = &self.data.mask {
            let mut bits = PairSet::EMPTY;
            let words = bits.0.get_mut(..block.len().div_ceil(GROUP));
            mask.read(block.start, words.ok_or(Fault)?);
            selected = selected & bits;
        }
        Ok(selected)
    }

    /// Whether neither mask leaves out a pair. After a fault it stays in, and then reading it meets that fault again.
    pub fn selects(&self, position: usize) -> bool {
        let (by_bits, by_value) = (self.data.mask.as_ref(), self.data.value_mask.as_ref());
        by_bits.is_none_or(|mask| mask.selects(position))
            && by_value.is_none_or(|mask| (mask.leaves_out_at)(mask, self, position) != Ok(true))
    }

    /// A pair of any kind.
    #[inline]
    pub fn entry_at(&self, position: usize) -> Result<Entry, Fault> {
        match self.route.entry_at {
            Some(read) => read(self, position),
            None => self.pair_at(position).map(Entry::from),
        }
    }

    /// A pair of plain values.
    pub fn pair_at(&self, position: usize) -> Result<IndexedPair, Fault> {
        let codes = Pair {
            expected: self.data.expected.code(position)?,
            actual: self.data.actual.code(position)?,
        };
        Ok(IndexedPair {
            index: self.index(position),
            codes,
        })
    }

    #[inline]
    pub(super) fn excuses(&self, entry: &Entry) -> bool {
        self.data
            .excuse
            .is_some_and(|excuse| (excuse.ask)(excuse.predicate, self, entry))
    }

    /// The number and the codes of up to `most` pairs from `start` on, if both sides have any in place.
    #[inline]
    pub(super) fn in_place(&self, start: usize, most: usize) -> Option<(usize, [&'a [u8]; 2])> {
        let (expected, actual) = (&self.data.expected, &self.data.actual);
        let (codes_e, row_e) = expected.in_place(start);
        let (codes_a, row_a) = actual.in_place(start);
        let len = row_e.min(row_a).min(most);
        let codes = [
            codes_e.get(..len * expected.format.width())?,
            codes_a.get(..len * actual.format.width())?,
        ];
        (len > 0).then_some((len, codes))
    }

    #[inline]
    pub(super) fn sources(&self, start: usize) -> Sources<'a> {
        let of = |side: &Source<'a>| {
            (
                if SUITS_CACHES {
                    side.in_place(start).0
                } else {
                    &[]
                },
                side.format.width(),
            )
        };
        [of(&self.data.expected), of(&self.data.actual)]
    }

    /// The lanes of each side from `start` on, if they are those of a band.
    #[inline]
    pub(super) fn decoded_from(&self, start: usize) -> Option<[&'a [u8]; 2]> {
        let Decoded {
            first,
            lanes: [expected, actual],
        } = (*self.decoded.first()?)?;
        let skipped = start.checked_sub(*first)? * size_of::<f32>();
        Some([
            expected.get(skipped..)?,
            actual.get(skipped..).filter(|rest| !rest.is_empty())?,
        ])
    }

    /// The lanes of up to `most` pairs from `start` on, if they need no staging.
    #[inline]
    pub(super) fn lanes_in_place(&self, start: usize, most: usize) -> Option<[&'a [u8]; 2]> {
        match self.route.widen {
            _ if self.tolerance.has(Flag::Saturating) => None,
            [None, None] => Some(self.in_place(start, most)?.1),
            _ => Some(
                self.decoded_from(start)?
                    .map(|side| &side[..side.len().min(most * size_of::<f32>())]),
            ),
        }
    }

    /// The number of leading pairs of `range` that the route's own screen passes.
    #[inline]
    pub(super) fn screen_in_place(&self, cpu: Cpu, range: &Range<usize>) -> usize {
        let (Some(screen), Some((_, [expected, actual]))) =
            (self.route.screen, self.in_place(range.start, range.len()))
        else {
            return 0;
        };
        screen(cpu, self.tolerance, expected, actual)
    }
}
