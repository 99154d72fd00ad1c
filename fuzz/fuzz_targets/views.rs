//! Arbitrary shapes, strides, masks and output buffers against plain index arithmetic.

#![no_main]

use common::dice::Dice;
use common::generate::{self, GROUP};
use common::layouts::{assert_any_view_is_sound, assert_layout_changes_nothing};

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    let dice = &mut Dice::new(tape);
    let most = match Dice::hashed(tape).one_in(4) {
        true => 8 * GROUP,
        false => 2 * GROUP + 2,
    };
    match dice.one_in(4) {
        true => assert_layout_changes_nothing(&generate::any_case(dice, most)),
        false => assert_any_view_is_sound(dice),
    }
});
