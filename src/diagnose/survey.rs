//! One pass that sorts the failures by how far they stand above the rounding noise, and sums the errors.

use super::finding::{Cause, Finding};
use super::pairs::{PairReader, Pass};
use super::point::{Coordinates, Pair};
use super::reading::{greater, lesser};
use super::ruler::{Grade, Ruler};
use super::sample::Sample;
use super::sizes::Sizes;
use crate::outcome::MAX_RANK;
use core::iter::zip;

/// Some failures: how many, a sample, and the corners of the box around them.
#[derive(Clone)]
pub(super) struct Level {
    pub sample: Sample,
    pub low: Coordinates,
    pub high: Coordinates,
}

impl Level {
    fn new() -> Self {
        Self {
            sample: Sample::new(),
            low: [usize::MAX; _],
            high: [0; _],
        }
    }

    #[inline(always)]
    fn add(&mut self, pair: &Pair, rank: usize) {
        self.sample.add(pair.index);
        for axis in 0..rank.min(MAX_RANK) {
            if !(self.low[axis]..=self.high[axis]).contains(&pair.at[axis]) {
                self.low[axis] = self.low[axis].min(pair.at[axis]);
                self.high[axis] = self.high[axis].max(pair.at[axis]);
            }
        }
    }
}

/// How much is wrong with some pairs.
#[derive(Clone, Copy, Default)]
pub(super) struct Loss {
    pub sum: f64,
    /// With each pair's loss capped at 1. It counts the wrong pairs, and a part of those that nearly are.
    pub count: f64,
}

impl Loss {
    #[inline(always)]
    pub fn add(&mut self, grade: Grade) {
        self.sum += grade.loss();
        self.count += lesser(grade.loss(), 1.0);
    }
}

/// What every idea starts from. Each set of failures includes the one after it.
pub(super) struct Survey<'a> {
    pub pairs: &'a PairReader<'a>,
    pub sizes: &'a Sizes,
    pub ruler: Ruler,
    pub failed: Sample,
    pub wrong: Sample,
    /// A place must hold nearly all of these.
    pub gross: Level,
    glaring: Level,
    is_only_glaring: bool,
    /// The failures with a NaN or an infinity.
    pub non_finite: u64,
    /// The pairs that are not masked out.
    pub compared: u64,
    pub loss: Loss,
    /// The sum of the squared excesses, and the largest one.
    excesses: [f64; 2],
    /// Σ|e|², Σ|a − e|² and Σe·(a − e) over the finite pairs, each value times `shrink` against overflow.
    pub squares: [f64; 3],
    pub shrink: f64,
}

impl<'a> Survey<'a> {
    #[inline(never)]
    pub fn of(pairs: &'a PairReader<'a>, sizes: &'a Sizes, ruler: Ruler, compared: u64) -> Self {
        let extremes = [sizes.expected, sizes.actual].into_iter().flatten();
        let top = extremes.fold(sizes.typical, |top, it| greater(it.abs(), top));
        let mut it = Self {
            pairs,
            sizes,
            ruler,
            failed: Sample::new(),
            wrong: Sample::new(),
            gross: Level::new(),
            glaring: Level::new(),
            is_only_glaring: false,
            non_finite: 0,
            compared,
            loss: Loss::default(),
            excesses: [0.0; 2],
            squares: [0.0; 3],
            shrink: if (1e-100..1e100).contains(&top) {
                1.0
            } else {
                lesser(1.0 / top, 1e300)
            },
        };
        pairs.each(Pass::Both, |pair| it.add(pair));
        it
    }

    #[inline(always)]
    fn add(&mut self, pair: &Pair) {
        let (point, grade) = (pair.point, self.ruler.grade(pair.point));
        if point.is_finite() {
            let e = point.expected * self.shrink;
            let d = point.actual * self.shrink - e;
            let terms = [e.norm_sqr(), d.norm_sqr(), e.re * d.re + e.im * d.im];
            zip(&mut self.squares, terms).for_each(|(sum, term)| *sum += term);
        }
        if pair.failed || !grade.is_gross {
            self.loss.add(grade);
            let [squares, largest] = self.excesses;
            let excess = grade.excess;
            self.excesses = [squares + excess * excess, greater(excess, largest)];
        }
        if pair.failed {
            self.failed.add(pair.index);
            self.non_finite += u64::from(!point.is_finite());
            if grade.excess > 1.0 {
                self.wrong.add(pair.index);
            }
            if grade.is_gross {
                self.gross.add(pair, self.pairs.extents().len());
            }
            if grade.is_glaring {
                self.glaring.add(pair, self.pairs.extents().len());
            }
        }
    }

