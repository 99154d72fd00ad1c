//! The rule that a pair must meet.

use crate::format::F64Bits;

/// When a computed value `a` counts as matching its expected value `e`.
///
/// A finite pair passes if `a = e`, or if **any** of the tolerance's bounds holds in real
/// arithmetic. A NaN fails unless [`nan_equal`](Self::nan_equal) is set, and an infinity passes only
/// against itself or, under `ulps` or `ulp_error`, a finite `e` that rounds to it. Adding a bound twice
/// keeps the looser.
///
/// It prints as text such as `ulps=2,abs=1e-6,nan_equal`, and parses from that without loss.
///
/// A negative, NaN or infinite parameter makes the tolerance invalid, whatever is added to it
/// later. Comparing under an invalid tolerance gives an [`Error`](crate::Error), or `false`.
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
    pub(crate) flags: Flags,
    /// The first bad parameter. Its value is then in `abs`, since no bound matters any more.
    invalid: Option<Flag>,
}

macro_rules! flags {
    ($($flag:ident $name:literal,)*) => {
        /// A bound or a modifier. The binary form holds their numbers, so a new one comes last.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Flag {
            $($flag,)*
        }

        impl Flag {
            /// In the order in which they are printed.
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$flag),*];

            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$flag => $name,)*
                }
            }
        }
    };
}

flags! {
    Bitwise "bitwise",
    AbsRel "abs_rel",
    Ulps "ulps",
    UlpError "ulp_error",
    Rel "rel",
    Abs "abs",
    BothBelow "both_below",
    FlushSubnormals "flush_subnormals",
    Symmetric "symmetric",
    NanEqual "nan_equal",
    SignedZeros "signed_zeros",
    Saturating "saturating",
    OverflowToNan "overflow_to_nan",
}

/// A set of [`Flag`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Flags(u16);

impl Flags {
    pub const NONE: Self = Self(0);

    #[inline]
    pub const fn with(self, flag: Flag) -> Self {
        Self(self.0 | 1 << flag as u16)
    }

    #[inline]
    pub const fn has(self, flag: Flag) -> bool {
        self.with(flag).0 == self.0
    }

    /// Whether an infinity passes a finite value that rounds to it: only these two bounds speak of rounding.
    #[inline]
    pub const fn allow_overflow(self) -> bool {
        self.has(Flag::Ulps) || self.has(Flag::UlpError)
    }

    pub const fn bits(self) -> u16 {
        self.0
    }

    pub fn from_bits(bits: u16) -> Option<Self> {
        (bits >> Flag::ALL.len() == 0).then_some(Self(bits))
    }

    /// Only the modifiers that act before any bound, which are all that norms heed.
    pub const fn before_bounds(self) -> Self {
        let heeded = Self::NONE.with(Flag::NanEqual).with(Flag::Saturating);
        Self(self.0 & heeded.with(Flag::OverflowToNan).0)
    }
}

/// Loosens one bound to `$value`, or records that the value is bad.
macro_rules! loosen {
    ($tolerance:expr, $flag:expr, $field:ident, $value:expr) => {{
        let mut tolerance = $tolerance.with($flag);
        let value = F64Bits::new($value);
        if tolerance.invalid.is_some() {
            // The first bad parameter stands.
        } else if value.bits() < F64Bits::INFINITY.bits() {
            tolerance.$field = tolerance.$field.max(value);
        } else if value.bits() != F64Bits::new(-0.0).bits() {
            tolerance.invalid = Some($flag);
            tolerance.abs = value;
        }
        tolerance
    }};
}

impl Tolerance {
    pub(crate) const NONE: Self = Self {
        abs: F64Bits::ZERO,
        rel: F64Bits::ZERO,
        base: F64Bits::ZERO,
        rate: F64Bits::ZERO,
        ulps: 0,
        ulp_error: F64Bits::ZERO,
        both_below: F64Bits::ZERO,
        flags: Flags::NONE,
        invalid: None,
    };

    /// `a` is `e` rounded to `a`'s type: the same as `ulps(0)`. +0 equals −0, and NaN fails.
    ///
    /// Between two types this is no test of equality: 2.4 passes as the integer 2. That is `abs(0.0)`.
    pub const EXACT: Self = Self::ulps(0);

    /// The bit patterns are equal, NaN payloads and signs of zero included.
    ///
    /// Invalid between two types, and with any bound or modifier. Norms and step distances take no
    /// notice of it, so for them any NaN is a failure.
    pub const BITWISE: Self = Self::NONE.with(Flag::Bitwise);

