//! The scales and zero points of an array of codes.

use super::{Blocks, Source};
use crate::format::{F64Bits, Format, Value};
use crate::outcome::Fault;

/// A number for each block.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Factors<'a> {
    /// The code that they all have.
    Same(&'static Format, u64),
    Each(Source<'a>),
}

impl Factors<'_> {
    pub fn format(&self) -> &'static Format {
        match self {
            Self::Same(format, _) => format,
            Self::Each(source) => source.format,
        }
    }

    pub fn code(&self, block: usize) -> Result<u64, Fault> {
        match self {
            Self::Same(_, code) => Ok(*code),
            Self::Each(source) => source.code(block),
        }
    }

    pub fn value(&self, block: usize) -> Result<Value, Fault> {
        Ok(self.format().decode(self.code(block)?))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Scales<'a> {
    pub blocks: Blocks,
    /// Of a type whose every value is an f32.
    pub scales: Factors<'a>,
    /// Of the codes' type.
    pub zero_points: Option<Factors<'a>>,
    /// The bits of an f32 that multiplies every scale.
    pub tensor_scale: Option<u32>,
}

impl Scales<'_> {
    /// The code of the zero point of the element at `index`, and the f64 bits of its whole scale.
    pub fn at(&self, index: usize) -> Result<[u64; 2], Fault> {
        let block = self.blocks.run_from(index).first;
        let further = self.tensor_scale.unwrap_or(1f32.to_bits());
        let further = Format::F32.decode(further.into());
        let scale = match (self.scales.value(block)?, further) {
            // The product of two f32 values is exact in f64.
            (Value::Finite(own), Value::Finite(further)) => {
                F64Bits::from(own.times(further)).bits()
            }
            (own, _) if self.tensor_scale.is_none() => own.to_f64().to_bits(),
            _ => f64::NAN.to_bits(),
        };
        let zero_point = self.zero_points.map_or(Ok(0), |each| each.code(block))?;
        Ok([zero_point, scale])
    }

    /// The one scale of all the codes, if they have nothing else.
    pub fn only(&self) -> Option<f64> {
        let is_plain = self.zero_points.is_none() && self.tensor_scale.is_none();
        let is_one = is_plain && matches!(self.scales, Factors::Same(..));
        Some(self.scales.value(0).ok().filter(|_| is_one)?.to_f64())
    }

    /// The most bits by which a scale lengthens a code. A power of two adds none.
    pub fn added_bits(&self) -> u32 {
        let own = self.scales.format().precision;
        (if own == 1 { 0 } else { own }) + self.tensor_scale.map_or(0, |_| Format::F32.precision)
    }
}
