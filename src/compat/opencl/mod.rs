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
//! | The ULP is taken at the result, against the expected value rounded to f32; so +∞ is one ULP from a result of `f32::MAX` | `ulp_error(x)` |
//! | f64 data is measured in f32's ULPs, and within f32's range | `ulp_error(x)` |
//! | A relative δ vanishes at zero, down to a floor that depends on δ's type | `rel(r).or_abs(t)` |
//! | The boolean rule holds for vectors only: a scalar 1 differs from −1 | [`Comparison::excuse`](crate::Comparison::excuse) |
//! | [`ulp_error`] of a correct overflow is not 0 | [`crate::ulp_error`] |
//!
//! # Departures
//!
//! - Arrays of different lengths give an [`Error`], where the suite reads out of bounds.
//! - Data is in host memory, as slices or [`View`](crate::View)s.
//! - Against a zero reference, `Ulp_Error` long overflowed an integer. This is its later, defined form.

mod floats;

use super::preset::{Arrays, Exact, Preset, Values, check_exact, left_by, route, source, walk};
use crate::api::{Element, Float, Input};
use crate::backend::Backend;
use crate::data::Source;
use crate::error::Error;
use crate::format::{Encoded, Format};
use crate::kernel::convert::Widen;
use crate::kernel::screen::Test;
use crate::kernel::words::Words;
use crate::outcome::Mismatch;
use crate::simd::{Cpu, Vector, with_default_floats};
use crate::walk::{Block, Job};
use core::fmt;
use half::f16;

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
        scalar
            .floats(&[expected], &[actual], Delta::each(&[delta]))
            .check()
            .is_ok()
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
        let route = const { &route::<E, A, A::OwnLane>() };
        Results {
            operation: *self,
            arrays: Arrays::new(source(expected), source(actual), route),
            kind: Kind::Floats(delta),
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
        let exact = const { Exact::of::<T, T>() };
        let (route, kind) = match self.boolean_output && self.vector_size > 1 {
            true => (const { &route::<T, T, f64>() }, Kind::Booleans),
            false => (exact.route(), Kind::Integers(exact)),
        };
        let arrays = Arrays::new(source(expected), source(actual), route);
        Results {
            operation: *self,
            arrays,
            kind,
        }
    }
}

/// δ, the absolute error allowed to each float. The default is `Delta::factor(0.001)`.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Delta<'a> {
    factor: f64,
    /// What the factor multiplies, if not the expected values.
    each: Option<Deltas<'a>>,
}

#[derive(Clone, Copy, Debug)]
struct Deltas<'a> {
    source: Source<'a>,
    format: &'static Format,
    /// To f32 and to f64 lanes.
    widen: [Option<Widen>; 2],
}

impl Default for Delta<'_> {
    fn default() -> Self {
        Self::factor(0.001)
    }
}

impl<'a> Delta<'a> {
    /// `factor` times the expected value, as an f64. The suite's `0.001f` is `0.001f32.into()`.
    pub fn factor(factor: f64) -> Self {
        Self { factor, each: None }
    }

    /// One δ for each lane. [`View::repeat`](crate::View::repeat) gives all the same one.
    pub fn each<D: Float>(deltas: &'a (impl Input<D> + ?Sized)) -> Self {
        let each = Deltas {
            source: source(deltas),
            format: D::FORMAT,
            widen: D::WIDEN,
        };
        Self {
            factor: 1.0,
            each: Some(each),
        }
    }
}

/// An operation's results beside the expected ones, yet to be checked.
#[derive(Clone, Copy)]
#[must_use = "nothing is compared until `check` is called"]
pub struct Results<'a> {
    operation: Operation,
    arrays: Arrays<'a>,
    kind: Kind<'a>,
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    Floats(Delta<'a>),
    Integers(Exact),
    Booleans,
}

