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

use super::preset::{Arrays, Block, Preset, Values, route, source};
use crate::api::Input;
use crate::data::Source;
use crate::outcome::{Error, Fault};
use crate::simd::{Backend, Cpu, PairSet, dispatch, with_default_floats};
use core::iter::zip;
use core::ops::Range;

/// What an array is compared with: an `f32`, or a reference to any [`Input`] of them. The trait is sealed.
pub trait Operand: sealed::Operand {}

impl Operand for f32 {}
impl<I: Input<f32> + ?Sized> Operand for &I {}

mod sealed {
    use super::{Input, Source, source};

    #[derive(Debug)]
    pub enum Side<'a> {
        Value(f32),
        Array(Source<'a>),
    }

    pub(crate) trait Operand {
        fn side(&self) -> Side<'_>;
    }

    impl Operand for f32 {
        fn side(&self) -> Side<'_> {
            Side::Value(*self)
        }
    }

    impl<I: Input<f32> + ?Sized> Operand for &I {
        fn side(&self) -> Side<'_> {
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
        self.run(expected.side(), Some(source(actual)), out)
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
        self.run(expected.side(), None, actual)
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
        let (value, arrays) = match (expected, actual) {
            (Side::Array(expected), Some(actual)) => (None, Some([expected, actual])),
            (Side::Array(expected), None) if expected.len != out.len() => {
                return Err(Error::LengthMismatch {
                    expected: expected.len,
                    actual: out.len(),
                });
            }
            (Side::Array(expected), None) => (None, Some([expected; 2])),
            (Side::Value(value), actual) => (Some(value), actual.map(|actual| [actual; 2])),
        };
        let mut rule = Rule {
            equal: self.equal,
            value,
            in_place: actual.is_none(),
            out,
        };
        with_default_floats(|| {
            let Some([expected, actual]) = arrays else {
                // The reference has no kernels, and the portable loop is its scalar rule.
                let cpu = self.backend.executor()?.cpu().unwrap_or(Cpu::Portable);
                rule.fill(cpu, 0..rule.out.len(), &[], &[]);
                return Ok(());
            };
            let arrays = Arrays::new(
                expected,
                actual,
                const { route::<f32, f32, f32>() },
                self.backend,
            );
            let arrays = arrays.checked()?;
            Error::require_len("output entries", arrays.len(), rule.out.len())?;
            arrays.walk(&mut rule)
        })
    }
}

struct Rule<'a> {
    equal: bool,
    /// It stands for every expected value.
    value: Option<f32>,
    /// Whether `out` holds the actual values.
    in_place: bool,
    out: &'a mut [f32],
}

#[inline(always)]
fn mark(equal: bool, expected: f32, actual: f32) -> f32 {
    f32::from_bits(if (expected == actual) == equal {
        1f32.to_bits()
    } else {
        0
    })
}

impl Rule<'_> {
    /// Vectors store only bytes, so these loops are left to the compiler to vectorise.
    #[inline(never)]
    fn fill(&mut self, cpu: Cpu, range: Range<usize>, expected: &[[u8; 4]], actual: &[[u8; 4]]) {
        #[inline(always)]
        fn each(rule: &mut Rule, range: Range<usize>, expected: &[[u8; 4]], actual: &[[u8; 4]]) {
            let equal = rule.equal;
            let (out, read) = (
                rule.out.get_mut(range).unwrap_or_default(),
                f32::from_ne_bytes,
            );
            match (rule.value, rule.in_place) {
                (Some(value), true) => {
                    for out in out {
                        *out = mark(equal, value, *out);
                    }
                }
                (Some(value), false) => {
                    for (out, a) in zip(out, actual) {
                        *out = mark(equal, value, read(*a));
                    }
                }
                (None, true) => {
                    for (out, e) in zip(out, expected) {
                        *out = mark(equal, read(*e), *out);
                    }
                }
                (None, false) => {
                    for (out, (e, a)) in zip(out, zip(expected, actual)) {
                        *out = mark(equal, read(*e), read(*a));
                    }
                }
            }
        }

        dispatch!(cpu, |_isa| each(self, range, expected, actual));
    }
}

impl Preset<f32> for Rule<'_> {
    fn screen(&mut self, block: &Block<f32>) -> Result<PairSet, Fault> {
        let (expected, actual) = (
            block.lanes.expected.as_flattened(),
            block.lanes.actual.as_flattened(),
        );
        self.fill(block.cpu, block.range.clone(), expected, actual);
        Ok(PairSet::EMPTY)
    }

    fn judge(&mut self, pair: &Values) -> Result<(), Error> {
        if let Some(out) = self.out.get_mut(pair.index()) {
            let actual = if self.in_place {
                *out
            } else {
                pair.actual as f32
            };
            *out = mark(
                self.equal,
                self.value.unwrap_or(pair.expected as f32),
                actual,
            );
        }
        Ok(())
    }
}
