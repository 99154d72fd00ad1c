//! The text of one failing pair.

use super::{Padded, Place, describe, width};
use crate::format::{Format, Value};
use crate::outcome::Mismatch;
use crate::reference::{Distance, Settled};
use crate::simd::with_default_floats;
use crate::tolerance::{Flag, Tolerance};
use core::fmt::{self, Display};

/// A value, with the digits that identify it as an f32 or an f64, and its bits.
struct Shown(&'static Format, u64);

impl Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(format, code) = *self;
        match format.decode(code) {
            Value::Finite(value) if format.is_integer() => {
                write!(
                    f,
                    "{}{}",
                    if value.negative { "-" } else { "" },
                    value.significand
                )
            }
            value if format.bits == 64 => write!(f, "{:?}", value.to_f64()),
            value => write!(f, "{:?}", value.to_f32()),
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
        let expected = Shown(self.formats.expected, self.expected_bits());
        (
            Place(self.index(), self.coordinates()),
            expected,
            Shown(self.formats.actual, self.actual_bits()),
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
        let errors = Distance::of(self.formats, e, a);
        if let Some(rel) = errors
            .rel
            .filter(|_| rule.has(Flag::Rel) || rule.has(Flag::AbsRel))
        {
            write!(f, ", rel {:.2e}", rel.get())?;
        }
        if rule.has(Flag::Ulps) {
            write!(f, ", ulps {}", errors.steps)?;
        }
        if rule.has(Flag::UlpError) {
            write!(f, ", ulp_error {:.3e}", errors.ulp_error.get())?;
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
        let actual = Padded(
            actual,
            if self.abs_error().is_finite() {
                columns[2]
            } else {
                0
            },
        );
        write!(
            f,
            "\n  {label:6} {}   expected {}   actual {actual}",
            Padded(place, columns[0]),
            Padded(expected, columns[1])
        )?;
        self.write_error(f, "   ")?;
        self.write_in_units_of(f, rule)
    }
}

impl fmt::Debug for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        with_default_floats(|| {
            f.debug_struct("Mismatch")
                .field("index", &self.index())
                .field("coordinates", &self.coordinates())
                .field(
                    "expected",
                    &format_args!("{:?} ({:#x})", self.expected(), self.expected_bits()),
                )
                .field(
                    "actual",
                    &format_args!("{:?} ({:#x})", self.actual(), self.actual_bits()),
                )
                .finish()
        })
    }
}
