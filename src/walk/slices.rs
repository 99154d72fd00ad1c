//! The sums of all the slices along an axis in one pass, in memory for each. Without `std` there is none.
//!
//! In the order of a walk, a *run* of pairs belongs to one slice, and the next run to the next. Pairs are added to
//! [`Columns`], each of which serves one slice. After a *span* of positions, those are emptied into their slices.

use super::sinks::Columns;
use super::threads::Merge;
use super::{ColumnsFn, Job};
use crate::data::{Source, take_front};
use crate::format::F64Bits;
use crate::kernel::columns::{Terms, Total, add_to, empty_columns};
use crate::outcome::{Fault, Moments, Part, Totals};
use crate::rule::reference::{SUM_LANES, Series};
use crate::rule::{Flag, Gate};
use crate::simd::{Code, Cpu, with_default_floats};
use crate::tuning::{
    BLOCK, CACHE_LINE, GROUP, MOST_COLUMNS, MOST_SLICES_AT_ONCE, PIECE, SLICES_AT_ONCE,
};
use core::ops::Range;

#[cfg(feature = "std")]
type Heap<T> = std::vec::Vec<T>;
#[cfg(not(feature = "std"))]
type Heap<T> = [T; 0];

fn filled<T: Clone>(_value: T, _len: usize) -> Heap<T> {
    #[cfg(feature = "std")]
    return std::vec![_value; _len];
    #[cfg(not(feature = "std"))]
    []
}

/// The two series after these hold the centres.
const SERIES: usize = Terms::Centred.series().end;

/// Squares about a centre may be this many times those about the mean. Taking the mean away then costs
/// at most 4 bits, of sums whose columns have at most 2⁹ terms, and so err by 2⁻⁴⁴.
const MOST_CANCELLED: f64 = 16.0;

/// What is summed.
pub(crate) struct SlicePlan {
    walk: ColumnsFn,
    wanted: [Option<Terms>; 4],
    /// Those of the axis, in the row-major index.
    stride: usize,
    extent: usize,
    /// For a correlation: a pair near the middle of each slice's values.
    centres: Heap<[f64; 2]>,
}

impl SlicePlan {
    /// `None` where f64 does not hold the values, or would not decide their NaNs.
    pub fn new(
        job: &Job,
        walk: ColumnsFn,
        [stride, extent]: [usize; 2],
        gates: impl Iterator<Item = Gate>,
    ) -> Option<Self> {
        let fits = |side: &Source| {
            let added = side.scales.map(|scales| 1 + scales.added_bits());
            added.is_none_or(|added| side.format.bits + added <= f64::MANTISSA_DIGITS)
        };
        let is_held = fits(&job.data.expected) && fits(&job.data.actual) && job.parts() == 1;
        let is_served = SLICES_AT_ONCE && (1..=MOST_SLICES_AT_ONCE).contains(&extent);
        if !is_held || !is_served || job.len() < BLOCK || job.tolerance.has(Flag::OverflowToNan) {
            return None;
        }
        let mut wanted = [None; 4];
        for terms in gates.map(Terms::of).chain([Terms::Squares]) {
            wanted[terms as usize] = Some(terms);
        }
        let mut centres = filled(
            [0.0; 2],
            wanted[Terms::Centred as usize].map_or(0, |_| extent),
        );
        for (slice, centre) in centres.iter_mut().enumerate() {
            *centre =
                with_default_floats(|| centre_of(job, slice * stride, [stride, extent])).ok()?;
        }
        Some(Self {
            walk,
            wanted,
            stride,
            extent,
            centres,
        })
    }

    /// The length of a run in the order of `job`, if it goes through the slices in turn.
    fn run(&self, job: &Job) -> Option<usize> {
        let Some(order) = job.order().filter(|_| self.extent > 1) else {
            return Some(self.stride);
        };
        let mut inner = 1;
        for level in order.indices.nest {
            let step = level.stride.unsigned_abs();
            let covers = (step * level.extent).is_multiple_of(self.stride * self.extent);
            if covers && self.stride.is_multiple_of(step) {
                return Some(inner * self.stride / step);
            }
            inner *= level.extent;
        }
        None
    }

