//! Choosing, at compile time, how two arguments are compared.
//!
//! The macro calls a method on `&&&&Arguments`. The compiler takes off one `&` at a time, and settles
//! on the first method whose bounds may hold, so the choices below are tried in order. Untyped
//! literals then infer from the bounds of that choice alone.

use super::compare::failure;
use super::explain;
use super::holds::{Holds, Scalar};
use crate::api::{Codes, Comparison, Dynamic, Element, Input, Item, PairsWith};
use crate::rule::Tolerance;
use core::fmt::{self, Display};

/// The expected and the actual argument.
#[derive(Debug)]
pub struct Arguments<'a, X: ?Sized, Y: ?Sized>(pub &'a X, pub &'a Y);

impl<X: ?Sized, Y: ?Sized> Copy for Arguments<'_, X, Y> {}

impl<X: ?Sized, Y: ?Sized> Clone for Arguments<'_, X, Y> {
    fn clone(&self) -> Self {
        *self
    }
}

/// One way to compare. `Inferred` holds the types that its bounds find.
pub trait Choice<Inferred> {
    /// The text to panic with, or `None` for a pass.
    fn ulpcmp_failure(self, tolerance: Option<Tolerance>) -> Option<impl Display>;
}

/// Whatever [`Comparison::new`] takes, with its inference, its speed and no more code linked.
impl<X, Y, E: Item, A: PairsWith<E>> Choice<(E, A)> for &&&&Arguments<'_, X, Y>
where
    X: Input<E> + ?Sized,
    Y: Input<A> + ?Sized,
{
    #[inline]
    fn ulpcmp_failure(self, tolerance: Option<Tolerance>) -> Option<impl Display> {
        let comparison = Comparison::<E, A>::new(self.0, self.1);
        let comparison = tolerance.map_or(comparison, |rule| comparison.tolerance(rule));
        (!comparison.all_close()).then(|| fmt::from_fn(move |f| explain(&comparison, f)))
    }
}

/// Other containers of a pair in the table, whose literals infer as they do in slices.
impl<'a, X, Y, E: Item, A: PairsWith<E>, P, Q> Choice<(E, A, P, Q)> for &&&Arguments<'a, X, Y>
where
    X: Holds<'a, E, P> + ?Sized,
    Y: Holds<'a, A, Q> + ?Sized,
{
    fn ulpcmp_failure(self, tolerance: Option<Tolerance>) -> Option<impl Display> {
        failure::<E, A>(self.0.side(), self.1.side(), tolerance)
    }
}

/// One type that is outside the table, so that a literal against a `usize` is a `usize`.
impl<'a, X, Y, T: Scalar, P, Q> Choice<(T, P, Q)> for &&Arguments<'a, X, Y>
where
    X: Holds<'a, T, P> + ?Sized,
    Y: Holds<'a, T, Q> + ?Sized,
{
    fn ulpcmp_failure(self, tolerance: Option<Tolerance>) -> Option<impl Display> {
        failure::<Dynamic, Dynamic>(self.0.side(), self.1.side(), tolerance)
    }
}

/// Any two real types.
impl<'a, X, Y, E: Real, A: Real, P, Q> Choice<(E, A, P, Q)> for &Arguments<'a, X, Y>
where
    X: Holds<'a, E, P> + ?Sized,
    Y: Holds<'a, A, Q> + ?Sized,
{
    fn ulpcmp_failure(self, tolerance: Option<Tolerance>) -> Option<impl Display> {
        failure::<Dynamic, Dynamic>(self.0.side(), self.1.side(), tolerance)
    }
}

trait Real {}

impl<T: Element> Real for T {}
impl<T> Real for Codes<T> {}
impl Real for usize {}
impl Real for isize {}
// The engine refuses an operand that is not.
impl Real for Dynamic {}

impl<X: ?Sized, Y: ?Sized> Arguments<'_, X, Y> {
    /// All else ends here, since a method's own bounds play no part in the choice, and gets one error.
    pub fn ulpcmp_failure(self, _: Option<Tolerance>) -> Option<&'static str>
    where
        X: Comparable<Y>,
    {
        Some("these types cannot be compared")
    }
}

/// Implemented for nothing.
#[diagnostic::on_unimplemented(
    message = "`assert_close!` cannot compare `{Self}` with `{Y}`",
    label = "write each side as a number, a slice or `Vec` of numbers, rows of those, or a `View`",
    note = "collect an iterator, unwrap an `Option`, list the fields of a struct, or cast a 128-bit integer",
    note = "`bool` goes only with `bool`, and a complex value with a complex reference at least as wide",
    note = "`ndarray` and `num-complex` need ulpcmp's features of those names"
)]
pub trait Comparable<Y: ?Sized> {}
