//! Number formats: what each bit pattern means, and how values round to one.
//!
//! Every format is a grid of points, numbered outwards from zero. A point's number is its
//! *position*. Floats and integers differ only in the grid's parameters, so decoding, rounding and
//! step counting are each written once. On 64-bit CPUs they are inlined, so that a constant format
//! folds into them; smaller CPUs share one copy.

mod complex;
mod dtype;
mod dyadic;
mod encoded;
mod f64_bits;
mod small;
mod widen;

pub use complex::Complex;
pub use dtype::{DType, ValueType};
pub(crate) use dyadic::{Dyadic, shift_sticky, sum_is_nonnegative};
pub(crate) use encoded::{Encoded, Typed};
pub(crate) use f64_bits::F64Bits;
pub use small::{F4E2M1, F8E4M3, F8E4M3Fnuz, F8E5M2, F8E5M2Fnuz, F8E8M0, I4, U4};

/// An integer grid has step 1 out to 2^66. Beyond that every value of the type is more than
/// `u64::MAX` steps away, so giving all such numbers one position changes no count and no verdict.
const INTEGER_PRECISION: u32 = 66;

/// What a bit pattern stands for.
#[derive(Clone, Copy, Debug)]
#[repr(u8)] // A tag of its own takes less code to read than one packed into a sign.
pub(crate) enum Value {
    Finite(Dyadic),
    Infinite { negative: bool },
    Nan,
}

impl Value {
    pub const fn finite(self) -> Option<Dyadic> {
        match self {
            Self::Finite(value) => Some(value),
            _ => None,
        }
    }
}

/// How a format spends its bit patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// Sign and magnitude; the top exponent holds infinities and NaNs.
    Ieee,
    /// Sign and magnitude; the top magnitude is NaN.
    TopIsNan,
    /// Sign and magnitude; the pattern of −0 is NaN.
    NegativeZeroIsNan,
    /// Sign and magnitude; all finite.
    AllFinite,
    /// A bare exponent, with no sign and no zero; the top pattern is NaN.
    Scale,
    Signed,
    Unsigned,
}

/// The description of one format. That of a complex type has the grid of its parts, and that of
/// scaled values the grid of their codes.
#[derive(Debug, Eq)]
pub(crate) struct Format {
    pub(crate) dtype: DType,
    pub(crate) is_scaled: bool,
    /// The type's name, so that a program links only the names of its own types.
    pub(crate) name: &'static str,
    pub(crate) bits: u32,
    /// Significant bits, the implicit one included.
    pub(crate) precision: u32,
    /// The finest step is 2 to this power.
    pub(crate) least_step: i32,
    pub(crate) encoding: Encoding,
    // These follow from the above. They are kept because working them out takes more flash.
    sign_bit: u64,
    last_positions: [u64; 2],
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.value_type() == other.value_type()
    }
}

impl Format {
    pub(crate) const F64: Self = Self::float(DType::F64, 64, 53, -1074, Encoding::Ieee);
    pub(crate) const F32: Self = Self::float(DType::F32, 32, 24, -149, Encoding::Ieee);
    pub(crate) const F16: Self = Self::float(DType::F16, 16, 11, -24, Encoding::Ieee);
    pub(crate) const BF16: Self = Self::float(DType::Bf16, 16, 8, -133, Encoding::Ieee);
    pub(crate) const C64: Self = Self::F32.complex(DType::C64);
    pub(crate) const C128: Self = Self::F64.complex(DType::C128);

    pub(crate) const fn float(
        dtype: DType,
        bits: u32,
        precision: u32,
        least_step: i32,
        encoding: Encoding,
    ) -> Self {
        let sign_bit = 1 << (bits - 1);
        let all_bits = sign_bit | (sign_bit - 1);
        let last_positions = match encoding {
            Encoding::Ieee => [sign_bit - (1 << (precision - 1)) - 1; 2],
            Encoding::TopIsNan => [sign_bit - 2; 2],
            Encoding::NegativeZeroIsNan | Encoding::AllFinite => [sign_bit - 1; 2],
            Encoding::Signed => [sign_bit - 1, sign_bit],
            Encoding::Scale | Encoding::Unsigned => [all_bits, 0],
        };
        Self {
            dtype,
            is_scaled: false,
            name: dtype.name(),
            bits,
            precision,
            least_step,
            encoding,
            sign_bit,
            last_positions,
        }
    }

