//! All that is known of one comparison, and its text.

use crate::printable;
use anstyle::{AnsiColor, Style};
use std::fmt::{self, Display, Formatter};
use std::ops::Range;
use ulpcmp::{Cause, Diagnosis, Finding, Outcome, Report};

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

    pub(crate) fn style(self) -> Style {
        let colours = [AnsiColor::Green, AnsiColor::Red, AnsiColor::Yellow];
        colours[self as usize].on_default().bold()
    }
}

#[derive(Clone, Debug)]
pub struct Findings {
    pub(crate) diagnosis: Diagnosis,
    /// The tile that was diagnosed, if not the whole.
    pub(crate) part: Option<Vec<Range<usize>>>,
}

/// The place whose surroundings are worth a diagnosis.
pub fn worst_place(outcome: &Outcome) -> Option<Vec<usize>> {
    let report = outcome.report();
    let largest = report.max_abs().map(|peak| peak.pair());
    Some(report.worst_failure().or(largest)?.coordinates()?.into())
}

/// The axes along which the errors vary, by a finding.
fn axes_of(cause: Cause, shape: &[usize]) -> Vec<usize> {
    match cause {
        Cause::Region(place) => {
            let ranges = place.ranges().zip(shape).enumerate();
            Vec::from_iter(ranges.filter_map(|(axis, (it, &all))| (it.len() < all).then_some(axis)))
        }
        Cause::Slices { runs }
        | Cause::Border { runs }
        | Cause::Repeating { residues: runs, .. } => {
            Vec::from_iter(runs.iter().map(|run| run[0] as usize))
        }
        Cause::Periodic { axis, .. } | Cause::Trend { axis, .. } => vec![axis],
        Cause::Diagonals { axes, .. } => axes.into(),
        Cause::EachSlice { axes, .. } => axes.to_vec(),
        _ => Vec::new(),
    }
}

#[derive(Clone, Debug)]
pub struct Compared {
    pub outcome: Outcome,
    pub findings: Option<Box<Findings>>,
    /// What fails the array although its pairs may pass.
    pub objections: Vec<String>,
}

/// An outcome, or the reason that there is none.
#[derive(Clone, Debug)]
pub enum Verdict {
    Compared(Box<Compared>),
    /// On a device, which sent only what this says.
    Passed(String),
    /// The two sides do not correspond, as when their shapes differ.
    Failed(String),
    Refused(String),
}

impl Verdict {
    pub fn new(outcome: Outcome, findings: Option<Box<Findings>>) -> Self {
        Self::Compared(Box::new(Compared {
            outcome,
            findings,
            objections: Vec::new(),
        }))
    }

    pub fn missing_from(side: &str) -> Self {
        Self::Failed(format!("it is missing from the {side} side"))
    }

    pub fn shapes_differ(expected: &[usize], actual: &[usize]) -> Self {
        let mut reason = format!("the shapes differ: expected {expected:?}, actual {actual:?}");
        let mut unused = Vec::from_iter(0..actual.len());
        let order = Vec::from_iter(expected.iter().map_while(|&extent| {
            Some(unused.remove(unused.iter().position(|&axis| actual[axis] == extent)?))
        }));
        if order.len() == expected.len() && unused.is_empty() {
            reason += &format!("; they match if actual is transposed to the axes {order:?}");
        }
        Self::Failed(reason)
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Compared(it) if it.outcome.passed() && it.objections.is_empty() => Status::Passed,
            Self::Passed(_) => Status::Passed,
            Self::Compared(_) | Self::Failed(_) => Status::Failed,
            Self::Refused(_) => Status::Refused,
        }
    }

    pub fn compared(&self) -> Option<&Compared> {
        match self {
            Self::Compared(compared) => Some(compared),
            _ => None,
        }
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        Some(&self.compared()?.outcome)
    }

    pub fn report(&self) -> Option<&Report> {
        self.outcome().map(Outcome::report)
    }

    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        let found = self.compared().and_then(|it| it.findings.as_ref());
        found.into_iter().flat_map(|all| all.diagnosis.findings())
    }

    /// The axes for the rows and the columns of a map of this shape: those of the findings, and else the last ones.
    pub fn map_axes(&self, shape: &[usize]) -> [usize; 2] {
        let named = self.findings().flat_map(|it| axes_of(it.cause(), shape));
        let mut axes = Vec::from_iter(named.chain((0..shape.len()).rev()));
        axes.retain(|&axis| shape.get(axis).is_some_and(|&extent| extent > 1));
        let first = *axes.first().unwrap_or(&0);
        let second = axes.into_iter().find(|&it| it != first).unwrap_or(first);
        [first.min(second), first.max(second)]
    }

    pub(crate) fn diagnosed_part(&self) -> Option<&[Range<usize>]> {
        self.compared()?.findings.as_ref()?.part.as_deref()
    }

    /// Why this is not a pass, in one line.
    pub fn reason(&self) -> Option<String> {
        match self {
            Self::Compared(it) if !it.objections.is_empty() => Some(it.objections[0].clone()),
            Self::Compared(it) => it.outcome.check().err().map(|failure| failure.to_string()),
            Self::Passed(_) => None,
            Self::Failed(reason) | Self::Refused(reason) => Some(reason.clone()),
        }
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let compared = match self {
            Self::Compared(compared) => compared,
            Self::Passed(figures) => return write!(f, "PASSED  {figures}"),
            Self::Failed(reason) => return write!(f, "FAILED  {}", printable(reason)),
            Self::Refused(reason) => return write!(f, "REFUSED  {}", printable(reason)),
        };
        let mut text = match &compared.findings {
            Some(findings) => compared.outcome.explained(&findings.diagnosis).to_string(),
            None => compared.outcome.to_string(),
        };
        for objection in &compared.objections {
            writeln!(f, "FAILED  {objection}")?;
            // The pairs' own verdict must not read as that of the whole.
            text = text.replace("PASSED", "  pairs");
        }
        f.write_str(&text)?;
        match self.diagnosed_part().zip(self.findings().next()) {
            Some((part, _)) => write!(f, "\n  note   only the part {part:?} was diagnosed"),
            None => Ok(()),
        }
    }
}
