//! Setting flush-to-zero and denormals-are-zero, and reading the exception flags, as a test rig might.

#![allow(unsafe_code)]

use std::hint::black_box;

/// Whether this module knows the CPU's registers.
pub const CAN_FLUSH: bool = cfg!(any(
    target_arch = "x86",
    target_arch = "x86_64",
    target_arch = "aarch64"
));

/// Runs `work` with subnormals flushed, and asserts that it leaves that mode as it found it.
pub fn flushing(work: &mut dyn FnMut()) {
    struct Restore(control::Register);

    impl Drop for Restore {
        fn drop(&mut self) {
            control::write(self.0);
        }
    }

    let restore = Restore(control::read());
    let mode = restore.0 | control::FLUSH;
    control::write(mode);
    assert!(flushes(), "the CPU ignores the mode");
    black_box(work)();
    let left = control::read();
    assert_eq!(
        left & control::MODE,
        mode & control::MODE,
        "the mode changed"
    );
}

/// Runs `work` with the sticky exception flags clear, and again with them set. Gives the bits of
/// those, inexact aside, that either run changed.
pub fn flags_changed_by(work: &mut dyn FnMut()) -> control::Register {
    let mut changed = 0;
    for flags in [0, control::FLAGS] {
        control::write_status(control::read_status() & !control::FLAGS | flags);
        black_box(&mut *work)();
        changed |= control::read_status() & control::FLAGS ^ flags;
    }
    changed
}

#[inline(never)]
fn flushes() -> bool {
    black_box(black_box(f32::MIN_POSITIVE) * 0.5).to_bits() == 0
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod control {
    use std::arch::asm;

    pub type Register = u32;
    pub const FLUSH: Register = 1 << 15 | 1 << 6;
    /// All but the sticky exception flags.
    pub const MODE: Register = !0x3f;
    /// Invalid, denormal, division by zero, overflow and underflow.
    pub const FLAGS: Register = 0x1f;

    pub use {read as read_status, write as write_status};

    pub fn read() -> Register {
        let mut value = 0;
        // SAFETY: this writes four bytes to `value`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut value, options(nostack)) };
        value
    }

    pub fn write(value: Register) {
        // SAFETY: no exception is unmasked, and the tests do no arithmetic of their own meanwhile.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const value, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod control {
    use std::arch::asm;

    pub type Register = u64;
    /// FZ, which flushes inputs too.
    pub const FLUSH: Register = 1 << 24;
    pub const MODE: Register = !0;
    /// Invalid, division by zero, overflow, underflow, input denormal and saturation.
    pub const FLAGS: Register = 0x0800_008f;

    pub fn read() -> Register {
        let value;
        // SAFETY: reading the register has no effect.
        unsafe { asm!("mrs {}, fpcr", out(reg) value, options(nostack)) };
        value
    }

    pub fn write(value: Register) {
        // SAFETY: no trap is enabled, and the tests do no arithmetic of their own meanwhile.
        unsafe { asm!("msr fpcr, {}", in(reg) value, options(nostack)) };
    }

    pub fn read_status() -> Register {
        let value;
        // SAFETY: reading the register has no effect.
        unsafe { asm!("mrs {}, fpsr", out(reg) value, options(nostack)) };
        value
    }

    pub fn write_status(value: Register) {
        // SAFETY: the flags change no arithmetic.
        unsafe { asm!("msr fpsr, {}", in(reg) value, options(nostack)) };
    }
}

#[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
mod control {
    pub type Register = u8;
    pub const FLUSH: Register = 0;
    pub const MODE: Register = 0;
    pub const FLAGS: Register = 0;

    pub use {read as read_status, write as write_status};

    pub fn read() -> Register {
        unreachable!("callers ask CAN_FLUSH first")
    }

    pub fn write(_: Register) {}
}
