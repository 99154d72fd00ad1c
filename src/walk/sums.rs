//! Filling in the sums behind the norms.

use super::Job;
use super::stage::{Blanked, Block, Stage, any, count, offsets, without};
use crate::format::{Format, Real};
use crate::kernel::bound::NonFinite;
use crate::kernel::census::{census, outside};
use crate::kernel::pairs::{Lanes, Load};
use crate::kernel::sum::{Added, add};
use crate::reference::{LANE_RANGE, LANES, Partials, SEGMENT, Sums};
use crate::simd::{Cpu, Lane};
use core::ops::Range;

/// A lane type that the summing kernel can read.
pub(super) trait Summable: Lane + Load<f64, Code = <Self as Lane>::Code> {}

impl<L: Lane + Load<f64, Code = <L as Lane>::Code>> Summable for L {}

/// Adds the pairs of `range` to `sums`. Unless `ALL`, only the two sums of a gate are sure to be kept up.
#[inline]
pub(super) fn sum<L: Summable, const ALL: bool>(
    job: &Job,
    mut range: Range<usize>,
    sums: &mut Sums,
) {
    let mut stage = Stage::<L>::new();
    let mut walker = Walker::<L, ALL> {
        job,
        sums,
        blanked: Blanked::new(),
        expects_non_finite: false,
    };
    while !range.is_empty() {
        let left_in_segment = SEGMENT - (job.origin + range.start as u64) as usize % SEGMENT;
        let mut part = range.start..range.start + range.len().min(left_in_segment);
        let ends_segment = part.len() == left_in_segment;
        range.start = part.end;
        match job.cpu {
            Some(cpu) => {
                while !part.is_empty() {
                    let block = stage.load(job, cpu, part.clone());
                    walker.block(cpu, &block);
                    part.start = block.range.end;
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
}

struct Walker<'a, L: Lane, const ALL: bool> {
    job: &'a Job<'a>,
    sums: &'a mut Sums,
    blanked: Blanked<L>,
    /// Whether the last block had non-finite pairs, so that this one is likely to have some too.
    expects_non_finite: bool,
}

impl<L: Summable, const ALL: bool> Walker<'_, L, ALL> {
    fn pair(&mut self, found: crate::outcome::Found) {
        self.sums.add(
            found.index,
            self.job.formats().actual,
            self.job.settle(found.pair),
        );
    }

    fn block(&mut self, cpu: Cpu, block: &Block<L>) {
        let format = self.job.formats().actual;
        let first_lane = (self.job.origin + block.range.start as u64) as usize % LANES;
        let mut open = block.selected;
        // Every finite f32 is within the lanes' range.
        if const { L::FORMAT.bits == 64 } {
            let (least, limit) = (
                Format::F64.power_of_two(LANE_RANGE.start),
                Format::F64.power_of_two(Sums::lane_ceiling(format)),
            );
            let extreme = outside(cpu, block.lanes, &open, least, limit);
            if any(&extreme) {
                offsets(&extreme).for_each(|offset| self.pair(block.found(offset)));
                open = without(&open, &extreme);
            }
        }
        if self.expects_non_finite
            || !add_finite::<L, ALL>(
                cpu,
                self.blanked.only(cpu, block, &open),
                first_lane,
                self.sums,
            )
        {
            let census = census::<L, false>(
                cpu,
                NonFinite::new::<L>(self.job.tolerance, format),
                block.lanes,
                &mut open,
            );
            self.expects_non_finite = any(&census.non_finite);
            let failures = count(&census.failed);
            self.sums.non_finite_failures += failures;
            self.sums.non_finite_passes += count(&census.non_finite) - failures;
            let added = add_finite::<L, ALL>(
                cpu,
                self.blanked.only(cpu, block, &open),
                first_lane,
                self.sums,
            );
            debug_assert!(added, "a sum of finite pairs has overflowed");
        }
        self.sums.finite += if block.is_covered_by(&open) {
            block.range.len() as u64
        } else {
            count(&open)
        };
    }
}

/// Adds a block whose first pair belongs to `first_lane`, unless it holds a NaN or an infinity.
/// The zeros of blanked pairs change no sum.
fn add_finite<L: Summable, const ALL: bool>(
    cpu: Cpu,
    lanes: Lanes<L>,
    first_lane: usize,
    sums: &mut Sums,
) -> bool {
    rotate(&mut sums.partials, first_lane);
    let Added { partials, largest } = add::<L, ALL>(cpu, lanes, &sums.partials);
    let [_, squared_d, ..] = &partials;
    let finite = squared_d
        .iter()
        .fold(true, |finite, sum| finite & sum.is_finite());
    if finite {
        let [e, a, d] = largest.map(|bits| Real::new(f64::from_bits(bits)));
        sums.partials = partials;
        sums.raise_largest(e, a, d.exact());
    }
    rotate(&mut sums.partials, (LANES - first_lane) % LANES);
    finite
}

/// Moves lane `by` of each series to lane 0.
#[inline]
fn rotate(partials: &mut Partials, by: usize) {
    if by != 0 {
        for lanes in partials {
            *lanes = core::array::from_fn(|lane| lanes[(lane + by) % LANES]);
        }
    }
}
