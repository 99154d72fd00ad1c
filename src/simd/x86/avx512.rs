//! AVX-512, by raw intrinsics: several of pulp's portable operations are wrong or do not compile for it.

use crate::simd::Isa;
use crate::simd::table::vector;
use core::arch::x86_64::{__m512, __m512d, _CMP_EQ_OQ, _CMP_LE_OQ, _CMP_LT_OQ, _CMP_UNORD_Q};
use pulp::cast;

pulp::simd_type! {
    pub struct Avx512 {
        popcnt: "popcnt",
        avx2: "avx2",
        fma: "fma",
        f16c: "f16c",
        avx512f: "avx512f",
        avx512bw: "avx512bw",
        avx512cd: "avx512cd",
        avx512dq: "avx512dq",
        avx512vl: "avx512vl",
    }
}

impl Isa for Avx512 {
    type F32 = F32x16;
    type F64 = F64x8;

    #[inline(always)]
    fn load_f16(self, codes: &[[u8; 2]; 16]) -> F32x16 {
        F32x16(self, self.avx512f._mm512_cvtph_ps(cast!(*codes)))
    }

    #[inline(always)]
    fn load_bf16(self, codes: &[[u8; 2]; 16]) -> F32x16 {
        let wide = self.avx512f._mm512_cvtepu16_epi32(cast!(*codes));
        F32x16(self, cast!(self.avx512f._mm512_slli_epi32::<16>(wide)))
    }

    #[inline(always)]
    fn load_f32_as_f64(self, codes: &[[u8; 4]; 8]) -> F64x8 {
        F64x8(self, self.avx512f._mm512_cvtps_pd(cast!(*codes)))
    }

    #[inline(always)]
    fn prefetch(self, address: *const u8) {
        super::prefetch(address);
    }
}

vector! {
    F32x16(__m512) = [f32; 16], Mask32x16(u16), Avx512;
    |isa, x, y, z|
    load: cast!(x),
    store: cast!(x),
    splat: cast!([x as u32; 16]),
    add: isa.avx512f._mm512_add_ps(x, y),
    sub: isa.avx512f._mm512_sub_ps(x, y),
    mul: isa.avx512f._mm512_mul_ps(x, y),
    div: isa.avx512f._mm512_div_ps(x, y),
    mul_add: isa.avx512f._mm512_fmadd_ps(x, y, z),
    abs: isa.avx512f._mm512_abs_ps(x),
    sqrt: isa.avx512f._mm512_sqrt_ps(x),
    max: isa.avx512f._mm512_max_ps(x, y),
    min: isa.avx512f._mm512_min_ps(x, y),
    lt: isa.avx512f._mm512_cmp_ps_mask::<_CMP_LT_OQ>(x, y),
    le: isa.avx512f._mm512_cmp_ps_mask::<_CMP_LE_OQ>(x, y),
    eq: isa.avx512f._mm512_cmp_ps_mask::<_CMP_EQ_OQ>(x, y),
    and: isa.avx512dq._mm512_and_ps(x, y),
    or: isa.avx512dq._mm512_or_ps(x, y),
    xor: isa.avx512dq._mm512_xor_ps(x, y),
    int_add: cast!(isa.avx512f._mm512_add_epi32(cast!(x), cast!(y))),
    int_sub: cast!(isa.avx512f._mm512_sub_epi32(cast!(x), cast!(y))),
    int_abs: cast!(isa.avx512f._mm512_abs_epi32(cast!(x))),
    int_shr: cast!(isa.avx512f._mm512_srlv_epi32(cast!(x), cast!(y))),
    int_max: cast!(isa.avx512f._mm512_max_epi32(cast!(x), cast!(y))),
    int_gt: isa.avx512f._mm512_cmpgt_epi32_mask(cast!(x), cast!(y)),
    uint_max: cast!(isa.avx512f._mm512_max_epu32(cast!(x), cast!(y))),
    sign_is_set: isa.avx512dq._mm512_movepi32_mask(cast!(x)),
    select: isa.avx512f._mm512_mask_blend_ps(x, z, y),
    unzip: [isa.avx512f._mm512_shuffle_ps::<0b1000_1000>(x, y), isa.avx512f._mm512_shuffle_ps::<0b1101_1101>(x, y)],
    mask_and: x & y,
    mask_or: x | y,
    mask_not: !x,
    mask_all: x == u16::MAX,
    mask_bits: x,
    mask_from_bits: x as u16,
    is_nan: isa.avx512f._mm512_cmp_ps_mask::<_CMP_UNORD_Q>(x, x),
    largest: isa.avx512f._mm512_reduce_max_epu32(cast!(x)),
}

vector! {
    F64x8(__m512d) = [f64; 8], Mask64x8(u8), Avx512;
    |isa, x, y, z|
    load: cast!(x),
    store: cast!(x),
    splat: cast!([x; 8]),
    add: isa.avx512f._mm512_add_pd(x, y),
    sub: isa.avx512f._mm512_sub_pd(x, y),
    mul: isa.avx512f._mm512_mul_pd(x, y),
    div: isa.avx512f._mm512_div_pd(x, y),
    mul_add: isa.avx512f._mm512_fmadd_pd(x, y, z),
    abs: isa.avx512f._mm512_abs_pd(x),
    sqrt: isa.avx512f._mm512_sqrt_pd(x),
    max: isa.avx512f._mm512_max_pd(x, y),
    min: isa.avx512f._mm512_min_pd(x, y),
    lt: isa.avx512f._mm512_cmp_pd_mask::<_CMP_LT_OQ>(x, y),
    le: isa.avx512f._mm512_cmp_pd_mask::<_CMP_LE_OQ>(x, y),
    eq: isa.avx512f._mm512_cmp_pd_mask::<_CMP_EQ_OQ>(x, y),
    and: isa.avx512dq._mm512_and_pd(x, y),
    or: isa.avx512dq._mm512_or_pd(x, y),
    xor: isa.avx512dq._mm512_xor_pd(x, y),
    int_add: cast!(isa.avx512f._mm512_add_epi64(cast!(x), cast!(y))),
    int_sub: cast!(isa.avx512f._mm512_sub_epi64(cast!(x), cast!(y))),
    int_abs: cast!(isa.avx512f._mm512_abs_epi64(cast!(x))),
    int_shr: cast!(isa.avx512f._mm512_srlv_epi64(cast!(x), cast!(y))),
    int_max: cast!(isa.avx512f._mm512_max_epi64(cast!(x), cast!(y))),
    int_gt: isa.avx512f._mm512_cmpgt_epi64_mask(cast!(x), cast!(y)),
    uint_max: cast!(isa.avx512f._mm512_max_epu64(cast!(x), cast!(y))),
    sign_is_set: isa.avx512dq._mm512_movepi64_mask(cast!(x)),
    select: isa.avx512f._mm512_mask_blend_pd(x, z, y),
    unzip: [isa.avx512f._mm512_unpacklo_pd(x, y), isa.avx512f._mm512_unpackhi_pd(x, y)],
    mask_and: x & y,
    mask_or: x | y,
    mask_not: !x,
    mask_all: x == u8::MAX,
    mask_bits: x,
    mask_from_bits: x as u8,
    is_nan: isa.avx512f._mm512_cmp_pd_mask::<_CMP_UNORD_Q>(x, x),
    largest: isa.avx512f._mm512_reduce_max_epu64(cast!(x)),
}
