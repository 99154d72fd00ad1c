//! The token check: a loose limit on each slice, beside the gates on the whole.
//!
//! In a decoder, the first token's huge activations make up most of a layer's norm. They are too spread out to
//! count as [huge values](super::huge), and yet they would hide another token that is all wrong.

use super::TakePart;
use super::slices::Gates;
use crate::format::F64Bits;
use crate::outcome::{Error, GateVerdict, Order, Totals};
use crate::rule::{Figure, Gate};

/// In bf16, clean tokens of five models reach 5.4%. Where the whole may have over half of this, a token may have twice that.
const LEAST_LIMIT: f64 = 0.125;

/// Holds each slice along `axis` to a looser [`Gate::MaxRelL2`], whose failure replaces a pass of the `whole`.
pub(super) fn check(
    gates: &mut Gates,
    axis: usize,
    whole: &Totals,
    each_part: &dyn Fn(TakePart) -> Result<(), Error>,
) -> Result<(), Error> {
    let has_passed =
        |it: &&mut GateVerdict| matches!(it.gate(), Gate::MaxRelL2(_)) && it.check().is_ok();
    let Some(verdict) = gates.iter_mut().flatten().find(has_passed) else {
        return Ok(());
    };
    let limit = LEAST_LIMIT.max(2.0 * verdict.gate().limit());
    // A channel that is nearly dead is all rounding, or underflows. So errors must also be large beside the mean |e|.
    let negligible = limit / 2.0 * F64Bits::from(whole.mean(whole.sums.abs_e)).get();
    let mut tokens = GateVerdict::new(Gate::MaxRelL2(limit), Some(axis));
    each_part(&mut |at, part| {
        let counts = part.own.finite > 0 && part.own.rmse() > negligible;
        let value = if counts {
            part.own.relative(Order::L2)
        } else {
            0.0
        };
        tokens.add(
            at,
            Figure {
                value,
                non_finite_failures: 0,
            },
        );
        Ok(())
    })?;
    if tokens.check().is_err() {
        *verdict = tokens;
    }
    Ok(())
}
