//! NEON, which the target has whenever this file is compiled.

use super::Isa;
use super::table::vector;
use crate::simd::Backend;
use core::arch::aarch64::{
    float16x4_t, float32x4_t, float64x2_t, uint32x4_t, uint64x2_t, vcvt_f32_f16, vuzp1q_f32,
    vuzp1q_f64, vuzp2q_f32, vuzp2q_f64,
};
use core::arch::asm;
use core::mem::transmute;
use pulp::cast;

pulp::simd_type! {
    pub struct Native {
        neon: "neon",
    }
}

impl Native {
    #[inline]
    pub fn best() -> Option<Self> {
        Self::try_new()
    }

    #[inline]
    pub fn new(backend: Backend) -> Option<Self> {
        Self::best().filter(|_| backend == Backend::Neon)
    }

    #[inline]
    pub fn backend(self) -> Backend {
        Backend::Neon
    }
}

#[inline(always)]
pub(super) fn prefetch_far(_: *const u8) {}

macro_rules! enter {
    ($native:expr, |$isa:ident| $body:expr) => {{
        let $isa = $native;
        $isa.vectorize(
            #[inline(always)]
            || $body,
        )
    }};
}
pub(crate) use enter;

impl Isa for Native {
    type F32 = F32x4;
    type F64 = F64x2;

    #[inline(always)]
    fn loop_length(self, mut count: usize) -> usize {
        // SAFETY: there is no instruction here.
        unsafe {
            asm!("/* {} */", inout(reg) count, options(pure, nomem, nostack, preserves_flags))
        };
        count
    }

    #[inline(always)]
    fn load_f16(self, codes: &[[u8; 2]; 4]) -> F32x4 {
        // SAFETY: any bits are valid halves. `vreinterpret_f16_u16` would be a call without FP16.
        let halves = unsafe { transmute::<[[u8; 2]; 4], float16x4_t>(*codes) };
        // SAFETY: `self` proves that the CPU has NEON, of which this conversion is a part.
        F32x4(self, unsafe { vcvt_f32_f16(halves) })
    }

    #[inline(always)]
    fn load_bf16(self, codes: &[[u8; 2]; 4]) -> F32x4 {
        F32x4(self, cast!(self.neon.vshll_n_u16::<16>(cast!(*codes))))
    }

    #[inline(always)]
    fn load_f32_as_f64(self, codes: &[[u8; 4]; 2]) -> F64x2 {
        F64x2(self, self.neon.vcvt_f64_f32(cast!(*codes)))
    }
}

vector! {
    F32x4(float32x4_t) = [f32; 4], Mask32x4(uint32x4_t), Native;
    |isa, x, y, z|
    load: cast!(x),
    store: cast!(x),
    splat: cast!([x as u32; 4]),
    add: isa.neon.vaddq_f32(x, y),
    sub: isa.neon.vsubq_f32(x, y),
    mul: isa.neon.vmulq_f32(x, y),
    div: isa.neon.vdivq_f32(x, y),
    mul_add: isa.neon.vfmaq_f32(z, x, y),
    abs: isa.neon.vabsq_f32(x),
    sqrt: isa.neon.vsqrtq_f32(x),
    max: isa.neon.vmaxq_f32(x, y),
    min: isa.neon.vminq_f32(x, y),
    lt: isa.neon.vcltq_f32(x, y),
    le: isa.neon.vcleq_f32(x, y),
    eq: isa.neon.vceqq_f32(x, y),
    and: cast!(isa.neon.vandq_u32(cast!(x), cast!(y))),
    or: cast!(isa.neon.vorrq_u32(cast!(x), cast!(y))),
    xor: cast!(isa.neon.veorq_u32(cast!(x), cast!(y))),
    int_add: cast!(isa.neon.vaddq_u32(cast!(x), cast!(y))),
    int_sub: cast!(isa.neon.vsubq_u32(cast!(x), cast!(y))),
    int_abs: cast!(isa.neon.vabsq_s32(cast!(x))),
    int_shr: cast!(isa.neon.vshlq_u32(cast!(x), isa.neon.vnegq_s32(cast!(y)))),
    int_max: cast!(isa.neon.vmaxq_s32(cast!(x), cast!(y))),
    int_gt: isa.neon.vcgtq_s32(cast!(x), cast!(y)),
    uint_max: cast!(isa.neon.vmaxq_u32(cast!(x), cast!(y))),
    sign_is_set: isa.neon.vcltzq_s32(cast!(x)),
    select: isa.neon.vbslq_f32(x, y, z),
    // SAFETY: `isa` proves that the CPU has NEON.
    unzip: unsafe { [vuzp1q_f32(x, y), vuzp2q_f32(x, y)] },
    mask_and: isa.neon.vandq_u32(x, y),
    mask_or: isa.neon.vorrq_u32(x, y),
    mask_not: isa.neon.veorq_u32(x, cast!([u32::MAX; 4])),
    mask_all: isa.neon.vminvq_u32(x) != 0,
    mask_bits: isa.neon.vaddvq_u32(isa.neon.vandq_u32(x, cast!([1u32, 2, 4, 8]))),
    mask_from_bits: isa.neon.vtstq_u32(cast!([x as u32; 4]), cast!([1u32, 2, 4, 8])),
}

