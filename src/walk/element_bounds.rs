//! An absolute bound for each element.

use super::{Block, BoundsFn, Job, SideReader};
use crate::data::Source;
use crate::format::Value;
use crate::kernel::convert::Widen;
use crate::kernel::own_bounds::{drop_within, keep_suspect};
use crate::kernel::pairs::{Group, LanePairs};
use crate::kernel::plan::Plan;
use crate::outcome::{Error, Fault};
use crate::rule::Flag;
use crate::simd::{Cpu, Lane, PairSet, with_default_floats};
use crate::tuning::BLOCK;
use core::ops::Range;

#[derive(Clone, Copy)]
pub(crate) struct ElementBounds<'a> {
    /// f32 or f64.
    source: Source<'a>,
    /// To f32 and to f64 lanes, rounding toward zero.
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

    /// Gives `work` those of a block, rounded toward zero. Out of line, so that only bounds take this stack.
    #[inline(never)]
    pub(super) fn with_lanes<L: Lane>(
        &self,
        cpu: Cpu,
        range: &Range<usize>,
        work: &mut dyn FnMut(&[Group<L>]),
    ) -> Result<(), Fault> {
        SideReader::<L>::new()
            .beside(cpu, &self.source, self.widen[L::INDEX], range)
            .map(work)
    }

    /// Takes out of `open` the pairs that their bounds surely pass, and returns those that they possibly do.
    pub(super) fn drop_passing<L: Lane>(
        &self,
        block: &Block<L>,
        plan: &Plan,
        open: &mut PairSet,
    ) -> Result<PairSet, Fault> {
        let (range, lanes) = (block.range.clone(), block.lanes.bytes());
        (self.apply)(self, block.cpu, plan, range, lanes, open)
    }
}

pub(super) const IN_F32: BoundsFn = apply::<f32>;
pub(super) const IN_F64: BoundsFn = apply::<f64>;

fn apply<L: Lane>(
    bounds: &ElementBounds,
    cpu: Cpu,
    plan: &Plan,
    range: Range<usize>,
    lanes: [&[u8]; 2],
    open: &mut PairSet,
) -> Result<PairSet, Fault> {
    let (lanes, mut reader) = (LanePairs::<L>::of_bytes(lanes), SideReader::<L>::new());
    let values = reader.beside(cpu, &bounds.source, bounds.widen[L::INDEX], &range)?;
    if values.len() != lanes.actual.len() {
        return Err(Fault);
    }
    Ok(drop_within::<L>(cpu, plan, lanes, values, open))
}

/// All the bounds are read before any pair is judged, so that an early exit cannot hide a bad one.
fn validate(bounds: &ElementBounds, job: &Job) -> Result<(), Error> {
    let source = &bounds.source;
    if let (Some(shape), Some(own)) = (job.shape, source.shape) {
        let (shape, own) = (shape.as_slice(), own.as_slice());
        Error::require_len("axes of bounds", shape.len(), own.len())?;
        for (&extent, &own) in shape.iter().zip(own) {
            Error::require_len("bounds along an axis", extent, own)?;
        }
    }
    Error::require_len("bounds", job.len(), source.len)?;
    if job.tolerance.has(Flag::Bitwise) {
        return Err(Error::BitwiseWithBounds {
            tolerance: *job.tolerance,
        });
    }
    // A mask by value compares floats.
    with_default_floats(|| match source.format.width() {
        4 => validate_values::<f32>(bounds, job),
        _ => validate_values::<f64>(bounds, job),
    })
}

fn validate_values<L: Lane>(bounds: &ElementBounds, job: &Job) -> Result<(), Error> {
    let cpu = job.cpu().unwrap_or(Cpu::Portable);
    let reader = &mut SideReader::<L>::new();
    for start in (0..job.len()).step_by(BLOCK) {
        let range = start..job.len().min(start + BLOCK);
        let values = reader.beside(cpu, &bounds.source, None, &range)?;
        let mut suspect = job.under_mask(&range)?;
        keep_suspect::<L>(cpu, values, &mut suspect);
        for position in suspect.offsets().map(|offset| start + offset) {
            match bounds.at(position) {
                Value::Finite(bound) if bound.is_zero() => {}
                _ if !job.selects(position) => {}
                bad => {
                    return Err(Error::InvalidBound {
                        index: job.index(position),
                        value: bad.to_f64(),
                    });
                }
            }
        }
    }
    Ok(())
}
