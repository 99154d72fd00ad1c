//! Plain values, whose lanes hold them exactly, unless they are large integers.

use super::{Kind, Staged, TakeValues, block_len, skip_while};
use crate::data::{copy, window};
use crate::format::Format;
use crate::kernel::classify::{Verdicts, classify};
use crate::kernel::close_calls;
use crate::kernel::codes::differing;
use crate::kernel::convert::{Widen, saturate};
use crate::kernel::grid::Grid;
use crate::kernel::pairs::{Group, LanePairs};
use crate::kernel::peaks::{Measured, find, largest_difference, measure, write_steps};
use crate::kernel::plan::{NonFinite, Plan, limits};
use crate::kernel::screen::screen_lanes;
use crate::kernel::set_aside::{NonFiniteCounts, outside, take_non_finite};
use crate::kernel::skip::{Peaks, Skipped};
use crate::kernel::sum::{Summable, add};
use crate::kernel::within_peaks::WithinPeaks;
use crate::outcome::{Fault, Metric};
use crate::rule::Flag;
use crate::rule::reference::{LANE_RANGE, Sums};
use crate::simd::{Code, Cpu, Lane, PairSet};
use crate::tuning::{GROUP, LONGEST_UNSTAGED_SUM, PIECE, SPECIALISED_LOOPS};
use crate::walk::exact::OfPlain;
use crate::walk::{Job, PairBuffer, SideReader};
use core::ops::Range;

/// The buffers of both sides. `C` is as wide as the wider one's codes.
pub(crate) struct Plain<L: Lane, C = <L as Lane>::Code> {
    sides: [SideReader<L, C>; 2],
    room: PairBuffer<L>,
    expects_non_finite: bool,
}

/// Consecutive pairs, ready for the kernels.
pub(crate) struct Block<'a, L: Lane> {
    pub range: Range<usize>,
    /// With the expected values saturated, if the tolerance asks for it.
    pub lanes: LanePairs<'a, L>,
    pub cpu: Cpu,
    job: &'a Job<'a>,
    codes: [&'a [u8]; 2],
    room: &'a mut PairBuffer<L>,
    /// Whether the last block had a NaN or an infinity, so that this one is searched for them first.
    expects_non_finite: &'a mut bool,
}

impl<L: Lane, C: Code> Plain<L, C> {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            sides: [SideReader::new(), SideReader::new()],
            room: PairBuffer::new(),
            expects_non_finite: false,
        }
    }

    #[cfg_attr(not(ulpcmp_compact), inline(always))] // To copy the result would stall on its fields.
    pub fn stage<'a>(
        &'a mut self,
        job: &'a Job<'a>,
        cpu: Cpu,
        range: &Range<usize>,
    ) -> Result<Block<'a, L>, Fault> {
        let ([side_e, side_a], [widen_e, widen_a]) = (&mut self.sides, job.route.widen);
        let groups = range.len().div_ceil(GROUP);
        let codes_e = side_e.codes.codes(&job.data.expected, range)?;
        let codes_a = side_a.codes.codes(&job.data.actual, range)?;
        let decoded = job
            .decoded_from(range.start)
            .and_then(|lanes| LanePairs::<L>::of_bytes(lanes).first(groups));
        let (mut expected, actual) = match decoded {
            Some(lanes) => (lanes.expected, lanes.actual),
            None => (&[][..], side_a.lanes.lanes(cpu, codes_a, widen_a, groups)?),
        };
        if job.tolerance.has(Flag::Saturating) {
            let widen = widen_e.unwrap_or(COPY);
            let clamped = side_e.lanes.decode(cpu, codes_e, widen, groups)?;
            let [least, greatest] = limits::<L>(job.formats().actual);
            saturate::<L>(cpu, clamped, actual, least, greatest);
            expected = clamped;
        } else if decoded.is_none() {
            expected = side_e.lanes.lanes(cpu, codes_e, widen_e, groups)?;
        }
        Ok(Block {
            range: range.clone(),
            lanes: LanePairs { expected, actual },
            cpu,
            job,
            codes: [codes_e, codes_a],
            room: &mut self.room,
            expects_non_finite: &mut self.expects_non_finite,
        })
    }

    /// The bytes of the lanes of some leading pairs of `rest`: in place if they can be, and else staged.
    #[inline]
    fn leading_lanes<'a>(
        &'a mut self,
        job: &'a Job<'a>,
        cpu: Cpu,
        rest: &Range<usize>,
    ) -> Result<(usize, [&'a [u8]; 2]), Fault> {
        if let Some(lanes) = job.lanes_in_place(rest.start, rest.len().min(PIECE)) {
            return Ok((lanes[1].len() / size_of::<L::Code>(), lanes));
        }
        let len = block_len(job, rest);
        let block = self.stage(job, cpu, &(rest.start..rest.start + len))?;
        let [e, a] = block.lanes.bytes();
        let size = len * size_of::<L::Code>();
        Ok((len, [window(e, 0, size)?, window(a, 0, size)?]))
    }
}

