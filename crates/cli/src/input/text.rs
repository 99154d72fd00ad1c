//! Numbers in rows, as decimals or as hex words. They are turned into binary as they are read.

use super::{Shaping, Store, Tensor, number};
use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs_io::DecodeReaderBytes;
use std::io::{self, BufReader, Read, Write};
use ulpcmp::DType;

/// An f64 takes up to 1,077 characters, written out in full.
const MOST_WORD_BYTES: usize = 2048;

const DECIMAL_COMMA: &str = "a decimal comma is not read: write numbers with a point";

pub struct Table {
    pub tensor: Tensor,
    /// Without a given type: every number is an integer.
    pub is_whole: bool,
    /// Where each row is two fields that could as well be one number. The other side decides whether that matters.
    pub decimal_commas: Option<String>,
    /// Where an integer may have been misread, likewise.
    pub rounded_integer: Option<String>,
}

impl From<Tensor> for Table {
    /// Binary data leaves no doubts.
    fn from(tensor: Tensor) -> Self {
        Self {
            tensor,
            is_whole: false,
            decimal_commas: None,
            rounded_integer: None,
        }
    }
}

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

/// Without a type, decimals are read as f64, and hex words are refused.
pub fn read(store: &Store, dtype: Option<DType>, is_hex: bool) -> Result<Table> {
    let path = &store.path;
    let mut rows = Rows {
        dtype,
        is_hex,
        is_whole: true,
        may_have_decimal_commas: true,
        line: 1,
        ..Rows::default()
    };
    let values = Store::spool(path.clone(), |out| {
        let mut reader = store.reader()?;
        for byte in bytes_of(&mut reader) {
            let taken = rows.take(byte?, out);
            taken.with_context(|| format!("{path:?}, line {}", rows.line))?;
        }
        reader.finish()
    })?;
    ensure!(rows.count > 0, "{path:?} has no numbers; is it cut short?");
    let (shape, shaping) = match [rows.count, rows.width] {
        [1, _] | [_, 1] => (vec![rows.count * rows.width], Shaping::List),
        shape => (shape.into(), Shaping::Rows),
    };
    let mut tensor = Tensor::new(values, 0, dtype.unwrap_or(DType::F64), shape)?;
    (tensor.shaping, tensor.is_packed) = (shaping, false);
    let in_pairs = (rows.may_have_decimal_commas && rows.width == 2).then_some(rows.first_line);
    Ok(Table {
        tensor,
        is_whole: rows.is_whole && dtype.is_none(),
        decimal_commas: in_pairs.map(|line| {
            format!("{path:?}, line {line}: each row may be one number, and {DECIMAL_COMMA}")
        }),
        rounded_integer: (rows.rounded_integer)
            .map(|line| format!("{path:?}, line {line}: an f64 cannot hold this integer")),
    })
}

#[derive(Default)]
struct Rows {
    dtype: Option<DType>,
    is_hex: bool,
    is_whole: bool,
    may_have_decimal_commas: bool,
    line: u64,
    first_line: u64,
    /// The first line with each of these.
    rounded_integer: Option<u64>,
    empty_field: Option<u64>,
    count: usize,
    width: usize,
    word: Vec<u8>,
    row: Row,
}

#[derive(Default)]
struct Row {
    width: usize,
    /// The words since the last comma.
    in_field: usize,
    has_commas: bool,
    has_empty_field: bool,
    has_blank_after_comma: bool,
    is_split_by_blanks: bool,
    is_comment: bool,
}

/// A spreadsheet's errors, such as `#DIV/0!`, start as a comment does, and must not hide their row.
fn starts_comment(word: &[u8]) -> bool {
    let is_error = matches!(
        word,
        b"#N/A" | [b'#', b'A'..=b'Z', b'A'..=b'Z', .., b'!' | b'?']
    );
    (word.starts_with(b"#") || word.starts_with(b"//")) && !is_error
}

