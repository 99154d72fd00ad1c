//! What comparisons return, errors included, and its text.

mod axes;
mod error;
mod histogram;
mod mismatch;
mod norms;
mod part;
mod region;
mod report;
mod rows;
mod tally;
pub(crate) mod text;
mod totals;
mod validate;
mod whole;

pub(crate) use axes::{Axes, Extents, MAX_RANK};
pub(crate) use error::Fault;
pub use error::{Defect, Error};
pub use histogram::Histogram;
pub use mismatch::Mismatch;
pub(crate) use mismatch::{Context, Entry, IndexedPair};
pub use norms::Norm;
pub(crate) use part::{Moments, Part};
pub(crate) use region::{Cover, Region};
pub use report::{Peak, Report};
pub(crate) use rows::Rows;
pub(crate) use tally::{Failures, Metric, RawPeak, Tally};
pub use text::ParseError;
pub use totals::Norms;
pub(crate) use totals::{Order, Totals, snr_db};
pub(crate) use validate::require_compared;
pub(crate) use whole::GateVerdicts;
pub use whole::{GateVerdict, Outcome};
