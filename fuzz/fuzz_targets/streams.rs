//! Cuts and merges against one pass.

#![no_main]

use common::dice::Dice;
use common::gated::Gated;
use common::generate::{BLOCK, GROUP, SEGMENT};
use common::splitting::{assert_run_time_stream_is_one_pass, assert_stream_is_one_pass};

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    let dice = &mut Dice::new(tape);
    let most = match Dice::hashed(tape).below(2000) {
        0 => SEGMENT + BLOCK,
        1..40 => 2 * BLOCK + 2,
        40..400 => 2 * GROUP + 2,
        _ => GROUP + 2,
    };
    match dice.one_in(3) {
        true => assert_run_time_stream_is_one_pass(dice, most),
        false => assert_stream_is_one_pass(dice, most),
    }
    let dice = &mut Dice::new(tape);
    Gated::plain(dice, most).assert_stream_is_one_pass(dice);
});
