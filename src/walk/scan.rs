//! Finding the failures.

use super::{Job, Reader};
use crate::kernel::plan::Plan;
use crate::kernel::screen::screen_lanes;
use crate::outcome::Fault;
use crate::simd::{Cpu, Executor, Lane, PairSet};
use crate::tuning::{GROUP, UNSCREENED_BLOCKS};
use core::ops::{ControlFlow, Range};

/// Takes some failures, at least one, and the position from which their offsets count.
pub(super) type Sink<'a> = &'a mut dyn FnMut(usize, &PairSet) -> ControlFlow<()>;

#[inline]
pub(super) fn scan<L: Lane>(job: &Job, mut range: Range<usize>, sink: Sink) -> Result<(), Fault> {
    let Executor::Kernels(cpu) = job.executor else {
        return scan_without_blocks(job, range, sink);
    };
    skip_passing(job, cpu, &mut range);
    if range.is_empty() {
        Ok(())
    } else {
        scan_blocks::<L>(job, cpu, range, sink)
    }
}

/// A scan in the least code: the reference judges each pair at which the route's screen, if it runs, stops.
pub(crate) fn scan_without_blocks(
    job: &Job,
    mut range: Range<usize>,
    sink: Sink,
) -> Result<(), Fault> {
    let mut alone = PairSet::EMPTY;
    alone.0[0] = 1;
    while !range.is_empty() {
        if let Executor::Kernels(cpu) = job.executor {
            skip_passing(job, cpu, &mut range);
        }
        if let Some(position) = range.next().filter(|&position| job.selects(position)) {
            let pair = &job.pair_at(position)?;
            if job.fails(pair) && !job.excuses(pair) && sink(position, &alone).is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Moves the start of `range` past all that the route's own screen passes. Pairs that pass need no mask.
#[inline]
fn skip_passing(job: &Job, cpu: Cpu, range: &mut Range<usize>) {
    let Some(screen) = job.route.screen else {
        return;
    };
    while let Some([expected, actual]) = job.in_place(range.start, range.len()) {
        let passed = screen(cpu, job.tolerance, expected, actual);
        range.start += passed;
        if passed * job.formats().actual.width() < actual.len() {
            break;
        }
    }
}

/// Decides one block after another, and lets the screens run ahead between them. A screen that has
/// just got nowhere is likely to do so again, so then a few blocks go without.
///
/// Out of line, so that arrays that the screen passes whole do not pay for its stack frame.
#[inline(never)]
fn scan_blocks<L: Lane>(job: &Job, cpu: Cpu, range: Range<usize>, sink: Sink) -> Result<(), Fault> {
    let format = job.formats().actual;
    let plan = Plan::new::<L>(job.tolerance, format);
    let mut reader = Reader::<L>::new(job, cpu, range);
    let mut unscreened = 0;
    while let Some(block) = reader.next_block()? {
        let [expected, actual] = block.lanes.bytes();
        let screened = match unscreened {
            0 => screen_lanes::<L>(cpu, job.tolerance, format, expected, actual) / GROUP,
            _ => 0,
        };
        let mut failed = *block.selected;
        if block.keep_failing(&plan, &mut failed, screened)? {
            if let Some(excused) = block.excused(&failed)? {
                failed = failed - excused;
            }
            if !failed.is_empty() && sink(block.range.start, &failed).is_break() {
                break;
            }
        }
        let block_end = block.range.end;
        if unscreened > 0 {
            unscreened -= 1;
        } else {
            skip_passing(job, cpu, &mut reader.rest);
            if screened == 0 && reader.rest.start == block_end {
                unscreened = UNSCREENED_BLOCKS;
            }
        }
    }
    Ok(())
}