const COPY: Widen = |_, codes, lanes| {
    (codes.len() == lanes.len())
        .then(|| copy(lanes, codes))
        .ok_or(Fault)
};

impl<L: Summable> Kind for Plain<L> {
    type Lane = L;
    type Exact = OfPlain;
    type Plan = Plan;
    type Block<'a> = Block<'a, L>;

    #[inline(always)]
    fn new() -> Self {
        Self::new()
    }

    fn plan(job: &Job) -> Plan {
        Plan::new::<L>(job.tolerance, job.formats().actual)
    }

    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    fn stage<'a>(
        &'a mut self,
        job: &'a Job<'a>,
        cpu: Cpu,
        block: &Range<usize>,
    ) -> Result<Block<'a, L>, Fault> {
        self.stage(job, cpu, block)
    }

    #[inline(always)] // A walk links only one of the two screens.
    fn screen(
        &mut self,
        job: &Job,
        cpu: Cpu,
        rest: &mut Range<usize>,
        peaks: Option<Peaks>,
    ) -> Result<u64, Fault> {
        let (formats, tolerance) = (job.formats(), job.tolerance);
        // A screen on lanes takes each for its value.
        let are_exact = !formats.expected.is_wide_integer() && !formats.actual.is_wide_integer();
        let Some(peaks) = peaks else {
            return skip_while(rest, |rest| {
                let pairs = job.screen_in_place(cpu, rest);
                if pairs > 0 || !are_exact {
                    return Ok((pairs, Skipped { pairs, zeros: 0 }));
                }
                let (tried, [e, a]) = self.leading_lanes(job, cpu, rest)?;
                let pairs = screen_lanes::<L>(cpu, tolerance, formats.actual, e, a);
                Ok((tried, Skipped { pairs, zeros: 0 }))
            });
        };
        match &WithinPeaks::new::<L>(tolerance, formats.actual, peaks) {
            Some(screen) if are_exact => skip_while(rest, |rest| {
                let (tried, lanes) = self.leading_lanes(job, cpu, rest)?;
                Ok((tried, screen.skip::<L>(cpu, lanes)))
            }),
            _ => Ok(0),
        }
    }

    #[inline]
    fn each_leading(
        &mut self,
        job: &Job,
        _: Cpu,
        rest: &mut Range<usize>,
        mut take: impl TakeValues<L>,
    ) -> Result<(), Fault> {
        while const { L::FORMAT.bits == 32 }
            && let Some(bytes) =
                job.lanes_in_place(rest.start, rest.len().min(LONGEST_UNSTAGED_SUM))
            && let lanes @ LanePairs {
                actual: [_, ..], ..
            } = LanePairs::<L>::of_bytes(bytes)
            && take(rest.start, lanes)
        {
            rest.start += lanes.actual.len() * GROUP;
        }
        Ok(())
    }
}

impl<L: Lane> Block<'_, L> {
    pub fn pairs(&self) -> PairSet {
        PairSet::first(self.range.len())
    }

    /// The pairs whose bit patterns differ. The two formats must be the same.
    fn differing(&self) -> PairSet {
        let [expected, actual] = self.codes;
        let width = self.job.formats().actual.width();
        differing(self.cpu, width, expected, actual)
    }

    /// Those of `open` that are too large for lanes to hold or to count as integers.
    #[inline]
    fn beyond_lanes(&self, open: &PairSet) -> PairSet {
        let formats = self.job.formats();
        let fits = |format: &Format| format.is_integer() && format.bits < 64;
        let counts_integers =
            formats.actual.is_integer() && !(fits(formats.expected) && fits(formats.actual));
        if !counts_integers && !formats.expected.is_wide_integer() {
            return PairSet::EMPTY;
        }
        let large = outside(self.cpu, self.lanes, open, 0, Grid::integer_limit::<L>());
        // Equal integers stay equal however they are rounded.
        match formats.are_same() && !large.is_empty() {
            true => large & self.differing(),
            false => large,
        }
    }

    /// Takes the NaNs and infinities out of `open`, and decides them.
    fn take_non_finite(&mut self, open: &mut PairSet) -> NonFiniteCounts {
        let (tolerance, before) = (self.job.tolerance, *open);
        let rule = NonFinite::new::<L>(tolerance, self.job.formats().actual);
        let mut taken = take_non_finite(self.cpu, rule, self.lanes, open);
        *self.expects_non_finite = taken.pairs > 0;
        if tolerance.has(Flag::Bitwise) {
            taken.failed = self.differing() & (before - *open);
        }
        taken
    }
}

