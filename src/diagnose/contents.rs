//! Findings on what the failures hold.

use super::finding::{Cause, Finding};
use super::pairs::Pass;
use super::point::Pair;
use super::survey::Survey;
use crate::outcome::Report;

pub(super) fn non_finite(survey: &Survey, report: &Report) -> Option<Finding> {
    let cause = Cause::NonFinite {
        finite_failures: report.failures().saturating_sub(survey.non_finite),
        finite_max_abs: report.max_abs().map(|peak| peak.value()),
    };
    let count = survey.non_finite;
    survey.is_mostly(count).then(|| cause.explaining(count))
}

pub(super) fn constant(survey: &Survey) -> Option<Finding> {
    let (pairs, sample) = (survey.pairs, &survey.gross.sample);
    // Boyer and Moore's vote, which finds a majority if there is one.
    let (mut bits, mut lead) = (0, 0);
    for [code, _] in sample.pairs(pairs).map(|pair| pairs.codes(pair.index)) {
        bits = if lead == 0 { code } else { bits };
        lead += if code == bits { 1 } else { -1 };
    }
    let codes = [bits, if pairs.is_complex() { bits } else { 0 }];
    let holds_it = |pair: &Pair| pairs.codes(pair.index) == codes;
    if !survey.is_clear() || sample.share(pairs, &holds_it) <= 0.5 {
        return None;
    }
    let mut count = 0;
    pairs.each(Pass::Failures, |pair| {
        count += u64::from(survey.grade(pair).is_gross && holds_it(pair));
    });
    let value = pairs.actual.format.widen_to_f64(bits);
    // Where the data has few values, as after a ReLU, half of any wrong ones may be the same.
    (3 * count >= 2 * sample.count).then(|| Cause::Constant { bits, value }.explaining(count))
}
