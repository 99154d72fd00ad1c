//! The rule that a pair must meet.

use crate::error::Error;
use crate::format::{F64Bits, Formats};
use core::fmt;

/// When a computed value `a` counts as matching its expected value `e`.
///
/// A finite pair passes if `a = e`, or if **any** of the tolerance's bounds holds in real
/// arithmetic. A NaN fails unless [`nan_equal`](Self::nan_equal) is set, and an infinity passes only
/// against itself or a finite `e` that rounds to it. Adding a bound twice keeps the looser.
///
/// A negative, NaN or infinite parameter makes the tolerance invalid, whatever is added to it
/// later. Comparing under an invalid tolerance gives an [`Error`], or `false`.
///
/// ```
/// use ulpcmp::{Tolerance, all_close};
///
/// const RULE: Tolerance = Tolerance::ulps(2).or_abs(1e-6).nan_equal();
/// assert!(all_close(&[1.0f32, 0.0, f32::NAN], &[1.0000002f32, 1e-7, f32::NAN], RULE));
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Tolerance {
    // An absent bound is zero here, and its flag is clear.
    pub(crate) abs: F64Bits,
    pub(crate) rel: F64Bits,
    /// The `t` of `abs_rel(t, r)`.
    pub(crate) base: F64Bits,
    /// The `r` of `abs_rel(t, r)`.
    pub(crate) rate: F64Bits,
    pub(crate) ulps: u64,
    pub(crate) ulp_error: F64Bits,
    pub(crate) both_below: F64Bits,
    flags: u16,
    /// The first bad parameter, with its value in `invalid_value`.
    invalid: Option<Flag>,
    invalid_value: F64Bits,
}

/// A bound or a modifier.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flag {
    Bitwise,
    AbsRel,
    Ulps,
    UlpError,
    Rel,
    Abs,
    BothBelow,
    FlushSubnormals,
    Symmetric,
    NanEqual,
    SignedZeros,
    Saturating,
}

impl Flag {
    const fn flag(self) -> u16 {
        1 << self as u16
    }

    const fn name(self) -> &'static str {
        match self {
            Self::Bitwise => "bitwise",
            Self::AbsRel => "abs_rel",
            Self::Ulps => "ulps",
            Self::UlpError => "ulp_error",
            Self::Rel => "rel",
            Self::Abs => "abs",
            Self::BothBelow => "both_below",
            Self::FlushSubnormals => "flush_subnormals",
            Self::Symmetric => "symmetric",
            Self::NanEqual => "nan_equal",
            Self::SignedZeros => "signed_zeros",
            Self::Saturating => "saturating",
        }
    }
}

/// Loosens one bound to `$value`, or records that the value is bad.
macro_rules! loosen {
    ($tolerance:expr, $part:expr, $field:ident, $value:expr) => {{
        let mut tolerance = $tolerance.with($part);
        let value = F64Bits::new($value);
        if value.bits() < F64Bits::INFINITY.bits() {
            tolerance.$field = tolerance.$field.max(value);
        } else if value.bits() != F64Bits::new(-0.0).bits() && tolerance.invalid.is_none() {
            tolerance.invalid = Some($part);
            tolerance.invalid_value = value;
        }
        tolerance
    }};
}

impl Tolerance {
    const NONE: Self = Self {
        abs: F64Bits::ZERO,
        rel: F64Bits::ZERO,
        base: F64Bits::ZERO,
        rate: F64Bits::ZERO,
        ulps: 0,
        ulp_error: F64Bits::ZERO,
        both_below: F64Bits::ZERO,
        flags: 0,
        invalid: None,
        invalid_value: F64Bits::ZERO,
    };

    /// `a` is `e` rounded to `a`'s type: the same as `ulps(0)`. +0 equals −0, and NaN fails.
    pub const EXACT: Self = Self::ulps(0);

    /// The bit patterns are equal, NaN payloads and signs of zero included.
    ///
    /// Invalid between two types, and with any bound or modifier. Norms and step distances take no
    /// notice of it, so for them any NaN is a failure.
    pub const BITWISE: Self = Self::NONE.with(Flag::Bitwise);

    /// |a − e| ≤ `t`.
    #[inline]
    pub const fn abs(t: f64) -> Self {
        Self::NONE.or_abs(t)
    }

    /// |a − e| ≤ `r`·|e|.
    #[inline]
    pub const fn rel(r: f64) -> Self {
        Self::NONE.or_rel(r)
    }

    /// |a − e| ≤ `t` + `r`·|e|, the rule of numpy and PyTorch. The absolute part comes first.
    #[inline]
    pub const fn abs_rel(t: f64, r: f64) -> Self {
        loosen!(
            loosen!(Self::NONE, Flag::AbsRel, base, t),
            Flag::AbsRel,
            rate,
            r
        )
    }

