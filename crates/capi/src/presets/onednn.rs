//! oneDNN's benchdnn.

use super::with_type;
use crate::array::{Array, Described};
use crate::boundary::{fill, guarded, sized, utf8, values};
use crate::status::*;
use core::ffi::{c_char, c_int, c_void};
use core::fmt;
use ulpcmp::compat::onednn::{self, Compare, Engine, MathMode, State};
use ulpcmp::{F4E2M1, F8E4M3, F8E5M2, F8E8M0, I4, U4, bf16, f16};

/// A flag for oneDNN: set_norm_validation_mode.
pub const ULPCMP_ONEDNN_NORM_MODE: u32 = 1;
/// The destination has a scale other than the default.
pub const ULPCMP_ONEDNN_DST_SCALE: u32 = 2;
/// set_op_output_has_nans.
pub const ULPCMP_ONEDNN_OUTPUT_HAS_NANS: u32 = 4;
/// set_has_eltwise_post_op.
pub const ULPCMP_ONEDNN_HAS_ELTWISE_POST_OP: u32 = 8;
/// set_has_prim_ref.
pub const ULPCMP_ONEDNN_HAS_PRIM_REF: u32 = 16;

/// One of benchdnn's post-ops. This structure never grows.
#[repr(C)]
pub struct PostOp {
    /// Such as "relu", "add", "sum" or "dw".
    pub name: *const c_char,
    pub alpha: f32,
}

/// One pair, as benchdnn's driver_check_func_args_t has it.
#[repr(C)]
pub struct Point {
    pub index: u64,
    pub raw_expected: f32,
    pub expected: f32,
    pub actual: f32,
    pub diff: f32,
    pub rel_diff: f32,
}

/// The settings of benchdnn's compare_t. Start from ulpcmp_onednn_default.
#[repr(C)]
pub struct OneDnn {
    pub struct_size: usize,
    pub flags: u32,
    pub threshold: f32,
    /// By default 30.
    pub zero_trust_percent: f32,
    /// "cpu", which NULL stands for, "gpu" or "nvidia".
    pub engine: *const c_char,
    /// "strict", which NULL stands for, "bf16", "f16", "tf32" or "any".
    pub math_mode: *const c_char,
    /// At most 32, as in oneDNN.
    pub post_ops: *const PostOp,
    pub post_op_count: usize,
    /// NULL, or the driver's check function, which passes a pair by not returning 0. It must not throw.
    pub predicate: Option<unsafe extern "C" fn(context: *mut c_void, point: *const Point) -> c_int>,
    /// NULL, or what takes benchdnn's log, in pieces that do not end in a NUL. It must not throw.
    pub log: Option<unsafe extern "C" fn(context: *mut c_void, text: *const c_char, length: usize)>,
    pub context: *mut c_void,
    /// For the log: benchdnn's -v, and NULL or the tensor's name, such as "DST".
    pub verbosity: u32,
    pub kind: *const c_char,
}

/// What benchdnn keeps in its res_t.
#[repr(C)]
pub struct OneDnnOutcome {
    /// 1 if the tensor passed, but has too many zeros to prove much.
    pub mistrusted: u32,
    pub errors: u64,
    pub total: u64,
    /// In norm mode, the relative differences L0, L1, L2 and L8. Otherwise NaN.
    pub norms: [f32; 4],
}

impl fmt::Write for &OneDnn {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // SAFETY: the settings came under the contract, which covers their functions.
        self.log
            .inspect(|log| unsafe { log(self.context, text.as_ptr().cast(), text.len()) });
        Ok(())
    }
}

const UNKNOWN: Stop = Stop::Own(
    ULPCMP_INVALID_OPTION,
    "oneDNN has no such flag, engine, math mode or post-op",
);

impl OneDnn {
    /// One of the settings' own strings.
    fn text(&self, text: *const c_char) -> Result<Option<&str>, Stop> {
        // SAFETY: the settings came under the contract, which covers what they point to.
        (!text.is_null()).then(|| unsafe { utf8(text) }).transpose()
    }

