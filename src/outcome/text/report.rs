//! The text of a report.

use super::{describe, place};
use crate::outcome::{Error, Failures, Mismatch, Outcome, Peak, Report};
use crate::rule::Flag;
use crate::rule::reference::Settled;
use core::fmt::{self, Display, Formatter};
use core::mem::replace;

/// How many of the first failures are printed.
const SHOWN: usize = 5;

describe!(Outcome);
describe!(Report);

impl Outcome {
    fn describe(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_with(f, None, &"", &[])
    }

    /// With what a diagnosis of a failure adds: the error of the finite pairs, lines of findings, and the own
    /// bounds of some pairs by index. This needs the default floating-point mode.
    pub(crate) fn write_with(
        &self,
        f: &mut Formatter<'_>,
        of_finite: Option<f64>,
        findings: &dyn Display,
        bounds: &[(u64, f64)],
    ) -> fmt::Result {
        let (report, mut lead) = (&self.report, "");
        for failure in self.gates().filter_map(|verdict| verdict.check().err()) {
            write!(f, "{}FAILED  gate: {failure}", replace(&mut lead, "\n"))?;
            if let (Error::RowsFailed { worst, .. }, Some([outer @ .., len])) =
                (failure, report.shape())
                && let Some(shape) = report.shape.filter(|_| outer.len() > 1)
            {
                let start = shape.coordinates_of(worst.saturating_mul(*len));
                write!(f, ", at {:?}", &start.as_slice()[..outer.len()])?;
            }
        }
        let has_failed = !self.passed() || of_finite.is_some();
        match report.passed() && has_failed {
            // That no pair exceeds a rule without bounds is no news.
            true if report.tolerance.is_any_finite() => Ok(()),
            // The pairs' own verdict must not read as that of the whole.
            true => report.write_verdict("\n  pairs  ", f),
            false => write!(f, "{lead}").and(report.write_verdict(report.verdict(), f)),
        }?;
        let of_all = self.norms.map(|norms| norms.rel_l2());
        let of_all = of_all.filter(|error| error.is_finite() || of_finite.is_none());
        if let Some(rel_l2) = of_all.or(of_finite).filter(|_| has_failed) {
            report.write_error(f, rel_l2, of_all.is_none())?;
        }
        write!(f, "{findings}")?;
        report.write_details(f, bounds)?;
        for verdict in self.gates().filter(|verdict| verdict.check().is_ok()) {
            let (name, limit) = (verdict.gate().name(), verdict.gate().limit());
            let figure = verdict.figure();
            write!(f, "\n  gate   {name}={limit:?} holds, at {figure:.4e}")?;
            if let Some([worst, moved]) = verdict.rows() {
                write!(
                    f,
                    " in row {worst}; rows whose largest logit moved: {moved}"
                )?;
            }
        }
        Ok(())
    }
}

impl Report {
    fn describe(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_verdict(self.verdict(), f)?;
        self.write_details(f, &[])
    }

