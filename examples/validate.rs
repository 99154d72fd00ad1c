//! Checks real computations: libm's f32 functions against f64, and a bf16 matrix product, once
//! right and once with a planted bug. Exits 0 if each outcome is the intended one.
//!
//! ```text
//! cargo run --release --example validate
//! ```

use std::error::Error;
use std::hint::black_box;
use std::io::{self, Write};
use std::ops::Range;
use std::time::{Duration, Instant};
use ulpcmp::{Backend, Comparison, Gate, Tolerance, View, bf16, report};

type Outcome = Result<(), Box<dyn Error>>;

fn main() -> Outcome {
    let out = &mut io::stdout();
    writeln!(out, "back end: {}", Backend::detect())?;
    check_functions(out)?;
    check_products(out)?;
    measure_throughput(out)?;
    Ok(writeln!(out, "\nEvery outcome was the intended one.")?)
}

fn require(holds: bool, fault: &str) -> Outcome {
    if holds { Ok(()) } else { Err(fault.into()) }
}

/// A function in both precisions, and the error that its f32 form may have, in ULPs.
struct Function {
    name: &'static str,
    reference: fn(f64) -> f64,
    tested: fn(f32) -> f32,
    ulp_error: f64,
}

const FUNCTIONS: [Function; 4] = [
    Function {
        name: "expf",
        reference: libm::exp,
        tested: libm::expf,
        ulp_error: 1.0,
    },
    Function {
        name: "logf",
        reference: libm::log,
        tested: libm::logf,
        ulp_error: 1.0,
    },
    Function {
        name: "sinf",
        reference: libm::sin,
        tested: libm::sinf,
        ulp_error: 1.0,
    },
    // Half a ULP is correct rounding.
    Function {
        name: "sqrtf",
        reference: libm::sqrt,
        tested: libm::sqrtf,
        ulp_error: 0.5,
    },
];

impl Function {
    fn evaluate(&self, inputs: impl Iterator<Item = f32>) -> (Vec<f64>, Vec<f32>) {
        inputs
            .map(|x| ((self.reference)(x.into()), (self.tested)(x)))
            .unzip()
    }
}

fn check_functions(out: &mut dyn Write) -> Outcome {
    for function in &FUNCTIONS {
        // Both signs and every exponent, so subnormals, overflows and NaNs all occur.
        let (expected, actual) =
            function.evaluate((0..=u32::MAX).step_by(4099).map(f32::from_bits));
        let report = report(
            &expected,
            &actual,
            Tolerance::ulp_error(function.ulp_error)
                .signed_zeros()
                .nan_equal(),
        )?;
        writeln!(
            out,
            "\nlibm's {} against f64, which should pass\n{report}",
            function.name
        )?;
        report.check()?;
    }
    Ok(())
}

/// Rounding to bf16 changes no value by more than this share of itself.
const BF16_ROUNDOFF: f64 = 1.0 / 256.0;
const ROWS: usize = 48;
const COLUMNS: usize = 100;
const DEPTH: usize = 70;
/// The kernel's tile, in columns and in depth. It divides neither, so both have a tail.
const TILE: usize = 16;
/// The kernel pads each row of its output to whole tiles.
const PITCH: usize = COLUMNS.next_multiple_of(TILE);
const TAIL_COLUMNS: Range<usize> = COLUMNS / TILE * TILE..COLUMNS;

/// The factors of a matrix product, both row-major.
struct Product {
    left: Vec<bf16>,
    right: Vec<bf16>,
}

impl Product {
    fn new() -> Self {
        let matrix = |len, pace| {
            Vec::from_iter((0..len).map(|i| bf16::from_f32(libm::sinf((i * i) as f32 * pace))))
        };
        Self {
            left: matrix(ROWS * DEPTH, 0.7),
            right: matrix(DEPTH * COLUMNS, 1.3),
        }
    }

    /// The first `depth` terms of one element. A product of two bf16 values is exact in f32.
    fn terms(&self, row: usize, column: usize, depth: usize) -> impl Iterator<Item = f32> {
        (0..depth).map(move |k| {
            self.left[row * DEPTH + k].to_f32() * self.right[k * COLUMNS + column].to_f32()
        })
    }

