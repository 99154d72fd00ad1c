//! The passes over a block that the presets' screens share.

use super::preset::Block;
use crate::kernel::pairs::{Group, LanePairs, MaskOf, VectorOf, keep_unless};
use crate::kernel::skip::Test;
use crate::simd::{Cpu, Isa, Lane, Mask, PairSet, Vector, dispatch};
use core::iter::zip;

/// The pairs of a block that `test` does not pass.
#[inline(always)]
pub(super) fn left_by<L: Lane>(test: impl Test, block: &Block<L>) -> PairSet {
    left_among(*block.selected, test, block.cpu, block.lanes)
}

/// The pairs of `open` that `test` does not pass.
#[inline(always)]
pub(super) fn left_among<L: Lane>(
    mut open: PairSet,
    test: impl Test,
    cpu: Cpu,
    lanes: LanePairs<L>,
) -> PairSet {
    dispatch!(cpu, |isa| {
        keep_unless!(lanes.sieve(isa), &mut open, |e, a| test.passes(e, a));
        open
    })
}

/// A test of each pair with its entry in a third array.
pub(super) trait TestBeside<L: Lane>: Copy {
    fn passes<S: Isa>(
        self,
        e: VectorOf<L, S>,
        a: VectorOf<L, S>,
        third: VectorOf<L, S>,
    ) -> MaskOf<L, S>;
}

/// As [`left_among`], with a third array.
#[inline(always)]
pub(super) fn left_beside<L: Lane>(
    open: PairSet,
    test: impl TestBeside<L>,
    cpu: Cpu,
    lanes: LanePairs<L>,
    third: &[Group<L>],
) -> PairSet {
    #[inline(always)]
    fn on<S: Isa, L: Lane>(
        isa: S,
        mut open: PairSet,
        test: impl TestBeside<L>,
        lanes: LanePairs<L>,
        third: &[Group<L>],
    ) -> PairSet {
        for (word, (pairs, third)) in zip(&mut open.0, zip(lanes.groups(isa), third)) {
            if *word == 0 {
                continue;
            }
            pairs.prefetch();
            let (third, mut passed) = (VectorOf::<L, S>::arrays(third), 0);
            pairs.each(
                #[inline(always)]
                |offset, e, a| {
                    if let Some(third) = third.get(offset / VectorOf::<L, S>::LANES) {
                        passed |= test.passes::<S>(e, a, Vector::load(isa, third)).bits() << offset;
                    }
                },
            );
            *word &= !passed;
        }
        open
    }

    dispatch!(cpu, |isa| on(isa, open, test, lanes, third))
}
