//! Values that are (code − zero point) × scale. A plain side is one with the scale 1.

use super::compound::{Assessed, FullPair, Gap, Part, Side};
use super::long::Long;
use super::steps;
use crate::dyadic::Dyadic;
use crate::format::{Format, Formats, Value};
use crate::tolerance::{Flag, Flags};

/// One side of a pair.
#[derive(Clone, Copy)]
pub(super) struct ScaledValue {
    pub code: Value,
    pub zero_point: Dyadic,
    pub scale: Value,
}

impl ScaledValue {
    pub fn new(
        Side {
            format,
            code,
            extra,
        }: Side,
    ) -> Self {
        match format.is_scaled {
            true => Self {
                code: format.decode(code & u64::from(u32::MAX)),
                zero_point: format.decode(code >> 32).finite().unwrap_or(Dyadic::ZERO),
                scale: Format::F64.decode(extra),
            },
            false => Self {
                code: format.decode(code),
                zero_point: Dyadic::ZERO,
                scale: Value::Finite(Dyadic::ONE),
            },
        }
    }

    /// The code less the zero point, and the scale, if both are finite.
    fn factors(&self) -> Option<(Dyadic, Dyadic)> {
        let code = self.code.finite()?;
        Some((code.minus(self.zero_point), self.scale.finite()?))
    }

    fn exact(&self) -> Option<Long> {
        let (count, scale) = self.factors()?;
        Some(Long::product(count.trimmed(), scale))
    }

    /// The value, as [`Dyadic::sticky`] keeps it.
    pub fn value(&self) -> Value {
        match (self.exact(), self.code, self.scale) {
            (Some(value), ..) => Value::Finite(value.short()),
            (_, Value::Infinite { negative }, Value::Finite(scale)) if !scale.is_zero() => {
                Value::Infinite {
                    negative: negative != scale.negative,
                }
            }
            _ => Value::Nan,
        }
    }

    /// The end of the codes' range that `e` lies beyond, with the same scale. There is none under a zero scale.
    fn end_before(&self, format: &Format, e: &Self) -> Option<Self> {
        let scale = self.scale.finite().filter(|scale| !scale.is_zero())?;
        [true, false].into_iter().find_map(|least| {
            let end = Self {
                code: Value::Finite(format.limit(least)),
                ..*self
            };
            let is_lowest = least != scale.negative;
            let is_beyond = match (e.exact().zip(end.exact()), e.value()) {
                (Some((e, end)), _) if is_lowest => end.minus(e).is_positive(),
                (Some((e, end)), _) => e.minus(end).is_positive(),
                (_, Value::Infinite { negative }) => negative == is_lowest,
                _ => false,
            };
            is_beyond.then_some(end)
        })
    }
}

pub(super) fn assess(pair: &FullPair, formats: &Formats, flags: Flags) -> Assessed {
    use Value::{Finite, Infinite, Nan};
    let format = formats.actual;
    let [mut expected, actual] = pair.sides(formats).map(ScaledValue::new);
    let a = actual.value();
    let is_same_infinity = matches!((expected.value(), a),
        (Infinite { negative: left }, Infinite { negative: right }) if left == right);
    if flags.has(Flag::Saturating) && !is_same_infinity && !matches!(a, Nan) {
        expected = actual.end_before(format, &expected).unwrap_or(expected);
    }
    let scale = actual.scale.finite().filter(|scale| !scale.is_zero());
    let quotient = expected
        .exact()
        .zip(scale)
        .and_then(|(e, scale)| e.over(scale));
    if let (Some(e), Some(a), Some(factors)) = (expected.exact(), actual.exact(), actual.factors())
    {
        return Assessed::Finite(gap(format, [e, a], quotient, factors));
    }
    let (e, overflow) = (
        expected.value(),
        quotient.map(Long::short).filter(|&q| format.overflows(q)),
    );
    // A NaN that comes from the scale is no overflow.
    let may_overflow =
        flags.has(Flag::OverflowToNan) && format.has_nan_but_no_infinity() && scale.is_some();
    let passes = match (e, a, actual.code) {
        (Nan, Nan, _) => flags.has(Flag::NanEqual),
        (Finite(_), Infinite { .. }, Infinite { negative }) => {
            overflow.is_some_and(|q| q.negative == negative)
        }
        (Finite(_), Nan, _) => may_overflow && overflow.is_some(),
        (Infinite { .. }, Nan, _) => may_overflow,
        _ => is_same_infinity,
    };
    Assessed::NonFinite { e, a, passes }
}

/// `quotient` is e over the scale, unless that is zero. Then no number of steps leads to another value.
fn gap(
    format: &Format,
    [e, a]: [Long; 2],
    quotient: Option<Long>,
    (count, scale): (Dyadic, Dyadic),
) -> Gap {
    let difference = a.minus(e);
    let part = Part {
        ends: [e, a],
        steps: match quotient {
            Some(q) if format.is_integer() => {
                (q.nearest_integer()).abs_diff(Long::from(count).nearest_integer())
            }
            Some(q) => steps(format, q.short(), count),
            None if difference.is_zero() => 0,
            None => u128::MAX,
        },
        ulp: quotient.map_or(Dyadic::ZERO, |q| scale.scaled(format.ulp(q.short()))),
    };
    Gap {
        e,
        a,
        ends: [e, a],
        difference,
        product: e.short().times(a.short()),
        parts: [part; 2],
    }
}
