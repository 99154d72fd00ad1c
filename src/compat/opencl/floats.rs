//! `are_equal` for floats: the scalar rule, behind its screen.

use super::Delta;
use super::screen::Quick;
use super::ulps::error_in;
use crate::compat::preset::{Block, Job, Preset, ScalarPair, SideReader, walk};
use crate::format::Format;
use crate::outcome::{Error, Fault};
use crate::simd::{Lane, PairSet, dispatch};

/// The arrays' lanes are those of their actual type.
pub(super) fn check(arrays: &Job, delta: &Delta, ulp: Option<f32>) -> Result<(), Error> {
    if let Some(each) = &delta.each {
        Error::require_len("deltas", arrays.len(), each.source.len)?;
        if let (Some(shape), Some(own)) = (arrays.shape(), each.source.shape) {
            shape.require_same_shape(own)?;
        }
    }
    match arrays.formats().actual.bits {
        32 => walk(arrays, &mut Rule::<f32>::new(delta, ulp)),
        _ => walk(arrays, &mut Rule::<f64>::new(delta, ulp)),
    }
}

struct Rule<'a, L: Lane> {
    delta: &'a Delta<'a>,
    ulp: Option<f32>,
    quick: Quick,
    deltas: SideReader<L>,
}

impl<'a, L: Lane> Rule<'a, L> {
    #[inline(always)]
    fn new(delta: &'a Delta<'a>, ulp: Option<f32>) -> Self {
        // No error exceeds a NaN or +∞.
        let ulp = ulp.filter(|&bound| bound < f32::INFINITY);
        Self {
            delta,
            ulp,
            quick: Quick::new::<L>(delta.factor, ulp),
            deltas: SideReader::new(),
        }
    }
}

impl<L: Lane> Preset<L> for Rule<'_, L> {
    fn screen(&mut self, block: &Block<L>) -> Result<PairSet, Fault> {
        let (cpu, lanes, quick) = (block.cpu, block.lanes, self.quick);
        let mut scaled = lanes.expected;
        if let Some(each) = &self.delta.each {
            scaled = (self.deltas).beside(cpu, &each.source, each.widen[L::INDEX], &block.range)?;
        }
        Ok(dispatch!(cpu, |isa| quick.run(isa, lanes, scaled)))
    }

    fn judge(&mut self, pair: &ScalarPair) -> Result<(), Error> {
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
        let delta = match &self.delta.each {
            None => self.delta.factor * pair.expected,
            Some(each) => (each.source.format).widen_to_f64(each.source.code(pair.index())?),
        };
        // Rounding a difference of f32 values to f64 first does not change its rounding to f32.
        let too_far = in_actual_type(x - y).abs() > delta.abs().max(self.delta.epsilon());
        // The suite passes the two in the wrong order, and uses the f32 routine for every type.
        let ulps = || error_in(&Format::F32, y, (pair.expected as f32).into()).abs();
        pair.require(!too_far && !self.ulp.is_some_and(|bound| ulps() > bound))
    }
}