    fn verdict(&self) -> &'static str {
        if self.passed() {
            "PASSED  "
        } else {
            "FAILED  "
        }
    }

    /// The one figure that tells a bug from rounding.
    fn write_error(&self, f: &mut Formatter<'_>, rel_l2: f64, of_finite: bool) -> fmt::Result {
        write!(f, "\n  error  relative L2 {rel_l2:.2e}")?;
        if of_finite && self.actual_nans() + self.actual_infinities() > 0 {
            return f.write_str(", over the finite pairs");
        }
        let format = self.formats.actual.part();
        let (name, all) = (format.name, format.precision.min(format.bits));
        match libm::round(-libm::log2(rel_l2)).clamp(0.0, all.into()) as u32 {
            right if rel_l2.is_finite() && all > 1 => {
                write!(f, ": about {right} of {name}'s {all} bits are right")
            }
            _ => Ok(()),
        }
    }

    fn write_verdict(&self, verdict: &str, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(verdict)?;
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
        if let Some(largest) = self.default_check {
            write!(f, "\n  {}", largest.failure())?;
        }
        Ok(())
    }

    fn write_details(&self, f: &mut Formatter<'_>, bounds: &[(u64, f64)]) -> fmt::Result {
        self.write_pairs(f, bounds)?;
        self.write_peaks(f)?;
        self.write_counts(f)?;
        self.hint()
            .map_or(Ok(()), |(_, hint)| write!(f, "\n  hint   {hint}"))
    }

    fn write_headline(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (failures, compared) = (self.failures(), self.compared());
        let name = self.formats.actual.value_type();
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
        match self.tolerance.has(Flag::Bitwise) {
            true => write!(f, "differ {}", self.tolerance),
            false => write!(f, "exceed {}", self.tolerance),
        }?;
        if self.has_own_bounds {
            f.write_str(" or their own bounds")?;
        }
        // Outliers that a budget would cover only widen the box.
        let boxed: &Failures = match self.tally.beyond_limit.count {
            0 => &self.tally.failures,
            count => {
                write!(f, "; {count} beyond the budget's limit")?;
                &self.tally.beyond_limit
            }
        };
        let Some(ranges) = self.box_of(boxed).filter(|ranges| ranges.len() > 0) else {
            return Ok(());
        };
        f.write_str(", all within [")?;
        for (axis, range) in ranges.enumerate() {
            f.write_str(if axis == 0 { "" } else { ", " })?;
            match range.len() {
                1 => write!(f, "{}", range.start)?,
                _ => write!(f, "{range:?}")?,
            }
        }
        f.write_str("]")
    }

    /// Those of the first failures and the extremes, which get rows.
    pub(crate) fn shown_indices(&self) -> impl Iterator<Item = u64> {
        let extremes = self.extremes().into_iter().filter_map(|(_, pair)| pair);
        let first = self.first_failures().take(SHOWN);
        first.chain(extremes).map(|pair| pair.index())
    }

    fn write_pairs(&self, f: &mut Formatter<'_>, bounds: &[(u64, f64)]) -> fmt::Result {
        let write_row = |f: &mut Formatter<'_>, pair: Mismatch, label, columns| {
            pair.write_row(f, label, columns, &self.tolerance)?;
            let own = bounds.iter().find(|(index, _)| *index == pair.index());
            own.map_or(Ok(()), |(_, bound)| write!(f, ", own bound {bound:.2e}"))
        };
        let labelled = |label| move |(row, pair)| (if row == 0 { label } else { "" }, pair);
        let beyond = || self.first_of(&self.tally.beyond_limit);
        // Beside the failures beyond a limit, one outlier is enough, and only if it comes before them.
        let shown = match beyond().next() {
            Some(pair) => usize::from(self.first_failure() != Some(pair)),
            None => SHOWN,
        };
        let listed = || {
            let first = self.first_failures().take(shown).enumerate();
            (beyond().enumerate().map(labelled("beyond"))).chain(first.map(labelled("first")))
        };
        let extremes = self.extremes();
        let rows = listed().map(|(_, pair)| pair);
        let pairs = rows.chain(extremes.iter().filter_map(|(_, pair)| *pair));
        let columns = pairs.fold([0; 3], |columns, pair| pair.fit(columns));
        for (label, pair) in listed() {
            write_row(f, pair, label, columns)?;
        }
        // A pair that is the extreme in several ways gets one row, which names them all.
        for (row, (_, pair)) in extremes.iter().enumerate() {
            let is_it = |(_, other): &&(&str, Option<Mismatch>)| other == pair;
            let Some(pair) = pair.filter(|_| extremes[..row].iter().find(is_it).is_none()) else {
                continue;
            };
            let label = if self.has_failed(&pair) {
                "worst"
            } else {
                "peak"
            };
            write_row(f, pair, label, columns)?;
            for (count, (name, _)) in extremes.iter().filter(is_it).enumerate() {
                write!(f, "{}{name}", if count == 0 { "   (by " } else { ", " })?;
            }
            f.write_str(")")?;
        }
        Ok(())
    }

    fn has_failed(&self, pair: &Mismatch) -> bool {
        self.kept_failures().any(|failure| failure == *pair) || self.must_have_failed(pair)
    }

    /// The pair that is furthest off in each unit of the rule, and the worst failure.
    /// A lone failure has its row already.
    fn extremes(&self) -> [(&'static str, Option<Mismatch>); 4] {
        let (rel, steps) = (self.max_rel_if_used(), self.max_ulps_if_used());
        let pair = |peak: Peak<f64>| (peak.value() > 0.0).then(|| peak.pair());
        let steps = steps.filter(|peak| peak.value() > 0);
        let worst = self.worst_failure();
        let by = match worst.map(|worst| worst.settled()) {
            Some(Settled::Finite { .. }) => "abs",
            _ => "a NaN or an infinity",
        };
        let lone = self.first_failure().filter(|_| self.failures() == 1);
        let extremes = [
            ("ulp_error", self.max_ulp_error().and_then(pair)),
            ("ulps", steps.map(|peak| peak.pair())),
            // A pair that passes has its relative peak where `e` is nearly zero, which says nothing.
            ("rel", rel.and_then(pair).filter(|it| self.has_failed(it))),
            (by, worst),
        ];
        extremes.map(|(name, pair)| (name, pair.filter(|&pair| Some(pair) != lone)))
    }

    /// Around zero, relative and ULP errors are mostly noise, so they appear only if the rule uses them.
    fn max_rel_if_used(&self) -> Option<Peak<f64>> {
        let has = |flag| self.tolerance.has(flag);
        self.max_rel()
            .filter(|_| has(Flag::Rel) || has(Flag::AbsRel))
    }

    fn max_ulps_if_used(&self) -> Option<Peak<u64>> {
        self.max_ulps().filter(|_| self.tolerance.has(Flag::Ulps))
    }

    fn write_peaks(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some(abs) = self.max_abs() else {
            return Ok(());
        };
        write!(f, "\n  max    abs {abs}")?;
        self.max_rel_if_used()
            .map_or(Ok(()), |peak| write!(f, ", rel {peak}"))?;
        self.max_ulps_if_used()
            .map_or(Ok(()), |peak| write!(f, ", ulps {peak}"))?;
        self.max_ulp_error()
            .map_or(Ok(()), |peak| write!(f, ", ulp_error {peak}"))?;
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
            write!(f, "{}{count} {name}", replace(&mut lead, ", "))?;
        }
        Ok(())
    }
}

describe!(Peak<f64>);
describe!(Peak<u64>);

impl Peak<f64> {
    fn describe(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let place = place(self.index(), self.coordinates());
        write!(f, "{:.3e} at {place}", self.value())
    }
}

impl Peak<u64> {
    fn describe(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let place = place(self.index(), self.coordinates());
        write!(f, "{} at {place}", self.value())
    }
}
