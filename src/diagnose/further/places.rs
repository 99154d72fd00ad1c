//! Places that come from grouping the pairs by a key, and asking which groups are wrong.

use super::grid::Grid;
use crate::diagnose::finding::{Cause, Runs};
use crate::diagnose::places::{LEAST_PERIODIC_FILL, Search, Tally, box_between};
use crate::diagnose::{List, pairs::Pass, point::Pair, survey::Survey, trial::best_of};
use core::{array::from_fn, iter::zip, ops::Range};
use std::{vec, vec::Vec};

/// Of a longer axis, only so many slices from the first gross failure on are looked at one by one.
const MOST_SLICES: usize = 1 << 16;

/// A mean excess below this is all the same: that of rounding.
const CALM: f64 = 1.0 / 8.0;

/// Rounding errors that build up do not jump by this factor.
const CLIFF: f64 = 6.0;

/// The runs of slices on each axis.
type Sets = Vec<Vec<Range<usize>>>;

/// The slices of an axis, from `start` on.
struct Profile {
    start: usize,
    slices: Vec<Tally>,
}

pub(in crate::diagnose) fn places(search: &mut Search) {
    let (survey, extents) = (search.survey, search.survey.pairs.extents());
    let (mut profiles, mut bands) = (Vec::new(), Vec::new());
    for (j, &extent) in extents.iter().enumerate() {
        let slices = vec![Tally::default(); extent.min(MOST_SLICES)];
        let start = survey.gross.low[j].min(extent - slices.len());
        profiles.push(Profile { start, slices });
        // Only a plane that is roughly square has diagonals.
        let squares =
            (0..j).filter(|&i| extents[i].max(extent).max(32) <= 4 * extents[i].min(extent));
        bands.extend(squares.map(|i| ([i, j], isize::MAX, isize::MIN)));
    }
    let diagonal = |pair: &Pair, [i, j]: [usize; 2]| pair.at[j] as isize - pair.at[i] as isize;
    // Where the slices are large and the failures many, some of them will do.
    let least = survey.pairs.len() / extents.iter().max().unwrap_or(&1);
    let gap = (least >> 8).min(survey.gross.sample.count as usize >> 18);
    survey.each_of(gap.clamp(1, 15), |pair, grade| {
        for (profile, at) in zip(&mut profiles, &pair.at) {
            if let Some(slice) = profile.slices.get_mut(at.wrapping_sub(profile.start)) {
                slice.add(survey, pair, grade);
            }
        }
        for (axes, low, high) in bands.iter_mut().filter(|_| grade.is_gross) {
            let own = diagonal(pair, *axes);
            (*low, *high) = (own.min(*low), own.max(*high));
        }
    });
    for (axis, profile) in profiles.iter().enumerate() {
        repeating(search, axis, profile);
    }
    slices(search, profiles.iter().map(Profile::above_cliff).collect());
    let mostly_wrong = |profile: &Profile| profile.runs(|it| 2.0 * it.wrong > it.pairs);
    border(search, profiles.iter().map(mostly_wrong).collect());
    for (axes, low, high) in bands {
        let contains = |pair: &Pair| (low..=high).contains(&diagonal(pair, axes));
        search.offer(Cause::Diagonals { axes, low, high }, &contains);
    }
    tiles(search);
}

