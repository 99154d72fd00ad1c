//! Causes of slight errors, which would else pass for noise or for no pattern.

use crate::diagnose::finding::{Cause, Finding};
use crate::diagnose::fits::{self, Form};
use crate::diagnose::point::Point;
use crate::diagnose::{pairs::Pass, survey::Survey, trial::Trial};

/// Equal values round alike, and fewer could fit by chance.
const LEAST_VARIETY: usize = 16;

/// What passes for rounding in bf16 hides a factor of 2%. Under a ruler so many times finer, one rounding is still
/// no error.
const FINER: f64 = 8.0;

/// One factor in errors that are as small as noise. A rounded normaliser gives one too, so it is news only where a gate
/// has found the errors too large.
pub(in crate::diagnose) fn small_factor(coarse: &Survey) -> Option<Finding> {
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
pub(in crate::diagnose) fn decimals(survey: &Survey) -> Option<Finding> {
    let (pairs, sample) = (survey.pairs, &survey.failed);
    if pairs.is_complex() || sample.variety(pairs) < LEAST_VARIETY {
        return None;
    }
    let unit_of = |places: u8| libm::exp10(-f64::from(places));
    let is_on_grid = |point: Point, side: usize, unit: f64| {
        let value = [point.expected.re, point.actual.re][side];
        // The value, the unit and their product are each rounded once.
        !value.is_finite()
            || (value - libm::rint(value / unit) * unit).abs() <= 3.0 * point.steps[side]
    };
    [1, 0].into_iter().find_map(|side| {
        let fits = |&places: &u8| {
            sample
                .pairs(pairs)
                .all(|it| is_on_grid(it.point, side, unit_of(places)))
        };
        // Whole numbers, such as counts, were not printed that way.
        let places = (0..=12).find(fits).filter(|&places| places > 0)?;
        let (unit, [low, high]) = (
            unit_of(places),
            [survey.sizes.expected, survey.sizes.actual][side],
        );
        let is_rounded = |point: Point| {
            // Any value is near a grid that is as fine as its type.
            let is_coarse = unit > 32.0 * point.steps[side];
            is_coarse
                && point.error() <= unit / 2.0 + point.step()
                && !is_on_grid(point, 1 - side, unit)
        };
        // Data may lie on a grid by nature, but then its errors do not spread over half a step. A constant lies on one too.
        let is_typical = |point: Point| is_rounded(point) && point.error() >= unit / 16.0;
        if high - low < 4.0 * unit || !sample.mostly(pairs, is_typical) {
            return None;
        }
        let (mut all_fit, mut explained) = (true, 0);
        pairs.each_while(Pass::Both, 1, |pair| {
            explained += u64::from(pair.failed && is_rounded(pair.point));
            all_fit = is_on_grid(pair.point, side, unit);
            all_fit
        });
        let of_actual = side == 1;
        all_fit.then(|| Cause::Decimals { of_actual, places }.explaining(explained))
    })
}
