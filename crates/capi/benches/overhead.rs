//! The time of a call through the C interface, over that of the same call in Rust. `benches/publish.py` reads it.
//!
//! Both run in this process on the same buffers, in turns. The fastest of many samples counts.

use std::hint::black_box;
use std::mem::{MaybeUninit, zeroed};
use std::ptr::{null, null_mut};
use std::time::Instant;
use ulpcmp::{Comparison, DType, Layout, Operand};
use ulpcmp_capi::array::{Array, ULPCMP_F32};
use ulpcmp_capi::compare::{Pairs, ulpcmp_compare};
use ulpcmp_capi::result::Results;
use ulpcmp_capi::status::{Status, ULPCMP_PASSED};
use ulpcmp_capi::tolerance::{Tolerance, ulpcmp_ulps};

unsafe extern "C" {
    fn ulpcmp_check_f32(e: *const f32, a: *const f32, count: usize, tolerance: Tolerance)
    -> Status;
    fn ulpcmp_report_f32(
        e: *const f32,
        a: *const f32,
        count: usize,
        tolerance: Tolerance,
        result: *mut Results,
    ) -> Status;
}

fn ratio(name: &str, len: usize, from_c: &dyn Fn() -> Status, from_rust: &dyn Fn() -> bool) {
    let sample = |passes: &dyn Fn() -> bool| {
        let start = Instant::now();
        (0..=(1 << 18) / len).for_each(|_| assert!(black_box(passes)()));
        start.elapsed().as_secs_f64()
    };
    let samples = (0..2000).map(|_| [sample(&|| from_c() == ULPCMP_PASSED), sample(from_rust)]);
    let [c, rust] = samples.fold([f64::MAX; 2], |best, new| {
        [best[0].min(new[0]), best[1].min(new[1])]
    });
    println!("{name}\t{len}\t{:.3}", c / rust);
}

fn main() {
    for len in [4096, 32_768, 1 << 20] {
        let expected = &Vec::from_iter((0..len).map(|index| (index as f32).sin()));
        let actual = &Vec::from_iter(expected.iter().map(|value| value.next_up()));
        let (e, a, rule) = (expected.as_ptr(), actual.as_ptr(), || {
            black_box(ulpcmp::Tolerance::ulps(2))
        });
        // SAFETY: floats have no padding.
        let bytes = [e, a].map(|data| unsafe { std::slice::from_raw_parts(data.cast(), 4 * len) });
        let operand =
            |bytes| Operand::new(black_box(DType::F32), bytes, Layout::new(&[len])).unwrap();
        let result = &raw mut *Box::leak(Box::new(MaybeUninit::<Results>::uninit()));
        // SAFETY: all zeros are valid in these structures, and each pointer is valid for its size.
        unsafe {
            let arrays = [e, a].map(|data| Array {
                struct_size: size_of::<Array>(),
                dtype: ULPCMP_F32,
                data: data.cast(),
                bytes: 4 * len,
                ..zeroed()
            });
            let pairs = &Pairs {
                struct_size: size_of::<Pairs>(),
                expected: &arrays[0],
                actual: &arrays[1],
                ..zeroed()
            };
            ratio(
                "`ulpcmp_check_f32`",
                len,
                &|| ulpcmp_check_f32(e, a, len, ulpcmp_ulps(2)),
                &|| ulpcmp::check(expected, actual, rule()).is_ok(),
            );
            ratio(
                "`ulpcmp_report_f32`",
                len,
                &|| ulpcmp_report_f32(e, a, len, ulpcmp_ulps(2), result.cast()),
                &|| ulpcmp::report(expected, actual, rule()).unwrap().passed(),
            );
            for (name, result) in [
                ("`ulpcmp_compare`", null_mut()),
                ("`ulpcmp_compare`, with a result", result),
            ] {
                ratio(
                    name,
                    len,
                    &|| ulpcmp_compare(pairs, null(), result.cast()),
                    &|| {
                        let [expected, actual] = &[operand(bytes[0]), operand(bytes[1])];
                        let comparison = Comparison::new(expected, actual);
                        if result.is_null() {
                            comparison.check().is_ok()
                        } else {
                            comparison.report().unwrap().passed()
                        }
                    },
                );
            }
        }
    }
}
