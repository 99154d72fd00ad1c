//! Computing under the default floating-point environment, whatever the caller has set.
//!
//! Rigs often run with flush-to-zero on. Careful code would not be enough, because the compiler
//! turns some integer tests on a float's bits back into float comparisons.

use core::hint::black_box;

/// Runs `work` with subnormals honoured and rounding to nearest, then restores the caller's mode.
#[inline]
pub(crate) fn with_default_floats<R>(work: impl FnOnce() -> R) -> R {
    let _default = DefaultFloats::enter();
    // The compiler knows of no link between arithmetic and the control register. Passing the inputs
    // and the result through opaque points keeps the work between the two writes.
    let result = black_box(work)();
    black_box(&result);
    result
}

/// Keeps the default environment until it is dropped. It holds the caller's, if that is another.
pub(crate) struct DefaultFloats(Option<control::Register>);

impl DefaultFloats {
    #[inline]
    pub fn enter() -> Self {
        let found = control::read();
        let default = found & !control::MODE_BITS | control::DEFAULT_MODE;
        if found == default {
            return Self(None);
        }
        control::write(default);
        Self(Some(found))
    }
}

impl Drop for DefaultFloats {
    #[inline]
    fn drop(&mut self) {
        if let Some(found) = self.0 {
            control::write(found);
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

#[cfg(any(
    all(target_arch = "aarch64", target_feature = "neon"),
    all(target_arch = "arm", any(target_abi = "eabihf", target_os = "android")),
))]
mod control {
    use core::arch::asm;

    pub type Register = usize;
    /// FPCR and FPSCR: the half format, default NaN, flush-to-zero, rounding and the traps.
    /// FPCR adds its alternative handling and input flushing, where FPSCR keeps flags.
    pub const MODE_BITS: Register = 0x07c8_9f00
        | if cfg!(target_arch = "aarch64") {
            0b111
        } else {
            0
        };
    pub const DEFAULT_MODE: Register = 0;

    #[inline]
    pub fn read() -> Register {
        let value;
        // SAFETY: the target has a floating-point unit, and reading its register has no effect.
        unsafe {
            #[cfg(target_arch = "aarch64")]
            asm!("mrs {}, fpcr", out(reg) value, options(nostack, preserves_flags));
            #[cfg(target_arch = "arm")]
            asm!("vmrs {}, fpscr", out(reg) value, options(nostack, preserves_flags));
        }
        value
    }

    #[inline]
    pub fn write(value: Register) {
        // SAFETY: this sets the mode that Rust assumes, or the one that the caller already ran under.
        unsafe {
            #[cfg(target_arch = "aarch64")]
            asm!("msr fpcr, {}", in(reg) value, options(nostack));
            #[cfg(target_arch = "arm")]
            asm!("vmsr fpscr, {}", in(reg) value, options(nostack));
        }
    }
}

/// Soft floats, RISC-V and WebAssembly have no flush-to-zero. Other targets are taken as they are.
#[cfg(not(any(
    all(
        any(target_arch = "x86", target_arch = "x86_64"),
        target_feature = "sse"
    ),
    all(target_arch = "aarch64", target_feature = "neon"),
    all(target_arch = "arm", any(target_abi = "eabihf", target_os = "android")),
)))]
mod control {
    pub type Register = u8;
    pub const MODE_BITS: Register = 0;
    pub const DEFAULT_MODE: Register = 0;

    #[inline]
    pub fn read() -> Register {
        DEFAULT_MODE
    }

    #[inline]
    pub fn write(_: Register) {}
}
