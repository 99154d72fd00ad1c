//! The decoder, on any bytes, on those with a right checksum, and on forgeries of real values.

#![no_main]

use common::dice::Dice;
use common::travel::{any_case, assert_harmless, forged, frames, sealed};
use ulpcmp::wire::{MAX_BYTES, from_line};

/// The bytes of a header and a checksum.
const EMPTY_FRAME: usize = 14;

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    assert_harmless(tape);
    _ = from_line(tape, &mut [0; MAX_BYTES]);
    // The seeds have frames of every kind, whose payloads the fuzzer changes directly.
    if tape.starts_with(b"ULPC") && tape.len() >= EMPTY_FRAME {
        assert_harmless(&sealed(tape.to_vec()));
        return;
    }
    let dice = &mut Dice::new(tape);
    let (kind, forger) = (dice.below(6), &mut dice.fork());
    let case = any_case(dice, 12);
    let frames = frames(dice, &case);
    for _ in 0..4 {
        assert_harmless(&forged(forger, frames[kind % frames.len()].clone()));
    }
});
