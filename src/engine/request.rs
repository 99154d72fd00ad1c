//! The final calls of a comparison.

use super::threads::{self, Merge};
use super::{Op, Threads};
use crate::format::Formats;
use crate::outcome::{
    Entry, Error, Fault, Histogram, Mismatch, Norms, Report, Tally, Totals, require_compared,
};
use crate::rule::default_check::{Largest, most_error};
use crate::rule::reference::Sums;
use crate::rule::{Gate, Policy, Tolerance, default_check};
use crate::simd::{
    Backend, DefaultFloats, Executor, PairSet, built_in_place, set_bits, with_default_floats,
};
use crate::tuning::{GROUP, LONGEST_WITHOUT_JOB, PEAKS_IN_ORDER, PIECE};
use crate::walk::{Data, Distances, Job, ReportFn, ScanFn, StepsFn, SumFn};
use core::hint::black_box;
use core::ops::{ControlFlow, Range};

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
    pub fn new(tolerance: Tolerance) -> Self {
        Self {
            tolerance,
            backend: Backend::detect(),
            policy: Policy::NONE,
            threads: Threads::ONE,
            default_check: None,
        }
    }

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
    threads: Threads,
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

    /// For the calls that take most stack: the checks' own is given back before the walk starts.
    #[cfg_attr(ulpcmp_compact, inline(never))]
    pub(super) fn job_apart<W>(&self, lookup: Lookup<W>) -> Result<(Job<'a>, W), Error> {
        self.job(lookup)
    }

    /// Inlined, so that a short form links only the checks that its arguments can fail.
    #[inline(always)]
    pub fn job<W>(&self, lookup: Lookup<W>) -> Result<(Job<'a>, W), Error> {
        let Op { route, walk } = lookup(self.data.formats());
        let job = Job::new(
            route,
            self.data,
            self.tolerance,
            self.backend,
            self.place_in_stream,
        )?;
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
        let Data {
            expected,
            actual,
            bounds,
            ..
        } = self.data;
        let (route, len) = (scan(self.data.formats()).route, actual.len);
        let is_plain = LONGEST_WITHOUT_JOB.is_some_and(|longest| len <= longest)
            && (self.data.selects_all()
                && bounds.is_none()
                && self.policy.is_none_or(|policy| *policy == Policy::NONE)
                && self.default_check.is_none())
            && expected.len == len
            && expected
                .shape
                .zip(actual.shape)
                .is_none_or(|(left, right)| left == right)
            && self.tolerance.validate(&route.formats).is_ok();
        if is_plain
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
            .is_ok_and(|(job, scan)| self.first_failure(&job, scan, false) == Ok(None))
    }

    /// The verdict of the pairs alone. The budget and the guards play no part.
    pub fn check_pairs(&self, scan: Lookup<ScanFn>) -> Result<(), Error> {
        let (job, scan) = &self.job(scan)?;
        self.scan(job, *scan)
    }

    fn scan(&self, job: &Job, scan: ScanFn) -> Result<(), Error> {
        match self.first_failure(job, scan, true)? {
            Some(position) => Err(Error::Mismatch {
                first: job.context().mismatch(job.entry_at(position)?),
            }),
            None => Ok(()),
        }
    }

    /// The position of the first failure. Unless `must_be_first`, it only shows that there is one.
    pub(super) fn first_failure(
        &self,
        job: &Job,
        scan: ScanFn,
        must_be_first: bool,
    ) -> Result<Option<usize>, Fault> {
        let search = |job: &Job| {
            let mut first = First(None);
            self.threads.run(job, &mut first, |first, job, range| {
                scan(job, range, &mut |start, failed| {
                    first.0 = failed.offsets().next().map(|offset| start + offset);
                    ControlFlow::Break(())
                })
            })?;
            Ok(first.0)
        };
        let mut any = None;
        let is_searched = job.rearranged(&mut |part| {
            any = any.map_or_else(|| search(part), |found| Ok(Some(found)))?;
            Ok(())
        })?;
        match (is_searched, any) {
            (false, _) => search(job),
            (true, Some(_)) if must_be_first => search(job)?.ok_or(Fault).map(Some),
            _ => Ok(any),
        }
    }

    #[inline]
    pub fn check(&self, scan: Lookup<ScanFn>, report: Lookup<ReportFn>) -> Result<(), Error> {
        let most_error = |size| most_error(self.tolerance, &self.data.formats(), size);
        let has_no_limit = || with_default_floats(|| most_error(0.0) == f64::INFINITY);
        // Where the tolerance sets no limit on the error, the default check takes it from a report.
        if self.policy().budget.is_some() || (self.default_check.is_some() && has_no_limit()) {
            return self.judge_report(report, Report::check);
        }
        let (job, scan) = &self.job(scan)?;
        self.scan(job, *scan)?;
        self.check_guards(job, report)?;
        let mut largest = self.default_check.map(|_| Largest::ZERO);
        self.raise(&mut largest, job, 0..job.len(), &most_error)?;
        let failed = largest.filter(|largest| with_default_floats(|| largest.fails()));
        failed.map_or(Ok(()), |largest| Err(largest.failure()))
    }

    /// Reads the pairs again only if there is a guard that needs it.
    pub fn check_guards(&self, job: &Job, report: Lookup<ReportFn>) -> Result<(), Error> {
        if self.policy().max_zero_fraction.is_some() {
            return self.judge_report(report, Report::check_guards);
        }
        let least = self.policy().least_compared(job.len() == 0);
        require_compared(job.count_selected(least)?, least)
    }

    /// Takes the pairs of `range` into the sizes that the default check goes by. It drops those as soon
    /// as the check is sure to hold, given the `most_error` that a pair can have beside an |e|.
    #[inline]
    pub fn raise(
        &self,
        largest: &mut Option<Largest>,
        job: &Job,
        range: Range<usize>,
        most_error: &dyn Fn(f64) -> f64,
    ) -> Result<(), Fault> {
        if let Some(before) = *largest {
            let walk = self.default_check.ok_or(Fault)?(*job.formats()).walk;
            sum_until(job, walk, range, &mut Sums::default(), &mut |sums| {
                let after = before.max(sums.largest());
                *largest = (!after.covers(most_error(after.expected.get()))).then_some(after);
                largest.is_none()
            })?;
        }
        Ok(())
    }

    /// Takes all the pairs of a job into an empty report.
    #[inline(always)]
    fn fill(&self, report: &mut Report, job: &Job, walk: ReportFn) -> Result<(), Fault> {
        self.add_to_tally(job, walk, &mut report.tally)?;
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

    /// Out of line, so that the report is on the stack only where it is needed.
    #[inline(never)]
    fn judge_report(
        &self,
        walk: Lookup<ReportFn>,
        judge: fn(&Report) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut report = self.empty_report();
        // A `?` would copy the job, and the stack would hold both.
        let checked = self.job_apart(walk);
        let (job, walk) = match checked {
            Ok(ref valid) => valid,
            Err(refusal) => return Err(refusal),
        };
        self.fill(&mut report, job, *walk)?;
        judge(&report)
    }

    #[inline(always)]
    pub fn report(&self, walk: Lookup<ReportFn>) -> Result<Report, Error> {
        let checked = match self.policy {
            Some(_) => self.job_apart(walk),
            None => self.job(walk),
        };
        let (job, walk) = match checked {
            Ok(ref valid) => valid,
            Err(refusal) => return Err(refusal),
        };
        let fill = |result: &mut Result<Report, Error>| {
            if let Ok(report) = result
                && let Err(fault) = self.fill(report, job, *walk)
            {
                *result = Err(fault.into());
            }
        };
        built_in_place(|| Ok(self.empty_report()), fill)
    }

    #[inline(always)]
    pub fn empty_report(&self) -> Report {
        let shape = self.data.expected.shape.or(self.data.actual.shape);
        Report::empty(
            self.data.formats(),
            self.tolerance,
            self.policy(),
            self.backend,
            shape,
        )
    }

    #[inline]
    pub(super) fn add_to_tally(
        &self,
        job: &Job,
        walk: ReportFn,
        tally: &mut Tally,
    ) -> Result<(), Fault> {
        let limit = self.policy().budget.as_ref().map(|budget| &budget.limit);
        let add = |job: &Job, tally: &mut Tally| {
            self.threads.run(job, tally, |tally, job, range| {
                walk(job, range, limit, tally)
            })
        };
        let (mut apart, mut gave_up) = (None, false);
        job.rearranged(&mut |part| {
            let apart = match &mut apart {
                Some(apart) => apart,
                unstarted => unstarted.insert(first_peaks(job, walk)?),
            };
            add(part, apart)?;
            gave_up = part.gives_up(apart);
            Ok(())
        })?;
        match apart {
            Some(apart) if !gave_up => tally.join(&apart, 0, job.shape()),
            _ => add(job, tally)?,
        }
        Ok(())
    }

    pub fn add_to_sums(&self, walk: Lookup<SumFn>, sums: &mut Sums) -> Result<(), Error> {
        let (job, walk) = &self.job_apart(walk)?;
        Ok(self
            .threads
            .run(job, sums, |sums, job, range| walk(job, range, sums))?)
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

    /// An iterator has no way to refuse, so after a fault it gives one failure without an index, and ends.
    pub fn mismatches(self, scan: Lookup<ScanFn>) -> Result<impl Iterator<Item = Mismatch>, Error> {
        let (job, scan) = self.job(scan)?;
        let (mut start, mut failed, mut rest) = (0, PairSet::EMPTY, 0..job.len());
        let mut next_pair = move || {
            if failed.is_empty() {
                let range: Range<usize> = core::mem::take(&mut rest);
                with_default_floats(|| {
                    scan(&job, range, &mut |from, found| {
                        (start, failed) = (from, *found);
                        rest = from + found.last().map_or(0, |last| last + 1)..job.len();
                        ControlFlow::Break(())
                    })
                })?;
            }
            failed
                .pop_first()
                .map(|offset| job.entry_at(start + offset))
                .transpose()
        };
        let pairs = core::iter::from_fn(move || next_pair().unwrap_or(Some(Entry::default())));
        Ok(pairs.fuse().map(move |pair| job.context().mismatch(pair)))
    }

    pub fn failure_mask(&self, scan: Lookup<ScanFn>, out: &mut [u8]) -> Result<u64, Error> {
        let write = |mut out: &mut [u8]| {
            let (job, scan) = &self.job(scan)?;
            Error::require_len("output bytes", job.len().div_ceil(8), out.len())?;
            let shares = self.threads.share(job.len(), job.beats_midway());
            let (threads, mut count) = (shares.threads, 0);
            let pieces = shares
                .map_while(|range| Some((out.split_off_mut(..range.len().div_ceil(8))?, range)));
            threads::run(job, threads, pieces, &mut count, |count, (out, range)| {
                out.fill(0);
                job.in_bands(range.clone(), |job, band| {
                    let mut sink = |start, failed: &PairSet| {
                        *count += failed.len();
                        set_bits_of(out, start - range.start, failed);
                        ControlFlow::Continue(())
                    };
                    scan(job, band, &mut sink).map(ControlFlow::Continue)
                })
            })?;
            Ok(count)
        };
        write(out).inspect_err(|_| out.fill(u8::MAX))
    }

    pub fn step_distances(&self, walk: Lookup<StepsFn>, out: &mut [u64]) -> Result<(), Error> {
        let write = |out: &mut [u64]| {
            let (job, walk) = &self.job(walk)?;
            Error::require_len("output entries", job.len(), out.len())?;
            Ok(each_distance(job, *walk, |part| {
                out[part.start..][..part.steps.len()].copy_from_slice(part.steps)
            })?)
        };
        write(out).inspect_err(|_| out.fill(u64::MAX))
    }

    pub fn histogram(&self, walk: Lookup<StepsFn>) -> Result<Histogram, Error> {
        let (job, walk) = &self.job(walk)?;
        let mut histogram = Histogram::EMPTY;
        each_distance(job, *walk, |part| {
            set_bits(part.finite).for_each(|bit| histogram.add(part.steps[bit]));
            histogram.add_non_finite(part.non_finite.count_ones());
        })?;
        Ok(histogram)
    }
}

fn each_distance(job: &Job, walk: StepsFn, mut sink: impl FnMut(Distances)) -> Result<(), Fault> {
    // Steps are a matter of rounding, so an overflow is 0 steps whatever the bounds.
    let tolerance = job.tolerance().for_norms().or_ulps(0);
    with_default_floats(|| {
        walk(&job.held_to(&tolerance), &mut |part| {
            if part.start.is_multiple_of(PIECE) {
                job.beat();
            }
            sink(part)
        })
    })
}

/// A tally that has counted nothing, but has the peaks from which a rearranged walk starts.
fn first_peaks(job: &Job, walk: ReportFn) -> Result<Tally, Fault> {
    let mut first = Tally::default();
    with_default_floats(|| walk(job, 0..job.len().min(PEAKS_IN_ORDER), None, &mut first))?;
    Ok(Tally {
        peaks: first.peaks,
        ..Tally::default()
    })
}

#[inline(never)] // Its frame need not add to that of the walk.
pub(super) fn finish(sums: &Sums, backend: Backend) -> Result<Norms, Error> {
    let totals = with_default_floats(|| Totals::of(sums));
    totals.require_pairs().map(|()| Norms { totals, backend })
}

/// Adds ever longer parts of `range` to `sums`, until they are `enough`.
#[inline(never)]
pub(crate) fn sum_until(
    job: &Job,
    walk: SumFn,
    mut range: Range<usize>,
    sums: &mut Sums,
    enough: &mut dyn FnMut(&Sums) -> bool,
) -> Result<(), Fault> {
    let mut len = GROUP;
    with_default_floats(|| {
        while !enough(sums) && !range.is_empty() {
            let part = range.start..range.start + range.len().min(len);
            (range.start, len) = (part.end, PIECE.min(2 * len));
            job.beat();
            job.in_bands(part, |job, band| {
                walk(job, band, sums).map(ControlFlow::Continue)
            })?;
        }
        Ok(())
    })
}

/// Sets bit `start` plus each offset of `pairs`, with eight bits to a byte.
fn set_bits_of(out: &mut [u8], start: usize, pairs: &PairSet) {
    for (group, &word) in pairs.0.iter().enumerate().filter(|(_, word)| **word != 0) {
        let bytes = (u128::from(word) << (start % 8)).to_le_bytes();
        let out = out.iter_mut().skip((start + group * GROUP) / 8);
        out.zip(bytes).for_each(|(out, byte)| *out |= byte);
    }
}

/// The position of the first failure.
#[derive(Default)]
struct First(Option<usize>);

impl Merge for First {
    fn merge(&mut self, other: &Self, _: &Job) {
        self.0 = self.0.into_iter().chain(other.0).min();
    }

    fn is_final(&self, _: &Job) -> bool {
        self.0.is_some()
    }
}

/// A count.
impl Merge for u64 {
    fn merge(&mut self, other: &Self, _: &Job) {
        *self += other;
    }
}

impl Merge for Tally {
    fn merge(&mut self, other: &Self, job: &Job) {
        self.join(other, 0, job.shape());
    }

    fn is_final(&self, job: &Job) -> bool {
        job.gives_up(self)
    }
}

impl Merge for Sums {
    fn merge(&mut self, other: &Self, _: &Job) {
        self.join(other);
    }
}
