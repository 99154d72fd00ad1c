//! Point-to-point mode: the failures, the maxima, and the zero-trust check.

use super::log::{self, Log, general};
use super::maxima::Maxima;
use super::point::rounded;
use super::rules::PairRules;
use super::screen::Quick;
use super::{Compare, DEFAULT_ZERO_TRUST, DataType, Outcome, Point, State};
use crate::compat::preset::{Block, Buffer, Job, Preset, ScalarPair, walk};
use crate::outcome::{Error, Fault};
use crate::simd::{PairSet, dispatch};

/// The failures that the log shows at any verbosity.
const FAILURES_PRINTED: u64 = 10;

pub(super) fn compare(
    settings: &Compare,
    data_type: DataType,
    arrays: &Job,
    log: &mut Log,
    outcome: &mut Outcome,
) -> Result<(), Error> {
    let (len, rules) = (arrays.len(), PairRules::new(settings, data_type));
    let mut tensor = PointMode {
        rules: &rules,
        log,
        buffer: Buffer::new(),
        errors: 0,
        zeros: 0,
        of_errors: Maxima::default(),
        of_all: Maxima::default(),
    };
    walk(arrays, &mut tensor)?;
    let (errors, zeros) = (tensor.errors, tensor.zeros);
    let (of_errors, of_all) = (tensor.of_errors, tensor.of_all);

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
        log::level_if(errors > 0, log::ALWAYS),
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
        log::level_if(mistrusted, log::MISTRUST),
        format_args!(
            "[COMPARE_TRUST]{kind}: z:{percent:2.0}% (>{limit:2.0}%) (z: {zeros}, total: {len})"
        ),
    )
}

struct PointMode<'a, 'log> {
    rules: &'a PairRules<'a>,
    log: &'a mut Log<'log>,
    buffer: Buffer<[u8; 4]>,
    errors: u64,
    zeros: u64,
    /// Only the log shows these two.
    of_errors: Maxima,
    of_all: Maxima,
}

impl Preset<f32> for PointMode<'_, '_> {
    fn screen(&mut self, block: &Block<f32>) -> Result<PairSet, Fault> {
        if self.log.prints(log::EVERY_POINT) {
            return Ok(block.pairs());
        }
        let (cpu, quick) = (block.cpu, Quick::new(self.rules));
        let lanes = rounded(self.rules.data_type, block, &mut self.buffer);
        let (open, zeros) = dispatch!(cpu, |isa| quick.run(isa, lanes));
        self.zeros += zeros;
        if self.log.prints(log::ALWAYS) {
            self.of_all = self.of_all.after(cpu, lanes).0;
        }
        Ok(open)
    }

    fn judge(&mut self, pair: &ScalarPair) -> Result<(), Error> {
        let point = Point::new(self.rules.settings, self.rules.data_type, pair);
        self.zeros += u64::from(point.actual == 0.0);
        self.of_all.raise(&point);
        if self.rules.passes(&point)? {
            return self.log.point(log::EVERY_POINT, &point);
        }
        self.errors += 1;
        self.of_errors.raise(&point);
        match self.errors <= FAILURES_PRINTED {
            true => self.log.point(log::ALWAYS, &point),
            false => self.log.point(log::EVERY_FAILURE, &point),
        }
    }
}
