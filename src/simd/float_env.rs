//! Computing under the default floating-point environment, and leaving the caller's as it was.
//!
//! Rigs often run with flush-to-zero on, and read the sticky exception flags after their own kernel.
//! Careful code would not be enough, because the compiler turns some integer tests on a float's bits
//! back into float comparisons.
//!
//! Writing a control register can stall the pipeline, so each is written only if it must change.
//! That is why *inexact* may stay raised: nearly every call raises it.

use core::hint::black_box;

/// Runs `work` with subnormals honoured and rounding to nearest, then restores the caller's mode and flags.
#[inline]
pub(crate) fn with_default_floats<R>(work: impl FnOnce() -> R) -> R {
    let _default = DefaultFloats::enter();
    // The compiler knows of no link between arithmetic and the control register. Passing the inputs
    // and the result through opaque points keeps the work between the guard's two ends.
    let mut result = black_box(work)();
    // Were it lent as a constant, the compiler could work it out again after the guard.
    black_box(&mut result);
    result
}

/// Keeps the default environment until it is dropped. It holds the caller's.
pub(crate) struct DefaultFloats {
    found: control::Register,
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    flags: control::Register,
}

impl DefaultFloats {
    #[inline]
    pub fn enter() -> Self {
        let found = control::read();
        let default = found & !control::MODE_BITS | control::DEFAULT_MODE;
        if found != default {
            control::write(default);
        }
        Self {
            found,
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            flags: control::read_flags(),
        }
    }
}

impl Drop for DefaultFloats {
    #[inline]
    fn drop(&mut self) {
        if (control::read() ^ self.found) & control::KEPT_BITS != 0 {
            control::write(self.found);
        }
        #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
        if (control::read_flags() ^ self.flags) & control::KEPT_FLAGS != 0 {
            control::write_flags(self.flags);
        }
    }
}

#[cfg(all(
    any(target_arch = "x86", target_arch = "x86_64"),
    target_feature = "sse"
))]
mod control {
    use core::arch::asm;

    pub type Register = u32;
    /// MXCSR: denormals-are-zero, the exception masks, rounding and flush-to-zero.
    pub const MODE_BITS: Register = 0xffc0;
    pub const DEFAULT_MODE: Register = 0x1f80;
    /// The mode, and every flag but inexact.
    pub const KEPT_BITS: Register = MODE_BITS | 0x1f;

    #[inline]
    pub fn read() -> Register {
        let mut value = 0;
        // SAFETY: the target has SSE, and this writes four bytes to `value`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut value, options(nostack, preserves_flags)) };
        value
    }

    #[inline]
    pub fn write(value: Register) {
        // SAFETY: this sets the mode that Rust assumes, or the one that the caller already ran under.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const value, options(nostack)) };
    }
}

/// The mode is in FPCR, and the flags are in FPSR.
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod control {
    use core::arch::asm;

    pub type Register = u64;
    /// The half format, default NaN, flush-to-zero, rounding, the traps, alternative handling and
    /// input flushing.
    pub const MODE_BITS: Register = 0x07c8_9f07;
    pub const DEFAULT_MODE: Register = 0;
    pub const KEPT_BITS: Register = MODE_BITS;
    /// Every flag but inexact.
    pub const KEPT_FLAGS: Register = 0x0800_008f;

    #[inline]
    pub fn read() -> Register {
        let value;
        // SAFETY: the target has a floating-point unit, and reading its register has no effect.
        unsafe { asm!("mrs {}, fpcr", out(reg) value, options(nostack, preserves_flags)) };
        value
    }

    #[inline]
    pub fn write(value: Register) {
        // SAFETY: this sets the mode that Rust assumes, or the one that the caller already ran under.
        unsafe { asm!("msr fpcr, {}", in(reg) value, options(nostack)) };
    }

    #[inline]
    pub fn read_flags() -> Register {
        let value;
        // SAFETY: the target has a floating-point unit, and reading its register has no effect.
        unsafe { asm!("mrs {}, fpsr", out(reg) value, options(nostack, preserves_flags)) };
        value
    }

    #[inline]
    pub fn write_flags(value: Register) {
        // SAFETY: the target has a floating-point unit, and the flags change no arithmetic.
        unsafe { asm!("msr fpsr, {}", in(reg) value, options(nostack)) };
    }
}

/// `build.rs` sets `ulpcmp_softfp` where the code uses the FPU though its ABI is not hard-float.
#[cfg(all(target_arch = "arm", any(target_abi = "eabihf", ulpcmp_softfp)))]
mod control {
    use core::arch::asm;

    pub type Register = u32;
    /// FPSCR: the half format, default NaN, flush-to-zero, rounding and the traps.
    pub const MODE_BITS: Register = 0x07c8_9f00;
    pub const DEFAULT_MODE: Register = 0;
    /// All but inexact and the result of the last comparison.
    pub const KEPT_BITS: Register = !0xf000_0010;

    #[inline]
    pub fn read() -> Register {
        let value;
        // SAFETY: the target has a floating-point unit, and reading its register has no effect.
        unsafe { asm!("vmrs {}, fpscr", out(reg) value, options(nostack, preserves_flags)) };
        value
    }

    #[inline]
    pub fn write(value: Register) {
        // SAFETY: this sets the mode that Rust assumes, or the one that the caller already ran under.
        unsafe { asm!("vmsr fpscr, {}", in(reg) value, options(nostack)) };
    }
}

/// Soft floats and WebAssembly have no mode or flags. Other targets are taken as they are: RISC-V,
/// which has a rounding mode and flags but no flush-to-zero, and arm64ec among them.
#[cfg(not(any(
    all(
        any(target_arch = "x86", target_arch = "x86_64"),
        target_feature = "sse"
    ),
    all(target_arch = "aarch64", target_feature = "neon"),
    all(target_arch = "arm", any(target_abi = "eabihf", ulpcmp_softfp)),
)))]
mod control {
    pub type Register = u8;
    pub const MODE_BITS: Register = 0;
    pub const DEFAULT_MODE: Register = 0;
    pub const KEPT_BITS: Register = !0;

    #[inline]
    pub fn read() -> Register {
        DEFAULT_MODE
    }

    #[inline]
    pub fn write(_: Register) {}
}
