//! Codes with scales, in lanes that hold their products exactly.
//!
//! Steps are counted from the rounded quotient q = e / scale. Take any m for which lanes also hold
//! m × scale: a midpoint between two codes, a power of two, an end of the range. Unless `e` is that
//! product, it is a whole ULP from it, which is more than rounding moves q. So the rounded quotient
//! lies on the same side of m as the true one, and steps, ULPs and saturation come out exact.

use super::{Figures, Measurable, Needs, load_or};
use crate::kernel::grid::Spacing;
use crate::kernel::pairs::{Group, Load, VectorOf, slots};
use crate::kernel::plan::subtracts_exactly;
use crate::simd::{Code, Cpu, Isa, Lane, Vector, dispatch};
use core::num::NonZeroUsize;

/// One side of a block, with its codes and zero points as values `T`. What it does not have is empty.
#[derive(Clone, Copy)]
pub(crate) struct ScaledSide<'a, T: Lane> {
    pub codes: &'a [Group<T>],
    pub zero_points: &'a [Group<T>],
    pub scales: &'a [Group<f32>],
    /// The bits of a lane that multiplies every scale.
    pub tensor_scale: Option<u64>,
    /// The bits of a size. Below it, lanes hold every code, and every midpoint between two, times a scale.
    pub limit: u64,
}

/// The values of one side.
struct Dequantised<V: Vector> {
    /// The code less the zero point.
    count: V,
    zero_point: V,
    scale: V,
    value: V,
    is_exact: V::Mask,
}

/// Where a `product` of `factor` lost nothing to underflow: it is normal, or rightly zero. Here and
/// below, sizes are compared by their bits, since a float comparison may be a call on a microcontroller.
#[inline(always)]
fn escaped_underflow<V: Vector>(product: V, factor: V) -> V::Mask {
    product
        .abs()
        .int_gt(product.constant((1 << V::Lane::FRACTION_BITS) - 1))
        | factor.is_zero()
}

impl<T: Lane> ScaledSide<'_, T> {
    #[inline(always)]
    fn values<S: Isa, L: Lane>(&self, isa: S, index: usize) -> Dequantised<VectorOf<L, S>>
    where
        T: Load<L, Code = <T as Lane>::Code>,
        f32: Load<L, Code = [u8; 4]>,
    {
        let mut count = load_or::<S, L, T>(isa, self.codes, index, L::INFINITY);
        let (mut zero_point, mut scale) =
            (count.constant(0), count.constant(L::FORMAT.power_of_two(0)));
        if !self.zero_points.is_empty() {
            zero_point = load_or::<S, L, T>(isa, self.zero_points, index, L::INFINITY);
            count = count - zero_point;
        }
        let (mut value, mut is_exact) = (count, count.constant(self.limit).int_gt(count.abs()));
        if !self.scales.is_empty() {
            scale = load_or::<S, L, f32>(isa, self.scales, index, L::INFINITY);
            if let Some(bits) = self.tensor_scale {
                scale = scale * scale.constant(bits);
            }
            value = count * scale;
            // An infinite scale makes a NaN, which `saturating` must not clamp.
            is_exact = is_exact & escaped_underflow(value, count) & value.is_finite();
        }
        Dequantised {
            count,
            zero_point,
            scale,
            value,
            is_exact,
        }
    }
}

