//! Reading a comparison: one pair at an index, or all of them in runs, with the failures of each.
//! Values come as f64, since a second look needs no exact verdict.

use super::run::{Point, Run};
use super::side::{PartIndex, SideValues};
use crate::data::take_front;
use crate::engine::{Lookup, Settings};
use crate::outcome::{Axes, Error, Fault};
use crate::simd::PairSet;
use crate::tuning::{BLOCK, GROUP, Word};
use crate::walk::{Data, Job, ScanFn};
use core::ops::{ControlFlow, Range};

/// Enough to hide the time that it takes to clear a run's buffers.
const RUNS_AT_ONCE: usize = 16;

pub(super) struct PairReader<'a> {
    job: Job<'a>,
    scan: ScanFn,
    pub expected: SideValues<'a>,
    pub actual: SideValues<'a>,
    /// One axis, if neither side has a shape.
    pub shape: Axes,
}

/// Takes a run and its failures.
type Visit<'a> = &'a mut dyn FnMut(&mut Run, PairSet) -> Result<ControlFlow<()>, Fault>;

/// What a pass over the arrays needs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    /// Only the runs that have failures.
    Failures,
    /// Every run, without its failures.
    Values,
    /// Every run, with its failures.
    Both,
}

impl<'a> PairReader<'a> {
    pub fn new(
        settings: &'a Settings,
        data: &'a Data<'a>,
        scan: Lookup<ScanFn>,
    ) -> Result<Self, Error> {
        let (job, scan) = settings.request(data).job(scan)?;
        Ok(Self {
            job,
            scan,
            expected: SideValues::new(data.expected),
            actual: SideValues::new(data.actual),
            shape: match job.shape() {
                Some(shape) if shape.rank > 0 => *shape,
                _ => Axes::new(&[job.len()])?,
            },
        })
    }

    pub fn len(&self) -> usize {
        self.job.len()
    }

    /// Each axis, outermost first.
    pub fn axes(&self) -> impl DoubleEndedIterator<Item = Axis> + Clone {
        let extents = self.shape.as_slice();
        extents.iter().enumerate().map(|(number, &extent)| Axis {
            number,
            extent: extent.max(1),
            stride: self.shape.stride(number),
        })
    }

    pub fn selects(&self, index: usize) -> bool {
        self.job.selects(index)
    }

    /// The pair at an index. A complex one is represented by the part with the larger error.
    pub fn at(&self, index: usize) -> Result<(PartIndex, Point), Fault> {
        let mut worst: Option<(PartIndex, Point)> = None;
        for place in self.actual.places(index) {
            let point = Point::new(self.expected.at(place)?, self.actual.at(place)?);
            if worst.is_none_or(|(_, worst)| point.error() > worst.error()) {
                worst = Some((place, point));
            }
        }
        worst.ok_or(Fault)
    }

    /// Gives `visit` the runs in order, until it breaks.
    pub fn each_run(&self, pass: Pass, visit: Visit) -> Result<(), Fault> {
        let longest = BLOCK / self.job.parts();
        let mut rest = 0..self.len();
        while !rest.is_empty() {
            self.job.beat();
            let mut runs: [_; RUNS_AT_ONCE] =
                core::array::from_fn(|_| (take_front(&mut rest, longest), PairSet::EMPTY));
            for (range, failed) in runs.iter_mut().filter(|_| pass != Pass::Values) {
                *failed = self.failures(range)?;
            }
            if self.visit_runs(pass, &runs, visit)?.is_break() {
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
        visit: Visit,
    ) -> Result<ControlFlow<()>, Fault> {
        let mut run = Run::new(&self.job);
        for (range, failed) in runs.iter().cloned() {
            if range.is_empty() || (pass == Pass::Failures && failed.is_empty()) {
                continue;
            }
            run.range = range;
            run.read([&self.expected, &self.actual])?;
            run.selected = self.job.under_mask(&run.range)?;
            if let Some(mask) = &self.job.data().value_mask {
                let [masked] = run.sets(|point| [mask.leaves_out([point.expected, point.actual])]);
                run.selected = run.selected - (masked - failed);
            }
            run.blank_the_rest();
            if visit(&mut run, failed)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// The scan gives the failures in pieces, each of which counts from its own start.
    fn failures(&self, range: &Range<usize>) -> Result<PairSet, Fault> {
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

/// An axis of a shape. Its coordinate rises every `stride` row-major indices.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub number: usize,
    pub extent: usize,
    pub stride: usize,
}

impl Axis {
    #[inline]
    pub fn coordinate(self, index: usize) -> usize {
        index / self.stride.max(1) % self.extent.max(1)
    }
}
