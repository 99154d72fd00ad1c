//! What a call returns.

use core::ffi::{CStr, c_char};
use core::fmt;
use ulpcmp::{Error, ParseError};

/// A verdict, or the cause of a refusal. `cbindgen.toml` declares it, since in C++ it must not convert to `bool`.
pub type Status = u32;

/// The comparison passed. No call that compares returns 0 for anything else.
pub const ULPCMP_PASSED: Status = 0;
/// The arrays were compared, and failed a tolerance, a budget, a guard or a gate.
pub const ULPCMP_FAILED: Status = 1;
/// A pointer is null, but is needed.
pub const ULPCMP_NULL_POINTER: Status = 2;
/// A pointer is not aligned for its type.
pub const ULPCMP_MISALIGNED: Status = 3;
/// A structure was not set up by the call that does so, or comes from a newer header.
pub const ULPCMP_UNINITIALISED: Status = 4;
/// A buffer is too short for its shape, or for what is to be written there.
pub const ULPCMP_SHORT_BUFFER: Status = 5;
/// A buffer, a mask or a list is longer than it should be.
pub const ULPCMP_WRONG_LENGTH: Status = 6;
/// A type is none of the constants.
pub const ULPCMP_UNKNOWN_TYPE: Status = 7;
/// The call does not take these types, or not together.
pub const ULPCMP_INCOMPARABLE_TYPES: Status = 8;
/// A shape has more than 8 axes, or more elements than memory could.
pub const ULPCMP_SHAPE_OVERFLOW: Status = 9;
/// The arrays differ in length or in shape.
pub const ULPCMP_SHAPE_MISMATCH: Status = 10;
/// The scales or zero points do not fit their codes.
pub const ULPCMP_INVALID_SCALES: Status = 11;
/// A tolerance, a bound, a limit or a flag is invalid, or does not apply here.
pub const ULPCMP_INVALID_OPTION: Status = 12;
/// A gate has no finite pair to go by.
pub const ULPCMP_NO_FINITE_PAIRS: Status = 13;
/// There are only norms and no gate, though they can be read; or a report would travel without its gate's failure.
pub const ULPCMP_NO_VERDICT: Status = 14;
/// The result has no such report, norms, pair or finding.
pub const ULPCMP_NO_SUCH_ITEM: Status = 15;
/// A stream has fewer or more pairs than were declared.
pub const ULPCMP_STREAM_LENGTH: Status = 16;
/// A tile lies outside its shape, or tiles overlap.
pub const ULPCMP_INVALID_TILES: Status = 17;
/// Parts of one stream differ in their types or options.
pub const ULPCMP_SETTINGS_DIFFER: Status = 18;
/// Bytes are cut short, changed, forged or too new. The text of the result says which.
pub const ULPCMP_UNDECODABLE: Status = 19;
/// ulpcmp found a fault of its own. Please report it.
pub const ULPCMP_INTERNAL: Status = 20;
/// A call that compares nothing did its work.
pub const ULPCMP_OK: Status = 0;

/// cbindgen:ignore
const NAMES: [&CStr; ULPCMP_INTERNAL as usize + 1] = [
    c"passed",
    c"failed",
    c"null_pointer",
    c"misaligned",
    c"uninitialised",
    c"short_buffer",
    c"wrong_length",
    c"unknown_type",
    c"incomparable_types",
    c"shape_overflow",
    c"shape_mismatch",
    c"invalid_scales",
    c"invalid_option",
    c"no_finite_pairs",
    c"no_verdict",
    c"no_such_item",
    c"stream_length",
    c"invalid_tiles",
    c"settings_differ",
    c"undecodable",
    c"internal",
];

/// The name of a status, such as "short_buffer". That of 0 is "passed", even from a call that compares nothing.
#[unsafe(no_mangle)]
pub extern "C" fn ulpcmp_status_name(status: Status) -> *const c_char {
    NAMES.get(status as usize).unwrap_or(&c"unknown").as_ptr()
}

/// Anything but a pass.
#[derive(Clone)]
pub(crate) enum Stop {
    Core(Error),
    Parse(ParseError),
    /// A fault that only C can make, with a sentence on it.
    Own(Status, &'static str),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Core(error)
    }
}

pub(crate) fn require(holds: bool, status: Status, otherwise: &'static str) -> Result<(), Stop> {
    holds.then_some(()).ok_or(Stop::Own(status, otherwise))
}

/// A refusal comes before a failure, and that before a pass. Of two alike, the first stands.
pub(crate) fn worse(first: Result<(), Stop>, second: Result<(), Stop>) -> Result<(), Stop> {
    let rank = |verdict| status_of(verdict).min(ULPCMP_FAILED + 1);
    if rank(&second) > rank(&first) {
        second
    } else {
        first
    }
}

#[inline(never)]
pub(crate) fn status_of(verdict: &Result<(), Stop>) -> Status {
    let error = match verdict {
        Ok(()) => return ULPCMP_PASSED,
        Err(Stop::Own(status, _)) => return *status,
        Err(Stop::Parse(_)) => return ULPCMP_INVALID_OPTION,
        Err(Stop::Core(error)) => error,
    };
    match error {
        _ if error.is_failure() => ULPCMP_FAILED,
        Error::WrongLength {
            required, found, ..
        } if found > required => ULPCMP_WRONG_LENGTH,
        Error::WrongLength { .. } | Error::OutOfBounds { .. } | Error::OffsetTooSmall { .. } => {
            ULPCMP_SHORT_BUFFER
        }
        Error::IncomparableTypes { .. } => ULPCMP_INCOMPARABLE_TYPES,
        Error::RankTooLarge { .. } | Error::ShapeOverflow { .. } => ULPCMP_SHAPE_OVERFLOW,
        Error::LengthMismatch { .. } | Error::RankMismatch { .. } | Error::ShapeMismatch { .. } => {
            ULPCMP_SHAPE_MISMATCH
        }
        Error::ScaleShape { .. }
        | Error::InvalidZeroPoint { .. }
        | Error::InvalidScaledType { .. } => ULPCMP_INVALID_SCALES,
        Error::NoFinitePairs { .. } => ULPCMP_NO_FINITE_PAIRS,
        Error::StreamLength { .. } | Error::CountOverflow { .. } => ULPCMP_STREAM_LENGTH,
        Error::TileOutOfBounds { .. } | Error::TilesOverlap { .. } => ULPCMP_INVALID_TILES,
        Error::SettingsDiffer { .. } => ULPCMP_SETTINGS_DIFFER,
        Error::Undecodable { .. } => ULPCMP_UNDECODABLE,
        Error::Internal { .. } | Error::Interrupted { .. } => ULPCMP_INTERNAL,
        _ => ULPCMP_INVALID_OPTION,
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Core(error) => error.fmt(f),
            Self::Parse(error) => error.fmt(f),
            Self::Own(_, text) => f.write_str(text),
        }
    }
}
