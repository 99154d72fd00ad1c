//! AVX2 with FMA and F16C. pulp's own `V3` lacks F16C.

use crate::simd::Isa;
use crate::simd::table::vector;
use core::arch::x86_64::{
    __m256, __m256d, __m256i, _CMP_EQ_OQ, _CMP_LE_OQ, _CMP_LT_OQ, _CMP_UNORD_Q, _mm256_cvtph_ps,
};
use pulp::cast;

pulp::simd_type! {
    pub struct Avx2 {
        popcnt: "popcnt",
        avx: "avx",
        avx2: "avx2",
        fma: "fma",
        f16c: "f16c",
    }
}

impl Isa for Avx2 {
    type F32 = F32x8;
    type F64 = F64x4;

    #[inline(always)]
    fn load_f16(self, codes: &[[u8; 2]; 8]) -> F32x8 {
        let halves = cast!(*codes);
        // SAFETY: `self` proves that the CPU has F16C.
        F32x8(self, unsafe { _mm256_cvtph_ps(halves) })
    }

    #[inline(always)]
    fn load_bf16(self, codes: &[[u8; 2]; 8]) -> F32x8 {
        let wide = self.avx2._mm256_cvtepu16_epi32(cast!(*codes));
        F32x8(self, cast!(self.avx2._mm256_slli_epi32::<16>(wide)))
    }

    #[inline(always)]
    fn load_f32_as_f64(self, codes: &[[u8; 4]; 4]) -> F64x4 {
        F64x4(self, self.avx._mm256_cvtps_pd(cast!(*codes)))
    }

    #[inline(always)]
    fn prefetch(self, address: *const u8) {
        super::prefetch(address);
    }
}

vector! {
    F32x8(__m256) = [f32; 8], Mask32x8(__m256), Avx2;
    |isa, x, y, z|
    load: cast!(x),
    store: cast!(x),
    splat: cast!([x as u32; 8]),
    add: isa.avx._mm256_add_ps(x, y),
    sub: isa.avx._mm256_sub_ps(x, y),
    mul: isa.avx._mm256_mul_ps(x, y),
    div: isa.avx._mm256_div_ps(x, y),
    mul_add: isa.fma._mm256_fmadd_ps(x, y, z),
    abs: isa.avx._mm256_and_ps(x, const { cast!([i32::MAX; 8]) }),
    sqrt: isa.avx._mm256_sqrt_ps(x),
    max: isa.avx._mm256_max_ps(x, y),
    min: isa.avx._mm256_min_ps(x, y),
    lt: isa.avx._mm256_cmp_ps::<_CMP_LT_OQ>(x, y),
    le: isa.avx._mm256_cmp_ps::<_CMP_LE_OQ>(x, y),
    eq: isa.avx._mm256_cmp_ps::<_CMP_EQ_OQ>(x, y),
    and: isa.avx._mm256_and_ps(x, y),
    or: isa.avx._mm256_or_ps(x, y),
    xor: isa.avx._mm256_xor_ps(x, y),
    int_add: cast!(isa.avx2._mm256_add_epi32(cast!(x), cast!(y))),
    int_sub: cast!(isa.avx2._mm256_sub_epi32(cast!(x), cast!(y))),
    int_abs: cast!(isa.avx2._mm256_abs_epi32(cast!(x))),
    int_shr: cast!(isa.avx2._mm256_srlv_epi32(cast!(x), cast!(y))),
    int_max: cast!(isa.avx2._mm256_max_epi32(cast!(x), cast!(y))),
    int_gt: cast!(isa.avx2._mm256_cmpgt_epi32(cast!(x), cast!(y))),
    uint_max: cast!(isa.avx2._mm256_max_epu32(cast!(x), cast!(y))),
    sign_is_set: F32x8::splat(isa, 0).int_gt(F32x8(isa, x)).1,
    select: isa.avx._mm256_blendv_ps(z, y, x),
    unzip: [isa.avx._mm256_shuffle_ps::<0b1000_1000>(x, y), isa.avx._mm256_shuffle_ps::<0b1101_1101>(x, y)],
    mask_and: isa.avx._mm256_and_ps(x, y),
    mask_or: isa.avx._mm256_or_ps(x, y),
    mask_not: isa.avx._mm256_xor_ps(x, cast!([u32::MAX; 8])),
    mask_all: isa.avx._mm256_movemask_ps(x) == 0xff,
    mask_bits: isa.avx._mm256_movemask_ps(x),
    mask_from_bits: {
        let each: __m256i = cast!([1u32, 2, 4, 8, 16, 32, 64, 128]);
        let chosen = isa.avx2._mm256_and_si256(cast!([x as u32; 8]), each);
        cast!(isa.avx2._mm256_cmpeq_epi32(chosen, each))
    },
    is_nan: isa.avx._mm256_cmp_ps::<_CMP_UNORD_Q>(x, x),
    largest: {
        let x = isa.avx2._mm256_max_epu32(cast!(x), isa.avx2._mm256_permute4x64_epi64::<0b0100_1110>(cast!(x)));
        let x = isa.avx2._mm256_max_epu32(x, isa.avx2._mm256_shuffle_epi32::<0b0100_1110>(x));
        let [first, second, ..]: [u32; 8] = cast!(x);
        first.max(second)
    },
}

