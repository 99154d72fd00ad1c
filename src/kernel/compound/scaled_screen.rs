//! The screen for codes with scales against a plain reference. It works in f32, even where that rounds.

use super::load_or;
use super::scaled::ScaledSide;
use crate::format::{F64Bits, Format};
use crate::kernel::pairs::{Group, Load, prefetch};
use crate::kernel::plan::{Bracket, Line, limits, steps_bound, within_steps};
use crate::kernel::skip::{Peaks, Skipped};
use crate::rule::{Flag, Tolerance};
use crate::simd::{Code, Cpu, Isa, Lane, Mask, Vector, dispatch};
use crate::tuning::{GROUP, SPECIALISED_LOOPS};

const INFINITY: u64 = <f32 as Lane>::INFINITY;
const ONE: u64 = Format::F32.power_of_two(0);

/// Where a product may be rounded, |a| + |a − e| times this is added to the difference. That sum is at least
/// |a|, |e| and the difference, so one rounding costs at most 2^-24 of it, and this covers sixteen.
///
/// There are at most twelve. `a` has two: the product of the scales, and its product with the code. A
/// clamped `e` has two likewise, and a bound can take over all four. A step has one, and the test three.
const SLACK: u64 = Format::F32.power_of_two(-20);

/// The screen stops at any scale below this. No code or step is below 2^-17, so from here on their
/// products are normal. A negative scale, which is rare, would exchange the two ends of the range.
const LEAST_SCALE: u64 = Format::F32.power_of_two(-80);

/// Steps by which a peak is lowered. One undoes its conversion, and the rest cover the rounding of a
/// product with it, and the two of the figure that might reach it.
const PEAK_MARGIN: u64 = 4;

/// What a pair must stay below, so as to move no peak of a report.
#[derive(Clone, Copy)]
struct Ceilings {
    abs: u64,
    rel: u64,
    steps: u64,
    /// All ones if the relative error has reached 1, which is that of every zero in `actual`.
    zeros: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct ScaledScreen {
    /// The bounds in real units, and whether they have a rate.
    line: Line,
    has_rate: bool,
    /// An underestimate of `ulps` and `ulp_error`, in steps of the codes. One step of its own undoes the
    /// conversion of `ulp_error`.
    steps: u64,
    /// The least and the greatest code, under `saturating`.
    limits: Option<[u64; 2]>,
    slack: Option<u64>,
    /// For float codes: their least normal value, and a step of the binade that starts at 1.
    float: Option<[u64; 2]>,
    ceilings: Option<Ceilings>,
}

impl ScaledScreen {
    /// `is_exact` says that the scales are powers of two. Only the difference is then rounded, and just as
    /// a report rounds it.
    pub fn new(
        tolerance: &Tolerance,
        codes: &Format,
        is_exact: bool,
        peaks: Option<Peaks>,
    ) -> Option<Self> {
        let (is_saturating, one) = (tolerance.has(Flag::Saturating), 1f64.to_bits());
        // A float code's second step may be in another binade, and shorter. So at most one is allowed.
        let most_steps = if codes.is_integer() { u64::MAX } else { ONE };
        let known = |steps: u64| steps.min(most_steps);
        let lowered = |peak| f32::nearest(f64::from_bits(peak)).saturating_sub(PEAK_MARGIN);
        // Fixed-point errors often tie with their peak, which moves nothing. So an error that is rounded
        // as the report's are need only be below the next f32.
        let ceiling = |peak| match Bracket::new::<f32>(F64Bits::new(f64::from_bits(peak))) {
            Some(peak) if is_exact => peak.down + 1,
            _ => lowered(peak),
        };
        let steps = steps_bound::<f32>(tolerance);
        // `SLACK` takes the rounding of a clamped `e` to cost a bound no more than it costs the
        // difference. That needs a rate of at most 1, in the tolerance and in the ceiling.
        let rate = tolerance.rate.max(tolerance.rel).bits();
        let most_rate = if is_saturating { one } else { u64::MAX };
        (rate <= most_rate).then(|| Self {
            line: Line::of::<f32>(tolerance, &Format::F32),
            has_rate: rate != 0,
            steps: known(steps.max(f32::nearest(tolerance.ulp_error.get()).saturating_sub(1))),
            limits: is_saturating.then(|| limits::<f32>(codes)),
            slack: (!is_exact).then_some(SLACK),
            float: (!codes.is_integer()).then(|| {
                [codes.least_normal(), 1 - codes.precision as i32]
                    .map(|power| Format::F32.power_of_two(power))
            }),
            ceilings: peaks.map(|peaks| Ceilings {
                abs: ceiling(peaks.abs),
                rel: lowered(peaks.rel.min(most_rate)),
                steps: known(
                    within_steps::<f32>(peaks.steps).min(peaks.ulp_error.map_or(u64::MAX, ceiling)),
                ),
                zeros: if peaks.rel >= one { f32::ALL_ONES } else { 0 },
            }),
        })
    }

