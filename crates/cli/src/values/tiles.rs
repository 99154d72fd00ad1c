//! Cutting the sides of a comparison into tiles that fit in memory, and that each file holds in long runs.

use super::Loaded;
use crate::input::number::width;
use std::ops::Range;

/// The pairs of a tile that is still in the cache when it has been read.
const IN_CACHE: usize = 1 << 16;

/// Where the files differ in order, a tile is square, and must be larger for its runs to pay for a read each.
const ACROSS_ORDERS: usize = 1 << 19;

/// A range on each axis.
pub type Tile = Vec<Range<usize>>;

pub struct Tiling<'a> {
    sides: &'a [Loaded],
    extents: Vec<usize>,
}

impl<'a> Tiling<'a> {
    /// For one pass over all the pairs.
    pub fn for_pass(sides: &'a [Loaded], memory_bytes: u64) -> Self {
        let largest = Self::largest(sides, memory_bytes);
        let is_row_major = sides.iter().all(|side| side.codes().is_row_major());
        // Tiles in any other order would change the last bits of the norms, so such arrays stay whole if they can.
        if !is_row_major && largest.is_whole() {
            return largest;
        }
        let best = if largest.is_in_order() {
            IN_CACHE
        } else {
            ACROSS_ORDERS
        };
        Self::of_pairs(sides, best.min(largest.extents.iter().product()))
    }

    pub fn largest(sides: &'a [Loaded], memory_bytes: u64) -> Self {
        let pairs = memory_bytes / Self::bytes_per_pair(sides);
        Self::of_pairs(sides, pairs.try_into().unwrap_or(usize::MAX))
    }

    pub fn bytes_per_pair(sides: &[Loaded]) -> u64 {
        let of_side = |side: &Loaded| {
            let of_block: usize = side.array.factors().map(|each| width(each.dtype)).sum();
            let extents = side.block().unwrap_or_default().iter();
            let block_len = extents.fold(1usize, |len, &extent| len.saturating_mul(extent));
            (width(side.codes().dtype) + of_block.div_ceil(block_len)) as u64
        };
        sides.iter().map(of_side).sum()
    }

    /// Each side in turn doubles the innermost of its axes that is not yet whole.
    fn of_pairs(sides: &'a [Loaded], most: usize) -> Self {
        let shape = sides[0].shape();
        if sides[0].codes().len() <= most {
            let extents = shape.into();
            return Self { sides, extents };
        }
        let mut extents = vec![1; shape.len()];
        for side in sides.iter().cycle() {
            let mut axes = side.codes().long_axes();
            let Some(axis) = axes.rfind(|&axis| extents[axis] < shape[axis]) else {
                break;
            };
            let others = extents.iter().product::<usize>() / extents[axis];
            let doubled = shape[axis].min(2 * extents[axis]);
            if doubled * others > most {
                break;
            }
            extents[axis] = doubled;
        }
        Self { sides, extents }
    }

    pub fn is_whole(&self) -> bool {
        self.extents == self.sides[0].shape()
    }

    /// Whether [`tiles`](Self::tiles) go through each side's codes from start to end.
    pub fn is_in_order(&self) -> bool {
        let order = || self.sides[0].codes().long_axes();
        self.is_whole() || (self.sides.iter()).all(|side| side.codes().long_axes().eq(order()))
    }

    /// The extent along `axis` of each side's blocks.
    fn blocks(&self, axis: usize) -> impl Iterator<Item = usize> {
        (self.sides.iter()).filter_map(move |side| Some(side.block()?[axis]))
    }

    /// A tile's scales start with its first code, so one that starts inside a block ends with it.
    fn range_from(&self, axis: usize, start: usize) -> Range<usize> {
        let mut end = self.sides[0].shape()[axis].min(start + self.extents[axis]);
        for block in self.blocks(axis) {
            if !start.is_multiple_of(block) {
                end = end.min(start.next_multiple_of(block));
            }
        }
        start..end
    }

    /// They cover each place once.
    pub fn tiles(&self) -> impl Iterator<Item = Tile> {
        let first = Vec::from_iter((0..self.extents.len()).map(|axis| self.range_from(axis, 0)));
        std::iter::successors(Some(first), |tile| {
            let mut next = tile.clone();
            for axis in self.sides[0].codes().long_axes().rev() {
                let is_last = tile[axis].end == self.sides[0].shape()[axis];
                next[axis] = self.range_from(axis, if is_last { 0 } else { tile[axis].end });
                if !is_last {
                    return Some(next);
                }
            }
            None
        })
    }

    /// The tile with `place` near its middle.
    pub fn around(&self, place: Option<Vec<usize>>) -> Tile {
        let at = |axis: usize| place.as_ref().map_or(0, |place| place[axis]);
        (0..self.extents.len())
            .map(|axis| self.range_around(axis, at(axis)))
            .collect()
    }

    fn range_around(&self, axis: usize, at: usize) -> Range<usize> {
        let extent = self.extents[axis];
        // Neighbours 2k and 2k + 1 stay together, and so do the codes of each block that is small enough.
        let mut unit = 1usize;
        for block in self.blocks(axis).chain([2]) {
            if unit.saturating_mul(block) <= extent / 2 {
                unit *= block;
            }
        }
        let last_start = self.sides[0].shape()[axis] - extent;
        let centred = at.saturating_sub(extent / 2).min(last_start);
        let mut range = self.range_from(axis, centred.next_multiple_of(unit));
        // It may have ended early, with a larger block.
        while range.end <= at && !range.is_empty() {
            range = self.range_from(axis, range.end);
        }
        range
    }
}
