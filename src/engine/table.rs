//! The table of pairs: for any two types, each walk with the route that suits it.
//!
//! It is all `const fn`. Typed code looks its pair up at compile time, and so links only the walk
//! that it calls. Run-time types call the same functions, which links them all.

use crate::format::{
    DType, Encoded, F4E2M1, F8E4M3, F8E4M3Fnuz, F8E5M2, F8E5M2Fnuz, F8E8M0, Format, Formats, I4, U4,
};
use crate::kernel::codes;
use crate::kernel::codes::Bits;
use crate::kernel::convert::{Widen, narrow_toward_zero, widen, widen_by_load};
use crate::kernel::screen::{Screen, screen, screen_fixed_point, screen_lanes};
use crate::outcome::Fault;
use crate::rule::{Flag, Tolerance};
use crate::simd::{Cpu, Lane};
use crate::tuning::SHORT_VERDICTS_USE_BLOCKS;
use crate::walk::{
    BoundsFn, ColumnsFn, ReportFn, Route, ScanFn, StepsFn, SumFn, ValuesFn, Walks, compiled_here,
    compound_entry, scan_without_blocks,
};
use half::{bf16, f16};

/// A walk with the route that brings its pairs to its lanes. Only the table can join the two.
#[derive(Clone, Copy)]
pub(crate) struct Op<W> {
    pub(super) route: Route,
    pub(super) walk: W,
}

impl<W: Copy> Op<W> {
    const fn new(route: Route, walk: W) -> Self {
        Self { route, walk }
    }

    /// For a walk that is handed its lanes.
    pub fn without_route(&self) -> W {
        self.walk
    }
}

/// The operations on one pair of types.
pub(crate) struct Kernels {
    pub scan: Op<ScanFn>,
    /// For the functions `all_close` and `check`, which have no options.
    pub short_scan: Op<ScanFn>,
    pub report: Op<ReportFn>,
    pub sum: Op<SumFn>,
    pub sum_for_gate: Op<SumFn>,
    pub columns: Op<ColumnsFn>,
    pub steps: Op<StepsFn>,
    pub values: Op<ValuesFn>,
    pub bounds: Op<BoundsFn>,
}

impl Kernels {
    #[inline]
    pub const fn of(formats: Formats) -> Self {
        // The reference rounds its figures as these lanes do.
        let in_f32 = formats.precision() == Format::F32.precision;
        let (route, walks) = match (in_f32, formats.has_scales()) {
            _ if formats.actual.is_complex() => (route::<f64>(formats), Walks::COMPLEX),
            (true, false) => (route::<f32>(formats), Walks::IN_F32),
            (false, false) => (route::<f64>(formats), Walks::IN_F64),
            (true, true) => (route::<f32>(formats), Walks::SCALED_F32),
            (false, true) => (route::<f64>(formats), Walks::SCALED_F64),
        };
        // Only scans screen, so the other walks link no screen.
        let screened = Route {
            screen: screen_of(formats),
            ..route
        };
        // Rounding to integers often ties, which a screen cannot decide.
        let is_rounded = formats.actual.is_integer() && !formats.are_same();
        let needs_blocks = SHORT_VERDICTS_USE_BLOCKS
            || screened.screen.is_none()
            || is_rounded
            || formats.are_compound();
        let short_scan = if needs_blocks {
            walks.scan
        } else {
            scan_without_blocks
        };
        Self {
            scan: Op::new(screened, walks.scan),
            short_scan: Op::new(screened, short_scan),
            report: Op::new(route, walks.report),
            sum: Op::new(route, walks.sum),
            sum_for_gate: Op::new(route, walks.sum_for_gate),
            columns: Op::new(route, walks.columns),
            steps: Op::new(route, walks.steps),
            values: Op::new(route, walks.values),
            bounds: Op::new(route, walks.bounds),
        }
    }
}

/// The route of any two types to lanes `L`, without a screen.
#[inline]
pub(crate) const fn route<L: Lane>(formats: Formats) -> Route {
    let widen = [
        wideners(formats.expected.dtype)[L::INDEX],
        wideners(formats.actual.dtype)[L::INDEX],
    ];
    Route {
        formats,
        widen,
        screen: None,
        entry_at: if formats.are_compound() {
            Some(compound_entry)
        } else {
            None
        },
    }
}

macro_rules! widener {
    ($kernel:expr) => {
        Some(compiled_here!(|cpu: Cpu,
                             codes: &[u8],
                             lanes: &mut [u8]|
         -> Result<(), Fault> {
            $kernel(cpu, codes, lanes)
        }))
    };
    ($type:ty, $bits:ty => $lane:ty) => {
        widener!(widen::<$type, <$bits as Bits>::Code, $lane>)
    };
}

macro_rules! screener {
    (|$cpu:ident, $tolerance:ident, $e:ident, $a:ident| $body:expr) => {
        Some(compiled_here!(|$cpu: Cpu, $tolerance: &Tolerance, $e: &[u8], $a: &[u8]| -> usize { $body }))
    };
}

/// A screen that converts both sides as it loads them. It cannot clamp the wider one.
macro_rules! converting {
    ($expected:ty, $actual:ty => $lane:ty) => {
        screener!(
            |cpu, tolerance, e, a| match tolerance.has(Flag::Saturating) {
                true => 0,
                false =>
                    screen::<$lane, $expected, $actual>(cpu, tolerance, <$actual>::FORMAT, e, a),
            }
        )
    };
}

