//! The errors of the rules: what makes each invalid, and how each fails.

use super::Error;
use crate::format::{DType, F64Bits, Format, Formats};
use crate::rule::default_check::Largest;
use crate::rule::{Allowance, Figure, Flag, Gate, Policy, Tolerance};
use crate::simd::{Backend, Executor};

impl Tolerance {
    /// Whether this tolerance can compare these two types.
    #[inline]
    pub(crate) fn validate(&self, formats: &Formats) -> Result<(), Error> {
        let family = |format: &Format| (format.dtype == DType::Bool, format.is_complex());
        if let Some((flag, value)) = self.invalid() {
            Err(Error::InvalidParameter {
                name: flag.name(),
                value,
            })
        } else if family(formats.expected) != family(formats.actual) {
            Err(Error::IncomparableTypes {
                expected: formats.expected.name,
                actual: formats.actual.name,
            })
        } else if let Some(flag) = self.first_invalid_for(formats) {
            Err(Error::InvalidModifier {
                name: flag.name(),
                values: if formats.has_scales() {
                    "scaled"
                } else {
                    "complex"
                },
            })
        } else if self.has(Flag::Bitwise) && self.flags != Self::BITWISE.flags {
            Err(Error::BitwiseWithBounds { tolerance: *self })
        } else if self.has(Flag::Bitwise) && !formats.are_same() {
            Err(Error::BitwiseAcrossTypes {
                expected: formats.expected.name,
                actual: formats.actual.name,
            })
        } else {
            Ok(())
        }
    }

    #[inline]
    fn first_invalid_for(&self, formats: &Formats) -> Option<Flag> {
        use Flag::{Bitwise, FlushSubnormals, OverflowToNan, Saturating, SignedZeros};
        let invalid: &[Flag] = match formats.has_scales() {
            true => &[Bitwise, SignedZeros, FlushSubnormals],
            false if formats.are_compound() => &[
                Bitwise,
                SignedZeros,
                FlushSubnormals,
                Saturating,
                OverflowToNan,
            ],
            false => &[],
        };
        invalid.iter().copied().find(|&flag| self.has(flag))
    }
}

impl Policy {
    pub fn validate(&self, formats: &Formats) -> Result<(), Error> {
        if let Some(budget) = &self.budget {
            budget.limit.validate(formats)?;
            if let Allowance::Fraction(fraction) = budget.allowance {
                validate_fraction("the budget's fraction", fraction)?;
            }
        }
        self.max_zero_fraction.map_or(Ok(()), |fraction| {
            validate_fraction("max_zero_fraction", fraction)
        })
    }
}

pub(crate) fn require_compared(compared: u64, required: u64) -> Result<(), Error> {
    (compared >= required)
        .then_some(())
        .ok_or(Error::TooFewCompared { compared, required })
}

fn validate_fraction(name: &'static str, fraction: F64Bits) -> Result<(), Error> {
    if fraction.bits() <= F64Bits::new(1.0).bits() || fraction == F64Bits::new(-0.0) {
        Ok(())
    } else {
        Err(Error::InvalidFraction {
            name,
            value: fraction.get(),
        })
    }
}

impl Gate {
    pub(crate) const TAKES_NO_BASELINE: Error = Error::Unsupported {
        requirement: "only MaxL2Ratio and MaxLinfRatio take a baseline",
    };

    pub(crate) fn validate(self) -> Result<(), Error> {
        match self.parts() {
            (_, _, value, valid) if valid.contains(&value) => Ok(()),
            (_, name, value, _) => Err(Error::InvalidParameter { name, value }),
        }
    }

    pub(crate) fn check(self, figure: Figure) -> Result<(), Error> {
        self.validate()?;
        self.holds(figure).then_some(()).ok_or(Error::GateFailed {
            gate: self,
            measured: figure.value,
            non_finite_failures: figure.non_finite_failures,
            huge_values: 0,
        })
    }
}

impl Largest {
    pub fn failure(self) -> Error {
        Error::DefaultTooLoose {
            largest_error: self.error.get(),
            largest_expected: self.expected.get(),
        }
    }
}

impl Backend {
    #[inline]
    pub(crate) fn executor(self) -> Result<Executor, Error> {
        Executor::of(self).ok_or(Error::BackendUnavailable { backend: self })
    }
}
