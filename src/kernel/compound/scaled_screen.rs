//! The screen for an f32 reference against short integer codes. It works in f32, even where that rounds.

use super::load_or;
use crate::format::Format;
use crate::kernel::pairs::{Group, Load, prefetch};
use crate::kernel::plan::{Line, limits, within_steps};
use crate::kernel::skip::Skipped;
use crate::outcome::Metric;
use crate::simd::{Code, Cpu, Isa, Lane, Mask, Vector, dispatch};
use crate::tolerance::{Flag, Tolerance};
use crate::tuning::GROUP;

/// Where a product may be rounded, |a| + |a − e| times this is added to the difference. It is eight
/// roundings: one of `a`, two of a clamped `e` (in the difference and in a bound), and three of the sum.
const SLACK: u64 = Format::F32.power_of_two(-21);

/// Under a larger scale nothing underflows. A negative one is rare, and would turn the limits round.
const LEAST_SCALE: u64 = Format::F32.power_of_two(-100);

/// Steps by which a peak is lowered. One undoes its conversion, and the rest cover the rounding of a
/// product with it, and the two of the figure that might reach it.
const PEAK_MARGIN: u64 = 4;

/// The scales and the zero points of the pairs to be screened.
#[derive(Clone, Copy)]
pub(crate) enum Spreads<'a> {
    /// The bits of those that all have.
    Same(u64, u64),
    /// Without zero points, they are zero.
    Each(&'a [Group<f32>], &'a [Group<f32>]),
}

/// What a pair must stay below, so as to move no peak of a report.
#[derive(Clone, Copy)]
struct Peaks {
    abs: u64,
    rel: u64,
    /// In units of the scale.
    steps: u64,
    /// Whether the relative error has reached 1, which is that of every zero in `actual`.
    has_zeros: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct ScaledScreen {
    /// The bounds in real units.
    line: Line,
    /// An underestimate of the bounds in units of the scale.
    steps: u64,
    limits: Option<[u64; 2]>,
    is_exact: bool,
    peaks: Option<Peaks>,
}

impl ScaledScreen {
    /// `is_exact` says that f32 holds every code times its scale.
    pub fn new(tolerance: &Tolerance, codes: &Format, is_exact: bool) -> Option<Self> {
        let is_saturating = tolerance.has(Flag::Saturating);
        let steps = match tolerance.has(Flag::Ulps) {
            true => within_steps::<f32>(tolerance.ulps),
            false => 0,
        };
        // A higher rate would magnify the rounding of a clamped `e` beyond the slack.
        let is_steep = tolerance.rate.max(tolerance.rel).bits() > 1f64.to_bits();
        (!is_saturating || !is_steep).then(|| Self {
            line: Line::of::<f32>(tolerance, &Format::F32),
            steps: steps.max(f32::nearest(tolerance.ulp_error.get()).saturating_sub(1)),
            limits: is_saturating.then(|| limits::<f32>(codes)),
            is_exact,
            peaks: None,
        })
    }

    /// The screen of a report with these `peaks`, once it has them. That of the ULP error may be left out.
    pub fn below(self, peaks: [Option<u64>; Metric::COUNT]) -> Option<Self> {
        let [Some(abs), Some(rel), Some(steps), ulp_error] = peaks else {
            return None;
        };
        let lowered = |peak| f32::nearest(f64::from_bits(peak)).saturating_sub(PEAK_MARGIN);
        // Beyond 1, a relative error would magnify the rounding of a clamped `e` too.
        let one = 1f64.to_bits();
        let peaks = Peaks {
            abs: lowered(abs),
            rel: lowered(if self.limits.is_some() {
                rel.min(one)
            } else {
                rel
            }),
            steps: within_steps::<f32>(steps).min(ulp_error.map_or(u64::MAX, lowered)),
            has_zeros: rel >= one,
        };
        Some(Self {
            peaks: Some(peaks),
            ..self
        })
    }

