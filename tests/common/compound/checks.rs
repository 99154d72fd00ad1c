//! What must hold for every scaled or complex case.

use super::super::case::is_excusable;
use super::super::dice::Dice;
use super::super::kernel_backends;
use super::super::oracle::compound::{Gap, Truth};
use super::super::oracle::{Number, Sums, is_near};
use super::super::travel::assert_travels;
use super::Case;
use ulpcmp::{
    Accumulator, Backend, Error, Mismatch, NormAccumulator, Peak, Report, VerdictAccumulator,
};

/// Every final call gives the reference's result on every back end, bit for bit.
pub fn assert_same_outcome(case: &Case) {
    let wanted = case.outcome(Backend::Reference);
    assert_eq!(wanted.check, wanted.report.check(), "{case:?}");
    assert_travels(&wanted);
    for &backend in kernel_backends() {
        case.outcome(backend)
            .assert_is(&wanted, format_args!("{backend}: {case:?}"));
    }
}

/// Holds every result of the reference back end to exact arithmetic.
pub fn assert_exact(case: &Case) {
    let outcome = case.outcome(Backend::Reference);
    let (report, selected) = (
        &outcome.report,
        (0..case.len()).filter(|&index| case.selects(index)),
    );
    let truths = Vec::from_iter(selected.map(|index| (index, case.truth(&case.rule, index))));
    let failed = Vec::from_iter(
        outcome
            .failures
            .iter()
            .map(|failure| failure.index() as usize),
    );
    assert!(failed.iter().all(|&index| case.selects(index)));
    for (index, truth) in &truths {
        let [e, a] = &case.pair(*index);
        let bound = case.bounds.as_ref().map_or(0.0, |bounds| bounds[*index]);
        let is_excused = case.excuses && is_excusable(e.code, a.code);
        let fails = truth
            .passes(&case.rule, bound)
            .map(|passes| !passes && !is_excused);
        assert!(
            fails.is_none_or(|fails| fails == failed.contains(index)),
            "[{index}] {e:?}, {a:?}: {case:?}"
        );
        let truth = case.truth(&case.rule.for_steps(), *index);
        let steps = truth
            .gap
            .as_ref()
            .map_or(if truth.is_matched { 0 } else { u64::MAX }, Gap::steps);
        assert_eq!(
            outcome.steps[*index], steps,
            "[{index}] {e:?}, {a:?}: {case:?}"
        );
    }
    assert_eq!(report.failures(), failed.len() as u64, "{case:?}");
    assert!(
        report
            .first_failures()
            .eq(outcome.failures.iter().copied().take(4)),
        "{case:?}"
    );
    outcome
        .failures
        .iter()
        .for_each(|failure| assert_values(case, failure));
    assert_counts(case, report, &truths);
    assert_peaks(case, report, &truths, &failed);
    assert_budget(case, &outcome.check, &failed);
    let for_norms = truths
        .iter()
        .map(|(index, _)| case.truth(&case.rule.for_norms(), *index));
    Sums::of_compound(Vec::from_iter(for_norms).iter()).assert_norms(&outcome.norms, case);
    assert_eq!(
        outcome.gate,
        outcome.norms.and_then(|norms| norms.gate(Case::GATE)),
        "{case:?}"
    );
}

fn assert_values(case: &Case, pair: &Mismatch) {
    let found = [
        (
            pair.expected(),
            pair.expected_bits(),
            pair.expected_imaginary(),
            pair.expected_scale(),
        ),
        (
            pair.actual(),
            pair.actual_bits(),
            pair.actual_imaginary(),
            pair.actual_scale(),
        ),
    ];
    let is = |found: f64, wanted: f64| found == wanted || (found.is_nan() && wanted.is_nan());
    for ((real, bits, imaginary, scale), value) in
        found.into_iter().zip(case.pair(pair.index() as usize))
    {
        let wanted = match value.number_of(value.code) {
            Number::Finite(exact) => exact.to_f64(),
            Number::Infinite { negative } => f64::INFINITY * if negative { -1.0 } else { 1.0 },
            Number::Nan => f64::NAN,
        };
        assert!(
            is(real, wanted) && bits == value.code,
            "{pair:?} for {value:?}"
        );
        assert_eq!(
            (imaginary.is_some(), scale.is_some()),
            (value.imaginary.is_some(), !value.scales.is_empty())
        );
        assert!(
            imaginary.is_none_or(|found| is(found, value.format.value(value.imaginary.unwrap())))
        );
        if let Some((scale, zero_point)) = scale {
            assert_eq!(i128::from(zero_point), value.zero_point);
            assert!(
                value
                    .exact_scale()
                    .map_or(!scale.is_finite(), |exact| exact.to_f64() == scale)
            );
        }
    }
}

