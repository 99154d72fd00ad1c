//! What the driver feeds: the failures, a tally, the sums, those side by side, each pair's steps, or the values themselves.
//! Each file has one [`Sink`](super::driver::Sink), and the walk that drives it.

mod columns;
mod failures;
mod steps;
mod sums;
mod tally;
mod values;

pub(crate) use columns::Columns;
pub(super) use columns::columns;
pub(crate) use failures::scan_without_blocks;
pub(super) use failures::{Found, scan};
pub(crate) use steps::Distances;
pub(super) use steps::distances;
pub(super) use sums::sum;
pub(super) use tally::report;
pub(crate) use values::Values;
pub(super) use values::values;
