//! The ideas that need a heap, for a search or a table. Each is held to the same test as those that do not.

mod fits;
mod functions;
mod grid;
mod moves;
mod places;
mod slight;

pub(super) use places::places;
pub(super) use slight::{decimals, small_factor};

use super::finding::Finding;
use super::point::Pair;
use super::sample::scramble;
use super::survey::Survey;
use super::trial::Trial;
use std::vec::Vec;

/// A sample for statistics has at most so many pairs.
const MOST_SAMPLED: usize = 1 << 15;

/// Fewer wrong pairs would fit one of the thousands of maps in a search by chance.
const LEAST_FOR_SEARCH: u64 = 16;

/// Offers the further mends, from the simplest on.
pub(super) fn mends(trial: &mut Trial) {
    functions::not_clamped(trial);
    functions::wrapped(trial);
    moves::reversed(trial);
    if trial.is_open() && trial.sample.count >= LEAST_FOR_SEARCH {
        if trial.best.is_none() {
            moves::strided(trial, true);
            moves::strided(trial, false);
        }
        if trial.best.is_none() {
            moves::far(trial);
        }
        moves::permuted(trial);
        fits::each_slice(trial);
    }
    functions::bit_flipped(trial);
}

/// A law that cannot be undone, or else a trend. They go by a pair from each of [`MOST_SAMPLED`] equal stretches.
pub(super) fn law(survey: &Survey) -> Option<Finding> {
    if survey.wrong.count < LEAST_FOR_SEARCH {
        return None;
    }
    let (len, gap) = (
        survey.pairs.len(),
        survey.pairs.len().div_ceil(MOST_SAMPLED),
    );
    let indices = (0..len / gap).map(|number| number * gap + draw([number, 0, 0], gap));
    let mut sample = Vec::from_iter(indices.filter_map(|index| evidence(survey, index)));
    sample.retain(|pair| pair.point.is_finite());
    let cause = functions::any_function(survey, &sample)
        .or_else(|| moves::any_order(survey))
        .or_else(|| places::trend(survey, &sample));
    Some(cause?.explaining(0))
}

/// The pair at an index, if it is evidence.
fn evidence(survey: &Survey, index: usize) -> Option<Pair> {
    let (pairs, pair) = (survey.pairs, survey.pairs.at(index));
    let passes = || {
        pairs
            .failures(&(index..index + 1))
            .is_ok_and(|it| it.is_empty())
    };
    (pairs.job.selects(index) && !(survey.grade(&pair).is_gross && passes())).then_some(pair)
}

/// A number below `limit` that looks random, and is the same for the same seeds.
fn draw(seeds: [usize; 3], limit: usize) -> usize {
    let mixed = (seeds.iter()).fold(0, |mixed, &seed| scramble(mixed ^ seed as u64));
    (mixed % limit as u64) as usize
}