impl Rows {
    fn take(&mut self, byte: u8, out: &mut dyn Write) -> Result<()> {
        let ends_line = byte == b'\n';
        let ends_word = ends_line || matches!(byte, b' ' | b'\t' | b',');
        if !ends_word && !self.row.is_comment {
            self.word.push(byte);
        }
        let is_too_long = self.word.len() > MOST_WORD_BYTES;
        if (ends_word || is_too_long) && !self.word.is_empty() {
            self.row.is_comment = starts_comment(&self.word);
            if !self.row.is_comment {
                ensure!(
                    !is_too_long,
                    "a word has over {MOST_WORD_BYTES} characters; is this text?"
                );
                self.end_word(out)?;
            }
            self.word.clear();
        }
        let row = &mut self.row;
        match byte {
            _ if ends_line => self.end_line()?,
            _ if row.is_comment => {}
            b',' => {
                row.has_empty_field |= row.in_field == 0;
                (row.in_field, row.has_commas) = (0, true);
            }
            b' ' | b'\t' => row.has_blank_after_comma |= row.has_commas && row.in_field == 0,
            _ => {}
        }
        Ok(())
    }

    fn end_word(&mut self, out: &mut dyn Write) -> Result<()> {
        let word = String::from_utf8_lossy(&self.word);
        let word = word
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'))
            .unwrap_or(&word);
        let digits = word
            .strip_prefix("0x")
            .or(word.strip_prefix("0X"))
            .or(self.is_hex.then_some(word));
        let dtype = self.dtype.unwrap_or(DType::F64);
        let bits = match digits {
            Some(digits) => self
                .dtype
                .context("hex words need their type")
                .and_then(|dtype| number::from_hex(digits, dtype)),
            None => number::from_decimal(word, dtype),
        };
        let bits = bits.map_err(|cause| match word {
            _ if word.contains(';') => anyhow!(
                "{word:.40} has a semicolon: split numbers by blanks or commas ({DECIMAL_COMMA})"
            ),
            _ if word.contains('#') => anyhow!("{word:.40} is not a number; write nan or inf for such a value, and a blank before a comment"),
            _ if word.starts_with('"') => {
                anyhow!("{word:.40} is not a number; {DECIMAL_COMMA}, and no thousands separator")
            }
            _ => cause.context(format!("{:?}", String::from_iter(word.chars().take(40)))),
        })?;
        out.write_all(&bits.to_le_bytes()[..number::width(dtype)])?;

        let row = &mut self.row;
        if self.is_whole && self.dtype.is_none() {
            let value = f64::from_bits(bits);
            self.is_whole = value.fract() == 0.0;
            let is_rounded = word
                .parse()
                .is_ok_and(|integer: i128| integer != value as i128);
            self.rounded_integer = self.rounded_integer.or(is_rounded.then_some(self.line));
        }
        // As in `3,14`: digits without a point, on each side of a bare comma.
        let may_be_half_a_number = match row.width {
            0 => !word.contains('.'),
            _ => {
                row.has_commas
                    && !row.has_blank_after_comma
                    && !word.contains('.')
                    && word.starts_with(|first: char| first.is_ascii_digit())
            }
        };
        self.may_have_decimal_commas &= may_be_half_a_number && digits.is_none();
        row.is_split_by_blanks |= row.in_field > 0;
        (row.width, row.in_field) = (row.width + 1, row.in_field + 1);
        Ok(())
    }

    fn end_line(&mut self) -> Result<()> {
        let row = std::mem::take(&mut self.row);
        ensure!(
            !(row.has_commas && row.is_split_by_blanks),
            "both commas and blanks split its numbers; {DECIMAL_COMMA}"
        );
        // A spreadsheet may end with rows of commas alone. Before more numbers, they are values that are missing.
        self.empty_field = self
            .empty_field
            .or(row.has_empty_field.then_some(self.line));
        if row.width > 0 {
            if let Some(line) = self.empty_field {
                self.line = line;
                bail!("a field is empty; write nan for a value that is missing");
            }
            if self.count == 0 {
                (self.width, self.first_line) = (row.width, self.line);
            }
            if row.width != self.width {
                let may_be_commas = self.may_have_decimal_commas && row.width + self.width == 3;
                let advice = if may_be_commas {
                    DECIMAL_COMMA
                } else {
                    "all rows must be as long"
                };
                bail!(
                    "the row is ragged: it has {} numbers, and line {} has {}; {advice}",
                    row.width,
                    self.first_line,
                    self.width
                );
            }
            self.count += 1;
        }
        self.line += 1;
        Ok(())
    }
}
