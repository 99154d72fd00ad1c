//! Finding the pairs with the largest errors.
//!
//! Figures are non-negative, so their bits order as integers, with a NaN above all others.

use super::bound::Plan;
use super::grid::Grid;
use super::pairs::{Group, Lanes, Pairs, VectorOf, Words, bits};
use crate::outcome::Figure;
use crate::simd::{Cpu, Isa, Lane, Mask, Vector, dispatch};

/// What one pass over a block found.
pub(crate) struct Survey {
    /// The bits of each [`Figure`]'s largest value, if it has one.
    pub peaks: [Option<u64>; Figure::COUNT],
    /// Zeros in `actual`.
    pub zeros: u64,
    /// Whether the plan's line passes every pair.
    pub within_line: bool,
}

impl Survey {
    /// A figure that overflowed, or met a NaN or an infinity. If there is one, the peaks mean nothing.
    pub fn overflowed<L: Lane>(&self) -> Option<Figure> {
        let mut figures = Figure::ALL.into_iter().zip(&self.peaks);
        figures
            .find(|&(figure, &peak)| figure != Figure::Steps && peak >= Some(L::INFINITY))
            .map(|(figure, _)| figure)
    }

    /// Whether every pair surely passes.
    pub fn all_pass(&self, plan: &Plan) -> bool {
        let [_, _, steps, ulp_error] = self.peaks;
        let few_ulps = ulp_error
            .zip(plan.ulp_error)
            .is_some_and(|(peak, limit)| peak < limit.down);
        let few_steps = steps
            .zip(plan.steps)
            .is_some_and(|(peak, most)| peak <= most);
        plan.rounds_to_zero.is_none() && (self.within_line || few_steps || few_ulps)
    }
}

/// The relative error, and all ones (−1 as an integer) where `e` is zero.
#[inline(always)]
fn relative<V: Vector>(difference: V, e: V) -> V {
    V::select(
        e.is_zero(),
        e.constant(V::Lane::ALL_ONES),
        difference / e.abs(),
    )
}

/// Surveys every lane of a block. The ULP error is left out unless `with_ulp_error`.
pub(crate) fn survey<L: Lane>(
    cpu: Cpu,
    plan: &Plan,
    lanes: Lanes<L>,
    with_ulp_error: bool,
) -> Survey {
    dispatch!(cpu, |isa| match (plan.grid.is_native, with_ulp_error) {
        (true, false) => survey_on::<_, L, true, false>(isa, plan, lanes),
        (true, true) => survey_on::<_, L, true, true>(isa, plan, lanes),
        (false, false) => survey_on::<_, L, false, false>(isa, plan, lanes),
        (false, true) => survey_on::<_, L, false, true>(isa, plan, lanes),
    })
}

#[inline(always)]
fn survey_on<S: Isa, L: Lane, const NATIVE: bool, const ULP_ERROR: bool>(
    isa: S,
    plan: &Plan,
    lanes: Lanes<L>,
) -> Survey {
    let (grid, line) = (plan.grid, plan.line);
    let zero = VectorOf::<L, S>::splat(isa, 0);
    let (mut abs, mut rel, mut steps, mut ulp_error) =
        (zero, zero.constant(L::ALL_ONES), zero, zero);
    let (mut zeros, mut within_line) = (zero, zero.is_zero());
    for pairs in lanes.groups(isa) {
        pairs.prefetch();
        pairs.each(
            #[inline(always)]
            |_, e, a| {
                let difference = (a - e).abs();
                abs = abs.int_max(difference);
                rel = rel.int_max(relative(difference, e));
                steps = steps.uint_max(grid.steps(NATIVE, e, a));
                if ULP_ERROR {
                    ulp_error = ulp_error.int_max(grid.in_ulps(difference, e));
                }
                zeros = zeros.int_add(VectorOf::<L, S>::select(
                    a.is_zero(),
                    zero.constant(1),
                    zero,
                ));
                within_line = within_line & line.surely_holds(difference, e.abs());
            },
        );
    }
    let rel = rel
        .int_add(zero.constant(1))
        .fold_bits(u64::max)
        .checked_sub(1);
    let ulp_error = if ULP_ERROR {
        Some(ulp_error.fold_bits(u64::max))
    } else {
        None
    };
    Survey {
        peaks: [
            Some(abs.fold_bits(u64::max)),
            rel,
            Some(steps.fold_bits(u64::max)),
            ulp_error,
        ],
        zeros: zeros.fold_bits(u64::wrapping_add),
        within_line: within_line.all(),
    }
}

/// The pairs among `open` whose `figure` has these bits.
pub(crate) fn find<L: Lane>(
    cpu: Cpu,
    grid: &Grid,
    lanes: Lanes<L>,
    open: &Words,
    figure: Figure,
    value: u64,
) -> Words {
    #[inline(always)]
    fn is<V: Vector>(figure: V, value: u64) -> V::Mask {
        !(figure ^ figure.constant(value)).uint_gt(figure.constant(0))
    }

    let mut words = *open;
    dispatch!(cpu, |isa| {
        for (pairs, word) in lanes.groups(isa).zip(&mut words) {
            *word &= match figure {
                Figure::Abs => bits!(pairs, |e, a| is((a - e).abs(), value)),
                Figure::Rel => bits!(pairs, |e, a| is(relative((a - e).abs(), e), value)),
                Figure::Steps => bits!(pairs, |e, a| is(grid.steps(grid.is_native, e, a), value)),
                Figure::UlpError => bits!(pairs, |e, a| is(grid.in_ulps((a - e).abs(), e), value)),
            };
        }
    });
    words
}

/// The bits of the largest |a − e| among `open`.
pub(crate) fn largest_difference<L: Lane>(cpu: Cpu, lanes: Lanes<L>, open: &Words) -> u64 {
    #[inline(always)]
    fn on<S: Isa, L: Lane>(isa: S, lanes: Lanes<L>, open: &Words) -> u64 {
        let zero = VectorOf::<L, S>::splat(isa, 0);
        let mut largest = zero;
        for (pairs, &open) in lanes.groups(isa).zip(open) {
            pairs.each(
                #[inline(always)]
                |offset, e, a| {
                    let open = VectorOf::<L, S>::mask_from_bits(isa, open >> offset);
                    largest = largest.int_max(VectorOf::<L, S>::select(open, (a - e).abs(), zero));
                },
            );
        }
        largest.fold_bits(u64::max)
    }

    dispatch!(cpu, |isa| on(isa, lanes, open))
}

/// Writes each pair's step count as an unsigned integer. Those of non-finite pairs mean nothing.
pub(crate) fn write_steps<L: Lane>(cpu: Cpu, grid: &Grid, lanes: Lanes<L>, out: &mut [Group<L>]) {
    #[inline(always)]
    fn on<S: Isa, L: Lane>(grid: &Grid, pairs: &Pairs<S, L>, out: &mut Group<L>) {
        let mut out = VectorOf::<L, S>::arrays_mut(out).iter_mut();
        pairs.each(
            #[inline(always)]
            |_, e, a| {
                if let Some(out) = out.next() {
                    *out = grid.steps(grid.is_native, e, a).to_array();
                }
            },
        );
    }

    dispatch!(cpu, |isa| {
        for (pairs, out) in lanes.groups(isa).zip(out) {
            on(grid, &pairs, out);
        }
    });
}
