//! Norm mode.
//!
//! Squares of f32 values and of their differences neither overflow nor vanish in f64, and NaNs and
//! infinities must spread through the sums. So these are plain f64 sums, unlike those of
//! [`norms`](crate::norms).

use super::log::{self, Log, general};
use super::maxima::Maxima;
use super::point::{S32_MAX, rounded};
use super::{Compare, DataType, Outcome, Point, RelativeNorms, State};
use crate::compat::preset::{Block, Buffer, Job, LanePairs, Preset, ScalarPair, walk};
use crate::outcome::{Error, Fault};
use crate::simd::{Isa, PairSet, Portable, Vector, dispatch};
use core::hint::black_box;
use core::iter::zip;

/// Pair `i` is added to lane `i % LANES`, so that every back end adds in the same order.
const LANES: usize = 8;

/// With d = e − g, the sums of |e|, |g|, |d|, e², g² and d². Each has the bytes of its lanes.
type LaneSums = [[[u8; 8]; LANES]; 6];

pub(super) fn compare(
    settings: &Compare,
    data_type: DataType,
    arrays: &Job,
    log: &mut Log,
    outcome: &mut Outcome,
) -> Result<(), Error> {
    let mut tensor = NormMode {
        settings,
        data_type,
        log,
        buffer: Buffer::new(),
        sums: LaneSums::default(),
        maxima: Maxima::default(),
        overflowed_diff: 0.0,
    };
    walk(arrays, &mut tensor)?;
    let (maxima, sums) = (tensor.maxima, tensor.sums);
    let sums = sums.map(|lanes| lanes.map(f64::from_ne_bytes).iter().sum::<f64>());
    let largest_diff = tensor.overflowed_diff.max(maxima.diff.into());
    let largest = [maxima.expected.into(), maxima.actual.into(), largest_diff];
    let [expected, actual, diff] =
        [0, 1, 2].map(|side| [sums[side], libm::sqrt(sums[3 + side]), largest[side]]);
    let l0 = maxima.rel_diff;
    let [l1, l2, linf] = [0, 1, 2].map(|norm| match (expected[norm], diff[norm]) {
        (0.0, 0.0) => 0.0,
        (0.0, _) => f32::INFINITY,
        // The sign of a computed NaN differs between CPUs.
        (of_expected, of_diff) if of_expected.is_nan() || of_diff.is_nan() => f32::NAN,
        (of_expected, of_diff) => (of_diff / of_expected) as f32,
    });

    let passes = l2 <= settings.threshold;
    (outcome.total, outcome.norms) = (1, Some(RelativeNorms([l0, l1, l2, linf])));
    if !passes {
        (outcome.state, outcome.errors) = (State::Failed, 1);
    }

    let kind = log.kind;
    let level = match passes {
        true => log::EVERY_POINT,
        false => log::ALWAYS,
    };
    log.line(level, format_args!("{kind}[L0] = {}", general(l0)))?;
    for (norm, name, ratio) in [(0, "L1", l1), (1, "L2", l2), (2, "L8", linf)] {
        let [e, g, d, r] = [expected[norm], actual[norm], diff[norm], ratio.into()].map(general);
        log.line(
            level,
            format_args!("{kind}[{name}] exp:{e:8} got:{g:8} diff:{d:8} rel_diff:{r:8}"),
        )?;
    }
    let threshold = general(settings.threshold);
    log.line(
        log::level_if(outcome.errors > 0, log::ALWAYS),
        format_args!("[COMPARE_STATS]{kind}: trh={threshold} (compare against [L2] rel_diff)"),
    )
}

struct NormMode<'a, 'log> {
    settings: &'a Compare<'a>,
    data_type: DataType,
    log: &'a mut Log<'log>,
    buffer: Buffer<[u8; 4]>,
    sums: LaneSums,
    maxima: Maxima,
    /// The largest difference of finite values that is too large for an f32.
    overflowed_diff: f64,
}

