//! Finding the failures.

use super::Job;
use super::job::filter;
use super::stage::{Block, Stage, any, either, without};
use crate::data::{GROUP, Word, window};
use crate::format::Format;
use crate::kernel::bound::Plan;
use crate::kernel::classify::{Verdicts, classify};
use crate::kernel::pairs::Words;
use crate::kernel::screen::screen_lanes;
use crate::simd::{Code, Cpu, Lane};
use crate::tolerance::Part;
use core::ops::{ControlFlow, Range};

/// Takes the index of a word's bit 0, and a word of failures that is not zero.
pub(super) type Sink<'a> = &'a mut dyn FnMut(usize, Word) -> ControlFlow<()>;

/// Gives `sink` the failures of `range` that are not excused, in order, until it breaks.
#[inline]
pub(super) fn scan<L: Lane>(job: &Job, range: Range<usize>, sink: Sink) -> ControlFlow<()> {
    let Some(cpu) = job.cpu else {
        for index in range.filter(|&index| job.selects(index)) {
            let found = job.found(index);
            if job.fails(found) && !job.excuses(found) {
                sink(index, 1)?;
            }
        }
        return ControlFlow::Continue(());
    };
    match skip_passing(job, cpu, range) {
        rest if rest.is_empty() => ControlFlow::Continue(()),
        rest => scan_blocks::<L>(job, cpu, rest, sink),
    }
}

/// What is left of `range` once the route's own screen stops. Pairs that pass need no mask.
#[inline]
fn skip_passing(job: &Job, cpu: Cpu, Range { mut start, end }: Range<usize>) -> Range<usize> {
    let Some(screen) = job
        .route
        .screen
        .filter(|_| !job.tolerance.has(Part::Saturating))
    else {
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
    let format = job.formats().actual;
    let plan = Plan::new::<L>(job.tolerance, format);
    let mut stage = Stage::<L>::new();
    while !range.is_empty() {
        let block = stage.load(job, cpu, range.clone());
        let failed = failures(job, cpu, &plan, &block, format);
        if any(&failed) {
            for (group, &failed) in failed.iter().enumerate() {
                let failed =
                    failed & !job.excused_among(failed, |bit| block.found(group * GROUP + bit));
                if failed != 0 {
                    sink(block.range.start + group * GROUP, failed)?;
                }
            }
        }
        range = skip_passing(job, cpu, block.range.end..range.end);
    }
    ControlFlow::Continue(())
}

#[inline]
fn failures<L: Lane>(job: &Job, cpu: Cpu, plan: &Plan, block: &Block<L>, format: &Format) -> Words {
    if job.tolerance.has(Part::Bitwise) {
        return block.differing();
    }
    let beyond = block.beyond_lanes(cpu);
    let mut open = without(&block.selected, &beyond);
    let lanes = block.lanes;
    let passed = screen_lanes::<L>(
        cpu,
        job.tolerance,
        format,
        Code::flatten(lanes.expected.as_flattened()),
        Code::flatten(lanes.actual.as_flattened()),
    );
    open.iter_mut()
        .take(passed / GROUP)
        .for_each(|word| *word = 0);
    decide(job, cpu, plan, block, &open, &beyond)
}

/// Which of the `open` and the `deferred` pairs fail, before any excuse. The kernels see only the former.
#[inline]
pub(super) fn decide<L: Lane>(
    job: &Job,
    cpu: Cpu,
    plan: &Plan,
    block: &Block<L>,
    open: &Words,
    deferred: &Words,
) -> Words {
    let mut verdicts = if any(open) {
        classify(cpu, plan, block.lanes, open)
    } else {
        Verdicts::default()
    };
    if let Some(bounds) = &job.data.bounds
        && any(&either(&verdicts.failed, &verdicts.unsure))
    {
        bounds.apply(cpu, plan, block.range.clone(), block.lanes, &mut verdicts);
    }
    let unsure = either(&verdicts.unsure, deferred);
    if any(&unsure) {
        for (group, (failed, &unsure)) in verdicts.failed.iter_mut().zip(&unsure).enumerate() {
            *failed |= filter(unsure, |bit| job.fails(block.found(group * GROUP + bit)));
        }
    }
    verdicts.failed
}
