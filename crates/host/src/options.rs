//! The options that both front ends spell alike.

use crate::following::{following_gates, token_axis};
use anyhow::{Result, bail};
use ulpcmp::{BoundForm, Budget, DType, Gate, Rules, Tolerance};

type GateAt = fn(f64) -> Gate;

/// Each kind of gate, with what it asks. Its option has its [name](Gate::name).
pub const GATES: [(GateAt, &str); 9] = [
    (Gate::MaxRelL2, "The relative L2 error is at most X"),
    (
        Gate::MaxRelLinf,
        "The largest error is at most X times the largest |e|",
    ),
    (
        Gate::MaxNmse,
        "The normalised mean squared error is at most X",
    ),
    (Gate::MinSnrDb, "The signal-to-noise ratio is at least X dB"),
    (Gate::MinCosine, "The cosine is at least X"),
    (Gate::MinPearson, "Pearson's correlation is at least X"),
    (
        Gate::MaxKl,
        "Each row of logits has a KL divergence of at most X nats; needs no tolerance",
    ),
    (
        Gate::MaxL2Ratio,
        "The L2 error is at most X times the baseline's",
    ),
    (
        Gate::MaxLinfRatio,
        "The largest error is at most X times the baseline's",
    ),
];

/// Of a baseline alone. Two correct kernels that round in different places rarely differ by more.
const DEFAULT_RATIO: f64 = 2.0;

/// Of a shape that the core takes.
pub const MOST_AXES: usize = 8;

pub type Modifier = fn(Tolerance) -> Tolerance;

/// [`Rules`] whose tolerance may still depend on the types.
#[derive(Clone)]
pub struct Rule {
    pub bounds: Option<Tolerance>,
    pub both_below: Option<f64>,
    pub modifiers: Vec<Modifier>,
    /// All but the tolerance.
    pub rest: Rules,
    /// Its `bounds` are not the user's, but only make way for gates.
    has_gates_alone: bool,
}

impl Default for Rule {
    fn default() -> Self {
        Self {
            bounds: None,
            both_below: None,
            modifiers: Vec::new(),
            rest: Rules::new(Tolerance::EXACT),
            has_gates_alone: false,
        }
    }
}

impl Rule {
    pub fn with_default(&self, default: Tolerance) -> Rules {
        let mut rules = self.rest;
        rules.has_default_check = self.bounds.is_none();
        rules.tolerance = self.bounds.unwrap_or(default);
        if let Some(size) = self.both_below {
            rules.tolerance = rules.tolerance.or_both_below(size);
        }
        for modify in &self.modifiers {
            rules.tolerance = modify(rules.tolerance);
        }
        rules
    }

    /// Whether nothing has been asked of each pair, so that gates may stand in for the default tolerance.
    fn is_open(&self) -> bool {
        (self.bounds.is_none() || self.has_gates_alone) && self.rest.budget.is_none()
    }

    /// Lets a baseline without a ratio, and a gate on logits, stand alone.
    pub fn complete(&mut self, has_baseline: bool) {
        let is_baseline_alone = has_baseline && !self.needs_baseline() && self.is_open();
        if is_baseline_alone {
            self.rest.set_gate(Gate::MaxL2Ratio(DEFAULT_RATIO));
            self.rest.set_gate(Gate::MaxLinfRatio(DEFAULT_RATIO));
            self.rest.floors_baseline = true;
        }
        if is_baseline_alone || (self.has_logits() && self.is_open()) {
            (self.bounds, self.has_gates_alone) = (Some(Tolerance::ANY_FINITE), true);
        }
    }

    /// Gives a tensor of a following run its limits, unless it has a tolerance or no values. The user's own gates stay.
    pub fn follow(&mut self, types: [DType; 2], shape: &[usize]) {
        if !self.is_open() || shape.contains(&0) {
            return;
        }
        let own = self.rest;
        (following_gates(types).into_iter().chain(own.gates()))
            .for_each(|gate| self.rest.set_gate(gate));
        (self.bounds, self.has_gates_alone) = (Some(Tolerance::ANY_FINITE), true);
        if let (None, Some(axis)) = (own.each_slice, token_axis(shape)) {
            (self.rest.each_slice, self.rest.slices_are_tokens) = (Some(axis), true);
        }
    }

    /// Whether integer tensors beside floats must be [equal](Self::equality). `any_finite` and its gates are meant
    /// for the floats, and would pass wrong token ids and destroyed packed codes.
    pub fn holds_integers_equal(&self) -> bool {
        self.untyped().tolerance.is_any_finite()
    }

    /// Equality, with only the guards of this rule.
    pub fn equality(&self) -> Self {
        let (mut equal, own) = (Self::default(), &self.rest);
        equal.bounds = Some(Tolerance::abs(0.0));
        (equal.rest.min_compared, equal.rest.max_zero_fraction) =
            (own.min_compared, own.max_zero_fraction);
        (equal.rest.backend, equal.rest.threads) = (own.backend, own.threads);
        equal
    }

    pub fn has_logits(&self) -> bool {
        self.rest.gates().any(|gate| matches!(gate, Gate::MaxKl(_)))
    }

    /// For where the types do not matter.
    pub fn untyped(&self) -> Rules {
        self.with_default(Tolerance::EXACT)
    }

    pub fn needs_baseline(&self) -> bool {
        self.rest.gates().any(Gate::needs_baseline)
    }
}

pub fn budget(
    count: Option<u64>,
    fraction: Option<f64>,
    limit: Option<Tolerance>,
) -> Result<Option<Budget>> {
    match (count, fraction, limit) {
        (None, None, None) => Ok(None),
        (Some(count), None, Some(limit)) => Ok(Some(Budget::count(count, limit))),
        (None, Some(fraction), Some(limit)) => Ok(Some(Budget::fraction(fraction, limit))),
        _ => bail!("a budget takes an outlier_limit, and either outliers or outlier_fraction"),
    }
}

/// The form of a tightest tolerance, spelt as in a tolerance's text.
pub fn parse_form(text: &str) -> Result<BoundForm> {
    match (text, text.strip_prefix("abs_rel=:").map(str::parse)) {
        ("abs", _) => Ok(BoundForm::Abs),
        ("rel", _) => Ok(BoundForm::Rel),
        ("ulps", _) => Ok(BoundForm::Ulps),
        ("ulp_error", _) => Ok(BoundForm::UlpError),
        (_, Some(Ok(rate))) => Ok(BoundForm::AbsWithRel(rate)),
        _ => bail!(
            "{text:?} is not a form of bound: give abs, rel, ulps, ulp_error, or abs_rel=:R for the absolute part beside R"
        ),
    }
}
