//! Splitting rows into cells. Only one is held at a time, since a row may be the whole file.

use super::MOST_WORD_BYTES;
use anyhow::{Context, Result, bail};
use csv_core::{ReadFieldResult, ReaderBuilder};
use std::io::{BufRead, BufReader, Read};

#[derive(Clone, Copy, Default)]
pub struct Place {
    pub line: usize,
    pub row: usize,
    pub column: usize,
}

/// `line` is the first one's number. A blank as the separator stands for any run of blanks.
pub fn each_cell(
    rows: impl Read,
    separator: u8,
    mut line: usize,
    mut visit: impl FnMut(Place, &str) -> Result<()>,
) -> Result<()> {
    let mut csv = ReaderBuilder::new().delimiter(separator).build();
    let (mut rows, mut place) = (BufReader::new(rows), Place::default());
    let (mut cell, mut len) = ([0; 2 * MOST_WORD_BYTES], 0);
    loop {
        let input = rows.fill_buf()?;
        let (result, read, written) = csv.read_field(input, &mut cell[len..]);
        line += count_lines(&input[..read]);
        place.line = line - usize::from(input[..read].ends_with(b"\n"));
        rows.consume(read);
        len += written;
        let ends_row = match result {
            ReadFieldResult::Field { record_end } => record_end,
            ReadFieldResult::InputEmpty => continue,
            ReadFieldResult::End => return Ok(()),
            _ => bail!("line {line}: a cell does not end; close its quote, or use one separator"),
        };
        let text = String::from_utf8_lossy(&cell[..std::mem::take(&mut len)]);
        let is_blank_line = ends_row && place.column == 0 && !text.is_empty();
        if !(text.trim().is_empty() && (separator == b' ' || is_blank_line)) {
            visit(place, bare(&text)).with_context(|| format!("line {}", place.line))?;
            place.column += 1;
        }
        if ends_row && place.column > 0 {
            (place.row, place.column) = (place.row + 1, 0);
        }
    }
}

/// `csv` keeps the quotes of a cell that starts with a blank.
pub fn bare(cell: &str) -> &str {
    cell.trim().trim_matches('"').trim()
}

pub fn count_lines(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| b"\n\x0c".contains(byte)).count()
}
