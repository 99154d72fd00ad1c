//! The second stage of a verdict: sorting pairs into passing, failing and too close to call.

use super::pairs::{Filter, LanePairs, keep_if, keep_unless};
use super::plan::{Plan, Slope};
use crate::simd::{Cpu, Isa, Lane, PairSet, Vector, dispatch};
use crate::tuning::SPECIALISED_LOOPS;

/// The pairs of a block that did not surely pass. The two sets are disjoint.
#[derive(Default)]
pub(crate) struct Verdicts {
    pub failed: PairSet,
    pub unsure: PairSet,
}

/// Sorts the `open` pairs, whose lanes must hold their values exactly.
pub(crate) fn classify<L: Lane>(
    cpu: Cpu,
    plan: &Plan,
    lanes: LanePairs<L>,
    open: &PairSet,
) -> Verdicts {
    dispatch!(cpu, |isa| classify_on(plan, &mut lanes.filter(isa), *open))
}

#[inline(always)]
fn classify_on<S: Isa, L: Lane>(
    plan: &Plan,
    filter: &mut Filter<S, L>,
    mut open: PairSet,
) -> Verdicts {
    let mut failed = PairSet::EMPTY;
    if let Some(tiny) = plan.rounds_to_zero {
        failed = open;
        keep_if!(filter, &mut failed, |e, a| opposite_zero(e, a)
            & e.abs().le(e.constant(tiny)));
        open = open - failed;
    }
    if drop_exactly_passing(plan, filter, &mut open) && drop_surely_passing(plan, filter, &mut open)
    {
        let mut broken = open;
        keep_broken(plan, filter, &mut broken);
        (failed, open) = (failed | broken, open - broken);
        if !open.is_empty() {
            failed = failed | take_rare(plan, filter, &mut open);
        }
    }
    Verdicts {
        failed,
        unsure: open,
    }
}

/// Runs `$body` for each slope. A symmetric one is two: one scaled by |e|, and one by |a|.
macro_rules! for_each_slope {
    ($plan:expr, $filter:expr, |$slope:ident| $body:block) => {
        for slope in &$plan.slopes {
            let Some($slope) = slope else { continue };
            for _ in 0..1 + u8::from($plan.symmetric) {
                $body
                if $plan.symmetric {
                    $filter.flip();
                }
            }
        }
    };
}

/// Takes out the pairs that are equal, tie on the base of `abs_rel`, or are not finite.
/// Returns those that fail.
#[inline(always)]
fn take_rare<S: Isa, L: Lane>(
    plan: &Plan,
    filter: &mut Filter<S, L>,
    open: &mut PairSet,
) -> PairSet {
    if !keep_unless!(filter, open, |e, a| plan.non_finite.matches(e, a)) {
        return PairSet::EMPTY;
    }
    if let Some(Slope {
        base: Some(base), ..
    }) = plan.slopes[0]
    {
        keep_unless!(filter, open, |e, a| base.surely_holds((a - e).abs(), e, a));
    }
    let mut special = *open;
    if keep_unless!(filter, &mut special, |e, a| e.finite_with(a)) {
        *open = *open - special;
        keep_unless!(filter, &mut special, |e, a| plan
            .non_finite
            .overflows_alike(e, a));
    }
    special
}

#[inline(always)]
pub(super) fn opposite_zero<V: Vector>(e: V, a: V) -> V::Mask {
    a.is_zero() & (e ^ a).sign_is_set()
}

/// Takes what a test passes out of `$open`, and returns `false` if no pair is left.
macro_rules! pass {
    ($filter:expr, $open:expr, |$e:ident, $a:ident| $test:expr) => {
        if !keep_unless!($filter, $open, |$e, $a| $test) {
            return false;
        }
    };
}

/// Takes out what passes the bounds that lanes decide exactly, and says whether any pair may be left.
#[inline(always)]
fn drop_exactly_passing<S: Isa, L: Lane>(
    plan: &Plan,
    filter: &mut Filter<S, L>,
    open: &mut PairSet,
) -> bool {
    let grid = plan.grid;
    if let Some(most) = plan.steps {
        pass!(filter, open, |e, a| !grid
            .steps(grid.spacing, e, a)
            .uint_gt(e.constant(most))
            & e.finite_with(a));
    }
    if let Some(limit) = plan.both_below {
        pass!(filter, open, |e, a| e.abs().lt(e.constant(limit.up.get()))
            & a.abs().lt(e.constant(limit.up.get())));
    }
    if plan.flush_subnormals {
        pass!(filter, open, |e, a| (e.is_zero() | a.is_zero())
            & (a - e).abs().lt(e.constant(grid.least_normal)));
    }
    true
}

/// Likewise for what surely passes a bound that lanes only estimate.
#[inline(always)]
fn drop_surely_passing<S: Isa, L: Lane>(
    plan: &Plan,
    filter: &mut Filter<S, L>,
    open: &mut PairSet,
) -> bool {
    let (grid, nan_equal) = (plan.grid, plan.non_finite.nan_equal);
    // A slope is the commonest bound. Its loop also passes matching infinities and NaNs, which spares
    // them a loop of their own.
    for_each_slope!(plan, filter, |slope| {
        let slope = *slope;
        if nan_equal && SPECIALISED_LOOPS {
            // The bits that two quiet NaNs share make a NaN, and those of other values do not.
            pass!(filter, open, |e, a| slope.surely_holds(e, a)
                | e.eq(a)
                | (e & a).is_nan());
        } else {
            pass!(filter, open, |e, a| slope.surely_holds(e, a) | e.eq(a));
        }
    });
    if let Some(limit) = plan.abs {
        pass!(filter, open, |e, a| limit.surely_holds((a - e).abs(), e, a));
    }
    if let Some(limit) = plan.ulp_error {
        pass!(filter, open, |e, a| limit.surely_holds(
            grid.in_ulps((a - e).abs(), e),
            e,
            a
        ));
    }
    true
}

/// Keeps the pairs that break every bound that lanes only estimate. The others were decided exactly.
/// Of a difference that is not finite, if only by overflow, lanes can tell nothing.
#[inline(always)]
fn keep_broken<S: Isa, L: Lane>(plan: &Plan, filter: &mut Filter<S, L>, open: &mut PairSet) {
    for_each_slope!(plan, filter, |slope| {
        let slope = *slope;
        keep_if!(filter, open, |e, a| slope.surely_broken(e, a));
    });
    if let Some(limit) = plan.abs {
        keep_if!(filter, open, |e, a| limit.surely_broken(
            (a - e).abs(),
            e,
            a
        ) & (a - e).is_finite());
    } else if !plan.has_slope() {
        keep_if!(filter, open, |e, a| (a - e).is_finite() & !e.eq(a));
    }
    if let Some(limit) = plan.ulp_error {
        let grid = plan.grid;
        keep_if!(filter, open, |e, a| limit.surely_broken(
            grid.in_ulps((a - e).abs(), e),
            e,
            a
        ));
    }
}
