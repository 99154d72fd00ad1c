//! Setting aside the pairs that the measuring and summing kernels cannot take.

use super::pairs::{Group, LanePairs, Loads, VectorOf, bits, keep_if, keep_unless};
use super::plan::{Bracket, NonFinite};
use super::skip::{Test, skip};
use crate::format::F64Bits;
use crate::simd::{Cpu, Isa, Lane, PairSet, Vector, dispatch};
use crate::tuning::Word;

/// The pairs of a block with a NaN or an infinity.
#[derive(Default)]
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
    let mut counts = NonFiniteCounts::default();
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
            for (side, codes) in [pairs.expected, pairs.actual].into_iter().enumerate() {
                let values = Loads::<S, L>::new(isa, codes, codes);
                let nan = special & bits!(values, |value, _| value.is_nan());
                let infinite = special & !nan & !bits!(values, |value, _| value.is_finite());
                counts.nans[side % 2] += nan.count_ones();
                counts.infinities[side % 2] += infinite.count_ones();
            }
        }
    }
    counts.nans = counts.nans.map(|count| count + two_nans);
    counts.infinities = counts.infinities.map(|count| count + equal_infinities);
    counts
}

/// A mask by value. It leaves out the pairs that are both below a negative limit, and those whose |e| is huge.
#[derive(Clone, Copy)]
pub(crate) struct ByValue {
    below: u64,
    huge: u64,
}

impl ByValue {
    pub fn new<L: Lane>(below: Option<F64Bits>, huge: Option<F64Bits>) -> Self {
        // No lane lies between a limit and the end of its bracket. And none is below a NaN, or as large as one.
        let size = |limit: F64Bits| Bracket::new::<L>(F64Bits::new(limit.get().abs()));
        Self {
            below: below
                .and_then(size)
                .map_or(L::ALL_ONES, |size| size.down | L::SIGN),
            huge: huge
                .and_then(size)
                .map_or(L::ALL_ONES, |size| size.up.get()),
        }
    }

    #[inline(always)]
    fn leaves_out<V: Vector>(self, e: V, a: V) -> V::Mask {
        let below = e.constant(self.below);
        (e.lt(below) & a.lt(below)) | e.constant(self.huge).le(e.abs())
    }

    pub fn drop_from<L: Lane>(self, cpu: Cpu, lanes: LanePairs<L>, open: &mut PairSet) {
        dispatch!(cpu, |isa| keep_unless!(lanes.filter(isa), open, |e, a| {
            self.leaves_out(e, a)
        }));
    }

    /// The leading pairs, by whole groups, that it leaves out or, if `KEEPS`, that it keeps.
    pub fn leading<L: Lane, const KEEPS: bool>(self, cpu: Cpu, lanes: LanePairs<L>) -> usize {
        #[derive(Clone, Copy)]
        struct Alike<const KEEPS: bool>(ByValue);

        impl<const KEEPS: bool> Test for Alike<KEEPS> {
            #[inline(always)]
            fn passes<V: Vector>(self, e: V, a: V) -> V::Mask {
                if KEEPS {
                    !self.0.leaves_out(e, a)
                } else {
                    self.0.leaves_out(e, a)
                }
            }
        }

        let (expected, actual) = (lanes.expected.as_flattened(), lanes.actual.as_flattened());
        dispatch!(cpu, |isa| skip::<_, L, L, L>(
            isa,
            Alike::<KEEPS>(self),
            expected,
            actual
        )
        .pairs)
    }
}

/// Those of `open` whose `e` is NaN.
pub(crate) fn find_nans<L: Lane>(cpu: Cpu, lanes: LanePairs<L>, open: &PairSet) -> PairSet {
    let mut found = *open;
    dispatch!(cpu, |isa| keep_if!(
        lanes.filter(isa),
        &mut found,
        |e, _| e.is_nan()
    ));
    found
}

/// Where a lane has these very bits.
#[inline(always)]
pub(super) fn is<V: Vector>(lanes: V, bits: u64) -> V::Mask {
    !(lanes ^ lanes.constant(bits)).uint_gt(lanes.constant(0))
}

/// Those of `open` whose lanes have these `bits`.
pub(crate) fn find_bits<L: Lane>(
    cpu: Cpu,
    lanes: &[Group<L>],
    bits: u64,
    open: &PairSet,
) -> PairSet {
    let (expected, actual, mut found) = (lanes, lanes, *open);
    let lanes = LanePairs::<L> { expected, actual };
    dispatch!(cpu, |isa| keep_if!(
        lanes.filter(isa),
        &mut found,
        |e, _| is(e, bits)
    ));
    found
}

/// The finite pairs among `open` with a non-zero value whose size is outside `least..limit`.
pub(crate) fn outside<L: Lane>(
    cpu: Cpu,
    lanes: LanePairs<L>,
    open: &PairSet,
    least: u64,
    limit: u64,
) -> PairSet {
    /// Negative where `value` is inside. Sizes order as their bits do, and signs combine faster than masks.
    #[inline(always)]
    fn margin<V: Vector>(value: V, least: u64, limit: u64) -> V {
        let (size, zero) = (value.abs(), value.constant(0));
        let is_tiny = size.int_sub(value.constant(least)) & zero.int_sub(size);
        size.int_sub(value.constant(limit)) & (is_tiny ^ value.constant(V::Lane::SIGN))
    }

    dispatch!(cpu, |isa| {
        let (mut filter, mut extreme) = (lanes.filter(isa), *open);
        let any = match least {
            0 => keep_unless!(filter, &mut extreme, |e, a| e
                .constant(limit)
                .int_gt(e.abs().int_max(a.abs()))),
            _ => keep_unless!(filter, &mut extreme, |e, a| (margin(e, least, limit)
                & margin(a, least, limit))
            .sign_is_set()),
        };
        if any {
            keep_if!(filter, &mut extreme, |e, a| e.finite_with(a));
        }
        extreme
    })
}

/// Copies a block, with zeros on both sides of each pair that is not in `keep`.
pub(crate) fn blank<L: Lane>(
    cpu: Cpu,
    lanes: LanePairs<L>,
    keep: &PairSet,
    expected: &mut [Group<L>],
    actual: &mut [Group<L>],
) {
    dispatch!(cpu, |isa| {
        let copies = expected.iter_mut().zip(actual);
        for ((pairs, &keep), (expected, actual)) in lanes.groups(isa).zip(&keep.0).zip(copies) {
            pairs.prefetch();
            blank_group(&pairs, keep, expected, actual);
        }
    });
}

#[inline(always)]
fn blank_group<S: Isa, L: Lane>(
    pairs: &Loads<S, L>,
    keep: Word,
    expected: &mut Group<L>,
    actual: &mut Group<L>,
) {
    let expected = VectorOf::<L, S>::arrays_mut(expected).iter_mut();
    let mut outputs = expected.zip(VectorOf::<L, S>::arrays_mut(actual));
    pairs.each(
        #[inline(always)]
        |offset, e, a| {
            let Some((expected, actual)) = outputs.next() else {
                return;
            };
            let keep = VectorOf::<L, S>::mask_from_bits(pairs.isa, keep >> offset);
            let zero = e.constant(0);
            *expected = VectorOf::<L, S>::select(keep, e, zero).to_array();
            *actual = VectorOf::<L, S>::select(keep, a, zero).to_array();
        },
    );
}
