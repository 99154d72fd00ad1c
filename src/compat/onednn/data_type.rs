//! benchdnn's data types, and how it rounds a reference to each.

use crate::api::Element;
use crate::compat::preset::{Group, Route, VectorOf, Widen, compiled_here};
use crate::format::{Encoded, F4E2M1, F8E4M3, F8E5M2, F8E8M0, Format, I4, U4};
use crate::outcome::Fault;
use crate::simd::{Cpu, Isa, Lane, Portable, Vector, dispatch, with_default_floats};
use core::iter::zip;
use half::{bf16, f16};

/// The data type of the actual tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DataType {
    /// `f32`.
    F32,
    /// `f64`, which is compared as `f32`.
    F64,
    /// [`bf16`].
    Bf16,
    /// [`f16`](struct@f16).
    F16,
    /// [`F8E5M2`].
    F8E5M2,
    /// [`F8E4M3`].
    F8E4M3,
    /// [`F8E8M0`], whose lowest code benchdnn reads as 0.
    E8M0,
    /// [`F4E2M1`].
    F4E2M1,
    /// `i32`.
    S32,
    /// `i8`.
    S8,
    /// `u8`.
    U8,
    /// [`I4`].
    S4,
    /// [`U4`].
    U4,
}

/// The element type of an actual tensor: one for each [`DataType`]. The trait is sealed.
pub trait Actual: Element + Routed {
    /// benchdnn's name for it.
    const DATA_TYPE: DataType;
}

pub(crate) trait Routed {
    /// To f32 lanes, for benchdnn compares everything as f32.
    const ROUTE_FROM_F32: Route;
}

macro_rules! actuals {
    ($($type:ty: $name:ident $(by $widen:expr)?,)*) => {$(
        impl Actual for $type {
            const DATA_TYPE: DataType = DataType::$name;
        }

        impl Routed for $type {
            const ROUTE_FROM_F32: Route = Route {
                $(widen: [None, Some($widen)],)?
                ..crate::compat::preset::route::<f32, $type, f32>()
            };
        }
    )*};
}

const WIDEN_E8M0: Widen = compiled_here!(|_cpu: Cpu,
                                          codes: &[u8],
                                          lanes: &mut [u8]|
 -> Result<(), Fault> {
    for (lane, &code) in lanes.as_chunks_mut().0.iter_mut().zip(codes) {
        let value = F8E8M0::FORMAT.widen_to_f64(code.into());
        *lane = DataType::E8M0.read(value).to_ne_bytes();
    }
    (lanes.len() == 4 * codes.len()).then_some(()).ok_or(Fault)
});

actuals! {
    f32: F32, f64: F64, bf16: Bf16, f16: F16, F8E5M2: F8E5M2, F8E4M3: F8E4M3, F8E8M0: E8M0 by WIDEN_E8M0,
    F4E2M1: F4E2M1, i32: S32, i8: S8, u8: U8, I4: S4, U4: U4,
}

impl DataType {
    /// `epsilon_dt`: 0 for integers, and f32's for f64.
    #[must_use]
    pub fn epsilon(self) -> f32 {
        match self {
            Self::F32 | Self::F64 => f32::EPSILON,
            Self::Bf16 => 1.0 / 128.0,
            Self::F16 => 1.0 / 1024.0,
            Self::F8E5M2 => 0.25,
            Self::F8E4M3 => 0.125,
            Self::E8M0 => 2.0,
            Self::F4E2M1 => 1.0,
            Self::S32 | Self::S8 | Self::U8 | Self::S4 | Self::U4 => 0.0,
        }
    }

    /// `round_to_nearest_representable`, with [its oddities](super#oddities-that-are-kept).
    /// A NaN gives −2^31 for the integer types, as it does on x86-64.
    ///
    /// ```
    /// # use ulpcmp::compat::onednn::DataType;
    /// assert_eq!(DataType::U8.round(300.0), 255.0);
    /// assert_eq!(DataType::F8E4M3.round(1.0626), 1.0); // 1.125 is nearer
    /// ```
    #[must_use]
    pub fn round(self, expected: f32) -> f32 {
        with_default_floats(|| self.round_one(expected))
    }

    pub(super) fn is_integer(self) -> bool {
        self.epsilon() == 0.0
    }

    /// An actual value as benchdnn sees it.
    #[inline]
    pub(super) fn read(self, actual: f64) -> f32 {
        match actual as f32 {
            lowest if self == Self::E8M0 && lowest < f32::MIN_POSITIVE => 0.0,
            value => value,
        }
    }

    pub(super) fn round_one(self, expected: f32) -> f32 {
        let lane = VectorOf::<f32, Portable>::splat(Portable, expected.to_bits().into());
        f32::from_ne_bytes(self.round_lanes(lane).to_array()[0])
    }

