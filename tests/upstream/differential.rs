//! Each preset on every back end against its scalar rule, which the reference back end runs alone.
//! The fuzz target shares this file.

use std::cell::RefCell;
use std::fmt::Debug;
use ulpcmp::compat::kokkos::{self, Against, Array, Inexact};
use ulpcmp::compat::onednn::{self, Actual, Binary, Eltwise, Engine, MathMode, Point, PostOp};
use ulpcmp::compat::opencl::{Delta, Operation};
use ulpcmp::compat::{ngraph, niutrans};
use ulpcmp::{
    Backend, Element, F4E2M1, F8E4M3, F8E5M2, F8E8M0, Float, I4, U4, View, bf16, f16, round_to,
};

/// Any bytes make a case.
pub fn check(bytes: &[u8]) {
    check_up_to(usize::MAX, bytes);
}

/// The same with no more than `most` pairs.
pub fn check_up_to(most: usize, bytes: &[u8]) {
    let input = &mut Bytes(bytes);
    let (choice, len) = (input.byte(), input.pick(&[128, 64, 70, 200, 1090, 390]));
    let presets: [fn(&mut Bytes, usize); 25] = [
        onednn::<f32>,
        onednn::<f64>,
        onednn::<f16>,
        onednn::<bf16>,
        onednn::<F8E5M2>,
        onednn::<F8E4M3>,
        onednn::<F8E8M0>,
        onednn::<F4E2M1>,
        onednn::<i32>,
        onednn::<i8>,
        onednn::<u8>,
        onednn::<I4>,
        onednn::<U4>,
        opencl::<f32, f32, f32>,
        opencl::<f64, f32, f64>,
        opencl::<f64, f64, f32>,
        opencl::<f32, f64, f64>,
        kokkos::<f32, f32, 1>,
        kokkos::<f64, f32, 1>,
        kokkos::<f32, f32, 2>,
        kokkos::<f64, f64, 2>,
        kokkos::<f32, f64, 2>,
        kokkos::<f64, f64, 1>,
        ngraph,
        niutrans,
    ];
    presets[usize::from(choice) % presets.len()](input, len.min(most));
}

/// Zeros follow the last byte.
struct Bytes<'a>(&'a [u8]);

