//! The three kinds of stream, which build a report, a verdict or norms.

use super::request::{Lookup, conclude, finish};
use super::stream::{OnBackend, require_same};
use super::{Request, Stream, Tiles};
use crate::backend::Backend;
use crate::error::Error;
use crate::format::{Formats, ValueType};
use crate::outcome::{Context, Entry, Norms, Report, Tally};
use crate::policy::Policy;
use crate::reference::Sums;
use crate::simd::with_default_floats;
use crate::tolerance::{Flag, Flags, Tolerance};
use crate::walk::{Data, ReportFn, ScanFn, SumFn};

const TYPES: &str = "the type of each side";

macro_rules! on_backend {
    ($($state:ty: $($field:tt).*;)*) => {$(
        impl OnBackend for $state {
            fn backend(&self) -> Backend {
                self.$($field).*
            }

            fn set_backend(&mut self, backend: Backend) {
                self.$($field).* = backend;
            }
        }
    )*};
}

on_backend! {
    Report: made_by.0;
    VerdictState: backend;
    NormState: backend;
}

impl Stream<Report> {
    pub fn of_reports(formats: Formats, tolerance: &Tolerance) -> Self {
        let mut stream = Self::new(Report::empty(
            formats,
            tolerance,
            &Policy::NONE,
            Backend::detect(),
            None,
        ));
        stream.configure("the tolerance", |_| tolerance.validate(&formats));
        stream
    }

    pub fn set_policy(&mut self, setting: &'static str, change: &dyn Fn(&mut Policy)) {
        self.configure(setting, |report| {
            change(&mut report.policy);
            report.policy.validate(&report.formats)
        });
    }

    pub fn update(&mut self, data: &Data, walk: Lookup<ReportFn>) -> Result<(), Error> {
        let len = data.expected.len as u64;
        self.extend(len, |report, first_index| {
            require_same(TYPES, &report.formats, &data.formats())?;
            let mut request = Request::new(data, &report.tolerance, report.backend());
            (request.policy, request.place_in_stream) = (Some(&report.policy), Some(first_index));
            let (job, walk) = &request.job(walk)?;
            request.add_to_tally(job, *walk, &mut report.tally)?;
            conclude(report, len, data.bounds.is_some());
            Ok(())
        })
    }

    pub fn tiled(&mut self, shape: &[usize]) -> Tiles {
        let tiles = Tiles::new(self, shape);
        self.configure("the shape", |report| {
            report.shape = Some(tiles.shape);
            Ok(())
        });
        tiles
    }

    /// A tile is walked as an array of its own. Its indices keep their order when they are moved.
    pub fn update_tile(
        &mut self,
        tiles: &mut Tiles,
        origin: &[usize],
        data: &Data,
        walk: Lookup<ReportFn>,
    ) -> Result<(), Error> {
        let tile = &tiles.take(self, origin, data)?;
        let len = data.expected.len as u64;
        self.extend(len, |report, _| {
            require_same(TYPES, &report.formats, &data.formats())?;
            let mut request = Request::new(data, &report.tolerance, report.backend());
            request.policy = Some(&report.policy);
            let mut checked = request.job_apart(walk);
            let (job, walk) = match checked {
                Ok(ref mut valid) => valid,
                Err(refusal) => return Err(refusal),
            };
            job.set_shape(&tile.shape);
            let tally = &mut Tally::empty();
            request.add_to_tally(job, *walk, tally)?;
            tally.renumber(&|index| tile.index_in(&tiles.shape, index));
            report.tally.join(tally, 0, Some(&tiles.shape));
            conclude(report, len, data.bounds.is_some());
            Ok(())
        })
    }

