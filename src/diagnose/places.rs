//! Findings on where the failures lie.

use super::finding::{Cause, Finding, Findings, IndexBox};
use super::pairs::{Axis, PairReader};
use super::sample::Sample;
use super::sizes::Sizes;
use super::survey::{Level, Survey};
use crate::outcome::Fault;

/// Failures *fill* some places if they take this share of them. A bug does not show where the right
/// and the wrong value are both small, as in most of a softmax. The noise of one very large channel is
/// gross only where its values cancel, which is in about a tenth.
const LEAST_FILL: f64 = 0.2;

pub(super) fn find(
    pairs: &PairReader,
    sizes: &Sizes,
    survey: &Survey,
    findings: &mut Findings,
) -> Result<(), Fault> {
    if !survey.is_clear() {
        return Ok(());
    }
    let places = Places {
        pairs,
        survey,
        ordinary: &sizes.ordinary,
    };
    let mut channel = None;
    for axis in pairs.axes() {
        match places.periodic(axis)? {
            Some((finding, period)) if period < axis.extent => {
                // The box around a lane would add nothing.
                findings.push(finding);
                return Ok(());
            }
            found => channel = found.map(|(finding, _)| finding),
        }
    }
    findings.extend(places.region()?.into_iter().chain(channel));
    Ok(())
}

struct Places<'a> {
    pairs: &'a PairReader<'a>,
    survey: &'a Survey,
    ordinary: &'a Sample,
}

impl Places<'_> {
    /// Whether `count` failures fill the `volume` places that `contain` them, and that is remarkable:
    /// the places leave out an eighth of the array, scattered failures would all fall there less than
    /// once in 100, and the rest is not just masks and zeros.
    fn are_filled(&self, volume: usize, count: u64, contain: impl Fn(usize) -> bool) -> bool {
        let share = volume as f64 / self.pairs.len() as f64;
        let chance = libm::pow(share, count as f64 - 1.0);
        let fill = count as f64 / (share * self.survey.compared as f64);
        let has_data_outside =
            || self.ordinary.count == 0 || !self.ordinary.indices().all(&contain);
        fill >= LEAST_FILL && share <= 7.0 / 8.0 && chance <= 1e-2 && has_data_outside()
    }

    /// One stray failure widens a box, and a faint edge shrinks it. So each level offers its own,
    /// and the one with the most failures times their density wins.
    fn region(&self) -> Result<Option<Finding>, Fault> {
        let (survey, shape) = (self.survey, self.pairs.shape);
        let volume = |level: &Level| -> usize {
            let ranges = level.region.ranges(&shape);
            ranges.map(|range| range.len()).product()
        };
        let merit = |level| {
            let count = Level::count(level) as f64;
            count * count / volume(level) as f64
        };
        let is_fit = |level: &&Level| {
            let contain = |index| {
                let mut ranges = level.region.ranges(&shape).zip(self.pairs.axes());
                ranges.all(|(range, axis)| range.contains(&axis.coordinate(index)))
            };
            // If too few of a level are gross to fill its box, the rest may be noise.
            survey.is_mostly(level.count())
                && survey.gross.count() as f64 >= LEAST_FILL * level.count() as f64
                && self.are_filled(volume(level), level.count(), contain)
        };
        let levels = [&survey.glaring, &survey.gross, &survey.faint];
        let fit = levels.into_iter().chain([&survey.failed]).filter(is_fit);
        let better = |a, b| if merit(b) > merit(a) { b } else { a };
        Ok(match fit.reduce(better) {
            Some(best @ &Level { region, .. }) if self.has_an_edge(best)? => {
                Some(Cause::Region(IndexBox { region, shape }).explaining(best.count()))
            }
            _ => None,
        })
    }

    /// Whether the errors drop sharply around a level's box. Rounding errors that grow along a
    /// signal, or toward a pole, fill a box too, but just outside it they are still a third as large.
    ///
    /// Each sampled failure is compared with the pairs just outside the box, in line with it on each axis.
    fn has_an_edge(&self, level: &Level) -> Result<bool, Fault> {
        const DROP: f64 = 8.0;
        // One line beside the box could be small by chance, as where a wave crosses zero.
        const DEEPEST: usize = 4;
        let (pairs, mut near, mut large) = (self.pairs, 0, 0);
        for (number, index) in level.sample.indices().enumerate() {
            let (error, depth) = (pairs.at(index)?.1.error(), number % DEEPEST);
            for (range, axis) in level.region.ranges(&pairs.shape).zip(pairs.axes()) {
                debug_assert!(range.contains(&axis.coordinate(index)));
                let line = index - axis.coordinate(index) * axis.stride;
                for side in [range.start.wrapping_sub(1 + depth), range.end + depth] {
                    if side < axis.extent && pairs.selects(line + side * axis.stride) {
                        let (_, outside) = pairs.at(line + side * axis.stride)?;
                        near += 1;
                        large += usize::from(DROP * (outside.error() - outside.step / 2.0) > error);
                    }
                }
            }
        }
        // Some errors of a bug are small by chance, so a quarter of the neighbours may rival theirs.
        Ok(4 * large <= near)
    }

    /// The period is the greatest common divisor of the distances between failures.
    fn periodic(&self, axis: Axis) -> Result<Option<(Finding, usize)>, Fault> {
        let survey = self.survey;
        // One stray would spoil the divisor. Sixteen distances share a further factor once in 60,000.
        let sample = match survey.glaring.count() {
            16.. => &survey.glaring.sample,
            _ => &survey.gross.sample,
        };
        let mut coordinates = sample.indices().map(|index| axis.coordinate(index));
        let first = coordinates.next().unwrap_or(0);
        let period = match coordinates.fold(0, |period, other| gcd(period, first.abs_diff(other))) {
            0 if axis.stride == 1 && axis.extent < self.pairs.len() => axis.extent,
            0 | 1 => return Ok(None),
            period => period,
        };
        let residue = first % period.max(1);
        let per_line = (axis.extent - residue).div_ceil(period.max(1));
        let volume = self.pairs.len() / axis.extent.max(1) * per_line;
        let is_at_residue = |index| axis.coordinate(index) % period.max(1) == residue;
        let holds =
            |count| survey.is_mostly(count) && self.are_filled(volume, count, is_at_residue);
        if !holds(survey.gross.count()) {
            return Ok(None);
        }
        let count = survey.count_gross(self.pairs, is_at_residue)?;
        let cause = Cause::Periodic {
            axis: axis.number,
            period,
            residue,
        };
        Ok(holds(count).then(|| (cause.explaining(count), period)))
    }
}

fn gcd(mut left: usize, mut right: usize) -> usize {
    while let Some(remainder) = left.checked_rem(right) {
        (left, right) = (right, remainder);
    }
    left
}