/// The least period whose residues the slices with gross failures fill.
fn repeating(search: &mut Search, axis: usize, profile: &Profile) -> Option<()> {
    const MOST_HITS: usize = 4096;
    let all = (profile.start..).zip(&profile.slices);
    let hits = all.filter(|(_, slice)| 8.0 * slice.gross > slice.pairs);
    let hits = Vec::from_iter(hits.map(|(at, _)| at).take(MOST_HITS));
    let last = hits.get(MOST_HITS - 1);
    let span = last.map_or(profile.slices.len(), |last| last - profile.start);
    let residues = |period: usize| {
        let mut is_hit = vec![false; period];
        hits.iter().for_each(|at| is_hit[at % period] = true);
        is_hit
    };
    let share = |&period: &usize| {
        let share = residues(period).iter().filter(|&&it| it).count() as f64 / period as f64;
        let is_filled = hits.len() as f64 >= LEAST_PERIODIC_FILL * share * span as f64;
        (hits.len() >= 4 && share <= 7.0 / 8.0 && is_filled).then_some(share)
    };
    let periods = (2..=span / 4).filter(|&it| it <= 1024 || it.is_power_of_two());
    let least = periods.clone().find(|it| share(it).is_some())?;
    // Long runs nearly fit the periods just below their own.
    let period = best_of(periods.filter(|it| (least..2 * least).contains(it)), share)?;
    let is_hit = residues(period);
    let (mut sets, mut start) = (vec![Vec::new(); axis + 1], 0);
    for run in is_hit.chunk_by(bool::eq) {
        sets[axis].extend(run[0].then_some(start..start + run.len()));
        start += run.len();
    }
    let residues = listed(search, &sets)?;
    let cause = match residues[..] {
        [[_, start, end]] if end == start + 1 => Cause::Periodic {
            axis,
            period,
            residue: start as usize,
        },
        _ => Cause::Repeating { period, residues },
    };
    search.offer(cause, &|pair| is_hit[pair.at[axis] % period]);
    Some(())
}

impl Profile {
    /// The runs of slices for which a test holds. A gap of fewer than four pairs may be right by chance.
    fn runs(&self, is_in: impl Fn(&Tally) -> bool) -> Vec<Range<usize>> {
        let (mut runs, mut gap) = (Vec::<Range<usize>>::new(), 0.0);
        for (at, slice) in (self.start..).zip(&self.slices) {
            match runs.last_mut() {
                _ if !is_in(slice) => {}
                Some(run) if gap < 4.0 => run.end = at + 1,
                _ => runs.push(at..at + 1),
            }
            gap = if is_in(slice) { 0.0 } else { gap + slice.pairs };
        }
        runs.retain(|run| run.len() < self.slices.len());
        runs
    }

    /// The slices above the widest gap in their errors, if that is a cliff and they are wrong.
    fn above_cliff(&self) -> Vec<Range<usize>> {
        let score = |slice: &Tally| slice.mean_excess().max(CALM);
        let mut scores = Vec::from_iter(self.slices.iter().filter(|it| it.pairs > 0.0).map(score));
        scores.sort_by(f64::total_cmp);
        let gaps = scores.windows(2).map(|two| (two[1] / two[0], two[1]));
        let cliffs = gaps.filter(|&(ratio, high)| ratio >= CLIFF && high >= 1.0);
        let widest = cliffs.max_by(|a, b| a.0.total_cmp(&b.0));
        let least = widest.map_or(f64::INFINITY, |(_, least)| least);
        // One stray failure lifts the mean of its slice too.
        let most = self.slices.iter().map(|it| it.wrong).fold(0.0, f64::max);
        self.runs(|slice| score(slice) >= least && 8.0 * slice.wrong >= most)
    }
}

/// `None` if they are too many to list, or too many for the failures to mean anything.
fn listed(search: &Search, sets: &Sets) -> Option<Runs> {
    let (mut all, count) = (Runs::of([]), sets.iter().flatten().count());
    for (axis, runs) in zip(0.., sets) {
        let narrow = |run: &Range<usize>| Some([axis, run.start as u32, run.end.try_into().ok()?]);
        all.add(runs.iter().filter_map(narrow));
    }
    (all.len() == count && 4 * count as u64 <= search.survey.gross.sample.count).then_some(all)
}

fn is_in((runs, at): (&Vec<Range<usize>>, &usize)) -> bool {
    runs.iter().any(|run| run.contains(at))
}

/// Where the wrong slices of all the axes cross: a box, or a lattice.
fn slices(search: &mut Search, sets: Sets) -> Option<()> {
    let pairs = search.survey.pairs;
    let first = |axis: usize| sets.get(axis).and_then(|runs| runs.first());
    let low = from_fn(|axis| first(axis).map_or(0, |run| run.start));
    let high = from_fn(|axis| first(axis).map_or(pairs.shape.values[axis], |run| run.end));
    let cause = match sets.iter().map(Vec::len).max().filter(|&most| most > 0)? {
        1 => box_between(pairs, [low, high.map(|end| end.saturating_sub(1))]),
        _ => Cause::Slices {
            runs: listed(search, &sets)?,
        },
    };
    let contains = |pair: &Pair| zip(&sets, &pair.at).all(|it| it.0.is_empty() || is_in(it));
    search.offer(cause, &contains);
    Some(())
}

