//! Sorting compound pairs into passing, failing and too close to call, and measuring them on the way.

use super::{Figures, Measurable, Needs, load_or};
use crate::format::{F64Bits, Format};
use crate::kernel::pairs::{Group, VectorOf};
use crate::kernel::peaks::Measured;
use crate::kernel::plan::Bracket;
use crate::outcome::Metric;
use crate::rule::{Flag, Tolerance};
use crate::simd::{Cpu, Isa, Lane, Mask, PairSet, Vector, dispatch};
use crate::tuning::{GROUP, Word};

/// Steps by which a parameter is moved to the safe side. One undoes its conversion. Each of the rest
/// covers a rounding: two in the bound, and two in the figure that is held against it.
const MARGIN: u64 = 5;

/// The parameters of the bounds, all a little too small or all a little too large.
#[derive(Clone, Copy)]
struct Estimate {
    base: u64,
    rate: u64,
    rel: u64,
    abs: u64,
    ulp_error: u64,
}

impl Estimate {
    fn new<L: Lane>(tolerance: &Tolerance, moved: impl Fn(u64) -> u64) -> Self {
        let lane = |value: F64Bits| match value {
            F64Bits::ZERO => 0,
            _ => moved(L::nearest(value.get())),
        };
        Self {
            base: lane(tolerance.base),
            rate: lane(tolerance.rate),
            rel: lane(tolerance.rel),
            abs: lane(tolerance.abs),
            ulp_error: lane(tolerance.ulp_error),
        }
    }
}

/// A tolerance as lane constants.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub needs: Needs,
    below: Estimate,
    above: Estimate,
    /// The largest lane values within the constant bound, and within `ulp_error`.
    most_difference: u64,
    most_ulp_error: u64,
    /// The least lane value that is not below `both_below`.
    both_below: u64,
    steps: Option<u64>,
    symmetric: bool,
}

impl Bounds {
    pub fn new<L: Lane>(tolerance: &Tolerance, actual: &Format) -> Self {
        let down = |limit| Bracket::new::<L>(limit).map_or(0, |bracket| bracket.down);
        Self {
            needs: Needs::new::<L>(tolerance, actual),
            below: Estimate::new::<L>(tolerance, |bits| bits.saturating_sub(MARGIN)),
            above: Estimate::new::<L>(tolerance, |bits| (bits + MARGIN).min(L::INFINITY)),
            most_difference: down(tolerance.abs.max(tolerance.base)),
            most_ulp_error: down(tolerance.ulp_error),
            both_below: Bracket::new::<L>(tolerance.both_below).map_or(0, |limit| limit.up.get()),
            steps: (tolerance.has(Flag::Ulps)).then_some(tolerance.ulps.min(L::ALL_ONES)),
            symmetric: tolerance.has(Flag::Symmetric),
        }
    }

    /// The cheap tests, which nearly every passing pair meets.
    #[inline(always)]
    fn clearly_hold<V: Vector>(&self, pair: &Figures<V>) -> V::Mask {
        let (size, below) = (pair.size_e, self.below);
        // A bound of the least subnormal passes equal values under any tolerance.
        let bound = size.mul_add(size.constant(below.rate), size.constant(below.base));
        let mut holds = pair
            .difference
            .lt(bound.max(size.constant(below.abs.max(1))));
        if below.rel != 0 {
            holds = holds | pair.difference.lt(size * size.constant(below.rel));
        }
        if let Some(most) = self.steps {
            holds = holds | !pair.steps.uint_gt(size.constant(most));
        }
        if below.ulp_error != 0 {
            holds = holds | pair.ulp_error.lt(size.constant(below.ulp_error));
        }
        holds
    }

    /// Where one of the other tests passes a pair, and where it is beyond every bound that is estimated.
    /// `own` is the pair's own bound, rounded toward zero.
    #[inline(always)]
    fn hold_or_break<V: Vector>(&self, pair: &Figures<V>, own: V) -> [V::Mask; 2] {
        let (difference, larger) = (pair.difference, pair.size_e.max(pair.size_a));
        let size = if self.symmetric { larger } else { pair.size_e };
        let (below, above) = (self.below, self.above);
        let mut holds = difference.lt(own)
            | (pair.is_difference_exact
                & difference.le(own.max(own.constant(self.most_difference))))
            | larger.lt(own.constant(self.both_below))
            | difference.lt(size.mul_add(own.constant(below.rate), own.constant(below.base)))
            | difference.lt(size * own.constant(below.rel));
        // An infinite rate times zero is a NaN, which breaks nothing. A pair's true bound is short of the
        // lane value after `own`, so a difference that rounds beyond that value breaks it.
        let mut broken = size
            .mul_add(own.constant(above.rate), own.constant(above.base))
            .lt(difference)
            & (size * own.constant(above.rel)).lt(difference)
            & own.constant(above.abs).lt(difference)
            & difference.int_gt(own.abs().int_add(own.constant(1)));
        if above.ulp_error != 0 {
            holds = holds
                | (pair.is_ulp_error_exact & pair.ulp_error.le(own.constant(self.most_ulp_error)));
            broken = broken & own.constant(above.ulp_error).lt(pair.ulp_error);
        }
        [holds, broken]
    }
}

