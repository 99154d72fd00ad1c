//! The walks, compiled for each lane type.

use super::compound::{self, ComplexStager, ScaledStager, fits_f32_lanes};
use super::scan::Sink;
use super::steps::Distances;
use super::{ElementBounds, Job, element_bounds, report, scan, steps, sums};
use crate::kernel::plan::Plan;
use crate::outcome::{Fault, Tally};
use crate::rule::Tolerance;
use crate::rule::reference::Sums;
use crate::simd::{Cpu, PairSet};
use core::ops::Range;

/// Gives the sink the failures of a range that are not excused, in order, until it breaks.
pub(crate) type ScanFn = fn(&Job, Range<usize>, Sink) -> Result<(), Fault>;
/// Adds the pairs of a range to a tally. The tolerance is the budget's limit, if there is one.
pub(crate) type ReportFn =
    fn(&Job, Range<usize>, Option<&Tolerance>, &mut Tally) -> Result<(), Fault>;
/// Adds the pairs of a range to the sums.
pub(crate) type SumFn = fn(&Job, Range<usize>, &mut Sums) -> Result<(), Fault>;
/// Gives the sink every pair's distance in steps, in order.
pub(crate) type StepsFn = fn(&Job, &mut dyn FnMut(Distances)) -> Result<(), Fault>;
/// [`ElementBounds::drop_passing`], given a block's range, and its lanes as bytes.
pub(crate) type BoundsFn = fn(
    &ElementBounds,
    Cpu,
    &Plan,
    Range<usize>,
    [&[u8]; 2],
    &mut PairSet,
) -> Result<PairSet, Fault>;

/// The walks of one lane type.
pub(crate) struct Walks {
    pub scan: ScanFn,
    pub report: ReportFn,
    pub sum: SumFn,
    pub sum_for_gate: SumFn,
    pub steps: StepsFn,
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
    ($function:path, $($argument:ident: $type:ty),*) => {
        walk!($function => (), $($argument: $type),*)
    };
    ($function:path => $output:ty, $($argument:ident: $type:ty),*) => {
        compiled_here!(|$($argument: $type),*| -> Result<$output, Fault> { $function($($argument),*) })
    };
}

macro_rules! walks {
    ($lane:ty) => {
        Self {
            scan: walk!(scan::scan::<$lane>, job: &Job, range: Range<usize>, sink: Sink),
            report: walk!(report::report::<$lane>, job: &Job, range: Range<usize>,
                limit: Option<&Tolerance>, out: &mut Tally),
            sum: walk!(sums::sum::<$lane, true>, job: &Job, range: Range<usize>, out: &mut Sums),
            sum_for_gate: walk!(sums::sum::<$lane, false>, job: &Job, range: Range<usize>, out: &mut Sums),
            steps: walk!(steps::distances::<$lane>, job: &Job, sink: &mut dyn FnMut(Distances)),
            bounds: walk!(element_bounds::apply::<$lane> => PairSet, bounds: &ElementBounds, cpu: Cpu, plan: &Plan,
                range: Range<usize>, lanes: [&[u8]; 2], open: &mut PairSet),
        }
    };
}

/// The walks of compound values. They compute in f64, or in f32 if there is a second stager and the job fits.
macro_rules! compound_walks {
    ($stager:ty $(, $in_f32:ty)?) => {
        Self {
            scan: compiled_here!(|job: &Job, range: Range<usize>, sink: Sink| -> Result<(), Fault> {
                $(if fits_f32_lanes(job) {
                    return compound::scan::<f32, $in_f32>(job, range, sink);
                })?
                compound::scan::<f64, $stager>(job, range, sink)
            }),
            report: compiled_here!(|job: &Job, range: Range<usize>, limit: Option<&Tolerance>, out: &mut Tally|
                -> Result<(), Fault> {
                $(if fits_f32_lanes(job) {
                    return compound::report::<f32, $in_f32>(job, range, limit, out);
                })?
                compound::report::<f64, $stager>(job, range, limit, out)
            }),
            sum: walk!(compound::sum::<$stager, true>, job: &Job, range: Range<usize>, out: &mut Sums),
            sum_for_gate: walk!(compound::sum::<$stager, false>, job: &Job, range: Range<usize>, out: &mut Sums),
            steps: walk!(compound::distances::<f64, $stager>, job: &Job, sink: &mut dyn FnMut(Distances)),
            // These walks read a pair's own bound themselves.
            bounds: |_, _, _, _, _, _| Err(Fault),
        }
    };
}

impl Walks {
    pub const COMPLEX: Self = compound_walks!(ComplexStager);
    /// For codes that the route brings to f32, and to f64.
    pub const SCALED_F32: Self = compound_walks!(ScaledStager<f32>, ScaledStager<f32>);
    pub const SCALED_F64: Self = compound_walks!(ScaledStager<f64>);
    pub const IN_F32: Self = walks!(f32);
    pub const IN_F64: Self = walks!(f64);
}
