//! The short forms. Each links only the walk that it needs.

use super::{Chunk, Comparison, Input, Item, PairsWith};
use crate::engine::Request;
use crate::outcome::{Error, Norms, Report};
use crate::rule::{Gate, Tolerance};
use crate::simd::Backend;

/// Whether every pair passes. It stops at the first failure.
///
/// Different lengths or shapes and invalid tolerances give `false`; [`check`] says why.
/// Two empty arrays pass. Untyped float literals infer as `f64`. Anything that is `AsRef<[T]>` is
/// taken as flat, so the shapes of two matrices are not compared: see [`Input`].
///
/// ```
/// use ulpcmp::{Tolerance, all_close};
///
/// assert!(all_close(&[1.0, 2.0], &[1.0f32, 2.0000002], Tolerance::ulps(1)));
/// assert!(!all_close(&[f32::NAN], &[f32::NAN], Tolerance::abs(1.0)));
/// ```
#[must_use]
#[inline]
pub fn all_close<E: Item, A: PairsWith<E>>(
    expected: &(impl Input<E> + ?Sized),
    actual: &(impl Input<A> + ?Sized),
    tolerance: Tolerance,
) -> bool {
    let chunk = Chunk::new(expected, actual);
    let request = Request::new(&chunk.data, &tolerance, Backend::detect());
    request.passes_at_once(A::short_scan) || request.no_pair_fails(A::short_scan)
}

/// As [`all_close`], with the reason.
///
/// ```
/// use ulpcmp::{Tolerance, check};
///
/// let error = check(&[1u8, 2, 3], &[1u8, 2, 5], Tolerance::abs(1.0)).unwrap_err();
/// assert_eq!(error.mismatch().map(|failure| failure.index()), Some(2));
/// ```
///
/// # Errors
///
/// Anything but a pass: the first failure, different lengths or shapes, or an invalid tolerance.
#[inline]
pub fn check<E: Item, A: PairsWith<E>>(
    expected: &(impl Input<E> + ?Sized),
    actual: &(impl Input<A> + ?Sized),
    tolerance: Tolerance,
) -> Result<(), Error> {
    let chunk = Chunk::new(expected, actual);
    let request = Request::new(&chunk.data, &tolerance, Backend::detect());
    if request.passes_at_once(A::short_scan) {
        Ok(())
    } else {
        request.check_pairs(A::short_scan)
    }
}

/// The whole picture, pass or fail.
///
/// ```
/// use ulpcmp::{Tolerance, report};
///
/// let report = report(&[1.0f32, 2.0, 4.0], &[1.0f32, 2.5, 4.0], Tolerance::rel(0.1))?;
/// assert!(!report.passed());
/// assert_eq!(report.max_rel().map(|peak| (peak.value(), peak.index())), Some((0.25, 1)));
/// # Ok::<(), ulpcmp::Error>(())
/// ```
///
/// # Errors
///
/// Different lengths or shapes, or an invalid tolerance. A failure is *not* an error here, so
/// `report(..).is_ok()` is no verdict: ask [`Report::passed`].
#[inline]
pub fn report<E: Item, A: PairsWith<E>>(
    expected: &(impl Input<E> + ?Sized),
    actual: &(impl Input<A> + ?Sized),
    tolerance: Tolerance,
) -> Result<Report, Error> {
    let chunk = Chunk::new(expected, actual);
    Request::new(&chunk.data, &tolerance, Backend::detect()).report(A::report)
}

/// The norms of both arrays and of their difference, which are no verdict. Any NaN counts as a failure;
/// [`Comparison::norms`](crate::Comparison::norms) takes a tolerance with `nan_equal`.
///
/// ```
/// let norms = ulpcmp::norms(&[3.0f32, 4.0], &[3.0f32, 4.5])?;
/// assert_eq!((norms.expected().l2(), norms.rel_l2()), (5.0, 0.1));
/// # Ok::<(), ulpcmp::Error>(())
/// ```
///
/// # Errors
///
/// Different lengths or shapes, or input with neither a finite pair nor a non-finite one that fails.
#[inline]
pub fn norms<E: Item, A: PairsWith<E>>(
    expected: &(impl Input<E> + ?Sized),
    actual: &(impl Input<A> + ?Sized),
) -> Result<Norms, Error> {
    let chunk = Chunk::new(expected, actual);
    Request::new(&chunk.data, &Tolerance::EXACT, Backend::detect()).norms(A::sum)
}

/// Holds one figure of the whole array to a limit. That is right to 1e-12 rather than exact, and no pair
/// is held to a bound. All gates but the cosine and the correlation take a fraction of the time of [`norms`].
///
/// ```
/// use ulpcmp::{Gate, gate};
///
/// let (expected, actual) = ([3.0f32, 4.0], [3.0f32, 4.5]);
/// gate(&expected, &actual, Gate::MinSnrDb(15.0))?;
///
/// let error = gate(&expected, &actual, Gate::MaxRelL2(0.01)).unwrap_err();
/// assert_eq!(error.to_string(), "relative L2 error 1.000000e-1 exceeds 1e-2");
/// # Ok::<(), ulpcmp::Error>(())
/// ```
///
/// # Errors
///
/// Anything but a pass: the gate fails, its limit is invalid, or [`norms`] would refuse the input.
#[inline(always)] // So that a program links only what its gates need.
pub fn gate<E: Item, A: PairsWith<E>>(
    expected: &(impl Input<E> + ?Sized),
    actual: &(impl Input<A> + ?Sized),
    gate: Gate,
) -> Result<(), Error> {
    if gate.needs_all_sums() {
        return Comparison::new(expected, actual).gate(gate);
    }
    let chunk = Chunk::new(expected, actual);
    Request::new(&chunk.data, &Tolerance::EXACT, Backend::detect()).gate(A::sum_for_gate, gate)
}
