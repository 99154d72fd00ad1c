//! A cold second look at a comparison, which names the kind of bug that its failures look like.
//!
//! A [`Survey`] sorts the failures by how far they stand above the rounding noise, and keeps samples.
//! There are two tests, which all the ideas share: a *mend* is undone in a [`Trial`], and a *place* is held
//! against the rest of the array. Only an idea that does well on a sample gets a pass over the whole. So
//! the arrays are read a bounded number of times, and every count in a finding is a real count.
//!
//! Nothing here decides whether a pair fails: that is the engine's scan. The arithmetic is plain f64
//! in a fixed order, so that no back end or block size changes a result.

mod contents;
mod finding;
mod fits;
mod functions;
#[cfg(feature = "std")]
mod further;
mod list;
mod map;
mod moves;
mod pairs;
mod places;
mod point;
mod reading;
mod rounding;
mod ruler;
mod sample;
mod side;
mod sizes;
mod survey;
mod text;
mod trial;

pub use finding::{Cause, Diagnosis, Finding, IndexBox};
pub use list::List;
pub(crate) use map::error_map;
pub use map::{ErrorMap, MapCell};

use crate::engine::{Lookup, Settings};
use crate::outcome::{Error, Report};
use crate::rule::Flag;
use crate::simd::with_default_floats;
use crate::walk::{Data, ReportFn, ScanFn};
use finding::Findings;
use fits::Form;
use pairs::PairReader;
use point::Point;
use ruler::Ruler;
use sizes::Sizes;
use survey::Survey;
use trial::Trial;

pub(crate) fn diagnose(
    settings: &Settings,
    data: &Data,
    scan: Lookup<ScanFn>,
    report: Lookup<ReportFn>,
    counts_differences: bool,
) -> Result<Diagnosis, Error> {
    let report_under = |tolerance| {
        let mut settings = *settings;
        (settings.tolerance, settings.default_check) = (tolerance, None);
        settings.request(data).report(report)
    };
    let report = report_under(settings.tolerance)?;
    let pairs = &PairReader::new(settings, data, scan)?;
    let mut diagnosis = Diagnosis::new(report.failures());
    diagnosis.counts_differences = counts_differences;
    with_default_floats(|| {
        let sizes = Sizes::of(pairs);
        if report.failures() > 0 {
            // A modifier that is invalid for these operands explains nothing.
            // Nor does `ulps`, which is a bound, and would pass other failures too.
            let hint = report.hint().filter(|&(flag, _)| flag != Flag::Ulps);
            let policy = hint.and_then(|(modifier, hint)| {
                let amended = report_under(settings.tolerance.toggled(modifier)).ok()?;
                let mended = report.failures().saturating_sub(amended.failures());
                Some(Cause::Policy { hint }.explaining(mended))
            });
            explain(pairs, &sizes, &report, policy, &mut diagnosis);
        }
        diagnosis.findings.add(sizes.dominated);
    });
    pairs.finish()?;
    Ok(diagnosis)
}

/// Adds at least one finding.
#[inline(never)]
fn explain(
    pairs: &PairReader,
    sizes: &Sizes,
    report: &Report,
    policy: Option<Finding>,
    diagnosis: &mut Diagnosis,
) {
    let survey = &mut Survey::of(pairs, sizes, Ruler::new(pairs, sizes), report.compared());
    diagnosis.rel_l2 = survey.rel_l2();
    let own_bound = |index: u64| Some((index, pairs.job.own_bound(index as usize)?));
    (diagnosis.bounds).add(report.shown_indices().filter_map(own_bound));
    let findings = &mut diagnosis.findings;
    // A tiny value that rounds to zero was not flushed.
    let is_rounding = |point: Point| point.error() > 0.0 && point.error() <= point.step() / 2.0;
    findings.add(policy.filter(|policy| {
        survey.is_mostly(policy.explains) && !survey.failed.mostly(pairs, is_rounding)
    }));
    let roundings = rounding::find(survey);
    #[cfg(feature = "std")]
    let roundings = further::decimals(survey).map_or(roundings, |it| [Some(it), None, None]);
    // Rounding is a function of `e` too, and truncation a small bias. They have findings of their own.
    let explains_all = |it: &Finding| {
        matches!(it.cause, Cause::Decimals { .. }) && it.explains == report.failures()
    };
    let is_rounded =
        (roundings.iter().flatten()).any(|it| explains_all(it) || !survey.has_large_errors());
    if !is_rounded {
        find_patterns(survey, report, findings);
    }
    if findings.is_empty() && !is_rounded {
        let size = survey.by_size();
        #[cfg(feature = "std")]
        let size = match size.cause {
            Cause::Noise if diagnosis.counts_differences => {
                further::small_factor(survey).unwrap_or(size)
            }
            _ => size,
        };
        findings.add([size]);
    }
    findings.add(roundings.into_iter().flatten());
}

