//! Each preset, on every back end, against its scalar rule.

#![no_main]

#[path = "../../tests/upstream/differential.rs"]
mod differential;

use common::dice::Dice;
use common::generate::GROUP;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match Dice::hashed(bytes).one_in(8) {
        true => differential::check(bytes),
        false => differential::check_up_to(2 * GROUP, bytes),
    }
});
