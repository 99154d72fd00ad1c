//! Two arrays with all that is given for each of their elements.

use super::{Float, Input, Item, PairsWith};
use crate::data::{Selection, read_unpacked};
use crate::engine::bound_wideners;
use crate::format::F64Bits;
use crate::outcome::Mismatch;
use crate::simd::{bytes_of, pack_bools};
use crate::tuning::Word;
use crate::walk::{Data, ElementBounds, Excuse, ValueMask, compiled_here};
use core::fmt;
use core::marker::PhantomData;

/// One piece of a stream, with a mask, bounds or a predicate of its own.
///
/// ```
/// use ulpcmp::{Accumulator, Chunk, Tolerance};
///
/// let mut stream = Accumulator::<f32, f32>::new(Tolerance::EXACT);
/// stream.update_chunk(&Chunk::new(&[1.0, 2.0], &[1.0, f32::NAN]).mask(&[true, false]))?;
/// assert!(stream.report()?.passed());
/// # Ok::<(), ulpcmp::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Chunk<'a, E, A> {
    pub(super) data: Data<'a>,
    elements: PhantomData<(E, A)>,
}

impl<'a, E: Item, A: PairsWith<E>> Chunk<'a, E, A> {
    /// Every pair of two arrays.
    #[inline]
    pub fn new(
        expected: &'a (impl Input<E> + ?Sized),
        actual: &'a (impl Input<A> + ?Sized),
    ) -> Self {
        Self {
            data: Data::new(expected.erase_elements(), actual.erase_elements()),
            elements: PhantomData,
        }
    }

    /// As [`Comparison::mask`](crate::Comparison::mask), for this chunk.
    pub fn mask(mut self, selected: &'a [bool]) -> Self {
        let read = compiled_here!(|mask: &Selection, start: usize, words: &mut [Word]| {
            read_unpacked(mask, start, words, pack_bools)
        });
        self.data.mask = Some(Selection::unpacked(bytes_of(selected), read));
        self
    }

    /// As [`Comparison::mask_bits`](crate::Comparison::mask_bits). Bit 0 is this chunk's first pair.
    pub fn mask_bits(mut self, selected: &'a [u8]) -> Self {
        self.data.mask = Some(Selection::packed(selected));
        self
    }

    /// As [`Comparison::ignore_below`](crate::Comparison::ignore_below), for this chunk.
    pub fn ignore_below(mut self, limit: f64) -> Self {
        self.data.value_mask = Some(ValueMask {
            below: Some(F64Bits::new(limit)),
            ..ValueMask::NONE
        });
        self
    }

    /// As [`Comparison::bounds`](crate::Comparison::bounds), for this chunk.
    pub fn bounds<B: Float>(mut self, bounds: &'a (impl Input<B> + ?Sized)) -> Self {
        let widen = const { bound_wideners(B::FORMAT.dtype) };
        let apply = A::bounds(self.data.formats()).without_route();
        self.data.bounds = Some(ElementBounds::new(bounds.erase_elements(), widen, apply));
        self
    }

    /// As [`Comparison::excuse`](crate::Comparison::excuse). The predicate sees no coordinates, and
    /// indices that count from the start of its own accumulator: a later merge is unknown to it.
    pub fn excuse(mut self, predicate: &'a (dyn Fn(&Mismatch) -> bool + Sync)) -> Self {
        self.data.excuse = Some(Excuse::new(predicate));
        self
    }

    /// As [`Comparison::heartbeat`](crate::Comparison::heartbeat). A stream that it unwinds from is spoilt.
    #[cfg(feature = "std")]
    pub fn heartbeat(mut self, beat: fn()) -> Self {
        self.data.heartbeat = Some(beat);
        self
    }
}

impl<E, A> fmt::Debug for Chunk<'_, E, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chunk")
            .field("expected_len", &self.data.expected.len)
            .field("actual_len", &self.data.actual.len)
            .field("has_mask", &!self.data.selects_all())
            .field("has_bounds", &self.data.bounds.is_some())
            .field("has_predicate", &self.data.excuse.is_some())
            .finish()
    }
}
