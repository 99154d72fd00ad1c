//! The largest values and differences, which both modes report.

use super::Point;
use super::data_type::float;
use crate::compat::preset::LanePairs;
use crate::simd::{Cpu, Isa, Mask, Vector, dispatch};
use crate::tuning::Word;

/// The largest sizes so far. NaNs are passed over.
#[derive(Clone, Copy, Default)]
pub(super) struct Maxima {
    pub expected: f32,
    pub actual: f32,
    pub diff: f32,
    pub rel_diff: f32,
}

impl Maxima {
    pub fn raise(&mut self, point: &Point) {
        self.expected = self.expected.max(point.expected.abs());
        self.actual = self.actual.max(point.actual.abs());
        self.diff = self.diff.max(point.diff);
        self.rel_diff = self.rel_diff.max(point.rel_diff);
    }

    /// The maxima after a block, and whether all its differences are finite.
    #[inline(never)]
    pub fn after(self, cpu: Cpu, lanes: LanePairs<f32>) -> (Self, bool) {
        dispatch!(cpu, |isa| self.after_on(isa, lanes))
    }

    /// As [`raise`](Self::raise) for each pair, but a group is divided only if it may hold a new maximum.
    #[inline(always)]
    fn after_on<S: Isa>(self, isa: S, lanes: LanePairs<f32>) -> (Self, bool) {
        let zero = S::F32::splat(isa, 0);
        let (mut of_e, mut of_g) = (float(zero, self.expected), float(zero, self.actual));
        let (mut of_d, mut of_r) = (float(zero, self.diff), float(zero, self.rel_diff));
        let every_lane = S::F32::mask_from_bits(isa, Word::MAX);
        let mut finite = every_lane;
        for pairs in lanes.groups(isa) {
            pairs.prefetch();
            let mut below = every_lane;
            pairs.each(
                #[inline(always)]
                |_, e, g| {
                    let (d, size) = ((e - g).abs(), e.abs());
                    (of_e, of_g, of_d) = (raise(of_e, size), raise(of_g, g.abs()), raise(of_d, d));
                    below = below & is_within(d, size, of_r, e.constant(1));
                },
            );
            // Dividing is slow, and few groups hold a new maximum.
            if !below.all() {
                pairs.each(
                    #[inline(always)]
                    |_, e, g| {
                        let (d, size) = ((e - g).abs(), e.abs());
                        of_r = raise(of_r, relative(d, size));
                        finite = finite & d.is_finite();
                    },
                );
            }
        }
        let maxima = Self {
            expected: largest(of_e),
            actual: largest(of_g),
            diff: largest(of_d),
            rel_diff: largest(of_r),
        };
        (maxima, finite.all())
    }
}

/// [`Point::rel_diff`], where `size` is that of the expected value.
#[inline(always)]
fn relative<V: Vector<Lane = f32>>(diff: V, size: V) -> V {
    V::select(float(size, f32::MIN_POSITIVE).lt(size), diff / size, diff)
}

/// Whether `diff` is below `least`, or its relative difference is surely at most `rate`.
///
/// Strictly below the rounded product is within the true one, and so the rounded quotient is within
/// `rate`. Where benchdnn does not divide, `size` is below 1, so the difference itself is.
#[inline(always)]
pub(super) fn is_within<V: Vector>(diff: V, size: V, rate: V, least: V) -> V::Mask {
    // The maximum is of integers. So `least` replaces a negative product, and a NaN with its sign set;
    // no difference is below any other NaN.
    diff.lt((size * rate).int_max(least))
}

#[inline(always)]
fn raise<V: Vector>(maxima: V, sizes: V) -> V {
    // NaNs are dropped first, so that only one operation depends on the loop's previous iteration.
    maxima.int_max(V::select(sizes.is_nan(), sizes.constant(0), sizes))
}

#[inline(always)]
fn largest<V: Vector<Lane = f32>>(sizes: V) -> f32 {
    f32::from_bits(sizes.largest() as u32)
}
