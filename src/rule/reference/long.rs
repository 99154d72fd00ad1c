//! Numbers with more bits than a [`Dyadic`] has: a code times its scales, and a quotient by those.

use crate::format::{Dyadic, shift_sticky};
use core::num::NonZeroU128;

/// ±`significand`·2^`exponent`.
#[derive(Clone, Copy)]
pub(super) struct Long {
    negative: bool,
    significand: u128,
    exponent: i32,
}

impl From<Dyadic> for Long {
    fn from(value: Dyadic) -> Self {
        Self::product(value, Dyadic::ONE)
    }
}

impl Long {
    /// Exact. The other methods take a product of up to 112 bits.
    pub fn product(x: Dyadic, y: Dyadic) -> Self {
        Self {
            negative: x.negative != y.negative,
            significand: u128::from(x.significand) * u128::from(y.significand),
            exponent: x.exponent + y.exponent,
        }
    }

    /// As [`Dyadic::sticky`] keeps it.
    pub fn sticky(&self) -> Dyadic {
        Dyadic::sticky(self.negative, self.significand, self.exponent)
    }

    pub fn abs(self) -> Self {
        Self {
            negative: false,
            ..self
        }
    }

    /// Two numbers whose sum is exactly this one, or its opposite.
    pub fn halves(self, negated: bool) -> [Dyadic; 2] {
        let half = |bits, shift| Dyadic::new(self.negative != negated, bits, self.exponent + shift);
        [
            half((self.significand >> 64) as u64, 64),
            half(self.significand as u64, 0),
        ]
    }

    /// The significand with its leading one in bit 126, and the exponent that goes with it.
    /// A zero gets one below all others.
    fn normalised(&self) -> (i32, u128) {
        let shift = self.significand.leading_zeros().saturating_sub(1);
        match self.significand {
            0 => (i32::MIN / 2, 0),
            bits => (self.exponent - shift as i32, bits << shift),
        }
    }

    /// The difference, as [`Dyadic::sticky`] keeps it.
    #[inline(never)]
    pub fn minus(&self, other: &Self) -> Dyadic {
        let terms = [
            (self.normalised(), self.negative),
            (other.normalised(), !other.negative),
        ];
        let ((exponent, large), negative) = terms[0].max(terms[1]);
        let ((small_exponent, small), small_negative) = terms[0].min(terms[1]);
        // With 15 spare bits below, the small term loses bits only when it cannot cancel the large.
        let small = shift_sticky(small, exponent.abs_diff(small_exponent));
        match if negative == small_negative {
            large + small
        } else {
            large - small
        } {
            0 => Dyadic::ZERO,
            sum => Dyadic::sticky(negative, sum, exponent),
        }
    }

    /// The quotient by a divisor of up to 53 bits, or `None` if that is zero. It has 73 bits or more,
    /// with the last set if any were lost, so it lies on the same side of a shorter number as the true one.
    #[inline(never)]
    pub fn over(&self, divisor: Dyadic) -> Option<Self> {
        let bottom = NonZeroU128::new(divisor.significand.into())?;
        let (exponent, top) = self.normalised();
        let exponent = exponent - divisor.exponent;
        Some(Self {
            negative: self.negative != divisor.negative,
            significand: (top / bottom) | u128::from(top % bottom != 0),
            exponent: if top == 0 { 0 } else { exponent },
        })
    }

    /// The nearest integer, ties to even. Every size from 2^66 on gives that, which is more than
    /// `u64::MAX` steps from any integer of a format.
    #[inline(never)]
    pub fn nearest_integer(&self) -> i128 {
        let (exponent, bits) = self.normalised();
        let size = match -exponent {
            // The leading one is in bit 126, so these are the sizes from 2^66 on.
            ..=60 => 1 << 66,
            lost => {
                // Two bits of fraction are kept. Adding ¼, or ½ to an odd number, carries where it rounds up.
                let quarters = shift_sticky(bits, lost as u32 - 2);
                (quarters + 1 + (quarters >> 2 & 1)) as i128 >> 2
            }
        };
        if self.negative { -size } else { size }
    }
}
