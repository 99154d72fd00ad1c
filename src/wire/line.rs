//! The binary form as one line of text.

use crate::error::{Defect, Error};
use core::fmt::{self, Display, Write};

/// What the digits of a [`line()`] follow.
pub const PREFIX: &str = "ULPCMP:";

/// Encoded bytes as [`PREFIX`] and two hex digits for each, without a line end. It links no number formatting.
#[must_use]
pub fn line(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_str(PREFIX)?;
        let mut nibbles = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        nibbles.try_for_each(|nibble| {
            f.write_char(b"0123456789abcdef"[usize::from(nibble & 15)].into())
        })
    })
}

/// The bytes of a [`line()`], which a log may have put between other text. They still have to be decoded.
///
/// # Errors
///
/// The text has no prefix, or more than one; or `buffer` is too short, which [`MAX_BYTES`](super::MAX_BYTES) is
/// only for a line that is too long.
pub fn from_line<'b>(text: &str, buffer: &'b mut [u8]) -> Result<&'b [u8], Error> {
    let (_, rest) = text.split_once(PREFIX).ok_or(Defect::Foreign)?;
    if rest.contains(PREFIX) {
        return Err(Defect::Overlong.into());
    }
    let digits = || rest.chars().map_while(|digit| digit.to_digit(16));
    let (required, found) = (digits().count() / 2, buffer.len());
    let bytes = buffer
        .get_mut(..required)
        .ok_or(match required > super::MAX_BYTES {
            true => Defect::Overlong.into(),
            false => Error::WrongLength {
                what: "bytes of buffer",
                required,
                found,
            },
        })?;
    let pairs = digits().step_by(2).zip(digits().skip(1).step_by(2));
    for (byte, (high, low)) in bytes.iter_mut().zip(pairs) {
        *byte = (high << 4 | low) as u8;
    }
    Ok(bytes)
}
