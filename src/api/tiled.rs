//! Streams that have a shape.

use super::{Accumulator, Chunk, Input, Item, NormAccumulator, PairsWith};
use crate::engine::{ReportWalks, Tiles};
use crate::outcome::{Error, Norms, Report};
use crate::rule::Gate;

/// An [`Accumulator`] or a [`NormAccumulator`] that takes an array as tiles, in any order.
///
/// Its report is that of one pass over the whole array, with coordinates and the box. Its norms can
/// differ from one pass's in their last bits. Budgets and guards apply to the whole. There is no
/// result until the tiles have covered each place once, and errors are sticky.
///
/// ```
/// use ulpcmp::{Accumulator, Tolerance, View};
///
/// let empty = || Accumulator::<u8, u8>::new(Tolerance::EXACT).tiled(&[2, 4]);
/// let (mut left, mut right) = (empty(), empty());
/// right.update(&[0, 2], &View::new(&[3, 4, 7, 8], &[2, 2])?, &[3, 4, 0, 8])?;
/// left.update(&[0, 0], &View::new(&[1, 2, 5, 6], &[2, 2])?, &[1, 2, 5, 6])?;
///
/// right.merge(&left)?;
/// assert_eq!(right.report()?.first_failure().unwrap().coordinates(), Some(&[1, 2][..]));
/// # Ok::<(), ulpcmp::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Tiled<S> {
    pub(crate) whole: S,
    pub(crate) tiles: Tiles,
}

impl<E: Item, A: PairsWith<E>> Tiled<Accumulator<E, A>> {
    /// Adds the tile whose first pair has the coordinates `origin`. One side must have the tile's
    /// shape, unless there is only one axis.
    ///
    /// # Errors
    ///
    /// The tile is refused, does not lie within the shape, or comes after an error. A failing pair is
    /// *not* an error here, but at [`check`](Self::check).
    pub fn update(
        &mut self,
        origin: &[usize],
        expected: &(impl Input<E> + ?Sized),
        actual: &(impl Input<A> + ?Sized),
    ) -> Result<(), Error> {
        self.update_chunk(origin, &Chunk::new(expected, actual))
    }

    /// Adds a tile with its own mask, bounds or predicate. The predicate sees places within the tile.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update).
    pub fn update_chunk(&mut self, origin: &[usize], tile: &Chunk<'_, E, A>) -> Result<(), Error> {
        let walks: ReportWalks = (A::report, self.whole.default_check);
        (self.whole.stream).update_tile(&mut self.tiles, origin, &tile.data, walks)
    }

    /// Adds the tiles of another part, which may have run on any back end.
    ///
    /// # Errors
    ///
    /// Either part has had an error, their settings differ, or together they have too many pairs.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        self.tiles.join(&mut self.whole.stream, &other.tiles)?;
        self.whole.merge(&other.whole)
    }

    /// The verdict on the whole array.
    ///
    /// # Errors
    ///
    /// Anything but a pass: what [`report`](Self::report) refuses, or what [`Report::check`] fails.
    pub fn check(&self) -> Result<(), Error> {
        self.tiles.require_whole(&self.whole.stream)?;
        self.whole.check()
    }

    /// The report on the whole array.
    ///
    /// # Errors
    ///
    /// An earlier call was refused, or a tile is missing, repeated or overlaps another. A failure is
    /// *not* an error here.
    pub fn report(&self) -> Result<Report, Error> {
        self.tiles.require_whole(&self.whole.stream)?;
        self.whole.report()
    }
}

impl<E: Item, A: PairsWith<E>> Tiled<NormAccumulator<E, A>> {
    /// Adds a tile, as for an [`Accumulator`].
    ///
    /// # Errors
    ///
    /// The tile is refused, does not lie within the shape, or comes after an error.
    pub fn update(
        &mut self,
        origin: &[usize],
        expected: &(impl Input<E> + ?Sized),
        actual: &(impl Input<A> + ?Sized),
    ) -> Result<(), Error> {
        self.update_chunk(origin, &Chunk::new(expected, actual))
    }

    /// Adds a tile under its mask.
    ///
    /// # Errors
    ///
    /// The tile is refused, does not lie within the shape, or comes after an error.
    pub fn update_chunk(&mut self, origin: &[usize], tile: &Chunk<'_, E, A>) -> Result<(), Error> {
        (self.tiles).take(&mut self.whole.stream, origin, &tile.data)?;
        self.whole.update_chunk(tile)
    }

    /// Adds the tiles of another part, which may have run on any back end.
    ///
    /// # Errors
    ///
    /// Either part has had an error, their settings differ, or together they have too many pairs.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        self.tiles.join(&mut self.whole.stream, &other.tiles)?;
        self.whole.merge(&other.whole)
    }

    /// Holds the norms of the whole array to a gate.
    ///
    /// # Errors
    ///
    /// Anything but a pass: what [`norms`](Self::norms) refuses, or what [`Norms::gate`] fails.
    pub fn check(&self, gate: Gate) -> Result<(), Error> {
        self.norms()?.gate(gate)
    }

    /// The norms of the whole array.
    ///
    /// # Errors
    ///
    /// As for [`NormAccumulator::norms`], or a tile is missing, repeated or overlaps another.
    pub fn norms(&self) -> Result<Norms, Error> {
        self.tiles.require_whole(&self.whole.stream)?;
        self.whole.norms()
    }
}