impl Preset<f32> for NormMode<'_, '_> {
    /// Settles a block whole, unless it may hold a pair that is ignored or whose difference overflows.
    fn screen(&mut self, block: &Block<f32>) -> Result<PairSet, Fault> {
        if self.log.prints(log::EVERY_POINT) {
            return Ok(block.pairs());
        }
        let (cpu, lanes) = (block.cpu, rounded(self.data_type, block, &mut self.buffer));
        // The next test needs the largest expected value of this block alone.
        let mut before = self.maxima;
        before.expected = 0.0;
        let (maxima, is_finite) = before.after(cpu, lanes);
        // Both a saturated s32 and a NaN that was rounded to an integer have the size 2^31.
        if !is_finite || self.data_type.is_integer() && maxima.expected == S32_MAX {
            return Ok(block.pairs());
        }
        let expected = maxima.expected.max(self.maxima.expected);
        self.maxima = Maxima { expected, ..maxima };
        let (sums, first_lane) = (&mut self.sums, block.range.start % LANES);
        sums.iter_mut()
            .for_each(|lanes| lanes.rotate_left(first_lane));
        match self.log.prints(log::ALWAYS) {
            true => dispatch!(cpu, |isa| add_block::<_, true>(isa, lanes, sums)),
            false => dispatch!(cpu, |isa| add_block::<_, false>(isa, lanes, sums)),
        }
        sums.iter_mut()
            .for_each(|lanes| lanes.rotate_right(first_lane));
        Ok(PairSet::EMPTY)
    }

    fn judge(&mut self, pair: &ScalarPair) -> Result<(), Error> {
        let mut point = Point::new(self.settings, self.data_type, pair);
        self.log.point(log::EVERY_POINT, &point)?;
        if point.expected.is_infinite()
            || point.is_nan_for_integer()
            || point.is_saturated(self.settings.engine)
        {
            return Ok(());
        }
        let (e, g) = (f64::from(point.expected), f64::from(point.actual));
        if point.diff.is_infinite() && g.is_finite() {
            self.overflowed_diff = self.overflowed_diff.max((e - g).abs());
            (point.diff, point.rel_diff) = (0.0, ((e - g) / e).abs() as f32);
        }
        self.maxima.raise(&point);
        let lane = point.index % LANES;
        let load = |code| <Portable as Isa>::F64::load(Portable, &[code]);
        let [e, g, one] = [e, g, 1.0].map(|value| load(value.to_ne_bytes()));
        let sums = with_pair::<_, true>(self.sums.map(|lanes| load(lanes[lane])), e, g, one);
        zip(&mut self.sums, sums).for_each(|(lanes, sum)| [lanes[lane]] = sum.to_array());
        Ok(())
    }
}

/// Adds a block whose first pair belongs to lane 0. Each vector of lanes takes a pass, in registers.
#[inline(always)]
fn add_block<S: Isa, const LOGGED: bool>(isa: S, lanes: LanePairs<f32>, sums: &mut LaneSums) {
    let expected = lanes.expected.as_flattened().as_chunks::<LANES>().0;
    let actual = lanes.actual.as_flattened().as_chunks::<LANES>().0;
    let one = S::F64::splat(isa, black_box(1f64.to_bits()));
    for column in 0..LANES / S::F64::LANES {
        let mut vectors = [S::F64::splat(isa, 0); 6];
        for (vector, lanes) in zip(&mut vectors, &*sums) {
            *vector = S::F64::load(isa, &S::F64::arrays(lanes)[column]);
        }
        for (e, g) in zip(expected, actual) {
            let e = isa.load_f32_as_f64(&S::F64::arrays(e)[column]);
            let g = isa.load_f32_as_f64(&S::F64::arrays(g)[column]);
            vectors = with_pair::<_, LOGGED>(vectors, e, g, one);
        }
        for (vector, lanes) in zip(vectors, &mut *sums) {
            S::F64::arrays_mut(lanes)[column] = vector.to_array();
        }
    }
}

/// Only the log shows the sums of the actual values.
///
/// The square of an f32 is exact in f64, as is a product with `one`, so there fusing cannot change a
/// bit. A `one` that the compiler cannot see moves work from the busy adders to the multipliers.
#[inline(always)]
fn with_pair<V: Vector, const LOGGED: bool>(mut sums: [V; 6], e: V, g: V, one: V) -> [V; 6] {
    let ([abs_e, abs_g, abs_d, squared_e, squared_g, squared_d], d) = (&mut sums, e - g);
    (*abs_e, *squared_e) = (e.abs().mul_add(one, *abs_e), e.mul_add(e, *squared_e));
    (*abs_d, *squared_d) = (*abs_d + d.abs(), *squared_d + d * d);
    if LOGGED {
        (*abs_g, *squared_g) = (*abs_g + g.abs(), g.mul_add(g, *squared_g));
    }
    sums
}
