//! Codes with scales, in lanes that hold their products exactly.
//!
//! Steps are counted from the rounded quotient q = e / scale. Take any m for which lanes also hold
//! m × scale: a midpoint between two codes, a power of two, an end of the range. Unless `e` is that
//! product, it is a whole ULP from it, which is more than rounding moves q. So the rounded quotient
//! lies on the same side of m as the true one, and steps, ULPs and saturation come out exact.

use super::{Figures, Measurable, Needs, leading, load_or};
use crate::format::Format;
use crate::kernel::grid::Kind;
use crate::kernel::pairs::{Group, Load, VectorOf, prefetch};
use crate::kernel::plan::{Line, limits, subtracts_exactly, within_steps};
use crate::simd::{Code, Cpu, Isa, Lane, Mask, Vector, dispatch};
use crate::tolerance::{Flag, Tolerance};
use crate::tuning::GROUP;
use core::num::NonZeroUsize;

/// One side of a block, with its codes and zero points as values `T`. What it does not have is empty.
#[derive(Clone, Copy)]
pub(crate) struct ScaledSide<'a, T: Lane> {
    pub codes: &'a [Group<T>],
    pub zero_points: &'a [Group<T>],
    pub scales: &'a [Group<f32>],
    /// The bits of a lane that multiplies every scale.
    pub tensor_scale: Option<u64>,
    /// The bits of a size. Below it, lanes hold any number of half codes times a scale.
    pub limit: u64,
}

/// The values of one side.
struct Values<V: Vector> {
    /// The code less the zero point.
    count: V,
    zero_point: V,
    scale: V,
    value: V,
    is_exact: V::Mask,
}

/// Where a `product` of `factor` lost nothing to underflow.
#[inline(always)]
fn is_whole<V: Vector>(product: V, factor: V) -> V::Mask {
    product
        .constant(1 << V::Lane::FRACTION_BITS)
        .le(product.abs())
        | factor.is_zero()
}

impl<T: Lane> ScaledSide<'_, T> {
    #[inline(always)]
    fn values<S: Isa, L: Lane>(&self, isa: S, index: usize) -> Values<VectorOf<L, S>>
    where
        T: Load<L, Code = <T as Lane>::Code>,
        f32: Load<L, Code = [u8; 4]>,
    {
        let mut count = load_or::<S, L, T>(isa, self.codes, index, L::INFINITY);
        let (mut zero_point, mut scale) =
            (count.constant(0), count.constant(L::FORMAT.power_of_two(0)));
        if self.scales.is_empty() {
            let is_exact = count.abs().lt(count.constant(self.limit));
            return Values {
                count,
                zero_point,
                scale,
                value: count,
                is_exact,
            };
        }
        if !self.zero_points.is_empty() {
            zero_point = load_or::<S, L, T>(isa, self.zero_points, index, L::INFINITY);
            count = count - zero_point;
        }
        scale = load_or::<S, L, f32>(isa, self.scales, index, L::INFINITY);
        if let Some(bits) = self.tensor_scale {
            scale = scale * scale.constant(bits);
        }
        let value = count * scale;
        // An infinite scale makes a NaN, which `saturating` must not clamp.
        let is_exact =
            count.abs().lt(count.constant(self.limit)) & is_whole(value, count) & value.is_finite();
        Values {
            count,
            zero_point,
            scale,
            value,
            is_exact,
        }
    }
}

