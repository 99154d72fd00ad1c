//! The element types, the table of pairs, and the kernels that each names.

use crate::format::{
    Encoded, F4E2M1, F8E4M3, F8E4M3Fnuz, F8E5M2, F8E5M2Fnuz, F8E8M0, Formats, I4, U4,
};
use crate::kernel::convert::{Widen, widen, widen_by_load};
use crate::kernel::screen::{Screen, screen, screen_lanes};
use crate::kernel::{codes, codes::Bits};
use crate::simd::{Cpu, Plain};
use crate::tolerance::{Flag, Tolerance};
use crate::walk::{Engine, Route, compiled_here};
use half::{bf16, f16};

/// A type that can be compared: `f64`, `f32`, [`f16`](struct@f16), [`bf16`], the 8- and 4-bit floats,
/// and the integers of 4 to 64 bits. The trait is sealed.
pub trait Element: Compiled + core::fmt::Debug {}

/// The actual types that can be held to an expected type `E`. The trait is sealed, and its table is closed:
///
/// - every type against itself;
/// - an `f64` reference against every type;
/// - an `f32` reference against every type of 32 bits or fewer.
///
/// [`F8E8M0`] is a scale, and is compared only with itself.
#[diagnostic::on_unimplemented(
    message = "`{Self}` values cannot be compared against expected values of type `{E}`",
    note = "expected comes first, then actual; expected must be the same type, f64, or f32 for up to 32 bits"
)]
pub trait ComparableTo<E: Element>: Element + Routed<E> {}

/// `f32` or `f64`. The trait is sealed.
pub trait Float: Element {}

impl Float for f32 {}
impl Float for f64 {}

/// The kernels of one type.
pub(crate) trait Compiled: Encoded + Plain {
    /// The lanes of a comparison with itself.
    type OwnLane: Engine;

    /// To f32 and to f64 lanes. `None` where the codes are such lanes already, or never go to them.
    const WIDEN: [Option<Widen>; 2];
    const OWN_SCREEN: Screen;
}

/// The kernels of one pair of types.
pub(crate) trait Routed<E>: Compiled {
    type PairLane: Engine;

    const FORMATS: &'static Formats;
    const ROUTE: &'static Route;
    /// For walks that never screen, so that they do not link the screen.
    const UNSCREENED_ROUTE: &'static Route = &Route {
        screen: None,
        ..*Self::ROUTE
    };
}

pub(super) const fn widen_to<T: Compiled, L: Engine>() -> Option<Widen> {
    T::WIDEN[(L::FORMAT.bits == 64) as usize]
}

const fn formats<E: Compiled, A: Compiled>(same: bool) -> Formats {
    Formats {
        expected: E::FORMAT,
        actual: A::FORMAT,
        same,
    }
}

const fn route<E: Compiled, A: Routed<E>>(screen: Option<Screen>) -> Route {
    // The reference rounds its figures as these lanes do.
    assert!(A::FORMATS.precision() == A::PairLane::FORMAT.precision);
    Route {
        formats: A::FORMATS,
        widen: [widen_to::<E, A::PairLane>(), widen_to::<A, A::PairLane>()],
        screen,
    }
}

macro_rules! widener {
    ($kernel:expr) => {
        Some(compiled_here!(|cpu: Cpu,
                             codes: &[u8],
                             lanes: &mut [u8]| {
            $kernel(cpu, codes, lanes)
        }))
    };
    ($type:ty, $bits:ty => $lane:ty) => {
        widener!(widen::<$type, <$bits as Bits>::Code, $lane>)
    };
}

macro_rules! screener {
    (|$cpu:ident, $tolerance:ident, $e:ident, $a:ident| $body:expr) => {
        compiled_here!(|$cpu: Cpu, $tolerance: &Tolerance, $e: &[u8], $a: &[u8]| -> usize { $body })
    };
}

macro_rules! element {
    ($type:ty, $lane:ty, $widen:expr, $screen:expr) => {
        impl Element for $type {}

        impl Compiled for $type {
            type OwnLane = $lane;

            const WIDEN: [Option<Widen>; 2] = $widen;
            const OWN_SCREEN: Screen = $screen;
        }
    };
}

/// Types that are screened by their codes alone, and decoded a block at a time.
macro_rules! decoded_elements {
    (f32: $($type:ty as $bits:ty),*) => {$(
        decoded_elements!($type, $bits, f32, widener!($type, $bits => f32));
    )*};
    (f64: $($type:ty as $bits:ty),*) => {$(
        decoded_elements!($type, $bits, f64, None);
    )*};
    ($type:ty, $bits:ty, $lane:ty, $to_f32:expr) => {
        element!($type, $lane, [$to_f32, widener!($type, $bits => f64)],
            screener!(|cpu, tolerance, e, a| codes::screen::<$type, $bits>(cpu, tolerance, e, a)));
    };
}

