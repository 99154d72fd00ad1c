//! A comparison that has been found valid, with its element types erased.

use super::order::Order;
use super::{Data, ElementBounds, Floor};
use crate::format::{Dyadic, Formats, Value};
use crate::kernel::convert::Widen;
use crate::kernel::screen::Screen;
use crate::outcome::{Axes, Context, Cover, Entry, Error, Fault, IndexedPair, Region};
use crate::rule::reference::{Pair, Settled};
use crate::rule::{Flag, Tolerance};
use crate::simd::{Backend, Executor};
use crate::tuning::{SUITS_CACHES, Word};
use core::ops::Range;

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
    pub(super) order: Option<&'a Order>,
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
        if let Some(floor) = &data.floor {
            floor.validate(&route.formats)?;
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
            order: None,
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

    /// Whether even one thread must work in pieces, to beat between them.
    #[inline(always)]
    pub fn beats_midway(&self) -> bool {
        #[cfg(feature = "std")]
        return self.data.heartbeat.is_some() && self.len() > crate::tuning::PIECE;
        #[cfg(not(feature = "std"))]
        false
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

    #[inline]
    pub fn executor(&self) -> Executor {
        self.executor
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
        self.order.filter(|_| SUITS_CACHES)
    }

    /// The index in its stream of the pair at `position`.
    #[inline]
    pub(super) fn index(&self, position: usize) -> u64 {
        self.first_index
            + self
                .order()
                .map_or(position, |order| order.indices.locate(position).0) as u64
    }

    /// [`Region::cover`], if there is a shape.
    pub(super) fn cover(&self, region: &mut Region, start: usize, words: &[Word]) {
        if let Some(shape) = self.shape {
            (self.cover)(region, shape, start, words);
        }
    }

    pub fn selects(&self, position: usize) -> bool {
        // After a fault the pair stays in, and then reading it meets that fault again.
        let is_below = |floor: &Floor| {
            (floor.pairs_below(self, &(position..position + 1)))
                .is_ok_and(|below| !below.is_empty())
        };
        (self.data.mask.as_ref()).is_none_or(|mask| mask.selects(position))
            && !self.data.floor.as_ref().is_some_and(is_below)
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

    /// The reference's walk: each selected pair of `range`, one at a time.
    #[inline]
    pub(super) fn each_pair(
        &self,
        range: Range<usize>,
        mut visit: impl FnMut(&IndexedPair),
    ) -> Result<(), Fault> {
        for position in range.filter(|&position| self.selects(position)) {
            visit(&self.pair_at(position)?);
        }
        Ok(())
    }

    pub(super) fn settle(&self, pair: &IndexedPair) -> Settled {
        pair.codes.settle(self.formats(), self.tolerance.flags)
    }

    #[inline]
    pub(super) fn own_bound(&self, pair: &IndexedPair) -> Value {
        match self.bounds {
            Some(bounds) => bounds.at((pair.index - self.first_index) as usize),
            None => Value::Finite(Dyadic::ZERO),
        }
    }

    /// The exact verdict, before any excuse.
    pub(super) fn fails(&self, pair: &IndexedPair) -> bool {
        !pair
            .codes
            .passes(self.formats(), self.tolerance, self.own_bound(pair))
    }

    pub(super) fn excuses(&self, pair: &IndexedPair) -> bool {
        self.excuses_with(
            pair,
            &Pair {
                expected: 0,
                actual: 0,
            },
        )
    }

    /// As [`excuses`](Self::excuses), for a pair of any kind.
    #[inline]
    pub(super) fn excuses_with(&self, pair: &IndexedPair, extras: &Pair) -> bool {
        self.data
            .excuse
            .is_some_and(|excuse| (excuse.ask)(excuse.predicate, self, pair, extras))
    }
}