impl Bytes<'_> {
    fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    fn flag(&mut self) -> bool {
        self.byte() % 2 == 1
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[usize::from(self.byte()) % choices.len()]
    }

    /// A value, often near an edge of some rule. An `ordinary` one is finite and of moderate size.
    fn value(&mut self, ordinary: bool) -> f64 {
        const EDGES: [f32; 16] = [
            0.0,
            1.0,
            0.5,
            2.5,
            1e-5,
            1e5,
            464.0,
            65520.0,
            33_554_444.0,
            2_147_483_648.0,
            1e-45,
            7.9e-31,
            f32::MIN_POSITIVE,
            f32::MAX,
            f32::INFINITY,
            f32::NAN,
        ];
        let size = match self.byte() % 4 {
            0 => self.pick(&EDGES[..if ordinary { 4 } else { 16 }]).into(),
            1 if !ordinary => {
                f32::from_bits(u32::from_le_bytes([(); 4].map(|()| self.byte()))).into()
            }
            2 if !ordinary => f64::from_bits(u64::from_le_bytes([(); 8].map(|()| self.byte()))),
            _ => f64::from(self.byte()) / self.pick(&[16.0, 37.0]),
        };
        if self.flag() { -size } else { size }
    }

    fn pairs(&mut self, len: usize) -> [Vec<f64>; 2] {
        match self.byte() % 8 {
            0..3 => self.scattered(len),
            3..7 => self.repeated(len),
            _ => self.complex(len),
        }
    }

    /// A few pairs on or beside the edge of some rule, over and over.
    fn repeated(&mut self, len: usize) -> [Vec<f64>; 2] {
        let (ordinary, count) = (self.flag(), self.pick(&[1, 2, 5, 13, 31]));
        let few: Vec<_> = (0..count).map(|_| self.edge(ordinary)).collect();
        // Growth moves the maxima to the end.
        let growth = self.pick(&[0.0, 0.0, 0.0, 1e-3]);
        let at = |i: usize, side: usize| few[i % count][side] * (1.0 + growth * (i * side) as f64);
        [0, 1].map(|side| (0..len).map(|i| at(i, side)).collect())
    }

    fn edge(&mut self, ordinary: bool) -> [f64; 2] {
        let value = self.value(ordinary);
        let (e, whole) = (f64::from(value as f32), value.floor());
        let [e, a] = match self.byte() % 12 {
            0 => [e, e * self.pick(&[1.25, 0.75, 1.001, 2.0, 4.0])],
            1 => [e, e + self.pick(&[0.25, 1.0, -1.0])],
            2 => [e, -e],
            3 => [e, self.value(ordinary)],
            4 => [
                whole + self.pick(&[0.5, 0.499_995, 0.500_02]),
                whole + self.pick(&[0.0, 1.0, 2.0]),
            ],
            5 => [
                self.pick(&[3e9, 2_147_483_648.0, f64::NAN]),
                self.pick(&[2_147_483_520.0, 7.0]),
            ],
            6 => [
                0.0,
                self.pick(&[f32::EPSILON.into(), f64::EPSILON, 1e-3, 1e-45]),
            ],
            7 => {
                let large = self.pick(&[1e5, 2e5, 8_388_608.0]);
                [large, large + self.pick(&[0.25, 1.0, 2.0])]
            }
            8 => [value * self.pick(&[1.0, 1.0 + 3e-8, 1.0 - 6e-8]), e],
            9 => [f32::MAX.into(), self.pick(&[-3e38, 1e39, f64::INFINITY])],
            _ => [value, value],
        };
        let a = match self.byte() % 8 {
            0 => a.next_up(),
            1 => (a as f32).next_up().into(),
            2 => (a as f32).next_down().into(),
            _ => a,
        };
        if self.byte() % 4 == 3 { [a, e] } else { [e, a] }
    }

    /// The parts of complex values, which nearly tie in their moduli or in the sums of their parts.
    fn complex(&mut self, len: usize) -> [Vec<f64>; 2] {
        let radius = self.pick(&[1.0, 1.0, 1e-42, 1e-310, 1e-170, 1e170, 2.4e38, 1.2e308]);
        let (turn, is_circle) = (f64::from(self.byte()) / 100.0, self.flag());
        let part = |i: usize| {
            let (sin, cos) = (turn * (i / 2) as f64).sin_cos();
            let norm = if is_circle {
                1.0
            } else {
                sin.abs() + cos.abs()
            };
            radius * ([cos, sin][i % 2] / norm)
        };
        [1.0, self.pick(&[0.0, -1.0, 1.25, 1.0 + 1e-6])]
            .map(|factor| (0..len).map(|i| part(i) * factor).collect())
    }

    /// Pairs that are mostly close. Those that the bytes do not reach are equal.
    fn scattered(&mut self, len: usize) -> [Vec<f64>; 2] {
        let (ordinary, scale) = (
            self.flag(),
            self.pick(&[1.0, 1.0, 1.0, 1e-44, 1e-320, 2e37]),
        );
        let (mut expected, mut actual, mut at) = (vec![scale; len], vec![scale; len], 0);
        while !self.0.is_empty() {
            at = (at + usize::from(self.byte())) % len;
            let (e, steps) = (
                self.value(ordinary) * scale,
                i32::from(self.byte() % 11) - 5,
            );
            (expected[at], actual[at]) = match self.byte() % 8 {
                0 => (e, self.value(ordinary) * scale),
                1 => (
                    e,
                    e * (1.0 + f64::from(steps) * self.pick(&[1e-3, 5e-4, 1e-6, 3e-8, 1e-16])),
                ),
                2 => (
                    f32::from_bits((e as f32).to_bits().wrapping_add_signed(steps)).into(),
                    e,
                ),
                3 => (e, e),
                _ => (
                    e,
                    f32::from_bits((e as f32).to_bits().wrapping_add_signed(steps)).into(),
                ),
            };
        }
        [expected, actual]
    }
}

