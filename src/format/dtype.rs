//! Element types as values.

use super::{Encoded, F4E2M1, F8E4M3, F8E4M3Fnuz, F8E5M2, F8E5M2Fnuz, F8E8M0, Format, I4, U4};
use half::{bf16, f16};

macro_rules! dtypes {
    ($($variant:ident = $type:literal, $name:literal, $format:expr;)*) => {
        /// An element type as a value, for data whose type is known only at run time.
        ///
        /// It prints as its [`name`](Self::name), and parses from it.
        ///
        /// ```
        /// use ulpcmp::{DType, F8E4M3};
        ///
        /// assert_eq!("e4m3".parse(), Ok(DType::of::<F8E4M3>()));
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum DType {
            $(#[doc = concat!("`", $type, "`, named `", $name, "`.")] $variant,)*
        }

        impl DType {
            /// Every type.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The short name, such as `bf16` or `e4m3`.
            #[must_use]
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// At run time this links every format, so typed code has its own from [`Encoded`].
            pub(crate) const fn format(self) -> &'static Format {
                match self {
                    $(Self::$variant => $format,)*
                }
            }
        }

        impl ValueType {
            /// As [`DType::format`].
            pub(crate) const fn format(self) -> &'static Format {
                match self.dtype {
                    dtype if !self.is_scaled => dtype.format(),
                    $(DType::$variant => const { &$format.scaled() },)*
                }
            }
        }
    };
}

// The binary form holds their numbers, so a new one comes last.
dtypes! {
    F64 = "f64", "f64", f64::FORMAT;
    F32 = "f32", "f32", f32::FORMAT;
    F16 = "f16", "f16", f16::FORMAT;
    Bf16 = "bf16", "bf16", bf16::FORMAT;
    F8E5M2 = "F8E5M2", "e5m2", F8E5M2::FORMAT;
    F8E4M3 = "F8E4M3", "e4m3", F8E4M3::FORMAT;
    F8E5M2Fnuz = "F8E5M2Fnuz", "e5m2fnuz", F8E5M2Fnuz::FORMAT;
    F8E4M3Fnuz = "F8E4M3Fnuz", "e4m3fnuz", F8E4M3Fnuz::FORMAT;
    F4E2M1 = "F4E2M1", "e2m1", F4E2M1::FORMAT;
    F8E8M0 = "F8E8M0", "e8m0", F8E8M0::FORMAT;
    I4 = "I4", "i4", I4::FORMAT;
    U4 = "U4", "u4", U4::FORMAT;
    I8 = "i8", "i8", i8::FORMAT;
    U8 = "u8", "u8", u8::FORMAT;
    I16 = "i16", "i16", i16::FORMAT;
    U16 = "u16", "u16", u16::FORMAT;
    I32 = "i32", "i32", i32::FORMAT;
    U32 = "u32", "u32", u32::FORMAT;
    I64 = "i64", "i64", i64::FORMAT;
    U64 = "u64", "u64", u64::FORMAT;
    Bool = "bool", "bool", bool::FORMAT;
    C64 = "Complex<f32>", "c64", &Format::C64;
    C128 = "Complex<f64>", "c128", &Format::C128;
}

impl DType {
    /// The bits of one element: 4, 8, 16, 32, 64 or 128. A `bool` takes 8.
    #[must_use]
    pub const fn bits(self) -> u32 {
        self.format().bits
    }

    /// The significant bits of a float, or of the parts of a complex value: 24 for `f32`. Integers and bools have none.
    #[must_use]
    #[doc(hidden)] // For the front ends.
    pub fn precision(self) -> Option<u32> {
        (!self.format().is_integer()).then_some(self.format().precision)
    }

    /// Codes of this type, with scales.
    #[must_use]
    pub const fn scaled(self) -> ValueType {
        ValueType {
            dtype: self,
            is_scaled: true,
        }
    }
}

/// What one side of a comparison holds: a [`DType`], or its codes [with scales](DType::scaled).
///
/// It prints as `i8` or `scaled i8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ValueType {
    /// The type of the elements in memory.
    pub dtype: DType,
    /// Whether they are codes with scales.
    pub is_scaled: bool,
}

impl From<DType> for ValueType {
    fn from(dtype: DType) -> Self {
        Self {
            dtype,
            is_scaled: false,
        }
    }
}