/// Leaves the pairs that are too close to call, or not ordinary, unmeasured. Unless it `MEASURES`, it gives
/// only those and the failures. `own` has a bound for each pair, or is empty.
#[inline(never)]
pub(crate) fn sort<L: Lane, const MEASURES: bool>(
    cpu: Cpu,
    pairs: &impl Measurable<L>,
    bounds: &Bounds,
    own: &[Group<L>],
    open: &PairSet,
    sorted: &mut Measured,
) {
    dispatch!(cpu, |isa| sort_on::<_, L, MEASURES>(
        isa, pairs, bounds, own, open, sorted
    ));
}

#[inline(always)]
fn sort_on<S: Isa, L: Lane, const MEASURES: bool>(
    isa: S,
    pairs: &impl Measurable<L>,
    bounds: &Bounds,
    own: &[Group<L>],
    open: &PairSet,
    sorted: &mut Measured,
) {
    let needs = Needs {
        steps: MEASURES || bounds.needs.steps,
        ..bounds.needs
    };
    let (zero, lanes) = (VectorOf::<L, S>::splat(isa, 0), VectorOf::<L, S>::LANES);
    let [mut abs, mut rel, mut steps, mut ulp_error] = [zero; Metric::COUNT];
    let (mut worst, mut zeros) = (zero, zero);
    let sets = (sorted.verdicts.failed.0.iter_mut()).zip(&mut sorted.unmeasured.0);
    for (group, (&open, (failed_out, deferred_out))) in open.0.iter().zip(sets).enumerate() {
        let (mut failed, mut deferred): (Word, Word) = (0, 0);
        let vectors = isa.loop_length(GROUP / lanes);
        for vector in 0..if open == 0 { 0 } else { vectors } {
            let (index, offset) = (group * (GROUP / lanes) + vector, vector * lanes);
            let pair = pairs.figures(isa, index, &needs);
            let (mut is_ordinary, mut quotient) = (pair.is_ordinary, zero);
            if MEASURES {
                quotient = Vector::select(pair.size_e.is_zero(), zero, pair.of(Metric::Rel));
                is_ordinary = is_ordinary & quotient.is_finite();
            }
            let passes = bounds.clearly_hold(&pair);
            let is_open = VectorOf::<L, S>::mask_from_bits(isa, open >> offset);
            let mut is_decided = is_open;
            if !(passes & is_ordinary).all() {
                let [holds, broken] =
                    bounds.hold_or_break(&pair, load_or::<S, L, L>(isa, own, index, 0));
                is_decided = is_open & is_ordinary & (passes | holds | broken);
                let fails = is_decided & !(passes | holds);
                failed |= fails.bits() << offset;
                deferred |= (is_open & !is_decided).bits() << offset;
                worst = worst.max(Vector::select(fails, pair.difference, zero));
            }
            if MEASURES {
                abs = abs.max(Vector::select(is_decided, pair.difference, zero));
                rel = rel.max(Vector::select(is_decided, quotient, zero));
                steps = steps.uint_max(Vector::select(is_decided, pair.steps, zero));
                if needs.ulp_error {
                    ulp_error = ulp_error.max(Vector::select(is_decided, pair.ulp_error, zero));
                }
                zeros = zeros.count_where(is_decided & pair.size_a.is_zero());
            }
        }
        (*failed_out, *deferred_out) = (failed, deferred);
    }
    if MEASURES {
        (sorted.finite, sorted.zeros) = (*open - sorted.unmeasured, zeros.total());
        let (abs, rel, steps) = (abs.largest(), rel.largest(), steps.largest());
        (sorted.peaks, sorted.worst) = ([abs, rel, steps, ulp_error.largest()], worst.largest());
    }
}
