//! Limits on the figures of a whole array.

use crate::error::Error;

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
    /// scale or an offset. Where a side is constant, it passes only equal arrays. It needs the whole
    /// arrays, so streams and [`Norms`](crate::Norms) refuse it.
    MinPearson(f64),
    /// ‖a − e‖₂ is at most this many times that of a [baseline](crate::Comparison::baseline).
    MaxL2Ratio(f64),
    /// ‖a − e‖∞ is at most this many times that of a [baseline](crate::Comparison::baseline).
    MaxLinfRatio(f64),
}

/// What a gate is held against.
#[derive(Clone, Copy)]
pub(crate) struct Figure {
    /// NaN where it is undefined.
    pub value: f64,
    pub non_finite_failures: u64,
}

impl Gate {
    /// As an [`Error::InvalidParameter`] gives them.
    pub(crate) const NAMES: [&str; 7] = [
        "MaxRelL2",
        "MaxNmse",
        "MinSnrDb",
        "MinCosine",
        "MinPearson",
        "MaxL2Ratio",
        "MaxLinfRatio",
    ];

    /// The name, the limit, and the least and the greatest limit that make sense.
    fn parts(self) -> (&'static str, f64, [f64; 2]) {
        let [rel_l2, nmse, snr, cosine, pearson, l2, linf] = Self::NAMES;
        match self {
            Self::MaxRelL2(limit) => (rel_l2, limit, [0.0, f64::MAX]),
            Self::MaxNmse(limit) => (nmse, limit, [0.0, f64::MAX]),
            Self::MinSnrDb(limit) => (snr, limit, [f64::MIN, f64::MAX]),
            Self::MinCosine(limit) => (cosine, limit, [-1.0, 1.0]),
            Self::MinPearson(limit) => (pearson, limit, [-1.0, 1.0]),
            Self::MaxL2Ratio(limit) => (l2, limit, [0.0, f64::MAX]),
            Self::MaxLinfRatio(limit) => (linf, limit, [0.0, f64::MAX]),
        }
    }

    /// Whether the sums of e² and (a − e)² are all that it takes.
    #[inline(always)]
    pub(crate) fn needs_two_sums(self) -> bool {
        matches!(
            self,
            Self::MaxRelL2(_) | Self::MaxNmse(_) | Self::MinSnrDb(_)
        )
    }

    pub(crate) fn validate(self) -> Result<(), Error> {
        match self.parts() {
            (_, value, [least, greatest]) if (least..=greatest).contains(&value) => Ok(()),
            (name, value, _) => Err(Error::InvalidParameter { name, value }),
        }
    }

    /// A number that rises as this gate's figure gets worse. It is never NaN.
    pub(crate) fn badness(self, figure: Figure) -> f64 {
        match self {
            _ if figure.non_finite_failures > 0 || figure.value.is_nan() => f64::INFINITY,
            Self::MinSnrDb(_) | Self::MinCosine(_) | Self::MinPearson(_) => -figure.value,
            Self::MaxRelL2(_) | Self::MaxNmse(_) | Self::MaxL2Ratio(_) | Self::MaxLinfRatio(_) => {
                figure.value
            }
        }
    }

    pub(crate) fn check(self, figure: Figure) -> Result<(), Error> {
        self.validate()?;
        let limit = Figure {
            value: self.parts().1,
            non_finite_failures: 0,
        };
        if self.badness(figure) <= self.badness(limit) {
            return Ok(());
        }
        Err(Error::GateFailed {
            gate: self,
            measured: figure.value,
            non_finite_failures: figure.non_finite_failures,
        })
    }
}
