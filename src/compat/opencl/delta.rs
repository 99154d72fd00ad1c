//! The absolute error that `are_equal` allows.

use crate::api::{Float, Input};
use crate::compat::preset::{Widen, source, wideners};
use crate::data::{Source, read_code};
use crate::outcome::Fault;

/// δ, the absolute error allowed to each float. The default is `Delta::factor(0.001)`.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Delta<'a> {
    pub(super) factor: f64,
    /// What the factor multiplies, if not the expected values.
    pub(super) each: Option<Deltas<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Deltas<'a> {
    pub source: Source<'a>,
    /// To f32 and to f64 lanes.
    pub widen: [Option<Widen>; 2],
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
            widen: const { wideners(D::FORMAT.dtype) },
        };
        Self {
            factor: 1.0,
            each: Some(each),
        }
    }

    /// The error allowed at `index`: |δ|, or the epsilon of δ's type if that is more.
    #[inline]
    pub(super) fn at(&self, index: usize, expected: f64) -> Result<f64, Fault> {
        let (delta, epsilon) = match &self.each {
            None => (self.factor * expected, f64::EPSILON),
            Some(Deltas { source, .. }) if source.format.bits == 32 => {
                (value(source, index)?, f32::EPSILON.into())
            }
            Some(Deltas { source, .. }) => (value(source, index)?, f64::EPSILON),
        };
        Ok(delta.abs().max(epsilon))
    }
}

/// One element of an array of f32 or f64.
#[inline(always)]
pub(super) fn value(array: &Source, index: usize) -> Result<f64, Fault> {
    let code = |width| match array.is_view() {
        true => array.code(index),
        false => read_code(array.in_place(0).0, width, index),
    };
    Ok(match array.format.bits {
        32 => f32::from_bits(code(4)? as u32).into(),
        _ => f64::from_bits(code(8)?),
    })
}
