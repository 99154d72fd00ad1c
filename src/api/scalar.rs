//! Measures of single values.

use super::{ComparableTo, Element};
use crate::format::{F64Bits, Format, Formats, Value};
use crate::rule::reference::{Pair, Settled, steps};
use crate::rule::{Flag, Flags};

/// The steps between two values of one type, counted through zero. +0 and −0 are the same point.
///
/// `None` for a NaN, or for an infinity against anything but itself.
///
/// ```
/// use ulpcmp::ulp_distance;
///
/// assert_eq!(ulp_distance(1.0f32, 1.0000002), Some(2));
/// assert_eq!(ulp_distance(i8::MIN, i8::MAX), Some(255));
/// assert_eq!(ulp_distance(f32::MAX, f32::INFINITY), None);
/// ```
#[must_use]
pub fn ulp_distance<T: Element>(a: T, b: T) -> Option<u64> {
    match settle(a, b, Flags::NONE) {
        Settled::Finite { e, a } => steps(T::FORMAT, e, a).try_into().ok(),
        Settled::NonFinite { passes, .. } => passes.then_some(0),
    }
}

/// The signed error (a − e) / ulp(e), in units of the actual type.
///
/// It is negative where `actual` is the smaller, so take its `abs()` before holding it to a bound.
///
/// ulp(e) is OpenCL's: the gap in that type around `e`, and the smaller gap where `e` is a power of
/// two. It is never below the least subnormal, has no upper limit, and is 1 for integers.
///
/// Unless both values are finite, the result is 0 for two NaNs or a pair that passes, and +∞ otherwise.
///
/// ```
/// assert_eq!(ulpcmp::ulp_error(1.5 + 2f64.powi(-24), 1.5f32), -0.5);
/// ```
#[must_use]
pub fn ulp_error<E: Element, A: ComparableTo<E>>(expected: E, actual: A) -> f64 {
    let modifiers = Flags::NONE.with(Flag::NanEqual).with(Flag::UlpError);
    match settle(expected, actual, modifiers) {
        Settled::Finite { e, a } => F64Bits::from(a.minus(e).scaled(-A::FORMAT.ulp(e))).get(),
        Settled::NonFinite { passes: true, .. } => 0.0,
        Settled::NonFinite { passes: false, .. } => f64::INFINITY,
    }
}

fn settle<E: Element, A: ComparableTo<E>>(expected: E, actual: A, modifiers: Flags) -> Settled {
    let (expected, actual) = (expected.to_code(), actual.to_code());
    Pair { expected, actual }.settle(&Formats::of::<E, A>(), modifiers)
}

/// `x` rounded once to type `A`: to nearest, ties to even. (`half`'s `from_f64` rounds twice.)
///
/// `None` where `A` has no value for the result: an overflow or an infinity without infinities, a
/// NaN without NaNs, or a negative number without a sign. [`F8E8M0`](crate::F8E8M0) has no zero, and
/// no even significand, so its ties go up.
///
/// ```
/// use ulpcmp::{F8E4M3, round_to};
///
/// assert_eq!(round_to::<u8>(254.5), Some(254));
/// assert_eq!(round_to::<F8E4M3>(464.0).map(f64::from), Some(448.0));
/// assert_eq!(round_to::<F8E4M3>(465.0), None);
/// ```
#[must_use]
pub fn round_to<A: Element>(x: f64) -> Option<A> {
    let value: Value = Format::F64.decode(x.to_bits());
    A::FORMAT.encode(value).map(|code| A::from_code(code))
}
