//! Verdicts, counts, peaks and per-element results.

use super::super::array::coordinates;
use super::super::case::{Allowance, Case, Outcome, is_excusable, pack};
use super::super::exact::Exact;
use super::is_near;
use super::pair::{Number, Settled, passes, steps, ulp};
use std::ops::Range;
use ulpcmp::{Error, Mismatch, Peak, Report};

/// The promised accuracy of a peak.
const PEAK_MARGIN: f64 = 1e-6;

/// A selected pair.
struct Compared {
    index: usize,
    settled: Settled,
}

impl Compared {
    fn error(&self) -> Option<Exact> {
        self.settled.finite().map(|(e, a)| a.minus(e).abs())
    }
}

/// What decided a verdict, and the pair that it names.
#[derive(Debug, PartialEq)]
pub enum Reason {
    Passed,
    Mismatch(u64),
    OverBudget(u64, u64),
    BeyondLimit(u64),
    TooFewCompared,
    TooManyZeros,
    DefaultTooLoose,
}

pub fn reason(verdict: &Result<(), Error>) -> Reason {
    match verdict {
        Ok(()) => Reason::Passed,
        Err(Error::Mismatch { first, .. }) => Reason::Mismatch(first.index()),
        Err(Error::OverBudget {
            first, failures, ..
        }) => Reason::OverBudget(first.index(), *failures),
        Err(Error::BeyondLimit { first, .. }) => Reason::BeyondLimit(first.index()),
        Err(Error::TooFewCompared { .. }) => Reason::TooFewCompared,
        Err(Error::TooManyZeros { .. }) => Reason::TooManyZeros,
        Err(Error::DefaultTooLoose { .. }) => Reason::DefaultTooLoose,
        Err(refusal) => panic!("{refusal}"),
    }
}

/// Fractions are compared as decimal literals are, so that 3 of 10 is within 0.3.
fn exceeds(part: usize, whole: usize, fraction: f64) -> bool {
    part as f64 / whole as f64 > fraction
}

pub fn tripped_guard(case: &Case) -> Option<Reason> {
    let selected = || (0..case.len()).filter(|&index| case.selects(index));
    let zeros = selected().filter(|&index| case.types.actual.value(case.pair(index).1) == 0.0);
    if (selected().count() as u64) < case.min_compared {
        return Some(Reason::TooFewCompared);
    }
    exceeds(zeros.count(), selected().count(), case.max_zero_fraction?)
        .then_some(Reason::TooManyZeros)
}

/// The failures that no budget covers. There are none without a budget.
fn beyond_limit<'a>(case: &Case, failures: &[&'a Compared]) -> Vec<&'a Compared> {
    let is_beyond = |failure: &&Compared| {
        case.budget.is_some_and(|(_, limit)| {
            failure.settled.finite().is_none()
                || !passes(case.types, &limit, case.pair(failure.index), 0.0)
        })
    };
    failures.iter().copied().filter(is_beyond).collect()
}

fn default_check(case: &Case, compared: &[Compared]) -> Option<Reason> {
    let rule = case.rule;
    let is_off = !case.has_default_check
        || case.budget.is_some()
        || case.bounds.is_some()
        || case.excuses
        || rule.both_below.is_some()
        || rule.flush_subnormals
        || rule.saturating;
    let sizes = compared
        .iter()
        .filter_map(|pair| Some(pair.settled.finite()?.0.abs()));
    let size = sizes.max().filter(|size| !is_off && !size.is_zero())?;
    let error = compared.iter().filter_map(Compared::error).max()?;
    (error.over(&size) > 0.05).then_some(Reason::DefaultTooLoose)
}

fn verdict(case: &Case, compared: &[Compared], failures: &[&Compared]) -> Reason {
    let guards = tripped_guard(case)
        .or_else(|| default_check(case, compared))
        .unwrap_or(Reason::Passed);
    let Some(first) = failures.first().map(|first| first.index as u64) else {
        return guards;
    };
    let Some((allowance, _)) = case.budget else {
        return Reason::Mismatch(first);
    };
    let is_over = match allowance {
        Allowance::Count(count) => failures.len() as u64 > count,
        Allowance::Fraction(fraction) => exceeds(failures.len(), compared.len(), fraction),
    };
    match beyond_limit(case, failures).first() {
        Some(beyond) => Reason::BeyondLimit(beyond.index as u64),
        None if is_over => Reason::OverBudget(first, failures.len() as u64),
        None => guards,
    }
}

