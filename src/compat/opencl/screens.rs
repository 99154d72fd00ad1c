//! Two vector tests that pass nothing that `are_equal` fails: a quick one, and the whole rule.

use super::Delta;
use crate::compat::sieve::TestBeside;
use crate::format::Format;
use crate::kernel::grid::Grid;
use crate::kernel::pairs::{MaskOf, VectorOf};
use crate::simd::{Isa, Lane, Vector};

/// Passes ordinary pairs that are well within their bounds. Its constants are the bits of lane values.
#[derive(Clone, Copy)]
pub(super) struct Quick {
    factor: u64,
    /// The ULP bound as a fraction of the result's binade, if there is one.
    rate: Option<u64>,
}

impl Quick {
    /// Results of these sizes have a ULP whose multiples are normal f32 values, and no neighbour
    /// that overflows f32.
    const LEAST: i32 = -100;
    const LIMIT: i32 = 126;

    pub fn new<L: Lane>(factor: f64, ulp: Option<f32>) -> Self {
        // The margin covers rounding the factor and the scaled value to f32 (2^-24 each), as long as
        // both are normal. A subnormal expected value passes anyway, and a subnormal δ is below its floor.
        let factor = match factor.abs() {
            1e-30..1e30 => factor.abs() * (1.0 - 1e-6),
            _ => 0.0,
        };
        // Within 2^20 ULPs the subtraction is exact, and halves keep the bound's product exact.
        // For f64 results, rounding the expected value to f32 can add one of their ULPs.
        let rate = ulp.map(|bound| {
            let ulps = libm::floor(2.0 * f64::from(bound).min(1_048_576.0)) / 2.0;
            let slack = if L::FORMAT.bits == 64 { 1.0 } else { 0.0 };
            L::nearest((ulps - slack) * f64::from(f32::EPSILON))
        });
        Self {
            factor: L::nearest(factor),
            rate,
        }
    }
}

impl<L: Lane> TestBeside<L> for Quick {
    /// δ is the factor times `scaled`.
    #[inline(always)]
    fn passes<S: Isa>(
        self,
        x: VectorOf<L, S>,
        y: VectorOf<L, S>,
        scaled: VectorOf<L, S>,
    ) -> MaskOf<L, S> {
        let (d, size) = ((x - y).abs(), y.abs());
        // Strictly below a rounded bound is within the true one.
        let within_delta = d.lt(scaled.abs() * x.constant(self.factor));
        let Some(rate) = self.rate else {
            return within_delta | x.eq(y);
        };
        // One step down puts a power of two in the binade below, which has the smaller ULP.
        let binade = size.int_sub(x.constant(1)) & x.constant(L::INFINITY);
        let in_range = x
            .constant(const { L::FORMAT.power_of_two(Self::LEAST) })
            .lt(size)
            & size.lt(x.constant(const { L::FORMAT.power_of_two(Self::LIMIT) }));
        (within_delta & in_range & d.le(binade * x.constant(rate))) | x.eq(y)
    }
}

/// The scalar rule's own arithmetic on f64 lanes, so that it needs no margin.
#[derive(Clone, Copy)]
pub(super) struct Exact {
    /// Whether the actual type is f32.
    is_single: bool,
    factor: f64,
    epsilon: f64,
    /// Errors below this many ULPs are within the bound, once they are rounded to f32.
    ulps: Option<f64>,
}

impl Exact {
    pub fn new<L: Lane>(delta: &Delta, ulp: Option<f32>) -> Self {
        // The cap keeps the bound's neighbour finite.
        let capped = ulp.map(|bound| bound.min(f32::MAX.next_down()));
        Self {
            is_single: L::FORMAT.bits == 32,
            factor: delta.factor,
            epsilon: delta.epsilon(),
            ulps: capped.map(|bound| f64::midpoint(bound.into(), bound.next_up().into())),
        }
    }
}

impl TestBeside<f64> for Exact {
    #[inline(always)]
    fn passes<S: Isa>(self, e: S::F64, y: S::F64, scaled: S::F64) -> MaskOf<f64, S> {
        let (size, sign) = (as_f32(e.abs()), e & e.constant(f64::SIGN));
        let narrowed = size | sign;
        let (x, d, least_normal) = match self.is_single {
            true => (
                narrowed,
                as_f32((narrowed - y).abs()),
                f32::MIN_POSITIVE.into(),
            ),
            false => (e, (e - y).abs(), f64::MIN_POSITIVE),
        };
        // The difference from a NaN is within neither, and a δ of NaN leaves the epsilon.
        let mut within =
            d.le((scaled * float(e, self.factor)).abs()) | d.le(float(e, self.epsilon));
        if let Some(limit) = self.ulps {
            // `Ulp_Error` takes an infinity as 2^128.
            let clamped = size.min(e.constant(Format::F64.power_of_two(128))) | sign;
            let ulps = Grid::new::<f64>(&Format::F32).in_ulps((clamped - y).abs(), y);
            within = within & ulps.lt(float(e, limit));
        }
        within
            | x.eq(y)
            | (x.is_nan() & y.is_nan())
            | is_subnormal(x, least_normal)
            | is_subnormal(y, least_normal)
    }
}

#[inline(always)]
fn float<V: Vector<Lane = f64>>(like: V, value: f64) -> V {
    like.constant(value.to_bits())
}

#[inline(always)]
fn is_subnormal<V: Vector<Lane = f64>>(value: V, least_normal: f64) -> V::Mask {
    value.abs().lt(float(value, least_normal)) & !value.is_zero()
}

/// A size, rounded as `as f32` does.
#[inline(always)]
fn as_f32<V: Vector<Lane = f64>>(size: V) -> V {
    /// Half a step above the largest f32.
    const OVERFLOW: f64 = f32::MAX as f64 + (1u128 << 103) as f64;
    let infinity = float(size, f64::INFINITY);
    let binade = (size & infinity).max(float(size, f32::MIN_POSITIVE.into()));
    // An f64 has 29 more bits, so the sum has the f32's step as its own, and adding rounds to it.
    let shifter = binade * size.constant(Format::F64.power_of_two(29));
    let rounded = (size + shifter) - shifter;
    V::select(size.lt(float(size, OVERFLOW)), rounded, size + infinity)
}
