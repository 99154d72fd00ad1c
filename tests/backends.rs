//! Each back end gives the reference's results, bit for bit.

mod common;
#[path = "backends/flags.rs"]
mod flags;
#[path = "backends/memory_order.rs"]
mod memory_order;
#[path = "backends/peaks.rs"]
mod peaks;
#[path = "common/property.rs"]
mod property;
#[path = "backends/run_time.rs"]
mod run_time;

use common::agreement::{assert_same_outcome, assert_same_verdict};
use common::array::{Array, Layout};
use common::case::Case;
use common::dice::Dice;
use common::float_mode::{CAN_FLUSH, flushing};
use common::generate::{self, BLOCK, GROUP, SEGMENT, TWO_LONG_ROWS};
use common::rule::Rule;
use common::subject::{ALL_TYPES, RUN_TIME_TYPES, Types};
use common::values::ones;
use common::{announce, backends, kernel_backends, scaled};
use property::{holds, holds_for_each};
use ulpcmp::Backend;

#[test]
fn one_hard_pair_among_easy_ones() {
    holds(40_000, &|dice| {
        generate::planted(dice, &assert_same_verdict)
    });
}

#[test]
fn short_cases_with_any_options() {
    holds(5000, &|dice| {
        assert_same_outcome(&generate::any_case(dice, 3 * GROUP))
    });
}

#[test]
fn cases_of_several_blocks() {
    holds(600, &|dice| {
        assert_same_outcome(&generate::any_case(dice, 3 * BLOCK.max(TWO_LONG_ROWS) + 2))
    });
}

#[test]
fn cases_that_end_near_a_segment_of_the_sums() {
    holds(20, &|dice| {
        let len = dice.pick(&[SEGMENT - 1, SEGMENT, SEGMENT + 1, SEGMENT + BLOCK + 9]);
        let types = generate::types(dice);
        assert_same_outcome(&generate::case(dice, types, len));
    });
}

#[test]
fn every_pair_of_types_at_every_short_length() {
    let dice = &mut Dice::seeded(1);
    let lengths = 2 * GROUP + 3;
    for (turn, types) in ALL_TYPES.iter().enumerate() {
        for round in 0..scaled(lengths / 2) {
            // Neighbouring types take the odd and the even lengths.
            let len = (2 * round + 37 * turn) % lengths;
            assert_same_outcome(&generate::case(dice, types, len));
        }
    }
}

/// Asserts that each kernel finds the one pair that is changed from ones to a failure.
fn assert_finds(case: &mut Case, index: usize) {
    let (e, a) = ones(case.types);
    case.set(index, (e, case.types.actual.step(a, 2)));
    for &backend in kernel_backends() {
        let (check, report) = case
            .request(backend)
            .run(|it| (it.check(), it.report().unwrap()));
        let found = [
            check
                .err()
                .and_then(|error| error.mismatch())
                .map(|first| first.index()),
            report.worst_failure().map(|worst| worst.index()),
            report.max_ulps().map(|peak| peak.index()),
        ];
        let wanted = ([Some(index as u64); 3], 1, case.len() as u64);
        assert_eq!(
            (found, report.failures(), report.compared()),
            wanted,
            "{backend}: {case:?}"
        );
    }
    case.set(index, (e, a));
}

/// Each takes another quick test, and fails two steps from one.
const RULES: [&str; 4] = [
    "ulps=1",
    "abs_rel=1e-20:1e-20",
    "ulp_error=1",
    "abs=0,signed_zeros",
];

#[test]
fn no_position_is_skipped() {
    let len = BLOCK + GROUP + 21;
    assert!(!len.is_multiple_of(5), "the step would skip positions");
    for (turn, types) in ALL_TYPES.iter().enumerate() {
        let mut case = Case::flat(types, Rule::default(), &vec![ones(types); len]);
        let mut rules = RULES.map(Rule::parse).to_vec();
        rules.extend(types.are_same().then(|| Rule::parse("bitwise")));
        for round in 0..scaled((len / 8).max(3 * 16)) {
            case.rule = rules[round % rules.len()];
            // From the end, by a step that is coprime to the length and to every vector's width.
            assert_finds(&mut case, len - 1 - (turn % 4 + 5 * round) % len);
        }
    }
}

#[test]
fn every_alignment() {
    let pairs = [
        ("f32", "f32"),
        ("f64", "f64"),
        ("f32", "bf16"),
        ("f16", "f16"),
        ("i8", "i8"),
    ];
    for types in pairs.map(|(expected, actual)| Types::named(expected, actual)) {
        for round in 0..scaled(4 * 64) {
            let (len, offset) = (2 * GROUP + round % 19, round * 13 % 64);
            let layout = |offset| Layout {
                shape: (round / 64 % 2 == 0).then(|| vec![len]),
                as_bytes: round / 64 % 2 == 0,
                offset,
                ..Layout::default()
            };
            let (e, a) = ones(types);
            let expected = Array::new(types.expected, &vec![e; len], layout(offset));
            let actual = Array::new(
                types.actual,
                &vec![a; len],
                layout(offset + round / 128 * 3),
            );
            let mut case = Case::new(types, Rule::parse(RULES[round % 3]), expected, actual);
            for index in [0, offset % len, len - 1] {
                assert_finds(&mut case, index);
            }
        }
    }
}

#[test]
fn flush_to_zero_changes_no_result_and_no_text() {
    if !CAN_FLUSH {
        return announce("SKIPPED: the tests cannot set flush-to-zero on this architecture");
    }
    let assert_unchanged = |case: Case| {
        let wanted = case.outcome(Backend::Reference);
        let text = wanted.report.to_string();
        flushing(&mut || {
            for &backend in backends() {
                let outcome = case.outcome(backend);
                outcome.assert_is(&wanted, format_args!("{backend}: {case:?}"));
                assert_eq!(outcome.report.to_string(), text);
            }
        });
    };
    holds(1500, &|dice| {
        assert_unchanged(generate::any_case(dice, GROUP + 19))
    });
    holds_for_each(&RUN_TIME_TYPES, 3, &|dice, types| {
        assert_unchanged(generate::shaped_case(dice, types, GROUP + 19))
    });
}
