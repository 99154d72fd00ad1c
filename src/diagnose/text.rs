//! The text of a diagnosis.

use crate::diagnose::{Cause, Diagnosis, Finding};
use crate::outcome::text::describe;
use core::fmt::{self, Display, Formatter};

impl Display for Diagnosis {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut lead = "";
        self.findings()
            .try_for_each(|finding| write!(f, "{}{finding}", core::mem::replace(&mut lead, "\n")))
    }
}

describe!(Finding);

impl Finding {
    fn describe(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_cause(f, self.cause())?;
        let noun = match self.counts_differences {
            true => "difference",
            false => "failure",
        };
        match (self.cause(), self.explains(), self.failures) {
            (Cause::Noise | Cause::Unexplained | Cause::Dominated { .. }, ..) => Ok(()),
            (_, _, 1) => write!(f, ": this explains the one {noun}"),
            (_, some, all) if some == all => write!(f, ": this explains all {all} {noun}s"),
            (_, some, all) => write!(f, ": this explains {some} of {all} {noun}s"),
        }
    }
}

fn write_cause(f: &mut Formatter<'_>, cause: Cause) -> fmt::Result {
    match cause {
        Cause::Scale { factor } if (factor - 1.0).abs() < 0.01 => {
            let (sign, size) = sign_and_size(factor - 1.0);
            write!(f, "actual ≈ (1 {sign} {size}) × expected")
        }
        Cause::Scale { factor } => write!(f, "actual ≈ {} × expected", Short(factor)),
        Cause::Offset { offset } => {
            let (sign, size) = sign_and_size(offset);
            write!(f, "actual ≈ expected {sign} {size}")
        }
        Cause::Shift { axis, by } => {
            let (sign, size) = sign_and_size(-by as f64);
            write!(f, "actual[i] ≈ expected[i {sign} {size}] along axis {axis}")
        }
        Cause::AxesSwapped { axes: [a, b] } => {
            write!(f, "actual holds the data with axes {a} and {b} exchanged")
        }
        Cause::NeighboursSwapped { are_parts } => f.write_str(match are_parts {
            true => "the real and the imaginary parts are exchanged",
            false => "elements 2k and 2k + 1 are exchanged",
        }),
        Cause::BytesSwapped => f.write_str("actual is in the other byte order"),
        Cause::Clamped { low, high } => {
            f.write_str("actual is expected, cut off ")?;
            match (low.is_finite(), high.is_finite()) {
                (true, true) => write!(f, "at {} and {}", Short(low), Short(high)),
                (true, false) => write!(f, "below {}", Short(low)),
                (false, _) => write!(f, "above {}", Short(high)),
            }
        }
        Cause::Truncated => f.write_str("actual is rounded toward zero, not to nearest"),
        Cause::Narrowed { format } => write!(f, "every actual value fits {format}"),
        Cause::Region(bounds) => write!(f, "the gross failures fill the box {bounds:?}"),
        Cause::Periodic {
            axis,
            period,
            residue,
        } => write!(
            f,
            "the gross failures lie at index {residue} mod {period} of axis {axis}"
        ),
        Cause::Constant { bits, value } => {
            let value = Short(value);
            write!(f, "the gross failures hold the bits {bits:#x} ({value})")
        }
        Cause::NonFinite {
            finite_failures: n,
            finite_max_abs,
        } => {
            f.write_str("the gross failures are NaNs or infinities")?;
            match finite_max_abs {
                Some(max) => write!(f, " (of the other pairs {n} fail, max abs {max:.3e})"),
                None => Ok(()),
            }
        }
        Cause::Policy { hint } => f.write_str(hint),
        Cause::Noise => {
            f.write_str("no pattern: the errors are small beside the data, and scattered")
        }
        Cause::Unexplained => f.write_str("no pattern was found, and the errors are large"),
        Cause::Dominated { value, count } => write!(
            f,
            "{count} expected values near {} carry the norm, which then says little of the rest: \
             leave them out with `ignore_below(limit)` or a mask",
            Short(value)
        ),
    }
}

fn sign_and_size(value: f64) -> (char, Short) {
    (if value < 0.0 { '-' } else { '+' }, Short(value.abs()))
}

/// A number to about four digits, without trailing zeros.
struct Short(f64);

impl Display for Short {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0.abs() {
            size @ 1e-3..1e6 => {
                let unit = libm::exp10((3.0 - libm::floor(libm::log10(size))).max(0.0));
                write!(f, "{}", libm::round(self.0 * unit) / unit)
            }
            0.0 => f.write_str("0"),
            _ => write!(f, "{:.3e}", self.0),
        }
    }
}
