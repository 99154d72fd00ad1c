//! The checks of a shape.

use crate::outcome::{Axes, Error, MAX_RANK};

impl Axes {
    pub fn new(values: &[usize]) -> Result<Self, Error> {
        if values.len() > MAX_RANK {
            return Err(Error::RankTooLarge { rank: values.len() });
        }
        let mut axes = Self::default();
        core::iter::zip(&mut axes.values, values).for_each(|(slot, value)| *slot = *value);
        axes.rank = values.len() as u8;
        Ok(axes)
    }

    /// The number of elements of this shape.
    pub fn element_count(&self) -> Result<usize, Error> {
        if self.as_slice().contains(&0) {
            return Ok(0);
        }
        let mut count = 1usize;
        for (axis, &extent) in self.as_slice().iter().enumerate() {
            count = count.saturating_mul(extent);
            if count > isize::MAX as usize {
                return Err(Error::ShapeOverflow { axis });
            }
        }
        Ok(count)
    }

    pub fn require_same_shape(&self, other: &Self) -> Result<(), Error> {
        if self.rank != other.rank {
            return Err(Error::RankMismatch {
                expected: self.rank.into(),
                actual: other.rank.into(),
            });
        }
        for (axis, (&expected, &actual)) in self.values.iter().zip(&other.values).enumerate() {
            if expected != actual {
                return Err(Error::ShapeMismatch {
                    axis,
                    expected,
                    actual,
                });
            }
        }
        Ok(())
    }
}