/// Values that the type lacks become 1.
fn stored<T: Element>(values: &[f64]) -> Vec<T> {
    values
        .iter()
        .map(|&value| round_to(value).or(round_to(1.0)).unwrap())
        .collect()
}

pub fn agree<R: PartialEq + Debug>(mut run: impl FnMut(Backend) -> R) -> R {
    let scalar = run(Backend::Reference);
    for backend in Backend::available().filter(|&backend| backend != Backend::Reference) {
        assert_eq!(scalar, run(backend), "on {backend}");
    }
    scalar
}

fn onednn<A: Actual>(input: &mut Bytes, len: usize) {
    let post_ops = [(); 2].map(|()| {
        use PostOp as P;
        let (exp, relu) = (
            P::Eltwise(Eltwise::Exp, 0.0),
            P::Eltwise(Eltwise::Relu, 0.0),
        );
        input.pick(&[
            P::Sum,
            P::Sum,
            P::Sum,
            exp,
            relu,
            P::Binary(Binary::Add),
            P::Binary(Binary::Max),
        ])
    });
    let asked = RefCell::new(Vec::new());
    let accepts = |point: &Point| {
        asked.borrow_mut().push(point.index());
        point.index().is_multiple_of(3)
    };
    let compare = onednn::Compare::default()
        .norm_mode(input.flag())
        .threshold(input.pick(&[0.0, f32::EPSILON, 1e-3, 0.25, -1.0, f32::INFINITY, f32::NAN]))
        .post_ops(&post_ops)
        .engine(input.pick(&[Engine::Cpu, Engine::Gpu, Engine::NvidiaGpu]))
        .math_mode(input.pick(&[
            MathMode::Strict,
            MathMode::F16,
            MathMode::Tf32,
            MathMode::Any,
        ]))
        .dst_scale(input.flag())
        .output_has_nans(input.flag())
        .has_prim_ref(input.flag());
    let compare = if input.flag() {
        compare.predicate(&accepts)
    } else {
        compare
    };
    // Below 10, only the first failures are printed, and the rest are counted in vectors.
    let (is_strided, verbosity) = (input.flag(), input.pick(&[10, 0, 6]));
    let [expected, actual] = input.pairs(len);
    let (expected, actual) = (stored::<f32>(&expected), stored::<A>(&actual));
    // Rows that end in part of a group, and overlap.
    let (shape, pitch) = ([2, len / 2], len / 2 - usize::from(is_strided));
    let actual = View::strided(&actual, &shape, &[pitch as isize, 1]).unwrap();
    agree(|backend| {
        let mut log = String::new();
        let outcome = compare
            .backend(backend)
            .run_logged(&expected, &actual, verbosity, &mut log);
        let asked_once = asked.take();
        assert_eq!(outcome, compare.backend(backend).run(&expected, &actual));
        assert_eq!(asked_once, asked.take());
        (outcome, log, asked_once)
    })
    .0
    .map_or_else(
        |error| {
            assert!(
                matches!(error, ulpcmp::Error::Unsupported { .. }),
                "{error}"
            )
        },
        drop,
    );
}

