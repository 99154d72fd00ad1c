//! Everything that stops a comparison from passing.

use crate::format::{DType, ValueType};
use crate::outcome::{Extents, Mismatch};
use crate::rule::{Gate, Tolerance};
use crate::simd::Backend;

/// Why a comparison did not pass: either the data failed, or the request was refused.
/// [`Error::is_failure`] tells which.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Error {
    /// A pair failed the tolerance.
    #[non_exhaustive]
    Mismatch {
        /// The failing pair with the lowest index.
        first: Mismatch,
    },
    /// More pairs failed than the budget allows.
    #[non_exhaustive]
    OverBudget {
        /// The failing pair with the lowest index.
        first: Mismatch,
        /// How many failed.
        failures: u64,
    },
    /// A pair failed in a way that no outlier may: beyond the budget's limit, or not finite.
    #[non_exhaustive]
    BeyondLimit {
        /// The first such pair.
        first: Mismatch,
    },
    /// The `min_compared` guard tripped. Unless it is set, it trips where a mask leaves nothing of an
    /// array, and on a stream that has neither a chunk nor a length.
    #[non_exhaustive]
    TooFewCompared {
        /// Pairs compared.
        compared: u64,
        /// The least that the guard accepts.
        required: u64,
    },
    /// The `max_zero_fraction` guard tripped.
    #[non_exhaustive]
    TooManyZeros {
        /// Zeros among the actual values compared.
        zeros: u64,
        /// Pairs compared.
        compared: u64,
        /// The largest fraction that the guard accepts.
        allowed: f64,
    },
    /// Every pair passed the default tolerance, but that is too loose for this data: the largest error is
    /// over 5% of the largest |e|. Give a tolerance that suits the data.
    #[non_exhaustive]
    DefaultTooLoose {
        /// The largest |a − e|.
        largest_error: f64,
        /// The largest |e|.
        largest_expected: f64,
    },
    /// A norm is on the wrong side of its gate.
    #[non_exhaustive]
    GateFailed {
        /// The limit.
        gate: Gate,
        /// The figure that it was held against. A correlation that is undefined is NaN.
        measured: f64,
        /// Pairs that failed on a NaN or an infinity.
        non_finite_failures: u64,
        /// The huge values that [`Rules::run`](crate::Rules::run) left out of this figure.
        huge_values: u64,
    },
    /// Some slices along an axis are on the wrong side of their gate.
    #[non_exhaustive]
    SlicesFailed {
        /// The limit.
        gate: Gate,
        /// The axis.
        axis: usize,
        /// The slices that had pairs to judge.
        slices: usize,
        /// How many of them failed.
        failed: usize,
        /// The coordinate of the worst.
        worst: usize,
        /// Its figure.
        measured: f64,
        /// Its pairs that failed on a NaN or an infinity.
        non_finite_failures: u64,
        /// The huge values that [`Rules::run`](crate::Rules::run) left out of all the slices.
        huge_values: u64,
    },
    /// Some rows of logits are beyond [`Gate::MaxKl`].
    #[non_exhaustive]
    RowsFailed {
        /// The limit, in nats.
        limit: f64,
        /// The rows that had pairs to judge.
        rows: usize,
        /// How many of them failed.
        failed: usize,
        /// The row-major number of the worst.
        worst: usize,
        /// Its KL divergence.
        measured: f64,
        /// The rows whose largest logit is another on the actual side.
        moved: usize,
    },
    /// A difference of [`compat::kokkos`](crate::compat::kokkos) is not within its tolerance.
    #[non_exhaustive]
    DifferenceTooLarge {
        /// The relative difference.
        measured: f64,
        /// The tolerance.
        allowed: f64,
    },
    /// [`check_padding`](crate::check_padding) found a byte outside the array that was written.
    #[non_exhaustive]
    PaddingWritten {
        /// The first such byte, counted from the buffer's start.
        offset: usize,
        /// What the fill pattern has there.
        fill: u8,
        /// What the buffer has there.
        found: u8,
    },
    /// The arrays differ in length.
    #[non_exhaustive]
    LengthMismatch {
        /// The length of `expected`.
        expected: usize,
        /// The length of `actual`.
        actual: usize,
    },
    /// The views differ in their number of axes.
    #[non_exhaustive]
    RankMismatch {
        /// The rank of `expected`.
        expected: usize,
        /// The rank of `actual`.
        actual: usize,
    },
    /// The views differ in shape.
    #[non_exhaustive]
    ShapeMismatch {
        /// The first axis on which they differ.
        axis: usize,
        /// Its extent in `expected`.
        expected: usize,
        /// Its extent in `actual`.
        actual: usize,
    },
    /// A mask, a list of bounds or strides, a dense view's data or an output has the wrong length.
    #[non_exhaustive]
    WrongLength {
        /// Which of them, and the unit of its length.
        what: &'static str,
        /// The length that it must have.
        required: usize,
        /// The length that it has.
        found: usize,
    },
    /// A shape has more than 8 axes.
    #[non_exhaustive]
    RankTooLarge {
        /// The number of axes.
        rank: usize,
    },
    /// A view's element count or reach exceeds `isize::MAX`.
    #[non_exhaustive]
    ShapeOverflow {
        /// The axis at which it does.
        axis: usize,
    },
    /// A view reaches beyond its buffer.
    #[non_exhaustive]
    OutOfBounds {
        /// The elements that the view spans.
        required: usize,
        /// The elements in the buffer.
        found: usize,
    },
    /// A view's offset leaves no room for the elements that negative strides put before it.
    #[non_exhaustive]
    OffsetTooSmall {
        /// The least offset that would do.
        required: usize,
        /// The offset given.
        found: usize,
    },
    /// Scales or zero points do not have one entry for each block of their codes.
    #[non_exhaustive]
    ScaleShape {
        /// Which of them.
        what: &'static str,
        /// The number of blocks on each axis.
        required: Extents,
        /// The shape that they have.
        found: Extents,
    },
    /// A zero point is not a value of its codes' type, or those are not integers.
    #[non_exhaustive]
    InvalidZeroPoint {
        /// The zero point.
        value: i64,
        /// The type of the codes.
        codes: DType,
    },
    /// Codes, scales or zero points are of a type that they cannot have.
    #[non_exhaustive]
    InvalidScaledType {
        /// What must hold, and does not.
        requirement: &'static str,
        /// The type that they have.
        found: ValueType,
    },
    /// An axis was named that an array does not have.
    #[non_exhaustive]
    NoSuchAxis {
        /// The axis, counted from 0.
        axis: usize,
        /// The number of axes. A plain slice has one.
        rank: usize,
    },
    /// One side is `bool` or complex, and the other is not.
    #[non_exhaustive]
    IncomparableTypes {
        /// The name of the expected type.
        expected: &'static str,
        /// The name of the actual type.
        actual: &'static str,
    },
    /// A parameter of a tolerance or a gate is NaN, infinite or out of range.
    #[non_exhaustive]
    InvalidParameter {
        /// The parameter.
        name: &'static str,
        /// Its value.
        value: f64,
    },
    /// A fraction is not between 0 and 1.
    #[non_exhaustive]
    InvalidFraction {
        /// The parameter.
        name: &'static str,
        /// Its value.
        value: f64,
    },
    /// The bound of a selected element is negative or NaN.
    #[non_exhaustive]
    InvalidBound {
        /// The first such element.
        index: u64,
        /// Its bound.
        value: f64,
    },
    /// [`Tolerance::BITWISE`] was combined with a bound or a modifier.
    #[non_exhaustive]
    BitwiseWithBounds {
        /// The combination.
        tolerance: Tolerance,
    },
    /// [`Tolerance::BITWISE`] was used between two types.
    #[non_exhaustive]
    BitwiseAcrossTypes {
        /// The name of the expected type.
        expected: &'static str,
        /// The name of the actual type.
        actual: &'static str,
    },
    /// A tolerance has a part that means nothing for scaled values, or for complex ones.
    #[non_exhaustive]
    InvalidModifier {
        /// The part, as the tolerance prints it.
        name: &'static str,
        /// `scaled` or `complex`.
        values: &'static str,
    },
    /// This CPU or operating system cannot run the back end.
    #[non_exhaustive]
    BackendUnavailable {
        /// The back end asked for.
        backend: Backend,
    },
    /// Norms were asked of input without a finite pair.
    #[non_exhaustive]
    NoFinitePairs {
        /// Pairs compared.
        compared: u64,
    },
    /// Parts of one stream were given different settings, or a setting came after data.
    #[non_exhaustive]
    SettingsDiffer {
        /// The setting.
        setting: &'static str,
    },
    /// A stream is shorter or longer than its declared total.
    #[non_exhaustive]
    StreamLength {
        /// The declared number of pairs.
        declared: u64,
        /// The number received.
        received: u64,
    },
    /// A tile reaches beyond the shape of its stream.
    #[non_exhaustive]
    TileOutOfBounds {
        /// The first axis on which it does.
        axis: usize,
        /// Its origin plus its extent there.
        end: usize,
        /// The extent of the shape.
        extent: usize,
    },
    /// The tiles of a stream have as many pairs as its shape, but cover some places twice and others not at all.
    #[non_exhaustive]
    TilesOverlap {},
    /// Bytes, or a line of a log, could not be [decoded](crate::wire).
    #[non_exhaustive]
    Undecodable {
        /// What is wrong with them.
        defect: Defect,
    },
    /// An earlier update of this stream did not finish, because its predicate or heartbeat panicked.
    #[non_exhaustive]
    Interrupted {},
    /// A stream would hold more than `u64::MAX` pairs.
    #[non_exhaustive]
    CountOverflow {
        /// Pairs so far.
        received: u64,
        /// Pairs to be added.
        added: u64,
    },
    /// A call was asked for something that it cannot do. For a preset, that is where the tool that it
    /// replaces throws, exits or is undefined.
    #[non_exhaustive]
    Unsupported {
        /// What must hold, and does not.
        requirement: &'static str,
    },
    /// The writer of a log returned an error.
    #[non_exhaustive]
    LogFailed {},
    /// This crate found a bug of its own, and refused to go on. Please report it.
    #[non_exhaustive]
    Internal {},
}

