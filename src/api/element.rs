//! What arrays hold, and which pairs of those can be compared.

use crate::engine::{Kernels, Op, default_tolerance};
use crate::format::{
    DType, Encoded, F4E2M1, F8E4M3, F8E4M3Fnuz, F8E5M2, F8E5M2Fnuz, F8E8M0, Formats, I4, Typed, U4,
    ValueType,
};
use crate::rule::Tolerance;
use crate::simd::Plain;
use crate::walk::{BoundsFn, ColumnsFn, ReportFn, ScanFn, StepsFn, SumFn, ValuesFn};
use half::{bf16, f16};

/// A type that can be compared: `f64`, `f32`, [`f16`](struct@f16), [`bf16`], the 8- and 4-bit floats,
/// and the integers of 4 to 64 bits. The trait is sealed.
pub trait Element: Encoded + Plain + core::fmt::Debug {}

/// The actual types that can be held to an expected type `E`. The trait is sealed, and its table is closed:
///
/// - every type against itself;
/// - an `f64` reference against every type;
/// - an `f32` reference against every type of 32 bits or fewer.
///
/// [`F8E8M0`] is a scale, and is compared only with itself. For any other pair, use two
/// [`Operand`](crate::Operand)s.
#[diagnostic::on_unimplemented(
    message = "`{Self}` values cannot be compared against expected values of type `{E}`",
    note = "expected comes first, then actual; expected must be the same type, f64, or f32 for up to 32 bits",
    note = "any two types can be compared as `ulpcmp::Operand`s"
)]
pub trait ComparableTo<E: Element>: Element {}

/// `f32` or `f64`. The trait is sealed.
pub trait Float: Element {}

impl Float for f32 {}
impl Float for f64 {}

impl<T: Element> ComparableTo<T> for T {}

macro_rules! elements {
    ($($($type:ty),* => $references:tt;)*) => {$($(
        impl Element for $type {}
        elements!(@against $type, $references);
    )*)*};
    (@against $type:ty, [$($reference:ty),*]) => {$(
        impl ComparableTo<$reference> for $type {}
    )*};
}

elements! {
    f64, F8E8M0 => [];
    f32, i64, u64 => [f64];
    f16, bf16, F8E5M2, F8E4M3, F8E5M2Fnuz, F8E4M3Fnuz, F4E2M1 => [f64, f32];
    I4, U4, i8, u8, i16, u16, i32, u32 => [f64, f32];
}

/// Stands in for the element type of an [`Operand`](crate::Operand), which is known only at run time.
#[derive(Clone, Copy, Debug)]
pub enum Dynamic {}

/// What an [`Input`](crate::Input) holds: anything [`Storable`], [`Codes`](crate::Codes) with scales, or
/// [`Dynamic`]. The trait is sealed.
pub trait Item: Sealed + Copy + core::fmt::Debug + Send + Sync + 'static {}

pub(crate) trait Sealed {}

/// What a slice or a [`View`](crate::View) can hold: any [`Element`], or a [`Complex`](crate::Complex). The trait is sealed.
pub trait Storable: Item + Typed + Plain {}

impl<T: Element> Storable for T {}
impl<T: Element> Sealed for T {}
impl<T: Element> Item for T {}
impl Sealed for Dynamic {}
impl Item for Dynamic {}

/// The actual items that can be held to expected items `E`. The trait is sealed. Its pairs are:
///
/// - those of [`ComparableTo`];
/// - [`Codes`](crate::Codes) with scales against any element, and against other such codes;
/// - `f32`, `f16` and `bf16` against a reference of codes with scales;
/// - complex values against those of the same or a wider precision;
/// - [`Dynamic`] against itself.
#[diagnostic::on_unimplemented(
    message = "`{Self}` values cannot be compared against expected values of type `{E}`",
    note = "expected comes first, then actual; expected must be the same type, f64, or f32 for up to 32 bits",
    note = "any two types can be compared as `ulpcmp::Operand`s, if both sides are"
)]
pub trait PairsWith<E: Item>: Item + Lookups<E> {}

impl<E: Element, A: Element + ComparableTo<E>> PairsWith<E> for A {}
impl PairsWith<Dynamic> for Dynamic {}

macro_rules! lookups {
    ($($op:ident: $walk:ty),*) => {
        /// How a pair finds its entries in the table. Element types do so at compile time, one
        /// operation at a time, so that nothing else is linked at any optimisation level.
        pub(crate) trait Lookups<E> {
            fn formats(types: [ValueType; 2]) -> Formats;
            $(fn $op(formats: Formats) -> Op<$walk>;)*
        }

        impl<E: Typed, A: Typed> Lookups<E> for A {
            #[inline]
            fn formats(_: [ValueType; 2]) -> Formats {
                Formats::of::<E, A>()
            }

            $(#[inline]
            fn $op(_: Formats) -> Op<$walk> {
                const { Kernels::of(Formats::of::<E, A>()).$op }
            })*
        }

        impl Lookups<Dynamic> for Dynamic {
            fn formats(types: [ValueType; 2]) -> Formats {
                Formats::of_types(types)
            }

            $(fn $op(formats: Formats) -> Op<$walk> {
                Kernels::of(formats).$op
            })*
        }
    };
}

lookups! {
    scan: ScanFn, short_scan: ScanFn, report: ReportFn, sum: SumFn, sum_for_gate: SumFn,
    columns: ColumnsFn, steps: StepsFn, values: ValuesFn, bounds: BoundsFn
}

impl DType {
    /// The value that stands for `T`.
    #[must_use]
    pub const fn of<T: Storable>() -> Self {
        T::ITEM_FORMAT.dtype
    }
}

impl Tolerance {
    /// The tolerance used when none is given: that of `torch.testing.assert_close` for actual type `A`.
    ///
    /// | `A` | Tolerance |
    /// |---|---|
    /// | `f64`, and complex `f64` | `abs_rel(1e-7, 1e-7)` |
    /// | `f32`, and complex `f32` | `abs_rel(1e-5, 1.3e-6)` |
    /// | `f16` | `abs_rel(1e-5, 1e-3)` |
    /// | `bf16` | `abs_rel(1e-5, 1.6e-2)` |
    /// | any other | [`EXACT`](Self::EXACT) |
    ///
    /// With no tolerance given, the [default check](crate::Comparison::new) goes with these. This value does not
    /// bring it along, so prefer to give none.
    ///
    /// These suit a single operation. A chain of them needs a [`Budget`](crate::Budget) or a
    /// [`gate`](crate::gate). They are far looser than the defaults of `approx` and `float-cmp`.
    pub const fn default_for<A: Storable>() -> Self {
        default_tolerance(Formats::of::<A, A>())
    }

    /// The tolerance used when none is given for two [`Operand`](crate::Operand)s:
    /// [`default_for`](Self::default_for) the actual type, or the looser of the two types' defaults
    /// where the expected type is the narrower. That is one with fewer bits, or a less precise float.
    pub const fn default_between(expected: DType, actual: DType) -> Self {
        default_tolerance(Formats {
            expected: expected.format(),
            actual: actual.format(),
        })
    }
}