pub fn assert_outcome(case: &Case, outcome: &Outcome) {
    let settle = |index| Compared {
        index,
        settled: Settled::of(case.types, &case.rule, case.pair(index)),
    };
    let compared: Vec<_> = (0..case.len())
        .filter(|&index| case.selects(index))
        .map(settle)
        .collect();
    let fails = |pair: &&Compared| {
        let bound = case
            .bounds
            .as_ref()
            .map(|all| all.format.value(all.codes[pair.index]));
        !passes(
            case.types,
            &case.rule,
            case.pair(pair.index),
            bound.unwrap_or(0.0),
        )
    };
    let mut failures: Vec<_> = compared.iter().filter(fails).collect();
    let indices = |pairs: &[&Compared]| Vec::from_iter(pairs.iter().map(|pair| pair.index as u64));
    let before_excuses = failures.len();
    if case.excuses {
        assert_eq!(outcome.asked, indices(&failures), "{case:?}");
        failures.retain(|failure| {
            let (e, a) = case.pair(failure.index);
            !is_excusable(e, a)
        });
    }
    let found: Vec<_> = outcome.failures.iter().map(Mismatch::index).collect();
    assert_eq!(found, indices(&failures), "{case:?}");
    for (found, failure) in outcome.failures.iter().zip(&failures) {
        assert_mismatch(case, found, failure);
    }
    let mut flags = vec![false; case.len()];
    failures
        .iter()
        .for_each(|failure| flags[failure.index] = true);
    assert_eq!(
        outcome.failure_mask,
        (failures.len() as u64, pack(&flags, false)),
        "{case:?}"
    );

    let report = &outcome.report;
    assert_eq!(
        reason(&outcome.check),
        verdict(case, &compared, &failures),
        "{case:?}"
    );
    assert_eq!(
        (report.check(), report.passed()),
        (outcome.check.clone(), outcome.check.is_ok())
    );
    let first: Vec<_> = report.first_failures().collect();
    assert!(
        outcome.failures.starts_with(&first) && first.len() >= failures.len().min(8),
        "{case:?}"
    );
    assert_eq!(report.first_failure(), outcome.failures.first().copied());
    let counts = [failures.len(), before_excuses - failures.len()].map(|count| count as u64);
    assert_eq!([report.failures(), report.excused()], counts, "{case:?}");

    let types = [report.expected_type(), report.actual_type()].map(|dtype| dtype.name());
    assert_eq!(
        (report.tolerance(), types, report.shape()),
        (
            case.rule.tolerance(),
            [case.types.expected.name, case.types.actual.name],
            case.shape()
        )
    );

    assert_counts(case, report, &compared);
    assert_peaks(case, report, &compared);
    assert_worst(case, report, &failures);
    let found = report.failure_box().map(Vec::from_iter);
    assert_eq!(found, box_around(case, &failures), "{case:?}");
    assert_beyond_limit(case, report, &beyond_limit(case, &failures));
    assert_steps(case, outcome, &compared);
}

fn assert_place(case: &Case, index: u64, found: Option<&[usize]>) {
    let wanted = case.shape().map(|shape| coordinates(shape, index as usize));
    assert_eq!(found, wanted.as_deref(), "{case:?}");
}

fn assert_mismatch(case: &Case, found: &Mismatch, failure: &Compared) {
    let (e, a) = case.pair(failure.index);
    assert_eq!(
        (found.expected_bits(), found.actual_bits()),
        (e, a),
        "{case:?}"
    );
    let values = [
        (found.expected(), case.types.expected.value(e)),
        (found.actual(), case.types.actual.value(a)),
    ];
    for (found, value) in values {
        assert!(
            found.to_bits() == value.to_bits() || (found.is_nan() && value.is_nan()),
            "{case:?}"
        );
    }
    let error = failure
        .error()
        .map_or(f64::INFINITY, |error| error.to_f64());
    assert!(
        is_near(found.abs_error(), error, 3e-16),
        "{found:?} for {error:e}: {case:?}"
    );
    assert_place(case, found.index(), found.coordinates());
}

