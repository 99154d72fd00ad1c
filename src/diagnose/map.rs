//! The failures and the errors of an array, gathered into a grid over two of its axes.

use super::pairs::{PairReader, Pass};
use super::point::Pair;
use crate::engine::{Lookup, Settings};
use crate::outcome::{Error, Fault};
use crate::simd::with_default_floats;
use crate::walk::{Data, ScanFn};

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
    fn add(&mut self, pair: &Pair) {
        let error = match pair.point.is_finite() {
            true => pair.point.error(),
            false if pair.failed => f64::INFINITY,
            false => 0.0,
        };
        self.compared += 1;
        self.failures += u64::from(pair.failed);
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
    axis: usize,
    extent: usize,
    cell_size: usize,
}

impl GridAxis {
    fn cells(self) -> usize {
        self.extent.div_ceil(self.cell_size.max(1))
    }

    fn cell_of(self, pair: &Pair) -> usize {
        pair.at.get(self.axis).unwrap_or(&0) / self.cell_size.max(1)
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
    let cut = |axis: usize, most: usize| {
        let rank = pairs.extents().len();
        let missing = Error::NoSuchAxis { axis, rank };
        let extent = *pairs.extents().get(axis).ok_or(missing)?.max(&1);
        Ok::<_, Error>(GridAxis {
            axis,
            extent,
            cell_size: extent.div_ceil(most.max(1)),
        })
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
    with_default_floats(|| {
        pairs.each(Pass::Both, |pair| {
            let row = if is_wrapped { 0 } else { rows.cell_of(pair) };
            if let Some(cell) = cells.get_mut(row * width + columns.cell_of(pair)) {
                cell.add(pair);
            }
        })
    });
    pairs.finish()?;
    Ok(ErrorMap {
        size: [rows.cells(), width],
        cell_size: [rows.cell_size, columns.cell_size],
        cells,
    })
}
