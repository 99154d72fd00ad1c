//! The pairs of a comparison as f64 values, for the second looks that need no exact verdict.
//!
//! The arithmetic is plain f64 in a fixed order, so that no back end or block size changes a result.

pub(crate) mod pairs;
pub(crate) mod reading;
pub(crate) mod run;
pub(crate) mod values;
