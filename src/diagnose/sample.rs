//! A bounded sample of a set of pairs, which is met once, in order.

use super::few::Few;
use crate::diagnose::points::pairs::Pairs;
use crate::diagnose::points::run::Point;
use crate::diagnose::points::values::Place;
use crate::outcome::Fault;
use crate::simd::{PairSet, set_bits};
use crate::tuning::GROUP;

/// A sample holds about half of this or more, or the whole set. What holds for nine pairs in ten
/// then fails for half of the sample less than once in a million.
const MOST: usize = 64;

/// Some members of a set, spread over all of it, and the size of that set.
#[derive(Clone)]
pub(super) struct Sample {
    pub count: u64,
    indices: Few<usize, MOST>,
    /// One member is taken from each stretch of this many.
    gap: u64,
    /// The rank in the set of the next one to take.
    next: u64,
}

/// The pairs of a sample with their places.
pub(super) type Points = Few<(Place, Point), MOST>;

impl Sample {
    pub fn new() -> Self {
        Self {
            count: 0,
            indices: Few::new(),
            gap: 1,
            next: 0,
        }
    }

    /// Takes in further members, whose offsets count from `start`.
    pub fn add(&mut self, start: usize, members: &PairSet) {
        for (group, &word) in members.0.iter().enumerate() {
            let end = self.count + u64::from(word.count_ones());
            while self.next < end {
                let bit = set_bits(word).nth((self.next - self.count) as usize);
                self.take(start + group * GROUP + bit.unwrap_or(0));
            }
            self.count = end;
        }
    }

    /// Choices are scrambled, since even ones could fall into step with a periodic bug.
    fn take(&mut self, index: usize) {
        self.indices.push(index);
        if self.indices.len() == MOST {
            let is_kept = |place: u64| place % 2 == scramble(self.gap + place / 2) % 2;
            let kept = self
                .indices
                .iter()
                .zip(0..)
                .filter(|&(_, place)| is_kept(place));
            self.indices = kept.map(|(index, _)| index).collect();
            self.gap *= 2;
        }
        let stretch = self.indices.len() as u64 * self.gap;
        self.next = stretch + (scramble(stretch) & (self.gap - 1));
    }

    /// In a scattered order: an odd multiplier visits every slot once, and no stretch of the array comes first.
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        (0..MOST).filter_map(|turn| self.indices.get(turn * 39 % MOST))
    }

    /// These take much stack, so they are read where they are needed.
    pub fn points(&self, pairs: &Pairs) -> Result<Points, Fault> {
        let mut points = Points::new();
        for index in self.indices() {
            points.push(pairs.at(index)?);
        }
        Ok(points)
    }
}

/// Fibonacci hashing, twice.
fn scramble(number: u64) -> u64 {
    let spread = |number: u64| number.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32);
    spread(spread(number + 1))
}

impl Points {
    /// Whether a test holds for more than half.
    pub fn mostly(&self, holds: impl Fn(Point) -> bool) -> bool {
        2 * self.iter().filter(|&(_, point)| holds(point)).count() > self.len()
    }

    /// The lower median of a figure, where that is finite.
    pub fn median(&self, figure: impl Fn(Point) -> f64) -> Option<f64> {
        let mut sorted = Few::<f64, MOST>::new();
        let figures = self.iter().map(|(_, point)| figure(point));
        for figure in figures.filter(|figure| figure.is_finite()) {
            sorted.insert_by(figure, |&figure| figure);
        }
        sorted.get(sorted.len().checked_sub(1)? / 2)
    }

    /// How many different expected values there are. Equal values round alike, so as evidence of a
    /// small bias they count once.
    pub fn variety(&self) -> usize {
        let values = self.iter().map(|(_, point)| point.expected);
        let is_new =
            |&(place, value): &(usize, f64)| values.clone().take(place).all(|other| other != value);
        values.clone().enumerate().filter(is_new).count()
    }
}
