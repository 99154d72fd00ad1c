//! Every back end against the reference, and the run-time entry against the typed one, bit for bit.

#![no_main]

use common::agreement::{assert_same_at_run_time, assert_same_outcome, assert_same_verdict};
use common::dice::Dice;
use common::generate::{self, BLOCK, GROUP};

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    let dice = &mut Dice::new(tape);
    match dice.below(80) {
        0..48 => generate::planted(dice, &assert_same_verdict),
        48..63 => assert_same_outcome(&generate::any_case(dice, 2 * GROUP + 2)),
        63 => assert_same_outcome(&generate::any_case(dice, 2 * BLOCK + 2)),
        64 => assert_same_at_run_time(generate::any_case(dice, 2 * GROUP + 2)),
        turn => {
            let types = generate::run_time_types(dice);
            if turn < 76 {
                return generate::planted_in(dice, types, &assert_same_verdict);
            }
            assert_same_outcome(&generate::shaped_case(dice, types, 2 * GROUP + 2));
        }
    }
});
