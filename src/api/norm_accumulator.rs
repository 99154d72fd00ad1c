//! Norms over a stream.

use super::{Chunk, Dynamic, Input, Item, PairsWith, Tiled};
use crate::engine::{NormState, Stream, Tiles};
use crate::format::{Formats, Typed, ValueType};
use crate::outcome::{Error, Norms};
use crate::rule::{Gate, Tolerance};
use crate::simd::Backend;
use core::marker::PhantomData;

/// Builds [`Norms`] from chunks of any size, in at most 1 KiB.
///
/// The norms are the same as those of the whole array, bit for bit, however the stream was cut.
/// Only [`merge`](Self::merge) can change their last bits. Errors are sticky, and settings come
/// first, as in an [`Accumulator`](crate::Accumulator). There are no guards here:
/// use [`total_len`](Self::total_len) and [`Norms::finite_pairs`].
///
/// ```
/// use ulpcmp::{Gate, NormAccumulator};
///
/// let mut stream = NormAccumulator::<f32, i16>::new();
/// stream.update(&[3000.2], &[3000])?;
/// stream.update(&[-4000.4], &[-4000])?;
/// stream.check(Gate::MinSnrDb(80.0))?;
/// # Ok::<(), ulpcmp::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct NormAccumulator<E, A> {
    pub(crate) stream: Stream<NormState>,
    pub(crate) elements: PhantomData<(E, A)>,
}

impl<E: Item + Typed, A: PairsWith<E> + Typed> NormAccumulator<E, A> {
    /// An empty stream, on [`Backend::detect`], in which any NaN is a failure.
    pub fn new() -> Self {
        Self {
            stream: Stream::of_norms(Formats::of::<E, A>()),
            elements: PhantomData,
        }
    }
}

impl NormAccumulator<Dynamic, Dynamic> {
    /// An empty stream of [`Operand`](crate::Operand)s. A chunk of other types is an error.
    pub fn of_types(expected: impl Into<ValueType>, actual: impl Into<ValueType>) -> Self {
        Self {
            stream: Stream::of_norms(Formats::of_types([expected.into(), actual.into()])),
            elements: PhantomData,
        }
    }
}

impl<E: Item, A: PairsWith<E>> NormAccumulator<E, A> {
    /// Takes `nan_equal`, `saturating` and `overflow_to_nan` from a tolerance. Norms have no use for its bounds.
    pub fn tolerance(mut self, tolerance: Tolerance) -> Self {
        self.stream.set_tolerance(&tolerance, A::formats);
        self
    }

    /// Sets the back end.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.stream.set_backend(backend);
        self
    }

    /// As [`Accumulator::total_len`](crate::Accumulator::total_len).
    pub fn total_len(mut self, len: u64) -> Self {
        self.stream.declare(len);
        self
    }

    /// As [`Accumulator::tiled`](crate::Accumulator::tiled).
    pub fn tiled(mut self, shape: &[usize]) -> Tiled<Self> {
        Tiled {
            tiles: Tiles::new(&mut self.stream, shape),
            whole: self,
        }
    }

    /// Adds the next pairs.
    ///
    /// # Errors
    ///
    /// As for [`Accumulator::update`](crate::Accumulator::update).
    pub fn update(
        &mut self,
        expected: &(impl Input<E> + ?Sized),
        actual: &(impl Input<A> + ?Sized),
    ) -> Result<(), Error> {
        self.update_chunk(&Chunk::new(expected, actual))
    }

    /// Adds the next pairs, under their mask. Bounds and predicates play no part in norms.
    ///
    /// # Errors
    ///
    /// As for [`Accumulator::update`](crate::Accumulator::update).
    pub fn update_chunk(&mut self, chunk: &Chunk<'_, E, A>) -> Result<(), Error> {
        self.stream.update(&chunk.data, A::sum)
    }

    /// Adds another part of the stream.
    ///
    /// # Errors
    ///
    /// As for [`Accumulator::merge`](crate::Accumulator::merge).
    pub fn merge(&mut self, later: &Self) -> Result<(), Error> {
        self.stream.append(&later.stream)
    }

    /// Holds the norms of the pairs so far to a gate. The stream can go on afterwards.
    ///
    /// # Errors
    ///
    /// Anything but a pass: what [`norms`](Self::norms) refuses, or what [`Norms::gate`] fails.
    pub fn check(&self, gate: Gate) -> Result<(), Error> {
        self.norms()?.gate(gate)
    }

    /// The norms of the pairs so far. The stream can go on afterwards.
    ///
    /// # Errors
    ///
    /// An earlier call was refused, the stream is short of its declared total, or it has neither a
    /// finite pair nor a non-finite one that fails.
    pub fn norms(&self) -> Result<Norms, Error> {
        self.stream.norms()
    }
}

impl<E: Item + Typed, A: PairsWith<E> + Typed> Default for NormAccumulator<E, A> {
    fn default() -> Self {
        Self::new()
    }
}