    /// Visits the *evidence* among one pair in `gap`. A pair that passes with a gross error, by its own bound
    /// or an excuse, is none.
    #[inline(always)]
    pub fn each_of(&self, gap: usize, mut visit: impl FnMut(&Pair, Grade)) {
        self.pairs.each_while(Pass::Both, gap, |pair| {
            let grade = self.grade(pair);
            if pair.failed || !grade.is_gross {
                visit(pair, grade);
            }
            true
        });
    }

    #[inline(always)]
    pub fn grade(&self, pair: &Pair) -> Grade {
        let mut grade = self.ruler.grade(pair.point);
        grade.is_gross &= grade.is_glaring | !self.is_only_glaring;
        grade
    }

    /// Noise with a long tail can outnumber a few wrong values among the gross failures. If it may
    /// have, this leaves only the glaring ones as gross, and says so.
    pub fn keep_only_glaring(&mut self) -> bool {
        let count = self.glaring.sample.count;
        self.is_only_glaring = count > 0 && !self.is_mostly(count);
        if self.is_only_glaring {
            self.gross = self.glaring.clone();
        }
        self.is_only_glaring
    }

    /// Whether so many failures are most of the gross ones.
    pub fn is_mostly(&self, count: u64) -> bool {
        2 * count > self.gross.sample.count
    }

    pub fn is_mostly_wrong(&self) -> bool {
        2 * self.wrong.count > self.compared
    }

    /// Whether the gross failures are too many for the tail of the noise. That may hold two by chance,
    /// or up to an eighth of the pairs, as where one large channel cancels.
    pub fn are_common(&self) -> bool {
        self.gross.sample.count > (self.compared / 8).max(2)
    }

    /// Whether the gross failures are enough for a pattern. Two make one by chance. So may a dozen
    /// that are the tail of the noise, and of such a tail less than a third is glaring.
    pub fn is_clear(&self) -> bool {
        let count = self.gross.sample.count;
        let is_glaring = 3 * self.glaring.sample.count > count;
        self.are_common() || count >= if is_glaring { 3 } else { 16 }
    }

    /// Whether the failures are more than a narrower type or a wrong rounding would give.
    pub fn has_large_errors(&self) -> bool {
        self.glaring.sample.count + self.non_finite > 0 || self.are_common()
    }

    /// Whether the excesses have at most this root mean square, and none is wild.
    pub fn is_within(&self, floors: f64) -> bool {
        let [squares, largest] = self.excesses;
        squares <= floors * floors * self.compared as f64 && largest <= 8.0
    }

    /// The relative L2 error of the finite pairs.
    pub fn rel_l2(&self) -> f64 {
        let [expected, errors, _] = self.squares;
        libm::sqrt(if errors == 0.0 {
            0.0
        } else {
            errors / expected
        })
    }

    /// What the size of the errors says, where they have no pattern.
    pub fn by_size(&self) -> Finding {
        let (format, rel_l2) = (self.pairs.actual.source.format, self.rel_l2());
        // A scale that is far too large rounds every value to zero. That is within a step, but no noise.
        // Nor is an error of one in integers that are that small.
        let is_wiped_out = rel_l2 > 0.5 && (format.is_scaled || self.loss.sum > 0.0);
        // A sum in fixed point rounds each of its terms.
        let is_fine = format.is_integer() && self.is_within(8.0) && rel_l2 <= 1.0 / 256.0;
        if (self.is_within(0.5) || is_fine) && !self.has_large_errors() && !is_wiped_out {
            return Cause::Noise.explaining(self.failed.count);
        }
        // What is left of a sum is square to the terms that it lost, and then `lack` is 1.
        let (share, lack) = (rel_l2 * rel_l2, -self.squares[2] / self.squares[1]);
        let doubt = 1.0 / libm::sqrt(share * self.compared as f64);
        let is_square = doubt <= 0.25 && (lack - 1.0).abs() <= lesser(4.0 * doubt, 0.35);
        let is_all_over = 8 * self.wrong.count > 5 * self.sizes.ordinary.count;
        let is_blurred = self.ruler.median > self.ruler.rounding / 8.0 && self.compared >= 16;
        let cause = match self.are_common() {
            true if is_square && is_all_over && share < 0.75 => Cause::TermsMissing { share },
            false if is_blurred && rel_l2 <= 1.0 / 16.0 => Cause::Imprecise,
            _ => Cause::Unexplained,
        };
        cause.explaining(0)
    }
}
