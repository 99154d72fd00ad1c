//! What a thread of a GPU asks about one pair. All but [`Screen::new`] is compiled for the device too.

use super::grid::{Grid, Spacing};
use super::plan::{Bracket, Line, Plan};
use crate::format::{DType, F64Bits, Format, Formats};
use crate::rule::Tolerance;
use crate::rule::reference::{LANE_RANGE, SERIES, Series, Sums};
use crate::simd::{Code, Lane, Mask, Portable, Vector};

/// What a device computes in: f32 where both types fit one, else f64.
pub trait Real: Lane + Default + Into<f64> {
    /// The value of a code.
    #[inline(always)]
    fn widen(dtype: DType, code: u64) -> Self {
        Self::from_code(match Self::INDEX {
            0 => dtype.format().widen_to_f32(code as u32).to_bits().into(),
            _ => dtype.format().widen_to_f64(code).to_bits(),
        })
    }
}

impl Real for f32 {}
impl Real for f64 {}

/// What a device makes of a pair. It counts each sort but the last, which it lists for the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// Finite, and sure to pass.
    Passes,
    /// Two NaNs that pass.
    Nans,
    /// Two infinities of one sign.
    Infinities,
    /// Left out for its size.
    Huge,
    /// Any other.
    Unsure,
}

/// A tolerance as flat constants, which have the same layout on a device.
#[derive(Clone, Copy)]
#[repr(C)]
#[allow(missing_debug_implementations)]
pub struct Screen {
    line: Line,
    abs: Bracket,
    grid: Grid,
    /// Fewer steps than these pass.
    steps: u64,
    /// The sizes besides zero whose steps and sums are right in lanes.
    ordinary: [u64; 2],
    /// The least |e| that is left out, or a NaN.
    huge: u64,
    nan_equal: bool,
}

#[inline(always)]
fn lanes<L: Lane>(pair: [L; 2]) -> [L::Vector<Portable>; 2] {
    pair.map(|value| Vector::splat(Portable, value.to_code()))
}

#[inline(always)]
fn bits<V: Vector>(lane: V) -> u64 {
    lane.to_array().as_ref()[0].bits()
}

impl Screen {
    /// The bounds must suffice, without saturation. This needs the default floating-point mode.
    pub(crate) fn new<L: Lane>(tolerance: &Tolerance, formats: &Formats, cut: Option<f64>) -> Self {
        let plan = Plan::new::<L>(tolerance, formats.actual);
        let power = |power| L::nearest(f64::from_bits(Format::F64.power_of_two(power)));
        let ceiling = match plan.grid.spacing {
            Spacing::Integer => Grid::integer_limit::<L>(),
            // A device adds more terms in f64 than a segment has.
            _ => power(Sums::lane_ceiling(formats).min(LANE_RANGE.end - 10)),
        };
        let huge = cut.and_then(|cut| Bracket::new::<L>(F64Bits::new(cut)));
        Self {
            line: plan.line,
            abs: plan.abs.unwrap_or(Bracket {
                down: 0,
                up: core::num::NonZero::<u64>::MIN,
            }),
            grid: plan.grid,
            steps: match tolerance.is_any_finite() {
                true => u64::MAX,
                false => plan.steps.map_or(0, |steps| steps.saturating_add(1)),
            },
            ordinary: [power(LANE_RANGE.start), ceiling],
            huge: huge.map_or(L::ALL_ONES, |huge| huge.up.get()),
            nan_equal: plan.non_finite.nan_equal,
        }
    }

    /// Takes the expected value, and the actual one.
    #[inline(always)]
    pub fn sort<L: Real>(&self, pair: [L; 2]) -> Sort {
        let ([e, a], [floor, ceiling]) = (lanes(pair), self.ordinary);
        let is_ordinary = |size: L::Vector<Portable>| {
            // No f32 is too small.
            let is_tiny = L::INDEX == 1 && (1..floor).contains(&bits(size));
            size.lt(size.constant(ceiling)).all() && !is_tiny
        };
        let difference = (a - e).abs();
        if e.constant(self.huge).le(e.abs()).all() {
            Sort::Huge
        } else if is_ordinary(e.abs()) && is_ordinary(a.abs()) && difference.is_finite().all() {
            let passes = self.line.surely_holds(difference, e.abs()).all()
                || self.abs.surely_holds(difference, e, a).all()
                || bits(self.grid.steps(self.grid.spacing, e, a)) < self.steps;
            if passes { Sort::Passes } else { Sort::Unsure }
        } else if e.eq(a).all() && !e.is_finite().all() {
            Sort::Infinities
        } else if self.nan_equal && (e.is_nan() & a.is_nan()).all() {
            Sort::Nans
        } else {
            Sort::Unsure
        }
    }

    /// Ranks the absolute error, the relative error and the steps of a pair that passes, from 1 up, as a
    /// report does. A zero `e` has no relative error, and `None` is for one that overflows.
    #[inline(always)]
    pub fn ranks<L: Real>(&self, pair: [L; 2]) -> Option<[u64; 3]> {
        let [e, a] = lanes(pair);
        let (abs, steps) = ((a - e).abs(), self.grid.steps(self.grid.spacing, e, a));
        let rel = if e.is_zero().all() {
            0
        } else {
            bits(abs / e.abs()) + 1
        };
        (rel <= L::INFINITY).then_some([bits(abs) + 1, rel, bits(steps) + 1])
    }
}

/// What a pair that passes adds to each sum.
#[inline(always)]
pub fn terms([e, a]: [f64; 2]) -> [f64; SERIES] {
    Series::terms([e.abs(), a.abs(), (a - e).abs(), a - e, a * e], |x| x * x)
}
