//! Selecting pairs, a group at a time.

use super::SliceIndices;
use crate::outcome::Error;
use crate::tuning::{GROUP, Word};
use core::iter::zip;

/// Fills words from a mask, from the given pair on.
type Read = fn(&Selection, usize, &mut [Word]);

/// A caller's choice of the pairs to compare.
#[derive(Clone, Copy)]
pub(crate) struct Selection<'a> {
    bytes: &'a [u8],
    packed: bool,
    /// A pointer, so that a program without masks links no reader.
    read: Read,
    /// The entries that count, if not all.
    slice: Option<&'a SliceIndices>,
    /// The position of its first entry.
    pub first: usize,
}

impl<'a> Selection<'a> {
    /// Eight pairs to a byte, least significant bit first.
    pub fn packed(bytes: &'a [u8]) -> Self {
        Self {
            packed: true,
            ..Self::unpacked(bytes, read_packed)
        }
    }

    /// A byte of 0 or 1 for each pair.
    pub fn unpacked(bytes: &'a [u8], read: Read) -> Self {
        Self {
            bytes,
            packed: false,
            read,
            slice: None,
            first: 0,
        }
    }

    /// The part of a valid mask that covers a slice.
    pub fn of_slice(self, slice: &'a SliceIndices) -> Self {
        Self {
            slice: Some(slice),
            read: read_slice,
            ..self
        }
    }

    pub fn validate(&self, len: usize) -> Result<(), Error> {
        match self.packed {
            _ if self.slice.is_some() => Ok(()),
            true => Error::require_len("mask bytes", len.div_ceil(8), self.bytes.len()),
            false => Error::require_len("mask entries", len, self.bytes.len()),
        }
    }

    pub fn selects(&self, position: usize) -> bool {
        self.word(position) & 1 == 1
    }

    /// The bits of a group from pair `start` on.
    pub fn word(&self, start: usize) -> Word {
        let words = &mut [0];
        self.read(start, words);
        words[0]
    }

    /// Fills `words` with the bits from pair `start` on. Bits past the last pair are arbitrary.
    pub fn read(&self, start: usize, words: &mut [Word]) {
        (self.read)(self, start - self.first, words);
    }
}

/// Reads one entry at a time.
fn read_slice(mask: &Selection, start: usize, words: &mut [Word]) {
    let selects = |position| {
        let index = (mask.slice).map_or(position, |slice| slice.locate(position).0);
        let (byte, bit) = match mask.packed {
            true => (index / 8, index % 8),
            false => (index, 0),
        };
        mask.bytes.get(byte).is_none_or(|byte| byte >> bit & 1 == 1)
    };
    for (group, word) in words.iter_mut().enumerate() {
        *word = (0..GROUP)
            .map(|offset| Word::from(selects(start + group * GROUP + offset)) << offset)
            .sum();
    }
}

/// The `N` bytes from `start`. Any that are missing are `selecting`, so that a bug hides no pair.
#[inline]
fn padded<const N: usize>(bytes: &[u8], start: usize, selecting: u8) -> [u8; N] {
    let rest = bytes.get(start..).unwrap_or_default();
    rest.first_chunk().copied().unwrap_or_else(|| {
        let mut chunk = [selecting; N];
        super::copy(&mut chunk, rest);
        chunk
    })
}

fn read_packed(&Selection { bytes, .. }: &Selection, start: usize, words: &mut [Word]) {
    let whole = bytes.get(start / 8..).unwrap_or_default().as_chunks().0;
    if start.is_multiple_of(8) && whole.len() >= words.len() {
        zip(words, whole).for_each(|(word, &chunk)| *word = Word::from_le_bytes(chunk));
        return;
    }
    for (group, word) in words.iter_mut().enumerate() {
        let chunk = padded(bytes, (start + group * GROUP) / 8, u8::MAX);
        *word = (u128::from_le_bytes(chunk) >> (start % 8)) as Word;
    }
}

/// A [`Read`] for a byte to each pair, given a way to `pack` a group of them.
#[inline]
pub(crate) fn read_unpacked(
    &Selection { bytes, .. }: &Selection,
    start: usize,
    words: &mut [Word],
    pack: impl Fn(&[u8; GROUP]) -> Word,
) {
    let (whole, rest) = bytes.get(start..).unwrap_or_default().as_chunks();
    let mut whole = whole.iter();
    for word in words {
        *word = whole
            .next()
            .map_or_else(|| pack(&padded(rest, 0, 1)), &pack);
    }
}
