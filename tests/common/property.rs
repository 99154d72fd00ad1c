//! Running a property on seeded tapes, and shrinking one that breaks it, or on each pair of types.

use crate::common::dice::{Dice, seed};
use crate::common::scaled;
use crate::common::subject::Types;
use proptest::prelude::{ProptestConfig, any};
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};

/// Runs `property` on `cases` tapes at full effort. `RUST_ULPCMP_SEED` decides which.
pub fn holds(cases: usize, property: &dyn Fn(&mut Dice)) {
    let config = ProptestConfig {
        cases: scaled(cases) as u32,
        failure_persistence: None,
        max_shrink_iters: 16,
        ..ProptestConfig::default()
    };
    let random = match seed() {
        0 => TestRng::deterministic_rng(RngAlgorithm::XorShift),
        _ => {
            let dice = &mut Dice::seeded(0);
            let state = [dice.bits(), dice.bits()].map(u64::to_le_bytes);
            TestRng::from_seed(RngAlgorithm::XorShift, state.as_flattened())
        }
    };
    let outcome = TestRunner::new_with_rng(config, random).run(&any::<[u8; 16]>(), |tape| {
        property(&mut Dice::new(&tape));
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("{error}"));
}

/// Gives each pair of a table `rounds` turns at full effort, so that chance leaves none out.
pub fn holds_for_each(
    table: &'static [Types],
    rounds: usize,
    property: &dyn Fn(&mut Dice, &'static Types),
) {
    // A stride spreads a lesser effort over the whole table.
    const STRIDE: usize = 97;
    assert!(!table.len().is_multiple_of(STRIDE), "it would skip pairs");
    for turn in 0..scaled(rounds * table.len()) {
        property(
            &mut Dice::seeded(turn as u64),
            &table[turn * STRIDE % table.len()],
        );
    }
}
