//! Norm mode.
//!
//! Squares of f32 values and of their differences neither overflow nor vanish in f64, and NaNs and
//! infinities must spread through the sums. So these are plain f64 sums, unlike those of
//! [`norms`](crate::norms).

use super::data_type::float;
use super::log::{self, Log, general};
use super::maxima::Maxima;
use super::point::{Excuses, S32_MAX, rounded};
use super::{Compare, DataType, Outcome, Point, RelativeNorms, State};
use crate::compat::preset::{Blanked, Block, Buffer, Checked, Preset, Values};
use crate::compat::sieve::{TestBeside, left_among, left_beside};
use crate::kernel::pairs::{LanePairs, MaskOf};
use crate::kernel::skip::Test;
use crate::outcome::{Error, Fault};
use crate::simd::{Cpu, Isa, PairSet, Portable, Vector, dispatch};
use core::hint::black_box;
use core::iter::zip;

/// Pair `i` is added to lane `i % LANES`, so that every back end adds in the same order.
const LANES: usize = 8;

/// With d = e − g, the sums of |e|, |g|, |d|, e², g² and d². Each has the bytes of its lanes.
type Sums = [[[u8; 8]; LANES]; 6];

pub(super) fn compare(
    settings: &Compare,
    data_type: DataType,
    arrays: &Checked,
    log: &mut Log,
    outcome: &mut Outcome,
) -> Result<(), Error> {
    let mut tensor = Tensor {
        settings,
        data_type,
        log,
        buffer: Buffer::new(),
        blanks: Blanked::new(),
        sums: Sums::default(),
        peaks: Peaks::default(),
    };
    arrays.walk(&mut tensor)?;
    let (maxima, sums) = (
        tensor.peaks.maxima,
        tensor
            .sums
            .map(|lanes| lanes.map(f64::from_ne_bytes).iter().sum::<f64>()),
    );
    let largest = [
        maxima.expected.into(),
        maxima.actual.into(),
        tensor.peaks.overflowed_diff.max(maxima.diff.into()),
    ];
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

    let (kind, level) = (
        log.kind,
        if passes {
            log::EVERY_POINT
        } else {
            log::ALWAYS
        },
    );
    log.line(level, format_args!("{kind}[L0] = {}", general(l0)))?;
    for (norm, name, ratio) in [(0, "L1", l1), (1, "L2", l2), (2, "L8", linf)] {
        let [e, g, d, r] = [expected[norm], actual[norm], diff[norm], ratio.into()].map(general);
        log.line(
            level,
            format_args!("{kind}[{name}] exp:{e:8} got:{g:8} diff:{d:8} rel_diff:{r:8}"),
        )?;
    }
    log.line(
        if outcome.errors > 0 {
            log::ALWAYS
        } else {
            log::DETAILS
        },
        format_args!(
            "[COMPARE_STATS]{kind}: trh={} (compare against [L2] rel_diff)",
            general(settings.threshold)
        ),
    )
}

struct Tensor<'a, 'log> {
    settings: &'a Compare<'a>,
    data_type: DataType,
    log: &'a mut Log<'log>,
    buffer: Buffer<[u8; 4]>,
    blanks: Blanked<f32>,
    sums: Sums,
    peaks: Peaks,
}

#[derive(Default)]
struct Peaks {
    maxima: Maxima,
    /// The largest difference of finite values that is too large for an f32.
    overflowed_diff: f64,
}

impl Peaks {
    /// Takes a pair with such a difference.
    fn raise_overflowed(&mut self, expected: f32, actual: f32) {
        let (e, g, maxima) = (f64::from(expected), f64::from(actual), &mut self.maxima);
        self.overflowed_diff = self.overflowed_diff.max((e - g).abs());
        maxima.expected = maxima.expected.max(expected.abs());
        maxima.actual = maxima.actual.max(actual.abs());
        maxima.rel_diff = maxima.rel_diff.max(((e - g) / e).abs() as f32);
    }

