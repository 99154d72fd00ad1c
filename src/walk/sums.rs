//! Filling in the sums behind the norms.

use super::block::Blanked;
use super::{Block, Job, Reader};
use crate::format::{Format, Formats};
use crate::kernel::pairs::LanePairs;
use crate::kernel::plan::NonFinite;
use crate::kernel::set_aside::{outside, take_non_finite};
use crate::kernel::sum::{Summable, add};
use crate::outcome::{Fault, IndexedPair};
use crate::rule::reference::{LANE_RANGE, LaneSums, SEGMENT, SUM_LANES, Sums};
use crate::simd::{Cpu, Lane, PairSet};
use crate::tuning::{GROUP, LONGEST_UNSTAGED_SUM, SUMS_ARE_UNDONE};
use core::ops::Range;

/// Goes a segment at a time. Unless `ALL`, only the two sums of a gate are sure to be kept up.
#[inline]
pub(super) fn sum<L: Summable, const ALL: bool>(
    job: &Job,
    mut range: Range<usize>,
    sums: &mut Sums,
) -> Result<(), Fault> {
    let tolerance = job.tolerance.for_norms();
    let job = &job.held_to(&tolerance);
    let mut adder = Adder::<L, ALL> {
        job,
        sums,
        blanked: Blanked::new(),
        non_finite: NonFinite::new::<L>(job.tolerance, job.formats().actual),
        largest: [0; 3],
        expects_non_finite: false,
    };
    let cpu = job.executor.cpu();
    let mut reader = Reader::<L>::new(job, cpu.unwrap_or(Cpu::Portable), 0..0);
    while !range.is_empty() {
        let left_in_segment = SEGMENT - (job.first_index + range.start as u64) as usize % SEGMENT;
        let part = range.start..range.start + range.len().min(left_in_segment);
        let ends_segment = part.len() == left_in_segment;
        range.start = part.end;
        match cpu {
            Some(cpu) => {
                reader.rest = part;
                adder.add_blocks(cpu, &mut reader)
            }
            None => job.each_pair(part, |pair| adder.add_pair(pair)),
        }?;
        if ends_segment {
            adder.sums.end_segment();
        }
    }
    let [e, a, d] = adder.largest;
    adder.sums.raise_largest(e, a, Format::F64.point(false, d));
    Ok(())
}

struct Adder<'a, L: Lane, const ALL: bool> {
    job: &'a Job<'a>,
    sums: &'a mut Sums,
    blanked: Blanked<L>,
    non_finite: NonFinite,
    /// The bits of the largest |e|, |a| and |a − e| that the kernel has met.
    largest: [u64; 3],
    /// Whether the last block had non-finite pairs, so that this one is likely to have some too.
    expects_non_finite: bool,
}

