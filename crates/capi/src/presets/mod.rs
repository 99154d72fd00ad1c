//! The routines of five other tools, with their verdicts. `docs/migrating.md` says what differs.
//!
//! A pass is 0, where most of the originals return true. So no name here may read as a question.

pub mod kokkos;
pub mod ngraph;
pub mod niutrans;
pub mod onednn;
pub mod opencl;

use crate::status::{Stop, ULPCMP_INCOMPARABLE_TYPES};

const OTHER_TYPES: Stop = Stop::Own(
    ULPCMP_INCOMPARABLE_TYPES,
    "the tool does not compare these types",
);

/// Evaluates `$work` with `$alias` as the Rust type of `$dtype`, if that is one of those listed.
macro_rules! with_type {
    ($dtype:expr, [$($type:ty),*], |$alias:ident| $work:expr) => {
        match $dtype {
            $(dtype if dtype == ulpcmp::DType::of::<$type>() => {
                type $alias = $type;
                $work
            })*
            _ => Err($crate::presets::OTHER_TYPES),
        }
    };
}
use with_type;
