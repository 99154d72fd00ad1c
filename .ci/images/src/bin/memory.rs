//! Prints the stack that each call uses and the size of each accumulator, as `name: bytes`.

#![no_std]
#![no_main]

use core::array;
use core::hint::black_box;
use images::stack_used_by;
use semihosting::println;
use ulpcmp::wire::{MAX_BYTES, Wire};
use ulpcmp::{
    Accumulator, Budget, Code, ComparableTo, Comparison, Complex, Element, F8E4M3, F8E8M0,
    NormAccumulator, Scale, Scaled, Storable, Tolerance, VerdictAccumulator, View, all_close, bf16,
    check, check_padding, f16, norms, report, round_to,
};

images::exit_on_panic!();

const SHAPE: [usize; 2] = [20, 30];
const LEN: usize = SHAPE[0] * SHAPE[1];

/// Ordinary values, with the special ones that take the deepest paths strewn among them.
fn values<T: Element>(error: f64, special: &[f64]) -> [T; LEN] {
    array::from_fn(|index| {
        let ordinary = 1.0 + (index % 5) as f64 + error;
        let value = special.get(index % 97).copied().unwrap_or(ordinary);
        round_to(value).or(round_to(ordinary)).unwrap()
    })
}

fn transposed<T: Storable>(values: &[T]) -> View<'_, T> {
    View::strided(values, &SHAPE, &[1, SHAPE[0] as isize]).unwrap()
}

macro_rules! deepest {
    ($($call:expr),*) => {
        0usize $(.max(stack_used_by(&mut || _ = black_box(&$call))))*
    };
}

/// The stack of each kind of call. The comparison with every option takes `$view` in place of `$a`.
/// Results count as stack. The accumulators and the `Comparison` are the caller's own.
macro_rules! calls {
    ($e:expr, $a:expr, $view:expr, $tolerance:expr) => {{
        let (e, a, view, tolerance) = black_box(($e, $a, $view, $tolerance));
        let mut stream = Accumulator::new(tolerance);
        let mut sums = NormAccumulator::new();
        let mut verdicts = VerdictAccumulator::new(tolerance);
        let (later_stream, later_sums) = (stream.clone(), sums.clone());
        let (mask, bounds) = ([0xef; LEN / 8], [0.5f32; LEN]);
        let comparison = Comparison::new(e, view)
            .tolerance(tolerance)
            .mask_bits(&mask)
            .bounds(&bounds)
            .excuse(&|failure| failure.abs_error() == 1.0)
            .budget(Budget::fraction(0.5, Tolerance::rel(0.5)));
        let used = [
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
            deepest!(comparison.check(), comparison.report(), comparison.norms()),
        ];
        assert!(comparison.report().is_ok() && stream.report().is_ok());
        used
    }};
}

const CALLS: [&str; 8] = [
    "`all_close`",
    "`check`",
    "`report`",
    "`norms`",
    "`Accumulator`'s calls",
    "`NormAccumulator`'s calls",
    "`VerdictAccumulator`'s calls",
    "`Comparison` with a view, a mask, bounds, a predicate and a budget",
];

/// The deepest stack so far, of each of the calls and of `check_padding`.
#[derive(Default)]
struct Deepest([usize; CALLS.len()], usize);

impl Deepest {
    fn note(&mut self, used: [usize; CALLS.len()]) {
        self.0 = array::from_fn(|call| self.0[call].max(used[call]));
    }

    fn plain<E: Element, A: ComparableTo<E>>(&mut self) {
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
            let (expected, actual, view) = (&expected[..], &actual[..], &transposed(actual));
            for tolerance in tolerances {
                self.note(calls!(expected, actual, view, tolerance));
            }
            self.1 = self
                .1
                .max(deepest!(check_padding(actual, view, &[0xefu8; LEN / 8])));
        }
    }

    fn scaled<A: Element + Code, S: Element + Scale>(&mut self) {
        let expected = values::<f32>(0.3, &[1e-44, 1e38, 0.5, f64::NAN]);
        let (codes, scales) = (values::<A>(0.0, &[0.0]), values::<S>(0.0, &[f64::NAN]));
        let (view, actual) = (transposed(&codes), Scaled::fixed_point(&codes, 0).unwrap());
        let in_groups = Scaled::groups(&view, 1, &scales).unwrap();
        for tolerance in [
            Tolerance::ulps(0).saturating(),
            Tolerance::ulp_error(0.5).or_rel(0.1),
        ] {
            self.note(calls!(&expected, &actual, &in_groups, tolerance));
        }
    }

    fn complex(&mut self) {
        let complex = |parts: [f64; LEN]| parts.map(|re| Complex { re, im: 1.0 });
        let expected = complex(values(0.0, &[1e-310, f64::INFINITY, 1.0]));
        let actual = complex(values(0.5, &[0.0, 1.0, f64::NAN]));
        let tolerance = Tolerance::ulp_error(0.5).or_abs(0.5).or_ulps(1);
        let view = transposed(&actual);
        self.note(calls!(&expected, &actual, &view, tolerance));
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut deepest = Deepest::default();
    deepest.plain::<f32, f32>();
    deepest.plain::<f64, f64>();
    deepest.plain::<f64, f32>();
    deepest.plain::<f16, f16>();
    deepest.plain::<f32, bf16>();
    deepest.plain::<f32, F8E4M3>();
    deepest.plain::<i16, i16>();
    deepest.plain::<f64, i64>();
    for (name, bytes) in CALLS.iter().zip(deepest.0) {
        println!("stack, {name}: {bytes}");
    }
    println!("stack, `check_padding`: {}", deepest.1);

    let mut deepest = Deepest::default();
    deepest.scaled::<i16, F8E8M0>();
    deepest.scaled::<i8, f32>();
    deepest.scaled::<i32, f32>();
    deepest.complex();
    for (name, bytes) in CALLS.iter().zip(deepest.0) {
        println!("stack with scales or complex values, {name}: {bytes}");
    }
    println!(
        "state, `Accumulator`: {}",
        size_of::<Accumulator<f64, f64>>()
    );
    println!(
        "state, `NormAccumulator`: {}",
        size_of::<NormAccumulator<f64, f64>>()
    );
    let mut tiles = Accumulator::<f32, f32>::new(Tolerance::EXACT).tiled(&SHAPE);
    let (expected, actual) = (values(0.0, &[1e-40]), values(0.5, &[0.0, f64::NAN]));
    let used = deepest!(tiles.update(&[0, 0], &expected, &transposed(&actual)));
    println!("stack, a tile: {used}");
    let buffer = &mut [0; MAX_BYTES];
    println!(
        "stack, `encode`: {}",
        deepest!(tiles.encode(buffer).is_ok())
    );
    assert!(tiles.report().is_ok());
    println!(
        "state, `VerdictAccumulator`: {}",
        size_of::<VerdictAccumulator<f64, f64>>()
    );
    semihosting::process::exit(0)
}
