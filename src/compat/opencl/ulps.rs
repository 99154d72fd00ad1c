//! `Ulp_Error`.

use crate::format::{Encoded, F64Bits, Format};
use crate::simd::with_default_floats;
use half::f16;

/// `Ulp_Error`: the signed error of `actual` in ULPs of `expected`. The suite takes `actual` first.
///
/// At a power of two the ULP is the smaller gap. An infinite `actual` counts as 2^128 against a finite
/// value. Two NaNs or equal infinities give 0, and one NaN gives NaN.
///
/// ```
/// # use ulpcmp::compat::opencl::ulp_error;
/// assert_eq!(ulp_error(1.0, 1.0 + f32::EPSILON), 2.0);
/// assert_eq!(ulp_error(f32::MAX.into(), f32::INFINITY), 1.0);
/// ```
#[must_use]
pub fn ulp_error(expected: f64, actual: f32) -> f32 {
    with_default_floats(|| error_in(f32::FORMAT, expected, actual.into()))
}

/// `Ulp_Error_Half`: as [`ulp_error`], in ULPs of an f16, whose infinity counts as 65536.
///
/// ```
/// # use ulpcmp::{compat::opencl::ulp_error_half, f16};
/// assert_eq!(ulp_error_half(65504.0, f16::INFINITY), 1.0);
/// ```
#[must_use]
pub fn ulp_error_half(expected: f64, actual: f16) -> f32 {
    with_default_floats(|| error_in(f16::FORMAT, expected, actual.to_f64_const()))
}

/// The error in ULPs of `format`. The caller has set the default floats.
pub(super) fn error_in(format: &Format, expected: f64, actual: f64) -> f32 {
    if actual == expected && expected.is_infinite() || actual.is_nan() && expected.is_nan() {
        return 0.0;
    }
    if actual.is_nan() || expected.is_nan() {
        return f32::NAN;
    }
    if expected.is_infinite() {
        return -expected as f32;
    }
    let beyond_largest = libm::scalbn(1.0, 2 - format.least_normal());
    let actual = actual.clamp(-beyond_largest, beyond_largest);
    let ulp = format.ulp(F64Bits::new(expected).exact());
    libm::scalbn(actual - expected, -ulp) as f32
}
