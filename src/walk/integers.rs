//! Pairs of integers too large for f64 lanes. Machine integers hold them, which is far faster than the reference.

use super::{Block, Job};
use crate::format::{Encoding, Format};
use crate::kernel::codes::loud_integers;
use crate::outcome::{Fault, IndexedPair, Metric, RawPeak, Tally};
use crate::rule::Flag;
use crate::simd::{Lane, PairSet};

/// The share by which a difference must miss its bound for f64 to decide. That is far more than their four
/// roundings of 2^-53: converting the difference and the size, the product, and the sum.
const MARGIN: f64 = 1.0 / (1u64 << 40) as f64;

/// A job whose pairs are integers as they stand.
#[derive(Clone, Copy)]
pub(super) struct Integers<'a> {
    job: &'a Job<'a>,
    /// The largest difference that a bound without a rate passes.
    most: u64,
}

/// The sizes of a pair's values, and of their difference.
struct Sizes {
    expected: u64,
    actual: u64,
    difference: u128,
}

impl<'a> Integers<'a> {
    #[inline]
    pub fn of<L: Lane>(job: &'a Job<'a>) -> Option<Self> {
        let (formats, tolerance) = (job.formats(), job.tolerance);
        let applies = const { L::FORMAT.bits == 64 }
            && (formats.expected.is_integer() && formats.actual.is_integer())
            && (formats.are_same() || !tolerance.has(Flag::Saturating));
        applies.then(|| Self {
            job,
            most: tolerance.most_between_integers(),
        })
    }

    #[inline(always)]
    fn sizes(&self, pair: &IndexedPair) -> Sizes {
        let value = |format: &Format, code: u64| match format.encoding {
            Encoding::Signed => {
                i128::from((code << (64 - format.bits)) as i64 >> (64 - format.bits))
            }
            _ => code.into(),
        };
        let formats = self.job.formats();
        let (e, a) = (
            value(formats.expected, pair.codes.expected),
            value(formats.actual, pair.codes.actual),
        );
        Sizes {
            expected: e.unsigned_abs() as u64,
            actual: a.unsigned_abs() as u64,
            difference: e.abs_diff(a),
        }
    }

    /// The exact verdict, before any excuse.
    #[inline]
    pub fn fails(&self, pair: &IndexedPair) -> bool {
        let (sizes, tolerance) = (self.sizes(pair), self.job.tolerance);
        if sizes.difference <= self.most.into() {
            return false;
        }
        let size = sizes.expected.max(if tolerance.has(Flag::Symmetric) {
            sizes.actual
        } else {
            0
        }) as f64;
        let bound =
            (tolerance.base.get() + tolerance.rate.get() * size).max(tolerance.rel.get() * size);
        let has_other_bound = tolerance.has(Flag::BothBelow) || self.job.bounds.is_some();
        match u64::try_from(sizes.difference).map(|difference| difference as f64) {
            Ok(difference) if difference < bound * (1.0 - MARGIN) => false,
            Ok(difference) if difference > bound * (1.0 + MARGIN) && !has_other_bound => true,
            _ => self.job.fails(pair),
        }
    }

    /// The bits of |a − e|, to the nearest f64.
    #[inline]
    pub fn rank(&self, pair: &IndexedPair) -> u64 {
        nearest(self.sizes(pair).difference).to_bits()
    }

    /// Counts `pairs`, and takes them into the peaks as the reference would. Returns whether all surely pass.
    pub fn measure<L: Lane>(
        self,
        block: &Block<L>,
        pairs: &PairSet,
        tally: &mut Tally,
    ) -> Result<bool, Fault> {
        let (mut peaks, mut zeros, mut largest, mut loud) = (tally.peaks, 0, 0, *pairs);
        // A pair that is not loud can at most tie with a peak, and indices rise, so the earlier pair keeps it.
        if let [_, Some((rate, _)), Some((steps, _)), _] = peaks.each_ref().map(RawPeak::get)
            && self.job.formats().are_same()
            && self.job.order().is_none()
        {
            let (format, most) = (self.job.formats().actual, (steps, f64::from_bits(rate)));
            loud =
                loud & loud_integers(block.cpu, format, block.codes, block.lanes.bytes()[0], most);
            largest = steps.into();
        }
        for offset in loud.offsets() {
            let pair = &block.pair_at(offset)?;
            let sizes = self.sizes(pair);
            let abs = nearest(sizes.difference);
            peaks[Metric::Abs as usize].offer(abs.to_bits(), pair);
            peaks[Metric::Steps as usize]
                .offer(sizes.difference.try_into().unwrap_or(u64::MAX), pair);
            if sizes.expected != 0 {
                peaks[Metric::Rel as usize].offer((abs / sizes.expected as f64).to_bits(), pair);
            }
            zeros += u64::from(sizes.actual == 0);
            largest = largest.max(sizes.difference);
        }
        // An integer's ulp is 1.
        peaks[Metric::UlpError as usize] = peaks[Metric::Abs as usize];
        tally.peaks = peaks;
        tally.zeros += zeros;
        tally.compared += pairs.len();
        Ok(largest <= self.most.into())
    }
}

/// `value as f64`, which is a slow call unless the value is known to be short.
#[inline(always)]
fn nearest(value: u128) -> f64 {
    #[cold]
    #[inline(never)]
    fn long(value: u128) -> f64 {
        value as f64
    }

    u64::try_from(value).map_or_else(|_| long(value), |value| value as f64)
}
