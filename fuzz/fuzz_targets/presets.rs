//! Each preset, on every back end, against its scalar rule.

#![no_main]

#[path = "../../tests/upstream/differential.rs"]
mod differential;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| differential::check(bytes));
