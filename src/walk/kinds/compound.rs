//! A block of scaled or complex values. Its kernels measure the *ordinary* pairs, and defer the rest.

use super::Staged;
use crate::kernel::classify::Verdicts;
use crate::kernel::compound::sort::{Bounds, sort};
use crate::kernel::compound::sum::add;
use crate::kernel::compound::{Measurable, Needs, write, write_values};
use crate::kernel::pairs::{Group, LanePairs};
use crate::kernel::peaks::Measured;
use crate::kernel::set_aside::{find_bits, find_nans};
use crate::outcome::{Fault, Metric};
use crate::rule::reference::{SUM_LANES, Sums};
use crate::simd::{Cpu, Lane, PairSet};
use crate::tuning::GROUP;
use crate::walk::{Buffer, Job, PairBuffer};
use core::ops::Range;

pub(crate) struct Compound<'a, P> {
    pub job: &'a Job<'a>,
    pub cpu: Cpu,
    pub range: Range<usize>,
    pub pairs: P,
}

impl<P> Compound<'_, P> {
    fn needs<L: Lane>(&self) -> Needs {
        Needs::new::<L>(self.job.tolerance, self.job.formats().actual)
    }

    fn groups(&self) -> usize {
        self.range.len().div_ceil(GROUP)
    }

    /// Sorts the `open` pairs under `bounds`, and under their own.
    #[inline]
    fn sort<L: Lane, const MEASURES: bool>(
        &self,
        bounds: &Bounds,
        open: &PairSet,
        out: &mut Measured,
    ) -> Result<(), Fault>
    where
        P: Measurable<L>,
    {
        let mut sort_with =
            |own: &[_]| sort::<L, MEASURES>(self.cpu, &self.pairs, bounds, own, open, out);
        match self.job.bounds {
            Some(own) => own.with_lanes::<L>(self.cpu, &self.range, &mut sort_with)?,
            None => sort_with(&[]),
        }
        Ok(())
    }
}

/// Sums are taken only of blocks that were staged for f64 lanes.
impl<L: Lane, P: Measurable<L> + Measurable<f64>> Staged<L> for Compound<'_, P> {
    type Plan = Bounds;

    fn judge(&self, bounds: &Bounds, open: &PairSet) -> Result<Verdicts, Fault> {
        let sorted = &mut Measured::default();
        self.sort::<L, false>(bounds, open, sorted)?;
        let (failed, unsure) = (sorted.verdicts.failed, sorted.unmeasured);
        Ok(Verdicts { failed, unsure })
    }

    fn measure(
        &mut self,
        bounds: &Bounds,
        open: &PairSet,
        out: &mut Measured,
    ) -> Result<(), Fault> {
        self.sort::<L, true>(bounds, open, out)
    }

    #[inline(never)] // Peaks seldom move.
    fn find(&self, bounds: &Bounds, metric: Metric, bits: u64, pairs: &PairSet) -> PairSet {
        let buffer = &mut Buffer::<L::Code>::new();
        let errors = buffer.groups(self.groups());
        write::<L>(self.cpu, &self.pairs, &bounds.needs, metric, errors);
        find_bits::<L>(self.cpu, errors, bits, pairs)
    }

    fn add<const ALL: bool>(
        &mut self,
        open: &mut PairSet,
        sums: &mut Sums,
    ) -> Result<PairSet, Fault> {
        debug_assert!(L::FORMAT.bits == 64);
        let first = self.job.place_in_sums(self.range.start);
        let needs = &self.needs::<f64>();
        let stop = add::<ALL>(self.cpu, &self.pairs, needs, open, first, sums);
        // Each lane must get its terms in order, so the reference has its turn before the kernel goes on.
        let added = *open & PairSet::first(stop);
        let deferred = (*open - added) & PairSet::first(stop + SUM_LANES);
        sums.finite += added.len();
        *open = *open - added - deferred;
        Ok(deferred)
    }

    fn steps(
        &mut self,
        open: &PairSet,
        out: &mut [Group<L>],
    ) -> Result<(PairSet, Verdicts), Fault> {
        // Under any number of steps, each pair passes that the kernel can count.
        let any_steps = &self.job.tolerance.or_ulps(u64::MAX);
        let bounds = &Bounds::new::<L>(any_steps, self.job.formats().actual);
        let verdicts = Staged::<L>::judge(self, bounds, open)?;
        write::<L>(self.cpu, &self.pairs, &bounds.needs, Metric::Steps, out);
        Ok((*open - verdicts.unsure, verdicts))
    }

    #[inline(never)] // Few walks take this stack.
    fn with_values(&self, part: usize, open: &PairSet, take: impl FnOnce(LanePairs<L>)) -> PairSet {
        let (room, needs) = (&mut PairBuffer::<L>::new(), &self.needs::<L>());
        let [expected, actual] = room.groups(self.groups());
        write_values::<L>(self.cpu, &self.pairs, needs, part, [expected, actual]);
        let lanes = LanePairs { expected, actual };
        take(lanes);
        find_nans(self.cpu, lanes, open)
    }
}
