//! A tolerance's bounds as lane constants, with the tests that surely pass or surely fail a pair.

use super::grid::Grid;
use crate::format::{Dyadic, F64Bits, Format, Value};
use crate::rule::{Flag, Tolerance};
use crate::simd::{Lane, Mask, Vector};
use crate::tuning::SPECIALISED_LOOPS;
use core::num::NonZeroU64;

/// The bits of the lane value nearest to `value`.
pub(crate) fn nearest<L: Lane>(value: Dyadic) -> u64 {
    L::FORMAT
        .encode(Value::Finite(value))
        .unwrap_or(L::INFINITY)
}

/// The bits of a format's least and greatest value.
pub(crate) fn limits<L: Lane>(format: &Format) -> [u64; 2] {
    [true, false].map(|is_negative| nearest::<L>(format.limit(is_negative)))
}

/// The bits of `steps` + ½: less than that from an integer is at most `steps` steps from it.
#[inline(always)]
pub(crate) fn within_steps<L: Lane>(steps: u64) -> u64 {
    // Up to 2^22, an f32 holds the half too. Fewer steps only pass less.
    L::of_f32(steps.min(1 << 22) as u32 as f32 + 0.5)
}

/// [`within_steps`] for a tolerance's `ulps`, or zero without those.
#[inline(always)]
pub(crate) fn steps_bound<L: Lane>(tolerance: &Tolerance) -> u64 {
    u64::from(tolerance.has(Flag::Ulps)) * within_steps::<L>(tolerance.ulps)
}

/// Where a finite `a − e` has no rounding error: there both operands can be had back from it, and
/// the recovery of the smaller is itself exact (Dekker's Fast2Sum). Neither can come back with the
/// wrong sign unless it is zero, so a sign bit that differs is rightly ignored.
#[inline(always)]
pub(crate) fn subtracts_exactly<V: Vector>(e: V, a: V) -> V::Mask {
    let difference = a - e;
    (((a - difference) ^ e) | ((difference + e) ^ a)).is_zero()
}

/// A constant bound, between the lane values on either side of it.
#[derive(Clone, Copy)]
#[repr(C)] // A device reads it.
pub(crate) struct Bracket {
    pub down: u64,
    pub up: NonZeroU64,
}

impl Bracket {
    /// `None` for zero, which passes only what equality does.
    pub fn new<L: Lane>(limit: F64Bits) -> Option<Self> {
        let near = L::nearest(limit.get());
        let side = L::to_f64(near).to_bits().cmp(&limit.bits());
        let down = near - u64::from(side.is_gt() || near == L::INFINITY);
        let up = (near + u64::from(side.is_lt())).min(L::INFINITY);
        NonZeroU64::new(up).map(|up| Self { down, up })
    }

    /// `error` is the rounded difference of `e` and `a`, or that times a power of two.
    #[inline(always)]
    pub fn surely_holds<V: Vector>(self, error: V, e: V, a: V) -> V::Mask {
        let down = error.constant(self.down);
        error.le(down).and_then(
            #[inline(always)]
            || error.lt(down) | subtracts_exactly(e, a),
        )
    }

    /// An `error` that overflowed proves nothing against a limit that is beyond the lane too.
    #[inline(always)]
    pub fn surely_broken<V: Vector>(self, error: V, e: V, a: V) -> V::Mask {
        error.constant(self.up.get()).lt(error).or_else(
            #[inline(always)]
            || subtracts_exactly(e, a) & error.is_finite() & error.constant(self.down).lt(error),
        )
    }
}

/// Steps by which a rate is moved to the safe side. One undoes its conversion. Two more are at least
/// 2^-23 of it (in f32), which covers the rounding of the product where `mul_add` is not fused.
/// A product that underflows errs by half the least step, which the strict comparison covers.
const RATE_MARGIN: u64 = 3;

/// An underestimate of the bound max(base + rate·size, least).
#[derive(Clone, Copy)]
#[repr(C)] // A device reads it.
pub(crate) struct Line {
    base: u64,
    rate: u64,
    least: u64,
}

impl Line {
    /// `least` is the bits of a bound's nearest lane value.
    #[inline(always)]
    fn new<L: Lane>(base: F64Bits, rate: F64Bits, least: u64) -> Self {
        Self {
            base: L::nearest(base.get()).saturating_sub(1),
            rate: L::nearest(rate.get()).saturating_sub(RATE_MARGIN),
            // Only a zero is below the least subnormal, so this bound passes equal finite values.
            least: least.max(1),
        }
    }

