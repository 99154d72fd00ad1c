//! Shapes and coordinates.

use core::fmt;

pub(crate) const MAX_RANK: usize = 8;

/// One number for each axis: a shape, or coordinates.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Axes {
    pub rank: u8,
    /// Zero beyond the rank.
    pub values: [usize; MAX_RANK],
}

impl Axes {
    pub fn as_slice(&self) -> &[usize] {
        self.values.get(..self.rank.into()).unwrap_or_default()
    }

    /// The number for an axis below the rank. The remainder spares a check that could panic.
    #[inline(always)]
    pub fn at(&self, axis: usize) -> usize {
        self.values[axis % MAX_RANK]
    }

    /// The shape of a plain slice.
    pub fn flat(len: usize) -> Self {
        let mut values = [0; MAX_RANK];
        values[0] = len;
        Self { rank: 1, values }
    }

    /// How far apart neighbours along `axis` are in row-major order. An empty axis counts as one of extent 1.
    pub fn stride(&self, axis: usize) -> usize {
        let inner = self.as_slice().iter().skip(axis + 1);
        inner.fold(1, |stride, &extent| stride.saturating_mul(extent.max(1)))
    }

    /// The coordinates of a row-major index in this shape.
    pub fn coordinates_of(&self, mut index: usize) -> Self {
        let mut coordinates = *self;
        for value in coordinates.values.iter_mut().take(self.rank.into()).rev() {
            let extent = (*value).max(1);
            *value = index.checked_rem(extent).unwrap_or(0);
            index = index.checked_div(extent).unwrap_or(0);
        }
        coordinates
    }
}

impl fmt::Debug for Axes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.as_slice())
    }
}

/// A shape as an [`Error`](super::Error) holds it, for printing. To keep errors small, extents stop at `u32::MAX`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Extents {
    rank: u8,
    values: [u32; MAX_RANK],
}

impl From<&Axes> for Extents {
    fn from(shape: &Axes) -> Self {
        Self {
            rank: shape.rank,
            values: (shape.values).map(|extent| extent.try_into().unwrap_or(u32::MAX)),
        }
    }
}

impl fmt::Debug for Extents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = self.values.get(..self.rank.into()).unwrap_or_default();
        write!(f, "{values:?}")
    }
}
