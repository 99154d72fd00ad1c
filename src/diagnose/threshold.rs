//! The size of an error that rounding does not account for.

use super::pairs::PairReader;
use super::reading::lesser;
use super::run::{Point, Run};
use super::sizes::Sizes;
use crate::outcome::Fault;
use crate::simd::PairSet;

/// Rounding errors have about a bell curve, which never reaches eight times its median size.
const ABOVE_MEDIAN: f64 = 8.0;

/// If most pairs are wrong, their median is no noise. An error of this share is gross in any case.
const ALWAYS_GROSS: f64 = 1.0 / 16.0;

/// An error is *beyond* a threshold if it exceeds share × (|e| + typical size) + so many steps.
/// The typical size is there because a sum that cancels keeps the error of its terms.
#[derive(Clone, Copy)]
pub(super) struct Threshold {
    share: f64,
    typical: f64,
    steps: f64,
}

impl Threshold {
    pub const ZERO: Self = Self {
        share: 0.0,
        typical: 0.0,
        steps: 0.0,
    };

    /// The thresholds of faint, gross and glaring errors.
    pub fn all(pairs: &PairReader, sizes: &Sizes) -> Result<[Self; 3], Fault> {
        let relative = |point: Point| point.error() / point.expected.abs();
        let median = sizes.ordinary.median(pairs, relative)?.unwrap_or(0.0);
        // Long sums may spoil nearly half of the bits, and all in one direction. This is 8e-5 for f32,
        // and for bf16 it is 0.02, the largest error seen in a layer of a transformer.
        let precision = (pairs.actual.format.precision).min(pairs.expected.format.precision);
        let rounding = libm::exp2(-f64::from(precision) / 2.0) / 3.0;
        let threshold = |share: f64, steps| Self {
            share: share.max(rounding).min(ALWAYS_GROSS),
            typical: sizes.typical,
            steps,
        };
        // Below the median, to catch a small error in every pair. Correct rounding is within half a step.
        let faint = threshold(median / ABOVE_MEDIAN, 0.5);
        let gross = threshold(median * ABOVE_MEDIAN, 1.0);
        // Noise with a long tail, as after an exponential, has stray gross errors, but none this large.
        let mut glaring = gross;
        (glaring.share, glaring.steps) = (4.0 * gross.share, 3.0);
        Ok([faint, gross, glaring])
    }

    /// The variance of the noise at zero, as a share of that at a point.
    #[inline(always)]
    pub fn weight_of(self, point: Point) -> f64 {
        let share = self.typical / (point.expected.abs() + self.typical);
        share * share
    }

    #[inline(always)]
    fn at(self, point: Point) -> f64 {
        let limit = self.share * (point.expected.abs() + self.typical) + self.steps * point.step;
        // A NaN or an infinity gets a finite limit, which its infinite error exceeds.
        lesser(limit, f64::MAX)
    }

    #[inline(always)]
    pub fn is_exceeded_by(self, point: Point) -> bool {
        point.error() > self.at(point)
    }

    pub fn exceeded_in(self, run: &Run) -> PairSet {
        let [beyond] = run.sets(move |point| [self.is_exceeded_by(point)]);
        beyond
    }

    /// The error as a share of the threshold, up to 1.
    pub fn share_used_by(self, point: Point) -> f64 {
        lesser(point.error() / self.at(point).max(f64::MIN_POSITIVE), 1.0)
    }
}
