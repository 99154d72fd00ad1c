//! The sums behind the norms, and the one order in which every back end adds them.
//!
//! Pair `i` is added in f64 to lane `i % SUM_LANES`. At each multiple of `SEGMENT` the lanes are emptied
//! into totals for which order does not matter. So neither vector width, nor cuts in a stream, nor
//! threads that take whole segments can change a bit. Pairs that f64 could not square safely skip
//! the lanes and go straight to the totals.

use super::total::Total;
use super::{Assessed, Gap, Settled};
use crate::format::{Dyadic, F64Bits, Format, Formats};
use crate::rule::default_check::Largest;
use core::ops::Range;

pub(crate) const SUM_LANES: usize = 8;

/// A lane takes 2^11 terms from a segment, and so errs by at most 2^-42 (2.3e-13) of their sizes.
pub(crate) const SEGMENT: usize = 1 << 14;

/// The binary exponents of the non-zero values that go through the lanes. A segment's squares sum
/// to below 2^1016.
pub(crate) const LANE_RANGE: Range<i32> = -450..500;

/// The least exponent of a non-zero difference of two such f64 values, 52 below their own. Its square is
/// normal. Compound values can be closer than this, and then skip the lanes.
const LEAST_LANE_DIFFERENCE: i32 = -502;

/// One thing for each of the sums over the finite pairs, with d = a − e.
#[derive(Clone, Copy)]
pub(crate) struct Series<T> {
    pub squared_e: T,
    pub squared_d: T,
    pub squared_a: T,
    pub abs_e: T,
    pub abs_d: T,
    pub abs_a: T,
    pub d: T,
    pub product: T,
}

pub(crate) const SERIES: usize = 8;

/// A gate needs only this many series, which come first.
pub(crate) const GATE_SERIES: usize = 2;

impl<'a, T> Series<&'a mut T> {
    /// Unlike `each_mut`, a pattern leaves no loop in code that is built for size.
    #[inline(always)]
    pub fn of_places([s0, s1, s2, s3, s4, s5, s6, s7]: &'a mut [T; SERIES]) -> Self {
        Self::from_array([s0, s1, s2, s3, s4, s5, s6, s7])
    }
}

impl<T> Series<T> {
    #[inline(always)]
    pub fn from_array([s0, s1, s2, s3, s4, s5, s6, s7]: [T; SERIES]) -> Self {
        Self {
            squared_e: s0,
            squared_d: s1,
            squared_a: s2,
            abs_e: s3,
            abs_d: s4,
            abs_a: s5,
            d: s6,
            product: s7,
        }
    }

    /// The terms of one pair, in the order that [`from_array`](Self::from_array) takes.
    #[inline(always)]
    pub fn terms([abs_e, abs_a, abs_d, d, product]: [T; 5], square: impl Fn(T) -> T) -> [T; SERIES]
    where
        T: Copy,
    {
        let (e2, d2, a2) = (square(abs_e), square(abs_d), square(abs_a));
        [e2, d2, a2, abs_e, abs_d, abs_a, d, product]
    }
}

/// The sums of the current segment, by series and lane.
pub(crate) type LaneSums = [[f64; SUM_LANES]; SERIES];

#[derive(Clone, Debug)]
pub(crate) struct Sums {
    pub partials: LaneSums,
    pub totals: [Total; SERIES],
    /// The largest |e| and |a|, as positions on f64's grid. A modulus can lie beyond the last f64.
    pub largest: [u64; 2],
    /// The largest |d|, which can exceed every f64.
    pub largest_d: Dyadic,
    pub finite: u64,
    pub non_finite_passes: u64,
    pub non_finite_failures: u64,
}

impl Default for Sums {
    fn default() -> Self {
        Self::ZERO
    }
}

impl Sums {
    pub const ZERO: Self = Self {
        partials: [[0.0; SUM_LANES]; SERIES],
        totals: [Total::ZERO; SERIES],
        largest: [0; 2],
        largest_d: Dyadic::ZERO,
        finite: 0,
        non_finite_passes: 0,
        non_finite_failures: 0,
    };

    /// Values from 2 to this power on skip the lanes. f64 holds integers exactly only up to 2^53.
    pub const fn lane_ceiling(formats: &Formats) -> i32 {
        if formats.expected.is_wide_integer() || formats.actual.is_wide_integer() {
            Format::F64.precision as i32
        } else {
            LANE_RANGE.end
        }
    }

    /// Adds the pair at `index`.
    pub fn add(&mut self, index: u64, formats: &Formats, pair: Settled) {
        let (e, a) = match pair {
            Settled::Finite { e, a } => (e, a),
            Settled::NonFinite { passes, .. } => return self.add_non_finite(passes),
        };
        let (d, ceiling) = (a.minus(e), Self::lane_ceiling(formats));
        self.add_finite(index, ceiling, &[e, a, d, d, e.times(a)]);
    }

