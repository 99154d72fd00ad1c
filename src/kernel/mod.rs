//! The vector algorithms, each written once over [`Vector`](crate::simd::Vector).
//!
//! Pairs are held in *lanes*: f32 where both formats fit one, else f64. A *group* is as many pairs
//! as a `Word` has bits, so a test on a group gives a word, and tests combine by integer logic.
//!
//! A verdict takes up to three stages, each seeing only what the last one left:
//!
//! 1. [`screen`] and [`codes`] run one cheap test straight over the caller's memory, and stop at the
//!    first group in which it does not pass every pair.
//! 2. [`classify`] tries each bound in turn on a block of groups, and sorts the pairs into passing,
//!    failing and too close to call. On a host, [`close_calls`] takes a second look at the last.
//! 3. The [`reference`](crate::rule::reference) judges what is left, in exact arithmetic.
//!
//! A report has a screen of its own, [`within_peaks`], and gives what that leaves to [`peaks`].
//!
//! Scaled and complex values have kernels of their own, in [`compound`].
//!
//! Nearly all margins rest on one fact: rounding never reverses an order. If the rounded difference
//! is *strictly* below a rounded bound, then so is the true one; and likewise above.
//!
//! Many tests are on a float's bits, read as an integer. Sizes order as their bits do, with infinity
//! next and NaNs last. So a *step* of a constant is 1 added to its bits, which is at least one rounding
//! (2^-24 of an f32); and the bits 1 are the least subnormal, which only a zero is below.

pub(crate) mod classify;
pub(crate) mod close_calls;
pub(crate) mod codes;
pub(crate) mod columns;
pub(crate) mod compound;
pub(crate) mod convert;
pub(crate) mod device;
pub(crate) mod grid;
pub(crate) mod own_bounds;
pub(crate) mod pairs;
pub(crate) mod peaks;
pub(crate) mod plan;
pub(crate) mod screen;
pub(crate) mod set_aside;
pub(crate) mod skip;
pub(crate) mod sum;
pub(crate) mod within_peaks;
