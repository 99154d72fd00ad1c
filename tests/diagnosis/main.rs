//! The diagnosis names planted bugs, and finds no pattern in clean runs.

// The rest of `common` is slow to compile, and not needed here.
#[allow(dead_code)]
#[path = "../common/dice.rs"]
mod dice;
#[allow(dead_code)]
#[path = "../common/float_mode.rs"]
mod float_mode;

mod clean;
mod compound;
#[cfg(feature = "std")]
mod kernels;
mod map;
mod options;
mod planted;
mod runs;
mod text;
mod truth;
