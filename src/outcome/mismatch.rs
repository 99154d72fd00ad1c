//! One failing pair.

use crate::format::{Dyadic, F64Bits, Format, Formats, Value, ValueType};
use crate::outcome::{Axes, MAX_RANK};
use crate::rule::reference::{Assessed, Distance, FullCode, FullPair, Gap, Pair, Settled};
use crate::rule::{Flag, Flags, Tolerance};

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

/// A pair of any kind, with its index. `second` is as in a [`FullPair`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Entry {
    pub pair: IndexedPair,
    pub second: Pair,
}

impl Entry {
    pub fn moved_by(self, offset: u64) -> Self {
        Self {
            pair: self.pair.moved_by(offset),
            ..self
        }
    }

    pub fn bits(&self) -> FullPair {
        FullPair {
            codes: self.pair.codes,
            second: self.second,
        }
    }
}

impl From<IndexedPair> for Entry {
    fn from(pair: IndexedPair) -> Self {
        let second = Pair::default();
        Self { pair, second }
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
    pub fn mismatch(&self, entry: impl Into<Entry>) -> Mismatch {
        let entry = entry.into();
        let coordinates = (self.shape).map(|shape| shape.coordinates_of(entry.pair.index as usize));
        Mismatch {
            entry,
            types: self.formats.types(),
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
    pub(crate) entry: Entry,
    // With `Formats` or an `Option<Axes>` here, `Error` would reach the size at which clippy warns its users.
    types: [ValueType; 2],
    saturating: bool,
    rank: Option<u8>,
    coordinates: [usize; MAX_RANK],
}

impl Mismatch {
    /// The row-major position from the start of the array or stream.
    /// It counts masked pairs, but not padding.
    #[must_use]
    pub fn index(&self) -> u64 {
        self.entry.pair.index
    }

    /// The coordinates, if either side had a shape. Of streams, only [tiled](crate::Tiled) ones have them.
    #[must_use]
    pub fn coordinates(&self) -> Option<&[usize]> {
        self.coordinates.get(..self.rank?.into())
    }

    /// The expected value as it was given, before any saturation; or its real part.
    /// A 64-bit integer, or a code times its scale, may be rounded.
    #[must_use]
    pub fn expected(&self) -> f64 {
        self.sides()[0].value().to_f64()
    }

    /// The actual value, or its real part. A 64-bit integer, or a code times its scale, may be rounded.
    #[must_use]
    pub fn actual(&self) -> f64 {
        self.sides()[1].value().to_f64()
    }

    /// The imaginary part of the expected value, if that is complex.
    #[must_use]
    pub fn expected_imaginary(&self) -> Option<f64> {
        self.sides()[0].imaginary().map(Value::to_f64)
    }

    /// The imaginary part of the actual value, if that is complex.
    #[must_use]
    pub fn actual_imaginary(&self) -> Option<f64> {
        self.sides()[1].imaginary().map(Value::to_f64)
    }

    /// The scale and the zero point of the expected value, if it has a scale. That includes any tensor scale.
    #[must_use]
    pub fn expected_scale(&self) -> Option<(f64, i64)> {
        self.sides()[0].scale()
    }

    /// The scale and the zero point of the actual value, if it has a scale. That includes any tensor scale.
    #[must_use]
    pub fn actual_scale(&self) -> Option<(f64, i64)> {
        self.sides()[1].scale()
    }

    /// The bit pattern of the expected value, of its code or of its real part, extended with zeros.
    #[must_use]
    pub fn expected_bits(&self) -> u64 {
        bits_of(self.types[0], self.entry.pair.codes.expected)
    }

    /// The bit pattern of the actual value, of its code or of its real part, extended with zeros.
    #[must_use]
    pub fn actual_bits(&self) -> u64 {
        bits_of(self.types[1], self.entry.pair.codes.actual)
    }

    /// |a − e| after any saturation, or +∞ if the pair failed on a NaN or an infinity.
    #[must_use]
    pub fn abs_error(&self) -> f64 {
        let gap = self.gap_under(self.modifiers());
        gap.map_or(f64::INFINITY, |gap| F64Bits::from(gap).get())
    }

    pub(crate) fn formats(&self) -> Formats {
        Formats::of_types(self.types)
    }

    pub(crate) fn sides(&self) -> [FullCode; 2] {
        self.entry.bits().sides(&self.formats())
    }

    fn modifiers(&self) -> Flags {
        match self.saturating {
            true => Flags::NONE.with(Flag::Saturating),
            false => Flags::NONE,
        }
    }

    /// Asks one question of a plain pair, or another of a compound one.
    #[inline]
    fn either<T>(
        &self,
        modifiers: Flags,
        plain: impl FnOnce(&Formats, Settled) -> T,
        compound: impl FnOnce(&Assessed<Gap>) -> T,
    ) -> T {
        let formats = &self.formats();
        match formats.are_compound() {
            true => compound(&self.entry.bits().assess(formats, modifiers)),
            false => plain(formats, self.entry.pair.codes.settle(formats, modifiers)),
        }
    }

    pub(crate) fn settled(&self) -> Settled {
        self.settled_under(self.modifiers())
    }

    pub(crate) fn settled_under(&self, modifiers: Flags) -> Settled {
        self.either(modifiers, |_, pair| pair, Assessed::settled)
    }

    /// |a − e|, for a finite pair.
    #[inline]
    pub(crate) fn gap_under(&self, modifiers: Flags) -> Option<Dyadic> {
        self.either(
            modifiers,
            |_, pair| pair.finite().map(|[e, a]| a.minus(e).abs()),
            |pair| pair.finite().map(Gap::size),
        )
    }

    /// The figures of a finite pair.
    pub(crate) fn distance(&self) -> Option<Distance> {
        self.either(
            self.modifiers(),
            |formats, pair| pair.finite().map(|[e, a]| Distance::of(formats, e, a)),
            |pair| pair.finite().map(|gap| gap.distance(Format::F64.precision)),
        )
    }

    /// The verdict, without a bound of the pair's own.
    pub(crate) fn passes(&self, tolerance: &Tolerance) -> bool {
        let no_bound = Value::Finite(Dyadic::ZERO);
        self.either(
            tolerance.flags,
            |formats, _| self.entry.pair.codes.passes(formats, tolerance, no_bound),
            |pair| pair.passes(tolerance, no_bound),
        )
    }
}

/// A code without the zero point that is kept above it.
fn bits_of(values: ValueType, code: u64) -> u64 {
    if values.is_scaled {
        code as u32 as u64
    } else {
        code
    }
}