impl<L: Summable> Block<'_, L> {
    /// [`Staged::judge`], for pairs whose lanes hold their values.
    #[inline]
    fn judge_in_lanes(&self, plan: &Plan, mut open: PairSet) -> Result<Verdicts, Fault> {
        if self.job.tolerance.has(Flag::Bitwise) {
            let (failed, unsure) = (open & self.differing(), PairSet::EMPTY);
            return Ok(Verdicts { failed, unsure });
        }
        // What a pair's own bound leaves too close to call must not fail by the tolerance alone.
        let mut possible = PairSet::EMPTY;
        if let Some(bounds) = self.job.bounds {
            possible = bounds.drop_passing(self, plan, &mut open)?;
        }
        let mut verdicts = classify(self.cpu, plan, self.lanes, &open);
        if SPECIALISED_LOOPS && !verdicts.unsure.is_empty() {
            let rule = (self.job.tolerance, self.job.formats().actual);
            close_calls::decide(self.cpu, rule, self.lanes, &mut verdicts);
        }
        let Verdicts { failed, unsure } = verdicts;
        Ok(Verdicts {
            failed: failed - possible,
            unsure: unsure | (failed & possible),
        })
    }

    /// Those of some pairs whose differences overflow that could have a peak, or be the worst of those that `failed`.
    /// Both their values are so large that halving them is exact, and keeps the order of each metric.
    #[inline(never)]
    fn leaders(&mut self, plan: &Plan, pairs: &PairSet, failed: &PairSet) -> PairSet {
        let (cpu, start, mut leaders) = (self.cpu, self.range.start, PairSet::EMPTY);
        let (halves, found) = (
            self.room.halves(cpu, self.lanes, pairs),
            &mut Measured::default(),
        );
        measure(cpu, plan, halves, found);
        let peaks = Metric::ALL
            .into_iter()
            .zip(found.peaks)
            .map(|peak| (peak, pairs));
        let worst = (
            (Metric::Abs, largest_difference(cpu, halves, failed)),
            failed,
        );
        let is_in_order = self.job.order().is_none();
        let peaks = peaks
            .chain([worst])
            .map(|(peak, pairs)| find(cpu, &plan.grid, halves, pairs, peak, is_in_order));
        // Beyond f64 all differences count as equal, so the first leads.
        let firsts = [*pairs, *failed]
            .into_iter()
            .filter(|_| L::FORMAT.bits == 64);
        for position in peaks
            .chain(firsts)
            .filter_map(|pairs| self.job.first_of(start, &pairs))
        {
            leaders.insert_if(position - start, true);
        }
        leaders
    }

    /// Adds some `pairs`, unless one is not finite. Zeros in place of the others change no sum.
    #[inline]
    fn try_add<const ALL: bool>(&mut self, pairs: &PairSet, sums: &mut Sums) -> bool {
        let lanes = self.room.only(self.cpu, self.lanes, pairs);
        let place = self.job.place_in_sums(self.range.start);
        add::<L, ALL>(
            self.cpu,
            lanes,
            self.job.sources(self.range.start),
            place,
            sums,
        )
    }
}

