//! Each preset on its usual data beside the read time, and on data that could slow it down.
//!
//! The usual data is passing f32 pairs that differ by 0 to 2 steps.

mod common;

use common::{Buffer, LEN, Row, Stopwatch, bell, close_f32, drift, noise, read_both};
use std::fmt::Debug;
use std::hint::black_box;
use ulpcmp::compat::kokkos::{self, Inexact};
use ulpcmp::compat::onednn::{Actual, Compare};
use ulpcmp::compat::opencl::{Delta, Operation};
use ulpcmp::compat::{ngraph, niutrans};
use ulpcmp::{Backend, Float, f16};

/// The most that data which a screen settles may take, as a multiple of the preset's usual time.
const CLIFF: f64 = 10.0;

/// Ends the name of data that only the scalar rule settles. It has no target.
const SCALAR: &str = "(scalar)";

type Pairs<E = f32, A = E> = (Buffer<E>, Buffer<A>);

fn pairs<E: Copy + Default, A: Copy + Default>(pair: impl Fn(usize) -> (E, A)) -> Pairs<E, A> {
    (
        Buffer::new(LEN, |i| pair(i).0),
        Buffer::new(LEN, |i| pair(i).1),
    )
}

fn usual(index: usize) -> (f32, f32) {
    let expected = bell(index) as f32;
    let actual = f32::from_bits(expected.to_bits() + u32::from(drift(index)));
    (expected, actual)
}

fn in_half(index: usize) -> bool {
    noise(index, 2).is_multiple_of(2)
}

/// The usual pairs, with this one in place of half of them.
fn half(expected: f32, actual: f32) -> Pairs {
    pairs(|i| match in_half(i) {
        true => (expected, actual),
        false => usual(i),
    })
}

fn all_wrong() -> Pairs {
    pairs(|i| (usual(i).0, usual(i).1 + 0.1))
}

/// The rows of one preset.
struct Preset<'a> {
    stopwatch: &'a mut Stopwatch,
    name: &'a str,
    /// The most that the usual data may take, as a multiple of the read time.
    usual_limit: f64,
}

impl<'a> Preset<'a> {
    fn new(stopwatch: &'a mut Stopwatch, name: &'a str, usual_limit: f64) -> Self {
        let mut preset = Self {
            stopwatch,
            name,
            usual_limit,
        };
        preset.time("read", &close_f32(LEN), true, |e, a, _| read_both(e, a));
        preset
    }

    /// Times `work`, which must always give `answer`, as it must on the reference back end.
    fn time<E, A, R: PartialEq + Debug>(
        &mut self,
        data: &str,
        (expected, actual): &Pairs<E, A>,
        answer: R,
        mut work: impl FnMut(&[E], &[A], Backend) -> R,
    ) {
        let row = Row {
            section: "presets",
            input: self.name,
            pairs: LEN,
            contender: data,
            limit: match data {
                "read" => None,
                "usual" => Some((self.usual_limit, "read")),
                _ if data.ends_with(SCALAR) => None,
                _ => Some((CLIFF, "usual")),
            },
        };
        assert_eq!(work(expected, actual, Backend::Reference), answer, "{data}");
        let backend = Backend::detect();
        self.stopwatch.time(row, &mut |repeats| {
            for _ in 0..repeats {
                assert_eq!(
                    work(black_box(expected), black_box(actual), backend),
                    answer
                );
            }
        });
    }

    /// Times `work`, whose answer must be the reference back end's.
    fn agrees<E, A, R: PartialEq + Debug>(
        &mut self,
        data: &str,
        pairs: &Pairs<E, A>,
        work: impl Fn(&[E], &[A], Backend) -> R,
    ) {
        let answer = work(&pairs.0, &pairs.1, Backend::Reference);
        self.time(data, pairs, answer, work);
    }

    fn onednn<A: Actual>(&mut self, data: &str, compare: Compare, pairs: &Pairs<f32, A>) {
        self.agrees(data, pairs, |e, a, backend| {
            compare.backend(backend).run(e, a).unwrap()
        });
    }

    /// The first failure ends the work, so all the pairs pass.
    fn opencl<E: Float, A: Float>(
        &mut self,
        data: &str,
        operation: Operation,
        delta: Delta,
        pairs: &Pairs<E, A>,
    ) {
        self.time(data, pairs, Ok(()), |e, a, backend| {
            operation.backend(backend).floats(e, a, delta).check()
        });
    }

    fn kokkos<T: Inexact>(&mut self, data: &str, pairs: &Pairs<T>) {
        self.agrees(data, pairs, |e, a, backend| {
            kokkos::Comparison::new(e, a).backend(backend).rel_diff()
        });
    }
}

