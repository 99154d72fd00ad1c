//! A report's screen skips no pair that moves a peak, or fails.

use crate::common::agreement::assert_same_verdict;
use crate::common::case::Case;
use crate::common::dice::Dice;
use crate::common::format::Format;
use crate::common::generate::{self, FIRST_LOUD_STRETCH, GROUP};
use crate::common::kernel_backends;
use crate::common::rule::Rule;
use crate::common::subject::{RUN_TIME_TYPES, Types};
use crate::common::values::{self, Pair};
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
        .map(|format| format.name.parse().unwrap());
    let mut stream =
        Accumulator::of_types(expected, actual, chunks[0].rule.tolerance()).backend(backend);
    for chunk in chunks {
        let [expected, actual] =
            [&chunk.expected, &chunk.actual].map(|side| side.operand().at_run_time(None).unwrap());
        stream.update(&expected, &actual).unwrap();
    }
    stream.report().unwrap()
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
        let chunks = [&early, &Case::flat(types, rule, &pairs)];
        let wanted = report_of(chunks, Backend::Reference);
        for &backend in kernel_backends() {
            assert_eq!(report_of(chunks, backend), wanted, "{backend}: {chunks:?}");
        }
    }
    if dice.one_in(16) {
        pool.resize(FIRST_LOUD_STRETCH.max(pool.len()), values::ones(types));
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
