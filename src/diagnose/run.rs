//! Consecutive pairs as f64, and the loops over them, which the compiler vectorises.

use super::reading::{Reading, Readings, greater, lesser};
use super::side::SideValues;
use crate::outcome::Fault;
use crate::simd::{Cpu, PairSet, dispatch, pack_bools};
use crate::tuning::{BLOCK, GROUP, GROUPS};
use crate::walk::{Job, SideReader};
use core::array::from_fn;
use core::ops::Range;

/// The values of one pair, or of one of its parts.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub expected: f64,
    pub actual: f64,
    /// The step of the side that is coarser here.
    pub step: f64,
}

impl Point {
    /// Stands for a pair that is masked out, or past the end. It has no error and no size.
    pub const ABSENT: Self = Self {
        expected: f64::NAN,
        actual: f64::NAN,
        step: 0.0,
    };

    #[inline(always)]
    pub fn new(expected: Reading, actual: Reading) -> Self {
        Self {
            expected: expected.value,
            actual: actual.value,
            step: greater(expected.step, actual.step),
        }
    }

    /// |a − e|. It is zero for equal infinities and for two NaNs, and infinite for any other pair with one.
    #[inline(always)]
    pub fn error(self) -> f64 {
        let (e, a) = (self.expected, self.actual);
        match (e == a) | (e.is_nan() & a.is_nan()) {
            true => 0.0,
            false => lesser((a - e).abs(), f64::INFINITY),
        }
    }

    #[inline(always)]
    pub fn is_finite(self) -> bool {
        self.expected.is_finite() & self.actual.is_finite()
    }
}

/// At most a block of points, padded to whole groups. A complex pair takes two in a row.
pub(super) struct Run {
    /// The indices of the pairs, and the points to each.
    pub range: Range<usize>,
    pub parts: usize,
    pub selected: PairSet,
    pub cpu: Cpu,
    pub expected: Readings,
    pub actual: Readings,
}

impl Run {
    /// One that holds none of the job's pairs yet.
    #[inline(always)]
    pub fn new(job: &Job) -> Self {
        Self {
            range: 0..0,
            parts: job.parts(),
            selected: PairSet::EMPTY,
            cpu: job.cpu().unwrap_or(Cpu::Portable),
            expected: Readings::ZERO,
            actual: Readings::ZERO,
        }
    }

    /// Reads the pairs of its range.
    #[inline(never)] // Its buffers leave the stack before the run is visited.
    pub fn read(&mut self, [expected, actual]: [&SideValues; 2]) -> Result<(), Fault> {
        let reader = &mut SideReader::new();
        expected.read(self.cpu, reader, &self.range, &mut self.expected)?;
        actual.read(self.cpu, reader, &self.range, &mut self.actual)
    }

    #[inline(always)]
    pub fn at(&self, offset: usize) -> Point {
        Point::new(self.expected.at(offset), self.actual.at(offset))
    }

    #[inline(always)]
    pub fn set(&mut self, offset: usize, point: Point) {
        let step = point.step;
        let reading = |value| Reading { value, step };
        self.expected.set(offset, reading(point.expected));
        self.actual.set(offset, reading(point.actual));
    }

    /// The groups that have points. Capping them at `GROUPS` lets the compiler drop every check of an offset.
    #[inline(always)]
    fn groups(&self) -> usize {
        (self.range.len() * self.parts).div_ceil(GROUP).min(GROUPS)
    }

    /// The offsets of the points of a pair, given its own offset.
    #[inline(always)]
    pub fn points_of(&self, pair: usize) -> Range<usize> {
        pair * self.parts..(pair + 1) * self.parts
    }

    /// Makes every pair that is not selected [`Point::ABSENT`].
    pub fn blank_the_rest(&mut self) {
        let rest = PairSet::first(self.groups() * GROUP / self.parts.max(1)) - self.selected;
        rest.offsets().for_each(|pair| {
            (self.points_of(pair)).for_each(|offset| self.set(offset, Point::ABSENT));
        });
    }

    /// For each of `N` tests, the selected pairs with a point that meets it.
    pub fn sets<const N: usize>(&self, tests: impl Fn(Point) -> [bool; N]) -> [PairSet; N] {
        let mut answers = [[0; BLOCK]; N];
        dispatch!(self.cpu, |_isa| {
            for offset in 0..self.groups() * GROUP {
                for (answers, answer) in answers.iter_mut().zip(tests(self.at(offset))) {
                    answers[offset % BLOCK] = u8::from(answer);
                }
            }
        });
        answers.each_ref().map(|answers| self.pack(answers))
    }

    fn pack(&self, answers: &[u8; BLOCK]) -> PairSet {
        let (mut set, mut either) = (PairSet::EMPTY, [0; BLOCK]);
        let answers = if self.parts == 1 {
            answers
        } else {
            for (either, [real, imaginary]) in either.iter_mut().zip(answers.as_chunks().0) {
                *either = real | imaginary;
            }
            &either
        };
        for (word, group) in set.0.iter_mut().zip(answers.as_chunks().0) {
            *word = pack_bools(group);
        }
        set & self.selected
    }

    /// Takes every point into `folds`. `add` must ignore [`Point::ABSENT`].
    pub fn fold<const N: usize>(
        &self,
        folds: &mut Folds<N>,
        add: impl Fn([f64; N], Point) -> [f64; N],
    ) {
        dispatch!(self.cpu, |_isa| {
            let mut lanes = folds.0;
            for row in 0..self.groups() * (GROUP / LANES) {
                let start = row % (BLOCK / LANES) * LANES;
                for lane in 0..LANES {
                    let figures = add(from_fn(|n| lanes[n][lane]), self.at(start + lane));
                    for (lanes, figure) in lanes.iter_mut().zip(figures) {
                        lanes[lane] = figure;
                    }
                }
            }
            folds.0 = lanes;
        });
    }
}

const LANES: usize = 8;

/// `N` running figures. Point `i` goes to lane `i mod 8` of each, as for the norms, so that no vector
/// width or block size changes a sum.
pub(super) struct Folds<const N: usize>([[f64; LANES]; N]);

impl<const N: usize> Folds<N> {
    pub fn new(start: f64) -> Self {
        Self([[start; LANES]; N])
    }

    pub fn sums(&self) -> [f64; N] {
        self.0.map(|lanes| lanes.into_iter().sum())
    }

    pub fn maxima(&self) -> [f64; N] {
        self.0
            .map(|[first, rest @ ..]| rest.into_iter().fold(first, greater))
    }
}
