//! The tightest tolerance that passes.

use crate::boundary::{caught, give_text};
use crate::compare::{Checked, Pairs};
use crate::figures::{ULPCMP_MAX_ABS, ULPCMP_MAX_REL, ULPCMP_MAX_ULP_ERROR, ULPCMP_MAX_ULPS};
use crate::options::Options;
use crate::status::*;
use core::ffi::c_char;
use core::ptr::null_mut;
use ulpcmp::BoundForm;

const UNKNOWN_FORM: Stop = Stop::Own(
    ULPCMP_INVALID_OPTION,
    "the form is unknown, or has a relative part though it is not ULPCMP_MAX_ABS",
);
const NONE_PASSES: Stop = Stop::Own(ULPCMP_FAILED, "no tolerance of this form passes");

/// Writes the tightest tolerance under which the pairs pass, rounded up to two digits, as ulpcmp_parse_tolerance reads it.
///
/// `form` is ULPCMP_MAX_ABS, _MAX_REL, _MAX_ULPS or _MAX_ULP_ERROR. `rel` is 0, or with ULPCMP_MAX_ABS the relative
/// part of a ulpcmp_abs_rel. `options` may be NULL. Its budget, its guards and its tolerance's modifiers count,
/// and gates are refused. 256 bytes of text are enough.
///
/// This is no test: ULPCMP_OK says only that some tolerance passes. Where none does, as after a NaN, the status is
/// ULPCMP_FAILED. Then, and after a refusal, the text gives the cause.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_tightest(
    pairs: *const Pairs,
    options: *const Options,
    form: u32,
    rel: f64,
    text: *mut c_char,
    size: usize,
) -> Status {
    // SAFETY: the contract.
    let write =
        |found: &dyn core::fmt::Display| unsafe { give_text(found, text, size, null_mut()) };
    let found = caught(|| {
        // By its bits, since a comparison of floats could raise a flag in the caller's environment.
        let form = match (form, rel.to_bits()) {
            (ULPCMP_MAX_ABS, 0) => BoundForm::Abs,
            (ULPCMP_MAX_ABS, _) => BoundForm::AbsWithRel(rel),
            (ULPCMP_MAX_REL, 0) => BoundForm::Rel,
            (ULPCMP_MAX_ULPS, 0) => BoundForm::Ulps,
            (ULPCMP_MAX_ULP_ERROR, 0) => BoundForm::UlpError,
            _ => return Err(UNKNOWN_FORM),
        };
        // SAFETY: the contract.
        let (options, pairs) = unsafe { (Options::or_default(options)?, Checked::new(pairs)?) };
        require(
            options.gates.is_null() && options.gate_count == 0,
            ULPCMP_INVALID_OPTION,
            "the tightest tolerance takes no gates",
        )?;
        let rules = options.rules(pairs.sides[0].dtype, pairs.sides[1].dtype)?;
        pairs.open(|chunk| write(&rules.comparison(chunk).tightest(form)?.ok_or(NONE_PASSES)?))
    });
    // This also replaces a tolerance that was cut short, which could read as another.
    if let Err(stop) = &found {
        _ = caught(|| write(stop));
    }
    status_of(&found)
}
