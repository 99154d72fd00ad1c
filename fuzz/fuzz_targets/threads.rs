//! Threads against one pass. Each case has tens of thousands of pairs, so it would starve another target.

#![no_main]

use common::dice::Dice;
use common::splitting::assert_threads_are_one_pass;

libfuzzer_sys::fuzz_target!(|tape: &[u8]| assert_threads_are_one_pass(&mut Dice::new(tape)));
