//! How large the data is, and whether a few huge values hide the rest.

use super::finding::{Cause, Finding};
use super::pairs::{PairReader, Pass};
use super::reading::{greater, lesser, nan_unless_finite};
use super::run::{Folds, Run};
use super::sample::Sample;
use crate::engine::gating::{LEAST_HUGE, are_dominating, cuts};
use crate::outcome::Fault;
use core::ops::ControlFlow;

/// Huge values are worth a warning only at this many times the root mean square of the rest.
const SIZE_RATIO: f64 = 64.0;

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
    largest: f64,
}

impl Sizes {
    #[inline(never)]
    pub fn of(pairs: &PairReader) -> Result<Self, Fault> {
        // Minima are kept negated, so that all four are maxima.
        let mut extremes = Folds::new(f64::NEG_INFINITY);
        let mut all = Below::of(pairs, f64::INFINITY, &mut |run| {
            run.fold(&mut extremes, |[e_low, e_high, a_low, a_high], point| {
                // `greater` ignores a NaN on its left.
                let [e, a] = [point.expected, point.actual].map(nan_unless_finite);
                let (e_low, e_high) = (greater(-e, e_low), greater(e, e_high));
                [e_low, e_high, greater(-a, a_low), greater(a, a_high)]
            });
        })?;
        let [e_low, e_high, a_low, a_high] = extremes.maxima();
        let (top, mut dominated) = (greater(e_low, e_high), None);
        if top >= LEAST_HUGE {
            let [cut, _] = cuts(top);
            let rest = Below::of(pairs, cut, &mut |_| ())?;
            let count = all.sample.count - rest.sample.count;
            let [norm, own] = [rest.squares, rest.sample.count as f64].map(libm::sqrt);
            if are_dominating([cut, top], count, [rest.largest, norm])
                && top * own >= SIZE_RATIO * norm
            {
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
    fn of(pairs: &PairReader, limit: f64, also: &mut dyn FnMut(&Run)) -> Result<Self, Fault> {
        let (mut sample, mut sums) = (Sample::new(), Folds::new(0.0));
        let size = move |e: f64| if e.abs() < limit { e.abs() } else { 0.0 };
        pairs.each_run(Pass::Values, &mut |run, _| {
            let [below] = run.sets(move |point| [size(point.expected) > 0.0]);
            sample.add(run.range.start, &below);
            run.fold(&mut sums, move |[sum, squares, largest], point| {
                let size = size(point.expected);
                [sum + size, squares + size * size, greater(size, largest)]
            });
            also(run);
            Ok(ControlFlow::Continue(()))
        })?;
        let ([sum, squares, _], [.., largest]) = (sums.sums(), sums.maxima());
        Ok(Self {
            sample,
            sum,
            squares,
            largest,
        })
    }
}
