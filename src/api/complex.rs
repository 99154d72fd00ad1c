//! Complex elements.

use super::element::Sealed;
use super::{Float, Item, PairsWith, Storable};
use crate::format::{Complex, Format, Typed};
use crate::simd::complex_values;

impl<T: Float> Complex<T> {
    /// The same memory as complex values, each from its real and then its imaginary part.
    /// `as_chunks` gives such pairs from a flat slice of interleaved parts.
    #[must_use]
    pub fn slice(pairs: &[[T; 2]]) -> &[Self] {
        complex_values(pairs)
    }
}

/// Takes the names of the generic complex types.
macro_rules! complex_items {
    ($($type:ident),*) => {
        complex_items!(@each [$($type),*] [$($type),*]);
    };
    (@each [$($type:ident),*] $all:tt) => {$(
        complex_items!(@item $type<f32>, C64);
        complex_items!(@item $type<f64>, C128);
        complex_items!(@against $type $all);
    )*};
    (@item $type:ty, $format:ident) => {
        impl Typed for $type {
            const ITEM_FORMAT: &'static Format = &Format::$format;
        }
        impl Sealed for $type {}
        impl Item for $type {}
        impl Storable for $type {}
    };
    (@against $type:ident [$($reference:ident),*]) => {$(
        impl PairsWith<$reference<f32>> for $type<f32> {}
        impl PairsWith<$reference<f64>> for $type<f32> {}
        impl PairsWith<$reference<f64>> for $type<f64> {}
    )*};
}

#[cfg(feature = "num-complex")]
use num_complex::Complex as NumComplex;
#[cfg(feature = "num-complex")]
complex_items!(Complex, NumComplex);
#[cfg(not(feature = "num-complex"))]
complex_items!(Complex);
