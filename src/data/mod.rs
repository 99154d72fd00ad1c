//! Where the pairs come from: shapes, layouts in memory and masks, with element types erased.

mod group;
mod layout;
mod selection;
mod shape;
mod source;

pub(crate) use crate::tuning::{GROUP, Word};
pub(crate) use group::{low_bits, set_bits};
pub(crate) use layout::{Layout, Storage};
pub(crate) use selection::{Selection, read_unpacked};
pub(crate) use shape::{Axes, MAX_RANK, Region};
pub(crate) use source::Source;
pub(crate) use source::{copy, read_code, window};
