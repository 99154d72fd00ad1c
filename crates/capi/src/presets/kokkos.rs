//! Kokkos stdBLAS.

use super::{OTHER_TYPES, with_type};
use crate::array::{Array, Described};
use crate::boundary::{guarded, set, values};
use crate::status::*;
use ulpcmp::DType;
use ulpcmp::compat::kokkos::{self, Against, Comparison, Value};

/// `T` must be the array's type.
fn array<'a, T: Value>(described: &Described<'a>) -> Result<kokkos::Array<'a, T>, Stop> {
    let bytes = described.bytes;
    require(
        described.is_native(),
        ULPCMP_INVALID_OPTION,
        "Kokkos's arrays have no flags, offset or scales",
    )?;
    require(
        bytes.len().is_multiple_of(size_of::<T>()),
        ULPCMP_SHORT_BUFFER,
        "the last element is cut short",
    )?;
    // SAFETY: these bytes are valid, and any bytes are integers or floats.
    let data = unsafe { values::<T>(bytes.as_ptr().cast(), bytes.len() / size_of::<T>()) }?;
    Ok(match (described.shape, described.strides) {
        (Some(shape), Some(strides)) => kokkos::Array::strided(data, shape, strides)?,
        (Some(&[rows, columns]), None) => kokkos::Array::matrix(data, rows, columns)?,
        (Some(shape), None) if shape != [data.len()] => {
            return Err(Stop::Own(
                ULPCMP_SHAPE_MISMATCH,
                "the shape is not that of a vector of these bytes, or a matrix",
            ));
        }
        _ => data.into(),
    })
}

fn comparison<'a, E: Value, A: Against<E>>(
    [expected, actual]: &[Described<'a>; 2],
) -> Result<Comparison<'a, E, A>, Stop> {
    Ok(Comparison::new(array::<E>(expected)?, array::<A>(actual)?))
}

/// Evaluates `$work` with the comparison of two real or two complex sides, or else gives `$other`.
macro_rules! with_inexact {
    ($sides:expr, |$it:ident| $work:expr, $other:expr) => {
        with_inexact!(@each $sides, $it, $work, $other, F32 f32, F32 f32; F32 f32, F64 f64; F64 f64, F32 f32; F64 f64, F64 f64;
            C64 [f32; 2], C64 [f32; 2]; C64 [f32; 2], C128 [f64; 2]; C128 [f64; 2], C64 [f32; 2]; C128 [f64; 2], C128 [f64; 2];)
    };
    (@each $sides:expr, $it:ident, $work:expr, $other:expr, $($e:ident $expected:ty, $a:ident $actual:ty;)*) => {
        match $sides.map(|side| side.dtype) {
            $([DType::$e, DType::$a] => {
                let $it = comparison::<$expected, $actual>($sides)?;
                $work
            })*
            _ => $other,
        }
    };
}

/// Kokkos stdBLAS's is_same_vector and is_same_matrix as a status, for integers, floats and complex values.
/// They must be aligned.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_kokkos_compare_exact(
    expected: *const Array,
    actual: *const Array,
) -> Status {
    guarded(|| {
        // SAFETY: the contract.
        let sides @ [expected, actual] = &unsafe { Described::pair(expected, actual) }?;
        let integers = || match expected.dtype == actual.dtype {
            true => with_type!(
                actual.dtype,
                [i8, u8, i16, u16, i32, u32, i64, u64],
                |T| Ok(comparison::<T, T>(sides)?.check_same()?)
            ),
            false => Err(OTHER_TYPES),
        };
        with_inexact!(sides, |it| Ok(it.check_same()?), integers())
    })
}

/// The suite's verdict: its vector_rel_diff or matrix_rel_diff is at most `tolerance`.
/// `abs_diff` and `rel_diff` get the two differences, at a pass over the arrays each, unless they are NULL.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_kokkos_check(
    expected: *const Array,
    actual: *const Array,
    tolerance: f64,
    abs_diff: *mut f64,
    rel_diff: *mut f64,
) -> Status {
    // SAFETY: the contract.
    guarded(|| unsafe {
        set(abs_diff, f64::NAN);
        set(rel_diff, f64::NAN);
        let sides = &Described::pair(expected, actual)?;
        with_inexact!(
            sides,
            |it| {
                if !abs_diff.is_null() {
                    set(abs_diff, it.abs_diff()?);
                }
                if !rel_diff.is_null() {
                    set(rel_diff, it.rel_diff()?);
                }
                Ok(it.check(tolerance)?)
            },
            Err(OTHER_TYPES)
        )
    })
}
