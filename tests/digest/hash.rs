//! Folding every figure of a result into 64 bits. Text is left out, since it is not a stable format.

use ulpcmp::{Error, Histogram, Mismatch, Norms, Peak, Report};

pub struct Hash(pub u64);

/// SplitMix64's step. It is one-to-one, so a change in any single word changes the hash.
pub fn mix(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

impl Hash {
    pub fn words(&mut self, words: &[u64]) {
        self.0 = words.iter().fold(self.0, |hash, word| mix(hash ^ word));
    }

    fn floats(&mut self, values: &[f64]) {
        for value in values {
            self.words(&[value.to_bits()]);
        }
    }

    fn place(&mut self, index: u64, coordinates: Option<&[usize]>) {
        self.words(&[index]);
        for &coordinate in coordinates.unwrap_or_default() {
            self.words(&[coordinate as u64]);
        }
    }

    fn mismatch(&mut self, mismatch: Mismatch) {
        self.place(mismatch.index(), mismatch.coordinates());
        self.words(&[mismatch.expected_bits(), mismatch.actual_bits()]);
        self.floats(&[mismatch.expected(), mismatch.actual(), mismatch.abs_error()]);
        // Plain values have none of these.
        for (scale, zero_point) in [mismatch.expected_scale(), mismatch.actual_scale()]
            .into_iter()
            .flatten()
        {
            self.words(&[scale.to_bits(), zero_point as u64]);
        }
        for part in [mismatch.expected_imaginary(), mismatch.actual_imaginary()]
            .into_iter()
            .flatten()
        {
            self.floats(&[part]);
        }
    }

    fn peak<T: Copy>(&mut self, peak: Option<Peak<T>>, bits: fn(T) -> u64) {
        self.words(&[peak.map_or(u64::MAX, |peak| bits(peak.value()))]);
        if let Some(peak) = peak {
            self.place(peak.index(), peak.coordinates());
        }
    }

    pub fn verdict(&mut self, verdict: Result<(), Error>) {
        self.words(&[verdict.is_ok().into()]);
        if let Some(mismatch) = verdict.err().and_then(|error| error.mismatch()) {
            self.mismatch(mismatch);
        }
    }

    pub fn report(&mut self, report: &Report) {
        self.verdict(report.check());
        self.words(&[
            report.compared(),
            report.masked_out(),
            report.failures(),
            report.excused(),
            report.expected_nans(),
            report.actual_nans(),
            report.expected_infinities(),
            report.actual_infinities(),
            report.actual_zeros(),
        ]);
        for failure in report
            .first_failures()
            .take(8)
            .chain(report.worst_failure())
        {
            self.mismatch(failure);
        }
        for range in report.failure_box().into_iter().flatten() {
            self.words(&[range.start as u64, range.end as u64]);
        }
        self.peak(report.max_abs(), f64::to_bits);
        self.peak(report.max_rel(), f64::to_bits);
        self.peak(report.max_ulp_error(), f64::to_bits);
        self.peak(report.max_ulps(), |steps| steps);
    }

    pub fn norms(&mut self, norms: &Norms) {
        for norm in [norms.expected(), norms.actual(), norms.diff()] {
            self.floats(&[norm.l1(), norm.l2(), norm.linf()]);
        }
        self.floats(&[
            norms.rel_l1(),
            norms.rel_l2(),
            norms.rel_linf(),
            norms.nmse(),
            norms.rmse(),
            norms.snr_db(),
            norms.cosine(),
            norms.bias(),
        ]);
        self.words(&[
            norms.finite_pairs(),
            norms.non_finite_passes(),
            norms.non_finite_failures(),
        ]);
    }

    pub fn histogram(&mut self, histogram: &Histogram) {
        for (steps, count) in histogram.buckets() {
            self.words(&[*steps.start(), *steps.end(), count]);
        }
        self.words(&[histogram.non_finite()]);
    }
}
