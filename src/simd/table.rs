//! The macro by which a back end gives its primitives as a table.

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
