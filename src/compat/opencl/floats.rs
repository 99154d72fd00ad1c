//! `are_equal` for floats: the scalar rule, and a screen that passes nothing that it fails.

use super::Delta;
use super::ulps::error_in;
use crate::compat::preset::{Block, Checked, SideReader};
use crate::compat::preset::{Preset, Values};
use crate::data::PairSet;
use crate::error::{Error, Fault};
use crate::format::{Encoded, Format};
use crate::kernel::pairs::{Group, LanePairs, VectorOf};
use crate::simd::{Isa, Lane, Mask, Vector, dispatch};
use core::iter::zip;

/// The arrays' lanes are those of their actual type.
pub(super) fn check(arrays: &Checked, delta: &Delta, ulp: Option<f32>) -> Result<(), Error> {
    fn in_lanes<L: Lane>(arrays: &Checked, delta: &Delta, ulp: Option<f32>) -> Result<(), Error> {
        let screen = Screen::new::<L>(delta.factor, ulp);
        arrays.walk(&mut Rule::<L> {
            delta,
            ulp,
            screen,
            deltas: SideReader::new(),
        })
    }

    if let Some(each) = &delta.each {
        Error::require_len("deltas", arrays.len(), each.source.len)?;
        if let (Some(shape), Some(own)) = (arrays.shape(), each.source.shape) {
            shape.require_same_shape(own)?;
        }
    }
    match arrays.formats().actual.bits {
        32 => in_lanes::<f32>(arrays, delta, ulp),
        _ => in_lanes::<f64>(arrays, delta, ulp),
    }
}

struct Rule<'a, L: Lane> {
    delta: &'a Delta<'a>,
    ulp: Option<f32>,
    screen: Screen,
    deltas: SideReader<L>,
}

impl<L: Lane> Preset<L> for Rule<'_, L> {
    fn screen(&mut self, block: &Block<L>) -> Result<PairSet, Fault> {
        let (screen, lanes) = (self.screen, block.lanes);
        let scaled = match &self.delta.each {
            None => lanes.expected,
            Some(each) => {
                self.deltas
                    .beside(block.cpu, &each.source, each.widen[L::INDEX], &block.range)?
            }
        };
        Ok(dispatch!(block.cpu, |isa| screen.left(isa, lanes, scaled)))
    }

    fn judge(&mut self, pair: &Values) -> Result<(), Error> {
        let in_actual_type = |value: f64| L::FORMAT.widen_to_f64(L::nearest(value));
        let least_normal = f64::from_bits(Format::F64.power_of_two(L::FORMAT.least_normal()));
        let is_subnormal = |value: f64| value != 0.0 && value.abs() < least_normal;
        let (x, y) = (in_actual_type(pair.expected), pair.actual);
        if is_subnormal(x) || is_subnormal(y) || x == y {
            return Ok(());
        }
        if x.is_nan() || y.is_nan() {
            return pair.require(x.is_nan() && y.is_nan());
        }
        let (delta, format) = match &self.delta.each {
            None => (self.delta.factor * pair.expected, &Format::F64),
            Some(each) => (
                each.source
                    .format
                    .widen_to_f64(each.source.code(pair.index())?),
                each.source.format,
            ),
        };
        let epsilon = if format.bits == 32 {
            f32::EPSILON.into()
        } else {
            f64::EPSILON
        };
        // Rounding a difference of f32 values to f64 first does not change its rounding to f32.
        let too_far = in_actual_type(x - y).abs() > delta.abs().max(epsilon);
        // The suite passes the two in the wrong order, and uses the f32 routine for every type.
        let ulps = || error_in(&Format::F32, y, (pair.expected as f32).into()).abs();
        pair.require(!too_far && !self.ulp.is_some_and(|bound| ulps() > bound))
    }
}

/// The screen's constants, as the bits of lane values.
#[derive(Clone, Copy)]
struct Screen {
    factor: u64,
    /// The ULP bound as a fraction of the result's binade, if there is one.
    rate: Option<u64>,
}

impl Screen {
    /// Results of these sizes have a ULP whose multiples are normal f32 values, and no neighbour
    /// that overflows f32.
    const LEAST: i32 = -100;
    const LIMIT: i32 = 126;

    fn new<L: Lane>(factor: f64, ulp: Option<f32>) -> Self {
        // The margin covers rounding the factor and the scaled value to f32 (2^-24 each), as long as
        // both are normal. A subnormal expected value passes anyway, and a subnormal δ is below its floor.
        let factor = match factor.abs() {
            1e-30..1e30 => factor.abs() * (1.0 - 1e-6),
            _ => 0.0,
        };
        // Within 2^20 ULPs the subtraction is exact, and halves keep the bound's product exact.
        // For f64 results, rounding the expected value to f32 can add one of their ULPs.
        let rate = ulp.filter(|bound| !bound.is_nan()).map(|bound| {
            let ulps = libm::floor(2.0 * f64::from(bound).min(1_048_576.0)) / 2.0;
            let slack = if L::FORMAT.bits == 64 { 1.0 } else { 0.0 };
            L::nearest((ulps - slack) * f64::from(f32::EPSILON))
        });
        Self {
            factor: L::nearest(factor),
            rate,
        }
    }

    /// The pairs that it does not pass. δ is the factor times `scaled`.
    #[inline(always)]
    fn left<S: Isa, L: Lane>(self, isa: S, lanes: LanePairs<L>, scaled: &[Group<L>]) -> PairSet {
        let mut left = PairSet::EMPTY;
        for (word, (pairs, scaled)) in zip(&mut left.0, zip(lanes.groups(isa), scaled)) {
            pairs.prefetch();
            let (scaled, mut passed) = (VectorOf::<L, S>::arrays(scaled), 0);
            pairs.each(
                #[inline(always)]
                |offset, x, y| {
                    if let Some(scaled) = scaled.get(offset / VectorOf::<L, S>::LANES) {
                        passed |= self.passes(x, y, Vector::load(isa, scaled)).bits() << offset;
                    }
                },
            );
            *word = !passed;
        }
        left
    }

    #[inline(always)]
    fn passes<V: Vector>(self, x: V, y: V, scaled: V) -> V::Mask {
        let (d, size) = ((x - y).abs(), y.abs());
        // Strictly below a rounded bound is within the true one.
        let within_delta = d.lt(scaled.abs() * x.constant(self.factor));
        let Some(rate) = self.rate else {
            return within_delta | x.eq(y);
        };
        // One step down puts a power of two in the binade below, which has the smaller ULP.
        let binade = size.int_sub(x.constant(1)) & x.constant(V::Lane::INFINITY);
        let in_range = x
            .constant(const { V::Lane::FORMAT.power_of_two(Self::LEAST) })
            .lt(size)
            & size.lt(x.constant(const { V::Lane::FORMAT.power_of_two(Self::LIMIT) }));
        (within_delta & in_range & d.le(binade * x.constant(rate))) | x.eq(y)
    }
}
