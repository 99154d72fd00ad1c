//! Exact arithmetic on binary fractions of any size.

use num_bigint::{BigInt, Sign};
use std::cmp::Ordering;

/// `multiple`·2^`exponent`.
#[derive(Clone, Debug, Default)]
pub struct Exact {
    multiple: BigInt,
    exponent: i32,
}

impl Exact {
    pub fn new(multiple: impl Into<BigInt>, exponent: i32) -> Self {
        Self {
            multiple: multiple.into(),
            exponent,
        }
    }

    pub fn of(value: f64) -> Self {
        assert!(value.is_finite());
        let (fraction, exponent) = libm::frexp(value);
        Self::new(libm::scalbn(fraction, 53) as i64, exponent - 53)
    }

    pub fn is_zero(&self) -> bool {
        self.multiple.sign() == Sign::NoSign
    }

    pub fn is_negative(&self) -> bool {
        self.multiple.sign() == Sign::Minus
    }

    pub fn abs(&self) -> Self {
        Self::new(self.multiple.magnitude().clone(), self.exponent)
    }

    pub fn negated(&self) -> Self {
        Self::new(-&self.multiple, self.exponent)
    }

    pub fn plus(&self, other: &Self) -> Self {
        let exponent = self.exponent.min(other.exponent);
        let aligned = |term: &Self| &term.multiple << (term.exponent - exponent);
        Self::new(aligned(self) + aligned(other), exponent)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }

    pub fn times(&self, other: &Self) -> Self {
        Self::new(
            &self.multiple * &other.multiple,
            self.exponent + other.exponent,
        )
    }

    /// The quotient to 256 bits or more, with a further one set if any were lost.
    pub fn divided_by(&self, divisor: &Self) -> Self {
        let shift = 256 + divisor.multiple.bits() as i32;
        let top = &self.multiple << shift;
        let (whole, rest) = (&top / &divisor.multiple, &top % &divisor.multiple);
        let lost = BigInt::from_biguint(whole.sign(), u8::from(rest != BigInt::ZERO).into());
        Self::new(
            whole * 2 + lost,
            self.exponent - divisor.exponent - shift - 1,
        )
    }

    /// The square root, cut to 128 bits or more.
    pub fn root(&self) -> Self {
        let shift = 256 + (self.exponent & 1);
        Self::new(
            (&self.multiple << shift).sqrt(),
            (self.exponent - shift) / 2,
        )
    }

    /// floor(log2 |self|), unless it is zero.
    pub fn log2(&self) -> Option<i32> {
        (!self.is_zero()).then(|| self.exponent + self.multiple.bits() as i32 - 1)
    }

    /// The integer nearest to |self| / 2^`unit`, ties to even.
    pub fn nearest_count(&self, unit: i32) -> BigInt {
        let size = self.abs();
        if self.exponent >= unit {
            return size.multiple << (self.exponent - unit);
        }
        let below = &size.multiple >> (unit - self.exponent);
        match size.cmp(&Self::new(&below * 2 + 1, unit - 1)) {
            Ordering::Less => below,
            Ordering::Equal if !below.bit(0) => below,
            _ => below + 1,
        }
    }

    /// The value as f·2^x with an even x, and f rounded once to f64.
    fn split(&self) -> (f64, i32) {
        let unit = self.log2().unwrap_or(0) - 52;
        let size = (u64::try_from(self.nearest_count(unit)).unwrap() << (unit & 1)) as f64;
        (if self.is_negative() { -size } else { size }, unit & !1)
    }

    /// The quotient, to a few steps of f64.
    pub fn over(&self, divisor: &Self) -> f64 {
        let ((top, top_unit), (bottom, bottom_unit)) = (self.split(), divisor.split());
        libm::scalbn(top / bottom, top_unit - bottom_unit)
    }

    /// The square root of the quotient, to a few steps of f64.
    pub fn root_over(&self, divisor: &Self) -> f64 {
        let ((top, top_unit), (bottom, bottom_unit)) = (self.split(), divisor.split());
        libm::scalbn((top / bottom).sqrt(), (top_unit - bottom_unit) / 2)
    }

    pub fn log10(&self) -> f64 {
        let (fraction, unit) = self.split();
        fraction.log10() + f64::from(unit) * std::f64::consts::LOG10_2
    }

    pub fn to_f64(&self) -> f64 {
        self.over(&Self::new(1, 0))
    }
}

impl Ord for Exact {
    fn cmp(&self, other: &Self) -> Ordering {
        self.minus(other).multiple.sign().cmp(&Sign::NoSign)
    }
}

impl PartialOrd for Exact {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Exact {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Exact {}
