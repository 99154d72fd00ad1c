//! Works out the facts about the target that `cfg` cannot name in one word.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // `src/tuning.rs` says what this changes.
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "none") {
        println!("cargo::rustc-cfg=ulpcmp_compact");
    }
}