    /// Whether they can be summed in the order that suits the memory of `job`.
    pub(super) fn suits_order(&self, job: &Job) -> bool {
        (job.rearranged(&mut |part| self.run(part).map(drop).ok_or(Fault))).is_ok()
    }

    fn wants(&self, series: usize) -> bool {
        series == 0 || (self.wanted.iter().flatten()).any(|terms| terms.series().contains(&series))
    }
}

/// The middle one, by `e`, of a few pairs of the slice that starts at `first`; or zeros, if none is finite and selected.
fn centre_of(job: &Job, first: usize, [stride, extent]: [usize; 2]) -> Result<[f64; 2], Fault> {
    let (mut found, mut count, len) = ([[0.0; 2]; 5], 0, job.len() / extent);
    for place in (0..found.len()).map(|number| number * (len - 1) / 4) {
        let position = first + place / stride * stride * extent + place % stride;
        let pair = job.context().mismatch(job.entry_at(position)?).settled();
        if let Some(pair) = pair.finite().filter(|_| job.selects(position)) {
            (found[count % 5], count) = (pair.map(|value| F64Bits::from(value).get()), count + 1);
        }
    }
    found[..count].sort_unstable_by(|left, right| left[0].total_cmp(&right[0]));
    Ok(found[count / 2 % 5])
}

/// The sums so far.
#[derive(Default)]
pub(crate) struct Slices {
    /// By series and slice.
    totals: [Heap<Total>; SERIES],
    columns: Heap<u8>,
    span: Span,
}

#[derive(Default)]
struct Span {
    positions: Range<usize>,
    width: usize,
    /// As [`empty_columns`] takes them.
    runs: [usize; 3],
}

impl Span {
    /// The one that starts at `start`, in a job of `len` pairs. No column takes more than 2⁹ of its terms.
    fn new(start: usize, len: usize, run: usize, slices: usize) -> Self {
        // A long run has all the columns to itself. Short ones share them, and come back to theirs if all fit.
        let (width, units) = match BLOCK.next_multiple_of(run * slices) {
            _ if slices == 1 => (SUM_LANES, [SUM_LANES << 9; 2]),
            _ if run >= BLOCK => (SUM_LANES, [SUM_LANES << 9, run]),
            width @ ..=MOST_COLUMNS => (width, [PIECE.min(BLOCK << 9); 2]),
            _ => (2 * BLOCK, [2 * BLOCK; 2]),
        };
        let ends = units.map(|unit| (start + 1).next_multiple_of(unit));
        let positions = start..len.min(ends[0]).min(ends[1]);
        let runs = [start / run % slices, run - start % run, run];
        Self {
            positions,
            width,
            runs,
        }
    }

    /// An odd number of cache lines keeps the series in different sets of the cache.
    fn pitch(&self) -> usize {
        ((self.width + GROUP).div_ceil(SUM_LANES) | 1) * SUM_LANES
    }

    /// The columns of each series that are in use.
    fn series<'a>(&self, sums: &'a mut [[u8; 8]]) -> impl Iterator<Item = &'a mut [[u8; 8]]> {
        let used = self.positions.len().min(self.width);
        sums.chunks_mut(self.pitch())
            .map_while(move |columns| columns.get_mut(..used))
    }

    fn write_centres(&self, centres: &[[f64; 2]], sums: &mut [[u8; 8]]) {
        let [first, left, run] = self.runs;
        for (side, columns) in self.series(sums).skip(SERIES).take(2).enumerate() {
            let (own, later) = columns.split_at_mut(left.min(columns.len()));
            let centres = centres.iter().skip(first).chain(centres.iter().cycle());
            for (columns, centre) in [own].into_iter().chain(later.chunks_mut(run)).zip(centres) {
                columns.fill(centre[side].to_ne_bytes());
            }
        }
    }
}