    pub(crate) const fn integer(dtype: DType, bits: u32, encoding: Encoding) -> Self {
        Self::float(dtype, bits, INTEGER_PRECISION, 0, encoding)
    }

    const fn complex(&self, dtype: DType) -> Self {
        Self {
            dtype,
            name: dtype.name(),
            bits: 2 * self.bits,
            ..*self
        }
    }

    pub(crate) const fn scaled(&self) -> Self {
        Self {
            is_scaled: true,
            ..*self
        }
    }

    #[inline]
    pub(crate) const fn value_type(&self) -> ValueType {
        ValueType {
            dtype: self.dtype,
            is_scaled: self.is_scaled,
        }
    }

    #[inline]
    pub(crate) const fn is_complex(&self) -> bool {
        matches!(self.dtype, DType::C64 | DType::C128)
    }

    /// The format of each part of a complex value, and that of any other value.
    pub(crate) const fn part(&self) -> &Self {
        match self.dtype {
            DType::C64 => &Self::F32,
            DType::C128 => &Self::F64,
            _ => self,
        }
    }

    /// The bytes of one unpacked code.
    #[inline]
    pub(crate) const fn width(&self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    /// Whether f64 cannot hold every value.
    pub(crate) const fn is_wide_integer(&self) -> bool {
        self.is_integer() && self.bits == 64
    }

    pub(crate) const fn is_integer(&self) -> bool {
        matches!(self.encoding, Encoding::Signed | Encoding::Unsigned)
    }

    pub(crate) const fn has_infinity(&self) -> bool {
        matches!(self.encoding, Encoding::Ieee)
    }

    /// Whether a cast that overflows has only a NaN to give.
    pub(crate) const fn has_nan_but_no_infinity(&self) -> bool {
        matches!(
            self.encoding,
            Encoding::TopIsNan | Encoding::NegativeZeroIsNan | Encoding::Scale
        )
    }

    pub(crate) const fn has_two_zeros(&self) -> bool {
        matches!(
            self.encoding,
            Encoding::Ieee | Encoding::TopIsNan | Encoding::AllFinite
        )
    }

    /// Whether every code or part is also a normal or subnormal f32 that needs no special care.
    pub(crate) const fn fits_f32(&self) -> bool {
        match self.encoding {
            Encoding::Signed | Encoding::Unsigned => self.bits <= 16,
            Encoding::Scale => false,
            _ => self.precision <= Self::F32.precision,
        }
    }

    pub(crate) const fn sign_bit(&self) -> u64 {
        self.sign_bit
    }

    const fn all_bits(&self) -> u64 {
        self.sign_bit | (self.sign_bit - 1)
    }

    /// The least normal value of a float format is 2 to this power.
    pub(crate) const fn least_normal(&self) -> i32 {
        self.least_step + self.precision as i32 - 1
    }

    /// The position of the finite value furthest from zero on one side.
    pub(crate) const fn last_position(&self, negative: bool) -> u64 {
        self.last_positions[negative as usize]
    }

    /// The least finite value, or the greatest.
    pub(crate) const fn limit(&self, least: bool) -> Dyadic {
        match self.encoding {
            Encoding::Scale if least => self.point(false, 1),
            _ => self.point(least, self.last_position(least)),
        }
    }

    /// Whether the size of `value` rounds beyond the greatest value.
    pub(crate) fn overflows(&self, value: Dyadic) -> bool {
        self.position(value) > self.last_position(false).into()
    }

    /// The value at a position.
    #[cfg_attr(ulpcmp_compact, inline(never))]
    pub(crate) const fn point(&self, negative: bool, position: u64) -> Dyadic {
        if self.is_integer() {
            return Dyadic::new(negative, position, 0);
        }
        let doublings = (position >> (self.precision - 1)).saturating_sub(1);
        let significand = position - (doublings << (self.precision - 1));
        Dyadic::new(negative, significand, self.least_step + doublings as i32)
    }

    /// The step of the grid in the binade that starts at 2^`log2` is 2 to this power.
    fn step_in(&self, log2: i32) -> i32 {
        (log2 + 1 - self.precision as i32).max(self.least_step)
    }

    /// The position nearest to |`value`|, ties to even, on the grid continued past the largest value.
    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    pub(crate) fn position(&self, value: Dyadic) -> u128 {
        let step = self.step_in(value.log2());
        let doublings = (step - self.least_step) as u32;
        if self.is_integer() && doublings > 0 {
            return 1 << INTEGER_PRECISION;
        }
        // No value of any format is 4095 doublings out. The cap keeps the shift within 64 bits.
        let binade = u64::from(doublings.min(4095)).wrapping_shl(self.precision - 1);
        u128::from(binade) + value.count_of(step)
    }

    /// ulp(`value`) is 2 to this power: the gap around it, and the smaller gap at a power of two.
    pub(crate) fn ulp(&self, value: Dyadic) -> i32 {
        if self.is_integer() {
            return 0;
        }
        self.step_in(value.log2() - i32::from(value.significand.is_power_of_two()))
    }

    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    pub(crate) const fn decode(&self, code: u64) -> Value {
        let sign = code & self.sign_bit() != 0;
        let (negative, position) = match self.encoding {
            Encoding::Unsigned => (false, code),
            Encoding::Scale => (false, code + 1),
            Encoding::Signed if sign => (true, code.wrapping_neg() & self.all_bits()),
            Encoding::NegativeZeroIsNan if code == self.sign_bit() => return Value::Nan,
            _ => (sign, code & !self.sign_bit()),
        };
        match position.saturating_sub(self.last_position(negative)) {
            0 => Value::Finite(self.point(negative, position)),
            1 if self.has_infinity() => Value::Infinite { negative },
            _ => Value::Nan,
        }
    }

    /// The code of `value` rounded once, or `None` where the format has none for the result.
    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    pub(crate) fn encode(&self, value: Value) -> Option<u64> {
        let (negative, position) = match value {
            Value::Finite(value) => (value.negative, self.position(value)),
            Value::Infinite { negative } => (negative, u128::MAX),
            Value::Nan => return self.nan(),
        };
        let last = self.last_position(negative);
        let position = match position <= last.into() {
            true => position as u64,
            false if self.has_infinity() => last + 1,
            false => return None,
        };
        match self.encoding {
            Encoding::Scale => position.checked_sub(1),
            Encoding::Signed if negative => Some(position.wrapping_neg() & self.all_bits()),
            _ if negative && (position != 0 || self.has_two_zeros()) => {
                Some(position | self.sign_bit())
            }
            _ => Some(position),
        }
    }

    fn nan(&self) -> Option<u64> {
        match self.encoding {
            Encoding::Ieee => Some(self.last_position(false) + 1 + (1 << (self.precision - 2))),
            Encoding::TopIsNan => Some(self.sign_bit() - 1),
            Encoding::NegativeZeroIsNan => Some(self.sign_bit()),
            Encoding::Scale => Some(self.all_bits()),
            Encoding::AllFinite | Encoding::Signed | Encoding::Unsigned => None,
        }
    }
}

/// The formats of the two sides of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Formats {
    pub(crate) expected: &'static Format,
    pub(crate) actual: &'static Format,
}

