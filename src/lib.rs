//! Tells whether a computed array matches its reference, and where and by how much it doesn't.
//!
//! Verdicts are what the rule gives in real arithmetic, and every result is the same, bit for bit,
//! on AVX2, AVX-512, NEON and a microcontroller. The crate is `no_std` and needs no heap. The `std`
//! feature adds threads, gates on the slices of a stream, and further ideas of the diagnosis;
//! `ndarray` and `num-complex` add those crates' types.
//!
//! ```
//! use ulpcmp::{Tolerance, bf16, report};
//!
//! let expected = [0.5f32, 1.25, -3.0];
//! let actual = [0.5, 1.25, -3.5].map(bf16::from_f32);
//! let report = report(&expected, &actual, Tolerance::ulps(2))?;
//! assert_eq!(report.first_failure().map(|failure| failure.index()), Some(2));
//! println!("{report}");
//! # Ok::<(), ulpcmp::Error>(())
//! ```
//!
//! | To get | Use |
//! |---|---|
//! | a verdict | [`all_close`], [`check`], [`assert_close!`] |
//! | the verdict of a tolerance and several gates at once, with all that lies behind it | [`Rules`] |
//! | counts, peaks and places | [`report`] |
//! | the kind of bug, and a map of the errors | [`Comparison::diagnose`], [`Comparison::error_map`] |
//! | the error of the whole array | [`norms`], [`gate`] |
//! | gates for each slice, or against a baseline | [`Gating`] |
//! | the least bound that passes | [`Comparison::tightest`] |
//! | masks, budgets, guards, threads, per-element results | [`Comparison`] |
//! | shapes, strides, raw bytes, `ndarray` | [`View`], [`Layout`] |
//! | quantised, block-scaled and fixed-point values | [`Scaled`] |
//! | complex values | [`Complex`] |
//! | types that are known only at run time | [`Operand`], [`DType`] |
//! | a stream | [`Accumulator`], [`NormAccumulator`], [`VerdictAccumulator`], [`OutcomeAccumulator`] |
//! | an array that comes as tiles | [`Tiled`] |
//! | results as bytes, or as a line of a log | [`wire`] |
//! | writes outside an array | [`check_padding`] |
//! | the verdicts of oneDNN, nGraph, OpenCL, Kokkos or NiuTrans | [`compat`] |
//! | single values | [`ulp_distance`], [`ulp_error`], [`round_to`] |
//!
//! The expected array always comes first, then the actual one. [`ComparableTo`] lists the pairs of
//! types, and [`Tolerance`] the rules. Untyped float literals infer as `f64`, so write `1.0f32` where
//! the type matters.
//!
//! Bad lengths, shapes, masks and tolerances give an [`Error`] or `false`: never a pass, and never a
//! panic. Only [`assert_close!`] panics.

#![no_std]
// Private supertraits seal the public traits. Other crates can neither use their items nor clash with their names.
#![allow(private_bounds)]

#[cfg(feature = "std")]
extern crate std;

// Each layer uses only those below it, which a test sees to. `docs/architecture.md` has the map.
pub mod compat;

pub mod wire;

mod api;

mod diagnose;

mod engine;

mod walk;

mod kernel;

mod data;

mod outcome;

mod simd;

mod rule;

mod format;

mod tuning;

pub use api::{
    Accumulator, Chunk, Code, Codes, ComparableTo, Comparison, Dynamic, Element, Float, Input,
    Item, NormAccumulator, Operand, OutcomeAccumulator, PairsWith, Rules, Scale, Scaled, Storable,
    Tiled, VerdictAccumulator, View, all_close, check, check_padding, gate, norms, report,
    round_to, ulp_distance, ulp_error,
};
#[doc(hidden)]
pub use api::{assert, device};
pub use data::Layout;
pub use diagnose::{Cause, Diagnosis, ErrorMap, Finding, IndexBox, List, MapCell};
pub use engine::{BoundForm, Gating};
pub use format::{
    Complex, DType, F4E2M1, F8E4M3, F8E4M3Fnuz, F8E5M2, F8E5M2Fnuz, F8E8M0, I4, U4, ValueType,
};
pub use half::{bf16, f16};
pub use outcome::{
    Error, GateVerdict, Histogram, Mismatch, Norm, Norms, Outcome, ParseError, Peak, Report,
};
pub use rule::{Budget, Gate, Tolerance};
pub use simd::Backend;

#[cfg(doctest)]
#[doc = include_str!("../docs/tolerances.md")]
struct TolerancesPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/rule.md")]
struct RulePage;

#[cfg(doctest)]
#[doc = include_str!("../docs/gates.md")]
struct GatesPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/quantised.md")]
struct QuantisedPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/diagnosis.md")]
struct DiagnosisPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/travel.md")]
struct TravelPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedded.md")]
struct EmbeddedPage;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