/// The expected side, and the actual one.
impl<L: Lane, T: Lane + Load<L, Code = <T as Lane>::Code>> Measurable<L> for [ScaledSide<'_, T>; 2]
where
    f32: Load<L, Code = [u8; 4]>,
{
    #[inline(always)]
    fn figures<S: Isa>(&self, isa: S, index: usize, needs: &Needs) -> Figures<VectorOf<L, S>> {
        let (expected, actual) = (
            self[0].values::<S, L>(isa, index),
            self[1].values::<S, L>(isa, index),
        );
        let (mut e, a, scale) = (expected.value, actual.value, actual.scale);
        let mut is_ordinary = expected.is_exact & actual.is_exact;
        let (zero, grid) = (e.constant(0), needs.grid);
        let (mut quotient, mut steps, mut ulp_error) = (zero, zero, zero);
        if needs.steps || needs.ulp_error || needs.limits.is_some() {
            // A block of zeros often has a zero scale. Any other `e` over that is infinite, and not ordinary.
            quotient = Vector::select(e.is_zero(), zero, e / scale);
            if let Some([least, greatest]) = needs.limits {
                let (low, high) = (
                    e.constant(least) - actual.zero_point,
                    e.constant(greatest) - actual.zero_point,
                );
                // A quotient that vanished would not be beyond a range that ends at zero.
                is_ordinary = is_ordinary & is_whole(quotient, e);
                let is_beyond = (quotient.lt(low) | high.lt(quotient)) & !scale.is_zero();
                quotient = Vector::select(is_beyond, quotient.max(low).min(high), quotient);
                e = Vector::select(is_beyond, quotient * scale, e);
                is_ordinary = is_ordinary & (!is_beyond | is_whole(e, quotient));
            }
            is_ordinary = is_ordinary & quotient.abs().lt(e.constant(self[1].limit));
        }
        let difference = (a - e).abs();
        if needs.steps {
            steps = grid.steps(grid.kind, quotient, actual.count);
        }
        if needs.ulp_error {
            let in_codes = Vector::select(difference.is_zero(), zero, difference / scale.abs());
            ulp_error = match grid.kind {
                Kind::Integer => in_codes,
                _ => grid.in_ulps(in_codes, quotient),
            };
            is_ordinary = is_ordinary
                & is_whole(in_codes, difference)
                & is_whole(ulp_error, difference)
                & ulp_error.is_finite();
        }
        let is_exact = subtracts_exactly(e, a);
        let is_power_of_two = (scale.abs() & e.constant(L::INFINITY)).eq(scale.abs());
        Figures {
            is_ordinary: is_ordinary & difference.is_finite(),
            size_e: e.abs(),
            size_a: a.abs(),
            difference,
            signed_difference: a - e,
            product: e * a,
            steps,
            ulp_error,
            is_exact: [is_exact, is_exact & is_power_of_two],
        }
    }
}

/// Fills `out` with `block` copies of each of `values`, less the first `skipped`.
pub(crate) fn repeat_each<C: Code>(
    cpu: Cpu,
    values: &[C],
    skipped: usize,
    block: NonZeroUsize,
    out: &mut [C],
) {
    dispatch!(cpu, |isa| {
        let _ = isa;
        let (mut rest, mut len) = (&mut *out, block.get() - skipped);
        if block.get() == 1 {
            return rest
                .iter_mut()
                .zip(values)
                .for_each(|(out, value)| *out = *value);
        }
        for &value in values {
            let Some(part) = rest.split_off_mut(..len.min(rest.len())) else {
                return;
            };
            // Blocks are mostly a few vectors long, and a loop over any length would spend most of its time on that.
            let (sixteens, last) = part.as_chunks_mut::<16>();
            for sixteen in sixteens {
                *core::hint::black_box(sixteen) = [value; 16];
            }
            last.fill(value);
            len = block.get();
        }
    });
}

/// The screen for an f32 reference against short integer codes. It works in f32, even where that rounds.
#[derive(Clone, Copy)]
pub(crate) struct ScaledLine {
    /// The bounds in real units.
    line: Line,
    /// An underestimate of the bounds in steps.
    steps: u64,
    limits: Option<[u64; 2]>,
    /// Where a product may be rounded, |a| + |a − e| times this is added to the difference. It is eight
    /// roundings: one of `a`, two of a clamped `e` (in the difference and in the bound), and three of the sum.
    slack: Option<u64>,
}

impl ScaledLine {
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
            slack: (!is_exact).then_some(Format::F32.power_of_two(-21)),
        })
    }

    #[inline(always)]
    fn passes<V: Vector>(&self, mut e: V, code: V, zero_point: V, scale: V) -> V::Mask {
        let a = (code - zero_point) * scale;
        if let Some([least, greatest]) = self.limits {
            let (low, high) = (
                (e.constant(least) - zero_point) * scale,
                (e.constant(greatest) - zero_point) * scale,
            );
            // Unlike `max` and `min`, this keeps a NaN.
            e = V::select(e.lt(low), low, V::select(high.lt(e), high, e));
        }
        let mut difference = (a - e).abs();
        if let Some(slack) = self.slack {
            difference = (a.abs() + difference).mul_add(e.constant(slack), difference);
        }
        let holds = difference.lt(scale * e.constant(self.steps)).or_else(
            #[inline(always)]
            || self.line.surely_holds(difference, e.abs()),
        );
        // Under such a scale nothing underflows. A negative one is rare, and would turn the limits round.
        holds & scale.int_gt(e.constant(Format::F32.power_of_two(-100)))
    }

    /// How many leading pairs surely pass, in whole groups. Where the `scales` or the `zero_points`
    /// end, their last group serves for all that follow; without zero points, they are zero.
    #[inline(never)]
    pub fn screen<A: Load<f32>>(
        &self,
        cpu: Cpu,
        [expected, actual]: [&[u8]; 2],
        factors: [&[Group<f32>]; 2],
    ) -> usize {
        dispatch!(cpu, |isa| self.screen_on::<_, A>(
            isa,
            Code::split(expected),
            Code::split(actual),
            factors
        ))
    }

    #[inline(always)]
    fn screen_on<S: Isa, A: Load<f32>>(
        self,
        isa: S,
        expected: &[[u8; 4]],
        actual: &[A::Code],
        [scales, zero_points]: [&[Group<f32>]; 2],
    ) -> usize {
        const ZEROS: &Group<f32> = &[[0; 4]; GROUP];
        leading(
            expected,
            actual,
            #[inline(always)]
            |group, expected, actual| {
                prefetch(isa, Code::flatten(expected));
                let scales = scales.get(group).or(scales.last()).unwrap_or(ZEROS);
                let zero_points = zero_points
                    .get(group)
                    .or(zero_points.last())
                    .unwrap_or(ZEROS);
                let pairs = S::F32::arrays(expected).iter().zip(S::F32::arrays(actual));
                let factors = S::F32::arrays(zero_points)
                    .iter()
                    .zip(S::F32::arrays(scales));
                let mut all = S::F32::mask_from_bits(isa, !0);
                for ((e, code), (zero_point, scale)) in pairs.zip(factors) {
                    let (zero_point, scale) =
                        (Vector::load(isa, zero_point), Vector::load(isa, scale));
                    all = all
                        & self.passes(S::F32::load(isa, e), A::load(isa, code), zero_point, scale);
                }
                all.all()
            },
        )
    }
}
