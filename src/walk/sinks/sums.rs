//! Filling in the sums behind the norms, a segment at a time.

use crate::data::take_front;
use crate::kernel::pairs::LanePairs;
use crate::kernel::sum::add;
use crate::outcome::{Entry, Fault};
use crate::rule::reference::{SEGMENT, Sums};
use crate::simd::{Cpu, PairSet};
use crate::tuning::{BLOCK, GROUP};
use crate::walk::Job;
use crate::walk::driver::{Sink, drive};
use crate::walk::exact::Exact;
use crate::walk::kinds::{Kind, Staged};
use core::ops::Range;

struct Adder<'a, const ALL: bool> {
    job: &'a Job<'a>,
    sums: &'a mut Sums,
}

/// Unless `ALL`, only the sums of a gate are sure to be kept up.
#[inline]
pub(crate) fn sum<K: Kind, const ALL: bool>(
    job: &Job,
    mut rest: Range<usize>,
    sums: &mut Sums,
) -> Result<(), Fault> {
    let tolerance = job.tolerance.for_norms();
    let job = &job.held_to(&tolerance);
    let (kind, adder) = (&mut K::new(), &mut Adder::<ALL> { job, sums });
    // The screen stops at a NaN only after much work, but soon at the edge of a mask.
    let unscreened = if job.data.selects_all() {
        SEGMENT
    } else {
        BLOCK
    };
    while !rest.is_empty() {
        let left_in_segment = SEGMENT - job.place_in_sums(rest.start) as usize % SEGMENT;
        let range = take_front(&mut rest, left_in_segment);
        let ends_segment = range.len() == left_in_segment;
        drive(job, kind, range, unscreened, adder)?;
        if ends_segment {
            adder.sums.end_segment();
        }
    }
    Ok(())
}

impl<K: Kind, const ALL: bool> Sink<K> for Adder<'_, ALL> {
    const SCREENS_SELECTED: bool = true;

    #[inline]
    fn screen(&mut self, kind: &mut K, cpu: Cpu, rest: &mut Range<usize>) -> Result<(), Fault> {
        let (job, sums) = (self.job, &mut *self.sums);
        kind.each_leading(job, cpu, rest, |start, lanes: LanePairs<K::Lane>| {
            let is_added = add::<_, ALL>(
                cpu,
                lanes,
                job.sources(start),
                job.place_in_sums(start),
                sums,
            );
            sums.finite += u64::from(is_added) * (lanes.actual.len() * GROUP) as u64;
            is_added
        })
    }

    #[inline]
    fn block(
        &mut self,
        _: usize,
        block: &mut K::Block<'_>,
        open: &mut PairSet,
    ) -> Result<PairSet, Fault> {
        block.add::<ALL>(open, self.sums)
    }

    fn pair(&mut self, start: usize, offset: usize, entry: &Entry) {
        let place = self.job.place_in_sums(start + offset);
        K::Exact::add(self.job, entry, place, self.sums);
    }
}
