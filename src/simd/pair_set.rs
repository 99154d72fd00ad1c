//! Sets of a block's pairs, as one bit for each.

use crate::tuning::{BLOCK, GROUP, GROUPS, Word};
use core::ops::{BitAnd, BitOr, Sub};

/// Some pairs of a block, with a word for each group. `&`, `|` and `-` are the operations on sets.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PairSet(pub [Word; GROUPS]);

impl PairSet {
    pub const EMPTY: Self = Self([0; GROUPS]);

    /// Every pair of the first `groups` groups.
    #[inline]
    pub fn whole_groups(groups: usize) -> &'static Self {
        static SETS: [PairSet; GROUPS + 1] = {
            let (mut sets, mut groups) = ([PairSet::EMPTY; GROUPS + 1], 0);
            while groups < GROUPS {
                sets[groups + 1] = sets[groups];
                sets[groups + 1].0[groups] = Word::MAX;
                groups += 1;
            }
            sets
        };
        &SETS[groups.min(GROUPS)]
    }

    /// The first `count` pairs, or all.
    #[inline]
    pub fn first(count: usize) -> Self {
        let mut pairs = *Self::whole_groups(count / GROUP);
        // A needless store of one word would stall the next load of the whole set.
        if !count.is_multiple_of(GROUP)
            && let Some(word) = pairs.0.get_mut(count / GROUP)
        {
            *word = low_bits(count % GROUP);
        }
        pairs
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    pub fn len(&self) -> u64 {
        self.0
            .iter()
            .map(|word| word.count_ones())
            .sum::<u32>()
            .into()
    }

    /// The pairs' offsets from the start of their block, ascending.
    #[inline]
    pub fn offsets(&self) -> impl Iterator<Item = usize> {
        let groups = self.0.iter().enumerate();
        groups.flat_map(|(group, &word)| set_bits(word).map(move |bit| group * GROUP + bit))
    }

    #[inline]
    pub fn contains(&self, offset: usize) -> bool {
        self.0[offset % BLOCK / GROUP] >> (offset % GROUP) & 1 == 1
    }

    /// Adds the pair at `offset`, if it `is_in`.
    #[inline]
    pub fn insert_if(&mut self, offset: usize, is_in: bool) {
        self.0[offset % BLOCK / GROUP] |= Word::from(is_in) << (offset % GROUP);
    }

    /// Takes out all the pairs.
    #[inline(always)]
    pub fn take(&mut self) -> Self {
        core::mem::take(self)
    }

    /// The highest offset.
    #[inline]
    pub fn last(&self) -> Option<usize> {
        let (group, word) = self.0.iter().enumerate().rfind(|(_, word)| **word != 0)?;
        Some(group * GROUP + word.checked_ilog2()? as usize)
    }

    /// Takes out the lowest offset.
    #[inline]
    pub fn pop_first(&mut self) -> Option<usize> {
        let first = self.offsets().next()?;
        *self.0.get_mut(first / GROUP)? &= !(1 << (first % GROUP));
        Some(first)
    }

    /// Sets bit `start` plus each offset, with eight bits to a byte.
    pub fn write_to(&self, out: &mut [u8], start: usize) {
        for (group, &word) in self.0.iter().enumerate().filter(|(_, word)| **word != 0) {
            let bytes = (u128::from(word) << (start % 8)).to_le_bytes();
            let out = out.iter_mut().skip((start + group * GROUP) / 8);
            out.zip(bytes).for_each(|(out, byte)| *out |= byte);
        }
    }

    /// The pairs at whose offsets `keep` holds.
    #[inline]
    pub fn filter<E>(&self, mut keep: impl FnMut(usize) -> Result<bool, E>) -> Result<Self, E> {
        let mut kept = Self::EMPTY;
        for (group, (kept, &word)) in kept.0.iter_mut().zip(&self.0).enumerate() {
            for bit in set_bits(word) {
                *kept |= Word::from(keep(group * GROUP + bit)?) << bit;
            }
        }
        Ok(kept)
    }
}

/// A derived one would call `memcmp` for each block.
impl PartialEq for PairSet {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        ((*self - *other) | (*other - *self)).is_empty()
    }
}

macro_rules! operators {
    ($($trait:ident $name:ident |$left:ident, $right:ident| $word:expr;)*) => {$(
        impl $trait for PairSet {
            type Output = Self;

            #[inline(always)]
            fn $name(mut self, other: Self) -> Self {
                for (word, &$right) in self.0.iter_mut().zip(&other.0) {
                    let $left = *word;
                    *word = $word;
                }
                self
            }
        }
    )*};
}

operators! {
    BitAnd bitand |left, right| left & right;
    BitOr bitor |left, right| left | right;
    Sub sub |left, right| left & !right;
}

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
fn set_bits(mut word: Word) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}
