//! The failures and the errors of an array, gathered into a grid over two of its axes.

use super::pairs::{Axis, PairReader, Pass};
use super::run::{Point, Run};
use crate::engine::{Lookup, Settings};
use crate::outcome::{Error, Fault};
use crate::simd::{PairSet, with_default_floats};
use crate::tuning::GROUP;
use crate::walk::{Data, ScanFn};
use core::ops::ControlFlow;

/// One cell of an [`ErrorMap`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MapCell {
    /// Its pairs that are not masked out.
    pub compared: u64,
    /// Those that fail, and are not excused.
    pub failures: u64,
    /// The largest |a − e| of its pairs, passing or not, or +∞ if one fails on a NaN or an infinity.
    pub max_abs: f64,
}

impl MapCell {
    #[inline]
    fn add(&mut self, run: &Run, pair: usize, failed: &PairSet) {
        let has = |set: &PairSet| {
            (set.0.get(pair / GROUP)).is_some_and(|word| word >> (pair % GROUP) & 1 == 1)
        };
        let mut points = run.points_of(pair).map(|offset| run.at(offset));
        let errors = points.clone().map(Point::error);
        let error = match points.all(Point::is_finite) {
            true => errors.reduce(libm::hypot).unwrap_or(0.0),
            false if has(failed) => f64::INFINITY,
            false => 0.0,
        };
        self.compared += u64::from(has(&run.selected));
        self.failures += u64::from(has(failed));
        self.max_abs = self.max_abs.max(error);
    }

    /// The share of its pairs that fail, from 0 to 1. `None` if all are masked out.
    #[must_use]
    pub fn failure_share(&self) -> Option<f64> {
        let share = || self.failures as f64 / self.compared as f64;
        (self.compared > 0).then(|| with_default_floats(share))
    }
}

/// A grid of cells over two axes, from [`Comparison::error_map`](crate::Comparison::error_map).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct ErrorMap<'a> {
    /// The rows and the columns of the grid.
    pub size: [usize; 2],
    /// How many coordinates a row and a column cover. The last of each may cover fewer.
    pub cell_size: [usize; 2],
    /// Row after row.
    pub cells: &'a [MapCell],
}

/// An axis, cut into cells of equal size.
#[derive(Clone, Copy)]
struct GridAxis {
    axis: Axis,
    cell_size: usize,
}

impl GridAxis {
    fn cells(self) -> usize {
        self.axis.extent.div_ceil(self.cell_size.max(1))
    }

    /// The cell of an index, and how many indices from there on stay in it.
    fn locate(self, index: usize) -> (usize, usize) {
        let Axis { extent, stride, .. } = self.axis;
        let place = index % (extent * stride).max(1);
        let cell = place / (self.cell_size * stride).max(1);
        let end = extent.min((cell + 1) * self.cell_size) * stride;
        (cell, end - place)
    }
}

pub(crate) fn error_map<'a>(
    settings: &Settings,
    data: &Data,
    scan: Lookup<ScanFn>,
    axes: [usize; 2],
    most: [usize; 2],
    cells: &'a mut [MapCell],
) -> Result<ErrorMap<'a>, Error> {
    let pairs = &PairReader::new(settings, data, scan)?;
    for (what, count) in [("rows of cells", most[0]), ("columns of cells", most[1])] {
        Error::require_len(what, count.max(1), count)?;
    }
    Error::require_len("cells", most[0].saturating_mul(most[1]), cells.len())?;
    let cut = |number: usize, most: usize| {
        let rank = pairs.shape.rank.into();
        let missing = Error::NoSuchAxis { axis: number, rank };
        let axis = pairs.axes().nth(number).ok_or(missing)?;
        let cell_size = axis.extent.div_ceil(most.max(1));
        Ok::<_, Error>(GridAxis { axis, cell_size })
    };
    let (mut rows, mut columns) = (cut(axes[0], most[0])?, cut(axes[1], most[1])?);
    let is_wrapped = axes[0] == axes[1];
    let mut width = columns.cells();
    if is_wrapped {
        columns = cut(axes[1], cells.len())?;
        width = columns.cells().min(most[1]);
        rows.cell_size = width.saturating_mul(columns.cell_size);
    }
    let cells = cells.get_mut(..rows.cells() * width).ok_or(Fault)?;
    cells.fill(MapCell::default());
    // Each pair is added to its cell. The cell is worked out once for each range of pairs that share it.
    with_default_floats(|| {
        pairs.each_run(Pass::Both, &mut |run, failed| {
            let mut offset = 0;
            while offset < run.range.len() {
                let (row, in_row) = rows.locate(run.range.start + offset);
                let (column, in_column) = columns.locate(run.range.start + offset);
                let first = if is_wrapped { 0 } else { row * width };
                let cell = cells.get_mut(first + column).ok_or(Fault)?;
                debug_assert!(in_row > 0 && in_column > 0);
                let end = run.range.len().min(offset + in_row.min(in_column));
                (offset..end).for_each(|pair| cell.add(run, pair, &failed));
                offset = end;
            }
            Ok(ControlFlow::Continue(()))
        })
    })?;
    Ok(ErrorMap {
        size: [rows.cells(), width],
        cell_size: [rows.cell_size, columns.cell_size],
        cells,
    })
}
