//! Where an array lies in a file, and in what form.

use super::{Store, number};
use anyhow::{Context, Result, ensure};
use ulpcmp::DType;

/// How much a file says of its shape. The side that says less takes the other's.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Shaping {
    Bytes,
    List,
    Rows,
    Stated,
}

/// Elements without gaps, in some order of the axes.
#[derive(Clone)]
pub struct Tensor {
    pub store: Store,
    pub start: u64,
    pub dtype: DType,
    pub shape: Vec<usize>,
    /// The axes, from the outermost in the file.
    pub order: Vec<usize>,
    pub shaping: Shaping,
    /// The file gives only the width, for which `dtype` stands in.
    pub is_opaque: bool,
    pub is_big_endian: bool,
    /// Two elements share a byte.
    pub is_packed: bool,
}

impl Tensor {
    /// In row-major order, and little-endian.
    pub fn new(store: Store, start: u64, dtype: DType, shape: Vec<usize>) -> Result<Self> {
        // With zeros counted as 1, no product of extents can overflow, nor the end of the data.
        let bytes = shape.iter().try_fold(16isize, |size, &extent| {
            size.checked_mul(extent.max(1).try_into().ok()?)
        });
        bytes
            .and_then(|bytes| start.checked_add_signed(bytes as i64))
            .context("its shape is too large")?;
        Ok(Self {
            store,
            start,
            dtype,
            order: (0..shape.len()).collect(),
            shape,
            shaping: Shaping::Stated,
            is_opaque: false,
            is_big_endian: false,
            is_packed: dtype.bits() == 4,
        })
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// The place in the store that follows the last element.
    pub fn end(&self) -> u64 {
        let bytes = match self.is_packed {
            true => self.len().div_ceil(2),
            false => self.len() * number::width(self.dtype),
        };
        self.start + bytes as u64
    }

    /// The axes whose place in the order matters, from the outermost.
    pub fn long_axes(&self) -> impl DoubleEndedIterator<Item = usize> {
        let axes = self.order.iter().copied();
        axes.filter(|&axis| self.shape[axis] != 1)
    }

    pub fn is_row_major(&self) -> bool {
        self.long_axes().is_sorted()
    }

    /// For a row-major tensor with as many elements.
    pub fn reshape(&mut self, shape: &[usize]) {
        (self.shape, self.order) = (shape.into(), (0..shape.len()).collect());
    }

    /// Keeps these axes, in this order. Any other has length 1.
    pub fn with_axes(&self, axes: &[usize]) -> Self {
        let new_place = |old| axes.iter().position(|axis| axis == old);
        Self {
            shape: axes.iter().map(|&axis| self.shape[axis]).collect(),
            order: self.order.iter().filter_map(new_place).collect(),
            ..self.clone()
        }
    }

    /// Takes bytes of no stated type as `dtype`, and integers too where that is how such a type gets saved.
    /// Says whether the tensor then has that type.
    pub fn retype(&mut self, dtype: DType) -> bool {
        let is_narrow = dtype.bits() == 4 || (dtype.bits() < 32 && number::range(dtype).is_none());
        let holds_bits = self.is_opaque
            || (is_narrow && number::range(self.dtype).is_some() && self.dtype != DType::Bool);
        let has_words = matches!(
            (self.dtype, dtype),
            (DType::I32 | DType::U32, DType::I4 | DType::U4)
        );
        let fits = number::width(dtype) == number::width(self.dtype) && self.dtype.bits() >= 8;
        if holds_bits && (fits || has_words && !self.is_big_endian && !self.is_opaque) {
            // ml_dtypes gives each 4-bit value a byte, and all others pack them, lowest first.
            if dtype.bits() == 4 && !self.is_opaque {
                let rank = self.shape.len();
                if rank == 0 || !self.is_row_major() {
                    return false;
                }
                self.shape[rank - 1] *= 2 * number::width(self.dtype);
                (self.order, self.is_packed) = ((0..rank).collect(), true);
            }
            (self.dtype, self.is_opaque) = (dtype, false);
        }
        self.dtype == dtype
    }

    /// `flag` is the one that would give the type.
    pub fn require_type(self, flag: &str) -> Result<Self> {
        let (path, width) = (&self.store.path, number::width(self.dtype));
        let example = if width == 2 { "bf16" } else { "e4m3" };
        ensure!(
            !self.is_opaque,
            "{path:?} does not say what type its V{width} values have: give it, as in {flag} {example}"
        );
        Ok(self)
    }
}
