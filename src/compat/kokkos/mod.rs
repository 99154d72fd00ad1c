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
//! - Different extents give an [`Error`], where Kokkos throws or reads out of bounds.
//! - Data is in host memory, in any layout that strides can express.

mod maxima;

use super::preset::{Arrays, Exact, Preset, Values, check_exact, left_by, route, source, walk};
use crate::api::View;
use crate::backend::Backend;
use crate::data::{MAX_RANK, Source};
use crate::error::Error;
use crate::format::{Encoded, Token};
use crate::kernel::screen::Test;
use crate::kernel::words::Words;
use crate::simd::{Cpu, Vector, with_default_floats};
use crate::walk::Block;
use core::fmt;
use maxima::{Differences, Form};

/// An element: an integer of 8 to 64 bits, `f32`, `f64`, or a complex `[f32; 2]` or `[f64; 2]`.
/// The trait is sealed.
pub trait Value: sealed::Value {}

/// The elements that have differences: all but integers. The trait is sealed.
pub trait Inexact: Value {}

/// The actual types that can be compared with an expected type `E`: `E` itself, and the other
/// precision of a real or a complex `E`. The trait is sealed.
pub trait Against<E: Value>: Value + sealed::Against<E> {}

mod sealed {
    use crate::api::Element;
    use crate::format::Token;
    use crate::walk::Route;

    pub trait Value: Copy + 'static {
        type Part: Element;

        const IS_COMPLEX: bool;

        fn parts(values: &[Self], _: Token) -> &[Self::Part];
    }

    pub trait Against<E> {
        /// To lanes of the type in which the two are subtracted.
        const ROUTE: &'static Route;
    }
}

macro_rules! reals {
    ($($type:ty),*) => {$(
        impl Value for $type {}

        impl sealed::Value for $type {
            type Part = Self;

            const IS_COMPLEX: bool = false;

            fn parts(values: &[Self], _: Token) -> &[Self] {
                values
            }
        }
    )*};
}

macro_rules! complex {
    ($($part:ty),*) => {$(
        impl Value for [$part; 2] {}
        impl Inexact for [$part; 2] {}
        impl Inexact for $part {}

        impl sealed::Value for [$part; 2] {
            type Part = $part;

            const IS_COMPLEX: bool = true;

            fn parts(values: &[Self], _: Token) -> &[$part] {
                values.as_flattened()
            }
        }
    )*};
}

macro_rules! mixed {
    ($($expected:ty, $actual:ty;)*) => {$(
        impl Against<$expected> for $actual {}

        impl sealed::Against<$expected> for $actual {
            const ROUTE: &'static crate::walk::Route = &route::<Part<$expected>, Part<$actual>, f64>();
        }
    )*};
}

type Part<T> = <T as sealed::Value>::Part;

reals!(i8, u8, i16, u16, i32, u32, i64, u64, f32, f64);
complex!(f32, f64);
mixed! {
    f32, f64;
    f64, f32;
    [f32; 2], [f64; 2];
    [f64; 2], [f32; 2];
}

impl<T: Value> Against<T> for T {}

impl<T: Value> sealed::Against<T> for T {
    const ROUTE: &'static crate::walk::Route = Exact::of::<T::Part, T::Part>().route();
}

