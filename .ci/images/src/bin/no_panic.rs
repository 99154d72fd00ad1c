//! Links only if none of these calls can panic, whatever the lengths, tolerances and options.

#![no_std]
#![no_main]

use core::hint::black_box;
use images::link;
use ulpcmp::wire::{Log, Wire};
use ulpcmp::{
    Accumulator, Backend, Budget, Chunk, Code, ComparableTo, Comparison, Complex, Element, Error,
    F8E4M3, Gate, I4, NormAccumulator, Report, Scaled, VerdictAccumulator, View, all_close, bf16,
    check, check_padding, f16, gate, norms, report,
};

images::forbid_panics!();

/// Every figure that takes work to read.
fn read(report: &Report) {
    black_box((report.passed(), &report.check(), &report.max_ulps()));
    black_box(&[report.max_abs(), report.max_rel(), report.max_ulp_error()]);
    for failure in report.first_failures().chain(report.worst_failure()) {
        black_box((failure.expected(), failure.actual(), failure.abs_error()));
        black_box(failure.coordinates());
    }
    black_box(report.failure_box().map(Iterator::last));
}

fn short_forms<E: Element, A: ComparableTo<E>>() {
    link!(|e: E, a: A, tolerance| all_close(e, a, tolerance));
    link!(|e: E, a: A, tolerance| check(e, a, tolerance));
    link!(|e: E, a: A, tolerance| report(e, a, tolerance).inspect(read));
    link!(|e: E, a: A, _tolerance| norms(e, a));
    link!(|e: E, a: A, _tolerance| gate(e, a, black_box(Gate::MinSnrDb(0.0))));
}

fn long_form<E: Element, A: ComparableTo<E>>() {
    link!(|e: E, a: A, tolerance| {
        let expected = View::strided(e, black_box(&[]), black_box(&[]));
        let actual = View::<A>::from_le_bytes(black_box(&[]), black_box(&[]));
        black_box(&View::new(a, black_box(&[])));
        expected.ok().zip(actual.ok()).map(|(expected, actual)| {
            let comparison = Comparison::new(&expected, &actual)
                .tolerance(tolerance)
                .backend(black_box(Backend::Portable))
                .mask(black_box(&[]))
                .bounds(black_box::<&[f32]>(&[]))
                .excuse(&|failure| failure.index() == 0)
                .budget(Budget::fraction(black_box(0.0), tolerance));
            let comparison = black_box(comparison);
            let gating = comparison.ignore_below(black_box(-1.0)).baseline(a);
            black_box(
                &gating
                    .each_slice(black_box(0))
                    .gate(black_box(Gate::MinPearson(0.0))),
            );
            black_box(&comparison.pearson());
            black_box(&comparison.diagnose());
            black_box(&comparison.error_map(
                black_box([0; 2]),
                black_box([0; 2]),
                black_box(&mut []),
            ));
            black_box(&check_padding(a, black_box(&actual), e));
            (comparison.check(), comparison.report(), comparison.norms())
        })
    });
}

/// The same calls on any accumulator.
macro_rules! stream {
    ($accumulator:expr, $e:ident, $a:ident) => {{
        let mut stream = black_box($accumulator.total_len(black_box(0)));
        let later = black_box(stream.clone());
        black_box(&stream.update($e, $a));
        black_box(&stream.update_chunk(&Chunk::new($e, $a).mask_bits(black_box(&[]))));
        black_box(&stream.merge(&later));
        stream
    }};
}

/// Both ways, on bytes of any length.
fn travel<T: Wire>(value: &T) {
    black_box(&value.encode(black_box(&mut [])));
    black_box(&T::decode(black_box(&[])));
}

