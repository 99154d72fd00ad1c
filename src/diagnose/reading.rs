//! Values as f64, each with the step of its type.

use crate::format::{DType, Format};
use crate::tuning::BLOCK;

/// The spacing of a format's values.
#[derive(Clone, Copy)]
pub(super) struct Spacing {
    /// The step between 1 and 2.
    relative: f64,
    least: f64,
}

impl Spacing {
    pub const FINEST: Self = Self {
        relative: 0.0,
        least: 0.0,
    };

    pub fn new(precision: u32, least_step: i32) -> Self {
        Self {
            relative: libm::scalbn(1.0, 1 - precision as i32),
            least: libm::scalbn(1.0, least_step),
        }
    }

    pub fn of(format: &Format) -> Self {
        match format.dtype {
            // Nothing rounds to the wrong truth value.
            DType::Bool => Self::FINEST,
            _ => Self::new(format.precision, format.least_step),
        }
    }

    #[inline(always)]
    pub fn reading(self, value: f64) -> Reading {
        let step = self.step_at(value);
        Reading { value, step }
    }

    /// The gap from `value` to the next one away from zero. A NaN or an infinity gets the least gap:
    /// an infinite one would excuse any finite value that an idea puts in its place.
    #[inline(always)]
    pub fn step_at(self, value: f64) -> f64 {
        let binade = f64::from_bits(value.to_bits() & f64::INFINITY.to_bits());
        greater(nan_unless_finite(binade) * self.relative, self.least)
    }
}

/// The greater of two numbers, and `right` if either is NaN. Unlike `f64::max`, it is one instruction.
#[inline(always)]
pub(super) fn greater(left: f64, right: f64) -> f64 {
    if left > right { left } else { right }
}

/// As [`greater`].
#[inline(always)]
pub(super) fn lesser(left: f64, right: f64) -> f64 {
    if left < right { left } else { right }
}

#[inline(always)]
pub(super) fn nan_unless_finite(value: f64) -> f64 {
    if value.is_finite() { value } else { f64::NAN }
}

/// A value, and the step of its type there. A 64-bit integer may be rounded.
#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    pub value: f64,
    pub step: f64,
}

impl Reading {
    /// The value of a code. As in the rule, an infinite scale makes it NaN.
    #[inline(always)]
    pub fn scaled(self, zero_point: f64, scale: f64) -> Self {
        let scale = nan_unless_finite(scale);
        Self {
            value: (self.value - zero_point) * scale,
            step: self.step * scale.abs(),
        }
    }
}

/// A block of readings.
pub(super) struct Readings {
    values: [f64; BLOCK],
    steps: [f64; BLOCK],
}

impl Readings {
    pub const ZERO: Self = Self {
        values: [0.0; BLOCK],
        steps: [0.0; BLOCK],
    };

    #[inline(always)]
    pub fn at(&self, offset: usize) -> Reading {
        Reading {
            value: self.values[offset % BLOCK],
            step: self.steps[offset % BLOCK],
        }
    }

    #[inline(always)]
    pub fn set(&mut self, offset: usize, reading: Reading) {
        self.values[offset % BLOCK] = reading.value;
        self.steps[offset % BLOCK] = reading.step;
    }
}
