//! Vectors and matrices of real or complex elements.

use super::Value;
use crate::api::View;
use crate::compat::preset::source;
use crate::data::Source;
use crate::outcome::{Error, MAX_RANK};
use core::{fmt, iter::zip};

/// A vector or a matrix. A slice converts to a flat vector, and a [`View`] to its shape.
///
/// ```
/// use ulpcmp::compat::kokkos::{Array, Comparison};
///
/// let (one, i) = ([1.0f32, 0.0], [0.0f32, 1.0]);
/// let (by_rows, by_columns) = ([one, i, one, one], [one, one, i, one]);
/// let expected = Array::matrix(&by_rows, 2, 2)?;
/// let actual = Array::strided(&by_columns, &[2, 2], &[1, 2])?;
/// Comparison::new(expected, actual).check_same()?;
/// # Ok::<(), ulpcmp::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Array<'a, T: Value>(Parts<'a, T::Part>);

/// A complex array has its two parts along a last axis.
#[derive(Clone, Copy)]
#[allow(clippy::large_enum_variant, reason = "there is no heap")]
enum Parts<'a, P> {
    Flat(&'a [P]),
    Shaped(View<'a, P>),
}

impl<'a, T: Value> Array<'a, T> {
    /// All of `data` as a row-major matrix.
    ///
    /// # Errors
    ///
    /// `data` does not have `rows` times `columns` elements.
    pub fn matrix(data: &'a [T], rows: usize, columns: usize) -> Result<Self, Error> {
        let shape: &[usize] = match T::IS_COMPLEX {
            true => &[rows, columns, 2],
            false => &[rows, columns],
        };
        View::new(T::parts(data), shape).map(|view| Self(Parts::Shaped(view)))
    }

    /// Part of `data`, with strides as [`View::strided`] takes them. One axis makes a vector, and
    /// more a matrix.
    ///
    /// # Errors
    ///
    /// As for [`View::strided`]. The parts of a complex value count as an axis.
    pub fn strided(data: &'a [T], shape: &[usize], strides: &[isize]) -> Result<Self, Error> {
        let parts = T::parts(data);
        if !T::IS_COMPLEX {
            return View::strided(parts, shape, strides).map(|view| Self(Parts::Shaped(view)));
        }
        Error::require_len("strides", shape.len(), strides.len())?;
        let (mut extents, mut steps, rank) = ([2; MAX_RANK], [1; MAX_RANK], shape.len() + 1);
        let too_large = || Error::RankTooLarge { rank };
        let extents = extents.get_mut(..rank).ok_or_else(too_large)?;
        let steps = steps.get_mut(..rank).ok_or_else(too_large)?;
        zip(&mut *extents, shape).for_each(|(slot, extent)| *slot = *extent);
        zip(&mut *steps, strides).for_each(|(slot, stride)| *slot = stride.saturating_mul(2));
        View::strided(parts, extents, steps).map(|view| Self(Parts::Shaped(view)))
    }

    pub(super) fn source(&self) -> Source<'_> {
        match &self.0 {
            Parts::Flat(parts) => source(parts),
            Parts::Shaped(view) => source(view),
        }
    }

    pub(super) fn is_flat(&self) -> bool {
        matches!(self.0, Parts::Flat(_))
    }

    pub(super) fn is_matrix(&self) -> bool {
        matches!(&self.0, Parts::Shaped(view) if view.shape().len() > 1 + usize::from(T::IS_COMPLEX))
    }
}

impl<'a, T: Value, S: AsRef<[T]> + ?Sized> From<&'a S> for Array<'a, T> {
    fn from(values: &'a S) -> Self {
        Self(Parts::Flat(T::parts(values.as_ref())))
    }
}

impl<'a, T: Value<Part = T>> From<View<'a, T>> for Array<'a, T> {
    fn from(view: View<'a, T>) -> Self {
        Self(Parts::Shaped(view))
    }
}

impl<T: Value> fmt::Debug for Array<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Array")
            .field("parts", &self.source().len)
            .field("is_matrix", &self.is_matrix())
            .finish_non_exhaustive()
    }
}
