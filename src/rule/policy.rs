//! Rules for a whole array: outlier budgets and guards.

use crate::format::F64Bits;
use crate::rule::Tolerance;
use core::fmt;

/// How many pairs may fail the tolerance without failing the array, and by how much.
///
/// Each such outlier must still meet `limit`, which is judged on its own: it takes no modifier
/// from the main tolerance. A failure on a NaN or an infinity never fits in a budget.
///
/// ```
/// use ulpcmp::{Budget, Comparison, Tolerance};
///
/// let comparison = Comparison::new(&[1.0f32, 2.0, 3.0], &[1.0f32, 2.0, 3.05])
///     .tolerance(Tolerance::abs(1e-3));
/// assert!(!comparison.all_close());
/// assert!(comparison.budget(Budget::count(1, Tolerance::abs(0.1))).all_close());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Budget {
    pub(crate) allowance: Allowance,
    pub(crate) limit: Tolerance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Allowance {
    Count(u64),
    Fraction(F64Bits),
}

impl Budget {
    /// Allows up to `count` outliers, each within `limit`.
    pub const fn count(count: u64, limit: Tolerance) -> Self {
        Self {
            allowance: Allowance::Count(count),
            limit,
        }
    }

    /// Allows up to `fraction` (0 to 1) of the compared pairs to be outliers, each within `limit`.
    ///
    /// Their share is a quotient rounded to an f64, so that 3 of 10 is within 0.3.
    pub const fn fraction(fraction: f64, limit: Tolerance) -> Self {
        Self {
            allowance: Allowance::Fraction(F64Bits::new(fraction)),
            limit,
        }
    }

    pub(crate) fn covers(&self, failures: u64, compared: u64) -> bool {
        match self.allowance {
            Allowance::Count(count) => failures <= count,
            Allowance::Fraction(fraction) => share_is_within(failures, compared, fraction),
        }
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.allowance {
            Allowance::Count(count) => write!(f, "at most {count}"),
            Allowance::Fraction(fraction) => {
                write!(f, "at most {}%", (fraction.get() * 100.0) as f32)
            }
        }?;
        write!(f, ", each within {}", self.limit)
    }
}

/// The quotient is rounded as a decimal literal is, so that 3 of 10 is within 0.3.
pub(crate) fn share_is_within(part: u64, whole: u64, fraction: F64Bits) -> bool {
    part == 0 || part as f64 / whole as f64 <= fraction.get()
}

/// Everything that turns the pairs' verdicts into the array's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Policy {
    pub budget: Option<Budget>,
    /// Unless it is given, it is 1 where there was anything to compare.
    pub min_compared: Option<u64>,
    pub max_zero_fraction: Option<F64Bits>,
}

impl Policy {
    pub const NONE: Self = Self {
        budget: None,
        min_compared: None,
        max_zero_fraction: None,
    };

    /// The least number of pairs that must be compared. Empty arrays need none, unless that is asked for.
    #[inline]
    pub fn least_compared(&self, is_empty: bool) -> u64 {
        self.min_compared.unwrap_or((!is_empty).into())
    }
}
