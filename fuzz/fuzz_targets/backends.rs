//! Every back end against the reference, and the run-time entry against the typed one, bit for bit.

#![no_main]

use common::agreement::{assert_same_at_run_time, assert_same_outcome, assert_same_verdict};
use common::dice::Dice;
use common::gated::Gated;
use common::generate::{self, BLOCK, GROUP};

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    let dice = &mut Dice::new(tape);
    let most = match Dice::hashed(tape).below(64) {
        0 => 2 * BLOCK + 2,
        1..12 => 2 * GROUP + 2,
        _ => GROUP + 2,
    };
    match dice.below(64) {
        0..28 => generate::planted(dice, &assert_same_verdict),
        28..36 => Gated::plain(dice, most).assert_same_outcome(),
        36..50 => assert_same_outcome(&generate::any_case(dice, most)),
        50 => assert_same_at_run_time(generate::any_case(dice, most)),
        turn => {
            let types = generate::run_time_types(dice);
            if turn < 60 {
                return generate::planted_in(dice, types, &assert_same_verdict);
            }
            assert_same_outcome(&generate::shaped_case(dice, types, most));
        }
    }
});
