//! The fixed input set. It is made in integer arithmetic, so no floating-point mode can change it.

use super::hash::mix;
use core::ops::Range;
use ulpcmp::{Element, round_to};

pub struct Random(pub u64);

impl Random {
    pub fn word(&mut self) -> u64 {
        self.0 += 1;
        mix(self.0)
    }

    fn below(&mut self, limit: u64) -> u64 {
        self.word() % limit
    }
}

/// What the generator knows of an actual type.
#[derive(Clone)]
pub struct Grid {
    /// The binary exponents of its values, subnormals included.
    pub exponents: Range<i64>,
    pub precision: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scene {
    /// Ordinary sizes, a step or two apart.
    Close,
    /// The same, with zeros, matching NaNs and infinities, and a few gross errors.
    Faulty,
    /// Around and among the subnormals.
    Tiny,
    /// Sizes from the whole range, and beyond both its ends.
    Wide,
}

impl Scene {
    pub const ALL: [Self; 4] = [Self::Close, Self::Faulty, Self::Tiny, Self::Wide];

    /// The bits of two f64 values.
    fn pair(self, grid: &Grid, random: &mut Random) -> (u64, u64) {
        const SIGN: u64 = 1 << 63;
        const INFINITY: u64 = f64::INFINITY.to_bits();
        let Range { start, end } = grid.exponents;
        let (low, high) = match self {
            Self::Close | Self::Faulty => (start.max(-6), end.min(12) - 1),
            Self::Tiny => (start - 2, start + i64::from(grid.precision) + 2),
            Self::Wide => (start - 2, end + 1),
        };
        let exponent = (low + random.below((high - low) as u64) as i64).min(1023);
        let fraction = random.word() >> 12;
        let size = match exponent + 1023 {
            biased @ 1.. => (biased as u64) << 52 | fraction,
            biased => (1 << 52 | fraction) >> (1 - biased),
        };
        let step = 1 << (53 - grid.precision);
        let nearby = (size + random.below(2 * step + 1)).saturating_sub(step);
        let sign = random.word() & SIGN;
        let (e, a) = (sign | size, sign | nearby.min(INFINITY));
        match random.below(64) {
            _ if self == Self::Close => (e, a),
            0..4 => (0, sign),
            4 => (e, 0),
            5 => (e, a ^ SIGN),
            6..8 if self == Self::Faulty => (sign | INFINITY, sign | INFINITY),
            8..10 if self == Self::Faulty => (u64::MAX, u64::MAX),
            _ => (e, a),
        }
    }

    pub fn fill<E: Element, A: Element>(
        self,
        grid: &Grid,
        random: &mut Random,
        expected: &mut [E],
        actual: &mut [A],
    ) {
        for (expected, actual) in expected.iter_mut().zip(actual) {
            let (e, a) = self.pair(grid, random);
            (*expected, *actual) = (nearest(e), nearest(a));
        }
    }
}

/// The value nearest to the f64 with these bits, or 1 where the type has none.
pub fn nearest<T: Element>(bits: u64) -> T {
    round_to(f64::from_bits(bits))
        .or_else(|| round_to(1.0))
        .unwrap()
}
