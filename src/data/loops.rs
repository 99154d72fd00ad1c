//! Mapping row-major indices to places in a strided buffer.

use crate::outcome::MAX_RANK;

/// One level of a nest of loops: so many iterations, each this many places further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Loop {
    pub extent: usize,
    pub stride: isize,
}

impl Loop {
    pub const ONCE: Self = Self {
        extent: 1,
        stride: 1,
    };
}

/// The nest of loops that visits an array's elements in order. Axes that continue one another are
/// one loop, so the innermost is as long as it can be. One run of that loop is a *row*.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Loops {
    /// The place of index 0.
    pub origin: usize,
    /// Innermost first. Unused entries have extent 1.
    pub nest: [Loop; MAX_RANK],
}

impl Loops {
    /// `axes` come innermost first, and their extents must not overflow when multiplied.
    pub fn new(origin: usize, axes: impl Iterator<Item = Loop>) -> Self {
        let (mut nest, mut used) = ([Loop::ONCE; MAX_RANK], 0usize);
        for axis in axes.filter(|axis| axis.extent != 1) {
            match nest.get_mut(used.wrapping_sub(1)) {
                Some(inner)
                    if inner.stride.checked_mul(inner.extent as isize) == Some(axis.stride) =>
                {
                    inner.extent *= axis.extent;
                }
                _ => {
                    debug_assert!(used < MAX_RANK);
                    nest[used % MAX_RANK] = axis;
                    used += 1;
                }
            }
        }
        Self { origin, nest }
    }

    /// The place of an index, and the number of elements from there to the end of its row.
    #[inline]
    pub fn locate(&self, index: usize) -> (usize, usize) {
        let (mut place, mut rest, mut left_in_row) = (self.origin, index, None);
        for &Loop { extent, stride } in &self.nest {
            // The test spares a dense array the division.
            let outer = if rest < extent {
                0
            } else {
                rest.checked_div(extent).unwrap_or(0)
            };
            let coordinate = rest - outer * extent;
            place = place.wrapping_add_signed(coordinate as isize * stride);
            left_in_row.get_or_insert(extent - coordinate);
            rest = outer;
            if rest == 0 {
                break;
            }
        }
        (place, left_in_row.unwrap_or(0))
    }

    /// The lowest place of any index from `index` on, if every stride is positive. It is that of
    /// `index` itself, or of the next iteration of some loop.
    pub fn least_from(&self, index: usize) -> usize {
        let (mut least, mut period) = (self.locate(index).0, 1);
        for Loop { extent, .. } in self.nest.into_iter().take_while(|level| level.extent > 1) {
            if !(index / period + 1).is_multiple_of(extent) {
                least = least.min(self.locate((index / period + 1) * period).0);
            }
            period *= extent;
        }
        least
    }
}
