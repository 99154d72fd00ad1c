//! All that is known of one comparison, and its text.

use crate::printable;
use crate::rules::Limit;
use std::fmt::{self, Display, Formatter};
use std::ops::Range;
use ulpcmp::{Diagnosis, Error, Finding, Norms, Report};

/// From best to worst. The numbers are the command's exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Passed = 0,
    Failed = 1,
    Refused = 2,
}

impl Status {
    pub fn name(self) -> &'static str {
        ["passed", "failed", "refused"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub struct GateVerdict {
    pub limit: Limit,
    /// That of the whole, or of the worst slice.
    pub figure: f64,
    pub failure: Option<Error>,
}

impl GateVerdict {
    /// A gate that cannot be judged is an error.
    pub(crate) fn new(limit: Limit, verdict: Result<f64, Error>) -> Result<Self, Error> {
        let figure = match verdict {
            Ok(measured)
            | Err(Error::GateFailed { measured, .. } | Error::SlicesFailed { measured, .. }) => {
                measured
            }
            Err(refusal) => return Err(refusal),
        };
        Ok(Self {
            limit,
            figure,
            failure: verdict.err(),
        })
    }
}

#[derive(Clone, Debug)]
pub struct Findings {
    pub diagnosis: Diagnosis,
    /// The tile that was diagnosed, if not the whole.
    pub part: Option<Vec<Range<usize>>>,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub report: Report,
    pub gates: Vec<GateVerdict>,
    pub norms: Option<Norms>,
    pub findings: Option<Findings>,
}

impl From<Report> for Outcome {
    fn from(report: Report) -> Self {
        Self {
            report,
            gates: Vec::new(),
            norms: None,
            findings: None,
        }
    }
}

impl Outcome {
    pub fn passed(&self) -> bool {
        self.report.passed() && self.failed_gates().next().is_none()
    }

    pub fn failed_gates(&self) -> impl Iterator<Item = &Error> {
        self.gates.iter().filter_map(|gate| gate.failure.as_ref())
    }

    pub fn each_finding(&self) -> impl Iterator<Item = Finding> {
        self.findings
            .iter()
            .flat_map(|findings| findings.diagnosis.findings())
    }

    pub(crate) fn set_norms(&mut self, norms: Result<Norms, Error>) -> Result<(), Error> {
        self.norms = match norms {
            Err(Error::NoFinitePairs { .. }) => None,
            norms => Some(norms?),
        };
        Ok(())
    }

    /// The place whose surroundings are worth a diagnosis.
    pub fn worst_place(&self) -> Option<Vec<usize>> {
        let worst = self
            .report
            .worst_failure()
            .or(self.report.max_abs().map(|peak| peak.pair()))?;
        worst.coordinates().map(Vec::from)
    }
}

impl Display for Outcome {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.failed_gates()
            .try_for_each(|failure| writeln!(f, "FAILED  gate: {failure}"))?;
        let report = self.report.to_string();
        // The pairs' own verdict must not read as that of the whole.
        match report.strip_prefix("PASSED  ").filter(|_| !self.passed()) {
            Some(rest) => write!(f, "  pairs  {rest}"),
            None => f.write_str(&report),
        }?;
        for gate in self.gates.iter().filter(|gate| gate.failure.is_none()) {
            let Limit { name, limit, .. } = gate.limit;
            write!(
                f,
                "\n  gate   {name}={limit:?} holds, at {:.4e}",
                gate.figure
            )?;
        }
        self.each_finding()
            .try_for_each(|finding| write!(f, "\n  found  {finding}"))?;
        if let Some(Findings {
            part: Some(part), ..
        }) = &self.findings
            && self.each_finding().next().is_some()
        {
            write!(f, "\n         (only the part {part:?} was diagnosed)")?;
        }
        Ok(())
    }
}

/// An outcome, or the reason that there is none.
#[derive(Clone, Debug)]
pub enum Verdict {
    Compared(Box<Outcome>),
    /// The two sides do not correspond, as when their shapes differ.
    Failed(String),
    Refused(String),
}

impl Verdict {
    pub fn status(&self) -> Status {
        match self {
            Self::Compared(outcome) if outcome.passed() => Status::Passed,
            Self::Compared(_) | Self::Failed(_) => Status::Failed,
            Self::Refused(_) => Status::Refused,
        }
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        match self {
            Self::Compared(outcome) => Some(outcome),
            _ => None,
        }
    }

    pub fn shapes_differ(expected: &[usize], actual: &[usize]) -> Self {
        Self::Failed(format!(
            "the shapes differ: expected {expected:?}, actual {actual:?}"
        ))
    }

    /// Why this is not a pass, in one line.
    pub fn reason(&self) -> Option<String> {
        match self {
            Self::Compared(outcome) => {
                let failure = outcome.report.check().err();
                failure
                    .as_ref()
                    .or(outcome.failed_gates().next())
                    .map(Error::to_string)
            }
            Self::Failed(reason) | Self::Refused(reason) => Some(reason.clone()),
        }
    }
}

impl From<Outcome> for Verdict {
    fn from(outcome: Outcome) -> Self {
        Self::Compared(Box::new(outcome))
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compared(outcome) => outcome.fmt(f),
            Self::Failed(reason) => write!(f, "FAILED  {}", printable(reason)),
            Self::Refused(reason) => write!(f, "REFUSED  {}", printable(reason)),
        }
    }
}
