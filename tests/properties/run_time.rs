//! The run-time entry against exact arithmetic for every pair of types, and against one pass.

use crate::common::agreement::assert_same_outcome;
use crate::common::case::Case;
use crate::common::generate::{self, BLOCK, GROUP, SEGMENT};
use crate::common::oracle::assert_exact;
use crate::common::splitting::assert_run_time_stream_is_one_pass;
use crate::common::subject::RUN_TIME_TYPES;
use crate::property::{holds, holds_for_each};
use ulpcmp::DType;

#[test]
fn no_type_is_left_out() {
    let tested = RUN_TIME_TYPES.iter().filter(|types| types.are_same());
    let mut tested = Vec::from_iter(tested.map(|types| types.actual.name));
    // `tests/compound` has these.
    tested.extend(["c64", "c128"]);
    let mut all = Vec::from_iter(DType::ALL.iter().map(|dtype| dtype.name()));
    tested.sort_unstable();
    all.sort_unstable();
    assert_eq!(tested, all);
}

#[test]
fn pairs_at_the_edges_of_rules_are_exact() {
    holds_for_each(&RUN_TIME_TYPES, 50, &|dice, types| {
        let (rule, pairs) = generate::rule_and_edges(dice, types);
        assert_exact(&Case::flat(types, rule, &pairs).shaped());
    });
}

#[test]
fn cases_with_any_options_are_exact_on_every_back_end() {
    for (rounds, most) in [(16, 12), (4, 2 * GROUP + 2)] {
        holds_for_each(&RUN_TIME_TYPES, rounds, &|dice, types| {
            let case = generate::shaped_case(dice, types, most);
            assert_exact(&case);
            assert_same_outcome(&case);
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
