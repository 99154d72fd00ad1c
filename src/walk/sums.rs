//! Filling in the sums behind the norms.

use super::Job;
use super::reader::{Blanked, Block, Stage, ready_lanes};
use crate::data::GROUP;
use crate::format::{F64Bits, Format};
use crate::kernel::pair_set::{Words, any, count, offsets, without};
use crate::kernel::pairs::LanePairs;
use crate::kernel::plan::NonFinite;
use crate::kernel::set_aside::{census, outside};
use crate::kernel::sum::{Summable, add};
use crate::outcome::IndexedPair;
use crate::reference::{LANE_RANGE, LaneSums, SEGMENT, SUM_LANES, Sums};
use crate::simd::{Cpu, Lane};
use crate::tuning::LONGEST_UNSTAGED_SUM;
use core::marker::PhantomData;
use core::ops::Range;

/// Adds the pairs of `range` to `sums`. Unless `ALL`, only the two sums of a gate are sure to be kept up.
#[inline]
pub(super) fn sum<L: Summable, const ALL: bool>(
    job: &Job,
    mut range: Range<usize>,
    sums: &mut Sums,
) {
    let (mut stage, mut blanked) = (Stage::<L>::new(), Blanked::new());
    let mut walker = Walker::<L, ALL> {
        job,
        sums,
        lane: PhantomData,
        largest: [0; 3],
        expects_non_finite: false,
    };
    while !range.is_empty() {
        let left_in_segment = SEGMENT - (job.origin + range.start as u64) as usize % SEGMENT;
        let mut part = range.start..range.start + range.len().min(left_in_segment);
        let ends_segment = part.len() == left_in_segment;
        range.start = part.end;
        match job.cpu_for_statistics::<L>() {
            Some(cpu) => {
                while !part.is_empty() {
                    part.start += walker.stretch(cpu, &part).unwrap_or_else(|| {
                        let block = stage.load(job, cpu, part.clone());
                        walker.block(cpu, &block, &mut blanked);
                        block.range.len()
                    });
                }
            }
            None => part
                .filter(|&index| job.selects(index))
                .for_each(|index| walker.pair(job.found(index))),
        }
        if ends_segment {
            walker.sums.end_segment();
        }
    }
    let [e, a, d] = walker
        .largest
        .map(|bits| F64Bits::new(f64::from_bits(bits)));
    sums.raise_largest(e, a, d.exact());
}

struct Walker<'a, L: Lane, const ALL: bool> {
    job: &'a Job<'a>,
    sums: &'a mut Sums,
    lane: PhantomData<L>,
    /// The bits of the largest |e|, |a| and |a − e| that the kernel has met.
    largest: [u64; 3],
    /// Whether the last block had non-finite pairs, so that this one is likely to have some too.
    expects_non_finite: bool,
}

impl<L: Summable, const ALL: bool> Walker<'_, L, ALL> {
    fn pair(&mut self, found: IndexedPair) {
        self.sums.add(
            found.index,
            self.job.formats().actual,
            self.job.settle(found.pair),
        );
    }

    /// Adds the first pairs of `range` without staging them, if they are ready and finite, and says how many.
    #[inline]
    fn stretch(&mut self, cpu: Cpu, range: &Range<usize>) -> Option<usize> {
        let longest = LONGEST_UNSTAGED_SUM.map(|longest| if ALL { longest } else { SEGMENT })?;
        if L::FORMAT.bits == 64 || self.expects_non_finite {
            return None;
        }
        let lanes = ready_lanes::<L>(
            self.job,
            range.start..range.start + range.len().min(longest),
        )?;
        let len = lanes.actual.len() * GROUP;
        self.expects_non_finite = !self.add(cpu, lanes, range.start, len as u32);
        (!self.expects_non_finite).then_some(len)
    }

    #[inline]
    fn block(&mut self, cpu: Cpu, block: &Block<L>, blanked: &mut Blanked<L>) {
        let format = self.job.formats().actual;
        let (mut open, ordinary) = (block.selected, &mut None);
        // Every finite f32 is within the lanes' range.
        if const { L::FORMAT.bits == 64 } {
            let least = Format::F64.power_of_two(LANE_RANGE.start);
            let limit = Format::F64.power_of_two(Sums::lane_ceiling(format));
            if let Some(extreme) = &outside(cpu, block.lanes, open, least, limit) {
                offsets(extreme).for_each(|offset| self.pair(block.found(offset)));
                open = ordinary.insert(without(open, extreme));
            }
        }
        if self.expects_non_finite || !self.add_finite(cpu, block, blanked, open) {
            let mut finite = *open;
            let census = census(
                cpu,
                NonFinite::new::<L>(self.job.tolerance, format),
                block.lanes,
                &mut finite,
            );
            self.expects_non_finite = census.pairs > 0;
            let failures = if any(&census.failed) {
                count(&census.failed)
            } else {
                0
            };
            self.sums.non_finite_failures += failures;
            self.sums.non_finite_passes += u64::from(census.pairs) - failures;
            let added = self.add_finite(cpu, block, blanked, &finite);
            debug_assert!(added, "a sum of finite pairs has overflowed");
        }
    }

    /// Adds the `open` pairs, unless one holds a NaN or an infinity. Zeros in place of the others change no sum.
    #[inline]
    fn add_finite(
        &mut self,
        cpu: Cpu,
        block: &Block<L>,
        blanked: &mut Blanked<L>,
        open: &Words,
    ) -> bool {
        let (lanes, pairs) = blanked.only(cpu, block, open);
        self.add(cpu, lanes, block.range.start, pairs)
    }

    #[inline]
    fn add(&mut self, cpu: Cpu, lanes: LanePairs<L>, start: usize, pairs: u32) -> bool {
        let first_lane = (self.job.origin + start as u64) as usize % SUM_LANES;
        rotate(&mut self.sums.partials, first_lane);
        let added = add::<L, ALL>(cpu, lanes, &mut self.sums.partials, &mut self.largest);
        rotate(
            &mut self.sums.partials,
            (SUM_LANES - first_lane) % SUM_LANES,
        );
        if added {
            self.sums.finite += u64::from(pairs);
        }
        added
    }
}

/// Moves lane `by` of each series to lane 0.
#[inline]
fn rotate(partials: &mut LaneSums, by: usize) {
    if by != 0 {
        for lanes in partials {
            *lanes = core::array::from_fn(|lane| lanes[(lane + by) % SUM_LANES]);
        }
    }
}
