//! Numbers as text. A file is a header, and then rows of cells with one separator.
//!
//! `scan` brings it to that form, `head` finds the header and the separator, and `cells` splits the rows.
//! `grid` finds the area without labels and padding, and `values` turns that into binary.

mod cells;
mod grid;
mod head;
mod scan;
mod spelling;
mod values;

use super::{Shaping, Store, Table, Tensor, number};
use crate::flags::SideFlags;
use anyhow::{Context, Result, bail, ensure};
use cells::{Place, count_lines, each_cell};
use encoding_rs_io::DecodeReaderBytes;
use grid::{Area, Grid};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use ulpcmp::DType;
use values::Values;

/// An f64 takes up to 1,077 characters, written out in full.
const MOST_WORD_BYTES: usize = 2048;

/// Text as UTF-8, in which each line, the last too, ends with `\n` alone.
pub fn bytes_of(file: impl Read) -> impl Iterator<Item = io::Result<u8>> {
    let mut follows_return = false;
    let bytes = BufReader::new(DecodeReaderBytes::new(file)).bytes();
    let unified = bytes.filter_map(move |byte| {
        let is_return = matches!(byte, Ok(b'\r'));
        match (std::mem::replace(&mut follows_return, is_return), byte) {
            (true, Ok(b'\n')) => None,
            (_, byte) => Some(if is_return { Ok(b'\n') } else { byte }),
        }
    });
    unified.chain([Ok(b'\n')])
}

/// What the other side tells of a text that can be read in several ways.
#[derive(Default)]
pub struct Witness {
    pub shape: Vec<usize>,
    /// The shape is a flag's or a binary file's. Another text's may be as doubtful as this one's.
    pub is_stated: bool,
    /// The type of a side that has whole numbers without scales.
    pub integers: Option<DType>,
    pub is_indented: bool,
}

/// A file after its scan.
struct Text<'a> {
    rows: Store,
    header: &'a str,
    /// Hex words and lists in brackets have neither names nor an index.
    has_labels: bool,
    side: &'a SideFlags,
    witness: &'a Witness,
}

/// Without a type, decimals are read as f64 or c128, and hex words are refused.
pub fn read(store: &Store, side: &SideFlags, is_hex: bool, witness: &Witness) -> Result<Table> {
    let mut scanner = scan::Scanner::default();
    let rows = Store::spool(store.path.clone(), |out| {
        let mut reader = store.reader()?;
        let scanned = scanner.run(&mut bytes_of(&mut reader), out);
        scanned.with_context(|| format!("line {}", scanner.lines + 1))?;
        reader.finish()
    })?;
    let start = head::start_of(&rows)?;
    let pattern = head::pattern(&start)?;
    let (header, separator) = head::read(&start, is_hex, pattern.map(|(len, ..)| len))?;
    let text = Text {
        rows,
        header,
        has_labels: !(is_hex || scanner.is_list || pattern.is_some()),
        side,
        witness,
    };
    let (grid, area) = separator.map_or_else(|| text.split_in_doubt(), |it| text.split_by(it))?;
    scanner.require_no_error_cell(grid.width())?;
    if let Some((_, bits, count)) = pattern {
        ensure!(
            area.len == count && side.dtype.is_some_and(|it| it.bits() == bits),
            "its header states {count} words of {bits} bits, and {} follow; it must be whole, and --{}-type as wide",
            area.len,
            side.name
        );
    }
    text.table(&grid, &area, is_hex)
}

