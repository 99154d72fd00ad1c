//! Reading slices of elements as bytes.

use crate::format::{F4E2M1, F8E4M3, F8E4M3Fnuz, F8E5M2, F8E5M2Fnuz, F8E8M0, I4, U4};
use half::{bf16, f16};

/// A type that can be read as bytes.
///
/// # Safety
///
/// The type has no padding and no interior mutability.
pub unsafe trait Plain: Copy {}

macro_rules! plain {
    ($($type:ty),*) => {$(
        // SAFETY: each is a primitive, or a `repr(transparent)` wrapper around one.
        unsafe impl Plain for $type {}
    )*};
}

plain!(
    bool, f64, f32, f16, bf16, i8, u8, i16, u16, i32, u32, i64, u64
);
plain!(
    F8E5M2, F8E4M3, F8E5M2Fnuz, F8E4M3Fnuz, F8E8M0, F4E2M1, I4, U4
);

#[inline]
pub(crate) fn bytes_of<T: Plain>(values: &[T]) -> &[u8] {
    // SAFETY: `Plain` makes every byte initialised and immutable for the borrow; `u8` needs no alignment.
    unsafe { core::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}
