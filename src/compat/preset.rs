//! What the presets share: taking two arrays through a vector screen, then a scalar rule.
//!
//! This is their whole interface to the engine, the walks and the kernels. A preset sees a [`Block`] at
//! a time, and reads any further array beside it with a [`SideReader`].

pub(super) use crate::engine::{Lookup, wideners};
pub(super) use crate::kernel::convert::Widen;
pub(super) use crate::kernel::pairs::{Group, LanePairs, VectorOf};
pub(super) use crate::kernel::{grid, screen::Nearby, skip::Test};
pub(super) use crate::walk::Job;
pub(super) use crate::walk::{Block, Buffer, PairBuffer, Route, ScanFn, SideReader, compiled_here};

use crate::api::{Element, Input};
use crate::data::{Source, take_front};
use crate::engine::{Kernels, Request};
use crate::format::Formats;
use crate::kernel::pairs::keep_unless;
use crate::outcome::{Error, Fault, IndexedPair, Mismatch};
use crate::rule::Tolerance;
use crate::simd::{Backend, Lane, PairSet, dispatch, with_default_floats};
use crate::tuning::GROUP;
use crate::walk::{Data, Plain, block_len};
use core::fmt;

/// One tool's rule, on lanes `L`. It meets the pairs in order.
pub(super) trait Preset<L: Lane> {
    /// Settles what it can of a block of whole groups, and returns the pairs left for `judge`.
    fn screen(&mut self, block: &Block<L>) -> Result<PairSet, Fault>;

    /// The scalar rule, which alone defines the preset. An error ends the walk.
    fn judge(&mut self, pair: &ScalarPair) -> Result<(), Error>;
}

/// One pair for a scalar rule.
pub(super) struct ScalarPair<'a> {
    pub expected: f64,
    pub actual: f64,
    pair: IndexedPair,
    job: &'a Job<'a>,
}

impl<'a> ScalarPair<'a> {
    fn new(job: &'a Job<'a>, pair: IndexedPair) -> Self {
        let formats = job.formats();
        Self {
            expected: formats.expected.widen_to_f64(pair.codes.expected),
            actual: formats.actual.widen_to_f64(pair.codes.actual),
            pair,
            job,
        }
    }

    pub fn index(&self) -> usize {
        self.pair.index as usize
    }

    /// Fails with this pair, unless it `passes`.
    pub fn require(&self, passes: bool) -> Result<(), Error> {
        if passes {
            return Ok(());
        }
        let first = self.mismatch();
        Err(Error::Mismatch { first })
    }

    pub fn mismatch(&self) -> Mismatch {
        self.job.context().mismatch(self.pair)
    }
}

pub(super) fn source<T: Element>(input: &(impl Input<T> + ?Sized)) -> Source<'_> {
    input.erase_elements()
}

/// The route of two types to lanes `L`.
pub(super) const fn route<E: Element, A: Element, L: Lane>() -> Route {
    crate::engine::route::<L>(Formats::of::<E, A>())
}

/// The crate's own search for failures within one type, for [`Arrays::check_exact`].
pub(super) const fn own_scan<T: Element>() -> Lookup<ScanFn> {
    |_| const { Kernels::of(Formats::of::<T, T>()).scan }
}

/// Two arrays with their types erased.
#[derive(Clone, Copy)]
pub(super) struct Arrays<'a> {
    pub data: Data<'a>,
    route: Route,
    backend: Backend,
}

impl<'a> Arrays<'a> {
    #[inline]
    pub fn new(expected: Source<'a>, actual: Source<'a>, route: Route, backend: Backend) -> Self {
        Self {
            data: Data::new(expected, actual),
            route,
            backend,
        }
    }

    /// The first `len` elements of each array in row-major order, whatever their shapes.
    /// Places get coordinates from an array that is taken whole, the actual one if both are.
    pub fn prefix(mut self, len: usize) -> Self {
        let (expected, actual) = (&mut self.data.expected, &mut self.data.actual);
        if actual.len != len {
            *actual = actual.prefix(len);
        }
        if expected.len != len || actual.shape.is_some() {
            *expected = expected.prefix(len);
        }
        self
    }

    /// Requires equal shapes and lengths.
    pub fn checked(&self) -> Result<Job<'_>, Error> {
        let exact = &Tolerance::EXACT;
        Job::new(self.route, &self.data, exact, self.backend, None)
    }

    /// Fails with the first pair that is not equal.
    pub fn check_exact(&self, scan: Lookup<ScanFn>) -> Result<(), Error> {
        Request::new(&self.data, &Tolerance::EXACT, self.backend).check_pairs(scan)
    }
}

impl fmt::Debug for Arrays<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [e, a] =
            [self.data.expected, self.data.actual].map(|side| (side.format.name, side.len));
        write!(f, "[{}; {}] and [{}; {}]", e.0, e.1, a.0, a.1)
    }
}

/// Gives `judge` every pair in order, except those that the screen of their block has settled.
/// The caller has set the default floats.
#[inline(never)]
pub(super) fn walk<L: Lane>(job: &Job, preset: &mut dyn Preset<L>) -> Result<(), Error> {
    let Some(cpu) = job.cpu() else {
        for position in 0..job.len() {
            preset.judge(&ScalarPair::new(job, job.pair_at(position)?))?;
        }
        return Ok(());
    };
    // Some presets narrow f64 codes to f32 lanes.
    let (buffers, mut rest) = (&mut Plain::<L, [u8; 8]>::new(), 0..job.len());
    while !rest.is_empty() {
        let len = block_len(job, &rest);
        let block = buffers.stage(job, cpu, &take_front(&mut rest, len))?;
        // Part of a group is padded with arbitrary lanes, which would spoil maxima and counts.
        let mut left = match block.range.len().is_multiple_of(GROUP) {
            true => preset.screen(&block)?,
            false => block.pairs(),
        };
        debug_assert!((left - block.pairs()).is_empty());
        while let Some(offset) = left.pop_first() {
            let pair = job.pair_at(block.range.start + offset)?;
            preset.judge(&ScalarPair::new(job, pair))?;
        }
    }
    Ok(())
}

/// Fails with the first pair that `rule` fails. `test` is its screen, on f64 lanes.
pub(super) fn check_each(
    job: &Job,
    test: impl Test,
    rule: fn(f64, f64) -> bool,
) -> Result<(), Error> {
    struct Screened<T>(T, fn(f64, f64) -> bool);

    impl<T: Test> Preset<f64> for Screened<T> {
        fn screen(&mut self, block: &Block<f64>) -> Result<PairSet, Fault> {
            Ok(left_by(self.0, block.pairs(), block))
        }

        fn judge(&mut self, pair: &ScalarPair) -> Result<(), Error> {
            pair.require(self.1(pair.expected, pair.actual))
        }
    }

    with_default_floats(|| walk(job, &mut Screened(test, rule)))
}

/// The pairs of `open` that `test` does not pass.
#[inline(always)]
pub(super) fn left_by<L: Lane>(test: impl Test, mut open: PairSet, block: &Block<L>) -> PairSet {
    let lanes = block.lanes;
    dispatch!(block.cpu, |isa| {
        keep_unless!(lanes.filter(isa), &mut open, |e, a| test.passes(e, a));
        open
    })
}