vector! {
    F64x4(__m256d) = [f64; 4], Mask64x4(__m256d), Avx2;
    |isa, x, y, z|
    load: cast!(x),
    store: cast!(x),
    splat: cast!([x; 4]),
    add: isa.avx._mm256_add_pd(x, y),
    sub: isa.avx._mm256_sub_pd(x, y),
    mul: isa.avx._mm256_mul_pd(x, y),
    div: isa.avx._mm256_div_pd(x, y),
    mul_add: isa.fma._mm256_fmadd_pd(x, y, z),
    abs: isa.avx._mm256_and_pd(x, const { cast!([i64::MAX; 4]) }),
    sqrt: isa.avx._mm256_sqrt_pd(x),
    max: isa.avx._mm256_max_pd(x, y),
    min: isa.avx._mm256_min_pd(x, y),
    lt: isa.avx._mm256_cmp_pd::<_CMP_LT_OQ>(x, y),
    le: isa.avx._mm256_cmp_pd::<_CMP_LE_OQ>(x, y),
    eq: isa.avx._mm256_cmp_pd::<_CMP_EQ_OQ>(x, y),
    and: isa.avx._mm256_and_pd(x, y),
    or: isa.avx._mm256_or_pd(x, y),
    xor: isa.avx._mm256_xor_pd(x, y),
    int_add: cast!(isa.avx2._mm256_add_epi64(cast!(x), cast!(y))),
    int_sub: cast!(isa.avx2._mm256_sub_epi64(cast!(x), cast!(y))),
    int_abs: isa.avx._mm256_blendv_pd(x, F64x4::splat(isa, 0).int_sub(F64x4(isa, x)).1, x),
    int_shr: cast!(isa.avx2._mm256_srlv_epi64(cast!(x), cast!(y))),
    int_max: isa.avx._mm256_blendv_pd(y, x, F64x4(isa, x).int_gt(F64x4(isa, y)).1),
    int_gt: cast!(isa.avx2._mm256_cmpgt_epi64(cast!(x), cast!(y))),
    uint_max: isa.avx._mm256_blendv_pd(y, x, F64x4(isa, x).uint_gt(F64x4(isa, y)).1),
    sign_is_set: F64x4::splat(isa, 0).int_gt(F64x4(isa, x)).1,
    select: isa.avx._mm256_blendv_pd(z, y, x),
    unzip: [isa.avx._mm256_unpacklo_pd(x, y), isa.avx._mm256_unpackhi_pd(x, y)],
    mask_and: isa.avx._mm256_and_pd(x, y),
    mask_or: isa.avx._mm256_or_pd(x, y),
    mask_not: isa.avx._mm256_xor_pd(x, cast!([u64::MAX; 4])),
    mask_all: isa.avx._mm256_movemask_pd(x) == 0xf,
    mask_bits: isa.avx._mm256_movemask_pd(x),
    mask_from_bits: {
        let each: __m256i = cast!([1u64, 2, 4, 8]);
        let chosen = isa.avx2._mm256_and_si256(cast!([x as u64; 4]), each);
        cast!(isa.avx2._mm256_cmpeq_epi64(chosen, each))
    },
    is_nan: isa.avx._mm256_cmp_pd::<_CMP_UNORD_Q>(x, x),
}
