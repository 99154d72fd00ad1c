//! Element types for the formats that Rust has no type for.

use super::encoded::{Encoded, encoded};
use super::{DType, Encoding, Format};
use core::fmt;

macro_rules! small_formats {
    ($($(#[$doc:meta])* $name:ident = $format:expr;)*) => {$(
        $(#[$doc])*
        ///
        /// `==` compares bit patterns. `f32::from` and `f64::from` give the exact value, and
        /// [`round_to`](crate::round_to) goes the other way.
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name(u8);

        encoded!($name, &$format, u8, $name::to_bits, $name::from_bits);

        impl $name {
            /// The value with this bit pattern. Bits beyond the format's width are ignored.
            #[must_use]
            pub const fn from_bits(bits: u8) -> Self {
                Self(bits & Self::FORMAT.all_bits() as u8)
            }

            /// The bit pattern.
            #[must_use]
            pub const fn to_bits(self) -> u8 {
                self.0
            }
        }

        impl From<$name> for f32 {
            fn from(value: $name) -> Self {
                $name::FORMAT.decode(value.0.into()).to_f32()
            }
        }

        impl From<$name> for f64 {
            fn from(value: $name) -> Self {
                $name::FORMAT.decode(value.0.into()).to_f64()
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match f64::from(*self) {
                    value if Self::FORMAT.is_integer() => fmt::Debug::fmt(&(value as i8), f),
                    value => fmt::Debug::fmt(&value, f),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(&f64::from(*self), f)
            }
        }
    )*};
}

small_formats! {
    /// The OCP 8-bit float with 5 exponent bits: up to 57344, with infinities and NaNs.
    F8E5M2 = Format::float(DType::F8E5M2, 8, 3, -16, Encoding::Ieee);
    /// The OCP 8-bit float with 4 exponent bits: up to 448, no infinities, NaN at 0x7f and 0xff.
    F8E4M3 = Format::float(DType::F8E4M3, 8, 4, -9, Encoding::TopIsNan);
    /// The 8-bit float E5M2 FNUZ: up to 57344, no infinities, one zero, NaN at 0x80.
    F8E5M2Fnuz = Format::float(DType::F8E5M2Fnuz, 8, 3, -17, Encoding::NegativeZeroIsNan);
    /// The 8-bit float E4M3 FNUZ: up to 240, no infinities, one zero, NaN at 0x80.
    F8E4M3Fnuz = Format::float(DType::F8E4M3Fnuz, 8, 4, -10, Encoding::NegativeZeroIsNan);
    /// The OCP block scale 2^(code − 127), with NaN at 0xff. It is compared only with itself.
    F8E8M0 = Format::float(DType::F8E8M0, 8, 1, -127, Encoding::Scale);
    /// The OCP 4-bit float: up to 6, all finite. A slice holds one in each byte;
    /// [`View::from_le_bytes`](crate::View::from_le_bytes) reads two from each.
    F4E2M1 = Format::float(DType::F4E2M1, 4, 2, -1, Encoding::AllFinite);
    /// A two's-complement integer from −8 to 7. A slice holds one in each byte;
    /// [`View::from_le_bytes`](crate::View::from_le_bytes) reads two from each.
    I4 = Format::integer(DType::I4, 4, Encoding::Signed);
    /// An integer from 0 to 15. A slice holds one in each byte;
    /// [`View::from_le_bytes`](crate::View::from_le_bytes) reads two from each.
    U4 = Format::integer(DType::U4, 4, Encoding::Unsigned);
}

impl From<I4> for i8 {
    fn from(value: I4) -> Self {
        (value.0 << 4).cast_signed() >> 4
    }
}

impl From<U4> for u8 {
    fn from(value: U4) -> Self {
        value.0
    }
}
