//! What the presets share: taking two arrays through a vector screen, then a scalar rule.

use crate::api::{ComparableTo, Element, Input};
use crate::backend::Backend;
use crate::data::{GROUP, Source};
use crate::error::Error;
use crate::format::Formats;
use crate::kernel::pair_set::{Words, offsets};
use crate::kernel::pairs::keep_unless;
use crate::kernel::screen::Test;
use crate::outcome::{IndexedPair, Mismatch};
use crate::simd::{Cpu, Lane, dispatch, with_default_floats};
use crate::tolerance::Tolerance;
use crate::walk::{Block, Data, Engine, Job, Route, Scan, Stage};
use core::fmt;
use core::ops::ControlFlow;

/// One tool's rule, on lanes `L`. It meets the pairs in order.
pub(super) trait Preset<L: Lane> {
    /// Settles what it can of a block of whole groups, and returns the pairs left for `judge`.
    fn screen(&mut self, cpu: Cpu, block: &Block<L>) -> Words;

    /// The scalar rule, which alone defines the preset. An error ends the walk.
    fn judge(&mut self, pair: &Values) -> Result<(), Error>;
}

/// One pair for a scalar rule.
pub(super) struct Values<'a> {
    pub expected: f64,
    pub actual: f64,
    found: IndexedPair,
    job: &'a Job<'a>,
}

impl<'a> Values<'a> {
    fn new(job: &'a Job<'a>, found: IndexedPair) -> Self {
        let formats = job.formats();
        Self {
            expected: formats.expected.widen_to_f64(found.pair.expected),
            actual: formats.actual.widen_to_f64(found.pair.actual),
            found,
            job,
        }
    }

    pub fn index(&self) -> usize {
        self.found.index as usize
    }

    /// Fails with this pair, unless it `passes`.
    pub fn require(&self, passes: bool) -> Result<(), Error> {
        match passes {
            true => Ok(()),
            false => Err(Error::Mismatch {
                first: self.mismatch(),
            }),
        }
    }

    pub fn mismatch(&self) -> Mismatch {
        self.job.context().mismatch(self.found)
    }
}

pub(super) fn source<T: Element>(input: &(impl Input<T> + ?Sized)) -> Source<'_> {
    input.erase_elements()
}

/// The route of any two types to lanes `L`, to which both must have a conversion.
pub(super) const fn route<E: Element, A: Element, L: Lane>() -> Route {
    let lanes = (L::FORMAT.bits == 64) as usize;
    Route {
        formats: const {
            &Formats {
                expected: E::FORMAT,
                actual: A::FORMAT,
                same: false,
            }
        },
        widen: [E::WIDEN[lanes], A::WIDEN[lanes]],
        screen: None,
    }
}

/// The crate's own search for failures, for a rule that is [`Tolerance::EXACT`] within one type.
#[derive(Clone, Copy)]
pub(super) struct Exact {
    route: &'static Route,
    scan: Scan,
}

impl Exact {
    pub const fn of<E: Element, A: ComparableTo<E>>() -> Self {
        Self {
            route: A::ROUTE,
            scan: A::PairLane::WALKS.scan,
        }
    }

    /// The route that a job must have for [`check_exact`].
    pub const fn route(self) -> &'static Route {
        self.route
    }
}

/// Two arrays with their types erased.
#[derive(Clone, Copy)]
pub(super) struct Arrays<'a> {
    data: Data<'a>,
    route: &'static Route,
}

impl<'a> Arrays<'a> {
    #[inline]
    pub fn new(expected: Source<'a>, actual: Source<'a>, route: &'static Route) -> Self {
        let data = Data {
            expected,
            actual,
            mask: None,
            bounds: None,
            excuse: None,
        };
        Self { data, route }
    }

