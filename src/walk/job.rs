//! A comparison with its element types erased.

use super::Bounds;
use crate::backend::Backend;
use crate::data::{Axes, Selection, Source, Word, set_bits};
use crate::dyadic::Dyadic;
use crate::error::Error;
use crate::format::{Formats, Value};
use crate::kernel::convert::Widen;
use crate::kernel::screen::Screen;
use crate::outcome::{Context, IndexedPair, Mismatch};
use crate::reference::{Pair, Settled};
use crate::simd::{Cpu, Lane};
use crate::tolerance::{Flag, Tolerance};
use crate::tuning::STATISTICS_IN_F64_LANES;

/// The kernels of one pair of types.
#[derive(Debug)]
pub(crate) struct Route {
    pub(crate) formats: &'static Formats,
    /// For the expected and the actual side; `None` where the codes are lanes already.
    pub(crate) widen: [Option<Widen>; 2],
    /// A screen that reads both formats straight from memory.
    pub(crate) screen: Option<Screen>,
}

impl Route {
    /// The screen, unless the tolerance needs the expected values changed first.
    #[inline]
    pub(crate) fn screen_for(&self, tolerance: &Tolerance) -> Option<Screen> {
        self.screen.filter(|_| !tolerance.has(Flag::Saturating))
    }
}

pub(crate) type Predicate<'a> = &'a (dyn Fn(&Mismatch) -> bool + Sync);

/// A caller's predicate.
#[derive(Clone, Copy)]
pub(crate) struct Excuse<'a> {
    predicate: Predicate<'a>,
    /// A pointer, so that a program without predicates links no code to ask one.
    ask: fn(Predicate, &Job, IndexedPair) -> bool,
}

// A predicate is `Sync`, and a stream refuses to go on after one has panicked.
impl core::panic::UnwindSafe for Excuse<'_> {}
impl core::panic::RefUnwindSafe for Excuse<'_> {}

impl<'a> Excuse<'a> {
    pub fn new(predicate: Predicate<'a>) -> Self {
        Self {
            predicate,
            ask: |predicate, job, found| predicate(&job.context().mismatch(found)),
        }
    }
}

/// The arrays, and all else that is given for each element.
#[derive(Clone, Copy)]
pub(crate) struct Data<'a> {
    pub expected: Source<'a>,
    pub actual: Source<'a>,
    pub mask: Option<Selection<'a>>,
    pub bounds: Option<Bounds<'a>>,
    pub excuse: Option<Excuse<'a>>,
}

/// Checks that two arrays match, and returns their shape if either has one.
#[inline]
pub(super) fn common_shape<'a>(
    left: Option<&'a Axes>,
    right: Option<&'a Axes>,
) -> Result<Option<&'a Axes>, Error> {
    if let (Some(left), Some(right)) = (left, right) {
        left.require_same_shape(right)?;
    }
    Ok(left.or(right))
}

/// A comparison that has been found valid.
pub(crate) struct Job<'a> {
    pub(crate) route: &'static Route,
    pub(crate) data: &'a Data<'a>,
    pub(crate) tolerance: &'a Tolerance,
    /// `None` for the reference back end.
    pub(crate) cpu: Option<Cpu>,
    pub(crate) shape: Option<&'a Axes>,
    /// The index of the first pair in its stream.
    pub(crate) origin: u64,
}

impl<'a> Job<'a> {
    /// `origin` plus the length must not overflow.
    #[inline]
    pub(crate) fn new(
        route: &'static Route,
        data: &'a Data<'a>,
        tolerance: &'a Tolerance,
        cpu: Option<Cpu>,
        origin: u64,
    ) -> Result<Self, Error> {
        let shape = common_shape(data.expected.shape(), data.actual.shape())?;
        if data.expected.len != data.actual.len {
            return Err(Error::LengthMismatch {
                expected: data.expected.len,
                actual: data.actual.len,
            });
        }
        tolerance.validate(route.formats)?;
        if let Some(mask) = &data.mask {
            mask.validate(data.expected.len)?;
        }
        let job = Self {
            route,
            data,
            tolerance,
            cpu,
            shape,
            origin,
        };
        if let Some(bounds) = &data.bounds {
            bounds.validate(&job)?;
        }
        Ok(job)
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.data.expected.len
    }

    #[inline]
    pub(crate) fn formats(&self) -> &'static Formats {
        self.route.formats
    }

    pub(crate) fn backend(&self) -> Backend {
        self.cpu.map_or(Backend::Reference, Cpu::backend)
    }

    pub(crate) fn context(&self) -> Context<'a> {
        Context {
            formats: self.formats(),
            saturating: self.tolerance.has(Flag::Saturating),
            shape: self.shape,
        }
    }

    #[inline(always)]
    pub(super) fn cpu_for_statistics<L: Lane>(&self) -> Option<Cpu> {
        if const { !STATISTICS_IN_F64_LANES && L::FORMAT.bits == 64 } {
            None
        } else {
            self.cpu
        }
    }

    pub(super) fn selects(&self, index: usize) -> bool {
        self.data
            .mask
            .as_ref()
            .is_none_or(|mask| mask.selects(index))
    }

    pub(crate) fn found(&self, index: usize) -> IndexedPair {
        let pair = Pair {
            expected: self.data.expected.code(index),
            actual: self.data.actual.code(index),
        };
        IndexedPair {
            index: self.origin + index as u64,
            pair,
        }
    }

    pub(super) fn settle(&self, pair: Pair) -> Settled {
        pair.settle_under(self.formats(), self.tolerance)
    }

    /// The exact verdict, before any excuse.
    pub(super) fn fails(&self, found: IndexedPair) -> bool {
        let own_bound = match &self.data.bounds {
            Some(bounds) => bounds.at((found.index - self.origin) as usize),
            None => Value::Finite(Dyadic::ZERO),
        };
        !found.pair.passes(self.formats(), self.tolerance, own_bound)
    }

    pub(super) fn excuses(&self, found: IndexedPair) -> bool {
        self.data
            .excuse
            .is_some_and(|excuse| (excuse.ask)(excuse.predicate, self, found))
    }

    /// Which of a group's `failed` pairs are excused. `found` gives the pair at a bit.
    #[inline]
    pub(super) fn excused_among(&self, failed: Word, found: impl Fn(usize) -> IndexedPair) -> Word {
        if self.data.excuse.is_some() {
            filter(failed, |bit| self.excuses(found(bit)))
        } else {
            0
        }
    }
}

/// The bits of `word` at which `keep` holds.
#[inline]
pub(super) fn filter(word: Word, mut keep: impl FnMut(usize) -> bool) -> Word {
    set_bits(word).fold(0, |kept, bit| kept | Word::from(keep(bit)) << bit)
}