    fn reference(&self) -> Vec<f64> {
        let element = |i| {
            self.terms(i / COLUMNS, i % COLUMNS, DEPTH)
                .map(f64::from)
                .sum()
        };
        (0..ROWS * COLUMNS).map(element).collect()
    }

    /// Sums in f32 and rounds to bf16. The last, partial tile of columns sums `tail_depth` terms.
    fn kernel(&self, tail_depth: usize) -> Vec<bf16> {
        let mut output = vec![bf16::NAN; ROWS * PITCH];
        for (row, values) in output.chunks_mut(PITCH).enumerate() {
            for (column, value) in values[..COLUMNS].iter_mut().enumerate() {
                let depth = if TAIL_COLUMNS.contains(&column) {
                    tail_depth
                } else {
                    DEPTH
                };
                *value = bf16::from_f32(self.terms(row, column, depth).sum());
            }
        }
        output
    }
}

fn check_products(out: &mut dyn Write) -> Outcome {
    let product = Product::new();
    let reference = product.reference();
    let expected = View::new(&reference, &[ROWS, COLUMNS])?;
    let mut check = |title: &str, output: Vec<bf16>| -> Result<_, Box<dyn Error>> {
        let actual = View::strided(&output, &[ROWS, COLUMNS], &[PITCH as isize, 1])?;
        // The absolute part is for the f32 sum, and the relative part for its rounding to bf16.
        let comparison =
            Comparison::new(&expected, &actual).tolerance(Tolerance::abs_rel(1e-4, BF16_ROUNDOFF));
        let report = comparison.report()?;
        writeln!(out, "\n{title}\n{report}\n{}", comparison.norms()?)?;
        Ok((report, comparison.gate(Gate::MaxRelL2(BF16_ROUNDOFF))))
    };

    let (report, gate) = check(
        "A padded bf16 matrix product, which should pass",
        product.kernel(DEPTH),
    )?;
    report.check()?;
    gate?;

    let title = format!(
        "The same with a planted bug, which should fail: columns {TAIL_COLUMNS:?} drop the tail of their sums"
    );
    let (report, gate) = check(&title, product.kernel(DEPTH / TILE * TILE))?;
    require(!report.passed(), "the report missed the planted bug")?;
    require(
        gate.is_err_and(|error| error.is_failure()),
        "the norm gate missed the planted bug",
    )?;
    let located = report
        .failure_box()
        .is_some_and(|axes| axes.eq([0..ROWS, TAIL_COLUMNS]));
    require(located, "the report misplaced the planted bug")
}

fn measure_throughput(out: &mut dyn Write) -> Outcome {
    const PAIRS: usize = 32_768;
    let (reference, actual) = FUNCTIONS[0].evaluate((0..PAIRS).map(|i| i as f32 / 1024.0 - 16.0));
    let expected = Vec::from_iter(reference.iter().map(|&value| value as f32));
    let comparison = Comparison::new(&expected, &actual).tolerance(Tolerance::ulps(1));
    let calls: [(&str, &dyn Fn() -> bool); 3] = [
        ("all_close", &|| black_box(&comparison).all_close()),
        ("report", &|| {
            black_box(&comparison)
                .report()
                .is_ok_and(|report| report.passed())
        }),
        ("norms", &|| {
            black_box(&comparison)
                .norms()
                .is_ok_and(|norms| norms.rel_l2() < 1e-6)
        }),
    ];

    writeln!(
        out,
        "\nThroughput on {PAIRS} f32 pairs in cache, one thread, {} back end",
        comparison.report()?.backend()
    )?;
    for (name, call) in calls {
        let (start, mut rounds) = (Instant::now(), 0.0);
        while rounds == 0.0 || start.elapsed() < Duration::from_millis(100) {
            require(call(), "a timed comparison did not pass")?;
            rounds += 1.0;
        }
        let rate = rounds * PAIRS as f64 / start.elapsed().as_secs_f64() / 1e9;
        let bytes = rate * size_of::<[f32; 2]>() as f64;
        writeln!(
            out,
            "  {name:9} {rate:6.2} billion pairs/s {bytes:7.1} GB/s"
        )?;
    }
    Ok(())
}

#[test]
fn every_outcome_is_the_intended_one() -> Outcome {
    check_functions(&mut io::sink())?;
    check_products(&mut io::sink())
}
