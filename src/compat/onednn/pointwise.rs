//! Point-to-point mode: the 14 rules, the maxima, and the zero-trust check.

use super::attributes::Conditions;
use super::data_type::float;
use super::log::{self, Log, general};
use super::maxima::{Maxima, is_within};
use super::point::rounded;
use super::{Compare, DEFAULT_ZERO_TRUST, DataType, Engine, MathMode, Outcome, Point, State};
use crate::compat::preset::{Block, Buffer, Checked};
use crate::compat::preset::{Preset, Values};
use crate::data::PairSet;
use crate::error::{Error, Fault};
use crate::kernel::pairs::LanePairs;
use crate::simd::{Isa, Mask, Vector, dispatch};
use crate::tuning::Word;

/// Up to this size of the expected value, the threshold is absolute.
const SMALL: f32 = 1e-5;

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
        errors: 0,
        zeros: 0,
        of_errors: Maxima::default(),
        of_all: Maxima::default(),
    };
    arrays.walk(&mut tensor)?;
    let Tensor {
        errors,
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

/// The loosest of the bounds that hold whatever the values' size, or 0.
#[derive(Clone, Copy, Default)]
struct Slack {
    diff: f32,
    rel_diff: f32,
}

impl Slack {
    fn raise(&mut self, diff: f32, rel_diff: f32) {
        (self.diff, self.rel_diff) = (self.diff.max(diff), self.rel_diff.max(rel_diff));
    }
}

/// The rules, numbered in benchdnn's order.
struct Rules<'a> {
    settings: &'a Compare<'a>,
    data_type: DataType,
    conditions: Conditions,
    slack: Slack,
}

impl<'a> Rules<'a> {
    fn new(settings: &'a Compare<'a>, data_type: DataType) -> Self {
        let (conditions, epsilon) = (Conditions::new(settings, data_type), data_type.epsilon());
        let mut slack = Slack::default();
        // Rule 7.
        if conditions.has_eltwise {
            slack.raise(epsilon.max(2e-5), epsilon.max(1e-6));
        }
        // Rule 8, for every size.
        if conditions.has_exp {
            slack.raise(0.0, epsilon.max(5e-6));
        }
        // Rule 9.
        if settings.dst_scale {
            slack.raise(0.0, epsilon.max(1e-5));
        }
        // Rule 11.
        match data_type {
            DataType::F16 if conditions.has_binary_arithmetic => slack.raise(5.0 * epsilon, 0.0),
            DataType::F32 if conditions.has_binary_arithmetic => slack.raise(20.0 * epsilon, 0.0),
            _ => {}
        }
        // Rule 14.
        if settings.engine == Engine::NvidiaGpu {
            match (settings.math_mode, data_type) {
                (MathMode::Strict, _) | (MathMode::Any, DataType::F32) => {}
                (MathMode::F16, DataType::F32) => slack.raise(DataType::F16.epsilon(), 0.0),
                (_, DataType::F32) => slack.raise(DataType::Bf16.epsilon(), 0.0),
                _ => slack.raise(epsilon, 0.0),
            }
        }
        Self {
            settings,
            data_type,
            conditions,
            slack,
        }
    }

    fn passes(&self, point: &Point) -> Result<bool, Error> {
        let Self {
            settings,
            data_type,
            conditions,
            slack,
        } = self;
        let Point {
            raw: x,
            expected: e,
            actual: g,
            diff: d,
            rel_diff: r,
            ..
        } = *point;
        let is_near_tie = || {
            let (low, high) = (libm::floorf(x), libm::ceilf(x));
            (low + 0.5 - x).abs() < 9e-6 && ((e, g) == (low, high) || (e, g) == (high, low))
        };
        let passes = d == 0.0 // 1
            || point.is_nan_for_integer() // 2
            || (if e.abs() > SMALL { r } else { d }) <= settings.threshold // 3
            || conditions.allows_nans && (e == g || e.is_nan() && g.is_nan()) // 4
            || point.is_saturated(settings.engine) // 5
            || settings.predicate.is_some_and(|accepts| accepts(point)) // 6
            || d <= slack.diff // 7, 11, 14
            || r <= slack.rel_diff // 7, 8, 9
            || conditions.has_eltwise && e.abs() > 1e5 && r <= data_type.epsilon().max(5e-6) // 8
            || conditions.has_binary_comparison && conditions.allows_nans // 10
            || data_type.is_integer() && is_near_tie() // 12
            || data_type.is_integer() && settings.prim_ref && conditions.has_eltwise && (x - g).abs() == 1.0; // 13
        match (settings.engine, settings.math_mode, data_type) {
            (Engine::NvidiaGpu, MathMode::Any, DataType::F32) if !passes => {
                Err(Error::Unsupported {
                    requirement: "the math mode must name a precision to judge f32 data from an NVIDIA GPU",
                })
            }
            _ => Ok(passes),
        }
    }