    /// Negative where a pair surely passes, and moves no peak, if its `scale` is finite and not below the least.
    /// `count` is the code less the zero point.
    #[inline(always)]
    fn signs<V: Vector>(&self, mut e: V, count: V, scale: V, zero_point: V) -> V {
        let (a, least) = (count * scale, e.constant(1));
        let mut signs = e.constant(V::Lane::SIGN);
        if let Some([low, high]) = self.limits {
            let (low, high) = (e.constant(low) - zero_point, e.constant(high) - zero_point);
            e = (high * scale).min((low * scale).max(e));
        }
        let mut difference = (a - e).abs();
        if let Some(slack) = self.slack {
            difference = (a.abs() + difference)
                .mul_add(e.constant(slack), difference)
                .abs();
        }
        let mut step = scale;
        if let Some([least_normal, within_binade]) = self.float {
            // A power of two has a shorter step toward zero, so take the step on the side where `e` lies.
            // If rounding hides that side, the slack is many times the difference, and covers twice the step.
            let inner = count
                .abs()
                .int_sub(V::select(a.abs().lt(e.abs()), e.constant(0), least));
            let binade = inner.int_max(e.constant(least_normal)) & e.constant(V::Lane::INFINITY);
            step = scale * (binade * e.constant(within_binade));
        }
        let mut bound = (step * e.constant(self.steps)).max(e.constant(self.line.lowest()));
        if self.has_rate {
            bound = bound.max(self.line.ramp().at(e.abs()));
        }
        if let Some(ceilings) = self.ceilings {
            // A bound of the least subnormal lets equal values through where the product is zero.
            let relative =
                difference.int_sub((e.abs() * e.constant(ceilings.rel)).abs().int_max(least));
            signs = signs & (relative | (count.abs().int_sub(least) & e.constant(ceilings.zeros)));
            bound = bound.min(
                (step * e.constant(ceilings.steps))
                    .min(e.constant(ceilings.abs))
                    .max(least),
            );
        }
        if self.has_rate || self.float.is_some() {
            // An infinite `e` or code can make such a bound a NaN, whose bits are above an infinite difference.
            signs = signs & difference.int_sub(e.constant(V::Lane::INFINITY));
        }
        signs & difference.int_sub(bound)
    }

    /// Skips leading groups of codes `A` that have one `scale` and `zero_point`, where they lie in memory.
    #[inline(never)]
    pub fn skip_same<A: Load<f32>>(
        &self,
        cpu: Cpu,
        [expected, actual]: [&[u8]; 2],
        [scale, zero_point]: [u64; 2],
    ) -> Skipped {
        if !(LEAST_SCALE..INFINITY).contains(&scale) {
            return Skipped::default();
        }
        let expected = Code::split(expected).as_chunks().0;
        let pairs = (expected, A::Code::split(actual).as_chunks().0);
        // Constants in place of the parts that are absent leave fixed-point data with less to do.
        let is_simple = self.slack.is_none() && !self.has_rate && self.limits.is_none();
        let simple = Self {
            slack: None,
            has_rate: false,
            limits: None,
            float: None,
            ..*self
        };
        let same = Scaling::Same(scale, zero_point);
        dispatch!(cpu, |isa| match self.ceilings {
            None if is_simple => Self {
                ceilings: None,
                ..simple
            }
            .skip_on::<_, A>(isa, pairs, same),
            _ if is_simple => simple.skip_on::<_, A>(isa, pairs, same),
            _ => Self {
                float: None,
                ..*self
            }
            .skip_on::<_, A>(isa, pairs, same),
        })
    }

