//! a[i] = e[map(i)], for maps that take a search: any distance, any strides, any order of slices.

use super::draw;
use crate::diagnose::finding::{Cause, MOST_PERMUTED};
use crate::diagnose::moves::{displaced, restrided};
use crate::diagnose::point::{Coordinates, Pair, Point, size};
use crate::diagnose::trial::{Trial, best_of, tally};
use crate::diagnose::{List, pairs::Pass, reading::lesser, survey::Survey};
use core::{array::from_fn, cmp::Reverse, iter::zip};
use std::vec::Vec;

/// The most guesses at a distance or a stride.
const MOST_GUESSES: usize = 1 << 14;

/// Each place where `e` has a wrong value of `a`, and its neighbour, is a guess at how far they have moved.
pub(super) fn far(trial: &mut Trial) {
    let (survey, pairs, ruler) = (trial.survey, trial.pairs, trial.survey.ruler);
    // Large values are rare, and so have few false matches. But the largest may be garbage.
    let mut sample = Vec::from_iter(trial.sample.pairs(pairs));
    sample.sort_by(|a, b| size(b.point.actual).total_cmp(&size(a.point.actual)));
    let probes = [0, 1, 4].map(|sixteenth| sample[sixteenth * sample.len() / 16]);
    let leeways = probes.map(|Pair { point, .. }| ruler.floor(point.with_expected(point.actual)));
    let (mut guesses, after) = (Vec::new(), |index: usize| (index + 1) % pairs.len());
    let neighbours = probes.map(|probe| pairs.at(after(probe.index)));
    pairs.each_while(Pass::Values, 1, |pair| {
        for (number, probe) in probes.iter().enumerate() {
            if (pair.point.expected - probe.point.actual).l1_norm() <= leeways[number]
                && ruler.excess(pairs.against(&neighbours[number], after(pair.index))) <= 1.0
            {
                guesses.push(from_fn(|axis| {
                    let by = probe.at[axis] as isize - pair.at[axis] as isize;
                    // A move around the end is named by its shorter way.
                    let extent = pairs.shape.values[axis] as isize;
                    let is_around = 2 * by.abs() > extent && survey.is_mostly_wrong();
                    if is_around {
                        by - extent * by.signum()
                    } else {
                        by
                    }
                }));
            }
        }
        guesses.len() < MOST_GUESSES
    });
    displaced(trial, guesses.into_iter());
}

/// Each stride in turn is the one that most probes agree on, from the longest axis on. A large one divides the length.
pub(super) fn strided(trial: &mut Trial, of_actual: bool) -> Option<()> {
    let (pairs, extents, ruler) = (trial.pairs, trial.pairs.extents(), trial.survey.ruler);
    let mut axes = Vec::from_iter((0..extents.len()).filter(|&axis| extents[axis] > 1));
    axes.sort_by_key(|&axis| Reverse(extents[axis]));
    let (mut strides, mut spans): (Coordinates, Coordinates) = ([0; _], [1; _]);
    for axis in axes {
        spans[axis] = extents[axis];
        let step = pairs.at(pairs.strides[axis]);
        let probes = Vec::from_iter((0..24).map(|number| {
            let at = from_fn(|axis| draw([number, axis, 0], spans[axis]));
            pairs.at(pairs.index_of(&at))
        }));
        let miss = |stride, probe| {
            let mut strides = strides;
            strides[axis] = stride;
            lesser(
                ruler.excess(restrided(pairs, of_actual, &strides, probe)),
                1.0,
            )
        };
        let small = 0..MOST_GUESSES.min(2 * pairs.len() / extents[axis]);
        let large = (1..MOST_GUESSES).map(|parts| pairs.len() / parts);
        let guesses = small.chain(large.take_while(|&it| it >= MOST_GUESSES));
        strides[axis] = best_of(guesses.filter(|&it| miss(it, &step) < 1.0), |&stride| {
            tally(probes.iter().map(|probe| miss(stride, probe)))
        })?;
    }
    let cause = Cause::Strided {
        of_actual,
        strides: List::of(strides.into_iter().take(extents.len())),
    };
    trial.offer(cause, &|pair| restrided(pairs, of_actual, &strides, pair));
    Some(())
}

/// Offers that slice `i` of an axis holds slice `source(i)` of `e`.
fn offer_slices(trial: &mut Trial, cause: Cause, axis: usize, source: impl Fn(usize) -> usize) {
    let (pairs, stride) = (trial.pairs, trial.pairs.strides[axis]);
    trial.offer(cause, &|pair @ &Pair { index, at, .. }| {
        pairs.against(pair, index - at[axis] * stride + source(at[axis]) * stride)
    });
}

