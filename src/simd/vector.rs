//! The traits that the kernels are written against.

use super::{Code, Lane};
use crate::tuning::{SPECIALISED_LOOPS, Word};
use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Sub};

/// Proof that an instruction set is available, and the loads that convert as they go.
pub(crate) trait Isa: Copy {
    type F32: Vector<Isa = Self, Lane = f32>;
    type F64: Vector<Isa = Self, Lane = f64>;

    fn load_f16(self, codes: &<Self::F32 as Vector>::Array<[u8; 2]>) -> Self::F32;
    fn load_bf16(self, codes: &<Self::F32 as Vector>::Array<[u8; 2]>) -> Self::F32;
    fn load_f32_as_f64(self, codes: &<Self::F64 as Vector>::Array<[u8; 4]>) -> Self::F64;

    #[inline(always)]
    fn has_vectors(self) -> bool {
        Self::F32::LANES > 1
    }

    /// `count`, as the length of a loop over vectors. A back end with many of them to a group hides
    /// it from the compiler, which would unroll the loop whole and run out of registers.
    #[inline(always)]
    fn loop_length(self, count: usize) -> usize {
        count
    }

    /// Asks for a cache line early. Any address is allowed.
    #[inline(always)]
    fn prefetch(self, _address: *const u8) {}

    /// Likewise, but only into the L2 cache.
    #[inline(always)]
    fn prefetch_far(self, address: *const u8) {
        if self.has_vectors() {
            super::native::prefetch_far(address);
        }
    }
}

/// A truth value for each lane.
pub(crate) trait Mask:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    /// Lane `i` as bit `i`.
    fn bits(self) -> Word;
    fn all(self) -> bool;

    /// `self | other()`. Where loops are not specialised, a branch costs less than the work that it spares.
    #[inline(always)]
    fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if !SPECIALISED_LOOPS && self.all() {
            self
        } else {
            self | other()
        }
    }

    /// `self & other()`, likewise.
    #[inline(always)]
    fn and_then(self, other: impl FnOnce() -> Self) -> Self {
        if !SPECIALISED_LOOPS && (!self).all() {
            self
        } else {
            self & other()
        }
    }
}

/// Lanes that can be read as floats (the arithmetic operators) or as integers (the `int_` methods).
pub(crate) trait Vector:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
    type Isa: Isa;
    type Lane: Lane;
    type Mask: Mask;
    /// `[C; LANES]`.
    type Array<C: Code>: AsRef<[C]> + AsMut<[C]> + 'static;

    const LANES: usize;

    /// The whole vectors of `codes`.
    fn arrays<C: Code>(codes: &[C]) -> &[Self::Array<C>];
    fn arrays_mut<C: Code>(codes: &mut [C]) -> &mut [Self::Array<C>];
    fn zeros<C: Code>() -> Self::Array<C>;

    fn load(isa: Self::Isa, codes: &Self::Array<<Self::Lane as Lane>::Code>) -> Self;
    fn to_array(self) -> Self::Array<<Self::Lane as Lane>::Code>;
    fn splat(isa: Self::Isa, bits: u64) -> Self;
    /// Bit `i` as lane `i`. Higher bits are ignored.
    fn mask_from_bits(isa: Self::Isa, bits: Word) -> Self::Mask;
    fn isa(self) -> Self::Isa;

    /// `self · factor + term`, with one rounding or two: whichever is faster.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn abs(self) -> Self;
    /// Correctly rounded.
    fn sqrt(self) -> Self;
    /// A NaN where `other` is one, and unspecified where only `self` is.
    fn max(self, other: Self) -> Self;
    /// As for [`max`](Self::max).
    fn min(self, other: Self) -> Self;
    fn lt(self, other: Self) -> Self::Mask;
    fn le(self, other: Self) -> Self::Mask;
    fn eq(self, other: Self) -> Self::Mask;

    fn int_add(self, other: Self) -> Self;
    fn int_sub(self, other: Self) -> Self;
    fn int_abs(self) -> Self;
    /// Shifts each lane right by its own count, filling with zeros.
    fn int_shr(self, counts: Self) -> Self;
    fn int_max(self, other: Self) -> Self;
    fn int_gt(self, other: Self) -> Self::Mask;
    fn uint_max(self, other: Self) -> Self;
    fn sign_is_set(self) -> Self::Mask;

    /// The even lanes of both, and their odd neighbours, in one order that is otherwise unspecified.
    fn unzip(self, other: Self) -> [Self; 2];

    fn select(mask: Self::Mask, if_true: Self, if_false: Self) -> Self;

    /// A constant for the same instruction set as `self`.
    #[inline(always)]
    fn constant(self, bits: u64) -> Self {
        Self::splat(self.isa(), bits)
    }

    #[inline(always)]
    fn is_zero(self) -> Self::Mask {
        self.eq(self.constant(0))
    }

    #[inline(always)]
    fn is_nan(self) -> Self::Mask {
        !self.eq(self)
    }

    #[inline(always)]
    fn is_finite(self) -> Self::Mask {
        self.abs().lt(self.constant(Self::Lane::INFINITY))
    }

    /// The larger of two sizes that are not NaN. They order as their bits do.
    #[inline(always)]
    fn larger_size(self, other: Self) -> Self {
        // A microcontroller may compare floats in software, while AVX2 and NEON have no maximum of 64-bit integers.
        if cfg!(ulpcmp_compact) {
            return self.int_max(other);
        }
        self.max(other)
    }

    /// Where both are finite: only then are their differences from themselves not NaN.
    #[inline(always)]
    #[allow(clippy::eq_op)]
    fn finite_with(self, other: Self) -> Self::Mask {
        if const { Self::LANES == 1 } {
            // A back end with one lane may subtract in software, where testing the bits is faster.
            return self.is_finite() & other.is_finite();
        }
        (self - self).eq(other - other)
    }

    #[inline(always)]
    fn uint_gt(self, other: Self) -> Self::Mask {
        let sign = self.constant(Self::Lane::SIGN);
        (self ^ sign).int_gt(other ^ sign)
    }

    /// Adds one, as an integer, in the lanes of `mask`.
    #[inline(always)]
    fn count_where(self, mask: Self::Mask) -> Self {
        self.int_add(Self::select(mask, self.constant(1), self.constant(0)))
    }

    /// The largest lane, as an unsigned integer.
    #[inline(always)]
    fn largest(self) -> u64 {
        Code::largest(self.to_array().as_ref())
    }

    /// The sum of the lanes, as integers. It must fit 32 bits.
    #[inline(always)]
    fn total(self) -> u64 {
        let mut total = 0u32;
        for code in self.to_array().as_ref() {
            total = total.wrapping_add(code.bits() as u32);
        }
        total.into()
    }
}
