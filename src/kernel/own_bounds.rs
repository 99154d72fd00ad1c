//! The absolute bounds that pairs may each have of their own.

use super::classify::opposite_zero;
use super::pairs::{Group, LanePairs, Loads, VectorOf, bits, keep_if};
use super::plan::{Plan, subtracts_exactly};
use crate::simd::{Cpu, Isa, Lane, Mask, PairSet, Vector, dispatch};
use crate::tuning::Word;

/// Keeps those of `open` whose bound is a NaN or has its sign set. As unsigned integers, they come after +∞.
pub(crate) fn keep_suspect<L: Lane>(cpu: Cpu, bounds: &[Group<L>], open: &mut PairSet) {
    let lanes = LanePairs::<L> {
        expected: bounds,
        actual: bounds,
    };
    dispatch!(cpu, |isa| keep_if!(lanes.filter(isa), open, |bound, _| {
        bound.uint_gt(bound.constant(L::INFINITY))
    }));
}

/// Takes out of `open` the pairs that their `bounds` surely pass, and returns those that they possibly do.
/// Each bound has been rounded toward zero.
pub(crate) fn drop_within<L: Lane>(
    cpu: Cpu,
    plan: &Plan,
    lanes: LanePairs<L>,
    bounds: &[Group<L>],
    open: &mut PairSet,
) -> PairSet {
    let mut possible = PairSet::EMPTY;
    dispatch!(cpu, |isa| {
        let sets = open.0.iter_mut().zip(&mut possible.0);
        for ((pairs, bounds), (open, possible)) in lanes.groups(isa).zip(bounds).zip(sets) {
            *possible = drop_from_group(plan, &pairs, bounds, open);
        }
    });
    possible
}

#[inline(always)]
fn drop_from_group<S: Isa, L: Lane>(
    plan: &Plan,
    pairs: &Loads<S, L>,
    bounds: &Group<L>,
    open: &mut Word,
) -> Word {
    macro_rules! beside_bounds {
        (|$difference:ident, $bound:ident| $test:expr) => {{
            let (mut word, mut bounds) = (0, VectorOf::<L, S>::arrays(bounds).iter());
            pairs.each(
                #[inline(always)]
                |offset, e, a| {
                    let Some(bound) = bounds.next() else { return };
                    let ($difference, $bound) =
                        ((a - e).abs(), VectorOf::<L, S>::load(pairs.isa, bound));
                    word |= $test.bits() << offset;
                },
            );
            word
        }};
    }

    // No bound rescues a zero of the wrong sign.
    let opposite_zeros = match plan.rounds_to_zero {
        Some(_) => *open & bits!(pairs, |e, a| opposite_zero(e, a)),
        None => 0,
    };
    *open &= !beside_bounds!(|difference, bound| difference.lt(bound)) | opposite_zeros;
    if *open == 0 {
        return 0;
    }
    // A true bound is short of the lane value after its rounded one, so a difference that rounds beyond
    // that value breaks it. The others are near.
    let near = *open
        & beside_bounds!(
            |difference, bound| !difference.int_gt(bound.abs().int_add(bound.constant(1)))
        );
    if near == 0 {
        return 0;
    }
    let exact = near & !opposite_zeros & bits!(pairs, |e, a| subtracts_exactly(e, a));
    *open &= !(exact & beside_bounds!(|difference, bound| difference.eq(bound)));
    near & !exact
}
