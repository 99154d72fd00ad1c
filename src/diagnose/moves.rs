//! a[i] = e[map(i)]. These are the maps that need no search.

use super::finding::Cause;
use super::list::List;
use super::pairs::PairReader;
use super::point::{Coordinates, Pair, Point};
use super::trial::{Trial, best_of};
use crate::outcome::MAX_RANK;
use core::array::from_fn;
use core::iter::zip;

/// Further than an index is off by mistake, or than a small filter pads.
const LONGEST_SHIFT: isize = 8;

/// How far the values have moved on each axis. Each is less than its extent in size.
pub(super) type Distances = [isize; MAX_RANK];

/// What a move lets in at the edge is anyone's guess, and is mended only if it is the other edge.
fn moved_back(pairs: &PairReader, by: &Distances, pair: &Pair) -> Point {
    let mut at = pair.at;
    for ((at, &by), &extent) in zip(&mut at, by).zip(pairs.extents()) {
        let from = at.wrapping_add_signed(-by);
        *at = match from < extent {
            true => from,
            false if by > 0 => from.wrapping_add(extent),
            false => from - extent,
        };
    }
    pairs.against(pair, pairs.index_of(&at))
}

/// Offers the best of some moves. On a smooth signal, the next one nearly holds too.
pub(super) fn displaced(trial: &mut Trial, moves: impl Iterator<Item = Distances>) {
    let (pairs, survey) = (trial.pairs, trial.survey);
    let misses = |by: &Distances| trial.misses(&|pair| moved_back(pairs, by, pair));
    let Some(by) = best_of(moves, misses) else {
        return;
    };
    let mut moving = by.into_iter().enumerate().filter(|&(_, by)| by != 0);
    let cause = match (moving.next(), moving.next()) {
        (Some((axis, by)), None) if by.abs() <= LONGEST_SHIFT => Cause::Shift { axis, by },
        _ => Cause::Displaced {
            by: List::of(by.into_iter().take(pairs.extents().len())),
        },
    };
    // Where an index overflows, only the values beyond have moved.
    let is_partial = matches!(cause, Cause::Displaced { .. }) && !survey.is_mostly_wrong();
    trial.offer(
        cause,
        &|pair| match is_partial && survey.ruler.excess(pair.point) <= 1.0 {
            true => pair.point,
            false => moved_back(pairs, &by, pair),
        },
    );
}

pub(super) fn shifts(trial: &mut Trial) {
    let distances = (1..=LONGEST_SHIFT).flat_map(|by| [by, -by]);
    let inner_first = trial.pairs.extents().iter().enumerate().rev();
    let moves = distances.flat_map(|by| {
        let long_enough = (inner_first.clone()).filter(move |it| by.unsigned_abs() < *it.1);
        long_enough.map(move |(axis, _)| from_fn(|other| if other == axis { by } else { 0 }))
    });
    displaced(trial, moves);
}

/// One side's memory, read with other strides, is the other side. What lies beyond it is not mended.
pub(super) fn restrided(
    pairs: &PairReader,
    of_actual: bool,
    strides: &Coordinates,
    pair: &Pair,
) -> Point {
    match pairs.offset_of(&pair.at, strides) {
        index if index >= pairs.len() => pair.point,
        index if of_actual => pairs.decoded(pair.index, pairs.codes(index)),
        index => pairs.against(pair, index),
    }
}

/// Either side may be the one that was laid out in the other shape.
pub(super) fn axes_swapped(trial: &mut Trial) {
    let (pairs, rank) = (trial.pairs, trial.pairs.extents().len());
    for [low, high] in (0..rank).flat_map(|low| (low + 1..rank).map(move |high| [low, high])) {
        let partner = |axis| {
            if axis == low || axis == high {
                low + high - axis
            } else {
                axis
            }
        };
        let mut swapped = pairs.shape;
        swapped.values = from_fn(|axis| *pairs.shape.values.get(partner(axis)).unwrap_or(&0));
        let strides = from_fn(|axis| swapped.stride(partner(axis)));
        for of_actual in [true, false] {
            let undo = |pair: &Pair| restrided(pairs, of_actual, &strides, pair);
            trial.offer(Cause::AxesSwapped { axes: [low, high] }, &undo);
        }
    }
}
