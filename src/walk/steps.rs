//! The step distance of each pair.

use super::{Buffer, Job, Reader};
use crate::data::window;
use crate::kernel::grid::Grid;
use crate::kernel::peaks::write_steps;
use crate::kernel::plan::NonFinite;
use crate::kernel::set_aside::take_non_finite;
use crate::outcome::{Fault, IndexedPair};
use crate::rule::reference::{Settled, steps};
use crate::simd::{Code, Executor, Lane, PairSet, low_bits, set_bits};
use crate::tuning::{GROUP, Word};

/// Up to a group of consecutive distances.
pub(crate) struct Distances<'a> {
    pub start: usize,
    /// 0 for a pair that is masked out or a non-finite one that passes, and `u64::MAX` for one that fails.
    pub steps: &'a [u64],
    /// The pairs compared, by kind.
    pub finite: Word,
    pub non_finite: Word,
}

#[inline]
pub(super) fn distances<L: Lane>(job: &Job, sink: &mut dyn FnMut(Distances)) -> Result<(), Fault> {
    let Executor::Kernels(cpu) = job.executor else {
        for start in 0..job.len() {
            let is_selected = job.selects(start);
            let (steps, is_finite) = if is_selected {
                distance(job, &job.pair_at(start)?)
            } else {
                (0, false)
            };
            sink(Distances {
                start,
                steps: &[steps],
                finite: is_finite.into(),
                non_finite: (is_selected && !is_finite).into(),
            });
        }
        return Ok(());
    };
    let format = job.formats().actual;
    let grid = Grid::new::<L>(format);
    let rule = NonFinite::new::<L>(job.tolerance, format);
    let mut reader = Reader::<L>::new(job, cpu, 0..job.len());
    let mut buffer = Buffer::<L::Code>::new();
    while let Some(block) = reader.next_block()? {
        // The kernel counts every lane. Its counts for all but the `counted` pairs are then replaced.
        let deferred = block.beyond_lanes(block.selected).unwrap_or(PairSet::EMPTY);
        let mut counted = *block.selected - deferred;
        let failed = take_non_finite(cpu, rule, block.lanes, &mut counted).failed;
        let finite = counted | deferred;
        let codes = buffer.groups_like(block.lanes.actual);
        write_steps(cpu, &grid, block.lanes, codes);
        let len = block.range.len().min(GROUP);
        for (group, codes) in codes.iter().enumerate() {
            let mut steps = codes.map(Code::bits);
            let has = |pairs: &PairSet, bit: usize| pairs.0[group] >> bit & 1 == 1;
            for bit in set_bits(!counted.0[group] & low_bits(len)) {
                steps[bit] = match (has(&deferred, bit), has(&failed, bit)) {
                    (true, _) => distance(job, &block.pair_at(group * GROUP + bit)?).0,
                    (false, true) => u64::MAX,
                    (false, false) => 0,
                };
            }
            sink(Distances {
                start: block.range.start + group * GROUP,
                steps: window(&steps, 0, len)?,
                finite: finite.0[group],
                non_finite: block.selected.0[group] & !finite.0[group],
            });
        }
    }
    Ok(())
}

/// The reference: a pair's distance, and whether it is finite.
fn distance(job: &Job, pair: &IndexedPair) -> (u64, bool) {
    match job.settle(pair) {
        Settled::Finite { e, a } => (
            steps(job.formats().actual, e, a)
                .try_into()
                .unwrap_or(u64::MAX),
            true,
        ),
        Settled::NonFinite { passes, .. } => (if passes { 0 } else { u64::MAX }, false),
    }
}
