//! An absolute bound for each element.

use super::Job;
use super::job::common_shape;
use super::reader::Buffer;
use crate::data::{GROUP, Source};
use crate::error::Error;
use crate::format::{Format, Value};
use crate::kernel::classify::{Verdicts, apply_bounds};
use crate::kernel::convert::Widen;
use crate::kernel::pair_set::BLOCK;
use crate::kernel::pairs::LanePairs;
use crate::kernel::plan::Plan;
use crate::simd::{Code, Cpu, Lane};
use crate::tolerance::Flag;
use core::ops::Range;

/// Applies the bounds of a range to its verdicts, given its lanes as bytes.
pub(crate) type Apply = fn(&Bounds, Cpu, &Plan, Range<usize>, [&[u8]; 2], &mut Verdicts);

#[derive(Clone, Copy)]
pub(crate) struct Bounds<'a> {
    source: Source<'a>,
    /// f32 or f64.
    format: &'static Format,
    widen: Option<Widen>,
    // Pointers, so that a program without bounds links neither.
    apply: Apply,
    validate: fn(&Bounds, &Job) -> Result<(), Error>,
}

impl<'a> Bounds<'a> {
    pub(crate) fn new(
        source: Source<'a>,
        format: &'static Format,
        widen: Option<Widen>,
        apply: Apply,
    ) -> Self {
        Self {
            source,
            format,
            widen,
            apply,
            validate,
        }
    }

    pub(super) fn validate(&self, job: &Job) -> Result<(), Error> {
        (self.validate)(self, job)
    }

    pub(super) fn at(&self, index: usize) -> Value {
        self.format.decode(self.source.code(index))
    }

    pub(super) fn apply<L: Lane>(
        &self,
        cpu: Cpu,
        plan: &Plan,
        range: Range<usize>,
        lanes: LanePairs<L>,
        verdicts: &mut Verdicts,
    ) {
        (self.apply)(self, cpu, plan, range, lanes.bytes(), verdicts);
    }
}

/// The [`Apply`] of a lane type.
#[inline]
pub(super) fn apply<L: Lane>(
    bounds: &Bounds,
    cpu: Cpu,
    plan: &Plan,
    range: Range<usize>,
    lanes: [&[u8]; 2],
    verdicts: &mut Verdicts,
) {
    let [expected, actual] = lanes.map(|bytes| L::Code::split(bytes).as_chunks().0);
    let (mut codes, mut widened) = (Buffer::<[u8; 8]>::new(), Buffer::<L::Code>::new());
    let values = widened.lanes(
        cpu,
        codes.codes(
            &bounds.source,
            bounds.source.in_place(range.start).0,
            &range,
        ),
        bounds.widen,
        range.len().div_ceil(GROUP),
    );
    apply_bounds::<L>(
        cpu,
        plan,
        LanePairs { expected, actual },
        (values, bounds.format.bits <= L::FORMAT.bits),
        verdicts,
    );
}

/// All the bounds are read before any pair is judged, so that an early exit cannot hide a bad one.
fn validate(bounds: &Bounds, job: &Job) -> Result<(), Error> {
    match common_shape(job.shape, bounds.source.shape()) {
        Err(Error::RankMismatch { expected, actual }) => {
            Error::require_len("axes of bounds", expected, actual)
        }
        Err(Error::ShapeMismatch {
            expected, actual, ..
        }) => Error::require_len("bounds along an axis", expected, actual),
        other => other.map(|_| ()),
    }?;
    Error::require_len("bounds", job.len(), bounds.source.len)?;
    if job.tolerance.has(Flag::Bitwise) {
        return Err(Error::BitwiseWithBounds {
            tolerance: *job.tolerance,
        });
    }
    let mut buffer = Buffer::<[u8; 8]>::new();
    let mut start = 0;
    while start < job.len() {
        let range = start..job.len().min(start + BLOCK);
        start = range.end;
        let codes = buffer.codes(
            &bounds.source,
            bounds.source.in_place(range.start).0,
            &range,
        );
        let suspect = match bounds.source.width {
            4 => any_beyond_infinity::<f32>(codes),
            _ => any_beyond_infinity::<f64>(codes),
        };
        for index in range
            .take_while(|_| suspect)
            .filter(|&index| job.selects(index))
        {
            match bounds.at(index) {
                Value::Finite(bound) if !bound.negative || bound.is_zero() => {}
                Value::Infinite { negative: false } => {}
                bad => {
                    return Err(Error::InvalidBound {
                        index: job.origin + index as u64,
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