/// The union of the slices that are mostly wrong, if they all lie at the ends of two axes or more.
fn border(search: &mut Search, sets: Sets) {
    let mut axes = zip(&sets, search.survey.pairs.extents());
    if axes.all(|(runs, &extent)| runs.iter().all(|run| run.start == 0 || run.end == extent))
        && sets.iter().filter(|runs| !runs.is_empty()).count() > 1
        && let Some(runs) = listed(search, &sets)
    {
        let contains = |pair: &Pair| zip(&sets, &pair.at).any(is_in);
        search.offer(Cause::Border { runs }, &contains);
    }
}

/// The largest aligned cells on the last two axes that the gross failures fill.
fn tiles(search: &mut Search) {
    let (survey, pairs) = (search.survey, search.survey.pairs);
    let (extents, gross) = (pairs.extents(), &survey.gross.sample);
    // Each failure stands for as many pairs as its cell has for each of its failures.
    let is_filled = |grid: Grid| {
        let volumes = Vec::from_iter(gross.pairs(pairs).map(|probe| {
            let mates = (0..32).map(|it| pairs.at(pairs.index_of(&grid.mate(&probe, it))));
            32.0 / mates.filter(|it| survey.grade(it).is_gross).count().max(1) as f64
        }));
        0.8 * volumes.iter().sum::<f64>() <= volumes.len() as f64
    };
    let mut size = vec![1; extents.len()];
    for axis in (0..extents.len()).rev().take(2) {
        for side in [2, 4, 8, 16, 32, 64, 128, usize::MAX] {
            let filled = core::mem::replace(&mut size[axis], side.min(extents[axis]));
            if !is_filled(Grid::new(pairs, &size)) {
                size[axis] = filled;
                break;
            }
        }
    }
    let grid = Grid::new(pairs, &size);
    if size.iter().product::<usize>() >= 8 && 8 * gross.count <= 5 * survey.compared {
        let mut is_hit = vec![false; grid.cells];
        pairs.each(Pass::Failures, |pair| {
            is_hit[grid.cell_of(pair)] |= survey.grade(pair).is_gross;
        });
        let (size, count) = (List::of(size), is_hit.iter().filter(|&&it| it).count());
        let contains = |pair: &Pair| is_hit[grid.cell_of(pair)];
        search.offer(Cause::Tiles { size, count }, &contains);
    }
}

/// Errors that rise or fall from each eighth of an axis to the next, or nearly so.
pub(super) fn trend(survey: &Survey, sample: &[Pair]) -> Option<Cause> {
    zip(0.., survey.pairs.extents()).find_map(|(axis, &extent): (usize, _)| {
        let mut parts = [Tally::default(); 8];
        for pair in sample {
            let eighth = pair.at[axis] as u128 * 8 / extent as u128;
            parts[eighth as usize].add(survey, pair, survey.grade(pair));
        }
        let is_rising = parts[7].mean_excess() > parts[0].mean_excess();
        if !is_rising {
            parts.reverse();
        }
        // Spearman's rank correlation is 1 − Σ(rank − place)² / 84.
        let means = parts.map(|part| part.mean_excess());
        let rank = |place: usize| means.iter().filter(|&&it| it < means[place]).count();
        let disorder: usize = (0..8).map(|place| rank(place).abs_diff(place).pow(2)).sum();
        let is_steady = means.windows(2).all(|it| it[1] <= CLIFF * it[0].max(CALM));
        // Rounding builds up along a recurrence too, but seldom this far.
        let is_large = means[7] >= 3.0 && 32.0 * parts[7].errors >= parts[7].sizes;
        let ratio = means[7] / means[0];
        (disorder <= 12 && is_steady && is_large && ratio >= 3.0).then_some(Cause::Trend {
            axis,
            is_rising,
            ratio,
        })
    })
}
