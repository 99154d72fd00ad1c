//! The elements of an array that share their coordinate on one axis.

use super::permutation::loops_over;
use super::{Arrangement, Scales, Source};
use crate::outcome::{Axes, Fault};
use core::num::NonZeroUsize;

/// Where the elements of a slice lie in row-major order: in runs, at a fixed distance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SliceIndices {
    first: usize,
    run: NonZeroUsize,
    period: usize,
}

impl SliceIndices {
    /// The index of the slice's element at `position`, and the number from there to the end of its run.
    #[inline]
    pub fn locate(&self, position: usize) -> (usize, usize) {
        let (runs, offset) = (position / self.run, position % self.run);
        let index = self.first + runs * self.period + offset;
        (index, self.run.get() - offset)
    }
}

pub(crate) struct Slice<'a> {
    shape: &'a Axes,
    axis: usize,
    pub indices: SliceIndices,
}

impl<'a> Slice<'a> {
    /// `shape` is not empty, and has `axis` and the coordinate `at` on it.
    pub fn new(shape: &'a Axes, axis: usize, at: usize) -> Self {
        let stride = shape.stride(axis);
        let indices = SliceIndices {
            first: at * stride,
            run: NonZeroUsize::new(stride).unwrap_or(NonZeroUsize::MIN),
            period: stride * shape.at(axis),
        };
        Self {
            shape,
            axis,
            indices,
        }
    }

    /// This slice of an array of its shape. `room` keeps what describes it.
    pub fn of<'s>(
        &self,
        whole: &Source<'s>,
        room: &'s mut Option<(Arrangement, Option<Scales<'s>>)>,
    ) -> Result<Source<'s>, Fault> {
        let others = (0..self.shape.rank.into()).filter(|&axis| axis != self.axis);
        let loops = loops_over(self.shape, others, self.indices.first, |index| {
            whole.place(index)
        });
        let len = loops.nest.iter().map(|level| level.extent).product();
        let scales = whole.scales.map(|scales| Scales {
            blocks: scales.blocks.of_slice(self.indices),
            ..*scales
        });
        let (arrangement, scales) = room.insert((whole.visited_by(loops, len)?, scales));
        let mut part = whole.with(arrangement);
        (part.shape, part.scales) = (None, scales.as_ref());
        Ok(part)
    }
}
