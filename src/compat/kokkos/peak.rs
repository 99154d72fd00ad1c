//! The magnitude of one array: the modulus of its largest element.

use crate::format::Format;
use crate::kernel::pairs::LanePairs;
use crate::simd::{Code, Cpu, Lane, dispatch};
use crate::tuning::GROUPS;
use core::iter::zip;

/// Arithmetic of either precision on f64 values. A sum or quotient of f32 values rounds to the same
/// f32 whether or not it was an f64 first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precision {
    Single,
    Double,
}

impl Precision {
    #[inline(always)]
    pub fn of(format: &Format) -> Self {
        if format.bits == 32 {
            Self::Single
        } else {
            Self::Double
        }
    }

    #[inline(always)]
    pub fn round(self, value: f64) -> f64 {
        match self {
            Self::Single => (value as f32).into(),
            Self::Double => value,
        }
    }

    fn modulus(self, [re, im]: [f64; 2]) -> f64 {
        match self {
            _ if im == 0.0 => re.abs(),
            // As glibc does. `libm::hypotf` rounds a subnormal result twice, and one step is much of that.
            Self::Single => self.round(libm::sqrt(re * re + im * im)),
            // `libm::hypot` can be a step short, which here is an overflow missed. The first term of
            // the series decides, since the result is the largest value or +∞.
            Self::Double if re.abs().max(im.abs()) == f64::MAX => {
                let other = re.abs().min(im.abs());
                f64::MAX + other * (other / f64::MAX) / 2.0
            }
            Self::Double => libm::hypot(re, im),
        }
    }
}

/// The modulus of the first element with the greatest key.
#[derive(Clone, Copy)]
pub(super) struct Peak {
    pub precision: Precision,
    /// Whether the key is |re| + |im|, and not the modulus.
    is_by_sum: bool,
    key: f64,
    pub size: f64,
}

impl Peak {
    pub fn new(precision: Precision, is_by_sum: bool) -> Self {
        Self {
            precision,
            is_by_sum,
            key: 0.0,
            size: 0.0,
        }
    }

    pub fn offer(&mut self, value: [f64; 2]) {
        let size = self.precision.modulus(value);
        let key = match self.is_by_sum {
            true => Rank::Sum(self.precision).of(value),
            false => size,
        };
        if key > self.key {
            (self.key, self.size) = (key, size);
        }
    }

    /// As if each complex element of a block were offered. `part` makes its parts from a pair, and
    /// `largest` is the size of the largest. None is a NaN.
    ///
    /// A modulus is slow, so the elements are ranked by something cheaper, and only the best offered.
    #[inline(never)]
    pub fn offer_block<L: Lane>(
        &mut self,
        cpu: Cpu,
        lanes: LanePairs<L>,
        largest: f64,
        part: impl Fn(f64, f64) -> f64 + Copy,
    ) {
        // No key is more than twice the largest part.
        if 2.0 * largest <= self.key {
            return;
        }
        let precision = self.precision;
        if self.is_by_sum {
            return self.offer_best(cpu, lanes, part, Rank::Sum(precision), self.key, None);
        }
        // This power of two keeps the squares that matter from overflowing or vanishing.
        let square = Rank::Square(libm::scalbn(1.0, -libm::ilogb(largest).clamp(-1000, 1000)));
        // A square is within 2^-52 of the truth, and so is `hypot`. An element whose square is less
        // by 2^-48 therefore has no greater modulus. That of an f32 never falls as its square rises.
        const SURELY_LESS: f64 = 1.0 - 16.0 * f64::EPSILON;
        let doubt = (precision == Precision::Double).then_some(SURELY_LESS);
        let to_beat = square.of([self.key, 0.0]) * SURELY_LESS;
        self.offer_best(cpu, lanes, part, square, to_beat, doubt);
    }

    /// Offers the first element of the highest `rank`, if that exceeds `to_beat`; or, if there is
    /// `doubt`, all that reach this fraction of it.
    #[inline(always)]
    fn offer_best<L: Lane>(
        &mut self,
        cpu: Cpu,
        lanes: LanePairs<L>,
        part: impl Fn(f64, f64) -> f64 + Copy,
        rank: Rank,
        to_beat: f64,
        doubt: Option<f64>,
    ) {
        let tops = dispatch!(cpu, |_isa| tops(lanes, part, rank));
        let best = f64::from_bits(tops.into_iter().fold(0, u64::max));
        if best <= to_beat {
            return;
        }
        let (least, mut last) = (best * doubt.unwrap_or(1.0), [0.0; 2]);
        for (top, (expected, actual)) in zip(tops, zip(lanes.expected, lanes.actual)) {
            if f64::from_bits(top) < least {
                continue;
            }
            for (e, a) in zip(expected.as_chunks().0, actual.as_chunks().0) {
                let value = element::<L>(e, a, part);
                // The same value again would change nothing.
                if value != last && rank.of(value) >= least {
                    self.offer(value);
                    if doubt.is_none() {
                        return;
                    }
                    last = value;
                }
            }
        }
    }
}

/// A measure by which to order elements.
#[derive(Clone, Copy)]
enum Rank {
    /// |re| + |im|.
    Sum(Precision),
    /// re² + im², with both parts multiplied by this first.
    Square(f64),
}

impl Rank {
    #[inline(always)]
    fn of(self, [re, im]: [f64; 2]) -> f64 {
        match self {
            Self::Sum(precision) => precision.round(re.abs() + im.abs()),
            Self::Square(scale) => (re * scale) * (re * scale) + (im * scale) * (im * scale),
        }
    }
}

/// The bits of each group's highest rank. Ranks have no sign, so their bits are in their order.
///
/// Vectors cannot pair their lanes, so this loop is left to the compiler to vectorise.
#[inline(always)]
fn tops<L: Lane>(
    lanes: LanePairs<L>,
    part: impl Fn(f64, f64) -> f64 + Copy,
    rank: Rank,
) -> [u64; GROUPS] {
    let mut tops = [0; GROUPS];
    for (slot, (expected, actual)) in zip(&mut tops, zip(lanes.expected, lanes.actual)) {
        let mut top = 0;
        for (e, a) in zip(expected.as_chunks().0, actual.as_chunks().0) {
            top = rank.of(element::<L>(e, a, part)).to_bits().max(top);
        }
        *slot = top;
    }
    tops
}

/// The element that `part` makes of an expected and an actual one.
#[inline(always)]
fn element<L: Lane>(
    e: &[L::Code; 2],
    a: &[L::Code; 2],
    part: impl Fn(f64, f64) -> f64,
) -> [f64; 2] {
    let format = L::FORMAT;
    [
        part(
            format.widen_to_f64(e[0].bits()),
            format.widen_to_f64(a[0].bits()),
        ),
        part(
            format.widen_to_f64(e[1].bits()),
            format.widen_to_f64(a[1].bits()),
        ),
    ]
}
