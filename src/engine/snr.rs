//! The SNR of a stream in little memory, with the verdict that `Rules` gives on the whole array.
//!
//! That verdict also goes by the pairs below two [`cuts`]. One follows from the largest |e|, so it is known only at
//! the end, but it lies in the third binade from the top. So pairs are summed in bins: one for each of the top
//! three binades and one for the rest, on either side of the fixed cut.

use super::gating::{LEAST_HUGE, are_dominating, cuts, is_near};
use crate::data::read_code;
use crate::format::{Dyadic, Encoding, F64Bits};
use crate::outcome::{Error, Fault, snr_db};
use crate::rule::reference::{Assessed, Settled};
use crate::walk::Job;

#[derive(Clone, Copy, Debug, Default)]
struct Bin {
    /// Σe² and Σ(a − e)². Whole numbers are exact up to 2⁶⁴. Any other addition errs by at most 2⁻⁶³.
    squares: [Dyadic; 2],
    count: u64,
    /// The least |e| as inverted f64 bits, so that an empty bin is all zeros.
    not_least: u64,
    /// The largest |e| as f64 bits.
    most: u64,
}

/// [`Dyadic::plus`] for squares, but quick where the term can take the sum's exponent.
#[inline(always)]
fn add_square(sum: &mut Dyadic, term: Dyadic) {
    let (bits, shift) = (term.significand, sum.exponent.abs_diff(term.exponent));
    let aligned = match sum.exponent - term.exponent {
        0 => Some(bits),
        1.. => (sum.significand >> 63 == 1).then(|| bits.unbounded_shr(shift)),
        _ => (shift <= bits.leading_zeros()).then(|| bits.unbounded_shl(shift)),
    };
    match aligned.and_then(|bits| bits.checked_add(sum.significand)) {
        Some(total) => sum.significand = total,
        None => *sum = sum.plus(term),
    }
}

impl Bin {
    #[inline(always)]
    fn join(&mut self, squares: [Dyadic; 2], count: u64, not_least: u64, most: u64) {
        add_square(&mut self.squares[0], squares[0]);
        add_square(&mut self.squares[1], squares[1]);
        self.count += count;
        (self.not_least, self.most) = (self.not_least.max(not_least), self.most.max(most));
    }

    fn joined(mut self, other: &Self) -> Self {
        self.join(other.squares, other.count, other.not_least, other.most);
        self
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SnrSums {
    /// Below the fixed cut and from it on; then by falling binade.
    bins: [[Bin; 4]; 2],
    top_binade: u32,
    /// The pairs that fail on a NaN or an infinity, and those that pass with one.
    pub non_finite: [u64; 2],
}

impl SnrSums {
    /// A program links the reference of compound values only if it has those.
    pub fn add<const COMPOUND: bool>(&mut self, job: &Job) -> Result<(), Fault> {
        let (formats, format) = (job.formats(), job.formats().actual);
        let is_narrow = format.is_integer() && matches!(format.bits, 8 | 16);
        let codes = job.data().expected.dense().zip(job.data().actual.dense());
        if let Some((e, a)) = codes.filter(|_| !COMPOUND && is_narrow && formats.are_same()) {
            // With the sign bit flipped, codes are in the order of their values.
            let zero = u32::from(format.encoding == Encoding::Signed) << (format.bits - 1);
            let whole = |value: u32| Dyadic::new(false, value.into(), 0);
            let step = if format.bits == 8 { 1 } else { 2 };
            let (mut e, mut a) = (e, a);
            while let (Some(e), Some(a)) = (e.split_off(..step), a.split_off(..step)) {
                let (e, a) = (read_code(e, step, 0)? as u32, read_code(a, step, 0)? as u32);
                let (e, d) = ((e ^ zero).abs_diff(zero), (a ^ zero).abs_diff(e ^ zero));
                self.add_pair(whole(e), [whole(e * e), whole(d * d)]);
            }
            return Ok(());
        }
        let flags = job.tolerance().for_norms().flags;
        for at in 0..job.len() {
            let pair = job.entry_at(at)?.bits();
            let sizes = match COMPOUND {
                true => match pair.assess(formats, flags) {
                    Assessed::Finite(gap) => Ok([gap.values()[0], gap.size()]),
                    Assessed::NonFinite { passes, .. } => Err(passes),
                },
                false => match pair.codes.settle(formats, flags) {
                    Settled::Finite { e, a } => Ok([e, a.minus(e)]),
                    Settled::NonFinite { passes, .. } => Err(passes),
                },
            };
            // Complex values are never huge.
            let size = |e| if format.is_complex() { Dyadic::ZERO } else { e };
            match sizes {
                Ok([e, d]) => self.add_pair(size(e), [e.times(e), d.times(d)]),
                Err(passes) => self.non_finite[usize::from(passes)] += 1,
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn add_pair(&mut self, e: Dyadic, squares: [Dyadic; 2]) {
        // |e| as f64 bits, without the slow code that rounds. One below 1 is near no cut, and counts as 0.
        let (zeros, mut binade, mut size) = (e.significand.leading_zeros(), 0, 0);
        if let (0..64, Ok(power)) = (zeros, u32::try_from(e.exponent + 63 - zeros as i32)) {
            size = (u64::from(power + 1022) << 52) + (e.significand << zeros >> 11);
            binade = power;
        }
        while self.top_binade < binade {
            for bins in &mut self.bins {
                *bins = [Bin::default(), bins[0], bins[1], bins[2].joined(&bins[3])];
            }
            self.top_binade += 1;
        }
        let bins = &mut self.bins[usize::from(size >= cuts(0.0)[1].to_bits())];
        bins[(self.top_binade - binade).min(3) as usize].join(squares, 1, !size, size);
    }

    /// The SNR that decides, and the huge values that it leaves out. This needs the default floating-point mode.
    pub fn figure(&self, limit: f64) -> Result<(f64, u64), Error> {
        // A bin that has pairs on both sides of a cut has one near it, and then the cut does not count.
        let below = |cut: f64| {
            let bins = self.bins.as_flattened().iter();
            let bins = bins.filter(|bin| !bin.not_least < cut.to_bits());
            let bin = bins.fold(Bin::default(), Bin::joined);
            (bin, f64::from_bits(bin.most))
        };
        let ((all, top), [failures, compared]) = (below(f64::INFINITY), self.non_finite);
        let (mut decisive, mut rest) = ((snr_db(all.squares), 0), top);
        for cut in cuts(top) {
            let (others, size) = below(cut);
            if rest >= cut.max(LEAST_HUGE) && !is_near(cut, size) {
                let sizes = [size, F64Bits::from(others.squares[0].sqrt()).get()];
                let (snr, count) = (snr_db(others.squares), all.count - others.count);
                if are_dominating([cut, top], count, sizes) && snr < limit && decisive.0 >= limit {
                    decisive = (snr, count);
                }
                rest = size;
            }
        }
        match (failures, all.count) {
            (0, 0) => Err(Error::NoFinitePairs { compared }),
            (0, _) => Ok(decisive),
            _ => Ok((f64::NEG_INFINITY, 0)),
        }
    }
}
