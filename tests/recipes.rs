//! Each recipe in the manual passes a correct kernel, and catches the bugs planted in it.

#[allow(dead_code, reason = "this binary uses a part")]
#[path = "common/dice.rs"]
mod dice;

use dice::Dice;
use std::iter::zip;
use ulpcmp::{
    Accumulator, Budget, ComparableTo, Comparison, Element, Error, F8E4M3, Gate, Tolerance, View,
    all_close, bf16, check, report, round_to, ulp_error,
};

const BF16_ROUNDOFF: f64 = 1.0 / 256.0;
const F32_ROUNDOFF: f64 = f32::EPSILON as f64 / 2.0;

/// Uniform between −1 and 1.
fn noise(seed: u64, len: usize) -> Vec<f32> {
    let mut dice = Dice::seeded(seed);
    (0..len)
        .map(|_| (2.0 * dice.fraction() - 1.0) as f32)
        .collect()
}

fn map<T: Copy, U>(values: &[T], kernel: impl Fn(T) -> U) -> Vec<U> {
    values.iter().copied().map(kernel).collect()
}

fn truncate(value: f32) -> bf16 {
    bf16::from_bits((value.to_bits() >> 16) as u16)
}

/// A refusal does not count: it would come of a mistake in the test.
#[track_caller]
fn assert_caught(bug: &str, verdict: Result<(), Error>) {
    assert!(
        verdict.as_ref().is_err_and(Error::is_failure),
        "{bug}: {verdict:?}"
    );
}

#[track_caller]
fn assert_separates<E: Element, A: ComparableTo<E>>(
    rule: Tolerance,
    expected: &[E],
    correct: &[A],
    bugs: &[(&str, Vec<A>)],
) {
    assert_eq!(check(expected, correct, rule), Ok(()));
    for (bug, actual) in bugs {
        assert_caught(bug, check(expected, actual, rule));
    }
}

#[test]
fn a_copy() {
    let source = [1.5, -0.0, f32::from_bits(0x7fc0_1234), 1e-40];
    assert_separates(
        Tolerance::BITWISE,
        &source,
        &source.clone(),
        &[
            ("adds zero", map(&source, |x| x + 0.0)),
            (
                "drops payloads",
                map(&source, |x| if x.is_nan() { f32::NAN } else { x }),
            ),
            (
                "flushes",
                map(&source, |x| if x.is_subnormal() { 0.0 } else { x }),
            ),
        ],
    );
}

#[test]
fn integer_arithmetic() {
    let inputs = [3, -7, 46_339, 1000];
    let expected = map(&inputs, |x| (i64::from(x).pow(3) >> 16) as i32);
    let in_two_steps = |x: i32| ((i64::from(x * x) * i64::from(x)) >> 16) as i32;
    assert_separates(
        Tolerance::EXACT,
        &expected,
        &map(&inputs, in_two_steps),
        &[
            ("overflows", map(&inputs, |x| x.wrapping_pow(3) >> 16)),
            (
                "rounds towards zero",
                map(&inputs, |x| (i64::from(x).pow(3) / 65_536) as i32),
            ),
            ("goes through f32", map(&expected, |x| x as f32 as i32)),
        ],
    );
}

#[test]
fn a_conversion() {
    let tie = 1.0 + 1.0 / 256.0;
    let source = [noise(1, 100), vec![tie, -0.0, f32::NAN, f32::MAX]].concat();
    let ties_away = |x: f32| truncate(f32::from_bits(x.to_bits() + 0x8000));
    let rule = Tolerance::EXACT.signed_zeros().nan_equal();
    assert_separates(
        rule,
        &source,
        &map(&source, bf16::from_f32),
        &[
            ("truncates", map(&source, truncate)),
            ("rounds ties away", map(&source, ties_away)),
            (
                "loses the sign of zero",
                map(&source, |x| bf16::from_f32(x + 0.0)),
            ),
            ("loses NaN", map(&source, |x| bf16::from_f32(x.max(-2.0)))),
        ],
    );
}

const NAN: F8E4M3 = F8E4M3::from_bits(0x7f);

