//! Cutting the sides of a comparison into tiles that fit in memory, and that each file holds in long runs.

use super::Loaded;
use crate::input::number::width;
use anyhow::{Result, ensure};
use std::ops::Range;

/// The pairs of a tile that is still in the cache when it has been read.
const IN_CACHE: usize = 1 << 16;

/// Where the files differ in order, a tile is square, and must be larger for its runs to pay for a read each.
const ACROSS_ORDERS: usize = 1 << 19;

/// Each tile takes a little time for each of its slices, so then there should be many pairs to a slice.
const WITH_SLICES: usize = 1 << 21;

/// The pairs that a thread reads in a row. It is a multiple of the segments in which norms are summed, so that
/// threads change no bit of those.
const SPAN: usize = 1 << 22;

/// A range on each axis.
pub type Tile = Vec<Range<usize>>;

fn len(tile: &Tile) -> usize {
    tile.iter().map(ExactSizeIterator::len).product()
}

pub struct Tiling<'a> {
    pub sides: &'a [Loaded],
    extents: Vec<usize>,
    has_whole_rows: bool,
}

impl<'a> Tiling<'a> {
    /// For one pass over all the pairs.
    pub fn for_pass(sides: &'a [Loaded], memory_bytes: u64, has_slices: bool) -> Self {
        let largest = Self::largest(sides, memory_bytes);
        let is_row_major = sides.iter().all(|side| side.codes().is_row_major());
        // Tiles in any other order would change the last bits of the norms, so such arrays stay whole if they can.
        if (has_slices || !is_row_major) && largest.is_whole() {
            return largest;
        }
        let best = if has_slices {
            WITH_SLICES
        } else if largest.is_in_order() {
            IN_CACHE
        } else {
            ACROSS_ORDERS
        };
        Self::of_pairs(sides, best.min(largest.extents.iter().product()), false)
    }

    pub fn largest(sides: &'a [Loaded], memory_bytes: u64) -> Self {
        let pairs = memory_bytes / Self::bytes_per_pair(sides);
        Self::of_pairs(sides, pairs.try_into().unwrap_or(usize::MAX), false)
    }

    /// Tiles of about the same size that do not cut the last axis.
    pub fn with_whole_rows(self, memory_bytes: u64) -> Result<Self> {
        let tiling = Self::of_pairs(self.sides, self.extents.iter().product(), true);
        ensure!(
            tiling.fitting(memory_bytes) > 0,
            "a row of logits does not fit in --memory"
        );
        Ok(tiling)
    }

    fn bytes_per_pair(sides: &[Loaded]) -> u64 {
        let of_side = |side: &Loaded| {
            let of_block: usize = side.array.factors().map(|each| width(each.dtype)).sum();
            let extents = side.block().unwrap_or_default().iter();
            let block_len = extents.fold(1usize, |len, &extent| len.saturating_mul(extent));
            (width(side.codes().dtype) + of_block.div_ceil(block_len)) as u64
        };
        sides.iter().map(of_side).sum()
    }

    /// Each side in turn doubles the innermost of its axes that is not yet whole.
    fn of_pairs(sides: &'a [Loaded], most: usize, has_whole_rows: bool) -> Self {
        let shape = sides[0].shape();
        if sides[0].codes().len() <= most {
            let extents = shape.into();
            return Self {
                sides,
                extents,
                has_whole_rows,
            };
        }
        let mut extents = vec![1; shape.len()];
        if has_whole_rows {
            extents[shape.len() - 1] = shape[shape.len() - 1];
        }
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
        Self {
            sides,
            extents,
            has_whole_rows,
        }
    }

    pub fn is_whole(&self) -> bool {
        self.extents == self.sides[0].shape()
    }

    /// Whether the tiles go through each side's codes from start to end.
    pub fn is_in_order(&self) -> bool {
        let order = || self.sides[0].codes().long_axes();
        let are_alike = (self.sides.iter()).all(|side| side.codes().long_axes().eq(order()));
        // Tiles in order end with their span, wherever that is in a row.
        self.is_whole() || (are_alike && !self.has_whole_rows)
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

    /// How many of its tiles fit in memory at once.
    pub fn fitting(&self, memory_bytes: u64) -> usize {
        let bytes =
            Self::bytes_per_pair(self.sides) * self.extents.iter().product::<usize>() as u64;
        (memory_bytes / bytes.max(1))
            .try_into()
            .unwrap_or(usize::MAX)
    }

    /// Runs of tiles that can be read at the same time. They cover each place once.
    pub fn spans(&self) -> impl Iterator<Item = Vec<Tile>> {
        let parts = self
            .sides
            .iter()
            .flat_map(|side| side.array.factors().chain([side.codes()]));
        let is_seekable = parts.into_iter().all(|part| part.store.is_seekable());
        let mut tiles: Box<dyn Iterator<Item = Tile>> = match self.is_in_order() {
            true => Box::new(self.tiles_in_order()),
            false => Box::new(self.tiles_across_orders()),
        };
        std::iter::from_fn(move || {
            let (mut span, mut pairs) = (Vec::new(), 0);
            while (pairs < SPAN || !is_seekable)
                && let Some(tile) = tiles.next()
            {
                pairs += len(&tile);
                span.push(tile);
            }
            (!span.is_empty()).then_some(span)
        })
    }

    /// Each is as large as it can be without leaving its span.
    fn tiles_in_order(&self) -> impl Iterator<Item = Tile> {
        let (codes, mut start) = (self.sides[0].codes(), 0usize);
        std::iter::from_fn(move || {
            let left = codes.len().min((start + 1).next_multiple_of(SPAN)) - start;
            let (mut tile, mut stride) = (vec![0..1; codes.shape.len()], 1);
            for axis in codes.long_axes().rev() {
                let at = start / stride % codes.shape[axis];
                let most = if len(&tile) == stride {
                    left / stride
                } else {
                    1
                };
                tile[axis] = at..self.range_from(axis, at).end.min(at + most);
                stride *= codes.shape[axis];
            }
            start += len(&tile);
            (left > 0).then_some(tile)
        })
    }

    fn tiles_across_orders(&self) -> impl Iterator<Item = Tile> {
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
