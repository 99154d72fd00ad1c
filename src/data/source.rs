//! One side of a comparison, as bytes.

use super::arrangement::dense;
use super::{Arrangement, Loops, Scales, Storage};
use crate::format::Format;
use crate::outcome::{Axes, Cover, Fault};
use core::ops::Range;

/// An array of codes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Source<'a> {
    bytes: &'a [u8],
    pub(crate) format: &'static Format,
    pub(crate) len: usize,
    /// `None` for a plain slice.
    arrangement: Option<&'a Arrangement>,
    pub(crate) shape: Option<&'a Axes>,
    /// Those of a scaled format.
    pub(crate) scales: Option<&'a Scales<'a>>,
}

impl<'a> Source<'a> {
    #[inline]
    pub(crate) fn flat(bytes: &'a [u8], format: &'static Format, len: usize) -> Self {
        Self {
            bytes,
            format,
            len,
            arrangement: None,
            shape: None,
            scales: None,
        }
    }

    #[inline]
    pub(crate) fn arranged(
        bytes: &'a [u8],
        format: &'static Format,
        arrangement: &'a Arrangement,
    ) -> Self {
        Self {
            arrangement: Some(arrangement),
            shape: Some(&arrangement.shape),
            ..Self::flat(bytes, format, arrangement.len)
        }
    }

    /// At most the first `len` elements in row-major order, without a shape.
    pub(crate) fn prefix(self, len: usize) -> Self {
        Self {
            len: self.len.min(len),
            shape: None,
            ..self
        }
    }

