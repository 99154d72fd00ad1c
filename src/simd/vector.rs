//! The traits that the kernels are written against.

use crate::format::Encoded;
use crate::tuning::{SPECIALISED_LOOPS, Word};
use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Sub};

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
}

/// Proof that an instruction set is available, and the loads that convert as they go.
pub(crate) trait Isa: Copy {
    type F32: Vector<Isa = Self, Lane = f32>;
    type F64: Vector<Isa = Self, Lane = f64>;

    fn load_f16(self, codes: &<Self::F32 as Vector>::Array<[u8; 2]>) -> Self::F32;
    fn load_bf16(self, codes: &<Self::F32 as Vector>::Array<[u8; 2]>) -> Self::F32;
    fn load_f32_as_f64(self, codes: &<Self::F64 as Vector>::Array<[u8; 4]>) -> Self::F64;

    /// `count`, as the length of a loop over vectors. A back end with many of them to a group hides
    /// it from the compiler, which would unroll the loop whole and run out of registers.
    #[inline(always)]
    fn loop_length(self, count: usize) -> usize {
        count
    }

    /// Asks for a cache line early. Any address is allowed.
    #[inline(always)]
    fn prefetch(self, _address: *const u8) {}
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

    /// Where both are finite: only then are their differences from themselves not NaN.
    #[inline(always)]
    #[allow(clippy::eq_op)]
    fn finite_with(self, other: Self) -> Self::Mask {
        if const { Self::LANES == 1 } {
            // One lane may be a float in software.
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

/// Defines a vector and its mask from one expression for each primitive.
///
/// In those, `$isa` is the instruction set, and `$x`, `$y` and `$z` are the operands in order, as
/// registers. The last few are optional: they replace defaults that compile badly.
macro_rules! vector {
    (
        $vector:ident($register:ty) = [$lane:ty; $lanes:literal], $mask:ident($mask_register:ty), $isa_type:ty;
        |$isa:ident, $x:ident, $y:ident, $z:ident|
        load: $load:expr, store: $store:expr, splat: $splat:expr,
        add: $add:expr, sub: $sub:expr, mul: $mul:expr, div: $div:expr, mul_add: $mul_add:expr,
        abs: $abs:expr, sqrt: $sqrt:expr, max: $max:expr, min: $min:expr, lt: $lt:expr, le: $le:expr, eq: $eq:expr,
        and: $and:expr, or: $or:expr, xor: $xor:expr,
        int_add: $int_add:expr, int_sub: $int_sub:expr, int_abs: $int_abs:expr, int_shr: $int_shr:expr,
        int_max: $int_max:expr, int_gt: $int_gt:expr, uint_max: $uint_max:expr,
        sign_is_set: $sign_is_set:expr, select: $select:expr, unzip: $unzip:expr,
        mask_and: $mask_and:expr, mask_or: $mask_or:expr, mask_not: $mask_not:expr,
        mask_all: $mask_all:expr, mask_bits: $mask_bits:expr, mask_from_bits: $mask_from_bits:expr,
        $(is_zero: $is_zero:expr, is_finite: $is_finite:expr,)? $(is_nan: $is_nan:expr,)? $(largest: $largest:expr,)?
    ) => {
        #[derive(Clone, Copy, Debug)]
        pub struct $vector($isa_type, $register);

        #[derive(Clone, Copy, Debug)]
        pub struct $mask($isa_type, $mask_register);

        vector!(@operators $vector, $isa, $x, $y; Add add $add, Sub sub $sub, Mul mul $mul, Div div $div,
            BitAnd bitand $and, BitOr bitor $or, BitXor bitxor $xor);
        vector!(@operators $mask, $isa, $x, $y; BitAnd bitand $mask_and, BitOr bitor $mask_or);

        impl core::ops::Not for $mask {
            type Output = Self;
            vector!(@unary $isa, $x; not -> $mask $mask_not);
        }

        #[allow(unused_variables)]
        impl $crate::simd::Mask for $mask {
            #[inline(always)]
            fn bits(self) -> $crate::tuning::Word {
                let Self($isa, $x) = self;
                $mask_bits as $crate::tuning::Word
            }

            #[inline(always)]
            fn all(self) -> bool {
                let Self($isa, $x) = self;
                $mask_all
            }
        }

        impl $crate::simd::Vector for $vector {
            type Isa = $isa_type;
            type Lane = $lane;
            type Mask = $mask;
            type Array<C: $crate::simd::Code> = [C; $lanes];

            const LANES: usize = $lanes;

            #[inline(always)]
            fn arrays<C: $crate::simd::Code>(codes: &[C]) -> &[[C; $lanes]] {
                codes.as_chunks().0
            }

            #[inline(always)]
            fn arrays_mut<C: $crate::simd::Code>(codes: &mut [C]) -> &mut [[C; $lanes]] {
                codes.as_chunks_mut().0
            }

            #[inline(always)]
            fn zeros<C: $crate::simd::Code>() -> [C; $lanes] {
                [C::ZERO; $lanes]
            }

            #[inline(always)]
            fn load($isa: $isa_type, &$x: &[[u8; size_of::<$lane>()]; $lanes]) -> Self {
                Self($isa, $load)
            }

            #[inline(always)]
            fn to_array(self) -> [[u8; size_of::<$lane>()]; $lanes] {
                let $x = self.1;
                $store
            }

            #[inline(always)]
            fn splat($isa: $isa_type, $x: u64) -> Self {
                Self($isa, $splat)
            }

            #[inline(always)]
            fn mask_from_bits($isa: $isa_type, $x: $crate::tuning::Word) -> $mask {
                $mask($isa, $mask_from_bits)
            }

            #[inline(always)]
            fn isa(self) -> $isa_type {
                self.0
            }

            #[inline(always)]
            fn mul_add(self, Self(_, $y): Self, Self(_, $z): Self) -> Self {
                let Self($isa, $x) = self;
                Self($isa, $mul_add)
            }

            #[inline(always)]
            fn select($mask($isa, $x): $mask, Self(_, $y): Self, Self(_, $z): Self) -> Self {
                Self($isa, $select)
            }

            #[inline(always)]
            fn unzip(self, Self(_, $y): Self) -> [Self; 2] {
                let Self($isa, $x) = self;
                let [even, odd] = $unzip;
                [Self($isa, even), Self($isa, odd)]
            }

            $(#[inline(always)]
            fn largest(self) -> u64 {
                let Self($isa, $x) = self;
                ($largest) as u64
            })?

            vector!(@unary $isa, $x; $(is_zero -> $mask $is_zero, is_finite -> $mask $is_finite)?);
            vector!(@unary $isa, $x; $(is_nan -> $mask $is_nan)?);
            vector!(@unary $isa, $x; abs -> $vector $abs, sqrt -> $vector $sqrt, int_abs -> $vector $int_abs,
                sign_is_set -> $mask $sign_is_set);
            vector!(@binary $isa, $x, $y; max -> $vector $max, min -> $vector $min,
                lt -> $mask $lt, le -> $mask $le, eq -> $mask $eq,
                int_add -> $vector $int_add, int_sub -> $vector $int_sub, int_shr -> $vector $int_shr,
                int_max -> $vector $int_max, int_gt -> $mask $int_gt, uint_max -> $vector $uint_max);
        }
    };
    (@operators $type:ident, $isa:ident, $x:ident, $y:ident; $($trait:ident $name:ident $body:expr),*) => {$(
        impl core::ops::$trait for $type {
            type Output = Self;
            vector!(@binary $isa, $x, $y; $name -> $type $body);
        }
    )*};
    (@unary $isa:ident, $x:ident; $($name:ident -> $output:ident $body:expr),*) => {$(
        #[inline(always)]
        fn $name(self) -> $output {
            let Self($isa, $x) = self;
            $output($isa, $body)
        }
    )*};
    (@binary $isa:ident, $x:ident, $y:ident; $($name:ident -> $output:ident $body:expr),*) => {$(
        #[inline(always)]
        fn $name(self, Self(_, $y): Self) -> $output {
            let Self($isa, $x) = self;
            $output($isa, $body)
        }
    )*};
}
pub(super) use vector;
