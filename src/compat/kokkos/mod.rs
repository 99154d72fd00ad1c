//! The test helpers of Kokkos stdBLAS: exact equality, and the absolute and relative difference of
//! vectors and matrices.
//!
//! A test checks an operation's result, and that it left its inputs unchanged:
//!
//! ```
//! use ulpcmp::compat::kokkos::{Comparison, tolerance};
//!
//! fn scale(factor: f32, x: &mut [f32], y: &mut [f32]) {
//!     y.iter_mut().zip(x).for_each(|(y, x)| *y = factor * *x);
//! }
//!
//! let (mut x, mut y) = ([1.0f32, 2.0, 3.0], [0.0f32; 3]);
//! let x_before = x;
//! scale(0.1, &mut x, &mut y);
//!
//! Comparison::new(&[0.1f64, 0.2, 0.3], &y).check(tolerance::<f32>(1e-12, 1e-4))?;
//! Comparison::new(&x_before, &x).check_same()?;
//! # Ok::<(), ulpcmp::Error>(())
//! ```
//!
//! # Oddities that are kept
//!
//! | Kokkos | The native [`Tolerance`](crate::Tolerance) that avoids it |
//! |---|---|
//! | The difference is relative to the largest element, which hides errors in small ones | `rel(r)`, `abs_rel(t, r)` |
//! | Against an array of zeros the relative difference is the absolute one | `rel(r).or_abs(t)` |
//! | A complex vector's magnitude is that of its largest \|re\| + \|im\|, up to √2 less than a matrix's | [`norms`](crate::norms) of the parts |
//! | An untouched input that holds a NaN counts as changed | `BITWISE` |
//! | A flat array is the same as a matrix that it merely begins with | any |
//! | The usual 1e-20 is less than one step of an f64 | `ulps(n)` |
//!
//! # Departures
//!
//! - A NaN on either side, or an infinity without its equal, makes both differences +∞, so it cannot
//!   pass. Kokkos skips it. Equal infinite elements are left out of differences and magnitudes.
//! - `vector_abs_diff` of integers has no entry point here. An integer's step is 1, so it is exactly
//!   the [`max_ulps`](crate::Report::max_ulps) of a native [`report`](crate::report):
//!   `report(&a, &b, Tolerance::EXACT)?.max_ulps().map_or(0, |peak| peak.value())`.
//! - Different extents give an [`Error`], where Kokkos throws or reads out of bounds.
//! - Data is in host memory, in any layout that strides can express.

mod array;
mod maxima;
mod peak;
mod value;

pub use array::Array;
pub use value::{Against, Inexact, Value, tolerance};

use super::preset::{Arrays, Test, check_each, own_scan};
use crate::outcome::Error;
use crate::simd::{Backend, Vector};
use maxima::{Differences, Form};
use value::sealed;

/// Two vectors or two matrices, the gold data first. A flat array takes the other's extents.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Comparison<'a, E: Value, A: Value> {
    expected: Array<'a, E>,
    actual: Array<'a, A>,
    backend: Backend,
}

impl<'a, E: Value, A: Against<E>> Comparison<'a, E, A> {
    /// Takes slices, [`View`](crate::View)s or [`Array`]s.
    pub fn new(expected: impl Into<Array<'a, E>>, actual: impl Into<Array<'a, A>>) -> Self {
        Self {
            expected: expected.into(),
            actual: actual.into(),
            backend: Backend::detect(),
        }
    }

    /// The back end, in place of [`Backend::detect`].
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// `is_same_vector` and `is_same_matrix`: whether every pair is equal.
    ///
    /// ```
    /// # use ulpcmp::compat::kokkos::Comparison;
    /// assert!(Comparison::new(&[1, 2], &[1, 2]).is_same());
    /// assert!(!Comparison::new(&[0.1f64], &[0.1f32]).is_same());
    /// ```
    #[must_use]
    pub fn is_same(&self) -> bool {
        self.check_same().is_ok()
    }

    /// [`is_same`](Self::is_same), with the reason for a `false`.
    ///
    /// # Errors
    ///
    /// The extents differ, or a pair does. The index of a complex pair counts parts.
    pub fn check_same(&self) -> Result<(), Error> {
        let (expected, actual) = (&self.expected, &self.actual);
        let matrix_len = match (expected.is_flat(), actual.is_flat()) {
            (true, _) if actual.is_matrix() => Some(actual.source().len),
            (_, true) if expected.is_matrix() => Some(expected.source().len),
            _ => None,
        };
        let arrays = matrix_len.map_or(self.arrays(), |len| self.arrays().prefix(len));
        match arrays.data.formats().are_same() {
            true => arrays.check_exact(own_scan::<A::Part>()),
            false => check_equal(&arrays),
        }
    }

    fn arrays(&self) -> Arrays<'_> {
        let (expected, actual) = (self.expected.source(), self.actual.source());
        let route = <A as sealed::Against<E>>::ROUTE;
        Arrays::new(expected, actual, route, self.backend)
    }
}

impl<E: Inexact, A: Inexact + Against<E>> Comparison<'_, E, A> {
    /// `vector_abs_diff` and `matrix_abs_diff`: the largest |expected − actual|, or 0 without elements.
    /// It is computed in f32 if both types have that precision.
    ///
    /// ```
    /// # use ulpcmp::compat::kokkos::Comparison;
    /// assert_eq!(Comparison::new(&[[1.0, 1.0]], &[[4.0, 5.0]]).abs_diff()?, 5.0);
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The extents differ.
    pub fn abs_diff(&self) -> Result<f64, Error> {
        self.differences().map(|differences| differences.absolute)
    }

    /// `vector_rel_diff` and `matrix_rel_diff`: [`abs_diff`](Self::abs_diff) over the smaller of the
    /// two arrays' magnitudes, unless that is 0. It is NaN where both overflow.
    ///
    /// ```
    /// # use ulpcmp::compat::kokkos::Comparison;
    /// assert_eq!(Comparison::new(&[4.0, 1.0], &[5.0, 3.0]).rel_diff()?, 0.5);
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The extents differ.
    pub fn rel_diff(&self) -> Result<f64, Error> {
        self.differences().map(|differences| differences.relative)
    }

    /// The suite's verdict: [`rel_diff`](Self::rel_diff) is at most `tolerance`. See the
    /// [module's example](self).
    ///
    /// # Errors
    ///
    /// It is not, the extents differ, or the tolerance is +∞, which would pass a NaN.
    pub fn check(&self, tolerance: f64) -> Result<(), Error> {
        self.differences()?.check(tolerance)
    }

    fn differences(&self) -> Result<Differences, Error> {
        let is_matrix = self.expected.is_matrix() || self.actual.is_matrix();
        let form = match (E::IS_COMPLEX, is_matrix) {
            (false, _) => Form::Real,
            (true, false) => Form::ComplexVector,
            (true, true) => Form::ComplexMatrix,
        };
        Differences::new(&self.arrays(), form)
    }
}

#[inline(never)]
fn check_equal(arrays: &Arrays) -> Result<(), Error> {
    check_each(&arrays.checked()?, Equal, |e, a| e == a)
}

/// Equality across precisions. No native tolerance is that, since they all accept a correct overflow.
#[derive(Clone, Copy)]
struct Equal;

impl Test for Equal {
    #[inline(always)]
    fn passes<V: Vector>(self, e: V, a: V) -> V::Mask {
        e.eq(a)
    }
}
