//! The state of a stream that has a report and gates.

use super::{GateSums, Gating};
use crate::engine::request::finish;
use crate::engine::{ChunkPlace, require_same};
use crate::format::Formats;
use crate::outcome::{Error, GateVerdicts, Outcome, Report};
use crate::simd::with_default_floats;

const BASELINE: &str = "the baseline's type";

#[derive(Clone, Debug)]
pub(crate) struct OutcomeState {
    pub report: Report,
    pub baseline: Option<Formats>,
    pub sums: GateSums,
}

impl OutcomeState {
    pub fn new(report: Report, baseline: Option<Formats>) -> Self {
        let sums = GateSums::new(baseline.is_some());
        Self {
            report,
            baseline,
            sums,
        }
    }

    pub fn add(
        &mut self,
        chunk: &Gating,
        place: ChunkPlace,
        first_index: u64,
        has_gates: bool,
    ) -> Result<(), Error> {
        let (backend, walks) = (self.report.backend(), (chunk.lookups.report, None));
        self.report.add(&chunk.data, place, backend, walks)?;
        chunk.valid_shape()?;
        let baseline = chunk.baseline.map(|baseline| baseline.trusted.format);
        require_same(BASELINE, &self.baseline.map(|own| own.actual), &baseline)?;
        let (before, sum, place) = (&self.sums.all.clone(), chunk.lookups.sum, Some(first_index));
        (chunk.request(place)).add_to_sums(sum, &mut self.sums.all.own)?;
        chunk.add_baseline(&mut self.sums.all, place)?;
        if has_gates {
            with_default_floats(|| self.sums.add_others(before, chunk, place, sum))?;
        }
        Ok(())
    }

    pub fn append(&mut self, later: &Self, offset: u64) -> Result<(), Error> {
        self.report.append(&later.report, offset)?;
        require_same(BASELINE, &self.baseline, &later.baseline)?;
        with_default_floats(|| self.sums.append(&later.sums));
        Ok(())
    }

    /// Its report is yet to be finished.
    pub fn outcome(&self, mut gates: GateVerdicts, checks_default: bool) -> Result<Outcome, Error> {
        let (mut report, own) = (self.report.clone(), &self.sums.all.own);
        let has_own_rules = report.has_own_bounds || report.excused() > 0;
        report.default_check = (checks_default && !has_own_rules).then(|| own.largest());
        self.sums.judge(&mut gates, None)?;
        let norms = finish(own, report.backend()).ok();
        Ok(Outcome {
            report,
            gates,
            norms,
        })
    }
}