    /// All the codes, if they can be read where they lie.
    #[inline(always)]
    pub(crate) fn dense(&self) -> Option<&'a [u8]> {
        let (codes, count) = self.in_place(0);
        (count == self.len).then_some(codes)
    }

    #[inline]
    pub(crate) fn is_view(&self) -> bool {
        self.arrangement.is_some()
    }

    #[inline]
    pub(crate) fn cover(&self) -> Option<Cover> {
        self.arrangement.map(|view| view.cover)
    }

    /// The address of place 0, the nibbles to a place, and the loops over the elements.
    pub(super) fn geometry(&self) -> (usize, usize, Loops) {
        let (storage, loops) = match self.arrangement {
            Some(view) => (view.storage, view.loops),
            None => (Storage::Native, dense(0, self.len)),
        };
        let nibbles = match storage {
            Storage::Nibbles => 1,
            _ => 2 * self.format.width(),
        };
        (self.bytes.as_ptr().addr(), nibbles, loops)
    }

    /// Where the element at `index` lies.
    pub(super) fn place(&self, index: usize) -> usize {
        self.arrangement
            .map_or(index, |view| view.loops.locate(index).0)
    }

    /// The arrangement of `len` elements of this buffer, as `loops` visit them.
    pub(crate) fn visited_by(&self, loops: Loops, len: usize) -> Result<Arrangement, Fault> {
        let storage = self
            .arrangement
            .map_or(Storage::Native, |view| view.storage);
        Arrangement::derived(self.format, storage, loops, len)
    }

    /// The same buffer in another arrangement.
    pub(crate) fn with(&self, arrangement: &'a Arrangement) -> Self {
        Self::arranged(self.bytes, self.format, arrangement)
    }

    /// The same array, with some of its codes in a buffer of their own.
    pub(crate) fn staged(&self, band: &'a [u8], arrangement: &'a Arrangement) -> Self {
        Self {
            scales: self.scales,
            ..Self::arranged(band, self.format, arrangement)
        }
    }

    /// The same codes with scales. `format` is the scaled form of their own.
    #[inline]
    pub(crate) fn scaled(self, format: &'static Format, scales: &'a Scales<'a>) -> Self {
        Self {
            format,
            scales: Some(scales),
            ..self
        }
    }

    /// Each row that ends in `range` and is read in place.
    pub(crate) fn rows_in_place(&self, mut range: Range<usize>) -> impl Iterator<Item = &'a [u8]> {
        core::iter::from_fn(move || {
            let (codes, count) = self.in_place(range.start);
            let ends_inside = (1..=range.len()).contains(&count);
            range.start += count;
            ends_inside.then_some(codes)
        })
    }

    /// [`Arrangement::best_gathered`], unless the codes can be read in place.
    pub(crate) fn best_gathered(&self) -> Option<(usize, usize)> {
        let view = self.arrangement.filter(|view| view.in_place(0).1 == 0)?;
        Some(view.best_gathered(self.format.width()))
    }

    /// Whether both are views, with strides that differ.
    pub(crate) fn strides_differ(&self, other: &Self) -> bool {
        let both = self.arrangement.zip(other.arrangement);
        both.is_some_and(|(own, other)| own.loops.nest != other.loops.nest)
    }

    /// The codes from `start` on that can be read where they lie, and their number. There are none
    /// where the rows are too short to be worth it, and then [`gather`](Self::gather) has to do.
    #[inline(always)]
    pub(crate) fn in_place(&self, start: usize) -> (&'a [u8], usize) {
        let (place, count) = match self.arrangement {
            None => (start, self.len.saturating_sub(start)),
            Some(arrangement) if start < self.len => arrangement.in_place(start),
            Some(_) => (0, 0),
        };
        let width = self.format.width();
        window(self.bytes, place.saturating_mul(width), count * width)
            .map_or((&[], 0), |codes| (codes, count))
    }

    /// Copies the codes from `start` on into all of `out`, unpacked and in the host's byte order.
    pub(crate) fn gather(&self, start: usize, out: &mut [u8]) -> Result<(), Fault> {
        match self.arrangement {
            None => window(self.bytes, start * self.format.width(), out.len())
                .map(|codes| copy(out, codes)),
            Some(arrangement) => arrangement.gather(self.bytes, start, out),
        }
    }

    pub(crate) fn code(&self, index: usize) -> Result<u64, Fault> {
        let (mut bytes, width) = ([0; 8], self.format.width());
        self.gather(index, bytes.get_mut(..width).ok_or(Fault)?)?;
        read_code(&bytes, width, 0)
    }

    /// One side of a [`FullPair`](crate::rule::reference::FullPair): its code, and its scale or imaginary part.
    pub(crate) fn full_code(&self, index: usize) -> Result<[u64; 2], Fault> {
        if self.format.is_complex() {
            let (mut bytes, width) = ([0; 16], self.format.width());
            self.gather(index, bytes.get_mut(..width).ok_or(Fault)?)?;
            let part = |number| read_code(&bytes, width / 2, number);
            return Ok([part(0)?, part(1)?]);
        }
        let [zero_point, scale] = match self.format.is_scaled {
            true => self.scales.ok_or(Fault)?.at(index)?,
            false => [0; 2],
        };
        Ok([self.code(index)? | zero_point << 32, scale])
    }
}

/// `items[start..][..len]`, without a panic path.
#[inline]
pub(crate) fn window<T>(items: &[T], start: usize, len: usize) -> Result<&[T], Fault> {
    items.get(start..).ok_or(Fault)?.get(..len).ok_or(Fault)
}

/// Takes up to `len` positions from the start of `rest`.
#[inline]
pub(crate) fn take_front(rest: &mut Range<usize>, len: usize) -> Range<usize> {
    let front = rest.start..rest.start + rest.len().min(len);
    rest.start = front.end;
    front
}

/// Copies as many bytes as both slices have.
#[inline]
pub(crate) fn copy(to: &mut [u8], from: &[u8]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = *from;
    }
}

/// Code number `index` of unpacked codes in the host's byte order.
#[inline]
pub(crate) fn read_code(codes: &[u8], width: usize, index: usize) -> Result<u64, Fault> {
    Ok(match *window(codes, index * width, width)? {
        [a] => a.into(),
        [a, b] => u16::from_ne_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]).into(),
        ref bytes => u64::from_ne_bytes(*bytes.first_chunk().ok_or(Fault)?),
    })
}
