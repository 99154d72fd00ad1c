//! What holds for every report. Decoding checks it all, and judges each pair that is kept again, so
//! that counts which were tampered with cannot hide a failure.

use super::require;
use crate::format::{DType, F64Bits, Format, Value};
use crate::outcome::{Axes, Defect, Failures, Metric, Mismatch, Region, Report, Tally};
use crate::rule::Flag;
use crate::rule::reference::FullCode;

/// Whether an array of the side's type can hold these bits.
pub(super) fn is_value(side: &FullCode) -> bool {
    let (format, code, second) = (side.format, side.code, side.second);
    let bits = match format.dtype {
        DType::Bool => 1,
        _ => format.part().bits,
    };
    let fits = |code: u64| code.unbounded_shr(bits) == 0;
    if format.is_complex() {
        return fits(code) && fits(second);
    }
    if !format.is_scaled {
        return fits(code) && second == 0;
    }
    // A scale is the product of two f32 values.
    let is_scale = match Format::F64.decode(second) {
        Value::Finite(scale) if !scale.is_zero() => {
            let scale = scale.trimmed();
            scale.significand >> 48 == 0 && scale.exponent >= -2 * 149 && scale.log2() < 2 * 128
        }
        _ => true,
    };
    let (code, zero_point) = (code & u64::from(u32::MAX), code >> 32);
    is_scale && fits(code) && fits(zero_point) && (format.is_integer() || zero_point == 0)
}

/// The number of indices that a pair may have. A decoded shape does not overflow.
pub(super) fn places(report: &Report) -> u64 {
    let count = |shape: Axes| shape.element_count().unwrap_or(0) as u64;
    report.shape.map_or(report.len, count)
}

pub(super) fn check(report: &Report) -> Result<(), Defect> {
    let (tally, formats) = (&report.tally, &report.formats);
    require(
        report.tolerance.validate(formats).is_ok() && report.policy.validate(formats).is_ok(),
        "the tolerance, the budget and the guards are valid for the types",
    )?;
    check_counts(report)?;
    let places = places(report);
    let fits = report.len <= places;
    require(fits, "there are no more pairs than the shape has")?;
    for pair in kept(report) {
        let is_same = |other: Mismatch| other.index() != pair.index() || other == pair;
        require(pair.index() < places, "a pair lies within the array")?;
        let is_one = kept(report).all(is_same);
        require(is_one, "an index has one pair, unless tiles overlapped")?;
    }
    check_box(report, &tally.failures, places)?;
    check_box(report, &tally.beyond_limit, places)?;
    check_failures(report)?;
    check_peaks(report)
}

/// The failures and the peaks whose pairs are at hand.
fn kept(report: &Report) -> impl Iterator<Item = Mismatch> {
    let peak = |metric| report.peak(metric, |bits| bits).map(|peak| peak.pair());
    let peaks = Metric::ALL.into_iter().filter_map(peak);
    report.kept_failures().chain(peaks)
}

fn check_counts(report: &Report) -> Result<(), Defect> {
    let (tally, has) = (&report.tally, |flag| report.tolerance.has(flag));
    let sum = |counts: &[u64]| counts.iter().copied().map(u128::from).sum::<u128>();
    let ([nans_e, nans_a], [infinities_e, infinities_a]) = (tally.nans, tally.infinities);
    let not_passed = sum(&[tally.failures.count, tally.excused]);
    let (special_e, special_a) = (sum(&[nans_e, infinities_e]), sum(&[nans_a, infinities_a]));
    let most = not_passed
        .max(special_e)
        .max(special_a + sum(&[tally.zeros]));
    let holds = most <= tally.compared.into() && tally.compared <= report.len;
    require(holds, "no count exceeds the pairs compared")?;
    let nans_match = has(Flag::NanEqual) || has(Flag::Bitwise);
    let failing_nans = match (nans_match, has(Flag::OverflowToNan)) {
        (false, false) => nans_e.max(nans_a),
        (false, true) => nans_e,
        (true, false) => nans_e.abs_diff(nans_a),
        (true, true) => nans_e.saturating_sub(nans_a),
    };
    let holds = not_passed >= failing_nans.into();
    require(holds, "NaNs that cannot pass are among the failures")?;
    // An infinite e passes only an infinite a, or a NaN of overflow. A finite one of a's own type rounds to none.
    let overflows = if has(Flag::OverflowToNan) { nans_a } else { 0 };
    let is_one_type = report.formats.are_same() && !report.formats.has_scales();
    let holds = u128::from(infinities_e) <= not_passed + sum(&[infinities_a, overflows])
        && (!is_one_type || u128::from(infinities_a) <= not_passed + sum(&[infinities_e]));
    require(holds, "infinities that cannot pass are among the failures")?;
    let has_finite = special_e + special_a < tally.compared.into();
    let holds = !has_finite || report.max_abs().is_some();
    require(holds, "finite pairs have a peak")?;
    let most_beyond = report.policy.budget.map_or(0, |_| tally.failures.count);
    let holds = tally.beyond_limit.count <= most_beyond;
    require(holds, "only failures under a budget are beyond its limit")
}

