//! Passes over a whole job: its parts in the best order, their pieces on the threads, and those in bands.

use super::threads::{Merge, pieces};
use super::{Distances, Job, ReportFn, ScanFn, StepsFn, SumFn, Summing, Threads, Values, ValuesFn};
use crate::data::{Selection, take_front};
use crate::outcome::{Fault, Tally};
use crate::rule::Tolerance;
use crate::rule::reference::Sums;
use crate::simd::{PairSet, with_default_floats};
use crate::tuning::{BLOCK, GROUP, PEAKS_IN_ORDER, PIECE, SHARED_BY_SINKS, SUITS_CACHES};
use core::ops::ControlFlow::{Break, Continue};
use core::ops::Range;

/// What takes a walk over a job: the [`Threads`] alone, or those with [sums](super::Summing) on the way.
pub(crate) trait Pass: Sized {
    /// Gives `walk` all the ranges of a job, in the order that it has.
    fn pass<T: Merge>(
        &mut self,
        job: &Job,
        whole: &mut T,
        walk: impl Fn(&Job, Range<usize>, &mut T) -> Result<(), Fault> + Sync,
    ) -> Result<(), Fault>;

    /// The position of the first failure. Unless `must_be_first`, it only shows that there is one.
    fn first_failure(
        mut self,
        job: &Job,
        scan: ScanFn,
        must_be_first: bool,
    ) -> Result<Option<usize>, Fault> {
        let mut search = |job: &Job, first: &mut Option<usize>| {
            self.pass(job, first, |job, range, first| {
                scan(job, range, &mut |start, failed| {
                    *first = failed.offsets().next().map(|offset| start + offset);
                    Break(())
                })
            })
        };
        let (mut any, mut first) = (None, None);
        let is_searched =
            job.cpu().is_some() && job.rearranged(&mut |part| search(part, &mut any))?;
        if is_searched && (any.is_none() || !must_be_first) {
            return Ok(any);
        }
        search(job, &mut first)?;
        (any.is_none() || first.is_some())
            .then_some(first)
            .ok_or(Fault)
    }

    /// The number of failures, or `u64::MAX` if a pair near them fails one of the `limits`.
    fn count_failures(
        &mut self,
        job: &Job,
        scan: ScanFn,
        limits: &[Tolerance],
    ) -> Result<u64, Fault> {
        let mut count = 0;
        let count_in = &mut |job: &Job| {
            self.pass(job, &mut count, |job, mut rest, count: &mut u64| {
                while !rest.is_empty() && *count < u64::MAX {
                    let (range, mut found) = (take_front(&mut rest, SHARED_BY_SINKS), 0);
                    scan(job, range.clone(), &mut |_, failed| {
                        found += failed.len();
                        Continue(())
                    })?;
                    *count += found;
                    for limit in limits.iter().filter(|_| found > 0) {
                        scan(&job.held_to(limit), range.clone(), &mut |_, _| {
                            *count = u64::MAX;
                            Break(())
                        })?;
                    }
                }
                Ok(())
            })
        };
        if !(job.cpu().is_some() && job.rearranged(count_in)?) {
            count_in(job)?;
        }
        Ok(count)
    }

    /// Adds a job to a tally. `limit` is that of the budget, if there is one.
    #[inline]
    fn tally(
        mut self,
        job: &Job,
        report: ReportFn,
        limit: Option<&Tolerance>,
        tally: &mut Tally,
    ) -> Result<(), Fault> {
        let walk = |job: &Job, range, tally: &mut Tally| report(job, range, limit, tally);
        let (mut apart, mut gave_up) = (None, false);
        if job.cpu().is_some() {
            job.rearranged(&mut |part| {
                let apart = match &mut apart {
                    Some(apart) => apart,
                    unstarted => unstarted.insert(first_peaks(job, report)?),
                };
                self.pass(part, apart, walk)
                    .map(|()| gave_up = part.gives_up(apart))
            })?;
        }
        match apart {
            Some(apart) if !gave_up => tally.join(&apart, 0, job.shape()),
            _ => self.pass(job, tally, walk)?,
        }
        Ok(())
    }
}

impl Pass for Threads {
    #[inline]
    fn pass<T: Merge>(
        &mut self,
        job: &Job,
        whole: &mut T,
        walk: impl Fn(&Job, Range<usize>, &mut T) -> Result<(), Fault> + Sync,
    ) -> Result<(), Fault> {
        self.share(job, pieces(job.len()), whole, |part, piece| {
            job.in_bands(piece, |job, band| {
                walk(job, band, part)?;
                let is_final = part.is_final(job);
                Ok(if is_final { Break(()) } else { Continue(()) })
            })
        })
    }
}

