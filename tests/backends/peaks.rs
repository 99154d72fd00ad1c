//! A report's screen skips no pair that moves a peak, or fails.

use crate::common::agreement::assert_same_verdict;
use crate::common::case::Case;
use crate::common::dice::Dice;
use crate::common::format::Format;
use crate::common::generate::{self, FIRST_UNSCREENED, GROUP};
use crate::common::rule::Rule;
use crate::common::subject::{RUN_TIME_TYPES, Types};
use crate::common::values::{self, Pair};
use crate::common::{backends, kernel_backends};
use crate::property::holds;
use ulpcmp::{Accumulator, Backend, Report};

/// A pair a few steps from `pair` on either side, or with both values doubled or halved.
fn beside(dice: &mut Dice, types: &Types, (e, a): Pair) -> Pair {
    let factor = dice.pick(&[2.0, 0.5, -1.0, 3.0]);
    let scaled = |format: &Format, code| format.near(format.value(code) * factor);
    let (e, a) = if dice.one_in(3) {
        (scaled(types.expected, e), scaled(types.actual, a))
    } else {
        (e, a)
    };
    (
        types.expected.step(e, dice.around(2).into()),
        types.actual.step(a, dice.around(2).into()),
    )
}

/// A stream's report on two chunks. The second is screened by the peaks of the first.
fn report_of(chunks: [&Case; 2], backend: Backend) -> Report {
    let [expected, actual] = [chunks[0].types.expected, chunks[0].types.actual]
        .map(|format| format.name.parse::<ulpcmp::DType>().unwrap());
    let mut stream =
        Accumulator::of_types(expected, actual, chunks[0].rule.tolerance()).backend(backend);
    for chunk in chunks {
        let [expected, actual] =
            [&chunk.expected, &chunk.actual].map(|side| side.operand().at_run_time(None).unwrap());
        stream.update(&expected, &actual).unwrap();
    }
    stream.report().unwrap()
}

fn assert_same_report(chunks: [&Case; 2]) {
    let wanted = report_of(chunks, Backend::Reference);
    for &backend in kernel_backends() {
        assert_eq!(report_of(chunks, backend), wanted, "{backend}: {chunks:?}");
    }
}

/// Some of `pool` set the peaks. One pair beside them comes later, among ones, which are quiet: in
/// the next chunk of a stream, and now and then far enough along in one array.
fn assert_late_pair_counts(
    dice: &mut Dice,
    types: &'static Types,
    mut pool: Vec<Pair>,
    rule: Rule,
) {
    pool.truncate(1 + dice.below(pool.len()));
    let early = Case::flat(types, rule, &pool);
    let mut pairs = vec![values::ones(types); GROUP + dice.pick(&[0, 1, 17])];
    let late = dice.pick(&[5, pairs.len() - 1]);
    for _ in 0..6 {
        let near = dice.pick(&pool);
        pairs[late] = beside(dice, types, near);
        assert_same_report([&early, &Case::flat(types, rule, &pairs)]);
    }
    if dice.one_in(16) {
        pool.resize(FIRST_UNSCREENED.max(pool.len()), values::ones(types));
        assert_same_verdict(&Case::flat(types, rule, &[pool, pairs].concat()));
    }
}

/// The case's own rule, or one that leaves only the peaks to decide.
fn any_rule(dice: &mut Dice, own: Rule) -> Rule {
    let loose = dice.pick(&[
        "abs=1e308",
        "abs=1e308,ulp_error=1",
        "ulps=99999999999",
        "rel=1e30",
    ]);
    dice.pick(&[own, Rule::parse(loose)])
}

#[test]
fn a_late_pair_beside_the_peaks() {
    holds(12_000, &|dice| {
        let types = generate::types(dice);
        let (rule, mut pool) = generate::rule_and_edges(dice, types);
        if dice.one_in(2) {
            pool = generate::ordinary(dice, types, 3, 2);
        }
        let rule = any_rule(dice, rule);
        assert_late_pair_counts(dice, types, pool, rule);
    });
}

#[test]
fn quotients_beyond_f32() {
    holds(1500, &|dice| {
        let types = Types::named("f32", dice.pick(&["f32", "f32", "bf16", "f16", "i16"]));
        let mut pair = || {
            let size = libm::scalbn(
                1.0 + dice.fraction(),
                dice.pick(&[-23, -22, -21, -20, 0, 2, 13, 126]),
            );
            (dice.magnitude(25), types.actual.near(size))
        };
        let pool = vec![pair(), pair(), pair()];
        let rule = any_rule(dice, Rule::parse("ulp_error=2,abs=1e-5"));
        assert_late_pair_counts(dice, types, pool, rule);
    });
}