/// The expected side, and the actual one.
impl<L: Lane, T: Lane + Load<L, Code = <T as Lane>::Code>> Measurable<L> for [ScaledSide<'_, T>; 2]
where
    f32: Load<L, Code = [u8; 4]>,
{
    #[inline(always)]
    fn figures<S: Isa>(&self, isa: S, index: usize, needs: &Needs) -> Figures<VectorOf<L, S>> {
        let expected = self[0].values::<S, L>(isa, index);
        let actual = self[1].values::<S, L>(isa, index);
        let (mut e, a, scale) = (expected.value, actual.value, actual.scale);
        let mut is_ordinary = expected.is_exact & actual.is_exact;
        let (zero, grid) = (e.constant(0), needs.grid);
        let (mut quotient, mut steps, mut ulp_error) = (zero, zero, zero);
        if needs.steps || needs.ulp_error || needs.limits.is_some() {
            // A block of zeros often has a zero scale. Any other `e` over that is infinite, and not ordinary.
            quotient = Vector::select(e.is_zero(), zero, e / scale);
            if let Some([least, greatest]) = needs.limits {
                let low = e.constant(least) - actual.zero_point;
                let high = e.constant(greatest) - actual.zero_point;
                // A quotient that vanished would not be beyond a range that ends at zero.
                is_ordinary = is_ordinary & escaped_underflow(quotient, e);
                let is_beyond = (quotient.lt(low) | high.lt(quotient)) & !scale.is_zero();
                quotient = Vector::select(is_beyond, quotient.max(low).min(high), quotient);
                e = Vector::select(is_beyond, quotient * scale, e);
                is_ordinary = is_ordinary & (!is_beyond | escaped_underflow(e, quotient));
            }
            // The module's argument needs the midpoints around the quotient to be within the limit too.
            is_ordinary = is_ordinary & quotient.abs().lt(e.constant(self[1].limit));
        }
        let difference = (a - e).abs();
        if needs.steps {
            steps = grid.steps(grid.spacing, quotient, actual.count);
        }
        if needs.ulp_error {
            let in_codes = Vector::select(difference.is_zero(), zero, difference / scale.abs());
            ulp_error = match grid.spacing {
                Spacing::Integer => in_codes,
                _ => grid.in_ulps(in_codes, quotient),
            };
            is_ordinary = is_ordinary
                & escaped_underflow(in_codes, difference)
                & escaped_underflow(ulp_error, difference)
                & ulp_error.is_finite();
        }
        let is_exact = subtracts_exactly(e, a);
        // Only a quotient by a power of two is sure to be exact.
        let is_power_of_two = (scale.abs() & e.constant(L::INFINITY)).eq(scale.abs());
        Figures {
            is_ordinary: is_ordinary & difference.is_finite(),
            parts: [[e, a]; 2],
            size_e: e.abs(),
            size_a: a.abs(),
            difference,
            signed_difference: a - e,
            product: e * a,
            steps,
            ulp_error,
            is_difference_exact: is_exact,
            is_ulp_error_exact: is_exact & is_power_of_two,
        }
    }
}

/// Writes e, after any saturation to the codes' `limits`, and a; unless the lanes are too short for some codes.
/// No product may overflow or vanish.
pub(crate) fn dequantise<L: Lane, T: Lane + Load<L, Code = <T as Lane>::Code>>(
    cpu: Cpu,
    sides: [ScaledSide<T>; 2],
    limits: Option<[u64; 2]>,
    [expected, actual]: [&mut [Group<L>]; 2],
) -> bool
where
    f32: Load<L, Code = [u8; 4]>,
{
    // Codes that fit an f32 are below 2^17.
    if sides
        .iter()
        .any(|side| side.limit < L::FORMAT.power_of_two(17))
    {
        return false;
    }
    dispatch!(cpu, |isa| {
        // Constants in place of the parts that are absent leave the common case with few branches.
        let [e, a] = sides;
        let lean = [
            ScaledSide {
                scales: &[],
                zero_points: &[],
                ..e
            },
            ScaledSide {
                zero_points: &[],
                ..a
            },
        ];
        match (e.scales, a.zero_points, limits) {
            ([], [], None) => dequantise_on::<_, L, T>(isa, lean, None, [expected, actual]),
            ([], [], Some(_)) => dequantise_on::<_, L, T>(isa, lean, limits, [expected, actual]),
            _ => dequantise_on::<_, L, T>(isa, sides, limits, [expected, actual]),
        }
    });
    true
}

#[inline(always)]
fn dequantise_on<S: Isa, L: Lane, T: Lane + Load<L, Code = <T as Lane>::Code>>(
    isa: S,
    sides: [ScaledSide<T>; 2],
    limits: Option<[u64; 2]>,
    [expected, actual]: [&mut [Group<L>]; 2],
) where
    f32: Load<L, Code = [u8; 4]>,
{
    let outputs = slots::<_, L>(isa, expected).zip(slots::<_, L>(isa, actual));
    for (index, (out_e, out_a)) in outputs.enumerate() {
        let (mut e, a) = (
            sides[0].values::<S, L>(isa, index).value,
            sides[1].values::<S, L>(isa, index),
        );
        if let Some([least, greatest]) = limits {
            let low = (e.constant(least) - a.zero_point) * a.scale;
            let high = (e.constant(greatest) - a.zero_point) * a.scale;
            // This keeps a NaN.
            e = Vector::select(
                a.scale.is_zero(),
                e,
                low.max(high).min(low.min(high).max(e)),
            );
        }
        (*out_e, *out_a) = (e.to_array(), a.value.to_array());
    }
}

/// Fills `out` with `block` copies of each of `values`, less the first `skipped`.
pub(crate) fn repeat_each<C: Code>(
    cpu: Cpu,
    values: &[C],
    skipped: usize,
    block: NonZeroUsize,
    out: &mut [C],
) {
    dispatch!(cpu, |_isa| {
        let (mut rest, mut len) = (&mut *out, block.get() - skipped);
        if block.get() == 1 {
            for (out, value) in rest.iter_mut().zip(values) {
                *out = *value;
            }
            return;
        }
        for &value in values {
            let Some(part) = rest.split_off_mut(..len.min(rest.len())) else {
                return;
            };
            // Blocks are mostly a few vectors long, so a general fill would spend most of its time on
            // starting and ending. The opaque point keeps the compiler from making this loop into one.
            let (sixteens, last) = part.as_chunks_mut::<16>();
            for sixteen in sixteens {
                *sixteen = [value; 16];
                core::hint::black_box(());
            }
            last.fill(value);
            len = block.get();
        }
    });
}
