//! How the step distances are spread.

use core::ops::RangeInclusive;

const BUCKETS: usize = u64::BITS as usize + 1;

/// Counts of finite pairs by their step distance, in powers of two: 0, 1, 2 to 3, 4 to 7 and so on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Histogram {
    /// By the bit length of the distance.
    counts: [u64; BUCKETS],
    non_finite: u64,
}

impl Histogram {
    pub(crate) const EMPTY: Self = Self {
        counts: [0; BUCKETS],
        non_finite: 0,
    };

    #[inline]
    pub(crate) fn add(&mut self, steps: u64) {
        self.counts[(u64::BITS - steps.leading_zeros()) as usize] += 1;
    }

    pub(crate) fn add_non_finite(&mut self, count: u32) {
        self.non_finite += u64::from(count);
    }

    /// Each range of distances with its count, from distance 0 to the last range that has a pair.
    pub fn buckets(&self) -> impl ExactSizeIterator<Item = (RangeInclusive<u64>, u64)> {
        let last_used = self.counts.iter().rposition(|&count| count > 0);
        let used = self
            .counts
            .iter()
            .take(last_used.map_or(0, |last| last + 1));
        used.enumerate().map(|(bit_length, &count)| {
            let last = u64::MAX.unbounded_shr(u64::BITS - bit_length as u32);
            (last - last / 2..=last, count)
        })
    }

    /// Compared pairs with a NaN or an infinity, passing or not. They are in no bucket.
    #[must_use]
    pub fn non_finite(&self) -> u64 {
        self.non_finite
    }
}
