//! The final calls that give a verdict, a report or norms.

use super::Op;
use crate::format::Formats;
use crate::outcome::{Error, Fault, Norms, Report, Totals, require_compared};
use crate::rule::default_check::{self, Largest, most_error};
use crate::rule::reference::Sums;
use crate::rule::{Gate, Policy, Tolerance};
use crate::simd::{Backend, DefaultFloats, Executor, built_in_place, with_default_floats};
use crate::tuning::{LONGEST_WITHOUT_JOB, SPECIALISED_LOOPS};
use crate::walk::{Data, Job, Pass, ReportFn, ScanFn, SumFn, Threads};
use core::hint::black_box;
use core::ops::Range;

/// Finds an operation in the table of pairs. For typed code it returns a constant.
pub(crate) type Lookup<W> = fn(Formats) -> Op<W>;

/// What holds for a whole array.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub tolerance: Tolerance,
    pub backend: Backend,
    pub policy: Policy,
    pub threads: Threads,
    /// The sums for the default check, if no tolerance was given.
    pub default_check: Option<Lookup<SumFn>>,
}

impl Settings {
    #[inline]
    pub fn request<'a>(&'a self, data: &'a Data<'a>) -> Request<'a> {
        Request {
            policy: Some(&self.policy),
            threads: self.threads,
            default_check: (self.default_check).filter(|_| {
                default_check::suits(&self.tolerance, &self.policy) && !data.has_own_rules()
            }),
            ..Request::new(data, &self.tolerance, self.backend)
        }
    }
}

/// A comparison that is yet to be checked. It only borrows, since firmware has little stack.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    data: &'a Data<'a>,
    tolerance: &'a Tolerance,
    backend: Backend,
    pub(super) policy: Option<&'a Policy>,
    pub(super) threads: Threads,
    pub default_check: Option<Lookup<SumFn>>,
    /// The index of the first pair, for a chunk of a stream.
    pub place_in_stream: Option<u64>,
}

impl<'a> Request<'a> {
    /// On one thread, without a budget or guards.
    #[inline]
    pub fn new(data: &'a Data<'a>, tolerance: &'a Tolerance, backend: Backend) -> Self {
        Self {
            data,
            tolerance,
            backend,
            policy: None,
            threads: Threads::ONE,
            default_check: None,
            place_in_stream: None,
        }
    }

    /// Inlined, so that a short form links only the checks that its arguments can fail.
    #[inline(always)]
    pub fn job<W>(&self, lookup: Lookup<W>) -> Result<(Job<'a>, W), Error> {
        let Op { route, walk } = lookup(self.data.formats());
        let (data, place) = (self.data, self.place_in_stream);
        let job = Job::new(route, data, self.tolerance, self.backend, place)?;
        self.policy
            .map_or(Ok(()), |policy| policy.validate(job.formats()))?;
        Ok((job, walk))
    }

