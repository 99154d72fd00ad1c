//! Making tolerances.

use crate::boundary::{caught, mark, store, stored, utf8};
use crate::status::{Status, Stop, status_of};
use core::ffi::c_char;
use core::mem::MaybeUninit;
use ulpcmp::{ParseError, Tolerance as Rule};

/// When a pair matches: it passes if it is equal, or if any bound holds. Only the functions below make one.
/// A bad parameter is refused when it is used. In ulpcmp_options, all zeros stand for none.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Tolerance {
    mark: u64,
    opaque: [MaybeUninit<u64>; 11],
}

/// cbindgen:ignore
const MARK: u64 = mark(0);

/// What a tolerance holds. A `Stop` would double its size.
type Made = Result<Rule, Result<ParseError, Status>>;

impl Tolerance {
    pub(crate) const NONE: Self = Self {
        mark: 0,
        opaque: [MaybeUninit::uninit(); 11],
    };

    #[inline]
    fn new(rule: Result<Rule, Stop>) -> Self {
        let rule: Made = rule.map_err(|stop| match stop {
            Stop::Parse(error) => Ok(error),
            other => Err(status_of(&Err(other))),
        });
        let mut storage = Self::NONE;
        // SAFETY: the storage is our own.
        _ = unsafe { store(&raw mut storage, MARK, || rule) };
        storage
    }

    #[inline]
    pub(crate) fn get(&self) -> Result<Rule, Stop> {
        // SAFETY: it is a reference.
        match unsafe { stored::<_, Made>(self, MARK) }? {
            Ok(rule) => Ok(*rule),
            Err(Ok(error)) => Err(Stop::Parse(error.clone())),
            Err(Err(status)) => Err(Stop::Own(
                *status,
                "a tolerance was made from a null pointer, from text that is not UTF-8, or from one that was never set up",
            )),
        }
    }

    pub(crate) fn unless_none(&self) -> Result<Option<Rule>, Stop> {
        (self.mark != 0).then(|| self.get()).transpose()
    }

    fn with(self, change: impl FnOnce(Rule) -> Rule) -> Self {
        Self::new(self.get().map(change))
    }
}

/// |a - e| <= t.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_abs(t: f64) -> Tolerance {
    Tolerance::new(Ok(Rule::abs(t)))
}

/// |a - e| <= r |e|.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_rel(r: f64) -> Tolerance {
    Tolerance::new(Ok(Rule::rel(r)))
}

/// |a - e| <= t + r |e|, the rule of numpy and PyTorch. The absolute part comes first.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_abs_rel(t: f64, r: f64) -> Tolerance {
    Tolerance::new(Ok(Rule::abs_rel(t, r)))
}

/// a is at most n steps of its type from e rounded to that type.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_ulps(n: u64) -> Tolerance {
    Tolerance::new(Ok(Rule::ulps(n)))
}

/// |a - e| <= x ulp(e). Correct rounding is 0.5.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_ulp_error(x: f64) -> Tolerance {
    Tolerance::new(Ok(Rule::ulp_error(x)))
}

/// The bit patterns are equal.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_bitwise() -> Tolerance {
    Tolerance::new(Ok(Rule::BITWISE))
}

/// Every finite pair passes, which leaves the verdict to gates.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_any_finite() -> Tolerance {
    Tolerance::new(Ok(Rule::ANY_FINITE))
}

/// Also passes what ulpcmp_abs does.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_or_abs(tolerance: Tolerance, t: f64) -> Tolerance {
    tolerance.with(|rule| rule.or_abs(t))
}

/// Also passes what ulpcmp_rel does.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_or_rel(tolerance: Tolerance, r: f64) -> Tolerance {
    tolerance.with(|rule| rule.or_rel(r))
}

/// Also passes what ulpcmp_ulps does.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_or_ulps(tolerance: Tolerance, n: u64) -> Tolerance {
    tolerance.with(|rule| rule.or_ulps(n))
}

/// Also passes what ulpcmp_ulp_error does.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_or_ulp_error(tolerance: Tolerance, x: f64) -> Tolerance {
    tolerance.with(|rule| rule.or_ulp_error(x))
}

/// Also passes a pair with |e| < s and |a| < s.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_or_both_below(tolerance: Tolerance, s: f64) -> Tolerance {
    tolerance.with(|rule| rule.or_both_below(s))
}

/// Also passes a zero against a subnormal.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_flush_subnormals(tolerance: Tolerance) -> Tolerance {
    tolerance.with(Rule::flush_subnormals)
}

/// Puts max(|e|, |a|) in place of |e| in relative bounds.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_symmetric(tolerance: Tolerance) -> Tolerance {
    tolerance.with(Rule::symmetric)
}

/// Passes a NaN against any other NaN.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_nan_equal(tolerance: Tolerance) -> Tolerance {
    tolerance.with(Rule::nan_equal)
}

/// Fails a zero of the wrong sign.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_signed_zeros(tolerance: Tolerance) -> Tolerance {
    tolerance.with(Rule::signed_zeros)
}

/// Clamps e to the range of the actual type.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_saturating(tolerance: Tolerance) -> Tolerance {
    tolerance.with(Rule::saturating)
}

/// Passes a NaN against an e beyond the range of a type that has no infinity.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_overflow_to_nan(tolerance: Tolerance) -> Tolerance {
    tolerance.with(Rule::overflow_to_nan)
}

/// A tolerance from its text, such as "ulps=2,abs=1e-6,nan_equal".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_parse_tolerance(text: *const c_char) -> Tolerance {
    Tolerance::new(caught(|| {
        // SAFETY: the contract.
        unsafe { utf8(text) }?.parse().map_err(Stop::Parse)
    }))
}
