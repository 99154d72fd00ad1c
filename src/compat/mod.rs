//! Other tools' comparison routines, verdict for verdict.
//!
//! | Module | Replaces |
//! |---|---|
//! | [`onednn`] | benchdnn's `compare_t` |
//! | [`ngraph`] | nGraph's `close_f` and `all_close_f` of 2018 |
//! | [`opencl`] | the OpenCL conformance suite's `are_equal` and `Ulp_Error` |
//! | [`kokkos`] | the test helpers of Kokkos stdBLAS |
//! | [`niutrans`] | NiuTrans.Tensor's `Equal` and `NotEqual` |
//!
//! A preset keeps its tool's verdict even where that is odd. Each module lists those oddities beside
//! the native [`Tolerance`](crate::Tolerance) that avoids them, and its own departures. Two are common
//! to all:
//!
//! - Where the tool throws, exits or has undefined behaviour, the preset returns an
//!   [`Error`](crate::Error).
//! - Data is in host memory, as slices or [`View`](crate::View)s: no CUDA, and no blocked layouts
//!   that strides cannot express.
//!
//! The expected array comes first, then the actual one. The tool's default arguments are the
//! [`Default`] values. Results are the same on every [`Backend`](crate::Backend).

pub mod kokkos;
pub mod ngraph;
pub mod niutrans;
pub mod onednn;
pub mod opencl;

mod preset;
