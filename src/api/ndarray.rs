//! The arrays of `ndarray` as views.

use super::{Storable, View};
use crate::outcome::Error;
use ndarray::{ArrayRef, Dimension};

impl<'a, T: Storable> View<'a, T> {
    /// An array of `ndarray` in any order of its axes, for gates, budgets and all else that a
    /// [`Comparison`](crate::Comparison) has. [`assert_close!`](crate::assert_close) takes one as it is.
    ///
    /// ```
    /// use ulpcmp::{Gate, View, gate};
    ///
    /// let (expected, actual) = (ndarray::array![[3.0, 4.0]], ndarray::array![[3.0f32], [4.01]]);
    /// gate(&View::from_ndarray(&expected)?, &View::from_ndarray(&actual.t())?, Gate::MaxRelL2(0.01))?;
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// It has more than 8 axes, is broadcast, or is sliced with gaps, which a mutable view may own.
    pub fn from_ndarray<D: Dimension>(array: &'a ArrayRef<T, D>) -> Result<Self, Error> {
        let values = array.as_slice_memory_order().ok_or(Error::Unsupported {
            requirement: "a view needs an ndarray without gaps or repeats: give its as_standard_layout()",
        })?;
        Self::strided(values, array.shape(), array.strides())
    }
}
