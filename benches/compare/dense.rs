//! Dense f32 arrays that pass: beside the peers, and from a few pairs to far beyond the caches.

use crate::common::{LEN, Stopwatch, close_f32};
use crate::harness::{ABS_REL, Input};
use crate::rivals;
use std::hint::black_box;
use ulpcmp::{Backend, Comparison, Tolerance};

pub fn peers(stopwatch: &mut Stopwatch) {
    let (expected, actual) = close_f32(LEN);
    let mut input = Input::new(stopwatch, "f32", &expected, &actual);
    for backend in Backend::available().filter(|&backend| backend != Backend::Reference) {
        let comparison = Comparison::new(&*expected, &*actual).backend(backend);
        input.operations(&backend.to_string(), comparison.tolerance(ABS_REL));
        let by_ulps = comparison.tolerance(Tolerance::ulps(rivals::ULPS as u64));
        input.contender(&format!("ulps {backend}"), |_, _| {
            black_box(&by_ulps).all_close()
        });
    }
    for rival in [rivals::abs_rel, rivals::ulps, rivals::report, rivals::norms] {
        rival(&mut input);
    }
}

pub fn lengths(stopwatch: &mut Stopwatch) {
    let (expected, actual) = close_f32(1 << 26);
    for len in [3, 6, 9, 12, 15, 18, 20, 22, 24, 26].map(|power| 1 << power) {
        let (expected, actual, tolerance) = (&expected[..len], &actual[..len], black_box(ABS_REL));
        let mut input = Input::new(stopwatch, &format!("{len} pairs"), expected, actual);
        input.contender("all_close ulpcmp", |e, a| {
            ulpcmp::all_close(e, a, tolerance)
        });
        rivals::abs_rel(&mut input);
        let on_all_cores = Comparison::new(expected, actual)
            .tolerance(ABS_REL)
            .threads(0);
        input.contender("all_close all-cores", |_, _| {
            black_box(&on_all_cores).all_close()
        });
    }
}
