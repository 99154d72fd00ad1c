//! Run-time types: each back end against the reference, and against the typed entry.

use crate::common::agreement::{assert_same_at_run_time, assert_same_outcome, assert_same_verdict};
use crate::common::generate::{self, BLOCK, GROUP};
use crate::common::subject::{ALL_TYPES, RUN_TIME_TYPES};
use crate::property::holds_for_each;

#[test]
fn short_cases_with_any_options() {
    holds_for_each(&RUN_TIME_TYPES, 10, &|dice, types| {
        assert_same_outcome(&generate::shaped_case(dice, types, 3 * GROUP))
    });
}

#[test]
fn one_hard_pair_among_easy_ones() {
    holds_for_each(&RUN_TIME_TYPES, 50, &|dice, types| {
        generate::planted_in(dice, types, &assert_same_verdict)
    });
}

#[test]
fn cases_of_several_blocks() {
    holds_for_each(&RUN_TIME_TYPES, 1, &|dice, types| {
        let len = BLOCK + dice.below(2 * BLOCK);
        assert_same_outcome(&generate::case(dice, types, len).shaped());
    });
}

#[test]
fn operands_give_what_typed_views_do() {
    for (rounds, most) in [(20, 3 * GROUP), (2, 2 * BLOCK + 2)] {
        holds_for_each(ALL_TYPES, rounds, &|dice, types| {
            assert_same_at_run_time(generate::shaped_case(dice, types, most))
        });
    }
}
