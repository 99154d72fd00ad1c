//! The size of an error, beside the most that rounding does.

use super::pairs::PairReader;
use super::point::{Point, size};
use super::reading::{greater, lesser};
use super::sizes::Sizes;

/// Rounding errors have about a bell curve, which never reaches eight times its median size.
const ABOVE_MEDIAN: f64 = 8.0;

/// If most pairs are wrong, their median is no noise. An error of this share is gross in any case.
const ALWAYS_GROSS: f64 = 1.0 / 16.0;

/// Errors are measured against a *unit*: the smaller value of the pair, plus the typical size of the data.
/// That is there because a sum that cancels keeps the error of its terms.
#[derive(Clone, Copy)]
pub(super) struct Ruler {
    /// The share of a unit that rounding may spoil.
    pub rounding: f64,
    /// The median error, in units.
    pub median: f64,
    pub typical: f64,
    /// Steps up to this size do not shrink with the values: those of integers and of subnormals.
    grain: f64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Grade {
    pub error: f64,
    /// The error in *floors*, the most that rounding does. A pair is *wrong* if it is above 1.
    /// It is capped, so that one wild value cannot outweigh all the others. Far below 1, it may be 0.
    pub excess: f64,
    /// Wrong, and far above the errors of the other pairs.
    pub is_gross: bool,
    /// Noise with a long tail, as after an exponential, has stray gross errors, but none this large.
    pub is_glaring: bool,
}

impl Ruler {
    pub fn new(pairs: &PairReader, sizes: &Sizes) -> Self {
        let sides = [&pairs.expected, &pairs.actual];
        let [e, a] = sides.map(|side| side.format.precision);
        let [e_grain, a_grain] = sides.map(|side| match side.source.format {
            format if format.is_integer() || format.is_scaled => f64::INFINITY,
            _ => side.spacing.step_at(0.0),
        });
        let mut ruler = Self {
            // Long sums may spoil nearly half of the bits, and all in one direction. This is 8e-5 for f32,
            // and for bf16 it is 0.02, the largest error seen in a layer of a transformer.
            rounding: lesser(libm::exp2(-f64::from(e.min(a)) / 2.0) / 3.0, ALWAYS_GROSS),
            median: 0.0,
            // Where `e` is all zeros, only `a` has a size.
            typical: match sizes.ordinary.count {
                0 => lesser(greater(-sizes.actual[0], sizes.actual[1]).abs(), 1.0),
                _ => sizes.typical,
            },
            grain: greater(e_grain, a_grain),
        };
        let in_units = |point: Point| point.error() / ruler.unit(point);
        ruler.median = sizes.ordinary.median(pairs, &in_units).unwrap_or(0.0);
        ruler
    }

    /// A NaN or an infinity gets a finite one, which its infinite error exceeds.
    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    fn unit(&self, point: Point) -> f64 {
        let smaller = lesser(size(point.actual), size(point.expected));
        lesser(smaller + self.typical, f64::MAX / 4.0)
    }

    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    pub fn floor(&self, point: Point) -> f64 {
        let floor = self.rounding * self.unit(point) + lesser(point.step(), self.grain);
        greater(floor, f64::from_bits(1))
    }

    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    pub fn grade(&self, point: Point) -> Grade {
        let error = point.error();
        if error <= self.rounding * self.typical / 16.0 {
            return Grade {
                error,
                ..Grade::default()
            };
        }
        let (unit, floor) = (self.unit(point), self.floor(point));
        // Half a step is the last rounding. A factor so small that it blurs the value away mends nothing.
        let rounded = greater(point.step() / 2.0, lesser(point.blur, unit / 4.0));
        let beyond = greater(error - rounded, 0.0);
        let excess = lesser(beyond, greater(2.0 * unit, 16.0 * floor)) / floor;
        let gross = lesser(ABOVE_MEDIAN * self.median, ALWAYS_GROSS) * unit;
        Grade {
            error,
            excess,
            is_gross: (excess > 1.0) & (error > gross),
            is_glaring: (excess > 4.0) & (error > 4.0 * gross),
        }
    }

    pub fn excess(&self, point: Point) -> f64 {
        self.grade(point).excess
    }
}

impl Grade {
    /// What an idea must remove. Errors well within rounding have none.
    #[inline(always)]
    pub fn loss(self) -> f64 {
        let rest = greater(self.excess - 0.25, 0.0);
        rest * rest
    }
}