impl Slices {
    /// Adds a range of a job that has `len` pairs. Each piece must come whole, and in order.
    /// The caller may know that all its pairs are selected, and `are_finite`.
    pub fn add(
        &mut self,
        plan: &SlicePlan,
        (job, len): (&Job, usize),
        mut rest: Range<usize>,
        are_finite: bool,
    ) -> Result<(), Fault> {
        let (span, cpu) = (&mut self.span, job.cpu().unwrap_or(Cpu::Portable));
        while !rest.is_empty() {
            if span.positions.is_empty() {
                *span = Span::new(rest.start, len, plan.run(job).ok_or(Fault)?, plan.extent);
            }
            let (origin, width, pitch) = (span.positions.start, span.width, span.pitch());
            let size = (SERIES + 2) * pitch * size_of::<f64>() + CACHE_LINE;
            if self.columns.len() < size {
                self.columns = filled(0, size);
            }
            let unaligned = self.columns.as_ptr().addr().wrapping_neg() % CACHE_LINE;
            let sums = Code::split_mut(self.columns.get_mut(unaligned..).ok_or(Fault)?);
            if rest.start == origin && !plan.centres.is_empty() {
                span.write_centres(&plan.centres, sums);
            }
            let (wanted, left) = (&plan.wanted, span.positions.end - rest.start);
            let columns = &mut Columns {
                origin,
                width,
                pitch,
                wanted,
                sums,
                are_finite,
            };
            (plan.walk)(job, take_front(&mut rest, left), columns)?;
            if rest.start < span.positions.end {
                break;
            }
            let all = span.series(sums).zip(&mut self.totals).enumerate();
            for (series, (columns, totals)) in all.filter(|&(series, _)| plan.wants(series)) {
                if totals.is_empty() {
                    *totals = filled([0.0; 2], plan.extent);
                }
                empty_columns(cpu, series, columns, totals, span.runs);
            }
            *span = Span::default();
        }
        Ok(())
    }

    /// The sums of a slice. `None` if it has values that f64 cannot square and sum safely, or its mean lies far from its centre.
    pub fn part(&self, plan: &SlicePlan, slice: usize) -> Option<Part> {
        let total = |series: &Heap<Total>| series.get(slice).map_or(0.0, |[sum, lost]| sum + lost);
        let all = self.totals.each_ref().map(total);
        (slice < self.totals[0].len() && all.iter().all(|sum| sum.is_finite())).then_some(())?;
        let [failures, count, ee, dd, aa, ea, top_e, top_d, centred @ ..] = all;
        let exact = |value| F64Bits::new(value).exact();
        let mut part = Part::from(Totals {
            sums: Series::from_array([ee, dd, aa, 0.0, 0.0, 0.0, 0.0, ea].map(exact)),
            largest: [top_e, 0.0, top_d].map(exact),
            finite: count as u64,
            non_finite_passes: 0,
            non_finite_failures: failures as u64,
        });
        if let Some(&[e, a]) = plan.centres.get(slice) {
            let is_near = |sum: f64, squares: f64| {
                squares <= MOST_CANCELLED * (squares - sum * (sum / count.max(1.0)))
            };
            let [x, y, xx, yy, _] = centred;
            (is_near(x, xx) && is_near(y, yy)).then_some(())?;
            let sums = centred.map(|sum| [sum, 0.0]);
            part.moments = Some(Moments::new([[e, a], [0.0; 2]], sums, count, [0; 2]));
        }
        Some(part)
    }
}

impl Merge for Slices {
    fn merge(&mut self, other: &Self, _: &Job) {
        for (series, (own, other)) in self.totals.iter_mut().zip(&other.totals).enumerate() {
            for (own, &[sum, lost]) in own.iter_mut().zip(other) {
                add_to(own, series, sum);
                own[1] += lost;
            }
        }
    }
}
