//! Groups: as many pairs as a word has bits.

use crate::tuning::{GROUP, Word};

/// A word with the lowest `count` bits set, or all of them.
#[inline]
pub(crate) fn low_bits(count: usize) -> Word {
    if count >= GROUP {
        Word::MAX
    } else {
        (1 << count) - 1
    }
}

/// The positions of the set bits, ascending.
#[inline]
pub(crate) fn set_bits(mut word: Word) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}
