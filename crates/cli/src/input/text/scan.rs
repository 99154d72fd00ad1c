//! From a file to bare rows: drops comments and addresses, and makes each list in brackets a row.
//!
//! In the result `\n` ends a line and its row, `\r` only a row, and a form feed only a line.

use super::{MOST_WORD_BYTES, spelling};
use anyhow::{Context, Result, bail, ensure};
use std::io::{self, Write};

/// What numpy, PyTorch and TensorFlow print after an array.
const KEYWORDS: [&[u8]; 5] = [b"dtype", b"shape", b"device", b"grad_fn", b"requires_grad"];

type Bytes<'a> = dyn Iterator<Item = io::Result<u8>> + 'a;

#[derive(Default)]
pub struct Scanner {
    pub lines: usize,
    /// The numbers are in brackets.
    pub is_list: bool,
    /// A line with only a word such as `#NV`, and one with only `####`. Those are comments, unless the table has one column.
    lone_error: Option<(usize, String)>,
    lone_hashes: Option<(usize, String)>,
    has_comments: bool,
    has_addresses: bool,
    depth: u64,
    follows_list: bool,
    words: u64,
    word: Vec<u8>,
    /// The last byte that was written in this row, and whether a blank followed it.
    last: Option<u8>,
    has_blank: bool,
}

impl Scanner {
    pub fn run(&mut self, bytes: &mut Bytes, out: &mut dyn Write) -> Result<()> {
        while let Some(byte) = bytes.next() {
            self.take(byte?, bytes, out)?;
            ensure!(
                self.word.len() <= MOST_WORD_BYTES,
                "a word has over {MOST_WORD_BYTES} characters; is this text?"
            );
        }
        ensure!(self.depth == 0, "a bracket is not closed; is it cut short?");
        Ok(())
    }

    /// Among other comments, a line of `####` is a banner.
    pub fn require_no_error_cell(&self, columns: usize) -> Result<()> {
        let hashes = self.lone_hashes.as_ref().filter(|_| !self.has_comments);
        match self.lone_error.as_ref().or(hashes) {
            Some((line, word)) if columns == 1 => bail!("line {line}: {}", spelling::fault(word)),
            _ => Ok(()),
        }
    }

    fn take(&mut self, byte: u8, rest: &mut Bytes, out: &mut dyn Write) -> Result<()> {
        let (word, in_list) = (&self.word[..], self.depth > 0);
        let previous = word.last().copied().or(self.last);
        match byte {
            b'#' if word.is_empty() => self.skip_line(byte, rest, out)?,
            b'%' if previous.is_none() => self.skip_line(byte, rest, out)?,
            b'/' if word == b"/" => self.skip_line(byte, rest, out)?,
            b'=' if self.follows_list && KEYWORDS.contains(&word) => {
                self.skip_line(byte, rest, out)?
            }
            b'*' if word.ends_with(b"/") => self.skip_block(rest, out)?,
            // This is part of a name, as in `g[6]` or `time [s]`.
            b'[' if !in_list && previous.is_some_and(|it| !b"=(:".contains(&it)) => {
                self.word.push(byte)
            }
            b'[' | b'{' => {
                self.end_row(b'\r', out)?;
                (self.depth, self.follows_list) = (self.depth + 1, false);
            }
            b']' | b'}' | b';' if in_list => {
                self.end_row(b'\r', out)?;
                (self.depth, self.follows_list) = (self.depth - u64::from(byte != b';'), true);
            }
            b',' | b';' | b')' if self.follows_list && word.is_empty() => {}
            // This may be a complex number, as Fortran and C++ write it: `(1,2)`.
            b',' if word.starts_with(b"(") && !word.iter().any(|it| b",)".contains(it)) => {
                self.word.push(byte)
            }
            b',' | b';' | b'\t' if byte != b'\t' || !in_list => {
                self.end_word(byte == b'\t', out)?;
                self.last = Some(byte);
                out.write_all(&[byte])?;
            }
            b' ' | b'\t' | b'\x0c' => self.end_word(true, out)?,
            b'\n' if in_list || self.has_addresses => {
                self.end_word(true, out)?;
                out.write_all(b" \x0c")?;
            }
            b'\n' => self.end_row(byte, out)?,
            0..b' ' => bail!("it has the byte {byte}, so this is not UTF-8 text; give its format"),
            _ => self.word.push(byte),
        }
        self.lines += usize::from(byte == b'\n');
        Ok(())
    }

    /// A spreadsheet's error starts as a comment does, and must not hide its row.
    fn skip_line(&mut self, first: u8, rest: &mut Bytes, out: &mut dyn Write) -> Result<()> {
        let mut text = vec![first];
        for byte in rest.take_while(|byte| !matches!(byte, Ok(b'\n'))) {
            text.extend(Some(byte?).filter(|_| text.len() < MOST_WORD_BYTES));
        }
        let text = String::from_utf8_lossy(text.trim_ascii());
        // Keywords such as `dtype=` end with their call, and another value may follow that.
        let mut depth = 0;
        let mut after = text.chars().skip_while(|&letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            depth >= 0
        });
        ensure!(
            first != b'=' || !after.any(|letter| letter.is_numeric() || letter == '['),
            "more values follow the array; save one array to a file"
        );
        let lone = |error: &str| Some((self.lines + 1, error.into()));
        match spelling::error_at_start(&text) {
            Some(error) if self.last.is_some() || error != text => bail!(spelling::fault(error)),
            Some(error) if error.starts_with("##") => self.lone_hashes = lone(error),
            Some(error) => self.lone_error = lone(error),
            None => self.has_comments = true,
        }
        self.word.clear();
        self.take(b'\n', rest, out)
    }

    fn skip_block(&mut self, rest: &mut Bytes, out: &mut dyn Write) -> Result<()> {
        self.word.pop();
        self.end_word(true, out)?;
        let mut last = [0; 2];
        while last != *b"*/" {
            last = [last[1], rest.next().context("a comment is not closed")??];
            if last[1] == b'\n' {
                self.take(b'\n', rest, out)?;
            }
        }
        Ok(())
    }

    fn end_row(&mut self, end: u8, out: &mut dyn Write) -> Result<()> {
        self.end_word(false, out)?;
        self.last = None;
        Ok(out.write_all(&[end])?)
    }

    fn end_word(&mut self, at_blank: bool, out: &mut dyn Write) -> Result<()> {
        let word = String::from_utf8_lossy(&self.word);
        if let Some(Ok(address)) = word.strip_prefix('@').map(|it| u64::from_str_radix(it, 16)) {
            let count = self.words;
            ensure!(
                address == count,
                "{word:.20} follows {count} words, but addresses must count them from 0"
            );
            self.has_addresses = true;
        } else if !word.is_empty() {
            ensure!(
                self.depth > 0 || !self.is_list,
                "{word:.40} follows the closing bracket; save one array to a file, and nothing else"
            );
            self.is_list = self.is_list || self.depth > 0 && spelling::is_number(&word);
            let is_apart = |last| !spelling::continues_complex(last, &word);
            if self.has_blank && self.last.is_some_and(is_apart) {
                out.write_all(b" ")?;
            }
            match word.starts_with('(') && word.ends_with(')') && word.contains(',') {
                true => out.write_all(word.replace(',', "+").replace(')', "j)").as_bytes())?,
                false => out.write_all(word.as_bytes())?,
            }
            (self.last, self.words) = (word.bytes().last(), self.words + 1);
            (self.has_blank, self.follows_list) = (false, false);
        }
        self.word.clear();
        self.has_blank |= at_blank;
        Ok(())
    }
}
