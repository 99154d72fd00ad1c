//! Decoding to machine floats without branches. With a constant format, loops over these vectorise.

use super::{Encoding, Format};

impl Format {
    /// The bits of 2^`power`, which must be a normal number of this IEEE format.
    #[inline(always)]
    pub(crate) const fn power_of_two(&self, power: i32) -> u64 {
        ((power - self.least_normal() + 1) as u64) << (self.precision - 1)
    }

    /// The exact value of a code, for a format that [fits](Self::fits_f32). NaN payloads may be lost.
    #[inline(always)]
    pub(crate) fn widen_to_f32(&self, code: u32) -> f32 {
        let spare = 32 - self.bits;
        let sign_bit = self.sign_bit() as u32;
        match self.encoding {
            Encoding::Unsigned => return code as i32 as f32,
            Encoding::Signed => return ((code << spare) as i32 >> spare) as f32,
            _ if self.least_normal() == Self::F32.least_normal() => {
                return f32::from_bits(code << spare);
            }
            _ => {}
        }
        let position = code & (sign_bit - 1);
        let last = self.last_position(false) as u32;
        let rebias = Self::F32.power_of_two(self.least_normal() - 1) as u32;
        let least_step = f32::from_bits(Self::F32.power_of_two(self.least_step) as u32);
        let magnitude = if self.has_infinity() && position == last + 1 {
            f32::INFINITY.to_bits()
        } else if position > last
            || (matches!(self.encoding, Encoding::NegativeZeroIsNan) && code == sign_bit)
        {
            f32::NAN.to_bits()
        } else if position < 1 << (self.precision - 1) {
            (position as i32 as f32 * least_step).to_bits()
        } else {
            (position << (Self::F32.precision - self.precision)) + rebias
        };
        f32::from_bits(magnitude | (code & sign_bit) << spare)
    }

    /// Whether this is a short float whose fields fit those of an f16.
    pub(crate) const fn fits_f16(&self) -> bool {
        let has_own_infinity = matches!(self.encoding, Encoding::Ieee);
        let has_no_nan_zero =
            has_own_infinity || matches!(self.encoding, Encoding::TopIsNan | Encoding::AllFinite);
        self.bits <= 8 && has_no_nan_zero && (self.bits - self.precision == 5) == has_own_infinity
    }

    /// The bits of the f16 with the fields of a code. Its value is the code's, over [`f16_factor`](Self::f16_factor).
    #[inline(always)]
    pub(crate) fn to_f16(&self, code: u16) -> u16 {
        let (sign_bit, last) = (self.sign_bit() as u16, self.last_position(false) as u16);
        let position = code & (sign_bit - 1);
        let fields = position << (11 - self.precision) | (code & sign_bit) << (16 - self.bits);
        if position > last && !self.has_infinity() {
            fields | 0x7e00
        } else {
            fields
        }
    }

    /// As the bits of an f32.
    #[inline(always)]
    pub(crate) fn f16_factor(&self) -> u64 {
        Self::F32.power_of_two(self.least_normal() + 14)
    }

    /// The value of a code: exact, except that integers beyond 2^53 are rounded.
    #[inline(always)]
    pub(crate) fn widen_to_f64(&self, code: u64) -> f64 {
        match self.encoding {
            _ if self.fits_f32() => self.widen_to_f32(code as u32).into(),
            Encoding::Scale if code == self.all_bits() => f64::NAN,
            Encoding::Scale => {
                f64::from_bits(Self::F64.power_of_two(self.least_step + code as i32))
            }
            Encoding::Signed if self.bits == 32 => (code as i32).into(),
            Encoding::Signed => code as i64 as f64,
            Encoding::Unsigned => code as f64,
            _ => f64::from_bits(code),
        }
    }
}
