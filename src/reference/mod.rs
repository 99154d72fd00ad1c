//! The scalar definition of everything, in exact arithmetic.
//!
//! The kernels send it the pairs that are too close to call, and
//! [`Backend::Reference`](crate::Backend::Reference) sends it all of them.

mod judge;
mod measure;
mod sums;
mod total;

pub(crate) use judge::{Pair, Settled};
pub(crate) use measure::{Errors, steps};
pub(crate) use sums::{LANE_RANGE, LANES, Partials, SEGMENT, SERIES, Sums};
