//! The whole picture of a comparison.

use super::{Context, Failures, Metric, Mismatch, Tally};
use crate::format::{DType, Formats};
use crate::outcome::{Axes, Error, require_compared};
use crate::rule::default_check::Largest;
use crate::rule::{Budget, Flag, Policy, Tolerance, share_is_within};
use crate::simd::{Backend, MadeBy, with_default_floats};
use core::fmt;
use core::ops::Range;

/// The verdict on an array, with counts, peak errors and the places of its failures.
///
/// Holding a `Report` does not mean a pass: ask [`passed`](Self::passed) or [`check`](Self::check).
/// `Display` gives the text to print when a test fails; that text is not a stable format.
///
/// The peaks cover all finite pairs, passing or not. Of pairs with the same reported value, the
/// lowest index wins. Step counts are exact up to `u64::MAX`; the other peaks are right to 1e-6
/// relative, and +∞ beyond f64.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a report is returned for failures too: ask it whether it `passed`"]
pub struct Report {
    pub(crate) tally: Tally,
    /// Pairs compared or masked out.
    pub(crate) len: u64,
    pub(crate) formats: Formats,
    pub(crate) tolerance: Tolerance,
    pub(crate) policy: Policy,
    pub(crate) shape: Option<Axes>,
    pub(crate) has_own_bounds: bool,
    /// What the default check goes by, while that may fail. A finished report has it only if it does.
    pub(crate) default_check: Option<Largest>,
    /// The two fractions are judged once, under the default floating-point environment.
    over_budget: bool,
    too_many_zeros: bool,
    pub(crate) made_by: MadeBy,
}

impl Report {
    /// The report of an empty array. After filling in the tally, call [`lengthen`](Self::lengthen)
    /// and [`finish`](Self::finish).
    pub(crate) fn empty(
        formats: Formats,
        tolerance: &Tolerance,
        policy: &Policy,
        backend: Backend,
        shape: Option<&Axes>,
    ) -> Self {
        Self {
            tally: Tally::default(),
            len: 0,
            formats,
            tolerance: *tolerance,
            policy: *policy,
            shape: shape.copied(),
            has_own_bounds: false,
            default_check: None,
            over_budget: false,
            too_many_zeros: false,
            made_by: MadeBy(backend),
        }
    }

    /// Notes that the tally has taken in `added` more pairs.
    pub(crate) fn lengthen(&mut self, added: u64, had_own_bounds: bool) {
        self.len += added;
        self.has_own_bounds |= had_own_bounds;
        if !self.tolerance.has(Flag::UlpError) {
            self.tally.peaks[Metric::UlpError as usize] = Default::default();
        }
    }

    /// Holds the counts to the budget and the guards, and ends the default check. `is_empty` says that
    /// the arrays are known to have no pair. This needs the default floating-point mode.
    pub(crate) fn finish(&mut self, is_empty: bool) {
        let (compared, failures, zeros) = (self.compared(), self.failures(), self.actual_zeros());
        // The least count is written down only where it decides, so that it travels with the report.
        let least = self.policy.least_compared(is_empty || compared > 0);
        self.policy.min_compared = (least > 0).then_some(least);
        self.default_check
            .take_if(|largest| failures > 0 || !largest.fails());
        let (budget, most_zeros) = (self.policy.budget.as_ref(), self.policy.max_zero_fraction);
        self.over_budget = budget.is_some_and(|budget| !budget.covers(failures, compared));
        self.too_many_zeros =
            most_zeros.is_some_and(|most| !share_is_within(zeros, compared, most));
    }

