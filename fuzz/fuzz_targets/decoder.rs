//! The decoder, on any bytes, on those with a right checksum, and on forgeries of real values.

#![no_main]

use common::dice::Dice;
use common::travel::{
    any_case, assert_harmless, assert_harmless_end, forged, frames, sealed, sliced_stream,
    stream_of_logits,
};
use ulpcmp::wire::{MAX_BYTES, from_line};

/// The bytes of a header and a checksum.
const EMPTY_FRAME: usize = 14;
/// The kinds that are decoded only as part of a stream.
const SLICE: u8 = 7;
const ROWS: u8 = 9;

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    assert_harmless(tape);
    _ = from_line(tape, &mut [0; MAX_BYTES]);
    // The seeds have frames of every kind, whose payloads the fuzzer changes directly.
    if tape.starts_with(b"ULPC") && tape.len() >= EMPTY_FRAME {
        let frame = &sealed(tape.to_vec());
        assert_harmless(frame);
        match frame[5] {
            SLICE => assert_harmless_end(sliced_stream(), frame),
            ROWS => assert_harmless_end(stream_of_logits(), frame),
            _ => {}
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
