//! Numbers of the form ±m·2^x, which hold any finite value of any format exactly.
//!
//! Everything here is integer arithmetic, so flush-to-zero cannot touch it.

use core::cmp::Ordering;

/// ±`significand`·2^`exponent`. A zero keeps its sign.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dyadic {
    pub negative: bool,
    pub significand: u64,
    pub exponent: i32,
}

impl Dyadic {
    pub const ZERO: Self = Self::new(false, 0, 0);

    pub const fn new(negative: bool, significand: u64, exponent: i32) -> Self {
        Self {
            negative,
            significand,
            exponent,
        }
    }

    pub const fn power_of_two(exponent: i32) -> Self {
        Self::new(false, 1, exponent)
    }

    /// The top 64 bits of `magnitude`·2^`exponent`, with the last one set if any were lost.
    /// Rounding that to 62 bits or fewer is the same as rounding the exact value.
    pub fn sticky(negative: bool, magnitude: u128, exponent: i32) -> Self {
        let excess = 64u32.saturating_sub(magnitude.leading_zeros());
        Self::new(
            negative,
            shift_sticky(magnitude, excess) as u64,
            exponent + excess as i32,
        )
    }

    pub const fn is_zero(self) -> bool {
        self.significand == 0
    }

    pub const fn abs(self) -> Self {
        Self {
            negative: false,
            ..self
        }
    }

    pub const fn negated(self) -> Self {
        Self {
            negative: !self.negative,
            ..self
        }
    }

    /// The product with 2^`power`.
    pub const fn scaled(self, power: i32) -> Self {
        Self {
            exponent: self.exponent + power,
            ..self
        }
    }

    /// floor(log2 |self|). A zero lies below every other number.
    pub const fn log2(self) -> i32 {
        match self.significand.checked_ilog2() {
            Some(bit) => self.exponent + bit as i32,
            None => i32::MIN / 2,
        }
    }

    /// The significand with its leading one in bit 63.
    const fn normalised(self) -> u64 {
        self.significand
            .wrapping_shl(self.significand.leading_zeros())
    }

    /// Orders by absolute value.
    pub fn compare_size(self, other: Self) -> Ordering {
        self.log2()
            .cmp(&other.log2())
            .then(self.normalised().cmp(&other.normalised()))
    }

    pub fn is_smaller_than(self, other: Self) -> bool {
        self.compare_size(other).is_lt()
    }

    /// Whichever is larger in absolute value.
    pub fn larger(self, other: Self) -> Self {
        if self.is_smaller_than(other) {
            other
        } else {
            self
        }
    }

    /// |self| / 2^`unit` to the nearest integer, ties to even. The result must fit.
    pub fn count_of(self, unit: i32) -> u128 {
        let significand = u128::from(self.significand);
        if self.exponent >= unit {
            return significand.wrapping_shl((self.exponent - unit) as u32);
        }
        let lost = (unit - self.exponent).min(127) as u32;
        let odd = (significand >> lost) & 1;
        (significand + (1 << (lost - 1)) - 1 + odd) >> lost
    }

    /// The nearest number of `precision` bits (at most 62), ties to even.
    pub fn rounded(self, precision: u32) -> Self {
        if self.is_zero() {
            return self;
        }
        let unit = self.log2() + 1 - precision as i32;
        Self::new(self.negative, self.count_of(unit) as u64, unit)
    }

    /// The sum, as [`Dyadic::sticky`] keeps it. Exact cancellation gives +0.
    pub fn plus(self, other: Self) -> Self {
        let (large, small) = if self.is_smaller_than(other) {
            (other, self)
        } else {
            (self, other)
        };
        // With 63 spare bits below, the small term loses bits only when it cannot cancel the large.
        let high = u128::from(large.normalised()) << 63;
        let gap = (large.log2() - small.log2()) as u32;
        let low = shift_sticky(u128::from(small.normalised()) << 63, gap);
        match if large.negative == small.negative {
            high + low
        } else {
            high - low
        } {
            0 => Self::ZERO,
            sum => Self::sticky(large.negative, sum, large.log2() - 126),
        }
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(other.negated())
    }

    /// The product, as [`Dyadic::sticky`] keeps it.
    pub fn times(self, other: Self) -> Self {
        let product = u128::from(self.significand) * u128::from(other.significand);
        Self::sticky(
            self.negative != other.negative,
            product,
            self.exponent + other.exponent,
        )
    }
}

/// `value >> shift`, with the last bit set if any were lost.
fn shift_sticky(value: u128, shift: u32) -> u128 {
    let shift = shift.min(127);
    (value >> shift) | u128::from(value & ((1 << shift) - 1) != 0)
}

/// One term of an exact sum: a signed integer below 2^120, times a power of two.
#[derive(Clone, Copy)]
pub(crate) struct Term {
    multiple: i128,
    exponent: i32,
}

impl Term {
    pub fn of(value: Dyadic) -> Self {
        Self::product(value, Dyadic::power_of_two(0))
    }

    /// The significands together must have no more than 120 bits.
    pub fn product(left: Dyadic, right: Dyadic) -> Self {
        let size = (u128::from(left.significand) * u128::from(right.significand)) as i128;
        let multiple = if left.negative == right.negative {
            size
        } else {
            -size
        };
        Self {
            multiple,
            exponent: left.exponent + right.exponent,
        }
    }

    /// Whether the exact sum is zero or more.
    ///
    /// Terms are added from the finest unit to the coarsest, flooring the running sum to each new
    /// unit. Nested floors equal one floor, and a floor never changes the answer to "≥ 0".
    pub fn sum_is_nonnegative(mut terms: [Self; 4]) -> bool {
        for (low, high) in [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)] {
            if let Ok([low, high]) = terms.get_disjoint_mut([low, high])
                && low.exponent > high.exponent
            {
                core::mem::swap(low, high);
            }
        }
        let (mut sum, mut unit) = (0i128, terms[0].exponent);
        for term in &terms {
            sum = (sum >> (term.exponent - unit).min(127)) + term.multiple;
            unit = term.exponent;
        }
        sum >= 0
    }
}
