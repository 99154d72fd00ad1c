//! nGraph's `close_f` and `all_close_f`, in their form of 2018.
//!
//! Two finite f32 values are close if they are at most 2^(24 − mantissa bits + tolerance bits)
//! steps apart.
//!
//! ```
//! use ulpcmp::compat::ngraph::Closeness;
//!
//! Closeness::default().all_close_f(&[1.0, 100.0], &[1.03125, 102.0])?;
//! assert!(Closeness::new(24, 2).close_f(1.0, 1.03125).is_err());
//! # Ok::<(), ulpcmp::Error>(())
//! ```
//!
//! # Oddities that are kept
//!
//! | nGraph | The native [`Tolerance`](crate::Tolerance) that avoids it |
//! |---|---|
//! | An infinity or a NaN is not close to itself | any; `nan_equal()` for NaNs |
//! | The default lets f32 data be 3 % off | `ulps(4)` |
//! | There is no absolute bound: 1e-30 is far from 0 | `ulps(n).or_abs(t)` |
//! | At a power of two the range that passes is twice as wide above as below | `rel(r)`, `ulp_error(x)` |
//! | The tightest setting accepts one step | `EXACT` |
//!
//! # Departures
//!
//! - `Ok` stands for `true`. Both `false` and an exception (different lengths or layouts) are an
//!   [`Error`], as is an exponent outside 0 to 31, which is undefined in nGraph.
//! - Tensors are [`View`](crate::View)s in host memory, and their layout is their strides.
//! - Nothing is logged: [`Closeness::for_each_mismatch`] gives the pairs that nGraph would log.

use super::preset::grid::{Grid, Spacing};
use super::preset::{
    Arrays, Block, Nearby, Preset, ScalarPair, Test, left_by, route, source, walk,
};
use crate::api::{Float, Input};
use crate::format::Format;
use crate::outcome::{Error, Fault, Mismatch};
use crate::simd::{Backend, PairSet, Vector, with_default_floats};

/// The mantissa and tolerance bits. The default is 8 and 2: four steps of bf16.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Closeness {
    mantissa_bits: i32,
    tolerance_bits: i32,
    backend: Backend,
}

impl Default for Closeness {
    fn default() -> Self {
        Self::new(8, 2)
    }
}

impl Closeness {
    /// Allows 2^`tolerance_bits` steps of a float with `mantissa_bits`, the implicit one included.
    pub fn new(mantissa_bits: i32, tolerance_bits: i32) -> Self {
        Self {
            mantissa_bits,
            tolerance_bits,
            backend: Backend::detect(),
        }
    }

    /// The back end, in place of [`Backend::detect`].
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// `close_f`: compares two values.
    ///
    /// ```
    /// # use ulpcmp::compat::ngraph::Closeness;
    /// assert!(Closeness::default().close_f(10.0, 10.25).is_ok());
    /// assert!(Closeness::default().close_f(f32::INFINITY, f32::INFINITY).is_err());
    /// ```
    ///
    /// # Errors
    ///
    /// They are not close, or the bits are out of range.
    pub fn close_f(&self, expected: f32, actual: f32) -> Result<(), Error> {
        self.all_close_f(&[expected], &[actual])
    }

    /// `all_close_f`: compares two slices, or two tensors.
    ///
    /// ```
    /// # use ulpcmp::{View, compat::ngraph::Closeness};
    /// let expected = View::new(&[1.0, 2.0, 3.0, 4.0], &[2, 2])?;
    /// let actual = View::new(&[1.0, 2.0, 3.5, 4.0], &[2, 2])?;
    /// let error = Closeness::default().all_close_f(&expected, &actual).unwrap_err();
    /// assert_eq!(error.mismatch().unwrap().coordinates(), Some(&[1, 0][..]));
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// A pair is not close; the lengths, shapes or strides differ; or the bits are out of range.
    pub fn all_close_f(
        &self,
        expected: &(impl Input<f32> + ?Sized),
        actual: &(impl Input<f32> + ?Sized),
    ) -> Result<(), Error> {
        self.run(&self.arrays(expected, actual), None)
    }

    /// `all_close_f`: compares two lists of tensors, pairwise.
    ///
    /// ```
    /// # use ulpcmp::compat::ngraph::Closeness;
    /// let expected = [vec![1.0, 2.0], vec![3.0]];
    /// Closeness::default().all_close_f_lists(&expected, &[vec![1.0, 2.01], vec![3.0]])?;
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The lists differ in length, or else the first error of [`all_close_f`](Self::all_close_f).
    pub fn all_close_f_lists(
        &self,
        expected: &[impl Input<f32>],
        actual: &[impl Input<f32>],
    ) -> Result<(), Error> {
        Error::require_len("actual tensors", expected.len(), actual.len())?;
        core::iter::zip(expected, actual).try_for_each(|(e, a)| self.all_close_f(e, a))
    }

