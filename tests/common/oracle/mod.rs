//! What the documented rule gives in big-number arithmetic. It shares no code with the crate.

pub mod compound;
mod norms;
mod pair;
mod report;

pub use norms::Sums;
pub use pair::{Number, assert_scalars, decode, ulp_error};

use super::case::Case;
use ulpcmp::{Backend, Gate};

/// Holds every result of the reference back end to exact arithmetic.
pub fn assert_exact(case: &Case) {
    let outcome = case.outcome(Backend::Reference);
    report::assert_outcome(case, &outcome);
    Sums::of(case).assert_norms(&outcome.norms, case);
    // The norms do not give these. `tests/gates/` holds them to their definitions.
    if matches!(case.gate, Gate::MinPearson(_) | Gate::MaxKl(_)) {
        return;
    }
    let from_norms = outcome.norms.and_then(|norms| norms.gate(case.gate));
    let verdict = from_norms.map_err(|error| error.to_string());
    match (verdict, report::tripped_guard(case)) {
        (Ok(()), Some(guard)) => assert_eq!(report::reason(&outcome.gate), guard, "{case:?}"),
        (verdict, _) => assert_eq!(
            outcome.gate.map_err(|error| error.to_string()),
            verdict,
            "{case:?}"
        ),
    }
}

/// Whether a figure is within `margin` of the exact one, relative to it, give or take what f64 loses
/// among its subnormals. At the top of the range, the margin may reach infinity.
pub fn is_near(found: f64, exact: f64, margin: f64) -> bool {
    let capped = |value: f64| value.clamp(f64::MIN, f64::MAX);
    let (found, exact) = (capped(found), capped(exact));
    (found - exact).abs() <= margin * exact.abs() + 1e-323
}
