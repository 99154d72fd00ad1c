//! Pearson's correlation. Sums of raw squares would cancel where the mean is far from zero, so the
//! means are found first, and taken from each value.

use super::Gating;
use crate::format::{Dyadic, Format};
use crate::outcome::{Error, Fault, Moments, Part, Totals};
use crate::rule::reference::{SEGMENT, SUM_LANES, rotate};
use crate::simd::{Cpu, dispatch, with_default_floats};
use crate::walk::{Job, Values, ValuesFn};

impl Gating<'_> {
    pub(crate) fn pearson(&self) -> Result<Option<f64>, Error> {
        let mut part = Part::from(self.request(None).norms(self.lookups.sum)?.totals);
        with_default_floats(|| {
            part.moments = self.moments(&part.own)?;
            part.pearson()
        })
    }

    /// `None` for integers that f64 does not hold.
    pub(super) fn moments(&self, totals: &Totals) -> Result<Option<Moments>, Error> {
        let (formats, [top_e, top_a, _]) = (self.data.formats(), totals.largest);
        let is_held = |format: &Format, top: Dyadic| !format.is_wide_integer() || top.log2() < 53;
        if !is_held(formats.expected, top_e) || !is_held(formats.actual, top_a) {
            return Ok(None);
        }
        let (job, walk) = self.request(None).job(self.lookups.values)?;
        // These bring the largest sizes near 1. No square then overflows, and none that matters vanishes,
        // since real values that differ from the largest do so by 2⁻⁵³ of it.
        let powers = [top_e, top_a].map(|top| top.log2().clamp(-1022, 1022));
        let mut centred = Centred {
            factors: powers.map(|power| libm::scalbn(1.0, -power)),
            centres: None,
        };
        // From a centre that is one of the values, a constant side sums to exactly zero, and stays there.
        let ([sum_e, sum_a, ..], count) = (centred.sums(&job, walk)?, totals.finite as f64);
        for (part, [e, a]) in centred.centres.iter_mut().flatten().enumerate() {
            *e += sum_e[part % 2] / count;
            *a += sum_a[part % 2] / count;
        }
        let sums = centred.sums(&job, walk)?;
        let mut moments = Moments::new(centred.centres.unwrap_or_default(), sums, count, powers);
        for (squares, power) in moments.products.iter_mut().zip(powers) {
            // Only a complex side can vary by less and not be constant. Its squares would then underflow.
            if squares.log2() < 2 * power - 498 {
                *squares = Dyadic::ZERO;
            }
        }
        Ok(Some(moments))
    }
}

/// The sums of e, a, e², a² and e·a. As for the norms, pair `i` goes to lane `i % SUM_LANES` of each, so that
/// no vector width or block size changes a bit.
type Lanes = [[f64; SUM_LANES]; 5];

/// The finite pairs, times a factor for each side, less a centre for each part and side.
struct Centred {
    factors: [f64; 2],
    /// The first finite pair, unless it has been set.
    centres: Option<[[f64; 2]; 2]>,
}

impl Centred {
    /// The sums of the [`Lanes`], each for the real and the imaginary parts.
    fn sums(&mut self, job: &Job, walk: ValuesFn) -> Result<[[f64; 2]; 5], Fault> {
        let (mut sums, mut lanes) = ([[0.0; 2]; 5], [Lanes::default(); 2]);
        let cpu = job.cpu().unwrap_or(Cpu::Portable);
        job.each_value(walk, &mut |block| {
            for (part, lanes) in lanes.iter_mut().enumerate().take(block.parts.len()) {
                rotate(lanes, block.range.start);
                self.add(cpu, block, part % 2, lanes);
                rotate(lanes, SUM_LANES - block.range.start % SUM_LANES);
                // Short sums keep the error of long arrays small, as the segments of the norms do.
                if block.range.end.is_multiple_of(SEGMENT) || block.range.end == job.len() {
                    for (sums, lanes) in sums.iter_mut().zip(core::mem::take(lanes)) {
                        lanes.iter().for_each(|term| sums[part % 2] += term);
                    }
                }
            }
        })?;
        Ok(sums)
    }

    #[inline(always)]
    fn add(&mut self, cpu: Cpu, block: &Values, part: usize, moments: &mut Lanes) {
        let (Some([expected, actual]), [factor_e, factor_a]) =
            (block.parts.get(part), self.factors)
        else {
            return;
        };
        let is_finite = |e: f64, a: f64| e.is_finite() & a.is_finite();
        let mut pairs = expected.iter().zip(actual).take(block.range.len());
        if self.centres.is_none()
            && let Some(first) = pairs.position(|(&e, &a)| is_finite(e, a))
        {
            let at = |side: &[f64]| side.get(first).copied().unwrap_or_default();
            let centres = self.centres.insert([[0.0; 2]; 2]);
            for (centre, [e, a]) in centres.iter_mut().zip(&*block.parts) {
                *centre = [at(e) * factor_e, at(a) * factor_a];
            }
        }
        let [centre_e, centre_a] = self.centres.unwrap_or_default()[part];
        let rows =
            (expected.as_chunks::<SUM_LANES>().0.iter()).zip(actual.as_chunks::<SUM_LANES>().0);
        dispatch!(cpu, |_isa| {
            let mut sums = *moments;
            for (e, a) in rows.clone().take(block.range.len().div_ceil(SUM_LANES)) {
                for lane in 0..SUM_LANES {
                    let (e, a) = match is_finite(e[lane], a[lane]) {
                        true => (e[lane] * factor_e - centre_e, a[lane] * factor_a - centre_a),
                        false => (0.0, 0.0),
                    };
                    for (sums, term) in sums.iter_mut().zip([e, a, e * e, a * a, e * a]) {
                        sums[lane] += term;
                    }
                }
            }
            *moments = sums;
        });
    }
}
