//! Finding the pairs with the largest errors.
//!
//! Metrics are non-negative, so their bits order as integers, with a NaN above all others.

use super::classify::Verdicts;
use super::grid::{Grid, Spacing};
use super::pairs::{Group, LanePairs, VectorOf, bits, slots};
use super::plan::Plan;
use super::set_aside::{NonFiniteCounts, is};
use crate::outcome::Metric;
use crate::simd::{Cpu, Isa, Lane, Mask, PairSet, Vector, dispatch};
use crate::tuning::SPECIALISED_LOOPS;

/// What the kernels found in a block. Each pair is finite, non-finite, unmeasured, or outdone by one that is unmeasured.
#[derive(Default)]
pub(crate) struct Measured {
    /// These have the verdicts, the zeros and the peaks.
    pub finite: PairSet,
    pub verdicts: Verdicts,
    /// Zeros in `actual`.
    pub zeros: u64,
    /// The lane bits of each [`Metric`]'s largest value, and of the largest difference of a failure.
    pub peaks: [u64; Metric::COUNT],
    pub worst: u64,
    pub non_finite: NonFiniteCounts,
    /// Those that are left to the reference.
    pub unmeasured: PairSet,
}

impl Measured {
    /// A metric that lanes could not hold, or that met a NaN. In f64, infinity is the value of a quotient.
    pub fn overflow<L: Lane>(&self) -> Option<Metric> {
        let metrics: &[Metric] = match L::FORMAT.bits {
            32 => &[Metric::Abs, Metric::Rel, Metric::UlpError],
            _ => &[Metric::Abs],
        };
        metrics
            .iter()
            .copied()
            .find(|&metric| self.peaks[metric as usize] >= L::INFINITY)
    }
}

/// Sets the zeros and the peaks to those of every lane of a block, and returns whether all surely meet a bound.
/// Where `e` is zero, the relative error counts as zero.
pub(crate) fn measure<L: Lane>(
    cpu: Cpu,
    plan: &Plan,
    lanes: LanePairs<L>,
    out: &mut Measured,
) -> bool {
    use Spacing::{Integer, Narrow, Native};
    // Each arm is a loop without branches.
    dispatch!(cpu, |isa| match (plan.grid.spacing, plan.keeps_ulp_error) {
        any if !SPECIALISED_LOOPS => measure_on(isa, plan, lanes, out, any),
        (Native, false) => measure_on(isa, plan, lanes, out, (Native, false)),
        (Native, true) => measure_on(isa, plan, lanes, out, (Native, true)),
        (Narrow, false) => measure_on(isa, plan, lanes, out, (Narrow, false)),
        (Narrow, true) => measure_on(isa, plan, lanes, out, (Narrow, true)),
        (Integer, _) => measure_on(isa, plan, lanes, out, (Integer, false)),
    })
}

#[inline(always)]
fn measure_on<S: Isa, L: Lane>(
    isa: S,
    plan: &Plan,
    lanes: LanePairs<L>,
    out: &mut Measured,
    (spacing, with_ulp_error): (Spacing, bool),
) -> bool {
    let (grid, line) = (plan.grid, plan.line);
    let zero = VectorOf::<L, S>::splat(isa, 0);
    let [mut abs, mut rel, mut steps, mut ulp_error, mut zeros] = [zero; 5];
    let mut within_line = zero.is_zero();
    lanes.stream(
        isa,
        #[inline(always)]
        |e, a| {
            let (difference, size) = ((a - e).abs(), e.abs());
            abs = abs.int_max(difference);
            rel = rel.int_max(Vector::select(zero.lt(size), difference / size, zero));
            steps = steps.uint_max(grid.steps(spacing, e, a));
            if with_ulp_error {
                ulp_error = ulp_error.int_max(grid.in_ulps(difference, e));
            }
            zeros = zeros.count_where(a.is_zero());
            within_line = within_line.and_then(
                #[inline(always)]
                || line.surely_holds(difference, size),
            );
        },
    );
    // An integer's ulp is 1.
    if spacing == Spacing::Integer {
        ulp_error = abs;
    }
    let ulp_error = ulp_error.largest();
    out.zeros = zeros.total();
    out.peaks = [abs.largest(), rel.largest(), steps.largest(), ulp_error];
    let steps = out.peaks[Metric::Steps as usize];
    within_line.all()
        || plan.steps.is_some_and(|most| steps <= most)
        || plan.ulp_error.is_some_and(|limit| ulp_error < limit.down)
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
    dispatch!(cpu, |isa| {
        let mut found = PairSet::EMPTY;
        for ((pairs, open), word) in lanes.groups(isa).zip(&open.0).zip(&mut found.0) {
            let has_it = match metric {
                Metric::Rel => bits!(pairs, |e, a| is((a - e).abs() / e.abs(), value)
                    & !e.is_zero()),
                Metric::Steps => bits!(pairs, |e, a| is(grid.steps(grid.spacing, e, a), value)),
                Metric::UlpError if grid.spacing != Spacing::Integer => {
                    bits!(pairs, |e, a| is(grid.in_ulps((a - e).abs(), e), value))
                }
                _ => bits!(pairs, |e, a| is((a - e).abs(), value)),
            };
            *word = open & has_it;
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
    dispatch!(cpu, |isa| {
        let mut slots = slots::<_, L>(isa, out);
        lanes.stream(
            isa,
            #[inline(always)]
            |e, a| {
                if let Some(slot) = slots.next() {
                    *slot = grid.steps(grid.spacing, e, a).to_array();
                }
            },
        );
    });
}
