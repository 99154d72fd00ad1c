//! The screen for complex values. It compares squares, and so needs no root.

use crate::format::{F64Bits, Format};
use crate::kernel::grid::Grid;
use crate::kernel::pairs::{Load, VectorOf, prefetch};
use crate::kernel::screen::Nearby;
use crate::kernel::skip::{Peaks, Skipped};
use crate::rule::{Flag, Tolerance};
use crate::simd::{Code, Cpu, Isa, Lane, Mask, Vector, dispatch};
use crate::tuning::GROUP;

/// Steps by which each bound and peak is lowered. One undoes its conversion, and the rest take thirty
/// roundings or more off its square. The two squares that are compared have nine between them. In f64
/// lanes, the rule's own rounding of its moduli and their quotient counts for up to fourteen more.
const MARGIN: u64 = 16;

/// It holds |a − e|² against t² + |r·e|², which is at most (t + r·|e|)².
#[derive(Clone, Copy)]
pub(crate) struct ComplexScreen {
    base: u64,
    rate: u64,
    abs: u64,
    /// The absolute error, the relative error, and the steps of each part.
    peaks: Option<(u64, u64, Nearby)>,
}

/// `term` + |`factor`·value|².
#[inline(always)]
fn plus_square<V: Vector>(term: V, factor: u64, [re, im]: [V; 2]) -> V {
    let (re, im) = (re * re.constant(factor), im * im.constant(factor));
    re.mul_add(re, im.mul_add(im, term))
}

impl ComplexScreen {
    /// `None` for a report that keeps the ULP error, since the screen has no test of that.
    pub fn new<L: Lane>(
        tolerance: &Tolerance,
        actual: &Format,
        peaks: Option<Peaks>,
    ) -> Option<Self> {
        let lowered = |value: F64Bits| L::nearest(value.get()).saturating_sub(MARGIN);
        let lowered_bits = |bits| lowered(F64Bits::new(f64::from_bits(bits)));
        let peaks = match peaks {
            Some(peaks) if peaks.ulp_error.is_some() => return None,
            Some(peaks) => {
                let steps = Nearby::new::<L>(peaks.steps, Grid::new::<L>(actual).spare_bits);
                Some((lowered_bits(peaks.abs), lowered_bits(peaks.rel), steps))
            }
            None => None,
        };
        Some(Self {
            base: lowered(tolerance.base),
            rate: lowered(if tolerance.has(Flag::AbsRel) {
                tolerance.rate
            } else {
                tolerance.rel
            }),
            abs: lowered(tolerance.abs),
            peaks,
        })
    }

    /// Takes two vectors of interleaved parts from each side.
    #[inline(always)]
    fn signs<V: Vector>(&self, e: [V; 2], a: [V; 2]) -> V {
        let zero = e[0].constant(0);
        let ([d_re, d_im], parts_e) = ((a[0] - e[0]).unzip(a[1] - e[1]), e[0].unzip(e[1]));
        // The least normal value is more than underflow can take from these squares, or add to them.
        let least = zero.constant(1 << V::Lane::FRACTION_BITS);
        let squared = d_re.mul_add(d_re, d_im.mul_add(d_im, least)).abs();
        let (base, abs) = (zero.constant(self.base), zero.constant(self.abs));
        let mut limit = plus_square(base * base, self.rate, parts_e).max(abs * abs);
        let mut steps = zero.constant(V::Lane::SIGN);
        if let Some((abs, rel, nearby)) = self.peaks {
            let abs = zero.constant(abs);
            limit = limit.min(abs * abs).min(plus_square(zero, rel, parts_e));
            steps = nearby.margin(e[0], a[0]) & nearby.margin(e[1], a[1]);
        }
        // An `e` that is not finite can make the limit a NaN, whose bits are above all. So the square
        // must be finite as well.
        let is_within =
            squared.int_sub(limit.abs()) & squared.int_sub(zero.constant(V::Lane::INFINITY));
        let is_equal = (d_re | d_im).abs().int_sub(zero.constant(1));
        // The lanes of the steps are in another order, which is no matter where all must hold.
        (is_within | is_equal) & steps
    }

    /// Skips the leading groups in which every pair is found to pass. The codes have parts `L` and `A`.
    #[inline(never)]
    pub fn skip<L: Lane, A: Load<L>>(&self, cpu: Cpu, [expected, actual]: [&[u8]; 2]) -> Skipped {
        let (expected, actual) = (L::Code::split(expected), A::Code::split(actual));
        dispatch!(cpu, |isa| match self.peaks {
            None => Self {
                peaks: None,
                ..*self
            }
            .skip_on::<_, L, A>(isa, expected, actual),
            peaks @ Some(_) => Self { peaks, ..*self }.skip_on::<_, L, A>(isa, expected, actual),
        })
    }

    #[inline(always)]
    fn skip_on<S: Isa, L: Lane, A: Load<L>>(
        self,
        isa: S,
        expected: &[L::Code],
        actual: &[A::Code],
    ) -> Skipped {
        let zero = VectorOf::<L, S>::splat(isa, 0);
        let (mut pairs, mut zeros) = (0, zero);
        let groups = expected.as_chunks::<{ 2 * GROUP }>().0.iter();
        for (expected, actual) in groups.zip(actual.as_chunks::<{ 2 * GROUP }>().0) {
            prefetch(isa, Code::flatten(expected));
            prefetch(isa, Code::flatten(actual));
            let (mut signs, mut counted) = (zero.constant(L::SIGN), zeros);
            let twos = VectorOf::<L, S>::arrays(expected).as_chunks::<2>().0.iter();
            for (e, a) in twos.zip(VectorOf::<L, S>::arrays(actual).as_chunks::<2>().0) {
                let a = [A::load(isa, &a[0]), A::load(isa, &a[1])];
                signs = signs & self.signs([L::load(isa, &e[0]), L::load(isa, &e[1])], a);
                if self.peaks.is_some() {
                    let [re, im] = a[0].unzip(a[1]);
                    counted = counted.count_where((re | im).is_zero());
                }
            }
            if !signs.sign_is_set().all() {
                break;
            }
            (pairs, zeros) = (pairs + GROUP, counted);
        }
        Skipped {
            pairs,
            zeros: zeros.total(),
        }
    }
}
