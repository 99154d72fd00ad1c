//! A report over a stream.

use super::parallel::Threads;
use super::stream::{Stream, require_same};
use super::{Chunk, ComparableTo, Element, Input, run};
use crate::backend::{Backend, MadeBy};
use crate::error::Error;
use crate::format::F64Bits;
use crate::outcome::Report;
use crate::policy::{Budget, Policy};
use crate::simd::{Cpu, with_default_floats};
use crate::tolerance::Tolerance;
use crate::walk::{Engine, Job};
use core::marker::PhantomData;

/// Builds a [`Report`] from chunks of any size, in at most 1 KiB.
///
/// The report is the same as that of the whole array as a slice, however the stream was cut.
/// Indices count from the start of the stream, in 64 bits on every target.
///
/// **Errors are sticky.** Once a call is refused, every later one returns that error, so dropping a
/// `Result` cannot lead to a pass. Settings must come before the first pair.
///
/// ```
/// use ulpcmp::{Accumulator, Tolerance};
///
/// let mut stream = Accumulator::<f32, i8>::new(Tolerance::ulps(1)).total_len(4);
/// stream.update(&[0.4, 9.6], &[0, 9])?;
/// assert!(stream.report().is_err(), "two pairs are missing");
///
/// stream.update(&[-3.0, 7.0], &[-3, 5])?;
/// assert_eq!(stream.report()?.first_failure().map(|failure| failure.index()), Some(3));
/// # Ok::<(), ulpcmp::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Accumulator<E, A> {
    stream: Stream<Report>,
    elements: PhantomData<(E, A)>,
}

impl<E: Element, A: ComparableTo<E>> Accumulator<E, A> {
    /// An empty stream, on [`Backend::detect`].
    pub fn new(tolerance: Tolerance) -> Self {
        let formats = A::FORMATS;
        let mut stream = Stream::new(Report::empty(
            formats,
            &tolerance,
            &Policy::NONE,
            Backend::detect(),
            None,
        ));
        stream.configure("the tolerance", |_| tolerance.validate(formats));
        Self {
            stream,
            elements: PhantomData,
        }
    }

    /// Sets the back end.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.stream.configure("the back end", |open| {
            Cpu::of(backend).map(|_| open.state.made_by = MadeBy(backend))
        });
        self
    }

    /// As [`Comparison::budget`](crate::Comparison::budget), for the whole stream.
    pub fn budget(self, budget: Budget) -> Self {
        self.with_policy("the budget", |policy| policy.budget = Some(budget))
    }

    /// As [`Comparison::min_compared`](crate::Comparison::min_compared), for the whole stream.
    pub fn min_compared(self, count: u64) -> Self {
        self.with_policy("min_compared", |policy| policy.min_compared = count)
    }

    /// As [`Comparison::max_zero_fraction`](crate::Comparison::max_zero_fraction), for the whole stream.
    pub fn max_zero_fraction(self, fraction: f64) -> Self {
        self.with_policy("max_zero_fraction", |policy| {
            policy.max_zero_fraction = Some(F64Bits::new(fraction))
        })
    }

    #[inline]
    fn with_policy(mut self, setting: &'static str, change: impl FnOnce(&mut Policy)) -> Self {
        self.stream.configure(setting, |open| {
            change(&mut open.state.policy);
            open.state.policy.validate(A::FORMATS)
        });
        self
    }

    /// Declares how many pairs the whole stream has, masked ones included, so that a lost or a
    /// repeated chunk is an error. Parts that are merged into it declare the same total, or none.
    pub fn total_len(mut self, len: u64) -> Self {
        self.stream.declare(len);
        self
    }

    /// Adds the next pairs.
    ///
    /// # Errors
    ///
    /// The chunk is refused, takes the stream beyond its total or `u64::MAX` pairs, or comes after
    /// an error. A failing pair is *not* an error here.
    pub fn update(
        &mut self,
        expected: &(impl Input<E> + ?Sized),
        actual: &(impl Input<A> + ?Sized),
    ) -> Result<(), Error> {
        self.update_chunk(&Chunk::new(expected, actual))
    }

    /// Adds the next pairs, with their own mask, bounds or predicate.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update).
    pub fn update_chunk(&mut self, chunk: &Chunk<'_, E, A>) -> Result<(), Error> {
        self.stream
            .extend(chunk.data.expected.len as u64, |report, origin| {
                let tolerance = report.tolerance;
                let job = Job::new(
                    A::UNSCREENED_ROUTE,
                    &chunk.data,
                    &tolerance,
                    Cpu::of(report.backend())?,
                    origin,
                )?;
                // A chunk's shape says nothing about places in the stream.
                run::extend_report(
                    report,
                    &Job { shape: None, ..job },
                    const { A::PairLane::WALKS.record },
                    Threads::ONE,
                );
                Ok(())
            })
    }

    /// Adds the part of the stream that comes next, with its indices moved behind this one's.
    /// Its predicates have seen them as they were before the move.
    ///
    /// ```
    /// use rayon::prelude::*;
    /// use ulpcmp::{Accumulator, Tolerance, report};
    ///
    /// let expected: Vec<f32> = (0..100_000).map(|i| i as f32).collect();
    /// let mut actual = expected.clone();
    /// actual[77_777] = 0.0;
    ///
    /// let empty = || Accumulator::<f32, f32>::new(Tolerance::EXACT);
    /// let whole = (expected.par_chunks(4096).zip(actual.par_chunks(4096)))
    ///     .try_fold(empty, |mut part, (e, a)| part.update(e, a).map(|()| part))
    ///     .try_reduce(empty, |mut part, later| part.merge(&later).map(|()| part))?;
    ///
    /// assert_eq!(whole.report()?, report(&expected, &actual, Tolerance::EXACT)?);
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Either part has had an error, their settings differ, or together they are too long.
    pub fn merge(&mut self, later: &Self) -> Result<(), Error> {
        self.stream.merge(&later.stream, join)
    }

    /// The report on the pairs so far. The stream can go on afterwards.
    ///
    /// # Errors
    ///
    /// An earlier call was refused, or the stream is short of its declared total.
    pub fn report(&self) -> Result<Report, Error> {
        self.stream.complete().cloned()
    }
}

fn join(report: &mut Report, later: &Report, offset: u64) -> Result<(), Error> {
    require_same("the tolerance", &report.tolerance, &later.tolerance)?;
    require_same("the back end", &report.backend(), &later.backend())?;
    require_same("the budget", &report.policy.budget, &later.policy.budget)?;
    require_same("each guard", &report.policy, &later.policy)?;
    report.tally.join(&later.tally, offset);
    report.len += later.len;
    report.has_own_bounds |= later.has_own_bounds;
    with_default_floats(|| report.conclude());
    Ok(())
}
