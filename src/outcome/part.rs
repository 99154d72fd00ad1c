//! What gates are judged by, for a slice or a whole array. Parts of either can be joined.
//!
//! All this needs the default floating-point mode.

use super::{Error, GateVerdict, Order, Totals};
use crate::format::{Dyadic, F64Bits};
use crate::rule::Gate;
use core::iter::zip;

/// Only the sums that its gates take are sure to be there.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub own: Totals,
    pub baseline: Option<Totals>,
    /// For a correlation, unless f64 does not hold the values.
    pub moments: Option<Moments>,
}

impl From<Totals> for Part {
    fn from(own: Totals) -> Self {
        Self {
            own,
            baseline: None,
            moments: None,
        }
    }
}

impl Part {
    pub fn join(&mut self, other: &Self) {
        let counts = [self.own.finite, other.own.finite];
        self.moments =
            (self.moments.zip(other.moments)).map(|(own, other)| own.joined(&other, counts));
        self.own.join(&other.own);
        if let Some((own, other)) = self.baseline.as_mut().zip(other.baseline.as_ref()) {
            own.join(other);
        }
    }

    /// Gives each gate its figure for the slice `at`.
    pub fn judge(&self, gates: &mut [Option<GateVerdict>], at: usize) -> Result<(), Error> {
        let own = &self.own;
        own.require_pairs()?;
        for verdict in gates.iter_mut().flatten() {
            let figure = match (verdict.gate(), &self.baseline) {
                (gate, Some(baseline)) if gate.needs_baseline() => {
                    own.ratio(gate, baseline, verdict.floor)?
                }
                // Its rows are judged apart, unless it has failed already.
                (Gate::MaxKl(_), _) if own.non_finite_failures == 0 => continue,
                (Gate::MaxKl(_), _) => own.with_failures(f64::INFINITY),
                // The relative error is zero for equal arrays alone: it never underflows.
                (Gate::MinPearson(_), _) if own.relative(Order::L2) == 0.0 => {
                    own.with_failures(1.0)
                }
                (Gate::MinPearson(_), _) => own.with_failures(self.pearson()?.unwrap_or(f64::NAN)),
                (gate, _) => own.figure(gate)?,
            };
            verdict.add(at, figure);
        }
        Ok(())
    }

    /// `None` where a side is constant.
    pub fn pearson(&self) -> Result<Option<f64>, Error> {
        if self.own.non_finite_failures > 0 {
            return Ok(Some(-1.0));
        }
        let requirement = "a correlation needs integers below 2^53, which an f64 holds exactly";
        let [ee, aa, ea] = self
            .moments
            .ok_or(Error::Unsupported { requirement })?
            .products;
        // Rounding can take the quotient a step beyond ±1.
        let correlation = || {
            F64Bits::from(ea.over(ee.times(aa).sqrt()))
                .get()
                .clamp(-1.0, 1.0)
        };
        Ok((ee.is_positive() && aa.is_positive()).then(correlation))
    }
}

/// Sums about the means. Raw squares would cancel where a mean is far from zero.
#[derive(Clone, Copy)]
pub(crate) struct Moments {
    /// Each mean is a centre plus an offset, which keeps the bits in which the means of two parts differ.
    /// They are by real and imaginary part, and then by side.
    pub centres: [[Dyadic; 2]; 2],
    pub offsets: [[Dyadic; 2]; 2],
    /// The sums of e², a² and e·a.
    pub products: [Dyadic; 3],
}

impl Moments {
    /// From the `sums` of e, a, e², a² and e·a about the `centres`, for the real and the imaginary parts of `count`
    /// pairs. Each side is in units of 2 to its power.
    pub fn new(centres: [[f64; 2]; 2], sums: [[f64; 2]; 5], count: f64, powers: [i32; 2]) -> Self {
        let ([sum_e, sum_a, ee, aa, ea], [power_e, power_a], count) =
            (sums, powers, count.max(1.0));
        let exact = |value, power| F64Bits::new(value).exact().scaled(power);
        let of_sides = |[e, a]: [f64; 2]| [exact(e, power_e), exact(a, power_a)];
        let moment = |products: [f64; 2], x: [f64; 2], y: [f64; 2]| {
            (products[0] - x[0] * (y[0] / count)) + (products[1] - x[1] * (y[1] / count))
        };
        Self {
            centres: centres.map(of_sides),
            offsets: [[sum_e[0], sum_a[0]], [sum_e[1], sum_a[1]]]
                .map(|sums| of_sides(sums.map(|sum| sum / count))),
            products: [
                exact(moment(ee, sum_e, sum_e), 2 * power_e),
                exact(moment(aa, sum_a, sum_a), 2 * power_a),
                exact(moment(ea, sum_e, sum_a), power_e + power_a),
            ],
        }
    }

    /// By the formula of Chan, Golub and LeVeque.
    fn joined(mut self, other: &Self, [own_count, other_count]: [u64; 2]) -> Self {
        if own_count == 0 {
            return *other;
        }
        let exact = |count| Dyadic::new(false, count, 0);
        let share = exact(other_count).over(exact(own_count).plus(exact(other_count)));
        for (part, offsets) in self.offsets.iter_mut().enumerate() {
            let [gap_e, gap_a] = [0, 1].map(|side| {
                let of_centres = other.centres[part % 2][side].minus(self.centres[part % 2][side]);
                let gap = of_centres.plus(other.offsets[part % 2][side].minus(offsets[side]));
                offsets[side] = offsets[side].plus(gap.times(share));
                gap
            });
            let gaps = [gap_e.times(gap_e), gap_a.times(gap_a), gap_e.times(gap_a)];
            for (sum, gaps) in zip(&mut self.products, gaps) {
                *sum = sum.plus(gaps.times(share).times(exact(own_count)));
            }
        }
        self.products = [0, 1, 2].map(|which| self.products[which].plus(other.products[which]));
        self
    }
}
