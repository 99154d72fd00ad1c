//! Sets of a block's pairs, as one bit for each.

use crate::data::{GROUP, Word};
pub(crate) use crate::tuning::{BLOCK, GROUPS};

pub(crate) type Words = [Word; GROUPS];

pub(crate) const NONE: Words = [0; GROUPS];

/// Every pair of the first `groups` groups.
#[inline]
pub(crate) fn whole_groups(groups: usize) -> &'static Words {
    static ONES_THEN_ZEROS: [Words; 2] = [[Word::MAX; GROUPS], NONE];
    let words = ONES_THEN_ZEROS.as_flattened().get(GROUPS - groups..);
    words
        .and_then(<[Word]>::first_chunk)
        .unwrap_or(&ONES_THEN_ZEROS[0])
}

#[inline(always)]
fn combine(left: &Words, right: &Words, operation: impl Fn(Word, Word) -> Word) -> Words {
    let mut words = *left;
    for (word, &right) in words.iter_mut().zip(right) {
        *word = operation(*word, right);
    }
    words
}

#[inline(always)]
pub(crate) fn both(left: &Words, right: &Words) -> Words {
    combine(left, right, |left, right| left & right)
}

#[inline(always)]
pub(crate) fn either(left: &Words, right: &Words) -> Words {
    combine(left, right, |left, right| left | right)
}

#[inline(always)]
pub(crate) fn without(left: &Words, right: &Words) -> Words {
    combine(left, right, |left, right| left & !right)
}

#[inline(always)]
pub(crate) fn any(words: &Words) -> bool {
    words.iter().fold(0, |any, word| any | word) != 0
}

#[inline(always)]
pub(crate) fn count(words: &Words) -> u64 {
    words
        .iter()
        .map(|word| word.count_ones())
        .sum::<u32>()
        .into()
}

/// The offsets of the set bits, ascending.
#[inline]
pub(crate) fn offsets(words: &Words) -> impl Iterator<Item = usize> {
    let (mut group, mut word) = (0, words[0]);
    core::iter::from_fn(move || {
        while word == 0 {
            group += 1;
            word = *words.get(group)?;
        }
        let bit = word.trailing_zeros() as usize;
        word &= word - 1;
        Some(group * GROUP + bit)
    })
}
