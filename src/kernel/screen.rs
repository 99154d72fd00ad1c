//! The first stage of a verdict: skipping pairs that one cheap test passes.

use super::grid::Grid;
use super::pairs::Load;
use super::plan::{Line, Ramp, limits};
use super::skip::{Test, skip};
use crate::format::Format;
use crate::rule::{Flag, Tolerance};
use crate::simd::{Code, Cpu, Lane, Mask, Vector, dispatch};
use crate::tuning::SPECIALISED_LOOPS;

/// Takes equally many expected and actual codes, and returns how many leading pairs surely pass.
pub(crate) type Screen = fn(Cpu, &Tolerance, &[u8], &[u8]) -> usize;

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
#[derive(Clone, Copy, PartialEq, PartialOrd)]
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

    /// An integer that is negative where a finite pair passes.
    #[inline(always)]
    pub fn margin<V: Vector>(self, e: V, a: V) -> V {
        // Opposite values differ by the least integer, whose size stays negative. The subtraction then
        // wraps it around to a positive one.
        a.int_sub(e).int_abs().int_sub(e.constant(self.0 + 1))
    }
}

impl Test for Nearby {
    #[inline(always)]
    fn passes<V: Vector>(self, e: V, a: V) -> V::Mask {
        // The second term is negative where the difference is finite, which needs both values to be.
        (self.margin(e, a) & (a - e).abs().int_sub(e.constant(V::Lane::INFINITY))).sign_is_set()
    }
}

/// The ULP error, [scaled](Self::scaled), is below the lane value whose bits are `limit`.
#[derive(Clone, Copy)]
pub(super) struct FewUlps {
    pub grid: Grid,
    pub limit: u64,
}

impl FewUlps {
    /// The bits of an f64 `error` without the second factor of [`Grid::per_ulp`], or less. Lanes then hold the errors
    /// of small values against a zero too. A multiplication may be in software.
    #[inline(always)]
    pub fn scaled(format: &Format, error: u64) -> u64 {
        error.saturating_sub(u64::from(format.precision.saturating_sub(2)) << 52)
    }
}

impl Test for FewUlps {
    #[inline(always)]
    fn passes<V: Vector>(self, e: V, a: V) -> V::Mask {
        ((a - e).abs() * self.grid.per_ulp(e).0).lt(e.constant(self.limit))
    }
}

/// All the cheap tests of a tolerance, of which a pair must pass one.
#[derive(Clone, Copy)]
pub(super) struct AnyBound {
    pub line: Line,
    pub nearby: Option<Nearby>,
    pub few_ulps: Option<FewUlps>,
}

impl AnyBound {
    #[inline(always)]
    pub fn of<L: Lane>(tolerance: &Tolerance, actual: &Format) -> Self {
        // The line stands for an integer's steps and ULPs too.
        let counts = |flag| tolerance.has(flag) && !actual.is_integer();
        let grid = Grid::new::<L>(actual);
        Self {
            line: Line::of::<L>(tolerance, actual),
            nearby: counts(Flag::Ulps).then(|| Nearby::new::<L>(tolerance.ulps, grid.spare_bits)),
            few_ulps: counts(Flag::UlpError).then(|| FewUlps {
                grid,
                limit: L::nearest(f64::from_bits(FewUlps::scaled(
                    actual,
                    tolerance.ulp_error.bits(),
                )))
                .max(1),
            }),
        }
    }
}

impl Test for AnyBound {
    #[inline(always)]
    fn passes<V: Vector>(self, e: V, a: V) -> V::Mask {
        let mut passes = self.line.passes(e, a);
        if let Some(nearby) = self.nearby {
            passes = passes.or_else(
                #[inline(always)]
                || nearby.passes(e, a),
            );
        }
        if let Some(few_ulps) = self.few_ulps {
            passes = passes.or_else(
                #[inline(always)]
                || few_ulps.passes(e, a),
            );
        }
        passes
    }
}

/// A line that is tried once `e` is clamped to the `limits` of an integer type.
#[derive(Clone, Copy)]
struct Saturating {
    line: Line,
    limits: [u64; 2],
}

impl Test for Saturating {
    #[inline(always)]
    fn passes<V: Vector>(self, e: V, a: V) -> V::Mask {
        // Unlike `max` and `min`, this keeps a NaN.
        let (low, high) = (e.constant(self.limits[0]), e.constant(self.limits[1]));
        let clamped = V::select(e.lt(low), low, V::select(high.lt(e), high, e));
        self.line.passes(clamped, a)
    }
}

/// A [`Screen`] for formats `E` and `A`, holding actual values of a float `format`, or lanes of any.
/// It knows nothing of `saturating`: the expected values must be within the format's range.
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
    let any = AnyBound::of::<L>(tolerance, format);
    let has_line =
        tolerance.has(Flag::AbsRel) || tolerance.has(Flag::Rel) || tolerance.has(Flag::Abs);
    // One bound is often enough, and faster alone. The others join in where it stops.
    let passed = match (any.nearby, any.few_ulps, any.line.as_ramp()) {
        (Some(nearby), ..) if !has_line => count::<L, E, A>(cpu, nearby, expected, actual),
        (_, Some(few_ulps), _) if !has_line && SPECIALISED_LOOPS => {
            count::<L, E, A>(cpu, few_ulps, expected, actual)
        }
        (.., Some(ramp)) if SPECIALISED_LOOPS => count::<L, E, A>(cpu, ramp, expected, actual),
        _ => count::<L, E, A>(cpu, any.line, expected, actual),
    };
    match (expected.get(passed..), actual.get(passed..)) {
        (Some(expected @ [_, ..]), Some(actual))
            if any.nearby.is_some() || any.few_ulps.is_some() =>
        {
            passed + count::<L, E, A>(cpu, any, expected, actual)
        }
        _ => passed,
    }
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

/// A [`Screen`] for an f32 reference and integers `A` of `format`.
#[inline(always)]
pub(crate) fn screen_fixed_point<L: Lane, A: Load<L>>(
    cpu: Cpu,
    tolerance: &Tolerance,
    format: &Format,
    expected: &[u8],
    actual: &[u8],
) -> usize
where
    f32: Load<L>,
{
    let (expected, actual) = (Code::split(expected), Code::split(actual));
    let line = Line::of::<L>(tolerance, format);
    if tolerance.has(Flag::Saturating) {
        let limits = limits::<L>(format);
        count::<L, f32, A>(cpu, Saturating { line, limits }, expected, actual)
    } else {
        count::<L, f32, A>(cpu, line, expected, actual)
    }
}

/// The number of leading pairs that `test` is found to pass.
#[inline(always)]
fn count<L: Lane, E: Load<L>, A: Load<L>>(
    cpu: Cpu,
    test: impl Test,
    expected: &[E::Code],
    actual: &[A::Code],
) -> usize {
    dispatch!(cpu, |isa| skip::<_, L, E, A>(isa, test, expected, actual)
        .pairs)
}
