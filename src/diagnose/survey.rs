//! One pass that sorts the failures by how far they stand above the rounding noise.

use super::pairs::{PairReader, Pass};
use super::sample::Sample;
use super::sizes::Sizes;
use super::threshold::Threshold;
use crate::outcome::{Fault, Region};
use core::ops::ControlFlow;

/// The failures beyond a threshold: how many, a sample, and the box around them.
#[derive(Clone)]
pub(super) struct Level {
    pub threshold: Threshold,
    pub sample: Sample,
    pub region: Region,
}

impl Level {
    fn new(threshold: Threshold) -> Self {
        Self {
            threshold,
            sample: Sample::new(),
            region: Region::default(),
        }
    }

    pub fn count(&self) -> u64 {
        self.sample.count
    }
}

/// The failures by level. Each level includes the one after it.
pub(super) struct Survey {
    /// All of them.
    pub failed: Level,
    /// More than the types' own rounding, but perhaps like every other pair's error.
    pub faint: Level,
    /// Far above the noise. A finding must account for most of these.
    pub gross: Level,
    /// So far above it that they are surely a bug.
    pub glaring: Level,
    /// The failures with a NaN or an infinity.
    pub non_finite: u64,
    /// The pairs that are not masked out.
    pub compared: u64,
}

impl Survey {
    #[inline(never)]
    pub fn of(pairs: &PairReader, sizes: &Sizes, compared: u64) -> Result<Self, Fault> {
        let [faint, gross, glaring] = Threshold::all(pairs, sizes)?;
        let mut survey = Self {
            failed: Level::new(Threshold::ZERO),
            faint: Level::new(faint),
            gross: Level::new(gross),
            glaring: Level::new(glaring),
            non_finite: 0,
            compared,
        };
        pairs.each_run(Pass::Failures, &mut |run, failed| {
            let [faint, gross, glaring, not_finite] = run.sets(move |point| {
                let beyond = |level: Threshold| level.is_exceeded_by(point);
                let is_special = !point.is_finite();
                [beyond(faint), beyond(gross), beyond(glaring), is_special]
            });
            for (level, set) in [
                (&mut survey.failed, failed),
                (&mut survey.faint, faint & failed),
                (&mut survey.gross, gross & failed),
                (&mut survey.glaring, glaring & failed),
            ] {
                level.sample.add(run.range.start, &set);
                level.region.cover(&pairs.shape, run.range.start, &set.0);
            }
            survey.non_finite += (failed & not_finite).len();
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(survey)
    }

    /// Noise with a long tail can outnumber a few wrong values among the gross failures. If it may
    /// have, this leaves only the glaring ones as gross, and says so.
    pub fn keep_only_glaring(&mut self) -> bool {
        let are_outnumbered = self.glaring.count() > 0 && !self.is_mostly(self.glaring.count());
        if are_outnumbered {
            self.gross = self.glaring.clone();
        }
        are_outnumbered
    }

    /// Whether so many failures are most of the gross ones.
    pub fn is_mostly(&self, count: u64) -> bool {
        2 * count > self.gross.count()
    }

    /// Whether the gross failures are too many for the tail of the noise. That may hold two by chance,
    /// or up to an eighth of the pairs, as where one large channel cancels.
    fn are_common(&self) -> bool {
        self.gross.count() > (self.compared / 8).max(2)
    }

    /// Whether the gross failures are enough for a pattern. Two make one by chance. So may a dozen
    /// that are the tail of the noise, and of such a tail less than a third is glaring.
    pub fn is_clear(&self) -> bool {
        let is_glaring = 3 * self.glaring.count() > self.gross.count();
        self.are_common() || self.gross.count() >= if is_glaring { 3 } else { 16 }
    }

    /// Whether the faint failures are enough to show a law. Values that recur round alike, so it takes
    /// 8 different ones, whose errors of many steps hardly ever agree by chance. Errors of
    /// a step or so have only their sign, which 29 of 32 share once in 400,000.
    pub fn are_faint_enough(&self, pairs: &PairReader) -> Result<bool, Fault> {
        let sample = &self.faint.sample;
        let are_many_steps = sample.mostly(pairs, |point| point.error() > 8.0 * point.step)?;
        Ok((are_many_steps || self.faint.count() >= 32) && sample.variety(pairs)? >= 8)
    }

    /// Whether the failures are more than noise.
    pub fn has_large_errors(&self) -> bool {
        self.glaring.count() + self.non_finite > 0 || self.are_common()
    }

    /// The number of gross failures at whose indices `holds` is true.
    pub fn count_gross(
        &self,
        pairs: &PairReader,
        holds: impl Fn(usize) -> bool,
    ) -> Result<u64, Fault> {
        let sample = &self.gross.sample;
        if sample.len() as u64 == sample.count {
            return Ok(sample.indices().filter(|&index| holds(index)).count() as u64);
        }
        let mut count = 0;
        pairs.each_run(Pass::Failures, &mut |run, failed| {
            let gross = self.gross.threshold.exceeded_in(run) & failed;
            let indices = gross.offsets().map(|offset| run.range.start + offset);
            count += indices.filter(|&index| holds(index)).count() as u64;
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(count)
    }
}
