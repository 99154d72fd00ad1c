//! Timing by criterion, with a record of the results for `benches/publish.py`.

use criterion::{Criterion, SamplingMode, Throughput};
use std::fs::File;
use std::io::Write;
use std::time::{Duration, Instant};

/// The fewest that criterion takes.
const SAMPLES: usize = 10;

pub struct Stopwatch {
    /// The table of `docs/performance.md` that shows the next results.
    pub section: &'static str,
    criterion: Criterion,
    /// The file that `RUST_ULPCMP_RESULTS` names, which gets a line for each row.
    results: Option<File>,
}

impl Stopwatch {
    /// Short runs, since there are many.
    pub fn from_args() -> Self {
        let criterion = Criterion::default()
            .warm_up_time(Duration::from_millis(4))
            .measurement_time(Duration::from_millis(10))
            .sample_size(SAMPLES)
            .nresamples(1001)
            .configure_from_args();
        let append = |path| File::options().create(true).append(true).open(path);
        let results = std::env::var_os("RUST_ULPCMP_RESULTS").map(|path| append(path).unwrap());
        Self {
            section: "",
            criterion,
            results,
        }
    }

    /// Times `run`, which repeats its work as often as it is told.
    pub fn time(&mut self, input: &str, pairs: usize, contender: &str, run: &mut dyn FnMut(u64)) {
        let mut nanoseconds = Vec::new();
        let mut group = self.criterion.benchmark_group(input);
        group.throughput(Throughput::Elements(pairs as u64));
        group.sampling_mode(SamplingMode::Flat);
        group.bench_function(contender, |bencher| {
            bencher.iter_custom(|repeats| {
                let start = Instant::now();
                run(repeats);
                let elapsed = start.elapsed();
                nanoseconds.push(elapsed.as_secs_f64() * 1e9 / repeats as f64);
                elapsed
            });
        });
        group.finish();

        // The samples follow the warm-up. Noise only ever adds time, so the fastest counts.
        let samples = nanoseconds.into_iter().rev().take(SAMPLES);
        if let (Some(results), Some(fastest)) = (&mut self.results, samples.reduce(f64::min)) {
            let section = self.section;
            writeln!(
                results,
                "{section}\t{input}\t{pairs}\t{contender}\t{fastest}"
            )
            .unwrap();
        }
    }
}