impl Results<'_> {
    /// Applies `are_equal` to each element in turn.
    ///
    /// # Errors
    ///
    /// A lane fails: the error holds the first, with an index that counts lanes. Or the arrays differ
    /// in length or shape, do not hold whole vectors, or do not have one δ for each lane.
    #[inline(never)]
    pub fn check(&self) -> Result<(), Error> {
        let job = self.job()?;
        match &self.kind {
            Kind::Floats(delta) => {
                with_default_floats(|| floats::check(&job, delta, self.operation.ulp))
            }
            Kind::Integers(exact) => check_exact(&job, job.len(), *exact),
            Kind::Booleans => with_default_floats(|| walk(&job, job.len(), &mut SameTruth)),
        }
    }

    /// The suite's message for a failure of [`check`](Self::check), as in the [module's example](self).
    ///
    /// Its index counts vectors, whose lanes are printed in braces. Floats have the fewest digits that
    /// tell them apart.
    #[must_use]
    pub fn message(
        &self,
        failure: &Mismatch,
        operation: &str,
        declaration: &str,
    ) -> impl fmt::Display {
        let size = self.operation.vector_size.max(1);
        let (index, formats) = (failure.index() as usize / size, self.arrays.formats());
        let element = move |f: &mut fmt::Formatter, side: &Source, format: &Format| {
            let (open, close) = if size > 1 { ("{", "}") } else { ("", "") };
            f.write_str(open)?;
            for (lane, at) in (index * size..side.len).take(size).enumerate() {
                f.write_str(if lane == 0 { "" } else { ", " })?;
                write_value(f, format, side.code(at))?;
            }
            f.write_str(close)
        };
        fmt::from_fn(move |f| {
            with_default_floats(|| {
                write!(
                    f,
                    "ERROR: test_{operation} {declaration} failed. Error at {index}: Expected: "
                )?;
                element(f, self.arrays.expected(), formats.expected)?;
                f.write_str(", got: ")?;
                element(f, self.arrays.actual(), formats.actual)
            })
        })
    }

    fn job(&self) -> Result<Job<'_>, Error> {
        let job = self.arrays.job(self.operation.backend)?;
        match job.len().checked_rem(self.operation.vector_size) {
            Some(0) => Ok(job),
            _ => Err(Error::Unsupported {
                requirement: "the arrays must hold whole vectors of at least one lane",
            }),
        }
    }
}

impl fmt::Debug for Results<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Results")
            .field("operation", &self.operation)
            .field("arrays", &self.arrays)
            .finish_non_exhaustive()
    }
}

fn write_value(f: &mut fmt::Formatter, format: &Format, code: u64) -> fmt::Result {
    match format.decode(code).finite() {
        Some(value) if format.is_integer() => {
            write!(
                f,
                "{}{}",
                if value.negative { "-" } else { "" },
                value.significand
            )
        }
        _ if format.bits == 32 => write!(f, "{:?}", f32::from_bits(code as u32)),
        _ => write!(f, "{:?}", f64::from_bits(code)),
    }
}

/// Both are zero, or neither is.
#[derive(Clone, Copy)]
struct SameTruth;

impl Test for SameTruth {
    #[inline(always)]
    fn passes<V: Vector>(self, e: V, a: V) -> V::Mask {
        (e.is_zero() & a.is_zero()) | !(e.is_zero() | a.is_zero())
    }
}

impl Preset<f64> for SameTruth {
    fn screen(&mut self, cpu: Cpu, block: &Block<f64>) -> Result<Words, Error> {
        Ok(left_by(cpu, *self, block))
    }

    fn judge(&mut self, pair: &Values) -> Result<(), Error> {
        pair.require((pair.expected == 0.0) == (pair.actual == 0.0))
    }
}

/// `Ulp_Error`: the signed error of `actual` in ULPs of `expected`. The suite takes `actual` first.
///
/// At a power of two the ULP is the smaller gap. An infinite `actual` counts as 2^128 against a finite
/// value. Two NaNs or equal infinities give 0, and one NaN gives NaN.
///
/// ```
/// # use ulpcmp::compat::opencl::ulp_error;
/// assert_eq!(ulp_error(1.0, 1.0 + f32::EPSILON), 2.0);
/// assert_eq!(ulp_error(f32::MAX.into(), f32::INFINITY), 1.0);
/// ```
#[must_use]
pub fn ulp_error(expected: f64, actual: f32) -> f32 {
    with_default_floats(|| floats::ulp_error(f32::FORMAT, expected, actual.into()))
}

/// `Ulp_Error_Half`: as [`ulp_error`], in ULPs of an f16, whose infinity counts as 65536.
///
/// ```
/// # use ulpcmp::{compat::opencl::ulp_error_half, f16};
/// assert_eq!(ulp_error_half(65504.0, f16::INFINITY), 1.0);
/// ```
#[must_use]
pub fn ulp_error_half(expected: f64, actual: f16) -> f32 {
    with_default_floats(|| floats::ulp_error(f16::FORMAT, expected, actual.to_f64_const()))
}
