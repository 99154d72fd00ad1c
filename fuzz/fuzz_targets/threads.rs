//! Threads against one pass. Each case has tens of thousands of pairs, so it would starve another target.

#![no_main]

use common::dice::Dice;
use common::splitting::assert_stretched_is_one_pass;
use common::{generate, values};

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    let dice = &mut Dice::new(tape);
    let (types, len) = (dice.section(2, generate::types), 100 + dice.below(100));
    let kept = [(); 4].map(|()| dice.below(len));
    let mut case = generate::case(dice, types, len).flattened();
    // Each pair comes hundreds of times, and a hard one goes to the judge every time.
    if !Dice::hashed(tape).one_in(16) {
        for index in (0..len).filter(|index| !kept.contains(index)) {
            case.set(index, values::ones(types));
        }
    }
    assert_stretched_is_one_pass(dice, case);
});
