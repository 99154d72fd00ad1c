//! The operations of a comparison, free of type parameters.

use super::parallel::{self, Merge, Threads};
use crate::backend::Backend;
use crate::data::{Word, set_bits};
use crate::error::Error;
use crate::outcome::{GateFigures, Histogram, Mismatch, Norms, Report, Tally};
use crate::policy::{Gate, Policy};
use crate::reference::Sums;
use crate::simd::{Cpu, DefaultFloats, with_default_floats};
use crate::tolerance::Tolerance;
use crate::tuning::LONGEST_WITHOUT_JOB;
use crate::walk::{Data, Job, Record, Route, Scan, Steps, Sum};
use core::hint::black_box;
use core::ops::{ControlFlow, Range};

/// What holds for a whole array.
#[derive(Clone, Copy, Debug)]
pub(super) struct Settings {
    pub tolerance: Tolerance,
    pub backend: Backend,
    pub policy: Policy,
    pub threads: Threads,
}

impl Settings {
    #[inline]
    pub fn new(tolerance: Tolerance) -> Self {
        Self {
            tolerance,
            backend: Backend::detect(),
            policy: Policy::NONE,
            threads: Threads::ONE,
        }
    }

    pub fn job<'a>(&'a self, route: &'static Route, data: &'a Data<'a>) -> Result<Job<'a>, Error> {
        let job = Job::new(route, data, &self.tolerance, Cpu::of(self.backend)?, 0)?;
        self.policy.validate(route.formats)?;
        Ok(job)
    }
}

/// Whether the screen passes two short slices whole, which takes less time than setting up a job.
/// `false` decides nothing, and wastes little.
#[inline]
pub(super) fn passes_at_once(route: &Route, data: &Data, tolerance: &Tolerance, cpu: Cpu) -> bool {
    let (Some(expected), Some(actual), len) = (
        data.expected.as_slice(),
        data.actual.as_slice(),
        data.actual.len,
    ) else {
        return false;
    };
    LONGEST_WITHOUT_JOB.is_some_and(|longest| len <= longest)
        && len == data.expected.len
        && tolerance.validate(route.formats).is_ok()
        && route.screen_for(tolerance).is_some_and(|screen| {
            // The screen is a call that the compiler cannot see into.
            let _default = DefaultFloats::enter();
            black_box(screen)(cpu, tolerance, expected, actual) == len
        })
}

/// The index of the first failure.
struct First(Option<usize>);

impl Merge for First {
    #[cfg(feature = "std")]
    fn empty() -> Self {
        Self(None)
    }

    #[cfg(feature = "std")]
    fn absorb(&mut self, other: &Self) {
        self.0 = self.0.into_iter().chain(other.0).min();
    }

    fn is_final(&self) -> bool {
        self.0.is_some()
    }
}

/// The first word of failures in `range`, with the index of its bit 0.
fn next_failures(job: &Job, scan: Scan, range: Range<usize>) -> Option<(usize, Word)> {
    let mut found = None;
    let _ = scan(job, range, &mut |start, failed| {
        found = Some((start, failed));
        ControlFlow::Break(())
    });
    found
}

pub(super) fn first_failure(job: &Job, scan: Scan, threads: Threads) -> Option<usize> {
    let (shares, mut first) = (threads.share(job.len()), First(None));
    parallel::run(shares.threads, shares, &mut first, |first, range| {
        first.0 = next_failures(job, scan, range)
            .map(|(start, failed)| start + failed.trailing_zeros() as usize);
    });
    first.0
}

/// The verdict of the pairs alone, without a budget or guards.
pub(super) fn check_pairs(job: &Job, scan: Scan, threads: Threads) -> Result<(), Error> {
    match first_failure(job, scan, threads) {
        Some(index) => Err(Error::Mismatch {
            first: job.context().mismatch(job.found(index)),
        }),
        None => Ok(()),
    }
}

pub(super) fn check(
    job: &Job,
    scan: Scan,
    record: Record,
    settings: &Settings,
) -> Result<(), Error> {
    if settings.policy.budget.is_some() {
        return judge_report(job, record, settings, Report::check);
    }
    check_pairs(job, scan, settings.threads)?;
    check_guards(job, record, settings)
}

/// Counts only if there is a guard that needs it.
pub(super) fn check_guards(job: &Job, record: Record, settings: &Settings) -> Result<(), Error> {
    if settings.policy.has_guards() {
        judge_report(job, record, settings, Report::check_guards)
    } else {
        Ok(())
    }
}

impl Merge for Tally {
    #[cfg(feature = "std")]
    fn empty() -> Self {
        Self::default()
    }

    #[cfg(feature = "std")]
    fn absorb(&mut self, other: &Self) {
        self.join(other, 0);
    }
}

/// Out of line, so that the report is on the stack only where it is needed.
#[inline(never)]
fn judge_report(
    job: &Job,
    record: Record,
    settings: &Settings,
    judge: fn(&Report) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut report = empty_report(job, &settings.policy);
    extend_report(&mut report, job, record, settings.threads);
    judge(&report)
}

/// It cannot fail, but writes straight into its caller's `Result`. To spare the stack, the walk has
/// a bare tally, and the report is made afterwards.
pub(super) fn report(
    job: &Job,
    record: Record,
    policy: &Policy,
    threads: Threads,
) -> Result<Report, Error> {
    #[inline(never)]
    fn finish(tally: &Tally, job: &Job, policy: &Policy) -> Result<Report, Error> {
        let mut report = empty_report(job, policy);
        report.tally.clone_from(tally);
        conclude(&mut report, job);
        Ok(report)
    }

    let mut tally = Tally::default();
    extend_tally(&mut tally, job, record, policy, threads);
    finish(&tally, job, policy)
}

