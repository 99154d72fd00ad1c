//! The binary form of results, and its line of text.

use crate::boundary::{guarded, set, string, values, zeroed};
use crate::result::{Kept, NO_SUCH_ITEM, Results, conclude, keep, reading};
use crate::status::*;
use core::ffi::c_char;
use ulpcmp::wire::{self, Defect, Wire};
use ulpcmp::{Error, Norms, Report};

/// Enough for the binary form of anything.
pub const ULPCMP_MAX_BYTES: usize = 1152;
/// Enough for that as a line, with its NUL.
pub const ULPCMP_MAX_LINE: usize = 2312;

const _: () = assert!(
    ULPCMP_MAX_BYTES == wire::MAX_BYTES
        && ULPCMP_MAX_LINE == wire::PREFIX.len() + 2 * wire::MAX_BYTES + 1
);

pub(crate) const ONLY_NORMS: Stop =
    Stop::Own(ULPCMP_NO_VERDICT, "norms are no verdict without a gate");

/// Gives `write` the caller's buffer, and the caller the length that it fills: 0 after a refusal.
#[inline]
pub(crate) unsafe fn give_bytes(
    (bytes, size, length): (*mut u8, usize, *mut usize),
    write: impl FnOnce(&mut [u8]) -> Result<&[u8], Stop>,
) -> Result<(), Stop> {
    // SAFETY: the caller's promises are the same.
    unsafe {
        set(length, 0);
        write(zeroed(bytes, size)?).map(|written| set(length, written.len()))
    }
}

/// Gives the caller what `write` makes of a result.
#[inline]
unsafe fn encode(
    result: *const Results,
    buffer @ (.., length): (*mut u8, usize, *mut usize),
    write: impl for<'b> FnOnce(&Kept, &'b mut [u8]) -> Result<&'b [u8], Stop>,
) -> Status {
    // SAFETY: the caller's promises are the same.
    unsafe {
        // The result may be refused before the buffer is looked at.
        set(length, 0);
        reading(result, |kept| give_bytes(buffer, |out| write(kept, out)))
    }
}

/// Decodes bytes as a `T`, or gives `None` if they hold another kind of value.
pub(crate) fn decoded<T: Wire>(bytes: &[u8]) -> Result<Option<T>, Error> {
    match T::decode(bytes) {
        Err(Error::Undecodable {
            defect: Defect::OtherKind(_),
            ..
        }) => Ok(None),
        other => other.map(Some),
    }
}

/// Writes a result's report in the binary form, which every CPU and every later release reads.
/// It holds no gate, so a report that passed in a result that did not gives ULPCMP_NO_VERDICT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_encode_report(
    result: *const Results,
    bytes: *mut u8,
    size: usize,
    length: *mut usize,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        encode(result, (bytes, size, length), |kept, out| {
            let report = kept.report.as_ref().ok_or(NO_SUCH_ITEM)?;
            require(
                kept.verdict.is_ok() || !report.passed(),
                ULPCMP_NO_VERDICT,
                "the report lacks the verdict",
            )?;
            Ok(report.encode(out)?)
        })
    }
}

/// The same for a result's norms.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_encode_norms(
    result: *const Results,
    bytes: *mut u8,
    size: usize,
    length: *mut usize,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        encode(result, (bytes, size, length), |kept, out| {
            Ok(kept.norms.as_ref().ok_or(NO_SUCH_ITEM)?.encode(out)?)
        })
    }
}

/// Reads a report or norms into `result`, and returns the verdict: ULPCMP_NO_VERDICT for norms.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_decode(
    bytes: *const u8,
    length: usize,
    result: *mut Results,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        conclude(result, |kept| {
            let bytes = values(bytes, length)?;
            let Some(norms) = decoded::<Norms>(bytes)? else {
                return keep(kept, Report::decode(bytes));
            };
            if let Some(kept) = kept {
                kept.norms = Some(norms);
            }
            Err(ONLY_NORMS)
        })
    }
}

/// Writes encoded bytes as "ULPCMP:" and hex digits, for a serial log. It formats no float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_line(
    bytes: *const u8,
    length: usize,
    text: *mut c_char,
    size: usize,
) -> Status {
    guarded(|| {
        // SAFETY: the contract.
        let (text, bytes) = unsafe { (zeroed(text.cast::<u8>(), size)?, values(bytes, length)?) };
        require(
            size > wire::PREFIX.len() + 2 * length,
            ULPCMP_SHORT_BUFFER,
            "the buffer is too short",
        )?;
        (text.iter_mut().zip(wire::line_bytes(bytes))).for_each(|(slot, byte)| *slot = byte);
        Ok(())
    })
}

/// Finds those bytes again in a line of a log, between any other text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_from_line(
    text: *const c_char,
    bytes: *mut u8,
    size: usize,
    length: *mut usize,
) -> Status {
    // SAFETY: the contract.
    guarded(|| unsafe {
        give_bytes((bytes, size, length), |out| {
            Ok(wire::from_line(string(text)?, out)?)
        })
    })
}
