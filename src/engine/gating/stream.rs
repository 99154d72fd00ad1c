//! The state of a stream that has a report and gates.

use super::{GateSums, Gating, Sides};
use crate::engine::request::finish;
use crate::engine::{ChunkPlace, require_same};
use crate::format::Formats;
use crate::outcome::{Error, Fault, GateVerdict, GateVerdicts, MAX_RANK, Outcome, Report};
use crate::rule::Gate;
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
}

impl OutcomeState {
    pub fn new(report: Report, baseline: Option<Formats>) -> Self {
        let sums = GateSums::new(baseline.is_some());
        Self {
            report,
            baseline,
            sums,
            slices: None,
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
        let cuts = with_default_floats(|| self.sums.add_others(&before, pairs, in_sums, sum))?;
        self.sums.all.parts = before.parts;
        if !pairs.has_parts(gates) {
            return Ok(());
        }

        let first = match (pairs.slicing()?, place, self.report.shape) {
            (Some((_, axis)), ChunkPlace::Tile(tile), Some(whole)) => {
                self.slices = Some([axis, whole.values[axis % MAX_RANK]]);
                tile.origin.values[axis % MAX_RANK]
            }
            (slicing, ..) => {
                self.follow(slicing.map(|(shape, axis)| [axis, shape.values[axis % MAX_RANK]]))?
            }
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
        with_default_floats(|| self.sums.append(&later.sums, first_slice));
        Ok(())
    }

    /// Its report is yet to be finished.
    pub fn outcome(
        &self,
        gates: [Option<Gate>; Gate::KINDS],
        checks_default: bool,
    ) -> Result<Outcome, Error> {
        let (mut report, own) = (self.report.clone(), &self.sums.all.own);
        let has_own_rules = report.has_own_bounds || report.excused() > 0;
        report.default_check = (checks_default && !has_own_rules).then(|| own.largest());
        let axis = self.slices.map(|[axis, _]| axis);
        let mut gates = gates.map(|gate| Some(GateVerdict::new(gate?, axis)));
        if gates.iter().any(Option::is_some) {
            self.sums.judge(&mut gates, |gates, sides, _| {
                sides.judge(gates, axis, &|take| {
                    sides.parts.iter().try_for_each(|(at, part)| take(at, part))
                })
            })?;
        }
        let norms = finish(own, report.backend()).ok();
        Ok(Outcome {
            report,
            gates,
            norms,
        })
    }
}