fn assert_counts(case: &Case, report: &Report, truths: &[(usize, Truth)]) {
    let count = |side: usize, is: fn(&Number) -> bool| {
        truths
            .iter()
            .filter(|(_, truth)| is(&truth.values[side]))
            .count() as u64
    };
    let (is_nan, is_infinite) = (
        |value: &_| *value == Number::Nan,
        |value: &_| matches!(value, Number::Infinite { .. }),
    );
    assert_eq!(
        [
            report.compared(),
            report.expected_nans(),
            report.actual_nans(),
            report.expected_infinities(),
            report.actual_infinities(),
            report.actual_zeros()
        ],
        [
            truths.len() as u64,
            count(0, is_nan),
            count(1, is_nan),
            count(0, is_infinite),
            count(1, is_infinite),
            count(
                1,
                |value| matches!(value, Number::Finite(value) if value.is_zero())
            ),
        ],
        "{case:?}"
    );
}

fn assert_peaks(case: &Case, report: &Report, truths: &[(usize, Truth)], failed: &[usize]) {
    let gaps = || {
        truths
            .iter()
            .filter_map(|(index, truth)| Some((*index, truth.gap.as_ref()?)))
    };
    let assert_peak = |name: &str,
                       found: Option<(f64, Mismatch)>,
                       figure: &dyn Fn(usize, &Gap) -> Option<f64>| {
        let largest = gaps()
            .filter_map(|(index, gap)| figure(index, gap))
            .reduce(f64::max);
        assert_eq!(found.is_some(), largest.is_some(), "{name}: {case:?}");
        if let Some(((value, pair), largest)) = found.zip(largest) {
            let (index, gap) = gaps()
                .find(|(index, _)| *index as u64 == pair.index())
                .unwrap();
            let own = figure(index, gap).unwrap();
            assert!(
                is_near(value, largest, 1e-6) && is_near(own, largest, 1e-6),
                "{name} {value:e} at {index} for {largest:e}: {case:?}"
            );
            assert_values(case, &pair);
        }
    };
    let open = |peak: Option<Peak<f64>>| peak.map(|peak| (peak.value(), peak.pair()));
    assert_peak("abs", open(report.max_abs()), &|_, gap| {
        Some(gap.distance.to_f64())
    });
    assert_peak("rel", open(report.max_rel()), &|_, gap| {
        (!gap.size_e.is_zero()).then(|| gap.distance.over(&gap.size_e))
    });
    assert_peak("ulp_error", open(report.max_ulp_error()), &|_, gap| {
        case.rule.ulp_error.map(|_| gap.ulp_error())
    });
    let most_steps = gaps()
        .map(|(index, gap)| (gap.steps(), index as u64))
        .rev()
        .max_by_key(|(steps, _)| *steps);
    assert_eq!(
        report.max_ulps().map(|peak| (peak.value(), peak.index())),
        most_steps,
        "{case:?}"
    );

    let worst = report.worst_failure();
    match truths
        .iter()
        .find(|(index, truth)| truth.gap.is_none() && failed.contains(index))
    {
        Some((index, _)) => assert_eq!(
            worst.map(|pair| pair.index()),
            Some(*index as u64),
            "{case:?}"
        ),
        None => assert_peak(
            "worst",
            worst.map(|pair| (pair.abs_error(), pair)),
            &|index, gap| failed.contains(&index).then(|| gap.distance.to_f64()),
        ),
    }
}

