//! The elements of an array that share their coordinate on one axis.

use super::{Arrangement, Axes, Loop, Loops, Scales, Source};
use crate::error::Fault;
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
        (
            self.first + runs * self.period + offset,
            self.run.get() - offset,
        )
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
        let from = |axis| shape.as_slice().iter().skip(axis).product::<usize>();
        let indices = SliceIndices {
            first: at * from(axis + 1),
            run: NonZeroUsize::new(from(axis + 1)).unwrap_or(NonZeroUsize::MIN),
            period: from(axis),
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
        let (mut step, mut len) = (1, 1);
        let axes = self
            .shape
            .as_slice()
            .iter()
            .enumerate()
            .rev()
            .map(|(axis, &extent)| {
                let one_on = step;
                step *= extent;
                if axis == self.axis || extent == 1 {
                    return Loop::ONCE;
                }
                len *= extent;
                let stride = whole.place(one_on).wrapping_sub(whole.place(0)) as isize;
                Loop { extent, stride }
            });
        let loops = Loops::new(whole.place(self.indices.first), axes);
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
