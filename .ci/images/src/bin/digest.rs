//! The workload of `tests/digest`, on bare metal, with and without flush-to-zero.

#![no_std]
#![no_main]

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

#[inline(never)]
fn cpu_flushes() -> bool {
    black_box(black_box(f32::MIN_POSITIVE) * 0.5).to_bits() == 0
}

#[cortex_m_rt::entry]
fn main() -> ! {
    const FLUSH_TO_ZERO: u32 = 1 << 24;
    assert!(Backend::available().eq([Backend::Reference, Backend::Portable]));
    for mode in [0, FLUSH_TO_ZERO] {
        // SAFETY: no trap is enabled, and the workload does no float arithmetic of its own.
        unsafe { asm!("vmsr fpscr, {}", in(reg) mode, options(nostack)) };
        for backend in Backend::available() {
            let found = workload::digest(backend);
            println!("{backend}, FPSCR {mode:#010x}: digest {found:#018x}");
            assert_eq!(found, workload::COMMITTED);
            assert_eq!(cpu_flushes(), mode == FLUSH_TO_ZERO, "the mode changed");
        }
    }
    semihosting::process::exit(0)
}