    /// As much of a tolerance as one line can stand for.
    #[inline]
    pub fn of<L: Lane>(tolerance: &Tolerance, actual: &Format) -> Self {
        let mut least = L::nearest(tolerance.abs.get());
        if actual.is_integer() {
            let steps = steps_bound::<L>(tolerance);
            least = least.max(steps).max(L::nearest(tolerance.ulp_error.get()));
        }
        let rate = if tolerance.has(Flag::AbsRel) {
            tolerance.rate
        } else {
            tolerance.rel
        };
        Self::new::<L>(tolerance.base, rate, least)
    }

    /// The bits of a value that the bound is never below.
    #[inline(always)]
    pub fn lowest(self) -> u64 {
        self.base.max(self.least)
    }

    #[inline(always)]
    pub fn is_level(self) -> bool {
        self.rate == 0
    }

    /// Whether every pair passes whose difference is below `difference`, and at most `rate`·|e|.
    #[inline(always)]
    pub fn covers(self, difference: u64, rate: u64) -> bool {
        difference <= self.lowest() || rate <= self.rate
    }

    /// The same test in one operation fewer, if `least` adds nothing.
    #[inline(always)]
    pub fn as_ramp(self) -> Option<Ramp> {
        (self.least <= self.base).then_some(self.ramp())
    }

    #[inline(always)]
    pub fn ramp(self) -> Ramp {
        Ramp {
            base: self.base,
            rate: self.rate,
        }
    }

    /// False where the difference is NaN or infinite.
    #[inline(always)]
    pub fn surely_holds<V: Vector>(self, difference: V, size: V) -> V::Mask {
        let ramp = self.ramp();
        if SPECIALISED_LOOPS {
            return difference.lt(ramp.at(size).max(size.constant(self.least)));
        }
        // The first test needs no arithmetic, which may be in software.
        size.constant(self.lowest()).int_gt(difference).or_else(
            #[inline(always)]
            || difference.lt(ramp.at(size)),
        )
    }
}

/// A [`Line`] without a `least`.
#[derive(Clone, Copy)]
pub(crate) struct Ramp {
    base: u64,
    rate: u64,
}

impl Ramp {
    #[inline(always)]
    pub fn at<V: Vector>(self, size: V) -> V {
        size.mul_add(size.constant(self.rate), size.constant(self.base))
    }
}

/// The bound base + rate·size, from both sides.
#[derive(Clone, Copy)]
pub(crate) struct Slope {
    below: Ramp,
    pub base: Option<Bracket>,
    rate_above: NonZeroU64,
}

impl Slope {
    /// `None` without a rate, when the bound is a [`Bracket`].
    fn new<L: Lane>(base: F64Bits, rate: F64Bits) -> Option<Self> {
        Bracket::new::<L>(rate)?;
        Some(Self {
            below: Line::new::<L>(base, rate, 0).ramp(),
            base: Bracket::new::<L>(base),
            rate_above: NonZeroU64::new((L::nearest(rate.get()) + RATE_MARGIN).min(L::INFINITY))?,
        })
    }

    #[inline(always)]
    pub fn surely_holds<V: Vector>(self, e: V, a: V) -> V::Mask {
        (a - e).abs().lt(self.below.at(e.abs()))
    }

    /// False where the difference is not finite.
    #[inline(always)]
    pub fn surely_broken<V: Vector>(self, e: V, a: V) -> V::Mask {
        // At e = 0 the difference is exact, so there the base need not be rounded up.
        let (down, up) = self.base.map_or((0, 0), |base| (base.down, base.up.get()));
        let base = e.abs().min(e.constant(up - down)).int_add(e.constant(down));
        let bound = e.abs().mul_add(e.constant(self.rate_above.get()), base);
        let difference = (a - e).abs();
        // An infinite rate times zero is a NaN of either sign.
        (bound.abs().int_sub(difference) & difference.int_sub(e.constant(V::Lane::INFINITY)))
            .sign_is_set()
    }
}

