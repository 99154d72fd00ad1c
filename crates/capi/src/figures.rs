//! A result's figures, for programs. Each getter is given the size of its structure, so that those can grow.

use crate::boundary::{characters, fill};
use crate::result::{Kept, NO_SUCH_ITEM, Results, reading};
use crate::status::Status;
use core::ffi::c_char;
use core::ops::Range;
use ulpcmp::{Cause, Peak, Report};

/// Fills the caller's structure with an item of a result, if it has that.
unsafe fn give<T>(
    result: *const Results,
    place: *mut T,
    size: usize,
    item: impl FnOnce(&Kept) -> Option<T>,
) -> Status {
    // SAFETY: the caller's promises are the same.
    unsafe {
        reading(result, |it| {
            fill(place, size, item(it).ok_or(NO_SUCH_ITEM)?)
        })
    }
}

/// A box: on each axis, from `start` up to but not including `end`. The rank is 0 if there is none.
#[repr(C)]
#[derive(Default)]
pub struct Bounding {
    pub rank: usize,
    pub start: [usize; 8],
    pub end: [usize; 8],
}

impl Bounding {
    fn of(ranges: impl Iterator<Item = Range<usize>>) -> Self {
        let mut bounding = Self::default();
        for ((start, end), range) in bounding.start.iter_mut().zip(&mut bounding.end).zip(ranges) {
            (*start, *end, bounding.rank) = (range.start, range.end, bounding.rank + 1);
        }
        bounding
    }
}

/// The counts of a report. They are no verdict: a budget may cover failures, and a guard fail without any.
#[repr(C)]
pub struct Counts {
    pub compared: u64,
    pub masked_out: u64,
    pub failures: u64,
    pub expected_nans: u64,
    pub actual_nans: u64,
    pub expected_infinities: u64,
    pub actual_infinities: u64,
    pub actual_zeros: u64,
    /// The smallest box around the failures.
    pub failure_box: Bounding,
}

/// Gets the counts of a result's report. `size` is `sizeof *counts`, and so for the getters below.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_result_counts(
    result: *const Results,
    counts: *mut Counts,
    size: usize,
) -> Status {
    let of = |report: &Report| Counts {
        compared: report.compared(),
        masked_out: report.masked_out(),
        failures: report.failures(),
        expected_nans: report.expected_nans(),
        actual_nans: report.actual_nans(),
        expected_infinities: report.expected_infinities(),
        actual_infinities: report.actual_infinities(),
        actual_zeros: report.actual_zeros(),
        failure_box: Bounding::of(report.failure_box().into_iter().flatten()),
    };
    // SAFETY: the contract.
    unsafe { give(result, counts, size, |kept| kept.report.as_ref().map(of)) }
}

/// Which pair of a report: the first failure. Add 1 for the second, and so on. At least 4 are kept.
pub const ULPCMP_FIRST_FAILURE: u32 = 0;
/// The first failure on a NaN or an infinity, or else the one with the largest |a - e|.
pub const ULPCMP_WORST_FAILURE: u32 = 256;
/// The finite pair, passing or not, with the largest |a - e|.
pub const ULPCMP_MAX_ABS: u32 = 257;
/// The one with the largest |a - e| / |e|.
pub const ULPCMP_MAX_REL: u32 = 258;
/// The one with the most steps.
pub const ULPCMP_MAX_ULPS: u32 = 259;
/// The one with the largest |a - e| / ulp(e), if the tolerance has such a bound.
pub const ULPCMP_MAX_ULP_ERROR: u32 = 260;

/// One pair of a report.
#[repr(C)]
pub struct Pair {
    /// In row-major order.
    pub index: u64,
    /// 0 without a shape.
    pub rank: usize,
    pub coordinates: [usize; 8],
    /// The values, with any scale applied; or their real parts.
    pub expected: f64,
    pub actual: f64,
    pub expected_imaginary: f64,
    pub actual_imaginary: f64,
    pub expected_bits: u64,
    pub actual_bits: u64,
    /// The peak's value. For a failure it is |a - e|, or infinite.
    pub error: f64,
}

fn pair(report: &Report, which: u32) -> Option<Pair> {
    let peak = |peak: Peak<f64>| (peak.pair(), peak.value());
    let failure = |pair: ulpcmp::Mismatch| (pair, pair.abs_error());
    let (pair, error) = match which {
        ULPCMP_WORST_FAILURE => report.worst_failure().map(failure),
        ULPCMP_MAX_ABS => report.max_abs().map(peak),
        ULPCMP_MAX_REL => report.max_rel().map(peak),
        ULPCMP_MAX_ULPS => report
            .max_ulps()
            .map(|peak| (peak.pair(), peak.value() as f64)),
        ULPCMP_MAX_ULP_ERROR => report.max_ulp_error().map(peak),
        _ => report.first_failures().nth(which as usize).map(failure),
    }?;
    let (place, mut coordinates) = (pair.coordinates().unwrap_or_default(), [0; 8]);
    coordinates.get_mut(..place.len())?.copy_from_slice(place);
    Some(Pair {
        index: pair.index(),
        rank: place.len(),
        coordinates,
        expected: pair.expected(),
        actual: pair.actual(),
        expected_imaginary: pair.expected_imaginary().unwrap_or(0.0),
        actual_imaginary: pair.actual_imaginary().unwrap_or(0.0),
        expected_bits: pair.expected_bits(),
        actual_bits: pair.actual_bits(),
        error,
    })
}

