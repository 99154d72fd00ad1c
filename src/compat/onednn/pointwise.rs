//! Point-to-point mode: the failures, the maxima, and the zero-trust check.

use super::log::{self, Log, general};
use super::maxima::Maxima;
use super::point::rounded;
use super::rules::Rules;
use super::screens::Quick;
use super::{Compare, DEFAULT_ZERO_TRUST, DataType, Outcome, Point, State};
use crate::compat::preset::{Blanked, Block, Buffer, Checked, Preset, Values};
use crate::compat::sieve::left_beside;
use crate::outcome::{Error, Fault};
use crate::simd::{PairSet, dispatch};

/// The failures that the log shows at any verbosity.
const FAILURES_PRINTED: u64 = 10;

pub(super) fn compare(
    settings: &Compare,
    data_type: DataType,
    arrays: &Checked,
    log: &mut Log,
    outcome: &mut Outcome,
) -> Result<(), Error> {
    let (len, rules) = (arrays.len(), Rules::new(settings, data_type));
    let mut tensor = Tensor {
        rules: &rules,
        log,
        buffer: Buffer::new(),
        blanks: Blanked::new(),
        judged_errors: 0,
        screened_errors: 0,
        zeros: 0,
        screened_to: 0,
        of_errors: Maxima::default(),
        of_all: Maxima::default(),
    };
    arrays.walk(&mut tensor)?;
    let errors = tensor.judged_errors + tensor.screened_errors;
    let Tensor {
        zeros,
        of_errors,
        of_all,
        ..
    } = tensor;

    let percent = 100.0 * zeros as f32 / len as f32;
    let limit = match settings.zero_trust {
        // Half of the other values are taken to be negative.
        DEFAULT_ZERO_TRUST if rules.conditions.zeroes_negatives => {
            (100.0 + DEFAULT_ZERO_TRUST) / 2.0
        }
        limit => limit,
    };
    let mistrusted = len >= 10 && percent > limit;
    outcome.total = outcome.total.saturating_add(len as u64);
    if errors > 0 {
        (outcome.state, outcome.errors) = (State::Failed, errors);
    } else if mistrusted && outcome.state != State::Failed {
        outcome.state = State::Mistrusted;
    }

    let kind = log.kind;
    log.line(
        if errors > 0 { log::ALWAYS } else { log::DETAILS },
        format_args!(
            "[COMPARE_STATS]{kind}: trh={} err_max_diff:{:8} err_max_rdiff:{:8} all_max_diff:{:8} all_max_rdiff:{:8}",
            general(settings.threshold),
            general(of_errors.diff),
            general(of_errors.rel_diff),
            general(of_all.diff),
            general(of_all.rel_diff),
        ),
    )?;
    log.line(
        if mistrusted {
            log::MISTRUST
        } else {
            log::DETAILS
        },
        format_args!(
            "[COMPARE_TRUST]{kind}: z:{percent:2.0}% (>{limit:2.0}%) (z: {zeros}, total: {len})"
        ),
    )
}

struct Tensor<'a, 'log> {
    rules: &'a Rules<'a>,
    log: &'a mut Log<'log>,
    buffer: Buffer<[u8; 4]>,
    blanks: Blanked<f32>,
    judged_errors: u64,
    screened_errors: u64,
    zeros: u64,
    /// The end of the last block that was screened. Its zeros are all counted, even those left to judge.
    screened_to: usize,
    /// Only the log shows these two.
    of_errors: Maxima,
    of_all: Maxima,
}

impl Preset<f32> for Tensor<'_, '_> {
    fn screen(&mut self, block: &Block<f32>) -> Result<PairSet, Fault> {
        if self.log.prints(log::EVERY_POINT) {
            return Ok(*block.selected);
        }
        let (rules, cpu, quick) = (self.rules, block.cpu, Quick::new(self.rules));
        let lanes = rounded(rules.data_type, block, &mut self.buffer);
        let (open, zeros) = dispatch!(cpu, |isa| quick.run(isa, lanes));
        (self.zeros, self.screened_to) = (self.zeros + zeros, block.range.end);
        if self.log.prints(log::ALWAYS) {
            self.of_all = self.of_all.after(cpu, lanes).0;
        }
        if open.is_empty() {
            return Ok(open);
        }
        let failed = left_beside(open, rules, cpu, lanes, block.lanes.expected);
        if rules.settings.predicate.is_some() || self.log.prints(log::EVERY_FAILURE) {
            return Ok(failed);
        }
        // The scalar rule gets the first few, which it prints, or for which it may give an error.
        let mut rest = failed;
        for _ in self.judged_errors..FAILURES_PRINTED {
            rest.pop_first();
        }
        self.screened_errors += rest.len();
        if self.log.prints(log::ALWAYS) && !rest.is_empty() {
            let rest = self.blanks.copy(&rest, cpu, lanes).0;
            self.of_errors = self.of_errors.after(cpu, rest).0;
        }
        Ok(failed - rest)
    }

    fn judge(&mut self, pair: &Values) -> Result<(), Error> {
        let point = Point::new(self.rules.settings, self.rules.data_type, pair);
        self.zeros += u64::from(point.actual == 0.0 && point.index >= self.screened_to);
        self.of_all.raise(&point);
        if self.rules.passes(&point)? {
            return self.log.point(log::EVERY_POINT, &point);
        }
        self.judged_errors += 1;
        self.of_errors.raise(&point);
        let level = if self.judged_errors <= FAILURES_PRINTED {
            log::ALWAYS
        } else {
            log::EVERY_FAILURE
        };
        self.log.point(level, &point)
    }
}
