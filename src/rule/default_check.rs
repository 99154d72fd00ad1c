//! The default check: with no tolerance given, the largest error is at most 5% of the largest |e|.
//!
//! The default tolerances have a fixed absolute part, or round the reference. So alone they would pass
//! zeros against small gradients, or against values that an integer type rounds to zero.

use crate::format::{F64Bits, Formats};
use crate::rule::{Flag, Policy, Tolerance};

const MOST_SHARE: f64 = 0.05;

/// An estimated error within this share surely meets the check. The tenth to spare covers the rounding
/// of a peak, and `symmetric`, which raises a bound by at most this share of itself.
const SURE_SHARE: f64 = 0.045;

/// The largest sizes among the finite pairs so far. Its arithmetic needs the default floating-point mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Largest {
    pub expected: F64Bits,
    pub error: F64Bits,
}

impl Largest {
    pub const ZERO: Self = Self {
        expected: F64Bits::ZERO,
        error: F64Bits::ZERO,
    };

    pub fn max(self, other: Self) -> Self {
        Self {
            expected: self.expected.max(other.expected),
            error: self.error.max(other.error),
        }
    }

    /// A reference of zeros has no size to go by.
    pub fn fails(self) -> bool {
        self.expected != F64Bits::ZERO && self.error.get() / self.expected.get() > MOST_SHARE
    }

    /// Whether the check holds whatever pairs follow, if no error exceeds `most_error`.
    pub fn covers(self, most_error: f64) -> bool {
        // A share of a subnormal size could round up by a large part of itself.
        most_error / SURE_SHARE <= self.expected.get()
    }
}

/// Whether the check goes with these rules. A budget and these modifiers say that large errors are intended.
#[inline]
pub(crate) fn suits(tolerance: &Tolerance, policy: &Policy) -> bool {
    let modifiers = [Flag::BothBelow, Flag::FlushSubnormals, Flag::Saturating];
    policy.budget.is_none() && !modifiers.iter().any(|&flag| tolerance.has(flag))
}

/// The largest error that a tolerance passes where |e| is at most `size`, or +∞ if that depends on
/// the steps of a float or on scales, or its rate is too high for the check.
/// Its share of the size never grows with the size.
pub(crate) fn most_error(tolerance: &Tolerance, formats: &Formats, size: f64) -> f64 {
    let steps = tolerance.ulps as f64 + tolerance.ulp_error.get();
    let are_integers = formats.expected.is_integer() && formats.actual.is_integer();
    let by_steps = match formats.actual.is_integer() {
        _ if !tolerance.flags.allow_overflow() => 0.0,
        _ if formats.has_scales() => f64::INFINITY,
        // `ulps` rounds the reference first.
        true => steps + if are_integers { 0.0 } else { 0.5 },
        false if formats.are_same() && steps == 0.0 => 0.0,
        false => f64::INFINITY,
    };
    let rate = tolerance.rate.max(tolerance.rel).get();
    // No size makes such a rate safe, though its product with a size of zero would look so.
    if rate > SURE_SHARE {
        return f64::INFINITY;
    }
    by_steps + tolerance.base.max(tolerance.abs).get() + rate * size
}
