//! The link between Rust's types and their formats.

use super::{DType, Encoding, Format};
use half::{bf16, f16};

/// A type whose values are the codes of one format.
pub(crate) trait Encoded: Copy + Send + Sync + 'static {
    const FORMAT: &'static Format;

    fn to_code(self) -> u64;
    fn from_code(code: u64) -> Self;
}

/// What an array holds, if that is known at compile time.
pub(crate) trait Typed {
    const ITEM_FORMAT: &'static Format;
}

impl<T: Encoded> Typed for T {
    const ITEM_FORMAT: &'static Format = T::FORMAT;
}

macro_rules! encoded {
    ($type:ty, $format:expr, $bits:ty, $to_bits:expr, $from_bits:expr) => {
        impl Encoded for $type {
            const FORMAT: &'static Format = $format;

            #[inline]
            fn to_code(self) -> u64 {
                let bits: $bits = $to_bits(self);
                bits.into()
            }

            #[inline]
            fn from_code(code: u64) -> Self {
                $from_bits(code as $bits)
            }
        }
    };
}
pub(super) use encoded;

encoded!(f64, &Format::F64, u64, f64::to_bits, f64::from_bits);
encoded!(f32, &Format::F32, u32, f32::to_bits, f32::from_bits);
encoded!(f16, &Format::F16, u16, f16::to_bits, f16::from_bits);
encoded!(bf16, &Format::BF16, u16, bf16::to_bits, bf16::from_bits);
encoded!(
    bool,
    &Format::integer(DType::Bool, 8, Encoding::Unsigned),
    u8,
    u8::from,
    |code| code != 0
);

macro_rules! integers {
    ($($signed:ident $signed_type:ident, $unsigned:ident $unsigned_type:ident);*) => {$(
        encoded!(
            $signed, &Format::integer(DType::$signed_type, $signed::BITS, Encoding::Signed),
            $unsigned, $signed::cast_unsigned, $unsigned::cast_signed
        );
        encoded!(
            $unsigned, &Format::integer(DType::$unsigned_type, $unsigned::BITS, Encoding::Unsigned),
            $unsigned, core::convert::identity, core::convert::identity
        );
    )*};
}

integers!(i8 I8, u8 U8; i16 I16, u16 U16; i32 I32, u32 U32; i64 I64, u64 U64);
