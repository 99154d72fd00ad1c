//! Passing between exact values and machine floats, and arithmetic with an unbounded exponent.

use super::{Dyadic, Format, Value};

/// An f64 kept as its bits, so that equality is by bits and flush-to-zero cannot touch it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct F64Bits(u64);

impl F64Bits {
    pub const ZERO: Self = Self::new(0.0);
    pub const INFINITY: Self = Self::new(f64::INFINITY);

    pub const fn new(value: f64) -> Self {
        Self(value.to_bits())
    }

    pub const fn get(self) -> f64 {
        f64::from_bits(self.0)
    }

    /// The bits, which order non-negative numbers as their values do.
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// The larger of two non-negative numbers.
    pub const fn max(self, other: Self) -> Self {
        if self.0 < other.0 { other } else { self }
    }

    /// The exact value of a finite number, and zero for any other.
    #[cfg_attr(ulpcmp_compact, inline(never))]
    pub const fn exact(self) -> Dyadic {
        match Format::F64.decode(self.0) {
            Value::Finite(value) => value,
            _ => Dyadic::ZERO,
        }
    }
}

impl From<Dyadic> for F64Bits {
    fn from(value: Dyadic) -> Self {
        Self::new(Value::Finite(value).to_f64())
    }
}

impl core::fmt::Debug for F64Bits {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.get().fmt(f)
    }
}

impl Value {
    /// The nearest f64.
    #[inline(never)]
    pub fn to_f64(self) -> f64 {
        Format::F64.encode(self).map_or(f64::NAN, f64::from_bits)
    }

    /// The nearest f32.
    pub fn to_f32(self) -> f32 {
        let code = Format::F32.encode(self);
        code.map_or(f32::NAN, |code| f32::from_bits(code as u32))
    }
}

impl Dyadic {
    /// The value as f·2^x, with f in [1, 2] rounded to an f64, or zero.
    fn split(self) -> (f64, i32) {
        if self.is_zero() {
            return (0.0, 0);
        }
        // Rounded to 53 bits, the significand has its leading one in the lowest bit of the exponent
        // field. Adding it to the bits of ½ fills the fraction, and carries the exponent up to that of 1.
        let power = self.log2();
        let size = 0.5f64.to_bits() + self.count_of(power - 52) as u64;
        (f64::from_bits(size | u64::from(self.negative) << 63), power)
    }

    /// The quotient to f64's precision. The divisor must not be zero.
    pub fn over(self, divisor: Self) -> Self {
        let ((top, top_power), (bottom, bottom_power)) = (self.split(), divisor.split());
        let quotient = F64Bits::new(top / bottom).exact();
        quotient.scaled(top_power - bottom_power)
    }

    /// The square root of a non-negative number, to f64's precision.
    pub fn sqrt(self) -> Self {
        let (fraction, power) = self.split();
        let odd_part = if power & 1 == 1 { 2.0 } else { 1.0 };
        let root = F64Bits::new(libm::sqrt(fraction * odd_part));
        root.exact().scaled(power >> 1)
    }

    /// The common logarithm of a positive number.
    pub fn log10(self) -> f64 {
        // Only what f64 cannot hold is split off, so that powers of ten come out exact.
        let outside = self.log2() - self.log2().clamp(-1000, 1000);
        libm::log10(F64Bits::from(self.scaled(-outside)).get())
            + f64::from(outside) * core::f64::consts::LOG10_2
    }
}
