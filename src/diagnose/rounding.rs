//! Findings on errors of less than a step or two: a narrower format, and rounding the wrong way.

use super::finding::{Cause, Finding};
use super::pairs::Pass;
use super::point::{Number, Point};
use super::reading::{Spacing, greater};
use super::survey::Survey;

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

/// Gives `narrowed`, once more for tf32 where that is f16, and `truncated` or `biased`.
#[inline(never)]
pub(super) fn find(survey: &Survey) -> [Option<Finding>; 3] {
    // Equal values round alike, and fewer errors could all be short by chance. Sixteen are once in 60,000.
    if survey.failed.variety(survey.pairs) < 16 {
        return [None; 3];
    }
    let own = survey.pairs.actual.format;
    let is_narrower = |format: &&Narrow| format.precision < own.precision && !own.is_integer();
    for format in NARROW.iter().filter(is_narrower) {
        if let Some(narrowed) = format.find(survey) {
            // The two have the same precision, so values of modest size cannot tell them apart.
            let tf32 = Cause::Narrowed { format: "tf32" }.explaining(narrowed.explains);
            let tf32 = (format.name == "f16").then_some(tf32);
            return [Some(narrowed), tf32, biased(survey, format.spacing())];
        }
    }
    // Between two floats of one type, a last bit that is low is just as well a sum in another order.
    if own.is_integer() || own.precision < survey.pairs.expected.format.precision {
        return [None, None, biased(survey, Spacing::FINEST)];
    }
    [None; 3]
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

    fn find(&self, survey: &Survey) -> Option<Finding> {
        let fits = |value: f64| {
            // Adding 2⁵² rounds to a whole number.
            const WHOLE: f64 = (1u64 << 52) as f64;
            let steps = value.abs() / self.spacing().step_at(value);
            !value.is_finite() | ((steps + WHOLE - WHOLE == steps) & (value.abs() <= self.largest))
        };
        let both_fit = |number: Number| fits(number.re) && fits(number.im);
        // A whole number fits too, but then its reference is that number, or within a step of it.
        let is_rounded = |point: Point| {
            let is_noise = !survey.ruler.grade(point).is_gross;
            !both_fit(point.expected) && point.error() > point.step() && is_noise
        };

        let (pairs, sample) = (survey.pairs, &survey.failed);
        let mut all_fit = sample.pairs(pairs).all(|it| both_fit(it.point.actual));
        if !all_fit || !sample.mostly(pairs, is_rounded) {
            return None;
        }
        let mut explained = 0;
        pairs.each_while(Pass::Both, 1, |pair| {
            explained += u64::from(pair.failed && is_rounded(pair.point));
            all_fit = both_fit(pair.point.actual);
            all_fit
        });
        let cause = Cause::Narrowed { format: self.name };
        (all_fit && 2 * explained > sample.count).then(|| cause.explaining(explained))
    }
}

/// Each direction of rounding, with the way that it moves a negative and a positive value.
const DIRECTIONS: [(&str, [f64; 2]); 4] = [
    ("toward_zero", [1.0, -1.0]),
    ("down", [-1.0, -1.0]),
    ("up", [1.0, 1.0]),
    ("away_from_zero", [-1.0, 1.0]),
];

/// Steps are those of the types, or of `spacing` where that is coarser.
fn biased(survey: &Survey, spacing: Spacing) -> Option<Finding> {
    let pairs = survey.pairs;
    DIRECTIONS.into_iter().find_map(|(direction, ways)| {
        // Whether `a` lies that way by at most a step, and whether the nearest value is another.
        let judge = |point: Point| {
            let (e, a) = (point.expected.re, point.actual.re);
            let step = greater(spacing.step_at(a), point.step());
            let moved = (a - e) * ways[usize::from(e + a > 0.0)];
            [moved > 0.0 && moved <= step, (a - e).abs() > step / 2.0]
        };
        let sample = survey.failed.pairs(pairs).map(|pair| judge(pair.point));
        let vote = |[leans, is_off]: [bool; 2]| i32::from(is_off) * if leans { 1 } else { -4 };
        if sample.map(vote).sum::<i32>() <= 0 {
            return None;
        }
        let [mut inexact, mut leaning, mut off, mut both, mut explained] = [0; 5];
        survey.each_of(1, |pair, _| {
            let [leans, is_off] = judge(pair.point);
            inexact += u64::from(pair.point.error() > 0.0);
            leaning += u64::from(leans);
            off += u64::from(is_off);
            both += u64::from(leans && is_off);
            explained += u64::from(leans && pair.failed);
        });
        // Truncation never rounds outward, though earlier noise may seem to. It misses the nearest value
        // in about half of the pairs: in far fewer it does no harm, and in all it is an offset.
        let is_truncated = 32 * leaning >= 31 * inexact && 4 * both >= leaning;
        let is_biased = pairs.actual.format.is_integer() && both >= 16 && 32 * both >= 31 * off;
        let share = both as f64 / survey.compared as f64;
        match direction {
            _ if share > 7.0 / 8.0 => None,
            "toward_zero" if is_truncated => Some(Cause::Truncated.explaining(explained)),
            _ => is_biased.then(|| Cause::Biased { direction, share }.explaining(explained)),
        }
    })
}
