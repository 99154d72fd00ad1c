//! Mapping row-major indices to places in a strided buffer.

use super::{Axes, MAX_RANK, copy, window};
use crate::error::Error;
use crate::tuning::LEAST_ROW_IN_PLACE;

/// How a buffer holds its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    /// As a slice of the element type does.
    Native,
    /// With each element's bytes reversed.
    Swapped,
    /// Two to a byte, low nibble first.
    Nibbles,
}

/// A validated shape with strides: every index maps to an element inside the buffer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub shape: Axes,
    pub len: usize,
    pub width: usize,
    storage: Storage,
    /// The position of index 0.
    origin: usize,
    /// Extents and strides, innermost first, with axes that continue one another joined.
    /// Unused entries have extent 1.
    walk: [(usize, isize); MAX_RANK],
    /// A pointer, so that a program without views links no gathering code.
    gather: fn(&Self, &[u8], usize, &mut [u8]),
}

impl Layout {
    /// Row-major without gaps, if there are no `strides`. The buffer holds `capacity` elements.
    pub fn new(
        shape: &[usize],
        strides: Option<&[isize]>,
        storage: Storage,
        width: usize,
        capacity: usize,
    ) -> Result<Self, Error> {
        let shape = Axes::new(shape)?;
        let len = shape.element_count()?;
        let gather = match width {
            1 => gather::<1>,
            2 => gather::<2>,
            4 => gather::<4>,
            _ => gather::<8>,
        };
        let mut layout = Self {
            shape,
            len,
            width,
            storage,
            origin: 0,
            walk: [(1, 1); MAX_RANK],
            gather,
        };
        let mut span = len;
        layout.walk[0].0 = len;
        if let Some(strides) = strides {
            Error::require_len("strides", shape.as_slice().len(), strides.len())?;
            if len > 0 {
                span = layout.follow(strides)?;
            }
        }
        if span > capacity {
            return Err(Error::OutOfBounds {
                required: span,
                found: capacity,
            });
        }
        Ok(layout)
    }

    /// Sets the walk and the origin, and returns the number of elements spanned.
    fn follow(&mut self, strides: &[isize]) -> Result<usize, Error> {
        let (mut span, mut used) = (1usize, 0usize);
        for (axis, (&extent, &stride)) in
            self.shape.as_slice().iter().zip(strides).enumerate().rev()
        {
            let reach = (extent - 1).saturating_mul(stride.unsigned_abs());
            span = span.saturating_add(reach);
            if span > isize::MAX as usize {
                return Err(Error::ShapeOverflow { axis });
            }
            if stride < 0 {
                self.origin += reach;
            }
            if extent == 1 {
                continue;
            }
            match self.walk.get_mut(used.wrapping_sub(1)) {
                Some(inner) if inner.1.checked_mul(inner.0 as isize) == Some(stride) => {
                    inner.0 *= extent
                }
                _ => {
                    self.walk
                        .get_mut(used)
                        .into_iter()
                        .for_each(|slot| *slot = (extent, stride));
                    used += 1;
                }
            }
        }
        Ok(span)
    }

    /// Whether two layouts of one shape put every element at the same position.
    pub fn has_strides_of(&self, other: &Self) -> bool {
        self.walk == other.walk
    }

    /// The position of an index, and the number of elements from there to the end of its row.
    #[inline]
    fn locate(&self, index: usize) -> (usize, usize) {
        let (mut position, mut rest, mut left_in_row) = (self.origin, index, None);
        for &(extent, stride) in &self.walk {
            let outer = if rest < extent {
                0
            } else {
                rest.checked_div(extent).unwrap_or(0)
            };
            let coordinate = rest - outer * extent;
            position = position.wrapping_add_signed(coordinate as isize * stride);
            left_in_row.get_or_insert(extent - coordinate);
            rest = outer;
            if rest == 0 {
                break;
            }
        }
        (position, left_in_row.unwrap_or(0))
    }

    /// The position and number of the elements from `start` on that can be read in place.
    #[inline]
    pub fn in_place(&self, start: usize) -> (usize, usize) {
        let (row_len, stride) = self.walk[0];
        let worthwhile = row_len >= LEAST_ROW_IN_PLACE.min(self.len);
        if self.storage == Storage::Native && stride == 1 && worthwhile {
            self.locate(start)
        } else {
            (0, 0)
        }
    }

    pub fn gather(&self, bytes: &[u8], start: usize, out: &mut [u8]) {
        (self.gather)(self, bytes, start, out);
    }
}

fn gather<const WIDTH: usize>(layout: &Layout, bytes: &[u8], mut index: usize, out: &mut [u8]) {
    let mut out = out.as_chunks_mut::<WIDTH>().0;
    let stride = layout.walk[0].1;
    while !out.is_empty() {
        let (position, left_in_row) = layout.locate(index);
        let Some((row, rest)) = out.split_at_mut_checked(left_in_row.min(out.len())) else {
            return;
        };
        match layout.storage {
            Storage::Nibbles if WIDTH == 1 => {
                gather_nibbles(bytes, position, stride, row.as_flattened_mut())
            }
            _ => gather_row(bytes.as_chunks().0, position, stride, row),
        }
        if layout.storage == Storage::Swapped {
            row.iter_mut().for_each(|code| code.reverse());
        }
        index += row.len();
        out = rest;
    }
}

fn gather_row<const WIDTH: usize>(
    codes: &[[u8; WIDTH]],
    mut position: usize,
    stride: isize,
    row: &mut [[u8; WIDTH]],
) {
    let code_at = |position: usize| {
        window(codes, position, 1)
            .first()
            .copied()
            .unwrap_or([0; WIDTH])
    };
    match stride {
        0 => row.fill(code_at(position)),
        1 => {
            let from = window(codes, position, row.len());
            copy(row.as_flattened_mut(), from.as_flattened());
        }
        _ => {
            for code in row {
                *code = code_at(position);
                position = position.wrapping_add_signed(stride);
            }
        }
    }
}

fn gather_nibbles(bytes: &[u8], mut position: usize, stride: isize, mut row: &mut [u8]) {
    let nibble_at = |position: usize| {
        window(bytes, position / 2, 1)
            .first()
            .map_or(0, |byte| byte >> (position % 2 * 4) & 15)
    };
    if stride == 1 {
        if position % 2 == 1
            && let Some(first) = row.split_off_first_mut()
        {
            *first = nibble_at(position);
            position += 1;
        }
        let (twos, rest) = row.as_chunks_mut();
        let whole = twos.len();
        for (two, &byte) in twos.iter_mut().zip(window(bytes, position / 2, whole)) {
            *two = [byte & 15, byte >> 4];
        }
        (row, position) = (rest, position + 2 * whole);
    }
    for code in row {
        *code = nibble_at(position);
        position = position.wrapping_add_signed(stride);
    }
}
