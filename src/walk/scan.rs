//! Finding the failures.

use super::Job;
use super::job::filter;
use super::reader::{Block, Stage};
use crate::data::{GROUP, Word, window};
use crate::kernel::classify::classify;
use crate::kernel::pair_set::{NONE, Words, any, either, whole_groups, without};
use crate::kernel::plan::Plan;
use crate::kernel::screen::screen_lanes;
use crate::simd::{Cpu, Lane};
use crate::tolerance::Flag;
use crate::tuning::UNSCREENED_BLOCKS;
use core::ops::{ControlFlow, Range};

/// Takes the index of a word's bit 0, and a word of failures that is not zero.
pub(super) type Sink<'a> = &'a mut dyn FnMut(usize, Word) -> ControlFlow<()>;

/// Gives `sink` the failures of `range` that are not excused, in order, until it breaks.
#[inline]
pub(super) fn scan<L: Lane>(job: &Job, range: Range<usize>, sink: Sink) -> ControlFlow<()> {
    let Some(cpu) = job.cpu else {
        return scan_unstaged(job, range, sink);
    };
    match skip_passing(job, cpu, range) {
        rest if rest.is_empty() => ControlFlow::Continue(()),
        rest => scan_blocks::<L>(job, cpu, rest, sink),
    }
}

/// A scan in the least code: the reference judges each group that the route's screen, if it runs, does not pass.
pub(crate) fn scan_unstaged(job: &Job, mut range: Range<usize>, sink: Sink) -> ControlFlow<()> {
    while !range.is_empty() {
        if let Some(cpu) = job.cpu {
            range = skip_passing(job, cpu, range);
        }
        for index in range.by_ref().take(GROUP) {
            let found = job.found(index);
            if job.selects(index) && job.fails(found) && !job.excuses(found) {
                sink(index, 1)?;
            }
        }
    }
    ControlFlow::Continue(())
}

/// What is left of `range` once the route's own screen stops. Pairs that pass need no mask.
#[inline]
fn skip_passing(job: &Job, cpu: Cpu, Range { mut start, end }: Range<usize>) -> Range<usize> {
    let Some(screen) = job.route.screen_for(job.tolerance) else {
        return start..end;
    };
    let (expected, actual) = (&job.data.expected, &job.data.actual);
    while start < end {
        let ((codes_e, row_e), (codes_a, row_a)) =
            (expected.in_place(start), actual.in_place(start));
        let len = row_e.min(row_a).min(end - start);
        let passed = screen(
            cpu,
            job.tolerance,
            window(codes_e, 0, len * expected.width),
            window(codes_a, 0, len * actual.width),
        );
        start += passed;
        if passed < len.max(1) {
            break;
        }
    }
    start..end
}

/// Out of line, so that arrays that the screen passes whole do not pay for its stack frame.
#[inline(never)]
fn scan_blocks<L: Lane>(
    job: &Job,
    cpu: Cpu,
    mut range: Range<usize>,
    sink: Sink,
) -> ControlFlow<()> {
    let plan = Plan::new::<L>(job.tolerance, job.formats().actual);
    let mut stage = Stage::<L>::new();
    let mut unscreened = 0u32;
    while !range.is_empty() {
        let block = stage.load(job, cpu, range.clone());
        let screened = if unscreened == 0 {
            screen_block(job, cpu, &block)
        } else {
            0
        };
        if let Some(failed) = &failures(job, cpu, &plan, &block, screened) {
            for (group, &failed) in failed.iter().enumerate() {
                let failed =
                    failed & !job.excused_among(failed, |bit| block.found(group * GROUP + bit));
                if failed != 0 {
                    sink(block.range.start + group * GROUP, failed)?;
                }
            }
        }
        range.start = block.range.end;
        if unscreened > 0 {
            unscreened -= 1;
        } else {
            range = skip_passing(job, cpu, range);
            if screened == 0 && range.start == block.range.end {
                unscreened = UNSCREENED_BLOCKS;
            }
        }
    }
    ControlFlow::Continue(())
}

/// How many leading groups of a block surely pass, where its lanes hold their values exactly.
#[inline]
fn screen_block<L: Lane>(job: &Job, cpu: Cpu, block: &Block<L>) -> usize {
    let [expected, actual] = block.lanes.bytes();
    screen_lanes::<L>(cpu, job.tolerance, job.formats().actual, expected, actual) / GROUP
}

/// The failures of a block whose first `screened` groups surely pass. `None` says that there are none.
#[inline]
fn failures<L: Lane>(
    job: &Job,
    cpu: Cpu,
    plan: &Plan,
    block: &Block<L>,
    screened: usize,
) -> Option<Words> {
    if job.tolerance.has(Flag::Bitwise) {
        return Some(block.differing());
    }
    let beyond = block.beyond_lanes(cpu);
    if beyond.is_none() && screened == 0 {
        return decide(job, cpu, plan, block, block.selected);
    } else if beyond.is_none() && screened == block.lanes.actual.len() {
        return None;
    }
    let beyond = beyond.unwrap_or(NONE);
    let open = without(block.selected, &either(&beyond, whole_groups(screened)));
    let mut failed = decide(job, cpu, plan, block, &open).unwrap_or(NONE);
    judge(job, block, &beyond, &mut failed);
    Some(failed)
}

/// Which of the `open` pairs fail, before any excuse. `None` says that none does.
#[inline]
pub(super) fn decide<L: Lane>(
    job: &Job,
    cpu: Cpu,
    plan: &Plan,
    block: &Block<L>,
    open: &Words,
) -> Option<Words> {
    let mut verdicts = classify(cpu, plan, block.lanes, open);
    let verdicts = verdicts.as_mut()?;
    if let Some(bounds) = &job.data.bounds {
        bounds.apply(cpu, plan, block.range.clone(), block.lanes, verdicts);
    }
    judge(job, block, &verdicts.unsure, &mut verdicts.failed);
    Some(verdicts.failed)
}

/// Adds those of `unsure` that the reference fails to `failed`.
#[inline]
fn judge<L: Lane>(job: &Job, block: &Block<L>, unsure: &Words, failed: &mut Words) {
    if any(unsure) {
        for (group, (failed, &unsure)) in failed.iter_mut().zip(unsure).enumerate() {
            *failed |= filter(unsure, |bit| job.fails(block.found(group * GROUP + bit)));
        }
    }
}
