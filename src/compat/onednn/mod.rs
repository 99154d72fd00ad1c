//! The comparison of oneDNN's benchdnn (`compare_t`), as of November 2024.
//!
//! The expected tensor is f32. It is [rounded](DataType::round) to the actual tensor's type, and both
//! are compared as f32, point by point or by their L2 norm.
//!
//! ```
//! use ulpcmp::bf16;
//! use ulpcmp::compat::onednn::{Compare, Eltwise, PostOp, State};
//!
//! let compare = Compare::default().threshold(1e-2).post_ops(&[PostOp::Eltwise(Eltwise::Relu, 0.0)]);
//! let outcome = compare.run(&[1.0, 2.003], &[1.0, 2.0].map(bf16::from_f32))?;
//! assert_eq!(outcome.state(), State::Passed);
//! # Ok::<(), ulpcmp::Error>(())
//! ```
//!
//! # Oddities that are kept
//!
//! | benchdnn | The native [`Tolerance`](crate::Tolerance) that avoids it |
//! |---|---|
//! | Equal infinities and NaNs fail for f32 and bf16, but pass for f16 | any; `nan_equal()` for NaNs |
//! | A binary max, min or comparison post-op passes every pair, if NaNs are allowed | any |
//! | The threshold turns absolute where \|expected\| ≤ 1e-5 | `rel(r).or_abs(t)` |
//! | An expected NaN matches any integer | any |
//! | An element-wise post-op allows the type's epsilon as an absolute error: 2 for e8m0 | `ulps(n)` |
//! | s32 and f64 values are rounded to f32 first | any |
//! | An f8 reference is rounded twice, through f16 | `ulps(n)` |
//! | An f8_e4m3 reference beyond 464 becomes a NaN | `saturating()` |
//! | An f4_e2m1 reference becomes 4 if huge, and 0 if infinite or NaN | `saturating()` |
//! | An e8m0 reference loses its sign and is truncated; a bf16 one loses its subnormals | `EXACT` |
//! | Exactly right data is mistrusted for its zeros, yet accepted | [`max_zero_fraction`](crate::Comparison::max_zero_fraction) |
//! | Shapes are not compared, and the expected tensor may be the longer | any |
//! | An empty actual tensor is accepted, whatever was expected | any; [`min_compared`](crate::Comparison::min_compared) if both are empty |
//! | Norm mode ignores whatever meets an expected infinity, and fails on equal NaNs | [`gate`](crate::gate) |
//! | In norm mode a large element hides a small one, and a zero reference allows no error | `abs_rel(t, r)` |
//!
//! # Departures
//!
//! - Subnormals are not flushed, as benchdnn does on x86-64 alone.
//! - A NaN never erases a maximum: it is passed over.
//! - Norms neither overflow nor underflow. Their last digits can differ, since they are summed in f64
//!   throughout. The log prints no `-nan`, and no `-0` for a norm.
//! - An expected tensor that is too short, and [`MathMode::Any`] where benchdnn exits, give an [`Error`].
//! - Data is in host memory, in a layout that strides can express.

mod attributes;
mod data_type;
mod log;
mod maxima;
mod norm;
mod outcome;
mod point;
mod pointwise;
mod rules;
mod screen;

pub use attributes::{Binary, Eltwise, Engine, MathMode, PostOp};
pub use data_type::{Actual, DataType};
pub use outcome::{Outcome, RelativeNorms, State};
pub use point::Point;

use super::preset::{Arrays, source};
use crate::api::Input;
use crate::outcome::Error;
use crate::simd::{Backend, with_default_floats};
use core::fmt;
use log::{Log, TensorKind};

const DEFAULT_ZERO_TRUST: f32 = 30.0;

