//! Tolerances and types as text.

use crate::format::{DType, ValueType};
use crate::rule::{Flag, Tolerance};
use crate::simd::with_default_floats;
use core::fmt;

pub(super) const ANY_FINITE: &str = "any_finite";

/// Writes the notation that [`FromStr`](core::str::FromStr) reads. Each number has the digits that it takes to get it back.
impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        with_default_floats(|| {
            if let Some((flag, value)) = self.invalid() {
                return write!(f, "{}={value:?}", flag.name());
            }
            let mut separator = "";
            let mut parts = *self;
            if self.is_any_finite() {
                f.write_str(ANY_FINITE)?;
                (separator, parts) = (",", self.toggled(Flag::Rel).toggled(Flag::Symmetric));
            }
            for flag in Flag::ALL.into_iter().filter(|&flag| parts.has(flag)) {
                write!(f, "{separator}{}", flag.name())?;
                separator = ",";
                match flag {
                    Flag::AbsRel => write!(f, "={:?}:{:?}", self.base, self.rate),
                    Flag::Ulps => write!(f, "={}", self.ulps),
                    Flag::UlpError => write!(f, "={:?}", self.ulp_error),
                    Flag::Rel => write!(f, "={:?}", self.rel),
                    Flag::Abs => write!(f, "={:?}", self.abs),
                    Flag::BothBelow => write!(f, "={:?}", self.both_below),
                    _ => Ok(()),
                }?;
            }
            Ok(())
        })
    }
}

impl fmt::Debug for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tolerance({self})")
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scaled = if self.is_scaled { "scaled " } else { "" };
        write!(f, "{scaled}{}", self.dtype)
    }
}
