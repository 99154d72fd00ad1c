//! Prints the stack that each call uses and the size of each accumulator, as `name: bytes`.

#![no_std]
#![no_main]

use core::arch::asm;
use core::array;
use core::hint::black_box;
use semihosting::println;
use ulpcmp::{
    Accumulator, Budget, ComparableTo, Comparison, Element, F8E4M3, NormAccumulator, Tolerance,
    VerdictAccumulator, View, all_close, bf16, check, check_padding, f16, norms, report, round_to,
};

images::exit_on_panic!();

const SHAPE: [usize; 2] = [20, 30];
const LEN: usize = SHAPE[0] * SHAPE[1];

/// The bytes of stack that `call` writes to, found by painting the stack beforehand.
#[inline(never)]
fn stack_used_by(call: &mut dyn FnMut()) -> usize {
    const PAINT: u32 = 0xa5c3_5a3c;
    const PAINTED_WORDS: usize = 16 << 10;
    let top: *mut u32;
    // SAFETY: this only reads the stack pointer.
    unsafe { asm!("mov {}, sp", out(reg) top, options(nomem, nostack)) };
    for depth in 1..=PAINTED_WORDS {
        // SAFETY: the RAM below the stack pointer is free, and no interrupt is enabled.
        unsafe { top.wrapping_sub(depth).write_volatile(PAINT) };
    }
    black_box(call)();
    let mut depth = PAINTED_WORDS;
    // SAFETY: as above.
    while depth > 0 && unsafe { top.wrapping_sub(depth).read_volatile() } == PAINT {
        depth -= 1;
    }
    depth * size_of::<u32>()
}

/// Ordinary values, with the special ones that take the deepest paths strewn among them.
fn values<T: Element>(error: f64, special: &[f64]) -> [T; LEN] {
    array::from_fn(|index| {
        let ordinary = 1.0 + (index % 5) as f64 + error;
        let value = special.get(index % 97).copied().unwrap_or(ordinary);
        round_to(value).or(round_to(ordinary)).unwrap()
    })
}

/// The deepest stack of each call so far.
struct Deepest([(&'static str, usize); 9]);

impl Deepest {
    fn measure<E: Element, A: ComparableTo<E>>(&mut self) {
        let inputs: [([E; LEN], [A; LEN]); 3] = [
            (values(0.0, &[]), values(0.0, &[])),
            (values(0.0, &[1e-40, 1e300]), values(0.5, &[0.0, -3e38])),
            (
                values(0.0, &[1e-310, f64::INFINITY, 1.0, f64::NAN]),
                values(1e-6, &[1e-45, f64::INFINITY, f64::NAN, 0.0]),
            ),
        ];
        let tolerances = [
            Tolerance::ulps(2).saturating().signed_zeros(),
            Tolerance::abs_rel(0.25, 0.25).symmetric().nan_equal(),
            Tolerance::ulp_error(0.5).or_rel(0.5).flush_subnormals(),
        ];
        for (expected, actual) in &inputs {
            for tolerance in tolerances {
                self.measure_calls(black_box(expected), black_box(actual), black_box(tolerance));
            }
        }
    }

    /// Results count as stack. The accumulators and the `Comparison` are the caller's own.
    fn measure_calls<E: Element, A: ComparableTo<E>>(
        &mut self,
        e: &[E],
        a: &[A],
        tolerance: Tolerance,
    ) {
        let mut stream = Accumulator::new(tolerance);
        let mut sums = NormAccumulator::new();
        let mut verdicts = VerdictAccumulator::new(tolerance);
        let (later_stream, later_sums) = (stream.clone(), sums.clone());
        let transposed = View::strided(a, &SHAPE, &[1, SHAPE[0] as isize]).unwrap();
        let (mask, bounds) = ([0xef; LEN / 8], [0.5f32; LEN]);
        let comparison = Comparison::new(e, &transposed)
            .tolerance(tolerance)
            .mask_bits(&mask)
            .bounds(&bounds)
            .excuse(&|failure| failure.abs_error() == 1.0)
            .budget(Budget::fraction(0.5, Tolerance::rel(0.5)));

        macro_rules! deepest {
            ($($call:expr),*) => {
                0usize $(.max(stack_used_by(&mut || _ = black_box(&$call))))*
            };
        }
        let used: [usize; _] = [
            deepest!(all_close(e, a, tolerance)),
            deepest!(check(e, a, tolerance)),
            deepest!(report(e, a, tolerance)),
            deepest!(norms(e, a)),
            deepest!(
                stream.update(e, a),
                stream.merge(&later_stream),
                stream.report()
            ),
            deepest!(sums.update(e, a), sums.merge(&later_sums), sums.norms()),
            deepest!(verdicts.update(e, a), verdicts.check()),
            deepest!(check_padding(a, &transposed, &mask)),
            deepest!(comparison.check(), comparison.report(), comparison.norms()),
        ];
        assert!(comparison.report().is_ok() && stream.report().is_ok());
        self.0 = array::from_fn(|call| (self.0[call].0, self.0[call].1.max(used[call])));
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let names = [
        "`all_close`",
        "`check`",
        "`report`",
        "`norms`",
        "`Accumulator`'s calls",
        "`NormAccumulator`'s calls",
        "`VerdictAccumulator`'s calls",
        "`check_padding`",
        "`Comparison` with a view, a mask, bounds, a predicate and a budget",
    ];
    let mut deepest = Deepest(names.map(|name| (name, 0)));
    deepest.measure::<f32, f32>();
    deepest.measure::<f64, f64>();
    deepest.measure::<f64, f32>();
    deepest.measure::<f16, f16>();
    deepest.measure::<f32, bf16>();
    deepest.measure::<f32, F8E4M3>();
    deepest.measure::<i16, i16>();
    deepest.measure::<f64, i64>();
    for (name, bytes) in deepest.0 {
        println!("stack, {name}: {bytes}");
    }
    println!(
        "state, `Accumulator`: {}",
        size_of::<Accumulator<f64, f64>>()
    );
    println!(
        "state, `NormAccumulator`: {}",
        size_of::<NormAccumulator<f64, f64>>()
    );
    println!(
        "state, `VerdictAccumulator`: {}",
        size_of::<VerdictAccumulator<f64, f64>>()
    );
    semihosting::process::exit(0)
}
