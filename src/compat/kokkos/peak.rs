//! The magnitude of one array: the modulus of its largest element.

use crate::format::Format;

/// Arithmetic of either precision on f64 values. A sum or quotient of f32 values rounds to the same
/// f32 whether or not it was an f64 first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precision {
    Single,
    Double,
}

impl Precision {
    pub fn of(format: &Format) -> Self {
        match format.bits {
            32 => Self::Single,
            _ => Self::Double,
        }
    }

    pub fn round(self, value: f64) -> f64 {
        match self {
            Self::Single => (value as f32).into(),
            Self::Double => value,
        }
    }

    fn modulus(self, [re, im]: [f64; 2]) -> f64 {
        match self {
            _ if im == 0.0 => re.abs(),
            // As glibc does. `libm::hypotf` rounds a subnormal result twice, and one step is much of that.
            Self::Single => self.round(libm::sqrt(re * re + im * im)),
            // `libm::hypot` can be a step short, which here is an overflow missed. The first term of
            // the series decides, since the result is the largest value or +∞.
            Self::Double if re.abs().max(im.abs()) == f64::MAX => {
                let other = re.abs().min(im.abs());
                f64::MAX + other * (other / f64::MAX) / 2.0
            }
            Self::Double => libm::hypot(re, im),
        }
    }
}

/// The modulus of the first element with the greatest key.
#[derive(Clone, Copy)]
pub(super) struct Magnitude {
    pub precision: Precision,
    /// Whether the key is |re| + |im|, and not the modulus.
    is_by_sum: bool,
    key: f64,
    pub size: f64,
}

impl Magnitude {
    pub fn new(precision: Precision, is_by_sum: bool) -> Self {
        Self {
            precision,
            is_by_sum,
            key: 0.0,
            size: 0.0,
        }
    }

    pub fn offer(&mut self, value @ [re, im]: [f64; 2]) {
        let sum = self.precision.round(re.abs() + im.abs());
        // A modulus is slow, and at most the sum, but for its rounding.
        if 1.001 * sum < self.key {
            return;
        }
        let size = self.precision.modulus(value);
        let key = if self.is_by_sum { sum } else { size };
        if key > self.key {
            (self.key, self.size) = (key, size);
        }
    }
}
