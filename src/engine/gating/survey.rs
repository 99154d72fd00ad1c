//! One pass of a device over two arrays, as the host gathers it.

use crate::format::{Dyadic, F64Bits, Format, Value};
use crate::kernel::device::Screen;
use crate::outcome::{Entry, Failures, IndexedPair, Report, Tally};
use crate::rule::Tolerance;
use crate::rule::reference::{Distance, Pair, SERIES, Sums};

/// What a device is to do, and what it has told. A pair is its row-major index, its expected code and its actual code.
#[allow(missing_debug_implementations)]
pub struct Survey {
    /// The test for each pair.
    pub screen: Screen,
    /// Whether the device is to compute in f32, and not in f64.
    pub is_in_f32: bool,
    /// Whether the baseline stands in for the actual array.
    pub is_of_baseline: bool,
    /// Whether the peaks, the zeros and the sums are needed. The largest |e| and |a − e| always are.
    pub needs_figures: bool,
    pub(crate) report: Report,
    pub(crate) sums: Sums,
    huge: u64,
}

impl Survey {
    /// It leaves out the pairs whose |e| is at least `cut`. The `report` is empty, but for its length.
    pub(crate) fn new(report: Report, cut: Option<f64>, is_of_baseline: bool) -> Self {
        let is_in_f32 = report.formats.precision() == Format::F32.precision;
        let screen = [Screen::new::<f64>, Screen::new::<f32>][usize::from(is_in_f32)];
        Self {
            screen: screen(&report.tolerance, &report.formats, cut),
            is_in_f32,
            is_of_baseline,
            needs_figures: true,
            report,
            sums: Sums::ZERO,
            huge: 0,
        }
    }

    /// Takes the count of each [`Sort`](crate::device::Sort) that is not listed. Of the pairs that pass, it takes
    /// the `zeros` among the actual values, the bits of the `largest` |e|, |a| and |a − e| as f64, and the sums.
    pub fn add_sure(
        &mut self,
        counts: [u32; 4],
        zeros: u32,
        largest: [u64; 3],
        sums: [f64; SERIES],
    ) {
        let ([finite, nans, infinities, huge], tally) =
            (counts.map(u64::from), &mut self.report.tally);
        tally.compared += finite + nans + infinities;
        tally.zeros += u64::from(zeros);
        tally.nans = tally.nans.map(|count| count + nans);
        tally.infinities = tally.infinities.map(|count| count + infinities);
        self.huge += huge;
        self.sums.finite += finite;
        self.sums.non_finite_passes += nans + infinities;
        self.sums.add_from(0, |_, own| *own = largest);
        for (total, sum) in self.sums.totals.iter_mut().zip(sums) {
            total.add(F64Bits::new(sum).exact());
        }
    }

    /// Takes a pair that has been counted, and that may hold a peak.
    pub fn add_peak(&mut self, pair: [u64; 3]) {
        let before = (self.report.tally.compared, self.report.tally.zeros);
        self.measure(pair);
        (self.report.tally.compared, self.report.tally.zeros) = before;
    }

    /// Has the reference judge a pair that was listed.
    pub fn add_unsure(&mut self, pair: [u64; 3]) {
        let (entry, distance) = self.measure(pair);
        let (report, codes) = (&mut self.report, entry.pair.codes);
        let (tally, formats, tolerance) = (&mut report.tally, &report.formats, &report.tolerance);
        // The device lists pairs in any order, which must not change a sum.
        let settled = codes.settle(formats, tolerance.for_norms().flags);
        self.sums.add(0, formats, settled);
        self.sums.end_segment();
        let fails = |rule: &Tolerance| !codes.passes(formats, rule, Value::Finite(Dyadic::ZERO));
        if !fails(tolerance) {
            return;
        }
        let rank = distance.map_or(Tally::NON_FINITE, |distance| distance.abs.bits());
        tally.worst.offer(rank, &entry);
        let enter = |failures: &mut Failures| {
            failures.count += 1;
            failures.offer(&entry, false);
            if let Some(shape) = &report.shape {
                failures.region.cover(shape, pair[0] as usize, &[1]);
            }
        };
        enter(&mut tally.failures);
        // No budget covers a NaN or an infinity.
        if (report.policy.budget).is_some_and(|it| distance.is_none() || fails(&it.limit)) {
            enter(&mut tally.beyond_limit);
        }
    }

    fn measure(&mut self, [index, expected, actual]: [u64; 3]) -> (Entry, Option<Distance>) {
        let (codes, formats) = (Pair { expected, actual }, &self.report.formats);
        let settled = codes.settle(formats, self.report.tolerance.flags);
        let distance = settled.finite().map(|[e, a]| Distance::of(formats, e, a));
        let entry = IndexedPair { index, codes }.into();
        self.report.tally.add(&entry, settled, distance.as_ref());
        (entry, distance)
    }

    /// Whether every pair is accounted for, as it is not after a list has overflowed.
    pub(crate) fn is_whole(&self) -> bool {
        self.report.compared() + self.huge == self.report.len
    }
}
