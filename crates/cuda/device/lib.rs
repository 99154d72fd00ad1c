//! The kernels' entry points, and all else that only a GPU can run.

#![no_std]
#![feature(abi_ptx, asm_experimental_arch, stdarch_nvptx)]

#[allow(dead_code, reason = "the host uses the rest")]
#[path = "../src/kernels.rs"]
mod kernels;

use core::arch::{asm, nvptx};
use core::slice;
use kernels::{BLOCK, Lane, Memory, WARP};

/// Sixteen aligned bytes in one instruction.
#[inline(always)]
unsafe fn load_words(from: *const [u32; 4]) -> [u32; 4] {
    let (a, b, c, d);
    // SAFETY: the caller gives global memory that no one writes to.
    unsafe {
        asm!(
            "ld.global.nc.v4.u32 {{{}, {}, {}, {}}}, [{}];",
            out(reg32) a, out(reg32) b, out(reg32) c, out(reg32) d, in(reg64) from,
            options(readonly, nostack),
        );
    }
    [a, b, c, d]
}

/// The `value` of the thread that is `distance` further on. All the threads of a warp must call this.
#[inline(always)]
unsafe fn shuffled<T>(distance: u32, mut value: T) -> T {
    // SAFETY: the caller gives plain numbers without padding, and the shuffle only moves registers.
    unsafe {
        for word in slice::from_raw_parts_mut((&raw mut value).cast::<u32>(), size_of::<T>() / 4) {
            asm!(
                "shfl.sync.down.b32 {}, {}, {}, 31, -1;",
                lateout(reg32) *word, in(reg32) *word, in(reg32) distance,
                options(nostack),
            );
        }
    }
    value
}

#[inline(always)]
unsafe fn run<L: Lane, const FIGURES: bool>(memory: *mut Memory) {
    // SAFETY: the host has filled in the job, and launches whole blocks of `BLOCK` threads.
    unsafe {
        let thread = nvptx::_block_idx_x() as u32 * BLOCK + nvptx::_thread_idx_x() as u32;
        let (mut counts, mut figures) =
            kernels::look::<L, FIGURES>(memory, thread, nvptx::_grid_dim_x() as u32 * BLOCK);
        for &distance in &kernels::DISTANCES {
            counts.merge(&shuffled(distance, counts));
            if FIGURES {
                figures.merge(&shuffled(distance, figures));
            }
        }
        if thread.is_multiple_of(WARP) {
            kernels::publish::<FIGURES>(memory, thread / WARP, &(counts, figures));
        }
    }
}

macro_rules! entries {
    ($($name:ident: $lane:ty, $figures:literal;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "ptx-kernel" fn $name(memory: *mut Memory) {
            // SAFETY: as in `run`.
            unsafe { run::<$lane, $figures>(memory) }
        }
    )*};
}

entries! {
    screen_f32: f32, false;
    screen_f64: f64, false;
    survey_f32: f32, true;
    survey_f64: f64, true;
}

#[panic_handler]
fn trap(_: &core::panic::PanicInfo) -> ! {
    // SAFETY: it ends the kernel with an error.
    unsafe { nvptx::trap() }
}
