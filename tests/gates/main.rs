//! Correlation, slices, baselines, the mask by value and the tightest tolerance.

// The rest of `common` is slow to compile, and not needed here.
#[allow(dead_code)]
#[path = "../common/dice.rs"]
mod dice;
#[allow(dead_code)]
#[path = "../common/float_mode.rs"]
mod float_mode;

#[cfg(feature = "std")]
mod at_once;
mod baseline;
mod by_value;
mod case;
mod correlation;
mod logits;
mod slices;
mod tightest;
mod tokens;
