//! The targets that are multiples of the read time.

/// A section, an input in which `*` stands for any text, and the limit of each work that has one.
type Entry = (&'static str, &'static str, &'static [(&'static str, f64)]);

/// The first entry that matches counts.
#[rustfmt::skip]
const ENTRIES: &[Entry] = &[
    ("formats", "f32", &[("abs_rel", 1.3), ("ulps", 1.3), ("report", 2.5), ("norms", 6.0), ("gate", 2.5)]),
    ("formats", "f64", &[("abs_rel", 1.3), ("ulps", 1.3)]),
    ("formats", "f64 and f32", &[("ulp_error", 2.5)]),
    ("formats", "f32 and *", &[]),
    ("formats", "*", &[("ulps", 2.0)]),

    ("sizes", "67108864 pairs", &[("abs_rel", 1.25), ("report", 1.25), ("norms", 1.6)]),

    ("layouts", "both *, large", &[("all_close", 1.5), ("report", 1.5), ("norms", 10.0)]),
    ("layouts", "both *", &[("all_close", 1.5), ("report", 4.0), ("norms", 10.0)]),
    ("layouts", "one side *, large", &[("all_close", 4.0), ("report", 4.0), ("norms", 10.0)]),
    ("layouts", "one side *", &[("all_close", 4.0), ("report", 6.0), ("norms", 10.0)]),
    ("layouts", "*", &[("all_close", 8.0), ("report", 16.0)]),

    ("cliffs", "on a rel bound", &[]),
    ("cliffs", "all subnormal", &[]),
    ("cliffs", "*", &[("all_close", 2.5), ("report", 8.0), ("norms", 10.0)]),

    ("compound", "i8, a scale for each *", &[("all_close", 5.0), ("report", 14.0)]),
    ("compound", "MXFP4", &[("all_close", 5.0), ("report", 14.0)]),
    ("compound", "complex f32", &[("all_close", 4.0), ("report", 20.0)]),

    ("hard_data", "ReLU under ulp_error or abs", &[("report", 16.0)]),
    ("hard_data", "subnormal reference", &[("report", 16.0)]),
    ("hard_data", "ties at zero*", &[("all_close", 8.0), ("report", 16.0)]),
    ("hard_data", "u64 above 2^53", &[("report", 40.0)]),
    ("hard_data", "e4m3 by abs_rel", &[("all_close", 3.0)]),
    ("hard_data", "packed i4", &[("all_close", 2.0)]),
    ("hard_data", "ties on f64 bounds", &[("all_close", 16.0)]),
    ("hard_data", "NaN bounds under the mask", &[("all_close", 8.0)]),
    ("hard_data", "min_compared(1)", &[("all_close", 1.5)]),
    ("hard_data", "all fail, *", &[("report", 16.0)]),
    ("hard_data", "only the main rule saturates", &[("report", 16.0)]),
    ("hard_data", "Accumulator in chunks of 64", &[("report", 20.0)]),
    ("hard_data", "mismatches, 1 in 70", &[("mismatches", 20.0)]),
];

/// Looks limits up, and remembers which entries have served.
#[derive(Default)]
pub struct Limits {
    used: Vec<&'static Entry>,
}

impl Limits {
    pub fn of(&mut self, section: &str, input: &str, work: &str) -> Option<f64> {
        let matches = |pattern: &str| match pattern.split_once('*') {
            Some((start, end)) => input.starts_with(start) && input.ends_with(end),
            None => input == pattern,
        };
        let entry = ENTRIES
            .iter()
            .find(|entry| entry.0 == section && matches(entry.1))?;
        self.used.push(entry);
        let (_, limit) = entry.2.iter().find(|(name, _)| *name == work)?;
        Some(*limit)
    }

    /// An input that is renamed must not lose its target unnoticed.
    pub fn assert_all_used(&self) {
        for entry in ENTRIES {
            assert!(self.used.contains(&entry), "no input matches {entry:?}");
        }
    }
}
