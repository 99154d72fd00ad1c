//! The short calls, each for one pair of types, so that a program links only what it names.
//!
//! cbindgen cannot see into macros, so `cbindgen.toml` declares these. The tests hold the two lists together.

use crate::boundary::{guarded, mark, values};
use crate::options::{
    ULPCMP_MAX_NMSE, ULPCMP_MAX_REL_L2, ULPCMP_MAX_REL_LINF, ULPCMP_MIN_SNR_DB, UNKNOWN_GATE,
};
use crate::result::{Results, conclude, keep};
use crate::status::*;
use crate::stream::{Stream, ULPCMP_UNKNOWN_LENGTH, begin, state, step};
use crate::tolerance::Tolerance;
use ulpcmp::{Accumulator, Codes, Complex, Gate, Scaled, bf16, f16};

/// Takes the name, the number of its streams, the types in memory, and any fraction bits of the actual side.
macro_rules! calls {
    ($($name:ident $number:literal: $e:ty, $a:ty $(, $bits:literal)?;)*) => {$(
        const _: () = {
            type Reports = Accumulator<$e, item!($a $(, $bits)?)>;
            const MARK: u64 = mark(16 + $number);

            #[inline(always)]
            unsafe fn with_sides<T>(
                (expected, actual, count): (*const $e, *const $a, usize),
                work: impl FnOnce(&[$e], side!($a $(, $bits)?)) -> Result<T, Stop>,
            ) -> Result<T, Stop> {
                // SAFETY: the caller's promises are the same.
                let (expected, actual) = unsafe { (values(expected, count)?, values(actual, count)?) };
                $(let actual = &Scaled::fixed_point(actual, $bits)?;)?
                work(expected, actual)
            }

            crate::record::record_calls!($name: $e, $a, item!($a $(, $bits)?));

            #[unsafe(export_name = concat!("ulpcmp_check_", stringify!($name)))]
            unsafe extern "C" fn check(e: *const $e, a: *const $a, count: usize, tolerance: Tolerance) -> Status {
                guarded(|| {
                    let tolerance = tolerance.get()?;
                    // SAFETY: the contract.
                    unsafe { with_sides((e, a, count), |e, a| Ok(ulpcmp::check(e, a, tolerance)?)) }
                })
            }

            #[unsafe(export_name = concat!("ulpcmp_report_", stringify!($name)))]
            unsafe extern "C" fn report(e: *const $e, a: *const $a, count: usize, tolerance: Tolerance, result: *mut Results) -> Status {
                // SAFETY: the contract.
                unsafe {
                    conclude(result, |kept| {
                        let tolerance = tolerance.get()?;
                        with_sides((e, a, count), |e, a| keep(kept, ulpcmp::report(e, a, tolerance)))
                    })
                }
            }

            #[unsafe(export_name = concat!("ulpcmp_gate_", stringify!($name)))]
            unsafe extern "C" fn gate(e: *const $e, a: *const $a, count: usize, kind: u32, limit: f64) -> Status {
                // SAFETY: the contract.
                guarded(|| unsafe {
                    // Each call names its gate, so that no other kind is linked.
                    with_sides((e, a, count), |e, a| match kind {
                        ULPCMP_MAX_REL_L2 => Ok(ulpcmp::gate(e, a, Gate::MaxRelL2(limit))?),
                        ULPCMP_MAX_REL_LINF => Ok(ulpcmp::gate(e, a, Gate::MaxRelLinf(limit))?),
                        ULPCMP_MAX_NMSE => Ok(ulpcmp::gate(e, a, Gate::MaxNmse(limit))?),
                        ULPCMP_MIN_SNR_DB => Ok(ulpcmp::gate(e, a, Gate::MinSnrDb(limit))?),
                        _ => Err(UNKNOWN_GATE),
                    })
                })
            }

            #[unsafe(export_name = concat!("ulpcmp_accumulator_init_", stringify!($name)))]
            unsafe extern "C" fn init(stream: *mut Stream, tolerance: Tolerance, length: u64) -> Status {
                let empty = || {
                    let stream = Reports::new(tolerance.get()?);
                    Ok(if length == ULPCMP_UNKNOWN_LENGTH { stream } else { stream.total_len(length) })
                };
                // SAFETY: the contract.
                unsafe { begin(stream, MARK, empty) }
            }

            #[unsafe(export_name = concat!("ulpcmp_accumulator_update_", stringify!($name)))]
            unsafe extern "C" fn update(stream: *mut Stream, e: *const $e, a: *const $a, count: usize) {
                // SAFETY: the contract.
                unsafe { step(stream, MARK, |stream: &mut Reports| with_sides((e, a, count), |e, a| Ok(stream.update(e, a)?))) };
            }

            #[unsafe(export_name = concat!("ulpcmp_accumulator_check_", stringify!($name)))]
            unsafe extern "C" fn finish(stream: *const Stream, result: *mut Results) -> Status {
                // SAFETY: the contract.
                unsafe { conclude(result, |kept| keep(kept, state::<Reports>(stream, MARK)?.report())) }
            }
        };
    )*};
}

macro_rules! item {
    ($type:ty) => { $type };
    ($type:ty, $bits:literal) => { Codes<$type> };
}

macro_rules! side {
    ($type:ty) => { &[$type] };
    ($type:ty, $bits:literal) => { &Scaled<$type> };
}

calls! {
    f64 0: f64, f64;
    f32 1: f32, f32;
    f16 2: f16, f16;
    bf16 3: bf16, bf16;
    i8 4: i8, i8;
    u8 5: u8, u8;
    i16 6: i16, i16;
    i32 7: i32, i32;
    c64 8: Complex<f32>, Complex<f32>;
    f64_f32 9: f64, f32;
    f32_f16 10: f32, f16;
    f32_bf16 11: f32, bf16;
    f32_q15 12: f32, i16, 15;
    f32_q31 13: f32, i32, 31;
}
