//! Where the pairs come from: shapes, layouts in memory and masks, with element types erased.

mod arrangement;
mod blocks;
mod gather;
mod layout;
mod loops;
mod memory_order;
mod padding;
mod permutation;
mod scales;
mod selection;
mod shape;
mod slice;
mod source;

pub(crate) use arrangement::{Arrangement, Storage};
pub(crate) use blocks::Blocks;
pub use layout::Layout;
pub(crate) use loops::{Loop, Loops};
pub(crate) use memory_order::rearrange;
pub(crate) use padding::check_padding;
pub(crate) use permutation::Permutation;
pub(crate) use scales::{Factors, Scales};
pub(crate) use selection::{Selection, read_unpacked};
pub(crate) use slice::{Slice, SliceIndices};
pub(crate) use source::{Source, copy, read_code, take_front, window};
