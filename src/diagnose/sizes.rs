//! How large the data is, and whether a few huge values hide the rest.

use super::finding::{Cause, Finding};
use super::sample::Sample;
use crate::error::Fault;
use crate::points::pairs::{Pairs, Pass};
use crate::points::reading::{greater, lesser, nan_unless_finite};
use crate::points::run::{Folds, Run};
use core::ops::ControlFlow;

/// Masks are −1e4 or beyond. Probabilities near 1 among tiny ones are data, however much they weigh.
const LEAST_HUGE: f64 = 100.0;

/// A mask that is added to scores, or rounded to bf16, is still within this share of itself.
const NEARLY_EQUAL: f64 = 1.0 / 32.0;

/// Huge values dominate if they are this many times the root mean square of the rest, and their
/// norm is [`NORM_RATIO`] times its norm: the rest can then be wrong by a tenth within a gate of 1%.
const SIZE_RATIO: f64 = 64.0;
const NORM_RATIO: f64 = 10.0;

pub(super) struct Sizes {
    /// The least and the greatest finite value of each side.
    pub expected: [f64; 2],
    pub actual: [f64; 2],
    /// The mean of |e| over the *ordinary* pairs, where `e` is finite, not zero and not a huge mask.
    pub typical: f64,
    /// A sample of those.
    pub ordinary: Sample,
    pub dominated: Option<Finding>,
}

/// The expected values that are not zero, and smaller in size than some limit.
struct Below {
    sample: Sample,
    sum: f64,
    squares: f64,
}

impl Sizes {
    pub fn of(pairs: &Pairs) -> Result<Self, Fault> {
        // Minima are kept negated, so that all four are maxima.
        let mut extremes = Folds::new(f64::NEG_INFINITY);
        let mut all = Below::of(pairs, f64::INFINITY, &mut |run| {
            run.fold(&mut extremes, |[e_low, e_high, a_low, a_high], point| {
                // `greater` ignores a NaN on its left.
                let [e, a] = [point.expected, point.actual].map(nan_unless_finite);
                [
                    greater(-e, e_low),
                    greater(e, e_high),
                    greater(-a, a_low),
                    greater(a, a_high),
                ]
            });
        })?;
        let [e_low, e_high, a_low, a_high] = extremes.maxima();
        let (top, mut dominated) = (greater(e_low, e_high), None);
        if top >= LEAST_HUGE {
            let rest = Below::of(pairs, top * (1.0 - NEARLY_EQUAL), &mut |_| ())?;
            let count = all.sample.count - rest.sample.count;
            if rest.is_dominated_by(top, count) {
                let value = if e_low > e_high { -top } else { top };
                dominated = Some(Cause::Dominated { value, count }.explaining(0));
                all = rest;
            }
        }
        Ok(Self {
            expected: [-e_low, e_high],
            actual: [-a_low, a_high],
            // The sum may have overflowed.
            typical: lesser(all.sum / all.sample.count as f64, greater(top, 0.0)),
            ordinary: all.sample,
            dominated,
        })
    }
}

impl Below {
    fn of(pairs: &Pairs, limit: f64, also: &mut dyn FnMut(&Run)) -> Result<Self, Fault> {
        let (mut sample, mut sums) = (Sample::new(), Folds::new(0.0));
        let size = move |e: f64| if e.abs() < limit { e.abs() } else { 0.0 };
        pairs.each_run(Pass::Values, &mut |run, _| {
            let [below] = run.sets(move |point| [size(point.expected) > 0.0]);
            sample.add(run.range.start, &below);
            run.fold(&mut sums, move |[sum, squares], point| {
                let size = size(point.expected);
                [sum + size, squares + size * size]
            });
            also(run);
            Ok(ControlFlow::Continue(()))
        })?;
        let [sum, squares] = sums.sums();
        Ok(Self {
            sample,
            sum,
            squares,
        })
    }

    /// A lone spike is not a set of equal values.
    fn is_dominated_by(&self, size: f64, count: u64) -> bool {
        let [norm, own, others] =
            [self.squares, self.sample.count as f64, count as f64].map(libm::sqrt);
        count > 1
            && own > 0.0
            && size * own >= SIZE_RATIO * norm
            && size * others >= NORM_RATIO * norm
    }
}
