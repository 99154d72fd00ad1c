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
        let tolerance = with_default_floats(|| {
            text.split(',')
                .map(str::trim)
                .try_fold(Self::NONE, |tolerance, part| {
                    with_part(tolerance, part).map_err(|reason| ParseError::new(part, reason))
                })
        })?;
        let bounds = [
            Flag::AbsRel,
            Flag::Ulps,
            Flag::UlpError,
            Flag::Rel,
            Flag::Abs,
        ];
        match (
            tolerance.has(Flag::Bitwise),
            bounds.into_iter().any(|flag| tolerance.has(flag)),
        ) {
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
        return Ok(tolerance
            .or_rel(Tolerance::ANY_FINITE.rel.get())
            .symmetric());
    }
    let (name, value) = match part.split_once('=') {
        Some((name, value)) => (name.trim(), Some(value.trim())),
        None => (part, None),
    };
    let flag = Flag::ALL
        .into_iter()
        .find(|flag| flag.name() == name)
        .ok_or(Reason::UnknownPart)?;
    let number = |text: Option<&str>| {
        let number = text.and_then(|text| text.trim().parse::<f64>().ok());
        number
            .filter(|number| (0.0..f64::INFINITY).contains(number))
            .ok_or(Reason::BadNumber)
    };
    Ok(match flag {
        // The larger base with the larger rate would pass what neither bound does.
        Flag::AbsRel if tolerance.has(flag) => return Err(Reason::SecondAbsRel),
        Flag::AbsRel => {
            let (base, rate) = value
                .and_then(|both| both.split_once(':'))
                .ok_or(Reason::NotTwoNumbers)?;
            tolerance.with_abs_rel(number(Some(base))?, number(Some(rate))?)
        }
        Flag::Ulps => tolerance.or_ulps(
            value
                .and_then(|text| text.parse().ok())
                .ok_or(Reason::BadCount)?,
        ),
        Flag::UlpError => tolerance.or_ulp_error(number(value)?),
        Flag::Rel => tolerance.or_rel(number(value)?),
        Flag::Abs => tolerance.or_abs(number(value)?),
        Flag::BothBelow => tolerance.or_both_below(number(value)?),
        _ if value.is_some() => return Err(Reason::TakesNoValue),
        _ => tolerance.with(flag),
    })
}

impl FromStr for DType {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let found = Self::ALL.iter().find(|dtype| dtype.name() == text);
        found
            .copied()
            .ok_or(ParseError::new(text, Reason::UnknownType))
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
        crate::data::copy(&mut quoted, part.as_bytes());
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
        fn list(
            f: &mut fmt::Formatter<'_>,
            lead: &str,
            mut names: impl Iterator<Item = &'static str>,
        ) -> fmt::Result {
            f.write_str(lead)?;
            names.try_for_each(|name| write!(f, " {name}"))
        }

        let part = str::from_utf8(&self.quoted[..self.len.into()]).map_err(|_| fmt::Error)?;
        // `{:?}` keeps control characters from forging lines or driving a terminal.
        write!(f, "{part:?}{} ", if self.is_cut { "..." } else { "" })?;
        f.write_str(match self.reason {
            Reason::UnknownType => {
                return list(
                    f,
                    "is not a type; the types are",
                    DType::ALL.iter().map(|dtype| dtype.name()),
                );
            }
            Reason::UnknownPart => {
                return list(
                    f,
                    "is not part of a tolerance; the parts are",
                    Flag::ALL.into_iter().map(Flag::name).chain([ANY_FINITE]),
                );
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
