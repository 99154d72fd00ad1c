//! `are_equal` for floats: the scalar rule, behind its screens.

use super::Delta;
use super::screens::{Exact, Quick};
use super::ulps::error_in;
use crate::compat::preset::{Arrays, Block, Checked, Preset, SideReader, Values};
use crate::compat::sieve::left_beside;
use crate::data::Source;
use crate::engine::wideners;
use crate::format::Format;
use crate::kernel::pairs::{Group, LanePairs};
use crate::outcome::{Error, Fault};
use crate::simd::{Lane, PairSet};
use crate::tuning::SPECIALISED_LOOPS;

/// The arrays' lanes are those of their actual type.
pub(super) fn check(
    arrays: &Arrays,
    checked: &Checked,
    delta: &Delta,
    ulp: Option<f32>,
) -> Result<(), Error> {
    if let Some(each) = &delta.each {
        Error::require_len("deltas", checked.len(), each.source.len)?;
        if let (Some(shape), Some(own)) = (checked.shape(), each.source.shape) {
            shape.require_same_shape(own)?;
        }
    }
    match arrays.formats().actual.bits {
        32 => checked.walk(&mut Rule::<f32>::new(arrays, delta, ulp)),
        _ => checked.walk(&mut Rule::<f64>::new(arrays, delta, ulp)),
    }
}

struct Rule<'a, L: Lane> {
    arrays: &'a Arrays<'a>,
    delta: &'a Delta<'a>,
    ulp: Option<f32>,
    quick: Quick,
    deltas: SideReader<L>,
    /// The expected values, the actual ones and the deltas, as f64 lanes.
    doubles: [SideReader<f64>; 3],
}

impl<'a, L: Lane> Rule<'a, L> {
    #[inline(always)]
    fn new(arrays: &'a Arrays<'a>, delta: &'a Delta<'a>, ulp: Option<f32>) -> Self {
        // No error exceeds a NaN or +∞.
        let ulp = ulp.filter(|&bound| bound < f32::INFINITY);
        Self {
            arrays,
            delta,
            ulp,
            quick: Quick::new::<L>(delta.factor, ulp),
            deltas: SideReader::new(),
            doubles: [SideReader::new(), SideReader::new(), SideReader::new()],
        }
    }

    /// The pairs of `open` that the exact screen does not pass.
    #[inline(never)]
    fn left_by_exact(&mut self, open: PairSet, block: &Block<L>) -> Result<PairSet, Fault> {
        fn read<'a, L: Lane>(
            reader: &'a mut SideReader<f64>,
            source: &Source<'a>,
            block: &Block<L>,
        ) -> Result<&'a [Group<f64>], Fault> {
            let widen = const { wideners(Format::F32.dtype)[f64::INDEX] };
            let widen = widen.filter(|_| source.format.bits == 32);
            reader.beside(block.cpu, source, widen, &block.range)
        }

        let [of_expected, of_actual, of_deltas] = &mut self.doubles;
        let lanes = LanePairs {
            expected: read(of_expected, self.arrays.expected(), block)?,
            actual: read(of_actual, self.arrays.actual(), block)?,
        };
        let scaled = match &self.delta.each {
            None => lanes.expected,
            Some(each) => read(of_deltas, &each.source, block)?,
        };
        let exact = Exact::new::<L>(self.delta, self.ulp);
        Ok(left_beside(open, exact, block.cpu, lanes, scaled))
    }
}

impl<L: Lane> Preset<L> for Rule<'_, L> {
    fn screen(&mut self, block: &Block<L>) -> Result<PairSet, Fault> {
        let scaled = match &self.delta.each {
            None => block.lanes.expected,
            Some(each) => {
                self.deltas
                    .beside(block.cpu, &each.source, each.widen[L::INDEX], &block.range)?
            }
        };
        let left = left_beside(*block.selected, self.quick, block.cpu, block.lanes, scaled);
        match SPECIALISED_LOOPS && !left.is_empty() {
            true => self.left_by_exact(left, block),
            false => Ok(left),
        }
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
