//! nGraph.

use crate::boundary::values;
use crate::result::{Results, conclude};
use crate::status::Status;
use ulpcmp::compat::ngraph::Closeness;

/// nGraph's all_close_f, or with a count of 1 its close_f, as a status.
/// `result` may be NULL; its text names the first failure.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_ngraph_compare(
    expected: *const f32,
    actual: *const f32,
    count: usize,
    mantissa_bits: i32,
    tolerance_bits: i32,
    result: *mut Results,
) -> Status {
    let closeness = Closeness::new(mantissa_bits, tolerance_bits);
    // SAFETY: the contract.
    unsafe {
        conclude(result, |_| {
            Ok(closeness.all_close_f(values(expected, count)?, values(actual, count)?)?)
        })
    }
}
