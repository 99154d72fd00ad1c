//! The kinds of values: plain, scaled and complex. Each has buffers that bring a block to the kernels.
//!
//! Plain values have kernels of their own. The two [`compound`] kinds share theirs, whose rounding
//! rests on other arguments.

mod complex;
mod compound;
mod plain;
mod scaled;
mod spread;

pub(super) use complex::Complex;
pub(crate) use plain::{Block, Plain};
pub(crate) use scaled::scale_widener;
pub(super) use scaled::{Scaled, fits_f32_lanes};
pub(crate) use spread::Spread;

use super::Job;
use super::exact::Exact;
use crate::kernel::classify::Verdicts;
use crate::kernel::pairs::{Group, LanePairs};
use crate::kernel::peaks::Measured;
use crate::kernel::skip::{Peaks, Skipped};
use crate::kernel::sum::Summable;
use crate::outcome::{Fault, Metric};
use crate::rule::reference::Sums;
use crate::simd::{Cpu, Lane, PairSet};
use crate::tuning::{BLOCK, GROUP};
use core::ops::Range;

pub(crate) trait Kind {
    /// What its kernels compute in.
    type Lane: Summable;
    type Exact: Exact;
    /// A tolerance as lane constants.
    type Plan;
    type Block<'a>: Staged<Self::Lane, Plan = Self::Plan>
    where
        Self: 'a;

    /// An implementation must be inlined, so that its buffers are made in place and not copied.
    fn new() -> Self;

    fn plan(job: &Job) -> Self::Plan;

    /// A plan is made when it is first needed, so never if a screen passes all.
    #[inline(never)]
    fn plan_in<'a>(place: &'a mut Option<Self::Plan>, job: &Job) -> &'a Self::Plan {
        place.get_or_insert_with(|| Self::plan(job))
    }

    /// The pairs of `block`, padded to whole groups.
    fn stage<'a>(
        &'a mut self,
        job: &'a Job<'a>,
        cpu: Cpu,
        block: &Range<usize>,
    ) -> Result<Self::Block<'a>, Fault>;

    /// Moves past leading pairs of `rest` that surely pass, and are within any `peaks`.
    /// With peaks, it returns the zeros among their actual values.
    fn screen(
        &mut self,
        job: &Job,
        cpu: Cpu,
        rest: &mut Range<usize>,
        peaks: Option<Peaks>,
    ) -> Result<u64, Fault>;

    /// Moves past the leading pairs of `rest` as long as `take` takes their values, with the first one's position.
    /// It is given them only where the types show that f64 squares all that are finite safely.
    fn each_leading(
        &mut self,
        _: &Job,
        _: Cpu,
        _rest: &mut Range<usize>,
        _take: impl TakeValues<Self::Lane>,
    ) -> Result<(), Fault> {
        Ok(())
    }
}

pub(crate) trait TakeValues<L: Lane>: FnMut(usize, LanePairs<L>) -> bool {}

impl<L: Lane, F: FnMut(usize, LanePairs<L>) -> bool> TakeValues<L> for F {}

/// What the kernels can tell of a block, in lanes `L`.
pub(crate) trait Staged<L: Lane> {
    type Plan;

    /// Those of `open` that do not surely pass.
    fn judge(&self, plan: &Self::Plan, open: &PairSet) -> Result<Verdicts, Fault>;

    /// As [`judge`](Self::judge), with the counts and the peaks. `out` must be empty.
    fn measure(
        &mut self,
        plan: &Self::Plan,
        open: &PairSet,
        out: &mut Measured,
    ) -> Result<(), Fault>;

    /// Some of the measured `pairs` whose `metric` has these `bits`, the one with the lowest index among them.
    fn find(&self, plan: &Self::Plan, metric: Metric, bits: u64, pairs: &PairSet) -> PairSet;

    /// Takes pairs out of `open` and adds them to the sums, but for those that it returns.
    /// Unless `ALL`, only the sums of a gate are sure to be kept up.
    fn add<const ALL: bool>(
        &mut self,
        open: &mut PairSet,
        sums: &mut Sums,
    ) -> Result<PairSet, Fault>;

    /// Takes NaNs and infinities out of `open`, if the kernels can decide them, and returns those that fail.
    fn take_failures(&mut self, _open: &mut PairSet) -> PairSet {
        PairSet::EMPTY
    }

    /// Writes each pair's steps. Returns those of `open` that it has counted, and the verdicts of the others,
    /// which are not finite if they are sure.
    fn steps(&mut self, open: &PairSet, out: &mut [Group<L>])
    -> Result<(PairSet, Verdicts), Fault>;

    /// Gives `take` the values after any saturation, or their real or imaginary `part`.
    /// Returns those of `open` that lanes cannot hold, whose `e` it gives as NaN.
    fn with_values(&self, part: usize, open: &PairSet, take: impl FnOnce(LanePairs<L>)) -> PairSet;
}

/// The length of the first block of `rest`. To copy little, a block ends where a row that is read in place
/// does, and a last part of a group is a block of its own.
#[inline]
pub(crate) fn block_len(job: &Job, rest: &Range<usize>) -> usize {
    let mut len = rest.len().min(BLOCK);
    for side in [&job.data.expected, &job.data.actual] {
        if let (_, row @ 1..) = side.in_place(rest.start) {
            len = len.min(row);
        }
    }
    if len > GROUP { len - len % GROUP } else { len }
}

/// Moves past what `screen` skips of `rest`, as long as it skips all that it tries. It gives the number that it
/// tried, and this the zeros that it counted.
#[inline(always)]
fn skip_while(
    rest: &mut Range<usize>,
    mut screen: impl FnMut(&Range<usize>) -> Result<(usize, Skipped), Fault>,
) -> Result<u64, Fault> {
    let mut zeros = 0;
    while rest.start < rest.end {
        let (tried, skipped) = screen(rest)?;
        debug_assert!(skipped.pairs <= tried && tried <= rest.len());
        rest.start += skipped.pairs;
        zeros += skipped.zeros;
        if skipped.pairs < tried.max(1) {
            break;
        }
    }
    Ok(zeros)
}
