//! The final calls that give something for each pair.

use super::{Lookup, Request};
use crate::outcome::{Entry, Error, Histogram, Mismatch};
use crate::simd::{PairSet, with_default_floats};
use crate::walk::{ScanFn, StepsFn};
use core::ops::{ControlFlow, Range};

impl Request<'_> {
    /// An iterator has no way to refuse, so after a fault it gives one failure without an index, and ends.
    pub fn mismatches(self, scan: Lookup<ScanFn>) -> Result<impl Iterator<Item = Mismatch>, Error> {
        let (job, scan) = self.job(scan)?;
        let (mut start, mut failed, mut rest) = (0, PairSet::EMPTY, 0..job.len());
        let mut next_pair = move || {
            if failed.is_empty() {
                let range: Range<usize> = core::mem::take(&mut rest);
                with_default_floats(|| {
                    scan(&job, range, &mut |from, found| {
                        (start, failed) = (from, *found);
                        rest = from + found.last().map_or(0, |last| last + 1)..job.len();
                        ControlFlow::Break(())
                    })
                })?;
            }
            let position = failed.pop_first().map(|offset| start + offset);
            position.map(|position| job.entry_at(position)).transpose()
        };
        let pairs = core::iter::from_fn(move || next_pair().unwrap_or(Some(Entry::default())));
        Ok(pairs.fuse().map(move |pair| job.context().mismatch(pair)))
    }

    pub fn failure_mask(&self, scan: Lookup<ScanFn>, out: &mut [u8]) -> Result<u64, Error> {
        let written = self.job(scan).and_then(|(job, scan)| {
            Error::require_len("output bytes", job.len().div_ceil(8), out.len())?;
            Ok(self.threads.mark_failures(&job, scan, out)?)
        });
        written.inspect_err(|_| out.fill(u8::MAX))
    }

    pub fn step_distances(&self, walk: Lookup<StepsFn>, out: &mut [u64]) -> Result<(), Error> {
        let written = self.job(walk).and_then(|(job, walk)| {
            Error::require_len("output entries", job.len(), out.len())?;
            Ok(job.each_distance(walk, &mut |block| {
                for (place, &steps) in out.iter_mut().skip(block.start).zip(block.steps) {
                    *place = steps;
                }
            })?)
        });
        written.inspect_err(|_| out.fill(u64::MAX))
    }

    pub fn histogram(&self, walk: Lookup<StepsFn>) -> Result<Histogram, Error> {
        let (job, walk) = &self.job(walk)?;
        let mut histogram = Histogram::EMPTY;
        job.each_distance(*walk, &mut |block| {
            for offset in block.finite.offsets() {
                block
                    .steps
                    .get(offset)
                    .inspect(|&&steps| histogram.add(steps));
            }
            histogram.add_non_finite(block.non_finite.len() as u32);
        })?;
        Ok(histogram)
    }
}