    fn plain(&self) -> Result<Compare<'_>, Stop> {
        let has = |flag| self.flags & flag != 0;
        if self.flags >= 2 * ULPCMP_ONEDNN_HAS_PRIM_REF {
            return Err(UNKNOWN);
        }
        let engine = match self.text(self.engine)? {
            None | Some("cpu") => Engine::Cpu,
            Some("gpu") => Engine::Gpu,
            Some("nvidia") => Engine::NvidiaGpu,
            _ => return Err(UNKNOWN),
        };
        let math_mode = match self.text(self.math_mode)? {
            None | Some("strict") => MathMode::Strict,
            Some("bf16") => MathMode::Bf16,
            Some("f16") => MathMode::F16,
            Some("tf32") => MathMode::Tf32,
            Some("any") => MathMode::Any,
            _ => return Err(UNKNOWN),
        };
        let compare = Compare::default()
            .threshold(self.threshold)
            .zero_trust_percent(self.zero_trust_percent)
            .norm_mode(has(ULPCMP_ONEDNN_NORM_MODE))
            .dst_scale(has(ULPCMP_ONEDNN_DST_SCALE))
            .output_has_nans(has(ULPCMP_ONEDNN_OUTPUT_HAS_NANS))
            .has_eltwise_post_op(has(ULPCMP_ONEDNN_HAS_ELTWISE_POST_OP))
            .has_prim_ref(has(ULPCMP_ONEDNN_HAS_PRIM_REF))
            .engine(engine)
            .math_mode(math_mode);
        Ok(match self.text(self.kind)? {
            Some(kind) => compare.kind(kind),
            None => compare,
        })
    }

    fn accepts(&self, point: &onednn::Point) -> bool {
        let point = Point {
            index: point.index(),
            raw_expected: point.raw_expected(),
            expected: point.expected(),
            actual: point.actual(),
            diff: point.diff(),
            rel_diff: point.rel_diff(),
        };
        // SAFETY: the settings came under the contract, which covers their functions.
        (self.predicate).is_some_and(|predicate| unsafe { predicate(self.context, &point) } != 0)
    }

    fn run(&self, [expected, actual]: &[Described; 2]) -> Result<onednn::Outcome, Stop> {
        let (mut room, accepts) = ([onednn::PostOp::Sum; 32], |point: &_| self.accepts(point));
        let post_ops = room
            .get_mut(..self.post_op_count)
            .ok_or(Stop::Own(ULPCMP_WRONG_LENGTH, "there are over 32 post-ops"))?;
        // SAFETY: the settings came under the contract, which covers what they point to.
        let all = unsafe { values(self.post_ops, self.post_op_count) }?;
        for (post_op, given) in post_ops.iter_mut().zip(all) {
            let name = self.text(given.name)?.ok_or(UNKNOWN)?;
            *post_op = onednn::PostOp::named(name, given.alpha).ok_or(UNKNOWN)?;
        }
        let mut compare = self.plain()?.post_ops(post_ops);
        if self.predicate.is_some() {
            compare = compare.predicate(&accepts);
        }
        let expected = &with_type!(expected.dtype, [f32], |E| expected.view::<E>())?;
        with_type!(
            actual.dtype,
            [
                f32, f64, bf16, f16, F8E5M2, F8E4M3, F8E8M0, F4E2M1, i32, i8, u8, I4, U4
            ],
            |A| {
                let (actual, log) = (&actual.view::<A>()?, &mut &*self);
                Ok(match self.log {
                    Some(_) => compare.run_logged(expected, actual, self.verbosity, log),
                    None => compare.run(expected, actual),
                }?)
            }
        )
    }
}

/// benchdnn's compare_t::compare, for one tensor against an f32 reference. A mistrusted one passes, as it does there.
/// `outcome` may be NULL; `size` is `sizeof *outcome`. A refusal counts there as one error.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_onednn_compare(
    expected: *const Array,
    actual: *const Array,
    settings: *const OneDnn,
    outcome: *mut OneDnnOutcome,
    size: usize,
) -> Status {
    guarded(|| {
        let give = |figures| match outcome.is_null() {
            true => Ok(()),
            // SAFETY: the contract.
            false => unsafe { fill(outcome, size, figures) },
        };
        give(OneDnnOutcome {
            mistrusted: 0,
            errors: 1,
            total: 0,
            norms: [f32::NAN; 4],
        })?;
        // SAFETY: the contract.
        let found = unsafe { sized(settings)?.run(&Described::pair(expected, actual)?) }?;
        let figures = OneDnnOutcome {
            mistrusted: u32::from(found.state() == State::Mistrusted),
            errors: found.errors(),
            total: found.total(),
            norms: found.norms().map_or([f32::NAN; 4], |norms| {
                [norms.l0(), norms.l1(), norms.l2(), norms.linf()]
            }),
        };
        give(figures)?;
        require(found.accepted(), ULPCMP_FAILED, "the tensor fails")
    })
}
