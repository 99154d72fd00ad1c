//! Times ulpcmp beside the read floor, plain loops and other crates, and checks every answer.
//!
//! Results are named `input/work contender/round`. `benches/publish.py` turns them into the tables of
//! `docs/performance.md`.

mod cliffs;
#[path = "../common/mod.rs"]
mod common;
mod formats;
mod hard_data;
mod harness;
mod layouts;
mod rivals;
mod sizes;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use harness::Timer;

/// A shared machine is slow for seconds at a time, so everything is timed in several rounds.
const ROUNDS: u32 = 4;

struct Round<'a>(&'a mut Criterion, u32);

impl Timer for Round<'_> {
    fn time(&mut self, input: &str, len: usize, name: &str, run: &mut dyn FnMut(u64)) {
        let mut group = self.0.benchmark_group(input);
        group.throughput(Throughput::Elements(len as u64));
        group.sampling_mode(SamplingMode::Flat);
        group.bench_function(BenchmarkId::new(name, self.1), |bencher| {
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
    for number in 1..=ROUNDS {
        let round = &mut Round(&mut criterion, number);
        formats::run(round);
        cliffs::run(round);
        hard_data::run(round);
        layouts::run(round);
        sizes::run(round);
    }
    criterion.final_summary();
}
