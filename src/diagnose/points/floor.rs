//! Finding the pairs that a mask by value leaves out.

use super::run::Run;
use super::values::{Place, Values};
use crate::format::F64Bits;
use crate::outcome::Fault;
use crate::simd::PairSet;
use crate::walk::{Floor, Job, SideReader};
use core::ops::Range;

impl Floor<'_> {
    /// One that leaves out nothing.
    pub const NONE: Self = Self {
        below: None,
        huge: None,
        decided_by: None,
        find,
    };

    fn test(&self) -> impl Fn(f64, f64) -> bool + Copy + use<> {
        // No value is below a NaN, or as large as one.
        let [below, huge] =
            [self.below, self.huge].map(|limit| limit.map_or(f64::NAN, F64Bits::get));
        move |e, a| ((e < below) & (a < below)) | (e.abs() >= huge)
    }
}

/// A value is rounded to f64 at most once. That keeps order, so it can keep a pair in, but never leave one out.
fn find(job: &Job, floor: &Floor, range: &Range<usize>) -> Result<PairSet, Fault> {
    let (data, is_left_out) = (floor.decided_by.unwrap_or(job.data()), floor.test());
    let [expected, actual] = &[data.expected, data.actual].map(Values::new);
    if range.len() > 1 {
        return find_in_run(job, [expected, actual], is_left_out, range);
    }
    let place = Place {
        index: range.start,
        part: 0,
    };
    let is_below = is_left_out(expected.at(place)?.value, actual.at(place)?.value);
    Ok(PairSet::first(is_below.into()))
}

/// Out of line, so that a single pair does not pay for its buffers.
#[inline(never)]
fn find_in_run(
    job: &Job,
    sides: [&Values; 2],
    is_left_out: impl Fn(f64, f64) -> bool,
    range: &Range<usize>,
) -> Result<PairSet, Fault> {
    let run = &mut Run::new(job);
    (run.range, run.selected) = (range.clone(), PairSet::first(range.len()));
    run.read(sides, &mut SideReader::new())?;
    let [below] = run.sets(|point| [is_left_out(point.expected, point.actual)]);
    Ok(below)
}
