//! Reading a comparison: one pair at an index, or all of them in order, with their verdicts.

use super::point::{Coordinates, Pair, Point};
use super::reading::{Reading, Readings};
use super::sample::scramble;
use super::side::SideValues;
use crate::data::take_front;
use crate::engine::{Lookup, Settings};
use crate::outcome::{Axes, Error, Fault};
use crate::simd::{Cpu, PairSet};
use crate::tuning::{BLOCK, GROUP, Word};
use crate::walk::{Data, Job, ScanFn, SideReader};
use core::cell::Cell;
use core::iter::zip;
use core::ops::{ControlFlow, Range};

/// Enough to hide the time that it takes to clear a run's buffers.
const RUNS_AT_ONCE: usize = 16;

/// After a fault it gives zeros, and [`finish`](Self::finish) then voids all that was made of them.
pub(super) struct PairReader<'a> {
    pub job: Job<'a>,
    scan: ScanFn,
    pub expected: SideValues<'a>,
    pub actual: SideValues<'a>,
    /// One axis, if neither side has a shape.
    pub shape: Axes,
    pub strides: Coordinates,
    has_faulted: Cell<bool>,
}

/// At most a block of consecutive values of each side. A complex one takes two in a row.
struct Run {
    range: Range<usize>,
    selected: PairSet,
    failed: PairSet,
    sides: [Readings; 2],
}

/// What a pass over the arrays needs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    /// Only the pairs that fail.
    Failures,
    /// Every pair, without its verdict.
    Values,
    /// Every pair, with its verdict.
    Both,
}

impl<'a> PairReader<'a> {
    pub fn new(
        settings: &'a Settings,
        data: &'a Data<'a>,
        scan: Lookup<ScanFn>,
    ) -> Result<Self, Error> {
        let (job, scan) = settings.request(data).job(scan)?;
        let shape = match job.shape() {
            Some(shape) if shape.rank > 0 => *shape,
            _ => Axes::flat(job.len()),
        };
        Ok(Self {
            job,
            scan,
            expected: SideValues::new(data.expected),
            actual: SideValues::new(data.actual),
            shape,
            strides: core::array::from_fn(|axis| shape.stride(axis)),
            has_faulted: Cell::new(false),
        })
    }

    pub fn finish(&self) -> Result<(), Fault> {
        (!self.has_faulted.get()).then_some(()).ok_or(Fault)
    }

    #[inline(always)]
    fn or_zero<T: Default>(&self, read: Result<T, Fault>) -> T {
        read.inspect_err(|_| self.has_faulted.set(true))
            .unwrap_or_default()
    }

    pub fn len(&self) -> usize {
        self.job.len()
    }

    pub fn extents(&self) -> &[usize] {
        self.shape.as_slice()
    }

    pub fn is_complex(&self) -> bool {
        self.actual.parts > 1
    }

    #[inline(always)]
    pub fn offset_of(&self, at: &Coordinates, strides: &Coordinates) -> usize {
        let terms = zip(at, strides).take(self.extents().len());
        terms.fold(0, |sum, (at, stride)| sum + at * stride)
    }

    pub fn index_of(&self, at: &Coordinates) -> usize {
        self.offset_of(at, &self.strides)
    }

    /// Those of the actual side.
    pub fn codes(&self, index: usize) -> [u64; 2] {
        self.or_zero(self.actual.codes(index))
    }

    /// The expected value at an index, and what some codes would stand for there on the actual side.
    pub fn decoded(&self, index: usize, codes: [u64; 2]) -> Point {
        let actual = self.or_zero(self.actual.decode(index, codes));
        Point::new([self.reading(&self.expected, index), actual])
    }

    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    fn reading(&self, side: &SideValues, index: usize) -> [Reading; 2] {
        self.or_zero(side.codes(index).and_then(|it| side.decode(index, it)))
    }

    /// A pair's actual value, with the expected one from another index.
    #[inline(always)]
    pub fn against(&self, pair: &Pair, index: usize) -> Point {
        let other = Point::new([self.reading(&self.expected, index), Default::default()]);
        let steps = [other.steps[0], pair.point.steps[1]];
        Point { steps, ..other }.with_actual(pair.point.actual)
    }

    pub fn at(&self, index: usize) -> Pair {
        Pair {
            index,
            at: self.shape.coordinates_of(index).values,
            point: self.decoded(index, self.codes(index)),
            failed: false,
        }
    }

