//! Findings on errors of less than a step or two: a narrower format, and rounding the wrong way.

use super::finding::{Cause, Finding};
use super::pairs::{PairReader, Pass};
use super::reading::{Spacing, greater};
use super::run::Point;
use super::sample::Sample;
use super::survey::Survey;
use crate::outcome::Fault;
use core::ops::ControlFlow;

/// A format that values may have passed through.
struct Narrow {
    name: &'static str,
    precision: u32,
    least_step: i32,
    largest: f64,
}

/// Narrowest first.
const NARROW: [Narrow; 4] = [
    Narrow::new("bf16", 8, -133, f32::MAX),
    Narrow::new("f16", 11, -24, 65504.0),
    Narrow::new("tf32", 11, -136, f32::MAX),
    Narrow::new("f32", 24, -149, f32::MAX),
];

/// Gives `narrowed`, once more for tf32 where that is f16, and `truncated`.
#[inline(never)]
pub(super) fn find(pairs: &PairReader, survey: &Survey) -> Result<[Option<Finding>; 3], Fault> {
    let sample = &survey.failed.sample;
    // Fewer errors could all be short by chance. Sixteen are once in 60,000.
    if sample.variety(pairs)? < 16 {
        return Ok([None; 3]);
    }
    let own = pairs.actual.format;
    let is_narrower = |format: &&Narrow| format.precision < own.precision && !own.is_integer();
    for format in NARROW.iter().filter(is_narrower) {
        if let Some(narrowed) = format.find(pairs, survey)? {
            // The two have the same precision, so values of modest size cannot tell them apart.
            let tf32 = Cause::Narrowed { format: "tf32" }.explaining(narrowed.explains);
            let tf32 = (format.name == "f16").then_some(tf32);
            let truncated = truncated(pairs, sample, format.spacing())?;
            return Ok([Some(narrowed), tf32, truncated]);
        }
    }
    // Between two floats of one type, a last bit that is low is just as well a sum in another order.
    if own.is_integer() || own.precision < pairs.expected.format.precision {
        return Ok([None, None, truncated(pairs, sample, Spacing::FINEST)?]);
    }
    Ok([None; 3])
}

impl Narrow {
    const fn new(name: &'static str, precision: u32, least_step: i32, largest: f32) -> Self {
        Self {
            name,
            precision,
            least_step,
            largest: largest as f64,
        }
    }

    fn spacing(&self) -> Spacing {
        Spacing::new(self.precision, self.least_step)
    }

    fn find(&self, pairs: &PairReader, survey: &Survey) -> Result<Option<Finding>, Fault> {
        let (spacing, largest, threshold) = (self.spacing(), self.largest, survey.gross.threshold);
        let fits = move |value: f64| {
            // Adding 2⁵² rounds to a whole number.
            const WHOLE: f64 = (1u64 << 52) as f64;
            let steps = value.abs() / spacing.step_at(value);
            !value.is_finite() | ((steps + WHOLE - WHOLE == steps) & (value.abs() <= largest))
        };
        // A whole number fits too, but then its reference is that number, or within a step of it.
        let is_rounded = move |point: Point| {
            let is_noise = !threshold.is_exceeded_by(point);
            !fits(point.expected) & (point.error() > point.step) & is_noise
        };

        let sample = &survey.failed.sample;
        let misfits = sample.count_of(pairs, |point| !fits(point.actual))?;
        if misfits > 0 || !sample.mostly(pairs, is_rounded)? {
            return Ok(None);
        }
        let (mut misfits, mut explained) = (0, 0);
        pairs.each_run(Pass::Both, &mut |run, failed| {
            let [misfit, rounded] = run.sets(move |point| [!fits(point.actual), is_rounded(point)]);
            misfits += misfit.len();
            explained += (rounded & failed).len();
            Ok(ControlFlow::Continue(()))
        })?;
        let cause = Cause::Narrowed { format: self.name };
        Ok((misfits == 0 && 2 * explained > survey.failed.count())
            .then(|| cause.explaining(explained)))
    }
}

/// Steps are those of the types, or of `spacing` where that is coarser.
fn truncated(
    pairs: &PairReader,
    sample: &Sample,
    spacing: Spacing,
) -> Result<Option<Finding>, Fault> {
    // Whether `a` is short of `e` by at most a step, and whether the nearest value is another.
    let shortfall = move |point: Point| {
        let step = greater(spacing.step_at(point.actual), point.step);
        let short_by = (point.expected - point.actual) * point.expected.signum();
        let is_short = (short_by > 0.0) & (short_by <= step);
        [is_short, is_short & (short_by > step / 2.0)]
    };
    if !sample.mostly(pairs, |point| shortfall(point)[0])? {
        return Ok(None);
    }
    let (mut compared, mut inexact, mut explained) = (0, 0, 0);
    let (mut short, mut misrounded) = (0, 0);
    pairs.each_run(Pass::Both, &mut |run, failed| {
        let [is_inexact, is_short, is_misrounded] = run.sets(move |point| {
            let [is_short, is_misrounded] = shortfall(point);
            [point.error() > 0.0, is_short, is_misrounded]
        });
        compared += run.selected.len();
        inexact += is_inexact.len();
        short += is_short.len();
        misrounded += is_misrounded.len();
        explained += (is_short & failed).len();
        Ok(ControlFlow::Continue(()))
    })?;
    // Truncation never rounds outward, though earlier noise may seem to. It misses the nearest value
    // in about half of the pairs: in far fewer it does no harm, and in all it is an offset.
    let holds =
        32 * short >= 31 * inexact && 4 * misrounded >= short && 8 * misrounded <= 7 * compared;
    Ok(holds.then(|| Cause::Truncated.explaining(explained)))
}
