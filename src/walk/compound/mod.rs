//! The walks of scaled and complex values. Each kind has a [`Stager`], and shares all else.

mod complex;
mod report;
mod scaled;
mod scan;
mod spread;
mod steps;
mod sums;

use super::{Job, SideReader};
use crate::data::PairSet;
use crate::error::Fault;
use crate::kernel::compound::Measurable;
use crate::kernel::compound::sort::{Bounds, Sorted, sort};
use crate::outcome::{Entry, IndexedPair};
use crate::reference::{Assessed, Pair};
use crate::simd::{Cpu, Lane};
use crate::tuning::BLOCK;
use core::ops::Range;

pub(super) use complex::ComplexStager;
pub(super) use report::report;
pub(super) use scaled::{ScaledStager, fits_f32_lanes};
pub(super) use scan::scan;
pub(super) use steps::distances;
pub(super) use sums::sum;

/// The buffers that bring one kind of values to the kernels, which compute in lanes `L`.
pub(super) trait Stager<L: Lane> {
    type Staged<'a>: Measurable<L>
    where
        Self: 'a;

    fn new() -> Self;

    /// The pairs of `range`, which is at most a block, padded to whole groups.
    fn stage<'a>(
        &'a mut self,
        job: &Job<'a>,
        cpu: Cpu,
        range: &Range<usize>,
    ) -> Result<Self::Staged<'a>, Fault>;

    /// Moves the start of `range` past pairs that a screen passes.
    fn skip_passing(&mut self, job: &Job, cpu: Cpu, range: &mut Range<usize>) -> Result<(), Fault>;
}

/// Takes a block from the start of `rest`.
fn next_block(rest: &mut Range<usize>) -> Option<Range<usize>> {
    let block = rest.start..rest.start + rest.len().min(BLOCK);
    rest.start = block.end;
    (!block.is_empty()).then_some(block)
}

/// Sorts blocks under one job's tolerance and own bounds.
struct Sorter<'a, L: Lane> {
    job: &'a Job<'a>,
    bounds: Bounds,
    own_bounds: SideReader<L>,
}

impl<'a, L: Lane> Sorter<'a, L> {
    #[inline(always)]
    fn new(job: &'a Job<'a>) -> Self {
        Self {
            job,
            bounds: Bounds::new::<L>(job.tolerance, job.formats().actual),
            own_bounds: SideReader::new(),
        }
    }

    /// Without `staged` pairs, as on the reference back end, all are deferred.
    #[inline]
    fn sort<const MEASURES: bool>(
        &mut self,
        staged: Option<(Cpu, impl Measurable<L>)>,
        block: &Range<usize>,
        open: &PairSet,
    ) -> Result<Sorted, Fault> {
        let mut sorted = Sorted {
            deferred: *open,
            ..Sorted::default()
        };
        if let Some((cpu, pairs)) = staged {
            let own = match self.job.bounds {
                Some(bounds) => bounds.lanes(cpu, &mut self.own_bounds, block)?,
                None => &[],
            };
            sort::<L, MEASURES>(cpu, pairs, &self.bounds, own, open, &mut sorted);
        }
        Ok(sorted)
    }

    /// Those of `open` that fail, before any excuse.
    #[inline]
    fn failing(
        &mut self,
        staged: Option<(Cpu, impl Measurable<L>)>,
        block: &Range<usize>,
        open: &PairSet,
    ) -> Result<PairSet, Fault> {
        let Sorted {
            failed, deferred, ..
        } = self.sort::<false>(staged, block, open)?;
        let fails = |offset| {
            Ok(self
                .job
                .entry_fails(&self.job.entry_at(block.start + offset)?))
        };
        Ok(failed | deferred.filter(fails)?)
    }
}

/// [`Route::entry_at`](super::Route::entry_at) for compound values.
pub(crate) fn entry_at(job: &Job, position: usize) -> Result<Entry, Fault> {
    let [code_e, extra_e] = job.data.expected.full_code(position)?;
    let [code_a, extra_a] = job.data.actual.full_code(position)?;
    let pair = |expected, actual| Pair { expected, actual };
    Ok(Entry {
        pair: IndexedPair {
            index: job.index(position),
            codes: pair(code_e, code_a),
        },
        extras: pair(extra_e, extra_a),
    })
}

impl<'a> Job<'a> {
    /// A block for the kernels, if the job has any.
    #[inline]
    fn staged<L: Lane, S: Stager<L>>(
        &self,
        stager: &'a mut S,
        block: &Range<usize>,
    ) -> Result<Option<(Cpu, S::Staged<'a>)>, Fault> {
        match self.executor.cpu() {
            Some(cpu) => Ok(Some((cpu, stager.stage(self, cpu, block)?))),
            None => Ok(None),
        }
    }

    fn assess(&self, entry: &Entry) -> Assessed {
        entry.bits().assess(self.formats(), self.tolerance.flags)
    }

    /// The exact verdict, before any excuse.
    #[inline(never)]
    fn entry_fails(&self, entry: &Entry) -> bool {
        !self
            .assess(entry)
            .passes(self.tolerance, self.own_bound(&entry.pair))
    }
}
