//! Counting steps and ULPs of the actual type, in lanes.

use crate::format::Format;
use crate::simd::{Lane, Vector};
use core::cmp::Ordering;

/// How steps are counted. Kernels take it as an argument, so that a constant can stand for it.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Spacing {
    /// The type is the lane type itself.
    Native,
    /// A float type with fewer bits than the lanes.
    Narrow,
    Integer,
}

/// The actual type's grid, as the bits of lane values.
#[derive(Clone, Copy)]
#[repr(C)] // A device reads it.
pub(crate) struct Grid {
    /// Below this value the steps are all the same size.
    pub least_normal: u64,
    /// The power of two at which the lane's step is the type's finest.
    aligner: u64,
    /// Half the number of steps in a binade.
    half_binade: u64,
    /// The fraction bits that the lane has and the type lacks.
    pub spare_bits: u32,
    pub spacing: Spacing,
}

impl Grid {
    /// The lanes must hold a float format's values. Integers have only their [`steps`](Self::steps) counted.
    #[inline]
    pub fn new<L: Lane>(format: &Format) -> Self {
        let lane = L::FORMAT;
        let precision = format.precision.min(lane.precision);
        Self {
            spacing: match format.precision.cmp(&lane.precision) {
                Ordering::Less => Spacing::Narrow,
                Ordering::Equal => Spacing::Native,
                Ordering::Greater => Spacing::Integer,
            },
            least_normal: lane.power_of_two(format.least_step + precision as i32 - 1),
            spare_bits: lane.precision - precision,
            aligner: lane.power_of_two(format.least_step + L::FRACTION_BITS as i32),
            half_binade: lane.power_of_two(precision as i32 - 2),
        }
    }

    /// Below this size, lanes count the steps between integers: [`steps`](Self::steps) adds each value to
    /// the middle of a binade, which it must not leave.
    pub fn integer_limit<L: Lane>() -> u64 {
        L::FORMAT.power_of_two(L::FRACTION_BITS as i32 - 1)
    }

    /// The grid position nearest to a finite `size`, ties to even.
    #[inline(always)]
    fn position<V: Vector>(&self, size: V) -> V {
        let least_normal = size.constant(self.least_normal);
        let aligner = size.constant(self.aligner);
        // Below the least normal, the addition rounds to the grid and leaves the count in the low bits.
        let low = (size.min(least_normal) + aligner).int_sub(aligner);
        // Above it, the bits are already proportional to the position.
        let high = size.max(least_normal).int_sub(least_normal);
        let shift = size.constant(self.spare_bits.into());
        let half = (1 << self.spare_bits) / 2;
        // A type without fraction bits has only the significand 1, which is odd.
        let is_bare = self.spare_bits == V::Lane::FRACTION_BITS;
        let odd = (high.int_shr(shift) | size.constant(is_bare.into()))
            & size.constant(u64::from(half != 0));
        let rounded = high
            .int_add(size.constant(u64::saturating_sub(half, 1)))
            .int_add(odd)
            .int_shr(shift);
        low.int_add(rounded)
    }

    /// The exact steps between finite values, as unsigned integers. `spacing` is the grid's own.
    #[inline(always)]
    pub fn steps<V: Vector>(&self, spacing: Spacing, e: V, a: V) -> V {
        let (from, to) = match spacing {
            Spacing::Native => (e.abs(), a.abs()),
            Spacing::Narrow => (self.position(e.abs()), self.position(a.abs())),
            Spacing::Integer => {
                // In the middle of the binade whose step is 1, a sum is rounded to a whole number.
                let middle = e.constant(self.aligner + (1 << (V::Lane::FRACTION_BITS - 1)));
                return (e + middle).int_sub(a + middle).int_abs();
            }
        };
        V::select(
            (e ^ a).sign_is_set(),
            from.int_add(to),
            from.int_sub(to).int_abs(),
        )
    }

    /// `difference` / ulp(e) for a float type. It is exact unless it overflows: a small `e`
    /// scales the difference up, and a large one has no non-zero difference small enough to underflow.
    #[inline(always)]
    pub fn in_ulps<V: Vector>(&self, difference: V, e: V) -> V {
        let (of_binade, within_binade) = self.per_ulp(e);
        difference * of_binade * within_binade
    }

    /// Two powers of two whose product is 1 / ulp(e), which lanes may be unable to hold.
    #[inline(always)]
    pub fn per_ulp<V: Vector>(&self, e: V) -> (V, V) {
        let exponent_bits = e.constant(V::Lane::INFINITY);
        // Stepping down by one moves a power of two into the binade below, whose gap is the smaller.
        let binade = e
            .abs()
            .max(e.constant(self.least_normal + 1))
            .int_sub(e.constant(1))
            & exponent_bits;
        let two_over_binade = exponent_bits.int_sub(binade);
        (two_over_binade, e.constant(self.half_binade))
    }
}
