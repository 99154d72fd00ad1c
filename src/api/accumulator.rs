//! A report over a stream.

use super::{Chunk, Dynamic, Input, Item, PairsWith, Tiled};
use crate::engine::{Lookup, Stream};
use crate::format::{F64Bits, Formats, Typed, ValueType};
use crate::outcome::{Error, Report};
use crate::rule::{Budget, Tolerance};
use crate::simd::Backend;
use crate::walk::SumFn;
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
/// let mut stream = Accumulator::<f32, i8>::new(Tolerance::ulp_error(0.501)).total_len(4);
/// stream.update(&[0.4, 9.6], &[0, 10])?;
/// assert!(stream.check().is_err(), "two pairs are missing");
///
/// stream.update(&[-3.0, 7.0], &[-3, 5])?;
/// assert_eq!(stream.report()?.first_failure().map(|failure| failure.index()), Some(3));
/// # Ok::<(), ulpcmp::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Accumulator<E, A> {
    pub(crate) stream: Stream<Report>,
    /// The sums for the default check, so that a stream without it links none.
    pub(crate) default_check: Option<Lookup<SumFn>>,
    pub(crate) elements: PhantomData<(E, A)>,
}

impl<E: Item + Typed, A: PairsWith<E> + Typed> Accumulator<E, A> {
    /// An empty stream, on [`Backend::detect`].
    pub fn new(tolerance: Tolerance) -> Self {
        Self {
            stream: Stream::of_reports(Formats::of::<E, A>(), &tolerance),
            default_check: None,
            elements: PhantomData,
        }
    }
}

impl Accumulator<Dynamic, Dynamic> {
    /// An empty stream of [`Operand`](crate::Operand)s. Give the type of each side as a [`DType`](crate::DType),
    /// or as [`DType::scaled`](crate::DType::scaled). A chunk of other types is an error.
    pub fn of_types(
        expected: impl Into<ValueType>,
        actual: impl Into<ValueType>,
        tolerance: Tolerance,
    ) -> Self {
        let formats = Formats::of_types([expected.into(), actual.into()]);
        Self {
            stream: Stream::of_reports(formats, &tolerance),
            default_check: None,
            elements: PhantomData,
        }
    }
}

impl<E: Item, A: PairsWith<E>> Accumulator<E, A> {
    /// Sets the back end. Once [decoded](crate::wire), an accumulator can change it at any time.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.stream.set_backend(backend);
        self
    }

    /// As [`Comparison::budget`](crate::Comparison::budget), for the whole stream.
    pub fn budget(mut self, budget: Budget) -> Self {
        self.stream
            .set_policy("the budget", &|policy| policy.budget = Some(budget));
        self
    }

    /// As [`Comparison::min_compared`](crate::Comparison::min_compared), for the whole stream.
    /// Unless it is 0, a stream that has neither a chunk nor a [length](Self::total_len) fails too.
    pub fn min_compared(mut self, count: u64) -> Self {
        self.stream
            .set_policy("min_compared", &|policy| policy.min_compared = Some(count));
        self
    }

    /// As [`Comparison::max_zero_fraction`](crate::Comparison::max_zero_fraction), for the whole stream.
    pub fn max_zero_fraction(mut self, fraction: f64) -> Self {
        let fraction = Some(F64Bits::new(fraction));
        self.stream.set_policy("max_zero_fraction", &|policy| {
            policy.max_zero_fraction = fraction
        });
        self
    }

    /// Declares how many pairs the whole stream has, masked ones included, so that a lost or a
    /// repeated chunk is an error. Parts that are merged into it declare the same total, or none.
    pub fn total_len(mut self, len: u64) -> Self {
        self.stream.declare(len);
        self
    }

    /// Makes this the stream of an array of `shape`, which comes as tiles in any order. Settings come first.
    pub fn tiled(mut self, shape: &[usize]) -> Tiled<Self> {
        Tiled {
            tiles: self.stream.tiled(shape),
            whole: self,
        }
    }

    /// Adds the next pairs.
    ///
    /// # Errors
    ///
    /// The chunk is refused, takes the stream beyond its total or `u64::MAX` pairs, or comes after
    /// an error. A failing pair is *not* an error here, but at [`check`](Self::check).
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
            .update(&chunk.data, (A::report, self.default_check))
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
        self.stream.append(&later.stream)
    }

    /// The verdict on the pairs so far. The stream can go on afterwards.
    ///
    /// # Errors
    ///
    /// Anything but a pass: what [`report`](Self::report) refuses, or what [`Report::check`] fails.
    pub fn check(&self) -> Result<(), Error> {
        self.report()?.check()
    }

    /// The report on the pairs so far. The stream can go on afterwards.
    ///
    /// # Errors
    ///
    /// An earlier call was refused, or the stream is short of its declared total. A failure is *not*
    /// an error here, so `is_ok()` is no verdict: that is [`check`](Self::check).
    pub fn report(&self) -> Result<Report, Error> {
        self.stream.report()
    }
}
