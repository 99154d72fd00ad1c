//! The rule for *compound* values, which are made of two numbers: scaled ones and complex ones.
//!
//! Each kind settles its NaNs and infinities, and gives the [`Measures`] of a finite pair. The bounds
//! and the figures follow from those.

use super::complex::ComplexGap;
use super::long::Long;
use super::measures::{Assessed, FullCode, FullPair, Measures, Part};
use super::scaled::{ScaledGap, ScaledValue};
use super::{Distance, Settled, complex, scaled};
use crate::format::{Dyadic, F64Bits, Formats, Value, sum_is_nonnegative};
use crate::rule::{Flag, Flags, Tolerance};

/// Two finite compound values. Each figure is worked out when it is asked for, since firmware's
/// stack has no room for them all.
pub(crate) enum Gap {
    Scaled(ScaledGap),
    Complex(ComplexGap),
}

/// Whether the distance between two numbers is at most t + r·|size|, exactly.
#[inline(never)]
fn is_within([x, y]: &[Long; 2], t: Dyadic, r: F64Bits, size: &Long) -> bool {
    let is_above = x.minus(y).is_positive();
    let ([s0, s1], [x0, x1]) = (size.abs().halves(false), x.halves(is_above));
    let [y0, y1] = y.halves(!is_above);
    sum_is_nonnegative::<2, 7>(r.exact(), &mut [s0, s1, t, x0, x1, y0, y1])
}

/// |`top` / `bottom`|, with the top and the result rounded to a `precision`.
#[inline(never)]
fn quotient(top: Dyadic, bottom: Dyadic, precision: u32) -> F64Bits {
    match (top.is_zero(), bottom.is_zero()) {
        (true, _) => F64Bits::ZERO,
        (false, true) => F64Bits::INFINITY,
        _ => (top.rounded(precision).over(bottom).abs().rounded(precision)).into(),
    }
}

impl Gap {
    fn measures(&self) -> &dyn Measures {
        match self {
            Self::Scaled(gap) => gap,
            Self::Complex(gap) => gap,
        }
    }

    fn parts(&self) -> impl Iterator<Item = Part> {
        (0..).map_while(|index| self.measures().part(index))
    }

    /// e and a, or their moduli, as [`Dyadic::sticky`] keeps them.
    #[inline(never)]
    pub fn values(&self) -> [Dyadic; 2] {
        let [e, a] = &self.measures().values();
        [e.sticky(), a.sticky()]
    }

    /// |a − e|, as [`Dyadic::sticky`] keeps it.
    #[inline(never)]
    pub fn size(&self) -> Dyadic {
        let [x, y] = &self.measures().ends();
        x.minus(y).abs()
    }

    pub(super) fn difference_and_product(&self) -> [Dyadic; 2] {
        self.measures().difference_and_product()
    }

    /// The bounds that are in real units.
    #[inline(never)]
    fn is_near(&self, tolerance: &Tolerance, own_bound: Dyadic) -> bool {
        let ([e, a], ends) = (&self.measures().values(), &self.measures().ends());
        let is_actual_larger = a.abs().minus(&e.abs()).is_positive();
        let larger = if is_actual_larger { a } else { e };
        let is_symmetric = tolerance.has(Flag::Symmetric);
        let size = if is_symmetric { larger } else { e };
        let within = |t, r| is_within(ends, t, r, size);
        within(tolerance.abs.exact().larger(own_bound), F64Bits::ZERO)
            || (tolerance.has(Flag::AbsRel) && within(tolerance.base.exact(), tolerance.rate))
            || (tolerance.has(Flag::Rel) && within(Dyadic::ZERO, tolerance.rel))
            || Long::from(tolerance.both_below.exact())
                .minus(&larger.abs())
                .is_positive()
    }

    /// The bounds that go by the actual type's grid. One of them must hold for all parts.
    #[inline(never)]
    fn is_near_on_grid(&self, tolerance: &Tolerance) -> bool {
        let (mut by_steps, mut by_ulps) =
            (tolerance.has(Flag::Ulps), tolerance.has(Flag::UlpError));
        let mut parts = self.parts();
        while (by_steps || by_ulps)
            && let Some(Part { ends, steps, ulp }) = &parts.next()
        {
            by_steps &= steps.is_some_and(|steps| steps <= tolerance.ulps);
            by_ulps = by_ulps && is_within(ends, Dyadic::ZERO, tolerance.ulp_error, &(*ulp).into());
        }
        by_steps || by_ulps
    }

    /// The figures, rounded as lanes of this `precision` round them.
    #[inline(never)]
    pub fn distance(&self, precision: u32) -> Distance {
        let (size, [e, _]) = (self.size(), self.values());
        let mut distance = Distance {
            abs: size.rounded(precision).into(),
            rel: (!e.is_zero()).then(|| quotient(size, e, precision)),
            ulp_error: F64Bits::ZERO,
            steps: 0,
        };
        for Part { ends, steps, ulp } in self.parts() {
            let ulp_error = quotient(ends[0].minus(&ends[1]), ulp, precision);
            distance.steps = distance.steps.max(steps.unwrap_or(u64::MAX));
            distance.ulp_error = distance.ulp_error.max(ulp_error);
        }
        distance
    }
}

impl Assessed<Gap> {
    pub fn finite(&self) -> Option<&Gap> {
        match self {
            Self::Finite(gap) => Some(gap),
            Self::NonFinite { .. } => None,
        }
    }

    /// The sizes and kinds of the two values, which is all that counts need.
    pub fn settled(&self) -> Settled {
        match self {
            Self::Finite(gap) => {
                let [e, a] = gap.values();
                Settled::Finite { e, a }
            }
            &Self::NonFinite { e, a, passes } => Settled::NonFinite { e, a, passes },
        }
    }

    /// The verdict, under a tolerance with the modifiers that the pair was assessed by.
    pub fn passes(&self, tolerance: &Tolerance, own_bound: Value) -> bool {
        match (self, own_bound) {
            (&Self::NonFinite { passes, .. }, _) => passes,
            (Self::Finite(gap), Value::Finite(bound)) => {
                gap.is_near(tolerance, bound) || gap.is_near_on_grid(tolerance)
            }
            (_, bound) => matches!(bound, Value::Infinite { .. }),
        }
    }
}

impl FullPair {
    /// Steps 1 to 3 of the rule, for compound formats.
    pub fn assess(&self, formats: &Formats, flags: Flags) -> Assessed<Gap> {
        match formats.has_scales() {
            true => scaled::assess(self, formats, flags).map(Gap::Scaled),
            false => complex::assess(self, formats, flags).map(Gap::Complex),
        }
    }
}

impl FullCode {
    /// The value as [`Dyadic::sticky`] keeps it, or its real part.
    pub fn value(self) -> Value {
        match self.format.is_scaled {
            true => ScaledValue::new(self).value(),
            false => self.format.part().decode(self.code),
        }
    }

    pub fn imaginary(self) -> Option<Value> {
        (self.format.is_complex()).then(|| self.format.part().decode(self.second))
    }

    /// The scale and the zero point.
    pub fn scale(self) -> Option<(f64, i64)> {
        let ScaledValue {
            scale, zero_point, ..
        } = ScaledValue::new(self);
        let zero_point = Long::from(zero_point).nearest_integer() as i64;
        self.format.is_scaled.then(|| (scale.to_f64(), zero_point))
    }
}
