//! What the command and the Python package share: rules, arrays with their scales, a verdict with its findings,
//! and a run of many verdicts, as text and as JSON. The API serves those two alone, and may change.

pub mod json;

mod arrays;
mod following;
mod margin;
mod names;
mod options;
mod origin;
mod run;
mod swizzle;
mod table;
mod verdict;

pub use arrays::{Array, Arrays, Bounds, Factors, Scaling, Stream, Subject};
pub use margin::margin;
pub use names::Names;
pub use options::{GATES, MOST_AXES, Modifier, Rule, budget, parse_form};
pub use run::{Order, Row, Run};
pub use swizzle::unswizzle;
pub use table::table;
pub use verdict::{Compared, Findings, Status, Verdict, worst_place};

use std::fmt::{self, Display, Write};

/// A user's text with its control characters spelt out, so that it cannot forge a line or drive a terminal.
pub fn printable(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|letter| {
            // Line separators, changes of direction, and what XML forbids.
            let is_hidden = matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}');
            match letter.is_control() || is_hidden {
                true => write!(f, "{}", letter.escape_default()),
                false => f.write_char(letter),
            }
        })
    })
}