fn check_box(report: &Report, failures: &Failures, places: u64) -> Result<(), Defect> {
    let mut wanted = Region::default();
    if let Some(shape) = report.shape.as_ref().filter(|_| failures.count > 0) {
        let corners = failures.region.corners();
        let is_within = corners.is_some_and(|[_, high]| (high as u64) < places);
        require(is_within, "a box lies within the shape")?;
        wanted.join(shape, &failures.region);
        for pair in report.first_of(failures) {
            wanted.cover(shape, pair.index() as usize, &[1]);
        }
    }
    require(failures.region == wanted, "the box holds the failures")
}

fn check_failures(report: &Report) -> Result<(), Defect> {
    let tally = &report.tally;
    // A pair counts if it is listed, or comes after a list that had no room for all.
    let is_among = |failures: &Failures, pair: &Mismatch| {
        let listed = || report.first_of(failures);
        let is_after = (listed().last()).is_some_and(|last| last.index() < pair.index());
        let is_cut_short = (listed().len() as u64) < failures.count;
        listed().any(|other| other == *pair) || (is_after && is_cut_short)
    };
    let is_beyond = |pair: &Mismatch| {
        (report.policy.budget)
            .is_some_and(|budget| pair.distance().is_none() || !pair.passes(&budget.limit))
    };
    let holds = report.worst_failure().is_some() == (tally.failures.count > 0);
    require(holds, "failures have a worst")?;
    for pair in report.kept_failures() {
        require(!pair.passes(&report.tolerance), "each failure fails")?;
    }
    for pair in report.first_of(&tally.beyond_limit) {
        require(is_beyond(&pair), "each failure beyond the limit is so")?;
    }
    let failing_peaks = kept(report).filter(|pair| report.must_have_failed(pair));
    for pair in report.kept_failures().chain(failing_peaks) {
        let is_counted = is_among(&tally.failures, &pair);
        require(is_counted, "each pair that fails is counted")?;
        let is_counted = !is_beyond(&pair) || is_among(&tally.beyond_limit, &pair);
        require(is_counted, "each pair beyond the limit is counted")?;
    }
    Ok(())
}

/// A figure as peaks hold it.
fn figure(pair: &Mismatch, metric: Metric) -> Option<u64> {
    let distance = pair.distance()?;
    match metric {
        Metric::Abs => Some(distance.abs.bits()),
        Metric::Rel => distance.rel.map(F64Bits::bits),
        Metric::Steps => Some(distance.steps),
        Metric::UlpError => Some(distance.ulp_error.bits()),
    }
}

/// Whether a `peak`, given as its value and the figure of its own pair, is the `greatest` figure.
fn is_peak(metric: Metric, peak: Option<(u64, Option<u64>)>, greatest: Option<u64>) -> bool {
    // Peaks are right to 1e-6, and how they round is no part of the format. 2³² steps of an f64 are up to 2⁻²⁰ of it.
    let slack = u64::from(metric != Metric::Steps) << 32;
    peak.map_or(greatest.is_none(), |(value, own)| {
        own.is_some_and(|own| own.abs_diff(value) <= slack)
            && greatest <= Some(value.saturating_add(slack))
    })
}

fn check_peaks(report: &Report) -> Result<(), Defect> {
    for metric in Metric::ALL {
        let peak = report.peak(metric, |bits| bits);
        let peak = peak.map(|peak| (peak.value(), figure(&peak.pair(), metric)));
        let greatest = kept(report).filter_map(|pair| figure(&pair, metric)).max();
        let holds = match metric {
            Metric::UlpError if !report.tolerance.has(Flag::UlpError) => peak.is_none(),
            _ => is_peak(metric, peak, greatest),
        };
        require(
            holds,
            "each peak is that of its pair, and no pair exceeds it",
        )?;
    }
    let rank = |pair: Mismatch| figure(&pair, Metric::Abs).unwrap_or(Tally::NON_FINITE);
    let own = report.worst_failure().map(rank);
    let worst = report.tally.worst.get().map(|(value, _)| (value, own));
    let holds = is_peak(Metric::Abs, worst, report.kept_failures().map(rank).max());
    require(holds, "no failure is worse than the worst")
}
