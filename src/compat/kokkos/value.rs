//! The element types, and which of them can be compared.

use crate::compat::preset::{Route, route};
use crate::format::Encoded;
use crate::simd::with_default_floats;

/// An element: an integer of 8 to 64 bits, `f32`, `f64`, or a complex `[f32; 2]` or `[f64; 2]`.
/// The trait is sealed.
pub trait Value: sealed::Value {}

/// The elements that have differences: all but integers. The trait is sealed.
pub trait Inexact: Value {}

/// The actual types that can be compared with an expected type `E`: `E` itself, and the other
/// precision of a real or a complex `E`. The trait is sealed.
pub trait Against<E: Value>: Value + sealed::Against<E> {}

pub(super) mod sealed {
    use crate::api::Element;
    use crate::compat::preset::Route;

    pub(crate) trait Value: Copy + core::fmt::Debug + 'static {
        type Part: Element;

        const IS_COMPLEX: bool;

        fn parts(values: &[Self]) -> &[Self::Part];
    }

    pub(crate) trait Against<E> {
        /// To lanes of the type in which the two are subtracted.
        const ROUTE: Route;
    }
}

macro_rules! reals {
    ($($type:ty),*) => {$(
        impl Value for $type {}

        impl sealed::Value for $type {
            type Part = Self;

            const IS_COMPLEX: bool = false;

            fn parts(values: &[Self]) -> &[Self] {
                values
            }
        }
    )*};
}

macro_rules! complex {
    ($($part:ty),*) => {$(
        impl Value for [$part; 2] {}
        impl Inexact for [$part; 2] {}
        impl Inexact for $part {}

        impl sealed::Value for [$part; 2] {
            type Part = $part;

            const IS_COMPLEX: bool = true;

            fn parts(values: &[Self]) -> &[$part] {
                values.as_flattened()
            }
        }
    )*};
}

macro_rules! mixed {
    ($($expected:ty, $actual:ty;)*) => {$(
        impl Against<$expected> for $actual {}

        impl sealed::Against<$expected> for $actual {
            const ROUTE: Route = route::<Part<$expected>, Part<$actual>, f64>();
        }
    )*};
}

type Part<T> = <T as sealed::Value>::Part;

reals!(i8, u8, i16, u16, i32, u32, i64, u64, f32, f64);
complex!(f32, f64);
mixed! {
    f32, f64;
    f64, f32;
    [f32; 2], [f64; 2];
    [f64; 2], [f32; 2];
}

impl<T: Value> Against<T> for T {}

impl<T: Value> sealed::Against<T> for T {
    const ROUTE: Route = match T::Part::FORMAT.fits_f32() {
        true => route::<T::Part, T::Part, f32>(),
        false => route::<T::Part, T::Part, f64>(),
    };
}

/// The tolerance for the precision of `T`: `double` for `f64` and `[f64; 2]`, else `single`.
///
/// ```
/// # use ulpcmp::compat::kokkos::tolerance;
/// assert_eq!(tolerance::<[f64; 2]>(1e-20, 1e-10), 1e-20);
/// ```
#[must_use]
pub fn tolerance<T: Inexact>(double: f64, single: f32) -> f64 {
    match T::Part::FORMAT.bits {
        64 => double,
        _ => with_default_floats(|| single.into()),
    }
}
