//! Taking a valid job through the kernels, block by block, and through the reference where they defer.
//!
//! Code here is generic over the lane type alone. [`Walks`] compiles it inside this crate, so that
//! it is optimised as this crate is, and names each walk apart, so that a program links only those
//! that it uses.

mod bands;
mod block;
mod compiled;
mod compound;
mod decide;
mod element_bounds;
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
pub(crate) use compiled::{BoundsFn, ReportFn, ScanFn, StepsFn, SumFn, Walks, compiled_here};
pub(crate) use compound::{Spread, entry_at, scale_widener};
pub(crate) use element_bounds::ElementBounds;
pub(crate) use job::{Data, Excuse, Floor, Job, Route};
pub(crate) use reader::{Buffer, Reader, SideReader};
pub(crate) use scan::scan_without_blocks;
pub(crate) use steps::Distances;
