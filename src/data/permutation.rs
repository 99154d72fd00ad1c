//! Taking the axes of an array in the order of its memory. Unlike other orders, that keeps blocks of scales whole.

use super::{Arrangement, Factors, Loop, Loops, Scales, Source};
use crate::outcome::{Axes, Fault, MAX_RANK};

/// The loops over some `axes` of a `shape`, outermost first, from the index `first` on. `place` finds an index in memory.
pub(super) fn loops_over(
    shape: &Axes,
    axes: impl DoubleEndedIterator<Item = usize>,
    first: usize,
    place: impl Fn(usize) -> usize,
) -> Loops {
    let level = |axis: usize| Loop {
        extent: shape.at(axis),
        stride: place(shape.stride(axis)).wrapping_sub(place(0)) as isize,
    };
    Loops::new(place(first), axes.rev().map(level))
}

pub(crate) struct Permutation<'a> {
    shape: &'a Axes,
    order: [usize; MAX_RANK],
}

impl<'a> Permutation<'a> {
    /// `None` if `side` lies in row-major order.
    pub fn suiting(shape: &'a Axes, side: &Source) -> Option<Self> {
        let gap = |axis: &usize| side.place(shape.stride(*axis)).abs_diff(side.place(0));
        let mut order = core::array::from_fn(|axis| axis);
        let axes = order.get_mut(..shape.rank.into())?;
        axes.sort_unstable_by_key(|axis| (gap(axis).wrapping_neg(), *axis));
        let long_axes = axes.iter().filter(|&&axis| shape.at(axis) > 1);
        (!long_axes.is_sorted()).then_some(Self { shape, order })
    }

    fn axes(&self) -> &[usize] {
        self.order.get(..self.shape.rank.into()).unwrap_or_default()
    }

    /// From a position to the row-major index.
    pub fn indices(&self) -> Loops {
        loops_over(self.shape, self.axes().iter().copied(), 0, |index| index)
    }

    fn view<'s>(
        &self,
        shape: &Axes,
        whole: &Source<'s>,
        room: &'s mut Option<Arrangement>,
    ) -> Result<Source<'s>, Fault> {
        let loops = loops_over(shape, self.axes().iter().copied(), 0, |index| {
            whole.place(index)
        });
        Ok(whole.with(room.insert(whole.visited_by(loops, whole.len)?)))
    }

    /// A side in this order. The rooms keep what describes it.
    pub fn of<'s>(
        &self,
        side: &Source<'s>,
        [codes, of_scales, of_zero_points]: &'s mut [Option<Arrangement>; 3],
        room: &'s mut Option<Scales<'s>>,
    ) -> Result<Source<'s>, Fault> {
        let codes = self.view(self.shape, side, codes)?;
        let Some(own) = side.scales else {
            return Ok(codes);
        };
        let permute = |factors, room| match factors {
            Factors::Each(each) => self
                .view(&own.blocks.counts, &each, room)
                .map(Factors::Each),
            same => Ok(same),
        };
        let scales = room.insert(Scales {
            blocks: own.blocks.permuted(self.shape, self.axes()).ok_or(Fault)?,
            scales: permute(own.scales, of_scales)?,
            zero_points: (own.zero_points.map(|each| permute(each, of_zero_points))).transpose()?,
            ..*own
        });
        Ok(codes.scaled(side.format, scales))
    }
}