    fn context(&self) -> Context<'_> {
        Context {
            formats: self.formats,
            saturating: self.tolerance.has(Flag::Saturating),
            shape: self.shape.as_ref(),
        }
    }

    /// Whether the array passed: no pair failed, or the budget covers those that did; and no guard tripped,
    /// nor the [default check](crate::Comparison::new).
    #[must_use]
    pub fn passed(&self) -> bool {
        self.check().is_ok()
    }

    /// The verdict as [`check`](crate::check) gives it.
    ///
    /// # Errors
    ///
    /// The reason that the array did not pass: its failures if they are to blame, or else a guard.
    pub fn check(&self) -> Result<(), Error> {
        if let Some(first) = self.first_of(&self.tally.beyond_limit).next() {
            return Err(Error::BeyondLimit { first });
        }
        match self.first_failure() {
            Some(first) if self.policy.budget.is_none() => Err(Error::Mismatch { first }),
            Some(first) if self.over_budget => Err(Error::OverBudget {
                first,
                failures: self.failures(),
            }),
            _ => self
                .check_guards()
                .and((self.default_check).map_or(Ok(()), |largest| Err(largest.failure()))),
        }
    }

    /// Whether these pairs would meet the guards and any budget, had another tolerance failed so many.
    /// Those are taken to be within the budget's limit, unless they are `u64::MAX`.
    #[must_use]
    #[doc(hidden)] // For the front ends.
    pub fn would_pass(&self, failures: u64) -> bool {
        let covers = |budget: Budget| {
            failures < u64::MAX && with_default_floats(|| budget.covers(failures, self.compared()))
        };
        self.check_guards().is_ok() && self.policy.budget.map_or(failures == 0, covers)
    }

    pub(crate) fn check_guards(&self) -> Result<(), Error> {
        let compared = self.compared();
        require_compared(compared, self.policy.min_compared.unwrap_or(0))?;
        match self.policy.max_zero_fraction {
            Some(most) if self.too_many_zeros => Err(Error::TooManyZeros {
                zeros: self.actual_zeros(),
                compared,
                allowed: most.get(),
            }),
            _ => Ok(()),
        }
    }

    /// Pairs compared. Those masked out are not among them.
    #[must_use]
    pub fn compared(&self) -> u64 {
        self.tally.compared
    }

    /// Pairs that a mask left out.
    #[must_use]
    pub fn masked_out(&self) -> u64 {
        self.len - self.tally.compared
    }

    /// Pairs that failed the tolerance and were not excused. Outliers within a budget are among them.
    #[must_use]
    pub fn failures(&self) -> u64 {
        self.tally.failures.count
    }

    /// Pairs that failed the tolerance, but that the caller's predicate excused.
    #[must_use]
    pub fn excused(&self) -> u64 {
        self.tally.excused
    }

    /// NaNs among the expected values compared.
    #[must_use]
    pub fn expected_nans(&self) -> u64 {
        self.tally.nans[0]
    }

    /// NaNs among the actual values compared.
    #[must_use]
    pub fn actual_nans(&self) -> u64 {
        self.tally.nans[1]
    }

    /// Infinities among the expected values compared, after any saturation.
    #[must_use]
    pub fn expected_infinities(&self) -> u64 {
        self.tally.infinities[0]
    }

    /// Infinities among the actual values compared.
    #[must_use]
    pub fn actual_infinities(&self) -> u64 {
        self.tally.infinities[1]
    }

    /// Zeros among the actual values compared.
    #[must_use]
    pub fn actual_zeros(&self) -> u64 {
        self.tally.zeros
    }

    /// The failure with the lowest index.
    #[must_use]
    pub fn first_failure(&self) -> Option<Mismatch> {
        self.first_failures().next()
    }

    /// The failures with the lowest indices, in order: at least the first 8, or all if there are fewer.
    /// Of scaled or complex values, which take twice the room, it keeps at least 4.
    /// [`Comparison::mismatches`](crate::Comparison::mismatches) gives every one.
    pub fn first_failures(&self) -> impl ExactSizeIterator<Item = Mismatch> {
        self.first_of(&self.tally.failures)
    }

    pub(crate) fn first_of<'a>(
        &'a self,
        failures: &'a Failures,
    ) -> impl ExactSizeIterator<Item = Mismatch> {
        (failures.first(&self.formats)).map(|entry| self.context().mismatch(entry))
    }

    /// Every failure whose pair is at hand. Some may come twice.
    pub(crate) fn kept_failures(&self) -> impl Iterator<Item = Mismatch> {
        (self.first_failures().chain(self.worst_failure()))
            .chain(self.first_of(&self.tally.beyond_limit))
    }

    /// Whether a pair is known to be among the failures by the tolerance alone. A report does not keep
    /// the predicate or the pairs' own bounds, which may have passed it.
    pub(crate) fn must_have_failed(&self, pair: &Mismatch) -> bool {
        self.excused() == 0 && !self.has_own_bounds && !pair.passes(&self.tolerance)
    }

    /// The first pair that failed on a NaN or an infinity, or else the failure with the largest |a − e|.
    /// Differences are ranked as [`max_abs`](Self::max_abs) reports them, so those within 1e-6 may tie.
    ///
    /// It goes by |a − e| under every rule. For the most steps, ULPs or relative error, take that peak's
    /// [`pair`](Peak::pair).
    #[must_use]
    pub fn worst_failure(&self) -> Option<Mismatch> {
        let (_, entry) = self.tally.worst.get()?;
        Some(self.context().mismatch(*entry))
    }

    /// The smallest box that holds all failures, as a range for each axis.
    /// `None` without a failure or without a shape.
    #[must_use]
    pub fn failure_box(&self) -> Option<impl ExactSizeIterator<Item = Range<usize>> + use<>> {
        self.box_of(&self.tally.failures)
    }

    pub(crate) fn box_of(
        &self,
        failures: &Failures,
    ) -> Option<impl ExactSizeIterator<Item = Range<usize>> + use<>> {
        let shape = self.shape.as_ref().filter(|_| failures.count > 0)?;
        Some(failures.region.ranges(shape))
    }

    /// The largest |a − e|. `None` without a finite pair.
    ///
    /// A pair with a NaN or an infinity is in no peak, so a small peak is no verdict.
    #[must_use]
    pub fn max_abs(&self) -> Option<Peak<f64>> {
        self.peak(Metric::Abs, f64::from_bits)
    }

    /// The largest |a − e| / |e|, leaving out pairs with e = 0, a NaN or an infinity.
    #[must_use]
    pub fn max_rel(&self) -> Option<Peak<f64>> {
        self.peak(Metric::Rel, f64::from_bits)
    }

    /// The most steps of the actual type between `a` and `e` rounded to that type,
    /// leaving out pairs with a NaN or an infinity.
    #[must_use]
    pub fn max_ulps(&self) -> Option<Peak<u64>> {
        self.peak(Metric::Steps, |steps| steps)
    }

    /// The largest |a − e| / ulp(e). It is kept only if the tolerance has a `ulp_error` bound.
    ///
    /// A pair with a NaN or an infinity is in no peak, so ask for the verdict too.
    ///
    /// ```
    /// use ulpcmp::{Tolerance, report};
    ///
    /// let inputs = [0.1f32, 0.2, 0.3];
    /// let (expected, actual) = (inputs.map(|x| f64::from(x).sqrt()), inputs.map(f32::sqrt));
    /// let report = report(&expected, &actual, Tolerance::ulp_error(0.5).nan_equal())?;
    /// assert!(report.passed(), "{report}");
    ///
    /// let worst = report.max_ulp_error().unwrap();
    /// println!("{} ULP at x = {}", worst.value(), inputs[worst.index() as usize]);
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    #[must_use]
    pub fn max_ulp_error(&self) -> Option<Peak<f64>> {
        self.peak(Metric::UlpError, f64::from_bits)
    }

    /// The rule that each pair was held to.
    pub fn tolerance(&self) -> Tolerance {
        self.tolerance
    }

    /// The type of the expected values, or of their codes.
    #[must_use]
    pub fn expected_type(&self) -> DType {
        self.formats.expected.dtype
    }

    /// The type of the actual values, or of their codes.
    #[must_use]
    pub fn actual_type(&self) -> DType {
        self.formats.actual.dtype
    }

    /// The shape, if either side had one. Of streams, only [tiled](crate::Tiled) ones have one.
    #[must_use]
    pub fn shape(&self) -> Option<&[usize]> {
        self.shape.as_ref().map(Axes::as_slice)
    }

    /// The back end that did the work, or that decoded it. Equality ignores it.
    #[must_use]
    pub fn backend(&self) -> Backend {
        self.made_by.0
    }

    pub(crate) fn peak<T>(&self, metric: Metric, decode: impl Fn(u64) -> T) -> Option<Peak<T>> {
        let (bits, entry) = self.tally.peaks.get(metric as usize)?.get()?;
        Some(Peak {
            value: decode(bits),
            bits,
            pair: self.context().mismatch(*entry),
        })
    }
}

/// The largest value of some error, and where it is.
#[derive(Clone, Copy)]
#[must_use]
pub struct Peak<T> {
    value: T,
    bits: u64,
    pair: Mismatch,
}

impl<T: Copy> Peak<T> {
    /// The size of the error.
    #[must_use]
    pub fn value(&self) -> T {
        self.value
    }

    /// The lowest index at which it occurs.
    #[must_use]
    pub fn index(&self) -> u64 {
        self.pair.index()
    }

    /// The coordinates of that index, if either side had a shape.
    #[must_use]
    pub fn coordinates(&self) -> Option<&[usize]> {
        self.pair.coordinates()
    }

    /// The pair at that index, with its values. It may have passed.
    pub fn pair(&self) -> Mismatch {
        self.pair
    }
}

impl<T> PartialEq for Peak<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.bits, self.pair.index(), self.pair.coordinates())
            == (other.bits, other.pair.index(), other.pair.coordinates())
    }
}

impl<T> Eq for Peak<T> {}

impl<T: fmt::Debug> fmt::Debug for Peak<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut peak = f.debug_struct("Peak");
        peak.field("value", &self.value)
            .field("index", &self.pair.index())
            .field("coordinates", &self.pair.coordinates())
            .finish()
    }
}