impl<L: Summable, const ALL: bool> Adder<'_, L, ALL> {
    #[inline]
    fn add_pair(&mut self, pair: &IndexedPair) {
        self.sums
            .add(pair.index, self.job.formats(), self.job.settle(pair));
    }

    #[inline]
    fn add_blocks(&mut self, cpu: Cpu, reader: &mut Reader<L>) -> Result<(), Fault> {
        loop {
            while self.try_add_ready(cpu, reader) {}
            let Some(block) = &reader.next_block()? else {
                return Ok(());
            };
            let (mut open, ordinary) = (block.selected, &mut None);
            if let Some(extreme) = &self.extreme_pairs(block) {
                for offset in extreme.offsets() {
                    self.add_pair(&block.pair_at(offset)?);
                }
                open = ordinary.insert(*open - *extreme);
            }
            if !SUMS_ARE_UNDONE || self.expects_non_finite || !self.try_add_finite(block, open) {
                self.add_with_non_finite(block, *open)?;
            }
        }
    }

    /// Adds the reader's next groups without staging them, if they are ready and finite.
    #[inline]
    fn try_add_ready(&mut self, cpu: Cpu, reader: &mut Reader<L>) -> bool {
        // f64 lanes must first be searched for extreme pairs.
        let longest =
            LONGEST_UNSTAGED_SUM.filter(|_| L::FORMAT.bits == 32 && !self.expects_non_finite);
        let ready = longest.and_then(|longest| {
            self.job.ready(
                reader.rest.start,
                reader.rest.len().min(if ALL { longest } else { SEGMENT }),
            )
        });
        let Some(lanes) = ready
            .map(LanePairs::<L>::of_bytes)
            .filter(|lanes| !lanes.actual.is_empty())
        else {
            return false;
        };
        let (first_index, len) = (
            self.job.first_index + reader.rest.start as u64,
            lanes.actual.len() * GROUP,
        );
        let is_added = try_add::<L, ALL>(cpu, lanes, first_index, self.sums, &mut self.largest);
        if is_added {
            self.sums.finite += len as u64;
            reader.rest.start += len;
        }
        self.expects_non_finite = !is_added;
        is_added
    }

    /// The pairs that f64 cannot square safely, if there are any. Only 64-bit types have such values.
    #[inline]
    fn extreme_pairs(&self, block: &Block<L>) -> Option<PairSet> {
        let Formats { expected, actual } = self.job.formats();
        if const { L::FORMAT.bits == 32 } || expected.bits.max(actual.bits) < 64 {
            return None;
        }
        let least = Format::F64.power_of_two(LANE_RANGE.start);
        let limit = Format::F64.power_of_two(Sums::lane_ceiling(self.job.formats()));
        outside(block.cpu, block.lanes, block.selected, least, limit)
    }

    /// Adds the `open` pairs, unless one holds a NaN or an infinity. Zeros in place of the others change no sum.
    #[inline]
    fn try_add_finite(&mut self, block: &Block<L>, open: &PairSet) -> bool {
        let (lanes, pairs) = self.blanked.only(block, open);
        let is_added = try_add::<L, ALL>(
            block.cpu,
            lanes,
            block.index(0),
            self.sums,
            &mut self.largest,
        );
        if is_added {
            self.sums.finite += u64::from(pairs);
        }
        is_added
    }

    #[inline]
    fn add_with_non_finite(&mut self, block: &Block<L>, mut open: PairSet) -> Result<(), Fault> {
        let taken = take_non_finite(block.cpu, self.non_finite, block.lanes, &mut open);
        self.expects_non_finite = taken.pairs > 0;
        // Counting bits is slow outside the kernels, and there are seldom any.
        let failures = if taken.failed.is_empty() {
            0
        } else {
            taken.failed.len()
        };
        self.sums.non_finite_failures += failures;
        self.sums.non_finite_passes += u64::from(taken.pairs) - failures;
        // What is left is within `LANE_RANGE`, and so cannot overflow.
        self.try_add_finite(block, &open).then_some(()).ok_or(Fault)
    }
}

/// The kernel adds its first pair to lane 0, so the sums' lanes are turned to suit, and turned back.
#[inline]
fn try_add<L: Summable, const ALL: bool>(
    cpu: Cpu,
    lanes: LanePairs<L>,
    first_index: u64,
    sums: &mut Sums,
    largest: &mut [u64; 3],
) -> bool {
    let first_lane = first_index as usize % SUM_LANES;
    rotate(&mut sums.partials, first_lane);
    let is_added = add::<L, ALL>(cpu, lanes, &mut sums.partials, largest);
    rotate(&mut sums.partials, (SUM_LANES - first_lane) % SUM_LANES);
    is_added
}

/// Moves lane `by` of each series to lane 0.
#[inline]
pub(super) fn rotate(partials: &mut LaneSums, by: usize) {
    if by != 0 {
        for lanes in partials {
            *lanes = core::array::from_fn(|lane| lanes[(lane + by) % SUM_LANES]);
        }
    }
}