impl Formats {
    pub(crate) const fn of<E: Typed, A: Typed>() -> Self {
        Self {
            expected: E::ITEM_FORMAT,
            actual: A::ITEM_FORMAT,
        }
    }

    /// At run time this links every format.
    pub(crate) const fn of_types([expected, actual]: [ValueType; 2]) -> Self {
        Self {
            expected: expected.format(),
            actual: actual.format(),
        }
    }

    #[inline]
    pub(crate) const fn types(&self) -> [ValueType; 2] {
        [self.expected.value_type(), self.actual.value_type()]
    }

    #[inline]
    pub(crate) const fn has_scales(&self) -> bool {
        self.expected.is_scaled || self.actual.is_scaled
    }

    /// Whether a value is made of two numbers: a code and its scale, or two parts.
    #[inline]
    pub(crate) const fn are_compound(&self) -> bool {
        self.has_scales() || self.actual.is_complex()
    }

    #[inline]
    pub(crate) const fn are_same(&self) -> bool {
        self.expected.dtype as u8 == self.actual.dtype as u8
    }

    /// The precision of reported differences: f32's where both sides fit one, else f64's.
    pub(crate) const fn precision(&self) -> u32 {
        match self.expected.fits_f32() && self.actual.fits_f32() {
            true => Format::F32.precision,
            false => Format::F64.precision,
        }
    }
}