/// Why something could not be [decoded](crate::wire).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Defect {
    /// The bytes do not start as this crate's do, or the line lacks the prefix.
    Foreign,
    /// The end is missing.
    CutShort,
    /// More follows the end.
    Overlong,
    /// The checksum does not match.
    Changed,
    /// The checksum matches, but no comparison gives these contents. This says which rule they break.
    Inconsistent(&'static str),
    /// They have this version, from a later release.
    NewerVersion(u8),
    /// They are sound, but hold another kind of value, which this names.
    OtherKind(&'static str),
}

impl From<Defect> for Error {
    fn from(defect: Defect) -> Self {
        Self::Undecodable { defect }
    }
}

/// A bug of our own, such as a block that came out short. It ends the walk, so that pairs which
/// were never read cannot pass. It takes no room, unlike the [`Error`] that it becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fault;

impl From<Fault> for Error {
    fn from(_: Fault) -> Self {
        Self::Internal {}
    }
}

/// Says of every variant whether it is a failure, what its kind is, and how its fields are compared.
/// The patterns are exhaustive, so a new variant or field cannot be left out.
macro_rules! variants {
    (@is failure) => { true };
    (@is refusal) => { false };
    ($($class:ident $kind:literal $variant:ident { $($field:ident $(.$key:ident())?),* })*) => {
        impl Error {
            /// Whether the data was compared and failed, as opposed to the request being refused.
            #[must_use]
            pub fn is_failure(&self) -> bool {
                match self {
                    $(Self::$variant { .. } => variants!(@is $class),)*
                }
            }

            /// The variant's name in snake case, such as `shape_mismatch`. Unlike the message, it never changes.
            #[must_use]
            pub fn kind(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $kind,)*
                }
            }
        }

        /// Floats are compared by their bits, so an error about a NaN equals itself.
        impl PartialEq for Error {
            fn eq(&self, other: &Self) -> bool {
                match self {
                    $(Self::$variant { $($field),* } => {
                        let ours = ($($field $(.$key())?,)*);
                        matches!(other, Self::$variant { $($field),* } if ours == ($($field $(.$key())?,)*))
                    })*
                }
            }
        }
    };
}

