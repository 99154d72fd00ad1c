//! The reference against big-number arithmetic. The kernels lean on it for every close call.

use crate::common::generate::{self, GROUP};
use crate::common::oracle::{assert_exact, assert_scalars};
use crate::common::{case::Case, values};
use crate::property::holds;

#[test]
fn pairs_at_the_edges_of_rules() {
    holds(20_000, &|dice| {
        let types = generate::types(dice);
        let (rule, pairs) = generate::rule_and_edges(dice, types);
        assert_exact(&Case::flat(types, rule, &pairs));
    });
}

#[test]
fn cases_with_any_options() {
    holds(8000, &|dice| assert_exact(&generate::any_case(dice, 12)));
    holds(800, &|dice| {
        assert_exact(&generate::any_case(dice, 2 * GROUP))
    });
}

#[test]
fn single_values() {
    holds(150_000, &|dice| {
        let types = generate::types(dice);
        assert_scalars(types, values::pair(dice, types));
    });
}
