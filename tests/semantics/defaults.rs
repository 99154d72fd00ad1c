//! Wrong data fails without any option, and its correct twin passes.

use ulpcmp::wire::{MAX_BYTES, Wire};
use ulpcmp::{
    Accumulator, Backend, Budget, Chunk, Comparison, Complex, DType, Dynamic, Gate, I4, Item,
    Operand, PairsWith, Report, Rules, Scaled, Tolerance, VerdictAccumulator, View, assert_close,
    bf16, f16, round_to,
};

const PASSES: Result<(), &str> = Ok(());
const TOO_LOOSE: Result<(), &str> = Err("default_too_loose");
const TOO_FEW: Result<(), &str> = Err("too_few_compared");

/// The kind of the verdict, on which every back end, the report and its binary form agree.
#[track_caller]
fn verdict<E: Item, A: PairsWith<E>>(comparison: Comparison<E, A>) -> Result<(), &'static str> {
    let verdict = comparison.check();
    for comparison in Backend::available().map(|backend| comparison.backend(backend)) {
        let report = comparison.report().unwrap();
        let decoded = Report::decode(report.encode(&mut [0; MAX_BYTES]).unwrap()).unwrap();
        assert_eq!(
            [&comparison.check(), &report.check(), &decoded.check()],
            [&verdict; 3]
        );
        assert_eq!(comparison.all_close(), verdict.is_ok());
        assert_eq!(report.to_string().starts_with("PASSED"), verdict.is_ok());
    }
    verdict.map_err(|error| error.kind())
}

fn wave(size: f32) -> Vec<f32> {
    Vec::from_iter((0..3000).map(|index| size * (index as f32).sin()))
}

fn stored<T: ulpcmp::Element>(values: &[f32], scale: f32) -> Vec<T> {
    Vec::from_iter(
        values
            .iter()
            .map(|value| round_to((value / scale).into()).unwrap()),
    )
}

#[test]
fn zeros_fail_against_small_values() {
    for expected in [wave(2e-6), vec![1.0 / 262_144.0; 262_144]] {
        let zeros = vec![0f32; expected.len()];
        assert_eq!(verdict(Comparison::new(&expected, &zeros)), TOO_LOOSE);
        assert_eq!(
            verdict(Comparison::new(&expected, &stored::<bf16>(&zeros, 1.0))),
            TOO_LOOSE
        );
        assert_eq!(
            verdict(Comparison::new(&expected, &stored::<bf16>(&expected, 1.0))),
            PASSES
        );
        assert_eq!(verdict(Comparison::new(&expected, &expected)), PASSES);
        let [e, a] = [&expected, &zeros].map(|parts| Complex::slice(parts.as_chunks().0));
        assert_eq!(
            (
                verdict(Comparison::new(e, a)),
                verdict(Comparison::new(e, e))
            ),
            (TOO_LOOSE, PASSES)
        );
        assert!(std::panic::catch_unwind(|| assert_close!(expected, zeros)).is_err());
        assert_close!(expected, expected);
    }
}

#[test]
fn the_limit_is_a_twentieth_of_the_largest_value_wherever_that_lies() {
    for at in [0, 1500, 2999] {
        let mut expected = vec![0f32; 3000];
        expected[at] = 1e-4;
        for (error, wanted) in [(4.9e-6, PASSES), (5.1e-6, TOO_LOOSE)] {
            let mut actual = expected.clone();
            actual[7] = error;
            assert_eq!(verdict(Comparison::new(&expected, &actual)), wanted);
        }
    }
}

#[test]
fn a_masked_or_infinite_value_lends_no_size() {
    let hidden = Comparison::new(&[9f32, 2e-6], &[9f32, 0.0]);
    assert_eq!(
        (verdict(hidden), verdict(hidden.mask(&[false, true]))),
        (PASSES, TOO_LOOSE)
    );
    assert_eq!(
        verdict(Comparison::new(
            &[f32::INFINITY, 2e-6],
            &[f32::INFINITY, 0.0]
        )),
        TOO_LOOSE
    );
}

#[test]
fn codes_that_are_too_coarse_for_their_reference_fail() {
    let expected = wave(0.49);
    let zeros = vec![0i8; expected.len()];
    assert_eq!(verdict(Comparison::new(&expected, &zeros)), TOO_LOOSE);
    assert_eq!(
        verdict(Comparison::new(
            &expected,
            &Scaled::per_tensor(&zeros, 100.0).unwrap()
        )),
        TOO_LOOSE
    );

    let (int8, q15) = (
        stored::<i8>(&expected, 1.0 / 256.0),
        stored::<i16>(&expected, 1.0 / 32768.0),
    );
    assert_eq!(
        verdict(Comparison::new(
            &expected,
            &Scaled::fixed_point(&int8, 8).unwrap()
        )),
        PASSES
    );
    assert_eq!(
        verdict(Comparison::new(
            &expected,
            &Scaled::fixed_point(&q15, 15).unwrap()
        )),
        PASSES
    );

    let expected = wave(7.0);
    let int4 = stored::<I4>(&expected, 1.0);
    let coarse = Comparison::new(&expected, &int4);
    assert_eq!(
        (
            verdict(coarse),
            verdict(coarse.tolerance(Tolerance::ulps(0)))
        ),
        (TOO_LOOSE, PASSES)
    );
}

