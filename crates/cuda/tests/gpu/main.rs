//! The kernels against the vectors, the oracle and the host; and the host's side against a driver that misbehaves.

#![allow(clippy::undocumented_unsafe_blocks)]

mod faults;
mod results;
mod rig;

use common::*;

/// The core's oracle, without the typed calls that its own tests compile.
#[allow(dead_code)]
#[path = "../../../../tests/common"]
mod common {
    pub mod dice;
    pub mod exact;
    pub mod format;
    pub mod rule;

    pub mod oracle {
        pub mod pair;

        fn is_near(_: f64, _: f64, _: f64) -> bool {
            unreachable!("only the tests of scalars ask")
        }
    }

    pub mod values {
        pub type Pair = (u64, u64);
    }

    pub mod subject {
        pub struct Types {
            pub expected: &'static super::format::Format,
            pub actual: &'static super::format::Format,
            pub ulp_error: Option<fn(u64, u64) -> f64>,
        }

        impl Types {
            pub fn are_same(&self) -> bool {
                self.expected.name == self.actual.name
            }
        }
    }
}