    /// Skips the leading groups of a staged block.
    #[inline(never)]
    pub fn skip_staged(
        &self,
        cpu: Cpu,
        expected: &[Group<f32>],
        actual: &ScaledSide<f32>,
    ) -> Skipped {
        let (pairs, tensor_scale) = ((expected, actual.codes), actual.tensor_scale.unwrap_or(ONE));
        // The common cases get loops without branches, in which neutral values stand for what is absent.
        let lean = Self {
            has_rate: false,
            limits: self.limits.or(Some([f32::SIGN | INFINITY, INFINITY])),
            slack: self.slack.or(Some(0)),
            ..*self
        };
        let scales = actual.scales;
        let is_lean = SPECIALISED_LOOPS && !self.has_rate && actual.zero_points.is_empty();
        macro_rules! lean {
            ($isa:ident, $float:ident, $ceilings:ident) => {
                Self {
                    float: $float,
                    ceilings: $ceilings,
                    ..lean
                }
                .skip_on::<_, f32>($isa, pairs, Scaling::Each(scales, ONE, &[]))
            };
        }
        dispatch!(cpu, |isa| match (self.float, self.ceilings) {
            _ if !is_lean || tensor_scale != ONE => {
                let scaling = Scaling::Each(scales, tensor_scale, actual.zero_points);
                self.skip_on::<_, f32>(isa, pairs, scaling)
            }
            (float @ None, ceilings @ None) => lean!(isa, float, ceilings),
            (float @ None, ceilings @ Some(_)) => lean!(isa, float, ceilings),
            (float @ Some(_), ceilings @ None) => lean!(isa, float, ceilings),
            (float @ Some(_), ceilings @ Some(_)) => lean!(isa, float, ceilings),
        })
    }

    #[inline(always)]
    fn skip_on<S: Isa, A: Load<f32>>(
        self,
        isa: S,
        (expected, actual): (&[Group<f32>], &[[A::Code; GROUP]]),
        scaling: Scaling,
    ) -> Skipped {
        let (mut pairs, zero) = (0, S::F32::splat(isa, 0));
        let mut zeros = zero;
        for (group, (expected, actual)) in expected.iter().zip(actual).enumerate() {
            prefetch(isa, Code::flatten(expected));
            let (mut signs, mut counted) = (zero.constant(f32::SIGN), zeros);
            // How far any scale is above the least. A smaller or a negative one wraps around.
            let mut furthest = zero;
            let (scales, zero_points) = match scaling {
                Scaling::Same(..) => (&[][..], &[][..]),
                Scaling::Each(scales, _, zero_points) => match scales.get(group) {
                    Some(scales) => (
                        core::slice::from_ref(scales),
                        zero_points.get(group..).unwrap_or_default(),
                    ),
                    None => break,
                },
            };
            let vectors = S::F32::arrays(expected).iter().zip(S::F32::arrays(actual));
            for (vector, (e, code)) in vectors.enumerate() {
                let (scale, zero_point) = match scaling {
                    Scaling::Same(scale, zero_point) => {
                        (zero.constant(scale), zero.constant(zero_point))
                    }
                    Scaling::Each(_, tensor_scale, _) => {
                        let scale = load_or::<S, f32, f32>(isa, scales, vector, 0)
                            * zero.constant(tensor_scale);
                        furthest = furthest.uint_max(scale.int_sub(zero.constant(LEAST_SCALE)));
                        (scale, load_or::<S, f32, f32>(isa, zero_points, vector, 0))
                    }
                };
                let count = A::load(isa, code) - zero_point;
                signs = signs & self.signs(S::F32::load(isa, e), count, scale, zero_point);
                if self.ceilings.is_some() {
                    counted = counted.count_where(count.is_zero());
                }
            }
            let has_usual_scales = zero.constant(INFINITY - LEAST_SCALE).uint_gt(furthest);
            if !(signs.sign_is_set() & has_usual_scales).all() {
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

#[derive(Clone, Copy)]
enum Scaling<'a> {
    /// The bits of the scale and the zero point of all pairs.
    Same(u64, u64),
    /// The scales, the bits of the tensor scale, and any zero points.
    Each(&'a [Group<f32>], u64, &'a [Group<f32>]),
}
