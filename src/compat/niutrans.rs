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

use super::preset::{Arrays, Block, Preset, ScalarPair, route, source, walk};
use crate::api::Input;
use crate::data::Source;
use crate::outcome::{Error, Fault};
use crate::simd::{Backend, PairSet, dispatch, with_default_floats};
use core::iter::zip;

/// What an array is compared with: an `f32`, or a reference to any [`Input`] of them. The trait is sealed.
pub trait Operand: Erase {}

impl Operand for f32 {}
impl<I: Input<f32> + ?Sized> Operand for &I {}

pub(crate) trait Erase {
    /// One value, or else an array.
    fn erase(&self) -> (Option<f32>, Option<Source<'_>>);
}

impl Erase for f32 {
    fn erase(&self) -> (Option<f32>, Option<Source<'_>>) {
        (Some(*self), None)
    }
}

impl<I: Input<f32> + ?Sized> Erase for &I {
    fn erase(&self) -> (Option<f32>, Option<Source<'_>>) {
        (None, Some(source(*self)))
    }
}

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
        self.run(expected.erase(), Some(source(actual)), out)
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
        self.run(expected.erase(), None, actual)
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
    fn run(
        &self,
        (value, expected): (Option<f32>, Option<Source>),
        actual: Option<Source>,
        out: &mut [f32],
    ) -> Result<(), Error> {
        let rule = Rule {
            equal: self.equal,
            value,
            in_place: actual.is_none(),
        };
        // A walk takes two arrays, so one that is alone is given twice.
        let (Some(expected), Some(actual)) = (expected.or(actual), actual.or(expected)) else {
            self.backend.executor()?;
            with_default_floats(|| out.iter_mut().for_each(|out| rule.mark(out, 0.0, 0.0)));
            return Ok(());
        };
        if rule.in_place && expected.len != out.len() {
            let (expected, actual) = (expected.len, out.len());
            return Err(Error::LengthMismatch { expected, actual });
        }
        let route = const { route::<f32, f32, f32>() };
        let arrays = Arrays::new(expected, actual, route, self.backend);
        let arrays = arrays.checked()?;
        Error::require_len("output entries", arrays.len(), out.len())?;
        with_default_floats(|| walk(&arrays, &mut Marker { rule, out }))
    }
}

#[derive(Clone, Copy)]
struct Rule {
    equal: bool,
    /// It stands for every expected value.
    value: Option<f32>,
    /// Whether `out` holds the actual values.
    in_place: bool,
}

impl Rule {
    #[inline(always)]
    fn mark(self, out: &mut f32, expected: f32, actual: f32) {
        let actual = if self.in_place { *out } else { actual };
        let is_equal = self.value.unwrap_or(expected) == actual;
        *out = if is_equal == self.equal { 1.0 } else { 0.0 };
    }
}

struct Marker<'a> {
    rule: Rule,
    out: &'a mut [f32],
}

impl Preset<f32> for Marker<'_> {
    /// Vectors store only bytes, so this loop is left to the compiler to vectorise.
    fn screen(&mut self, block: &Block<f32>) -> Result<PairSet, Fault> {
        let out = self.out.get_mut(block.range.clone()).ok_or(Fault)?;
        let expected = block.lanes.expected.as_flattened();
        let actual = block.lanes.actual.as_flattened();
        dispatch!(block.cpu, |_isa| {
            let rule = self.rule;
            for (out, (&e, &a)) in zip(out, zip(expected, actual)) {
                rule.mark(out, f32::from_ne_bytes(e), f32::from_ne_bytes(a));
            }
        });
        Ok(PairSet::EMPTY)
    }

    fn judge(&mut self, pair: &ScalarPair) -> Result<(), Error> {
        let out = self.out.get_mut(pair.index()).ok_or(Fault)?;
        self.rule
            .mark(out, pair.expected as f32, pair.actual as f32);
        Ok(())
    }
}