    pub fn expected(&self) -> &Source<'a> {
        &self.data.expected
    }

    pub fn actual(&self) -> &Source<'a> {
        &self.data.actual
    }

    pub fn formats(&self) -> &'static Formats {
        self.route.formats
    }

    /// Requires equal shapes and lengths.
    pub fn job(&self, backend: Backend) -> Result<Job<'_>, Error> {
        Job::new(
            self.route,
            &self.data,
            &Tolerance::EXACT,
            Cpu::of(backend)?,
            0,
        )
    }

    /// Takes the first `len` elements of each array in row-major order, whatever their shapes.
    pub fn prefix_job(&self, len: usize, backend: Backend) -> Result<Job<'_>, Error> {
        let (expected, actual) = (self.expected(), self.actual());
        if expected.len.min(actual.len) < len {
            return Err(Error::LengthMismatch {
                expected: expected.len,
                actual: actual.len,
            });
        }
        let whole = [actual, expected]
            .into_iter()
            .filter(|side| side.len == len);
        Ok(Job {
            route: self.route,
            data: &self.data,
            tolerance: &Tolerance::EXACT,
            cpu: Cpu::of(backend)?,
            shape: whole.filter_map(Source::shape).next(),
            origin: 0,
        })
    }
}

impl fmt::Debug for Arrays<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let formats = self.formats();
        write!(
            f,
            "[{}; {}] and [{}; {}]",
            formats.expected.name,
            self.expected().len,
            formats.actual.name,
            self.actual().len
        )
    }
}

/// Fails with the first of `len` pairs that are not equal.
pub(super) fn check_exact(job: &Job, len: usize, exact: Exact) -> Result<(), Error> {
    with_default_floats(|| {
        let mut first = None;
        let _ = (exact.scan)(job, 0..len, &mut |start, failed| {
            first = Some(start + failed.trailing_zeros() as usize);
            ControlFlow::Break(())
        });
        first.map_or(Ok(()), |index| {
            Values::new(job, job.found(index)).require(false)
        })
    })
}

/// Fails with the first of `len` pairs that `rule` fails. `test` is its screen, on f64 lanes.
pub(super) fn check_each(
    job: &Job,
    len: usize,
    test: impl Test,
    rule: fn(f64, f64) -> bool,
) -> Result<(), Error> {
    struct Screened<T>(T, fn(f64, f64) -> bool);

    impl<T: Test> Preset<f64> for Screened<T> {
        fn screen(&mut self, cpu: Cpu, block: &Block<f64>) -> Words {
            left_by(cpu, self.0, block)
        }

        fn judge(&mut self, pair: &Values) -> Result<(), Error> {
            pair.require(self.1(pair.expected, pair.actual))
        }
    }

    with_default_floats(|| walk(job, len, &mut Screened(test, rule)))
}

/// Takes the first `len` pairs of a job through a preset. The caller has set the default floats.
#[inline(never)]
pub(super) fn walk<L: Lane>(
    job: &Job,
    len: usize,
    preset: &mut dyn Preset<L>,
) -> Result<(), Error> {
    let Some(cpu) = job.cpu else {
        return (0..len).try_for_each(|index| preset.judge(&Values::new(job, job.found(index))));
    };
    // Some presets narrow f64 codes to f32 lanes.
    let (mut stage, mut rest) = (Stage::<L, [u8; 8]>::new(), 0..len);
    while !rest.is_empty() {
        let block = stage.load(job, cpu, rest.clone());
        // Part of a group is padded with arbitrary lanes, which would spoil maxima and counts.
        let left = match block.range.len().is_multiple_of(GROUP) {
            true => preset.screen(cpu, &block),
            false => *block.selected,
        };
        for offset in offsets(&left) {
            preset.judge(&Values::new(job, block.found(offset)))?;
        }
        rest.start = block.range.end;
    }
    Ok(())
}

/// The pairs of a block that `test` does not pass.
#[inline(always)]
pub(super) fn left_by<L: Lane>(cpu: Cpu, test: impl Test, block: &Block<L>) -> Words {
    dispatch!(cpu, |isa| {
        let (mut sieve, mut left) = (block.lanes.sieve(isa), *block.selected);
        keep_unless!(sieve, &mut left, |e, a| test.passes(e, a));
        left
    })
}
