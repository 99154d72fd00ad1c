//! What one lane of a vector is, in memory and in a kernel.

use super::{Isa, Vector};
use crate::format::Encoded;

/// The bytes of one element. Kernels read these, so that no buffer needs to be aligned.
pub(crate) trait Code: Copy + 'static {
    const ZERO: Self;

    fn split(bytes: &[u8]) -> &[Self];
    fn split_mut(bytes: &mut [u8]) -> &mut [Self];
    fn flatten(codes: &[Self]) -> &[u8];
    fn flatten_mut(codes: &mut [Self]) -> &mut [u8];
    fn bits(self) -> u64;
    fn of_bits(bits: u64) -> Self;
    /// The largest, as an unsigned integer.
    fn largest(codes: &[Self]) -> u64;
}

macro_rules! codes {
    ($($bits:ty),*) => {$(
        impl Code for [u8; size_of::<$bits>()] {
            const ZERO: Self = [0; size_of::<$bits>()];

            #[inline(always)]
            fn split(bytes: &[u8]) -> &[Self] {
                bytes.as_chunks().0
            }

            #[inline(always)]
            fn split_mut(bytes: &mut [u8]) -> &mut [Self] {
                bytes.as_chunks_mut().0
            }

            #[inline(always)]
            fn flatten(codes: &[Self]) -> &[u8] {
                codes.as_flattened()
            }

            #[inline(always)]
            fn flatten_mut(codes: &mut [Self]) -> &mut [u8] {
                codes.as_flattened_mut()
            }

            #[inline(always)]
            fn bits(self) -> u64 {
                <$bits>::from_ne_bytes(self).into()
            }

            #[inline(always)]
            fn of_bits(bits: u64) -> Self {
                (bits as $bits).to_ne_bytes()
            }

            #[inline(always)]
            fn largest(codes: &[Self]) -> u64 {
                let mut largest = 0;
                for &code in codes {
                    largest = <$bits>::from_ne_bytes(code).max(largest);
                }
                largest.into()
            }
        }
    )*};
}

codes!(u8, u16, u32, u64);

/// The float type that a kernel computes in: f32 or f64. Constants travel as their bits, in a `u64`.
pub(crate) trait Lane: Encoded {
    type Code: Code;
    type Vector<S: Isa>: Vector<Isa = S, Lane = Self>;

    /// The entry for these lanes in a table that has one for f32 and one for f64.
    const INDEX: usize = (Self::FORMAT.bits == 64) as usize;
    const FRACTION_BITS: u32 = Self::FORMAT.precision - 1;
    const INFINITY: u64 = Self::FORMAT.last_position(false) + 1;
    const SIGN: u64 = Self::FORMAT.sign_bit();
    const ALL_ONES: u64 = Self::SIGN | (Self::SIGN - 1);

    /// The bits of the lane value nearest to `value`.
    fn nearest(value: f64) -> u64;
    /// The bits of `value` as a lane.
    fn of_f32(value: f32) -> u64;
    /// The value of a lane with these bits.
    fn to_f64(bits: u64) -> f64;
}

impl Lane for f32 {
    type Code = [u8; 4];
    type Vector<S: Isa> = S::F32;

    #[inline(always)]
    fn nearest(value: f64) -> u64 {
        (value as f32).to_bits().into()
    }

    #[inline(always)]
    fn of_f32(value: f32) -> u64 {
        value.to_bits().into()
    }

    #[inline(always)]
    fn to_f64(bits: u64) -> f64 {
        f32::from_bits(bits as u32).into()
    }
}

impl Lane for f64 {
    type Code = [u8; 8];
    type Vector<S: Isa> = S::F64;

    #[inline(always)]
    fn nearest(value: f64) -> u64 {
        value.to_bits()
    }

    #[inline(always)]
    fn of_f32(value: f32) -> u64 {
        f64::from(value).to_bits()
    }

    #[inline(always)]
    fn to_f64(bits: u64) -> f64 {
        f64::from_bits(bits)
    }
}
