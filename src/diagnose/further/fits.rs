//! A line of its own for each slice or block, or one for the row combined with one for the column.

use super::{draw, evidence, grid::Grid};
use crate::diagnose::fits::{Form, Line, Sums};
use crate::diagnose::point::{Coordinates, Pair, Point};
use crate::diagnose::{Cause, List, ruler::Ruler, survey::Survey, trial::Trial};
use core::array::from_fn;
use std::{vec, vec::Vec};

/// Their sums take 32 MiB.
const MOST_CELLS: usize = 1 << 19;

/// With fewer pairs for each fitted value, a fit says little.
const LEAST_PAIRS: usize = 8;

/// A plan is first tried on a square of this many rows and columns of pairs, around a few failures.
const SIDE: usize = 8;

/// How the line varies: on which axes, and in blocks of what size. Two grids are combined.
struct Plan<'a> {
    form: Form,
    axes: Vec<usize>,
    block: Coordinates,
    grids: Vec<Grid<'a>>,
}

/// The lines of each grid. Their number is a power of two, and cells beyond it wrap around.
type Lines = Vec<Vec<Line>>;

/// Gives some pairs to a visitor.
type Each<'a> = &'a dyn Fn(&mut dyn FnMut(&Pair));

impl Plan<'_> {
    fn values(&self) -> usize {
        let cells: usize = self.grids.iter().map(|grid| grid.cells).sum();
        cells * if self.form == Form::Affine { 2 } else { 1 }
    }

    /// Fits the pairs that `each` gives. Rows and columns take `turns`.
    fn fit(&self, ruler: &Ruler, cells: usize, turns: usize, each: Each) -> Lines {
        let (mut lines, are_combined) = (vec![vec![Line::SAME]; 2], self.grids.len() > 1);
        for own in (0..if are_combined { turns } else { 1 }).map(|turn| turn % 2) {
            let len = self.grids[own].cells.min(cells).next_power_of_two();
            let mut sums = vec![Sums::default(); len];
            each(&mut |pair| {
                let point = match are_combined {
                    true => self.line(&lines, 1 - own, pair).applied(pair.point),
                    false => pair.point,
                };
                sums[self.grids[own].cell_of(pair) & (len - 1)].add(ruler, point);
            });
            lines[own] = sums.iter().map(|it| it.solve(ruler, self.form)).collect();
        }
        lines
    }

    #[inline(always)]
    fn line(&self, lines: &Lines, grid: usize, pair: &Pair) -> Line {
        lines[grid][self.grids[grid].cell_of(pair) & (lines[grid].len() - 1)]
    }

    fn undo(&self, lines: &Lines, pair: &Pair) -> Point {
        let each = (0..self.grids.len()).map(|grid| self.line(lines, grid, pair));
        each.fold(pair.point, |point, line| line.undo(point))
    }

    /// The share of the error that a fit leaves among the mates of a few failures, each moved by so many half blocks.
    fn left_among_mates(&self, trial: &Trial, halves: usize) -> f64 {
        let (survey, pairs, ruler) = (trial.survey, trial.pairs, &trial.survey.ruler);
        let (mut before, mut after, are_combined) = (0.0, 0.0, self.grids.len() > 1);
        for probe in trial.sample.pairs(pairs).take(4) {
            let mates = Vec::from_iter((0..SIDE * SIDE).filter_map(|number| {
                let mut at = self.grids[0].mate(&probe, number);
                let square = [number / SIDE, number % SIDE];
                for (own, &axis) in self.axes.iter().enumerate() {
                    let extent = pairs.extents()[axis];
                    if are_combined {
                        // Any coordinates will do that differ modulo the side.
                        let seeds = [probe.index, square[own], axis];
                        at[axis] = draw(seeds, (extent / SIDE).max(1)) * SIDE + square[own];
                    }
                    at[axis] = (at[axis] + self.block[axis] / 2 * halves) % extent;
                }
                evidence(survey, pairs.index_of(&at))
            }));
            let cells = if are_combined { SIDE } else { 1 };
            let lines = self.fit(ruler, cells, 12, &|add| mates.iter().for_each(add));
            for mate in &mates {
                before += ruler.grade(mate.point).loss();
                after += ruler.grade(self.undo(&lines, mate)).loss();
            }
        }
        after / before
    }
}

/// From the fewest values to the most.
fn plans<'a>(survey: &Survey<'a>) -> Vec<Plan<'a>> {
    let (extents, mut plans) = (survey.pairs.extents(), Vec::new());
    let mut add = |per: &[&[usize]], block: Coordinates| {
        let grid = |axes: &&[usize]| {
            let mut size = extents.to_vec();
            axes.iter().for_each(|&axis| size[axis] = block[axis]);
            Grid::new(survey.pairs, &size)
        };
        let forms = [Form::Scale, Form::Offset, Form::Affine];
        plans.extend(forms[..4 - per.len()].iter().map(|&form| Plan {
            form,
            axes: per.concat(),
            block,
            grids: per.iter().map(grid).collect(),
        }));
    };
    let long = Vec::from_iter((0..extents.len()).filter(|&axis| extents[axis] > 1));
    for chosen in 1..1 << long.len() {
        let numbers = (0..long.len()).filter(|it| chosen >> it & 1 == 1);
        let axes = Vec::from_iter(numbers.map(|it| long[it]));
        add(&[&axes], [1; _]);
        if let [row, column] = axes[..] {
            add(&[&[row], &[column]], [1; _]);
        }
    }
    for size in [128, 64, 32, 16] {
        for &axis in long.iter().filter(|&&axis| size < extents[axis]) {
            add(&[&long], from_fn(|it| if it == axis { size } else { 1 }));
        }
    }
    let most = survey.compared as usize / LEAST_PAIRS;
    plans
        .retain(|plan| plan.values() <= most && plan.grids.iter().all(|it| it.cells <= MOST_CELLS));
    plans.sort_by_key(Plan::values);
    plans
}

pub(super) fn each_slice(trial: &mut Trial) {
    let (survey, len, rank) = (trial.survey, trial.pairs.len(), trial.pairs.extents().len());
    // A factor for each row that is rounded is no bug.
    for plan in plans(survey).iter().filter(|_| !survey.is_within(2.0)) {
        // Any smooth error fits short blocks, but then wherever they begin.
        let is_promising = |left: f64| {
            left < 2.0 * trial.most_left()
                && (plan.block == [1; _] || plan.left_among_mates(trial, 1) > 8.0 * left)
        };
        if !trial.is_open() || !is_promising(plan.left_among_mates(trial, 0)) {
            continue;
        }
        // A large array has pairs to spare, and is read fewer times.
        let gap = (trial.sample.count as usize / plan.values().max(1 << 14) / 32).clamp(1, 64);
        let each: Each = &|add| survey.each_of(gap, |pair, _| add(pair));
        let lines = plan.fit(
            &survey.ruler,
            MOST_CELLS,
            (trial.budget / len).clamp(4, 12),
            each,
        );
        let cause = Cause::EachSlice {
            has_factor: plan.form != Form::Offset,
            has_offset: plan.form != Form::Scale,
            axes: List::of(plan.axes.clone()),
            are_combined: plan.grids.len() > 1,
            block: List::of(plan.block.into_iter().take(rank)),
        };
        trial.offer(cause, &|pair| plan.undo(&lines, pair));
        trial.budget = trial.budget.saturating_sub(len);
    }
}
