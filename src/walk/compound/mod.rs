//! The walks of scaled and complex values. Each kind has a [`Stager`], and shares all else.
//!
//! A walk takes turns: kernels run over blocks until one leaves work for the reference, and then that
//! is done. The kernels' buffers are in a frame of their own, since firmware's stack cannot hold both.

mod complex;
mod report;
mod scaled;
mod scan;
mod spread;
mod steps;
mod sums;

use super::Job;
use crate::kernel::compound::sort::{Bounds, Sorted, sort};
use crate::kernel::compound::{Measurable, Peaks};
use crate::kernel::skip::Skipped;
use crate::outcome::{Entry, Fault, IndexedPair};
use crate::rule::reference::{Assessed, Gap, Pair};
use crate::simd::{Cpu, Lane, PairSet};
use crate::tuning::{BLOCK, GROUP};
use core::ops::Range;

pub(super) use complex::ComplexStager;
pub(super) use report::report;
pub(crate) use scaled::scale_widener;
pub(super) use scaled::{ScaledStager, fits_f32_lanes};
pub(super) use scan::scan;
pub(crate) use spread::Spread;
pub(super) use steps::distances;
pub(super) use sums::sum;

/// The buffers that bring one kind of values to the kernels, which compute in lanes `L`.
pub(super) trait Stager<L: Lane> {
    type Staged<'a>: Measurable<L>
    where
        Self: 'a;

    /// An implementation must be inlined, so that its buffers are made in place and not copied.
    fn new() -> Self;

    /// The pairs of `block`, padded to whole groups.
    fn stage<'a>(
        &'a mut self,
        job: &Job<'a>,
        cpu: Cpu,
        block: &Range<usize>,
    ) -> Result<Self::Staged<'a>, Fault>;

    /// Screens some leading pairs of `range`, and returns the number that it tried, and those that it skips.
    fn screen(
        &mut self,
        job: &Job,
        cpu: Cpu,
        range: &Range<usize>,
        peaks: Option<Peaks>,
    ) -> Result<(usize, Skipped), Fault>;
}

/// Lets the screen run ahead of the other kernels. Where it stops, those get a *stretch* of pairs.
struct Pacer {
    stretch: usize,
}

impl Pacer {
    const fn new() -> Self {
        Self { stretch: GROUP }
    }

    /// Moves the start of `rest` past the pairs that the screen passes, and returns them.
    #[inline]
    fn skip<L: Lane>(
        &mut self,
        stager: &mut impl Stager<L>,
        (job, cpu): (&Job, Cpu),
        rest: &mut Range<usize>,
        peaks: Option<Peaks>,
    ) -> Result<Skipped, Fault> {
        let mut all = Skipped::default();
        while rest.start < rest.end {
            let (tried, skipped) = stager.screen(job, cpu, rest, peaks)?;
            rest.start += skipped.pairs;
            (all.pairs, all.zeros) = (all.pairs + skipped.pairs, all.zeros + skipped.zeros);
            if skipped.pairs < tried.max(1) {
                break;
            }
        }
        if all.pairs > 0 {
            *self = Self::new();
        }
        Ok(all)
    }

    /// Takes a stretch from the start of `rest`. They grow while the screen gets nowhere.
    fn next_stretch(&mut self, rest: &mut Range<usize>) -> Option<Range<usize>> {
        let stretch = next_block(&mut (rest.start..rest.end.min(rest.start + self.stretch)))?;
        (rest.start, self.stretch) = (stretch.end, BLOCK.min(2 * self.stretch));
        Some(stretch)
    }
}

/// Takes a block from the start of `rest`.
fn next_block(rest: &mut Range<usize>) -> Option<Range<usize>> {
    let block = rest.start..rest.start + rest.len().min(BLOCK);
    rest.start = block.end;
    (!block.is_empty()).then_some(block)
}

/// A block that the kernels cannot finish.
struct Unfinished {
    block: Range<usize>,
    failed: PairSet,
    deferred: PairSet,
}

impl Unfinished {
    /// The reference back end defers every pair.
    fn of_next(job: &Job, rest: &mut Range<usize>) -> Result<Option<Self>, Fault> {
        let Some(block) = next_block(rest) else {
            return Ok(None);
        };
        Ok(Some(Self {
            failed: PairSet::EMPTY,
            deferred: job.selected(&block)?,
            block,
        }))
    }

    fn of_sorted(
        block: Range<usize>,
        Sorted {
            failed, deferred, ..
        }: Sorted,
    ) -> Option<Self> {
        (!(failed | deferred).is_empty()).then_some(Self {
            block,
            failed,
            deferred,
        })
    }

    /// The pairs that fail, before any excuse.
    fn failures(&self, job: &Job) -> Result<PairSet, Fault> {
        let fails = |offset| Ok(job.entry_fails(&job.entry_at(self.block.start + offset)?));
        Ok(self.failed | self.deferred.filter(fails)?)
    }
}

/// Sorts the `open` pairs of a block under a job's `bounds`, and the pairs' own.
#[inline]
fn sort_block<L: Lane, const MEASURES: bool>(
    job: &Job,
    (cpu, pairs): (Cpu, &impl Measurable<L>),
    bounds: &Bounds,
    (block, open): (&Range<usize>, &PairSet),
) -> Result<Sorted, Fault> {
    let mut sorted = Sorted::default();
    let mut sort_with = |own: &[_]| sort::<L, MEASURES>(cpu, pairs, bounds, own, open, &mut sorted);
    match job.bounds {
        Some(own) => own.with_lanes::<L>(cpu, block, &mut sort_with)?,
        None => sort_with(&[]),
    }
    Ok(sorted)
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

impl Job<'_> {
    fn assess(&self, entry: &Entry) -> Assessed<Gap> {
        entry.bits().assess(self.formats(), self.tolerance.flags)
    }

    fn excuses_entry(&self, Entry { pair, extras }: &Entry) -> bool {
        self.excuses_with(pair, extras)
    }

    /// The exact verdict, before any excuse.
    #[inline(never)]
    fn entry_fails(&self, entry: &Entry) -> bool {
        !self
            .assess(entry)
            .passes(self.tolerance, self.own_bound(&entry.pair))
    }
}
