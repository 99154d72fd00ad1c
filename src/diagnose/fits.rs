//! a = factor × e + offset, by least squares.

use super::finding::Cause;
use super::point::{Number, Pair, Point, is_finite, size};
use super::reading::lesser;
use super::ruler::Ruler;
use super::trial::Trial;

/// Which of the two values are fitted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Scale,
    Offset,
    Affine,
}

#[derive(Clone, Copy)]
pub(super) struct Line {
    pub factor: Number,
    pub offset: Number,
}

impl Line {
    pub const SAME: Self = Self {
        factor: Number::ONE,
        offset: Number::ZERO,
    };

    /// A point with the value that this line expects.
    #[inline(always)]
    pub fn applied(self, point: Point) -> Point {
        point.with_expected(point.expected * self.factor + self.offset)
    }

    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    pub fn undo(self, mut point: Point) -> Point {
        if is_finite(point.actual) {
            point.actual = over(point.actual - self.offset, self.factor);
            let step = point.steps[1] / size(self.factor);
            (point.steps[1], point.blur) = (lesser(step, point.steps[1]), step / 2.0);
        }
        point
    }

    fn cause(self) -> Cause {
        let [factor, offset] = [self.factor, self.offset].map(|it| [it.re, it.im]);
        match (factor, offset) {
            ([factor, 0.0], [0.0, 0.0]) => Cause::Scale { factor },
            ([1.0, 0.0], [offset, 0.0]) => Cause::Offset { offset },
            _ => Cause::Affine { factor, offset },
        }
    }
}

/// A quotient, which for real values is their own.
#[cfg_attr(not(ulpcmp_compact), inline(always))]
fn over(top: Number, bottom: Number) -> Number {
    match bottom.im {
        0.0 => top / bottom.re,
        _ => top / size(bottom) * (bottom.conj() / size(bottom)),
    }
}

/// The sums of a fit of d = a − e. Each pair counts by the inverse of its noise's variance: a mask of −1e4
/// agrees with any small offset, and says nothing of it.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    weight: f64,
    squares: f64,
    expected: Number,
    errors: Number,
    products: Number,
}

impl Sums {
    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    pub fn add(&mut self, ruler: &Ruler, point: Point) {
        let weight = 1.0 / ruler.floor(point);
        let (one, e) = (ruler.typical * weight, point.expected * weight);
        let d = (point.actual - point.expected) * weight;
        if is_finite(d) {
            self.weight += one * one;
            self.squares += e.norm_sqr();
            self.expected += e * one;
            self.errors += d * one;
            self.products += d * e.conj();
        }
    }

    /// A value that the pairs say nothing of is left as it is.
    pub fn solve(&self, ruler: &Ruler, form: Form) -> Line {
        let or_zero = |it: Number| if is_finite(it) { it } else { Number::ZERO };
        let mean = self.expected / self.weight;
        let slope = or_zero(match form {
            Form::Scale => self.products / self.squares,
            Form::Offset => Number::ZERO,
            Form::Affine => {
                let spread = self.squares - mean.norm_sqr() * self.weight;
                (self.products - self.errors * mean.conj()) / spread
            }
        });
        let offset = match form {
            Form::Scale => Number::ZERO,
            _ => or_zero(self.errors / self.weight - slope * mean) * ruler.typical,
        };
        let factor = slope + 1.0;
        Line { factor, offset }
    }
}

/// One line for the whole array: first from the sample, and then from all the pairs that agree with that.
pub(super) fn whole(trial: &mut Trial, form: Form) {
    let (survey, pairs, sample) = (trial.survey, trial.pairs, trial.sample);
    let median = |figure: fn(Point) -> Number| {
        let [re, im] = [|it: Number| it.re, |it: Number| it.im]
            .map(|part| sample.median(pairs, &|point| part(figure(point))));
        Number::new(re.unwrap_or(0.0), im.unwrap_or(0.0))
    };
    let (mut rough, mut sums) = (Line::SAME, Sums::default());
    match form {
        Form::Scale => rough.factor = median(|it| over(it.actual, it.expected)),
        Form::Offset => rough.offset = median(|it| it.actual - it.expected),
        Form::Affine => {
            (sample.pairs(pairs)).for_each(|pair| sums.add(&survey.ruler, pair.point));
            rough = core::mem::take(&mut sums).solve(&survey.ruler, form);
        }
    }
    if !trial.is_promising(&|pair| rough.undo(pair.point)) {
        return;
    }
    survey.each_of(1 + (sample.count >> 20) as usize, |pair, grade| {
        let excess = survey.ruler.grade(rough.undo(pair.point)).excess;
        if excess <= 1.0 || 2.0 * excess <= grade.excess {
            sums.add(&survey.ruler, rough.applied(pair.point));
        }
    });
    let mut line = sums.solve(&survey.ruler, form);
    line.offset += line.factor * rough.offset;
    line.factor *= rough.factor;
    // An imaginary part that is only noise would hide a real factor.
    for (it, same) in [(&mut line.factor, 1.0), (&mut line.offset, 0.0)] {
        if it.im.abs() <= (it.re - same).abs().min(it.re.abs()) / 1e3 {
            it.im = 0.0;
        }
    }
    trial.offer(line.cause(), &|pair: &Pair| line.undo(pair.point));
}
