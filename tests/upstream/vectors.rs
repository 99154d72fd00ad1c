//! Reading the vector files, and placing their cases inside longer arrays.

use std::io::Write;
use std::path::PathBuf;
use ulpcmp::Backend;

const FILES: [&str; 6] = [
    "onednn_point",
    "onednn_tensor",
    "ngraph",
    "opencl_are_equal",
    "opencl_ulp_error",
    "kokkos",
];

/// Gives `check` the columns of each line and each back end, and prints the count.
pub fn replay(name: &str, mut check: impl FnMut(&Line, Backend)) {
    let other = std::env::var_os("ULPCMP_VECTORS").map(PathBuf::from);
    let folder = other
        .clone()
        .unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/vectors").into());
    let path_of = |name| folder.join(format!("{name}.tsv"));
    let path = path_of(name);
    if other.is_some() && !path.exists() && FILES.iter().any(|name| path_of(name).exists()) {
        return say(&format!("{name}.tsv: SKIPPED, not in {}", folder.display()));
    }
    let text = std::fs::read_to_string(&path)
        .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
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
                    place: format!("{name}.tsv:{number} on {backend}"),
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
        "{name}.tsv: {count} cases match on {}",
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
            1088
        } else {
            128
        };
        [
            (1, 0),
            (len, len - 1 - self.number % 128),
            (71, 64 + self.number % 7),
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

pub fn passes(verdict: &str) -> bool {
    match verdict {
        "pass" | "true" => true,
        "fail" | "false" => false,
        other => panic!("{other} is not a verdict"),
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