#[inline(always)]
fn empty_report(job: &Job, policy: &Policy) -> Report {
    Report::empty(
        job.formats(),
        job.tolerance,
        policy,
        job.backend(),
        job.shape,
    )
}

/// Adds a job's pairs to a report, which then stands for them all.
pub(super) fn extend_report(report: &mut Report, job: &Job, record: Record, threads: Threads) {
    extend_tally(&mut report.tally, job, record, &report.policy, threads);
    conclude(report, job);
}

fn extend_tally(tally: &mut Tally, job: &Job, record: Record, policy: &Policy, threads: Threads) {
    let (shares, limit) = (
        threads.share(job.len()),
        policy.budget.as_ref().map(|budget| &budget.limit),
    );
    parallel::run(shares.threads, shares, tally, |tally, range| {
        record(job, range, limit, tally)
    });
}

/// Brings a report up to date with a job that its tally has taken in.
fn conclude(report: &mut Report, job: &Job) {
    report.len += job.len() as u64;
    report.has_own_bounds |= job.data.bounds.is_some();
    with_default_floats(|| report.conclude());
}

impl Merge for Sums {
    #[cfg(feature = "std")]
    fn empty() -> Self {
        Self::ZERO
    }

    #[cfg(feature = "std")]
    fn absorb(&mut self, other: &Self) {
        self.join(other);
    }
}

pub(super) fn extend_sums(sums: &mut Sums, job: &Job, sum: Sum, threads: Threads) {
    let shares = threads.share(job.len());
    parallel::run(shares.threads, shares, sums, |sums, range| {
        sum(job, range, sums)
    });
}

pub(super) fn norms(job: &Job, sum: Sum, threads: Threads) -> Result<Norms, Error> {
    let mut sums = Sums::ZERO;
    extend_sums(&mut sums, job, sum, threads);
    with_default_floats(|| Norms::new(&sums, job.backend()))
}

pub(super) fn gate(job: &Job, sum: Sum, threads: Threads, gate: Gate) -> Result<(), Error> {
    with_default_floats(|| gate.validate())?;
    let mut sums = Sums::ZERO;
    extend_sums(&mut sums, job, sum, threads);
    with_default_floats(|| GateFigures::new(&sums, &sums.finish())?.check(gate))
}

/// A number of failures.
struct Count(u64);

impl Merge for Count {
    #[cfg(feature = "std")]
    fn empty() -> Self {
        Self(0)
    }

    #[cfg(feature = "std")]
    fn absorb(&mut self, other: &Self) {
        self.0 += other.0;
    }
}

pub(super) fn failure_mask(
    job: &Job,
    scan: Scan,
    threads: Threads,
    mut out: &mut [u8],
) -> Result<u64, Error> {
    Error::require_len("output bytes", job.len().div_ceil(8), out.len())?;
    let (shares, mut count) = (threads.share(job.len()), Count(0));
    let threads = shares.threads;
    let pieces =
        shares.map_while(|range| Some((out.split_off_mut(..range.len().div_ceil(8))?, range)));
    parallel::run(threads, pieces, &mut count, |count, (out, range)| {
        out.fill(0);
        let origin = range.start;
        let _ = scan(job, range, &mut |start, failed| {
            count.0 += u64::from(failed.count_ones());
            let (offset, bytes) = (
                (start - origin) / 8,
                ((failed as u128) << (start % 8)).to_le_bytes(),
            );
            out.iter_mut()
                .skip(offset)
                .zip(bytes)
                .for_each(|(out, byte)| *out |= byte);
            ControlFlow::Continue(())
        });
    });
    Ok(count.0)
}

pub(super) fn failures(job: Job<'_>, scan: Scan) -> impl Iterator<Item = Mismatch> {
    let (mut start, mut failed): (usize, Word) = (0, 0);
    let mut rest = 0..job.len();
    core::iter::from_fn(move || {
        if failed == 0 {
            (start, failed) =
                with_default_floats(|| next_failures(&job, scan, core::mem::take(&mut rest)))?;
            rest = start + failed.ilog2() as usize + 1..job.len();
        }
        let index = start + failed.trailing_zeros() as usize;
        failed &= failed - 1;
        Some(job.context().mismatch(job.found(index)))
    })
    .fuse()
}

pub(super) fn step_distances(job: &Job, steps: Steps, out: &mut [u64]) -> Result<(), Error> {
    Error::require_len("output entries", job.len(), out.len())?;
    with_default_floats(|| {
        steps(job, &mut |part| {
            out[part.start..][..part.steps.len()].copy_from_slice(part.steps)
        })
    });
    Ok(())
}

pub(super) fn histogram(job: &Job, steps: Steps) -> Histogram {
    let mut histogram = Histogram::EMPTY;
    with_default_floats(|| {
        steps(job, &mut |part| {
            set_bits(part.finite).for_each(|bit| histogram.add(part.steps[bit]));
            histogram.add_non_finite(part.non_finite.count_ones());
        });
    });
    histogram
}

impl Norms {
    /// Holds these norms to a gate, as [`gate`](crate::gate) does for two arrays. No guard applies.
    ///
    /// # Errors
    ///
    /// The gate fails, or its limit is invalid.
    pub fn gate(&self, gate: Gate) -> Result<(), Error> {
        with_default_floats(|| self.gated.check(gate))
    }
}
