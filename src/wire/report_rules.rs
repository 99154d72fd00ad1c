//! What holds for every report. Decoding checks it all, and judges each pair that is kept again, so
//! that counts which were tampered with cannot hide a failure.

use super::require;
use crate::format::{DType, F64Bits, Format, Value};
use crate::outcome::{Defect, Failures, Metric, Mismatch, Region, Report, Tally};
use crate::rule::Flag;
use crate::rule::reference::FullCode;

/// Whether an array of the side's type can hold these bits.
pub(super) fn is_value(side: &FullCode) -> bool {
    let FullCode {
        format,
        code,
        extra,
    } = *side;
    let bits = if format.dtype == DType::Bool {
        1
    } else {
        format.part().bits
    };
    let fits = |code: u64| code.unbounded_shr(bits) == 0;
    if format.is_complex() {
        return fits(code) && fits(extra);
    }
    if !format.is_scaled {
        return fits(code) && extra == 0;
    }
    // A scale is the product of two f32 values.
    let is_scale = match Format::F64.decode(extra) {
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
    (report.shape).map_or(report.len, |shape| {
        shape.element_count().unwrap_or(0) as u64
    })
}

pub(super) fn check(report: &Report) -> Result<(), Defect> {
    let (tally, formats) = (&report.tally, &report.formats);
    let is_valid = report
        .tolerance
        .validate(formats)
        .and(report.policy.validate(formats))
        .is_ok();
    require(
        is_valid,
        "the tolerance, the budget and the guards are valid for the types",
    )?;
    check_counts(report)?;
    let places = places(report);
    require(
        report.len <= places,
        "there are no more pairs than the shape has",
    )?;
    for pair in kept(report) {
        let is_same = |other: Mismatch| other.index() != pair.index() || other == pair;
        require(pair.index() < places, "a pair lies within the array")?;
        require(
            kept(report).all(is_same),
            "an index has one pair, unless tiles overlapped",
        )?;
    }
    check_box(report, &tally.failures, places)?;
    check_box(report, &tally.beyond_limit, places)?;
    check_failures(report)?;
    check_peaks(report)
}

/// The failures and the peaks whose pairs are at hand.
fn kept(report: &Report) -> impl Iterator<Item = Mismatch> {
    let peak = |metric| report.peak(metric, |bits| bits).map(|peak| peak.pair());
    report
        .kept_failures()
        .chain(Metric::ALL.into_iter().filter_map(peak))
}

fn check_counts(report: &Report) -> Result<(), Defect> {
    let (tally, has) = (&report.tally, |flag| report.tolerance.has(flag));
    let sum = |counts: &[u64]| counts.iter().copied().map(u128::from).sum::<u128>();
    let ([nans_e, nans_a], [infinities_e, infinities_a]) = (tally.nans, tally.infinities);
    let not_passed = sum(&[tally.failures.count, tally.excused]);
    let most =
        not_passed
            .max(sum(&[nans_e, infinities_e]))
            .max(sum(&[nans_a, infinities_a, tally.zeros]));
    require(
        most <= tally.compared.into() && tally.compared <= report.len,
        "no count exceeds the pairs compared",
    )?;
    let failing_nans = match (
        has(Flag::NanEqual) || has(Flag::Bitwise),
        has(Flag::OverflowToNan),
    ) {
        (false, false) => nans_e.max(nans_a),
        (false, true) => nans_e,
        (true, false) => nans_e.abs_diff(nans_a),
        (true, true) => nans_e.saturating_sub(nans_a),
    };
    require(
        not_passed >= failing_nans.into(),
        "NaNs that cannot pass are among the failures",
    )?;
    // An infinite e passes only an infinite a, or a NaN of overflow. A finite one of a's own type rounds to none.
    let overflows = if has(Flag::OverflowToNan) { nans_a } else { 0 };
    let is_one_type = report.formats.are_same() && !report.formats.has_scales();
    require(
        u128::from(infinities_e) <= not_passed + sum(&[infinities_a, overflows])
            && (!is_one_type || u128::from(infinities_a) <= not_passed + sum(&[infinities_e])),
        "infinities that cannot pass are among the failures",
    )?;
    let has_finite = sum(&[nans_e, nans_a, infinities_e, infinities_a]) < tally.compared.into();
    require(
        !has_finite || report.max_abs().is_some(),
        "finite pairs have a peak",
    )?;
    let most_beyond = report.policy.budget.map_or(0, |_| tally.failures.count);
    require(
        tally.beyond_limit.count <= most_beyond,
        "only failures under a budget are beyond its limit",
    )
}

fn check_box(report: &Report, failures: &Failures, places: u64) -> Result<(), Defect> {
    let mut wanted = Region::default();
    if let Some(shape) = report.shape.as_ref().filter(|_| failures.count > 0) {
        require(
            failures
                .region
                .corners()
                .is_some_and(|[_, high]| (high as u64) < places),
            "a box lies within the shape",
        )?;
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
        let is_after = listed()
            .last()
            .is_some_and(|last| last.index() < pair.index());
        listed().any(|other| other == *pair)
            || (is_after && (listed().len() as u64) < failures.count)
    };
    let is_beyond = |pair: &Mismatch| {
        (report.policy.budget)
            .is_some_and(|budget| pair.distance().is_none() || !pair.passes(&budget.limit))
    };
    require(
        report.worst_failure().is_some() == (tally.failures.count > 0),
        "failures have a worst",
    )?;
    require(
        report
            .kept_failures()
            .all(|pair| !pair.passes(&report.tolerance)),
        "each failure fails",
    )?;
    require(
        report
            .first_of(&tally.beyond_limit)
            .all(|pair| is_beyond(&pair)),
        "each failure beyond the limit is so",
    )?;
    let failing_peaks = kept(report).filter(|pair| report.must_have_failed(pair));
    for pair in report.kept_failures().chain(failing_peaks) {
        require(
            is_among(&tally.failures, &pair),
            "each pair that fails is counted",
        )?;
        require(
            !is_beyond(&pair) || is_among(&tally.beyond_limit, &pair),
            "each pair beyond the limit is counted",
        )?;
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

/// Whether a `peak`, given as its value and the figure of its own pair, is the greatest of `figures`.
fn is_peak(
    metric: Metric,
    peak: Option<(u64, Option<u64>)>,
    figures: impl Iterator<Item = u64>,
) -> bool {
    // Peaks are right to 1e-6, and how they round is no part of the format. 2³² steps of an f64 are up to 2⁻²⁰ of it.
    let slack = u64::from(metric != Metric::Steps) << 32;
    let greatest = figures.max();
    peak.map_or(greatest.is_none(), |(value, own)| {
        own.is_some_and(|own| own.abs_diff(value) <= slack)
            && greatest <= Some(value.saturating_add(slack))
    })
}

fn check_peaks(report: &Report) -> Result<(), Defect> {
    for metric in Metric::ALL {
        let peak = report
            .peak(metric, |bits| bits)
            .map(|peak| (peak.value(), figure(&peak.pair(), metric)));
        let holds = match metric {
            Metric::UlpError if !report.tolerance.has(Flag::UlpError) => peak.is_none(),
            _ => is_peak(
                metric,
                peak,
                kept(report).filter_map(|pair| figure(&pair, metric)),
            ),
        };
        require(
            holds,
            "each peak is that of its pair, and no pair exceeds it",
        )?;
    }
    let rank = |pair: Mismatch| figure(&pair, Metric::Abs).unwrap_or(Tally::NON_FINITE);
    let worst = report
        .tally
        .worst
        .get()
        .map(|(value, _)| (value, report.worst_failure().map(rank)));
    require(
        is_peak(Metric::Abs, worst, report.kept_failures().map(rank)),
        "no failure is worse than the worst",
    )
}
