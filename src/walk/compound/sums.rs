//! Filling in the sums behind the norms of compound pairs.

use super::{Job, Stager, next_block};
use crate::format::Format;
use crate::kernel::compound::Needs;
use crate::kernel::compound::sum::add;
use crate::outcome::Fault;
use crate::rule::reference::{SEGMENT, SUM_LANES, Sums};
use crate::simd::{Cpu, PairSet};
use crate::tuning::BLOCK;
use crate::walk::sums::rotate;
use core::ops::Range;

/// Goes a segment at a time. Unless `ALL`, only the two sums of a gate are sure to be kept up.
#[inline(never)]
pub(crate) fn sum<S: Stager<f64>, const ALL: bool>(
    job: &Job,
    mut range: Range<usize>,
    sums: &mut Sums,
) -> Result<(), Fault> {
    let tolerance = job.tolerance.for_norms();
    let job = &job.held_to(&tolerance);
    // The reference takes a turn wherever the kernel stops. Starting the kernel is costly, so the turns
    // grow while it gets nowhere.
    let mut turn = SUM_LANES;
    while !range.is_empty() {
        let left_in_segment = SEGMENT - job.index(range.start) as usize % SEGMENT;
        let mut part = range.start..range.start + range.len().min(left_in_segment);
        let ends_segment = part.len() == left_in_segment;
        range.start = part.end;
        while !part.is_empty() {
            let start = part.start;
            if let Some(cpu) = job.executor.cpu() {
                add_blocks::<S, ALL>(job, cpu, &mut part, sums)?;
            }
            turn = if part.start == start {
                (2 * turn).min(BLOCK)
            } else {
                SUM_LANES
            };
            for position in part
                .by_ref()
                .take(turn)
                .filter(|&position| job.selects(position))
            {
                add_pair(job, position, sums)?;
            }
        }
        if ends_segment {
            sums.end_segment();
        }
    }
    Ok(())
}

#[inline(never)]
fn add_pair(job: &Job, position: usize, sums: &mut Sums) -> Result<(), Fault> {
    sums.add_compound(job.index(position), &job.assess(&job.entry_at(position)?));
    Ok(())
}

/// Adds the leading pairs of `rest` that the kernel can take, and moves past them.
#[inline(never)]
fn add_blocks<S: Stager<f64>, const ALL: bool>(
    job: &Job,
    cpu: Cpu,
    rest: &mut Range<usize>,
    sums: &mut Sums,
) -> Result<(), Fault> {
    let (mut stager, needs) = (
        S::new(),
        &Needs::new::<f64>(job.tolerance, job.formats().actual),
    );
    let (first_lane, mut largest) = (job.index(rest.start) as usize % SUM_LANES, [0; 3]);
    // The kernel adds a block's first pair to lane 0, and all blocks but the last are whole turns of the lanes.
    rotate(&mut sums.partials, first_lane);
    while let Some(block) = &next_block(rest) {
        let (pairs, open) = (&stager.stage(job, cpu, block)?, job.selected(block)?);
        let stop = add::<ALL>(cpu, pairs, needs, &open, (&mut sums.partials, &mut largest));
        sums.finite += (open & PairSet::first(stop.unwrap_or(block.len()))).len();
        if let Some(stop) = stop {
            rest.start = block.start + stop;
            break;
        }
    }
    rotate(&mut sums.partials, (SUM_LANES - first_lane) % SUM_LANES);
    let [e, a, d] = largest;
    sums.raise_largest(e, a, Format::F64.point(false, d));
    Ok(())
}
