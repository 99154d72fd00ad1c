//! One failing pair.

use crate::data::Axes;
use crate::format::{F64Bits, Formats};
use crate::reference::{Pair, Settled};

/// A pair and its index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct IndexedPair {
    pub index: u64,
    pub pair: Pair,
}

/// What all the mismatches of one comparison share.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub formats: &'static Formats,
    pub saturating: bool,
    pub shape: Option<&'a Axes>,
}

impl Context<'_> {
    pub fn coordinates(&self, index: u64) -> Option<Axes> {
        self.shape.map(|shape| shape.coordinates_of(index as usize))
    }

    pub fn mismatch(&self, found: IndexedPair) -> Mismatch {
        Mismatch {
            found,
            formats: self.formats,
            saturating: self.saturating,
            has_coordinates: self.shape.is_some(),
            coordinates: self.coordinates(found.index).unwrap_or_default(),
        }
    }
}

/// A pair that failed its tolerance.
#[derive(Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Mismatch {
    found: IndexedPair,
    pub(crate) formats: &'static Formats,
    saturating: bool,
    // Not an `Option`, which would take `Error` to the size at which clippy warns its users.
    has_coordinates: bool,
    coordinates: Axes,
}

impl Mismatch {
    /// The row-major position from the start of the array or stream.
    /// It counts masked pairs, but not padding.
    #[must_use]
    pub fn index(&self) -> u64 {
        self.found.index
    }

    /// The coordinates, if either side had a shape. Streams have none.
    #[must_use]
    pub fn coordinates(&self) -> Option<&[usize]> {
        self.has_coordinates.then(|| self.coordinates.as_slice())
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
        self.found.pair.expected
    }

    /// The bit pattern of the actual value, extended with zeros.
    #[must_use]
    pub fn actual_bits(&self) -> u64 {
        self.found.pair.actual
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
        self.found.pair.settle(self.formats, false, self.saturating)
    }
}