/// Values within e4m3's range, at its end and beyond it.
fn inputs_of_a_cast() -> Vec<f32> {
    let edges = [-0.0, 450.0, 464.0, 465.0, -1e6, f32::INFINITY, f32::NAN];
    [&map(&noise(10, 100), |x| 400.0 * x)[..], &edges].concat()
}

fn clamped(x: f32) -> F8E4M3 {
    F8E4M3::from_bits(microfloat::f8e4m3fn::from_f32(x.clamp(-448.0, 448.0)).to_bits())
}

/// 464 lies halfway from 448 to the next point, and ties go to the even one.
fn cast(x: f32) -> F8E4M3 {
    if x.abs() > 464.0 { NAN } else { clamped(x) }
}

#[test]
fn a_cast_that_saturates() {
    let source = inputs_of_a_cast();
    assert_separates(
        Tolerance::EXACT.signed_zeros().nan_equal().saturating(),
        &source,
        &map(&source, clamped),
        &[
            ("does not saturate", map(&source, cast)),
            (
                "clamps to the range of fnuz",
                map(&source, |x| cast(x.clamp(-240.0, 240.0))),
            ),
            ("clamps NaN too", map(&source, |x| clamped(x.min(448.0)))),
        ],
    );
}

#[test]
fn a_cast_that_does_not_saturate() {
    let source = inputs_of_a_cast();
    let correct = map(&source, cast);
    let conversion = Tolerance::EXACT.signed_zeros().nan_equal();
    assert!(!all_close(&source, &correct, conversion));
    assert_separates(
        conversion.overflow_to_nan(),
        &source,
        &correct,
        &[
            ("saturates", map(&source, clamped)),
            (
                "tests the range before it rounds",
                map(&source, |x| if x.abs() > 448.0 { NAN } else { cast(x) }),
            ),
            (
                "rounds the last tie up",
                map(&source, |x| if x.abs() >= 464.0 { NAN } else { cast(x) }),
            ),
            (
                "overflows to zero",
                map(&source, |x| round_to(x.into()).unwrap_or(cast(0.0))),
            ),
        ],
    );
}

#[test]
fn a_quantiser() {
    let (scale, zero_point) = (0.0061f32, 120.0);
    let inputs = noise(2, 20_000);
    let expected = map(&inputs, |x| {
        f64::from(x) / f64::from(scale) + f64::from(zero_point)
    });
    let codes = map(&inputs, |x| x * scale.recip() + zero_point);
    let rule = Tolerance::ulp_error(0.501).saturating();
    assert_separates(
        rule,
        &expected,
        &map(&codes, |x| x.round() as u8),
        &[
            ("floors", map(&codes, |x| x.floor() as u8)),
            (
                "zero point off by one",
                map(&codes, |x| (x.round() + 1.0) as u8),
            ),
            ("wraps", map(&codes, |x| x.round() as i32 as u8)),
            ("clamps short", map(&codes, |x| x.round().min(254.0) as u8)),
        ],
    );
    assert!(all_close(&[2.5001, 2.4999], &[2u8, 3], rule), "near-ties");
}

#[test]
fn a_quantiser_of_sixteen_bits() {
    let (scale, zero_point) = (2.9e-5f32, 32_768.0);
    let inputs = noise(3, 20_000);
    let expected = map(&inputs, |x| {
        f64::from(x) / f64::from(scale) + f64::from(zero_point)
    });
    let codes = map(&inputs, |x| x * scale.recip() + zero_point);
    let correct = map(&codes, |x| x.round() as u16);
    assert!(!all_close(
        &expected,
        &correct,
        Tolerance::ulp_error(0.501).saturating()
    ));
    assert_separates(
        Tolerance::ulp_error(0.52).saturating(),
        &expected,
        &correct,
        &[
            ("floors", map(&codes, |x| x.floor() as u16)),
            (
                "zero point off by one",
                map(&correct, |code| code.saturating_add(1)),
            ),
        ],
    );
}

