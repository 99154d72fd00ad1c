//! What scaled and complex values have in common: their bits, and what each kind must tell of a pair.

use super::Pair;
use super::long::Long;
use crate::format::{Dyadic, Format, Formats, Value};

/// All the bits of a pair of any kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct FullPair {
    /// Plain values; real parts; or codes, each with its zero point in the high 32 bits.
    pub codes: Pair,
    /// Nothing; imaginary parts; or scales, as f64 bits.
    pub second: Pair,
}

/// One value of a [`FullPair`].
#[derive(Clone, Copy)]
pub(crate) struct FullCode {
    pub format: &'static Format,
    pub code: u64,
    pub second: u64,
}

impl FullPair {
    /// The expected side, and the actual one.
    pub fn sides(&self, formats: &Formats) -> [FullCode; 2] {
        let side = |format, code, second| FullCode {
            format,
            code,
            second,
        };
        [
            side(formats.expected, self.codes.expected, self.second.expected),
            side(formats.actual, self.codes.actual, self.second.actual),
        ]
    }
}

/// A compound pair after the steps of the rule that deal with NaNs, infinities and saturation.
pub(crate) enum Assessed<G> {
    Finite(G),
    /// A finite complex value is given by its modulus.
    NonFinite {
        e: Value,
        a: Value,
        passes: bool,
    },
}

impl<G> Assessed<G> {
    #[inline]
    pub(super) fn map<H>(self, wrap: fn(G) -> H) -> Assessed<H> {
        match self {
            Self::Finite(gap) => Assessed::Finite(wrap(gap)),
            Self::NonFinite { e, a, passes } => Assessed::NonFinite { e, a, passes },
        }
    }
}

/// What a kind of finite pair must tell.
pub(super) trait Measures {
    /// e and a, or their moduli.
    fn values(&self) -> [Long; 2];
    /// Two numbers that are as far apart as the values.
    fn ends(&self) -> [Long; 2];
    /// a − e and a·e; or their real parts, with the conjugate of e.
    fn difference_and_product(&self) -> [Dyadic; 2];
    /// Each real part in turn.
    fn part(&self, index: usize) -> Option<Part>;
}

/// How a real number differs from its reference, in the steps of its type.
pub(super) struct Part {
    pub ends: [Long; 2],
    /// `None` beyond `u64::MAX`, and where no number of steps leads from one to the other.
    pub steps: Option<u64>,
    /// The size of an ULP, which is zero under a zero scale.
    pub ulp: Dyadic,
}
