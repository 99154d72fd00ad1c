//! How each gate fared, and the whole outcome.

use super::{Norms, Report, Rows};
use crate::format::Format;
use crate::outcome::Error;
use crate::rule::{Figure, Gate};

/// How one gate fared.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct GateVerdict {
    gate: Gate,
    /// That of the whole array, or of the worst slice so far.
    figure: Figure,
    /// The parts that were judged, which are the slices, the rows of logits or the one whole array, and those that failed.
    parts: usize,
    failed: usize,
    worst: usize,
    axis: Option<usize>,
    /// The rows of logits whose largest one moved.
    moved: usize,
    pub(crate) huge_values: u64,
    /// A baseline's error counts as at least one rounding to this format.
    pub(crate) floor: Option<&'static Format>,
}

/// A place for each kind of gate.
pub(crate) type GateVerdicts = [Option<GateVerdict>; Gate::KINDS];

impl GateVerdict {
    /// One that has judged nothing yet, and so does not pass.
    pub(crate) fn new(gate: Gate, axis: Option<usize>) -> Self {
        Self {
            gate,
            figure: Figure {
                value: f64::NAN,
                non_finite_failures: 0,
            },
            parts: 0,
            failed: 0,
            worst: 0,
            axis: axis.filter(|_| gate.max_kl().is_none()),
            moved: 0,
            huge_values: 0,
            floor: None,
        }
    }

    /// Takes the figure of slice number `at`, or of the whole. Of equally bad ones, the first is kept.
    /// This needs the default floating-point mode.
    pub(crate) fn add(&mut self, at: usize, figure: Figure) {
        if self.parts == 0 || self.gate.badness(figure) > self.gate.badness(self.figure) {
            (self.worst, self.figure) = (at, figure);
        }
        self.parts += 1;
        self.failed += usize::from(!self.gate.holds(figure));
    }

    /// A gate on logits takes its verdict from their `rows`, unless a NaN or an infinity has failed it.
    pub(crate) fn take_rows(&mut self, rows: &Rows) {
        if self.gate.max_kl().is_some() && self.parts == 0 {
            (self.parts, self.failed, self.moved) = (rows.judged, rows.failed, rows.moved);
            (self.worst, self.figure.value) = (rows.worst, rows.kl);
        }
    }

    /// For [`Gate::MaxKl`], the row-major number of the worst row, and the count of rows whose largest logit moved.
    #[must_use]
    pub fn rows(&self) -> Option<[usize; 2]> {
        let has_rows = self.gate.max_kl().is_some() && self.figure.non_finite_failures == 0;
        has_rows.then_some([self.worst, self.moved])
    }

    /// The gate.
    #[must_use]
    pub fn gate(&self) -> Gate {
        self.gate
    }

    /// The figure that it was held against: that of the whole array, or of the worst slice or row.
    #[must_use]
    pub fn figure(&self) -> f64 {
        self.figure.value
    }

    /// The verdict.
    ///
    /// # Errors
    ///
    /// The gate failed.
    pub fn check(&self) -> Result<(), Error> {
        let (measured, non_finite_failures) = (self.figure.value, self.figure.non_finite_failures);
        match self.axis {
            _ if self.parts > 0 && self.failed == 0 => Ok(()),
            _ if self.rows().is_some() => Err(Error::RowsFailed {
                limit: self.gate.limit(),
                rows: self.parts,
                failed: self.failed,
                worst: self.worst,
                measured,
                moved: self.moved,
            }),
            None => Err(Error::GateFailed {
                gate: self.gate,
                measured,
                non_finite_failures,
                huge_values: self.huge_values,
            }),
            Some(axis) => Err(Error::SlicesFailed {
                gate: self.gate,
                axis,
                slices: self.parts,
                failed: self.failed,
                worst: self.worst,
                measured,
                non_finite_failures,
                huge_values: self.huge_values,
            }),
        }
    }
}

/// All that [`Rules`](crate::Rules) found: the report on the pairs, each gate's verdict, and the norms.
///
/// `Display` gives the text to print when a test fails; that text is not a stable format.
#[derive(Clone, Debug)]
#[must_use = "an outcome is returned for failures too: ask it whether it `passed`"]
pub struct Outcome {
    pub(crate) report: Report,
    pub(crate) gates: GateVerdicts,
    /// They are here if they were [asked for](crate::Rules::wants_norms), and there is a finite pair.
    pub norms: Option<Norms>,
}

/// The outcome of rules without a gate.
impl From<Report> for Outcome {
    fn from(report: Report) -> Self {
        Self {
            report,
            gates: [None; Gate::KINDS],
            norms: None,
        }
    }
}

impl Outcome {
    /// Whether the report passed, and every gate.
    #[must_use]
    pub fn passed(&self) -> bool {
        self.check().is_ok()
    }

    /// The whole verdict.
    ///
    /// # Errors
    ///
    /// What [`Report::check`] gives, or else the first gate that failed.
    pub fn check(&self) -> Result<(), Error> {
        self.report.check()?;
        self.gates().try_for_each(GateVerdict::check)
    }

    /// The report on the pairs, whose own verdict leaves out the gates.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The verdict of each gate, in the order of [`Gate`]'s variants.
    pub fn gates(&self) -> impl Iterator<Item = &GateVerdict> {
        self.gates.iter().flatten()
    }
}
