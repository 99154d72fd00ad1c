//! The OpenCL conformance suite's `are_equal` (from its C++ tests) and `Ulp_Error`.
//!
//! ```
//! use ulpcmp::compat::opencl::{Delta, Operation};
//!
//! let (expected, actual) = ([1.0f64, 2.0], [1.0f32, 2.5]);
//! let results = Operation::default().ulp(4.0).floats(&expected, &actual, Delta::default());
//! let failure = results.check().unwrap_err().mismatch().unwrap();
//! assert_eq!(
//!     results.message(&failure, "sqrt", "float(float)").to_string(),
//!     "ERROR: test_sqrt float(float) failed. Error at 1: Expected: 2.0, got: 2.5",
//! );
//! ```
//!
//! For floats, the expected value is first converted to the actual type. Then the first step that
//! applies decides:
//!
//! 1. Either is subnormal: pass.
//! 2. Either is NaN: pass only if both are.
//! 3. They are equal: pass.
//! 4. They differ by more than both |δ| and the epsilon of δ's type: fail.
//! 5. Pass, unless there is a ULP bound and [`ulp_error`] exceeds it.
//!
//! # Oddities that are kept
//!
//! | The suite | The native [`Tolerance`](crate::Tolerance) that avoids it |
//! |---|---|
//! | A subnormal matches anything, even 1000 or a NaN | `flush_subnormals()` |
//! | An infinite expected value makes δ infinite, and may then match any result | any |
//! | A ULP bound of NaN passes any number of ULPs, so δ alone decides | `ulp_error(x)`, which refuses a NaN |
//! | The ULP is taken at the result, against the expected value rounded to f32; so +∞ is one ULP from a result of `f32::MAX` | `ulp_error(x)` |
//! | f64 data is measured in f32's ULPs, and within f32's range | `ulp_error(x)` |
//! | A relative δ vanishes at zero, down to an epsilon that depends on δ's type | `rel(r).or_abs(t)` |
//! | The boolean rule holds for vectors only: a scalar 1 differs from −1 | [`Comparison::excuse`](crate::Comparison::excuse) |
//! | [`ulp_error`] of a correct overflow is not 0 | [`crate::ulp_error`] |
//!
//! # Departures
//!
//! - Arrays of different lengths give an [`Error`](crate::Error), where the suite reads out of bounds.
//! - Data is in host memory, as slices or [`View`](crate::View)s.
//! - Against a zero reference, `Ulp_Error` long overflowed an integer. This is its later, defined form.

mod delta;
mod floats;
mod results;
mod screen;
mod ulps;

pub use delta::Delta;
pub use results::Results;
pub use ulps::{ulp_error, ulp_error_half};

use super::preset::{Arrays, own_scan, route, source};
use crate::api::{Element, Float, Input};
use crate::simd::Backend;
use results::ElementKind;

/// OpenCL's integer types, of 8 to 64 bits. The trait is sealed.
pub trait Integer: Element {}

macro_rules! integers {
    ($($type:ty),*) => {$(impl Integer for $type {})*};
}

integers!(i8, u8, i16, u16, i32, u32, i64, u64);

/// What the suite knows of the operation under test. The default is a scalar one, held to 0 ULPs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Operation {
    ulp: Option<f32>,
    boolean_output: bool,
    vector_size: usize,
    backend: Backend,
}

impl Default for Operation {
    fn default() -> Self {
        Self {
            ulp: Some(0.0),
            boolean_output: false,
            vector_size: 1,
            backend: Backend::detect(),
        }
    }
}

impl Operation {
    /// The bound in ULPs, which must hold as well as δ.
    pub fn ulp(mut self, bound: f32) -> Self {
        self.ulp = Some(bound);
        self
    }

    /// Holds floats to δ alone.
    pub fn without_ulp(mut self) -> Self {
        self.ulp = None;
        self
    }

    /// The lanes of integer vectors then need only agree on being zero or not.
    pub fn boolean_output(mut self) -> Self {
        self.boolean_output = true;
        self
    }

    /// The results are vectors of this many lanes, laid end to end as by
    /// [`as_flattened`](slice::as_flattened). Size 1 is a scalar.
    pub fn vector_size(mut self, lanes: usize) -> Self {
        self.vector_size = lanes;
        self
    }

    /// The back end, in place of [`Backend::detect`].
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// `are_equal` for one pair of floats.
    ///
    /// ```
    /// # use ulpcmp::compat::opencl::Operation;
    /// let operation = Operation::default().ulp(1.0);
    /// assert!(operation.are_equal(1.0f32, 1.0 + f32::EPSILON, 0.001f64));
    /// assert!(!operation.are_equal(1.0 + f32::EPSILON, 1.0f32, 0.001f64));
    /// ```
    #[must_use]
    pub fn are_equal<E: Float, A: Float, D: Float>(
        &self,
        expected: E,
        actual: A,
        delta: D,
    ) -> bool {
        let scalar = self.vector_size(1).backend(Backend::Reference);
        let (expected, actual, delta) = ([expected], [actual], [delta]);
        let results = scalar.floats(&expected, &actual, Delta::each(&delta));
        results.check().is_ok()
    }

    /// Arrays of floats, or of vectors of them. One vector is an array of its lanes.
    ///
    /// ```
    /// # use ulpcmp::compat::opencl::{Delta, Operation};
    /// let float2 = Operation::default().without_ulp().vector_size(2);
    /// float2.floats(&[1.0f32, 2.0], &[1.1f32, 2.0], Delta::each(&[0.2f32, 0.0])).check()?;
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    pub fn floats<'a, E: Float, A: Float>(
        &self,
        expected: &'a (impl Input<E> + ?Sized),
        actual: &'a (impl Input<A> + ?Sized),
        delta: Delta<'a>,
    ) -> Results<'a> {
        // Lanes of the actual type convert the expected values as the suite does.
        let route = match A::FORMAT.bits {
            32 => const { route::<E, A, f32>() },
            _ => const { route::<E, A, f64>() },
        };
        Results {
            operation: *self,
            arrays: Arrays::new(source(expected), source(actual), route, self.backend),
            kind: ElementKind::Floats(delta),
        }
    }

    /// Arrays of integers, or of vectors of them. One value or vector is an array of its lanes.
    ///
    /// ```
    /// # use ulpcmp::compat::opencl::Operation;
    /// let relational = Operation::default().boolean_output();
    /// assert!(relational.vector_size(2).integers(&[1, 0], &[-1, 0]).check().is_ok());
    /// assert!(relational.integers(&[1], &[-1]).check().is_err());
    /// ```
    pub fn integers<'a, T: Integer>(
        &self,
        expected: &'a (impl Input<T> + ?Sized),
        actual: &'a (impl Input<T> + ?Sized),
    ) -> Results<'a> {
        let kind = match self.boolean_output && self.vector_size > 1 {
            true => ElementKind::Booleans,
            false => ElementKind::Integers(own_scan::<T>()),
        };
        let route = const { route::<T, T, f64>() };
        Results {
            operation: *self,
            arrays: Arrays::new(source(expected), source(actual), route, self.backend),
            kind,
        }
    }
}
