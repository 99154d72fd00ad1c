//! The values of a side, with their scales, and reading them a tile at a time.

mod cursor;
mod load;
mod scaling;
mod stream;
mod tiles;

pub use cursor::{in_one_tile, visit};
pub use load::{Entry, are_whole, load};
pub use scaling::{CODES, can_be_codes};
pub use stream::stream;
pub use tiles::{Tile, Tiling};

use crate::input::Tensor;
use anyhow::{Result, ensure};
use scaling::Scaling;

/// One side of a comparison.
#[derive(Clone)]
pub struct Values {
    pub codes: Tensor,
    scaling: Option<Scaling>,
    /// Integers or bools without scales. Text may hold them as f64.
    pub is_whole: bool,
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

/// Drops the axes of length 1, and gives the place that the axis of the slices then has.
///
/// That axis is the expected side's, or the actual side's if only that one is long. With length 1 on
/// both, the one slice is the whole.
pub fn squeeze(sides: &mut [Values], each_slice: Option<isize>) -> Result<Option<isize>> {
    let long_axes = |side: &Values| {
        Vec::from_iter((0..side.shape().len()).filter(|&axis| side.shape()[axis] != 1))
    };
    let mut place = None;
    if let Some(axis) = each_slice {
        let from_start = |side: &Values| {
            let rank = side.shape().len();
            let from_start = usize::try_from(axis).ok().or(rank.checked_add_signed(axis));
            from_start.filter(|&axis| axis < rank)
        };
        ensure!(
            sides[..2].iter().any(|side| from_start(side).is_some()),
            "there is no axis {axis} in the shape {:?}; give --each-slice an axis of that shape",
            sides[0].shape()
        );
        place = sides[..2]
            .iter()
            .find_map(|side| long_axes(side).binary_search(&from_start(side)?).ok());
    }
    for side in sides {
        side.keep_axes(&long_axes(side));
    }
    Ok(place.map(usize::cast_signed))
}

/// Gives the sides one axis, if they have more than the core takes. Says whether it did.
pub fn flatten_if_deep(sides: &mut [Values]) -> Result<bool> {
    const MOST_AXES: usize = 8;
    let is_deep = sides[0].shape().len() > MOST_AXES;
    for side in sides.iter_mut().filter(|_| is_deep) {
        ensure!(
            side.codes.is_row_major() && side.scaling.is_none(),
            "with over {MOST_AXES} axes, a tensor must be in C order and without scales; try --squeeze"
        );
        side.codes.reshape(&[side.codes.len()]);
    }
    Ok(is_deep)
}
