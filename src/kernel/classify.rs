//! The second stage of a verdict: sorting pairs into passing, failing and too close to call.

use super::bound::{NonFinite, Plan, Slope, subtracts_exactly};
use super::pairs::{Group, Lanes, Pairs, VectorOf, Words, bits};
use crate::data::Word;
use crate::simd::{Cpu, Isa, Lane, Mask, Vector, dispatch};

/// The pairs of a block that did not surely pass. The two sets are disjoint.
#[derive(Default)]
pub(crate) struct Verdicts {
    pub failed: Words,
    pub unsure: Words,
}

/// Sorts the `open` pairs, whose lanes must hold their values exactly.
pub(crate) fn classify<L: Lane>(cpu: Cpu, plan: &Plan, lanes: Lanes<L>, open: &Words) -> Verdicts {
    let mut verdicts = Verdicts::default();
    let outputs = verdicts.failed.iter_mut().zip(&mut verdicts.unsure);
    dispatch!(cpu, |isa| {
        for ((pairs, &open), (failed, unsure)) in lanes.groups(isa).zip(open).zip(outputs) {
            pairs.prefetch();
            if open != 0 {
                (*failed, *unsure) = classify_group(plan, &pairs, open);
            }
        }
    });
    verdicts
}

#[inline(always)]
fn classify_group<S: Isa, L: Lane>(plan: &Plan, pairs: &Pairs<S, L>, open: Word) -> (Word, Word) {
    let mut failed = match plan.rounds_to_zero {
        Some(tiny) => {
            open & bits!(pairs, |e, a| a.is_zero()
                & (e ^ a).sign_is_set()
                & e.abs().le(e.constant(tiny)))
        }
        None => 0,
    };
    let open = not_surely_passing(plan, pairs, open & !failed);
    if open == 0 {
        return (failed, 0);
    }
    let (measured, mut unsure) = (open & bits!(pairs, |e, a| (a - e).is_finite()), 0);
    if measured != open {
        // Of finite values whose difference overflowed, lanes can tell nothing.
        unsure = open & !measured & finite(pairs);
        failed |= open & !measured & !unsure & !overflows_alike(plan.non_finite, pairs);
    }
    let broken = surely_broken(plan, pairs, measured);
    (failed | broken, unsure | (measured & !broken))
}

/// |e|, or the larger size if the tolerance is symmetric.
#[inline(always)]
fn size<V: Vector>(plan: &Plan, e: V, a: V) -> V {
    if plan.symmetric {
        e.abs().max(a.abs())
    } else {
        e.abs()
    }
}

/// Tries one test after another, until none of the `open` pairs is left.
#[inline(always)]
fn not_surely_passing<S: Isa, L: Lane>(plan: &Plan, pairs: &Pairs<S, L>, mut open: Word) -> Word {
    macro_rules! pass {
        ($word:expr) => {{
            open &= !$word;
            if open == 0 {
                return 0;
            }
        }};
    }
    let grid = &plan.grid;
    for slope in &plan.slopes {
        if let Some(Slope { below, .. }) = slope {
            pass!(bits!(pairs, |e, a| below
                .surely_holds((a - e).abs(), size(plan, e, a))));
        }
    }
    if let Some(most) = plan.steps {
        pass!(bits!(pairs, |e, a| !grid
            .steps(grid.is_native, e, a)
            .uint_gt(e.constant(most))
            & e.is_finite()
            & a.is_finite()));
    }
    if let Some(limit) = plan.abs {
        pass!(bits!(pairs, |e, a| limit
            .surely_holds((a - e).abs(), subtracts_exactly(e, a))));
    }
    if let Some(limit) = plan.ulp_error {
        pass!(bits!(pairs, |e, a| limit.surely_holds(
            grid.in_ulps((a - e).abs(), e),
            subtracts_exactly(e, a)
        )));
    }
    pass!(matching(plan.non_finite, pairs));
    if let Some(limit) = plan.both_below {
        pass!(bits!(pairs, |e, a| e.abs().lt(e.constant(limit.up))
            & a.abs().lt(e.constant(limit.up))));
    }
    if plan.flush_subnormals {
        pass!(bits!(pairs, |e, a| (e.is_zero() | a.is_zero())
            & (a - e).abs().lt(e.constant(grid.least_normal))));
    }
    for slope in &plan.slopes {
        if let Some(Slope {
            exact_rate: Some(rate),
            ..
        }) = slope
        {
            pass!(bits!(pairs, |e, a| Slope::touches(
                *rate,
                e,
                a,
                size(plan, e, a)
            )));
        }
    }
    open
}

