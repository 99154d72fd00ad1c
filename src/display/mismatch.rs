//! The text of one pair.

use super::{Padded, Place, describe, width};
use crate::format::{Format, Value};
use crate::outcome::Mismatch;
use crate::reference::{Distance, Settled};
use crate::simd::with_default_floats;
use crate::tolerance::{Flag, Tolerance};
use core::fmt::{self, Display};

/// A value and its bits. It has the digits that identify it at the precision of both sides, so
/// values that differ never print alike.
struct Shown {
    format: &'static Format,
    code: u64,
    precision: u32,
}

impl Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The fewest digits would end these whole numbers in zeros that they do not have.
        const WRITTEN_OUT: core::ops::Range<i32> = 24..70;
        let Self {
            format,
            code,
            precision,
        } = *self;
        match format.decode(code) {
            Value::Finite(value) if format.is_integer() => {
                write!(
                    f,
                    "{}{}",
                    if value.negative { "-" } else { "" },
                    value.significand
                )
            }
            value @ Value::Finite(size)
                if WRITTEN_OUT.contains(&size.log2()) && size.is_whole() =>
            {
                write!(f, "{:.1}", value.to_f64())
            }
            value if precision == Format::F32.precision => write!(f, "{:?}", value.to_f32()),
            value => write!(f, "{:?}", value.to_f64()),
        }?;
        write!(
            f,
            " (0x{code:0digits$x})",
            digits = format.bits as usize / 4
        )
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

    fn cells(&self) -> (Place<'_>, Shown, Shown) {
        let shown = |format, code| Shown {
            format,
            code,
            precision: self.formats.precision(),
        };
        (
            Place(self.index(), self.coordinates()),
            shown(self.formats.expected, self.expected_bits()),
            shown(self.formats.actual, self.actual_bits()),
        )
    }

    fn write_error(&self, f: &mut fmt::Formatter<'_>, separator: &str) -> fmt::Result {
        match self.settled() {
            Settled::Finite { .. } => write!(f, "{separator}off by {:.2e}", self.abs_error()),
            Settled::NonFinite { .. } => Ok(()),
        }
    }

    /// The error again in the units of `rule`, so that it can be held against the headline.
    fn write_in_units_of(&self, f: &mut fmt::Formatter<'_>, rule: &Tolerance) -> fmt::Result {
        let Settled::Finite { e, a } = self.settled() else {
            return Ok(());
        };
        let distance = Distance::of(&self.formats, e, a);
        if let Some(rel) = distance
            .rel
            .filter(|_| rule.has(Flag::Rel) || rule.has(Flag::AbsRel))
        {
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
        [
            columns[0].max(width(place)),
            columns[1].max(width(expected)),
            columns[2].max(width(actual)),
        ]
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
            Padded(place, columns[0]),
            Padded(expected, columns[1]),
            Padded(actual, if is_last_cell { 0 } else { columns[2] }),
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
