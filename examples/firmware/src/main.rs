//! A self-test for a Cortex-M4, with no heap: an FIR filter's output is streamed against golden data.
//!
//! Reports and norms go to the host as hex lines, through semihosting, so no float is formatted here.
//! The exit code is 0 if the filter passes and a planted fault is caught, 1 if not, and 2 if a
//! comparison was refused.

#![no_std]
#![no_main]

mod fir;
mod golden;
mod self_test;

use semihosting::{eprintln, println, process::exit};
use ulpcmp::wire::{self, Wire};

#[cortex_m_rt::entry]
fn main() -> ! {
    let buffer = &mut [0; wire::MAX_BYTES];
    let outcome = self_test::run(cfg!(feature = "broken"), &mut |name, report, norms| {
        println!("{name}");
        println!("{}", wire::line(report.encode(buffer)?));
        println!("{}", wire::line(norms.encode(buffer)?));
        Ok(())
    });
    let (verdict, code) = match outcome {
        Ok(true) => ("passed", 0),
        Ok(false) => ("FAILED", 1),
        Err(error) => {
            // Its message would link float formatting.
            eprintln!("{}", error.kind());
            ("refused", 2)
        }
    };
    println!("self-test {verdict}");
    exit(code)
}

#[panic_handler]
fn panic(panic: &core::panic::PanicInfo) -> ! {
    eprintln!("{panic}");
    exit(101)
}