/// Which of `open` break every bound that lanes only estimate. The others were decided exactly.
#[inline(always)]
fn surely_broken<S: Isa, L: Lane>(plan: &Plan, pairs: &Pairs<S, L>, mut open: Word) -> Word {
    for slope in &plan.slopes {
        let Some(slope) = slope else { continue };
        open &= bits!(pairs, |e, a| slope
            .surely_broken((a - e).abs(), size(plan, e, a)));
    }
    if let Some(limit) = plan.abs {
        open &= bits!(pairs, |e, a| limit
            .surely_broken((a - e).abs(), subtracts_exactly(e, a)));
    }
    if let Some(limit) = plan.ulp_error {
        open &= bits!(pairs, |e, a| limit.surely_broken(
            plan.grid.in_ulps((a - e).abs(), e),
            subtracts_exactly(e, a)
        ));
    }
    open
}

#[inline(always)]
pub(super) fn finite<S: Isa, L: Lane>(pairs: &Pairs<S, L>) -> Word {
    bits!(pairs, |e, a| e.is_finite() & a.is_finite())
}

/// Equal values, infinities among them; and two NaNs, if those count as equal.
#[inline(always)]
pub(super) fn matching<S: Isa, L: Lane>(rule: NonFinite, pairs: &Pairs<S, L>) -> Word {
    match rule.nan_equal {
        true => bits!(pairs, |e, a| e.eq(a) | (e.is_nan() & a.is_nan())),
        false => bits!(pairs, |e, a| e.eq(a)),
    }
}

/// Where `a` is the infinity that `e` rounds to.
#[inline(always)]
pub(super) fn overflows_alike<S: Isa, L: Lane>(rule: NonFinite, pairs: &Pairs<S, L>) -> Word {
    bits!(pairs, |e, a| {
        let infinity = e.constant(L::INFINITY) | (e & e.constant(L::SIGN));
        a.eq(infinity) & e.constant(rule.overflow).le(e.abs())
    })
}

/// Gives the pairs that have not passed their own absolute `bounds` too.
/// Each is the lane value nearest to the true bound, and is the true bound if `exact`.
pub(crate) fn apply_bounds<L: Lane>(
    cpu: Cpu,
    plan: &Plan,
    lanes: Lanes<L>,
    (bounds, exact): (&[Group<L>], bool),
    verdicts: &mut Verdicts,
) {
    let outputs = verdicts.failed.iter_mut().zip(&mut verdicts.unsure);
    dispatch!(cpu, |isa| {
        for ((pairs, bounds), (failed, unsure)) in lanes.groups(isa).zip(bounds).zip(outputs) {
            let open = *failed | *unsure;
            if open != 0 {
                let (holds, possible) = within_bounds(plan, &pairs, bounds, exact);
                *unsure = (*unsure | (open & possible)) & !holds;
                *failed &= !possible;
            }
        }
    });
}

/// Where the bound surely decides a pass, and where it possibly does.
#[inline(always)]
fn within_bounds<S: Isa, L: Lane>(
    plan: &Plan,
    pairs: &Pairs<S, L>,
    bounds: &Group<L>,
    exact: bool,
) -> (Word, Word) {
    let (mut below, mut on, mut exactly) = (0, 0, 0);
    let mut bounds = VectorOf::<L, S>::arrays(bounds).iter();
    pairs.each(
        #[inline(always)]
        |offset, e, a| {
            let Some(bound) = bounds.next() else { return };
            let (difference, bound) = ((a - e).abs(), Vector::load(pairs.isa, bound));
            below |= difference.lt(bound).bits() << offset;
            on |= difference.eq(bound).bits() << offset;
            exactly |= subtracts_exactly(e, a).bits() << offset;
        },
    );
    let holds = below | if exact { on & exactly } else { 0 };
    // No bound rescues a zero of the wrong sign.
    let suspect = if plan.rounds_to_zero.is_some() {
        bits!(pairs, |e, a| a.is_zero() & (e ^ a).sign_is_set())
    } else {
        0
    };
    (holds & !suspect, below | on)
}
