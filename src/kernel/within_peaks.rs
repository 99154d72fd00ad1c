//! The screen of a report. Peaks seldom move after the first few groups. A pair that passes and
//! moves none need only be counted, without a division or a maximum.
//!
//! That cheap test stops at a tie with the relative error, at a zero `e`, and among the subnormals of a narrow type.
//! Short types have many such pairs, so a host goes on from there with the figures themselves.

use super::grid::Grid;
use super::plan::within_steps;
use super::screen::{AnyBound, FewUlps, Nearby};
use super::skip::{Peaks, Skipped, Test, skip};
use crate::format::Format;
use crate::rule::Tolerance;
use crate::simd::{Code, Cpu, Lane, Mask, Vector, dispatch};
use crate::tuning::SPECIALISED_LOOPS;

#[derive(Clone, Copy)]
pub(crate) struct WithinPeaks {
    /// The bits of a value that |a − e| must be below.
    difference: u64,
    /// The peak of the relative error.
    rate: u64,
    /// `None` for integers, whose steps `difference` limits.
    steps: Option<Nearby>,
    ulp_error: Option<FewUlps>,
    /// `None` where all that is within the peaks passes.
    bound: Option<AnyBound>,
    for_figures: ForFigures,
}

/// The same test, by the very figures of a report.
#[derive(Clone, Copy)]
struct ByFigures(WithinPeaks);

/// What that needs besides.
#[derive(Clone, Copy)]
struct ForFigures {
    grid: Grid,
    /// The peak of the steps, and the steps that pass.
    steps: u64,
    passing_steps: Option<u64>,
    bound: AnyBound,
}

impl WithinPeaks {
    #[inline]
    pub fn new<L: Lane>(tolerance: &Tolerance, actual: &Format, peaks: Peaks) -> Option<Self> {
        // The bits of the largest finite lane value that is within a peak.
        let within = |peak: u64| {
            let near = L::nearest(f64::from_bits(peak));
            (near - u64::from(L::to_f64(near).to_bits() > peak)).min(L::INFINITY - 1)
        };
        let (abs, rel, steps) = (within(peaks.abs), within(peaks.rel), peaks.steps);
        let (grid, bound) = (Grid::new::<L>(actual), AnyBound::of::<L>(tolerance, actual));
        let (mut difference, steps) = match actual.is_integer() {
            true => (within_steps::<L>(steps).min(abs + 1), None),
            false => (abs + 1, Some(Nearby::new::<L>(steps, grid.spare_bits))),
        };
        let ulp_error = match bound.few_ulps {
            Some(_) => Some(FewUlps {
                grid,
                limit: within(FewUlps::scaled(actual, peaks.ulp_error?)) + 1,
            }),
            None => None,
        };
        if bound.nearby.is_none() && bound.few_ulps.is_none() && bound.line.is_level() {
            difference = difference.min(bound.line.lowest());
        }
        let peaks_pass = bound.line.covers(difference, rel)
            || (bound.nearby.is_some() && steps <= bound.nearby)
            || ulp_error
                .zip(bound.few_ulps)
                .is_some_and(|(peak, bound)| peak.limit <= bound.limit);
        tolerance.bounds_suffice().then_some(Self {
            difference,
            rate: rel,
            steps,
            ulp_error,
            bound: (!peaks_pass).then_some(bound),
            for_figures: ForFigures {
                grid,
                steps: peaks.steps.min(L::ALL_ONES),
                passing_steps: bound.nearby.map(|_| tolerance.ulps.min(L::ALL_ONES)),
                bound,
            },
        })
    }

    /// Skips the leading pairs that pass and move no peak. Lanes must hold their values.
    #[inline(never)]
    pub fn skip<L: Lane>(&self, cpu: Cpu, [expected, actual]: [&[u8]; 2]) -> Skipped {
        let (expected, actual) = (L::Code::split(expected), L::Code::split(actual));
        // Constants in place of the parts that are absent leave all loops but the last without branches.
        let only = |steps, bound| Self {
            steps,
            ulp_error: None,
            bound,
            ..*self
        };
        let cheaply = dispatch!(cpu, |isa| match (self.steps, self.ulp_error, self.bound) {
            (None, None, None) => skip::<_, L, L, L>(isa, only(None, None), expected, actual),
            (steps @ Some(_), None, None) =>
                skip::<_, L, L, L>(isa, only(steps, None), expected, actual),
            (steps @ Some(_), None, Some(bound)) if SPECIALISED_LOOPS && bound.nearby.is_none() => {
                let line = AnyBound {
                    nearby: None,
                    few_ulps: None,
                    ..bound
                };
                skip::<_, L, L, L>(isa, only(steps, Some(line)), expected, actual)
            }
            _ => skip::<_, L, L, L>(isa, *self, expected, actual),
        });
        let (Some(expected @ [_, ..]), Some(actual), true) = (
            expected.get(cheaply.pairs..),
            actual.get(cheaply.pairs..),
            SPECIALISED_LOOPS,
        ) else {
            return cheaply;
        };
        let further = dispatch!(cpu, |isa| skip::<_, L, L, L>(
            isa,
            ByFigures(*self),
            expected,
            actual
        ));
        Skipped {
            pairs: cheaply.pairs + further.pairs,
            zeros: cheaply.zeros + further.zeros,
        }
    }
}

impl Test for WithinPeaks {
    const COUNTS_ZEROS: bool = true;

    #[inline(always)]
    fn passes<V: Vector>(self, e: V, a: V) -> V::Mask {
        // A difference below the rounded product is below the true one, so the relative error cannot round
        // above the rate. A bound of the least subnormal lets equal values through, and no NaN or
        // infinity is below `self.difference`. Each test leaves a sign, since those combine faster than masks.
        let (difference, product) = ((a - e).abs(), e.abs() * e.constant(self.rate));
        let mut signs = difference.int_sub(e.constant(self.difference))
            & difference.int_sub(product.int_max(e.constant(1)));
        if let Some(steps) = self.steps {
            signs = signs & steps.margin(e, a);
        }
        let mut passes = signs.sign_is_set();
        if let Some(ulp_error) = self.ulp_error {
            passes = passes & ulp_error.passes(e, a);
        }
        if let Some(bound) = self.bound {
            passes = passes & bound.passes(e, a);
        }
        passes
    }
}

impl Test for ByFigures {
    const COUNTS_ZEROS: bool = true;

    #[inline(always)]
    fn passes<V: Vector>(self, e: V, a: V) -> V::Mask {
        let (Self(peaks), difference) = (self, (a - e).abs());
        let ForFigures {
            grid,
            steps,
            passing_steps,
            bound,
        } = peaks.for_figures;
        let mut holds = bound.passes(e, a);
        // An integer's steps are within the peak by its difference. A float's are counted only where they must be.
        if let Some(nearby) = peaks.steps
            && !(holds & nearby.margin(e, a).sign_is_set()).all()
        {
            let own_steps = grid.steps(grid.spacing, e, a);
            if let Some(most) = passing_steps {
                holds = holds | !own_steps.uint_gt(e.constant(most));
            }
            holds = holds & !own_steps.uint_gt(e.constant(steps));
        }
        if let Some(ulp_error) = peaks.ulp_error {
            holds = holds & ulp_error.passes(e, a);
        }
        holds
            & e.constant(peaks.difference).int_gt(difference)
            & ((difference / e.abs()).le(e.constant(peaks.rate)) | e.is_zero())
    }
}
