//! Every operation, written once and free of type parameters. The entry points are shells over this.

mod accumulate;
mod request;
mod stream;
mod table;
#[cfg(test)]
mod tests;
mod threads;
mod tightest;
mod tiles;

pub(crate) use accumulate::{NormState, Place, VerdictState};
pub(crate) use request::{Lookup, Request, Settings, sum_until};
pub(crate) use stream::{OnBackend, Open, Stream, require_same};
pub(crate) use table::{Kernels, Op, bound_wideners, default_tolerance, route, wideners};
pub(crate) use threads::Threads;
pub use tightest::BoundForm;
pub(crate) use tightest::tightest;
pub(crate) use tiles::Tiles;