    /// Visits the pairs that no mask leaves out, in order.
    #[inline(always)]
    pub fn each(&self, pass: Pass, mut visit: impl FnMut(&Pair)) {
        self.each_while(pass, 1, |pair| {
            visit(pair);
            true
        });
    }

    /// As [`each`](Self::each), for one pair in `gap`, until a visit gives `false`.
    pub fn each_while(&self, pass: Pass, gap: usize, mut visit: impl FnMut(&Pair) -> bool) {
        self.or_zero(self.each_run(pass, &mut |run| self.visit_run(run, gap, &mut visit)));
    }

    #[inline(always)]
    fn visit_run(&self, run: &Run, gap: usize, visit: &mut impl FnMut(&Pair) -> bool) -> bool {
        let (mut pair, mask) = (Pair::default(), self.job.data().value_mask.as_ref());
        let mut offset = scramble(run.range.start as u64) as usize % gap.max(1);
        pair.at = self.shape.coordinates_of(run.range.start + offset).values;
        while offset < run.range.len() {
            (pair.index, pair.failed) = (run.range.start + offset, run.failed.contains(offset));
            let parts = |side: &Readings| match self.is_complex() {
                true => [side.at(2 * offset), side.at(2 * offset + 1)],
                false => [side.at(offset), Reading::default()],
            };
            pair.point = Point::new([parts(&run.sides[0]), parts(&run.sides[1])]);
            let values = [pair.point.expected.re, pair.point.actual.re];
            let is_left_out = mask.is_some_and(|it| !pair.failed && it.leaves_out(values));
            if run.selected.contains(offset) && !is_left_out && !visit(&pair) {
                return false;
            }
            let mut carry = gap;
            for (at, &extent) in zip(&mut pair.at, self.extents()).rev() {
                *at += carry;
                if *at < extent {
                    break;
                }
                (carry, *at) = (*at / extent.max(1), *at % extent.max(1));
            }
            offset += gap;
        }
        true
    }

    fn each_run(&self, pass: Pass, visit: &mut dyn FnMut(&Run) -> bool) -> Result<(), Fault> {
        let longest = BLOCK / self.job.parts();
        let mut rest = 0..self.len();
        while !rest.is_empty() {
            self.job.beat();
            let mut runs: [_; RUNS_AT_ONCE] =
                core::array::from_fn(|_| (take_front(&mut rest, longest), PairSet::EMPTY));
            for (range, failed) in runs.iter_mut().filter(|_| pass != Pass::Values) {
                *failed = self.failures(range)?;
            }
            if !self.visit_runs(pass, &runs, visit)? {
                break;
            }
        }
        Ok(())
    }

    #[inline(never)] // The stack has no room for both a run and the scan.
    fn visit_runs(
        &self,
        pass: Pass,
        runs: &[(Range<usize>, PairSet)],
        visit: &mut dyn FnMut(&Run) -> bool,
    ) -> Result<bool, Fault> {
        let mut run = Run {
            range: 0..0,
            selected: PairSet::EMPTY,
            failed: PairSet::EMPTY,
            sides: [Readings::ZERO; 2],
        };
        for (range, failed) in runs.iter().filter(|(range, _)| !range.is_empty()) {
            run.selected = match pass {
                Pass::Failures if failed.is_empty() => continue,
                Pass::Failures => *failed,
                _ => self.job.under_mask(range)?,
            };
            (run.range, run.failed) = (range.clone(), *failed);
            self.read(&mut run)?;
            if !visit(&run) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline(never)] // Its buffers leave the stack before the run is visited.
    fn read(&self, run: &mut Run) -> Result<(), Fault> {
        let (cpu, reader) = (self.job.cpu(), &mut SideReader::new());
        zip([&self.expected, &self.actual], &mut run.sides).try_for_each(|(side, out)| {
            side.read(cpu.unwrap_or(Cpu::Portable), reader, &run.range, out)
        })
    }

    /// The scan gives the failures in pieces, each of which counts from its own start.
    pub fn failures(&self, range: &Range<usize>) -> Result<PairSet, Fault> {
        let mut failed = PairSet::EMPTY;
        (self.scan)(&self.job, range.clone(), &mut |start, piece| {
            let skipped = start - range.start;
            let mut carry = 0;
            for (word, &own) in failed.0.iter_mut().skip(skipped / GROUP).zip(&piece.0) {
                let moved = u128::from(own) << (skipped % GROUP) | carry;
                *word |= moved as Word;
                carry = moved >> GROUP;
            }
            ControlFlow::Continue(())
        })?;
        Ok(failed)
    }
}