vector! {
    F64x2(float64x2_t) = [f64; 2], Mask64x2(uint64x2_t), Native;
    |isa, x, y, z|
    load: cast!(x),
    store: cast!(x),
    splat: cast!([x; 2]),
    add: isa.neon.vaddq_f64(x, y),
    sub: isa.neon.vsubq_f64(x, y),
    mul: isa.neon.vmulq_f64(x, y),
    div: isa.neon.vdivq_f64(x, y),
    mul_add: isa.neon.vfmaq_f64(z, x, y),
    abs: isa.neon.vabsq_f64(x),
    sqrt: isa.neon.vsqrtq_f64(x),
    max: isa.neon.vmaxq_f64(x, y),
    min: isa.neon.vminq_f64(x, y),
    lt: isa.neon.vcltq_f64(x, y),
    le: isa.neon.vcleq_f64(x, y),
    eq: isa.neon.vceqq_f64(x, y),
    and: cast!(isa.neon.vandq_u64(cast!(x), cast!(y))),
    or: cast!(isa.neon.vorrq_u64(cast!(x), cast!(y))),
    xor: cast!(isa.neon.veorq_u64(cast!(x), cast!(y))),
    int_add: cast!(isa.neon.vaddq_u64(cast!(x), cast!(y))),
    int_sub: cast!(isa.neon.vsubq_u64(cast!(x), cast!(y))),
    int_abs: cast!(isa.neon.vabsq_s64(cast!(x))),
    int_shr: cast!(isa.neon.vshlq_u64(cast!(x), isa.neon.vnegq_s64(cast!(y)))),
    int_max: isa.neon.vbslq_f64(isa.neon.vcgtq_s64(cast!(x), cast!(y)), x, y),
    int_gt: isa.neon.vcgtq_s64(cast!(x), cast!(y)),
    uint_max: isa.neon.vbslq_f64(isa.neon.vcgtq_u64(cast!(x), cast!(y)), x, y),
    sign_is_set: isa.neon.vcltzq_s64(cast!(x)),
    select: isa.neon.vbslq_f64(x, y, z),
    // SAFETY: `isa` proves that the CPU has NEON.
    unzip: unsafe { [vuzp1q_f64(x, y), vuzp2q_f64(x, y)] },
    mask_and: isa.neon.vandq_u64(x, y),
    mask_or: isa.neon.vorrq_u64(x, y),
    mask_not: isa.neon.veorq_u64(x, cast!([u64::MAX; 2])),
    mask_all: isa.neon.vminvq_u32(cast!(x)) != 0,
    mask_bits: isa.neon.vaddvq_u64(isa.neon.vandq_u64(x, cast!([1u64, 2]))),
    mask_from_bits: isa.neon.vtstq_u64(cast!([x as u64; 2]), cast!([1u64, 2])),
}
