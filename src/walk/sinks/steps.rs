//! The step distance of each pair.

use crate::data::window;
use crate::outcome::{Entry, Fault};
use crate::rule::reference::Settled;
use crate::simd::{Code, Lane, PairSet};
use crate::tuning::{BLOCK, GROUPS};
use crate::walk::driver::{Sink, drive};
use crate::walk::exact::Exact;
use crate::walk::kinds::{Kind, Staged};
use crate::walk::{Buffer, Job};
use core::ops::{ControlFlow, Range};

/// The distances of a block.
pub(crate) struct Distances<'a> {
    pub start: usize,
    /// 0 for a pair that is masked out or a non-finite one that passes, and `u64::MAX` for one that fails.
    pub steps: &'a [u64],
    /// The pairs compared, by kind.
    pub finite: PairSet,
    pub non_finite: PairSet,
}

struct Counter<'a, K: Kind> {
    job: &'a Job<'a>,
    lanes: Buffer<<K::Lane as Lane>::Code>,
    steps: [u64; BLOCK],
    finite: PairSet,
    take: &'a mut dyn FnMut(&Distances),
}

#[inline]
pub(crate) fn distances<K: Kind>(
    job: &Job,
    range: Range<usize>,
    take: &mut dyn FnMut(&Distances),
) -> Result<(), Fault> {
    // Steps are a matter of rounding, so an overflow is 0 steps whatever the bounds.
    let tolerance = job.tolerance.for_norms().or_ulps(0);
    let job = &job.held_to(&tolerance);
    let counter = &mut Counter {
        job,
        lanes: Buffer::new(),
        steps: [0; BLOCK],
        finite: PairSet::EMPTY,
        take,
    };
    drive(job, &mut K::new(), range, BLOCK, counter)
}

impl<K: Kind> Sink<K> for Counter<'_, K> {
    fn block(
        &mut self,
        _: usize,
        block: &mut K::Block<'_>,
        open: &mut PairSet,
    ) -> Result<PairSet, Fault> {
        let lanes = self.lanes.groups(GROUPS);
        let (counted, others) = block.steps(&open.take(), lanes)?;
        for (steps, lane) in self.steps.iter_mut().zip(lanes.as_flattened()) {
            *steps = lane.bits();
        }
        for offset in (PairSet::first(BLOCK) - counted).offsets() {
            let fails = others.failed.contains(offset);
            self.steps[offset % BLOCK] = if fails { u64::MAX } else { 0 };
        }
        self.finite = counted;
        Ok(others.unsure)
    }

    fn pair(&mut self, _: usize, offset: usize, entry: &Entry) {
        let (settled, distance) = K::Exact::measure(self.job, entry, f64::MANTISSA_DIGITS);
        self.finite.insert_if(offset, distance.is_some());
        self.steps[offset % BLOCK] = match settled {
            Settled::NonFinite { passes: true, .. } => 0,
            _ => distance.map_or(u64::MAX, |distance| distance.steps),
        };
    }

    fn end_block(
        &mut self,
        _: &mut K,
        block: &Range<usize>,
        selected: &PairSet,
    ) -> Result<ControlFlow<()>, Fault> {
        let finite = self.finite.take();
        (self.take)(&Distances {
            start: block.start,
            steps: window(&self.steps, 0, block.len())?,
            finite,
            non_finite: *selected - finite,
        });
        self.steps.fill(0);
        Ok(ControlFlow::Continue(()))
    }
}
