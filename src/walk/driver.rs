//! The one loop over pairs. In plain form it is:
//!
//! ```text
//! for each pair that no mask leaves out:
//!     the sink takes it, from the reference
//! ```
//!
//! [`Backend::Reference`](crate::Backend::Reference) does just that. The others depart from it twice:
//!
//! 1. Pairs are staged a *block* at a time. The sink's kernels take those that they are sure of, and
//!    defer the others to the reference.
//! 2. The sink's *screen* runs ahead, with one cheap test over the caller's memory. Only where it stops
//!    are some blocks staged, and more each time that it stops soon again. Under a mask, a screen
//!    that must not see what is left out takes the runs that are kept.

use super::Job;
use super::kinds::{Kind, Staged, block_len};
use crate::data::take_front;
use crate::kernel::pairs::LanePairs;
use crate::kernel::set_aside::ByValue;
use crate::outcome::{Entry, Fault};
use crate::simd::{Cpu, Lane, PairSet};
use crate::tuning::{BAND, GROUP, LEAST_WORTH_SCREENING, MOST_UNSCREENED, SPECIALISED_LOOPS, Word};
use core::ops::{ControlFlow, Range};

/// What gathers a result. Each selected pair comes to it once: by its screen, or in a block.
pub(super) trait Sink<K: Kind> {
    /// Whether its screen must be given only selected pairs. It may then not hear of the others at all.
    const SCREENS_SELECTED: bool = false;

    /// Takes the leading pairs of `rest` that need no closer look, and moves past them.
    fn screen(&mut self, _: &mut K, _: Cpu, _rest: &mut Range<usize>) -> Result<(), Fault> {
        Ok(())
    }

    /// Takes pairs of the block at `start` out of `open`, and returns those of them that it defers. It is called again
    /// for any that it leaves in `open`, once the deferred ones have come to [`pair`](Self::pair).
    fn block(
        &mut self,
        start: usize,
        block: &mut K::Block<'_>,
        open: &mut PairSet,
    ) -> Result<PairSet, Fault>;

    /// Takes the deferred pair at `offset` in the block that starts at `start`.
    fn pair(&mut self, start: usize, offset: usize, entry: &Entry);

    /// All the `selected` pairs of a block have come. A break ends the walk.
    fn end_block(
        &mut self,
        _: &mut K,
        _block: &Range<usize>,
        _selected: &PairSet,
    ) -> Result<ControlFlow<()>, Fault> {
        Ok(ControlFlow::Continue(()))
    }
}

/// Gives `sink` the pairs of `rest`, in order. If its screen gets nowhere at first, `unscreened` pairs go without.
#[inline]
pub(super) fn drive<K: Kind, S: Sink<K>>(
    job: &Job,
    kind: &mut K,
    mut rest: Range<usize>,
    mut unscreened: usize,
    sink: &mut S,
) -> Result<(), Fault> {
    while !rest.is_empty() {
        let start = rest.start;
        match job.cpu() {
            Some(cpu) if !S::SCREENS_SELECTED || job.data.selects_all() => {
                sink.screen(kind, cpu, &mut rest)?
            }
            Some(cpu) if SPECIALISED_LOOPS => screen_selected(job, kind, cpu, &mut rest, sink)?,
            _ => {}
        }
        debug_assert!((start..=rest.end).contains(&rest.start));
        if rest.start - start >= LEAST_WORTH_SCREENING {
            unscreened = GROUP;
        }
        let mut blocks = take_front(&mut rest, unscreened);
        while !blocks.is_empty() {
            let len = block_len(job, &blocks);
            let block = &take_front(&mut blocks, len);
            let selected = &take_block(job, kind, block, sink)?;
            if sink.end_block(kind, block, selected)?.is_break() {
                return Ok(());
            }
        }
        unscreened = MOST_UNSCREENED.min(2 * unscreened);
    }
    Ok(())
}

/// Masks mostly have long runs. This passes over those that are left out, and screens those that are kept.
#[inline(never)]
fn screen_selected<K: Kind>(
    job: &Job,
    kind: &mut K,
    cpu: Cpu,
    rest: &mut Range<usize>,
    sink: &mut impl Sink<K>,
) -> Result<(), Fault> {
    loop {
        let start = rest.start;
        rest.start += leading::<K::Lane, false>(job, cpu, rest);
        let end = rest.start + leading::<K::Lane, true>(job, cpu, rest);
        let mut kept = rest.start..end;
        if !kept.is_empty() {
            sink.screen(kind, cpu, &mut kept)?;
        }
        rest.start = kept.start;
        if rest.start < end || rest.start == start {
            return Ok(());
        }
    }
}

/// Some leading pairs of `rest` that the masks all leave out or, if `KEEPS`, all keep.
fn leading<L: Lane, const KEEPS: bool>(job: &Job, cpu: Cpu, rest: &Range<usize>) -> usize {
    let len = rest.len().min(BAND) / GROUP * GROUP;
    let by_bits = job.data.mask.map(|mask| {
        let is_alike =
            |start: &usize| mask.word(rest.start + start) == if KEEPS { Word::MAX } else { 0 };
        GROUP * (0..len).step_by(GROUP).take_while(is_alike).count()
    });
    let by_value = job.data.value_mask.map(|mask| {
        let lanes = job
            .lanes_in_place(rest.start, len)
            .map(LanePairs::<L>::of_bytes);
        lanes.map_or(0, |lanes| {
            ByValue::new::<L>(mask.below, mask.huge).leading::<L, KEEPS>(cpu, lanes)
        })
    });
    let both = by_bits.into_iter().chain(by_value);
    if KEEPS { both.min() } else { both.max() }.unwrap_or(0)
}

/// Gives `sink` the selected pairs of a block, and returns them.
#[inline]
fn take_block<K: Kind>(
    job: &Job,
    kind: &mut K,
    block: &Range<usize>,
    sink: &mut impl Sink<K>,
) -> Result<PairSet, Fault> {
    let mut selected = job.under_mask(block)?;
    let staged = &mut None;
    if let Some(cpu) = job.cpu() {
        *staged = Some(kind.stage(job, cpu, block)?);
    }
    if let Some(mask) = &job.data.value_mask {
        let mut unsure = selected;
        if let Some((staged, cpu)) = staged.as_ref().zip(job.cpu()) {
            let by_value = ByValue::new::<K::Lane>(mask.below, mask.huge);
            let drop = |lanes: LanePairs<_>| by_value.drop_from(cpu, lanes, &mut selected);
            unsure = staged.with_values(0, &unsure, drop);
        }
        let is_left_out = |offset| (mask.leaves_out_at)(mask, job, block.start + offset);
        selected = selected - unsure.filter(is_left_out)?;
    }
    let mut open = selected;
    while !open.is_empty() {
        let deferred = match staged {
            Some(staged) => sink.block(block.start, staged, &mut open)?,
            None => open.take(),
        };
        debug_assert!((deferred - (selected - open)).is_empty());
        for offset in deferred.offsets() {
            sink.pair(block.start, offset, &job.entry_at(block.start + offset)?);
        }
    }
    Ok(selected)
}
