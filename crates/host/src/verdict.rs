//! All that is known of one comparison, and its text.

use crate::printable;
use std::fmt::{self, Display, Formatter};
use std::ops::Range;
use ulpcmp::{Diagnosis, Finding, Outcome};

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
pub struct Findings {
    pub(crate) diagnosis: Diagnosis,
    pub(crate) part: Option<Vec<Range<usize>>>,
}

/// The place whose surroundings are worth a diagnosis.
pub fn worst_place(outcome: &Outcome) -> Option<Vec<usize>> {
    let report = outcome.report();
    let largest = report.max_abs().map(|peak| peak.pair());
    report
        .worst_failure()
        .or(largest)?
        .coordinates()
        .map(Vec::from)
}

/// An outcome, or the reason that there is none.
#[derive(Clone, Debug)]
pub enum Verdict {
    Compared(Box<Outcome>, Option<Box<Findings>>),
    /// The two sides do not correspond, as when their shapes differ.
    Failed(String),
    Refused(String),
}

impl Verdict {
    pub fn status(&self) -> Status {
        match self {
            Self::Compared(outcome, _) if outcome.passed() => Status::Passed,
            Self::Compared(..) | Self::Failed(_) => Status::Failed,
            Self::Refused(_) => Status::Refused,
        }
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        match self {
            Self::Compared(outcome, _) => Some(outcome),
            _ => None,
        }
    }

    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        let found = match self {
            Self::Compared(_, Some(found)) => Some(found.diagnosis.findings()),
            _ => None,
        };
        found.into_iter().flatten()
    }

    /// The tile that was diagnosed, if not the whole.
    pub fn diagnosed_part(&self) -> Option<&[Range<usize>]> {
        match self {
            Self::Compared(_, Some(found)) => found.part.as_deref(),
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
            Self::Compared(outcome, _) => outcome.check().err().map(|failure| failure.to_string()),
            Self::Failed(reason) | Self::Refused(reason) => Some(reason.clone()),
        }
    }
}

impl From<Outcome> for Verdict {
    fn from(outcome: Outcome) -> Self {
        Self::Compared(Box::new(outcome), None)
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compared(outcome, _) => outcome.fmt(f),
            Self::Failed(reason) => write!(f, "FAILED  {}", printable(reason)),
            Self::Refused(reason) => write!(f, "REFUSED  {}", printable(reason)),
        }?;
        for finding in self.findings() {
            write!(f, "\n  found  {finding}")?;
        }
        match self.diagnosed_part().zip(self.findings().next()) {
            Some((part, _)) => write!(f, "\n         (only the part {part:?} was diagnosed)"),
            None => Ok(()),
        }
    }
}
