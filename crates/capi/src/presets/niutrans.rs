//! NiuTrans.

use crate::boundary::{guarded, values, zeroed};
use crate::status::*;
use core::slice;
use ulpcmp::compat::niutrans::Relation;

unsafe fn mask(
    relation: Relation,
    (expected, expected_count): (*const f32, usize),
    actual: *const f32,
    out: *mut f32,
    count: usize,
) -> Result<(), Stop> {
    // SAFETY: the caller's promises are the same.
    let (expected, actual) = unsafe { (values(expected, expected_count)?, values(actual, count)?) };
    let written = out.cast_const()..out.wrapping_add(count);
    let is_apart =
        |read: &[f32]| read.as_ptr_range().end <= written.start || written.end <= read.as_ptr();
    let is_in_place = count > 0 && actual.as_ptr() == out;
    require(
        is_apart(expected) && (is_in_place || is_apart(actual)),
        ULPCMP_INVALID_OPTION,
        "the buffers overlap",
    )?;
    // SAFETY: in place, `out` has been checked as `actual`, which is not used again. Otherwise nothing else is there.
    let out = unsafe {
        if is_in_place {
            slice::from_raw_parts_mut(out, count)
        } else {
            zeroed(out, count)?
        }
    };
    match (expected, is_in_place) {
        (&[number], true) => relation.mask_in_place(number, out),
        (&[number], false) => relation.mask_into(number, actual, out),
        (_, true) => relation.mask_in_place(expected, out),
        (_, false) => relation.mask_into(expected, actual, out),
    }?;
    // Without an early exit, this loop is vectorised.
    let all_hold = out.iter().fold(true, |all, &holds| all & (holds != 0.0));
    require(all_hold, ULPCMP_FAILED, "a pair fails")
}

/// NiuTrans's Equal: writes 1 or 0 to `out` for each of `count` pairs, and passes if all are 1.
/// `expected_count` is `count`, or 1 for a number. `out` may be `actual`. After a refusal, it is no mask.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_niutrans_mask(
    expected: *const f32,
    expected_count: usize,
    actual: *const f32,
    out: *mut f32,
    count: usize,
) -> Status {
    let expected = (expected, expected_count);
    // SAFETY: the contract.
    guarded(|| unsafe { mask(Relation::equal(), expected, actual, out, count) })
}

/// Its NotEqual, likewise.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_niutrans_inverse_mask(
    expected: *const f32,
    expected_count: usize,
    actual: *const f32,
    out: *mut f32,
    count: usize,
) -> Status {
    let expected = (expected, expected_count);
    // SAFETY: the contract.
    guarded(|| unsafe { mask(Relation::not_equal(), expected, actual, out, count) })
}
