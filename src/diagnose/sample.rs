//! A bounded sample of a set of pairs, which is met once, in order.

use super::list::List;
use super::pairs::PairReader;
use super::point::{Pair, Point};

/// A sample holds about half of this or more, or the whole set. What holds for nine pairs in ten
/// then fails for half of the sample less than once in a million.
const MOST: usize = 64;

/// Some members of a set, spread over all of it, and the size of that set.
#[derive(Clone)]
pub(super) struct Sample {
    pub count: u64,
    indices: List<usize, MOST>,
    /// One member is taken from each range of this many.
    gap: u64,
    /// The rank in the set of the next one to take.
    next: u64,
}

impl Sample {
    pub fn new() -> Self {
        Self {
            count: 0,
            indices: List::empty(0),
            gap: 1,
            next: 0,
        }
    }

    /// Counts a further member, and takes it if its turn has come.
    #[inline(always)]
    pub fn add(&mut self, index: usize) {
        if self.count == self.next {
            self.take(index);
        }
        self.count += 1;
    }

    /// A full sample keeps one of each two neighbours.
    /// Choices are scrambled, since even ones could fall into step with a periodic bug.
    #[cold]
    fn take(&mut self, index: usize) {
        self.indices.add([index]);
        if self.indices.len() == MOST {
            let twos = (self.gap..).zip(self.indices.as_chunks::<2>().0);
            self.indices = List::of(twos.map(|(seed, two)| two[scramble(seed) as usize % 2]));
            self.gap *= 2;
        }
        let start = self.indices.len() as u64 * self.gap;
        self.next = start + (scramble(start) & (self.gap - 1));
    }

    /// In a scattered order: an odd multiplier visits every slot once, and no range of the array comes first.
    /// They are read anew each time, since keeping them takes much stack.
    pub fn pairs(&self, pairs: &PairReader) -> impl Iterator<Item = Pair> {
        let indices = (0..MOST).filter_map(|slot| self.indices.get(slot * 39 % MOST));
        indices.map(|&index| pairs.at(index))
    }

    /// The share of its pairs for which a test holds.
    pub fn share(&self, pairs: &PairReader, holds: &dyn Fn(&Pair) -> bool) -> f64 {
        self.pairs(pairs).filter(holds).count() as f64 / self.indices.len().max(1) as f64
    }

    /// Whether a test holds for more than half.
    pub fn mostly(&self, pairs: &PairReader, holds: impl Fn(Point) -> bool) -> bool {
        self.share(pairs, &|pair| holds(pair.point)) > 0.5
    }

    /// The lower median of a figure, where that is finite.
    pub fn median(&self, pairs: &PairReader, figure: &dyn Fn(Point) -> f64) -> Option<f64> {
        let figures = self.pairs(pairs).map(|pair| figure(pair.point));
        let all = List::<_, MOST>::of(figures.filter(|figure| figure.is_finite()));
        let is_upper = |own: &f64| 2 * all.iter().filter(|&it| it <= own).count() >= all.len();
        all.iter().copied().filter(is_upper).reduce(f64::min)
    }

    /// How many different expected values there are.
    pub fn variety(&self, pairs: &PairReader) -> usize {
        let mut seen = List::<_, MOST>::empty(0.0);
        for value in self.pairs(pairs).map(|pair| pair.point.expected.re) {
            seen.add((!seen.contains(&value)).then_some(value));
        }
        seen.len()
    }
}

/// Fibonacci hashing, twice.
pub(super) fn scramble(number: u64) -> u64 {
    let spread = |number: u64| number.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32);
    spread(spread(number.wrapping_add(1)))
}