/// For integers against an f32 reference.
macro_rules! fixed_point {
    ($actual:ty => $lane:ty) => {
        screener!(|cpu, tolerance, e, a| screen_fixed_point::<$lane, $actual>(
            cpu,
            tolerance,
            <$actual>::FORMAT,
            e,
            a
        ))
    };
}

/// For two arrays of a half type: by their codes if the tolerance allows, and else by their values.
macro_rules! halves {
    ($type:ty) => {
        screener!(
            |cpu, tolerance, e, a| match codes::screen::<$type, u16>(cpu, tolerance, e, a) {
                0 => screen::<f32, $type, $type>(cpu, tolerance, <$type>::FORMAT, e, a),
                passed => passed,
            }
        )
    };
}

/// For two arrays of a lane type.
macro_rules! lanes {
    ($type:ty as $bits:ty) => {
        screener!(|cpu, tolerance, e, a| match tolerance.has(Flag::Bitwise) {
            true => codes::screen::<$type, $bits>(cpu, tolerance, e, a),
            false => screen_lanes::<$type>(cpu, tolerance, <$type>::FORMAT, e, a),
        })
    };
}

/// Takes the types that are decoded by plain code, and screened by their codes alone.
macro_rules! table {
    ($($dtype:ident: $type:ty as $bits:ty),*) => {
        /// The conversions of a type to the nearest f32 and f64 lanes. `None` where its codes are those lanes.
        #[inline]
        pub(crate) const fn wideners(dtype: DType) -> [Option<Widen>; 2] {
            match dtype {
                DType::F64 => [widener!(f64, u64 => f32), None],
                DType::F32 => [None, widener!(widen_by_load::<f32, f64>)],
                DType::F16 => [widener!(widen_by_load::<f16, f32>), widener!(f16, u16 => f64)],
                DType::Bf16 => [widener!(widen_by_load::<bf16, f32>), widener!(bf16, u16 => f64)],
                // Their kind takes the parts apart.
                DType::C64 | DType::C128 => [None, None],
                $(DType::$dtype => [widener!($type, $bits => f32), widener!($type, $bits => f64)],)*
            }
        }

        /// Only the common pairs are screened straight from memory. The rest are decoded first.
        #[inline]
        const fn screen_of(formats: Formats) -> Option<Screen> {
            match (formats.expected.dtype, formats.actual.dtype) {
                // These screens take codes for values.
                _ if formats.has_scales() => None,
                (DType::F64, DType::F64) => lanes!(f64 as u64),
                (DType::F32, DType::F32) => lanes!(f32 as u32),
                (DType::F16, DType::F16) => halves!(f16),
                (DType::Bf16, DType::Bf16) => halves!(bf16),
                (DType::F64, DType::F32) => converting!(f64, f32 => f64),
                (DType::F32, DType::F16) => converting!(f32, f16 => f32),
                (DType::F32, DType::Bf16) => converting!(f32, bf16 => f32),
                (DType::F32, DType::I8) => fixed_point!(i8 => f32),
                (DType::F32, DType::U8) => fixed_point!(u8 => f32),
                (DType::F32, DType::I16) => fixed_point!(i16 => f32),
                (DType::F32, DType::I32) => fixed_point!(i32 => f64),
                $((DType::$dtype, DType::$dtype) => {
                    screener!(|cpu, tolerance, e, a| codes::screen::<$type, $bits>(cpu, tolerance, e, a))
                })*
                _ => None,
            }
        }
    };
}

table! {
    F8E5M2: F8E5M2 as u8, F8E4M3: F8E4M3 as u8, F8E5M2Fnuz: F8E5M2Fnuz as u8,
    F8E4M3Fnuz: F8E4M3Fnuz as u8, F4E2M1: F4E2M1 as u8, F8E8M0: F8E8M0 as u8,
    I4: I4 as u8, U4: U4 as u8, I8: i8 as u8, U8: u8 as u8, I16: i16 as u16, U16: u16 as u16,
    I32: i32 as u32, U32: u32 as u32, I64: i64 as u64, U64: u64 as u64, Bool: bool as u8
}

/// As [`wideners`], for per-element bounds.
#[inline]
pub(crate) const fn bound_wideners(dtype: DType) -> [Option<Widen>; 2] {
    match dtype {
        DType::F64 => [Some(narrow_toward_zero), None],
        _ => wideners(dtype),
    }
}

/// The actual type's default. A narrower reference has a rounding error of its own, so then the looser of the two.
#[inline]
pub(crate) const fn default_tolerance(Formats { expected, actual }: Formats) -> Tolerance {
    #[inline]
    const fn of(format: &Format) -> Tolerance {
        match format.dtype {
            DType::F64 | DType::C128 => Tolerance::abs_rel(1e-7, 1e-7),
            DType::F32 | DType::C64 => Tolerance::abs_rel(1e-5, 1.3e-6),
            DType::F16 => Tolerance::abs_rel(1e-5, 1e-3),
            DType::Bf16 => Tolerance::abs_rel(1e-5, 1.6e-2),
            _ => Tolerance::EXACT,
        }
    }

    let are_floats = !expected.is_integer() && !actual.is_integer();
    let is_narrower =
        expected.bits < actual.bits || (are_floats && expected.precision < actual.precision);
    let is_looser = of(expected).rate.bits() > of(actual).rate.bits();
    of(if is_narrower && is_looser {
        expected
    } else {
        actual
    })
}
