//! Second looks at errors that have shown no pattern.

use crate::diagnose::finding::{Cause, Finding};
use crate::diagnose::fits::{self, Form};
use crate::diagnose::point::Point;
use crate::diagnose::{pairs::Pass, survey::Survey, trial::Trial};

/// Equal values round alike, and fewer could fit by chance.
const LEAST_VARIETY: usize = 16;

/// What passes for rounding in bf16 hides a factor of 2%. Under a ruler so many times finer, one rounding is still
/// no error, and so neither is a normaliser that was rounded.
const FINER: f64 = 8.0;

/// What says more than the finding on the `size` of the errors, or else that.
pub(in crate::diagnose) fn in_place_of(size: Finding, survey: &Survey) -> Finding {
    let factor = || (size.cause == Cause::Noise).then(|| small_factor(survey))?;
    decimals(survey).or_else(factor).unwrap_or(size)
}

/// One factor in errors that are as small as noise.
fn small_factor(coarse: &Survey) -> Option<Finding> {
    let mut ruler = coarse.ruler;
    ruler.rounding /= FINER;
    let survey = &Survey::of(coarse.pairs, coarse.sizes, ruler, coarse.compared);
    // The factor must be in the bulk of the data, and not in the tail of the noise.
    if 4 * survey.wrong.count < survey.sizes.ordinary.count
        || survey.wrong.variety(survey.pairs) < LEAST_VARIETY
    {
        return None;
    }
    let trial = &mut Trial::new(survey, &survey.wrong);
    fits::whole(trial, Form::Scale);
    trial.best
}

/// All of one side lies on a decimal grid, and most failures are within half a step of that.
fn decimals(survey: &Survey) -> Option<Finding> {
    let (pairs, sizes) = (survey.pairs, survey.sizes);
    if pairs.is_complex() || survey.failed.variety(pairs) < LEAST_VARIETY / 2 {
        return None;
    }
    let mut grids = (1..=12).flat_map(|places| [(true, places), (false, places)]);
    grids.find_map(|(of_actual, places): (bool, u8)| {
        let (unit, [low, high]) = (
            libm::exp10(-f64::from(places)),
            [sizes.expected, sizes.actual][usize::from(of_actual)],
        );
        let is_on_grid = |point: Point, of_actual: bool| {
            let value = if of_actual {
                point.actual.re
            } else {
                point.expected.re
            };
            // The value, the unit and their product are each rounded once.
            let slack = 3.0 * point.steps[usize::from(of_actual)];
            !value.is_finite() || (value - libm::rint(value / unit) * unit).abs() <= slack
        };
        let is_rounded = |point: Point| {
            // Any value is near a grid that is as fine as its type.
            let is_coarse = unit > 32.0 * point.steps[usize::from(of_actual)];
            is_coarse
                && point.error() <= unit / 2.0 + point.step()
                && !is_on_grid(point, !of_actual)
        };
        // A constant lies on many grids.
        let is_promising = high - low >= 4.0 * unit && survey.failed.mostly(pairs, is_rounded);
        let (mut all_fit, mut explained) = (is_promising, 0);
        if is_promising {
            pairs.each_while(Pass::Both, 1, |pair| {
                explained += u64::from(pair.failed && is_rounded(pair.point));
                all_fit = is_on_grid(pair.point, of_actual);
                all_fit
            });
        }
        all_fit.then(|| Cause::Decimals { of_actual, places }.explaining(explained))
    })
}
