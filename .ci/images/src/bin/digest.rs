//! The workload of `tests/digest`, on bare metal, with and without flush-to-zero and raised flags.

#![no_std]
#![no_main]

#[path = "../../../../tests/digest/compound.rs"]
mod compound;
#[path = "../../../../tests/digest/hash.rs"]
mod hash;
#[path = "../../../../tests/digest/inputs.rs"]
mod inputs;
#[path = "../../../../tests/digest/workload.rs"]
mod workload;

use core::arch::asm;
use core::hint::black_box;
use semihosting::println;
use ulpcmp::Backend;

images::exit_on_panic!();

const FLUSH_TO_ZERO: u32 = 1 << 24;
/// The sticky exception flags, all but inexact.
const FLAGS: u32 = 0x8f;

#[inline(never)]
fn cpu_flushes() -> bool {
    black_box(black_box(f32::MIN_POSITIVE) * 0.5).to_bits() == 0
}

fn fpscr() -> u32 {
    let value;
    // SAFETY: reading the register has no effect.
    unsafe { asm!("vmrs {}, fpscr", out(reg) value, options(nostack)) };
    value
}

/// Runs a workload under `status`, and asserts its digest, and that the mode and flags are kept.
fn assert_digest(work: fn(Backend) -> u64, committed: u64, backend: Backend, status: u32) {
    // SAFETY: no trap is enabled, and the workload does no float arithmetic of its own.
    unsafe { asm!("vmsr fpscr, {}", in(reg) status, options(nostack)) };
    let found = black_box(work)(backend);
    let left = fpscr() & (FLUSH_TO_ZERO | FLAGS);
    println!("{backend}, FPSCR {status:#010x} then {left:#010x}: digest {found:#018x}");
    assert_eq!(found, committed);
    assert_eq!(left, status, "the mode or a flag changed");
    assert_eq!(
        cpu_flushes(),
        status & FLUSH_TO_ZERO != 0,
        "the CPU ignores the mode"
    );
}

#[cortex_m_rt::entry]
fn main() -> ! {
    // The start-up code turns the FPU on only for a hard-float ABI.
    const CPACR: *mut u32 = 0xe000_ed88_usize as _;
    // SAFETY: every Cortex-M4 has this register, and these bits only give access to the FPU.
    unsafe {
        CPACR.write_volatile(CPACR.read_volatile() | 0xf << 20);
        asm!("dsb", "isb", options(nostack, preserves_flags));
    }
    run()
}

/// Out of line, since saving its registers may already need the FPU.
#[inline(never)]
fn run() -> ! {
    assert!(Backend::available().eq([Backend::Reference, Backend::Portable]));
    for backend in Backend::available() {
        for status in [FLUSH_TO_ZERO, 0] {
            assert_digest(workload::digest, workload::COMMITTED, backend, status);
            assert_digest(compound::digest, compound::COMMITTED, backend, status);
        }
        for status in [FLAGS, FLUSH_TO_ZERO | FLAGS] {
            assert_digest(
                workload::long_digest,
                workload::COMMITTED_LONG,
                backend,
                status,
            );
        }
    }
    semihosting::process::exit(0)
}
