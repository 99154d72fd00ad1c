//! [`assert_close!`](crate::assert_close), and what it expands to. Nothing else here is stable.

mod argument;
mod choice;
mod compare;
mod holds;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(doctest)]
mod refused;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/assertions.md")]
struct AssertionsPage;

pub use choice::{Arguments, Choice};

use crate::api::{Comparison, Item, PairsWith};
use crate::outcome::Outcome;
use crate::tuning::ASSERTIONS_DIAGNOSE;
use core::fmt;

/// Panics with the [`Report`](crate::Report) unless `actual` matches `expected`. The findings of a
/// [`Diagnosis`](crate::Diagnosis) come with it, except on bare metal, which links none of that code.
///
/// ```
/// use ulpcmp::{Tolerance, assert_close};
///
/// assert_close!(0.3, 0.1 + 0.2);
/// assert_close!([[1.0f32, 2.0]], vec![vec![1.0, 2.000001]], Tolerance::ulps(4));
/// assert_close!([true, false], vec![true, false], "in layer {}", 3);
/// ```
///
/// A tolerance may follow the values, and then a message with format arguments. The default is
/// [`Tolerance::default_between`](crate::Tolerance::default_between) the two types, with the
/// [default check](crate::Comparison::new). Each side is
/// evaluated once and borrowed, so pass a generic `&impl Input<T>` as `*x`.
///
/// | A side may be | Its shape |
/// |---|---|
/// | a single value | has no axes |
/// | a slice, an array, a `Vec` or any other `AsRef<[T]>` | is that of the other side: see [`Input`](crate::Input) |
/// | rows of those, up to 8 deep | has an axis for each level. Rows of different lengths fail |
/// | any other [`Input`](crate::Input), or an `ndarray` array under the feature `ndarray` | is its own |
///
/// Values may be of any two real types, `usize` and `isize` included, or both `bool`, or both
/// [`Complex`](crate::Complex). A `[T; 2]` is a row of two real values. A pair outside [`PairsWith`] is
/// compared as [`Operand`](crate::Operand)s are, and links the kernels of every type.
#[macro_export]
macro_rules! assert_close {
    (@on $expected:expr, $actual:expr, $tolerance:expr, $colon:literal, $($message:tt)+) => {{
        use $crate::assert::Choice as _;
        match (&&&&$crate::assert::Arguments(&$expected, &$actual)).ulpcmp_failure($tolerance) {
            ::core::option::Option::None => {}
            ::core::option::Option::Some(failure) => {
                ::core::panic!("assert_close! failed{}{}\n{}", $colon, ::core::format_args!($($message)+), failure)
            }
        };
    }};
    ($expected:expr, $actual:expr $(,)?) => {
        $crate::assert_close!(@on $expected, $actual, ::core::option::Option::None, "", "")
    };
    ($expected:expr, $actual:expr, $margin:ident = $($rest:tt)*) => {
        ::core::compile_error!("`assert_close!` has no named margins: write a tolerance, such as `Tolerance::rel(1e-6).or_abs(1e-9)`")
    };
    ($expected:expr, $actual:expr, $format:literal $(, $($argument:tt)*)?) => {
        $crate::assert_close!(@on $expected, $actual, $crate::assert::no_tolerance($format), ": ", $format $(, $($argument)*)?)
    };
    ($expected:expr, $actual:expr, $tolerance:expr $(,)?) => {
        $crate::assert_close!(@on $expected, $actual, ::core::option::Option::Some($tolerance), "", "")
    };
    ($expected:expr, $actual:expr, $tolerance:expr, $($message:tt)+) => {
        $crate::assert_close!(@on $expected, $actual, ::core::option::Option::Some($tolerance), ": ", $($message)+)
    };
}

/// A literal in the place of the tolerance.
#[diagnostic::on_unimplemented(
    message = "a bare number is no tolerance",
    label = "write `Tolerance::abs(..)`, `Tolerance::rel(..)` or `Tolerance::ulps(..)`"
)]
pub trait Message {}

#[diagnostic::do_not_recommend]
impl Message for &str {}

/// Refuses a number. The compiler alone would advise making it a message, which drops the bound.
#[inline]
pub fn no_tolerance(_: impl Message) -> Option<crate::Tolerance> {
    None
}

/// What is printed for a comparison that has failed.
#[cold]
fn explain<E: Item, A: PairsWith<E>>(
    comparison: &Comparison<'_, E, A>,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    let outcome = &match comparison.report() {
        Ok(report) => Outcome::from(report),
        Err(error) => return write!(f, "{error}"),
    };
    if !ASSERTIONS_DIAGNOSE {
        return write!(f, "{}", outcome.report());
    }
    match &outcome.diagnose(comparison) {
        Ok(diagnosis) => write!(f, "{}", outcome.explained(diagnosis)),
        Err(error) => write!(f, "{}\n{error}", outcome.report()),
    }
}
