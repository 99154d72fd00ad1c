//! The rule for one pair.

use super::steps;
use crate::dyadic::{Dyadic, Term};
use crate::format::{Format, Formats, Real, Value};
use crate::tolerance::{Part, Tolerance};

/// The bit patterns of one pair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pair {
    pub expected: u64,
    pub actual: u64,
}

/// A pair after the steps of the rule that deal with NaNs, infinities and saturation.
#[derive(Clone, Copy)]
pub(crate) enum Settled {
    Finite { e: Dyadic, a: Dyadic },
    NonFinite { e: Value, a: Value, passes: bool },
}

impl Pair {
    /// Steps 1 to 3 of the rule.
    pub fn settle(self, formats: &Formats, nan_equal: bool, saturating: bool) -> Settled {
        use Value::{Finite, Infinite, Nan};
        let format = formats.actual;
        let (mut e, a) = (
            formats.expected.decode(self.expected),
            format.decode(self.actual),
        );
        match (e, a) {
            (Nan, Nan) => {
                return Settled::NonFinite {
                    e,
                    a,
                    passes: nan_equal,
                };
            }
            (Nan, _) | (_, Nan) => {
                return Settled::NonFinite {
                    e,
                    a,
                    passes: false,
                };
            }
            (Infinite { negative: left }, Infinite { negative: right }) if left == right => {
                return Settled::NonFinite { e, a, passes: true };
            }
            (Infinite { negative }, _) if saturating => e = Finite(format.limit(negative)),
            (Finite(value), _)
                if saturating && format.limit(value.negative).is_smaller_than(value) =>
            {
                e = Finite(format.limit(value.negative));
            }
            _ => {}
        }
        match (e, a) {
            (Finite(e), Finite(a)) => Settled::Finite { e, a },
            (Finite(value), Infinite { negative }) => {
                let overflows = format.position(value) > format.last_position(negative).into();
                Settled::NonFinite {
                    e,
                    a,
                    passes: overflows && value.negative == negative,
                }
            }
            _ => Settled::NonFinite {
                e,
                a,
                passes: false,
            },
        }
    }

    /// Steps 1 to 3 of the rule, under a tolerance's modifiers.
    pub fn settle_under(self, formats: &Formats, tolerance: &Tolerance) -> Settled {
        self.settle(
            formats,
            tolerance.has(Part::NanEqual),
            tolerance.has(Part::Saturating),
        )
    }

    /// The whole rule. `own_bound` is this pair's own absolute bound, zero or more.
    pub fn passes(self, formats: &Formats, tolerance: &Tolerance, own_bound: Value) -> bool {
        if tolerance.has(Part::Bitwise) {
            return self.expected == self.actual;
        }
        let format = formats.actual;
        match self.settle_under(formats, tolerance) {
            Settled::NonFinite { passes, .. } => passes,
            Settled::Finite { e, a }
                if tolerance.has(Part::SignedZeros) && is_wrong_zero(format, e, a) =>
            {
                false
            }
            Settled::Finite { e, a } => match own_bound {
                Value::Finite(own_bound) => any_bound_holds(format, tolerance, own_bound, e, a),
                Value::Infinite { .. } => true,
                Value::Nan => false,
            },
        }
    }
}

impl Settled {
    /// Whether `flush_subnormals` would pass this pair.
    pub fn is_flushed(self, format: &Format) -> bool {
        matches!(self, Self::Finite { e, a } if is_flushed(format, e, a))
    }

    /// Whether `signed_zeros` would fail this pair.
    pub fn is_wrong_zero(self, format: &Format) -> bool {
        matches!(self, Self::Finite { e, a } if is_wrong_zero(format, e, a))
    }
}

fn is_wrong_zero(format: &Format, e: Dyadic, a: Dyadic) -> bool {
    format.has_two_zeros() && a.is_zero() && a.negative != e.negative && format.position(e) == 0
}

fn is_flushed(format: &Format, e: Dyadic, a: Dyadic) -> bool {
    !format.is_integer()
        && (e.is_zero() || a.is_zero())
        && e.larger(a).log2() < format.least_normal()
}

/// Step 5 of the rule. An absent bound is zero, and so passes `a = e` alone.
fn any_bound_holds(
    format: &Format,
    tolerance: &Tolerance,
    own_bound: Dyadic,
    e: Dyadic,
    a: Dyadic,
) -> bool {
    // Whether |a − e| ≤ t + r·size.
    let within = |t: Dyadic, r: Real, size: Dyadic| {
        let (t, scaled) = (Term::of(t), Term::product(r.exact(), size));
        Term::sum_is_nonnegative([t, scaled, Term::of(a), Term::of(e.negated())])
            && Term::sum_is_nonnegative([t, scaled, Term::of(e), Term::of(a.negated())])
    };
    let size = if tolerance.has(Part::Symmetric) {
        e.larger(a).abs()
    } else {
        e.abs()
    };
    let ulp = Dyadic::power_of_two(format.ulp(e));
    (tolerance.has(Part::AbsRel) && within(tolerance.base.exact(), tolerance.rate, size))
        || (tolerance.has(Part::Rel) && within(Dyadic::ZERO, tolerance.rel, size))
        || (tolerance.has(Part::UlpError) && within(Dyadic::ZERO, tolerance.ulp_error, ulp))
        || (tolerance.has(Part::Ulps) && steps(format, e, a) <= tolerance.ulps.into())
        || (tolerance.has(Part::FlushSubnormals) && is_flushed(format, e, a))
        || e.larger(a).is_smaller_than(tolerance.both_below.exact())
        || within(
            tolerance.abs.exact().larger(own_bound),
            Real::ZERO,
            Dyadic::ZERO,
        )
}
