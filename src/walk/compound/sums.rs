//! Filling in the sums behind the norms of compound pairs.

use super::{Job, Stager};
use crate::data::PairSet;
use crate::error::Fault;
use crate::format::Format;
use crate::kernel::compound::sum::add;
use crate::kernel::compound::{Measurable, Needs};
use crate::reference::{Assessed, SEGMENT, SUM_LANES, Sums};
use crate::simd::Cpu;
use crate::tuning::BLOCK;
use crate::walk::sums::rotate;
use core::ops::Range;

/// Unless `ALL`, only the two sums of a gate are sure to be kept up.
#[inline(never)]
pub(crate) fn sum<S: Stager<f64>, const ALL: bool>(
    job: &Job,
    mut range: Range<usize>,
    sums: &mut Sums,
) -> Result<(), Fault> {
    let (mut stager, needs) = (
        S::new(),
        Needs::new::<f64>(job.tolerance, job.formats().actual),
    );
    while !range.is_empty() {
        let left_in_segment = SEGMENT - job.index(range.start) as usize % SEGMENT;
        let block = &(range.start..range.start + range.len().min(BLOCK).min(left_in_segment));
        range.start = block.end;
        let open = job.selected(block)?;
        let left = match job.staged(&mut stager, block)? {
            Some(staged) => add_by_kernel::<ALL>(job, staged, &needs, (block, &open), sums)?,
            None => open,
        };
        for position in left.offsets().map(|offset| block.start + offset) {
            sums.add_compound(job.index(position), &job.assess(&job.entry_at(position)?));
        }
        if block.len() == left_in_segment {
            sums.end_segment();
        }
    }
    Ok(())
}

/// Returns the pairs that are left to the reference. Each lane must get its terms in order, so if
/// one of those is finite, the kernel's work is dropped, and all are left.
#[inline(never)]
fn add_by_kernel<const ALL: bool>(
    job: &Job,
    (cpu, pairs): (Cpu, impl Measurable<f64>),
    needs: &Needs,
    (block, open): (&Range<usize>, &PairSet),
    sums: &mut Sums,
) -> Result<PairSet, Fault> {
    let (mut partials, mut largest) = (sums.partials, [0; 3]);
    let first_lane = job.index(block.start) as usize % SUM_LANES;
    rotate(&mut partials, first_lane);
    let left = add::<ALL>(cpu, pairs, needs, open, (&mut partials, &mut largest));
    for offset in left.offsets() {
        if let Assessed::Finite(_) = job.assess(&job.entry_at(block.start + offset)?) {
            return Ok(*open);
        }
    }
    rotate(&mut partials, (SUM_LANES - first_lane) % SUM_LANES);
    sums.partials = partials;
    sums.finite += (*open - left).len();
    let [e, a, d] = largest;
    sums.raise_largest(e, a, Format::F64.point(false, d));
    Ok(left)
}
