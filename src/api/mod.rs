//! The entry points. Generic code here only erases the element types, and leaves the work to the engine.

mod accumulator;
pub mod assert;
mod chunk;
mod comparison;
mod complex;
pub mod device;
mod diagnosis;
mod element;
mod functions;
mod gating;
mod input;
#[cfg(feature = "ndarray")]
mod ndarray;
mod norm_accumulator;
mod operand;
mod outcome_accumulator;
mod padding;
#[cfg(doctest)]
mod refused;
mod rules;
mod scalar;
mod scaled;
mod tiled;
mod verdict_accumulator;

pub use accumulator::Accumulator;
pub use chunk::Chunk;
pub use comparison::Comparison;
pub use element::{ComparableTo, Dynamic, Element, Float, Item, PairsWith, Storable};
pub use functions::{all_close, check, gate, norms, report};
pub use input::{Input, View};
pub use norm_accumulator::NormAccumulator;
pub use operand::Operand;
pub use outcome_accumulator::OutcomeAccumulator;
pub use padding::check_padding;
pub use rules::Rules;
pub use scalar::{round_to, ulp_distance, ulp_error};
pub use scaled::{Code, Codes, Scale, Scaled};
pub use tiled::Tiled;
pub use verdict_accumulator::VerdictAccumulator;

pub(crate) use input::Sourced;
pub(crate) use scaled::can_be_codes;
