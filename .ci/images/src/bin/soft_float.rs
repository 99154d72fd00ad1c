//! Runs `all_close` on passing data at two lengths, between markers that show in QEMU's trace.

#![no_std]
#![no_main]

use core::array;
use core::hint::black_box;
use semihosting::println;
use ulpcmp::{Element, Tolerance, all_close};

images::exit_on_panic!();

const LENGTHS: [usize; 2] = [101, 1101];

#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn trace_marker() {
    black_box(());
}

/// Prints one line for each stretch between two markers.
fn trace<T: Element>(name: &str, expected: &[T], actual: &[T], tolerance: Tolerance) {
    for len in LENGTHS {
        println!("{name}: {len}");
        trace_marker();
        let passed = all_close(&expected[..len], &actual[..len], black_box(tolerance));
        assert!(black_box(passed), "{name}");
        trace_marker();
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    // Both signs and zeros, 0 to 2 steps apart.
    let expected: [f32; LENGTHS[1]] = array::from_fn(|index| (index % 41) as f32 * 0.75 - 15.0);
    let actual: [f32; LENGTHS[1]] = array::from_fn(|index| match expected[index] {
        0.0 => 0.0,
        value => f32::from_bits(value.to_bits() + index as u32 % 3),
    });
    for (name, tolerance) in [
        ("f32, abs", Tolerance::abs(1e-5)),
        ("f32, rel", Tolerance::rel(1e-6)),
        ("f32, abs_rel", Tolerance::default_for::<f32>()),
        ("f32, ulps", Tolerance::ulps(2)),
        ("f32, ulp_error", Tolerance::ulp_error(4.5)),
        (
            "f32, ulps or abs",
            Tolerance::ulps(2).or_abs(1e-9).nan_equal(),
        ),
    ] {
        trace(name, &expected, &actual, tolerance);
    }
    // The control: here the count must grow with the length.
    let (expected, actual) = (expected.map(f64::from), actual.map(f64::from));
    trace("f64, abs", &expected, &actual, Tolerance::abs(1e-5));
    semihosting::process::exit(0)
}
