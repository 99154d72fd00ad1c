//! The text of an error.

use super::describe;
use crate::format::F64Bits;
use crate::outcome::{Defect, Error, MAX_RANK};
use crate::rule::Gate;
use core::fmt;

describe!(Error);

/// A figure with seven digits, or with all if those would not tell it from its limit.
fn beside(limit: f64, measured: f64) -> impl fmt::Display {
    let is_near = (measured - limit).abs() < 1e-6 * limit.abs();
    fmt::from_fn(move |f| match is_near {
        true => write!(f, "{measured:e}"),
        false => write!(f, "{measured:.6e}"),
    })
}

/// How a figure missed its gate.
fn write_missed(
    f: &mut fmt::Formatter<'_>,
    gate: Gate,
    measured: f64,
    non_finite_failures: u64,
    huge_values: u64,
) -> fmt::Result {
    let mut exceeds =
        |name, limit| write!(f, "{name} {} exceeds {limit:e}", beside(limit, measured));
    match gate {
        Gate::MaxRelL2(limit) => exceeds("relative L2 error", limit),
        Gate::MaxRelLinf(limit) => exceeds("largest error over the largest expected value:", limit),
        Gate::MaxKl(limit) => exceeds("KL divergence", limit),
        Gate::MaxNmse(limit) => exceeds("NMSE", limit),
        Gate::MaxL2Ratio(limit) => exceeds("L2 error, as a multiple of the baseline's:", limit),
        Gate::MaxLinfRatio(limit) => {
            exceeds("largest error, as a multiple of the baseline's:", limit)
        }
        Gate::MinSnrDb(limit) if limit - measured < 1e-4 => {
            write!(f, "SNR {measured} dB is below {limit} dB")
        }
        Gate::MinSnrDb(limit) => write!(f, "SNR {measured:.4} dB is below {limit} dB"),
        // The figure is then −1, which would read as a flipped sign.
        Gate::MinCosine(_) | Gate::MinPearson(_) if non_finite_failures > 0 => {
            f.write_str("the arrays have no cosine or correlation")
        }
        Gate::MinCosine(limit) => write!(f, "cosine {measured} is below {limit}"),
        Gate::MinPearson(_) if measured.is_nan() => f.write_str(
            "the correlation is undefined, since a side is constant, and the arrays differ",
        ),
        Gate::MinPearson(limit) => write!(f, "correlation {measured} is below {limit}"),
    }?;
    if huge_values > 0 {
        write!(
            f,
            ", leaving out {huge_values} huge values that would hide the error"
        )?;
    }
    match non_finite_failures {
        0 => Ok(()),
        count => write!(f, " (pairs that fail on a NaN or an infinity: {count})"),
    }
}

