//! The second stage of a verdict: sorting pairs into passing, failing and too close to call.

use super::pairs::{Group, LanePairs, Pairs, Sieve, VectorOf, bits, keep_if, keep_unless};
use super::plan::{Plan, Slope, subtracts_exactly};
use super::screen::Test;
use crate::data::PairSet;
use crate::simd::{Cpu, Isa, Lane, Mask, Vector, dispatch};
use crate::tuning::Word;
use crate::tuning::{KERNELS_DECIDE_FAILURES, SPECIALISED_LOOPS};

/// The pairs of a block that did not surely pass. The two sets are disjoint.
pub(crate) struct Verdicts {
    pub failed: PairSet,
    pub unsure: PairSet,
}

/// Sorts the `open` pairs, whose lanes must hold their values exactly. `None` if all surely pass.
pub(crate) fn classify<L: Lane>(
    cpu: Cpu,
    plan: &Plan,
    lanes: LanePairs<L>,
    open: &PairSet,
) -> Option<Verdicts> {
    dispatch!(cpu, |isa| classify_on(plan, &mut lanes.sieve(isa), *open))
}

#[inline(always)]
fn classify_on<S: Isa, L: Lane>(
    plan: &Plan,
    sieve: &mut Sieve<S, L>,
    mut open: PairSet,
) -> Option<Verdicts> {
    let mut wrong_zeros = None;
    if let Some(tiny) = plan.rounds_to_zero {
        let mut wrong = open;
        if keep_if!(sieve, &mut wrong, |e, a| opposite_zero(e, a)
            & e.abs().le(e.constant(tiny)))
        {
            open = open - wrong;
            wrong_zeros = Some(wrong);
        }
    }
    if !drop_passing(plan, sieve, &mut open) {
        return wrong_zeros.map(|failed| Verdicts {
            failed,
            unsure: PairSet::EMPTY,
        });
    }
    let mut failed = wrong_zeros.unwrap_or(PairSet::EMPTY);
    if !KERNELS_DECIDE_FAILURES {
        return Some(Verdicts {
            failed,
            unsure: open,
        });
    }
    let mut broken = open;
    keep_broken(plan, sieve, &mut broken);
    failed = failed | broken;
    open = open - broken;

    let mut special = open;
    if !open.is_empty() && keep_unless!(sieve, &mut special, |e, a| e.finite_with(a)) {
        open = open - special;
        keep_unless!(sieve, &mut special, |e, a| plan
            .non_finite
            .overflows_alike(e, a));
        failed = failed | special;
    }
    Some(Verdicts {
        failed,
        unsure: open,
    })
}

#[inline(always)]
fn opposite_zero<V: Vector>(e: V, a: V) -> V::Mask {
    a.is_zero() & (e ^ a).sign_is_set()
}

/// Runs `$body` for each slope. A symmetric one is two: one scaled by |e|, and one by |a|.
macro_rules! for_each_slope {
    ($plan:expr, $sieve:expr, |$slope:ident| $body:block) => {
        for slope in &$plan.slopes {
            let Some($slope) = slope else { continue };
            for _ in 0..1 + u8::from($plan.symmetric) {
                $body
                if $plan.symmetric {
                    $sieve.flip();
                }
            }
        }
    };
}

