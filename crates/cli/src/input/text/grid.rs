//! Measuring a table, and finding the area that holds its values.

use super::cells::Place;
use super::{Witness, spelling};
use anyhow::{Result, ensure};

#[derive(Default)]
pub struct Grid {
    pub separator: u8,
    /// The rows of the header that have a cell for each column.
    pub names: Vec<Vec<String>>,
    /// Up to the last cell, and up to the last that is not empty.
    all_rows: usize,
    all_columns: usize,
    rows: usize,
    columns: usize,
    pub widest_line: usize,
    /// The cells of the last row that is not empty, and those up to its last value.
    last_cells: usize,
    last_filled: usize,
    /// How far the first column and the first row count 0, 1, 2 and so on.
    counted_down: usize,
    counted_across: usize,
    starts_with_plain_zero: bool,
    has_first_column: bool,
    pub is_complex: bool,
}

/// `len` cells in rows of `width`, below `top` rows and right of `left` columns.
pub struct Area {
    pub top: usize,
    pub left: usize,
    pub width: usize,
    pub len: usize,
}

impl Area {
    /// One row, one column, or rows of which the last is short, make a list.
    pub fn shape(&self) -> Vec<usize> {
        match [1, self.len].contains(&self.width) || !self.len.is_multiple_of(self.width) {
            true => vec![self.len],
            false => vec![self.len / self.width, self.width],
        }
    }

    pub fn fits(&self, shape: &[usize]) -> bool {
        let are_matrices = self.shape().len() == 2 && shape.len() == 2;
        self.shape() == shape || !are_matrices && self.len == shape.iter().product::<usize>()
    }
}

impl Grid {
    pub fn add(&mut self, Place { line, row, column }: Place, cell: &str) -> Result<()> {
        ensure!(!cell.contains(['\n', '\r']), "a quote is not closed");
        (self.all_rows, self.all_columns) = (row + 1, self.all_columns.max(column + 1));
        if !cell.is_empty() {
            if column >= self.columns {
                (self.columns, self.widest_line) = (column + 1, line);
            }
            (self.rows, self.last_filled) = (row + 1, column + 1);
            self.has_first_column |= column == 0;
        }
        if row + 1 == self.rows {
            self.last_cells = column + 1;
        }
        let is_next = |place, count| place == count && cell.parse() == Ok(count as f64);
        self.counted_down += usize::from(column == 0 && is_next(row, self.counted_down));
        self.counted_across += usize::from(row == 0 && is_next(column, self.counted_across));
        self.starts_with_plain_zero |= (row, column, cell) == (0, 0, "0");
        self.is_complex |= spelling::complex_parts(cell).is_some();
        Ok(())
    }

    /// A separator at the end of the rows makes no column, unless that has a name.
    pub fn width(&self) -> usize {
        let unnamed = self.columns.max(self.all_columns.saturating_sub(1));
        self.names.iter().map(Vec::len).fold(unnamed, usize::max)
    }

    /// Tabs start every row.
    pub fn is_indented(&self) -> bool {
        !self.has_first_column && self.separator == b'\t'
    }

    /// Any other row of the header is a title.
    pub fn add_names(&mut self, mut row: Vec<String>) -> Result<()> {
        while row.pop_if(|name| name.is_empty()).is_some() {}
        if (self.width().max(1)..=self.all_columns).contains(&row.len()) {
            let is_fraction =
                |it: &str| it.trim_end_matches('.').contains('.') && spelling::is_number(it);
            ensure!(
                row[0].is_empty() || !row.iter().any(|it| is_fraction(&it.replace(',', "."))),
                "the row \"{:.60}\" has both words and values; write nan for a word, or start a title with #",
                row.join(" ")
            );
            self.names.push(row);
        }
        Ok(())
    }

    /// The area that the file itself suggests, unless the witness calls for another.
    pub fn area(&self, may_have_labels: bool, witness: &Witness, side: &str) -> Result<Area> {
        let (height, width, has_names) = (self.rows, self.width(), !self.names.is_empty());
        ensure!(
            height > 0,
            "it has no numbers, or none in a row without words; is it cut short?"
        );
        let unnamed = |row: &Vec<String>| row.iter().take_while(|name| name.is_empty()).count();
        let index = self.names.iter().map(unnamed).min().unwrap_or(0);
        let are_indented = self.is_indented() && witness.is_indented;
        let index = index.max(usize::from(are_indented));
        let is_short = self.last_cells < self.all_columns && !has_names;
        let lacking = usize::from(is_short) * (width - self.last_filled);
        // A lone 0.0 is a value. As a label it would hide a delay of one sample.
        let counts = |count, len| {
            may_have_labels && count >= len && (len > 1 || self.starts_with_plain_zero)
        };
        let column_counts = width > 1 && counts(self.counted_down, height);
        let row_counts = height > 1 && counts(self.counted_across, width) && !has_names;

        let area = |(top, left), (bottom, right): (usize, usize)| Area {
            top,
            left,
            width: right - left,
            len: ((bottom - top) * (right - left)).saturating_sub(lacking),
        };
        // The first row and column that the values may have, and where both may end.
        let starts = [
            Some((0, index)),
            column_counts.then_some((0, usize::from(index == 0))),
            self.is_indented().then_some((0, 1)),
            row_counts.then_some((1, 0)),
        ];
        let ends = [
            (height, width),
            (height, self.all_columns),
            (self.all_rows, width),
        ];
        let areas = |start| ends.map(|end| area(start, end));
        let is_open = lacking == 0 && !are_indented;
        let mut areas = starts.into_iter().flatten().flat_map(areas);
        let fitting = areas.find(|area| is_open && area.fits(&witness.shape));
        let is_settled = index > 0 || witness.is_stated && fitting.is_some();
        let area = fitting.unwrap_or(area((0, index), ends[0]));
        // A lone 0 changes no norm, so it matters only where the shapes would differ.
        let may_be_index = column_counts && (height > 1 || area.left > 0);
        let may_be_header = row_counts && (width > 1 || area.top > 0);
        let first = if may_be_index { "column" } else { "row" };
        ensure!(
            is_settled || !(may_be_index || may_be_header),
            "its first {first} counts from 0, and may be an index or a header; give --{side}-shape, with it ({height},{width}) or without"
        );
        Ok(area)
    }
}
