//! A cold second look at a comparison, which names the kind of bug that its failures look like.
//!
//! A [`Survey`] sorts the failures by how far they stand above the rounding noise, and keeps a sample.
//! Each idea is tried on that sample, and only a promising one is then checked on the whole array. So
//! the arrays are read a bounded number of times, and every count in a finding is a real count.
//!
//! Nothing here decides whether a pair fails: that is the engine's scan. The arithmetic is plain f64
//! in a fixed order, so that no back end or block size changes a result.

mod contents;
mod few;
mod finding;
mod idea;
mod map;
mod pairs;
mod places;
mod reading;
mod rounding;
mod run;
mod sample;
mod side;
mod sizes;
mod survey;
mod text;
mod threshold;
mod trial;
mod undo;

pub use finding::{Cause, Diagnosis, Finding, IndexBox};
pub(crate) use map::error_map;
pub use map::{ErrorMap, MapCell};

use crate::engine::{Lookup, Settings};
use crate::outcome::{Error, Report};
use crate::rule::Flag;
use crate::simd::with_default_floats;
use crate::walk::{Data, ReportFn, ScanFn};
use finding::Findings;
use pairs::PairReader;
use run::Point;
use sizes::Sizes;
use survey::Survey;

pub(crate) fn diagnose(
    settings: &Settings,
    data: &Data,
    scan: Lookup<ScanFn>,
    report: Lookup<ReportFn>,
) -> Result<Diagnosis, Error> {
    let report_under = |tolerance| {
        let mut settings = *settings;
        (settings.tolerance, settings.default_check) = (tolerance, None);
        settings.request(data).report(report)
    };
    let report = report_under(settings.tolerance)?;
    let pairs = &PairReader::new(settings, data, scan)?;
    with_default_floats(|| {
        let mut findings = Findings::new();
        let sizes = Sizes::of(pairs)?;
        if report.failures() > 0 {
            // A modifier that is invalid for these operands explains nothing.
            // Nor does `ulps`, which is a bound, and would pass other failures too.
            let hint = report.hint().filter(|&(flag, _)| flag != Flag::Ulps);
            let policy = hint.and_then(|(modifier, hint)| {
                let amended = report_under(settings.tolerance.toggled(modifier)).ok()?;
                let mended = report.failures().saturating_sub(amended.failures());
                Some(Cause::Policy { hint }.explaining(mended))
            });
            explain(pairs, &sizes, &report, policy, &mut findings)?;
        }
        findings.extend(sizes.dominated);
        Ok(Diagnosis {
            failures: report.failures(),
            counts_differences: false,
            findings,
        })
    })
}

/// Adds at least one finding.
#[inline(never)]
fn explain(
    pairs: &PairReader,
    sizes: &Sizes,
    report: &Report,
    policy: Option<Finding>,
    findings: &mut Findings,
) -> Result<(), Error> {
    let survey = &mut Survey::of(pairs, sizes, report.compared())?;
    // A tiny value that rounds to zero was not flushed.
    let is_rounding = |point: Point| point.error() > 0.0 && point.error() <= point.step / 2.0;
    if let Some(policy) = policy
        && survey.is_mostly(policy.explains)
        && !survey.failed.sample.mostly(pairs, is_rounding)?
    {
        findings.push(policy);
    }
    let [narrowed, tf32_too, truncated] = rounding::find(pairs, survey)?;
    // Truncation is a small bias too, and has a finding of its own.
    find_patterns(pairs, sizes, survey, report, truncated.is_none(), findings)?;
    if findings.is_empty() && survey.keep_only_glaring() {
        find_patterns(pairs, sizes, survey, report, false, findings)?;
    }
    // A scale that is far too large rounds every value to zero. That is within a step, but no noise.
    let is_wiped_out = pairs.actual.format.is_scaled && sizes.actual == [0.0; 2];
    if findings.is_empty() && (survey.has_large_errors() || is_wiped_out) {
        findings.push(Cause::Unexplained.explaining(0));
    }
    findings.extend([narrowed, tf32_too, truncated].into_iter().flatten());
    if findings.is_empty() {
        findings.push(Cause::Noise.explaining(report.failures()));
    }
    Ok(())
}

/// Findings that say how to mend the values come before those that only say where they are wrong,
/// and these before what they hold.
fn find_patterns(
    pairs: &PairReader,
    sizes: &Sizes,
    survey: &Survey,
    report: &Report,
    may_be_faint: bool,
    findings: &mut Findings,
) -> Result<(), Error> {
    // An idea must mend over half of the gross errors. Faint ones are more easily mended by chance, so
    // there it must mend over seven in eight.
    if survey.is_clear() {
        trial::find(pairs, sizes, &survey.gross, 2, findings)?;
    }
    if findings.is_empty() && may_be_faint && survey.are_faint_enough(pairs)? {
        trial::find(pairs, sizes, &survey.faint, 8, findings)?;
    }
    places::find(pairs, sizes, survey, findings)?;
    findings.extend(contents::non_finite(survey, report));
    findings.extend(contents::constant(pairs, survey)?);
    Ok(())
}