fn travelling<E: Element, A: ComparableTo<E>>() {
    link!(|e: E, a: A, tolerance| {
        let mut reports = black_box(Accumulator::new(tolerance)).tiled(black_box(&[]));
        let mut sums = black_box(NormAccumulator::new()).tiled(black_box(&[]));
        black_box(&(
            reports.update(black_box(&[]), e, a),
            reports.merge(black_box(&reports.clone())),
        ));
        black_box(&(
            sums.update(black_box(&[]), e, a),
            sums.merge(black_box(&sums.clone())),
        ));
        travel(&reports);
        travel(&sums);
        travel(&black_box(Accumulator::<E, A>::new(tolerance)));
        travel(&black_box(NormAccumulator::<E, A>::new()));
        (
            reports.report().inspect(travel),
            sums.norms().inspect(travel),
        )
    });
}

fn accumulators<E: Element, A: ComparableTo<E>>() {
    link!(|e: E, a: A, tolerance| stream!(Accumulator::new(tolerance), e, a).report());
    link!(|e: E, a: A, tolerance| stream!(VerdictAccumulator::new(tolerance), e, a).check());
    link!(|e: E, a: A, tolerance| {
        stream!(NormAccumulator::new().tolerance(tolerance), e, a).norms()
    });
}

fn everything<E: Element, A: ComparableTo<E>>() {
    short_forms::<E, A>();
    long_form::<E, A>();
    accumulators::<E, A>();
}

/// Every call on scaled or complex inputs.
macro_rules! compound {
    ($e:expr, $a:expr, $tolerance:expr) => {{
        let (e, a, tolerance) = ($e, $a, $tolerance);
        let comparison = Comparison::new(e, a)
            .tolerance(tolerance)
            .mask(black_box(&[]))
            .bounds(black_box::<&[f32]>(&[]))
            .excuse(&|failure| failure.actual_scale().is_some())
            .budget(Budget::fraction(black_box(0.0), tolerance));
        let comparison = black_box(comparison);
        black_box(&(
            comparison.check(),
            comparison.report().inspect(read),
            comparison.norms(),
        ));
        black_box(&(
            all_close(e, a, tolerance),
            gate(e, a, black_box(Gate::MinSnrDb(0.0))),
        ));
        black_box(&stream!(Accumulator::new(tolerance), e, a).report());
    }};
}

fn scaled<A: Element + Code>() {
    link!(|e: f32, a: A, tolerance| (|| {
        let view = View::strided(a, black_box(&[]), black_box(&[]))?;
        black_box(&Scaled::fixed_point(a, black_box(15))?.zero_point(black_box(0)));
        black_box(&(
            Scaled::per_axis(&view, black_box(0), e),
            Scaled::groups(&view, black_box(0), e),
        ));
        let actual = Scaled::blocks(&view, black_box(&[]), e)?.zero_points(a)?;
        compound!(e, &black_box(actual), tolerance);
        Ok::<(), Error>(())
    })());
}

fn complex() {
    link!(|e: f64, a: f32, tolerance| (|| {
        let expected = View::strided(
            Complex::slice(e.as_chunks().0),
            black_box(&[]),
            black_box(&[]),
        )?;
        compound!(&expected, Complex::slice(a.as_chunks().0), tolerance);
        Ok::<(), Error>(())
    })());
}

fn logging() {
    link!(|e: f32, a: i16, tolerance| {
        let log = &mut Log::open(|line| _ = black_box(line), black_box(0));
        let (log, snr) = (black_box(log), black_box(None));
        black_box(&log.test(black_box(""), e, a, tolerance, snr));
        log.update(a, a);
        black_box(&Scaled::fixed_point(a, black_box(15)).map(|a| log.update(e, &a)));
        (log.end(), log.close())
    });
}

#[cortex_m_rt::entry]
fn main() -> ! {
    loop {
        everything::<f32, f32>();
        everything::<f64, f64>();
        everything::<f64, f32>();
        everything::<f16, f16>();
        everything::<f32, bf16>();
        everything::<f32, F8E4M3>();
        everything::<f32, I4>();
        everything::<i16, i16>();
        everything::<f64, i64>();
        scaled::<i16>();
        scaled::<i32>();
        complex();
        travelling::<f32, i16>();
        logging();
    }
}
