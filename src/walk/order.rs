//! Walking views in the order that suits their memory, where the result does not depend on order.

use super::{Data, Job};
use crate::data::{Loops, Permutation, Source, rearrange};
use crate::outcome::{Axes, Fault, RawPeak, Tally};
use crate::simd::PairSet;
use crate::tuning::{LEAST_LAID_OUT, PAIRS_PER_REARRANGED_FAILURE, PEAKS_IN_ORDER, SUITS_CACHES};

type Work<'a> = &'a mut dyn FnMut(&Job) -> Result<(), Fault>;

/// The order of a rearranged job.
pub(crate) struct Order {
    /// Takes a position to its index. Every stride is positive.
    pub(super) indices: Loops,
    /// With more failures than this, a report gives up.
    most_failures: u64,
}

impl Job<'_> {
    /// The position with the lowest index among the `pairs` of a block at `start`.
    pub(super) fn first_of(&self, start: usize, pairs: &PairSet) -> Option<usize> {
        let mut positions = pairs.offsets().map(|offset| start + offset);
        let Some(order) = self.order() else {
            return positions.next();
        };
        // Indices rise along a row, so only the first pair of each counts.
        let mut row_end = 0;
        let row_firsts = positions.filter_map(|position| {
            let (index, left_in_row) =
                (position >= row_end).then(|| order.indices.locate(position))?;
            row_end = position + left_in_row;
            Some((index, position))
        });
        row_firsts.min().map(|(_, position)| position)
    }

    /// Whether a pair from `position` on could take a `peak` with this `value`. Of equal ones, the lowest index wins.
    #[inline]
    pub(super) fn may_take(&self, peak: &RawPeak, value: u64, position: usize) -> bool {
        match (peak.get(), self.order()) {
            (None, _) => true,
            (Some((peak, entry)), Some(order)) if value == peak => {
                // A rearranged report starts with the peaks of its first pairs in order, so their ties are settled.
                let index = entry.pair.index.saturating_sub(self.first_index) as usize;
                index >= PEAKS_IN_ORDER && order.indices.least_from(position) < index
            }
            (Some((peak, _)), _) => value > peak,
        }
    }

    /// Gives `work` jobs that have each pair once between them, in a better order, and returns whether
    /// there is one. Their positions mean nothing to a caller, but their pairs keep their indices.
    #[inline]
    pub(super) fn rearranged(&self, work: Work) -> Result<bool, Fault> {
        let is_strided = |side: &Source| side.is_view() && side.dense().is_none();
        let (expected, actual) = (&self.data.expected, &self.data.actual);
        // Masks of bits and bounds go by row-major position. Scales and a mask by value do too, and so have the sums
        // of row-major arrays, unless that takes transposing both sides.
        let keeps_sums = || self.formats().has_scales() || self.data.value_mask.is_some();
        let may_gain = SUITS_CACHES
            && self.len() >= LEAST_LAID_OUT
            && (is_strided(expected) || is_strided(actual))
            && (self.data.mask.is_none() && self.bounds.is_none())
            && (is_strided(expected) == is_strided(actual) || !keeps_sums());
        match expected.shape.or(actual.shape).filter(|_| may_gain) {
            Some(shape) if self.formats().has_scales() => self.permuted(shape, work),
            Some(shape) => self.each_part(shape, work),
            None => Ok(false),
        }
    }

    #[inline(never)]
    fn permuted(&self, shape: &Axes, work: Work) -> Result<bool, Fault> {
        let Some(order) = Permutation::suiting(shape, &self.data.actual) else {
            return Ok(false);
        };
        let ([views_e, views_a], [scales_e, scales_a]) = &mut ([[None; 3]; 2], [None; 2]);
        let expected = order.of(&self.data.expected, views_e, scales_e)?;
        let actual = order.of(&self.data.actual, views_a, scales_a)?;
        self.in_order([expected, actual], order.indices(), work)
            .map(|()| true)
    }

    #[inline(never)]
    fn each_part(&self, shape: &Axes, work: Work) -> Result<bool, Fault> {
        let (expected, actual) = (&self.data.expected, &self.data.actual);
        let Some(parts) = rearrange(shape, expected, actual) else {
            return Ok(false);
        };
        let mut covered = 0;
        for part in parts {
            let [indices, loops_e, loops_a] = part.loops;
            let view_e = expected.visited_by(loops_e, part.len)?;
            let view_a = actual.visited_by(loops_a, part.len)?;
            self.in_order(
                [expected.with(&view_e), actual.with(&view_a)],
                indices,
                work,
            )?;
            covered += part.len;
        }
        (covered == self.len()).then_some(true).ok_or(Fault)
    }

    #[inline(always)]
    fn in_order(
        &self,
        [expected, actual]: [Source; 2],
        indices: Loops,
        work: Work,
    ) -> Result<(), Fault> {
        let most_failures = (self.len() / PAIRS_PER_REARRANGED_FAILURE) as u64;
        let data = &Data {
            expected,
            actual,
            ..*self.data
        };
        let order = &Order {
            indices,
            most_failures,
        };
        let order = [Some(order); _];
        work(&Job {
            data,
            order,
            ..*self
        })
    }

    /// Whether this is a rearranged job with so many failures that its tally is incomplete, and of no use.
    #[inline]
    pub(super) fn gives_up(&self, tally: &Tally) -> bool {
        self.order()
            .is_some_and(|order| tally.failures.count > order.most_failures)
    }
}
