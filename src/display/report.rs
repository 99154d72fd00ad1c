//! The text of a report.

use super::{Place, describe};
use crate::error::Error;
use crate::format::Value;
use crate::outcome::{Mismatch, Peak, Report};
use crate::reference::{Pair, Settled};
use crate::tolerance::Flag;
use core::fmt::{self, Formatter};

/// How many of the first failures are printed.
const SHOWN: usize = 5;

describe!(Report);

impl Report {
    fn describe(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_headline(f)?;
        if let Some(budget) = &self.policy.budget {
            let state = match self.check() {
                Err(Error::OverBudget { .. }) => "missed (too many outliers)",
                Err(Error::BeyondLimit { .. }) => "missed (an outlier is beyond the limit)",
                _ => "met",
            };
            write!(f, "\n  budget {state}: {budget}")?;
        }
        if let Err(guard) = self.check_guards() {
            write!(f, "\n  {guard}")?;
        }
        self.write_failures(f)?;
        self.write_peaks(f)?;
        self.write_counts(f)?;
        self.hint()
            .map_or(Ok(()), |hint| write!(f, "\n  hint   {hint}"))
    }

    fn write_headline(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(if self.passed() {
            "PASSED  "
        } else {
            "FAILED  "
        })?;
        let (failures, compared, name) =
            (self.failures(), self.compared(), self.formats.actual.name);
        if compared == 0 {
            return f.write_str("nothing was compared");
        }
        write!(f, "{failures} of {compared} {name} values ")?;
        match 100.0 * failures as f64 / compared as f64 {
            0.0 => Ok(()),
            ..0.01 => f.write_str("(<0.01%) "),
            99.99.. if failures < compared => f.write_str("(>99.99%) "),
            percent => write!(f, "({percent:.2}%) "),
        }?;
        let verb = if self.tolerance.has(Flag::Bitwise) {
            "differ"
        } else {
            "exceed"
        };
        write!(f, "{verb} {}", self.tolerance)?;
        if self.has_own_bounds {
            f.write_str(" or their own bounds")?;
        }
        let Some(ranges) = self.failure_box().filter(|ranges| ranges.len() > 0) else {
            return Ok(());
        };
        f.write_str(", all within [")?;
        for (axis, range) in ranges.enumerate() {
            f.write_str(if axis == 0 { "" } else { ", " })?;
            if range.len() == 1 {
                write!(f, "{}", range.start)
            } else {
                write!(f, "{range:?}")
            }?;
        }
        f.write_str("]")
    }

    fn write_failures(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let beyond = match self.check() {
            Err(Error::BeyondLimit { first }) => Some(("beyond", first)),
            _ => None,
        };
        let worst = self
            .worst_failure()
            .filter(|_| self.failures() > 1)
            .map(|worst| ("worst", worst));
        let rows = || {
            let first = self.first_failures().take(SHOWN).enumerate();
            first
                .map(|(row, failure)| (if row == 0 { "first" } else { "" }, failure))
                .chain(worst)
                .chain(beyond)
        };
        let columns = rows().fold([0; 3], |columns, (_, failure)| failure.fit(columns));
        rows()
            .try_for_each(|(label, failure)| failure.write_row(f, label, columns, &self.tolerance))
    }

    /// Around zero, relative and ULP errors are mostly noise, so they appear only if the rule uses them.
    fn write_peaks(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some(abs) = self.max_abs() else {
            return Ok(());
        };
        write!(f, "\n  max    abs {abs}")?;
        if let Some(rel) = self
            .max_rel()
            .filter(|_| self.tolerance.has(Flag::Rel) || self.tolerance.has(Flag::AbsRel))
        {
            write!(f, ", rel {rel}")?;
        }
        if let Some(steps) = self.max_ulps().filter(|_| self.tolerance.has(Flag::Ulps)) {
            write!(f, ", ulps {steps}")?;
        }
        if let Some(error) = self.max_ulp_error() {
            write!(f, ", ulp_error {error}")?;
        }
        // Without this, a peak above the worst failure, or above the rule in a pass, reads as a fault.
        f.write_str(" (passing pairs included)")
    }

    fn write_counts(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let counts = [
            ("masked out", self.masked_out()),
            ("excused", self.excused()),
            ("NaN in expected", self.expected_nans()),
            ("NaN in actual", self.actual_nans()),
            ("infinite in expected", self.expected_infinities()),
            ("infinite in actual", self.actual_infinities()),
            ("zero in actual", self.actual_zeros()),
        ];
        let mut lead = "\n  counts ";
        for (name, count) in counts.into_iter().filter(|&(_, count)| count > 0) {
            write!(f, "{}{count} {name}", core::mem::replace(&mut lead, ", "))?;
        }
        Ok(())
    }

    /// A policy that explains every failure kept. Never a looser bound.
    fn hint(&self) -> Option<&'static str> {
        let format = self.formats.actual;
        let all = |explains: &dyn Fn(Settled) -> bool| {
            self.all_kept(&|failure| explains(failure.settled()))
        };
        if self.tolerance.has(Flag::Bitwise) {
            None
        } else if all(&|pair| {
            matches!(
                pair,
                Settled::NonFinite {
                    e: Value::Nan,
                    a: Value::Nan,
                    ..
                }
            )
        }) {
            Some(
                "both sides are NaN in these failures; if that is intended, nan_equal() accepts it",
            )
        } else if self.tolerance.has(Flag::SignedZeros) && all(&|pair| pair.is_wrong_zero(format)) {
            Some("these failures are zeros of the wrong sign, which signed_zeros() rejects")
        } else if !self.tolerance.has(Flag::FlushSubnormals) && all(&|pair| pair.is_flushed(format))
        {
            Some(
                "these failures are subnormals against zero; if the device flushes them, flush_subnormals() accepts that",
            )
        } else if self.all_kept(&is_clamped) {
            Some(
                "these failures are out of range, and clamped to it; if the device saturates, saturating() accepts that",
            )
        } else {
            None
        }
    }

    fn all_kept(&self, holds: &dyn Fn(Mismatch) -> bool) -> bool {
        self.worst_failure().is_some_and(holds) && self.first_failures().all(holds)
    }
}

/// Whether the two values differ, but would not once the expected one is clamped.
fn is_clamped(failure: Mismatch) -> bool {
    let pair = Pair {
        expected: failure.expected_bits(),
        actual: failure.actual_bits(),
    };
    let equal = |pair| matches!(pair, Settled::Finite { e, a } if a.minus(e).is_zero());
    !equal(failure.settled()) && equal(pair.settle(failure.formats, false, true))
}

describe!(Peak<f64>);
describe!(Peak<u64>);

impl Peak<f64> {
    fn describe(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:.3e} at {}",
            self.value(),
            Place(self.index(), self.coordinates())
        )
    }
}

impl Peak<u64> {
    fn describe(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} at {}",
            self.value(),
            Place(self.index(), self.coordinates())
        )
    }
}