/// The tolerance for the precision of `T`: `double` for `f64` and `[f64; 2]`, else `single`.
///
/// ```
/// # use ulpcmp::compat::kokkos::tolerance;
/// assert_eq!(tolerance::<[f64; 2]>(1e-20, 1e-10), 1e-20);
/// ```
#[must_use]
pub fn tolerance<T: Inexact>(double: f64, single: f32) -> f64 {
    match T::Part::FORMAT.bits {
        64 => double,
        _ => with_default_floats(|| single.into()),
    }
}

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
#[expect(
    clippy::large_enum_variant,
    reason = "there is no heap to move a view to"
)]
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
        let shape: &[usize] = if T::IS_COMPLEX {
            &[rows, columns, 2]
        } else {
            &[rows, columns]
        };
        View::new(T::parts(data, Token::KEY), shape).map(|view| Self(Parts::Shaped(view)))
    }

    /// Part of `data`, with strides as [`View::strided`] takes them. One axis makes a vector, and
    /// more a matrix.
    ///
    /// # Errors
    ///
    /// As for [`View::strided`]. The parts of a complex value count as an axis.
    pub fn strided(data: &'a [T], shape: &[usize], strides: &[isize]) -> Result<Self, Error> {
        let parts = T::parts(data, Token::KEY);
        if !T::IS_COMPLEX {
            return View::strided(parts, shape, strides).map(|view| Self(Parts::Shaped(view)));
        }
        Error::require_len("strides", shape.len(), strides.len())?;
        let (mut extents, mut steps, rank) = ([2; MAX_RANK], [1; MAX_RANK], shape.len() + 1);
        extents
            .iter_mut()
            .zip(shape)
            .for_each(|(slot, extent)| *slot = *extent);
        steps
            .iter_mut()
            .zip(strides)
            .for_each(|(slot, stride)| *slot = stride.saturating_mul(2));
        let (extents, steps) = extents
            .get(..rank)
            .zip(steps.get(..rank))
            .ok_or(Error::RankTooLarge { rank })?;
        View::strided(parts, extents, steps).map(|view| Self(Parts::Shaped(view)))
    }

    fn source(&self) -> Source<'_> {
        match &self.0 {
            Parts::Flat(parts) => source(parts),
            Parts::Shaped(view) => source(view),
        }
    }

    fn is_matrix(&self) -> bool {
        matches!(&self.0, Parts::Shaped(view) if view.shape().len() > 1 + usize::from(T::IS_COMPLEX))
    }
}

impl<'a, T: Value, S: AsRef<[T]> + ?Sized> From<&'a S> for Array<'a, T> {
    fn from(values: &'a S) -> Self {
        Self(Parts::Flat(T::parts(values.as_ref(), Token::KEY)))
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

/// Two vectors or two matrices, the gold data first. A flat array takes the other's extents.
#[derive(Clone, Copy)]
#[must_use]
pub struct Comparison<'a, E: Value, A: Value> {
    expected: Array<'a, E>,
    actual: Array<'a, A>,
    backend: Backend,
}

impl<'a, E: Value, A: Against<E>> Comparison<'a, E, A> {
    /// Takes slices, [`View`]s or [`Array`]s.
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
        let matrix_len = match (&self.expected.0, &self.actual.0) {
            (Parts::Flat(_), _) if self.actual.is_matrix() => Some(self.actual.source().len),
            (_, Parts::Flat(_)) if self.expected.is_matrix() => Some(self.expected.source().len),
            _ => None,
        };
        check_same(
            &self.arrays(),
            matrix_len,
            const { Exact::of::<A::Part, A::Part>() },
            self.backend,
        )
    }

    fn arrays(&self) -> Arrays<'_> {
        Arrays::new(
            self.expected.source(),
            self.actual.source(),
            <A as sealed::Against<E>>::ROUTE,
        )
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
        let form = match (
            E::IS_COMPLEX,
            self.expected.is_matrix() || self.actual.is_matrix(),
        ) {
            (false, _) => Form::Real,
            (true, false) => Form::ComplexVector,
            (true, true) => Form::ComplexMatrix,
        };
        Differences::new(&self.arrays(), form, self.backend)
    }
}

impl<E: Value, A: Value> fmt::Debug for Comparison<'_, E, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Comparison")
            .field("expected", &self.expected)
            .field("actual", &self.actual)
            .field("backend", &self.backend)
            .finish()
    }
}

/// `matrix_len` is given if a flat array meets a matrix. `exact` serves if the two are of one type.
#[inline(never)]
fn check_same(
    arrays: &Arrays,
    matrix_len: Option<usize>,
    exact: Exact,
    backend: Backend,
) -> Result<(), Error> {
    let (job, len) = match matrix_len {
        Some(len) => (arrays.prefix_job(len, backend)?, len),
        None => (arrays.job(backend)?, arrays.actual().len),
    };
    match arrays.formats().same {
        true => check_exact(&job, len, exact),
        false => with_default_floats(|| walk(&job, len, &mut Equal)),
    }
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

impl Preset<f64> for Equal {
    fn screen(&mut self, cpu: Cpu, block: &Block<f64>) -> Result<Words, Error> {
        Ok(left_by(cpu, *self, block))
    }

    fn judge(&mut self, pair: &Values) -> Result<(), Error> {
        pair.require(pair.expected == pair.actual)
    }
}
