//! Every back end gives the committed digests, with and without flush-to-zero.
//!
//! `.ci/run` repeats this on other CPUs, and runs the same workload on a bare Cortex-M4.

#[path = "../common/mod.rs"]
mod common;
mod compound;
mod hash;
mod inputs;
mod workload;

use common::float_mode::{CAN_FLUSH, flushing};
use ulpcmp::Backend;
use workload::{COMMITTED, COMMITTED_LONG, LONG_LEN, digest, long_digest};

fn assert_committed(backend: Backend, found: u64) {
    assert!(found == COMMITTED, "{backend} gives {found:#018x}");
}

#[test]
fn every_back_end_gives_the_committed_digest() {
    for &backend in common::backends() {
        assert_committed(backend, digest(backend));
    }
}

#[test]
fn every_back_end_gives_the_committed_digest_of_long_arrays() {
    const { assert!(LONG_LEN > 2 * common::generate::BLOCK) };
    for &backend in common::backends() {
        let found = long_digest(backend);
        assert!(found == COMMITTED_LONG, "{backend} gives {found:#018x}");
    }
}

#[test]
fn every_back_end_gives_the_committed_digest_of_scaled_and_complex_values() {
    for &backend in common::backends() {
        let found = compound::digest(backend);
        assert!(
            found == compound::COMMITTED,
            "{backend} gives {found:#018x}"
        );
    }
}

#[test]
fn flush_to_zero_changes_nothing() {
    if !CAN_FLUSH {
        return common::announce("SKIPPED: this CPU has no flush-to-zero mode");
    }
    for &backend in common::backends() {
        let mut found = 0;
        flushing(&mut || found = digest(backend));
        assert_committed(backend, found);
        flushing(&mut || found = compound::digest(backend));
        assert!(
            found == compound::COMMITTED,
            "{backend} gives {found:#018x}"
        );
    }
}
