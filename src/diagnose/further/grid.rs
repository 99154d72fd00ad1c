//! Cutting an array into cells: slices, blocks or tiles.

use super::draw;
use crate::diagnose::pairs::PairReader;
use crate::diagnose::point::{Coordinates, Pair};
use core::array::from_fn;

/// Aligned cells of one size. On each axis that is a power of two, or the whole extent.
#[derive(Clone, Copy)]
pub(super) struct Grid<'a> {
    pairs: &'a PairReader<'a>,
    /// The logarithm of the size, rounded up.
    shifts: [u32; crate::outcome::MAX_RANK],
    strides: Coordinates,
    pub cells: usize,
}

impl<'a> Grid<'a> {
    pub fn new(pairs: &'a PairReader<'a>, size: &[usize]) -> Self {
        let (mut shifts, mut strides, mut cells) = ([0; _], [0; _], 1);
        for (axis, &extent) in pairs.extents().iter().enumerate().rev() {
            (shifts[axis], strides[axis]) = (size[axis].next_power_of_two().ilog2(), cells);
            cells *= extent.div_ceil(size[axis]);
        }
        Self {
            pairs,
            shifts,
            strides,
            cells,
        }
    }

    #[inline(always)]
    pub fn cell_of(&self, pair: &Pair) -> usize {
        let axes = 0..self.pairs.extents().len();
        (axes.map(|axis| (pair.at[axis] >> self.shifts[axis]) * self.strides[axis])).sum()
    }

    /// Some place in the same cell as a pair: another for each `number`.
    pub fn mate(&self, pair: &Pair, number: usize) -> Coordinates {
        from_fn(|axis| {
            let start = pair.at[axis] >> self.shifts[axis] << self.shifts[axis];
            let room = self.pairs.shape.values[axis].max(1) - start;
            start + draw([pair.index, number, axis], room.min(1 << self.shifts[axis]))
        })
    }
}
