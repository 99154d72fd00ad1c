//! The screen of a report. Peaks seldom move after the first few groups, and a pair is *quiet* if it
//! passes and moves none. Such pairs need only be counted, without a division or a maximum.

use super::grid::Grid;
use super::plan::within_steps;
use super::screen::{AnyBound, FewUlps, Nearby};
use super::skip::{Skipped, Test, skip};
use crate::format::Format;
use crate::outcome::Metric;
use crate::rule::Tolerance;
use crate::simd::{Code, Cpu, Lane, Vector, dispatch};
use crate::tuning::SPECIALISED_LOOPS;

#[derive(Clone, Copy)]
pub(crate) struct Quiet {
    /// The bits of a value that |a − e| must be below.
    difference: u64,
    /// The peak of the relative error.
    rate: u64,
    /// `None` for integers, whose steps `difference` limits.
    steps: Option<Nearby>,
    ulp_error: Option<FewUlps>,
    /// `None` where all that is within the peaks passes.
    bound: Option<AnyBound>,
}

impl Quiet {
    /// `peaks` has the bits of the largest value that each metric may take, if there is one. A float
    /// that is not finite stands for any that the lanes cannot hold.
    #[inline]
    pub fn new<L: Lane>(
        tolerance: &Tolerance,
        actual: &Format,
        peaks: [Option<u64>; Metric::COUNT],
    ) -> Option<Self> {
        let [Some(abs), Some(rel), Some(steps), ulp_error] = peaks else {
            return None;
        };
        let finite = |peak: u64| peak.min(L::INFINITY - 1);
        let (grid, bound) = (Grid::new::<L>(actual), AnyBound::of::<L>(tolerance, actual));
        let (mut difference, steps) = match actual.is_integer() {
            true => (within_steps::<L>(steps).min(finite(abs) + 1), None),
            false => (
                finite(abs) + 1,
                Some(Nearby::new::<L>(steps, grid.spare_bits)),
            ),
        };
        let ulp_error = match bound.few_ulps {
            Some(_) => Some(FewUlps {
                grid,
                limit: finite(ulp_error?) + 1,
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
            rate: finite(rel),
            steps,
            ulp_error,
            bound: (!peaks_pass).then_some(bound),
        })
    }

    /// Skips the leading quiet pairs among lanes, which must hold their values.
    #[inline(never)]
    pub fn skip<L: Lane>(&self, cpu: Cpu, [expected, actual]: [&[u8]; 2]) -> Skipped {
        let (expected, actual) = (L::Code::split(expected), L::Code::split(actual));
        // Constants in place of the parts that are absent leave all loops but the last without branches.
        dispatch!(cpu, |isa| match (self.steps, self.ulp_error, self.bound) {
            (None, None, None) => {
                let test = Self {
                    steps: None,
                    ulp_error: None,
                    bound: None,
                    ..*self
                };
                skip::<_, L, L, L>(isa, test, expected, actual)
            }
            (steps @ Some(_), None, None) => {
                let test = Self {
                    steps,
                    ulp_error: None,
                    bound: None,
                    ..*self
                };
                skip::<_, L, L, L>(isa, test, expected, actual)
            }
            (
                steps @ Some(_),
                None,
                Some(AnyBound {
                    line, nearby: None, ..
                }),
            ) if SPECIALISED_LOOPS => {
                let bound = Some(AnyBound {
                    line,
                    nearby: None,
                    few_ulps: None,
                });
                skip::<_, L, L, L>(
                    isa,
                    Self {
                        steps,
                        ulp_error: None,
                        bound,
                        ..*self
                    },
                    expected,
                    actual,
                )
            }
            _ => skip::<_, L, L, L>(isa, *self, expected, actual),
        })
    }
}

impl Test for Quiet {
    const COUNTS_ZEROS: bool = true;

    #[inline(always)]
    fn passes<V: Vector>(self, e: V, a: V) -> V::Mask {
        // A difference below the rounded product is below the true one, so the relative error cannot round
        // above the rate. The floor of the least subnormal lets equal values through, and no NaN or
        // infinity is below `self.difference`. Each test leaves a sign, since those combine faster than masks.
        let (difference, product) = ((a - e).abs(), e.abs() * e.constant(self.rate));
        let mut signs = difference.int_sub(e.constant(self.difference))
            & difference.int_sub(product.int_max(e.constant(1)));
        if let Some(steps) = self.steps {
            signs = signs & steps.margin(e, a);
        }
        let mut quiet = signs.sign_is_set();
        if let Some(ulp_error) = self.ulp_error {
            quiet = quiet & ulp_error.passes(e, a);
        }
        if let Some(bound) = self.bound {
            quiet = quiet & bound.passes(e, a);
        }
        quiet
    }
}
