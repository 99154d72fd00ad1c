//! Finding the pairs with the largest errors.
//!
//! Metrics are non-negative, so their bits order as integers, with a NaN above all others.

use super::grid::{Grid, Kind};
use super::pairs::{Group, LanePairs, Loads, VectorOf, bits};
use super::plan::Plan;
use crate::outcome::Metric;
use crate::simd::{Cpu, Isa, Lane, Mask, PairSet, Vector, dispatch};
use crate::tuning::SPECIALISED_LOOPS;

/// Marks the bits of a *far* quotient, one that f32 lanes hold only when it is scaled by 2^-200.
/// The mark puts it above every other value.
const FAR: u64 = 1 << 32;

/// How a quotient is taken: as it is, or scaled for a far peak.
///
/// A far one is at least 2^128, so its dividend is at least 2^-21 and its divisor at most 1: to scale
/// those by 2^-100 and 2^100 is exact. Other pairs may be rounded, but stay below it.
#[derive(Clone, Copy)]
struct Rescaling {
    down: u64,
    up: u64,
}

impl Rescaling {
    #[inline(always)]
    fn new<L: Lane>(is_far: bool) -> Self {
        let power = if is_far { 100 } else { 0 };
        Self {
            down: L::FORMAT.power_of_two(-power),
            up: L::FORMAT.power_of_two(power),
        }
    }

    #[inline(always)]
    fn rel<V: Vector>(self, difference: V, e: V) -> V {
        difference * e.constant(self.down) / (e.abs() * e.constant(self.up))
    }

    #[inline(always)]
    fn ulp_error<V: Vector>(self, grid: &Grid, difference: V, e: V) -> V {
        let (down, (of_binade, within_binade)) = (e.constant(self.down), grid.per_ulp(e));
        difference * down * (of_binade * down) * within_binade
    }
}

/// What one pass over a block found.
#[derive(Default)]
pub(crate) struct BlockPeaks {
    /// The bits of each [`Metric`]'s largest value, if it has one.
    pub values: [Option<u64>; Metric::COUNT],
    /// Zeros in `actual`.
    pub zeros: u64,
    /// Whether the plan's line was tried, and passes every pair.
    pub within_line: bool,
}

impl BlockPeaks {
    /// Whether a difference overflowed, or met a NaN or an infinity. If so, the peaks mean nothing.
    pub fn overflowed<L: Lane>(&self) -> bool {
        self.values[Metric::Abs as usize] >= Some(L::INFINITY)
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
#[derive(Clone, Copy, Default)]
pub(crate) struct Optional {
    pub ulp_error: bool,
    pub line: bool,
    /// Whether the relative error, and the ULP error, have had a far peak.
    pub far: [bool; 2],
}

/// Measures every lane of a block. Where `e` is zero, the relative error counts as zero.
/// A quotient that overflows f32 is measured again as a far one. In f64, infinity is its value.
#[inline(always)]
pub(crate) fn measure<L: Lane>(
    cpu: Cpu,
    plan: &Plan,
    lanes: LanePairs<L>,
    optional: &mut Optional,
    peaks: &mut BlockPeaks,
) {
    loop {
        measure_as(cpu, plan, lanes, *optional, peaks);
        let (may_turn_far, was_far) = (
            L::FORMAT.bits == 32 && !peaks.overflowed::<L>(),
            optional.far,
        );
        let [_, rel, _, ulp_error] = &mut peaks.values;
        for (peak, far) in [rel, ulp_error].into_iter().zip(&mut optional.far) {
            *far |= may_turn_far && *peak == Some(L::INFINITY);
            if *far && let Some(bits) = peak {
                *bits |= FAR;
            }
        }
        if optional.far == was_far {
            return;
        }
    }
}

#[cfg_attr(ulpcmp_compact, inline(never))]
fn measure_as<L: Lane>(
    cpu: Cpu,
    plan: &Plan,
    lanes: LanePairs<L>,
    optional: Optional,
    peaks: &mut BlockPeaks,
) {
    // Each arm is a loop without branches. The line adds little to the slower ones, so they always try it.
    *peaks = dispatch!(
        cpu,
        |isa| match (plan.grid.kind, optional.ulp_error, optional.line) {
            (kind, ulp_error, _) if !SPECIALISED_LOOPS || optional.far != [false; 2] =>
                measure_on(isa, plan, lanes, (kind, ulp_error, true), optional.far),
            (Kind::Native, false, false) =>
                measure_on(isa, plan, lanes, (Kind::Native, false, false), [false; 2]),
            (Kind::Native, false, true) =>
                measure_on(isa, plan, lanes, (Kind::Native, false, true), [false; 2]),
            (Kind::Native, true, _) =>
                measure_on(isa, plan, lanes, (Kind::Native, true, true), [false; 2]),
            (Kind::Integer, ..) =>
                measure_on(isa, plan, lanes, (Kind::Integer, false, true), [false; 2]),
            (Kind::Narrow, false, _) =>
                measure_on(isa, plan, lanes, (Kind::Narrow, false, true), [false; 2]),
            (Kind::Narrow, true, _) =>
                measure_on(isa, plan, lanes, (Kind::Narrow, true, true), [false; 2]),
        }
    );
}

#[inline(always)]
fn measure_on<S: Isa, L: Lane>(
    isa: S,
    plan: &Plan,
    lanes: LanePairs<L>,
    (kind, with_ulp_error, with_line): (Kind, bool, bool),
    far: [bool; 2],
) -> BlockPeaks {
    let (rel_scale, ulp_scale) = (Rescaling::new::<L>(far[0]), Rescaling::new::<L>(far[1]));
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
            rel = rel.int_max(Vector::select(
                zero.lt(e.abs()),
                rel_scale.rel(difference, e),
                zero,
            ));
            steps = steps.uint_max(grid.steps(kind, e, a));
            if with_ulp_error {
                ulp_error = ulp_error.int_max(ulp_scale.ulp_error(&grid, difference, e));
            }
            zeros = zeros.count_where(a.is_zero());
            within_line = within_line.and_then(
                #[inline(always)]
                || line.surely_holds(difference, e.abs()),
            );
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

    let is_far = L::FORMAT.bits == 32 && value & FAR != 0;
    let (scale, value) = (Rescaling::new::<L>(is_far), value & L::ALL_ONES);
    dispatch!(cpu, |isa| {
        let mut found = PairSet::EMPTY;
        for ((pairs, open), word) in lanes.groups(isa).zip(&open.0).zip(&mut found.0) {
            *word = open
                & match metric {
                    Metric::Abs => bits!(pairs, |e, a| is((a - e).abs(), value)),
                    Metric::Rel => bits!(pairs, |e, a| is(scale.rel((a - e).abs(), e), value)
                        & !e.is_zero()),
                    Metric::Steps => {
                        bits!(pairs, |e, a| is(grid.steps(grid.kind, e, a), value))
                    }
                    Metric::UlpError => {
                        bits!(pairs, |e, a| is(
                            scale.ulp_error(grid, (a - e).abs(), e),
                            value
                        ))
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
    fn on<S: Isa, L: Lane>(grid: &Grid, pairs: &Loads<S, L>, out: &mut Group<L>) {
        let mut out = VectorOf::<L, S>::arrays_mut(out).iter_mut();
        pairs.each(
            #[inline(always)]
            |_, e, a| {
                if let Some(out) = out.next() {
                    *out = grid.steps(grid.kind, e, a).to_array();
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
