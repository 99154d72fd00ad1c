//! Choosing an order for two views that suits the memory of both.
//!
//! Where both sides have their neighbours along the same axis, that is the order of memory. Where they
//! differ, those two axes become the inner loops, in strips that are narrow enough for a band to hold
//! many rows. Then each side has whole cache lines read at once.

use super::{Loop, Loops, Source};
use crate::outcome::{Axes, MAX_RANK};
use crate::tuning::{BAND, STRIP};

/// An axis, or several that continue one another.
#[derive(Clone, Copy)]
struct JointAxis {
    extent: usize,
    /// Of the row-major index, and of the places on the expected and the actual side.
    strides: [isize; 3],
}

impl JointAxis {
    const ONCE: Self = Self {
        extent: 1,
        strides: [0; 3],
    };

    /// The strides of an axis that would continue this one.
    fn next_strides(&self) -> [Option<isize>; 3] {
        (self.strides).map(|stride| stride.checked_mul(self.extent as isize))
    }

    /// How far apart neighbours are on a side. One that only repeats is no reason to walk that way.
    fn gap(&self, side: usize) -> usize {
        self.strides[side].unsigned_abs().wrapping_sub(1)
    }
}

/// Some pairs of an array in another order.
pub(crate) struct Part {
    pub len: usize,
    /// From a position to the row-major index, and to the places on the expected and the actual side.
    pub loops: [Loops; 3],
}

/// The parts that cover two sides of a `shape` without an empty axis, unless row-major order suits them.
pub(crate) fn rearrange(
    shape: &Axes,
    expected: &Source,
    actual: &Source,
) -> Option<impl Iterator<Item = Part> + use<>> {
    let places = |index| [index, expected.place(index), actual.place(index)];
    let origins = places(0);
    let (mut nest, mut rank, mut index) = ([JointAxis::ONCE; MAX_RANK + 1], 0, 1);
    for &extent in shape.as_slice().iter().rev().filter(|&&extent| extent > 1) {
        let next = places(index);
        let strides = core::array::from_fn(|side| next[side].wrapping_sub(origins[side]) as isize);
        match nest[..rank].last_mut() {
            Some(inner) if inner.next_strides() == strides.map(Some) => inner.extent *= extent,
            _ => (nest[rank], rank) = (JointAxis { extent, strides }, rank + 1),
        }
        index *= extent;
    }
    let nearest = |side| (0..rank).min_by_key(|&axis| nest[axis].gap(side));
    let (mut inner, mut outer) = (nearest(1)?, nearest(2)?);
    // Rows are better long, and else along the later axis.
    if (nest[outer].extent.min(STRIP), inner) > (nest[inner].extent.min(STRIP), outer) {
        (inner, outer) = (outer, inner);
    }
    let firsts = [inner, outer].map(|axis| nest[axis].strides[0]);
    nest[..rank].sort_unstable_by_key(|axis| {
        let [index, ..] = axis.strides;
        (index != firsts[0], index != firsts[1], axis.gap(2), index)
    });

    let row = nest[0];
    // A strip of few rows is wider, so that it still fills a band.
    let strip = STRIP * (BAND / STRIP / nest[1].extent).max(1);
    let width = if inner != outer && rank < MAX_RANK && row.extent >= 2 * strip {
        strip
    } else {
        row.extent
    };
    if width == row.extent && nest[..rank].is_sorted_by_key(|axis| axis.strides[0]) {
        return None;
    }
    nest[2..].rotate_right(1);
    // `count` strips of `extent` columns each, from column `first` on.
    let strips = move |(first, extent, count): (usize, usize, usize)| {
        let mut nest = nest;
        nest[0].extent = extent;
        nest[2].extent = count;
        nest[2].strides = (row.strides).map(|stride| stride.wrapping_mul(extent as isize));
        let loops = core::array::from_fn(|side| {
            let skipped = row.strides[side].wrapping_mul(first as isize);
            let axes = nest.iter().map(|axis| Loop {
                extent: axis.extent,
                stride: axis.strides[side],
            });
            Loops::new(origins[side].wrapping_add_signed(skipped), axes)
        });
        let len = nest.iter().map(|axis| axis.extent).product();
        Part { len, loops }
    };
    let left_over = row.extent % width;
    let parts = [
        (0, width, row.extent / width),
        (row.extent - left_over, left_over, 1),
    ];
    let parts = parts.into_iter().filter(|&(_, extent, _)| extent > 0);
    Some(parts.map(strips))
}
