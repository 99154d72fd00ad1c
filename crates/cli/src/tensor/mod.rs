//! Arrays in files, and reading them a tile at a time.

mod cursor;
mod load;
pub mod number;
mod scaling;
mod tiles;

pub use cursor::visit;
pub use load::{Entry, load};
pub use scaling::{CODES, can_be_codes};
pub use tiles::{Tile, Tiling};

use crate::input::Store;
use anyhow::{Context, Result};
use scaling::Scaling;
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
    start: u64,
    pub dtype: DType,
    pub shape: Vec<usize>,
    /// The axes, from the outermost in the file.
    order: Vec<usize>,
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
        let bytes = if self.is_packed {
            self.len().div_ceil(2)
        } else {
            self.len() * number::width(self.dtype)
        };
        self.start + bytes as u64
    }

    pub fn make_column_major(&mut self) {
        self.order.reverse();
    }

    /// The axes whose place in the order matters, from the outermost.
    fn long_axes(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.order
            .iter()
            .copied()
            .filter(|&axis| self.shape[axis] != 1)
    }

    fn is_row_major(&self) -> bool {
        self.long_axes().is_sorted()
    }

    /// For a row-major tensor with as many elements.
    fn reshape(&mut self, shape: &[usize]) {
        (self.shape, self.order) = (shape.into(), (0..shape.len()).collect());
    }

    /// Keeps these axes, in this order. Any other has length 1.
    fn keep_axes(&mut self, axes: &[usize]) {
        self.shape = axes.iter().map(|&axis| self.shape[axis]).collect();
        self.order = self
            .order
            .iter()
            .filter_map(|old| axes.iter().position(|axis| axis == old))
            .collect();
    }
}

/// One side of a comparison.
#[derive(Clone)]
pub struct Values {
    pub codes: Tensor,
    scaling: Option<Scaling>,
}

impl Values {
    pub fn shape(&self) -> &[usize] {
        &self.codes.shape
    }

    pub fn type_name(&self) -> String {
        let dtype = self.codes.dtype;
        self.scaling
            .as_ref()
            .map_or(dtype.into(), |_| dtype.scaled())
            .to_string()
    }

    fn keep_axes(&mut self, axes: &[usize]) {
        self.codes.keep_axes(axes);
        if let Some(scaling) = &mut self.scaling {
            scaling.keep_axes(axes);
        }
    }
}

/// Gives the sides one axis, if they have more than the core takes. Says whether it did.
pub fn flatten_if_deep(sides: &mut [Values]) -> Result<bool> {
    const MOST_AXES: usize = 8;
    let is_deep = sides[0].shape().len() > MOST_AXES;
    for side in sides.iter_mut().filter(|_| is_deep) {
        anyhow::ensure!(
            side.codes.is_row_major() && side.scaling.is_none(),
            "with over {MOST_AXES} axes, a tensor must be in C order and without scales; try --squeeze"
        );
        side.codes.reshape(&[side.codes.len()]);
    }
    Ok(is_deep)
}
