//! Scaled and complex values: the reference against big-number arithmetic, the kernels against the
//! reference, and streams against one pass.

#![no_main]

use common::compound::checks::{assert_exact, assert_same_outcome, assert_stream_is_one_pass};
use common::compound::generate::case;
use common::dice::Dice;
use common::generate::GROUP;

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    let dice = &mut Dice::new(tape);
    match dice.below(4) {
        0 => assert_exact(&case(dice, 12)),
        1 => {
            let case = case(dice, 2 * GROUP);
            assert_stream_is_one_pass(dice, &case);
        }
        _ => assert_same_outcome(&case(dice, 4 * GROUP)),
    }
});
