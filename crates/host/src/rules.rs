//! What holds for a whole array.

use anyhow::{Result, bail, ensure};
use ulpcmp::{Backend, BoundForm, Budget, Comparison, Gate, Tolerance};

type GateAt = fn(f64) -> Gate;

/// Each gate by the name of its option, with what it asks.
pub const GATES: [(&str, &str, GateAt); 7] = [
    (
        "max_rel_l2",
        "The relative L2 error is at most X",
        Gate::MaxRelL2,
    ),
    (
        "max_nmse",
        "The normalised mean squared error is at most X",
        Gate::MaxNmse,
    ),
    (
        "min_snr_db",
        "The signal-to-noise ratio is at least X dB",
        Gate::MinSnrDb,
    ),
    ("min_cosine", "The cosine is at least X", Gate::MinCosine),
    (
        "min_pearson",
        "Pearson's correlation is at least X",
        Gate::MinPearson,
    ),
    (
        "max_l2_ratio",
        "The L2 error is at most X times the baseline's",
        Gate::MaxL2Ratio,
    ),
    (
        "max_linf_ratio",
        "The largest error is at most X times the baseline's",
        Gate::MaxLinfRatio,
    ),
];

/// A gate, as it was asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    pub name: &'static str,
    pub limit: f64,
    pub(crate) gate: Gate,
}

impl Limit {
    /// The gate of this name in [`GATES`].
    pub fn named(name: &str, limit: f64) -> Option<Self> {
        let (name, _, gate) = GATES.into_iter().find(|gate| gate.0 == name)?;
        Some(Self {
            name,
            limit,
            gate: gate(limit),
        })
    }

    pub fn needs_baseline(&self) -> bool {
        matches!(self.gate, Gate::MaxL2Ratio(_) | Gate::MaxLinfRatio(_))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rules {
    pub tolerance: Tolerance,
    pub budget: Option<Budget>,
    pub min_compared: u64,
    pub max_zero_fraction: Option<f64>,
    pub ignore_below: Option<f64>,
    pub gates: Vec<Limit>,
    /// The axis whose slices meet the gates each on its own. A negative one counts from the end.
    pub each_slice: Option<isize>,
    pub backend: Backend,
}

/// Gives a `Comparison` or an `Accumulator` the budget and the guards.
macro_rules! with_policy {
    ($subject:expr, $rules:expr) => {{
        let mut subject = $subject.min_compared($rules.min_compared);
        if let Some(budget) = $rules.budget {
            subject = subject.budget(budget);
        }
        if let Some(fraction) = $rules.max_zero_fraction {
            subject = subject.max_zero_fraction(fraction);
        }
        subject
    }};
}
pub(crate) use with_policy;

impl Rules {
    pub fn new(tolerance: Tolerance) -> Self {
        Self {
            tolerance,
            budget: None,
            min_compared: 0,
            max_zero_fraction: None,
            ignore_below: None,
            gates: Vec::new(),
            each_slice: None,
            backend: Backend::detect(),
        }
    }

    pub fn needs_baseline(&self) -> bool {
        self.gates.iter().any(Limit::needs_baseline)
    }

    /// A baseline that nothing reads would look like a check that passed.
    pub fn check_baseline(&self, has_baseline: bool) -> Result<()> {
        ensure!(
            has_baseline == self.needs_baseline(),
            "a baseline and a gate on the L2 or Linf ratio must come together"
        );
        Ok(())
    }

    /// Brings out an invalid value by one trial pair, before any data is read.
    pub fn validate(&self) -> Result<()> {
        ensure!(
            self.each_slice.is_none() || !self.gates.is_empty(),
            "an axis of slices is given, but no gate to hold them to"
        );
        let trial = Comparison::new(&[1.0], &[1.0]).tolerance(self.tolerance);
        let floor = self.ignore_below.map(|limit| trial.ignore_below(limit));
        let _report = with_policy!(floor.unwrap_or(trial), self).report()?;
        for limit in &self.gates {
            let norms = trial.norms()?;
            match limit.needs_baseline() {
                true => norms.gate_figure(limit.gate, Some(&norms)).map(drop),
                false => trial.gate(limit.gate),
            }
            .or_else(|error| {
                if error.is_failure() {
                    Ok(())
                } else {
                    Err(error)
                }
            })?;
        }
        Ok(())
    }

    /// What, if anything, cannot be worked out tile by tile.
    pub fn beyond_streams(&self) -> Option<&'static str> {
        let is_pearson = |limit: &Limit| matches!(limit.gate, Gate::MinPearson(_));
        if self.each_slice.is_some() {
            Some("a gate on each slice")
        } else if self.gates.iter().any(is_pearson) {
            Some("a gate on the correlation")
        } else if self.needs_baseline() && self.ignore_below.is_some() {
            Some("a baseline with a mask by value")
        } else {
            None
        }
    }
}

/// The form of a tightest tolerance, spelt as in a tolerance's text.
pub fn parse_form(text: &str) -> Result<BoundForm> {
    Ok(
        match (text, text.strip_prefix("abs_rel=:").map(str::parse)) {
            ("abs", _) => BoundForm::Abs,
            ("rel", _) => BoundForm::Rel,
            ("ulps", _) => BoundForm::Ulps,
            ("ulp_error", _) => BoundForm::UlpError,
            (_, Some(Ok(rate))) => BoundForm::AbsWithRel(rate),
            _ => bail!(
                "{text:?} is not a form of bound: give abs, rel, ulps, ulp_error, or abs_rel=:R for the absolute part beside R"
            ),
        },
    )
}
