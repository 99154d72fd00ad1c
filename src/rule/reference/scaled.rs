//! Values that are (code − zero point) × scale. A plain side is one with the scale 1.

use super::long::Long;
use super::measures::{Assessed, FullCode, FullPair, Measures, Part};
use super::steps;
use crate::format::{Dyadic, Format, Formats, Value};
use crate::rule::{Flag, Flags};

/// One side of a pair.
#[derive(Clone, Copy)]
pub(super) struct ScaledValue {
    pub code: Value,
    pub zero_point: Dyadic,
    pub scale: Value,
}

impl ScaledValue {
    #[inline(never)]
    pub fn new(side: FullCode) -> Self {
        let (format, code) = (side.format, side.code);
        match format.is_scaled {
            true => Self {
                code: format.decode(code & u64::from(u32::MAX)),
                zero_point: format.decode(code >> 32).finite().unwrap_or(Dyadic::ZERO),
                scale: Format::F64.decode(side.second),
            },
            false => Self {
                code: format.decode(code),
                zero_point: Dyadic::ZERO,
                scale: Value::Finite(Dyadic::ONE),
            },
        }
    }

    /// The code less the zero point, and the scale, if both are finite.
    #[inline(never)]
    fn factors(&self) -> Option<Factors> {
        let count = self.code.finite()?.minus(self.zero_point);
        Some([count.trimmed(), self.scale.finite()?])
    }

    /// The value, as [`Dyadic::sticky`] keeps it.
    #[inline(never)]
    pub fn value(&self) -> Value {
        match (self.factors(), self.code, self.scale) {
            (Some([count, scale]), ..) => Value::Finite(count.times(scale)),
            (_, Value::Infinite { negative }, Value::Finite(scale)) if !scale.is_zero() => {
                Value::Infinite {
                    negative: negative != scale.negative,
                }
            }
            _ => Value::Nan,
        }
    }

    /// Whether this value, which is no NaN, lies beyond a finite `end`: below it, or else above it.
    #[inline(never)]
    fn is_beyond(&self, end: &Self, is_below: bool) -> bool {
        match (self.factors(), end.factors()) {
            (Some(own), Some(end)) => {
                let excess = product(&own).minus(&product(&end));
                !excess.is_zero() && excess.negative == is_below
            }
            _ => matches!(self.value(), Value::Infinite { negative } if negative == is_below),
        }
    }

    /// Whether this value over `scale` is negative, if that rounds beyond the largest code.
    #[inline(never)]
    fn overflows(&self, format: &Format, scale: Value) -> Option<bool> {
        let quotient = product(&self.factors()?).over(scale.finite()?)?.sticky();
        format.overflows(quotient).then_some(quotient.negative)
    }
}

/// A code less its zero point, and a scale.
type Factors = [Dyadic; 2];

fn product(&[count, scale]: &Factors) -> Long {
    Long::product(count, scale)
}

#[inline(never)]
pub(super) fn assess(pair: &FullPair, formats: &Formats, flags: Flags) -> Assessed<ScaledGap> {
    use Value::{Finite, Infinite, Nan};
    let (format, [expected, actual]) = (formats.actual, pair.sides(formats));
    let (mut expected, actual) = (ScaledValue::new(expected), ScaledValue::new(actual));
    let a = actual.value();
    let is_same_infinity = matches!((expected.value(), a),
        (Infinite { negative: left }, Infinite { negative: right }) if left == right);
    // A zero scale has no range, and a NaN that comes from the scale is no overflow.
    let has_range = actual.scale.finite().is_some_and(|scale| !scale.is_zero());
    if flags.has(Flag::Saturating) && has_range && !is_same_infinity && !matches!(a, Nan) {
        let is_flipped = matches!(actual.scale, Finite(scale) if scale.negative);
        for least in [true, false] {
            let end = ScaledValue {
                code: Finite(format.limit(least)),
                ..actual
            };
            if expected.is_beyond(&end, least != is_flipped) {
                expected = end;
            }
        }
    }
    if let (Some(e), Some(a)) = (expected.factors(), actual.factors()) {
        return Assessed::Finite(ScaledGap { format, e, a });
    }
    let (e, overflow) = (expected.value(), expected.overflows(format, actual.scale));
    let may_overflow =
        flags.has(Flag::OverflowToNan) && format.has_nan_but_no_infinity() && has_range;
    let passes = match (e, a, actual.code) {
        (Nan, Nan, _) => flags.has(Flag::NanEqual),
        (Finite(_), Infinite { .. }, Infinite { negative }) => {
            flags.allow_overflow() && overflow == Some(negative)
        }
        (Finite(_), Nan, _) => may_overflow && overflow.is_some(),
        (Infinite { .. }, Nan, _) => may_overflow,
        _ => is_same_infinity,
    };
    Assessed::NonFinite { e, a, passes }
}

/// Two finite values, and the format of the actual one's code.
pub(crate) struct ScaledGap {
    format: &'static Format,
    e: Factors,
    a: Factors,
}

impl Measures for ScaledGap {
    fn values(&self) -> [Long; 2] {
        [product(&self.e), product(&self.a)]
    }

    fn ends(&self) -> [Long; 2] {
        self.values()
    }

    fn difference_and_product(&self) -> [Dyadic; 2] {
        let [e, a] = &self.values();
        [a.minus(e), e.sticky().times(a.sticky())]
    }

    fn part(&self, index: usize) -> Option<Part> {
        let (format, [count, scale]) = (self.format, self.a);
        let ends = (index == 0).then(|| self.values())?;
        let Some(quotient) = &ends[0].over(scale) else {
            let steps = ends[0].sticky().is_zero().then_some(0);
            return Some(Part {
                ends,
                steps,
                ulp: Dyadic::ZERO,
            });
        };
        let steps = match format.is_integer() {
            true => (quotient.nearest_integer()).abs_diff(Long::from(count).nearest_integer()),
            false => steps(format, quotient.sticky(), count),
        };
        Some(Part {
            ends,
            steps: steps.try_into().ok(),
            ulp: scale.scaled(format.ulp(quotient.sticky())),
        })
    }
}
