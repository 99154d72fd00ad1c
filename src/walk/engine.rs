//! The walks, compiled for each lane type.

use super::element_bounds::Apply;
use super::scan::Sink;
use super::steps::Distances;
use super::{Bounds, Job, element_bounds, report, scan, steps, sums};
use crate::kernel::classify::Verdicts;
use crate::kernel::plan::Plan;
use crate::outcome::Tally;
use crate::reference::Sums;
use crate::simd::{Cpu, Lane};
use crate::tolerance::Tolerance;
use core::ops::{ControlFlow, Range};

pub(crate) type Scan = fn(&Job, Range<usize>, Sink) -> ControlFlow<()>;
pub(crate) type Record = fn(&Job, Range<usize>, Option<&Tolerance>, &mut Tally);
pub(crate) type Sum = fn(&Job, Range<usize>, &mut Sums);
pub(crate) type Steps = fn(&Job, &mut dyn FnMut(Distances));

/// The walks of one lane type.
///
/// Take a field inside `const { }`, so that the others are not linked at any optimisation level.
pub(crate) struct Walks {
    pub(crate) scan: Scan,
    pub(crate) record: Record,
    pub(crate) sum: Sum,
    pub(crate) sum_for_gate: Sum,
    pub(crate) steps: Steps,
    pub(crate) apply_bounds: Apply,
}

pub(crate) trait Engine: Lane {
    const WALKS: Walks;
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

macro_rules! engines {
    ($($lane:ty),*) => {$(
        impl Engine for $lane {
            const WALKS: Walks = Walks {
                scan: compiled_here!(|job: &Job, range: Range<usize>, sink: Sink| -> ControlFlow<()> {
                    scan::scan::<$lane>(job, range, sink)
                }),
                record: compiled_here!(|job: &Job, range: Range<usize>, limit: Option<&Tolerance>, out: &mut Tally| {
                    report::tally::<$lane>(job, range, limit, out)
                }),
                sum: compiled_here!(|job: &Job, range: Range<usize>, out: &mut Sums| {
                    sums::sum::<$lane, true>(job, range, out)
                }),
                sum_for_gate: compiled_here!(|job: &Job, range: Range<usize>, out: &mut Sums| {
                    sums::sum::<$lane, false>(job, range, out)
                }),
                steps: compiled_here!(|job: &Job, sink: &mut dyn FnMut(Distances)| {
                    steps::distances::<$lane>(job, sink)
                }),
                apply_bounds: compiled_here!(|bounds: &Bounds, cpu: Cpu, plan: &Plan, range: Range<usize>,
                    lanes: [&[u8]; 2], out: &mut Verdicts| {
                    element_bounds::apply::<$lane>(bounds, cpu, plan, range, lanes, out)
                }),
            };
        }
    )*};
}

engines!(f32, f64);
