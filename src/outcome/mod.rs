//! What comparisons return.

mod histogram;
mod mismatch;
mod norms;
mod report;
mod tally;

pub use histogram::Histogram;
pub use mismatch::Mismatch;
pub(crate) use mismatch::{Context, Entry, IndexedPair};
pub(crate) use norms::GateFigures;
pub use norms::{Norm, Norms};
pub use report::{Peak, Report};
pub(crate) use tally::{Failures, Metric, RawPeak, Tally};
