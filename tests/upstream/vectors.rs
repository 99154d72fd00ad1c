//! Reading the vector files, and placing their cases inside longer arrays.

use crate::tuning::{BLOCK, GROUP};
use std::io::Write;
use std::path::{Path, PathBuf};
use ulpcmp::Backend;

const KINDS: [&str; 6] = [
    "onednn_point",
    "onednn_tensor",
    "ngraph",
    "opencl_are_equal",
    "opencl_ulp_error",
    "kokkos",
];

/// Replays each file whose name begins with `kind`. Another folder need not hold every kind.
pub fn replay(kind: &str, mut check: impl FnMut(&Line, Backend)) {
    let other = std::env::var_os("ULPCMP_VECTORS").map(PathBuf::from);
    let own = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/vectors");
    let folder = other.as_deref().unwrap_or(own.as_ref());
    let mut names: Vec<_> = std::fs::read_dir(folder)
        .unwrap_or_else(|error| panic!("{}: {error}", folder.display()))
        .map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned())
        .filter(|name| name.ends_with(".tsv") && KINDS.iter().any(|kind| name.starts_with(kind)))
        .collect();
    let may_skip = other.is_some() && !names.is_empty();
    names.retain(|name| name.starts_with(kind));
    names.sort();
    if names.is_empty() {
        assert!(may_skip, "{} has no {kind}*.tsv", folder.display());
        say(&format!(
            "{kind}*.tsv: SKIPPED, not in {}",
            folder.display()
        ));
    }
    for name in names {
        replay_file(&folder.join(&name), &name, &mut check);
    }
}

/// Gives `check` the columns of each line and each back end, and prints the count.
fn replay_file(path: &Path, name: &str, check: &mut dyn FnMut(&Line, Backend)) {
    let text =
        std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let mut count = 0;
    for (text, number) in text
        .lines()
        .zip(1..)
        .filter(|(text, _)| !text.is_empty() && !text.starts_with('#'))
    {
        let columns: Vec<_> = text.split('\t').collect();
        for backend in Backend::available() {
            check(
                &Line {
                    columns: &columns,
                    place: format!("{name}:{number} on {backend}"),
                    number,
                },
                backend,
            );
        }
        count += 1;
    }
    assert!(count > 0, "{} has no cases", path.display());
    let backends: Vec<_> = Backend::available()
        .map(|backend| backend.to_string())
        .collect();
    say(&format!(
        "{name}: {count} cases match on {}",
        backends.join(", ")
    ));
}

/// The test harness captures `println!`, but not this.
fn say(text: &str) {
    std::io::stdout()
        .write_all(format!("{text}\n").as_bytes())
        .unwrap();
}

pub struct Line<'a> {
    pub columns: &'a [&'a str],
    pub place: String,
    number: usize,
}

impl Line<'_> {
    /// Lengths and positions for the case: alone, in a vector of the first or second block, and in a tail.
    pub fn placements(&self) -> [(usize, usize); 3] {
        let len = if self.number.is_multiple_of(16) {
            BLOCK + GROUP
        } else {
            2 * GROUP
        };
        [
            (1, 0),
            (len, len - 1 - self.number % (2 * GROUP)),
            (GROUP + 7, GROUP + self.number % 7),
        ]
    }
}

pub fn among<T: Copy>(filler: T, value: T, (len, position): (usize, usize)) -> Vec<T> {
    let mut values = vec![filler; len];
    values[position] = value;
    values
}

/// A float that is written as its bits.
pub trait Hex: ulpcmp::Float + From<f32> + Into<f64> {
    fn hex(text: &str) -> Self;

    fn list(text: &str) -> Vec<Self> {
        text.split(',')
            .filter(|&item| item != "-")
            .map(Self::hex)
            .collect()
    }
}

impl Hex for f32 {
    fn hex(text: &str) -> Self {
        Self::from_bits(u32::from_str_radix(text, 16).unwrap())
    }
}

impl Hex for f64 {
    fn hex(text: &str) -> Self {
        Self::from_bits(u64::from_str_radix(text, 16).unwrap())
    }
}

pub fn is_true(column: &str) -> bool {
    match column {
        "pass" | "true" | "1" => true,
        "fail" | "false" | "0" => false,
        other => panic!("{other} is not a verdict or a flag"),
    }
}

/// The index of the failure, if any. A refusal is a panic.
pub fn failure(verdict: Result<(), ulpcmp::Error>) -> Option<usize> {
    verdict.err().map(|error| {
        error
            .mismatch()
            .unwrap_or_else(|| panic!("{error}"))
            .index() as usize
    })
}

/// The same bits, or two NaNs.
pub fn identical(recorded: f64, ours: f64) -> bool {
    recorded.to_bits() == ours.to_bits() || recorded.is_nan() && ours.is_nan()
}

pub fn close(recorded: f64, ours: f64) -> bool {
    identical(recorded, ours)
        || recorded.is_finite() && (recorded - ours).abs() <= 1e-5 * recorded.abs()
}
