//! What the start of the rows tells: which of them are a header, and how the others are split.

use super::cells::bare;
use super::spelling::{count_from_zero, is_name, is_number, plain};
use crate::input::Store;
use anyhow::{Result, ensure};
use regex_lite::Regex;
use std::io::Read;

const MOST_HEADER_BYTES: usize = 1 << 20;

/// So much of the data is searched for its separator.
const SAMPLE_BYTES: usize = 1 << 14;

pub fn start_of(rows: &Store) -> Result<String> {
    let (mut start, most) = (Vec::new(), MOST_HEADER_BYTES + SAMPLE_BYTES);
    rows.reader()?.take(most as u64).read_to_end(&mut start)?;
    Ok(String::from_utf8_lossy(&start).into())
}

/// CMSIS-DSP starts a pattern with a letter for its width, and its count. Gives their length, the bits and the count.
pub fn pattern(start: &str) -> Result<Option<(usize, u32, usize)>> {
    let found = Regex::new(r"^(([BHWD])\n(\d+)\n)\n*0x")?.captures(start);
    Ok(found.and_then(|it| Some((it[1].len(), 8 << "BHWD".find(&it[2])?, it[3].parse().ok()?))))
}

/// The header and the separator. Hex words look like names, so they have no header but a pattern's.
pub fn read(start: &str, is_hex: bool, pattern_len: Option<usize>) -> Result<(&str, Option<u8>)> {
    let (mut end, mut place, mut last) = (0, 0, "");
    for row in start.split_inclusive(['\n', '\r']) {
        place += row.len();
        // A row of empty cells is data, unless it is above more of the header, or below a title that they pad.
        if words(row).next().is_some() {
            let is_header = !is_data(row, has_index(last))
                || !has_index(last) && is_numbered(row, &start[place..]);
            if is_hex || !is_header {
                break;
            }
            (end, last) = (place, row);
        } else if last.trim_end_matches('\n').ends_with([',', ';', '\t']) {
            end = place;
        }
    }
    ensure!(end <= MOST_HEADER_BYTES, "its header is over 1 MiB long");
    let (header, data) = start.split_at(pattern_len.unwrap_or(end));
    let sample = &data[..data.floor_char_boundary(SAMPLE_BYTES)];
    Ok((header, separator(sample, last)?))
}

fn words(row: &str) -> impl Iterator<Item = &str> {
    let words = row.split(|letter: char| letter.is_whitespace() || ",;\"".contains(letter));
    words.filter(|word| !word.is_empty())
}

/// In one spelling. Whole numbers are left out, since they number runs and columns.
pub fn fractions(header: &str) -> Vec<String> {
    let words = words(header).flat_map(|word| word.split(['=', ':']));
    let values = words.filter_map(|word| plain(word)?.parse::<f64>().ok());
    values
        .filter(|value| value.fract().abs() > 0.0)
        .map(|value| value.to_string())
        .collect()
}

fn has_index(header: &str) -> bool {
    header.trim_start_matches('"').starts_with([',', ';', '\t'])
}

/// A title may have a number among its words, but a row of numbers and errors is never a title.
fn is_data(row: &str, has_index: bool) -> bool {
    let is_numeral = |word: &str| {
        word.contains(char::is_numeric) && !word.contains(['(', ')']) && is_number(word)
    };
    let is_rule = |word: &str| word.len() > 1 && word.bytes().all(|it| b"-=_+|".contains(&it));
    let numerals = words(row).filter(|word| is_numeral(word)).count();
    match words(row).filter(|word| is_name(word)).count() {
        0 => !words(row).all(is_rule),
        _ if has_index => numerals > 0,
        names => numerals > names || words(row).next().is_some_and(is_numeral),
    }
}

/// Numbers that name columns, as pandas writes them after the cell above its index.
fn is_numbered(row: &str, below: &str) -> bool {
    let separator = [';', '\t'].into_iter().find(|&it| row.contains(it));
    let cells = |row| str::split(row, separator.unwrap_or(',')).map(bare);
    let rows = below.lines().filter(|row| words(row).next().is_some());
    let index = Vec::from_iter(rows.take(2).flat_map(|row| cells(row).next()));
    let (corner, count) = (cells(row).next().unwrap_or(""), cells(row).count() - 1);
    // Above a fraction, `,0` is more likely a NaN and a zero.
    let is_label = |it: &&str| !it.is_empty() && (count > 1 || !it.contains('.'));
    let has_label = index.first().is_some_and(is_label);
    let counts = count_from_zero(cells(row).skip(1)) || count_from_zero(index.into_iter());
    (corner.is_empty() || is_name(corner)) && count > 0 && has_label && counts
}

/// `None` is for rows such as `1,5`, which may be one number. `header` is the row above the data.
fn separator(data: &str, header: &str) -> Result<Option<u8>> {
    let has = |pattern, text| Regex::new(pattern).map(|it| it.is_match(text));
    // An index may have blanks in its labels.
    let has_blank_gap = !has_index(header) && has(r"[^\s,] [ \x0c]*[^\s,]", data)?;
    let commas_split = has(r#"[.\r]|"[^"\s]|^,|\D,|,\D|,\d+,"#, data)? || has(r",\S", header)?;
    Ok(Some(match data {
        _ if data.contains(';') => b';',
        _ if !has_blank_gap && has(r"[^\s,]\t[\t ]*[^\s,]", data)? => b'\t',
        _ if data.contains(',') && commas_split => b',',
        _ if has_blank_gap => b' ',
        _ if data.contains(',') => return Ok(None),
        _ if has(r#"\S\t|\t \S|""#, data)? => b'\t',
        _ => b' ',
    }))
}