impl Error {
    fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mismatch { first } => write!(f, "mismatch at {first}"),
            Self::OverBudget { first, failures } => write!(
                f,
                "the outlier budget does not cover {failures} failures; the first is at {first}"
            ),
            Self::BeyondLimit { first } => write!(f, "the outlier limit is exceeded at {first}"),
            Self::DefaultTooLoose { largest_error, largest_expected } => write!(
                f,
                "the default tolerance is too loose for this data: the largest error, {largest_error:.3e}, is over 5% \
                 of the largest expected value, {largest_expected:.3e}; give a tolerance that suits the data, \
                 such as abs_rel=T:R with a T far below its values, or ulps=0 for a cast to a coarse type"
            ),
            Self::TooFewCompared { compared: 0, required: 1 } => f.write_str(
                "guard min_compared: no pair was compared; if that is intended, set min_compared to 0",
            ),
            Self::TooFewCompared { compared, required } => write!(
                f,
                "guard min_compared: {compared} pairs were compared, and {required} are required"
            ),
            Self::TooManyZeros {
                zeros,
                compared,
                allowed,
            } => write!(
                f,
                "guard max_zero_fraction: {zeros} of {compared} actual values are zero, more than {allowed} of them"
            ),
            Self::GateFailed {
                gate,
                measured,
                non_finite_failures,
                huge_values,
            } => write_missed(f, *gate, *measured, *non_finite_failures, *huge_values),
            Self::SlicesFailed {
                gate,
                axis,
                slices,
                failed,
                worst,
                measured,
                non_finite_failures,
                huge_values,
            } => {
                write!(
                    f,
                    "{failed} of {slices} slices along axis {axis} fail the gate; the worst is {worst}: "
                )?;
                write_missed(f, *gate, *measured, *non_finite_failures, *huge_values)
            }
            Self::RowsFailed { limit, rows, failed, worst, measured, moved } => {
                write!(f, "{failed} of {rows} rows of logits fail the gate, and the largest logit moved in {moved}; ")?;
                write_missed(f, Gate::MaxKl(*limit), *measured, 0, 0)?;
                write!(f, " in the worst, row {worst}")
            }
            Self::DifferenceTooLarge { measured, allowed } => write!(
                f,
                "relative difference {} is not within {allowed:e}",
                beside(*allowed, *measured)
            ),
            Self::PaddingWritten {
                offset,
                fill,
                found,
            } => write!(
                f,
                "byte {offset} of the buffer is outside the array, but was written: it holds {found:#04x}, not the fill {fill:#04x}"
            ),
            Self::Unsupported { requirement } => f.write_str(requirement),
            Self::Interrupted {} => {
                f.write_str("an earlier update of this stream was cut short by a panic")
            }
            Self::Internal {} => f.write_str(
                "ulpcmp found a fault of its own, and gives no verdict; please report it",
            ),
            Self::OffsetTooSmall { required, found } => write!(
                f,
                "the view reaches {required} elements back from its offset, which is only {found}"
            ),
            Self::IncomparableTypes { expected, actual } => write!(
                f,
                "{}, and the types are {expected} and {actual}",
                match [*expected, *actual].contains(&"bool") {
                    true => "bool is compared only with bool",
                    false => "complex values are compared only with complex ones",
                }
            ),
            Self::ScaleShape {
                what,
                required,
                found,
            } => write!(
                f,
                "the {what} have the shape {found:?}, but one for each block of the codes makes {required:?}"
            ),
            Self::InvalidZeroPoint { value, codes } => match codes.format() {
                format if format.is_integer() => {
                    let [least, greatest] =
                        [true, false].map(|least| F64Bits::from(format.limit(least)).get() as i64);
                    write!(
                        f,
                        "the zero point is {value}, but {codes} codes go from {least} to {greatest}"
                    )
                }
                _ => write!(
                    f,
                    "the zero point is {value}, but {codes} codes have none: only integers do"
                ),
            },
            Self::NoSuchAxis { axis, rank } => {
                write!(f, "there is no axis {axis} in an array of rank {rank}")
            }
            Self::InvalidScaledType { requirement, found } => {
                write!(f, "{requirement}, not {found}")
            }
            Self::InvalidModifier { name, values } => write!(
                f,
                "invalid tolerance: {name} does not apply to {values} values"
            ),
            Self::TileOutOfBounds { axis, end, extent } => write!(f, "a tile ends at {end} on axis {axis}, where the shape has only {extent}"),
            Self::TilesOverlap {} => f.write_str("the tiles have as many pairs as the shape, but some overlap or are repeated, and others are missing"),
            Self::Undecodable { defect } => write!(f, "cannot decode: {defect}"),
            Self::LogFailed {} => f.write_str("the log could not be written"),
            Self::LengthMismatch { expected, actual } => write!(
                f,
                "lengths differ: expected has {expected} elements, actual has {actual}"
            ),
            Self::RankMismatch { expected, actual } => write!(
                f,
                "ranks differ: expected has {expected} axes, actual has {actual}"
            ),
            Self::ShapeMismatch {
                axis,
                expected,
                actual,
            } => write!(
                f,
                "shapes differ on axis {axis}: expected has {expected}, actual has {actual}"
            ),
            Self::WrongLength {
                what,
                required,
                found,
            } => write!(f, "{required} {what} are required, not {found}"),
            Self::RankTooLarge { rank } => {
                write!(f, "the shape has {rank} axes, and the limit is {MAX_RANK}")
            }
            Self::ShapeOverflow { axis } => {
                write!(f, "the view's size overflows isize at axis {axis}")
            }
            Self::OutOfBounds { required, found } => write!(
                f,
                "the view spans {required} elements, but its buffer holds {found}"
            ),
            Self::InvalidParameter { name, value } => {
                let fault = if matches!(*name, "min_cosine" | "min_pearson") {
                    "must be from -1 to 1"
                } else if value.is_finite() {
                    "must not be negative"
                } else {
                    "must be finite"
                };
                let is_gate = name.starts_with("max_") || name.starts_with("min_");
                let what = if is_gate { "gate" } else { "tolerance" };
                write!(f, "invalid {what}: {name} is {value:?}, but {fault}")
            }
            Self::InvalidFraction { name, value } => {
                write!(f, "{name} is {value:?}, but must be from 0 to 1")
            }
            Self::InvalidBound { index, value } => write!(
                f,
                "the bound of element {index} is {value:?}, but must not be negative or NaN"
            ),
            Self::BitwiseWithBounds { tolerance } => write!(
                f,
                "invalid tolerance ({tolerance}): bitwise takes no bound or modifier"
            ),
            Self::BitwiseAcrossTypes { expected, actual } => write!(
                f,
                "invalid tolerance: bitwise needs one type, not {expected} and {actual}"
            ),
            Self::BackendUnavailable { backend } => {
                write!(f, "the {backend} back end cannot run here")
            }
            Self::NoFinitePairs { compared } => write!(
                f,
                "norms need a finite pair, and there is none among the {compared} compared"
            ),
            Self::SettingsDiffer { setting } => write!(
                f,
                "{setting} must be the same for the whole stream, and set before its first pair"
            ),
            Self::StreamLength { declared, received } => write!(
                f,
                "the stream was declared to have {declared} pairs, but {received} arrived"
            ),
            Self::CountOverflow { received, added } => write!(
                f,
                "a stream of {received} pairs cannot take {added} more: the count overflows"
            ),
        }
    }
}

impl fmt::Display for Defect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Foreign => f.write_str("this is not an encoded result of ulpcmp"),
            Self::CutShort => f.write_str("the data is cut short"),
            Self::Overlong => {
                f.write_str("more data follows the end, as when two lines have run together")
            }
            Self::Changed => f.write_str("the data was changed on its way, and fails its checksum"),
            Self::Inconsistent(rule) => write!(
                f,
                "the checksum is right, but no comparison gives this: {rule}"
            ),
            Self::NewerVersion(version) => write!(
                f,
                "the data is of version {version}, which needs a later release of ulpcmp"
            ),
            Self::OtherKind(kind) => write!(f, "the data holds another kind of value: {kind}"),
        }
    }
}