    /// Adds the compound pair at `index`.
    pub fn add_compound(&mut self, index: u64, pair: &Assessed<Gap>) {
        match pair {
            Assessed::Finite(gap) => {
                let ([e, a], [d, product]) = (gap.values(), gap.difference_and_product());
                self.add_finite(index, LANE_RANGE.end, &[e, a, gap.size(), d, product]);
            }
            &Assessed::NonFinite { passes, .. } => self.add_non_finite(passes),
        }
    }

    fn add_non_finite(&mut self, passes: bool) {
        self.non_finite_passes += u64::from(passes);
        self.non_finite_failures += u64::from(!passes);
    }

    /// `factors` are as [`Series::terms`] takes them, but for the signs of the first three.
    fn add_finite(&mut self, index: u64, ceiling: i32, &[e, a, size_d, d, product]: &[Dyadic; 5]) {
        let rounded = |value: Dyadic| value.rounded(Format::F64.precision);
        let factors = [e.abs(), a.abs(), rounded(size_d).abs(), rounded(d), product];
        let position = |size| Format::F64.position(size) as u64;
        self.finite += 1;
        self.raise_largest(position(e), position(a), factors[2]);

        let is_in =
            |value: Dyadic, range: Range<i32>| value.is_zero() || range.contains(&value.log2());
        if is_in(e, LANE_RANGE.start..ceiling)
            && is_in(a, LANE_RANGE.start..ceiling)
            && is_in(size_d, LEAST_LANE_DIFFERENCE..i32::MAX)
        {
            let terms = Series::terms(factors.map(|value| F64Bits::from(value).get()), |x| x * x);
            for (lanes, term) in self.partials.iter_mut().zip(&terms) {
                lanes[index as usize % SUM_LANES] += term;
            }
        } else {
            let terms = Series::terms(factors, |x| x.times(x));
            for (total, term) in self.totals.iter_mut().zip(&terms) {
                total.add(*term);
            }
        }
    }

    /// Lets a kernel add pairs from `index` on. It adds the first to lane 0, so the lanes are rotated to suit,
    /// and rotated back. It also raises the bits of the largest |e|, |a| and |a − e|.
    #[inline(always)]
    pub fn add_from<T>(
        &mut self,
        index: u64,
        kernel: impl FnOnce(&mut LaneSums, &mut [u64; 3]) -> T,
    ) -> T {
        let (first_lane, mut largest) = (index as usize % SUM_LANES, [0; 3]);
        rotate(&mut self.partials, first_lane);
        let result = kernel(&mut self.partials, &mut largest);
        rotate(&mut self.partials, SUM_LANES - first_lane);
        let [e, a, d] = largest;
        self.raise_largest(e, a, Format::F64.point(false, d));
        result
    }

    fn raise_largest(&mut self, e: u64, a: u64, d: Dyadic) {
        self.largest = [self.largest[0].max(e), self.largest[1].max(a)];
        self.largest_d = self.largest_d.larger(d);
    }

    /// The largest |e| and |a − e|.
    pub fn largest(&self) -> Largest {
        Largest {
            expected: Format::F64.point(false, self.largest[0]).into(),
            error: self.largest_d.into(),
        }
    }

    /// Empties the lanes into the totals.
    pub fn end_segment(&mut self) {
        for (total, lanes) in self.totals.iter_mut().zip(&mut self.partials) {
            total.add(sum_of(lanes));
            lanes.fill(0.0);
        }
    }

    /// Adds another part of a stream. The jump in the index may skip a segment's end, and a longer
    /// segment would err more, so this one ends here.
    pub fn append(&mut self, later: &Self) {
        self.end_segment();
        self.join(later);
    }

    /// Adds everything that `other` holds.
    pub fn join(&mut self, other: &Self) {
        for (series, total) in self.totals.iter_mut().enumerate() {
            total.join(&other.totals[series]);
            total.add(sum_of(&other.partials[series]));
        }
        self.raise_largest(other.largest[0], other.largest[1], other.largest_d);
        self.finite += other.finite;
        self.non_finite_passes += other.non_finite_passes;
        self.non_finite_failures += other.non_finite_failures;
    }

    /// Every sum as it would be if the segment ended here.
    #[inline(never)] // Its frame need not add to that of the arithmetic that follows.
    pub fn finish(&self) -> Series<Dyadic> {
        Series::from_array(core::array::from_fn(|series| {
            let mut total = self.totals[series];
            total.add(sum_of(&self.partials[series]));
            total.get()
        }))
    }
}

/// Moves lane `by` of each series to lane 0.
#[inline]
pub(crate) fn rotate(series: &mut [[f64; SUM_LANES]], by: usize) {
    if !by.is_multiple_of(SUM_LANES) {
        for lanes in series {
            *lanes = core::array::from_fn(|lane| lanes[(lane + by) % SUM_LANES]);
        }
    }
}

fn sum_of(lanes: &[f64; SUM_LANES]) -> Dyadic {
    F64Bits::new(lanes.iter().sum()).exact()
}
