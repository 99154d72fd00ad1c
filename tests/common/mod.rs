//! What the test binaries and the fuzz targets share.
//!
//! Element types are erased at once: a [`format::Format`] describes one, values are `u64` codes, and
//! [`subject`] holds the only code that is compiled for each pair of types.
//!
//! Two environment variables adapt a run to an emulator:
//! - `RUST_ULPCMP_BACKEND` names the back end that must be detected. Only it and the reference run.
//! - `RUST_ULPCMP_EFFORT` scales the number of random cases, in percent.
//!
//! Every run sees the same random cases. A number other than 0 in `RUST_ULPCMP_SEED` picks others.

#![allow(dead_code, unused_imports, reason = "each binary uses a part")]

pub mod agreement;
pub mod array;
pub mod case;
pub mod compound;
pub mod dice;
pub mod exact;
pub mod float_mode;
pub mod format;
pub mod gated;
pub mod generate;
pub mod layouts;
pub mod oracle;
pub mod rule;
pub mod splitting;
pub mod subject;
pub mod travel;
pub mod values;

use std::io::Write;
use std::sync::LazyLock;
use ulpcmp::Backend;

/// Prints past the test harness, which hides the output of tests that pass.
#[allow(clippy::explicit_write)]
pub fn announce(text: &str) {
    writeln!(std::io::stderr(), "{text}").unwrap();
}

/// The back ends under test, the reference first.
pub fn backends() -> &'static [Backend] {
    static BACKENDS: LazyLock<Vec<Backend>> = LazyLock::new(|| {
        let backends = match std::env::var("RUST_ULPCMP_BACKEND") {
            Ok(name) => {
                let detected = Backend::detect();
                assert_eq!(detected.to_string(), name, "another back end was detected");
                vec![Backend::Reference, detected]
            }
            Err(_) => Backend::available().collect(),
        };
        assert!(backends[0] == Backend::Reference && backends.len() > 1);
        let names: Vec<_> = backends.iter().map(Backend::to_string).collect();
        announce(&format!("back ends under test: {}", names.join(", ")));
        backends
    });
    &BACKENDS
}

/// The back ends under test that run kernels.
pub fn kernel_backends() -> &'static [Backend] {
    &backends()[1..]
}

/// `count` at the effort asked for, and at least 1.
pub fn scaled(count: usize) -> usize {
    let percent = std::env::var("RUST_ULPCMP_EFFORT").map_or(100, |percent| {
        percent.parse().expect("RUST_ULPCMP_EFFORT is a percentage")
    });
    (count * percent / 100).max(1)
}
