//! The figures of norms. Each is worked out from the sums when it is asked for.

use crate::format::F64Bits;
use crate::outcome::{Error, Norms, Order};
use crate::rule::Gate;
use crate::simd::{Backend, with_default_floats};
use core::fmt;

/// The L1, L2 and L∞ norms of one array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Norm {
    l1: F64Bits,
    l2: F64Bits,
    linf: F64Bits,
}

impl Norm {
    fn new(norm: impl Fn(Order) -> f64) -> Self {
        let [l1, l2, linf] = with_default_floats(|| {
            [Order::L1, Order::L2, Order::Linf]
                .map(norm)
                .map(F64Bits::new)
        });
        Self { l1, l2, linf }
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

impl Norms {
    /// Holds these norms to a gate, as [`gate`](crate::gate) does for two arrays. No guard applies.
    ///
    /// # Errors
    ///
    /// The gate fails, its limit is invalid, or it needs more than norms: the arrays or a baseline.
    pub fn gate(&self, gate: Gate) -> Result<(), Error> {
        with_default_floats(|| gate.check(self.totals.figure(gate)?))
    }

    /// As [`gate`](Self::gate), but a pass gives the figure. A gate on a ratio takes the norms of a
    /// `baseline` against the same expected values, as [`Comparison::baseline`](crate::Comparison::baseline) does.
    ///
    /// # Errors
    ///
    /// Anything but a pass. A gate on a ratio needs a baseline, and no other gate takes one.
    pub fn gate_figure(&self, gate: Gate, baseline: Option<&Self>) -> Result<f64, Error> {
        with_default_floats(|| {
            let figure = match baseline {
                Some(baseline) => self.totals.ratio(gate, &baseline.totals, None)?,
                None => self.totals.figure(gate)?,
            };
            gate.check(figure).map(|()| figure.value)
        })
    }

    /// The norms of the expected values.
    pub fn expected(&self) -> Norm {
        Norm::new(|order| F64Bits::from(self.totals.norms(order)[0]).get())
    }

    /// The norms of the actual values.
    pub fn actual(&self) -> Norm {
        Norm::new(|order| F64Bits::from(self.totals.norms(order)[1]).get())
    }

    /// The norms of a − e.
    pub fn diff(&self) -> Norm {
        Norm::new(|order| self.totals.diff(order))
    }

    /// ‖a − e‖₁ / ‖e‖₁.
    #[must_use]
    pub fn rel_l1(&self) -> f64 {
        with_default_floats(|| self.totals.relative(Order::L1))
    }

    /// ‖a − e‖₂ / ‖e‖₂.
    #[must_use]
    pub fn rel_l2(&self) -> f64 {
        with_default_floats(|| self.totals.relative(Order::L2))
    }

    /// ‖a − e‖∞ / ‖e‖∞.
    #[must_use]
    pub fn rel_linf(&self) -> f64 {
        with_default_floats(|| self.totals.relative(Order::Linf))
    }

    /// The normalised mean squared error, Σ(a − e)² / Σe².
    #[must_use]
    pub fn nmse(&self) -> f64 {
        with_default_floats(|| self.totals.nmse())
    }

    /// The root of the mean of (a − e)².
    #[must_use]
    pub fn rmse(&self) -> f64 {
        with_default_floats(|| self.totals.rmse())
    }

    /// The signal-to-noise ratio in decibels, 10·log₁₀(Σe² / Σ(a − e)²).
    #[must_use]
    pub fn snr_db(&self) -> f64 {
        with_default_floats(|| self.totals.snr_db())
    }

    /// The cosine of the angle between the two arrays: 1 if both are zero, and 0 if one is.
    /// It is also −1, the worst value, after any of the [`non_finite_failures`](Self::non_finite_failures).
    #[must_use]
    pub fn cosine(&self) -> f64 {
        with_default_floats(|| self.totals.cosine())
    }

    /// The mean of a − e, or of its real part.
    #[must_use]
    pub fn bias(&self) -> f64 {
        with_default_floats(|| self.totals.bias())
    }

    /// The finite pairs, which the sums cover.
    #[must_use]
    pub fn finite_pairs(&self) -> u64 {
        self.totals.finite
    }

    /// Pairs with a NaN or an infinity that pass, and are left out.
    #[must_use]
    pub fn non_finite_passes(&self) -> u64 {
        self.totals.non_finite_passes
    }

    /// Pairs that fail on a NaN or an infinity.
    #[must_use]
    pub fn non_finite_failures(&self) -> u64 {
        self.totals.non_finite_failures
    }

    /// The back end that did the work, or that decoded it. Equality ignores it.
    #[must_use]
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// All that a caller can see. Sums may differ in bits that no figure shows.
    fn figures(&self) -> impl PartialEq + fmt::Debug + use<> {
        let errors = [
            ("rel_l1", self.rel_l1()),
            ("rel_l2", self.rel_l2()),
            ("rel_linf", self.rel_linf()),
            ("nmse", self.nmse()),
            ("rmse", self.rmse()),
            ("snr_db", self.snr_db()),
            ("cosine", self.cosine()),
            ("bias", self.bias()),
        ];
        (
            [
                ("expected", self.expected()),
                ("actual", self.actual()),
                ("diff", self.diff()),
            ],
            errors.map(|(name, figure)| (name, F64Bits::new(figure))),
            [
                ("finite_pairs", self.finite_pairs()),
                ("non_finite_passes", self.non_finite_passes()),
                ("non_finite_failures", self.non_finite_failures()),
            ],
        )
    }
}

impl PartialEq for Norms {
    fn eq(&self, other: &Self) -> bool {
        self.figures() == other.figures()
    }
}

impl Eq for Norms {}

impl fmt::Debug for Norms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Norms{:?}", self.figures())
    }
}