    /// `a` is at most `n` steps of its type from `e` rounded to that type.
    ///
    /// Steps are counted through zero, and go on past the type's largest value.
    #[inline]
    pub const fn ulps(n: u64) -> Self {
        Self::NONE.or_ulps(n)
    }

    /// |a − e| ≤ `x`·ulp(e), with `e` unrounded and ulp as [`ulp_error`](crate::ulp_error) has it.
    #[inline]
    pub const fn ulp_error(x: f64) -> Self {
        Self::NONE.or_ulp_error(x)
    }

    /// Also passes what [`abs`](Self::abs) does.
    #[inline]
    pub const fn or_abs(self, t: f64) -> Self {
        loosen!(self, Flag::Abs, abs, t)
    }

    /// Also passes what [`rel`](Self::rel) does.
    #[inline]
    pub const fn or_rel(self, r: f64) -> Self {
        loosen!(self, Flag::Rel, rel, r)
    }

    /// Also passes what [`ulps`](Self::ulps) does.
    #[inline]
    pub const fn or_ulps(mut self, n: u64) -> Self {
        if n > self.ulps {
            self.ulps = n;
        }
        self.with(Flag::Ulps)
    }

    /// Also passes what [`ulp_error`](Self::ulp_error) does.
    #[inline]
    pub const fn or_ulp_error(self, x: f64) -> Self {
        loosen!(self, Flag::UlpError, ulp_error, x)
    }

    /// Also passes a pair with |e| < `s` and |a| < `s`.
    #[inline]
    pub const fn or_both_below(self, s: f64) -> Self {
        loosen!(self, Flag::BothBelow, both_below, s)
    }

    /// Also passes a zero against a value below the least normal of `a`'s type, if that is a float.
    #[inline]
    pub const fn flush_subnormals(self) -> Self {
        self.with(Flag::FlushSubnormals)
    }

    /// Puts max(|e|, |a|) in place of |e| in `rel` and `abs_rel`.
    #[inline]
    pub const fn symmetric(self) -> Self {
        self.with(Flag::Symmetric)
    }

    /// Passes a NaN against any other NaN.
    #[inline]
    pub const fn nan_equal(self) -> Self {
        self.with(Flag::NanEqual)
    }

    /// Fails a zero `a` against an `e` that rounds to the other zero, whatever the bounds.
    #[inline]
    pub const fn signed_zeros(self) -> Self {
        self.with(Flag::SignedZeros)
    }

    /// Clamps `e` to the finite range of `a`'s type, for the verdict and for every statistic.
    /// An infinity still matches itself.
    #[inline]
    pub const fn saturating(self) -> Self {
        self.with(Flag::Saturating)
    }

    #[inline]
    const fn with(mut self, part: Flag) -> Self {
        self.flags |= part.flag();
        self
    }

    #[inline]
    pub(crate) const fn has(&self, part: Flag) -> bool {
        self.flags & part.flag() != 0
    }

    #[inline]
    pub(crate) fn validate(&self, formats: &Formats) -> Result<(), Error> {
        if let Some(part) = self.invalid {
            Err(Error::InvalidParameter {
                name: part.name(),
                value: self.invalid_value.get(),
            })
        } else if self.has(Flag::Bitwise) && self.flags != Flag::Bitwise.flag() {
            Err(Error::BitwiseWithBounds { tolerance: *self })
        } else if self.has(Flag::Bitwise) && !formats.same {
            Err(Error::BitwiseAcrossTypes {
                expected: formats.expected.name,
                actual: formats.actual.name,
            })
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Flag::*;
        if let Some(part) = self.invalid {
            return write!(f, "invalid {} {:e}", part.name(), self.invalid_value.get());
        }
        let mut separator = "";
        for part in [Bitwise, AbsRel, Ulps, UlpError, Rel, Abs, BothBelow] {
            if !self.has(part) {
                continue;
            }
            f.write_str(core::mem::replace(&mut separator, " or "))?;
            match part {
                AbsRel => write!(f, "abs {:e} + rel {:e}", self.base.get(), self.rate.get()),
                Ulps => write!(f, "ulps {}", self.ulps),
                UlpError => write!(f, "ulp_error {:?}", self.ulp_error),
                Rel => write!(f, "rel {:e}", self.rel.get()),
                Abs => write!(f, "abs {:e}", self.abs.get()),
                BothBelow => write!(f, "both_below {:e}", self.both_below.get()),
                _ => f.write_str(part.name()),
            }?;
        }
        [
            FlushSubnormals,
            Symmetric,
            NanEqual,
            SignedZeros,
            Saturating,
        ]
        .into_iter()
        .filter(|&part| self.has(part))
        .try_for_each(|part| write!(f, ", {}", part.name()))
    }
}

impl fmt::Debug for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tolerance({self})")
    }
}
