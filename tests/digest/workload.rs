//! Every operation on the fixed input set. It needs neither `std` nor a heap.

use super::hash::Hash;
use super::inputs::{Grid, Random, Scene, nearest};
use core::array;
use core::ops::Range;
use ulpcmp::{
    Accumulator, Backend, Budget, ComparableTo, Comparison, Element, F4E2M1, F8E4M3, F8E4M3Fnuz,
    F8E5M2, F8E5M2Fnuz, F8E8M0, Gate, I4, NormAccumulator, Tolerance, U4, View, bf16, f16,
};

/// What [`digest`] gives everywhere. It may change with the workload, but never with the kernels.
pub const COMMITTED: u64 = 0xcd32_53c3_6300_f12d;
/// The same for [`long_digest`].
pub const COMMITTED_LONG: u64 = 0xb254_1fee_2262_89b1;

/// Several groups, and no multiple of a vector. On a host, that is less than a block.
const SHAPE: [usize; 2] = [19, 31];
const LEN: usize = SHAPE[0] * SHAPE[1];

/// More than two of a host's blocks, and no multiple of a vector.
const LONG_SHAPE: [usize; 2] = [13, 167];
pub const LONG_LEN: usize = LONG_SHAPE[0] * LONG_SHAPE[1];

const TOLERANCES: [Tolerance; 6] = [
    Tolerance::EXACT.signed_zeros(),
    Tolerance::ulps(2).nan_equal(),
    Tolerance::abs_rel(1e-5, 1e-3).saturating(),
    Tolerance::rel(1.2e-7).symmetric().flush_subnormals(),
    Tolerance::ulp_error(0.75).or_both_below(1e-39),
    Tolerance::abs(1e-42).or_rel(0.0078125),
];

struct Workload {
    backend: Backend,
    random: Random,
    hash: Hash,
}

impl Workload {
    fn new(backend: Backend) -> Self {
        Self {
            backend,
            random: Random(0),
            hash: Hash(0),
        }
    }

    fn compare<E: Element, A: ComparableTo<E>>(&mut self, comparison: Comparison<E, A>) {
        let comparison = comparison.backend(self.backend);
        for tolerance in TOLERANCES {
            let comparison = comparison.tolerance(tolerance);
            self.hash.verdict(comparison.check());
            self.hash.report(&comparison.report().unwrap());
        }
        let comparison = comparison.tolerance(Tolerance::EXACT.nan_equal());
        self.hash.norms(&comparison.norms().unwrap());
        self.hash.verdict(comparison.gate(Gate::MinSnrDb(45.0)));
        self.hash.histogram(&comparison.histogram().unwrap());
    }

    fn arrays<E: Element, A: ComparableTo<E>>(&mut self, exponents: Range<i64>, precision: u32) {
        let grid = Grid {
            exponents,
            precision,
        };
        let (mut expected, mut actual) = ([nearest::<E>(0); LEN], [nearest::<A>(0); LEN]);
        for scene in Scene::ALL {
            scene.fill(&grid, &mut self.random, &mut expected, &mut actual);
            self.compare(Comparison::new(&expected, &actual));
        }
        self.options(&expected, &actual);
        self.any_bits::<E, A>();
    }

    /// Strides, a mask, bounds, a predicate and a budget, all at once.
    fn options<E: Element, A: ComparableTo<E>>(&mut self, expected: &[E], actual: &[A]) {
        let strides = [1, -(SHAPE[0] as isize)];
        let expected = View::strided(expected, &SHAPE, &strides).unwrap();
        let actual = View::strided(actual, &SHAPE, &strides).unwrap();
        let mask: [u8; LEN.div_ceil(8)] = array::from_fn(|_| self.random.word() as u8);
        let bounds: [f32; LEN] = array::from_fn(|_| f32::from_bits(self.random.word() as u32 >> 2));
        self.compare(
            Comparison::new(&expected, &actual)
                .mask_bits(&mask)
                .bounds(&bounds)
                .excuse(&|failure| failure.index() % 5 == 0)
                .budget(Budget::fraction(0.1, Tolerance::rel(2.0))),
        );
    }

    /// Random bytes, for NaN payloads and for the integers that no f64 holds.
    fn any_bits<E: Element, A: ComparableTo<E>>(&mut self) {
        const PAIRS: usize = 100;
        let bytes: [u8; 8 * PAIRS + 1] = array::from_fn(|_| self.random.word() as u8);
        let expected = View::<E>::strided_le_bytes(&bytes, &[PAIRS], &[1]).unwrap();
        let actual = View::<A>::strided_le_bytes(&bytes[1..], &[PAIRS], &[1]).unwrap();
        self.compare(Comparison::new(&expected, &actual));
    }

