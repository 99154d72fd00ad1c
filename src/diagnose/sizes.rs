//! How large the data is, and whether a few huge values hide the rest.

use super::finding::{Cause, Finding};
use super::pairs::{PairReader, Pass};
use super::point::{Number, size};
use super::reading::{greater, lesser, nan_unless_finite};
use super::sample::Sample;
use crate::engine::gating::{LEAST_HUGE, are_dominating, cuts};

/// Huge values are worth a warning only at this many times the root mean square of the rest.
const SIZE_RATIO: f64 = 64.0;

pub(super) struct Sizes {
    /// The least and the greatest finite value of each side, or real part.
    pub expected: [f64; 2],
    pub actual: [f64; 2],
    /// The mean of |e| over the *ordinary* pairs, where `e` is finite, not zero and not a huge mask.
    pub typical: f64,
    /// A sample of those.
    pub ordinary: Sample,
    /// They are all smaller in size than this.
    cut: f64,
    pub dominated: Option<Finding>,
}

/// The expected values that are not zero, and smaller in size than some limit.
struct Below {
    sample: Sample,
    sum: f64,
    squares: f64,
    /// Of all the values of each side.
    ranges: [[f64; 2]; 2],
    largest: f64,
}

impl Sizes {
    #[inline(never)]
    pub fn of(pairs: &PairReader) -> Self {
        let mut all = Below::of(pairs, f64::INFINITY);
        let ([expected, actual], top) = (all.ranges, all.largest);
        let (mut limit, mut dominated) = (f64::INFINITY, None);
        if top >= LEAST_HUGE {
            let [cut, _] = cuts(top);
            let rest = Below::of(pairs, cut);
            let count = all.sample.count - rest.sample.count;
            let [norm, own] = [rest.squares, rest.sample.count as f64].map(libm::sqrt);
            if are_dominating([cut, top], count, [rest.largest, norm])
                && top * own >= SIZE_RATIO * norm
            {
                let value = if -expected[0] > expected[1] {
                    -top
                } else {
                    top
                };
                dominated = Some(Cause::Dominated { value, count }.explaining(0));
                (all, limit) = (rest, cut);
            }
        }
        Self {
            expected,
            actual,
            // The sum may have overflowed.
            typical: lesser(all.sum / all.sample.count as f64, top),
            ordinary: all.sample,
            cut: limit,
            dominated,
        }
    }

    #[inline(always)]
    pub fn is_ordinary(&self, expected: Number) -> bool {
        size(expected) > 0.0 && size(expected) < self.cut
    }
}

impl Below {
    fn of(pairs: &PairReader, limit: f64) -> Self {
        let mut below = Self {
            sample: Sample::new(),
            sum: 0.0,
            squares: 0.0,
            ranges: [[f64::INFINITY, f64::NEG_INFINITY]; 2],
            largest: 0.0,
        };
        pairs.each(Pass::Values, |pair| {
            let sides = [pair.point.expected, pair.point.actual];
            for ([low, high], side) in below.ranges.iter_mut().zip(sides) {
                // `lesser` and `greater` ignore a NaN on their left.
                let value = nan_unless_finite(side.re);
                (*low, *high) = (lesser(value, *low), greater(value, *high));
            }
            let size = size(sides[0]);
            if size > 0.0 && size < limit {
                below.sample.add(pair.index);
                below.sum += size;
                below.squares += size * size;
                below.largest = greater(size, below.largest);
            }
        });
        below
    }
}
