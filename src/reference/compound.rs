//! The rule for *compound* values, which are made of two numbers: scaled ones and complex ones.
//!
//! Each kind works out the [`Gap`] between two finite values. The bounds and the figures follow from that.

use super::long::Long;
use super::scaled::ScaledValue;
use super::{Distance, Pair, Settled, complex, scaled};
use crate::dyadic::{Dyadic, sum_is_nonnegative};
use crate::format::{F64Bits, Format, Formats, Value};
use crate::tolerance::{Flag, Flags, Tolerance};

/// All the bits of a pair of any kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct FullPair {
    /// Plain values; real parts; or codes, each with its zero point in the high 32 bits.
    pub codes: Pair,
    /// Nothing; imaginary parts; or scales, as f64 bits.
    pub extras: Pair,
}

/// One value of a [`FullPair`].
#[derive(Clone, Copy)]
pub(crate) struct Side {
    pub format: &'static Format,
    pub code: u64,
    pub extra: u64,
}

/// A compound pair after the steps of the rule that deal with NaNs, infinities and saturation.
pub(crate) enum Assessed {
    Finite(Gap),
    /// A finite complex value is given by its modulus.
    NonFinite {
        e: Value,
        a: Value,
        passes: bool,
    },
}

/// What lies between two finite compound values.
pub(crate) struct Gap {
    /// The values, or their moduli.
    pub(super) e: Long,
    pub(super) a: Long,
    /// Two numbers whose difference is, in size, the distance between the values.
    pub(super) ends: [Long; 2],
    /// a − e and a·e; or their real parts, with the conjugate of e.
    pub(super) difference: Dyadic,
    pub(super) product: Dyadic,
    /// A real value has one part, which is given twice.
    pub(super) parts: [Part; 2],
}

/// How a real number differs from its reference, in the steps of its type.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub ends: [Long; 2],
    pub steps: u128,
    /// The size of an ULP, which is zero under a zero scale.
    pub ulp: Dyadic,
}

/// Whether the distance between `ends` is at most t + r·|size|, exactly.
#[inline(never)]
fn is_within([x, y]: [Long; 2], t: Dyadic, r: F64Bits, size: Long) -> bool {
    let is_above = x.minus(y).is_positive();
    let [[s0, s1], [x0, x1], [y0, y1]] = [
        size.abs().halves(false),
        x.halves(is_above),
        y.halves(!is_above),
    ];
    sum_is_nonnegative::<2, 7>(r.exact(), &mut [s0, s1, t, x0, x1, y0, y1])
}

impl Gap {
    /// |a − e|, as [`Dyadic::sticky`] keeps it.
    pub fn size(&self) -> Dyadic {
        self.ends[0].minus(self.ends[1]).abs()
    }

    /// The steps of the part that is further off, up to `u64::MAX`.
    pub fn steps(&self) -> u64 {
        let [first, second] = &self.parts;
        first.steps.max(second.steps).try_into().unwrap_or(u64::MAX)
    }

    /// Step 5 of the rule.
    fn any_bound_holds(&self, tolerance: &Tolerance, own_bound: Dyadic) -> bool {
        let is_a_larger = self.a.abs().minus(self.e.abs()).is_positive();
        let larger = if is_a_larger { self.a } else { self.e };
        let size = if tolerance.has(Flag::Symmetric) {
            larger
        } else {
            self.e
        };
        let lines = [
            (tolerance.base.exact(), tolerance.rate),
            (Dyadic::ZERO, tolerance.rel),
            (tolerance.abs.exact().larger(own_bound), F64Bits::ZERO),
        ];
        let all_parts = |flag, holds: &dyn Fn(&Part) -> bool| {
            tolerance.has(flag) && self.parts.iter().all(holds)
        };
        lines.iter().any(|&(t, r)| is_within(self.ends, t, r, size))
            || all_parts(Flag::Ulps, &|part| part.steps <= tolerance.ulps.into())
            || all_parts(Flag::UlpError, &|part| {
                is_within(
                    part.ends,
                    Dyadic::ZERO,
                    tolerance.ulp_error,
                    part.ulp.into(),
                )
            })
            || Long::from(tolerance.both_below.exact())
                .minus(larger.abs())
                .is_positive()
    }

    /// The figures, rounded as lanes of this `precision` round them.
    pub fn distance(&self, precision: u32) -> Distance {
        let quotient = |top: Dyadic, bottom: Dyadic| match (top.is_zero(), bottom.is_zero()) {
            (true, _) => F64Bits::ZERO,
            (false, true) => F64Bits::INFINITY,
            _ => (top.rounded(precision).over(bottom).abs().rounded(precision)).into(),
        };
        let ulp_error = |part: &Part| quotient(part.ends[0].minus(part.ends[1]), part.ulp);
        let ([first, second], size, e) = (&self.parts, self.size(), self.e.short());
        Distance {
            abs: size.rounded(precision).into(),
            rel: (!e.is_zero()).then(|| quotient(size, e)),
            ulp_error: ulp_error(first).max(ulp_error(second)),
            steps: self.steps(),
        }
    }
}

impl Assessed {
    /// The sizes and kinds of the two values, which is all that counts need.
    pub fn settled(&self) -> Settled {
        match *self {
            Self::Finite(Gap { e, a, .. }) => Settled::Finite {
                e: e.short(),
                a: a.short(),
            },
            Self::NonFinite { e, a, passes } => Settled::NonFinite { e, a, passes },
        }
    }

    /// The verdict, under a tolerance with the modifiers that the pair was assessed by.
    pub fn passes(&self, tolerance: &Tolerance, own_bound: Value) -> bool {
        match (self, own_bound) {
            (&Self::NonFinite { passes, .. }, _) => passes,
            (Self::Finite(gap), Value::Finite(bound)) => gap.any_bound_holds(tolerance, bound),
            (_, bound) => matches!(bound, Value::Infinite { .. }),
        }
    }
}

impl FullPair {
    /// Steps 1 to 3 of the rule, for compound formats.
    pub fn assess(&self, formats: &Formats, flags: Flags) -> Assessed {
        match formats.has_scales() {
            true => scaled::assess(self, formats, flags),
            false => complex::assess(self, formats, flags),
        }
    }

    /// The expected side, and the actual one.
    pub fn sides(&self, formats: &Formats) -> [Side; 2] {
        let side = |format, code, extra| Side {
            format,
            code,
            extra,
        };
        [
            side(formats.expected, self.codes.expected, self.extras.expected),
            side(formats.actual, self.codes.actual, self.extras.actual),
        ]
    }
}

impl Side {
    /// The value as [`Dyadic::sticky`] keeps it, or its real part.
    pub fn value(self) -> Value {
        match self.format.is_scaled {
            true => ScaledValue::new(self).value(),
            false => self.format.part().decode(self.code),
        }
    }

    pub fn imaginary(self) -> Option<Value> {
        (self.format.is_complex()).then(|| self.format.part().decode(self.extra))
    }

    /// The scale and the zero point.
    pub fn scale(self) -> Option<(f64, i64)> {
        let ScaledValue {
            scale, zero_point, ..
        } = ScaledValue::new(self);
        let zero_point = Long::from(zero_point).nearest_integer() as i64;
        self.format.is_scaled.then(|| (scale.to_f64(), zero_point))
    }
}
