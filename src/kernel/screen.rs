//! The first stage of a verdict: skipping pairs that one cheap test passes.

use super::grid::Grid;
use super::pairs::{Load, Pairs, VectorOf};
use super::plan::{Line, Ramp};
use crate::format::Format;
use crate::simd::{Code, Cpu, Isa, Lane, Portable, Vector, dispatch};
use crate::tolerance::{Flag, Tolerance};
use crate::tuning::GROUP;
use crate::tuning::SPECIALISED_LOOPS;

/// Takes equally many expected and actual codes, and returns how many leading pairs surely pass.
/// It knows nothing of `saturating`: the caller has clamped the expected values, or does not call it.
pub(crate) type Screen = fn(Cpu, &Tolerance, &[u8], &[u8]) -> usize;

/// A test that passes no pair that the rule fails.
pub(crate) trait Test: Copy {
    fn passes<V: Vector>(self, e: V, a: V) -> V::Mask;
}

impl Test for Line {
    #[inline(always)]
    fn passes<V: Vector>(self, e: V, a: V) -> V::Mask {
        self.surely_holds((a - e).abs(), e.abs())
    }
}

impl Test for Ramp {
    #[inline(always)]
    fn passes<V: Vector>(self, e: V, a: V) -> V::Mask {
        (a - e).abs().lt(self.at(e.abs()))
    }
}

/// The bit patterns, as integers, are at most this far apart.
#[derive(Clone, Copy)]
pub(crate) struct Nearby(u64);

impl Nearby {
    /// Passes only finite pairs of one sign within `steps` steps of a type with `spare_bits`.
    ///
    /// A step spans 2^`spare_bits` lane patterns, or more among the type's subnormals, and anything
    /// short of half a step more rounds back. Finite patterns of opposite signs are over
    /// 2^`FRACTION_BITS` apart, even when the subtraction wraps: hence the cap.
    #[inline(always)]
    pub fn new<L: Lane>(steps: u64, spare_bits: u32) -> Self {
        let cap = 1 << L::FRACTION_BITS;
        let short_of_half = ((1 << spare_bits) - 1) / 2;
        Self(((steps.min(cap >> spare_bits) << spare_bits) + short_of_half).min(cap))
    }
}

impl Test for Nearby {
    #[inline(always)]
    fn passes<V: Vector>(self, e: V, a: V) -> V::Mask {
        // The offset moves the range −n..=n to the bottom of the signed integers.
        let shifted = a.int_sub(e).int_add(e.constant(V::Lane::SIGN + self.0));
        e.constant(V::Lane::SIGN + 2 * self.0 + 1).int_gt(shifted) & (a - e).is_finite()
    }
}

/// The ULP error is below `limit`, the bits of the bound's nearest lane value.
#[derive(Clone, Copy)]
struct FewUlps {
    grid: Grid,
    limit: u64,
}

impl Test for FewUlps {
    #[inline(always)]
    fn passes<V: Vector>(self, e: V, a: V) -> V::Mask {
        self.grid
            .in_ulps((a - e).abs(), e)
            .lt(e.constant(self.limit))
    }
}

/// A [`Screen`] for formats `E` and `A`, holding actual values of format `format`.
#[inline(always)]
pub(crate) fn screen<L: Lane, E: Load<L>, A: Load<L>>(
    cpu: Cpu,
    tolerance: &Tolerance,
    format: &Format,
    expected: &[u8],
    actual: &[u8],
) -> usize {
    if !tolerance.bounds_suffice() {
        return 0;
    }
    let (expected, actual) = (E::Code::split(expected), A::Code::split(actual));
    // Each of the tolerance's tests goes on from where the one before stopped.
    let mut passed = 0;
    if format.is_integer()
        || tolerance.has(Flag::AbsRel)
        || tolerance.has(Flag::Rel)
        || tolerance.has(Flag::Abs)
    {
        let line = Line::of::<L>(tolerance, format);
        passed = match line.without_floor() {
            Some(ramp) if SPECIALISED_LOOPS => skip::<L, E, A>(cpu, ramp, expected, actual, passed),
            _ => skip::<L, E, A>(cpu, line, expected, actual, passed),
        };
    }
    if !format.is_integer() && tolerance.has(Flag::Ulps) {
        let test = Nearby::new::<L>(tolerance.ulps, Grid::new::<L>(format).spare_bits);
        passed = skip::<L, E, A>(cpu, test, expected, actual, passed);
    }
    if !format.is_integer() && tolerance.has(Flag::UlpError) {
        let test = FewUlps {
            grid: Grid::new::<L>(format),
            limit: L::nearest(tolerance.ulp_error.get()).max(1),
        };
        passed = skip::<L, E, A>(cpu, test, expected, actual, passed);
    }
    passed
}

/// The index, from `start` on, of the first group in which `test` does not pass every pair; or the length.
#[inline(always)]
pub(crate) fn skip<L: Lane, E: Load<L>, A: Load<L>>(
    cpu: Cpu,
    test: impl Test,
    expected: &[E::Code],
    actual: &[A::Code],
    start: usize,
) -> usize {
    let (Some(expected), Some(actual)) = (expected.get(start..), actual.get(start..expected.len()))
    else {
        return 0;
    };
    start
        + dispatch!(cpu, |isa| skip_on::<_, L, E, A>(
            isa, test, expected, actual
        ))
}

/// Goes by whole groups, and then takes what is left by vectors and by single pairs.
#[inline(always)]
fn skip_on<S: Isa, L: Lane, E: Load<L>, A: Load<L>>(
    isa: S,
    test: impl Test,
    expected: &[E::Code],
    actual: &[A::Code],
) -> usize {
    let ((mut groups_e, tail_e), (mut groups_a, tail_a)) =
        (expected.as_chunks::<GROUP>(), actual.as_chunks::<GROUP>());
    let mut passed = 0;
    while let ([expected, later_e @ ..], [actual, later_a @ ..]) = (groups_e, groups_a) {
        let pairs = Pairs::<S, L, E, A> {
            isa,
            expected,
            actual,
        };
        pairs.prefetch();
        if !all_pass(&pairs, test) {
            return passed;
        }
        (groups_e, groups_a, passed) = (later_e, later_a, passed + GROUP);
    }
    let whole = tail_e.len() - tail_e.len() % VectorOf::<L, S>::LANES;
    let vectors = Pairs::<S, L, E, A> {
        isa,
        expected: tail_e,
        actual: tail_a,
    };
    let (Some(expected), Some(actual)) = (tail_e.get(whole..), tail_a.get(whole..)) else {
        return passed;
    };
    let singles = Pairs::<_, L, E, A> {
        isa: Portable,
        expected,
        actual,
    };
    if all_pass(&vectors, test) && all_pass(&singles, test) {
        passed + tail_e.len()
    } else {
        passed
    }
}

#[inline(always)]
fn all_pass<S: Isa, L: Lane, E: Load<L>, A: Load<L>>(
    pairs: &Pairs<S, L, E, A>,
    test: impl Test,
) -> bool {
    pairs.all(
        #[inline(always)]
        |e, a| test.passes(e, a),
    )
}

/// [`screen`] for pairs that are lanes already, compiled once for all formats.
#[inline(never)]
pub(crate) fn screen_lanes<L: Lane>(
    cpu: Cpu,
    tolerance: &Tolerance,
    format: &Format,
    expected: &[u8],
    actual: &[u8],
) -> usize {
    screen::<L, L, L>(cpu, tolerance, format, expected, actual)
}
