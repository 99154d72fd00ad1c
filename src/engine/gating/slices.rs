//! Holding each slice along an axis to a gate. A slice is a comparison of its own, between two views.

use super::Gating;
use crate::data::Slice;
use crate::outcome::{Axes, Error, GateVerdict};
use crate::walk::Data;

impl Gating<'_> {
    pub(super) fn judge_slices(
        &self,
        shape: &Axes,
        axis: usize,
        gates: &mut [Option<GateVerdict>],
    ) -> Result<(), Error> {
        let extent = *shape.as_slice().get(axis).ok_or(Error::NoSuchAxis {
            axis,
            rank: shape.rank.into(),
        })?;
        // An empty array can have any number of slices.
        let extent = extent.min(self.data.actual.len);
        let (mut has_slices, mut left_out) = (false, 0);
        for at in 0..extent {
            match self.judge_slice(&Slice::new(shape, axis, at), at, gates) {
                Err(Error::NoFinitePairs { compared }) => left_out += compared,
                judged => has_slices = judged.map(|()| true)?,
            }
        }
        has_slices
            .then_some(())
            .ok_or(Error::NoFinitePairs { compared: left_out })
    }

    fn judge_slice(
        &self,
        slice: &Slice,
        at: usize,
        gates: &mut [Option<GateVerdict>],
    ) -> Result<(), Error> {
        let [room_e, room_a, room_t] = &mut [None; 3];
        let data = Data {
            expected: slice.of(&self.data.expected, room_e)?,
            actual: slice.of(&self.data.actual, room_a)?,
            mask: self.data.mask.map(|mask| mask.of_slice(&slice.indices)),
            bounds: None,
            excuse: None,
            ..self.data
        };
        let mut part = Gating { data, ..*self };
        if let Some(baseline) = &mut part.baseline {
            baseline.trusted = slice.of(&baseline.trusted, room_t)?;
        }
        part.judge_as(at, gates)
    }
}
