//! One lane in plain Rust: small on a microcontroller, and left to the compiler to vectorise elsewhere.

use super::Isa;
use super::table::vector;
use crate::format::Format;

#[derive(Clone, Copy, Debug)]
pub struct Portable;

impl Isa for Portable {
    type F32 = F32x1;
    type F64 = F64x1;

    #[inline(always)]
    fn load_f16(self, &[code]: &[[u8; 2]; 1]) -> F32x1 {
        F32x1(
            self,
            Format::F16.widen_to_f32(u16::from_ne_bytes(code).into()),
        )
    }

    #[inline(always)]
    fn load_bf16(self, &[code]: &[[u8; 2]; 1]) -> F32x1 {
        F32x1(
            self,
            Format::BF16.widen_to_f32(u16::from_ne_bytes(code).into()),
        )
    }

    #[inline(always)]
    fn load_f32_as_f64(self, &[code]: &[[u8; 4]; 1]) -> F64x1 {
        F64x1(self, f32::from_ne_bytes(code).into())
    }
}

macro_rules! scalar {
    ($vector:ident, $mask:ident, $float:ident, $unsigned:ident, $signed:ident) => {
        vector! {
            $vector($float) = [$float; 1], $mask(bool), Portable;
            |isa, x, y, z|
            load: $float::from_ne_bytes(x[0]),
            store: [x.to_ne_bytes()],
            splat: $float::from_bits(x as $unsigned),
            add: x + y,
            sub: x - y,
            mul: x * y,
            div: x / y,
            mul_add: x * y + z,
            abs: x.abs(),
            sqrt: libm::Libm::<$float>::sqrt(x),
            max: if x > y { x } else { y },
            min: if x < y { x } else { y },
            lt: x < y,
            le: x <= y,
            eq: x == y,
            and: $float::from_bits(x.to_bits() & y.to_bits()),
            or: $float::from_bits(x.to_bits() | y.to_bits()),
            xor: $float::from_bits(x.to_bits() ^ y.to_bits()),
            int_add: $float::from_bits(x.to_bits().wrapping_add(y.to_bits())),
            int_sub: $float::from_bits(x.to_bits().wrapping_sub(y.to_bits())),
            int_abs: $float::from_bits((x.to_bits() as $signed).unsigned_abs()),
            int_shr: $float::from_bits(x.to_bits().wrapping_shr(y.to_bits() as u32)),
            int_max: $float::from_bits((x.to_bits() as $signed).max(y.to_bits() as $signed) as $unsigned),
            int_gt: x.to_bits() as $signed > y.to_bits() as $signed,
            uint_max: $float::from_bits(x.to_bits().max(y.to_bits())),
            sign_is_set: x.is_sign_negative(),
            select: if x { y } else { z },
            unzip: [x, y],
            mask_and: x & y,
            mask_or: x | y,
            mask_not: !x,
            mask_all: x,
            mask_bits: x,
            mask_from_bits: x & 1 == 1,
            is_zero: x.to_bits() << 1 == 0,
            is_finite: x.to_bits() << 1 < $float::INFINITY.to_bits() << 1,
        }
    };
}

scalar!(F32x1, Mask32x1, f32, u32, i32);
scalar!(F64x1, Mask64x1, f64, u64, i64);