/// Gets a failure or a peak of a result's report.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_result_pair(
    result: *const Results,
    which: u32,
    pair: *mut Pair,
    size: usize,
) -> Status {
    let of = |kept: &Kept| self::pair(kept.report.as_ref()?, which);
    // SAFETY: the contract.
    unsafe { give(result, pair, size, of) }
}

/// Figures of the finite pairs. After a failure on a NaN or an infinity, each error figure is at its worst.
#[repr(C)]
pub struct Norms {
    /// The L1, L2 and largest norms of e, of a, and of a - e.
    pub expected_l1: f64,
    pub expected_l2: f64,
    pub expected_linf: f64,
    pub actual_l1: f64,
    pub actual_l2: f64,
    pub actual_linf: f64,
    pub diff_l1: f64,
    pub diff_l2: f64,
    pub diff_linf: f64,
    pub rel_l1: f64,
    pub rel_l2: f64,
    pub rel_linf: f64,
    pub nmse: f64,
    pub rmse: f64,
    pub snr_db: f64,
    pub cosine: f64,
    pub bias: f64,
    pub finite_pairs: u64,
    pub non_finite_passes: u64,
    pub non_finite_failures: u64,
}

/// Gets the norms of a result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_result_norms(
    result: *const Results,
    norms: *mut Norms,
    size: usize,
) -> Status {
    let of = |norms: ulpcmp::Norms| Norms {
        expected_l1: norms.expected().l1(),
        expected_l2: norms.expected().l2(),
        expected_linf: norms.expected().linf(),
        actual_l1: norms.actual().l1(),
        actual_l2: norms.actual().l2(),
        actual_linf: norms.actual().linf(),
        diff_l1: norms.diff().l1(),
        diff_l2: norms.diff().l2(),
        diff_linf: norms.diff().linf(),
        rel_l1: norms.rel_l1(),
        rel_l2: norms.rel_l2(),
        rel_linf: norms.rel_linf(),
        nmse: norms.nmse(),
        rmse: norms.rmse(),
        snr_db: norms.snr_db(),
        cosine: norms.cosine(),
        bias: norms.bias(),
        finite_pairs: norms.finite_pairs(),
        non_finite_passes: norms.non_finite_passes(),
        non_finite_failures: norms.non_finite_failures(),
    };
    // SAFETY: the contract.
    unsafe { give(result, norms, size, |kept| kept.norms.map(of)) }
}

/// A checked fact about the failures. The values that its kind does not have are 0. Other kinds
/// than those named here have their values in the text alone.
#[repr(C)]
pub struct Finding {
    /// Such as "scale" or "region": see docs/diagnosis.md.
    pub kind: [c_char; 32],
    /// It as a sentence, in UTF-8.
    pub text: [c_char; 256],
    /// The failures that it accounts for.
    pub explains: u64,
    /// Of "scale".
    pub factor: f64,
    /// Of "offset".
    pub offset: f64,
    /// Of "clamped".
    pub low: f64,
    pub high: f64,
    /// Of "axes_swapped".
    pub axes: [usize; 2],
    /// Of "shift" and "periodic".
    pub axis: usize,
    /// Of "shift".
    pub by: isize,
    /// Of "periodic".
    pub period: usize,
    pub residue: usize,
    /// Of "constant".
    pub bits: u64,
    /// Of "narrowed".
    pub format: [c_char; 8],
    /// Of "region".
    pub r#box: Bounding,
}

fn finding(found: ulpcmp::Finding) -> Finding {
    let mut finding = Finding {
        kind: characters(&found.cause().name()),
        text: characters(&found),
        explains: found.explains(),
        factor: 0.0,
        offset: 0.0,
        low: 0.0,
        high: 0.0,
        axes: [0; 2],
        axis: 0,
        by: 0,
        period: 0,
        residue: 0,
        bits: 0,
        format: [0; 8],
        r#box: Bounding::default(),
    };
    match found.cause() {
        Cause::Scale { factor } => finding.factor = factor,
        Cause::Offset { offset } => finding.offset = offset,
        Cause::Clamped { low, high } => (finding.low, finding.high) = (low, high),
        Cause::Shift { axis, by } => (finding.axis, finding.by) = (axis, by),
        Cause::AxesSwapped { axes } => finding.axes = axes,
        Cause::Periodic {
            axis,
            period,
            residue,
        } => (finding.axis, finding.period, finding.residue) = (axis, period, residue),
        Cause::Constant { bits, .. } => finding.bits = bits,
        Cause::Narrowed { format } => finding.format = characters(&format),
        Cause::Region(region) => finding.r#box = Bounding::of(region.ranges()),
        _ => {}
    }
    finding
}

/// Gets a finding of a result. Number 0 is the best.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_result_finding(
    result: *const Results,
    number: usize,
    finding: *mut Finding,
    size: usize,
) -> Status {
    let found = |kept: &Kept| kept.diagnosis.as_ref()?.findings().nth(number);
    // SAFETY: the contract.
    unsafe { give(result, finding, size, |kept| found(kept).map(self::finding)) }
}
