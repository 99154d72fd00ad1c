//! Shapes, coordinates and boxes.

use crate::error::Error;
use core::fmt;

pub(crate) const MAX_RANK: usize = 8;

/// One number for each axis: a shape, or coordinates.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Axes {
    rank: u8,
    values: [usize; MAX_RANK],
}

impl Axes {
    pub fn new(values: &[usize]) -> Result<Self, Error> {
        if values.len() > MAX_RANK {
            return Err(Error::RankTooLarge { rank: values.len() });
        }
        let mut axes = Self {
            rank: values.len() as u8,
            ..Self::default()
        };
        axes.values
            .iter_mut()
            .zip(values)
            .for_each(|(slot, value)| *slot = *value);
        Ok(axes)
    }

    pub fn as_slice(&self) -> &[usize] {
        self.values.get(..self.rank.into()).unwrap_or_default()
    }

    /// The number of elements of this shape.
    pub fn element_count(&self) -> Result<usize, Error> {
        if self.as_slice().contains(&0) {
            return Ok(0);
        }
        self.as_slice()
            .iter()
            .enumerate()
            .try_fold(1usize, |count, (axis, &extent)| {
                count
                    .checked_mul(extent)
                    .filter(|&count| count <= isize::MAX as usize)
                    .ok_or(Error::ShapeOverflow { axis })
            })
    }

    /// The coordinates of a row-major index in this shape.
    pub fn coordinates_of(&self, mut index: usize) -> Self {
        let mut coordinates = *self;
        for value in coordinates.values.iter_mut().take(self.rank.into()).rev() {
            let extent = (*value).max(1);
            (*value, index) = (
                index.checked_rem(extent).unwrap_or(0),
                index.checked_div(extent).unwrap_or(0),
            );
        }
        coordinates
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

impl fmt::Debug for Axes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.as_slice())
    }
}

/// The smallest box around some points: half-open ranges, all empty while there are no points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Region([(usize, usize); MAX_RANK]);

impl Region {
    /// Takes in the elements of `shape` at `start` plus each set bit of `bits`.
    pub fn cover(&mut self, shape: &Axes, start: usize, mut bits: super::Word) {
        let (Some(&row_len), Some(last)) = (
            shape.as_slice().last(),
            usize::from(shape.rank).checked_sub(1),
        ) else {
            return;
        };
        // Within one row, only the first and the last bit can move the box.
        while bits != 0 {
            let first = bits.trailing_zeros() as usize;
            let point = shape.coordinates_of(start + first);
            let column = point.as_slice().last().copied().unwrap_or(0);
            let in_row = bits & super::low_bits(first + (row_len - column));
            let span = super::GROUP - in_row.leading_zeros() as usize - first;
            for (axis, (range, &at)) in self.0.iter_mut().zip(point.as_slice()).enumerate() {
                widen(range, (at, at + if axis == last { span } else { 1 }));
            }
            bits &= !in_row;
        }
    }

    pub fn join(&mut self, other: &Self) {
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(range, &other)| widen(range, other));
    }

    pub fn ranges(
        &self,
        rank: usize,
    ) -> impl ExactSizeIterator<Item = core::ops::Range<usize>> + use<> {
        self.0.into_iter().take(rank).map(|(start, end)| start..end)
    }
}

fn widen(range: &mut (usize, usize), other: (usize, usize)) {
    if range.1 == 0 {
        *range = other;
    } else if other.1 != 0 {
        *range = (range.0.min(other.0), range.1.max(other.1));
    }
}
