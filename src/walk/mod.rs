//! The driver, which takes a valid job through the kernels, and through the reference where they defer.
//!
//! A *pass* goes over a whole job: in the best [`order`], in pieces for the [`threads`], and in [`bands`]
//! where a side must be staged. It gives each range to a *walk*, which is the one loop of [`driver`],
//! compiled for one of the [`kinds`] of values and one of the [`sinks`].

mod bands;
mod buffer;
mod compiled;
mod driver;
mod element_bounds;
mod exact;
mod given;
mod job;
mod kinds;
mod order;
mod pass;
mod sinks;
mod slices;
mod summing;
mod threads;

pub(crate) use buffer::{Buffer, PairBuffer, SideReader};
pub(crate) use compiled::{
    BoundsFn, ColumnsFn, ReportFn, ScanFn, StepsFn, SumFn, ValuesFn, Walks, compiled_here,
};
pub(crate) use element_bounds::ElementBounds;
pub(crate) use exact::compound_entry;
pub(crate) use given::{Data, Excuse, ValueMask, validate_limit};
pub(crate) use job::{Job, Route};
pub(crate) use kinds::{Block, Plain, Spread, block_len, scale_widener};
pub(crate) use pass::Pass;
pub(crate) use sinks::{Distances, Values, scan_without_blocks};
pub(crate) use slices::{SlicePlan, Slices};
pub(crate) use summing::Summing;
pub(crate) use threads::Threads;
