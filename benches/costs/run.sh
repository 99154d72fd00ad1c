#!/usr/bin/env bash
# Measures what a user of the crate pays: its build time, its speed in a debug build, its heap use,
# and how its time grows. It builds user.rs as a package of its own, and needs 3 GiB of memory.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
root=$(realpath "$here/../..")
package=$root/target/costs
mkdir -p "$package"
cp "$root/Cargo.lock" "$package"
cat >"$package/Cargo.toml" <<EOF
[package]
name = "user"
edition = "2024"

[[bin]]
name = "user"
path = "$here/user.rs"

[dependencies]
ulpcmp = { path = "$root", features = ["std"] }

[profile.tuned]
inherits = "dev"
package.ulpcmp.opt-level = 3

[workspace]
EOF
cd "$package"

cargo build -q --release
cargo clean -q --release -p ulpcmp
TIMEFORMAT='cold release build of ulpcmp alone: %1R s'
time cargo build -q --release -p ulpcmp

for profile in release dev tuned; do
    printf '%-8s' "$profile"
    cargo run -q --profile "$profile"
done
cargo run -q --release -- large