pub(super) fn reversed(trial: &mut Trial) {
    for (axis, &n) in trial.pairs.extents().iter().enumerate() {
        for keeps_first in [false, true] {
            let source = |i| (n - 1 - i + usize::from(keeps_first)) % n;
            offer_slices(trial, Cause::Reversed { axis, keeps_first }, axis, source);
        }
        if n > 2 && n.is_power_of_two() {
            let source = |i: usize| i.reverse_bits() >> (usize::BITS - n.ilog2());
            offer_slices(trial, Cause::BitReversed { axis }, axis, source);
        }
    }
}

/// Each slice of a period takes the one of `e` that is nearest, on the lines of some failures.
pub(super) fn permuted(trial: &mut Trial) {
    let (pairs, typical) = (trial.pairs, trial.survey.ruler.typical);
    for period in 2..=MOST_PERMUTED.min(pairs.len() / 16) {
        for (axis, &extent) in pairs.extents().iter().enumerate() {
            // Any shift is an order of the whole axis too.
            let is_short = period <= 64 && period < extent && extent % period == 0;
            if !trial.is_open() || !(is_short || period == extent && trial.best.is_none()) {
                continue;
            }
            let stride = pairs.strides[axis];
            let lines = Vec::from_iter(trial.sample.pairs(pairs).take(24).map(|pair| {
                let start = pair.index - pair.at[axis] % period * stride;
                Vec::from_iter((0..period).map(|i| pairs.at(start + i * stride).point))
            }));
            let nearest = |i: usize| {
                let distance = |j: usize| {
                    let error = |line: &Vec<Point>| line[j].with_actual(line[i].actual).error();
                    Some(
                        lines
                            .iter()
                            .map(|line| lesser(error(line), 4.0 * typical))
                            .sum(),
                    )
                };
                best_of((i..period).chain(0..i), |&j| distance(j)).unwrap_or(i) as u8
            };
            let source = List::of((0..period).map(nearest));
            offer_slices(trial, Cause::Permuted { axis, source }, axis, |i| {
                i - i % period + usize::from(source[i % period])
            });
        }
    }
}

/// Whether lines of `a` hold the values of those of `e` in some order. Then the sum of any function
/// over a line is the same on both sides, though its terms differ.
pub(super) fn any_order(survey: &Survey) -> Option<Cause> {
    let (pairs, extents, gross) = (survey.pairs, survey.pairs.extents(), &survey.gross.sample);
    // Waves as short as rounding allows: two smooth signals have the same sums of a long one.
    let floor = gross.median(pairs, &|point| survey.ruler.floor(point))?;
    let length = gross.median(pairs, &Point::error)?.min(64.0 * floor);
    if 4 * gross.count < survey.compared || gross.count < 16 {
        return None;
    }
    // The functions are three waves, whose sums no normalisation makes equal.
    let wave = |value: f64| {
        let turns = (value / length + 0.3).abs();
        let triangle = |turns: f64| lesser((turns - f64::from(turns as u32) - 0.5).abs(), 0.5);
        [turns * 0.4, turns * 0.7, turns * 1.1].map(triangle)
    };
    let add = |(sums, squares): &mut ([f64; 3], f64), point: Point| {
        let gaps = zip(wave(point.actual.re), wave(point.expected.re)).map(|(a, e)| a - e);
        zip(sums, gaps)
            .for_each(|(sum, gap)| (*sum, *squares) = (*sum + gap, *squares + gap * gap));
    };
    let agree = |lines: &[([f64; 3], f64)]| {
        let gaps: f64 = lines.iter().flat_map(|it| it.0).map(|sum| sum * sum).sum();
        100.0 * gaps < lines.iter().map(|it| it.1).sum()
    };
    let within_lines = |&axis: &usize| {
        let (extent, stride) = (extents[axis], pairs.strides[axis]);
        let lines = gross.pairs(pairs).take((1 << 16) / extent).map(|pair| {
            let (start, mut line) = (pair.index - pair.at[axis] * stride, Default::default());
            (0..extent).for_each(|i| add(&mut line, pairs.at(start + i * stride).point));
            line
        });
        extent >= 16 && extent < pairs.len() && agree(&Vec::from_iter(lines))
    };
    let within = match (0..extents.len()).find(within_lines) {
        Some(axis) => List::of([axis]),
        None => {
            let mut whole = Default::default();
            pairs.each(Pass::Values, |pair| add(&mut whole, pair.point));
            agree(&[whole]).then(|| List::of(0..extents.len()))?
        }
    };
    Some(Cause::Shuffled { within })
}