    pub fn append(&mut self, later: &Self) -> Result<(), Error> {
        self.merge(later, |report, later, offset| {
            require_same(TYPES, &report.formats, &later.formats)?;
            require_same("the tolerance", &report.tolerance, &later.tolerance)?;
            require_same("the budget", &report.policy.budget, &later.policy.budget)?;
            require_same("each guard", &report.policy, &later.policy)?;
            // Tiles know their places already.
            let shape = report.shape.as_ref();
            report.tally.join(
                &later.tally,
                if shape.is_some() { 0 } else { offset },
                shape,
            );
            conclude(report, later.len, later.has_own_bounds);
            Ok(())
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct VerdictState {
    formats: Formats,
    tolerance: Tolerance,
    backend: Backend,
    first: Option<Entry>,
}

impl Stream<VerdictState> {
    pub fn of_verdicts(formats: Formats, tolerance: &Tolerance) -> Self {
        let mut stream = Self::new(VerdictState {
            formats,
            tolerance: *tolerance,
            backend: Backend::detect(),
            first: None,
        });
        stream.configure("the tolerance", |_| tolerance.validate(&formats));
        stream
    }

    #[inline]
    pub fn update(&mut self, data: &Data, scan: Lookup<ScanFn>) -> Result<(), Error> {
        self.extend(data.expected.len as u64, |state, first_index| {
            require_same(TYPES, &state.formats, &data.formats())?;
            let mut request = Request::new(data, &state.tolerance, state.backend);
            request.place_in_stream = Some(first_index);
            if request.passes_at_once(scan) {
                return Ok(());
            }
            let (job, scan) = &request.job(scan)?;
            if state.first.is_none()
                && let Some(position) = request.first_failure(job, *scan, true)?
            {
                state.first = Some(job.entry_at(position)?);
            }
            Ok(())
        })
    }

    pub fn append(&mut self, later: &Self) -> Result<(), Error> {
        self.merge(later, |state, later, offset| {
            require_same(TYPES, &state.formats, &later.formats)?;
            require_same("the tolerance", &state.tolerance, &later.tolerance)?;
            state.first = state
                .first
                .or(later.first.map(|first| first.moved_by(offset)));
            Ok(())
        })
    }

    pub fn check(&self) -> Result<(), Error> {
        let state = self.complete()?;
        let context = Context {
            formats: state.formats,
            saturating: state.tolerance.has(Flag::Saturating),
            shape: None,
        };
        state.first.map_or(Ok(()), |first| {
            Err(Error::Mismatch {
                first: context.mismatch(first),
            })
        })
    }
}

/// It keeps only the modifiers and the types' tags, since a whole tolerance would not fit in 1 KiB.
#[derive(Clone, Debug)]
pub(crate) struct NormState {
    pub sums: Sums,
    pub modifiers: Flags,
    pub types: [ValueType; 2],
    pub backend: Backend,
}

impl Stream<NormState> {
    pub fn of_norms(formats: Formats) -> Self {
        let state = NormState {
            sums: Sums::ZERO,
            modifiers: Flags::NONE,
            types: formats.types(),
            backend: Backend::detect(),
        };
        let mut stream = Self::new(state);
        stream.configure(TYPES, |_| Tolerance::EXACT.validate(&formats));
        stream
    }

    /// `formats` gives those of two types, without linking the others in a typed program.
    pub fn set_tolerance(&mut self, tolerance: &Tolerance, formats: fn([ValueType; 2]) -> Formats) {
        self.configure("the tolerance", |state| {
            state.modifiers = tolerance.flags.before_bounds();
            tolerance.validate(&formats(state.types))
        });
    }

    pub fn update(&mut self, data: &Data, walk: Lookup<SumFn>) -> Result<(), Error> {
        self.extend(data.expected.len as u64, |state, first_index| {
            require_same(TYPES, &state.types, &data.formats().types())?;
            let tolerance = Tolerance::of_modifiers(state.modifiers);
            let mut request = Request::new(data, &tolerance, state.backend);
            request.place_in_stream = Some(first_index);
            request.add_to_sums(walk, &mut state.sums)
        })
    }

    pub fn append(&mut self, later: &Self) -> Result<(), Error> {
        self.merge(later, |state, later, _| {
            require_same(TYPES, &state.types, &later.types)?;
            require_same("the tolerance", &state.modifiers, &later.modifiers)?;
            with_default_floats(|| {
                // The jump in the index may skip a segment's end, and a longer segment would err more.
                state.sums.end_segment();
                state.sums.join(&later.sums);
            });
            Ok(())
        })
    }

    pub fn norms(&self) -> Result<Norms, Error> {
        let state = self.complete()?;
        finish(&state.sums, state.backend)
    }
}
