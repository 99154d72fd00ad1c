//! Norms over a stream.

use super::parallel::Threads;
use super::stream::{Stream, require_same};
use super::{Chunk, ComparableTo, Element, Input, run};
use crate::backend::Backend;
use crate::error::Error;
use crate::outcome::Norms;
use crate::reference::Sums;
use crate::simd::{Cpu, with_default_floats};
use crate::tolerance::{Flag, Tolerance};
use crate::walk::{Engine, Job};
use core::marker::PhantomData;

/// Builds [`Norms`] from chunks of any size, in at most 1 KiB.
///
/// The norms are the same as those of the whole array, bit for bit, however the stream was cut.
/// Only [`merge`](Self::merge) can change their last bits. Errors are sticky, and settings come
/// first, as in an [`Accumulator`](crate::Accumulator). Norms give no verdict, so there are no guards
/// here: use [`total_len`](Self::total_len) and [`Norms::finite_pairs`].
///
/// ```
/// use ulpcmp::{Gate, NormAccumulator};
///
/// let mut stream = NormAccumulator::<f32, i16>::new();
/// stream.update(&[3000.2], &[3000])?;
/// stream.update(&[-4000.4], &[-4000])?;
/// stream.norms()?.gate(Gate::MinSnrDb(80.0))?;
/// # Ok::<(), ulpcmp::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct NormAccumulator<E, A> {
    stream: Stream<State>,
    elements: PhantomData<(E, A)>,
}

/// It keeps the two modifiers, since a whole tolerance would not fit in the 1 KiB.
#[derive(Clone, Debug)]
struct State {
    sums: Sums,
    nan_equal: bool,
    saturating: bool,
    backend: Backend,
}

impl<E: Element, A: ComparableTo<E>> NormAccumulator<E, A> {
    /// An empty stream, on [`Backend::detect`], in which any NaN is a failure.
    pub fn new() -> Self {
        let state = State {
            sums: Sums::ZERO,
            nan_equal: false,
            saturating: false,
            backend: Backend::detect(),
        };
        Self {
            stream: Stream::new(state),
            elements: PhantomData,
        }
    }

    /// Takes `nan_equal` and `saturating` from a tolerance. Norms have no use for its bounds.
    pub fn tolerance(mut self, tolerance: Tolerance) -> Self {
        self.stream.configure("the tolerance", |open| {
            open.state.nan_equal = tolerance.has(Flag::NanEqual);
            open.state.saturating = tolerance.has(Flag::Saturating);
            tolerance.validate(A::FORMATS)
        });
        self
    }

    /// Sets the back end.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.stream.configure("the back end", |open| {
            Cpu::of(backend).map(|_| open.state.backend = backend)
        });
        self
    }

    /// As [`Accumulator::total_len`](crate::Accumulator::total_len).
    pub fn total_len(mut self, len: u64) -> Self {
        self.stream.declare(len);
        self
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
        self.stream
            .extend(chunk.data.expected.len as u64, |state, origin| {
                let tolerance = if state.nan_equal {
                    Tolerance::EXACT.nan_equal()
                } else {
                    Tolerance::EXACT
                };
                let tolerance = if state.saturating {
                    tolerance.saturating()
                } else {
                    tolerance
                };
                let job = Job::new(
                    A::UNSCREENED_ROUTE,
                    &chunk.data,
                    &tolerance,
                    Cpu::of(state.backend)?,
                    origin,
                )?;
                run::extend_sums(
                    &mut state.sums,
                    &job,
                    const { A::PairLane::WALKS.sum },
                    Threads::ONE,
                );
                Ok(())
            })
    }

    /// Adds another part of the stream.
    ///
    /// # Errors
    ///
    /// As for [`Accumulator::merge`](crate::Accumulator::merge).
    pub fn merge(&mut self, later: &Self) -> Result<(), Error> {
        self.stream.merge(&later.stream, |state, later, _| {
            require_same(
                "the tolerance",
                &(state.nan_equal, state.saturating),
                &(later.nan_equal, later.saturating),
            )?;
            require_same("the back end", &state.backend, &later.backend)?;
            with_default_floats(|| {
                // The jump in the index may skip a segment's end, and a longer segment would err more.
                state.sums.end_segment();
                state.sums.join(&later.sums);
            });
            Ok(())
        })
    }

    /// The norms of the pairs so far. The stream can go on afterwards.
    ///
    /// # Errors
    ///
    /// An earlier call was refused, the stream is short of its declared total, or it has neither a
    /// finite pair nor a non-finite one that fails.
    pub fn norms(&self) -> Result<Norms, Error> {
        let state = self.stream.complete()?;
        with_default_floats(|| Norms::new(&state.sums, state.backend))
    }
}

impl<E: Element, A: ComparableTo<E>> Default for NormAccumulator<E, A> {
    fn default() -> Self {
        Self::new()
    }
}
