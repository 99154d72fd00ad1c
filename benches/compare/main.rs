//! Times ulpcmp beside the read floor, plain loops and other crates, and checks every answer.
//!
//! Results are named `input/work contender`. `benches/publish.py` turns them into the tables of
//! `docs/performance.md`.

mod cliffs;
#[path = "../common/mod.rs"]
mod common;
mod formats;
mod harness;
mod rivals;
mod sizes;

use criterion::{Criterion, SamplingMode, Throughput};
use harness::Timer;

impl Timer for Criterion {
    fn time(&mut self, input: &str, len: usize, name: &str, run: &mut dyn FnMut(u64)) {
        let mut group = self.benchmark_group(input);
        group.throughput(Throughput::Elements(len as u64));
        group.sampling_mode(SamplingMode::Flat);
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|repeats| {
                let start = std::time::Instant::now();
                run(repeats);
                start.elapsed()
            });
        });
        group.finish();
    }
}

fn main() {
    let mut criterion = common::criterion();
    formats::run(&mut criterion);
    cliffs::run(&mut criterion);
    sizes::run(&mut criterion);
    criterion.final_summary();
}