/// Findings that say how to mend the values come before those that only say where they are wrong,
/// and these before what they hold.
fn find_patterns(survey: &mut Survey, report: &Report, findings: &mut Findings) {
    let mut constant = contents::constant(survey);
    let [mut mend, twin] = find_mends(survey, constant.is_some());
    #[cfg(feature = "std")]
    if mend.or(constant).is_none() {
        mend = further::law(survey);
    }
    let trend = mend.take_if(|it| matches!(it.cause, Cause::Trend { .. }));
    let mut places = places::find(survey, mend.is_some());
    let is_found = mend.or(places[0]).or(constant).is_some() || survey.is_mostly(survey.non_finite);
    if !is_found && survey.keep_only_glaring() {
        (places, constant) = (places::find(survey, false), contents::constant(survey));
    }
    // Where only a few slices are wrong, which ones they are says more than that each has a factor.
    let is_local =
        |it: &mut Finding| places[0].is_some() && matches!(it.cause, Cause::EachSlice { .. });
    let local = mend.take_if(is_local);
    let contents = [local, trend, contents::non_finite(survey, report), constant];
    findings.add(
        [mend, twin]
            .iter()
            .chain(&places)
            .chain(&contents)
            .flatten()
            .copied(),
    );
}

/// Offers each idea, from the simplest on. Where the failures hold a constant, that is the simplest of the further ones.
#[inline(never)]
fn find_mends(survey: &Survey, is_constant: bool) -> [Option<Finding>; 2] {
    let (pairs, [low, high]) = (survey.pairs, survey.sizes.actual);
    // An integer that is off by one is not wrong by itself, but nearly all of them are.
    let is_all_off =
        pairs.actual.format.is_integer() && survey.loss.count > survey.compared as f64 / 20.0;
    let sample = match survey.wrong.count {
        ..3 if is_all_off => &survey.failed,
        _ => &survey.wrong,
    };
    // Any constant is the data clamped to a point, or data with little spread plus an offset.
    let is_flat = low >= high && survey.sizes.expected[0] < survey.sizes.expected[1];
    // Equal values round alike, so it takes several to show a law in small errors.
    if is_flat || !(survey.is_clear() || sample.variety(pairs) >= 8) {
        return [None; 2];
    }
    let trial = &mut Trial::new(survey, sample);
    functions::clamped(trial);
    functions::misread(trial);
    fits::whole(trial, Form::Scale);
    fits::whole(trial, Form::Offset);
    let simple = trial.best;
    moves::axes_swapped(trial);
    moves::shifts(trial);
    if !is_constant {
        fits::whole(trial, Form::Affine);
        #[cfg(feature = "std")]
        further::mends(trial);
    }
    let twin = trial.best.and_then(|best| match best.cause {
        // On evenly rising values, an offset is a shift too.
        Cause::Offset { .. } => {
            let trial = &mut Trial::new(survey, sample);
            moves::shifts(trial);
            trial.best
        }
        Cause::Shift { axis, by } if *pairs.extents().get(axis)? == 2 * by.unsigned_abs() => {
            let cause = Cause::Shift { axis, by: -by };
            Some(Finding { cause, ..best })
        }
        // One factor is easier to trace than many, if it does nearly as well.
        Cause::Affine { .. } | Cause::EachSlice { .. } => simple.filter(|&simple| simple != best),
        _ => None,
    });
    [trial.best, twin]
}
