//! Reading tolerances and types from text.

use super::tolerance::ANY_FINITE;
use crate::format::DType;
use crate::rule::{Flag, Tolerance};
use crate::simd::with_default_floats;
use core::fmt;
use core::str::FromStr;

/// Reads `bitwise`, or bounds and modifiers between commas, named as the methods are.
///
/// ```
/// use ulpcmp::Tolerance;
///
/// assert_eq!("abs_rel=1e-5:0.016,nan_equal".parse(), Ok(Tolerance::abs_rel(1e-5, 0.016).nan_equal()));
/// assert_eq!(Tolerance::ulps(2).or_abs(1e-6).to_string(), "ulps=2,abs=1e-6");
/// ```
impl FromStr for Tolerance {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut tolerance = Self::NONE;
        for part in text.split(',').map(str::trim) {
            let longer = with_default_floats(|| with_part(tolerance, part));
            tolerance = longer.map_err(|reason| ParseError::new(part, reason))?;
        }
        use Flag::{Abs, AbsRel, Rel, UlpError, Ulps};
        let bounds = [AbsRel, Ulps, UlpError, Rel, Abs];
        let has_bound = bounds.into_iter().any(|flag| tolerance.has(flag));
        match (tolerance.has(Flag::Bitwise), has_bound) {
            (true, _) if tolerance != Self::BITWISE => {
                Err(ParseError::new(text, Reason::BitwiseWithMore))
            }
            (false, false) => Err(ParseError::new(text, Reason::NoBound)),
            _ => Ok(tolerance),
        }
    }
}

fn with_part(tolerance: Tolerance, part: &str) -> Result<Tolerance, Reason> {
    if part == ANY_FINITE {
        let rel = Tolerance::ANY_FINITE.rel.get();
        return Ok(tolerance.or_rel(rel).symmetric());
    }
    let (name, value) = match part.split_once('=') {
        Some((name, value)) => (name.trim(), Some(value.trim())),
        None => (part, None),
    };
    let flag = Flag::ALL.into_iter().find(|flag| flag.name() == name);
    let (flag, text) = (flag.ok_or(Reason::UnknownPart)?, value.unwrap_or(""));
    let number = |text: &str| match text.trim().parse() {
        Ok(number @ 0.0..f64::INFINITY) => Ok(number),
        _ => Err(Reason::BadNumber),
    };
    Ok(match flag {
        // The larger base with the larger rate would pass what neither bound does.
        Flag::AbsRel if tolerance.has(flag) => return Err(Reason::SecondAbsRel),
        Flag::AbsRel => {
            let (base, rate) = text.split_once(':').ok_or(Reason::NotTwoNumbers)?;
            tolerance.with_abs_rel(number(base)?, number(rate)?)
        }
        Flag::Ulps => tolerance.or_ulps(text.parse().map_err(|_| Reason::BadCount)?),
        Flag::UlpError => tolerance.or_ulp_error(number(text)?),
        Flag::Rel => tolerance.or_rel(number(text)?),
        Flag::Abs => tolerance.or_abs(number(text)?),
        Flag::BothBelow => tolerance.or_both_below(number(text)?),
        _ if value.is_some() => return Err(Reason::TakesNoValue),
        _ => tolerance.with(flag),
    })
}

impl FromStr for DType {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let found = Self::ALL.iter().copied().find(|dtype| dtype.name() == text);
        found.ok_or(ParseError::new(text, Reason::UnknownType))
    }
}

/// Why a text is not a [`Tolerance`] or a [`DType`]. Its message quotes the bad part.
#[derive(Clone, PartialEq, Eq)]
pub struct ParseError {
    /// The start of the bad part, since there is no heap for all of it.
    quoted: [u8; Self::QUOTED],
    len: u8,
    is_cut: bool,
    reason: Reason,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reason {
    UnknownType,
    UnknownPart,
    BadNumber,
    BadCount,
    NotTwoNumbers,
    SecondAbsRel,
    TakesNoValue,
    NoBound,
    BitwiseWithMore,
}

impl ParseError {
    const QUOTED: usize = 60;

    fn new(part: &str, reason: Reason) -> Self {
        let (mut quoted, len) = ([0; Self::QUOTED], part.floor_char_boundary(Self::QUOTED));
        (quoted.iter_mut().zip(part.bytes())).for_each(|(place, byte)| *place = byte);
        Self {
            quoted,
            len: len as u8,
            is_cut: len < part.len(),
            reason,
        }
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = str::from_utf8(&self.quoted[..self.len.into()]).map_err(|_| fmt::Error)?;
        // `{:?}` keeps control characters from forging lines or driving a terminal.
        write!(f, "{part:?}{} ", if self.is_cut { "..." } else { "" })?;
        f.write_str(match self.reason {
            Reason::UnknownType => {
                f.write_str("is not a type; the types are")?;
                return (DType::ALL.iter()).try_for_each(|dtype| write!(f, " {dtype}"));
            }
            Reason::UnknownPart => {
                f.write_str("is not part of a tolerance; the parts are")?;
                let mut names = Flag::ALL.into_iter().map(Flag::name).chain([ANY_FINITE]);
                return names.try_for_each(|name| write!(f, " {name}"));
            }
            Reason::BadNumber => "needs a finite number that is not negative, as in abs=1e-6",
            Reason::BadCount => "needs a whole number of steps below 2^64, as in ulps=2",
            Reason::NotTwoNumbers => {
                "needs the absolute and then the relative part, as in abs_rel=1e-5:0.016"
            }
            Reason::SecondAbsRel => "is a second abs_rel, and a tolerance has only one",
            Reason::TakesNoValue => "takes no value",
            Reason::NoBound => "needs one of abs, rel, abs_rel, ulps and ulp_error",
            Reason::BitwiseWithMore => "combines bitwise with a bound or a modifier",
        })
    }
}

impl fmt::Debug for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ParseError({self})")
    }
}

impl core::error::Error for ParseError {}