/// The settings of a comparison. The default is point-to-point mode with threshold 0, for a primitive
/// without attributes on a CPU.
#[derive(Clone, Copy)]
#[must_use]
pub struct Compare<'a> {
    norm_mode: bool,
    threshold: f32,
    zero_trust: f32,
    post_ops: &'a [PostOp],
    dst_scale: bool,
    engine: Engine,
    math_mode: MathMode,
    nan_hint: bool,
    eltwise_hint: bool,
    prim_ref: bool,
    predicate: Option<&'a dyn Fn(&Point) -> bool>,
    kind: Option<&'a str>,
    earlier: Outcome,
    backend: Backend,
}

impl Default for Compare<'_> {
    fn default() -> Self {
        Self {
            norm_mode: false,
            threshold: 0.0,
            zero_trust: DEFAULT_ZERO_TRUST,
            post_ops: &[],
            dst_scale: false,
            engine: Engine::default(),
            math_mode: MathMode::default(),
            nan_hint: false,
            eltwise_hint: false,
            prim_ref: false,
            predicate: None,
            kind: None,
            earlier: Outcome {
                state: State::Passed,
                errors: 0,
                total: 0,
                norms: None,
            },
            backend: Backend::detect(),
        }
    }
}

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident($argument:ident: $type:ty) => $field:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(mut self, $argument: $type) -> Self {
            self.$field = $argument;
            self
        }
    )*};
}

impl<'a> Compare<'a> {
    setters! {
        /// `set_norm_validation_mode`: holds the relative L2 norm to the threshold, and not each pair.
        norm_mode(on: bool) => norm_mode;
        /// `set_threshold`: the relative difference allowed.
        threshold(threshold: f32) => threshold;
        /// `set_zero_trust_percent`: a tensor of 10 or more elements is mistrusted if more than this
        /// share of its actual values are zero. 30, the default, becomes 65 if negative results become zeros.
        zero_trust_percent(percent: f32) => zero_trust;
        /// The primitive's post-ops.
        post_ops(post_ops: &'a [PostOp]) => post_ops;
        /// Whether the destination has a scale other than the default.
        dst_scale(is_set: bool) => dst_scale;
        /// Where the primitive ran.
        engine(engine: Engine) => engine;
        /// The primitive's `fpmath` mode.
        math_mode(mode: MathMode) => math_mode;
        /// `set_op_output_has_nans`: equal infinities and two NaNs pass.
        output_has_nans(hint: bool) => nan_hint;
        /// `set_has_eltwise_post_op`: allows as much as an element-wise post-op does.
        has_eltwise_post_op(hint: bool) => eltwise_hint;
        /// `set_has_prim_ref`: the reference came from an optimised primitive.
        has_prim_ref(hint: bool) => prim_ref;
        /// Carries on from the test's previous tensor, whose failure or mistrust then stands.
        ///
        /// ```
        /// # use ulpcmp::compat::onednn::{Compare, State};
        /// let weights = Compare::default().run(&[1.0], &[2.0f32])?;
        /// let both = Compare::default().after(weights).run(&[3.0], &[3.0f32])?;
        /// assert_eq!((both.state(), both.errors(), both.total()), (State::Failed, 1, 2));
        /// # Ok::<(), ulpcmp::Error>(())
        /// ```
        after(earlier: Outcome) => earlier;
        /// The back end, in place of [`Backend::detect`].
        backend(backend: Backend) => backend;
    }

    /// `set_driver_check_function`: a further way to pass. In point-to-point mode it is asked, in order,
    /// about each pair that is not equal, within the threshold, an allowed NaN or a saturated s32.
    ///
    /// ```
    /// # use ulpcmp::compat::onednn::{Compare, Point};
    /// let is_padding = |point: &Point| point.index() == 1;
    /// assert!(Compare::default().predicate(&is_padding).run(&[1.0, 0.0], &[1i8, 99])?.accepted());
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    pub fn predicate(mut self, accepts: &'a dyn Fn(&Point) -> bool) -> Self {
        self.predicate = Some(accepts);
        self
    }

    /// `set_data_kind`: the tensor's name in the log, such as `"SRC"` or `"DST"`.
    pub fn kind(mut self, kind: &'a str) -> Self {
        self.kind = Some(kind);
        self
    }

    /// Compares one tensor. `Ok` is not a pass: the verdict is [`Outcome::accepted`].
    ///
    /// ```
    /// # use ulpcmp::compat::onednn::Compare;
    /// let outcome = Compare::default().norm_mode(true).threshold(0.1).run(&[3.0, 4.0], &[3.0f32, 5.0])?;
    /// assert_eq!(outcome.norms().map(|norms| norms.l2()), Some(0.2));
    /// assert!(!outcome.accepted());
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `expected` is shorter than `actual`, or a pair needs the epsilon of [`MathMode::Any`].
    pub fn run<A: Actual>(
        &self,
        expected: &(impl Input<f32> + ?Sized),
        actual: &(impl Input<A> + ?Sized),
    ) -> Result<Outcome, Error> {
        self.compare(&self.arrays(expected, actual), A::DATA_TYPE, None)
    }

    /// As [`run`](Self::run), and writes the lines that benchdnn prints at a verbosity (its `-v`).
    ///
    /// | From | Lines |
    /// |---|---|
    /// | 0 | on a failure, the first 10 failing pairs or the norms, and `[COMPARE_STATS]` |
    /// | 2 | `[COMPARE_TRUST]`, if there are too many zeros |
    /// | 6 | `[COMPARE]`, `[COMPARE_STATS]` and `[COMPARE_TRUST]` |
    /// | 10 | every failing pair |
    /// | 99 | every pair, and the norms |
    ///
    /// ```
    /// # use ulpcmp::compat::onednn::Compare;
    /// let mut log = String::new();
    /// let outcome = Compare::default().kind("DST").run_logged(&[2.0], &[3u8], 0, &mut log)?;
    /// assert!(!outcome.accepted());
    /// assert!(log.starts_with("[   0][DST][0] exp_f32:           2 exp:           2 got:           3"));
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run), or the writer fails.
    pub fn run_logged<A: Actual>(
        &self,
        expected: &(impl Input<f32> + ?Sized),
        actual: &(impl Input<A> + ?Sized),
        verbosity: u32,
        log: &mut dyn fmt::Write,
    ) -> Result<Outcome, Error> {
        let arrays = self.arrays(expected, actual);
        self.compare(&arrays, A::DATA_TYPE, Some((log, verbosity)))
    }

