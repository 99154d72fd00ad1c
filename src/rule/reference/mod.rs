//! The scalar definition of everything, in exact arithmetic.
//!
//! The kernels send it the pairs that are too close to call, and
//! [`Backend::Reference`](crate::Backend::Reference) sends it all of them.

mod complex;
mod compound;
mod distance;
mod judge;
mod long;
mod measures;
mod scaled;
mod sums;
mod total;

pub(crate) use compound::Gap;
pub(crate) use distance::{Distance, steps};
pub(crate) use judge::{Pair, Settled};
pub(crate) use measures::{Assessed, FullCode, FullPair};
pub(crate) use sums::{
    GATE_SERIES, LANE_RANGE, LaneSums, SEGMENT, SERIES, SUM_LANES, Series, Sums, rotate,
};
pub(crate) use total::Total;
