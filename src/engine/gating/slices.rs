//! The sums of each slice along an axis, or of the whole for a correlation.
//!
//! In plain form, a slice is a comparison of its own, between two views. With a heap, one pass gives those of all.

use super::{Gating, Sides, TakePart, needs};
use crate::data::Slice;
use crate::kernel::columns::Terms;
use crate::outcome::{Axes, Error, GateVerdict, Part};
use crate::walk::{Data, SlicePlan, Slices, Summing};

/// The sums of all the slices, where they could be had in one pass.
pub(super) type AtOnce = Option<(SlicePlan, Slices)>;

pub(super) type Gates = [Option<GateVerdict>];

impl Gating<'_> {
    /// Whether the sums of the whole do not suffice for the `gates`.
    pub(super) fn has_parts(&self, gates: &Gates) -> bool {
        self.axis.is_some() || needs(gates, Terms::Centred)
    }

    /// The shape and the axis of slices, if there is one.
    pub(super) fn slicing(&self) -> Result<Option<(&Axes, usize)>, Error> {
        let Some(axis) = self.axis else {
            return Ok(None);
        };
        // Each element of a plain slice would be a slice, on which a cosine only checks the sign.
        let requirement = "each_slice needs a shape: give either side as a View";
        let shape = self.data.expected.shape.or(self.data.actual.shape);
        let shape = shape.ok_or(Error::Unsupported { requirement })?;
        let rank = shape.rank.into();
        (axis < rank)
            .then_some(Some((shape, axis)))
            .ok_or(Error::NoSuchAxis { axis, rank })
    }

    pub(super) fn plan(&self, gates: &Gates) -> Result<Option<SlicePlan>, Error> {
        let axis = match self.slicing()? {
            Some((shape, axis)) => [shape.stride(axis), shape.at(axis)],
            None => [self.data.actual.len, 1],
        };
        let (job, walk) = self.request(None).job(self.lookups.columns)?;
        let gates = gates.iter().flatten().map(GateVerdict::gate);
        Ok(SlicePlan::new(&job, walk, axis, gates))
    }

    /// In a pass of their own, under the masks of any `deciding` pairs.
    pub(super) fn at_once(
        &self,
        gates: &Gates,
        deciding: Option<&Gating>,
    ) -> Result<AtOnce, Error> {
        let Some(plan) = self.plan(gates)? else {
            return Ok(None);
        };
        let (job, mut slices) = (
            self.request(None).job(self.lookups.columns)?.0,
            Slices::default(),
        );
        if let Some(deciding) = deciding {
            let (own, values) = &deciding.request(None).job(deciding.lookups.values)?;
            job.each_where((own, *values), |part, range| {
                slices.add(&plan, (part, job.len()), range, false)
            })?;
        } else {
            slices = Summing::new(self.settings.threads, &job, None, Some(&plan)).finish(&job)?;
        }
        Ok(Some((plan, slices)))
    }

    /// Gives `take` each slice with its number, or the whole as number 0. `own` may have their sums already.
    pub(super) fn each_part(
        &self,
        gates: &Gates,
        own: &AtOnce,
        take: TakePart,
    ) -> Result<(), Error> {
        let trusted = match self.trusted().filter(|_| own.is_some()) {
            Some((trusted, deciding)) => trusted.at_once(gates, deciding)?,
            None => None,
        };
        let known = |at| {
            let of = |sums: &AtOnce| {
                sums.as_ref()
                    .and_then(|(plan, slices)| slices.part(plan, at))
            };
            let mut part = of(own)?;
            if self.baseline.is_some() {
                part.baseline = Some(of(&trusted)?.own);
            }
            Some(part)
        };
        let Some((shape, axis)) = self.slicing()? else {
            return take(0, &known(0).map_or_else(|| self.part(gates), Ok)?);
        };
        // An empty array can have any number of slices.
        for at in 0..self.data.actual.len.min(shape.at(axis)) {
            let alone = || self.part_of(&Slice::new(shape, axis, at), gates);
            take(at, &known(at).map_or_else(alone, Ok)?)?;
        }
        Ok(())
    }

    /// As [`each_part`](Self::each_part), for the pairs whose |e| is below `cut`.
    pub(super) fn each_part_below(
        &self,
        cut: f64,
        gates: &Gates,
        take: TakePart,
    ) -> Result<(), Error> {
        let below = self.below(cut);
        below.each_part(gates, &below.at_once(gates, None)?, take)
    }

    fn part_of(&self, slice: &Slice, gates: &Gates) -> Result<Part, Error> {
        let (mut alone, [room_e, room_a, room_t]) = (*self, &mut [None; 3]);
        alone.data = Data {
            expected: slice.of(&self.data.expected, room_e)?,
            actual: slice.of(&self.data.actual, room_a)?,
            mask: self.data.mask.map(|mask| mask.of_slice(&slice.indices)),
            ..self.data
        };
        if let Some(baseline) = &mut alone.baseline {
            baseline.trusted = slice.of(&baseline.trusted, room_t)?;
        }
        alone.part(gates)
    }

    fn part(&self, gates: &Gates) -> Result<Part, Error> {
        let (sides, is_centred) = (
            &mut Sides::new(self.baseline.is_some()),
            needs(gates, Terms::Centred),
        );
        let sum = self.sum(is_centred || needs(gates, Terms::Products));
        self.request(None).add_to_sums(sum, &mut sides.own)?;
        self.add_baseline(sides, None)?;
        let mut part = sides.whole();
        if is_centred {
            part.moments = self.moments(&part.own)?;
        }
        Ok(part)
    }
}
