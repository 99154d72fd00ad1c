//! Element types as values.

use super::{Encoded, F4E2M1, F8E4M3, F8E4M3Fnuz, F8E5M2, F8E5M2Fnuz, F8E8M0, Format, I4, U4};
use half::{bf16, f16};

macro_rules! dtypes {
    ($($variant:ident = $type:ident, $name:literal;)*) => {
        /// An element type as a value, for data whose type is known only at run time.
        ///
        /// It prints as its [`name`](Self::name), and parses from it.
        ///
        /// ```
        /// use ulpcmp::{DType, F8E4M3};
        ///
        /// assert_eq!("e4m3".parse(), Ok(DType::of::<F8E4M3>()));
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum DType {
            $(#[doc = concat!("`", stringify!($type), "`, named `", $name, "`.")] $variant,)*
        }

        impl DType {
            /// Every type.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The short name, such as `bf16` or `e4m3`.
            #[must_use]
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// At run time this links every format, so typed code has its own from [`Encoded`].
            pub(crate) const fn format(self) -> &'static Format {
                match self {
                    $(Self::$variant => $type::FORMAT,)*
                }
            }
        }
    };
}

dtypes! {
    F64 = f64, "f64";
    F32 = f32, "f32";
    F16 = f16, "f16";
    Bf16 = bf16, "bf16";
    F8E5M2 = F8E5M2, "e5m2";
    F8E4M3 = F8E4M3, "e4m3";
    F8E5M2Fnuz = F8E5M2Fnuz, "e5m2fnuz";
    F8E4M3Fnuz = F8E4M3Fnuz, "e4m3fnuz";
    F4E2M1 = F4E2M1, "e2m1";
    F8E8M0 = F8E8M0, "e8m0";
    I4 = I4, "i4";
    U4 = U4, "u4";
    I8 = i8, "i8";
    U8 = u8, "u8";
    I16 = i16, "i16";
    U16 = u16, "u16";
    I32 = i32, "i32";
    U32 = u32, "u32";
    I64 = i64, "i64";
    U64 = u64, "u64";
    Bool = bool, "bool";
}

impl DType {
    /// The bits of one element: 4, 8, 16, 32 or 64. A `bool` takes 8.
    #[must_use]
    pub const fn bits(self) -> u32 {
        self.format().bits
    }
}
