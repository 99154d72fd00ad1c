//! The values of a side, with their scales, and reading them a tile at a time.

mod cursor;
mod load;
mod scaling;
mod tiles;

pub use cursor::{glance, in_one_tile, stream, visit_all};
pub use load::{Entry, are_whole, load};
pub use scaling::{CODES, can_be_codes};
pub use tiles::{Tile, Tiling};

use crate::input::Tensor;
use anyhow::{Result, ensure};
use ulpcmp_host::{Array, MOST_AXES};

/// One side of a comparison.
#[derive(Clone)]
pub struct Loaded {
    /// Scales and zero points have the rank of the codes.
    array: Array<Tensor>,
    /// Integers or bools without scales. Text may hold them as f64.
    pub is_whole: bool,
    /// What was passed over in reading it.
    pub note: Option<String>,
}

impl Loaded {
    pub fn codes(&self) -> &Tensor {
        &self.array.elements
    }

    pub fn shape(&self) -> &[usize] {
        &self.codes().shape
    }

    /// The codes that a scale covers along each axis.
    fn block(&self) -> Option<&[usize]> {
        Some(&self.array.scaling.as_ref()?.block)
    }

    pub fn type_name(&self) -> String {
        match self.block() {
            Some(block) if block == self.shape() => self.codes().dtype.scaled().to_string(),
            Some(block) => format!("{} in blocks of {block:?}", self.codes().dtype.scaled()),
            None => self.codes().dtype.to_string(),
        }
    }

    fn long_axes(&self) -> Vec<usize> {
        Vec::from_iter((0..self.shape().len()).filter(|&axis| self.shape()[axis] != 1))
    }

    /// Drops the axes of length 1.
    pub fn squeeze(&mut self) -> Result<()> {
        self.keep_axes(&self.long_axes())
    }

    fn keep_axes(&mut self, axes: &[usize]) -> Result<()> {
        let codes = self.codes().with_axes(axes);
        self.array = self.array.map(codes, |each| Ok(each.with_axes(axes)))?;
        if let Some(scaling) = &mut self.array.scaling {
            scaling.block = axes.iter().map(|&axis| scaling.block[axis]).collect();
        }
        Ok(())
    }
}

/// Requires that there is such an axis of slices, and gives the place that it has after [`Loaded::squeeze`].
///
/// That axis is the expected side's, or the actual side's if only that one is long. With length 1 on
/// both, the one slice is the whole.
pub fn axis_after_squeeze(sides: &[Loaded], axis: isize) -> Result<Option<isize>> {
    let from_start = |side: &Loaded| {
        let rank = side.shape().len();
        let from_start = usize::try_from(axis).ok().or(rank.checked_add_signed(axis));
        from_start.filter(|&axis| axis < rank)
    };
    ensure!(
        sides[..2].iter().any(|side| from_start(side).is_some()),
        "there is no axis {axis} in the shape {:?}; give --each-slice an axis of that shape",
        sides[0].shape()
    );
    let place = |side: &Loaded| side.long_axes().binary_search(&from_start(side)?).ok();
    Ok(sides[..2].iter().find_map(place).map(usize::cast_signed))
}

/// Gives the sides one axis, if they have more than the core takes. Says whether it did.
pub fn flatten_if_deep(sides: &mut [Loaded]) -> Result<bool> {
    let is_deep = sides[0].shape().len() > MOST_AXES;
    for side in sides.iter_mut().filter(|_| is_deep) {
        ensure!(
            side.codes().is_row_major() && side.block().is_none(),
            "with over {MOST_AXES} axes, a tensor must be in C order and without scales; try --squeeze"
        );
        let codes = &mut side.array.elements;
        codes.reshape(&[codes.len()]);
    }
    Ok(is_deep)
}
