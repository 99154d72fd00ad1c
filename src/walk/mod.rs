//! Taking a validated comparison through the kernels, block by block, and the reference where they defer.
//!
//! Code here is generic over the lane type alone. [`Engine`] compiles it inside this crate, so that
//! it is optimised as this crate is, and names each operation apart, so that a program links only
//! those that it uses.

mod element_bounds;
mod engine;
mod job;
mod reader;
mod record;
mod report;
mod scan;
mod steps;
mod sums;

pub(crate) use element_bounds::Bounds;
pub(crate) use engine::{Engine, Record, Scan, Steps, Sum, compiled_here};
pub(crate) use job::{Data, Excuse, Job, Route};
pub(crate) use reader::{Block, Buffer, Stage};
pub(crate) use scan::scan_unstaged;
