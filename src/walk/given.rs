//! What a caller gives for each element: the arrays, masks, bounds and a predicate.

use super::{ElementBounds, Job};
use crate::data::{Selection, Source};
use crate::format::{F64Bits, Formats};
use crate::outcome::{Entry, Error, Fault, Mismatch};

pub(crate) type Predicate<'a> = &'a (dyn Fn(&Mismatch) -> bool + Sync);

/// A caller's predicate.
#[derive(Clone, Copy)]
pub(crate) struct Excuse<'a> {
    pub(super) predicate: Predicate<'a>,
    /// A pointer, so that a program without predicates links no code to ask one.
    pub(super) ask: fn(Predicate, &Job, &Entry) -> bool,
}

// A predicate is `Sync`, and a stream refuses to go on after one has panicked.
impl core::panic::UnwindSafe for Excuse<'_> {}
impl core::panic::RefUnwindSafe for Excuse<'_> {}

impl<'a> Excuse<'a> {
    pub fn new(predicate: Predicate<'a>) -> Self {
        Self {
            predicate,
            ask: |predicate, job, entry| predicate(&job.context().mismatch(*entry)),
        }
    }
}

/// A mask by value. It leaves out the pairs that are both `below` a limit, and those whose |e| is at least `huge`.
#[derive(Clone, Copy)]
pub(crate) struct ValueMask {
    pub below: Option<F64Bits>,
    pub huge: Option<F64Bits>,
    /// It goes by the values after any saturation. A pointer, so that a program without such a mask links no code for it.
    pub leaves_out_at: fn(&Self, &Job, usize) -> Result<bool, Fault>,
}

impl ValueMask {
    /// One that leaves out nothing.
    pub const NONE: Self = Self {
        below: None,
        huge: None,
        leaves_out_at: |mask, job, position| {
            let pair = job.context().mismatch(job.entry_at(position)?);
            Ok(mask.leaves_out(pair.settled().values().map(|value| value.to_f64())))
        },
    };

    pub(super) fn validate(&self, formats: &Formats) -> Result<(), Error> {
        let requirement = match formats.actual.is_complex() {
            true => "ignore_below needs real values, since complex ones have no order",
            false => return self.below.map_or(Ok(()), validate_limit),
        };
        Err(Error::Unsupported { requirement })
    }

    /// A value is rounded to f64 at most once. That keeps order, so it can keep a pair in, but never leave one out.
    #[inline]
    pub fn leaves_out(&self, [e, a]: [f64; 2]) -> bool {
        let is_below = |limit: F64Bits| e < limit.get() && a < limit.get();
        self.below.is_some_and(is_below) || self.huge.is_some_and(|huge| e.abs() >= huge.get())
    }
}

/// A limit of zero or more would leave out every negative pair, however wrong.
pub(crate) fn validate_limit(limit: F64Bits) -> Result<(), Error> {
    let negative = F64Bits::new(-0.0).bits() + 1..F64Bits::new(f64::NEG_INFINITY).bits();
    negative.contains(&limit.bits()).then_some(()).ok_or(Error::Unsupported {
        requirement: "the limit of ignore_below must be finite and negative, since it goes by value, \
                      as for the scores under a mask; to pass pairs that are small in size, give both_below",
    })
}

/// The arrays, and all else that is given for each element.
#[derive(Clone, Copy)]
pub(crate) struct Data<'a> {
    pub expected: Source<'a>,
    pub actual: Source<'a>,
    pub mask: Option<Selection<'a>>,
    pub value_mask: Option<ValueMask>,
    pub bounds: Option<ElementBounds<'a>>,
    pub excuse: Option<Excuse<'a>>,
    #[cfg(feature = "std")]
    pub heartbeat: Option<fn()>,
}

impl<'a> Data<'a> {
    #[inline]
    pub fn new(expected: Source<'a>, actual: Source<'a>) -> Self {
        Self {
            expected,
            actual,
            mask: None,
            value_mask: None,
            bounds: None,
            excuse: None,
            #[cfg(feature = "std")]
            heartbeat: None,
        }
    }

    #[inline]
    pub fn selects_all(&self) -> bool {
        self.mask.is_none() && self.value_mask.is_none()
    }

    /// Whether bounds or a predicate may pass pairs that the tolerance fails.
    #[inline]
    pub fn has_own_rules(&self) -> bool {
        self.bounds.is_some() || self.excuse.is_some()
    }

    #[inline]
    pub fn formats(&self) -> Formats {
        Formats {
            expected: self.expected.format,
            actual: self.actual.format,
        }
    }
}
