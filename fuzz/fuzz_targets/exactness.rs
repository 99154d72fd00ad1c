//! The reference against big-number arithmetic.

#![no_main]

use common::case::Case;
use common::dice::Dice;
use common::generate;
use common::oracle::{assert_exact, assert_scalars};

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    let dice = &mut Dice::new(tape);
    if dice.one_in(4) {
        return assert_exact(&generate::any_case(dice, 20));
    }
    if dice.one_in(3) {
        let types = generate::run_time_types(dice);
        return assert_exact(&generate::shaped_case(dice, types, 8));
    }
    let types = generate::types(dice);
    let (rule, pairs) = generate::rule_and_edges(dice, types);
    assert_exact(&Case::flat(types, rule, &pairs));
    for pair in pairs {
        assert_scalars(types, pair);
    }
});
