//! Vector primitives for each instruction set, with detection and dispatch.
//!
//! This layer holds no policy. It is the only code that names `pulp`, and the only `unsafe`.
//! Everything that runs inside [`dispatch!`] must be `#[inline(always)]`, closures too: code left
//! out of line is compiled without the instruction set, and runs a hundred times slower.

#![allow(unsafe_code)]

mod backend;
mod cpu;
mod float_env;
mod lane;
mod memory;
mod pair_set;
mod portable;
mod strided;
mod table;
mod vector;

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[path = "x86/mod.rs"]
pub(crate) mod native;

#[cfg(all(
    target_arch = "aarch64",
    target_feature = "neon",
    target_endian = "little"
))]
#[path = "neon.rs"]
pub(crate) mod native;

#[cfg(not(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(
        target_arch = "aarch64",
        target_feature = "neon",
        target_endian = "little"
    ),
)))]
#[path = "no_vectors.rs"]
pub(crate) mod native;

pub use backend::Backend;
pub(crate) use backend::MadeBy;
pub(crate) use cpu::{Cpu, Executor, dispatch};
pub(crate) use float_env::{DefaultFloats, with_default_floats};
pub(crate) use lane::{Code, Lane};
pub(crate) use memory::{Plain, built_in_place, bytes_of, complex_values, pack_bools};
pub(crate) use pair_set::{PairSet, low_bits};
pub(crate) use portable::Portable;
pub(crate) use strided::{Runs, prefetch_all};
pub(crate) use vector::{Isa, Mask, Vector};
