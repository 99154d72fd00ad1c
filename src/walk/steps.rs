//! The step distance of each pair.

use super::Job;
use super::reader::{Buffer, Stage};
use crate::data::{GROUP, Word, low_bits, set_bits};
use crate::kernel::grid::Grid;
use crate::kernel::pair_set::{NONE, either, without};
use crate::kernel::peaks::write_steps;
use crate::kernel::plan::NonFinite;
use crate::kernel::set_aside::census;
use crate::outcome::IndexedPair;
use crate::reference::{Settled, steps};
use crate::simd::{Code, Lane};

/// Up to a group of consecutive distances.
pub(crate) struct Distances<'a> {
    pub start: usize,
    /// 0 for a pair that is masked out or a non-finite one that passes, and `u64::MAX` for one that fails.
    pub steps: &'a [u64],
    /// The pairs compared, by kind.
    pub finite: Word,
    pub non_finite: Word,
}

/// Gives `sink` every pair's distance, in order.
#[inline]
pub(super) fn distances<L: Lane>(job: &Job, sink: &mut dyn FnMut(Distances)) {
    let Some(cpu) = job.cpu else {
        for start in 0..job.len() {
            let (steps, finite) = if job.selects(start) {
                distance(job, job.found(start))
            } else {
                (0, false)
            };
            let non_finite = job.selects(start) && !finite;
            sink(Distances {
                start,
                steps: &[steps],
                finite: finite.into(),
                non_finite: non_finite.into(),
            });
        }
        return;
    };
    let format = job.formats().actual;
    let (grid, rule) = (
        Grid::new::<L>(format),
        NonFinite::new::<L>(job.tolerance, format),
    );
    let (mut stage, mut buffer) = (Stage::<L>::new(), Buffer::<L::Code>::new());
    let mut next = 0;
    while next < job.len() {
        let block = stage.load(job, cpu, next..job.len());
        next = block.range.end;
        let deferred = block.beyond_lanes(cpu).unwrap_or(NONE);
        let mut counted = without(block.selected, &deferred);
        let census = census(cpu, rule, block.lanes, &mut counted);
        let finite = either(&counted, &deferred);
        let codes = buffer.groups(block.lanes.actual.len());
        write_steps(cpu, &grid, block.lanes, codes);
        for (group, codes) in codes.iter().enumerate() {
            let mut steps = codes.map(Code::bits);
            let len = block.range.len().min(GROUP);
            for bit in set_bits(!counted[group] & low_bits(len)) {
                steps[bit] = match deferred[group] >> bit & 1 {
                    1 => distance(job, block.found(group * GROUP + bit)).0,
                    _ => u64::from(census.failed[group] >> bit & 1 == 1).wrapping_neg(),
                };
            }
            let start = block.range.start + group * GROUP;
            sink(Distances {
                start,
                steps: &steps[..len],
                finite: finite[group],
                non_finite: block.selected[group] & !finite[group],
            });
        }
    }
}

/// The reference: a pair's distance, and whether it is finite.
fn distance(job: &Job, found: IndexedPair) -> (u64, bool) {
    match job.settle(found.pair) {
        Settled::Finite { e, a } => (
            steps(job.formats().actual, e, a)
                .try_into()
                .unwrap_or(u64::MAX),
            true,
        ),
        Settled::NonFinite { passes, .. } => (if passes { 0 } else { u64::MAX }, false),
    }
}
