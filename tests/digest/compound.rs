//! Every operation on fixed scaled and complex inputs. It needs neither `std` nor a heap.

use super::hash::Hash;
use super::inputs::{Grid, Random, Scene, nearest};
use core::array;
use core::ops::Range;
use ulpcmp::{
    Backend, Budget, Code, Comparison, Complex, Element, F4E2M1, F8E4M3, F8E5M2, F8E8M0, Gate, I4,
    Item, PairsWith, Scale, Scaled, Tolerance, View, bf16, f16,
};

/// What [`digest`] gives everywhere. It may change with the workload, but never with the kernels.
pub const COMMITTED: u64 = 0xb11b_1eb9_6040_ecc4;

/// Several groups, and no multiple of a vector or of a block of scales.
const SHAPE: [usize; 2] = [7, 37];
const LEN: usize = SHAPE[0] * SHAPE[1];
const BLOCK: [usize; 2] = [2, 16];
const BLOCKS: usize = SHAPE[0].div_ceil(BLOCK[0]) * SHAPE[1].div_ceil(BLOCK[1]);

const TOLERANCES: [Tolerance; 3] = [
    Tolerance::ulps(1).nan_equal(),
    Tolerance::abs_rel(1e-5, 1e-3).symmetric(),
    Tolerance::ulp_error(0.75).or_both_below(1e-39),
];

struct Workload {
    backend: Backend,
    random: Random,
    hash: Hash,
}

impl Workload {
    fn compare<E: Item, A: PairsWith<E>>(&mut self, comparison: Comparison<E, A>, last: Tolerance) {
        let comparison = comparison.backend(self.backend);
        for tolerance in TOLERANCES {
            let comparison = comparison.tolerance(tolerance);
            self.hash.verdict(comparison.check());
            self.hash.report(&comparison.report().unwrap());
        }
        let comparison = comparison.tolerance(last.nan_equal());
        self.hash.report(
            &comparison
                .budget(Budget::count(9, Tolerance::rel(0.5)))
                .report()
                .unwrap(),
        );
        self.hash.norms(&comparison.norms().unwrap());
        self.hash.verdict(comparison.gate(Gate::MinSnrDb(25.0)));
        self.hash.histogram(&comparison.histogram().unwrap());
    }

    /// The scales are 1 or a few of their own steps above, so that the scenes' pairs stay near one another.
    fn scaled<A: Element + Code, S: Element + Scale>(
        &mut self,
        exponents: Range<i64>,
        precision: u32,
        scale_precision: u32,
    ) {
        let grid = Grid {
            exponents,
            precision,
        };
        let (mut expected, mut codes) = ([0f32; LEN], [nearest::<A>(0); LEN]);
        for scene in [Scene::Close, Scene::Faulty, Scene::Wide] {
            scene.fill(&grid, &mut self.random, &mut expected, &mut codes);
            let scales: [S; BLOCKS] = array::from_fn(|_| {
                nearest(1f64.to_bits() + ((self.random.word() % 4 / 2) << (53 - scale_precision)))
            });
            let view = View::new(&codes, &SHAPE).unwrap();
            let (actual, last) = (
                Scaled::blocks(&view, &BLOCK, &scales).unwrap(),
                Tolerance::ulp_error(1.5).saturating(),
            );
            self.compare(Comparison::new(&expected, &actual), last);
            if scene == Scene::Faulty {
                // Only integers take a zero point.
                let whole = Scaled::fixed_point(&view, 0).unwrap();
                let moved = whole.zero_point(1).unwrap_or(whole).tensor_scale(1.001);
                self.compare(Comparison::new(&expected, &whole), last);
                self.compare(Comparison::new(&actual, &moved), last);
            }
        }
    }

    fn complex(&mut self) {
        let (mut wide, mut near, mut narrow) =
            ([0f64; 2 * LEN], [0f64; 2 * LEN], [[0f32; 2 * LEN]; 2]);
        for scene in Scene::ALL {
            let ([single, double], [expected, actual]) = (
                [(-149..128, 24), (-1074..1024, 53)].map(|(exponents, precision)| Grid {
                    exponents,
                    precision,
                }),
                &mut narrow,
            );
            scene.fill(&single, &mut self.random, expected, actual);
            let last = Tolerance::rel(2e-7);
            self.compare(Comparison::new(complex(expected), complex(actual)), last);
            scene.fill(&single, &mut self.random, &mut wide, actual);
            self.compare(Comparison::new(complex(&wide), complex(actual)), last);
            scene.fill(&double, &mut self.random, &mut wide, &mut near);
            self.compare(Comparison::new(complex(&wide), complex(&near)), last);
        }
    }
}

fn complex<T: ulpcmp::Float>(parts: &[T; 2 * LEN]) -> &[Complex<T>] {
    Complex::slice(parts.as_chunks().0)
}

pub fn digest(backend: Backend) -> u64 {
    let mut workload = Workload {
        backend,
        random: Random(0),
        hash: Hash(0),
    };
    workload.scaled::<i8, f32>(0..7, 7, 24);
    workload.scaled::<i16, bf16>(0..15, 15, 8);
    workload.scaled::<i32, f32>(0..31, 31, 24);
    workload.scaled::<I4, f16>(0..3, 3, 11);
    workload.scaled::<F8E4M3, f32>(-9..9, 4, 24);
    workload.scaled::<F8E5M2, F8E8M0>(-16..16, 3, 1);
    workload.scaled::<F4E2M1, F8E4M3>(-1..3, 2, 4);
    workload.complex();
    workload.hash.0
}
