//! Taking a validated comparison through the kernels, block by block, and the reference where they defer.
//!
//! Code here is generic over the lane type alone. [`Engine`] compiles it inside this crate, so that
//! it is optimised as this crate is, and names each operation apart, so that a program links only
//! those that it uses.

mod bounds;
mod engine;
mod job;
mod record;
mod scan;
mod stage;
mod steps;
mod sums;
mod tally;

pub(crate) use bounds::Bounds;
pub(crate) use engine::{Engine, Record, Scan, Steps, Sum, compiled_here};
pub(crate) use job::{Data, Excuse, Job, Route};
pub(crate) use scan::scan_unstaged;
pub(crate) use stage::{Block, Buffer, Stage};