/// A tolerance, ready for [`classify`](super::classify).
pub(crate) struct Plan {
    pub grid: Grid,
    /// The cheapest test, which the report kernel runs as it goes.
    pub line: Line,
    /// From `abs_rel` and from `rel`.
    pub slopes: [Option<Slope>; 2],
    pub symmetric: bool,
    pub abs: Option<Bracket>,
    pub ulp_error: Option<Bracket>,
    /// Whether a report measures the ULP error of floats.
    pub keeps_ulp_error: bool,
    pub steps: Option<u64>,
    pub both_below: Option<Bracket>,
    pub flush_subnormals: bool,
    /// Under `signed_zeros`, the largest size that rounds to zero.
    pub rounds_to_zero: Option<u64>,
    pub non_finite: NonFinite,
}

impl Plan {
    #[inline(always)]
    pub fn has_slope(&self) -> bool {
        self.slopes[0].is_some() || self.slopes[1].is_some()
    }

    pub fn new<L: Lane>(tolerance: &Tolerance, actual: &Format) -> Self {
        let integer = actual.is_integer();
        let mut abs = tolerance.abs;
        if tolerance.rate == F64Bits::ZERO {
            abs = abs.max(tolerance.base);
        }
        let mut float_ulps = tolerance.ulp_error;
        if integer {
            // An integer's ulp is 1.
            (abs, float_ulps) = (abs.max(float_ulps), F64Bits::ZERO);
        }
        let signed_zeros = tolerance.has(Flag::SignedZeros) && actual.has_two_zeros();
        Self {
            grid: Grid::new::<L>(actual),
            line: Line::of::<L>(tolerance, actual),
            slopes: [
                Slope::new::<L>(tolerance.base, tolerance.rate),
                Slope::new::<L>(F64Bits::ZERO, tolerance.rel),
            ],
            symmetric: tolerance.has(Flag::Symmetric),
            abs: Bracket::new::<L>(abs),
            ulp_error: Bracket::new::<L>(float_ulps),
            keeps_ulp_error: tolerance.has(Flag::UlpError) && !integer,
            steps: tolerance
                .has(Flag::Ulps)
                .then_some(tolerance.ulps.min(L::ALL_ONES)),
            both_below: Bracket::new::<L>(tolerance.both_below),
            flush_subnormals: tolerance.has(Flag::FlushSubnormals) && !integer,
            rounds_to_zero: signed_zeros
                .then(|| nearest::<L>(Dyadic::power_of_two(actual.least_step - 1))),
            non_finite: NonFinite::new::<L>(tolerance, actual),
        }
    }
}

/// The rule for NaNs and infinities, which lanes decide exactly.
#[derive(Clone, Copy)]
pub(crate) struct NonFinite {
    pub nan_equal: bool,
    overflows_to_nan: bool,
    /// The least size that rounds beyond the largest value, or infinity if no overflow passes.
    overflow: u64,
}

impl NonFinite {
    /// Equal values, infinities among them; and two NaNs, if those count as equal.
    #[inline(always)]
    pub fn matches<V: Vector>(self, e: V, a: V) -> V::Mask {
        if self.nan_equal {
            e.eq(a) | (e.is_nan() & a.is_nan())
        } else {
            e.eq(a)
        }
    }

    /// Where `a` is what `e` overflows to: the infinity of its sign, or a NaN if that is allowed.
    #[inline(always)]
    pub fn overflows_alike<V: Vector>(self, e: V, a: V) -> V::Mask {
        let infinity = e.constant(V::Lane::INFINITY) | (e & e.constant(V::Lane::SIGN));
        let is_alike = if self.overflows_to_nan {
            a.is_nan()
        } else {
            a.eq(infinity)
        };
        is_alike & e.constant(self.overflow).le(e.abs())
    }

    pub fn new<L: Lane>(tolerance: &Tolerance, actual: &Format) -> Self {
        let spare_bits = Grid::new::<L>(actual).spare_bits;
        let midpoint = nearest::<L>(actual.limit(false)) + (1u64 << spare_bits).div_ceil(2);
        // The midpoint above the largest value is a tie, which stays with that value if it is even.
        let tie_stays = actual.last_position(false).is_multiple_of(2);
        let overflows_to_nan =
            tolerance.has(Flag::OverflowToNan) && actual.has_nan_but_no_infinity();
        Self {
            nan_equal: tolerance.has(Flag::NanEqual),
            overflows_to_nan,
            overflow: match overflows_to_nan || tolerance.flags.allow_overflow() {
                true => midpoint + u64::from(tie_stays),
                false => L::INFINITY,
            },
        }
    }
}