    #[inline]
    fn policy(&self) -> &'a Policy {
        self.policy.unwrap_or(&Policy::NONE)
    }

    /// Whether the screen passes two short arrays whole, which takes less time than setting up a job.
    /// `false` decides nothing, and wastes little.
    #[inline(always)]
    pub fn passes_at_once(&self, scan: Lookup<ScanFn>) -> bool {
        let (expected, actual) = (&self.data.expected, &self.data.actual);
        let (route, len) = (scan(self.data.formats()).route, actual.len);
        let has_options = self.policy.is_some_and(|policy| *policy != Policy::NONE)
            || self.default_check.is_some();
        let shapes = expected.shape.zip(actual.shape);
        if LONGEST_WITHOUT_JOB.is_some_and(|longest| len <= longest)
            && (self.data.selects_all() && self.data.bounds.is_none() && !has_options)
            && (expected.len == len && shapes.is_none_or(|(left, right)| left == right))
            && self.tolerance.validate(&route.formats).is_ok()
            && let (Some(expected), Some(actual)) = (expected.dense(), actual.dense())
            && let Some(Executor::Kernels(cpu)) = Executor::of(self.backend)
            && let Some(screen) = route.screen
        {
            // The screen is a call that the compiler cannot see into.
            let _default = DefaultFloats::enter();
            return black_box(screen)(cpu, self.tolerance, expected, actual) == len;
        }
        false
    }

    /// Whether no pair fails. The budget and the guards play no part.
    pub fn no_pair_fails(&self, scan: Lookup<ScanFn>) -> bool {
        self.job(scan)
            .is_ok_and(|(job, scan)| self.threads.first_failure(&job, scan, false) == Ok(None))
    }

    /// The verdict of the pairs alone. The budget and the guards play no part.
    pub fn check_pairs(&self, scan: Lookup<ScanFn>) -> Result<(), Error> {
        let (job, scan) = &self.job(scan)?;
        self.scan(job, *scan, self.threads)
    }

    fn scan(&self, job: &Job, scan: ScanFn, pass: impl Pass) -> Result<(), Error> {
        match pass.first_failure(job, scan, true)? {
            Some(position) => Err(Error::Mismatch {
                first: job.context().mismatch(job.entry_at(position)?),
            }),
            None => Ok(()),
        }
    }

    #[inline]
    pub fn check(
        &self,
        scan: Lookup<ScanFn>,
        report: Lookup<ReportFn>,
        mut pass: impl Pass,
    ) -> Result<(), Error> {
        if SPECIALISED_LOOPS && self.is_within_budget(scan, &mut pass)? {
            return self.check_guards(&self.job(scan)?.0, report);
        }
        let has_no_limit = || with_default_floats(|| self.most_error(0.0) == f64::INFINITY);
        // Where the tolerance sets no limit on the error, the default check takes it from a report.
        if self.policy().budget.is_some() || (self.default_check.is_some() && has_no_limit()) {
            return self.judge_report(report, Report::check, pass);
        }
        self.check_by_scan(scan, report, pass)
    }

    /// Whether a budget surely covers the failures, which is found without measuring them. `false` decides nothing.
    #[inline(never)]
    fn is_within_budget(&self, scan: Lookup<ScanFn>, pass: &mut impl Pass) -> Result<bool, Error> {
        // A predicate is asked only once, and a mask by value would be slow to count.
        let is_plain = self.data.excuse.is_none() && self.data.value_mask.is_none();
        let Some(budget) = self.policy().budget.filter(|_| is_plain) else {
            return Ok(false);
        };
        // No budget covers a NaN or an infinity. The second limit passes none, but for equal infinities.
        let (job, scan) = &self.job(scan)?;
        let failures = pass.count_failures(job, *scan, &[budget.limit, Tolerance::ANY_FINITE])?;
        let compared = job.count_selected(u64::MAX)?;
        Ok(failures < u64::MAX && with_default_floats(|| budget.covers(failures, compared)))
    }

    #[inline(never)] // Its frame need not lie beneath a report.
    fn check_by_scan(
        &self,
        scan: Lookup<ScanFn>,
        report: Lookup<ReportFn>,
        pass: impl Pass,
    ) -> Result<(), Error> {
        let (job, scan) = &self.job(scan)?;
        self.scan(job, *scan, pass)?;
        self.check_guards(job, report)?;
        let mut largest = self.default_check.map(|_| Largest::ZERO);
        let most_error = |size| self.most_error(size);
        self.raise(&mut largest, job, 0..job.len(), &most_error)?;
        let failed = largest.filter(|largest| with_default_floats(|| largest.fails()));
        failed.map_or(Ok(()), |largest| Err(largest.failure()))
    }

    fn most_error(&self, size: f64) -> f64 {
        most_error(self.tolerance, &self.data.formats(), size)
    }

    /// Reads the pairs again only if there is a guard that needs it.
    pub fn check_guards(&self, job: &Job, report: Lookup<ReportFn>) -> Result<(), Error> {
        let least = self.policy().least_compared(job.len() == 0);
        if self.policy().max_zero_fraction.is_some()
            || (least > 1 && self.data.value_mask.is_some())
        {
            return self.judge_report(report, Report::check_guards, self.threads);
        }
        require_compared(job.count_selected(least)?, least)
    }

    /// Takes the pairs of `range` into the sizes that the default check goes by. It drops those as soon
    /// as the check is sure to hold, given the `most_error` that a pair can have beside an |e|.
    #[inline(never)] // The sums need not lie beneath the walk of a report.
    pub fn raise(
        &self,
        largest: &mut Option<Largest>,
        job: &Job,
        range: Range<usize>,
        most_error: &dyn Fn(f64) -> f64,
    ) -> Result<(), Fault> {
        let Some(before) = *largest else {
            return Ok(());
        };
        let walk = self.default_check.ok_or(Fault)?(*job.formats()).walk;
        job.sum_until(walk, range, &mut Sums::default(), &mut |sums| {
            let after = before.max(sums.largest());
            *largest = (!after.covers(most_error(after.expected.get()))).then_some(after);
            largest.is_none()
        })
    }

    /// Out of line, so that the report is on the stack only where it is needed.
    #[inline(never)]
    fn judge_report(
        &self,
        walk: Lookup<ReportFn>,
        judge: fn(&Report) -> Result<(), Error>,
        pass: impl Pass,
    ) -> Result<(), Error> {
        let mut report = self.empty_report();
        self.fill(&mut report, walk, pass)?;
        judge(&report)
    }

    #[inline(always)]
    pub fn report(&self, walk: Lookup<ReportFn>) -> Result<Report, Error> {
        let fill = |result: &mut Result<Report, Error>| {
            if let Ok(report) = result
                && let Err(refusal) = self.fill(report, walk, self.threads)
            {
                *result = Err(refusal);
            }
        };
        built_in_place(|| Ok(self.empty_report()), fill)
    }

    /// Takes all the pairs into an empty report.
    #[inline(always)]
    pub(super) fn fill(
        &self,
        report: &mut Report,
        walk: Lookup<ReportFn>,
        pass: impl Pass,
    ) -> Result<(), Error> {
        let (job, walk) = &self.job(walk)?;
        pass.tally(job, *walk, self.limit(), &mut report.tally)?;
        report.lengthen(job.len() as u64, job.has_bounds());
        if self.default_check.is_some() && report.failures() == 0 {
            let error = report.max_abs().map_or(0.0, |peak| peak.value());
            report.default_check = Some(Largest::ZERO);
            self.raise(&mut report.default_check, job, 0..job.len(), &|_| error)?;
        }
        // A program without budgets and guards links no code to weigh them.
        if self.policy.is_some() {
            with_default_floats(|| report.finish(job.len() == 0));
        }
        Ok(())
    }

    #[inline(always)]
    pub fn empty_report(&self) -> Report {
        let shape = self.data.expected.shape.or(self.data.actual.shape);
        let (formats, policy) = (self.data.formats(), self.policy());
        Report::empty(formats, self.tolerance, policy, self.backend, shape)
    }

    #[inline]
    pub(super) fn limit(&self) -> Option<&'a Tolerance> {
        self.policy().budget.as_ref().map(|budget| &budget.limit)
    }

    pub fn add_to_sums(&self, walk: Lookup<SumFn>, sums: &mut Sums) -> Result<(), Error> {
        let (job, walk) = &self.job(walk)?;
        Ok(self.threads.sum(job, *walk, sums)?)
    }

    pub fn norms(&self, walk: Lookup<SumFn>) -> Result<Norms, Error> {
        let mut sums = Sums::ZERO;
        self.add_to_sums(walk, &mut sums)?;
        finish(&sums, self.backend)
    }

    /// For a gate that does not [need all the sums](Gate::needs_all_sums). The guards play no part.
    pub fn gate(&self, walk: Lookup<SumFn>, gate: Gate) -> Result<(), Error> {
        with_default_floats(|| {
            gate.validate()?;
            gate.check(self.norms(walk)?.totals.figure(gate)?)
        })
    }
}

#[inline(never)] // Its frame need not add to that of the walk.
pub(super) fn finish(sums: &Sums, backend: Backend) -> Result<Norms, Error> {
    let totals = with_default_floats(|| Totals::of(sums));
    totals.require_pairs().map(|()| Norms { totals, backend })
}
