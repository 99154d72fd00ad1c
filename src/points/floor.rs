//! Finding the pairs that a mask by value leaves out.

use super::run::Run;
use super::values::{Place, Values};
use crate::data::PairSet;
use crate::error::Fault;
use crate::format::F64Bits;
use crate::walk::{Floor, Job, SideReader};
use core::ops::Range;

impl Floor<'_> {
    pub fn new(limit: f64) -> Self {
        Self {
            limit: F64Bits::new(limit),
            decided_by: None,
            find,
        }
    }
}

/// A value is rounded to f64 at most once. That keeps order, so it can keep a pair in, but never leave one out.
fn find(job: &Job, floor: &Floor, range: &Range<usize>) -> Result<PairSet, Fault> {
    let (data, limit) = (floor.decided_by.unwrap_or(job.data()), floor.limit.get());
    let [expected, actual] = &[data.expected, data.actual].map(Values::new);
    if range.len() > 1 {
        return find_in_run(job, [expected, actual], limit, range);
    }
    let place = Place {
        index: range.start,
        part: 0,
    };
    let is_below = expected.at(place)?.value < limit && actual.at(place)?.value < limit;
    Ok(PairSet::first(is_below.into()))
}

/// Out of line, so that a single pair does not pay for its buffers.
#[inline(never)]
fn find_in_run(
    job: &Job,
    sides: [&Values; 2],
    limit: f64,
    range: &Range<usize>,
) -> Result<PairSet, Fault> {
    let run = &mut Run::new(job);
    (run.range, run.selected) = (range.clone(), PairSet::first(range.len()));
    run.read(sides, &mut SideReader::new())?;
    let [below] = run.sets(|point| [(point.expected < limit) & (point.actual < limit)]);
    Ok(below)
}
