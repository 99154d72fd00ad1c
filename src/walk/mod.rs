//! Taking a valid job through the kernels, block by block, and through the reference where they defer.
//!
//! Code here is generic over the lane type alone. [`Walks`] compiles it inside this crate, so that
//! it is optimised as this crate is, and names each walk apart, so that a program links only those
//! that it uses.

mod bands;
mod block;
mod buffer;
mod compiled;
mod compound;
mod decide;
mod element_bounds;
mod given;
mod integers;
mod job;
mod leaders;
mod order;
mod reader;
mod record;
mod report;
mod scan;
mod steps;
mod sums;

pub(crate) use block::{Blanked, Block};
pub(crate) use buffer::{Buffer, SideReader};
pub(crate) use compiled::{BoundsFn, ReportFn, ScanFn, StepsFn, SumFn, Walks, compiled_here};
pub(crate) use compound::{Spread, entry_at, scale_widener};
pub(crate) use element_bounds::ElementBounds;
pub(crate) use given::{Data, Excuse, Floor, validate_limit};
pub(crate) use job::{Job, Route};
pub(crate) use reader::Reader;
pub(crate) use scan::scan_without_blocks;
pub(crate) use steps::Distances;
