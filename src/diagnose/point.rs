//! The values of one pair, as f64, since a second look needs no exact verdict.

use super::reading::{Reading, greater, lesser};
use crate::outcome::MAX_RANK;

/// A real value has no imaginary part, so that each idea is written once.
pub(super) type Number = num_complex::Complex<f64>;

/// The modulus.
#[cfg_attr(not(ulpcmp_compact), inline(always))]
pub(super) fn size(number: Number) -> f64 {
    if number.im == 0.0 {
        number.re.abs()
    } else {
        modulus(number)
    }
}

#[inline(never)]
fn modulus(number: Number) -> f64 {
    match libm::sqrt(number.norm_sqr()) {
        quick @ 1e-150..1e150 => quick,
        _ => libm::hypot(number.re, number.im),
    }
}

#[inline(always)]
pub(super) fn is_finite(number: Number) -> bool {
    (number.re.abs() < f64::INFINITY) & (number.im.abs() < f64::INFINITY)
}

#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    pub expected: Number,
    pub actual: Number,
    /// The step of each side's type there.
    pub steps: [f64; 2],
    /// The rounding error of `actual`, where undoing a bug has magnified it.
    pub blur: f64,
}

impl Point {
    /// From the parts of each side.
    #[inline(always)]
    pub fn new([e, a]: [[Reading; 2]; 2]) -> Self {
        Self {
            expected: Number::new(e[0].value, e[1].value),
            actual: Number::new(a[0].value, a[1].value),
            steps: [greater(e[0].step, e[1].step), greater(a[0].step, a[1].step)],
            blur: 0.0,
        }
    }

    /// The step of the side that is coarser here.
    #[inline(always)]
    pub fn step(self) -> f64 {
        greater(self.steps[0], self.steps[1])
    }

    /// |a − e|. It is zero for equal infinities and for two NaNs, and infinite for any other pair with one.
    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    pub fn error(self) -> f64 {
        let (e, a) = (self.expected, self.actual);
        let has_nan = |number: Number| number.re.is_nan() | number.im.is_nan();
        match size(a - e) {
            error if error < f64::INFINITY => error,
            _ if e == a || (has_nan(e) && has_nan(a)) => 0.0,
            error => lesser(error, f64::INFINITY),
        }
    }

    #[inline(always)]
    pub fn is_finite(self) -> bool {
        is_finite(self.expected) & is_finite(self.actual)
    }

    pub fn with_expected(self, expected: Number) -> Self {
        Self { expected, ..self }
    }

    pub fn with_actual(self, actual: Number) -> Self {
        Self { actual, ..self }
    }
}

/// A number for each axis, and zeros beyond the rank.
pub(super) type Coordinates = [usize; MAX_RANK];

/// A point in its place.
#[derive(Clone, Copy, Default)]
pub(super) struct Pair {
    pub index: usize,
    pub at: Coordinates,
    pub point: Point,
    /// Only a pass over the failures knows this.
    pub failed: bool,
}