#[test]
fn a_maths_function() {
    let inputs = [noise(4, 200), vec![-0.0, f32::INFINITY]].concat();
    let expected = map(&inputs, |x| f64::from(x).sqrt());
    let via_reciprocal = |x: f32| {
        if x.is_normal() {
            x * x.sqrt().recip()
        } else {
            x.sqrt()
        }
    };
    let rule = Tolerance::ulp_error(0.5).signed_zeros().nan_equal();
    assert_separates(
        rule,
        &expected,
        &map(&inputs, f32::sqrt),
        &[
            ("rounds three times", map(&inputs, via_reciprocal)),
            ("loses the sign of zero", map(&inputs, |x| x.sqrt() + 0.0)),
            (
                "has no domain",
                map(&inputs, |x| if x < 0.0 { 0.0 } else { x.sqrt() }),
            ),
        ],
    );
}

#[test]
fn one_tensor_operation() {
    let inputs = map(&noise(5, 500), |x| 4.0 * x);
    let expected = map(&inputs, |x| f64::from(x) / (1.0 + libm::exp(f64::from(-x))));
    let silu = |x: f32| x / (1.0 + libm::expf(-x));
    let correct = map(&inputs, silu);
    assert_separates(
        Tolerance::default_for::<f32>(),
        &expected,
        &correct,
        &[
            (
                "goes through bf16",
                map(&correct, |y| bf16::from_f32(y).to_f32()),
            ),
            ("drops the tail", [&correct[..496], &[0.0; 4]].concat()),
        ],
    );
}

#[test]
fn small_values_need_their_own_absolute_bound() {
    let expected = map(&noise(6, 100), |x| 1e-6 * f64::from(x));
    let zeros = vec![0.0f32; 100];
    assert_caught("unwritten", Comparison::new(&expected, &zeros).check());
    let rule = Tolerance::abs_rel(1e-11, 1.3e-6);
    assert_separates(
        rule,
        &expected,
        &map(&expected, |x| x as f32),
        &[("unwritten", zeros)],
    );
}

const DEPTH: usize = 70;

/// The terms of 300 sums.
fn rows_of_terms() -> Vec<[f32; DEPTH]> {
    noise(7, 300 * DEPTH).as_chunks().0.to_vec()
}

fn exact_sum(terms: [f32; DEPTH]) -> f64 {
    terms.map(f64::from).iter().sum()
}

