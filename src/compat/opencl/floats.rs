//! `are_equal` for floats: the scalar rule, behind its screen.

use super::delta::{Delta, value};
use super::screen::Quick;
use super::ulps::error_in;
use crate::compat::preset::{Block, Job, Preset, ScalarPair, SideReader, walk};
use crate::data::Source;
use crate::format::Format;
use crate::outcome::{Error, Fault};
use crate::simd::{Lane, PairSet, dispatch, with_default_floats};

/// The lanes of OpenCL's longest vector.
const FEW: usize = 16;

/// Whether these are short slices whose pairs all pass. The suite checks one result at a time, and setting
/// up a walk would take many times as long. Failures and refusals are left to [`check`].
#[inline]
pub(super) fn few_pass([expected, actual]: [&Source; 2], delta: &Delta, ulp: Option<f32>) -> bool {
    let fits = |side: &Source| !side.is_view() && side.len == actual.len;
    let pair_passes = |index| -> Result<bool, Fault> {
        let (e, a) = (value(expected, index)?, value(actual, index)?);
        Ok(match actual.format.bits {
            32 => passes::<f32>(e, a, delta.at(index, e)?, ulp),
            _ => passes::<f64>(e, a, delta.at(index, e)?, ulp),
        })
    };
    actual.len <= FEW
        && fits(expected)
        && fits(actual)
        && delta.each.as_ref().is_none_or(|each| fits(&each.source))
        && with_default_floats(|| (0..actual.len).all(|index| pair_passes(index).unwrap_or(false)))
}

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
        let delta = self.delta.at(pair.index(), pair.expected)?;
        pair.require(passes::<L>(pair.expected, pair.actual, delta, self.ulp))
    }
}

/// The suite's rule, for a result of type `L`. The caller has set the default floats.
#[inline]
fn passes<L: Lane>(expected: f64, y: f64, delta: f64, ulp: Option<f32>) -> bool {
    let in_actual_type = |value: f64| L::FORMAT.widen_to_f64(L::nearest(value));
    let least_normal = f64::from_bits(Format::F64.power_of_two(L::FORMAT.least_normal()));
    let is_subnormal = |value: f64| value != 0.0 && value.abs() < least_normal;
    let x = in_actual_type(expected);
    if is_subnormal(x) || is_subnormal(y) || x == y {
        return true;
    }
    if x.is_nan() || y.is_nan() {
        return x.is_nan() && y.is_nan();
    }
    // Rounding a difference of f32 values to f64 first does not change its rounding to f32.
    let too_far = in_actual_type(x - y).abs() > delta;
    // The suite passes the two in the wrong order, and uses the f32 routine for every type.
    let ulps = || error_in(&Format::F32, y, (expected as f32).into()).abs();
    !too_far && !ulp.is_some_and(|bound| ulps() > bound)
}