    /// Every finite pair passes, which leaves the verdict to gates. NaNs and infinities are judged as ever.
    // |a − e| is at most twice the larger size. Twice that again leaves room for a rounded modulus.
    pub const ANY_FINITE: Self = Self::rel(4.0).symmetric();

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
        Self::NONE.with_abs_rel(t, r)
    }

    /// `a` is at most `n` steps of its type from `e` rounded to that type.
    ///
    /// Steps are counted through zero, and go on past the type's largest value. One step lets a wrong
    /// rounding through, so hold a cast or a quantiser to [`ulp_error`](Self::ulp_error) instead.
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

    /// Passes a NaN against an `e` that is infinite or rounds beyond the largest value of `a`'s type,
    /// if that type has a NaN and no infinity. Casts that do not saturate give such NaNs.
    ///
    /// ```
    /// use ulpcmp::{F8E4M3, Tolerance, all_close};
    ///
    /// let nan = [F8E4M3::from_bits(0x7f)];
    /// assert!(all_close(&[1e6f32], &nan, Tolerance::EXACT.overflow_to_nan()));
    /// assert!(!all_close(&[464f32], &nan, Tolerance::EXACT.overflow_to_nan()), "that rounds to 448");
    /// ```
    #[inline]
    pub const fn overflow_to_nan(self) -> Self {
        self.with(Flag::OverflowToNan)
    }

    /// With each bound on the error multiplied by `factor`. Steps are rounded down, and the modifiers stay.
    ///
    /// ```
    /// use ulpcmp::Tolerance;
    ///
    /// assert_eq!(Tolerance::ulps(3).or_abs(1.0).times(0.5), Tolerance::ulps(1).or_abs(0.5));
    /// ```
    #[doc(hidden)] // For the front ends.
    pub fn times(mut self, factor: f64) -> Self {
        if self.invalid.is_some() || !(0.0..=f64::MAX).contains(&factor) {
            return self.or_abs(-factor.abs());
        }
        for bound in [
            &mut self.abs,
            &mut self.rel,
            &mut self.base,
            &mut self.rate,
            &mut self.ulp_error,
        ] {
            *bound = F64Bits::new((bound.get() * factor.abs()).min(f64::MAX));
        }
        self.ulps = (self.ulps as f64 * factor) as u64;
        self
    }

    #[inline]
    pub(crate) const fn with_abs_rel(self, t: f64, r: f64) -> Self {
        loosen!(loosen!(self, Flag::AbsRel, base, t), Flag::AbsRel, rate, r)
    }

    /// With a modifier that it lacks, or without one that it has.
    pub(crate) const fn toggled(mut self, modifier: Flag) -> Self {
        self.flags.0 ^= Flags::NONE.with(modifier).0;
        self
    }

    #[inline]
    pub(crate) const fn with(mut self, flag: Flag) -> Self {
        self.flags = self.flags.with(flag);
        self
    }

    /// No bound, and these modifiers.
    pub(crate) const fn of_modifiers(flags: Flags) -> Self {
        Self {
            flags,
            ..Self::NONE
        }
    }

    /// All that norms heed. It allows no overflow, and suits a baseline of any type.
    pub(crate) const fn for_norms(&self) -> Self {
        Self::of_modifiers(self.flags.before_bounds())
    }

    /// Whether it has the bound and the modifier that make up [`ANY_FINITE`](Self::ANY_FINITE).
    #[must_use]
    #[doc(hidden)] // For the front ends.
    pub fn is_any_finite(&self) -> bool {
        self.rel == Self::ANY_FINITE.rel && self.has(Flag::Symmetric)
    }

    /// Only the modifiers, less the `symmetric` that is part of [`ANY_FINITE`](Self::ANY_FINITE).
    pub(crate) fn without_bounds(&self) -> Self {
        let kept = [Flag::FlushSubnormals, Flag::Symmetric, Flag::SignedZeros].into_iter();
        kept.filter(|&flag| self.has(flag) && !(flag == Flag::Symmetric && self.is_any_finite()))
            .fold(self.for_norms(), Self::with)
    }

    #[inline]
    pub(crate) const fn has(&self, flag: Flag) -> bool {
        self.flags.has(flag)
    }

    /// Whether every finite pair that meets a bound, or is equal, passes.
    #[inline]
    pub(crate) const fn bounds_suffice(&self) -> bool {
        !self.has(Flag::Bitwise) && !self.has(Flag::SignedZeros)
    }

    /// The largest difference of two integers that passes whatever their size: those within t are within floor(t).
    #[inline]
    pub(crate) fn most_between_integers(&self) -> u64 {
        self.ulps
            .max(self.abs.max(self.base).max(self.ulp_error).get() as u64)
    }

    /// The first bad parameter, and its value.
    #[inline]
    pub(crate) fn invalid(&self) -> Option<(Flag, f64)> {
        self.invalid.map(|flag| (flag, self.abs.get()))
    }
}
