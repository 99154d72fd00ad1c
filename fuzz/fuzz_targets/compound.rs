//! Scaled and complex values: the reference against big-number arithmetic, the kernels against the
//! reference, and streams against one pass.

#![no_main]

use common::compound::checks::{assert_exact, assert_same_outcome, assert_stream_is_one_pass};
use common::compound::generate::case;
use common::dice::Dice;
use common::gated::Gated;
use common::generate::{BLOCK, GROUP};

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    let dice = &mut Dice::new(tape);
    let most = match Dice::hashed(tape).below(512) {
        0 => BLOCK + 2,
        1..16 => 4 * GROUP,
        16..96 => GROUP + 2,
        _ => 18,
    };
    match dice.below(4) {
        0 => assert_exact(&case(dice, 12)),
        1 => {
            let case = case(dice, most);
            assert_stream_is_one_pass(dice, &case);
            Gated::new(dice, case).assert_stream_is_one_pass(dice);
        }
        _ => {
            let case = case(dice, most);
            assert_same_outcome(&case);
            Gated::new(dice, case).assert_same_outcome();
        }
    }
});
