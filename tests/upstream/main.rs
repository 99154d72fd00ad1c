//! The presets against what the upstream code itself answered, and against their own scalar rules.
//!
//! `ULPCMP_VECTORS` names another folder of vector files to replay.

mod differential;
mod kokkos;
mod ngraph;
mod niutrans;
mod onednn;
mod onednn_log;
mod opencl;
mod vectors;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn screens_agree_with_the_scalar_rules(bytes in proptest::collection::vec(any::<u8>(), 0..400)) {
        differential::check(&bytes);
    }
}
