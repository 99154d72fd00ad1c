//! Works out the facts about the target that `cfg` cannot name in one word.

use std::env;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // `src/tuning.rs` says what this changes.
    if variable("CARGO_CFG_TARGET_OS") == "none" {
        println!("cargo::rustc-cfg=ulpcmp_compact");
    }
    // `src/simd/float_env.rs` must guard an FPU that is in use, and cannot name one that is absent.
    if variable("CARGO_CFG_TARGET_ARCH") == "arm" && variable("CARGO_CFG_TARGET_ABI") != "eabihf" {
        let features = all_target_features().unwrap_or_else(|| {
            // A target in a file cannot be asked for by name. It needs nightly, which hides nothing.
            println!("cargo::warning=rustc did not list the target's features; using Cargo's list");
            variable("CARGO_CFG_TARGET_FEATURE")
        });
        let has = |name| features.split(',').any(|feature| feature == name);
        if has("fpregs") && !has("soft-float") {
            println!("cargo::rustc-cfg=ulpcmp_softfp");
        }
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// The target's features, with commas between. Stable `cfg` leaves out all of 32-bit Arm's.
fn all_target_features() -> Option<String> {
    let flags = variable("CARGO_ENCODED_RUSTFLAGS");
    let output = Command::new(env::var_os("RUSTC")?)
        // This only makes the list complete. Nothing is compiled with it.
        .env("RUSTC_BOOTSTRAP", "1")
        .args(["--print", "cfg", "--target", &variable("TARGET")])
        .args(flags.split('\x1f').filter(|flag| !flag.is_empty()))
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    let text = String::from_utf8_lossy(&output.stdout);
    let features: Vec<_> = text
        .lines()
        .filter_map(|line| line.strip_prefix("target_feature=\"")?.strip_suffix('"'))
        .collect();
    Some(features.join(","))
}