impl Threads {
    /// Sets a bit of `out` for each failure, with eight to a byte, and clears the rest. Returns their number.
    pub fn mark_failures(self, job: &Job, scan: ScanFn, out: &mut [u8]) -> Result<u64, Fault> {
        let (pieces, mut count) = (pieces(job.len()).zip(out.chunks_mut(PIECE / 8)), 0);
        self.share(job, pieces, &mut count, |count, (piece, out)| {
            out.fill(0);
            let mark = &mut |start, failed: &PairSet| {
                *count += failed.len();
                failed.write_to(out, start - piece.start);
                Continue(())
            };
            job.in_bands(piece.clone(), |job, band| {
                scan(job, band, mark).map(Continue)
            })
        })?;
        Ok(count)
    }

    /// Adds a job to the sums.
    pub fn sum(mut self, job: &Job, sum: SumFn, sums: &mut Sums) -> Result<(), Fault> {
        if SUITS_CACHES {
            return Summing::new(self, job, Some((sum, sums)), None)
                .finish(job)
                .map(drop);
        }
        self.pass(job, sums, sum)
    }
}

/// These passes go in row-major order, on one thread.
impl Job<'_> {
    /// Adds ever longer parts of `rest` to `sums`, until they are `enough`.
    #[inline(never)]
    pub fn sum_until(
        &self,
        sum: SumFn,
        mut rest: Range<usize>,
        sums: &mut Sums,
        enough: &mut dyn FnMut(&Sums) -> bool,
    ) -> Result<(), Fault> {
        let mut len = GROUP;
        with_default_floats(|| {
            while !enough(sums) && !rest.is_empty() {
                self.beat();
                self.in_bands(take_front(&mut rest, len), |job, band| {
                    sum(job, band, sums).map(Continue)
                })?;
                len = PIECE.min(2 * len);
            }
            Ok(())
        })
    }

    /// Gives `walk` each range, under the masks of a `deciding` job of the same length.
    pub fn each_where(
        &self,
        (deciding, values): (&Job, ValuesFn),
        mut walk: impl FnMut(&Job, Range<usize>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.each_piece(|mut rest| {
            while !rest.is_empty() {
                let (range, bits) = (take_front(&mut rest, 8 * BLOCK), &mut [0; BLOCK]);
                let note = &mut |block: &Values| {
                    let offset = block.range.start - range.start;
                    block.selected.write_to(bits, offset);
                };
                values(deciding, range.clone(), note)?;
                let (mut mask, mut data) = (Selection::packed(bits), *self.data);
                mask.first = range.start;
                (data.mask, data.value_mask) = (Some(mask), None);
                let data = &data;
                walk(&Job { data, ..*self }, range)?;
            }
            Ok(())
        })
    }

    pub fn each_distance(
        &self,
        steps: StepsFn,
        take: &mut dyn FnMut(&Distances),
    ) -> Result<(), Fault> {
        self.each_piece(|piece| steps(self, piece, take))
    }

    pub fn each_value(&self, values: ValuesFn, take: &mut dyn FnMut(&Values)) -> Result<(), Fault> {
        self.each_piece(|piece| values(self, piece, take))
    }

    fn each_piece(&self, walk: impl FnMut(Range<usize>) -> Result<(), Fault>) -> Result<(), Fault> {
        with_default_floats(|| {
            pieces(self.len())
                .inspect(|_| self.beat())
                .try_for_each(walk)
        })
    }

    /// The number of pairs that are not masked out, up to `most`.
    pub fn count_selected(&self, most: u64) -> Result<u64, Fault> {
        if self.data.selects_all() {
            return Ok(most.min(self.len() as u64));
        }
        let (mut count, mut rest) = (0, 0..self.len());
        while count < most && !rest.is_empty() {
            let group = take_front(&mut rest, GROUP);
            let mut selected = self.under_mask(&group)?;
            if self.data.value_mask.is_some() {
                let selects = |offset| Ok::<_, Fault>(self.selects(group.start + offset));
                selected = with_default_floats(|| selected.filter(selects))?;
            }
            count += selected.len();
        }
        Ok(count.min(most))
    }
}

/// A tally that has counted nothing, but has the peaks from which a rearranged walk starts.
fn first_peaks(job: &Job, report: ReportFn) -> Result<Tally, Fault> {
    let mut first = Tally::default();
    with_default_floats(|| report(job, 0..job.len().min(PEAKS_IN_ORDER), None, &mut first))?;
    let (peaks, worst) = (first.peaks, first.worst);
    Ok(Tally {
        peaks,
        worst,
        ..Tally::default()
    })
}

/// The position of the first failure.
impl Merge for Option<usize> {
    fn merge(&mut self, other: &Self, _: &Job) {
        *self = self.iter().chain(other).copied().min();
    }

    fn is_final(&self, _: &Job) -> bool {
        self.is_some()
    }
}

/// A count.
impl Merge for u64 {
    fn merge(&mut self, other: &Self, _: &Job) {
        *self = self.saturating_add(*other);
    }
}

impl Merge for Tally {
    fn merge(&mut self, other: &Self, job: &Job) {
        self.join(other, 0, job.shape());
    }

    fn is_final(&self, job: &Job) -> bool {
        job.gives_up(self)
    }
}

impl Merge for Sums {
    fn merge(&mut self, other: &Self, _: &Job) {
        self.join(other);
    }
}
