//! A bounded sample of a set of pairs, which is met once, in order.

use super::few::Few;
use super::pairs::PairReader;
use super::run::Point;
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
    /// One member is taken from each range of this many.
    gap: u64,
    /// The rank in the set of the next one to take.
    next: u64,
}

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
    ///
    /// Plainly: number the members, and take the one whose number is `next`. Groups without it are only counted.
    pub fn add(&mut self, start: usize, members: &PairSet) {
        for (group, &word) in members.0.iter().enumerate() {
            let end = self.count + u64::from(word.count_ones());
            while self.next < end {
                debug_assert!(self.count <= self.next);
                let bit = set_bits(word).nth((self.next - self.count) as usize);
                self.take(start + group * GROUP + bit.unwrap_or(0));
            }
            self.count = end;
        }
    }

    /// A full sample keeps one of each two neighbours.
    /// Choices are scrambled, since even ones could fall into step with a periodic bug.
    fn take(&mut self, index: usize) {
        self.indices.push(index);
        if self.indices.len() == MOST {
            let is_kept = |place: u64| place % 2 == scramble(self.gap + place / 2) % 2;
            let mut kept = Few::new();
            for (place, index) in (0..).zip(self.indices.iter()) {
                kept.extend(is_kept(place).then_some(index));
            }
            self.indices = kept;
            self.gap *= 2;
        }
        let start = self.indices.len() as u64 * self.gap;
        self.next = start + (scramble(start) & (self.gap - 1));
    }

    /// In a scattered order: an odd multiplier visits every slot once, and no range of the array comes first.
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        (0..MOST).filter_map(|slot| self.indices.get(slot * 39 % MOST))
    }

    pub fn len(&self) -> usize {
        self.indices.len()
    }

    /// For how many of its pairs a test holds. They are read anew each time, since keeping them takes much stack.
    pub fn count_of(
        &self,
        pairs: &PairReader,
        holds: impl Fn(Point) -> bool,
    ) -> Result<usize, Fault> {
        let count = |index| Ok(usize::from(holds(pairs.at(index)?.1)));
        self.indices().map(count).sum()
    }

    /// Whether a test holds for more than half.
    pub fn mostly(&self, pairs: &PairReader, holds: impl Fn(Point) -> bool) -> Result<bool, Fault> {
        Ok(2 * self.count_of(pairs, holds)? > self.len())
    }

    /// The lower median of a figure, where that is finite.
    pub fn median(
        &self,
        pairs: &PairReader,
        figure: fn(Point) -> f64,
    ) -> Result<Option<f64>, Fault> {
        let mut sorted = Few::<f64, MOST>::new();
        for index in self.indices() {
            let figure = figure(pairs.at(index)?.1);
            if figure.is_finite() {
                sorted.insert_by(figure, |&figure| figure);
            }
        }
        Ok(sorted.get(sorted.len().saturating_sub(1) / 2))
    }

    /// How many different expected values there are. Equal values round alike, so as evidence of a
    /// small bias they count once.
    pub fn variety(&self, pairs: &PairReader) -> Result<usize, Fault> {
        let mut seen = Few::<f64, MOST>::new();
        for index in self.indices() {
            let value = pairs.at(index)?.1.expected;
            if seen.iter().all(|other| other != value) {
                seen.push(value);
            }
        }
        Ok(seen.len())
    }
}

/// Fibonacci hashing, twice.
fn scramble(number: u64) -> u64 {
    let spread = |number: u64| number.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32);
    spread(spread(number + 1))
}
