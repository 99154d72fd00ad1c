//! A sum that does not depend on the order of its terms.

use crate::format::Dyadic;

/// The bits of each term that go to one bin. An `i128` then has room for 2^71 terms.
const BIN_BITS: i32 = 56;

/// A sum with an unbounded exponent.
///
/// Terms are cut at fixed powers of two, and the slices are added as integers, without carries.
/// Only the three bins from the highest one used are kept; dropping a bin late is the same as never
/// filling it, so order cannot matter. Each term loses less than 2^-112 of the largest one, which
/// over 2^64 terms is below 4e-15.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed)] // Padding would take an accumulator beyond 1 KiB.
pub(crate) struct Total {
    pub bins: [i128; 3],
    /// The number of the highest bin, which is entry 0.
    pub top: i8,
}

impl Default for Total {
    fn default() -> Self {
        Self::ZERO
    }
}

impl Total {
    pub const ZERO: Self = Self {
        bins: [0; 3],
        top: i8::MIN,
    };

    pub fn add(&mut self, term: Dyadic) {
        if term.is_zero() {
            return;
        }
        // Squares of f64 values lie within 2^±2200, so bin numbers are within ±40.
        let top = self.top.max(term.log2().div_euclid(BIN_BITS) as i8);
        let (mut bins, mut unit) = (self.bins_from(top), i32::from(top) * BIN_BITS);
        for bin in &mut bins {
            let shifted = match term.exponent - unit {
                up @ 0.. => term.significand.unbounded_shl(up as u32),
                down => term.significand.unbounded_shr(down.unsigned_abs()),
            };
            let slice = i128::from(shifted & ((1 << BIN_BITS) - 1));
            *bin += if term.negative { -slice } else { slice };
            unit -= BIN_BITS;
        }
        *self = Self { bins, top };
    }

    pub fn join(&mut self, other: &Self) {
        let top = self.top.max(other.top);
        let (ours, theirs) = (self.bins_from(top), other.bins_from(top));
        let bins = core::array::from_fn(|bin| ours[bin] + theirs[bin]);
        *self = Self { bins, top };
    }

    /// Whether at most so many terms could have given this sum.
    pub fn could_be_of(&self, terms: u64) -> bool {
        let most = match self.top {
            i8::MIN => 0,
            -40..=40 => u128::from(terms) << BIN_BITS,
            _ => return false,
        };
        { self.bins }.iter().all(|bin| bin.unsigned_abs() <= most)
    }

    pub fn get(&self) -> Dyadic {
        let (mut total, mut unit) = (Dyadic::ZERO, i32::from(self.top) * BIN_BITS);
        for bin in self.bins {
            total = total.plus(Dyadic::sticky(bin < 0, bin.unsigned_abs(), unit));
            unit -= BIN_BITS;
        }
        total
    }

    /// The three bins from number `top` down. It must not be below this sum's own.
    fn bins_from(&self, top: i8) -> [i128; 3] {
        let bins = self.bins;
        match top.abs_diff(self.top) {
            0 => bins,
            1 => [0, bins[0], bins[1]],
            2 => [0, 0, bins[0]],
            _ => [0; 3],
        }
    }
}
