//! A self-test for a Cortex-M4, with no heap: an FIR filter's output is streamed against golden data.
//!
//! Each verdict goes to the host as a line of hex, through semihosting, so no float is formatted here.
//! The exit code is 0 if the filter passes, and 1 if not.

#![no_std]
#![no_main]

mod fir;
mod golden;
mod self_test;

use semihosting::{eprintln, print, process::exit};

#[cortex_m_rt::entry]
fn main() -> ! {
    let passed = self_test::run(cfg!(feature = "broken"), |line| print!("{line}"));
    exit(i32::from(!passed))
}

#[panic_handler]
fn panic(panic: &core::panic::PanicInfo) -> ! {
    eprintln!("{panic}");
    exit(101)
}
