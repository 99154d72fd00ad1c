//! NiuTrans.Tensor's `Equal` and `NotEqual`, which give a mask of 1.0 and 0.0 and no verdict.
//!
//! The expected side is one value, or a second array.
//!
//! ```
//! use ulpcmp::compat::niutrans::Relation;
//!
//! let mut mask = [0.0; 3];
//! Relation::equal().mask_into(2.0, &[1.0, 2.0, f32::NAN], &mut mask)?;
//! assert_eq!(mask, [0.0, 1.0, 0.0]);
//! # Ok::<(), ulpcmp::Error>(())
//! ```
//!
//! # Oddities that are kept
//!
//! [`Comparison::failure_mask`](crate::Comparison::failure_mask) gives a native mask.
//!
//! | NiuTrans | The native [`Tolerance`](crate::Tolerance) that avoids it |
//! |---|---|
//! | A NaN is not equal to itself | `EXACT.nan_equal()` |
//! | −0 equals +0 | `EXACT.signed_zeros()`, `BITWISE` |
//! | The value is an f32, so 16777217 equals 16777216 | `abs(0.0)` with an f64 reference |
//!
//! # Departures
//!
//! - Arrays that differ in length or shape give an [`Error`], where NiuTrans ends the process.
//! - Data is in host memory: there is no CUDA path.

use super::preset::{Arrays, Preset, Values, route, source, walk};
use crate::api::{Input, View};
use crate::backend::Backend;
use crate::data::Source;
use crate::error::Error;
use crate::format::Token;
use crate::kernel::words::{NONE, Words};
use crate::simd::{Cpu, dispatch, with_default_floats};
use crate::walk::Block;
use core::iter::zip;

/// What an array is compared with: an `f32`, or a reference to any [`Input`] of them. The trait is sealed.
pub trait Operand: sealed::Operand {}

impl Operand for f32 {}
impl<I: Input<f32> + ?Sized> Operand for &I {}

mod sealed {
    use super::{Input, Source, Token, source};

    #[derive(Debug)]
    pub enum Side<'a> {
        Value(f32),
        Array(Source<'a>),
    }

    pub trait Operand {
        fn side(&self, _: Token) -> Side<'_>;
    }

    impl Operand for f32 {
        fn side(&self, _: Token) -> Side<'_> {
            Side::Value(*self)
        }
    }

    impl<I: Input<f32> + ?Sized> Operand for &I {
        fn side(&self, _: Token) -> Side<'_> {
            Side::Array(source(*self))
        }
    }
}
use sealed::Side;

/// `Equal` or `NotEqual`, as IEEE 754 defines them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Relation {
    equal: bool,
    backend: Backend,
}

impl Relation {
    /// `Equal`: 1.0 where the two are equal, and 0.0 elsewhere.
    pub fn equal() -> Self {
        Self {
            equal: true,
            backend: Backend::detect(),
        }
    }

    /// `NotEqual`: the complement of [`equal`](Self::equal).
    pub fn not_equal() -> Self {
        Self {
            equal: false,
            ..Self::equal()
        }
    }

    /// The back end, in place of [`Backend::detect`].
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// Writes the mask to `out`, in row-major order.
    ///
    /// ```
    /// # use ulpcmp::compat::niutrans::Relation;
    /// let mut mask = [0.0; 2];
    /// Relation::not_equal().mask_into(&[1.0, 2.0], &[1.0, 3.0], &mut mask)?;
    /// assert_eq!(mask, [0.0, 1.0]);
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The lengths or shapes differ. Then `out` is unchanged.
    pub fn mask_into(
        &self,
        expected: impl Operand,
        actual: &(impl Input<f32> + ?Sized),
        out: &mut [f32],
    ) -> Result<(), Error> {
        self.run(expected.side(Token::KEY), Some(source(actual)), out)
    }

