//! The values themselves, as f64, for figures that are no sums of the norms.

use crate::data::take_front;
use crate::outcome::{Entry, Fault};
use crate::rule::reference::SEGMENT;
use crate::simd::{Code, Lane, PairSet};
use crate::tuning::{BLOCK, GROUP};
use crate::walk::Job;
use crate::walk::driver::{Sink, drive};
use crate::walk::kinds::{Kind, Staged};
use core::ops::{ControlFlow, Range};

/// The values of a block, after any saturation.
pub(crate) struct Values<'a> {
    pub range: Range<usize>,
    pub selected: PairSet,
    /// The expected and the actual values; or their real parts, and then their imaginary ones.
    /// Up to the end of the last group, `e` is NaN where a pair is not selected.
    pub parts: &'a mut [[[f64; BLOCK]; 2]],
}

struct Copier<'a> {
    job: &'a Job<'a>,
    values: Values<'a>,
    take: &'a mut dyn FnMut(&Values),
}

/// Its values have 1 or 2 `PARTS`.
#[inline]
pub(crate) fn values<K: Kind, const PARTS: usize>(
    job: &Job,
    mut rest: Range<usize>,
    take: &mut dyn FnMut(&Values),
) -> Result<(), Fault> {
    let values = Values {
        range: 0..0,
        selected: PairSet::EMPTY,
        parts: &mut [[[0.0; BLOCK]; 2]; PARTS],
    };
    let (kind, copier) = (&mut K::new(), &mut Copier { job, values, take });
    // No block crosses the end of a segment, so that sums can end there.
    while !rest.is_empty() {
        let left_in_segment = SEGMENT - rest.start % SEGMENT;
        let range = take_front(&mut rest, left_in_segment);
        drive(job, kind, range, SEGMENT, copier)?;
    }
    Ok(())
}

impl<K: Kind> Sink<K> for Copier<'_> {
    fn block(
        &mut self,
        _: usize,
        block: &mut K::Block<'_>,
        open: &mut PairSet,
    ) -> Result<PairSet, Fault> {
        let (open, mut unsure) = (open.take(), PairSet::EMPTY);
        for (part, sides) in self.values.parts.iter_mut().enumerate() {
            unsure = block.with_values(part, &open, |lanes| {
                for (out, side) in sides.iter_mut().zip([lanes.expected, lanes.actual]) {
                    for (out, lane) in out.iter_mut().zip(side.as_flattened()) {
                        *out = K::Lane::to_f64(lane.bits());
                    }
                }
            });
        }
        Ok(unsure)
    }

    fn pair(&mut self, _: usize, offset: usize, entry: &Entry) {
        let pair = self.job.context().mismatch(*entry);
        let [e, a] = pair.settled().values().map(|value| value.to_f64());
        let parts = match pair.expected_imaginary().zip(pair.actual_imaginary()) {
            Some(imaginary) if e.is_finite() && a.is_finite() => {
                [[pair.expected(), pair.actual()], imaginary.into()]
            }
            _ => [[e, a]; 2],
        };
        for ([out_e, out_a], [e, a]) in self.values.parts.iter_mut().zip(parts) {
            (out_e[offset % BLOCK], out_a[offset % BLOCK]) = (e, a);
        }
    }

    fn end_block(
        &mut self,
        _: &mut K,
        block: &Range<usize>,
        selected: &PairSet,
    ) -> Result<ControlFlow<()>, Fault> {
        for offset in (PairSet::first(block.len().next_multiple_of(GROUP)) - *selected).offsets() {
            for [expected, _] in self.values.parts.iter_mut() {
                expected[offset % BLOCK] = f64::NAN;
            }
        }
        (self.values.range, self.values.selected) = (block.clone(), *selected);
        (self.take)(&self.values);
        Ok(ControlFlow::Continue(()))
    }
}