    fn arrays<'b, A: Actual>(
        &self,
        expected: &'b (impl Input<f32> + ?Sized),
        actual: &'b (impl Input<A> + ?Sized),
    ) -> Arrays<'b> {
        let (expected, actual) = (source(expected), source(actual));
        Arrays::new(expected, actual, A::ROUTE_FROM_F32, self.backend)
    }

    #[inline(never)]
    fn compare(
        &self,
        arrays: &Arrays,
        data_type: DataType,
        out: Option<(&mut dyn fmt::Write, u32)>,
    ) -> Result<Outcome, Error> {
        let len = arrays.data.actual.len;
        let arrays = arrays.prefix(len);
        let arrays = arrays.checked()?;
        let out = out.map(|(out, verbosity)| (out as &mut dyn fmt::Write, verbosity));
        let mut log = Log {
            out,
            kind: TensorKind(self.kind),
            shape: arrays.shape(),
        };
        let mut outcome = Outcome {
            norms: None,
            ..self.earlier
        };
        with_default_floats(|| {
            log.settings(self)?;
            match self.norm_mode {
                _ if len == 0 => Ok(()),
                true => norm::compare(self, data_type, &arrays, &mut log, &mut outcome),
                false => pointwise::compare(self, data_type, &arrays, &mut log, &mut outcome),
            }
        })?;
        Ok(outcome)
    }
}

impl fmt::Debug for Compare<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Compare")
            .field("norm_mode", &self.norm_mode)
            .field("threshold", &self.threshold)
            .field("post_ops", &self.post_ops)
            .field("engine", &self.engine)
            .finish_non_exhaustive()
    }
}
