//! Walking views in the order that suits their memory, where the result does not depend on order.

use super::{Data, Job};
use crate::data::{Loops, rearrange};
use crate::outcome::{Fault, Tally};
use crate::simd::PairSet;
use crate::tuning::{LEAST_LAID_OUT, PAIRS_PER_REARRANGED_FAILURE, SUITS_CACHES};

/// The order of a rearranged job.
pub(crate) struct Order {
    /// Takes a position to its index. Every stride is positive.
    pub(super) indices: Loops,
    /// With more failures than this, a report gives up.
    pub(super) most_failures: u64,
}

impl Order {
    /// The offset with the lowest index among the `pairs` of a block at `start`. Indices rise along a row.
    pub(super) fn first_of(&self, start: usize, pairs: &PairSet) -> Option<usize> {
        let mut row_end = 0;
        let row_firsts = pairs.offsets().filter_map(|offset| {
            let (index, left_in_row) =
                (offset >= row_end).then(|| self.indices.locate(start + offset))?;
            row_end = offset + left_in_row;
            Some((index, offset))
        });
        row_firsts.min().map(|(_, offset)| offset)
    }
}

impl Job<'_> {
    /// Gives `work` jobs that have each pair once between them, in a better order, and returns whether
    /// there is one. Their positions mean nothing to a caller, but their pairs keep their indices.
    #[inline]
    pub fn rearranged(
        &self,
        work: &mut dyn FnMut(&Job) -> Result<(), Fault>,
    ) -> Result<bool, Fault> {
        let Data {
            expected,
            actual,
            bounds,
            ..
        } = self.data;
        // Masks, bounds and scales go by row-major position, and so do the walks of compound values.
        let may_gain = SUITS_CACHES
            && !self.formats().are_compound()
            && self.len() >= LEAST_LAID_OUT
            && [expected, actual]
                .iter()
                .any(|side| side.is_view() && side.dense().is_none())
            && (self.data.selects_all() && bounds.is_none() && self.executor.cpu().is_some());
        if may_gain {
            self.each_part(work)
        } else {
            Ok(false)
        }
    }

    #[inline(never)]
    fn each_part(&self, work: &mut dyn FnMut(&Job) -> Result<(), Fault>) -> Result<bool, Fault> {
        let Data {
            expected, actual, ..
        } = self.data;
        let shape = expected.shape.or(actual.shape);
        let Some(parts) = shape.and_then(|shape| rearrange(shape, expected, actual)) else {
            return Ok(false);
        };
        let mut covered = 0;
        for part in parts {
            let [indices, loops_e, loops_a] = part.loops;
            let (view_e, view_a) = (
                expected.visited_by(loops_e, part.len)?,
                actual.visited_by(loops_a, part.len)?,
            );
            let data = &Data {
                expected: expected.with(&view_e),
                actual: actual.with(&view_a),
                ..*self.data
            };
            let most_failures = (self.len() / PAIRS_PER_REARRANGED_FAILURE) as u64;
            work(&Job {
                data,
                order: Some(&Order {
                    indices,
                    most_failures,
                }),
                ..*self
            })?;
            covered += part.len;
        }
        (covered == self.len()).then_some(true).ok_or(Fault)
    }

    /// Whether this is a rearranged job with so many failures that its tally is incomplete, and of no use.
    #[inline]
    pub fn gives_up(&self, tally: &Tally) -> bool {
        self.order()
            .is_some_and(|order| tally.failures.count > order.most_failures)
    }
}
