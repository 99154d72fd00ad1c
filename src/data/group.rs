//! Groups: as many pairs as a word has bits.

/// Whether the target is a microcontroller, where flash and stack count for more than the speed of rare cases.
pub(crate) const COMPACT: bool = Word::BITS < 32;

/// One bit for each pair of a group, least significant first.
#[cfg(not(all(target_os = "none", target_pointer_width = "32")))]
pub(crate) type Word = usize;
#[cfg(all(target_os = "none", target_pointer_width = "32"))]
pub(crate) type Word = u16;

/// The pairs in a group.
pub(crate) const GROUP: usize = Word::BITS as usize;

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