    /// As [`all_close_f`](Self::all_close_f), but goes on to give `visit` every pair that is not close.
    ///
    /// ```
    /// # use ulpcmp::compat::ngraph::Closeness;
    /// let mut failed = Vec::new();
    /// let verdict = Closeness::default()
    ///     .for_each_mismatch(&[1.0, 2.0, 3.0], &[0.0, 2.0, 0.0], |pair| failed.push(pair.index()));
    /// assert!(verdict.is_err());
    /// assert_eq!(failed, [0, 2]);
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`all_close_f`](Self::all_close_f).
    pub fn for_each_mismatch(
        &self,
        expected: &(impl Input<f32> + ?Sized),
        actual: &(impl Input<f32> + ?Sized),
        mut visit: impl FnMut(Mismatch),
    ) -> Result<(), Error> {
        self.run(&self.arrays(expected, actual), Some(&mut visit))
    }

    fn arrays<'a>(
        &self,
        expected: &'a (impl Input<f32> + ?Sized),
        actual: &'a (impl Input<f32> + ?Sized),
    ) -> Arrays<'a> {
        let route = const { route::<f32, f32, f32>() };
        Arrays::new(source(expected), source(actual), route, self.backend)
    }

    #[inline(never)]
    fn run(&self, arrays: &Arrays, visit: Option<&mut dyn FnMut(Mismatch)>) -> Result<(), Error> {
        let exponent = 24 - i64::from(self.mantissa_bits) + i64::from(self.tolerance_bits);
        let requirement = "24 - mantissa bits + tolerance bits must be from 0 to 31";
        Error::require((0..32).contains(&exponent), requirement)?;
        let checked = arrays.checked()?;
        let differ = arrays.data.expected.strides_differ(&arrays.data.actual);
        Error::require(!differ, "the two tensors must have the same strides")?;
        let mut rule = Rule {
            steps: 1 << exponent,
            visit,
            verdict: Ok(()),
        };
        with_default_floats(|| walk(&checked, &mut rule))?;
        rule.verdict
    }
}

/// `matching_mantissa_bits`: the bits on which two values of type `T` agree, if they are `distance`
/// steps apart.
///
/// ```
/// use ulpcmp::{compat::ngraph::matching_mantissa_bits, ulp_distance};
///
/// let distance = ulp_distance(1.0f32, 1.0 + 3.0 * f32::EPSILON).unwrap();
/// assert_eq!(matching_mantissa_bits::<f32>(distance), 22);
/// ```
#[must_use]
pub fn matching_mantissa_bits<T: Float>(distance: u64) -> u32 {
    let lost = u64::BITS - distance.saturating_sub(1).leading_zeros();
    T::FORMAT.precision.saturating_sub(lost)
}

struct Rule<'a> {
    steps: u64,
    /// Without one, the first failure ends the walk.
    visit: Option<&'a mut dyn FnMut(Mismatch)>,
    verdict: Result<(), Error>,
}

impl Preset<f32> for Rule<'_> {
    fn screen(&mut self, block: &Block<f32>) -> Result<PairSet, Fault> {
        let left = left_by(Nearby::new::<f32>(self.steps, 0), block.pairs(), block);
        Ok(match left.is_empty() {
            true => left,
            false => left_by(Close(self.steps), left, block),
        })
    }

    fn judge(&mut self, pair: &ScalarPair) -> Result<(), Error> {
        let key = |value: f64| {
            let magnitude = i64::from((value as f32).abs().to_bits());
            if value < 0.0 { -magnitude } else { magnitude }
        };
        let (e, a) = (pair.expected, pair.actual);
        let close = e.is_finite() && a.is_finite() && key(e).abs_diff(key(a)) <= self.steps;
        match &mut self.visit {
            Some(visit) if !close => {
                visit(pair.mismatch());
                if self.verdict.is_ok() {
                    self.verdict = pair.require(false);
                }
                Ok(())
            }
            _ => pair.require(close),
        }
    }
}

/// The whole rule, for these many steps. It costs more than [`Nearby`], which needs equal signs.
#[derive(Clone, Copy)]
struct Close(u64);

impl Test for Close {
    #[inline(always)]
    fn passes<V: Vector>(self, e: V, a: V) -> V::Mask {
        let steps = Grid::new::<f32>(&Format::F32).steps(Spacing::Native, e, a);
        e.finite_with(a) & !steps.uint_gt(e.constant(self.0))
    }
}
