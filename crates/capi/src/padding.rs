//! Catching writes outside an array.

use crate::array::{Array, Described};
use crate::boundary::values;
use crate::result::{Results, conclude};
use crate::status::Status;
use core::ffi::c_void;

/// Passes if nothing in the `bytes` at `buffer` was written but the elements of `array`, which lies within them.
///
/// Fill the buffer before the kernel runs. Every byte before, between and after the elements must still hold
/// `fill`, whose `fill_bytes` repeat from the buffer's start. A write of the fill's own value goes unseen.
/// `result` may be NULL; its text names the first byte that differs.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_check_padding(
    buffer: *const c_void,
    bytes: usize,
    array: *const Array,
    fill: *const c_void,
    fill_bytes: usize,
    result: *mut Results,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        conclude(result, |_| {
            let buffer = values::<u8>(buffer.cast(), bytes)?;
            let fill = values::<u8>(fill.cast(), fill_bytes)?;
            let array = &Described::new(array)?.codes()?;
            Ok(ulpcmp::check_padding(buffer, array, fill)?)
        })
    }
}
