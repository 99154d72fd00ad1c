//! The finished sums of a whole array, and the figures that follow from them.
//!
//! The figures need the default floating-point mode.

use crate::format::{Dyadic, F64Bits, Format};
use crate::outcome::Error;
use crate::rule::reference::{Series, Sums};
use crate::rule::{Figure, Gate};
use crate::simd::Backend;

/// Norms of the expected values, the actual values and their differences, and figures built on them.
///
/// Sums cover the finite pairs. They are within 1e-12 of the exact value, relative to the sum of
/// their terms' sizes, and never overflow or vanish on the way. No figure is ever NaN.
///
/// Non-finite pairs that pass are counted and left out. After one that fails, every error figure is
/// +∞, [`snr_db`](Self::snr_db) is −∞ and [`cosine`](Self::cosine) is −1.
///
/// Relative figures are 0 when the difference is 0, and +∞ when only the expected norm is.
#[derive(Clone, Copy)]
#[must_use]
pub struct Norms {
    pub(crate) totals: Totals,
    pub(crate) backend: Backend,
}

#[derive(Clone, Copy)]
pub(crate) struct Totals {
    pub sums: Series<Dyadic>,
    /// The largest |e|, |a| and |a − e|.
    pub largest: [Dyadic; 3],
    pub finite: u64,
    pub non_finite_passes: u64,
    pub non_finite_failures: u64,
}

/// Which norm.
#[derive(Clone, Copy)]
pub(crate) enum Order {
    L1,
    L2,
    Linf,
}

/// `error` over `reference`: 0 without an error, and +∞ where only the reference is 0.
fn relative(error: Dyadic, reference: Dyadic) -> F64Bits {
    match (error.is_zero(), reference.is_zero()) {
        (true, _) => F64Bits::ZERO,
        (false, true) => F64Bits::INFINITY,
        // A quotient that underflowed to zero would pass a gate of zero.
        (false, false) => F64Bits::from(error.over(reference)).max(F64Bits::new(f64::from_bits(1))),
    }
}

pub(crate) fn snr_db([signal, noise]: [Dyadic; 2]) -> f64 {
    match (noise.is_zero(), signal.is_zero()) {
        (true, _) => f64::INFINITY,
        (false, true) => f64::NEG_INFINITY,
        (false, false) => 10.0 * signal.over(noise).log10(),
    }
}

impl Totals {
    #[inline]
    pub fn of(sums: &Sums) -> Self {
        let [e, a] = sums.largest.map(|size| Format::F64.point(false, size));
        Self {
            sums: sums.finish(),
            largest: [e, a, sums.largest_d],
            finite: sums.finite,
            non_finite_passes: sums.non_finite_passes,
            non_finite_failures: sums.non_finite_failures,
        }
    }

    /// Adds other pairs, to the sums that gates take. Each addition errs by at most 2⁻⁶³.
    pub fn join(&mut self, other: &Self) {
        let (own, more) = (&mut self.sums, &other.sums);
        own.squared_e = own.squared_e.plus(more.squared_e);
        own.squared_d = own.squared_d.plus(more.squared_d);
        own.squared_a = own.squared_a.plus(more.squared_a);
        own.product = own.product.plus(more.product);
        self.largest = [0, 1, 2].map(|which| self.largest[which].larger(other.largest[which]));
        self.finite += other.finite;
        self.non_finite_passes += other.non_finite_passes;
        self.non_finite_failures += other.non_finite_failures;
    }

    /// Refuses sums that have nothing to tell.
    #[inline]
    pub fn require_pairs(&self) -> Result<(), Error> {
        match self.finite | self.non_finite_failures {
            0 => Err(Error::NoFinitePairs {
                compared: self.non_finite_passes,
            }),
            _ => Ok(()),
        }
    }

    /// One norm of e, of a and of a − e.
    pub fn norms(&self, order: Order) -> [Dyadic; 3] {
        let sums = &self.sums;
        match order {
            Order::L1 => [sums.abs_e, sums.abs_a, sums.abs_d],
            Order::L2 => [sums.squared_e, sums.squared_a, sums.squared_d].map(Dyadic::sqrt),
            Order::Linf => self.largest,
        }
    }

    /// A figure of the error, or its `worst` value after a failure on a NaN or an infinity.
    #[inline]
    fn unless_failed(&self, worst: f64, figure: impl FnOnce() -> F64Bits) -> f64 {
        match self.non_finite_failures {
            0 => figure().get(),
            _ => worst,
        }
    }

    pub fn diff(&self, order: Order) -> f64 {
        self.unless_failed(f64::INFINITY, || self.norms(order)[2].into())
    }