    /// Rules 1 and 3, rule 4 for infinities, and the slack unless the predicate has to be asked first.
    fn screen(&self) -> Screen {
        let slack = if self.settings.predicate.is_some() {
            Slack::default()
        } else {
            self.slack
        };
        let (threshold, floor) = (self.settings.threshold, slack.diff.next_up());
        Screen {
            rate: slack.rel_diff.max(threshold),
            floor,
            small_floor: floor.max(threshold.next_up()),
            allows_nans: self.conditions.allows_nans,
        }
    }
}

struct Tensor<'a, 'log> {
    rules: &'a Rules<'a>,
    log: &'a mut Log<'log>,
    buffer: Buffer<[u8; 4]>,
    errors: u64,
    zeros: u64,
    of_errors: Maxima,
    /// Only the log shows these.
    of_all: Maxima,
}

impl Preset<f32> for Tensor<'_, '_> {
    fn screen(&mut self, block: &Block<f32>) -> Result<PairSet, Fault> {
        if self.log.prints(log::EVERY_POINT) {
            return Ok(*block.selected);
        }
        let (screen, lanes) = (
            self.rules.screen(),
            rounded(self.rules.data_type, block, &mut self.buffer),
        );
        let (left, zeros) = dispatch!(block.cpu, |isa| screen.run(isa, lanes));
        self.zeros += zeros;
        if self.log.prints(log::ALWAYS) {
            self.of_all = self.of_all.after(block.cpu, lanes).0;
        }
        Ok(left)
    }

    fn judge(&mut self, pair: &Values) -> Result<(), Error> {
        const FAILURES_PRINTED: u64 = 10;
        let point = Point::new(self.rules.settings, self.rules.data_type, pair);
        self.zeros += u64::from(point.actual == 0.0);
        self.of_all.raise(&point);
        if self.rules.passes(&point)? {
            return self.log.point(log::EVERY_POINT, &point);
        }
        self.errors += 1;
        self.of_errors.raise(&point);
        let level = if self.errors <= FAILURES_PRINTED {
            log::ALWAYS
        } else {
            log::EVERY_FAILURE
        };
        self.log.point(level, &point)
    }
}

#[derive(Clone, Copy)]
struct Screen {
    /// The relative difference allowed.
    rate: f32,
    /// Differences below this pass. It is above 0, for rule 1.
    floor: f32,
    /// The same for small expected values.
    small_floor: f32,
    allows_nans: bool,
}

impl Screen {
    /// The pairs that it does not pass, and the zeros among those that it does.
    #[inline(always)]
    fn run<S: Isa>(self, isa: S, lanes: LanePairs<f32>) -> (PairSet, u64) {
        let (mut left, mut zeros) = (PairSet::EMPTY, S::F32::splat(isa, 0));
        let allows_nans = S::F32::mask_from_bits(isa, if self.allows_nans { Word::MAX } else { 0 });
        for (word, pairs) in left.0.iter_mut().zip(lanes.groups(isa)) {
            pairs.prefetch();
            // Most groups pass whole on the cheaper test.
            let (mut within, mut with_group) = (S::F32::mask_from_bits(isa, Word::MAX), zeros);
            pairs.each(
                #[inline(always)]
                |_, e, g| {
                    within = within
                        & is_within(
                            (e - g).abs(),
                            e.abs(),
                            float(e, self.rate),
                            float(e, self.floor),
                        );
                    with_group = with_group.count_where(g.is_zero());
                },
            );
            if within.all() {
                zeros = with_group;
                continue;
            }
            let mut passed = 0;
            pairs.each(
                #[inline(always)]
                |offset, e, g| {
                    let (d, size) = ((e - g).abs(), e.abs());
                    let floor = S::F32::select(
                        float(e, SMALL).lt(size),
                        float(e, self.floor),
                        float(e, self.small_floor),
                    );
                    let passes =
                        is_within(d, size, float(e, self.rate), floor) | (allows_nans & e.eq(g));
                    passed |= passes.bits() << offset;
                    zeros = zeros.count_where(passes & g.is_zero());
                },
            );
            *word = !passed;
        }
        (left, zeros.total())
    }
}
