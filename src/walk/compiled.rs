//! The walks: the driver, compiled for each kind and each sink. They are compiled in this crate, so that they
//! are optimised as it is, and named apart, so that a program links only those that it uses.

use super::kinds::{Complex, Plain, Scaled, fits_f32_lanes};
use super::sinks::{self, Columns, Distances, Found, Values};
use super::{ElementBounds, Job, element_bounds};
use crate::kernel::plan::Plan;
use crate::outcome::{Fault, Tally};
use crate::rule::Tolerance;
use crate::rule::reference::Sums;
use crate::simd::{Cpu, PairSet};
use crate::tuning::SLICES_AT_ONCE;
use core::ops::Range;

/// Gives the failures of a range that are not excused, in order, until the taker breaks.
pub(crate) type ScanFn = fn(&Job, Range<usize>, Found) -> Result<(), Fault>;
/// Adds the pairs of a range to a tally. The tolerance is the budget's limit, if there is one.
pub(crate) type ReportFn =
    fn(&Job, Range<usize>, Option<&Tolerance>, &mut Tally) -> Result<(), Fault>;
/// Adds the pairs of a range to the sums.
pub(crate) type SumFn = fn(&Job, Range<usize>, &mut Sums) -> Result<(), Fault>;
/// Adds the pairs of a range to sums that lie side by side.
pub(crate) type ColumnsFn = fn(&Job, Range<usize>, &mut Columns) -> Result<(), Fault>;
/// Gives the distances in steps of a range, in order.
pub(crate) type StepsFn = fn(&Job, Range<usize>, &mut dyn FnMut(&Distances)) -> Result<(), Fault>;
/// Gives the values of a range, in order.
pub(crate) type ValuesFn = fn(&Job, Range<usize>, &mut dyn FnMut(&Values)) -> Result<(), Fault>;
/// [`ElementBounds::drop_passing`], given a block's range, and its lanes as bytes.
pub(crate) type BoundsFn = fn(
    &ElementBounds,
    Cpu,
    &Plan,
    Range<usize>,
    [&[u8]; 2],
    &mut PairSet,
) -> Result<PairSet, Fault>;

/// The walks of one kind.
pub(crate) struct Walks {
    pub scan: ScanFn,
    pub report: ReportFn,
    pub sum: SumFn,
    pub sum_for_gate: SumFn,
    pub columns: ColumnsFn,
    pub steps: StepsFn,
    pub values: ValuesFn,
    pub bounds: BoundsFn,
}

/// A pointer to a function that is compiled in this crate, whoever names the constant that holds it.
/// A closure or a generic function would be compiled in the caller's crate, at its optimisation level.
macro_rules! compiled_here {
    (|$($argument:ident: $type:ty),*| $(-> $output:ty)? $body:block) => {{
        #[inline(never)]
        fn compiled($($argument: $type),*) $(-> $output)? $body
        compiled
    }};
}
pub(crate) use compiled_here;

macro_rules! walk {
    ($sink:expr, $($argument:ident: $type:ty),*) => {
        compiled_here!(|job: &Job, range: Range<usize>, $($argument: $type),*| -> Result<(), Fault> {
            $sink(job, range, $($argument),*)
        })
    };
}

macro_rules! walks {
    ($kind:ty, $parts:literal, $bounds:expr) => {
        Self {
            scan: walk!(sinks::scan::<$kind>, found: Found),
            report: walk!(sinks::report::<$kind>, limit: Option<&Tolerance>, out: &mut Tally),
            sum: walk!(sinks::sum::<$kind, true>, out: &mut Sums),
            sum_for_gate: walk!(sinks::sum::<$kind, false>, out: &mut Sums),
            columns: match SLICES_AT_ONCE && $parts == 1 {
                true => walk!(sinks::columns::<$kind>, out: &mut Columns),
                false => |_, _, _| Err(Fault),
            },
            steps: walk!(sinks::distances::<$kind>, take: &mut dyn FnMut(&Distances)),
            values: walk!(sinks::values::<$kind, $parts>, take: &mut dyn FnMut(&Values)),
            bounds: $bounds,
        }
    };
}

/// The walk of a sink over scaled codes in f32 lanes, if the job fits those, and else in f64.
macro_rules! in_fitting_lanes {
    ($sink:ident, $($argument:ident: $type:ty),*) => {
        compiled_here!(|job: &Job, range: Range<usize>, $($argument: $type),*| -> Result<(), Fault> {
            let in_f32 = walk!(sinks::$sink::<Scaled<f32, f32>>, $($argument: $type),*);
            let walk = if fits_f32_lanes(job) { in_f32 } else { const { Walks::WIDENED.$sink } };
            walk(job, range, $($argument),*)
        })
    };
}

/// Compound blocks read a pair's own bound themselves.
const NO_BOUNDS: BoundsFn = |_, _, _, _, _, _| Err(Fault);

impl Walks {
    pub const IN_F32: Self = walks!(Plain<f32>, 1, element_bounds::IN_F32);
    pub const IN_F64: Self = walks!(Plain<f64>, 1, element_bounds::IN_F64);
    pub const COMPLEX: Self = walks!(Complex, 2, NO_BOUNDS);
    /// For codes that the route brings to f64.
    pub const SCALED_F64: Self = walks!(Scaled<f64, f64>, 1, NO_BOUNDS);
    /// For those that it brings to f32. Verdicts and peaks are found in f32 lanes, if those hold the products.
    pub const SCALED_F32: Self = Self {
        scan: in_fitting_lanes!(scan, found: Found),
        report: in_fitting_lanes!(report, limit: Option<&Tolerance>, out: &mut Tally),
        ..Self::WIDENED
    };
    const WIDENED: Self = walks!(Scaled<f64, f32>, 1, NO_BOUNDS);
}
