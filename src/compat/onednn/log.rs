//! benchdnn's log lines, in its layout.

use super::{Compare, Point};
use crate::outcome::{Axes, Error};
use core::fmt::{self, Display, Write};

/// The verbosity from which a line is printed.
pub(super) const ALWAYS: u32 = 0;
pub(super) const MISTRUST: u32 = 2;
pub(super) const DETAILS: u32 = 6;
pub(super) const EVERY_FAILURE: u32 = 10;
pub(super) const EVERY_POINT: u32 = 99;

/// `level` if the line is `notable`, and else [`DETAILS`].
pub(super) fn level_if(notable: bool, level: u32) -> u32 {
    if notable { level } else { DETAILS }
}

pub(super) struct Log<'a> {
    /// The writer, and its verbosity.
    pub out: Option<(&'a mut dyn Write, u32)>,
    pub kind: TensorKind<'a>,
    pub shape: Option<&'a Axes>,
}

/// The tensor's kind in brackets, or nothing.
#[derive(Clone, Copy)]
pub(super) struct TensorKind<'a>(pub Option<&'a str>);

impl Display for TensorKind<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.map_or(Ok(()), |kind| write!(f, "[{kind}]"))
    }
}

impl Log<'_> {
    pub fn prints(&self, level: u32) -> bool {
        matches!(self.out, Some((_, verbosity)) if verbosity >= level)
    }

    pub fn line(&mut self, level: u32, text: fmt::Arguments) -> Result<(), Error> {
        match &mut self.out {
            Some((out, verbosity)) if *verbosity >= level => {
                writeln!(out, "{text}").map_err(|_| Error::LogFailed {})
            }
            _ => Ok(()),
        }
    }

    pub fn settings(&mut self, settings: &Compare) -> Result<(), Error> {
        let extra = |set: bool, text| if set { text } else { "" };
        let kind = self.kind;
        self.line(
            DETAILS,
            format_args!(
                "[COMPARE]{kind}: zero_trust%={:.2}% extra={}{}{}",
                settings.zero_trust,
                extra(settings.norm_mode, "use_norm:true;"),
                extra(settings.nan_hint, "has_nans:true;"),
                extra(settings.prim_ref, "has_prim_ref:true;"),
            ),
        )
    }

    pub fn point(&mut self, level: u32, point: &Point) -> Result<(), Error> {
        if !self.prints(level) {
            return Ok(());
        }
        let (kind, index, shape) = (self.kind, point.index, self.shape);
        let coordinates = fmt::from_fn(|f| match shape {
            None => write!(f, "{index}"),
            Some(shape) => (shape.coordinates_of(index).as_slice().iter().enumerate())
                .try_for_each(|(axis, at)| write!(f, "{}{at}", if axis == 0 { "" } else { ":" })),
        });
        let [x, e, g] = [point.raw, point.expected, point.actual].map(general);
        let [d, r] = [point.diff, point.rel_diff].map(general);
        self.line(
            level,
            format_args!(
                "[{index:4}]{kind}[{coordinates}] exp_f32:{x:12} exp:{e:12} got:{g:12} diff:{d:8} rdiff:{r:8}"
            ),
        )
    }
}

/// C's `%g`, aligned to the right of any width.
pub(super) fn general(value: impl Into<f64>) -> impl Display {
    let value = value.into();
    fmt::from_fn(move |f| {
        let text = Text::general(value)?;
        write!(f, "{:>1$}", text.as_str(), f.width().unwrap_or(0))
    })
}

/// Room for one number.
#[derive(Default)]
struct Text {
    bytes: [u8; 24],
    len: usize,
}

impl Text {
    fn of(arguments: fmt::Arguments) -> Result<Self, fmt::Error> {
        let mut text = Self::default();
        text.write_fmt(arguments).map(|()| text)
    }

    fn general(value: f64) -> Result<Self, fmt::Error> {
        fn trimmed(digits: &str) -> &str {
            match digits.contains('.') {
                true => digits.trim_end_matches('0').trim_end_matches('.'),
                false => digits,
            }
        }

        if value.is_nan() {
            return Self::of(format_args!("nan"));
        }
        let scientific = Self::of(format_args!("{value:.5e}"))?;
        let Some((digits, exponent)) = scientific.as_str().split_once('e') else {
            return Ok(scientific);
        };
        match exponent.parse::<i32>().map_err(|_| fmt::Error)? {
            exponent @ -4..6 => {
                let plain = Self::of(format_args!("{value:.0$}", (5 - exponent) as usize))?;
                Self::of(format_args!("{}", trimmed(plain.as_str())))
            }
            exponent => Self::of(format_args!("{}e{exponent:+03}", trimmed(digits))),
        }
    }

    fn as_str(&self) -> &str {
        str::from_utf8(self.bytes.get(..self.len).unwrap_or_default()).unwrap_or_default()
    }
}

impl Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let end = self.len + text.len();
        let room = self.bytes.get_mut(self.len..end).ok_or(fmt::Error)?;
        crate::data::copy(room, text.as_bytes());
        self.len = end;
        Ok(())
    }
}
