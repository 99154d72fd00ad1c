//! Holding each slice along an axis to a gate. A slice is a comparison of its own, between two views.

use super::{Baseline, Gating};
use crate::data::{Axes, Slice};
use crate::error::Error;
use crate::gates::{Figure, Gate};
use crate::walk::Data;

impl Gating<'_> {
    /// Gives the figure of the worst slice. Of equally bad ones, that is the first.
    pub(super) fn check_slices(
        &self,
        shape: &Axes,
        axis: usize,
        gate: Gate,
    ) -> Result<Figure, Error> {
        let extent = *shape.as_slice().get(axis).ok_or(Error::NoSuchAxis {
            axis,
            rank: shape.rank.into(),
        })?;
        // An empty array can have any number of slices.
        let extent = extent.min(self.data.actual.len);
        let (mut worst, mut slices, mut failed, mut left_out) = (None, 0, 0, 0);
        for at in 0..extent {
            let figure = match self.figure_of(&Slice::new(shape, axis, at), gate) {
                Err(Error::NoFinitePairs { compared }) => {
                    left_out += compared;
                    continue;
                }
                figure => figure?,
            };
            slices += 1;
            failed += usize::from(gate.check(figure).is_err());
            if worst.is_none_or(|(_, worst)| gate.badness(figure) > gate.badness(worst)) {
                worst = Some((at, figure));
            }
        }
        match worst.ok_or(Error::NoFinitePairs { compared: left_out })? {
            (_, figure) if failed == 0 => Ok(figure),
            (worst, figure) => Err(Error::SlicesFailed {
                gate,
                axis,
                slices,
                failed,
                worst,
                measured: figure.value,
                non_finite_failures: figure.non_finite_failures,
            }),
        }
    }

    fn figure_of(&self, slice: &Slice, gate: Gate) -> Result<Figure, Error> {
        let [room_e, room_a, room_t] = &mut [None; 3];
        let data = Data {
            expected: slice.of(&self.data.expected, room_e)?,
            actual: slice.of(&self.data.actual, room_a)?,
            mask: self.data.mask.map(|mask| mask.of_slice(&slice.indices)),
            bounds: None,
            excuse: None,
            ..self.data
        };
        let baseline = match self.baseline {
            Some(Baseline { trusted, sum }) => Some(Baseline {
                trusted: slice.of(&trusted, room_t)?,
                sum,
            }),
            None => None,
        };
        Gating {
            data,
            baseline,
            ..*self
        }
        .figure(gate)
    }
}
