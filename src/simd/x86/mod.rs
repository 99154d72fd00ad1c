//! Finding and entering the x86-64 back ends.

mod avx2;
mod avx512;

use crate::simd::Backend;
use core::arch::x86_64::{__cpuid, _MM_HINT_T0, _MM_HINT_T1, _mm_prefetch, _xgetbv};
use core::sync::atomic::{AtomicU8, Ordering};

#[derive(Clone, Copy, Debug)]
pub enum Native {
    Avx2(avx2::Avx2),
    Avx512(avx512::Avx512),
}

impl Native {
    #[inline]
    pub fn best() -> Option<Self> {
        Self::new(Backend::Avx512).or_else(|| Self::new(Backend::Avx2))
    }

    #[inline]
    pub fn new(backend: Backend) -> Option<Self> {
        // Bits of XCR0: the XMM and YMM registers; and those with the mask and ZMM registers.
        const AVX_STATE: u8 = 0b0000_0110;
        const AVX512_STATE: u8 = 0b1110_0110;
        let enabled = |state| enabled_state() & state == state;
        match backend {
            Backend::Avx2 if enabled(AVX_STATE) => avx2::Avx2::try_new().map(Self::Avx2),
            Backend::Avx512 if enabled(AVX512_STATE) => avx512::Avx512::try_new().map(Self::Avx512),
            _ => None,
        }
    }

    #[inline]
    pub fn backend(self) -> Backend {
        match self {
            Self::Avx2(_) => Backend::Avx2,
            Self::Avx512(_) => Backend::Avx512,
        }
    }
}

/// The registers that the operating system saves, as the low byte of XCR0.
/// Without `std`, pulp trusts CPUID alone, and would pick instructions that fault.
#[inline]
fn enabled_state() -> u8 {
    static STATE: AtomicU8 = AtomicU8::new(0);

    #[cold]
    fn detect() -> u8 {
        const X87_STATE: u8 = 1;
        const OSXSAVE: u32 = 1 << 27;
        // An SGX enclave may not execute CPUID.
        let state = if cfg!(target_env = "sgx") || __cpuid(1).ecx & OSXSAVE == 0 {
            X87_STATE
        } else {
            // SAFETY: OSXSAVE says that XGETBV is enabled.
            unsafe { _xgetbv(0) as u8 }
        };
        STATE.store(state, Ordering::Relaxed);
        state
    }

    match STATE.load(Ordering::Relaxed) {
        0 => detect(),
        state => state,
    }
}

#[inline(always)]
fn prefetch(address: *const u8) {
    // SAFETY: this module needs SSE2, and a prefetch cannot fault.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
}

/// Asks for a line in the L2 cache, whose sets a wide pitch fills less soon.
#[inline(always)]
pub(super) fn prefetch_far(address: *const u8) {
    // SAFETY: this module needs SSE2, and a prefetch cannot fault.
    unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
}

/// Makes a closure `FnOnce` alone. One that is also `Fn` gets called through a shim, which the
/// compiler is free to leave out of line.
#[inline(always)]
pub(crate) fn once<R>(kernel: impl FnOnce() -> R) -> impl FnOnce() -> R {
    kernel
}

macro_rules! enter {
    ($native:expr, |$isa:ident| $body:expr) => {{
        use $crate::simd::native::{Native, once};
        match $native {
            Native::Avx2($isa) => $isa.vectorize(once(
                #[inline(always)]
                || $body,
            )),
            Native::Avx512($isa) => $isa.vectorize(once(
                #[inline(always)]
                || $body,
            )),
        }
    }};
}
pub(crate) use enter;