#[test]
fn integers_beyond_the_lanes() {
    holds(1500, &|dice| {
        let names = dice.pick(&[
            ["u64", "u64"],
            ["i64", "i64"],
            ["i64", "u64"],
            ["u64", "i32"],
            ["f32", "i16"],
            ["f64", "i64"],
            ["i64", "f64"],
            ["u64", "f32"],
        ]);
        let types = RUN_TIME_TYPES
            .iter()
            .find(|types| [types.expected.name, types.actual.name] == names)
            .unwrap();
        let mut pair = || {
            let size = libm::scalbn(
                dice.pick(&[1.0, -1.0, 1.7]),
                dice.pick(&[21, 22, 23, 50, 51, 52, 53, 62, 63]),
            );
            let e = types
                .expected
                .step(types.expected.near(size), dice.around(3).into());
            (
                e,
                types
                    .actual
                    .step(types.actual.near(size), i128::from(dice.magnitude(60))),
            )
        };
        let pool = vec![pair(), pair(), pair()];
        let rule = values::rule(dice, types, pool[0]);
        assert_late_pair_counts(dice, types, pool, rule);
    });
}

fn of_f32(rule: Rule, pairs: &[(f32, f32)]) -> Case {
    let codes = pairs
        .iter()
        .map(|(e, a)| (e.to_bits().into(), a.to_bits().into()));
    Case::flat(Types::named("f32", "f32"), rule, &Vec::from_iter(codes))
}

#[test]
fn a_ulp_error_one_step_above_its_peak() {
    let (rule, e) = (Rule::parse("abs=1e308,ulp_error=1"), 2f32.next_down());
    // The other two hold the other peaks. The error is above 2^23, where f32 has a step of 1.
    let early = of_f32(rule, &[(e, 3.5), (1e10, 1.1e10), (1.01, 1.95)]);
    let chunks = [&early, &of_f32(rule, &[(e.next_down(), 3.5)])];
    let peak = report_of(chunks, Backend::Reference).max_ulp_error();
    assert_eq!(peak.map(|peak| peak.index()), Some(3));
    assert_same_report(chunks);
}

#[test]
fn a_failure_between_the_rate_and_its_peak() {
    holds(300, &|dice| {
        let e = 1.7 + dice.fraction() as f32 / 4.0;
        let a = e - 0.45 - dice.fraction() as f32 / 20.0;
        let rule = Rule {
            rel: Some((f64::from(e - a) / f64::from(e)).next_down().next_down()),
            ..Rule::default()
        };
        let early = of_f32(rule, &[(2.0 * e.next_down(), 2.0 * a.next_down())]);
        let chunks = [&early, &of_f32(rule, &[(e, a)])];
        assert_eq!(report_of(chunks, Backend::Reference).failures(), 2);
        assert_same_report(chunks);
    });
}

#[test]
fn a_quotient_of_wide_integers_one_step_above_its_peak() {
    holds(300, &|dice| {
        // The expected values are neighbours in f64.
        let (e, difference) = (
            7 << 60 | dice.bits() >> 5,
            (1 << 40) - 1 - dice.magnitude(30),
        );
        let [early, late] = [e, e - (1 << 10)].map(|e| {
            Case::flat(
                Types::named("u64", "u64"),
                Rule::default(),
                &[(e, e + difference)],
            )
        });
        assert_same_report([&early, &late]);
    });
}

#[test]
fn wide_integers_on_either_side_of_a_relative_bound() {
    holds(1000, &|dice| {
        // The rate is a whole number over 2^53, so this is the largest difference that passes.
        let (e, rate) = (dice.bits() >> 1, dice.bits() >> 11);
        let most = ((u128::from(e) * u128::from(rate)) >> 53) as u64;
        let rule = Rule {
            rel: Some(libm::scalbn(rate as f64, -53)),
            ..Rule::default()
        };
        let case = Case::flat(
            Types::named("u64", "u64"),
            rule,
            &[(e, e + most), (e, e + most + 1)],
        );
        for &backend in backends() {
            let report = case.request(backend).report();
            let failures = Vec::from_iter(report.first_failures().map(|pair| pair.index()));
            assert_eq!(failures, [1], "{backend}: {case:?}");
        }
    });
}
