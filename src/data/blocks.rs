//! Which scale covers each element.

use super::{SliceIndices, Source};
use crate::outcome::{Axes, Error, MAX_RANK};
use crate::tuning::SUITS_CACHES;
use core::iter::zip;
use core::num::NonZeroUsize;

/// An axis, or several that act as one, cut into blocks.
#[derive(Clone, Copy, Debug)]
struct Cut {
    extent: NonZeroUsize,
    /// At most the extent.
    block: NonZeroUsize,
}

impl Cut {
    const WHOLE: Self = Self {
        extent: NonZeroUsize::MIN,
        block: NonZeroUsize::MIN,
    };

    fn blocks(self) -> usize {
        self.extent.get().div_ceil(self.block.get())
    }

    /// One cut that numbers the blocks as this one does inside `outer`, if there is one.
    fn inside(self, outer: Self) -> Option<Self> {
        let block = if self.block == self.extent {
            outer.block.saturating_mul(self.extent)
        } else if outer.block.get() == 1 && self.extent.get() % self.block == 0 {
            self.block
        } else {
            return None;
        };
        let extent = self.extent.saturating_mul(outer.extent);
        Some(Self { extent, block })
    }
}

/// A shape cut into blocks, which are numbered in row-major order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blocks {
    /// The number of blocks on each axis.
    pub(super) counts: Axes,
    /// The extents of a block, for a build that may walk the axes in another order.
    extents: [Axes; SUITS_CACHES as usize],
    /// Innermost first, and as few as can be. One run of the innermost is a *row*.
    cuts: [Cut; MAX_RANK],
    /// The elements that are asked about, if not all.
    slice: Option<SliceIndices>,
}

/// The blocks from one element to the end of its row.
pub(crate) struct BlockRun {
    /// The number of the element's block. The others follow it.
    pub first: usize,
    /// The elements of a block that come before this one, and those of a whole block.
    pub skipped: usize,
    pub block: NonZeroUsize,
    /// The elements of the row that come before this one, and those of the whole row.
    pub column: usize,
    pub row: usize,
    /// How many of the next rows have the same blocks.
    pub repeats: usize,
}

impl Blocks {
    /// `block` has an extent for each axis of `shape`. One beyond the axis's own stands for all of it.
    pub fn new(shape: &Axes, block: &[usize]) -> Result<Self, Error> {
        let (mut counts, mut cuts, mut last) = (*shape, [Cut::WHOLE; MAX_RANK], 0);
        for (count, &block) in counts.values.iter_mut().zip(block).rev() {
            let block = NonZeroUsize::new(block).ok_or(Error::Unsupported {
                requirement: "a block's extent must be at least 1 on each axis",
            })?;
            let extent = NonZeroUsize::new(*count).unwrap_or(NonZeroUsize::MIN);
            let cut = Cut {
                extent,
                block: block.min(extent),
            };
            // All of an axis is one block even if the axis is empty.
            *count = match block {
                NonZeroUsize::MAX => 1,
                _ => count.div_ceil(block.get()),
            };
            let merged = cuts[last % MAX_RANK].inside(cut);
            last += usize::from(merged.is_none());
            cuts[last % MAX_RANK] = merged.unwrap_or(cut);
        }
        Ok(Self {
            counts,
            extents: [Axes::new(block)?; _],
            cuts,
            slice: None,
        })
    }

    /// The same blocks of a `shape` whose axes are taken in another `order`.
    pub(super) fn permuted(&self, shape: &Axes, order: &[usize]) -> Option<Self> {
        let permute = |axes: &Axes| {
            let mut permuted = *axes;
            zip(&mut permuted.values, order).for_each(|(value, &axis)| *value = axes.at(axis));
            permuted
        };
        Self::new(&permute(shape), permute(self.extents.first()?).as_slice()).ok()
    }

    /// The same blocks, for the elements of a slice.
    pub fn of_slice(mut self, slice: SliceIndices) -> Self {
        self.slice = Some(slice);
        self
    }

    /// Refuses an array that does not have one entry for each block. A plain slice needs only their
    /// number, and an array of another rank may leave out or add axes of extent 1.
    pub fn require_one_each(&self, what: &'static str, entries: &Source) -> Result<(), Error> {
        fn long_axes(shape: &Axes) -> impl Iterator<Item = &usize> {
            shape.as_slice().iter().filter(|&&extent| extent != 1)
        }

        let fits = match entries.shape {
            None => self.counts.element_count() == Ok(entries.len),
            Some(shape) if shape.rank == self.counts.rank => *shape == self.counts,
            Some(shape) => long_axes(shape).eq(long_axes(&self.counts)),
        };
        fits.then_some(()).ok_or_else(|| Error::ScaleShape {
            what,
            required: (&self.counts).into(),
            found: entries.shape.unwrap_or(&Axes::flat(entries.len)).into(),
        })
    }

    /// The blocks from the element at a row-major `position` on.
    #[inline]
    pub fn run_from(&self, position: usize) -> BlockRun {
        let Some((index, left)) = self.slice.map(|slice| slice.locate(position)) else {
            return self.run_from_index(position);
        };
        let run = self.run_from_index(index);
        BlockRun {
            row: run.row.min(run.column + left),
            repeats: 0,
            ..run
        }
    }

    #[inline]
    fn run_from_index(&self, index: usize) -> BlockRun {
        let [row, next, ..] = self.cuts;
        let (column, mut outer) = (index % row.extent, index / row.extent);
        let line = outer % next.extent;
        let (mut first, mut stride) = (column / row.block, row.blocks());
        for cut in &self.cuts[1..] {
            if outer == 0 {
                break;
            }
            first += outer % cut.extent / cut.block * stride;
            (outer, stride) = (outer / cut.extent, stride * cut.blocks());
        }
        BlockRun {
            first,
            skipped: column % row.block,
            block: row.block,
            column,
            row: row.extent.get(),
            repeats: (next.block.get() - line % next.block).min(next.extent.get() - line) - 1,
        }
    }
}
