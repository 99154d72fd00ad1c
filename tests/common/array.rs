//! Laying codes out in memory by plain index arithmetic, and handing that memory to the crate.

use super::format::{Described, Format};
use ulpcmp::{DType, Error, Input, View};

/// The default is a plain slice.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub shape: Option<Vec<usize>>,
    /// Needs a shape.
    pub strides: Option<Vec<isize>>,
    /// Bytes: by default little-endian, with 4-bit codes packed. Needs a shape.
    pub as_bytes: bool,
    /// Needs `as_bytes`.
    pub big_endian: bool,
    /// A byte for each 4-bit code, with noise in its high nibble. Needs `as_bytes`.
    pub unpacked: bool,
    /// The place of the first element, which the crate calls the offset. Needs `as_bytes`.
    pub origin: Option<usize>,
    /// The distance from the start of the allocation: in bytes if `as_bytes`, or else in elements.
    pub offset: usize,
}

impl Layout {
    /// Where each of `len` elements lies, in row-major order.
    pub fn positions(&self, len: usize) -> Vec<usize> {
        let (Some(shape), Some(strides)) = (&self.shape, &self.strides) else {
            return (self.origin.unwrap_or(0)..).take(len).collect();
        };
        let origin = self.origin.unwrap_or(self.reach_back());
        let position = |index| {
            let axes = coordinates(shape, index).into_iter().zip(strides);
            let distance = axes.map(|(at, stride)| at as isize * stride).sum();
            origin.strict_add_signed(distance)
        };
        (0..len).map(position).collect()
    }

    /// How many places negative strides put before the first element.
    pub fn reach_back(&self) -> usize {
        let axes = (self.shape.iter().flatten()).zip(self.strides.iter().flatten());
        axes.filter(|(_, stride)| **stride < 0)
            .map(|(extent, stride)| {
                extent
                    .saturating_sub(1)
                    .saturating_mul(stride.unsigned_abs())
            })
            .fold(0, usize::saturating_add)
    }

    /// Whether two codes share each byte.
    pub fn packs(&self, format: &Format) -> bool {
        self.as_bytes && !self.unpacked && format.bits == 4
    }

    fn is_big_endian(&self) -> bool {
        match self.as_bytes {
            true => self.big_endian,
            false => cfg!(target_endian = "big"),
        }
    }

    /// The same in the crate's terms. Elements of a slice are bytes too: native, and not packed.
    pub fn of_bytes<'a>(&'a self, shape: &'a [usize]) -> ulpcmp::Layout<'a> {
        let mut layout = ulpcmp::Layout::new(shape);
        if let Some(strides) = &self.strides {
            layout = layout.strides(strides);
        }
        if let Some(origin) = self.origin {
            layout = layout.offset(origin);
        }
        if self.is_big_endian() {
            layout = layout.big_endian();
        }
        if self.unpacked || !self.as_bytes {
            layout = layout.unpacked();
        }
        layout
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
        let bytes = match layout.packs(format) {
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
        if self.layout.packs(self.format) {
            let (byte, shift) = (&mut memory[position / 2], position % 2 * 4);
            *byte = *byte & !(15 << shift) | (code as u8) << shift;
            return;
        }
        let slot = &mut memory[position * width..][..width];
        // Bits that must not matter vary with the place, which differs between two arrays.
        let noise = (position + self.start) as u64 * 37;
        let stored = match self.format.bits {
            1 => code * (1 + noise % 255),
            4 if self.layout.unpacked => code | noise << 4,
            _ => code,
        };
        slot.copy_from_slice(&stored.to_le_bytes()[..width]);
        if self.layout.is_big_endian() {
            slot.reverse();
        }
    }

    /// Changes one element of an array without strides.
    pub fn set(&mut self, index: usize, code: u64) {
        assert!(self.layout.strides.is_none());
        self.codes[index] = code;
        self.write(self.layout.origin.unwrap_or(0) + index, code);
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
        let layout = self.layout;
        match (&layout.strides, layout.as_bytes) {
            _ if layout.big_endian || layout.unpacked || layout.origin.is_some() => {
                View::from_bytes(self.bytes, layout.of_bytes(shape))
            }
            (None, false) => View::new(self.elements(), shape),
            (None, true) => View::from_le_bytes(self.bytes, shape),
            (Some(strides), false) => View::strided(self.elements(), shape, strides),
            (Some(strides), true) => View::strided_le_bytes(self.bytes, shape, strides),
        }
        .map(Typed::View)
    }

    /// With its type as a value. A slice takes the shape of its `partner`, as a typed one does.
    pub fn at_run_time(self, partner: Option<&[usize]>) -> Result<ulpcmp::Operand<'a>, Error> {
        let flat = [self.bytes.len() / self.format.width()];
        let shape = self.layout.shape.as_deref().or(partner).unwrap_or(&flat);
        let dtype: DType = self.format.name.parse().unwrap();
        ulpcmp::Operand::new(dtype, self.bytes, self.layout.of_bytes(shape))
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
