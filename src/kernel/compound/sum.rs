//! Adding compound pairs to the sums behind the norms, in the order that the reference defines.

use super::{Measurable, Needs};
use crate::data::PairSet;
use crate::format::Format;
use crate::reference::{GATE_SERIES, LANE_RANGE, LaneSums, SERIES, SUM_LANES, Series};
use crate::simd::{Cpu, Isa, Mask, Vector, dispatch};
use crate::tuning::GROUP;

/// Adds the `open` pairs that lanes can take to `partials`, the block's first to lane 0, and returns the
/// others. It also raises `largest`, the bits of the largest |e|, |a| and |a − e|. Unless `ALL`, only the
/// two series of a gate are kept up.
#[inline(never)]
pub(crate) fn add<const ALL: bool>(
    cpu: Cpu,
    pairs: impl Measurable<f64>,
    needs: &Needs,
    open: &PairSet,
    (partials, largest): (&mut LaneSums, &mut [u64; 3]),
) -> PairSet {
    dispatch!(cpu, |isa| add_on::<_, ALL>(
        isa,
        pairs,
        needs,
        open,
        (partials, largest)
    ))
}

#[inline(always)]
fn is_in_range<V: Vector>(size: V) -> V::Mask {
    let [least, limit] = [LANE_RANGE.start, LANE_RANGE.end];
    (size.is_zero() | size.constant(Format::F64.power_of_two(least)).le(size))
        & size.lt(size.constant(Format::F64.power_of_two(limit)))
}

#[inline(always)]
fn add_on<S: Isa, const ALL: bool>(
    isa: S,
    pairs: impl Measurable<f64>,
    needs: &Needs,
    open: &PairSet,
    (partials, largest): (&mut LaneSums, &mut [u64; 3]),
) -> PairSet {
    let needs = Needs {
        steps: false,
        ulp_error: false,
        ..*needs
    };
    let (zero, lanes) = (S::F64::splat(isa, 0), S::F64::LANES);
    let (mut peaks, mut left) = ([zero; 3], PairSet::EMPTY);
    for (group, (&open, left)) in open.0.iter().zip(&mut left.0).enumerate() {
        for vector in 0..if open == 0 {
            0
        } else {
            isa.loop_length(GROUP / lanes)
        } {
            let (pair, offset) = (
                pairs.figures(isa, group * (GROUP / lanes) + vector, &needs),
                vector * lanes,
            );
            let is_open = S::F64::mask_from_bits(isa, open >> offset);
            let is_added =
                is_open & pair.is_ordinary & is_in_range(pair.size_e) & is_in_range(pair.size_a);
            *left |= (is_open & !is_added).bits() << offset;

            // Zeros in place of the others change no sum.
            let mut factors = [
                pair.size_e,
                pair.size_a,
                pair.difference,
                pair.signed_difference,
                pair.product,
            ];
            for factor in &mut factors {
                *factor = Vector::select(is_added, *factor, zero);
            }
            for (peak, size) in peaks.iter_mut().zip(factors) {
                *peak = peak.max(size);
            }
            let terms = Series::terms(
                factors,
                #[inline(always)]
                |x| x * x,
            );
            for (sums, term) in
                partials
                    .iter_mut()
                    .zip(terms)
                    .take(if ALL { SERIES } else { GATE_SERIES })
            {
                let sums = &mut sums[(offset % SUM_LANES).min(SUM_LANES - lanes)..][..lanes];
                for (sum, term) in sums.iter_mut().zip(term.to_array().as_ref()) {
                    *sum += f64::from_ne_bytes(*term);
                }
            }
        }
    }
    for (largest, peak) in largest.iter_mut().zip(peaks) {
        *largest = peak.largest().max(*largest);
    }
    left
}
