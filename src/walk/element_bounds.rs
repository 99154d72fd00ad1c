//! An absolute bound for each element.

use super::{Block, BoundsFn, Buffer, Job, SideReader};
use crate::data::Source;
use crate::error::{Error, Fault};
use crate::format::Value;
use crate::kernel::classify::{Verdicts, apply_bounds};
use crate::kernel::convert::Widen;
use crate::kernel::pairs::LanePairs;
use crate::kernel::plan::Plan;
use crate::simd::{Code, Cpu, Lane};
use crate::tolerance::Flag;
use crate::tuning::BLOCK;
use core::ops::Range;

#[derive(Clone, Copy)]
pub(crate) struct ElementBounds<'a> {
    /// f32 or f64.
    source: Source<'a>,
    /// To f32 and to f64 lanes.
    widen: [Option<Widen>; 2],
    // Pointers, so that a program without bounds links neither.
    apply: BoundsFn,
    validate: fn(&ElementBounds, &Job) -> Result<(), Error>,
}

impl<'a> ElementBounds<'a> {
    pub(crate) fn new(source: Source<'a>, widen: [Option<Widen>; 2], apply: BoundsFn) -> Self {
        Self {
            source,
            widen,
            apply,
            validate,
        }
    }

    pub(super) fn validate(&self, job: &Job) -> Result<(), Error> {
        (self.validate)(self, job)
    }

    /// A bound that cannot be read is a NaN, which passes nothing.
    pub(super) fn at(&self, position: usize) -> Value {
        self.source
            .code(position)
            .map_or(Value::Nan, |code| self.source.format.decode(code))
    }

    pub(super) fn apply<L: Lane>(
        &self,
        block: &Block<L>,
        plan: &Plan,
        verdicts: &mut Verdicts,
    ) -> Result<(), Fault> {
        (self.apply)(
            self,
            block.cpu,
            plan,
            block.range.clone(),
            block.lanes.bytes(),
            verdicts,
        )
    }
}

/// The [`BoundsFn`] of a lane type.
#[inline]
pub(super) fn apply<L: Lane>(
    bounds: &ElementBounds,
    cpu: Cpu,
    plan: &Plan,
    range: Range<usize>,
    lanes: [&[u8]; 2],
    verdicts: &mut Verdicts,
) -> Result<(), Fault> {
    let (lanes, mut reader) = (LanePairs::<L>::of_bytes(lanes), SideReader::<L>::new());
    let values = reader.beside(cpu, &bounds.source, bounds.widen[L::INDEX], &range)?;
    let are_exact = bounds.source.format.bits <= L::FORMAT.bits;
    if values.len() != lanes.actual.len() {
        return Err(Fault);
    }
    apply_bounds::<L>(cpu, plan, lanes, (values, are_exact), verdicts);
    Ok(())
}

/// All the bounds are read before any pair is judged, so that an early exit cannot hide a bad one.
fn validate(bounds: &ElementBounds, job: &Job) -> Result<(), Error> {
    let source = &bounds.source;
    if let (Some(shape), Some(own)) = (job.shape, source.shape) {
        Error::require_len(
            "axes of bounds",
            shape.as_slice().len(),
            own.as_slice().len(),
        )?;
        for (&extent, &own) in shape.as_slice().iter().zip(own.as_slice()) {
            Error::require_len("bounds along an axis", extent, own)?;
        }
    }
    Error::require_len("bounds", job.len(), source.len)?;
    if job.tolerance.has(Flag::Bitwise) {
        return Err(Error::BitwiseWithBounds {
            tolerance: *job.tolerance,
        });
    }
    let mut buffer = Buffer::<[u8; 8]>::new();
    for start in (0..job.len()).step_by(BLOCK) {
        let range = start..job.len().min(start + BLOCK);
        let codes = buffer.codes(source, source.in_place(start).0, &range)?;
        let suspect = match source.format.width() {
            4 => any_beyond_infinity::<f32>(codes),
            _ => any_beyond_infinity::<f64>(codes),
        };
        for position in range
            .take_while(|_| suspect)
            .filter(|&position| job.selects(position))
        {
            match bounds.at(position) {
                Value::Finite(bound) if !bound.negative || bound.is_zero() => {}
                Value::Infinite { negative: false } => {}
                bad => {
                    return Err(Error::InvalidBound {
                        index: job.first_index + position as u64,
                        value: bad.to_f64(),
                    });
                }
            }
        }
    }
    Ok(())
}

/// As unsigned integers, NaNs and values with the sign set come after +∞.
fn any_beyond_infinity<L: Lane>(codes: &[u8]) -> bool {
    L::Code::split(codes)
        .iter()
        .fold(false, |any, code| any | (code.bits() > L::INFINITY))
}
