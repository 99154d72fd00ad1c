//! The text of one pair.

use super::{describe, padded, place, width};
use crate::format::{Format, Value};
use crate::outcome::Mismatch;
use crate::rule::reference::{FullCode, Settled};
use crate::rule::{Flag, Tolerance};
use crate::simd::with_default_floats;
use core::fmt::{self, Display};

/// A value with the digits that identify it at a `precision`, that of f32 or of f64.
fn number(value: Value, is_integer: bool, precision: u32) -> impl Display {
    // The fewest digits would end these whole numbers in zeros that they do not have.
    const WRITTEN_OUT: core::ops::Range<i32> = 24..70;
    fmt::from_fn(move |f| match value {
        Value::Finite(value) if is_integer => {
            let sign = if value.negative { "-" } else { "" };
            write!(f, "{sign}{}", value.significand)
        }
        Value::Finite(size) if WRITTEN_OUT.contains(&size.log2()) && size.is_whole() => {
            write!(f, "{:.1}", value.to_f64())
        }
        _ if precision == Format::F32.precision => write!(f, "{:?}", value.to_f32()),
        _ => write!(f, "{:?}", value.to_f64()),
    })
}

/// A value with its bits, or with its code and its scale. The precision is that of both sides, so
/// values that differ never print alike.
struct Shown {
    side: FullCode,
    precision: u32,
}

impl Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { side, precision } = *self;
        let (format, digits) = (side.format, side.format.part().bits as usize / 4);
        let is_integer = format.is_integer() && !format.is_scaled;
        number(side.value(), is_integer, precision).fmt(f)?;
        if let Some((scale, zero_point)) = side.scale() {
            let code = format.decode(side.code & u64::from(u32::MAX));
            let code = number(code, format.is_integer(), Format::F32.precision);
            write!(f, " (code {code}")?;
            if zero_point != 0 {
                write!(f, ", zero point {zero_point}")?;
            }
            return match scale as f32 {
                short if f64::from(short) == scale => write!(f, ", scale {short:?})"),
                _ => write!(f, ", scale {scale:?})"),
            };
        }
        let Some(imaginary) = side.imaginary() else {
            return write!(f, " (0x{:0digits$x})", side.code);
        };
        let has_sign = imaginary.to_f64().is_sign_negative();
        let sign = if has_sign { "" } else { "+" };
        write!(f, "{sign}{}i", number(imaginary, false, precision))
    }
}

/// The widths of the place, the expected value and the actual value.
pub(super) type Columns = [usize; 3];

describe!(Mismatch);

impl Mismatch {
    fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (place, expected, actual) = self.cells();
        write!(f, "{place}: expected {expected}, actual {actual}")?;
        self.write_error(f, ", ")
    }

    fn cells(&self) -> (impl Display, Shown, Shown) {
        let precision = self.shown_precision();
        let [expected, actual] = self.sides().map(|side| Shown { side, precision });
        (place(self.index(), self.coordinates()), expected, actual)
    }

    /// A code times its scale may be no f32. It is shown as one where that is near, and keeps the values apart.
    fn shown_precision(&self) -> u32 {
        let (formats, [e, a]) = (self.formats(), [self.expected(), self.actual()]);
        let is_near = |value: f64| (value as f32).is_normal() || !value.is_normal();
        match formats.has_scales() {
            true if !is_near(e) || !is_near(a) || (e != a && e as f32 == a as f32) => {
                Format::F64.precision
            }
            _ => formats.precision(),
        }
    }

    fn write_error(&self, f: &mut fmt::Formatter<'_>, separator: &str) -> fmt::Result {
        match self.settled() {
            Settled::Finite { .. } => write!(f, "{separator}off by {:.2e}", self.abs_error()),
            Settled::NonFinite { .. } => Ok(()),
        }
    }

    /// The error again in the units of `rule`, so that it can be held against the headline.
    fn write_in_units_of(&self, f: &mut fmt::Formatter<'_>, rule: &Tolerance) -> fmt::Result {
        let Some(distance) = self.distance() else {
            return Ok(());
        };
        let uses_rel = rule.has(Flag::Rel) || rule.has(Flag::AbsRel);
        if let Some(rel) = distance.rel.filter(|_| uses_rel) {
            write!(f, ", rel {:.2e}", rel.get())?;
        }
        if rule.has(Flag::Ulps) {
            write!(f, ", ulps {}", distance.steps)?;
        }
        if rule.has(Flag::UlpError) {
            write!(f, ", ulp_error {:.3e}", distance.ulp_error.get())?;
        }
        Ok(())
    }

    /// Widens `columns` to fit this pair.
    pub(super) fn fit(&self, columns: Columns) -> Columns {
        let (place, expected, actual) = self.cells();
        let widths = [width(place), width(expected), width(actual)];
        core::array::from_fn(|column| columns[column].max(widths[column]))
    }

    pub(super) fn write_row(
        &self,
        f: &mut fmt::Formatter<'_>,
        label: &str,
        columns: Columns,
        rule: &Tolerance,
    ) -> fmt::Result {
        let (place, expected, actual) = self.cells();
        let is_last_cell = matches!(self.settled(), Settled::NonFinite { .. });
        write!(
            f,
            "\n  {label:6} {}   expected {}   actual {}",
            padded(place, columns[0]),
            padded(expected, columns[1]),
            padded(actual, if is_last_cell { 0 } else { columns[2] }),
        )?;
        self.write_error(f, "   ")?;
        self.write_in_units_of(f, rule)
    }
}

impl fmt::Debug for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (_, expected, actual) = self.cells();
        with_default_floats(|| {
            f.debug_struct("Mismatch")
                .field("index", &self.index())
                .field("coordinates", &self.coordinates())
                .field("expected", &format_args!("{expected}"))
                .field("actual", &format_args!("{actual}"))
                .finish()
        })
    }
}
