//! The step distance of each compound pair.

use super::{Job, Stager, next_block, sort_block};
use crate::data::window;
use crate::kernel::compound::sort::Bounds;
use crate::kernel::compound::write;
use crate::outcome::{Fault, Metric};
use crate::rule::reference::Assessed;
use crate::simd::{Code, Lane, set_bits};
use crate::tuning::GROUP;
use crate::walk::{Buffer, Distances};

#[inline(never)]
pub(crate) fn distances<L: Lane, S: Stager<L>>(
    job: &Job,
    sink: &mut dyn FnMut(Distances),
) -> Result<(), Fault> {
    let mut stager = S::new();
    let (mut buffer, mut rest) = (Buffer::<L::Code>::new(), 0..job.len());
    // Under any number of steps, sorting passes each pair that the kernel can count, and defers the rest.
    let bounds = &Bounds::new::<L>(&job.tolerance.or_ulps(u64::MAX), job.formats().actual);
    while let Some(block) = &next_block(&mut rest) {
        let (open, counts) = (
            job.selected(block)?,
            buffer.groups(block.len().div_ceil(GROUP)),
        );
        let mut deferred = open;
        if let Some(cpu) = job.executor.cpu() {
            let pairs = &stager.stage(job, cpu, block)?;
            deferred = sort_block::<L, false>(job, (cpu, pairs), bounds, (block, &open))?.deferred;
            write(cpu, pairs, &bounds.needs, Metric::Steps, counts);
        }
        for (group, (counts, (open, deferred))) in counts
            .iter()
            .zip(open.0.into_iter().zip(deferred.0))
            .enumerate()
        {
            let (start, mut steps, mut non_finite) =
                (block.start + group * GROUP, counts.map(Code::bits), 0);
            for bit in set_bits(!open) {
                steps[bit % GROUP] = 0;
            }
            for bit in set_bits(deferred) {
                steps[bit % GROUP] = match job.assess(&job.entry_at(start + bit)?) {
                    Assessed::Finite(gap) => gap.steps(),
                    Assessed::NonFinite { passes, .. } => {
                        non_finite |= 1 << bit;
                        if passes { 0 } else { u64::MAX }
                    }
                };
            }
            sink(Distances {
                start,
                steps: window(&steps, 0, GROUP.min(block.end - start))?,
                finite: open & !non_finite,
                non_finite,
            });
        }
    }
    Ok(())
}
