//! The entry for arrays on a device, which `ulpcmp-cuda` uses. It has no stable API.
//!
//! The device screens, and the host judges: a device counts the pairs that surely pass, and lists the others.

use super::Rules;
use crate::engine::gating::{OutcomeState, Sides, is_near};
use crate::format::{DType, Formats};
use crate::outcome::{Axes, Error, Outcome, Report};
use crate::rule::reference::Sums;
use crate::rule::{Flag, Tolerance};
use crate::simd::with_default_floats;

pub use crate::engine::gating::Survey;
pub use crate::kernel::device::{Real, Screen, Sort, terms};

/// The refusal of arrays and rules that only the host can compare.
pub const NEEDS_HOST: Error = Error::Unsupported {
    requirement: "the GPU cannot judge these arrays: copy them to the host, and compare them there",
};

/// Arrays of one shape on a device.
#[derive(Debug)]
pub struct Remote<'a, F> {
    /// What they must meet.
    pub rules: &'a Rules,
    /// Their shape.
    pub shape: &'a [usize],
    /// The expected type, the actual one, and that of any baseline.
    pub types: &'a [DType],
    /// Takes the device over all the pairs once.
    pub fill: F,
}

impl<E: From<Error>, F: FnMut(&mut Survey) -> Result<(), E>> Remote<'_, F> {
    /// Whether [`outcome`](Self::outcome) would pass.
    pub fn passes(&mut self) -> Result<bool, E> {
        with_default_floats(|| {
            let rules = self.rules;
            if !rules.has_gates() && rules.max_zero_fraction.is_none() {
                let survey = self.survey(1, rules.tolerance, None, false)?;
                if rules.budget.is_none() && survey.report.failures() > 0 {
                    return Ok(false);
                }
                let mut survey = whole(survey)?;
                let largest = survey.sums.largest();
                if !rules.checks_default() || largest.covers(largest.error.get()) {
                    survey.report.finish(false);
                    return Ok(survey.report.passed());
                }
            }
            Ok(self.outcome()?.passed())
        })
    }

    /// As [`Rules::run`].
    pub fn outcome(&mut self) -> Result<Outcome, E> {
        with_default_floats(|| {
            let rules = self.rules;
            let survey = whole(self.survey(1, rules.tolerance, None, true)?)?;
            let mut state = OutcomeState::new(survey.report, None);
            state.sums.all = self.sides(survey.sums, None)?;
            if rules.has_gates() {
                let (sums, before) = (&mut state.sums, &Sides::new(false));
                sums.add_others::<E>((before, false), &mut |cut, sides| {
                    let own = self.sums(1, Some(cut))?;
                    *sides = self.sides(own, Some(cut))?;
                    Ok(!is_near(cut, sides.top()))
                })?;
            }
            let mut outcome = rules.outcome_of(&state)?;
            outcome.report.finish(false);
            outcome.norms.take_if(|_| !rules.wants_norms);
            Ok(outcome)
        })
    }

    /// Adds the sums of any baseline.
    fn sides(&mut self, own: Sums, cut: Option<f64>) -> Result<Sides, E> {
        let mut sides = Sides::new(false);
        sides.own = own;
        if self.types.len() > 2 {
            sides.baseline = Some(self.sums(2, cut)?);
        }
        Ok(sides)
    }

    fn sums(&mut self, side: usize, cut: Option<f64>) -> Result<Sums, E> {
        let mut any_finite = self.rules.tolerance.for_norms().symmetric().with(Flag::Rel);
        any_finite.rel = Tolerance::ANY_FINITE.rel;
        Ok(whole(self.survey(side, any_finite, cut, true)?)?.sums)
    }

    fn survey(
        &mut self,
        side: usize,
        tolerance: Tolerance,
        cut: Option<f64>,
        needs_figures: bool,
    ) -> Result<Survey, E> {
        let (rules, shape) = (self.rules, Axes::new(self.shape)?);
        let formats = Formats::of_types([self.types[0].into(), self.types[side].into()]);
        rules.validate()?;
        rules.validate_gates(self.types.len() > 2)?;
        if let [expected, actual, baseline] = *self.types {
            rules.validate_sides(
                Formats::of_types([expected.into(), actual.into()]),
                baseline.format(),
            )?;
        }
        tolerance.validate(&formats)?;
        let policy = rules.policy();
        policy.validate(&formats)?;
        let mut report = Report::empty(formats, &tolerance, &policy, rules.backend, Some(&shape));
        report.len = shape.element_count()? as u64;
        let suits = tolerance.bounds_suffice()
            && !tolerance.has(Flag::Saturating)
            && !tolerance.has(Flag::UlpError);
        if !suits
            || rules.has_parts()
            || rules.max_kl().is_some()
            || rules.ignore_below.is_some()
            || report.len == 0
        {
            return Err(NEEDS_HOST.into());
        }
        let mut survey = Survey::new(report, cut, side == 2);
        survey.needs_figures = needs_figures;
        (self.fill)(&mut survey)?;
        // This also drops the peak that only `ulp_error` keeps.
        survey.report.lengthen(0, false);
        Ok(survey)
    }
}

fn whole(survey: Survey) -> Result<Survey, Error> {
    survey.is_whole().then_some(survey).ok_or(NEEDS_HOST)
}
