//! A vector test that passes nothing that `are_equal` fails.

use crate::compat::preset::{Group, LanePairs, VectorOf};
use crate::format::Encoded;
use crate::simd::{Isa, Lane, Mask, PairSet, Vector};
use core::iter::zip;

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
        // both are normal. A subnormal expected value passes anyway, and a subnormal δ is below the epsilon.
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

    /// The pairs of a block that it does not pass. δ is the factor times `scaled`.
    #[inline(always)]
    pub fn run<S: Isa, L: Lane>(self, isa: S, lanes: LanePairs<L>, scaled: &[Group<L>]) -> PairSet {
        let mut left = PairSet::EMPTY;
        for (word, (pairs, scaled)) in zip(&mut left.0, zip(lanes.groups(isa), scaled)) {
            pairs.prefetch();
            let (scaled, mut passed) = (VectorOf::<L, S>::arrays(scaled), 0);
            pairs.each(
                #[inline(always)]
                |offset, x, y| {
                    if let Some(scaled) = scaled.get(offset / VectorOf::<L, S>::LANES) {
                        let are_alike = x.eq(y) | (x.is_nan() & y.is_nan());
                        let is_within = self.is_within(x, y, Vector::load(isa, scaled));
                        passed |= (are_alike | is_within).bits() << offset;
                    }
                },
            );
            *word = !passed;
        }
        left
    }

    #[inline(always)]
    fn is_within<V: Vector>(self, x: V, y: V, scaled: V) -> V::Mask {
        let (d, size) = ((x - y).abs(), y.abs());
        // Strictly below a rounded bound is within the true one.
        let within_delta = d.lt(scaled.abs() * x.constant(self.factor));
        let Some(rate) = self.rate else {
            return within_delta;
        };
        // One step down puts a power of two in the binade below, which has the smaller ULP.
        let binade = size.int_sub(x.constant(1)) & x.constant(V::Lane::INFINITY);
        let least = x.constant(const { V::Lane::FORMAT.power_of_two(Self::LEAST) });
        let limit = x.constant(const { V::Lane::FORMAT.power_of_two(Self::LIMIT) });
        within_delta & least.lt(size) & size.lt(limit) & d.le(binade * x.constant(rate))
    }
}
