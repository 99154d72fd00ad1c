//! A second look, in pairs of f64, at what [`classify`](super::classify) found too close to call.
//!
//! The difference and each bound are worked out with their rounding errors, exactly. Only the sum of those errors
//! is rounded, so what is left to the reference agrees with its bound to about 100 bits, and is no plain tie.

use super::classify::Verdicts;
use super::grid::Grid;
use super::pairs::{LanePairs, Load};
use super::sum::Summable;
use crate::format::Format;
use crate::rule::{Flag, Tolerance};
use crate::simd::{Cpu, Isa, Mask, Vector, dispatch};
use core::ops::{Add, Sub};

/// Decides nearly all of the unsure pairs, which are finite and meet no bound that lanes decide exactly.
#[inline(never)]
pub(crate) fn decide<L: Summable>(
    cpu: Cpu,
    (tolerance, actual): (&Tolerance, &Format),
    lanes: LanePairs<L>,
    verdicts: &mut Verdicts,
) {
    dispatch!(cpu, |isa| decide_on(
        isa, tolerance, actual, lanes, verdicts
    ));
}

#[inline(always)]
fn decide_on<S: Isa, L: Summable>(
    isa: S,
    tolerance: &Tolerance,
    actual: &Format,
    lanes: LanePairs<L>,
    Verdicts { failed, unsure }: &mut Verdicts,
) {
    let (grid, zero) = (Grid::new::<f64>(actual), S::F64::splat(isa, 0));
    let [base, rate, rel, abs, ulps] = [
        tolerance.base,
        tolerance.rate,
        tolerance.rel,
        tolerance.abs,
        tolerance.ulp_error,
    ]
    .map(|it| it.bits());
    // Each is a base, a rate, and whether that goes by ulp(e).
    let bounds = [
        (base, rate, false),
        (0, rel, false),
        (abs, 0, false),
        (0, ulps, true),
    ];
    let groups = lanes.expected.iter().zip(lanes.actual);
    for ((expected, actual_lanes), (failed, unsure)) in
        groups.zip(failed.0.iter_mut().zip(&mut unsure.0))
    {
        let pairs = S::F64::arrays(expected)
            .iter()
            .zip(S::F64::arrays(actual_lanes));
        let (mut passed, mut broken, is_open) = (0, 0, *unsure != 0);
        for (vector, (e, a)) in pairs.enumerate().filter(|_| is_open) {
            let (e, a) = (
                <L as Load<f64>>::load(isa, e),
                <L as Load<f64>>::load(isa, a),
            );
            let (mut holds, mut breaks) = (zero.is_nan(), !e.eq(a));
            for &(base, rate, by_ulp) in &bounds {
                let size = match by_ulp {
                    _ if base | rate == 0 => continue,
                    false if tolerance.has(Flag::Symmetric) => e.abs().max(a.abs()),
                    false => e.abs(),
                    true if actual.is_integer() => power(e, 0),
                    true => power(e, 0) / grid.per_ulp(e).0 / grid.per_ulp(e).1,
                };
                let [meets, misses] =
                    hold_or_break([e, a], e.constant(base), e.constant(rate), size);
                (holds, breaks) = (holds | meets, breaks & misses);
            }
            passed |= holds.bits() << (vector * S::F64::LANES);
            broken |= breaks.bits() << (vector * S::F64::LANES);
        }
        *failed |= *unsure & broken & !passed;
        *unsure &= !(passed | broken);
    }
}

/// Where |a − e| is surely at most `base` + `rate`·`size`, and where it is surely more. An overflow on the way
/// makes a NaN, and so neither.
#[inline(always)]
fn hold_or_break<V: Vector<Lane = f64>>([e, a]: [V; 2], base: V, rate: V, size: V) -> [V::Mask; 2] {
    // Values near the end of the range are brought down, where that loses nothing.
    let is_large = power(e, 990).lt(e.abs().max(a.abs()));
    let unit = V::select(is_large, power(e, -64), power(e, 0));
    let least = e
        .abs()
        .min(a.abs())
        .min(V::select(base.is_zero(), e.abs(), base));
    let (e, a, base, size) = (e * unit, a * unit, base * unit, size * unit);

    let [difference, lost] = two_sum(a, e ^ e.constant(1 << 63));
    let (lost, difference) = (lost ^ (difference & e.constant(1 << 63)), difference.abs());
    let [product, of_product] = two_product(rate, size);
    let [bound, of_bound] = two_sum(base, product);
    // The error of a product ends 106 bits below it, and must not underflow.
    let is_exact = (power(e, -960).lt(product) | rate.is_zero() | size.is_zero())
        & (!is_large | power(e, -950).lt(least));
    // The first difference is exact unless it decides alone. The two after it err by 2⁻⁵³ of their terms each.
    let excess = (difference - bound) + ((lost - of_bound) - of_product);
    let margin = (lost.abs() + of_bound.abs() + of_product.abs()) * power(e, -50);
    // An infinite bound has no rounding error to go by.
    let is_far_within = (difference + difference).lt(bound);
    [
        is_exact & ((excess + margin).le(e.constant(0)) | is_far_within),
        is_exact & margin.lt(excess),
    ]
}

#[inline(always)]
fn power<V: Vector>(like: V, exponent: i32) -> V {
    like.constant(Format::F64.power_of_two(exponent))
}

/// The rounded sum and its error (Knuth).
#[inline(always)]
pub(crate) fn two_sum<T: Copy + Add<Output = T> + Sub<Output = T>>(x: T, y: T) -> [T; 2] {
    let sum = x + y;
    let of_y = sum - x;
    [sum, (x - (sum - of_y)) + (y - of_y)]
}

/// The rounded product and its error (Dekker), from halves of 26 bits.
#[inline(always)]
fn two_product<V: Vector>(x: V, y: V) -> [V; 2] {
    let splitter = power(x, 27) + power(x, 0);
    let (high_x, high_y) = (
        x * splitter - (x * splitter - x),
        y * splitter - (y * splitter - y),
    );
    let (low_x, low_y, product) = (x - high_x, y - high_y, x * y);
    [
        product,
        ((high_x * high_y - product) + high_x * low_y + low_x * high_y) + low_x * low_y,
    ]
}