    /// Takes the `counted` pairs of a block, whatever their values.
    #[inline(never)]
    fn raise_by(
        &mut self,
        counted: PairSet,
        cpu: Cpu,
        lanes: LanePairs<f32>,
        blanks: &mut Blanked<f32>,
    ) {
        let ordinary = left_among(counted, Overflows, cpu, lanes);
        self.maxima = self
            .maxima
            .after(cpu, blanks.copy(&ordinary, cpu, lanes).0)
            .0;
        let (expected, actual) = (lanes.expected.as_flattened(), lanes.actual.as_flattened());
        for offset in (counted - ordinary).offsets() {
            if let (Some(&e), Some(&g)) = (expected.get(offset), actual.get(offset)) {
                self.raise_overflowed(f32::from_ne_bytes(e), f32::from_ne_bytes(g));
            }
        }
    }
}

/// The pairs that count for nothing.
#[derive(Clone, Copy)]
struct Ignored(Excuses);

impl TestBeside<f32> for Ignored {
    #[inline(always)]
    fn passes<S: Isa>(self, e: S::F32, g: S::F32, x: S::F32) -> MaskOf<f32, S> {
        e.abs().eq(float(e, f32::INFINITY)) | self.0.cover(e, g, x)
    }
}

/// Finite values whose difference is not.
#[derive(Clone, Copy)]
struct Overflows;

impl Test for Overflows {
    #[inline(always)]
    fn passes<V: Vector>(self, e: V, g: V) -> V::Mask {
        e.finite_with(g) & !(e - g).is_finite()
    }
}

impl Preset<f32> for Tensor<'_, '_> {
    fn screen(&mut self, block: &Block<f32>) -> Result<PairSet, Fault> {
        if self.log.prints(log::EVERY_POINT) {
            return Ok(*block.selected);
        }
        let (cpu, mut lanes) = (block.cpu, rounded(self.data_type, block, &mut self.buffer));
        let before = self.peaks.maxima;
        let (maxima, is_finite) = Maxima {
            expected: 0.0,
            ..before
        }
        .after(cpu, lanes);
        // Both a saturated s32 and a NaN that was rounded to an integer have the size 2^31.
        if !is_finite || self.data_type.is_integer() && maxima.expected == S32_MAX {
            let ignored = Ignored(Excuses::new(self.settings, self.data_type));
            let counted = left_beside(*block.selected, ignored, cpu, lanes, block.lanes.expected);
            self.peaks.raise_by(counted, cpu, lanes, &mut self.blanks);
            // The zeros in place of the others change no sum.
            lanes = self.blanks.copy(&counted, cpu, lanes).0;
        } else {
            let expected = maxima.expected.max(before.expected);
            self.peaks.maxima = Maxima { expected, ..maxima };
        }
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

    fn judge(&mut self, pair: &Values) -> Result<(), Error> {
        let point = Point::new(self.settings, self.data_type, pair);
        self.log.point(log::EVERY_POINT, &point)?;
        if point.expected.is_infinite()
            || point.is_nan_for_integer()
            || point.is_saturated(self.settings.engine)
        {
            return Ok(());
        }
        let (e, g) = (f64::from(point.expected), f64::from(point.actual));
        match point.diff.is_infinite() && g.is_finite() {
            true => self.peaks.raise_overflowed(point.expected, point.actual),
            false => self.peaks.maxima.raise(&point),
        }
        let (lane, load) = (point.index % LANES, |code| {
            <Portable as Isa>::F64::load(Portable, &[code])
        });
        let [e, g, one] = [e, g, 1.0].map(|value| load(value.to_ne_bytes()));
        let sums = with_pair::<_, true>(self.sums.map(|lanes| load(lanes[lane])), e, g, one);
        zip(&mut self.sums, sums).for_each(|(lanes, sum)| [lanes[lane]] = sum.to_array());
        Ok(())
    }
}

/// Adds a block whose first pair belongs to lane 0. Each vector of lanes takes a pass, in registers.
#[inline(always)]
fn add_block<S: Isa, const LOGGED: bool>(isa: S, lanes: LanePairs<f32>, sums: &mut Sums) {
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