/// Takes out what one test after another surely passes, and says whether any pair is left.
#[inline(always)]
fn drop_passing<S: Isa, L: Lane>(plan: &Plan, sieve: &mut Sieve<S, L>, open: &mut PairSet) -> bool {
    macro_rules! pass {
        (|$e:ident, $a:ident| $test:expr) => {
            if !keep_unless!(sieve, open, |$e, $a| $test) {
                return false;
            }
        };
    }
    let (grid, nan_equal) = (plan.grid, plan.non_finite.nan_equal);
    // A slope is the commonest bound. Its loop also passes matching infinities and NaNs, which spares
    // them a loop of their own.
    for_each_slope!(plan, sieve, |slope| {
        let line = slope.below;
        if nan_equal && SPECIALISED_LOOPS {
            // The bits that two quiet NaNs share make a NaN, and those of other values do not.
            pass!(|e, a| line.passes(e, a) | e.eq(a) | (e & a).is_nan());
        } else {
            pass!(|e, a| line.passes(e, a) | e.eq(a));
        }
    });
    if let Some(most) = plan.steps {
        pass!(
            |e, a| !grid.steps(grid.is_native, e, a).uint_gt(e.constant(most)) & e.finite_with(a)
        );
    }
    if let Some(limit) = plan.abs {
        pass!(|e, a| limit.surely_holds((a - e).abs(), subtracts_exactly(e, a)));
    }
    if let Some(limit) = plan.ulp_error {
        pass!(|e, a| limit.surely_holds(grid.in_ulps((a - e).abs(), e), subtracts_exactly(e, a)));
    }
    if nan_equal || !plan.has_slope() {
        pass!(|e, a| plan.non_finite.matches(e, a));
    }
    if !KERNELS_DECIDE_FAILURES {
        return true;
    }
    if let Some(limit) = plan.both_below {
        pass!(|e, a| e.abs().lt(e.constant(limit.up)) & a.abs().lt(e.constant(limit.up)));
    }
    if plan.flush_subnormals {
        pass!(|e, a| (e.is_zero() | a.is_zero()) & (a - e).abs().lt(e.constant(grid.least_normal)));
    }
    for_each_slope!(plan, sieve, |slope| {
        if let Some(rate) = slope.exact_rate {
            pass!(|e, a| Slope::touches(rate, e, a));
        }
    });
    true
}

/// Keeps the pairs that break every bound that lanes only estimate. The others were decided exactly.
/// Of a difference that is not finite, if only by overflow, lanes can tell nothing.
#[inline(always)]
fn keep_broken<S: Isa, L: Lane>(plan: &Plan, sieve: &mut Sieve<S, L>, open: &mut PairSet) {
    for_each_slope!(plan, sieve, |slope| {
        let slope = *slope;
        keep_if!(sieve, open, |e, a| slope.surely_broken(e, a)
            & (a - e).is_finite());
    });
    if !plan.has_slope() {
        keep_if!(sieve, open, |e, a| (a - e).is_finite());
    }
    if let Some(limit) = plan.abs {
        keep_if!(sieve, open, |e, a| limit
            .surely_broken((a - e).abs(), subtracts_exactly(e, a)));
    }
    if let Some(limit) = plan.ulp_error {
        let grid = plan.grid;
        keep_if!(sieve, open, |e, a| limit.surely_broken(
            grid.in_ulps((a - e).abs(), e),
            subtracts_exactly(e, a)
        ));
    }
}

/// Gives the failed and unsure pairs one more way to pass: their own absolute `bounds`.
/// Each of those is the lane value nearest to the true bound, and is the true bound if `exact`.
pub(crate) fn apply_bounds<L: Lane>(
    cpu: Cpu,
    plan: &Plan,
    lanes: LanePairs<L>,
    (bounds, exact): (&[Group<L>], bool),
    verdicts: &mut Verdicts,
) {
    let (mut holds, mut possible) = (PairSet::EMPTY, PairSet::EMPTY);
    dispatch!(cpu, |isa| {
        for ((pairs, bounds), (holds, possible)) in lanes
            .groups(isa)
            .zip(bounds)
            .zip(holds.0.iter_mut().zip(&mut possible.0))
        {
            (*holds, *possible) = within_bounds(plan, &pairs, bounds, exact);
        }
    });
    let reopened = verdicts.failed & possible;
    verdicts.unsure = (verdicts.unsure | reopened) - holds;
    verdicts.failed = verdicts.failed - possible;
}

/// Where the bound surely decides a pass, and where it possibly does.
#[inline(always)]
fn within_bounds<S: Isa, L: Lane>(
    plan: &Plan,
    pairs: &Pairs<S, L>,
    bounds: &Group<L>,
    exact: bool,
) -> (Word, Word) {
    let (mut below, mut on) = (0, 0);
    let mut bounds = VectorOf::<L, S>::arrays(bounds).iter();
    pairs.each(
        #[inline(always)]
        |offset, e, a| {
            let Some(bound) = bounds.next() else { return };
            let (difference, bound) = ((a - e).abs(), Vector::load(pairs.isa, bound));
            below |= difference.lt(bound).bits() << offset;
            on |= difference.eq(bound).bits() << offset;
        },
    );
    let mut holds = below;
    if exact && on != 0 {
        holds |= on & bits!(pairs, |e, a| subtracts_exactly(e, a));
    }
    // No bound rescues a zero of the wrong sign.
    if plan.rounds_to_zero.is_some() {
        holds &= !bits!(pairs, |e, a| opposite_zero(e, a));
    }
    (holds, below | on)
}
