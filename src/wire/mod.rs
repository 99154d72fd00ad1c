//! One binary form for reports, norms, accumulators and the [`Log`] of a board's tests, the same on every CPU.
//!
//! It is kept for good: every later release reads it. `docs/travel.md` gives it field by field.
//!
//! ```
//! use ulpcmp::wire::{self, Wire};
//! use ulpcmp::{Report, Tolerance, report};
//!
//! // On the board:
//! let sent = report(&[1.0f32, 2.0], &[1.0f32, 2.5], Tolerance::abs(0.1))?;
//! let mut buffer = [0; wire::MAX_BYTES];
//! let log = format!("[12.5 s] {}\r\n", wire::line(sent.encode(&mut buffer)?));
//!
//! // On the host:
//! let received = Report::decode(wire::from_line(&log, &mut buffer)?)?;
//! assert_eq!(received, sent);
//! # Ok::<(), ulpcmp::Error>(())
//! ```

mod fields;
mod frame;
mod line;
mod log;
mod outcome_stream;
mod record;
mod report;
mod report_rules;
mod streams;
mod sums;

pub use crate::outcome::Defect;
pub use line::{PREFIX, from_line, line, line_bytes};
pub use log::Log;
#[doc(hidden)] // For the command, which reads logs.
pub use record::{Record, TestRecord};

use crate::outcome::Defect::Inconsistent;
use crate::outcome::Error;
use fields::{Reader, Writer};
use frame::Kind;

/// No value takes more bytes, in this version or a later one. A report takes 200 to 900.
pub const MAX_BYTES: usize = 1152;

/// What has a binary form: a [`Report`](crate::Report), [`Norms`](crate::Norms), an
/// [`Accumulator`](crate::Accumulator) and a [`NormAccumulator`](crate::NormAccumulator), also
/// [`Tiled`](crate::Tiled). The trait is sealed.
pub trait Wire: Payload {
    /// Writes this value to the start of `buffer`, and gives those bytes. [`MAX_BYTES`] are always enough.
    ///
    /// # Errors
    ///
    /// The buffer is too short, or this is a stream that has had an error.
    fn encode<'b>(&self, buffer: &'b mut [u8]) -> Result<&'b [u8], Error> {
        frame::seal(Self::KIND, buffer, &|out| self.write(out))
    }

    /// Reads a value from exactly its bytes. They name no back end, so an accumulator goes on with
    /// [`Backend::detect`](crate::Backend::detect), and merges with parts from any other.
    ///
    /// # Errors
    ///
    /// [`Error::Undecodable`], with the [`Defect`]. An accumulator of other types is another kind of value.
    fn decode(bytes: &[u8]) -> Result<Self, Error> {
        Ok(frame::read(Self::KIND, bytes, Self::read)?)
    }
}

pub(crate) trait Payload: Sized {
    const KIND: Kind;

    fn write(&self, out: &mut Writer) -> Result<(), Error>;
    fn read(from: &mut Reader) -> Result<Self, Defect>;
}

/// Refuses decoded contents that break a `rule`.
fn require(holds: bool, rule: &'static str) -> Result<(), Defect> {
    holds.then_some(()).ok_or(Inconsistent(rule))
}