fn summing_bugs(rows: &[[f32; DEPTH]]) -> [(&'static str, Vec<bf16>); 3] {
    [
        ("truncates", map(rows, |terms| truncate(terms.iter().sum()))),
        (
            "drops a term",
            map(rows, |terms| bf16::from_f32(terms[1..].iter().sum())),
        ),
        (
            "sums in bf16",
            map(rows, |terms| {
                terms
                    .iter()
                    .fold(bf16::ZERO, |sum, term| bf16::from_f32(sum.to_f32() + term))
            }),
        ),
    ]
}

#[test]
fn a_sum() {
    let rows = rows_of_terms();
    let correct = map(&rows, |terms| bf16::from_f32(terms.iter().sum()));
    let rule = Tolerance::abs_rel(1e-4, BF16_ROUNDOFF);
    assert_separates(rule, &map(&rows, exact_sum), &correct, &summing_bugs(&rows));
}

#[test]
fn a_bound_for_each_element() {
    // Rows of very different sizes, which no single absolute bound would suit.
    let rows: Vec<_> = zip(rows_of_terms(), [1e-6, 1.0, 1e6].iter().cycle())
        .map(|(terms, size)| terms.map(|term| term * size))
        .collect();
    let expected = map(&rows, exact_sum);
    let bounds = map(&rows, |terms| {
        DEPTH as f64 * F32_ROUNDOFF * exact_sum(terms.map(f32::abs))
            + BF16_ROUNDOFF * exact_sum(terms).abs()
    });
    let verdict = |actual: &[bf16]| {
        Comparison::new(&expected, actual)
            .tolerance(Tolerance::abs(0.0))
            .bounds(&bounds)
            .check()
    };
    let mut actual = map(&rows, |terms| bf16::from_f32(terms.iter().sum()));
    assert_eq!(verdict(&actual), Ok(()));
    actual[0] = bf16::ZERO;
    assert_caught("loses a small sum", verdict(&actual));
    for (bug, actual) in summing_bugs(&rows) {
        assert_caught(bug, verdict(&actual));
    }
}

#[test]
fn bounds_decide_alone_under_abs_zero() {
    let passes = |rule, bound: f32| {
        Comparison::new(&[2.4f32], &[2u8])
            .tolerance(rule)
            .bounds(&[bound])
            .all_close()
    };
    assert!(passes(Tolerance::abs(0.0), 0.5));
    assert!(!passes(Tolerance::abs(0.0), 0.1));
    assert!(passes(Tolerance::EXACT, 0.1), "the manual warns of this");
}

#[test]
fn a_device_that_flushes_subnormals() {
    let inputs = [1.0f32, 3e-19, 1.2e-19, 1e-20, 1e-22];
    let expected = map(&inputs, |x| f64::from(x).powi(2));
    let flushing_below = |least: f32| map(&inputs, |x| if x * x < least { 0.0 } else { x * x });
    let (rule, correct) = (Tolerance::ulp_error(0.5), flushing_below(f32::MIN_POSITIVE));
    assert!(!all_close(&expected, &correct, rule));
    assert_separates(
        rule.flush_subnormals(),
        &expected,
        &correct,
        &[
            (
                "flushes normal values",
                flushing_below(2.0 * f32::MIN_POSITIVE),
            ),
            (
                "gives a wrong subnormal",
                map(&inputs, |x| (x * x).max(1e-39)),
            ),
        ],
    );
}

/// A layer's reference, and a run of it with small errors everywhere and a few larger ones.
fn layer() -> (Vec<f32>, Vec<f32>) {
    let mut expected = noise(8, 4000);
    let mut run: Vec<f32> = zip(&expected, noise(9, 4000))
        .map(|(e, x)| e + 3e-3 * x)
        .collect();
    for outlier in [100, 2000, 3000] {
        (expected[outlier], run[outlier]) = (0.01, 0.04);
    }
    (expected, run)
}

/// The verdicts of the budget and of the gate.
fn layer_verdicts(plant: impl Fn(&mut [f32])) -> [Result<(), Error>; 2] {
    let (expected, mut run) = layer();
    plant(&mut run);
    let actual = map(&run, bf16::from_f32);
    let comparison = Comparison::new(&expected, &actual)
        .tolerance(Tolerance::abs_rel(5e-3, 1.6e-2))
        .budget(Budget::fraction(0.001, Tolerance::abs(0.05)));
    [comparison.check(), comparison.gate(Gate::MaxRelL2(0.01))]
}

#[test]
fn a_layer_needs_both_its_budget_and_its_gate() {
    assert_eq!(layer_verdicts(|_| ()), [Ok(()), Ok(())]);
    for verdict in layer_verdicts(|run| run[256..384].fill(0.0)) {
        assert_caught("a zeroed tile", verdict);
    }
    for verdict in layer_verdicts(|run| run[7] = f32::NAN) {
        assert_caught("one NaN", verdict);
    }

    let [budget, gate] = layer_verdicts(|run| run.iter_mut().for_each(|x| *x *= 1.011));
    assert_eq!(budget, Ok(()));
    assert_caught("a wrong scale", gate);

    let [budget, gate] = layer_verdicts(|run| run[100] = 0.1);
    assert_caught("one outlier beyond the limit", budget);
    assert_eq!(gate, Ok(()));

    let [budget, gate] = layer_verdicts(|run| run[..2].iter_mut().for_each(|x| *x += 0.035));
    assert_caught("too many outliers", budget);
    assert_eq!(gate, Ok(()));
}

#[test]
fn each_gate_catches_a_wrong_scale() {
    let (expected, run) = layer();
    let scaled = map(&run, |x| 1.011 * x);
    for gate in [
        Gate::MaxRelL2(0.01),
        Gate::MaxNmse(1e-4),
        Gate::MinSnrDb(40.0),
    ] {
        assert_eq!(Comparison::new(&expected, &run).gate(gate), Ok(()));
        assert_caught(
            "a wrong scale",
            Comparison::new(&expected, &scaled).gate(gate),
        );
    }
}

#[test]
fn a_fraction_is_held_against_a_rounded_quotient() {
    let actual = [0, 0, 0, 1, 1, 1, 1, 1, 1, 1];
    for (fraction, passes) in [(0.3, true), (0.3f64.next_down(), false)] {
        let budget = Budget::fraction(fraction, Tolerance::abs(1.0));
        assert_eq!(
            Comparison::new(&[1; 10], &actual)
                .budget(budget)
                .all_close(),
            passes
        );
        let guarded = Comparison::new(&actual, &actual).max_zero_fraction(fraction);
        assert_eq!(guarded.all_close(), passes);
    }
}

#[test]
fn guards() {
    let (expected, zeros, nothing) = ([1e-4f32; 64], [0f32; 64], [false; 64]);
    let loose = |actual| Comparison::new(&expected, actual).tolerance(Tolerance::abs(1e-3));
    let guarded = |actual| loose(actual).min_compared(64).max_zero_fraction(0.9);
    let gate = Gate::MaxRelL2(1.0);

    assert_eq!(
        [guarded(&expected).check(), guarded(&expected).gate(gate)],
        [Ok(()), Ok(())]
    );
    assert!(loose(&zeros).all_close());
    assert_caught("unwritten", guarded(&zeros).check());
    assert_caught("unwritten, at a gate", guarded(&zeros).gate(gate));
    assert_caught("all masked out", loose(&expected).mask(&nothing).check());
    assert_caught(
        "empty",
        Comparison::new(&zeros[..0], &zeros[..0])
            .min_compared(1)
            .check(),
    );
}

#[test]
fn a_stream_against_golden_data() {
    const GOLDEN: [f32; 6] = [0.2, 99.6, -310.4, 7.0, 0.0, -1.5];
    fn self_test(transfers: &[&[i16]]) -> Result<(), Error> {
        let mut stream =
            Accumulator::<f32, i16>::new(Tolerance::abs(0.5)).total_len(GOLDEN.len() as u64);
        let mut golden = GOLDEN.chunks(4);
        for actual in transfers {
            stream.update(golden.next().unwrap_or_default(), actual)?;
        }
        stream.check()
    }

    let (first, last): (&[i16], &[i16]) = (&[0, 100, -310, 7], &[0, -2]);
    assert_eq!(self_test(&[first, last]), Ok(()));
    assert_caught("truncates", self_test(&[&[0, 99, -310, 7], &[0, -1]]));
    assert_caught("swaps samples", self_test(&[first, &[-2, 0]]));
    for transfers in [
        &[][..],
        &[first],
        &[first, first, last],
        &[first, last, last],
    ] {
        assert!(
            self_test(transfers).is_err(),
            "lost or repeated: {transfers:?}"
        );
    }
}

#[test]
fn column_major_data() -> Result<(), Error> {
    let (rows, columns) = (2, 3);
    let (by_rows, by_columns) = ([1, 2, 3, 4, 5, 6], [1, 4, 2, 5, 3, 6]);
    let expected = View::new(&by_rows, &[rows, columns])?;
    let verdict = |data, rows, columns| {
        let actual = View::strided(data, &[rows, columns], &[1, rows as isize])?;
        check(&expected, &actual, Tolerance::EXACT)
    };
    verdict(&by_columns, rows, columns)?;
    assert_caught("stored by rows", verdict(&by_rows, rows, columns));

    // The transpose, stored by columns, has the bytes of the matrix stored by rows.
    assert!(
        all_close(&expected, &by_rows, Tolerance::EXACT),
        "the manual warns of this"
    );
    assert!(verdict(&by_rows, columns, rows).is_err());
    Ok(())
}

#[test]
fn what_is_not_a_verdict() -> Result<(), Error> {
    let report = report(&[1.0f32, 2.0], &[1.0, f32::NAN], Tolerance::ulps(1))?;
    assert!(!report.passed());
    assert_eq!(report.max_abs().map(|peak| peak.value()), Some(0.0));
    assert_eq!(ulp_error(1000.0, 0i32), -1000.0);
    Ok(())
}
