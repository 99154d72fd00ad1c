//! The text of results, as an engineer reads it when a test fails.

mod error;
mod hint;
mod mismatch;
mod parse;
mod report;
mod statistics;
#[cfg(test)]
mod tests;
mod tolerance;

pub use parse::ParseError;

use core::fmt::{self, Display, Write};

/// Implements `Display` through a `describe` method, so that flush-to-zero cannot change the text.
macro_rules! describe {
    ($type:ty) => {
        impl core::fmt::Display for $type {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                $crate::simd::with_default_floats(|| self.describe(f))
            }
        }
    };
}
pub(crate) use describe;

/// An index, or coordinates where there are some.
fn place(index: u64, coordinates: Option<&[usize]>) -> impl Display {
    fmt::from_fn(move |f| match coordinates {
        Some(coordinates) => write!(f, "{coordinates:?}"),
        None => write!(f, "[{index}]"),
    })
}

/// The number of characters that `text` prints.
fn width(text: impl Display) -> usize {
    struct Counter(usize);

    impl Write for Counter {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0 += text.chars().count();
            Ok(())
        }
    }

    let mut counter = Counter(0);
    write!(counter, "{text}").map_or(0, |()| counter.0)
}

/// Text followed by spaces up to a width.
fn padded(text: impl Display, columns: usize) -> impl Display {
    let spaces = columns.saturating_sub(width(&text));
    fmt::from_fn(move |f| write!(f, "{text}{:spaces$}", ""))
}
