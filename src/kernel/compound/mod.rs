//! The kernels for scaled and complex values.
//!
//! Each kind turns a vector of pairs into its [`Figures`], with the very bits that the reference
//! gives. Sorting, searching and summing are written once over those. Pairs that lanes cannot
//! measure, NaNs and infinities among them, are left to the reference.
//!
//! Each kind also has a screen, which skips pairs that clearly pass and move no peak of a report.
//! Each test sets the sign bit of every lane that passes: sizes order as their bits do, with a NaN above all.

pub(crate) mod complex;
pub(crate) mod complex_screen;
pub(crate) mod scaled;
pub(crate) mod scaled_screen;
pub(crate) mod sort;
pub(crate) mod sum;

use super::grid::Grid;
use super::pairs::{Group, Load, VectorOf, slots};
use crate::format::Format;
use crate::outcome::Metric;
use crate::rule::reference::LANE_RANGE;
use crate::rule::{Flag, Tolerance};
use crate::simd::{Cpu, Isa, Lane, Vector, dispatch};
use crate::tuning::GROUP;

/// What is known about a vector of pairs. A kernel computes only the fields that it reads.
pub(crate) struct Figures<V: Vector> {
    /// Where the rest is right. There all of it is finite.
    pub is_ordinary: V::Mask,
    /// e and a; or their real parts, and then their imaginary ones.
    pub parts: [[V; 2]; 2],
    /// |e|, |a| and |a − e|, or the moduli that the rule takes. Only the last may be rounded, and only once.
    pub size_e: V,
    pub size_a: V,
    pub difference: V,
    /// a − e and a·e for the sums; or their real parts, with the conjugate of e.
    pub signed_difference: V,
    pub product: V,
    /// An unsigned integer.
    pub steps: V,
    /// Rounded at most twice: as a difference, and as its quotient by a scale.
    pub ulp_error: V,
    /// Where these two are not rounded.
    pub is_difference_exact: V::Mask,
    pub is_ulp_error_exact: V::Mask,
}

impl<V: Vector> Figures<V> {
    /// The relative error is a NaN or infinite where `e` is zero.
    #[inline(always)]
    fn of(&self, metric: Metric) -> V {
        match metric {
            Metric::Abs => self.difference,
            Metric::Rel => self.difference / self.size_e,
            Metric::Steps => self.steps,
            Metric::UlpError => self.ulp_error,
        }
    }
}

/// The costly figures that are wanted, and what they are measured by. The others are zero.
#[derive(Clone, Copy)]
pub(crate) struct Needs {
    grid: Grid,
    pub steps: bool,
    pub ulp_error: bool,
    /// The bits of the least and the greatest code, under `saturating`.
    limits: Option<[u64; 2]>,
}

impl Needs {
    pub fn new<L: Lane>(tolerance: &Tolerance, actual: &Format) -> Self {
        Self {
            grid: Grid::new::<L>(actual),
            steps: tolerance.has(Flag::Ulps),
            ulp_error: tolerance.has(Flag::UlpError),
            limits: (tolerance.has(Flag::Saturating)).then(|| super::plan::limits::<L>(actual)),
        }
    }

    /// With at most one `metric` wanted.
    #[inline(always)]
    fn only(mut self, metric: Option<Metric>) -> Self {
        self.steps = metric == Some(Metric::Steps);
        self.ulp_error = metric == Some(Metric::UlpError);
        self
    }
}

/// A block of compound pairs, ready to be measured in lanes `L`.
pub(crate) trait Measurable<L: Lane> {
    /// The figures of the block's vector number `index`. Beyond the block, none is ordinary.
    fn figures<S: Isa>(&self, isa: S, index: usize, needs: &Needs) -> Figures<VectorOf<L, S>>;
}

/// Vector number `index` of `codes`, which hold values `T`. If there is none, it has the bits `absent`.
#[inline(always)]
fn load_or<S: Isa, L: Lane, T: Load<L>>(
    isa: S,
    codes: &[[T::Code; GROUP]],
    index: usize,
    absent: u64,
) -> VectorOf<L, S> {
    match VectorOf::<L, S>::arrays(codes.as_flattened()).get(index) {
        Some(codes) => T::load(isa, codes),
        None => Vector::splat(isa, absent),
    }
}

/// Where an f64 is zero or within [`LANE_RANGE`]. Its square is then zero or normal, and so is that of
/// its difference from any other such.
#[inline(always)]
fn squares_safely<V: Vector>(value: V) -> V::Mask {
    let least = value.constant(Format::F64.power_of_two(LANE_RANGE.start));
    let limit = value.constant(Format::F64.power_of_two(LANE_RANGE.end));
    // Sizes are compared by their bits, since a float comparison may be a call on a microcontroller.
    (value.is_zero() | !least.int_gt(value.abs())) & limit.int_gt(value.abs())
}

/// Writes one metric of each pair. Those of pairs that are not ordinary mean nothing.
pub(crate) fn write<L: Lane>(
    cpu: Cpu,
    pairs: &impl Measurable<L>,
    needs: &Needs,
    metric: Metric,
    out: &mut [Group<L>],
) {
    let needs = needs.only(Some(metric));
    dispatch!(cpu, |isa| {
        for (index, out) in slots::<_, L>(isa, out).enumerate() {
            *out = pairs.figures(isa, index, &needs).of(metric).to_array();
        }
    });
}

/// Writes e and a, or one `part` of them. Where a pair is not ordinary, `e` is NaN.
pub(crate) fn write_values<L: Lane>(
    cpu: Cpu,
    pairs: &impl Measurable<L>,
    needs: &Needs,
    part: usize,
    [expected, actual]: [&mut [Group<L>]; 2],
) {
    let needs = needs.only(None);
    dispatch!(cpu, |isa| {
        let outputs = slots::<_, L>(isa, expected).zip(slots::<_, L>(isa, actual));
        for (index, (out_e, out_a)) in outputs.enumerate() {
            let pair = pairs.figures(isa, index, &needs);
            let [e, a] = pair.parts[part % 2];
            *out_e = Vector::select(pair.is_ordinary, e, e.constant(L::ALL_ONES)).to_array();
            *out_a = a.to_array();
        }
    });
}