fn is_masked_out(case: &Case) -> bool {
    case.len() > 0 && !(0..case.len()).any(|index| case.selects(index))
}

fn assert_budget(case: &Case, verdict: &Result<(), Error>, failed: &[usize]) {
    if is_masked_out(case) {
        return assert!(
            matches!(verdict, Err(Error::TooFewCompared { .. })),
            "{case:?}"
        );
    }
    let Some((count, limit)) = &case.budget else {
        return assert_eq!(verdict.is_ok(), failed.is_empty(), "{case:?}");
    };
    for &index in failed {
        let is_finite = case.truth(&case.rule, index).gap.is_some();
        match case.truth(limit, index).passes(limit, 0.0) {
            Some(true) if is_finite => {}
            None if is_finite => return,
            _ => {
                let is_named = matches!(verdict, Err(Error::BeyondLimit { first, .. }) if first.index() == index as u64);
                return assert!(is_named, "[{index}] {verdict:?}: {case:?}");
            }
        }
    }
    assert_eq!(verdict.is_ok(), failed.len() as u64 <= *count, "{case:?}");
}

/// Chunks with a scale for each element give what the whole array does with its blocks, and so do merged parts.
pub fn assert_stream_is_one_pass(dice: &mut Dice, case: &Case) {
    if case.len() == 0 {
        return;
    }
    let (backend, tolerance) = (dice.pick(kernel_backends()), case.rule.tolerance());
    let (type_e, type_a) = (case.expected.value_type(), case.actual.value_type());
    let new = || {
        let stream = Accumulator::of_types(type_e, type_a, tolerance).backend(backend);
        case.budget().into_iter().fold(stream, Accumulator::budget)
    };
    let (mut reports, mut merged) = (new(), new());
    let mut verdicts = VerdictAccumulator::of_types(type_e, type_a, tolerance).backend(backend);
    let mut norms = NormAccumulator::of_types(type_e, type_a)
        .tolerance(tolerance)
        .backend(backend);
    let mut start = 0;
    while start < case.len() {
        let part = case.part(start..start + dice.below(case.len() - start + 1));
        part.with_chunk(|chunk| {
            let mut alone = new();
            reports
                .update_chunk(chunk)
                .and(verdicts.update_chunk(chunk))
                .and(norms.update_chunk(chunk))?;
            alone.update_chunk(chunk).and(merged.merge(&alone))
        })
        .unwrap();
        start += part.len();
    }
    let (whole, stream) = (case.outcome(backend), reports.report().unwrap());
    assert_eq!(merged.report().unwrap(), stream, "{case:?}");
    assert_eq!(norms.norms(), whole.norms, "{case:?}");
    assert_eq!(figures(&stream), figures(&whole.report), "{case:?}");
    let failure = verdicts.check().err();
    assert_eq!(
        matches!(failure, Some(Error::TooFewCompared { .. })),
        is_masked_out(case)
    );
    let first = failure.and_then(|error| error.mismatch()).map(place);
    assert_eq!(first, whole.report.first_failure().map(place), "{case:?}");
}

/// All of a pair but its coordinates, which a stream does not have.
fn place(pair: Mismatch) -> (u64, String) {
    (
        pair.index(),
        pair.to_string().split_once(": ").unwrap().1.to_owned(),
    )
}

fn figures(report: &Report) -> impl PartialEq + std::fmt::Debug + use<> {
    let peaks = [report.max_abs(), report.max_rel(), report.max_ulp_error()];
    (
        (
            report.passed(),
            report.compared(),
            report.failures(),
            report.excused(),
            report.actual_zeros(),
        ),
        Vec::from_iter(
            report
                .first_failures()
                .chain(report.worst_failure())
                .map(place),
        ),
        peaks.map(|peak| peak.map(|peak| (peak.value(), place(peak.pair())))),
        report
            .max_ulps()
            .map(|peak| (peak.value(), place(peak.pair()))),
    )
}
