//! Whole arrays: their first failure, and its message.

use super::{Delta, Operation, floats};
use crate::compat::preset::{Arrays, Lookup, ScanFn, Test, check_each};
use crate::data::Source;
use crate::format::Format;
use crate::outcome::{Error, Mismatch};
use crate::simd::{Executor, Vector, with_default_floats};
use core::fmt;

/// An operation's results beside the expected ones, yet to be checked.
#[derive(Clone, Copy)]
#[must_use = "nothing is compared until `check` is called"]
pub struct Results<'a> {
    pub(super) operation: Operation,
    pub(super) arrays: Arrays<'a>,
    pub(super) kind: ElementKind<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum ElementKind<'a> {
    Floats(Delta<'a>),
    Integers(Lookup<ScanFn>),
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
        let (data, ulp) = (&self.arrays.data, self.operation.ulp);
        let are_whole = data.actual.len.checked_rem(self.operation.vector_size) == Some(0);
        if let ElementKind::Floats(delta) = &self.kind
            && are_whole
            && Executor::of(self.operation.backend).is_some()
            && floats::few_pass([&data.expected, &data.actual], delta, ulp)
        {
            return Ok(());
        }
        let arrays = self.arrays.checked()?;
        let requirement = "the arrays must hold whole vectors of at least one lane";
        Error::require(are_whole, requirement)?;
        match &self.kind {
            ElementKind::Floats(delta) => {
                with_default_floats(|| floats::check(&arrays, delta, ulp))
            }
            ElementKind::Integers(scan) => self.arrays.check_exact(*scan),
            ElementKind::Booleans => {
                check_each(&arrays, SameTruth, |e, a| (e == 0.0) == (a == 0.0))
            }
        }
    }

    /// The suite's message for a failure of [`check`](Self::check), as in the [module's example](super).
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
        let index = failure.index() as usize / size;
        let element = move |f: &mut fmt::Formatter, side: &Source| {
            let (open, close) = if size > 1 { ("{", "}") } else { ("", "") };
            f.write_str(open)?;
            for (lane, at) in (index * size..side.len).take(size).enumerate() {
                f.write_str(if lane == 0 { "" } else { ", " })?;
                write_value(f, side.format, side.code(at).map_err(|_| fmt::Error)?)?;
            }
            f.write_str(close)
        };
        fmt::from_fn(move |f| {
            with_default_floats(|| {
                write!(f, "ERROR: test_{operation} {declaration} failed. ")?;
                write!(f, "Error at {index}: Expected: ")?;
                element(f, &self.arrays.data.expected)?;
                f.write_str(", got: ")?;
                element(f, &self.arrays.data.actual)
            })
        })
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
            let sign = if value.negative { "-" } else { "" };
            write!(f, "{sign}{}", value.significand)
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
