//! Every back end against the reference, bit for bit.

#![no_main]

use common::agreement::{assert_same_outcome, assert_same_verdict};
use common::dice::Dice;
use common::generate::{self, BLOCK, GROUP};

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    let dice = &mut Dice::new(tape);
    match dice.below(64) {
        0..48 => generate::planted(dice, &assert_same_verdict),
        48..63 => assert_same_outcome(&generate::any_case(dice, 2 * GROUP + 2)),
        _ => assert_same_outcome(&generate::any_case(dice, 2 * BLOCK + 2)),
    }
});
