//! Finding the failures among compound pairs.

use super::{Job, Sorter, Stager, next_block};
use crate::error::Fault;
use crate::simd::Lane;
use crate::walk::scan::Sink;
use core::ops::Range;

#[inline(never)]
pub(crate) fn scan<L: Lane, S: Stager<L>>(
    job: &Job,
    mut range: Range<usize>,
    sink: Sink,
) -> Result<(), Fault> {
    // Arrays that a screen passes whole do not pay for a sorter.
    let (mut stager, mut sorter) = (S::new(), None);
    loop {
        if let Some(cpu) = job.executor.cpu() {
            stager.skip_passing(job, cpu, &mut range)?;
        }
        let Some(block) = next_block(&mut range) else {
            return Ok(());
        };
        let sorter = sorter.get_or_insert_with(|| Sorter::<L>::new(job));
        let mut failed = sorter.failing(
            job.staged(&mut stager, &block)?,
            &block,
            &job.selected(&block)?,
        )?;
        if job.data.excuse.is_some() {
            failed = failed
                .filter(|offset| Ok(!job.excuses_entry(&job.entry_at(block.start + offset)?)))?;
        }
        if !failed.is_empty() && sink(block.start, &failed).is_break() {
            return Ok(());
        }
    }
}
