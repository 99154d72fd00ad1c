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
        let rank = shape.rank.into();
        let extent = (shape.as_slice().get(axis)).ok_or(Error::NoSuchAxis { axis, rank })?;
        // An empty array can have any number of slices.
        let extent = self.data.actual.len.min(*extent);
        let (mut has_slices, mut left_out) = (false, 0);
        for at in 0..extent {
            let (slice, [room_e, room_a, room_t]) = (Slice::new(shape, axis, at), &mut [None; 3]);
            let mut part = *self;
            part.data = Data {
                expected: slice.of(&self.data.expected, room_e)?,
                actual: slice.of(&self.data.actual, room_a)?,
                mask: self.data.mask.map(|mask| mask.of_slice(&slice.indices)),
                bounds: None,
                excuse: None,
                ..self.data
            };
            if let Some(baseline) = &mut part.baseline {
                baseline.trusted = slice.of(&baseline.trusted, room_t)?;
            }
            match part.judge_as(at, gates) {
                Err(Error::NoFinitePairs { compared }) => left_out += compared,
                judged => has_slices = judged.map(|()| true)?,
            }
        }
        has_slices
            .then_some(())
            .ok_or(Error::NoFinitePairs { compared: left_out })
    }
}