fn opencl<E: Float + PartialEq, A: Float + PartialEq, D: Float>(input: &mut Bytes, len: usize) {
    let bound = input.pick(&[
        0.0,
        0.5,
        1.0,
        2.0,
        2.5,
        2.9,
        4.0,
        1e4,
        1e9,
        -1.0,
        f32::NAN,
        f32::MAX,
        f32::INFINITY,
    ]);
    let operation = if input.byte() % 4 == 3 {
        Operation::default().without_ulp()
    } else {
        Operation::default().ulp(bound)
    };
    let factor = input.pick(&[
        1e-3,
        1e-3,
        1e-6,
        f32::EPSILON.into(),
        0.0,
        -0.2,
        0.25,
        1e-40,
        1e40,
        f64::NAN,
    ]);
    let has_own_deltas = input.flag();
    let [expected, actual] = input.pairs(len);
    let deltas = stored::<D>(&expected.iter().map(|e| e * factor).collect::<Vec<_>>());
    let delta = if has_own_deltas {
        Delta::each(&deltas)
    } else {
        Delta::factor(factor)
    };
    let (mut expected, mut actual) = (stored::<E>(&expected), stored::<A>(&actual));
    let one = (round_to(1.0).unwrap(), round_to(1.0).unwrap());
    // Each failure is mended in turn, with its repeats, so that the pairs behind it are reached too.
    while let Err(error) = agree(|backend| {
        operation
            .backend(backend)
            .floats(&expected, &actual, delta)
            .check()
    }) {
        let at = error.mismatch().unwrap().index() as usize;
        let failed = (expected[at], actual[at]);
        (expected[at], actual[at]) = one;
        for pair in expected.iter_mut().zip(&mut actual) {
            if (*pair.0, *pair.1) == failed {
                (*pair.0, *pair.1) = one;
            }
        }
    }
}

/// An element of `N` parts `P`.
trait Parts<const N: usize>: Float {
    type Value: Inexact;

    fn group(parts: &[Self]) -> &[Self::Value];
}

impl<P: Float + Inexact> Parts<1> for P {
    type Value = P;

    fn group(parts: &[P]) -> &[P] {
        parts
    }
}

impl<P: Float> Parts<2> for P
where
    [P; 2]: Inexact,
{
    type Value = [P; 2];

    fn group(parts: &[P]) -> &[[P; 2]] {
        parts.as_chunks().0
    }
}

fn kokkos<E: Parts<N>, A: Parts<N, Value: Against<E::Value>>, const N: usize>(
    input: &mut Bytes,
    len: usize,
) {
    let rank = input.pick(&[1, 2]);
    let (shape, strides) = (&[len / N, 1][..rank], &[1, 1][..rank]);
    let [expected, actual] = input.pairs(len);
    let (expected, actual) = (stored::<E>(&expected), stored::<A>(&actual));
    let expected = Array::strided(E::group(&expected), shape, strides).unwrap();
    let actual = Array::strided(A::group(&actual), shape, strides).unwrap();
    let _ = agree(|backend| {
        let comparison = kokkos::Comparison::new(expected, actual).backend(backend);
        (
            comparison.check_same(),
            [comparison.abs_diff(), comparison.rel_diff()].map(|diff| diff.unwrap().to_bits()),
        )
    });
}

fn ngraph(input: &mut Bytes, len: usize) {
    let closeness = ngraph::Closeness::new(24, input.pick(&[0, 1, 2, 18, 23, 24, 31]));
    let [expected, actual] = input.pairs(len).map(|side| stored::<f32>(&side));
    let _ = agree(|backend| {
        let (closeness, mut failures) = (closeness.backend(backend), Vec::new());
        let verdict =
            closeness.for_each_mismatch(&expected, &actual, |failure| failures.push(failure));
        assert_eq!(verdict, closeness.all_close_f(&expected, &actual));
        (verdict, failures)
    });
}

fn niutrans(input: &mut Bytes, len: usize) {
    let relation = input.pick(&[niutrans::Relation::equal(), niutrans::Relation::not_equal()]);
    let [expected, actual] = input.pairs(len).map(|side| stored::<f32>(&side));
    agree(|backend| {
        let (relation, mut out, mut in_place) =
            (relation.backend(backend), vec![7.0; len], actual.clone());
        relation.mask_into(&expected, &actual, &mut out).unwrap();
        relation.mask_in_place(expected[0], &mut in_place).unwrap();
        (out, in_place)
    });
}
