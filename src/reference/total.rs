//! A sum that does not depend on the order of its terms.

use crate::dyadic::Dyadic;

/// The bits of each term that go to one bin. An `i128` then has room for 2^71 terms.
const BIN_BITS: i32 = 56;

/// `N` sums with an unbounded exponent.
///
/// Terms are cut at fixed powers of two, and the slices are added as integers, without carries.
/// Only the three bins from the highest one used are kept; dropping a bin late is the same as never
/// filling it, so order cannot matter. Each term loses less than 2^-112 of the largest one, which
/// over 2^64 terms is below 4e-15.
#[derive(Clone, Debug)]
pub(super) struct Totals<const N: usize> {
    bins: [[i128; 3]; N],
    /// The number of each sum's highest bin, which is its entry 0.
    tops: [i8; N],
}

impl<const N: usize> Totals<N> {
    pub const ZERO: Self = Self {
        bins: [[0; 3]; N],
        tops: [i8::MIN; N],
    };

    pub fn add(&mut self, which: usize, term: Dyadic) {
        let (Some(bins), Some(top)) = (self.bins.get_mut(which), self.tops.get_mut(which)) else {
            return;
        };
        if term.is_zero() {
            return;
        }
        // Squares of f64 values lie within 2^±2200, so bin numbers are within ±40.
        raise(bins, top, term.log2().div_euclid(BIN_BITS) as i8);
        let mut unit = i32::from(*top) * BIN_BITS;
        for bin in bins {
            let shifted = match term.exponent - unit {
                up @ 0.. => term.significand.unbounded_shl(up as u32),
                down => term.significand.unbounded_shr(down.unsigned_abs()),
            };
            let slice = i128::from(shifted & ((1 << BIN_BITS) - 1));
            *bin += if term.negative { -slice } else { slice };
            unit -= BIN_BITS;
        }
    }

    pub fn join(&mut self, other: &Self) {
        let theirs = other.bins.iter().zip(&other.tops);
        for ((bins, top), (other_bins, other_top)) in
            self.bins.iter_mut().zip(&mut self.tops).zip(theirs)
        {
            let (mut other_bins, mut other_top) = (*other_bins, *other_top);
            raise(bins, top, other_top);
            raise(&mut other_bins, &mut other_top, *top);
            bins.iter_mut()
                .zip(&other_bins)
                .for_each(|(bin, other)| *bin += other);
        }
    }

    pub fn get(&self, which: usize) -> Dyadic {
        let (Some(bins), Some(&top)) = (self.bins.get(which), self.tops.get(which)) else {
            return Dyadic::ZERO;
        };
        let (mut total, mut unit) = (Dyadic::ZERO, i32::from(top) * BIN_BITS);
        for bin in bins {
            total = total.plus(Dyadic::sticky(*bin < 0, bin.unsigned_abs(), unit));
            unit -= BIN_BITS;
        }
        total
    }
}

/// Moves the window up, if need be, so that it holds bin `needed`.
fn raise(bins: &mut [i128; 3], top: &mut i8, needed: i8) {
    *bins = match needed.saturating_sub(*top) {
        ..=0 => return,
        1 => [0, bins[0], bins[1]],
        2 => [0, 0, bins[0]],
        _ => [0; 3],
    };
    *top = needed;
}