    pub(super) fn round_block(self, cpu: Cpu, expected: &[Group<f32>], out: &mut [Group<f32>]) {
        #[inline(always)]
        fn on<S: Isa>(isa: S, data_type: DataType, expected: &[[u8; 4]], out: &mut [[u8; 4]]) {
            for (out, x) in zip(S::F32::arrays_mut(out), S::F32::arrays(expected)) {
                *out = data_type.round_lanes(S::F32::load(isa, x)).to_array();
            }
        }

        let (expected, out) = (expected.as_flattened(), out.as_flattened_mut());
        dispatch!(cpu, |isa| on(isa, self, expected, out));
    }

    #[inline(always)]
    fn round_lanes<V: Vector<Lane = f32>>(self, x: V) -> V {
        let (size, sign) = (x.abs(), x & x.constant(f32::SIGN));
        let (zero, infinity, nan) = (float(x, 0.0), float(x, f32::INFINITY), float(x, f32::NAN));
        let rounded = match self {
            Self::F32 | Self::F64 => return x,
            Self::F16 => to_f16(size),
            Self::F8E5M2 => to_grid(to_f16(size), F8E5M2::FORMAT, 57344.0, infinity),
            Self::F8E4M3 => to_grid(to_f16(size), F8E4M3::FORMAT, 448.0, nan),
            Self::Bf16 => {
                let last_kept = size.int_shr(x.constant(16)) & x.constant(1);
                let nearest =
                    size.int_add(x.constant(0x7fff)).int_add(last_kept) & x.constant(0xffff_0000);
                V::select(size.lt(float(x, f32::MIN_POSITIVE)), zero, nearest)
            }
            Self::E8M0 => return V::select(x.is_finite(), x & infinity, nan),
            Self::F4E2M1 => return V::select(x.is_finite(), to_e2m1(size) | sign, zero),
            Self::S32 => return to_integer(x, i32::MIN as f32, i32::MAX as f32),
            Self::S8 => return to_integer(x, -128.0, 127.0),
            Self::U8 => return to_integer(x, 0.0, 255.0),
            Self::S4 => return to_integer(x, -8.0, 7.0),
            Self::U4 => return to_integer(x, 0.0, 15.0),
        };
        V::select(x.is_nan(), nan, rounded | sign)
    }
}

/// `value` in every lane of a vector like `like`.
#[inline(always)]
pub(super) fn float<V: Vector<Lane = f32>>(like: V, value: f32) -> V {
    like.constant(value.to_bits().into())
}

/// Rounds a size to a format no larger than f16, or to `beyond` if that gives more than `largest`.
#[inline(always)]
fn to_grid<V: Vector<Lane = f32>>(size: V, format: &Format, largest: f32, beyond: V) -> V {
    // The cap is beyond every such format, and keeps the shifter finite.
    let size = size.min(float(size, 131_072.0));
    let least_normal = size.constant(Format::F32.power_of_two(format.least_normal()));
    let binade = (size & float(size, f32::INFINITY)).max(least_normal);
    // The sum has the format's step as its own, so adding rounds to it.
    let shifter = binade * size.constant(Format::F32.power_of_two(24 - format.precision as i32));
    let rounded = (size + shifter) - shifter;
    V::select(rounded.le(float(size, largest)), rounded, beyond)
}

#[inline(always)]
fn to_f16<V: Vector<Lane = f32>>(size: V) -> V {
    to_grid(size, f16::FORMAT, 65504.0, float(size, f32::INFINITY))
}

/// benchdnn searches by distances in f32, which tie for huge sizes. Ties go to the last even entry.
#[inline(always)]
fn to_e2m1<V: Vector<Lane = f32>>(size: V) -> V {
    let (mut best, mut least, mut is_even) = (float(size, 0.0), size, false);
    for entry in [0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0] {
        let distance = (size - float(size, entry)).abs();
        let wins = match is_even {
            true => distance.le(least),
            false => distance.lt(least),
        };
        best = V::select(wins, float(size, entry), best);
        least = V::select(wins, distance, least);
        is_even = !is_even;
    }
    best
}

#[inline(always)]
fn to_integer<V: Vector<Lane = f32>>(x: V, lowest: f32, highest: f32) -> V {
    let clamped = x.max(float(x, lowest)).min(float(x, highest));
    // From 2^23 on every f32 is whole. Below, adding 2^23 of the same sign rounds, and a zero comes out as +0.
    let whole = float(x, 8_388_608.0);
    let shifter = whole | (clamped & x.constant(f32::SIGN));
    let nearest = (clamped + shifter) - shifter;
    let rounded = V::select(clamped.abs().lt(whole), nearest, clamped);
    V::select(x.is_nan(), float(x, i32::MIN as f32), rounded)
}