    /// A norm of the difference over that of the expected values.
    pub fn relative(&self, order: Order) -> f64 {
        let [expected, _, diff] = self.norms(order);
        self.unless_failed(f64::INFINITY, || relative(diff, expected))
    }

    /// One norm of the error that rounding the expected values to a `format` may leave.
    fn rounding(&self, order: Order, format: &Format) -> Dyadic {
        let size = self.norms(order)[0];
        let error = match order {
            Order::Linf => Dyadic::power_of_two(format.ulp(size)),
            // Integers and subnormals all have the least step. An error spread evenly over it has the mean square 1/12.
            _ => (Dyadic::new(false, self.finite, 2 * format.least_step)
                .over(Dyadic::new(false, 12, 0))
                .sqrt())
            .larger(size.scaled(-format.precision.cast_signed())),
        };
        // A type that is too coarse for the reference must not pass zeros. Twice this share is e5m2's worst rounding.
        error.by_size(size.scaled(-4)).1
    }

    /// A norm of the difference over that of a `baseline`, which counts as at least one rounding to any `floor`.
    pub fn ratio(
        &self,
        gate: Gate,
        baseline: &Self,
        floor: Option<&Format>,
    ) -> Result<Figure, Error> {
        let order = match gate {
            Gate::MaxL2Ratio(_) => Order::L2,
            Gate::MaxLinfRatio(_) => Order::Linf,
            _ => return Err(Gate::TAKES_NO_BASELINE),
        };
        Error::require(
            baseline.non_finite_failures == 0,
            "the baseline's own error must be finite, but it has a NaN or an infinity that fails",
        )?;
        // With the sides swapped, a result of zeros or noise would be about as far off as the baseline, and pass.
        let are_far = || self.relative(Order::L2) > 0.5 && baseline.relative(Order::L2) > 0.25;
        Error::require(
            floor.is_none() || !are_far(),
            "the baseline is too far from the expected array to vouch for anything: are the expected and the actual side swapped?",
        )?;
        let least = floor.map_or(Dyadic::ZERO, |format| self.rounding(order, format));
        let baseline = baseline.norms(order)[2].larger(least);
        let ratio = self.unless_failed(f64::INFINITY, || relative(self.norms(order)[2], baseline));
        Ok(self.with_failures(ratio))
    }

    pub fn nmse(&self) -> f64 {
        self.unless_failed(f64::INFINITY, || {
            relative(self.sums.squared_d, self.sums.squared_e)
        })
    }

    pub fn snr_db(&self) -> f64 {
        let squares = [self.sums.squared_e, self.sums.squared_d];
        self.unless_failed(f64::NEG_INFINITY, || F64Bits::new(snr_db(squares)))
    }

    pub fn mean(&self, sum: Dyadic) -> Dyadic {
        sum.over(Dyadic::new(false, self.finite, 0))
    }

    pub fn rmse(&self) -> f64 {
        self.unless_failed(f64::INFINITY, || {
            self.mean(self.sums.squared_d).sqrt().into()
        })
    }

    pub fn bias(&self) -> f64 {
        self.unless_failed(f64::INFINITY, || self.mean(self.sums.d).into())
    }

    pub fn cosine(&self) -> f64 {
        let (sums, squares) = (&self.sums, self.sums.squared_e.times(self.sums.squared_a));
        let cosine = self.unless_failed(-1.0, || {
            match (sums.squared_d.is_zero(), squares.is_zero()) {
                (true, _) => F64Bits::new(1.0),
                (false, true) => F64Bits::ZERO,
                (false, false) => sums.product.over(squares.sqrt()).into(),
            }
        });
        // Rounding can take the quotient a step beyond ±1.
        cosine.clamp(-1.0, 1.0)
    }

    pub fn figure(&self, gate: Gate) -> Result<Figure, Error> {
        let unsupported = |requirement| Err(Error::Unsupported { requirement });
        Ok(self.with_failures(match gate {
            Gate::MaxRelL2(_) => self.relative(Order::L2),
            Gate::MaxRelLinf(_) => self.relative(Order::Linf),
            Gate::MaxNmse(_) => self.nmse(),
            Gate::MinSnrDb(_) => self.snr_db(),
            Gate::MinCosine(_) => self.cosine(),
            Gate::MinPearson(_) | Gate::MaxKl(_) => {
                return unsupported(
                    "MinPearson and MaxKl need more than the norms: ask a Comparison, or an OutcomeAccumulator",
                );
            }
            Gate::MaxL2Ratio(_) | Gate::MaxLinfRatio(_) => {
                return unsupported(
                    "a gate on a ratio needs a baseline: give one with Comparison::baseline",
                );
            }
        }))
    }

    pub fn with_failures(&self, value: f64) -> Figure {
        Figure {
            value,
            non_finite_failures: self.non_finite_failures,
        }
    }
}
