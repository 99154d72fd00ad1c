//! Compares two safetensors files, and prints each tensor's report. The `ulpcmp` command does much more.
//!
//! ```text
//! cargo run --release --example dumps -- EXPECTED.safetensors ACTUAL.safetensors --abs 0.03
//! ```

#[cfg(test)]
mod tests;

use std::io;
use std::process::ExitCode;
use ulpcmp_cli::{Status, dumps as run};

fn main() -> ExitCode {
    let status: Status = run(std::env::args_os(), &mut io::stdout(), &mut io::stderr());
    ExitCode::from(status as u8)
}