fn assert_pair_at_peak<T: Copy>(case: &Case, peak: &Peak<T>, compared: &[Compared]) {
    let pair = compared
        .iter()
        .find(|pair| pair.index as u64 == peak.index());
    assert_eq!(peak.pair().index(), peak.index());
    assert_mismatch(case, &peak.pair(), pair.unwrap());
    assert_place(case, peak.index(), peak.coordinates());
}

fn assert_counts(case: &Case, report: &Report, compared: &[Compared]) {
    let count = |is: &dyn Fn(&Settled) -> bool| {
        compared.iter().filter(|pair| is(&pair.settled)).count() as u64
    };
    let counts = [
        ("compared", report.compared(), compared.len() as u64),
        (
            "masked out",
            report.masked_out(),
            (case.len() - compared.len()) as u64,
        ),
        (
            "expected NaNs",
            report.expected_nans(),
            count(&|pair| pair.e == Number::Nan),
        ),
        (
            "actual NaNs",
            report.actual_nans(),
            count(&|pair| pair.a == Number::Nan),
        ),
        (
            "expected infinities",
            report.expected_infinities(),
            count(&|pair| matches!(pair.e, Number::Infinite { .. })),
        ),
        (
            "actual infinities",
            report.actual_infinities(),
            count(&|pair| matches!(pair.a, Number::Infinite { .. })),
        ),
        (
            "zeros",
            report.actual_zeros(),
            count(&|pair| matches!(&pair.a, Number::Finite(a) if a.is_zero())),
        ),
    ];
    for (name, found, wanted) in counts {
        assert_eq!(found, wanted, "{name}: {case:?}");
    }
}

/// An error as a quotient, and the index of its pair.
type Figure = (usize, Exact, Exact);

/// Asserts that the pair at `index` has the largest figure within the promised accuracy, and that no
/// earlier pair surely reports as much. Returns that figure.
fn assert_is_largest(case: &Case, figures: &[Figure], index: u64) -> f64 {
    let (index, top, bottom) = figures
        .iter()
        .find(|figure| figure.0 as u64 == index)
        .unwrap();
    let own = top.over(bottom);
    for (other, other_top, other_bottom) in figures {
        let figure = other_top.over(other_bottom);
        assert!(
            figure <= own || is_near(figure, own, 2.0 * PEAK_MARGIN),
            "{other} beats {index}: {case:?}"
        );
        let ties = other < index && other_bottom == bottom && other_top >= top;
        assert!(!ties, "{other} comes before {index}: {case:?}");
    }
    own
}

fn assert_peaks(case: &Case, report: &Report, compared: &[Compared]) {
    let assert_peak = |peak: Option<Peak<f64>>, divisor: &dyn Fn(&Exact) -> Option<Exact>| {
        let figure = |pair: &Compared| {
            Some((
                pair.index,
                pair.error()?,
                divisor(pair.settled.finite()?.0)?,
            ))
        };
        let figures: Vec<_> = compared.iter().filter_map(figure).collect();
        assert_eq!(peak.is_none(), figures.is_empty(), "{case:?}");
        if let Some(peak) = peak {
            let exact = assert_is_largest(case, &figures, peak.index());
            assert!(
                is_near(peak.value(), exact, PEAK_MARGIN),
                "{peak:?} for {exact:e}: {case:?}"
            );
            assert_pair_at_peak(case, &peak, compared);
        }
    };
    assert_peak(report.max_abs(), &|_| Some(Exact::new(1, 0)));
    assert_peak(report.max_rel(), &|e| (!e.is_zero()).then(|| e.abs()));
    assert_peak(report.max_ulp_error(), &|e| {
        case.rule
            .ulp_error
            .map(|_| Exact::new(1, ulp(case.types.actual, e)))
    });
}