variants! {
    failure "mismatch" Mismatch { first }
    failure "over_budget" OverBudget { first, failures }
    failure "beyond_limit" BeyondLimit { first }
    failure "too_few_compared" TooFewCompared { compared, required }
    failure "too_many_zeros" TooManyZeros { zeros, compared, allowed.to_bits() }
    failure "default_too_loose" DefaultTooLoose { largest_error.to_bits(), largest_expected.to_bits() }
    failure "gate_failed" GateFailed { gate, measured.to_bits(), non_finite_failures, huge_values }
    failure "slices_failed" SlicesFailed { gate, axis, slices, failed, worst, measured.to_bits(), non_finite_failures, huge_values }
    failure "rows_failed" RowsFailed { limit.to_bits(), rows, failed, worst, measured.to_bits(), moved }
    failure "difference_too_large" DifferenceTooLarge { measured.to_bits(), allowed.to_bits() }
    failure "padding_written" PaddingWritten { offset, fill, found }
    refusal "length_mismatch" LengthMismatch { expected, actual }
    refusal "rank_mismatch" RankMismatch { expected, actual }
    refusal "shape_mismatch" ShapeMismatch { axis, expected, actual }
    refusal "wrong_length" WrongLength { what, required, found }
    refusal "rank_too_large" RankTooLarge { rank }
    refusal "shape_overflow" ShapeOverflow { axis }
    refusal "out_of_bounds" OutOfBounds { required, found }
    refusal "offset_too_small" OffsetTooSmall { required, found }
    refusal "scale_shape" ScaleShape { what, required, found }
    refusal "invalid_zero_point" InvalidZeroPoint { value, codes }
    refusal "invalid_scaled_type" InvalidScaledType { requirement, found }
    refusal "no_such_axis" NoSuchAxis { axis, rank }
    refusal "incomparable_types" IncomparableTypes { expected, actual }
    refusal "invalid_parameter" InvalidParameter { name, value.to_bits() }
    refusal "invalid_fraction" InvalidFraction { name, value.to_bits() }
    refusal "invalid_bound" InvalidBound { index, value.to_bits() }
    refusal "bitwise_with_bounds" BitwiseWithBounds { tolerance }
    refusal "bitwise_across_types" BitwiseAcrossTypes { expected, actual }
    refusal "invalid_modifier" InvalidModifier { name, values }
    refusal "backend_unavailable" BackendUnavailable { backend }
    refusal "no_finite_pairs" NoFinitePairs { compared }
    refusal "settings_differ" SettingsDiffer { setting }
    refusal "stream_length" StreamLength { declared, received }
    refusal "tile_out_of_bounds" TileOutOfBounds { axis, end, extent }
    refusal "tiles_overlap" TilesOverlap {}
    refusal "undecodable" Undecodable { defect }
    refusal "interrupted" Interrupted {}
    refusal "count_overflow" CountOverflow { received, added }
    refusal "unsupported" Unsupported { requirement }
    refusal "log_failed" LogFailed {}
    refusal "internal" Internal {}
}

impl Error {
    /// The failing pair that the error holds, if any.
    #[must_use]
    pub fn mismatch(&self) -> Option<Mismatch> {
        match self {
            Self::Mismatch { first }
            | Self::OverBudget { first, .. }
            | Self::BeyondLimit { first } => Some(*first),
            _ => None,
        }
    }

    /// Refuses a call unless its `requirement` holds.
    #[inline]
    pub(crate) fn require(holds: bool, requirement: &'static str) -> Result<(), Self> {
        holds.then_some(()).ok_or(Self::Unsupported { requirement })
    }

    /// Refuses a buffer that does not have the `required` length.
    pub(crate) fn require_len(
        what: &'static str,
        required: usize,
        found: usize,
    ) -> Result<(), Self> {
        if required == found {
            Ok(())
        } else {
            Err(Self::WrongLength {
                what,
                required,
                found,
            })
        }
    }
}

impl Eq for Error {}

impl core::error::Error for Error {}
