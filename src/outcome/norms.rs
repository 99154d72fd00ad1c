//! Figures for a whole array, from its sums.

use crate::backend::{Backend, MadeBy};
use crate::dyadic::Dyadic;
use crate::error::{Error, Fault};
use crate::format::{F64Bits, Format};
use crate::gates::{Figure, Gate};
use crate::reference::{Series, Sums};

/// The L1, L2 and L∞ norms of one array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Norm {
    l1: F64Bits,
    l2: F64Bits,
    linf: F64Bits,
}

impl Norm {
    fn new(sum: Dyadic, squares: Dyadic, largest: Dyadic) -> Self {
        Self {
            l1: sum.into(),
            l2: squares.sqrt().into(),
            linf: largest.into(),
        }
    }

    /// The sum of the sizes.
    #[must_use]
    pub fn l1(&self) -> f64 {
        self.l1.get()
    }

    /// The square root of the sum of the squares.
    #[must_use]
    pub fn l2(&self) -> f64 {
        self.l2.get()
    }

    /// The largest size.
    #[must_use]
    pub fn linf(&self) -> f64 {
        self.linf.get()
    }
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

/// The figures that need only the sums of e² and (a − e)².
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GateFigures {
    rel_l2: F64Bits,
    nmse: F64Bits,
    snr_db: F64Bits,
    non_finite_failures: u64,
}

impl GateFigures {
    pub fn new(sums: &Sums, totals: &Series<Dyadic>) -> Result<Self, Error> {
        let non_finite_failures = sums.non_finite_failures;
        if non_finite_failures > 0 {
            let snr_db = F64Bits::new(f64::NEG_INFINITY);
            return Ok(Self {
                rel_l2: F64Bits::INFINITY,
                nmse: F64Bits::INFINITY,
                snr_db,
                non_finite_failures,
            });
        }
        if sums.finite == 0 {
            return Err(Error::NoFinitePairs {
                compared: sums.non_finite_passes,
            });
        }
        let (signal, noise) = (totals.squared_e, totals.squared_d);
        let snr_db = F64Bits::new(match (noise.is_zero(), signal.is_zero()) {
            (true, _) => f64::INFINITY,
            (false, true) => f64::NEG_INFINITY,
            (false, false) => 10.0 * signal.over(noise).log10(),
        });
        Ok(Self {
            rel_l2: relative(noise.sqrt(), signal.sqrt()),
            nmse: relative(noise, signal),
            snr_db,
            non_finite_failures,
        })
    }

    pub fn figure(&self, gate: Gate) -> Result<Figure, Error> {
        let unsupported = |requirement| Err(Error::Unsupported { requirement });
        match gate {
            Gate::MaxRelL2(_) => Ok(self.with_failures(self.rel_l2)),
            Gate::MaxNmse(_) => Ok(self.with_failures(self.nmse)),
            Gate::MinSnrDb(_) => Ok(self.with_failures(self.snr_db)),
            Gate::MinCosine(_) => Err(Fault.into()),
            Gate::MinPearson(_) => unsupported(
                "MinPearson needs the whole arrays: ask a Comparison, not norms or a stream",
            ),
            Gate::MaxL2Ratio(_) | Gate::MaxLinfRatio(_) => {
                unsupported("a gate on a ratio needs a baseline: give one with Comparison::against")
            }
        }
    }

    fn with_failures(&self, value: F64Bits) -> Figure {
        Figure {
            value: value.get(),
            non_finite_failures: self.non_finite_failures,
        }
    }
}

/// Norms of the expected values, the actual values and their differences, and figures built on them.
///
/// Sums cover the finite pairs. They are within 1e-12 of the exact value, relative to the sum of
/// their terms' sizes, and never overflow or vanish on the way. No figure is ever NaN.
///
/// Non-finite pairs that pass are counted and left out. After one that fails, every error figure is
/// +∞, [`snr_db`](Self::snr_db) is −∞ and [`cosine`](Self::cosine) is −1.
///
/// Relative figures are 0 when the difference is 0, and +∞ when only the expected norm is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Norms {
    expected: Norm,
    actual: Norm,
    diff: Norm,
    gated: GateFigures,
    rel_l1: F64Bits,
    rel_linf: F64Bits,
    rmse: F64Bits,
    cosine: F64Bits,
    bias: F64Bits,
    finite: u64,
    non_finite_passes: u64,
    made_by: MadeBy,
}