    /// Replaces `actual` with the mask.
    ///
    /// ```
    /// # use ulpcmp::compat::niutrans::Relation;
    /// let mut values = [-0.0, 5.0];
    /// Relation::equal().mask_in_place(0.0, &mut values)?;
    /// assert_eq!(values, [1.0, 0.0]);
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The lengths differ. Then `actual` is unchanged.
    pub fn mask_in_place(&self, expected: impl Operand, actual: &mut [f32]) -> Result<(), Error> {
        self.run(expected.side(Token::KEY), None, actual)
    }

    /// The mask as a new vector. It needs the `std` feature.
    ///
    /// ```
    /// # use ulpcmp::compat::niutrans::Relation;
    /// assert_eq!(Relation::equal().mask(1.0, &[1.0, 2.0])?, [1.0, 0.0]);
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The lengths or shapes differ, or there is no memory for the mask.
    #[cfg(feature = "std")]
    pub fn mask(
        &self,
        expected: impl Operand,
        actual: &(impl Input<f32> + ?Sized),
    ) -> Result<std::vec::Vec<f32>, Error> {
        // A view that repeats can be longer than any allocation.
        let (mut out, len) = (std::vec::Vec::new(), source(actual).len);
        out.try_reserve_exact(len).map_err(|_| Error::Unsupported {
            requirement: "the mask must fit in memory",
        })?;
        out.resize(len, 0.0);
        self.mask_into(expected, actual, &mut out).map(|()| out)
    }

    /// Without `actual`, the actual values are those in `out`.
    #[inline(never)]
    fn run(&self, expected: Side, actual: Option<Source>, out: &mut [f32]) -> Result<(), Error> {
        let len = actual.map_or(out.len(), |actual| actual.len);
        let repeated;
        let expected = match &expected {
            Side::Array(array) => *array,
            Side::Value(value) => {
                let shape = actual.and_then(|actual| actual.shape());
                repeated = View::repeat(value, shape.map_or(&[len], |shape| shape.as_slice()))?;
                source(&repeated)
            }
        };
        if expected.len != len {
            return Err(Error::LengthMismatch {
                expected: expected.len,
                actual: len,
            });
        }
        Error::require_len("output entries", len, out.len())?;
        let arrays = Arrays::new(
            expected,
            actual.unwrap_or(expected),
            const { &route::<f32, f32, f32>() },
        );
        let job = arrays.job(self.backend)?;
        let marks = if self.equal { [1.0, 0.0] } else { [0.0, 1.0] };
        let mut rule = Rule {
            marks,
            in_place: actual.is_none(),
            out,
        };
        with_default_floats(|| walk(&job, len, &mut rule))
    }
}

struct Rule<'a> {
    /// For an equal pair, and for any other.
    marks: [f32; 2],
    in_place: bool,
    out: &'a mut [f32],
}

#[inline(always)]
fn mark([equal, other]: [f32; 2], expected: f32, actual: f32) -> f32 {
    if expected == actual { equal } else { other }
}

impl Preset<f32> for Rule<'_> {
    fn screen(&mut self, cpu: Cpu, block: &Block<f32>) -> Result<Words, Error> {
        let (marks, in_place) = (self.marks, self.in_place);
        let out = self.out.get_mut(block.range.clone()).unwrap_or_default();
        let (expected, actual) = (
            block.lanes.expected.as_flattened(),
            block.lanes.actual.as_flattened(),
        );
        // Vectors store only bytes, so these loops are left to the compiler to vectorise.
        dispatch!(cpu, |_isa| if in_place {
            for (out, e) in zip(&mut *out, expected) {
                *out = mark(marks, f32::from_ne_bytes(*e), *out);
            }
        } else {
            for (out, (e, a)) in zip(&mut *out, zip(expected, actual)) {
                *out = mark(marks, f32::from_ne_bytes(*e), f32::from_ne_bytes(*a));
            }
        });
        Ok(NONE)
    }

    fn judge(&mut self, pair: &Values) -> Result<(), Error> {
        if let Some(out) = self.out.get_mut(pair.index()) {
            let actual = if self.in_place {
                *out
            } else {
                pair.actual as f32
            };
            *out = mark(self.marks, pair.expected as f32, actual);
        }
        Ok(())
    }
}