decoded_elements!(f32: F8E5M2 as u8, F8E4M3 as u8, F8E5M2Fnuz as u8, F8E4M3Fnuz as u8, F4E2M1 as u8);
decoded_elements!(f32: I4 as u8, U4 as u8, i8 as u8, u8 as u8, i16 as u16, u16 as u16);
decoded_elements!(f64: F8E8M0 as u8, i32 as u32, u32 as u32, i64 as u64, u64 as u64);

macro_rules! half_elements {
    ($($type:ty),*) => {$(
        element!($type, f32, [widener!(widen_by_load::<$type, f32>), widener!($type, u16 => f64)],
            screener!(|cpu, tolerance, e, a| match codes::screen::<$type, u16>(cpu, tolerance, e, a) {
                0 => screen::<f32, $type, $type>(cpu, tolerance, <$type>::FORMAT, e, a),
                passed => passed,
            }));
    )*};
}

half_elements!(f16, bf16);

macro_rules! lane_element {
    ($type:ty as $bits:ty, $widen:expr) => {
        element!(
            $type,
            $type,
            $widen,
            screener!(|cpu, tolerance, e, a| match tolerance.has(Flag::Bitwise) {
                true => codes::screen::<$type, $bits>(cpu, tolerance, e, a),
                false => screen_lanes::<$type>(cpu, tolerance, <$type>::FORMAT, e, a),
            })
        );
    };
}

lane_element!(f32 as u32, [None, widener!(widen_by_load::<f32, f64>)]);
// Only per-element bounds are ever narrowed.
lane_element!(f64 as u64, [widener!(f64, u64 => f32), None]);

impl<T: Element> ComparableTo<T> for T {}

impl<T: Element> Routed<T> for T {
    type PairLane = T::OwnLane;

    const FORMATS: &'static Formats = &formats::<T, T>(true);
    const ROUTE: &'static Route = &route::<T, T>(Some(T::OWN_SCREEN));
}

macro_rules! pairs {
    ($expected:ty, in $lane:ty, fused: $($actual:ty),*) => {$(
        pairs!($expected, $actual, $lane, Some(screener!(|cpu, tolerance, e, a| {
            screen::<$lane, $expected, $actual>(cpu, tolerance, <$actual>::FORMAT, e, a)
        })));
    )*};
    ($expected:ty, in $lane:ty, staged: $($actual:ty),*) => {$(
        pairs!($expected, $actual, $lane, None);
    )*};
    ($expected:ty, $actual:ty, $lane:ty, $screen:expr) => {
        impl ComparableTo<$expected> for $actual {}

        impl Routed<$expected> for $actual {
            type PairLane = $lane;

            const FORMATS: &'static Formats = &formats::<$expected, $actual>(false);
            const ROUTE: &'static Route = &route::<$expected, $actual>($screen);
        }
    };
}

pairs!(f32, in f32, fused: f16, bf16);
pairs!(f32, in f32, staged: F8E5M2, F8E4M3, F8E5M2Fnuz, F8E4M3Fnuz, F4E2M1, I4, U4, i8, u8, i16, u16);
pairs!(f32, in f64, staged: i32, u32);
pairs!(f64, in f64, fused: f32);
pairs!(f64, in f64, staged: f16, bf16, F8E5M2, F8E4M3, F8E5M2Fnuz, F8E4M3Fnuz, F4E2M1);
pairs!(f64, in f64, staged: I4, U4, i8, u8, i16, u16, i32, u32, i64, u64);

impl Tolerance {
    /// The tolerance used when none is given: that of `torch.testing.assert_close` for actual type `A`.
    ///
    /// | `A` | Tolerance |
    /// |---|---|
    /// | `f64` | `abs_rel(1e-7, 1e-7)` |
    /// | `f32` | `abs_rel(1e-5, 1.3e-6)` |
    /// | `f16` | `abs_rel(1e-5, 1e-3)` |
    /// | `bf16` | `abs_rel(1e-5, 1.6e-2)` |
    /// | any other | [`EXACT`](Self::EXACT) |
    ///
    /// These suit a single operation. A chain of them needs a [`Budget`](crate::Budget) or a
    /// [`gate`](crate::gate).
    pub const fn default_for<A: Element>() -> Self {
        match (A::FORMAT.bits, A::FORMAT.precision) {
            (64, 53) => Self::abs_rel(1e-7, 1e-7),
            (32, 24) => Self::abs_rel(1e-5, 1.3e-6),
            (16, 11) => Self::abs_rel(1e-5, 1e-3),
            (16, 8) => Self::abs_rel(1e-5, 1.6e-2),
            _ => Self::EXACT,
        }
    }
}