impl<L: Summable> Staged<L> for Block<'_, L> {
    type Plan = Plan;

    #[inline]
    fn judge(&self, plan: &Plan, open: &PairSet) -> Result<Verdicts, Fault> {
        let beyond = match self.job.tolerance.has(Flag::Bitwise) {
            true => PairSet::EMPTY,
            false => self.beyond_lanes(open),
        };
        let mut verdicts = self.judge_in_lanes(plan, *open - beyond)?;
        verdicts.unsure = verdicts.unsure | beyond;
        Ok(verdicts)
    }

    #[inline]
    fn measure(
        &mut self,
        plan: &Plan,
        open: &PairSet,
        measured: &mut Measured,
    ) -> Result<(), Fault> {
        let (mut beyond, mut non_finite) = (self.beyond_lanes(open), None);
        let (mut finite, mut too_far) = (*open - beyond, PairSet::EMPTY);
        // An error that is not finite hides the peaks. So the pairs behind one are taken out, and the rest
        // measured again: first NaNs and infinities, and then finite pairs whose errors overflow the lanes.
        let all_pass = loop {
            if *self.expects_non_finite && non_finite.is_none() {
                non_finite = Some(self.take_non_finite(&mut finite));
            }
            let lanes = self.room.only(self.cpu, self.lanes, &finite);
            let all_pass = measure(self.cpu, plan, lanes, measured);
            match measured.overflow::<L>() {
                None => break all_pass,
                Some(Metric::Abs) if non_finite.is_none() => *self.expects_non_finite = true,
                Some(metric) => {
                    let infinite = (metric, L::INFINITY);
                    let overflowed =
                        find(self.cpu, &plan.grid, self.lanes, &finite, infinite, false);
                    (!overflowed.is_empty()).then_some(()).ok_or(Fault)?;
                    (finite, beyond) = (finite - overflowed, beyond | overflowed);
                    if SPECIALISED_LOOPS && metric == Metric::Abs {
                        too_far = overflowed;
                    }
                }
            }
        };
        // The lanes of the other pairs were set to zero.
        measured.zeros -= (self.lanes.actual.len() * GROUP) as u64 - finite.len();
        (measured.finite, measured.non_finite) = (finite, non_finite.unwrap_or_default());
        if !(all_pass && self.job.tolerance.bounds_suffice()) {
            measured.verdicts = self.judge_in_lanes(plan, finite)?;
        }
        measured.unmeasured = beyond;
        measured.worst = match &measured.verdicts.failed {
            failed if failed.is_empty() || *failed == finite => {
                measured.peaks[Metric::Abs as usize]
            }
            failed => largest_difference(self.cpu, self.lanes, failed),
        };
        if SPECIALISED_LOOPS && !too_far.is_empty() {
            // The reference need only measure their leaders.
            let Verdicts { failed, unsure } = self.judge_in_lanes(plan, too_far)?;
            let followers = too_far - unsure - self.leaders(plan, &too_far, &failed);
            measured.unmeasured = beyond - followers;
            measured.verdicts.failed = measured.verdicts.failed | (failed & followers);
        }
        Ok(())
    }

    fn find(&self, plan: &Plan, metric: Metric, bits: u64, pairs: &PairSet) -> PairSet {
        let (grid, is_in_order) = (&plan.grid, self.job.order().is_none());
        let sought = (metric, bits);
        find(self.cpu, grid, self.lanes, pairs, sought, is_in_order)
    }

    #[inline]
    fn add<const ALL: bool>(
        &mut self,
        open: &mut PairSet,
        sums: &mut Sums,
    ) -> Result<PairSet, Fault> {
        // Only 64-bit types have values that f64 cannot square safely. Those skip the lanes, so their order is free.
        let (formats, mut extreme) = (self.job.formats(), PairSet::EMPTY);
        if const { L::FORMAT.bits == 64 } && formats.expected.bits.max(formats.actual.bits) == 64 {
            let least = Format::F64.power_of_two(LANE_RANGE.start);
            let limit = Format::F64.power_of_two(Sums::lane_ceiling(formats));
            extreme = outside(self.cpu, self.lanes, open, least, limit);
        }
        let mut finite = open.take() - extreme;
        if *self.expects_non_finite || !self.try_add::<ALL>(&finite, sums) {
            let taken = self.take_non_finite(&mut finite);
            sums.non_finite_failures += taken.failed.len();
            sums.non_finite_passes += u64::from(taken.pairs) - taken.failed.len();
            // What is left is within `LANE_RANGE`, and so cannot overflow.
            self.try_add::<ALL>(&finite, sums)
                .then_some(())
                .ok_or(Fault)?;
        }
        sums.finite += finite.len();
        Ok(extreme)
    }

    fn take_failures(&mut self, open: &mut PairSet) -> PairSet {
        self.take_non_finite(open).failed
    }

    fn steps(
        &mut self,
        open: &PairSet,
        out: &mut [Group<L>],
    ) -> Result<(PairSet, Verdicts), Fault> {
        let unsure = self.beyond_lanes(open);
        let mut counted = *open - unsure;
        let failed = self.take_non_finite(&mut counted).failed;
        let grid = &Grid::new::<L>(self.job.formats().actual);
        write_steps(self.cpu, grid, self.lanes, out);
        Ok((counted, Verdicts { failed, unsure }))
    }

    fn with_values(&self, _: usize, _: &PairSet, take: impl FnOnce(LanePairs<L>)) -> PairSet {
        take(self.lanes);
        PairSet::EMPTY
    }
}
