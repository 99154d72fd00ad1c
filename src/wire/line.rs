//! The binary form as one line of text.

use crate::outcome::{Defect, Error};
use core::fmt::{self, Display, Write};

/// What the digits of a [`line()`] follow.
pub const PREFIX: &str = "ULPCMP:";

/// Encoded bytes as [`PREFIX`] and two hex digits for each, without a line end. It links no number formatting.
#[must_use]
pub fn line(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |f| line_bytes(bytes).try_for_each(|byte| f.write_char(byte.into())))
}

/// The ASCII of a [`line()`], for firmware that does without `core::fmt`.
pub fn line_bytes(bytes: &[u8]) -> impl Iterator<Item = u8> {
    let digit = move |place: usize| {
        let nibble = bytes.get(place / 2)? >> (4 - place % 2 * 4) & 15;
        Some(nibble + if nibble < 10 { b'0' } else { b'a' - 10 })
    };
    PREFIX.bytes().chain((0..).map_while(digit))
}

/// The bytes of a [`line()`], which a log may have put between other text or noise. They still have to be decoded.
///
/// # Errors
///
/// The text has no prefix, or more than one; or `buffer` is too short, which [`MAX_BYTES`](super::MAX_BYTES) is
/// only for a line that is too long.
pub fn from_line(text: impl AsRef<[u8]>, buffer: &mut [u8]) -> Result<&[u8], Error> {
    fn after_prefix(text: &[u8]) -> Option<&[u8]> {
        (0..text.len()).find_map(|start| text.get(start..)?.strip_prefix(PREFIX.as_bytes()))
    }

    let rest = after_prefix(text.as_ref()).ok_or(Defect::Foreign)?;
    if after_prefix(rest).is_some() {
        return Err(Defect::Overlong.into());
    }
    let digit = |&digit: &u8| char::from(digit).to_digit(16);
    let byte = |[high, low]: &[u8; 2]| Some((digit(high)? << 4 | digit(low)?) as u8);
    let decoded = rest.as_chunks().0.iter().map_while(byte);
    let (required, found) = (decoded.clone().count(), buffer.len());
    if required > found.max(super::MAX_BYTES) {
        return Err(Defect::Overlong.into());
    }
    let bytes = buffer.get_mut(..required).ok_or(Error::WrongLength {
        what: "bytes of buffer",
        required,
        found,
    })?;
    core::iter::zip(&mut *bytes, decoded).for_each(|(slot, byte)| *slot = byte);
    Ok(bytes)
}
