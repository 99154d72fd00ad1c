//! One side of a comparison, as bytes.

use super::{Axes, Layout};

/// An array of codes, each `width` bytes when unpacked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Source<'a> {
    bytes: &'a [u8],
    pub(crate) width: usize,
    pub(crate) len: usize,
    /// `None` for a plain slice.
    layout: Option<&'a Layout>,
}

impl<'a> Source<'a> {
    #[inline]
    pub(crate) fn flat(bytes: &'a [u8], width: usize, len: usize) -> Self {
        Self {
            bytes,
            width,
            len,
            layout: None,
        }
    }

    #[inline]
    pub(crate) fn arranged(bytes: &'a [u8], layout: &'a Layout) -> Self {
        Self {
            bytes,
            width: layout.width,
            len: layout.len,
            layout: Some(layout),
        }
    }

    #[inline]
    pub(crate) fn shape(&self) -> Option<&'a Axes> {
        self.layout.map(|layout| &layout.shape)
    }

    /// All the codes, if this is a plain slice.
    #[inline]
    pub(crate) fn as_slice(&self) -> Option<&'a [u8]> {
        self.layout.is_none().then_some(self.bytes)
    }

    /// Whether both are views, with strides that differ.
    pub(crate) fn strides_differ(&self, other: &Self) -> bool {
        self.layout
            .zip(other.layout)
            .is_some_and(|(own, other)| !own.has_strides_of(other))
    }

    /// The codes from `start` on that can be read in place, and their number.
    /// There are none where the layout's rows are too short to be worth it.
    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    pub(crate) fn in_place(&self, start: usize) -> (&'a [u8], usize) {
        let (position, count) = match self.layout {
            None => (start, self.len - start),
            Some(layout) => layout.in_place(start),
        };
        (
            window(self.bytes, position * self.width, count * self.width),
            count,
        )
    }

    /// Copies the codes from `start` on into all of `out`, unpacked and in the host's byte order.
    pub(crate) fn gather(&self, start: usize, out: &mut [u8]) {
        match self.layout {
            None => copy(out, self.in_place(start).0),
            Some(layout) => layout.gather(self.bytes, start, out),
        }
    }

    pub(crate) fn code(&self, index: usize) -> u64 {
        let mut bytes = [0; 8];
        self.gather(index, bytes.get_mut(..self.width).unwrap_or_default());
        read_code(&bytes, self.width, 0)
    }
}

/// `items[start..][..len]`, for ranges that were validated earlier. It links no panic path.
#[inline]
pub(crate) fn window<T>(items: &[T], start: usize, len: usize) -> &[T] {
    let part = items.get(start..).and_then(|rest| rest.get(..len));
    debug_assert!(part.is_some(), "{start} + {len} is beyond {}", items.len());
    part.unwrap_or_default()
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
pub(crate) fn read_code(codes: &[u8], width: usize, index: usize) -> u64 {
    match *window(codes, index * width, width) {
        [a] => a.into(),
        [a, b] => u16::from_ne_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]).into(),
        ref bytes => bytes.first_chunk().copied().map_or(0, u64::from_ne_bytes),
    }
}
