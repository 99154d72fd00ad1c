//! The share of its allowance that a result uses. It is searched for by verdicts, so it holds for every kind of bound.

use ulpcmp::{Gate, GateVerdict, Outcome};

/// The search keeps 11 bits of a share's fraction, so it is right to 2⁻¹¹ of itself.
const DROPPED_BITS: u32 = 52 - 11;

/// It is above 1 where the gate fails.
pub(crate) fn of_gate(verdict: &GateVerdict) -> f64 {
    let (figure, limit) = (verdict.figure(), verdict.gate().limit());
    let share = match verdict.gate() {
        Gate::MinSnrDb(_) => 10f64.powf((limit - figure) / 20.0),
        Gate::MinCosine(_) | Gate::MinPearson(_) => (1.0 - figure) / (1.0 - limit),
        _ => figure / limit,
    };
    // A limit of zero that is met gives a NaN.
    agreeing(share.max(0.0), verdict.check().is_ok())
}

/// A failure that the share does not account for, such as that of a guard, is beyond any bound.
fn agreeing(share: f64, has_passed: bool) -> f64 {
    if has_passed || share > 1.0 {
        share
    } else {
        f64::INFINITY
    }
}

/// `passes` says whether the pairs pass once their bounds are multiplied by a share. It is asked 22 times.
///
/// Gates count where they fail, and where the pairs have no bound.
pub fn margin<E>(
    outcome: &Outcome,
    has_passed: bool,
    mut passes: impl FnMut(f64) -> Result<bool, E>,
) -> Result<f64, E> {
    let has_bounds = !outcome.report().tolerance().is_any_finite();
    let gates = outcome
        .gates()
        .filter(|it| !has_bounds || it.check().is_err());
    // Floats that are not negative are in the order of their bits.
    let share = |rank: u64| f64::from_bits(rank << DROPPED_BITS);
    let mut ranks = 0..if has_bounds {
        f64::INFINITY.to_bits() >> DROPPED_BITS
    } else {
        0
    };
    while !ranks.is_empty() {
        let rank = ranks.start.midpoint(ranks.end);
        match passes(share(rank))? {
            true => ranks.end = rank,
            false => ranks.start = rank + 1,
        }
    }
    Ok(agreeing(
        gates.map(of_gate).fold(share(ranks.end), f64::max),
        has_passed,
    ))
}
