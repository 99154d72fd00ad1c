//! The caller's storage for all that a comparison gives, and its text.

use crate::boundary::{INTERRUPTED, caught, give_text, guarded, mark, store, stored};
use crate::status::*;
use core::ffi::c_char;
use core::fmt;
use ulpcmp::{Diagnosis, Error, Norms, Outcome, Report};

/// A verdict with its reason, and any report, norms and findings. It needs no setting up, points to
/// nothing of the caller's, and can be copied or thrown away.
#[repr(C)]
pub struct Results {
    opaque: [u64; 448],
}

/// cbindgen:ignore
const MARK: u64 = mark(1);

/// What a result holds.
pub(crate) struct Kept {
    pub verdict: Result<(), Stop>,
    pub report: Option<Report>,
    pub norms: Option<Norms>,
    pub diagnosis: Option<Diagnosis>,
}

/// Runs a call that compares. Whatever becomes of it, `result` no longer holds an earlier verdict.
#[inline]
pub(crate) unsafe fn conclude(
    result: *mut Results,
    work: impl FnOnce(Option<&mut Kept>) -> Result<(), Stop>,
) -> Status {
    // SAFETY: the caller's promise is the same.
    let mut kept = unsafe { start(result) };
    if kept.is_none() && !result.is_null() {
        return ULPCMP_MISALIGNED;
    }
    let verdict = caught(|| work(kept.as_deref_mut()));
    let status = status_of(&verdict);
    if let Some(kept) = kept {
        kept.verdict = verdict;
    }
    status
}

#[inline(never)]
unsafe fn start<'a>(result: *mut Results) -> Option<&'a mut Kept> {
    let empty = || Kept {
        verdict: Err(INTERRUPTED),
        report: None,
        norms: None,
        diagnosis: None,
    };
    // SAFETY: the caller's promise is the same.
    unsafe { store(result, MARK, empty) }.ok()
}

/// Keeps a report if the caller wants it, and gives its verdict.
#[inline(never)]
pub(crate) fn keep(kept: Option<&mut Kept>, report: Result<Report, Error>) -> Result<(), Stop> {
    let report = report?;
    let verdict = report.check();
    if let Some(kept) = kept {
        kept.report = Some(report);
    }
    Ok(verdict?)
}

/// Runs a call that reads a result.
#[inline]
pub(crate) unsafe fn reading(
    result: *const Results,
    read: impl FnOnce(&Kept) -> Result<(), Stop>,
) -> Status {
    // SAFETY: the caller's promise is the same.
    guarded(|| read(unsafe { stored(result, MARK) }?))
}

pub(crate) const NO_SUCH_ITEM: Stop = Stop::Own(ULPCMP_NO_SUCH_ITEM, "the result has no such item");

impl fmt::Display for Kept {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let status = status_of(&self.verdict);
        // The first word is always the verdict, which the report's need not be.
        let agrees = |report: &Report| status == u32::from(!report.passed());
        match (&self.verdict, &self.report) {
            (_, Some(report)) if agrees(report) => Ok(()),
            (Ok(()), _) => f.write_str("PASSED"),
            (Err(stop), _) if status == ULPCMP_FAILED => write!(f, "FAILED  {stop}"),
            (Err(stop), _) => write!(f, "REFUSED  {stop}"),
        }?;
        if let Some(report) = &self.report {
            let mut outcome = Outcome::from(report.clone());
            outcome.norms = self.norms;
            match &self.diagnosis {
                Some(diagnosis) if status == ULPCMP_FAILED => outcome.explained(diagnosis).fmt(f),
                _ if agrees(report) => outcome.fmt(f),
                _ if report.tolerance().is_any_finite() => Ok(()),
                _ => write!(f, "\n  the pairs alone: {report}"),
            }?;
        }
        self.norms.map_or(Ok(()), |norms| write!(f, "\n{norms}"))
    }
}

/// The verdict of a result, as the call that filled it returned it.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_result_status(result: *const Results) -> Status {
    // SAFETY: the contract.
    unsafe { reading(result, |kept| kept.verdict.clone()) }
}

/// Writes a result for people to read, in UTF-8: its report, findings and norms, or why it was refused.
///
/// As with snprintf, the text ends in a NUL even if it is cut short, and `length`, unless it is NULL, gets
/// that of the whole text. 4096 bytes are enough for most. The wording is not a stable format.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_result_text(
    result: *const Results,
    text: *mut c_char,
    size: usize,
    length: *mut usize,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        guarded(|| match stored::<_, Kept>(result, MARK) {
            Ok(kept) => give_text(kept, text, size, length),
            Err(stop) => {
                give_text(&format_args!("REFUSED  {stop}"), text, size, length).and(Err(stop))
            }
        })
    }
}
