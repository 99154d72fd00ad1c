//! The text of norms and histograms.

use super::{describe, padded, width};
use crate::outcome::{Histogram, Norm, Norms};
use core::fmt::{self, Formatter};

describe!(Norm);
describe!(Norms);
describe!(Histogram);

impl Norm {
    fn describe(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_norms(f, self.l1(), self.l2(), self.linf())
    }
}

fn write_norms(f: &mut Formatter<'_>, l1: f64, l2: f64, linf: f64) -> fmt::Result {
    write!(f, "L1 {l1:<12.4e} L2 {l2:<12.4e} Linf {linf:.4e}")
}

impl Norms {
    fn describe(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "NORMS  of {} finite pairs", self.finite_pairs())?;
        let (passes, failures) = (self.non_finite_passes(), self.non_finite_failures());
        if passes > 0 {
            write!(f, "; {passes} matching non-finite pairs left out")?;
        }
        let (expected, actual) = (self.expected(), self.actual());
        write!(f, "\n  expected  {expected}\n  actual    {actual}")?;
        if failures > 0 {
            // The figures are then at their worst, and a cosine of −1 would read as a flipped sign.
            return write!(
                f,
                "\n  {failures} pairs FAILED on a NaN or an infinity, so the error has no size, and every gate fails"
            );
        }
        write!(f, "\n  diff      {}\n  relative  ", self.diff())?;
        write_norms(f, self.rel_l1(), self.rel_l2(), self.rel_linf())?;
        let (nmse, rmse, snr) = (self.nmse(), self.rmse(), self.snr_db());
        write!(f, "\n  nmse {nmse:.4e}, rmse {rmse:.4e}, snr {snr:.2} dB, ")?;
        write!(f, "cosine {:.9}, bias {:.4e}", self.cosine(), self.bias())
    }
}

impl Histogram {
    fn describe(&self, f: &mut Formatter<'_>) -> fmt::Result {
        const NON_FINITE: &str = "non-finite";
        let width_of = |(range, _)| width(format_args!("{range:?}"));
        let widths = self.buckets().map(width_of);
        let column = widths.fold(NON_FINITE.len(), usize::max);
        write!(f, "{}  pairs", padded("steps", column))?;
        for (range, count) in self.buckets() {
            let steps = fmt::from_fn(|f| match range.start() == range.end() {
                true => write!(f, "{}", range.start()),
                false => write!(f, "{range:?}"),
            });
            write!(f, "\n{}  {count}", padded(steps, column))?;
        }
        match self.non_finite() {
            0 => Ok(()),
            count => write!(f, "\n{}  {count}", padded(NON_FINITE, column)),
        }
    }
}
