//! What `assert_close!` takes, and what it says. Run it with and without features, since a failure
//! is explained from a copy on the heap only where there is one.

mod compound;
mod containers;
mod findings;
mod inference;
#[cfg(feature = "ndarray")]
mod ndarrays;
mod syntax;

use std::panic::{AssertUnwindSafe, catch_unwind};
use ulpcmp::{Comparison, Input, Item, PairsWith};

fn panic_text(work: impl FnOnce()) -> String {
    let payload = catch_unwind(AssertUnwindSafe(work)).expect_err("the assertion passed");
    *payload.downcast().unwrap()
}

/// The text with which `assert_close!` fails on these arguments.
macro_rules! failure {
    ($($argument:tt)*) => {
        crate::panic_text(|| ulpcmp::assert_close!($($argument)*))
    };
}
use failure;

#[track_caller]
fn assert_says(text: String, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// The text must have the report that these two arrays get, around the lines of any diagnosis.
#[track_caller]
fn assert_reports<E: Item, A: PairsWith<E>>(
    text: String,
    expected: &impl Input<E>,
    actual: &impl Input<A>,
) {
    let report = Comparison::new(expected, actual).report().unwrap();
    let labels = ["  error ", "  found ", "  cause "];
    let is_of_report = |line: &&str| !labels.iter().any(|label| line.starts_with(label));
    let text = Vec::from_iter(text.lines().filter(is_of_report)).join("\n");
    assert_says(text, &format!("assert_close! failed\n{report}"));
}
