//! Setting aside the pairs that the measuring and summing kernels cannot take.

use super::pairs::{Group, LanePairs, Loads, VectorOf, bits, keep_if, keep_unless};
use super::plan::NonFinite;
use crate::simd::{Cpu, Isa, Lane, PairSet, Vector, dispatch};
use crate::tuning::Word;

/// The pairs of a block with a NaN or an infinity.
pub(crate) struct NonFiniteCounts {
    pub pairs: u32,
    pub failed: PairSet,
    /// On the expected side, and on the actual side.
    pub nans: [u32; 2],
    pub infinities: [u32; 2],
    /// Zeros in `actual` opposite one of them.
    pub zeros: u32,
}

/// Takes the non-finite pairs out of `open`, and decides and counts them.
#[cfg_attr(ulpcmp_compact, inline(never))]
pub(crate) fn take_non_finite<L: Lane>(
    cpu: Cpu,
    rule: NonFinite,
    lanes: LanePairs<L>,
    open: &mut PairSet,
) -> NonFiniteCounts {
    dispatch!(cpu, |isa| take_non_finite_on(isa, rule, lanes, open))
}

#[inline(always)]
fn take_non_finite_on<S: Isa, L: Lane>(
    isa: S,
    rule: NonFinite,
    lanes: LanePairs<L>,
    open: &mut PairSet,
) -> NonFiniteCounts {
    let mut counts = NonFiniteCounts {
        pairs: 0,
        failed: PairSet::EMPTY,
        nans: [0; 2],
        infinities: [0; 2],
        zeros: 0,
    };
    let (mut equal_infinities, mut two_nans) = (0, 0);
    for ((pairs, open), failed) in lanes.groups(isa).zip(&mut open.0).zip(&mut counts.failed.0) {
        pairs.prefetch();
        let mut special = *open & !bits!(pairs, |e, a| e.finite_with(a));
        *open &= !special;
        counts.pairs += special.count_ones();
        // Matching pairs are the common kinds, and need one test each.
        if special != 0 {
            let equal = special & bits!(pairs, |e, a| e.eq(a));
            equal_infinities += equal.count_ones();
            special &= !equal;
        }
        if special != 0 && rule.nan_equal {
            let nans = special & bits!(pairs, |e, a| e.is_nan() & a.is_nan());
            two_nans += nans.count_ones();
            special &= !nans;
        }
        if special != 0 {
            *failed = special & !bits!(pairs, |e, a| rule.overflows_alike(e, a));
            counts.zeros += (special & bits!(pairs, |_, a| a.is_zero())).count_ones();
            let sides = [pairs.expected, pairs.actual].into_iter();
            for ((nans, infinities), side) in counts
                .nans
                .iter_mut()
                .zip(&mut counts.infinities)
                .zip(sides)
            {
                let side = Loads::<S, L> {
                    isa,
                    expected: side,
                    actual: side,
                };
                let nan = special & bits!(side, |value, _| value.is_nan());
                *nans += nan.count_ones();
                *infinities +=
                    (special & !nan & !bits!(side, |value, _| value.is_finite())).count_ones();
            }
        }
    }
    counts.nans = [counts.nans[0] + two_nans, counts.nans[1] + two_nans];
    counts.infinities = [
        counts.infinities[0] + equal_infinities,
        counts.infinities[1] + equal_infinities,
    ];
    counts
}

/// The finite pairs among `open` with a non-zero value whose size is outside `least..limit`, if there are any.
pub(crate) fn outside<L: Lane>(
    cpu: Cpu,
    lanes: LanePairs<L>,
    open: &PairSet,
    least: u64,
    limit: u64,
) -> Option<PairSet> {
    /// Negative where `value` is inside. Sizes order as their bits do, and signs combine faster than masks.
    #[inline(always)]
    fn margin<V: Vector>(value: V, least: u64, limit: u64) -> V {
        let (size, zero) = (value.abs(), value.constant(0));
        let is_tiny = size.int_sub(value.constant(least)) & zero.int_sub(size);
        size.int_sub(value.constant(limit)) & (is_tiny ^ value.constant(V::Lane::SIGN))
    }

    dispatch!(cpu, |isa| {
        let (mut sieve, mut extreme) = (lanes.sieve(isa), *open);
        let any = match least {
            0 => keep_unless!(sieve, &mut extreme, |e, a| e
                .constant(limit)
                .int_gt(e.abs().int_max(a.abs()))),
            _ => keep_unless!(sieve, &mut extreme, |e, a| (margin(e, least, limit)
                & margin(a, least, limit))
            .sign_is_set()),
        } && keep_if!(sieve, &mut extreme, |e, a| e.finite_with(a));
        any.then_some(extreme)
    })
}

/// Copies a block, with zeros on both sides of each pair that is not in `keep`. Returns how many are.
pub(crate) fn blank<L: Lane>(
    cpu: Cpu,
    lanes: LanePairs<L>,
    keep: &PairSet,
    expected: &mut [Group<L>],
    actual: &mut [Group<L>],
) -> u32 {
    dispatch!(cpu, |isa| {
        let mut kept = 0;
        for ((pairs, &keep), (expected, actual)) in lanes
            .groups(isa)
            .zip(&keep.0)
            .zip(expected.iter_mut().zip(actual))
        {
            pairs.prefetch();
            blank_group(&pairs, keep, expected, actual);
            kept += keep.count_ones();
        }
        kept
    })
}

#[inline(always)]
fn blank_group<S: Isa, L: Lane>(
    pairs: &Loads<S, L>,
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