impl Text<'_> {
    fn each_cell(&self, separator: u8, visit: impl FnMut(Place, &str) -> Result<()>) -> Result<()> {
        let (mut data, header) = (self.rows.window()?, self.header.as_bytes());
        data.seek(SeekFrom::Start(header.len() as u64))?;
        each_cell(data, separator, 1 + count_lines(header), visit)
    }

    fn split_by(&self, separator: u8) -> Result<(Grid, Area)> {
        let (mut grid, mut header) = (Grid::default(), Vec::new());
        grid.separator = separator;
        self.each_cell(separator, |place, cell| grid.add(place, cell))?;
        each_cell(self.header.as_bytes(), separator, 1, |place, cell| {
            header.resize(place.row + 1, Vec::new());
            header[place.row].push(cell.to_owned());
            Ok(())
        })?;
        for row in header.into_iter().filter(|_| self.has_labels) {
            grid.add_names(row)?;
        }
        let area = grid.area(self.has_labels, self.witness, self.side.name)?;
        Ok((grid, area))
    }

    /// Rows such as `1,5` are two columns, or one with decimal commas.
    fn split_in_doubt(&self) -> Result<(Grid, Area)> {
        let (witness, side) = (self.witness, self.side);
        if (side.dtype.or(witness.integers)).is_some_and(|it| number::range(it).is_some()) {
            return self.split_by(b',');
        }
        let fits = |(_, area): &(_, Area)| witness.is_stated && area.fits(&witness.shape);
        match b",\t".map(|separator| self.split_by(separator).ok().filter(fits)) {
            [Some(only), None] | [None, Some(only)] => Ok(only),
            _ => bail!(
                "line {}: each row may be two numbers, or one with a decimal comma; give --{1}-shape, or --{1}-type for integers",
                1 + count_lines(self.header.as_bytes()),
                side.name
            ),
        }
    }

    fn table(&self, grid: &Grid, area: &Area, is_hex: bool) -> Result<Table> {
        let (path, mut values) = (&self.rows.path, Values::default());
        let bools = self.witness.integers.filter(|&it| it == DType::Bool);
        let dtype = (self.side.dtype.or(bools)).or(grid.is_complex.then_some(DType::C128));
        (values.dtype, values.is_hex) = (dtype, is_hex);
        let mut index: Option<DefaultHasher> = None;
        let bits = Store::spool(path.clone(), |out| {
            self.each_cell(grid.separator, |place, cell| {
                if place.column < area.left && !cell.is_empty() {
                    cell.hash(index.get_or_insert_default());
                }
                // After a row that is too short, no cell is the next one.
                let (row, column) = (values.count / area.width, values.count % area.width);
                let is_next = (place.row, place.column) == (area.top + row, area.left + column);
                if is_next && values.count < area.len {
                    values.line = place.line;
                    values.write(cell, out)?;
                }
                Ok(())
            })
        })?;
        ensure!(
            values.count == area.len,
            "line {}: the row is ragged, with fewer cells than line {}; write nan for a value that is missing",
            values.line.max(1),
            grid.widest_line
        );
        ensure!(
            values.may_have_thousands != Some(true) || grid.separator == b';',
            "its commas may be decimal ones, or split thousands; write numbers with a point"
        );
        let mut tensor = Tensor::new(bits, 0, dtype.unwrap_or(DType::F64), area.shape())?;
        tensor.shaping = [Shaping::List, Shaping::Rows][tensor.shape.len() - 1];
        tensor.is_packed = false;
        // Names that only count the columns are none.
        let mut names = Vec::from_iter(grid.names.iter().map(|row| row[area.left..].to_vec()));
        names.retain(|row| !spelling::count_from_zero(row.iter().map(String::as_str)));
        Ok(Table {
            is_whole: dtype.is_none() && !values.has_fraction,
            rounded_integer: (values.rounded_integer)
                .map(|line| format!("{path:?}, line {line}: an f64 cannot hold this integer")),
            names,
            header_values: head::fractions(self.header),
            index: index.map(|hasher| hasher.finish()),
            is_indented: grid.is_indented(),
            note: self.note(area),
            ..tensor.into()
        })
    }

    fn note(&self, area: &Area) -> Option<String> {
        let header = Vec::from_iter(self.header.split_whitespace()).join(" ");
        let parts = [
            (!header.is_empty()).then(|| format!("the header \"{header:.60}\"")),
            (area.top > 0).then(|| "the first row, as a header".into()),
            (area.left > 0).then(|| "the index".into()),
        ];
        let all = Vec::from_iter(parts.into_iter().flatten()).join(" and ");
        (!all.is_empty()).then(|| format!("passed over in {:?}: {all}", self.rows.path))
    }
}
