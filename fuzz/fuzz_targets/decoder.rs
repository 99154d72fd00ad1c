//! The decoder, on any bytes, on those with a right checksum, and on forgeries of real values.

#![no_main]

use common::dice::Dice;
use common::travel::{any_case, assert_harmless, forged, frames, sealed};
use ulpcmp::wire::{MAX_BYTES, from_line};

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    assert_harmless(tape);
    _ = from_line(tape, &mut [0; MAX_BYTES]);
    if let [kind, payload @ ..] = tape {
        assert_harmless(&sealed(
            [b"ULPC\x01", &[kind % 8, 0, 0, 0, 0][..], payload, &[0; 4]].concat(),
        ));
    }
    let dice = &mut Dice::new(tape);
    let case = any_case(dice, 12);
    for frame in frames(dice, &case) {
        for _ in 0..8 {
            assert_harmless(&forged(dice, frame.clone()));
        }
    }
});
