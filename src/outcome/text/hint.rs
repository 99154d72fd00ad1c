//! The hint that ends a report: a modifier that explains its failures. Never a looser bound.

use crate::format::Dyadic;
use crate::format::Value::Nan;
use crate::outcome::{Mismatch, Report};
use crate::rule::reference::Settled::NonFinite;
use crate::rule::{Flag, Flags};

const HINTS: [(Flag, &str); 6] = [
    (
        Flag::NanEqual,
        "both sides are NaN in these failures; if that is intended, nan_equal() accepts it",
    ),
    (
        Flag::SignedZeros,
        "these failures are zeros of the wrong sign, which signed_zeros() rejects",
    ),
    (
        Flag::FlushSubnormals,
        "these failures are subnormals against zero; if the device flushes them, flush_subnormals() accepts that",
    ),
    (
        Flag::Saturating,
        "these failures are out of range, and clamped to it; if the device saturates, saturating() accepts that",
    ),
    (
        Flag::OverflowToNan,
        "these failures are out of range, and became NaN; if the cast does not saturate, overflow_to_nan() accepts that",
    ),
    (
        Flag::Ulps,
        "these failures are out of range, and became infinite; if that is intended, ulps=0 accepts it",
    ),
];

impl Report {
    /// The first modifier that explains the worst failure and the first ones, and a sentence on it.
    pub(crate) fn hint(&self) -> Option<(Flag, &'static str)> {
        let worst = self.worst_failure()?;
        HINTS.into_iter().find(|&(modifier, _)| {
            (self.first_failures().chain([worst])).all(|failure| self.explains(modifier, failure))
        })
    }

    fn explains(&self, modifier: Flag, failure: Mismatch) -> bool {
        let (format, is_set) = (self.formats.actual, self.tolerance.has(modifier));
        let (pair, alone) = (failure.settled(), Flags::NONE.with(modifier));
        match modifier {
            _ if self.tolerance.has(Flag::Bitwise) => false,
            Flag::NanEqual => matches!(pair, NonFinite { e: Nan, a: Nan, .. }),
            Flag::SignedZeros => is_set && pair.is_wrong_zero(format),
            Flag::FlushSubnormals => {
                !is_set && !self.formats.are_compound() && pair.is_flushed(format)
            }
            Flag::Saturating => {
                failure.abs_error() != 0.0 && failure.gap_under(alone).is_some_and(Dyadic::is_zero)
            }
            Flag::OverflowToNan => {
                matches!(failure.settled_under(alone), NonFinite { a: Nan, passes, .. } if passes)
            }
            Flag::Ulps => matches!(failure.settled_under(alone), NonFinite { passes: true, .. }),
            _ => false,
        }
    }
}
