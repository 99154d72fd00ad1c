//! The one test of every *place*: it holds nearly all the gross failures, and beside it all is calm.
//! The places that need no heap are here too: a box, and one residue of a period.

use super::finding::{Cause, Finding, IndexBox};
use super::pairs::PairReader;
use super::point::{Coordinates, Pair, size};
use super::ruler::Grade;
use super::survey::Survey;
use crate::outcome::Region;
use core::iter::zip;

/// This share of a place must be wrong. A bug does not show where the right and the wrong value are both
/// small. The noise of one very large channel is gross only where its values cancel, which is in about a tenth.
const LEAST_FILL: f64 = 1.0 / 3.0;

/// Any set of slices lies in the residues of some period, so these must be fuller.
pub(super) const LEAST_PERIODIC_FILL: f64 = 0.6;

/// A last axis of at most this extent is taken for interleaved channels.
const MOST_CHANNELS: usize = 16;

/// The errors of a group of pairs.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub pairs: f64,
    failures: f64,
    pub wrong: f64,
    pub gross: f64,
    excess: f64,
    /// Over the ordinary pairs: Σ|a − e| and Σ|e|.
    pub errors: f64,
    pub sizes: f64,
}

impl Tally {
    #[inline(always)]
    pub fn add(&mut self, survey: &Survey, pair: &Pair, grade: Grade) {
        self.pairs += 1.0;
        self.failures += f64::from(pair.failed);
        self.wrong += f64::from(grade.excess > 1.0);
        self.gross += f64::from(grade.is_gross);
        self.excess += grade.excess;
        if survey.sizes.is_ordinary(pair.point.expected) {
            self.errors += grade.error;
            self.sizes += size(pair.point.expected);
        }
    }

    pub fn mean_excess(&self) -> f64 {
        self.excess / self.pairs
    }
}

pub(super) struct Search<'a> {
    pub survey: &'a Survey<'a>,
    is_mended: bool,
    best: Option<Finding>,
    /// The pairs in the best.
    volume: f64,
}

/// The smallest place, and its last axis as a period if it is one interleaved channel.
#[inline(never)]
pub(super) fn find(survey: &Survey, is_mended: bool) -> [Option<Finding>; 2] {
    if !survey.is_clear() || (is_mended && 8 * survey.gross.sample.count > 5 * survey.compared) {
        return [None; 2];
    }
    let search = &mut Search {
        survey,
        is_mended,
        best: None,
        volume: f64::INFINITY,
    };
    let (gross, extents) = (&survey.gross, survey.pairs.extents());
    let corners = zip(&gross.low, &gross.high).take(extents.len());
    // Nothing is smaller than a box that is full.
    let volume: f64 = (corners.clone().map(|(low, high)| (high - low + 1) as f64)).product();
    if (gross.sample.count as f64) < volume * 31.0 / 32.0 {
        zip(0.., extents).for_each(|(axis, &extent)| search.periodic(axis, extent));
        #[cfg(feature = "std")]
        super::further::places(search);
    }
    let region = box_between(survey.pairs, [gross.low, gross.high]);
    search.offer(region, &|pair| {
        zip(corners.clone(), &pair.at).all(|((low, high), at)| low <= at && at <= high)
    });
    let channel = search.best.and_then(|best| {
        let Cause::Region(place) = best.cause else {
            return None;
        };
        let mut narrow = place.narrow_ranges();
        let ((axis, range), &period) = (narrow.next()?, extents.last()?);
        let cause = Cause::Periodic {
            axis,
            period,
            residue: range.start,
        };
        let is_channel = axis + 1 == extents.len() && range.len() == 1 && period <= MOST_CHANNELS;
        is_channel.then(|| cause.explaining(best.explains))
    });
    [search.best, channel]
}

pub(super) fn box_between(pairs: &PairReader, corners: [Coordinates; 2]) -> Cause {
    let region = Region::between(corners.map(|at| pairs.index_of(&at)));
    let shape = pairs.shape;
    Cause::Region(IndexBox { region, shape })
}

