//! What comparisons return.

mod gates;
mod histogram;
mod mismatch;
mod report;
mod tally;
mod totals;

pub(crate) use gates::GateVerdicts;
pub use gates::{GateVerdict, Outcome};
pub use histogram::Histogram;
pub use mismatch::Mismatch;
pub(crate) use mismatch::{Context, Entry, IndexedPair};
pub use report::{Peak, Report};
pub(crate) use tally::{Failures, Metric, RawPeak, Tally};
pub use totals::Norms;
pub(crate) use totals::{Order, Totals};