fn onednn(mut preset: Preset, norm_mode: bool) {
    let compare = Compare::default().threshold(1e-6).norm_mode(norm_mode);
    let lenient = compare.output_has_nans(true);
    preset.onednn("usual", compare, &pairs(usual));
    let doubles = pairs(|i| (usual(i).0, f64::from(usual(i).1)));
    preset.onednn("f64", compare, &doubles);
    let halves = pairs(|i| (usual(i).0, f16::from_f32(usual(i).0)));
    preset.onednn("f16", compare, &halves);
    let all_fail = if norm_mode {
        "all fail"
    } else {
        "all fail (scalar)"
    };
    preset.onednn(all_fail, compare, &all_wrong());
    preset.onednn("half NaNs (scalar)", lenient, &half(f32::NAN, f32::NAN));
}

fn ngraph(mut preset: Preset) {
    let mut time = |data, closeness: ngraph::Closeness, pairs: Pairs| {
        preset.time(data, &pairs, Ok(()), |e, a, backend| {
            closeness.backend(backend).all_close_f(e, a)
        });
    };
    let default = ngraph::Closeness::default();
    time("usual", default, pairs(usual));
    time("half zeros of opposite signs", default, half(0.0, -0.0));
    time(
        "half subnormals of opposite signs",
        default,
        half(1e-42, -1e-42),
    );
    let doubled = pairs(|i| (usual(i).0, 4.0 * usual(i).0));
    time(
        "on a bound of two binades",
        ngraph::Closeness::new(8, 8),
        doubled,
    );
}

fn opencl(mut preset: Preset) {
    let (four, delta) = (Operation::default().ulp(4.0), Delta::default());
    preset.opencl("usual", four, delta, &pairs(usual));
    preset.opencl("half NaNs", four, delta, &half(f32::NAN, f32::NAN));
    let infinities = half(f32::INFINITY, f32::INFINITY);
    preset.opencl("half infinities", four, delta, &infinities);
    let doubles = pairs(|i| (bell(i), bell(i) * (1.0 + 1e-15)));
    preset.opencl("f64, 4 ULPs", four, delta, &doubles);
    let mixed = pairs(|i| match in_half(i) {
        true => (f64::NAN, f32::NAN),
        false => (bell(i), usual(i).1),
    });
    preset.opencl("f64 and f32, half NaNs", four, delta, &mixed);
    preset.opencl("half subnormals (scalar)", four, delta, &half(1e-42, 0.0));
    preset.opencl("f64, 1 ULP (scalar)", four.ulp(1.0), delta, &doubles);
}

fn kokkos(mut preset: Preset) {
    preset.kokkos("usual", &pairs(usual));
    preset.kokkos("all fail", &all_wrong());
    preset.kokkos("half NaNs", &half(1.0, f32::NAN));
    preset.kokkos("half infinities", &half(f32::INFINITY, f32::INFINITY));
    preset.kokkos("half zeros", &half(0.0, 0.0));
    preset.kokkos("differences beyond f32", &half(3e38, -3e38));
    preset.kokkos("f64", &pairs(|i| (bell(i), bell(i) * (1.0 + 1e-15))));
    preset.agrees("complex (scalar)", &pairs(usual), |e, a, backend| {
        let (e, a) = (e.as_chunks().0, a.as_chunks().0);
        let comparison = kokkos::Comparison::<[f32; 2], [f32; 2]>::new(e, a);
        comparison.backend(backend).rel_diff()
    });
}

fn niutrans(mut preset: Preset) {
    // Aligned as the inputs are.
    let mut room = vec![f32::NAN; LEN + 16];
    let start = room.as_ptr().align_offset(64);
    let mask = &mut room[start..][..LEN];
    for (data, pairs) in [("usual", pairs(usual)), ("half NaNs", half(1.0, f32::NAN))] {
        preset.time(data, &pairs, Ok(()), |e, a, backend| {
            let equal = niutrans::Relation::equal().backend(backend);
            equal.mask_into(e, a, black_box(mask))
        });
        assert!((0..LEN).all(|i| mask[i] == f32::from(pairs.0[i] == pairs.1[i])));
    }
}

fn main() {
    let stopwatch = &mut Stopwatch::from_args();
    onednn(Preset::new(stopwatch, "oneDNN, point to point", 4.0), false);
    onednn(Preset::new(stopwatch, "oneDNN, norm mode", 8.0), true);
    ngraph(Preset::new(stopwatch, "nGraph", 4.0));
    opencl(Preset::new(stopwatch, "OpenCL", 8.0));
    kokkos(Preset::new(stopwatch, "Kokkos", 4.0));
    niutrans(Preset::new(stopwatch, "NiuTrans", 4.0));
}
