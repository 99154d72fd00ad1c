//! Findings on what the failures hold.

use super::finding::{Cause, Finding};
use super::pairs::PairReader;
use super::survey::Survey;
use crate::outcome::{Fault, Report};

pub(super) fn non_finite(survey: &Survey, report: &Report) -> Option<Finding> {
    let cause = Cause::NonFinite {
        finite_failures: report.failures().saturating_sub(survey.non_finite),
        finite_max_abs: report.max_abs().map(|peak| peak.value()),
    };
    let count = survey.non_finite;
    survey.is_mostly(count).then(|| cause.explaining(count))
}

pub(super) fn constant(pairs: &PairReader, survey: &Survey) -> Result<Option<Finding>, Fault> {
    let (sample, actual) = (&survey.gross.sample, &pairs.actual);
    // Boyer and Moore's vote, which finds a majority if there is one.
    let (mut bits, mut lead) = (0, 0);
    for place in sample.indices().flat_map(|index| actual.places(index)) {
        let code = actual.code(place)?;
        bits = if lead == 0 { code } else { bits };
        lead += if code == bits { 1 } else { -1 };
    }
    let is_it = |place| actual.code(place) == Ok(bits);
    let holds_it = |index| actual.places(index).all(is_it);
    let holders = sample.indices().filter(|&index| holds_it(index)).count();
    if !survey.is_clear() || 2 * holders <= sample.len() {
        return Ok(None);
    }
    let count = survey.count_gross(pairs, holds_it)?;
    let value = actual.format.widen_to_f64(bits);
    // Where the data has few values, as after a ReLU, half of any wrong ones may be the same.
    Ok((3 * count >= 2 * survey.gross.count())
        .then(|| Cause::Constant { bits, value }.explaining(count)))
}