    /// Peaks, failures and sums that are carried from block to block, in slices and in a masked view.
    fn long<E: Element, A: ComparableTo<E>>(&mut self, exponents: Range<i64>, precision: u32) {
        let grid = Grid {
            exponents,
            precision,
        };
        let (mut expected, mut actual) = ([nearest::<E>(0); LONG_LEN], [nearest::<A>(0); LONG_LEN]);
        Scene::Close.fill(&grid, &mut self.random, &mut expected, &mut actual);
        // Only the end is faulty, so that a verdict has whole blocks to pass first.
        let end = LONG_LEN - 100..;
        Scene::Faulty.fill(
            &grid,
            &mut self.random,
            &mut expected[end.clone()],
            &mut actual[end],
        );
        self.compare(Comparison::new(&expected, &actual));

        let strides = [1, LONG_SHAPE[0] as isize];
        let expected = View::strided(&expected, &LONG_SHAPE, &strides).unwrap();
        let actual = View::strided(&actual, &LONG_SHAPE, &strides).unwrap();
        let mask: [u8; LONG_LEN.div_ceil(8)] = array::from_fn(|_| self.random.word() as u8);
        self.compare(Comparison::new(&expected, &actual).mask_bits(&mask));
    }

    /// Two merged streams of ragged chunks, long enough for the sums to be carried over a segment.
    fn streams<E: Element, A: ComparableTo<E>>(&mut self, exponents: Range<i64>, precision: u32) {
        let grid = Grid {
            exponents,
            precision,
        };
        let (mut expected, mut actual) = ([nearest::<E>(0); LEN], [nearest::<A>(0); LEN]);
        Scene::Close.fill(&grid, &mut self.random, &mut expected, &mut actual);
        let [(mut reports, mut sums), later] = [40, 3].map(|chunks| {
            let mut reports = Accumulator::new(Tolerance::ulp_error(1.0)).backend(self.backend);
            let mut sums = NormAccumulator::new().backend(self.backend);
            for chunk in 0..chunks {
                let (expected, actual) = (&expected[7 * chunk..], &actual[7 * chunk..]);
                reports.update(expected, actual).unwrap();
                sums.update(expected, actual).unwrap();
            }
            (reports, sums)
        });
        reports.merge(&later.0).unwrap();
        sums.merge(&later.1).unwrap();
        self.hash.report(&reports.report().unwrap());
        self.hash.norms(&sums.norms().unwrap());
    }
}

pub fn digest(backend: Backend) -> u64 {
    let mut work = Workload::new(backend);
    work.arrays::<f64, f64>(-1074..1024, 53);
    work.arrays::<f32, f32>(-149..128, 24);
    work.arrays::<f64, f32>(-149..128, 24);
    work.arrays::<f16, f16>(-24..16, 11);
    work.arrays::<f32, f16>(-24..16, 11);
    work.arrays::<bf16, bf16>(-133..128, 8);
    work.arrays::<f32, bf16>(-133..128, 8);
    work.arrays::<f64, bf16>(-133..128, 8);
    work.arrays::<F8E4M3, F8E4M3>(-9..9, 4);
    work.arrays::<f32, F8E5M2>(-16..16, 3);
    work.arrays::<f64, F8E4M3Fnuz>(-10..8, 4);
    work.arrays::<F8E5M2Fnuz, F8E5M2Fnuz>(-17..16, 3);
    work.arrays::<F8E8M0, F8E8M0>(-127..128, 1);
    work.arrays::<f32, F4E2M1>(-1..3, 2);
    work.arrays::<I4, I4>(0..3, 3);
    work.arrays::<f64, U4>(0..4, 4);
    work.arrays::<f32, u8>(0..8, 8);
    work.arrays::<i16, i16>(0..15, 10);
    work.arrays::<f32, i32>(0..31, 11);
    work.arrays::<u64, u64>(0..64, 11);
    work.arrays::<f64, i64>(0..63, 53);
    work.streams::<f32, f32>(-149..128, 24);
    work.streams::<f64, f64>(-1074..1024, 53);
    work.hash.0
}

/// A few pairs of types, on arrays of several blocks.
pub fn long_digest(backend: Backend) -> u64 {
    let mut work = Workload::new(backend);
    work.long::<f32, f32>(-149..128, 24);
    work.long::<f64, f64>(-1074..1024, 53);
    work.long::<f32, bf16>(-133..128, 8);
    work.long::<i16, i16>(0..15, 10);
    work.hash.0
}
