//! Setting aside the pairs that the measuring and summing kernels cannot take.

use super::bound::NonFinite;
use super::classify::{finite, matching, overflows_alike};
use super::pairs::{Group, Lanes, Pairs, VectorOf, Words, bits};
use crate::data::Word;
use crate::simd::{Cpu, Isa, Lane, Vector, dispatch};

/// The NaNs and infinities of a block.
#[derive(Default)]
pub(crate) struct Census {
    /// The pairs with either.
    pub non_finite: Words,
    /// Those of them that fail.
    pub failed: Words,
    /// On the expected side, and on the actual side.
    pub nans: [u32; 2],
    pub infinities: [u32; 2],
    /// Zeros in `actual` opposite one of them.
    pub zeros: u32,
}

/// Takes the non-finite pairs out of `open`. With `COUNT`, it also counts their values by kind.
pub(crate) fn census<L: Lane, const COUNT: bool>(
    cpu: Cpu,
    rule: NonFinite,
    lanes: Lanes<L>,
    open: &mut Words,
) -> Census {
    let mut census = Census::default();
    let Census {
        non_finite,
        failed,
        nans,
        infinities,
        zeros,
    } = &mut census;
    dispatch!(cpu, |isa| {
        for ((pairs, open), (non_finite, failed)) in lanes
            .groups(isa)
            .zip(open)
            .zip(non_finite.iter_mut().zip(failed))
        {
            pairs.prefetch();
            let special = *open & !finite(&pairs);
            if special == 0 {
                continue;
            }
            (*open, *non_finite) = (*open & !special, special);
            *failed = special & !matching(rule, &pairs);
            if *failed != 0 {
                *failed &= !overflows_alike(rule, &pairs);
                if COUNT {
                    *zeros += (*failed & bits!(pairs, |_, a| a.is_zero())).count_ones();
                }
            }
            if COUNT {
                nans[0] += (special & bits!(pairs, |e, _| e.is_nan())).count_ones();
                nans[1] += (special & bits!(pairs, |_, a| a.is_nan())).count_ones();
                infinities[0] += (special
                    & bits!(pairs, |e, _| e.abs().eq(e.constant(L::INFINITY))))
                .count_ones();
                infinities[1] += (special
                    & bits!(pairs, |_, a| a.abs().eq(a.constant(L::INFINITY))))
                .count_ones();
            }
        }
    });
    census
}

/// The finite pairs among `open` with a non-zero value whose size is outside `least..limit`.
pub(crate) fn outside<L: Lane>(
    cpu: Cpu,
    lanes: Lanes<L>,
    open: &Words,
    least: u64,
    limit: u64,
) -> Words {
    #[inline(always)]
    fn inside<V: Vector>(value: V, least: u64, limit: u64) -> V::Mask {
        value.abs().lt(value.constant(limit))
            & (value.constant(least).le(value.abs()) | value.is_zero())
    }

    let mut words = *open;
    dispatch!(cpu, |isa| {
        for (pairs, word) in lanes.groups(isa).zip(&mut words) {
            *word &= !bits!(pairs, |e, a| inside(e, least, limit)
                & inside(a, least, limit));
            if *word != 0 {
                *word &= finite(&pairs);
            }
        }
    });
    words
}

/// Copies a block, with zeros on both sides of each pair that is not in `keep`.
pub(crate) fn blank<L: Lane>(
    cpu: Cpu,
    lanes: Lanes<L>,
    keep: &Words,
    expected: &mut [Group<L>],
    actual: &mut [Group<L>],
) {
    dispatch!(cpu, |isa| {
        for ((pairs, &keep), (expected, actual)) in lanes
            .groups(isa)
            .zip(keep)
            .zip(expected.iter_mut().zip(actual))
        {
            blank_group(&pairs, keep, expected, actual);
        }
    });
}

#[inline(always)]
fn blank_group<S: Isa, L: Lane>(
    pairs: &Pairs<S, L>,
    keep: Word,
    expected: &mut Group<L>,
    actual: &mut Group<L>,
) {
    let mut outputs = VectorOf::<L, S>::arrays_mut(expected)
        .iter_mut()
        .zip(VectorOf::<L, S>::arrays_mut(actual));
    pairs.each(
        #[inline(always)]
        |offset, e, a| {
            let Some((expected, actual)) = outputs.next() else {
                return;
            };
            let (keep, zero) = (
                VectorOf::<L, S>::mask_from_bits(pairs.isa, keep >> offset),
                e.constant(0),
            );
            *expected = VectorOf::<L, S>::select(keep, e, zero).to_array();
            *actual = VectorOf::<L, S>::select(keep, a, zero).to_array();
        },
    );
}