fn assert_worst(case: &Case, report: &Report, failures: &[&Compared]) {
    let found = report.worst_failure().map(|worst| worst.index());
    let non_finite = failures.iter().find(|failure| failure.error().is_none());
    if failures.is_empty() || non_finite.is_some() {
        return assert_eq!(
            found,
            non_finite.map(|failure| failure.index as u64),
            "{case:?}"
        );
    }
    let figure = |failure: &&Compared| Some((failure.index, failure.error()?, Exact::new(1, 0)));
    assert_is_largest(
        case,
        &Vec::from_iter(failures.iter().filter_map(figure)),
        found.unwrap(),
    );
}

fn box_around(case: &Case, failures: &[&Compared]) -> Option<Vec<Range<usize>>> {
    case.shape().filter(|_| !failures.is_empty()).map(|shape| {
        let points: Vec<_> = failures
            .iter()
            .map(|failure| coordinates(shape, failure.index))
            .collect();
        let along = |axis: usize| points.iter().map(move |point| point[axis]);
        let range = |axis| along(axis).min().unwrap()..along(axis).max().unwrap() + 1;
        Vec::from_iter((0..shape.len()).map(range))
    })
}

/// Only the text tells of the failures beyond a budget's limit: their count, their box and the first four.
fn assert_beyond_limit(case: &Case, report: &Report, beyond: &[&Compared]) {
    if beyond.is_empty() {
        return;
    }
    let mut ending = format!("; {} beyond the budget's limit", beyond.len());
    if let Some(ranges) = box_around(case, beyond).filter(|ranges| !ranges.is_empty()) {
        let axis = |range: &Range<usize>| match range.len() {
            1 => range.start.to_string(),
            _ => format!("{range:?}"),
        };
        ending += &format!(
            ", all within [{}]",
            Vec::from_iter(ranges.iter().map(axis)).join(", ")
        );
    }
    let text = report.to_string();
    assert!(
        text.lines().next().unwrap().ends_with(&ending),
        "{ending}\n{text}\n{case:?}"
    );

    let mut rows = text.lines().skip_while(|row| !row.starts_with("  beyond"));
    for failure in beyond.iter().take(4) {
        let place = case.shape().map_or(vec![failure.index], |shape| {
            coordinates(shape, failure.index)
        });
        let is_listed = rows
            .next()
            .is_some_and(|row| row.contains(&format!(" {place:?} ")));
        assert!(is_listed, "{place:?}\n{text}\n{case:?}");
    }
}

fn assert_steps(case: &Case, outcome: &Outcome, compared: &[Compared]) {
    let (mut distances, mut finite) = (vec![0; case.len()], Vec::new());
    for Compared { index, .. } in compared {
        let settled = Settled::of(case.types, &case.rule.for_steps(), case.pair(*index));
        distances[*index] = match settled.finite() {
            Some((e, a)) => steps(case.types.actual, e, a).unwrap_or(u64::MAX),
            None if settled.verdict == Some(true) => 0,
            None => u64::MAX,
        };
        finite.extend(settled.finite().map(|_| (distances[*index], *index as u64)));
    }
    assert_eq!(outcome.steps, distances, "{case:?}");

    // Of equal maxima the last one is returned, which in reverse is the first.
    let peak = finite.iter().rev().max_by_key(|(steps, _)| steps).copied();
    let found = outcome.report.max_ulps();
    found.inspect(|peak| assert_pair_at_peak(case, peak, compared));
    assert_eq!(
        found.map(|peak| (peak.value(), peak.index())),
        peak,
        "{case:?}"
    );

    let ranges = (0..64)
        .map(|power| 1u64 << power)
        .map(|least| least..=least + (least - 1));
    let buckets = [0..=0].into_iter().chain(ranges);
    let used = buckets.take_while(|range| peak.is_some_and(|(most, _)| *range.start() <= most));
    let counted = used.map(|range| {
        let count = finite
            .iter()
            .filter(|(steps, _)| range.contains(steps))
            .count();
        (range, count as u64)
    });
    let histogram = &outcome.histogram;
    assert_eq!(
        Vec::from_iter(histogram.buckets()),
        Vec::from_iter(counted),
        "{case:?}"
    );
    assert_eq!(
        histogram.non_finite(),
        (compared.len() - finite.len()) as u64,
        "{case:?}"
    );
}
