//! The decoder, on any bytes, on those with a right checksum, and on forgeries of real values.

#![no_main]

use common::dice::Dice;
use common::travel::{any_case, assert_harmless, assert_harmless_slice, forged, frames, sealed};
use ulpcmp::wire::{MAX_BYTES, from_line};

/// The bytes of a header and a checksum.
const EMPTY_FRAME: usize = 14;
/// The kind that is decoded only as part of a stream.
const SLICE: u8 = 7;

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    assert_harmless(tape);
    _ = from_line(tape, &mut [0; MAX_BYTES]);
    // The seeds have frames of every kind, whose payloads the fuzzer changes directly.
    if tape.starts_with(b"ULPC") && tape.len() >= EMPTY_FRAME {
        let frame = &sealed(tape.to_vec());
        assert_harmless(frame);
        if frame[5] == SLICE {
            assert_harmless_slice(frame);
        }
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
