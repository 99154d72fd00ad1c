//! The state of a stream that has a report and gates.

use super::{GateSums, Gating, Sides, logits};
use crate::engine::request::finish;
use crate::engine::{ChunkPlace, require_same};
use crate::format::Formats;
use crate::outcome::{Error, Fault, GateVerdicts, Outcome, Report, Rows};
use crate::simd::with_default_floats;
use core::mem::take;

const BASELINE: &str = "the baseline's type";

#[derive(Clone, Debug)]
pub(crate) struct OutcomeState {
    pub report: Report,
    pub baseline: Option<Formats>,
    pub sums: GateSums,
    /// The axis of slices and their number, once a chunk has come.
    pub slices: Option<[usize; 2]>,
    pub rows: Rows,
    /// The rows of logits in the chunks so far, with those that a mask left nothing of. Tiles need no such count.
    pub rows_received: usize,
}

impl OutcomeState {
    pub fn new(report: Report, baseline: Option<Formats>) -> Self {
        let sums = GateSums::new(baseline.is_some());
        Self {
            report,
            baseline,
            sums,
            slices: None,
            rows: Rows::default(),
            rows_received: 0,
        }
    }

    pub fn add(
        &mut self,
        chunk: &Gating,
        place: ChunkPlace,
        first_index: u64,
        gates: &GateVerdicts,
    ) -> Result<(), Error> {
        let (pairs, all, in_sums) = (
            &chunk.without_rules(),
            &mut self.sums.all,
            Some(first_index),
        );
        let (sum, report) = (chunk.lookups.sum, &mut self.report);
        pairs.validate()?;
        let baseline = chunk.baseline.map(|baseline| baseline.trusted.format);
        require_same(BASELINE, &self.baseline.map(|own| own.actual), &baseline)?;
        // The parts are only lent, since a copy for each chunk would take quadratic time.
        let before = Sides {
            parts: take(&mut all.parts),
            ..all.clone()
        };
        let slices = &pairs.sum_along(gates, Some((sum, &mut all.own)), in_sums, |pass| {
            let (backend, walks) = (report.backend(), (chunk.lookups.report, None));
            report.add(&chunk.data, place, backend, walks, pass)
        })?;
        pairs.add_baseline(all, in_sums)?;
        if gates.iter().all(Option::is_none) {
            return Ok(());
        }
        let cuts =
            with_default_floats(|| pairs.add_others(&mut self.sums, (&before, in_sums), sum))?;
        self.sums.all.parts = before.parts;
        if logits::limit_of(gates).is_some() {
            self.add_rows(pairs, place, gates)?;
        }
        if !pairs.has_parts(gates) {
            return Ok(());
        }

        let first = match (pairs.slicing()?, place, self.report.shape) {
            (Some((_, axis)), ChunkPlace::Tile(tile), Some(whole)) => {
                self.slices = Some([axis, whole.at(axis)]);
                tile.origin.at(axis)
            }
            (slicing, ..) => self.follow(slicing.map(|(shape, axis)| [axis, shape.at(axis)]))?,
        };
        let add = |sides: &mut Sides, at, part: &_| {
            sides.parts.add(first + at, part);
            Ok(())
        };
        with_default_floats(|| {
            let all = &mut self.sums.all;
            pairs.each_part(gates, slices, &mut |at, part| add(all, at, part))?;
            for (cut, others) in cuts.into_iter().zip(&mut self.sums.others) {
                if let Some(others) = others {
                    pairs.each_part_below(cut, gates, &mut |at, part| add(others, at, part))?;
                }
            }
            Ok(())
        })
    }

    fn add_rows(
        &mut self,
        chunk: &Gating,
        place: ChunkPlace,
        gates: &GateVerdicts,
    ) -> Result<(), Error> {
        let (shape, first) = (chunk.shape_of_logits(), self.rows_received);
        let len = shape.as_slice().last().copied();
        if let (ChunkPlace::Tile(tile), Some(whole)) = (place, &self.report.shape) {
            let requirement = "for max_kl, a tile must have whole rows of the last axis";
            Error::require(len == whole.as_slice().last().copied(), requirement)?;
            let len = len.unwrap_or(1);
            return chunk.add_rows(gates, &mut self.rows, &|row| {
                tile.index_in(whole, row * len) / len
            });
        }
        // A chunk of one axis might be a row, or a part of one.
        Error::require(
            shape.rank > 1,
            "for max_kl, a chunk needs a shape of at least two axes, such as [1, n] for one row",
        )?;
        let count = chunk.data.actual.len / len.unwrap_or(1).max(1);
        self.rows_received = first.checked_add(count).ok_or(Fault)?;
        chunk.add_rows(gates, &mut self.rows, &|row| first + row)
    }

    /// Notes the `slices` of a later part, and gives the number of its first. Chunks are stacked along their first axis.
    fn follow(&mut self, slices: Option<[usize; 2]>) -> Result<usize, Error> {
        match (&mut self.slices, slices) {
            (Some([0, count]), Some([0, more])) if self.report.shape.is_none() => {
                let first = *count;
                *count = first.checked_add(more).ok_or(Fault)?;
                Ok(first)
            }
            (Some(own), Some(later)) => {
                require_same("the axis of slices, and its extent", own, &later).map(|()| 0)
            }
            (own, later) => {
                *own = own.or(later);
                Ok(0)
            }
        }
    }

    pub fn append(&mut self, later: &Self, offset: u64) -> Result<(), Error> {
        self.report.append(&later.report, offset)?;
        require_same(BASELINE, &self.baseline, &later.baseline)?;
        let first_slice = self.follow(later.slices)?;
        let mut rows = later.rows;
        rows.worst = rows.worst.checked_add(self.rows_received).ok_or(Fault)?;
        self.rows_received = (self.rows_received.checked_add(later.rows_received)).ok_or(Fault)?;
        with_default_floats(|| {
            self.sums.append(&later.sums, first_slice);
            self.rows.join(&rows);
        });
        Ok(())
    }

    /// Its report is yet to be finished. `open_gates` gives the gates for an axis of slices.
    pub fn outcome(
        &self,
        open_gates: impl FnOnce(Option<usize>) -> GateVerdicts,
        checks_default: bool,
        are_tokens: bool,
    ) -> Result<Outcome, Error> {
        let (mut report, own) = (self.report.clone(), &self.sums.all.own);
        let has_own_rules = report.has_own_bounds || report.excused() > 0;
        report.default_check = (checks_default && !has_own_rules).then(|| own.largest());
        let axis = self.slices.map(|[axis, _]| axis);
        let mut gates = open_gates(axis);
        if gates.iter().any(Option::is_some) {
            self.sums.judge(&mut gates, |gates, sides, _| {
                sides.judge(gates, (axis, are_tokens), &|take| {
                    sides.parts.iter().try_for_each(|(at, part)| take(at, part))
                })
            })?;
            (gates.iter_mut().flatten()).for_each(|verdict| verdict.take_rows(&self.rows));
        }
        let norms = finish(own, report.backend()).ok();
        Ok(Outcome {
            report,
            gates,
            norms,
        })
    }
}
