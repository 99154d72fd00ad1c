//! The OpenCL conformance suite.

use super::{OTHER_TYPES, with_type};
use crate::array::{Array, Described};
use crate::boundary::sized;
use crate::result::{Results, conclude};
use crate::status::{Status, Stop};
use ulpcmp::compat::opencl::{self, Delta, Operation};
use ulpcmp::{DType, Float, Input, f16};

/// What the OpenCL conformance suite knows of an operation. Start from ulpcmp_opencl_default.
#[repr(C)]
pub struct OpenCl {
    pub struct_size: usize,
    /// Whether `ulp` applies. By default 1.
    pub use_ulp: u32,
    pub ulp: f32,
    /// Whether the lanes of integer vectors need only agree on being zero.
    pub boolean_output: u32,
    /// The lanes of each result. By default 1.
    pub vector_size: usize,
    /// The absolute error allowed, as a multiple of the expected value. By default 0.001.
    pub delta_factor: f64,
    /// NULL, or in place of that an f32 or f64 for each lane.
    pub deltas: *const Array,
}

/// Gives `work` an array of `T`: as a slice where it is one, since a view takes longer to make than a pair to check.
#[inline]
fn open<T: Float>(
    array: &Described,
    work: impl FnOnce(&dyn Input<T>) -> Result<(), Stop>,
) -> Result<(), Stop> {
    // SAFETY: any bytes are floats.
    match unsafe { array.bytes.align_to::<T>() } {
        ([], values, []) if array.is_native() && array.shape.is_none() => work(&values),
        _ => work(&array.view::<T>()?),
    }
}

fn floats(
    operation: Operation,
    [expected, actual]: &[Described; 2],
    delta: Delta,
) -> Result<(), Stop> {
    with_type!(expected.dtype, [f32, f64], |E| {
        with_type!(actual.dtype, [f32, f64], |A| {
            open::<E>(expected, |e| {
                open::<A>(actual, |a| Ok(operation.floats(e, a, delta).check()?))
            })
        })
    })
}

/// The suite's are_equal as a status, over arrays of f32, f64 or integers. `result` may be NULL.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_opencl_compare(
    expected: *const Array,
    actual: *const Array,
    operation: *const OpenCl,
    result: *mut Results,
) -> Status {
    let compare = || {
        // SAFETY: the contract.
        let (sides @ [expected, actual], given) =
            unsafe { (&Described::pair(expected, actual)?, sized(operation)?) };
        let mut operation = Operation::default()
            .ulp(given.ulp)
            .vector_size(given.vector_size);
        if given.use_ulp == 0 {
            operation = operation.without_ulp();
        }
        if given.boolean_output != 0 {
            operation = operation.boolean_output();
        }
        match expected.dtype {
            DType::F32 | DType::F64 if given.deltas.is_null() => {
                floats(operation, sides, Delta::factor(given.delta_factor))
            }
            DType::F32 | DType::F64 => {
                // SAFETY: the contract.
                let deltas = unsafe { Described::new(given.deltas) }?.beside(expected);
                with_type!(deltas.dtype, [f32, f64], |D| {
                    open::<D>(&deltas, |each| floats(operation, sides, Delta::each(each)))
                })
            }
            dtype if dtype != actual.dtype => Err(OTHER_TYPES),
            dtype => with_type!(dtype, [i8, u8, i16, u16, i32, u32, i64, u64], |T| {
                let (expected, actual) = (&expected.view::<T>()?, &actual.view::<T>()?);
                Ok(operation.integers(expected, actual).check()?)
            }),
        }
    };
    // SAFETY: the contract.
    unsafe { conclude(result, |_| compare()) }
}

/// The suite's Ulp_Error. The reference comes first.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_opencl_ulp_error(expected: f64, actual: f32) -> f32 {
    opencl::ulp_error(expected, actual)
}

/// Its Ulp_Error_Half, given the bits of an f16.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_opencl_ulp_error_half(expected: f64, actual: u16) -> f32 {
    opencl::ulp_error_half(expected, f16::from_bits(actual))
}
