//! How far apart a finite pair is.

use crate::format::{Dyadic, F64Bits, Format, Formats};

/// The steps of `format` from `e`, rounded, to `a`.
pub(crate) fn steps(format: &Format, e: Dyadic, a: Dyadic) -> u128 {
    let (from, to) = (format.position(e), format.position(a));
    if e.negative == a.negative {
        from.abs_diff(to)
    } else {
        from + to
    }
}

/// The figures whose peaks a report keeps.
///
/// The difference and the quotient are rounded to [`Formats::precision`] with an unbounded
/// exponent. Short of overflow that is what the kernels' lanes compute, so both rank pairs alike.
#[derive(Clone, Copy)]
pub(crate) struct Distance {
    pub abs: F64Bits,
    /// `None` where `e` is zero.
    pub rel: Option<F64Bits>,
    pub ulp_error: F64Bits,
    pub steps: u64,
}

impl Distance {
    pub fn of(formats: &Formats, e: Dyadic, a: Dyadic) -> Self {
        let precision = formats.precision();
        let difference = a.minus(e).abs().rounded(precision);
        Self {
            abs: difference.into(),
            // Rounding a 53-bit quotient of 24-bit numbers to 24 bits is the same as rounding once.
            rel: (!e.is_zero()).then(|| difference.over(e.abs()).rounded(precision).into()),
            ulp_error: difference.scaled(-formats.actual.ulp(e)).into(),
            steps: steps(formats.actual, e, a).try_into().unwrap_or(u64::MAX),
        }
    }
}
