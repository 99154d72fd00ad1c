//! The presets against what the upstream code itself answered, and against their own scalar rules.
//!
//! `ULPCMP_VECTORS` names another folder of vector files to replay, and `RUST_ULPCMP_SEED` picks
//! other random cases.

#[allow(dead_code, reason = "only the seed is needed")]
#[path = "../common/dice.rs"]
mod dice;
mod differential;
mod edges;
mod kokkos;
mod ngraph;
mod niutrans;
mod onednn;
mod onednn_log;
mod opencl;
#[allow(dead_code, reason = "only the block sizes are needed")]
#[path = "../../src/tuning.rs"]
mod tuning;
mod vectors;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(6 ^ dice::seed()),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn screens_agree_with_the_scalar_rules(bytes in proptest::collection::vec(any::<u8>(), 0..400)) {
        differential::check(&bytes);
    }
}
