//! Adding compound pairs to the sums behind the norms, in the order that the reference defines.

use super::{Measurable, Needs, squares_safely};
use crate::rule::reference::{GATE_SERIES, LaneSums, SERIES, SUM_LANES, Series, Sums};
use crate::simd::{Cpu, Isa, Mask, PairSet, Vector, dispatch};
use crate::tuning::{BLOCK, GROUP};

/// Adds the `open` pairs, the block's first as the pair at `index`, but does not count them.
/// Unless `ALL`, only e² and (a − e)² are summed, and the largest |a| is left out.
///
/// Each lane must get its terms in order, so this stops at a vector with a pair that it cannot take.
/// It returns the offset at which it stopped.
#[inline(never)]
pub(crate) fn add<const ALL: bool>(
    cpu: Cpu,
    pairs: &impl Measurable<f64>,
    needs: &Needs,
    open: &PairSet,
    index: u64,
    sums: &mut Sums,
) -> usize {
    sums.add_from(index, |partials, largest| {
        dispatch!(cpu, |isa| {
            let mut peaks = [Vector::splat(isa, 0); 3];
            let stop = add_on::<_, ALL>(isa, pairs, needs, open, (partials, &mut peaks));
            *largest = [peaks[0].largest(), peaks[1].largest(), peaks[2].largest()];
            stop.unwrap_or(BLOCK)
        })
    })
}

#[inline(always)]
fn add_on<S: Isa, const ALL: bool>(
    isa: S,
    pairs: &impl Measurable<f64>,
    needs: &Needs,
    open: &PairSet,
    (partials, peaks): (&mut LaneSums, &mut [S::F64; 3]),
) -> Option<usize> {
    let needs = needs.only(None);
    let (zero, lanes) = (S::F64::splat(isa, 0), S::F64::LANES);
    for (group, &open) in open.0.iter().enumerate().filter(|(_, open)| **open != 0) {
        for vector in 0..isa.loop_length(GROUP / lanes) {
            let pair = pairs.figures(isa, group * (GROUP / lanes) + vector, &needs);
            let offset = vector * lanes;
            let is_open = S::F64::mask_from_bits(isa, open >> offset);
            let fits = pair.is_ordinary & squares_safely(pair.size_e) & squares_safely(pair.size_a);
            if !(!is_open | fits).all() {
                return Some(group * GROUP + offset);
            }
            // Zeros in place of the masked pairs change no sum.
            if !ALL {
                // Apart from the loop below, which a build for size would run on all five.
                let e = Vector::select(is_open, pair.size_e, zero);
                let d = Vector::select(is_open, pair.difference, zero);
                add_terms::<_, GATE_SERIES>(partials, offset, [e * e, d * d]);
                (peaks[0], peaks[2]) = (peaks[0].larger_size(e), peaks[2].larger_size(d));
                continue;
            }
            let mut factors = [
                pair.size_e,
                pair.size_a,
                pair.difference,
                pair.signed_difference,
                pair.product,
            ];
            for factor in &mut factors {
                *factor = Vector::select(is_open, *factor, zero);
            }
            for (peak, size) in peaks.iter_mut().zip(factors).take(3) {
                *peak = peak.larger_size(size);
            }
            let terms = Series::terms(
                factors,
                #[inline(always)]
                |x| x * x,
            );
            add_terms::<_, SERIES>(partials, offset, terms);
        }
    }
    None
}

/// Adds a vector to each of the first `N` series, at the lanes of the pairs from `offset` on.
#[inline(always)]
fn add_terms<V: Vector<Lane = f64>, const N: usize>(
    partials: &mut LaneSums,
    offset: usize,
    terms: [V; N],
) {
    for (sums, term) in partials.iter_mut().zip(terms) {
        let sums = &mut sums[(offset % SUM_LANES).min(SUM_LANES - V::LANES)..][..V::LANES];
        for (sum, term) in sums.iter_mut().zip(term.to_array().as_ref()) {
            *sum += f64::from_ne_bytes(*term);
        }
    }
}