    /// Where a pair surely passes, and moves no peak. `count` is the code less the zero point.
    #[inline(always)]
    fn passes<V: Vector>(&self, mut e: V, count: V, scale: V, zero_point: V) -> V::Mask {
        let (a, least) = (count * scale, e.constant(1));
        if let Some([low, high]) = self.limits {
            let (low, high) = (
                (e.constant(low) - zero_point) * scale,
                (e.constant(high) - zero_point) * scale,
            );
            // Unlike `max` and `min`, this keeps a NaN.
            e = V::select(e.lt(low), low, V::select(high.lt(e), high, e));
        }
        let mut difference = (a - e).abs();
        if !self.is_exact {
            difference = (a.abs() + difference).mul_add(e.constant(SLACK), difference);
        }
        let floor = (scale * e.constant(self.steps)).max(e.constant(self.line.lowest()));
        let passes = difference.lt(floor).or_else(
            #[inline(always)]
            || self.line.surely_holds(difference, e.abs()),
        );
        let Some(peaks) = self.peaks else {
            return passes;
        };
        // Only a zero is below the least subnormal.
        let ceiling = (scale * e.constant(peaks.steps))
            .min(e.constant(peaks.abs))
            .max(least);
        let mut is_quiet = difference.lt((e.abs() * e.constant(peaks.rel)).max(least));
        if peaks.has_zeros {
            is_quiet = is_quiet | count.is_zero();
        }
        passes & is_quiet & difference.lt(ceiling)
    }

    /// Skips the leading groups in which every pair is found to pass.
    #[inline(never)]
    pub fn skip<A: Load<f32>>(
        &self,
        cpu: Cpu,
        [expected, actual]: [&[u8]; 2],
        spreads: Spreads,
    ) -> Skipped {
        let pairs = (
            Code::split(expected).as_chunks().0,
            A::Code::split(actual).as_chunks().0,
        );
        // Constants in place of the parts that are absent leave the loops of a verdict with less to do.
        dispatch!(cpu, |isa| match (spreads, self.peaks) {
            (Spreads::Same(scale, zero_point), None) => {
                Self {
                    peaks: None,
                    ..*self
                }
                .skip_on::<_, A>(isa, pairs, Spreads::Same(scale, zero_point))
            }
            (Spreads::Same(scale, zero_point), _) =>
                self.skip_on::<_, A>(isa, pairs, Spreads::Same(scale, zero_point)),
            _ => self.skip_on::<_, A>(isa, pairs, spreads),
        })
    }

    #[inline(always)]
    fn skip_on<S: Isa, A: Load<f32>>(
        self,
        isa: S,
        (expected, actual): (&[Group<f32>], &[[A::Code; GROUP]]),
        spreads: Spreads,
    ) -> Skipped {
        let (mut pairs, zero) = (0, S::F32::splat(isa, 0));
        let mut zeros = zero;
        for (group, (expected, actual)) in expected.iter().zip(actual).enumerate() {
            prefetch(isa, Code::flatten(expected));
            let (mut all, mut counted) = (S::F32::mask_from_bits(isa, !0), zeros);
            for (vector, (e, code)) in S::F32::arrays(expected)
                .iter()
                .zip(S::F32::arrays(actual))
                .enumerate()
            {
                let index = group * (GROUP / S::F32::LANES) + vector;
                let (scale, zero_point) = match spreads {
                    Spreads::Same(scale, zero_point) => {
                        (zero.constant(scale), zero.constant(zero_point))
                    }
                    Spreads::Each(scales, zero_points) => (
                        load_or::<S, f32, f32>(isa, scales, index, 0),
                        load_or::<S, f32, f32>(isa, zero_points, index, 0),
                    ),
                };
                let count = A::load(isa, code) - zero_point;
                let passes = self.passes(S::F32::load(isa, e), count, scale, zero_point);
                all = all & passes & scale.int_gt(zero.constant(LEAST_SCALE));
                if self.peaks.is_some() {
                    counted = counted.count_where(count.is_zero());
                }
            }
            if !all.all() {
                break;
            }
            (pairs, zeros) = (pairs + GROUP, counted);
        }
        Skipped {
            pairs,
            zeros: zeros.total(),
        }
    }
}
