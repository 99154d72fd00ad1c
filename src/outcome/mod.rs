//! What comparisons return.

mod histogram;
mod mismatch;
mod report;
mod tally;
mod totals;

pub use histogram::Histogram;
pub use mismatch::Mismatch;
pub(crate) use mismatch::{Context, Entry, IndexedPair};
pub use report::{Peak, Report};
pub(crate) use tally::{Failures, Metric, RawPeak, Tally};
pub use totals::Norms;
pub(crate) use totals::{Order, Totals};
