//! Laying codes out in memory by plain index arithmetic, and handing that memory to the crate.

use super::format::{Described, Format};
use ulpcmp::{Error, Input, View};

/// The default is a plain slice.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub shape: Option<Vec<usize>>,
    /// Needs a shape.
    pub strides: Option<Vec<isize>>,
    /// Little-endian bytes, with 4-bit codes packed. Needs a shape.
    pub as_bytes: bool,
    /// The distance from the start of the allocation: in bytes if `as_bytes`, or else in elements.
    pub offset: usize,
}

impl Layout {
    /// Where each of `len` elements lies, in row-major order.
    pub fn positions(&self, len: usize) -> Vec<usize> {
        let (Some(shape), Some(strides)) = (&self.shape, &self.strides) else {
            return (0..len).collect();
        };
        let position = |index| {
            let axes = coordinates(shape, index)
                .into_iter()
                .zip(shape)
                .zip(strides);
            axes.map(|((at, extent), stride)| match stride {
                0.. => at * stride.unsigned_abs(),
                _ => (extent - 1 - at) * stride.unsigned_abs(),
            })
            .sum()
        };
        (0..len).map(position).collect()
    }
}

pub fn coordinates(shape: &[usize], mut index: usize) -> Vec<usize> {
    let mut coordinates = shape.to_vec();
    for at in coordinates.iter_mut().rev() {
        (*at, index) = (index % *at, index / *at);
    }
    coordinates
}

#[derive(Clone)]
pub struct Array {
    pub format: &'static Format,
    /// In row-major order.
    pub codes: Vec<u64>,
    pub layout: Layout,
    /// It ends with the last element, so that a sanitizer sees a read beyond it.
    memory: Vec<u8>,
    start: usize,
}

impl Array {
    pub fn flat(format: &'static Format, codes: &[u64]) -> Self {
        Self::new(format, codes, Layout::default())
    }

    /// Where elements share a place, the last one's code stands for them all.
    pub fn new(format: &'static Format, codes: &[u64], layout: Layout) -> Self {
        let positions = layout.positions(codes.len());
        let span = positions.iter().max().map_or(0, |last| last + 1);
        // Padding is a NaN wherever all ones is.
        let mut slots = vec![format.all_ones(); span];
        for (&position, &code) in positions.iter().zip(codes) {
            slots[position] = code;
        }
        let start = layout.offset * if layout.as_bytes { 1 } else { format.width() };
        let bytes = match layout.as_bytes && format.bits == 4 {
            true => span.div_ceil(2),
            false => span * format.width(),
        };
        let mut array = Self {
            format,
            codes: positions.iter().map(|&position| slots[position]).collect(),
            layout,
            memory: vec![0xff; start + bytes],
            start,
        };
        for (position, &code) in slots.iter().enumerate() {
            array.write(position, code);
        }
        array
    }

    fn write(&mut self, position: usize, code: u64) {
        let (width, memory) = (self.format.width(), &mut self.memory[self.start..]);
        if self.layout.as_bytes && self.format.bits == 4 {
            let (byte, shift) = (&mut memory[position / 2], position % 2 * 4);
            *byte = *byte & !(15 << shift) | (code as u8) << shift;
            return;
        }
        let slot = &mut memory[position * width..][..width];
        slot.copy_from_slice(&code.to_le_bytes()[..width]);
        if cfg!(target_endian = "big") && !self.layout.as_bytes {
            slot.reverse();
        }
    }

    /// Changes one element of an array without strides.
    pub fn set(&mut self, index: usize, code: u64) {
        assert!(self.layout.strides.is_none());
        self.codes[index] = code;
        self.write(index, code);
    }

    pub fn operand(&self) -> Operand<'_> {
        Operand {
            format: self.format,
            bytes: &self.memory[self.start..],
            layout: &self.layout,
        }
    }
}

/// An array in memory, without its type.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub format: &'static Format,
    pub bytes: &'a [u8],
    pub layout: &'a Layout,
}

#[allow(
    clippy::large_enum_variant,
    reason = "it lives on the stack for one call"
)]
pub enum Typed<'a, T> {
    Slice(&'a [T]),
    View(View<'a, T>),
}

impl<'a> Operand<'a> {
    #[inline(never)]
    pub fn typed<T: Described>(self) -> Result<Typed<'a, T>, Error> {
        let Some(shape) = &self.layout.shape else {
            return Ok(Typed::Slice(self.elements()));
        };
        match (&self.layout.strides, self.layout.as_bytes) {
            (None, false) => View::new(self.elements(), shape),
            (None, true) => View::from_le_bytes(self.bytes, shape),
            (Some(strides), false) => View::strided(self.elements(), shape, strides),
            (Some(strides), true) => View::strided_le_bytes(self.bytes, shape, strides),
        }
        .map(Typed::View)
    }

    #[allow(unsafe_code)]
    fn elements<T: Described>(self) -> &'a [T] {
        assert_eq!(self.format.name, T::DESCRIPTION.name);
        // SAFETY: every element type is a plain number, for which any bits are valid.
        let (_, elements, _) = unsafe { self.bytes.align_to() };
        assert_eq!(size_of_val(elements), self.bytes.len(), "misaligned");
        elements
    }
}

impl<T: Described> Typed<'_, T> {
    pub fn input(&self) -> &dyn Input<T> {
        match self {
            Self::Slice(slice) => slice,
            Self::View(view) => view,
        }
    }
}
