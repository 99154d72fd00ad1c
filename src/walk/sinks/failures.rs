//! Finding the failures.

use crate::outcome::{Entry, Fault};
use crate::simd::{Cpu, PairSet};
use crate::tuning::GROUP;
use crate::walk::Job;
use crate::walk::driver::{Sink, drive};
use crate::walk::exact::{Exact, OfPlain};
use crate::walk::kinds::{Kind, Staged};
use core::ops::{ControlFlow, Range};

/// Takes some failures, at least one, and the position from which their offsets count.
pub(crate) type Found<'a> = &'a mut dyn FnMut(usize, &PairSet) -> ControlFlow<()>;

struct Scanner<'a, K: Kind> {
    job: &'a Job<'a>,
    plan: Option<K::Plan>,
    failed: PairSet,
    found: Found<'a>,
}

#[inline]
pub(crate) fn scan<K: Kind>(job: &Job, range: Range<usize>, found: Found) -> Result<(), Fault> {
    let scanner = &mut Scanner {
        job,
        plan: None,
        failed: PairSet::EMPTY,
        found,
    };
    drive(job, &mut K::new(), range, GROUP, scanner)
}

impl<K: Kind> Sink<K> for Scanner<'_, K> {
    /// Pairs that pass need no mask.
    #[inline(always)]
    fn screen(&mut self, kind: &mut K, cpu: Cpu, rest: &mut Range<usize>) -> Result<(), Fault> {
        kind.screen(self.job, cpu, rest, None).map(drop)
    }

    #[inline]
    fn block(
        &mut self,
        _: usize,
        block: &mut K::Block<'_>,
        open: &mut PairSet,
    ) -> Result<PairSet, Fault> {
        let plan = K::plan_in(&mut self.plan, self.job);
        let verdicts = block.judge(plan, &open.take())?;
        self.failed = verdicts.failed;
        Ok(verdicts.unsure)
    }

    fn pair(&mut self, _: usize, offset: usize, entry: &Entry) {
        self.failed
            .insert_if(offset, K::Exact::fails(self.job, entry));
    }

    #[inline]
    fn end_block(
        &mut self,
        _: &mut K,
        block: &Range<usize>,
        _: &PairSet,
    ) -> Result<ControlFlow<()>, Fault> {
        let (job, mut failed) = (self.job, self.failed.take());
        if job.data.excuse.is_some() {
            failed =
                failed.filter(|offset| Ok(!job.excuses(&job.entry_at(block.start + offset)?)))?;
        }
        Ok(match failed.is_empty() {
            true => ControlFlow::Continue(()),
            false => (self.found)(block.start, &failed),
        })
    }
}

/// A scan of plain values in the least flash: the reference judges each pair at which the route's screen stops.
pub(crate) fn scan_without_blocks(
    job: &Job,
    mut rest: Range<usize>,
    found: Found,
) -> Result<(), Fault> {
    while !rest.is_empty() {
        if let Some(cpu) = job.cpu() {
            rest.start += job.screen_in_place(cpu, &rest);
        }
        if let Some(position) = rest.next().filter(|&position| job.selects(position)) {
            let entry = &job.pair_at(position)?.into();
            let fails = OfPlain::fails(job, entry) && !job.excuses(entry);
            if fails && found(position, &PairSet::first(1)).is_break() {
                break;
            }
        }
    }
    Ok(())
}
