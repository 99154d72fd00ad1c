//! One failing pair.

use crate::data::{Axes, MAX_RANK};
use crate::format::{F64Bits, Formats};
use crate::reference::{Pair, Settled};
use crate::tolerance::{Flag, Flags};

/// A pair and its index. The default stands for no pair, and comes after all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct IndexedPair {
    pub index: u64,
    pub codes: Pair,
}

impl Default for IndexedPair {
    fn default() -> Self {
        // A stream has at most `u64::MAX` pairs, so none has this index.
        Self {
            index: u64::MAX,
            codes: Pair::default(),
        }
    }
}

impl IndexedPair {
    pub fn exists(&self) -> bool {
        self.index != u64::MAX
    }

    pub fn moved_by(self, offset: u64) -> Self {
        Self {
            index: self.index.saturating_add(offset),
            ..self
        }
    }
}

/// What all the mismatches of one comparison share.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub formats: Formats,
    pub saturating: bool,
    pub shape: Option<&'a Axes>,
}

impl Context<'_> {
    pub fn mismatch(&self, pair: IndexedPair) -> Mismatch {
        let coordinates = self
            .shape
            .map(|shape| shape.coordinates_of(pair.index as usize));
        Mismatch {
            pair,
            formats: self.formats,
            saturating: self.saturating,
            rank: coordinates.map(|coordinates| coordinates.rank),
            coordinates: coordinates.unwrap_or_default().values,
        }
    }
}

/// A pair and its place. It failed its tolerance, unless it is that of a [`Peak`](crate::Peak).
#[derive(Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Mismatch {
    pub(crate) pair: IndexedPair,
    pub(crate) formats: Formats,
    saturating: bool,
    // Not an `Option<Axes>`, whose padding would take `Error` to the size at which clippy warns its users.
    rank: Option<u8>,
    coordinates: [usize; MAX_RANK],
}

impl Mismatch {
    /// The row-major position from the start of the array or stream.
    /// It counts masked pairs, but not padding.
    #[must_use]
    pub fn index(&self) -> u64 {
        self.pair.index
    }

    /// The coordinates, if either side had a shape. Streams have none.
    #[must_use]
    pub fn coordinates(&self) -> Option<&[usize]> {
        self.coordinates.get(..self.rank?.into())
    }

    /// The expected value as it was given, before any saturation. A 64-bit integer may be rounded.
    #[must_use]
    pub fn expected(&self) -> f64 {
        self.formats.expected.decode(self.expected_bits()).to_f64()
    }

    /// The actual value. A 64-bit integer may be rounded.
    #[must_use]
    pub fn actual(&self) -> f64 {
        self.formats.actual.decode(self.actual_bits()).to_f64()
    }

    /// The bit pattern of the expected value, extended with zeros.
    #[must_use]
    pub fn expected_bits(&self) -> u64 {
        self.pair.codes.expected
    }

    /// The bit pattern of the actual value, extended with zeros.
    #[must_use]
    pub fn actual_bits(&self) -> u64 {
        self.pair.codes.actual
    }

    /// |a − e| after any saturation, or +∞ if the pair failed on a NaN or an infinity.
    #[must_use]
    pub fn abs_error(&self) -> f64 {
        match self.settled() {
            Settled::Finite { e, a } => F64Bits::from(a.minus(e).abs()).get(),
            Settled::NonFinite { .. } => f64::INFINITY,
        }
    }

    pub(crate) fn settled(&self) -> Settled {
        let flags = if self.saturating {
            Flags::NONE.with(Flag::Saturating)
        } else {
            Flags::NONE
        };
        self.pair.codes.settle(&self.formats, flags)
    }
}