#[test]
fn the_check_is_off_beside_rules_that_speak_of_errors_and_without_a_size() {
    let small = Comparison::new(&[2e-6f32], &[0f32]);
    for off in [
        small.tolerance(Tolerance::default_for::<f32>()),
        small.budget(Budget::count(0, Tolerance::EXACT)),
        small.bounds(&[0f32]),
        small.excuse(&|_| false),
        Comparison::new(&[0f32], &[2e-6f32]),
    ] {
        assert_eq!(verdict(off), PASSES);
    }
    assert_eq!(verdict(small.min_compared(1)), TOO_LOOSE);
}

#[test]
fn an_overflow_passes_only_a_bound_on_rounding() {
    let overflow = Comparison::new(&[1e30f32, 1.0], &[f16::INFINITY, f16::ONE]);
    for tolerance in [
        Tolerance::ANY_FINITE,
        Tolerance::abs(0.0),
        Tolerance::rel(9.0),
    ] {
        assert_eq!(verdict(overflow.tolerance(tolerance)), Err("mismatch"));
    }
    assert_eq!(verdict(overflow), Err("mismatch"));
    for tolerance in [Tolerance::ulps(0), Tolerance::ulp_error(0.5)] {
        let rounded = overflow.tolerance(tolerance);
        assert_eq!(verdict(rounded), PASSES);
        assert!(rounded.gate(Gate::MaxRelL2(1e9)).unwrap_err().is_failure());
    }
}

#[test]
fn a_mask_that_leaves_nothing_fails() {
    let whole = Comparison::new(&[-9f32; 3], &[-8f32; 3]);
    for emptied in [
        whole.mask(&[false; 3]),
        whole.mask_bits(&[0]),
        whole.ignore_below(-1.0),
    ] {
        assert_eq!(
            (verdict(emptied), verdict(emptied.min_compared(0))),
            (TOO_FEW, PASSES)
        );
    }
    assert_eq!(
        verdict(Comparison::new(&[0f32; 0], &[0f32; 0]).mask(&[])),
        PASSES
    );
}

#[test]
fn a_stream_that_was_never_fed_fails() {
    let kind = |verdict: Result<(), ulpcmp::Error>| verdict.map_err(|error| error.kind());
    let travelled = |stream: &Accumulator<f32, f32>| {
        let bytes = stream.encode(&mut [0; MAX_BYTES]).unwrap().to_vec();
        let verdict = Accumulator::<f32, f32>::decode(&bytes).unwrap().check();
        assert_eq!(verdict, stream.check());
        kind(verdict)
    };
    let mut stream = Accumulator::new(Tolerance::EXACT);
    stream.merge(&stream.clone()).unwrap();
    assert_eq!(travelled(&stream), TOO_FEW);
    assert_eq!(travelled(&stream.clone().min_compared(0)), PASSES);
    assert_eq!(travelled(&stream.clone().total_len(0)), PASSES);
    stream.update(&[], &[]).unwrap();
    assert_eq!(travelled(&stream), PASSES);

    let mut verdicts = VerdictAccumulator::<f32, f32>::new(Tolerance::EXACT);
    assert_eq!(
        (
            kind(verdicts.check()),
            kind(verdicts.clone().total_len(0).check())
        ),
        (TOO_FEW, PASSES)
    );
    verdicts.update(&[], &[]).unwrap();
    assert_eq!(kind(verdicts.check()), PASSES);
}

#[test]
fn the_gate_on_the_largest_error_sees_one_wild_value() {
    let expected = wave(8.0);
    let mut actual = expected.clone();
    actual[9] += 2.0;
    let wild = Comparison::new(&expected, &actual);
    assert_eq!(wild.gate(Gate::MaxRelL2(0.01)), Ok(()));
    assert_eq!(wild.gate(Gate::MaxRelLinf(0.26)), Ok(()));
    assert_eq!(kind_of(wild.gate(Gate::MaxRelLinf(0.24))), "gate_failed");
    assert_eq!(
        kind_of(wild.norms().unwrap().gate(Gate::MaxRelLinf(0.24))),
        "gate_failed"
    );
}

fn kind_of(verdict: Result<(), ulpcmp::Error>) -> &'static str {
    verdict.unwrap_err().kind()
}

#[test]
fn the_default_check_holds_beside_any_tolerance_and_ends_at_a_budget() {
    let step = f64::from_bits(1);
    for (tolerance, e, a) in [
        (Tolerance::rel(0.5), 1.0, 1.25),
        (Tolerance::abs(step), 12.0 * step, 13.0 * step),
    ] {
        let (mut rules, e, a) = (Rules::new(tolerance), [e], [a]);
        rules.has_default_check = true;
        assert_eq!(verdict(rules.comparison(&Chunk::new(&e, &a))), TOO_LOOSE);

        let [e, a] = [&e, &a].map(|side| Operand::from(View::new(side, &[1]).unwrap()));
        let streamed = |mut stream: Accumulator<Dynamic, Dynamic>| {
            stream.update(&e, &a).unwrap();
            stream.check().map_err(|error| error.kind())
        };
        let stream = rules.accumulator(DType::F64, DType::F64);
        assert_eq!(streamed(stream.clone()), TOO_LOOSE);
        assert_eq!(streamed(stream.budget(Budget::count(1, tolerance))), PASSES);
    }
}
