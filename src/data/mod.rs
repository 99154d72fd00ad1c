//! Where the pairs come from: shapes, layouts in memory and masks, with element types erased.

mod arrangement;
mod blocks;
mod gather;
mod layout;
mod loops;
mod padding;
mod pair_set;
mod region;
mod scales;
mod selection;
mod shape;
mod slice;
mod source;
mod tiling;

pub(crate) use arrangement::{Arrangement, Storage};
pub(crate) use blocks::Blocks;
pub use layout::Layout;
pub(crate) use loops::{Loop, Loops};
pub(crate) use padding::check_padding;
pub(crate) use pair_set::{PairSet, low_bits, set_bits};
pub(crate) use region::{Cover, Region};
pub(crate) use scales::{Factors, Scales};
pub(crate) use selection::{Selection, read_unpacked};
pub use shape::Extents;
pub(crate) use shape::{Axes, MAX_RANK};
pub(crate) use slice::{Slice, SliceIndices};
pub(crate) use source::{Source, copy, read_code, window};
pub(crate) use tiling::rearrange;
