//! The rule for one pair.

use super::steps;
use crate::format::{Dyadic, F64Bits, Format, Formats, Value, sum_is_nonnegative};
use crate::rule::{Flag, Flags, Tolerance};

/// The bit patterns of one pair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pair {
    pub expected: u64,
    pub actual: u64,
}

/// A pair after the steps of the rule that deal with NaNs, infinities and saturation.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum Settled {
    Finite { e: Dyadic, a: Dyadic },
    NonFinite { e: Value, a: Value, passes: bool },
}

impl Pair {
    /// Steps 1 to 3 of the rule, under a tolerance's modifiers.
    pub fn settle(self, formats: &Formats, flags: Flags) -> Settled {
        use Value::{Finite, Infinite, Nan};
        let format = formats.actual;
        let (mut e, a) = (
            formats.expected.decode(self.expected),
            format.decode(self.actual),
        );
        if flags.has(Flag::Saturating) {
            e = match (e, a) {
                (Nan, _) | (_, Nan) => e,
                (Infinite { negative: left }, Infinite { negative: right }) if left == right => e,
                (Infinite { negative }, _) => Finite(format.limit(negative)),
                (Finite(e), _) => Finite(clamp(format, e)),
            };
        }
        let overflows_to_nan = flags.has(Flag::OverflowToNan) && format.has_nan_but_no_infinity();
        let passes = match (e, a) {
            (Finite(e), Finite(a)) => return Settled::Finite { e, a },
            (Nan, Nan) => flags.has(Flag::NanEqual),
            (Infinite { negative: left }, Infinite { negative: right }) => left == right,
            (Finite(e), Infinite { negative }) => {
                flags.allow_overflow() && e.negative == negative && format.overflows(e)
            }
            (Finite(e), Nan) => overflows_to_nan && format.overflows(e),
            (Infinite { .. }, Nan) => overflows_to_nan,
            _ => false,
        };
        Settled::NonFinite { e, a, passes }
    }

    /// The whole rule. `own_bound` is this pair's own absolute bound, zero or more.
    #[inline(never)]
    pub fn passes(self, formats: &Formats, tolerance: &Tolerance, own_bound: Value) -> bool {
        if tolerance.has(Flag::Bitwise) {
            return self.expected == self.actual;
        }
        let format = formats.actual;
        match self.settle(formats, tolerance.flags) {
            Settled::NonFinite { passes, .. } => passes,
            Settled::Finite { e, a }
                if tolerance.has(Flag::SignedZeros) && is_wrong_zero(format, e, a) =>
            {
                false
            }
            Settled::Finite { e, a } => match own_bound {
                Value::Finite(own_bound) => any_bound_holds(format, tolerance, own_bound, e, a),
                Value::Infinite { .. } => true,
                Value::Nan => false,
            },
        }
    }
}

impl Settled {
    /// e and a.
    pub fn values(self) -> [Value; 2] {
        match self {
            Self::Finite { e, a } => [Value::Finite(e), Value::Finite(a)],
            Self::NonFinite { e, a, .. } => [e, a],
        }
    }

    /// e and a, if both are finite.
    pub fn finite(self) -> Option<[Dyadic; 2]> {
        match self {
            Self::Finite { e, a } => Some([e, a]),
            Self::NonFinite { .. } => None,
        }
    }

    /// Whether `flush_subnormals` would pass this pair.
    pub fn is_flushed(self, format: &Format) -> bool {
        matches!(self, Self::Finite { e, a } if is_flushed(format, e.by_size(a)))
    }

    /// Whether `signed_zeros` would fail this pair.
    pub fn is_wrong_zero(self, format: &Format) -> bool {
        matches!(self, Self::Finite { e, a } if is_wrong_zero(format, e, a))
    }
}

/// The value in the format's finite range that is nearest to `e`.
fn clamp(format: &Format, e: Dyadic) -> Dyadic {
    let limit = format.limit(e.negative);
    match format.limit(true) {
        // A format without a zero ends short of it.
        least if !least.negative && (e.negative || e.is_smaller_than(least)) => least,
        _ if limit.is_smaller_than(e) => limit,
        _ => e,
    }
}

fn is_wrong_zero(format: &Format, e: Dyadic, a: Dyadic) -> bool {
    format.has_two_zeros() && a.is_zero() && a.negative != e.negative && format.position(e) == 0
}

fn is_flushed(format: &Format, (large, small): (Dyadic, Dyadic)) -> bool {
    !format.is_integer() && small.is_zero() && large.log2() < format.least_normal()
}

/// Step 5 of the rule. An absent bound is zero, and so passes `a = e` alone.
fn any_bound_holds(
    format: &Format,
    tolerance: &Tolerance,
    own_bound: Dyadic,
    e: Dyadic,
    a: Dyadic,
) -> bool {
    let (large, small) = e.by_size(a);
    let size = if tolerance.has(Flag::Symmetric) {
        large
    } else {
        e
    };
    let ulp = Dyadic::power_of_two(format.ulp(e));
    let lines = [
        (&tolerance.base, &tolerance.rate, &size),
        (&F64Bits::ZERO, &tolerance.rel, &size),
        (&F64Bits::ZERO, &tolerance.ulp_error, &ulp),
        (&tolerance.abs, &F64Bits::ZERO, &size),
    ];
    // Whether t + r·size − |a − e| ≥ 0, where |a − e| = |large| ∓ |small|.
    let small = Dyadic {
        negative: e.negative != a.negative,
        ..small
    };
    let within = |t: Dyadic, r: &F64Bits, size: &Dyadic| {
        sum_is_nonnegative::<1, 4>(
            r.exact(),
            &mut [size.abs(), t, large.abs().negated(), small],
        )
    };
    lines
        .iter()
        .any(|&(t, r, size)| t.bits() | r.bits() != 0 && within(t.exact(), r, size))
        || (tolerance.has(Flag::Ulps) && steps(format, e, a) <= tolerance.ulps.into())
        || (tolerance.has(Flag::FlushSubnormals) && is_flushed(format, (large, small)))
        || large.is_smaller_than(tolerance.both_below.exact())
        || within(own_bound, &F64Bits::ZERO, &size)
}
