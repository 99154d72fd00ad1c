//! Scaled and complex values: the vectors, the properties, and answers worked out on paper.

#[path = "../common/mod.rs"]
mod common;
mod complex;
mod margins;
mod properties;
#[path = "../common/property.rs"]
#[allow(dead_code, reason = "there is no table of pairs here")]
mod property;
mod scaled;
mod vectors;
