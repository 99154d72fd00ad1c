//! A layout that has been checked against its buffer.

use super::gather::{Gather, gather_of_width};
use super::{Layout, Loop, Loops};
use crate::format::{DType, Format};
use crate::outcome::{Axes, Cover, Error, Fault, Region};
use crate::tuning::{COLUMN_BYTES, LEAST_FAR_PITCH, LEAST_ROW_IN_PLACE};
use core::ops::Range;

/// How a buffer holds its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    /// As a slice of the element type does.
    Native,
    /// With each element's bytes reversed.
    Swapped,
    /// With the bytes of each part of a complex value reversed.
    SwappedParts,
    /// Two to a byte, low nibble first.
    Nibbles,
    /// In the low nibble of a byte, with anything in the high one.
    LowNibble,
    /// As a byte that is anything but zero for `true`.
    Truth,
}

impl Storage {
    /// The storage of elements that come as bytes.
    #[inline]
    pub fn of_bytes(format: &Format, layout: &Layout) -> Self {
        let is_swapped = layout.is_big_endian != cfg!(target_endian = "big");
        match format.bits {
            4 if layout.is_unpacked => Self::LowNibble,
            4 => Self::Nibbles,
            8 if format.dtype == DType::Bool => Self::Truth,
            _ if is_swapped && format.is_complex() => Self::SwappedParts,
            16.. if is_swapped => Self::Swapped,
            _ => Self::Native,
        }
    }
}

/// A shape with strides, in which every index maps to an element inside the buffer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arrangement {
    pub shape: Axes,
    pub len: usize,
    pub storage: Storage,
    pub loops: Loops,
    /// A pointer, so that a program without views links no gathering code.
    gather: Gather,
    /// A pointer too, so that it links no code for the box around the failures.
    pub cover: Cover,
}

impl Arrangement {
    /// Checks `layout` against a buffer of `size` bytes.
    pub fn new(
        format: &Format,
        storage: Storage,
        layout: &Layout,
        size: usize,
    ) -> Result<Self, Error> {
        let shape = Axes::new(layout.shape)?;
        let len = shape.element_count()?;
        if let Some(strides) = layout.strides {
            Error::require_len("strides", layout.shape.len(), strides.len())?;
        }
        let (loops, span) = match layout.strides {
            _ if len == 0 => (dense(0, 0), 0),
            Some(strides) => strided(layout, strides)?,
            None => {
                let offset = layout.offset.unwrap_or(0);
                (dense(offset, len), offset.saturating_add(len))
            }
        };
        let capacity = match storage {
            Storage::Nibbles => size.saturating_mul(2),
            _ => size.checked_div(format.width()).ok_or(Fault)?,
        };
        if span > capacity {
            return Err(Error::OutOfBounds {
                required: span,
                found: capacity,
            });
        }
        let unshaped = Self::derived(format, storage, loops, len)?;
        Ok(Self { shape, ..unshaped })
    }

    /// As [`new`](Self::new), for elements that come as bytes.
    pub fn of_bytes(format: &Format, layout: &Layout, size: usize) -> Result<Self, Error> {
        let arrangement = Self::new(format, Storage::of_bytes(format, layout), layout, size)?;
        if layout.strides.is_none() && layout.offset.is_none() {
            let required = match arrangement.storage {
                Storage::Nibbles => arrangement.len.div_ceil(2),
                _ => arrangement.len * format.width(),
            };
            Error::require_len("bytes for this shape", required, size)?;
        }
        Ok(arrangement)
    }

    /// An unchecked one that this crate has worked out, without a shape. A bug shows as a fault when it is read.
    pub fn derived(
        format: &Format,
        storage: Storage,
        loops: Loops,
        len: usize,
    ) -> Result<Self, Fault> {
        let gather = gather_of_width(format.width())?;
        Ok(Self {
            shape: Axes::default(),
            len,
            storage,
            loops,
            gather,
            cover: Region::cover,
        })
    }

    /// That of a buffer which holds only the elements in `range`, densely.
    pub fn of_band(format: &Format, range: &Range<usize>) -> Result<Self, Fault> {
        let loops = dense(range.start.wrapping_neg(), range.end);
        Self::derived(format, Storage::Native, loops, range.end)
    }

    /// Whether the elements of a column are neighbours in memory, and those of a row are not.
    pub(super) fn is_transposed(&self) -> bool {
        let [row, column, ..] = self.loops.nest;
        column.extent > 1
            && column.stride == 1
            && row.stride.unsigned_abs() > 1
            && self.storage != Storage::Nibbles
    }

    /// The length of a row, and the number of rows that are best gathered together, for codes of `width` bytes.
    pub(super) fn best_gathered(&self, width: usize) -> (usize, usize) {
        let [row, column, ..] = self.loops.nest;
        let is_far = row.stride.unsigned_abs() * width >= LEAST_FAR_PITCH;
        let most_rows = COLUMN_BYTES[usize::from(is_far)] / width.max(1);
        match self.is_transposed() {
            true => (row.extent, column.extent.min(most_rows)),
            false => (1, 1),
        }
    }

    /// The place and number of the elements from `start` on that can be read where they lie.
    #[inline]
    pub fn in_place(&self, start: usize) -> (usize, usize) {
        let Loop { extent, stride } = self.loops.nest[0];
        let is_worthwhile = extent >= LEAST_ROW_IN_PLACE.min(self.len);
        if self.storage == Storage::Native && stride == 1 && is_worthwhile {
            self.loops.locate(start)
        } else {
            (0, 0)
        }
    }

    pub fn gather(&self, bytes: &[u8], start: usize, out: &mut [u8]) -> Result<(), Fault> {
        (self.gather)(self, bytes, start, out)
    }
}

pub(super) fn dense(origin: usize, extent: usize) -> Loops {
    Loops::new(origin, [Loop { extent, stride: 1 }].into_iter())
}

/// The loops of a layout that is not empty, and the number of elements that its buffer must have.
fn strided(layout: &Layout, strides: &[isize]) -> Result<(Loops, usize), Error> {
    let axes =
        core::iter::zip(layout.shape, strides).map(|(&extent, &stride)| Loop { extent, stride });
    // How far the view reaches before its first element, and from its lowest place to its highest.
    let (mut before, mut span) = (0, 1usize);
    for (axis, Loop { extent, stride }) in axes.clone().enumerate().rev() {
        let reach = (extent - 1).saturating_mul(stride.unsigned_abs());
        span = span.saturating_add(reach);
        if span > isize::MAX as usize {
            return Err(Error::ShapeOverflow { axis });
        }
        if stride < 0 {
            before += reach;
        }
    }
    let origin = layout.offset.unwrap_or(before);
    let lowest = origin.checked_sub(before).ok_or(Error::OffsetTooSmall {
        required: before,
        found: origin,
    })?;
    Ok((Loops::new(origin, axes.rev()), lowest.saturating_add(span)))
}
