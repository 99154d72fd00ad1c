//! The state of a stream that has a report and gates.

use super::Gating;
use super::huge::{self, least_huge};
use crate::engine::{OnBackend, Place, require_same};
use crate::format::Formats;
use crate::outcome::{Error, GateVerdicts, Norms, Outcome, Report, Totals};
use crate::rule::reference::Sums;
use crate::simd::{Backend, with_default_floats};

/// The sums of the actual values against the expected ones, and those of any baseline.
#[derive(Clone, Debug)]
pub(crate) struct Measured {
    pub own: Sums,
    pub baseline: Option<Sums>,
}

impl Measured {
    pub fn new(has_baseline: bool) -> Self {
        Self {
            own: Sums::ZERO,
            baseline: has_baseline.then_some(Sums::ZERO),
        }
    }

    /// The largest |e|.
    pub fn top(&self) -> f64 {
        self.own.largest().expected.get()
    }

    fn append(&mut self, later: &Self) {
        self.own.append(&later.own);
        if let Some((own, later)) = self.baseline.as_mut().zip(later.baseline.as_ref()) {
            own.append(later);
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct OutcomeState {
    pub report: Report,
    pub baseline: Option<Formats>,
    pub all: Measured,
    /// The same without the huge values, as long as those stand apart.
    pub others: Option<Measured>,
}

impl OnBackend for OutcomeState {
    fn backend(&self) -> Backend {
        self.report.backend()
    }

    fn set_backend(&mut self, backend: Backend) {
        self.report.set_backend(backend);
    }
}

impl OutcomeState {
    pub fn new(report: Report, baseline: Option<Formats>) -> Self {
        Self {
            report,
            baseline,
            all: Measured::new(baseline.is_some()),
            others: None,
        }
    }

    /// The sums of the values so far that are not huge beside `top`, which is at least their own largest.
    fn others_beside(&self, top: f64) -> Option<Measured> {
        match self.all.top() < least_huge(top) {
            true => Some(self.all.clone()),
            false => self.others.clone(),
        }
    }

    pub fn add(
        &mut self,
        chunk: &Gating,
        place: Place,
        first_index: u64,
        has_gates: bool,
    ) -> Result<(), Error> {
        self.report
            .add(&chunk.data, place, (chunk.lookups.report, None))?;
        chunk.valid_shape()?;
        let baseline = chunk.baseline.map(|baseline| baseline.trusted.format);
        require_same(
            "the baseline's type",
            &self.baseline.map(|formats| formats.actual),
            &baseline,
        )?;
        with_default_floats(|| {
            let mut all = self.all.clone();
            chunk.add_to(&mut all, Some(first_index), true)?;
            if let Some(others) = chunk.without_huge(all.top()).filter(|_| has_gates) {
                self.others = self.others_beside(all.top());
                others.add_unless_near(all.top(), &mut self.others, Some(first_index), true)?;
            }
            self.all = all;
            Ok(())
        })
    }

    pub fn append(&mut self, later: &Self, offset: u64) -> Result<(), Error> {
        self.report.append(&later.report, offset)?;
        require_same("the baseline's type", &self.baseline, &later.baseline)?;
        with_default_floats(|| {
            let top = self.all.top().max(later.all.top());
            let both = self.others_beside(top).zip(later.others_beside(top));
            self.others = both
                .filter(|_| top >= huge::LEAST_HUGE)
                .map(|(mut own, later)| {
                    own.append(&later);
                    own
                });
            self.all.append(&later.all);
        });
        Ok(())
    }

    /// Its report is yet to be finished.
    pub fn outcome(&self, open: GateVerdicts, checks_default: bool) -> Result<Outcome, Error> {
        let (mut report, mut gates) = (self.report.clone(), open);
        let has_own_rules = report.has_own_bounds || report.excused() > 0;
        report.default_check = (checks_default && !has_own_rules).then(|| self.all.own.largest());
        self.all.judge(&mut gates, 0, None)?;
        let others = self.others.as_ref();
        huge::judge_others(&mut gates, open, &self.all, others, |gates, others| {
            others.judge(gates, 0, None)
        })?;
        let (totals, backend) = (Totals::of(&self.all.own), report.backend());
        Ok(Outcome {
            report,
            gates,
            norms: totals
                .require_pairs()
                .ok()
                .map(|()| Norms { totals, backend }),
        })
    }
}
