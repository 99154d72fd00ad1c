//! Pearson's correlation. Sums of raw squares would cancel where the mean is far from zero, so the
//! means are found first, and taken from each value.

use super::Gating;
use crate::diagnose::points::pairs::{Pairs, Pass};
use crate::diagnose::points::run::{Folds, Point, Run};
use crate::format::Dyadic;
use crate::outcome::{Error, Fault, Order, Totals};
use crate::rule::reference::SEGMENT;
use crate::rule::{Figure, Flag};
use crate::simd::with_default_floats;
use core::ops::ControlFlow;

impl Gating<'_> {
    pub(crate) fn pearson(&self) -> Result<Option<f64>, Error> {
        let totals = self
            .settings
            .request(&self.data)
            .norms(self.lookups.sum)?
            .totals;
        with_default_floats(|| self.pearson_given(&totals))
    }

    pub(super) fn pearson_for_gate(&self, totals: &Totals) -> Result<Figure, Error> {
        // The relative error is zero for equal arrays alone: it never underflows.
        Ok(totals.with_failures(match totals.relative(Order::L2) {
            0.0 => 1.0,
            _ => self.pearson_given(totals)?.unwrap_or(f64::NAN),
        }))
    }

    fn pearson_given(&self, totals: &Totals) -> Result<Option<f64>, Error> {
        if totals.non_finite_failures > 0 {
            return Ok(Some(-1.0));
        }
        let formats = self.data.formats();
        let mut sides = [formats.expected, formats.actual]
            .into_iter()
            .zip(totals.largest);
        if sides.any(|(format, largest)| format.is_wide_integer() && largest.log2() >= 53) {
            return Err(Error::Unsupported {
                requirement: "a correlation needs integers below 2^53, which an f64 holds exactly",
            });
        }
        let mut centred = Centred {
            pairs: &Pairs::new(&self.settings, &self.data, self.lookups.scan)?,
            saturates: self.settings.tolerance.has(Flag::Saturating),
            factors: [totals.largest[0], totals.largest[1]].map(factor_for),
            centres: None,
        };
        // From a centre that is one of the values, a constant side sums to exactly zero, and stays there.
        let [sum_e, sum_a] = centred.fold(|[e, a], [sum_e, sum_a]| [sum_e + e, sum_a + a])?;
        let count = totals.finite as f64;
        let sums = sum_e.into_iter().zip(sum_a);
        for ([e, a], (sum_e, sum_a)) in centred.centres.iter_mut().flatten().zip(sums) {
            *e += sum_e / count;
            *a += sum_a / count;
        }
        let [sum_e, sum_a, ee, aa, ea] = centred.fold(|[e, a], [sum_e, sum_a, ee, aa, ea]| {
            [sum_e + e, sum_a + a, ee + e * e, aa + a * a, ea + e * a]
        })?;
        // The first sums are what rounding has left of the means.
        let moment = |products: [f64; 2], x: [f64; 2], y: [f64; 2]| {
            (products[0] - x[0] * y[0] / count) + (products[1] - x[1] * y[1] / count)
        };
        let (ee, aa) = (moment(ee, sum_e, sum_e), moment(aa, sum_a, sum_a));
        // Rounding can take the quotient a step beyond ±1.
        let correlation = || (moment(ea, sum_e, sum_a) / libm::sqrt(ee * aa)).clamp(-1.0, 1.0);
        // Only a complex side can vary by less and not be constant. Its squares would then underflow.
        Ok((ee.min(aa) > 1e-150).then(correlation))
    }
}

/// A power of two that brings the `largest` size near 1. No square then overflows, and none that
/// matters vanishes, since real values that differ from the largest do so by 2⁻⁵³ of it.
fn factor_for(largest: Dyadic) -> f64 {
    libm::scalbn(1.0, -largest.log2().clamp(-1022, 1022))
}

/// The finite pairs, times a factor for each side, less a centre for each part and side.
struct Centred<'a> {
    pairs: &'a Pairs<'a>,
    saturates: bool,
    factors: [f64; 2],
    /// The first finite pair, unless it has been set.
    centres: Option<[[f64; 2]; 2]>,
}

impl Centred<'_> {
    /// `N` sums, each for the real and the imaginary parts. `add` must ignore zeros.
    fn fold<const N: usize>(
        &mut self,
        add: impl Fn([f64; 2], [f64; N]) -> [f64; N],
    ) -> Result<[[f64; 2]; N], Fault> {
        let (pairs, mut sums) = (self.pairs, [[0.0; 2]; N]);
        let mut folds = Folds::new(0.0);
        pairs.each_run(Pass::Values, &mut |run, _| {
            self.centre(run)?;
            run.fold(&mut folds, |sums, point| {
                add([point.expected, point.actual], sums)
            });
            // Short sums keep the error of long arrays small, as the segments of the norms do.
            if run.range.end.is_multiple_of(SEGMENT) || run.range.end == pairs.len() {
                let segment = core::mem::replace(&mut folds, Folds::new(0.0));
                segment.add_to_parts(run.parts, &mut sums);
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(sums)
    }

    /// Centres the finite pairs of a run, and makes the others zero.
    fn centre(&mut self, run: &mut Run) -> Result<(), Fault> {
        if self.saturates {
            self.pairs.saturate(run)?;
        }
        let [factor_e, factor_a] = self.factors;
        let scaled = |point: Point| [point.expected * factor_e, point.actual * factor_a];
        let [non_finite] = run.sets(|point| [!point.is_finite()]);
        run.selected = run.selected - non_finite;
        run.blank_the_rest();
        if let (None, Some(first)) = (self.centres, run.selected.offsets().next()) {
            let last = run.points_of(first).end - 1;
            self.centres = Some([first * run.parts, last].map(|offset| scaled(run.at(offset))));
        }
        let (centres, last_part) = (self.centres.unwrap_or_default(), run.parts - 1);
        run.map(|offset, point| {
            let ([e, a], [centre_e, centre_a]) = (scaled(point), centres[offset & last_part & 1]);
            let [expected, actual] = match point.is_finite() {
                true => [e - centre_e, a - centre_a],
                false => [0.0; 2],
            };
            Point {
                expected,
                actual,
                ..point
            }
        });
        Ok(())
    }
}
