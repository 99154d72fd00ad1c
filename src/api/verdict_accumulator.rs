//! A verdict over a stream.

use super::{Chunk, Dynamic, Input, Item, PairsWith};
use crate::engine::{Stream, VerdictState};
use crate::format::{Formats, Typed, ValueType};
use crate::outcome::Error;
use crate::rule::Tolerance;
use crate::simd::Backend;
use core::marker::PhantomData;

/// The verdict and the first failure of a stream, as [`check`](crate::check) gives them for whole arrays.
///
/// Each update costs what a call of [`all_close`](crate::all_close) does. For counts, peaks, budgets
/// and guards, use an [`Accumulator`](crate::Accumulator), whose rules for refusals hold here too.
///
/// ```
/// use ulpcmp::{Tolerance, VerdictAccumulator};
///
/// let mut stream = VerdictAccumulator::<f32, i16>::new(Tolerance::abs(0.5)).total_len(4);
/// stream.update(&[0.2, 99.6], &[0, 100])?;
/// stream.update(&[7.0, -1.5], &[7, 0])?;
/// assert_eq!(stream.check().unwrap_err().mismatch().map(|first| first.index()), Some(3));
/// # Ok::<(), ulpcmp::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct VerdictAccumulator<E, A> {
    stream: Stream<VerdictState>,
    elements: PhantomData<(E, A)>,
}

impl<E: Item + Typed, A: PairsWith<E> + Typed> VerdictAccumulator<E, A> {
    /// An empty stream. An invalid tolerance shows at the next call that returns a result.
    pub fn new(tolerance: Tolerance) -> Self {
        Self {
            stream: Stream::of_verdicts(Formats::of::<E, A>(), &tolerance),
            elements: PhantomData,
        }
    }
}

impl VerdictAccumulator<Dynamic, Dynamic> {
    /// An empty stream of [`Operand`](crate::Operand)s, which must be of these types.
    pub fn of_types(
        expected: impl Into<ValueType>,
        actual: impl Into<ValueType>,
        tolerance: Tolerance,
    ) -> Self {
        let formats = Formats::of_types([expected.into(), actual.into()]);
        Self {
            stream: Stream::of_verdicts(formats, &tolerance),
            elements: PhantomData,
        }
    }
}

impl<E: Item, A: PairsWith<E>> VerdictAccumulator<E, A> {
    /// As [`Comparison::backend`](crate::Comparison::backend).
    pub fn backend(mut self, backend: Backend) -> Self {
        self.stream.set_backend(backend);
        self
    }

    /// Declares the number of pairs, so that a lost or a repeated chunk is an error.
    pub fn total_len(mut self, len: u64) -> Self {
        self.stream.declare(len);
        self
    }

    /// Takes the next pairs. After a failure, they are only counted.
    ///
    /// # Errors
    ///
    /// The chunk is refused, and then so is every later call. **A failing pair is no error here:**
    /// the verdict is that of [`check`](Self::check).
    pub fn update(
        &mut self,
        expected: &(impl Input<E> + ?Sized),
        actual: &(impl Input<A> + ?Sized),
    ) -> Result<(), Error> {
        self.stream
            .update(&Chunk::<E, A>::new(expected, actual).data, A::short_scan)
    }

    /// Takes the next pairs, with a mask, bounds or a predicate.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update).
    pub fn update_chunk(&mut self, chunk: &Chunk<'_, E, A>) -> Result<(), Error> {
        self.stream.update(&chunk.data, A::scan)
    }

    /// Appends the part of the stream that follows this one.
    ///
    /// # Errors
    ///
    /// The parts' settings differ, or either has been refused.
    pub fn merge(&mut self, later: &Self) -> Result<(), Error> {
        self.stream.append(&later.stream)
    }

    /// The verdict on the whole stream.
    ///
    /// # Errors
    ///
    /// A call was refused, or the length is not the declared one; or else the first pair that failed.
    /// So is a stream that its masks leave nothing of, or that has neither a chunk nor a length.
    pub fn check(&self) -> Result<(), Error> {
        self.stream.check()
    }
}
