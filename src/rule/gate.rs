//! Limits on the figures of a whole array.

use core::ops::RangeInclusive;

/// A limit on the error of a whole array, for [`gate`](crate::gate).
///
/// Unlike a pair's verdict, a gate's is not exact: its figure is right to about 1e-12, relative, so an
/// array that close to the limit may go either way. It goes the same way on every CPU.
/// Every gate fails if a pair fails on a NaN or an infinity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Gate {
    /// [`Norms::rel_l2`](crate::Norms::rel_l2) is at most this.
    MaxRelL2(f64),
    /// [`Norms::nmse`](crate::Norms::nmse) is at most this.
    MaxNmse(f64),
    /// [`Norms::snr_db`](crate::Norms::snr_db) is at least this.
    MinSnrDb(f64),
    /// [`Norms::cosine`](crate::Norms::cosine) is at least this. It cannot see a wrong scale.
    MinCosine(f64),
    /// [`Comparison::pearson`](crate::Comparison::pearson) is at least this. It cannot see a wrong
    /// scale or an offset. Where a side is constant, it passes only equal arrays. [`Norms`](crate::Norms) and
    /// their streams refuse it.
    MinPearson(f64),
    /// ‖a − e‖₂ is at most this many times that of a [baseline](crate::Comparison::baseline).
    MaxL2Ratio(f64),
    /// ‖a − e‖∞ is at most this many times that of a [baseline](crate::Comparison::baseline).
    MaxLinfRatio(f64),
    /// [`Norms::rel_linf`](crate::Norms::rel_linf), the largest error over the largest |e|, is at most this.
    MaxRelLinf(f64),
    /// With each row of the last axis as logits, KL(softmax(e) ‖ softmax(a)) is at most this many nats in every row.
    /// A plain slice is one row. −∞ on both sides is a masked token. [`Norms`](crate::Norms) and their streams refuse it.
    MaxKl(f64),
}

/// What a gate is held against.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Figure {
    /// NaN where it is undefined.
    pub value: f64,
    pub non_finite_failures: u64,
}

impl Gate {
    pub(crate) const KINDS: usize = 9;

    /// The number of its kind, its name, its limit, and the limits that make sense.
    pub(crate) fn parts(self) -> (usize, &'static str, f64, RangeInclusive<f64>) {
        match self {
            Self::MaxRelL2(limit) => (0, "max_rel_l2", limit, 0.0..=f64::MAX),
            Self::MaxNmse(limit) => (1, "max_nmse", limit, 0.0..=f64::MAX),
            Self::MinSnrDb(limit) => (2, "min_snr_db", limit, f64::MIN..=f64::MAX),
            Self::MinCosine(limit) => (3, "min_cosine", limit, -1.0..=1.0),
            Self::MinPearson(limit) => (4, "min_pearson", limit, -1.0..=1.0),
            Self::MaxL2Ratio(limit) => (5, "max_l2_ratio", limit, 0.0..=f64::MAX),
            Self::MaxLinfRatio(limit) => (6, "max_linf_ratio", limit, 0.0..=f64::MAX),
            Self::MaxRelLinf(limit) => (7, "max_rel_linf", limit, 0.0..=f64::MAX),
            Self::MaxKl(limit) => (8, "max_kl", limit, 0.0..=f64::MAX),
        }
    }

    pub(crate) fn kind(self) -> usize {
        self.parts().0
    }

    /// The name that it has in Python and the JSON, such as `max_rel_l2`.
    #[must_use]
    pub fn name(self) -> &'static str {
        self.parts().1
    }

    /// The number that its figure is held to.
    #[must_use]
    pub fn limit(self) -> f64 {
        self.parts().2
    }

    /// Whether it is a ratio to the error of a [baseline](crate::Comparison::baseline).
    #[must_use]
    #[inline(always)]
    #[doc(hidden)] // For the front ends.
    pub fn needs_baseline(self) -> bool {
        matches!(self, Self::MaxL2Ratio(_) | Self::MaxLinfRatio(_))
    }

    /// The limit of a gate on logits.
    pub(crate) fn max_kl(self) -> Option<f64> {
        matches!(self, Self::MaxKl(_)).then(|| self.limit())
    }

    /// Whether it takes more than the squares and the largest sizes of e and a − e.
    #[inline(always)]
    pub(crate) fn needs_all_sums(self) -> bool {
        matches!(
            self,
            Self::MinCosine(_) | Self::MinPearson(_) | Self::MaxKl(_)
        )
    }

    /// A number that rises as this gate's figure gets worse. It is never NaN.
    pub(crate) fn badness(self, figure: Figure) -> f64 {
        match self {
            _ if figure.non_finite_failures > 0 || figure.value.is_nan() => f64::INFINITY,
            Self::MinSnrDb(_) | Self::MinCosine(_) | Self::MinPearson(_) => -figure.value,
            _ => figure.value,
        }
    }

    pub(crate) fn holds(self, figure: Figure) -> bool {
        let limit = Figure {
            value: self.limit(),
            non_finite_failures: 0,
        };
        self.badness(figure) <= self.badness(limit)
    }
}
