//! Where the pairs come from: shapes, layouts in memory and masks, with element types erased.

mod layout;
mod mask;
mod shape;
mod source;

pub(crate) use layout::{Layout, Storage};
pub(crate) use mask::{COMPACT, GROUP, Mask, Word, low_bits, read_unpacked, set_bits};
pub(crate) use shape::{Axes, MAX_RANK, Region};
pub use source::Source;
pub(crate) use source::{copy, read_code, window};
