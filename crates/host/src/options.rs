//! The options that both front ends spell alike.

use anyhow::{Result, bail};
use ulpcmp::{BoundForm, Gate};

type GateAt = fn(f64) -> Gate;

/// Each kind of gate, with what it asks. Its option has its [name](Gate::name).
pub const GATES: [(GateAt, &str); 8] = [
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
        Gate::MaxL2Ratio,
        "The L2 error is at most X times the baseline's",
    ),
    (
        Gate::MaxLinfRatio,
        "The largest error is at most X times the baseline's",
    ),
];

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
