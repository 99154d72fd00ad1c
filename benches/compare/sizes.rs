//! f32 arrays from a few pairs to far beyond the caches, on one thread and on all.

use crate::common::close_f32;
use crate::formats::ABS_REL;
use crate::harness::{Input, Timer};
use crate::rivals;
use std::hint::black_box;
use ulpcmp::Comparison;

const LARGEST: usize = 1 << 26;

fn has_small_peak(comparison: &Comparison<f32, f32>) -> bool {
    let report = comparison.report().unwrap();
    report.passed()
        && report
            .max_ulps()
            .is_some_and(|peak| (1..=2).contains(&peak.value()))
}

fn has_small_norm(comparison: &Comparison<f32, f32>) -> bool {
    (1e-8..1e-6).contains(&comparison.norms().unwrap().rel_l2())
}

pub fn run(timer: &mut dyn Timer) {
    let (expected, actual) = close_f32(LARGEST);
    for len in [3, 6, 9, 12, 15, 18, 20, 22, 24, 26].map(|power| 1 << power) {
        let mut input = Input::new(
            timer,
            &format!("{len} pairs"),
            &expected[..len],
            &actual[..len],
        );
        let (tolerance, comparison) = (black_box(ABS_REL), input.under(ABS_REL));
        input.contender("abs_rel ulpcmp", |e, a| ulpcmp::all_close(e, a, tolerance));
        input.passes("abs_rel", ABS_REL);
        rivals::abs_rel(&mut input);
        if len == LARGEST {
            input.ours("report", comparison, has_small_peak);
            input.ours("norms", comparison, has_small_norm);
        }
        on_all_cores(&mut input, comparison, len);
    }
}

fn on_all_cores(input: &mut Input<f32, f32>, comparison: Comparison<f32, f32>, len: usize) {
    for (name, threads) in [("one-thread", 1), ("all-cores", 0)] {
        let comparison = comparison.threads(threads);
        input.contender(&format!("abs_rel {name}"), |_, _| {
            black_box(&comparison).all_close()
        });
        input.contender(&format!("report {name}"), |_, _| {
            has_small_peak(black_box(&comparison))
        });
        input.contender(&format!("norms {name}"), |_, _| {
            has_small_norm(black_box(&comparison))
        });
    }
    if len == LARGEST {
        let share = len.div_ceil(std::thread::available_parallelism().unwrap().get());
        input.contender("read all-cores", |expected, actual| {
            std::thread::scope(|scope| {
                let parts = expected.chunks(share).zip(actual.chunks(share));
                let threads: Vec<_> = parts
                    .map(|(e, a)| scope.spawn(|| crate::common::read_both(e, a)))
                    .collect();
                threads.into_iter().all(|thread| thread.join().unwrap())
            })
        });
    }
}
