//! Finding the pairs with the largest errors.
//!
//! Metrics are non-negative, so their bits order as integers, with a NaN above all others.

use super::grid::Grid;
use super::pairs::{Group, LanePairs, Pairs, VectorOf, bits};
use super::plan::Plan;
use crate::data::PairSet;
use crate::outcome::Metric;
use crate::simd::{Cpu, Isa, Lane, Mask, Vector, dispatch};
use crate::tuning::SPECIALISED_LOOPS;

/// What one pass over a block found.
pub(crate) struct BlockPeaks {
    /// The bits of each [`Metric`]'s largest value, if it has one.
    pub values: [Option<u64>; Metric::COUNT],
    /// Zeros in `actual`.
    pub zeros: u64,
    /// Whether the plan's line was tried, and passes every pair.
    pub within_line: bool,
}

impl BlockPeaks {
    /// A metric that overflowed, or met a NaN or an infinity. If there is one, the peaks mean nothing.
    pub fn overflowed<L: Lane>(&self) -> Option<Metric> {
        let mut metrics = Metric::ALL.into_iter().zip(&self.values);
        metrics
            .find(|&(metric, &peak)| metric != Metric::Steps && peak >= Some(L::INFINITY))
            .map(|(metric, _)| metric)
    }

    /// Whether the peaks alone show that every pair meets a bound.
    pub fn pass(&self, plan: &Plan) -> bool {
        let [abs, _, steps, ulp_error] = self.values;
        abs.is_some_and(|peak| peak < plan.line.lowest())
            || steps
                .zip(plan.steps)
                .is_some_and(|(peak, most)| peak <= most)
            || ulp_error
                .zip(plan.ulp_error)
                .is_some_and(|(peak, limit)| peak < limit.down)
    }
}

/// The parts of [`measure`] that can be left out.
#[derive(Clone, Copy)]
pub(crate) struct Extras {
    pub ulp_error: bool,
    pub line: bool,
}

/// Measures every lane of a block. Where `e` is zero, the relative error counts as zero.
pub(crate) fn measure<L: Lane>(
    cpu: Cpu,
    plan: &Plan,
    lanes: LanePairs<L>,
    extras: Extras,
) -> BlockPeaks {
    // Each arm is a loop without branches. The line adds little to the slower ones, so they always try it.
    dispatch!(
        cpu,
        |isa| match (plan.grid.is_native, extras.ulp_error, extras.line) {
            (is_native, ulp_error, _) if !SPECIALISED_LOOPS =>
                measure_on(isa, plan, lanes, (is_native, ulp_error, true)),
            (true, false, false) => measure_on(isa, plan, lanes, (true, false, false)),
            (true, false, true) => measure_on(isa, plan, lanes, (true, false, true)),
            (true, true, _) => measure_on(isa, plan, lanes, (true, true, true)),
            (false, false, _) => measure_on(isa, plan, lanes, (false, false, true)),
            (false, true, _) => measure_on(isa, plan, lanes, (false, true, true)),
        }
    )
}

#[inline(always)]
fn measure_on<S: Isa, L: Lane>(
    isa: S,
    plan: &Plan,
    lanes: LanePairs<L>,
    (is_native, with_ulp_error, with_line): (bool, bool, bool),
) -> BlockPeaks {
    let (grid, line) = (plan.grid, plan.line);
    let zero = VectorOf::<L, S>::splat(isa, 0);
    let [mut abs, mut rel, mut steps, mut ulp_error, mut zeros] = [zero; 5];
    let mut within_line = zero.is_zero();
    lanes.stream(
        isa,
        #[inline(always)]
        |e, a| {
            let difference = (a - e).abs();
            abs = abs.int_max(difference);
            rel = rel.int_max(Vector::select(zero.lt(e.abs()), difference / e.abs(), zero));
            steps = steps.uint_max(grid.steps(is_native, e, a));
            if with_ulp_error {
                ulp_error = ulp_error.int_max(grid.in_ulps(difference, e));
            }
            zeros = zeros.count_where(a.is_zero());
            within_line = within_line & line.surely_holds(difference, e.abs());
        },
    );
    BlockPeaks {
        values: [
            Some(abs.largest()),
            Some(rel.largest()),
            Some(steps.largest()),
            with_ulp_error.then_some(ulp_error.largest()),
        ],
        zeros: zeros.total(),
        within_line: with_line && within_line.all(),
    }
}

/// The pairs among `open` whose `metric` has the bits `value`; if `first_only`, just those of the first group with any.
pub(crate) fn find<L: Lane>(
    cpu: Cpu,
    grid: &Grid,
    lanes: LanePairs<L>,
    open: &PairSet,
    (metric, value): (Metric, u64),
    first_only: bool,
) -> PairSet {
    #[inline(always)]
    fn is<V: Vector>(metric: V, value: u64) -> V::Mask {
        !(metric ^ metric.constant(value)).uint_gt(metric.constant(0))
    }

    dispatch!(cpu, |isa| {
        let mut found = PairSet::EMPTY;
        for ((pairs, open), word) in lanes.groups(isa).zip(&open.0).zip(&mut found.0) {
            *word = open
                & match metric {
                    Metric::Abs => bits!(pairs, |e, a| is((a - e).abs(), value)),
                    Metric::Rel => bits!(pairs, |e, a| is((a - e).abs() / e.abs(), value)
                        & !e.is_zero()),
                    Metric::Steps => {
                        bits!(pairs, |e, a| is(grid.steps(grid.is_native, e, a), value))
                    }
                    Metric::UlpError => {
                        bits!(pairs, |e, a| is(grid.in_ulps((a - e).abs(), e), value))
                    }
                };
            if first_only && *word != 0 {
                break;
            }
        }
        found
    })
}

/// The bits of the largest |a − e| among `open`.
pub(crate) fn largest_difference<L: Lane>(cpu: Cpu, lanes: LanePairs<L>, open: &PairSet) -> u64 {
    #[inline(always)]
    fn on<S: Isa, L: Lane>(isa: S, lanes: LanePairs<L>, open: &PairSet) -> u64 {
        let zero = VectorOf::<L, S>::splat(isa, 0);
        let mut largest = zero;
        for (pairs, &open) in lanes.groups(isa).zip(&open.0) {
            pairs.each(
                #[inline(always)]
                |offset, e, a| {
                    let open = VectorOf::<L, S>::mask_from_bits(isa, open >> offset);
                    largest = largest.int_max(VectorOf::<L, S>::select(open, (a - e).abs(), zero));
                },
            );
        }
        largest.largest()
    }

    dispatch!(cpu, |isa| on(isa, lanes, open))
}

/// Writes each pair's step count as an unsigned integer. Those of non-finite pairs mean nothing.
pub(crate) fn write_steps<L: Lane>(
    cpu: Cpu,
    grid: &Grid,
    lanes: LanePairs<L>,
    out: &mut [Group<L>],
) {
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
