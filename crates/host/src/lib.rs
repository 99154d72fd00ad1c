//! What the command and the Python package share: options as values, a result that joins the report
//! with the gates, and its text and JSON. The API serves those two alone, and may change.

pub mod json;

mod outcome;
mod pairs;
mod rules;
mod stream;

pub use outcome::{Findings, GateVerdict, Outcome, Status, Verdict};
pub use pairs::{Array, Bounds, Factors, Pairs, Scaling, Subject};
pub use rules::{GATES, Limit, Rules, parse_form};
pub use stream::Stream;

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