impl Norms {
    pub(crate) fn new(sums: &Sums, backend: Backend) -> Result<Self, Error> {
        let totals = sums.finish();
        let Series {
            squared_e,
            squared_d,
            squared_a,
            abs_e,
            abs_d,
            abs_a,
            d: plain_d,
            product,
        } = totals;
        let [largest_e, largest_a] = sums.largest.map(|size| Format::F64.point(false, size));
        let mut norms = Self {
            expected: Norm::new(abs_e, squared_e, largest_e),
            actual: Norm::new(abs_a, squared_a, largest_a),
            diff: Norm {
                l1: F64Bits::INFINITY,
                l2: F64Bits::INFINITY,
                linf: F64Bits::INFINITY,
            },
            gated: GateFigures::new(sums, &totals)?,
            rel_l1: F64Bits::INFINITY,
            rel_linf: F64Bits::INFINITY,
            rmse: F64Bits::INFINITY,
            cosine: F64Bits::new(-1.0),
            bias: F64Bits::INFINITY,
            finite: sums.finite,
            non_finite_passes: sums.non_finite_passes,
            made_by: MadeBy(backend),
        };
        if sums.non_finite_failures == 0 {
            let count = Dyadic::new(false, sums.finite, 0);
            norms.diff = Norm::new(abs_d, squared_d, sums.largest_d);
            norms.rel_l1 = relative(abs_d, abs_e);
            norms.rel_linf = relative(sums.largest_d, largest_e);
            norms.rmse = squared_d.over(count).sqrt().into();
            norms.bias = plain_d.over(count).into();
            norms.cosine = F64Bits::new(
                match (
                    squared_d.is_zero(),
                    squared_e.is_zero() || squared_a.is_zero(),
                ) {
                    (true, _) => 1.0,
                    (false, true) => 0.0,
                    // Rounding can take the quotient a step beyond ±1.
                    (false, false) => {
                        F64Bits::from(product.over(squared_e.times(squared_a).sqrt()))
                            .get()
                            .clamp(-1.0, 1.0)
                    }
                },
            );
        }
        Ok(norms)
    }

    pub(crate) fn figure(&self, gate: Gate) -> Result<Figure, Error> {
        match gate {
            Gate::MinCosine(_) => Ok(self.gated.with_failures(self.cosine)),
            _ => self.gated.figure(gate),
        }
    }

    /// One `norm` of the difference, over that of a baseline.
    pub(crate) fn ratio(&self, norm: fn(&Norm) -> f64, baseline: f64) -> Figure {
        let exact = |size| F64Bits::new(size).exact();
        self.gated.with_failures(match norm(&self.diff) {
            f64::INFINITY => F64Bits::INFINITY,
            own => relative(exact(own), exact(baseline)),
        })
    }

    /// The norms of the expected values.
    pub fn expected(&self) -> Norm {
        self.expected
    }

    /// The norms of the actual values.
    pub fn actual(&self) -> Norm {
        self.actual
    }

    /// The norms of a − e.
    pub fn diff(&self) -> Norm {
        self.diff
    }

    /// ‖a − e‖₁ / ‖e‖₁.
    #[must_use]
    pub fn rel_l1(&self) -> f64 {
        self.rel_l1.get()
    }

    /// ‖a − e‖₂ / ‖e‖₂.
    #[must_use]
    pub fn rel_l2(&self) -> f64 {
        self.gated.rel_l2.get()
    }

    /// ‖a − e‖∞ / ‖e‖∞.
    #[must_use]
    pub fn rel_linf(&self) -> f64 {
        self.rel_linf.get()
    }

    /// The normalised mean squared error, Σ(a − e)² / Σe².
    #[must_use]
    pub fn nmse(&self) -> f64 {
        self.gated.nmse.get()
    }

    /// The root of the mean of (a − e)².
    #[must_use]
    pub fn rmse(&self) -> f64 {
        self.rmse.get()
    }

    /// The signal-to-noise ratio in decibels, 10·log₁₀(Σe² / Σ(a − e)²).
    #[must_use]
    pub fn snr_db(&self) -> f64 {
        self.gated.snr_db.get()
    }

    /// The cosine of the angle between the two arrays: 1 if both are zero, and 0 if one is.
    /// It is also −1, the worst value, after any of the [`non_finite_failures`](Self::non_finite_failures).
    #[must_use]
    pub fn cosine(&self) -> f64 {
        self.cosine.get()
    }

    /// The mean of a − e, or of its real part.
    #[must_use]
    pub fn bias(&self) -> f64 {
        self.bias.get()
    }

    /// The finite pairs, which the sums cover.
    #[must_use]
    pub fn finite_pairs(&self) -> u64 {
        self.finite
    }

    /// Pairs with a NaN or an infinity that pass, and are left out.
    #[must_use]
    pub fn non_finite_passes(&self) -> u64 {
        self.non_finite_passes
    }

    /// Pairs that fail on a NaN or an infinity.
    #[must_use]
    pub fn non_finite_failures(&self) -> u64 {
        self.gated.non_finite_failures
    }

    /// The back end that did the work. Equality ignores it.
    #[must_use]
    pub fn backend(&self) -> Backend {
        self.made_by.0
    }
}
