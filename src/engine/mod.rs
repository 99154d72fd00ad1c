//! Every final call, written once and free of type parameters. The entry points are shells over this.

mod accumulate;
mod coverage;
mod each_pair;
pub(crate) mod gating;
mod request;
mod snr;
mod stream;
mod table;
#[cfg(test)]
mod tests;
mod tightest;

pub(crate) use accumulate::{ChunkPlace, NormState, ReportWalks, VerdictState};
pub(crate) use coverage::Tiles;
pub use gating::Gating;
pub(crate) use request::{Lookup, Request, Settings};
pub(crate) use snr::SnrSums;
pub(crate) use stream::{Open, Stream, require_same};
pub(crate) use table::{Kernels, Op, bound_wideners, default_tolerance, route, wideners};
pub use tightest::BoundForm;
pub(crate) use tightest::tightest;
