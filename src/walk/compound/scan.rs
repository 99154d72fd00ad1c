//! Finding the failures among compound pairs.

use super::{Job, Pacer, Stager, Unfinished, next_block, sort_block};
use crate::kernel::compound::sort::Bounds;
use crate::outcome::Fault;
use crate::simd::{Cpu, Lane, PairSet};
use crate::walk::scan::Sink;
use core::ops::Range;

#[inline(never)]
pub(crate) fn scan<L: Lane, S: Stager<L>>(
    job: &Job,
    mut range: Range<usize>,
    sink: Sink,
) -> Result<(), Fault> {
    let state = &mut (None, Pacer::new());
    while let Some(unfinished) = &match job.executor.cpu() {
        Some(cpu) => sort_blocks::<L, S>(job, cpu, state, &mut range, None)?,
        None => Unfinished::of_next(job, &mut range)?,
    } {
        let (start, mut failed) = (unfinished.block.start, unfinished.failures(job)?);
        if job.data.excuse.is_some() {
            failed =
                failed.filter(|offset| Ok(!job.excuses_entry(&job.entry_at(start + offset)?)))?;
        }
        if !failed.is_empty() && sink(start, &failed).is_break() {
            break;
        }
    }
    Ok(())
}

/// Those `pairs` of a `block` that fail.
#[inline(never)]
pub(super) fn failing<L: Lane, S: Stager<L>>(
    job: &Job,
    block: &Range<usize>,
    pairs: PairSet,
) -> Result<PairSet, Fault> {
    let unfinished = match job.executor.cpu() {
        Some(cpu) => sort_blocks::<L, S>(
            job,
            cpu,
            &mut (None, Pacer::new()),
            &mut block.clone(),
            Some(&pairs),
        )?,
        None => Some(Unfinished {
            block: block.clone(),
            failed: PairSet::EMPTY,
            deferred: pairs,
        }),
    };
    unfinished.map_or(Ok(PairSet::EMPTY), |unfinished| unfinished.failures(job))
}

/// Moves past the blocks of `rest` that pass, and past the first that may not. Given `only` some pairs,
/// `rest` is their block. The `bounds` are made when they are first needed, so never if a screen passes all.
#[inline(never)]
fn sort_blocks<L: Lane, S: Stager<L>>(
    job: &Job,
    cpu: Cpu,
    (bounds, pacer): &mut (Option<Bounds>, Pacer),
    rest: &mut Range<usize>,
    only: Option<&PairSet>,
) -> Result<Option<Unfinished>, Fault> {
    let mut stager = S::new();
    loop {
        let block = match only {
            Some(_) => next_block(rest),
            None => pacer
                .skip(&mut stager, (job, cpu), rest, None)
                .map(|_| pacer.next_stretch(rest))?,
        };
        let Some(block) = block else {
            return Ok(None);
        };
        let bounds =
            bounds.get_or_insert_with(|| Bounds::new::<L>(job.tolerance, job.formats().actual));
        let open = &only.map_or_else(|| job.selected(&block), |only| Ok(*only))?;
        let pairs = &stager.stage(job, cpu, &block)?;
        let sorted = sort_block::<L, false>(job, (cpu, pairs), bounds, (&block, open))?;
        if let Some(unfinished) = Unfinished::of_sorted(block, sorted) {
            return Ok(Some(unfinished));
        }
    }
}
