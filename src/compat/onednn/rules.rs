//! The 14 rules of point-to-point mode, for one pair.

use super::attributes::Conditions;
use super::{Compare, DataType, Engine, MathMode, Point};
use crate::outcome::Error;

/// Up to this size of the expected value, the threshold is absolute.
const SMALL: f32 = 1e-5;

/// Above this size of the expected value, an element-wise post-op allows more.
const LARGE: f32 = 1e5;

/// A reference that is nearer than this to a half may be rounded to either integer.
const NEAR_TIE: f32 = 9e-6;

/// The loosest of the bounds that hold whatever the values' size, or 0.
#[derive(Clone, Copy, Default)]
pub(super) struct Slack {
    pub diff: f32,
    pub rel_diff: f32,
}

impl Slack {
    fn raise(&mut self, diff: f32, rel_diff: f32) {
        (self.diff, self.rel_diff) = (self.diff.max(diff), self.rel_diff.max(rel_diff));
    }
}

/// The rules, numbered in benchdnn's order.
pub(super) struct PairRules<'a> {
    pub settings: &'a Compare<'a>,
    pub data_type: DataType,
    pub conditions: Conditions,
    pub slack: Slack,
}

impl<'a> PairRules<'a> {
    pub fn new(settings: &'a Compare<'a>, data_type: DataType) -> Self {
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

    pub fn passes(&self, point: &Point) -> Result<bool, Error> {
        let (settings, data_type) = (self.settings, self.data_type);
        let (conditions, slack) = (self.conditions, self.slack);
        let (x, e, g) = (point.raw, point.expected, point.actual);
        let (d, r) = (point.diff, point.rel_diff);
        let is_near_tie = || {
            let (low, high) = (libm::floorf(x), libm::ceilf(x));
            (low + 0.5 - x).abs() < NEAR_TIE && ((e, g) == (low, high) || (e, g) == (high, low))
        };
        let passes = d == 0.0 // 1
            || point.is_nan_for_integer() // 2
            || (if e.abs() > SMALL { r } else { d }) <= settings.threshold // 3
            || conditions.allows_nans && (e == g || e.is_nan() && g.is_nan()) // 4
            || point.is_saturated(settings.engine) // 5
            || settings.predicate.is_some_and(|accepts| accepts(point)) // 6
            || d <= slack.diff // 7, 11, 14
            || r <= slack.rel_diff // 7, 8, 9
            || conditions.has_eltwise && e.abs() > LARGE && r <= data_type.epsilon().max(5e-6) // 8
            || conditions.has_binary_comparison && conditions.allows_nans // 10
            || data_type.is_integer() && is_near_tie() // 12
            || data_type.is_integer() && settings.prim_ref && conditions.has_eltwise && (x - g).abs() == 1.0; // 13
        let lacks_epsilon = (settings.engine, settings.math_mode, data_type)
            == (Engine::NvidiaGpu, MathMode::Any, DataType::F32);
        let requirement =
            "the math mode must name a precision to judge f32 data from an NVIDIA GPU";
        Error::require(passes || !lacks_epsilon, requirement).map(|()| passes)
    }
}
