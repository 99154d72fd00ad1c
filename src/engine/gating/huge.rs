//! Huge values, such as the scores under an attention mask, which carry the norm and would blind a gate.

use super::{Gating, Measured};
use crate::format::F64Bits;
use crate::outcome::{Error, GateVerdicts, Order, Totals};
use crate::walk::Floor;

/// Masks are −100 or beyond. Probabilities near 1 among tiny ones are data, however much they weigh.
pub(crate) const LEAST_HUGE: f64 = 100.0;

/// The least size that counts as huge beside the largest |e|. Where masks are added, some places have two or three.
pub(crate) fn least_huge(top: f64) -> f64 {
    top / 4.0
}

/// Whether another value is too near the huge ones for them to stand apart, as the peaks of a signal do not.
pub(super) fn is_near(top: f64, size: f64) -> bool {
    size >= top / 8.0
}

/// Whether `count` huge values hide the others, of which these are the largest size and the L2 norm.
///
/// At ten times that norm, the others can be wrong by a tenth within a gate of 1%. A lone spike is no
/// mask, and others that are all zero have no relative error.
pub(crate) fn are_dominating(top: f64, count: u64, [size, norm]: [f64; 2]) -> bool {
    count > 1 && norm > 0.0 && !is_near(top, size) && top * libm::sqrt(count as f64) >= 10.0 * norm
}

impl Gating<'_> {
    /// The same pairs without the huge values, if there may be any beside the largest |e|.
    /// Complex values have no masks, but do have spectra whose peaks stand above mere rounding.
    pub(super) fn without_huge(&self, top: f64) -> Option<Self> {
        let mut others = *self;
        others.data.floor.get_or_insert(Floor::NONE).huge = Some(F64Bits::new(least_huge(top)));
        (top >= LEAST_HUGE && !self.data.formats().actual.is_complex()).then_some(others)
    }
}

/// If huge values dominate, holds the `others` to the gates too. `open` has the gates as they were before `all` was judged.
pub(super) fn judge_others(
    gates: &mut GateVerdicts,
    mut open: GateVerdicts,
    all: &Measured,
    others: Option<&Measured>,
    judge: impl FnOnce(&mut GateVerdicts, &Measured) -> Result<(), Error>,
) -> Result<(), Error> {
    let Some(others) = others else { return Ok(()) };
    let (totals, count) = (
        Totals::of(&others.own),
        all.own.finite.saturating_sub(others.own.finite),
    );
    let sizes = [Order::Linf, Order::L2].map(|order| F64Bits::from(totals.norms(order)[0]).get());
    if are_dominating(all.top(), count, sizes) {
        judge(&mut open, others)?;
        for (verdict, again) in gates.iter_mut().flatten().zip(open.iter_mut().flatten()) {
            if verdict.check().is_ok() && again.check().is_err() {
                again.huge_values = count;
                *verdict = *again;
            }
        }
    }
    Ok(())
}
