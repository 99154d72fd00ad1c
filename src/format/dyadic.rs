//! Numbers of the form ±m·2^x, which hold any finite value of any format exactly.
//!
//! Everything here is integer arithmetic, so flush-to-zero cannot touch it. On a 32-bit CPU even
//! the short functions take much code, so those with many callers are kept out of line. Without that,
//! a verdict does not fit in 8 KiB of flash.

use core::cmp::Ordering;

/// ±`significand`·2^`exponent`. A zero keeps its sign.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dyadic {
    pub negative: bool,
    pub significand: u64,
    pub exponent: i32,
}

impl Dyadic {
    pub const ZERO: Self = Self::new(false, 0, 0);
    pub const ONE: Self = Self::power_of_two(0);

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
        let significand = shift_sticky(magnitude, excess) as u64;
        Self::new(negative, significand, exponent + excess as i32)
    }

    pub const fn is_zero(self) -> bool {
        self.significand == 0
    }

    pub const fn is_positive(self) -> bool {
        !self.is_zero() && !self.negative
    }

    pub const fn is_whole(self) -> bool {
        self.is_zero() || self.exponent + self.significand.trailing_zeros() as i32 >= 0
    }

    pub const fn abs(self) -> Self {
        Self::new(false, self.significand, self.exponent)
    }

    pub const fn negated(self) -> Self {
        Self::new(!self.negative, self.significand, self.exponent)
    }

    /// The same number in the fewest bits.
    pub const fn trimmed(self) -> Self {
        let zeros = self.significand.trailing_zeros() % u64::BITS;
        let exponent = self.exponent + zeros as i32;
        Self::new(self.negative, self.significand >> zeros, exponent)
    }

    /// The product with 2^`power`.
    pub const fn scaled(self, power: i32) -> Self {
        Self::new(self.negative, self.significand, self.exponent + power)
    }

    /// floor(log2 |self|). A zero lies below every other number.
    #[cfg_attr(ulpcmp_compact, inline(never))]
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
    #[cfg_attr(ulpcmp_compact, inline(never))]
    pub fn compare_size(self, other: Self) -> Ordering {
        self.log2()
            .cmp(&other.log2())
            .then(self.normalised().cmp(&other.normalised()))
    }

    pub fn is_smaller_than(self, other: Self) -> bool {
        self.compare_size(other).is_lt()
    }

    /// The two numbers, with the larger in absolute value first.
    pub fn by_size(self, other: Self) -> (Self, Self) {
        match self.is_smaller_than(other) {
            true => (other, self),
            false => (self, other),
        }
    }

    /// Whichever is larger in absolute value.
    pub fn larger(self, other: Self) -> Self {
        self.by_size(other).0
    }

    /// |self| / 2^`unit` to the nearest integer, ties to even. The result must be below 2^67.
    pub fn count_of(self, unit: i32) -> u128 {
        // Shifts of 128 bits by a variable take hundreds of bytes on a 32-bit CPU.
        let lost = match unit - self.exponent {
            lost @ 1.. => lost as u32,
            lost => {
                let gained = lost.unsigned_abs();
                let early = gained.min(self.significand.leading_zeros()).min(63);
                return u128::from(self.significand << early)
                    * u128::from(1u32.wrapping_shl(gained - early));
            }
        };
        let halves = self.significand.unbounded_shr(lost - 1);
        let beyond_half = self.significand.trailing_zeros() < lost - 1;
        let rounds_up = halves & 1 == 1 && (beyond_half || halves & 2 != 0);
        ((halves >> 1) + u64::from(rounds_up)).into()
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
        let (large, small) = match (self.is_zero(), other.is_zero()) {
            (true, false) => return other,
            (false, true) => return self,
            _ => self.by_size(other),
        };
        // With 63 spare bits below, the small term loses bits only when it cannot cancel the large.
        let high = u128::from(large.normalised()) << 63;
        let gap = (large.log2() - small.log2()) as u32;
        let low = shift_sticky(u128::from(small.normalised()) << 63, gap);
        let are_alike = large.negative == small.negative;
        match if are_alike { high + low } else { high - low } {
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
        let negative = self.negative != other.negative;
        Self::sticky(negative, product, self.exponent + other.exponent)
    }
}

/// `value >> shift`, with the last bit set if any were lost.
#[cfg_attr(ulpcmp_compact, inline(never))]
pub(crate) fn shift_sticky(value: u128, shift: u32) -> u128 {
    let shift = shift.min(127);
    (value >> shift) | u128::from(value & ((1 << shift) - 1) != 0)
}

/// Whether `factor` times the first `MULTIPLIED` terms, plus the others, is zero or more, exactly.
/// The two significands that are multiplied must have no more than 120 bits together.
///
/// Terms are added from the finest unit to the coarsest, flooring the running sum to each new
/// unit. Nested floors equal one floor, and a floor never changes the answer to "≥ 0".
#[cfg_attr(ulpcmp_compact, inline(never))]
pub(crate) fn sum_is_nonnegative<const MULTIPLIED: usize, const TERMS: usize>(
    factor: Dyadic,
    terms: &mut [Dyadic; TERMS],
) -> bool {
    const TAKEN: i32 = i32::MAX;
    for term in &mut terms[..MULTIPLIED] {
        term.exponent += factor.exponent;
        term.negative ^= factor.negative;
    }
    let (mut sum, mut unit) = (0i128, i32::MIN / 2);
    loop {
        let numbered = terms.iter_mut().enumerate();
        let finest = numbered.min_by_key(|(_, term)| term.exponent);
        let Some((index, term)) = finest.filter(|(_, term)| term.exponent != TAKEN) else {
            return sum >= 0;
        };
        let mut size = i128::from(term.significand);
        if index < MULTIPLIED {
            size *= i128::from(factor.significand);
        }
        debug_assert!(term.exponent >= unit);
        sum >>= (term.exponent - unit).min(127);
        sum += if term.negative { -size } else { size };
        unit = core::mem::replace(&mut term.exponent, TAKEN);
    }
}