impl Search<'_> {
    /// A place takes the lead only with under 3/4 of the pairs of the best so far.
    #[inline(never)]
    pub fn offer(&mut self, cause: Cause, contains: &dyn Fn(&Pair) -> bool) {
        let (survey, all) = (self.survey, self.survey.compared as f64);
        // To say that all but one row is wrong helps only where nothing better is known.
        let runs = match cause {
            Cause::Region(place) => place.narrow_ranges().count(),
            Cause::Slices { runs } | Cause::Border { runs } => runs.len(),
            _ => usize::MAX,
        };
        let may_be_most = (1..=2).contains(&runs) && !self.is_mended;
        let share = survey.sizes.ordinary.share(survey.pairs, contains);
        if survey.gross.sample.share(survey.pairs, contains) < 0.8
            || (share > 0.9 && !may_be_most)
            || (share > 0.25 && (survey.failed.count as f64) < share * all / 16.0)
        {
            return;
        }
        let mut sides = [Tally::default(); 2];
        survey.each_of(1, |pair, grade| {
            sides[usize::from(contains(pair))].add(survey, pair, grade);
        });
        let [outside, inside] = sides;
        let share = inside.pairs / (inside.pairs + outside.pairs);
        // Under a tight tolerance everything fails, and a failure is no sign.
        let (filled, least_excess) = match 16.0 * outside.failures <= inside.failures {
            true => (inside.failures, 0.0),
            false => (inside.wrong, 2.0),
        };
        let least_fill = match cause {
            Cause::Periodic { .. } => LEAST_PERIODIC_FILL,
            _ => LEAST_FILL,
        };
        // Errors that grow along a signal fill a box too, but beside it they are not far smaller.
        let calm = outside.mean_excess();
        let contrast = if calm < 0.25 { 8.0 } else { 100.0 };
        let holds = inside.gross >= 19.0 * outside.gross
            && filled >= least_fill * inside.pairs
            && inside.mean_excess() >= (contrast * calm).max(least_excess)
            // Scattered failures would all fall there less than once in 100.
            && libm::pow(share, inside.gross - 1.0) <= 1e-2
            // The rest is not just masks and zeros, and the place is not just one of large values.
            && (outside.sizes > 0.0 || inside.sizes == 0.0)
            && inside.errors >= survey.ruler.rounding * inside.sizes;
        if holds && (may_be_most || share <= 5.0 / 8.0) && inside.pairs < 0.75 * self.volume {
            let mut finding = cause.explaining(inside.failures as u64);
            finding.is_full = 8.0 * inside.wrong >= 7.0 * inside.pairs;
            (self.best, self.volume) = (Some(finding), inside.pairs);
        }
    }

    /// The period is the greatest common divisor of the distances between failures. Any two slices have one,
    /// so it must come four times, or be a number of lanes that the axis is made of.
    fn periodic(&mut self, axis: usize, extent: usize) {
        let (pairs, sample) = (self.survey.pairs, &self.survey.gross.sample);
        let coordinate = |pair: &Pair| *pair.at.get(axis).unwrap_or(&0);
        let mut all = sample.pairs(pairs).map(|pair| coordinate(&pair));
        let first = all.next().unwrap_or(0);
        let period = all.fold(0, |period, other| gcd(period, first.abs_diff(other)));
        let is_lanes = period.is_power_of_two() && extent.is_multiple_of(period);
        if period > 1 && (extent / 4 >= period || is_lanes) {
            let residue = first % period;
            let cause = Cause::Periodic {
                axis,
                period,
                residue,
            };
            self.offer(cause, &|pair| coordinate(pair) % period.max(1) == residue);
        }
    }
}

fn gcd(mut left: usize, mut right: usize) -> usize {
    while let Some(remainder) = left.checked_rem(right) {
        (left, right) = (right, remainder);
    }
    left
}
