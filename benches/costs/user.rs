//! A user's program, which `run.sh` builds in several profiles: it times ulpcmp beside a plain loop.
//! With the argument `large`, it measures heap use and linearity up to 2^28 pairs instead.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};
use ulpcmp::{Tolerance, all_close, norms, report};

const RULE: Tolerance = Tolerance::abs_rel(1e-5, 1.3e-6);

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: both methods pass their arguments on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn plain(expected: &[f32], actual: &[f32]) -> bool {
    expected.iter().zip(actual).all(|(e, a)| (a - e).abs() <= 1e-5 + 1.3e-6 * e.abs())
}

/// Prints the least nanoseconds for each pair that each operation takes, and its allocations.
fn measure(expected: &[f32], actual: &[f32]) {
    type Work = fn(&[f32], &[f32]) -> bool;
    let works: [(&str, Work); 4] = [
        ("plain", plain),
        ("all_close", |e, a| all_close(e, a, RULE)),
        ("report", |e, a| report(e, a, RULE).unwrap().passed()),
        ("norms", |e, a| norms(e, a).unwrap().rel_l2() < 1e-6),
    ];
    let (mut best, start) = ([f64::INFINITY; 4], Instant::now());
    let allocations = ALLOCATIONS.load(Relaxed);
    while start.elapsed() < Duration::from_secs(2) {
        for ((_, work), best) in works.iter().zip(&mut best) {
            let start = Instant::now();
            assert!(work(black_box(expected), black_box(actual)));
            *best = best.min(start.elapsed().as_secs_f64() * 1e9 / actual.len() as f64);
        }
    }
    let allocations = ALLOCATIONS.load(Relaxed) - allocations;
    print!("{:>9} pairs, ns for each:", actual.len());
    for ((name, _), best) in works.iter().zip(best) {
        print!("  {name} {best:.3}");
    }
    println!("  ({allocations} allocations)");
}

fn main() {
    let large = std::env::args().any(|argument| argument == "large");
    let lens: &[usize] = if large { &[1 << 24, 1 << 26, 1 << 28] } else { &[32_768] };
    for &len in lens {
        let expected: Vec<f32> = (0..len).map(|i| (i % 2001) as f32 / 500.0 - 2.001).collect();
        let drifted = |(i, e): (usize, &f32)| f32::from_bits(e.to_bits() + (i % 3) as u32);
        let actual: Vec<f32> = expected.iter().enumerate().map(drifted).collect();
        measure(&expected, &actual);
    }
}
