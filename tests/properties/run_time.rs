//! The run-time entry against exact arithmetic for every pair of types, and against the typed entry.

use crate::common::agreement::{assert_same_at_run_time, assert_same_outcome, assert_same_verdict};
use crate::common::case::Case;
use crate::common::dice::Dice;
use crate::common::generate::{self, BLOCK, GROUP, SEGMENT};
use crate::common::oracle::assert_exact;
use crate::common::scaled;
use crate::common::splitting::assert_run_time_stream_is_one_pass;
use crate::common::subject::{ALL_TYPES, RUN_TIME_TYPES, Types};
use crate::property::holds;
use ulpcmp::DType;

/// Gives each pair of a table its own `rounds`, so that chance leaves none out.
fn for_each(table: &'static [Types], rounds: usize, property: &dyn Fn(&mut Dice, &'static Types)) {
    for (seed, types) in (0..).zip(table) {
        let dice = &mut Dice::seeded(seed);
        (0..scaled(rounds)).for_each(|_| property(dice, types));
    }
}

fn case_of(dice: &mut Dice, types: &'static Types, most: usize) -> Case {
    let len = generate::len(dice, most);
    generate::case(dice, types, len).shaped()
}

#[test]
fn no_type_is_left_out() {
    let tested = RUN_TIME_TYPES.iter().filter(|types| types.are_same());
    let mut tested = Vec::from_iter(tested.map(|types| types.actual.name));
    let mut all = Vec::from_iter(DType::ALL.iter().map(|dtype| dtype.name()));
    tested.sort_unstable();
    all.sort_unstable();
    assert_eq!(tested, all);
}

#[test]
fn pairs_at_the_edges_of_rules_are_exact() {
    for_each(&RUN_TIME_TYPES, 50, &|dice, types| {
        let (rule, pairs) = generate::rule_and_edges(dice, types);
        assert_exact(&Case::flat(types, rule, &pairs).shaped());
    });
}

#[test]
fn cases_with_any_options_are_exact_on_every_back_end() {
    for (rounds, most) in [(16, 12), (4, 2 * GROUP + 2)] {
        for_each(&RUN_TIME_TYPES, rounds, &|dice, types| {
            let case = case_of(dice, types, most);
            assert_exact(&case);
            assert_same_outcome(&case);
        });
    }
}

#[test]
fn one_hard_pair_among_easy_ones() {
    for_each(&RUN_TIME_TYPES, 50, &|dice, types| {
        generate::planted_in(dice, types, &assert_same_verdict)
    });
}

#[test]
fn cases_of_several_blocks() {
    for_each(&RUN_TIME_TYPES, 1, &|dice, types| {
        let len = BLOCK + dice.below(2 * BLOCK);
        assert_same_outcome(&generate::case(dice, types, len).shaped());
    });
}

#[test]
fn operands_give_what_typed_views_do() {
    for (rounds, most) in [(20, 3 * GROUP), (2, 2 * BLOCK + 2)] {
        for_each(&ALL_TYPES, rounds, &|dice, types| {
            assert_same_at_run_time(case_of(dice, types, most))
        });
    }
}

#[test]
fn cuts_and_merges_change_no_result() {
    for (cases, most) in [(1000, 3 * GROUP), (50, 3 * BLOCK), (4, 2 * SEGMENT + BLOCK)] {
        holds(cases, &|dice| {
            assert_run_time_stream_is_one_pass(dice, most)
        });
    }
}

#[test]
#[cfg(feature = "std")]
fn threads_change_no_result() {
    holds(2, &|dice| {
        let types = generate::run_time_types(dice);
        crate::common::splitting::assert_threads_are_one_pass_in(dice, types);
    });
}
