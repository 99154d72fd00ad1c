//! The short forms. Each links only the walk that it needs.

use super::parallel::Threads;
use super::{Chunk, ComparableTo, Comparison, Element, Input, run};
use crate::error::Error;
use crate::outcome::{Norms, Report};
use crate::policy::{Gate, Policy};
use crate::simd::Cpu;
use crate::tolerance::Tolerance;
use crate::tuning::SHORT_VERDICTS_USE_BLOCKS;
use crate::walk::{Data, Engine, Job, Route, Scan, scan_unstaged};

#[inline]
fn job<'a>(
    route: &'static Route,
    data: &'a Data<'a>,
    tolerance: &'a Tolerance,
) -> Result<Job<'a>, Error> {
    Job::new(route, data, tolerance, Some(Cpu::best()), 0)
}

/// On a microcontroller, types with a screen of their own do without the block kernels, to save flash.
const fn scan<E: Element, A: ComparableTo<E>>() -> Scan {
    if !SHORT_VERDICTS_USE_BLOCKS && A::ROUTE.screen.is_some() {
        scan_unstaged
    } else {
        A::PairLane::WALKS.scan
    }
}

/// Whether every pair passes. It stops at the first failure.
///
/// Different lengths or shapes and invalid tolerances give `false`; [`check`] says why.
/// Two empty arrays pass. Untyped float literals infer as `f64`.
///
/// ```
/// use ulpcmp::{Tolerance, all_close};
///
/// assert!(all_close(&[1.0, 2.0], &[1.0f32, 2.0000002], Tolerance::ulps(1)));
/// assert!(!all_close(&[f32::NAN], &[f32::NAN], Tolerance::abs(1.0)));
/// ```
#[must_use]
#[inline]
pub fn all_close<E: Element, A: ComparableTo<E>>(
    expected: &(impl Input<E> + ?Sized),
    actual: &(impl Input<A> + ?Sized),
    tolerance: Tolerance,
) -> bool {
    let chunk = Chunk::new(expected, actual);
    run::passes_at_once(A::ROUTE, &chunk.data, &tolerance, Cpu::best())
        || job(A::ROUTE, &chunk.data, &tolerance).is_ok_and(|job| {
            run::first_failure(&job, const { scan::<E, A>() }, Threads::ONE).is_none()
        })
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
pub fn check<E: Element, A: ComparableTo<E>>(
    expected: &(impl Input<E> + ?Sized),
    actual: &(impl Input<A> + ?Sized),
    tolerance: Tolerance,
) -> Result<(), Error> {
    let chunk = Chunk::new(expected, actual);
    if run::passes_at_once(A::ROUTE, &chunk.data, &tolerance, Cpu::best()) {
        return Ok(());
    }
    run::check_pairs(
        &job(A::ROUTE, &chunk.data, &tolerance)?,
        const { scan::<E, A>() },
        Threads::ONE,
    )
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
/// Different lengths or shapes, or an invalid tolerance. A failure is *not* an error here.
#[inline]
pub fn report<E: Element, A: ComparableTo<E>>(
    expected: &(impl Input<E> + ?Sized),
    actual: &(impl Input<A> + ?Sized),
    tolerance: Tolerance,
) -> Result<Report, Error> {
    let chunk = Chunk::new(expected, actual);
    let job = job(A::UNSCREENED_ROUTE, &chunk.data, &tolerance)?;
    run::report(
        &job,
        const { A::PairLane::WALKS.record },
        &Policy::NONE,
        Threads::ONE,
    )
}

/// The norms of both arrays and of their difference. Any NaN counts as a failure;
/// [`Comparison::norms`] takes a tolerance with `nan_equal`.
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
pub fn norms<E: Element, A: ComparableTo<E>>(
    expected: &(impl Input<E> + ?Sized),
    actual: &(impl Input<A> + ?Sized),
) -> Result<Norms, Error> {
    Comparison::new(expected, actual).norms()
}

/// Holds the relative L2 error, the NMSE or the SNR to a limit. It needs two of the sums of
/// [`norms`], and gives the same figure.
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
#[inline]
pub fn gate<E: Element, A: ComparableTo<E>>(
    expected: &(impl Input<E> + ?Sized),
    actual: &(impl Input<A> + ?Sized),
    gate: Gate,
) -> Result<(), Error> {
    run::gate(
        &job(
            A::UNSCREENED_ROUTE,
            &Chunk::new(expected, actual).data,
            &Tolerance::EXACT,
        )?,
        const { A::PairLane::WALKS.sum_for_gate },
        Threads::ONE,
        gate,
    )
}

/// Panics with the [`Report`] unless the arrays match.
///
/// Without a tolerance it uses [`Tolerance::default_for`] the actual type. A message with format
/// arguments may follow the tolerance. The arrays are borrowed, so pass a generic `&impl Input<T>` as `*x`.
///
/// ```
/// use ulpcmp::{Tolerance, assert_close};
///
/// let (expected, actual) = (vec![1.0f32, 2.0], [1.0f32, 2.000001]);
/// assert_close!(expected, actual);
/// assert_close!(expected, actual, Tolerance::ulps(4), "in layer {}", 3);
/// ```
#[macro_export]
macro_rules! assert_close {
    ($expected:expr, $actual:expr $(,)?) => {
        $crate::assert_close!(@on $crate::Comparison::new(&$expected, &$actual), "", "")
    };
    ($expected:expr, $actual:expr, $tolerance:expr $(,)?) => {
        $crate::assert_close!(@on $crate::Comparison::new(&$expected, &$actual).tolerance($tolerance), "", "")
    };
    ($expected:expr, $actual:expr, $tolerance:expr, $($message:tt)+) => {
        $crate::assert_close!(@on $crate::Comparison::new(&$expected, &$actual).tolerance($tolerance), ": ", $($message)+)
    };
    (@on $comparison:expr, $colon:literal, $($message:tt)+) => {
        match &$comparison {
            comparison if comparison.all_close() => {}
            comparison => {
                let report = comparison.report();
                let text: &dyn ::core::fmt::Display = match &report {
                    ::core::result::Result::Ok(report) => report,
                    ::core::result::Result::Err(error) => error,
                };
                ::core::panic!("assert_close! failed{}{}\n{}", $colon, ::core::format_args!($($message)+), text)
            }
        }
    };
}
