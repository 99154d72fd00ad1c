//! From cells to the bits of their type.

use super::spelling;
use crate::input::number;
use anyhow::{Context, Result, bail, ensure};
use std::io::Write;
use ulpcmp::DType;

#[derive(Default)]
pub struct Values {
    pub dtype: Option<DType>,
    pub is_hex: bool,
    pub count: usize,
    pub line: usize,
    /// Without a type: a finite number is not an integer, and the first line with an integer that was rounded.
    pub has_fraction: bool,
    pub rounded_integer: Option<usize>,
    has_point: bool,
    /// With commas: whether each could as well split thousands, as that of `1,234` could.
    pub may_have_thousands: Option<bool>,
}

impl Values {
    /// An empty cell is a NaN.
    pub fn write(&mut self, cell: &str, out: &mut dyn Write) -> Result<()> {
        let (parts, dtype) = match self.dtype.unwrap_or(DType::F64) {
            DType::C64 => (2, DType::F32),
            DType::C128 => (2, DType::F64),
            real => (1, real),
        };
        let words = match spelling::complex_parts(cell).filter(|_| parts == 2) {
            Some(["", imaginary]) => ["0", imaginary],
            both => both.unwrap_or([if cell.is_empty() { "nan" } else { cell }, "0"]),
        };
        for word in &words[..parts] {
            let digits = word.strip_prefix("0x").or(word.strip_prefix("0X"));
            let digits = digits.filter(|digits| !digits.contains(['p', 'P']));
            let bits = match digits.or(self.is_hex.then_some(word)) {
                Some(digits) if self.dtype == Some(dtype) => {
                    number::from_hex(digits, dtype).with_context(|| format!("{word:.40}"))?
                }
                Some(_) => {
                    bail!("hex words need their type: give a real one, as in --actual-type f32")
                }
                None => self.decimal(word, dtype)?,
            };
            out.write_all(&bits.to_le_bytes()[..number::width(dtype)])?;
        }
        self.count += 1;
        Ok(())
    }

    fn decimal(&mut self, word: &str, dtype: DType) -> Result<u64> {
        let with_point = word.split_once(',').map(|(whole, fraction)| {
            let digits = whole.trim_start_matches(['-', '+']);
            let is_group = fraction.len() == 3 && digits.len() <= 3 && digits != "0";
            *self.may_have_thousands.get_or_insert(true) &= is_group;
            format!("{whole}.{fraction}")
        });
        let plain = spelling::plain(with_point.as_deref().unwrap_or(word));
        let plain = plain.with_context(|| spelling::fault(word))?;
        self.has_point |= word.contains('.');
        ensure!(
            !self.has_point || self.may_have_thousands.is_none(),
            "the numbers have both points and commas; write no thousands mark"
        );
        let bits = number::from_decimal(&plain, dtype).with_context(|| format!("{plain:.40}"))?;
        if self.dtype.is_none() && !self.has_fraction {
            let value = f64::from_bits(bits);
            self.has_fraction = value.is_finite() && value.fract() != 0.0;
            let is_rounded = plain.parse().is_ok_and(|it: i128| it != value as i128);
            self.rounded_integer = self.rounded_integer.or(is_rounded.then_some(self.line));
        }
        Ok(bits)
    }
}
