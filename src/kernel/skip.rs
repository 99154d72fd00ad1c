//! The loop of every screen: skipping the leading pairs that one test passes.

use super::pairs::{Load, Loads, VectorOf};
use crate::simd::{Isa, Lane, Mask, Portable, Vector};
use crate::tuning::{GROUP, SPECIALISED_LOOPS};

/// A test that passes no pair that the rule fails.
pub(crate) trait Test: Copy {
    /// Whether [`skip`] is to count the zeros in `actual`.
    const COUNTS_ZEROS: bool = false;

    fn passes<V: Vector>(self, e: V, a: V) -> V::Mask;
}

/// The peaks of a report, which a screen must keep its pairs within. All but the steps are f64 bits.
#[derive(Clone, Copy)]
pub(crate) struct Peaks {
    pub abs: u64,
    pub rel: u64,
    pub steps: u64,
    /// `None` unless the report keeps it.
    pub ulp_error: Option<u64>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Skipped {
    pub pairs: usize,
    /// Right only for fewer than 2^32 pairs.
    pub zeros: u64,
}

/// Stops at a pair that `test` does not pass, or at the start of its group. It goes by whole groups,
/// and then takes what is left by vectors and by single pairs.
#[inline(always)]
pub(crate) fn skip<S: Isa, L: Lane, E: Load<L>, A: Load<L>>(
    isa: S,
    test: impl Test,
    expected: &[E::Code],
    actual: &[A::Code],
) -> Skipped {
    let (mut expected, mut actual) = (expected, actual);
    let (mut pairs, mut zeros) = (0, VectorOf::<L, S>::splat(isa, 0));
    let stopped = |pairs, zeros| Skipped { pairs, zeros };
    if const { SPECIALISED_LOOPS || VectorOf::<L, S>::LANES > 1 } {
        let (groups_e, tail_e) = expected.as_chunks::<GROUP>();
        let (groups_a, tail_a) = actual.as_chunks::<GROUP>();
        let mut groups = (groups_e, groups_a);
        while let ([e, later_e @ ..], [a, later_a @ ..]) = groups {
            let group = &Loads::<S, L, E, A>::new(isa, e, a);
            group.prefetch();
            if !all_pass(group, test, &mut zeros) {
                return stopped(pairs, zeros.total());
            }
            (groups, pairs) = ((later_e, later_a), pairs + GROUP);
        }
        let tail = &Loads::<S, L, E, A>::new(isa, tail_e, tail_a);
        if !all_pass(tail, test, &mut zeros) {
            return stopped(pairs, zeros.total());
        }
        let lanes = VectorOf::<L, S>::LANES;
        let whole = tail_e.len().min(tail_a.len()) / lanes * lanes;
        (expected, actual, pairs) = (&tail_e[whole..], &tail_a[whole..], pairs + whole);
    }
    let mut last_zeros = VectorOf::<L, Portable>::splat(Portable, 0);
    while let Some((e, later_e)) = expected.split_at_checked(1)
        && let Some((a, later_a)) = actual.split_at_checked(1)
        && let pair = &Loads::<_, L, E, A>::new(Portable, e, a)
        && all_pass(pair, test, &mut last_zeros)
    {
        (expected, actual, pairs) = (later_e, later_a, pairs + 1);
    }
    stopped(pairs, zeros.total() + last_zeros.total())
}

/// Counts the zeros only if all pass.
#[inline(always)]
fn all_pass<S: Isa, L: Lane, E: Load<L>, A: Load<L>, T: Test>(
    pairs: &Loads<S, L, E, A>,
    test: T,
    zeros: &mut VectorOf<L, S>,
) -> bool {
    let (mut all, mut counted) = (VectorOf::<L, S>::mask_from_bits(pairs.isa, !0), *zeros);
    pairs.each(
        #[inline(always)]
        |_, e, a| {
            all = all & test.passes(e, a);
            if T::COUNTS_ZEROS {
                counted = counted.count_where(a.is_zero());
            }
        },
    );
    if all.all() {
        *zeros = counted;
    }
    all.all()
}
