//! The three kinds of stream, which build a report, a verdict or norms.

use super::coverage::Tile;
use super::request::{Lookup, finish};
use super::stream::{Open, require_same};
use super::{Request, Stream, Tiles};
use crate::format::{Formats, ValueType};
use crate::outcome::{Context, Entry, Error, Norms, Report, Tally, require_compared};
use crate::rule::default_check::most_error;
use crate::rule::reference::Sums;
use crate::rule::{Flag, Flags, Policy, Tolerance};
use crate::simd::{Backend, MadeBy, with_default_floats};
use crate::walk::{Data, Pass, ReportFn, ScanFn, SumFn, Threads};

const TYPES: &str = "the type of each side";

impl Stream<Report> {
    pub fn of_reports(formats: Formats, tolerance: &Tolerance) -> Self {
        let backend = Backend::detect();
        let report = Report::empty(formats, tolerance, &Policy::NONE, backend, None);
        let mut stream = Self::new(report, backend);
        stream.configure("the tolerance", |_| tolerance.validate(&formats));
        stream
    }

    pub fn set_policy(&mut self, setting: &'static str, change: &dyn Fn(&mut Policy)) {
        self.configure(setting, |report| {
            change(&mut report.policy);
            report.policy.validate(&report.formats)
        });
    }

    pub fn update(&mut self, data: &Data, walks: ReportWalks) -> Result<(), Error> {
        self.extend(data.expected.len as u64, |open| {
            let place = ChunkPlace::Next(open.received);
            open.state
                .add(data, place, open.backend, walks, Threads::ONE)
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

    pub fn update_tile(
        &mut self,
        tiles: &mut Tiles,
        origin: &[usize],
        data: &Data,
        walks: ReportWalks,
    ) -> Result<(), Error> {
        let tile = &tiles.take(self, origin, data)?;
        self.extend(data.expected.len as u64, |open| {
            (open.state).add(
                data,
                ChunkPlace::Tile(tile),
                open.backend,
                walks,
                Threads::ONE,
            )
        })
    }

    pub fn append(&mut self, later: &Self) -> Result<(), Error> {
        self.merge(later, Report::append)
    }

    pub fn report(&self) -> Result<Report, Error> {
        let open = self.complete()?;
        let mut report = open.state.clone();
        report.made_by = MadeBy(open.backend);
        with_default_floats(|| report.finish(open.is_empty()));
        Ok(report)
    }
}

/// The walk of a report, and the sums for its default check if it has that.
pub(crate) type ReportWalks = (Lookup<ReportFn>, Option<Lookup<SumFn>>);

/// Where a chunk lies in its stream.
#[derive(Clone, Copy)]
pub(crate) enum ChunkPlace<'a> {
    /// From this index on.
    Next(u64),
    Tile(&'a Tile),
}

impl Report {
    /// Takes in a chunk of its stream.
    #[inline(always)]
    pub(crate) fn add(
        &mut self,
        data: &Data,
        place: ChunkPlace,
        backend: Backend,
        (walk, sum): ReportWalks,
        pass: impl Pass,
    ) -> Result<(), Error> {
        require_same(TYPES, &self.formats, &data.formats())?;
        let mut request = Request::new(data, &self.tolerance, backend);
        (request.policy, request.default_check) = (Some(&self.policy), sum);
        if let ChunkPlace::Next(first_index) = place {
            request.place_in_stream = Some(first_index);
        }
        let (job, walk) = &mut request.job(walk)?;
        if let (ChunkPlace::Tile(tile), Some(whole)) = (place, &self.shape) {
            // A tile is walked as an array of its own. Its indices keep their order when they are moved.
            job.set_shape(&tile.shape);
            let tally = &mut Tally::default();
            pass.tally(job, *walk, request.limit(), tally)?;
            tally.renumber(&|index| tile.index_in(whole, index));
            self.tally.join(tally, 0, Some(whole));
        } else {
            pass.tally(job, *walk, request.limit(), &mut self.tally)?;
        }
        (self.default_check).take_if(|_| data.has_own_rules() || self.policy.budget.is_some());
        if sum.is_some() {
            let most_error = |size| most_error(&self.tolerance, &self.formats, size);
            request.raise(&mut self.default_check, job, 0..job.len(), &most_error)?;
        }
        self.lengthen(data.expected.len as u64, data.bounds.is_some());
        Ok(())
    }

    /// Takes in the report of the part that starts at `offset`.
    pub(crate) fn append(&mut self, later: &Self, offset: u64) -> Result<(), Error> {
        require_same(TYPES, &self.formats, &later.formats)?;
        require_same("the tolerance", &self.tolerance, &later.tolerance)?;
        require_same("the budget", &self.policy.budget, &later.policy.budget)?;
        let guards = |policy: &Policy| (policy.min_compared.unwrap_or(0), policy.max_zero_fraction);
        require_same("each guard", &guards(&self.policy), &guards(&later.policy))?;
        // Tiles know their places already.
        let shape = self.shape.as_ref();
        let offset = if shape.is_some() { 0 } else { offset };
        self.tally.join(&later.tally, offset, shape);
        // A part that is without the check has met it for good, or has rules that switch it off.
        let both = self.default_check.zip(later.default_check);
        self.default_check = both.map(|(own, other)| own.max(other));
        self.lengthen(later.len, later.has_own_bounds);
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct VerdictState {
    formats: Formats,
    tolerance: Tolerance,
    first: Option<Entry>,
    has_compared: bool,
}

impl Stream<VerdictState> {
    pub fn of_verdicts(formats: Formats, tolerance: &Tolerance) -> Self {
        let state = VerdictState {
            formats,
            tolerance: *tolerance,
            first: None,
            has_compared: false,
        };
        let mut stream = Self::new(state, Backend::detect());
        stream.configure("the tolerance", |_| tolerance.validate(&formats));
        stream
    }

    #[inline]
    pub fn update(&mut self, data: &Data, scan: Lookup<ScanFn>) -> Result<(), Error> {
        self.extend(data.expected.len as u64, |open| {
            let state = &mut open.state;
            require_same(TYPES, &state.formats, &data.formats())?;
            let mut request = Request::new(data, &state.tolerance, open.backend);
            request.place_in_stream = Some(open.received);
            let (job, scan) = &request.job(scan)?;
            state.has_compared |= job.count_selected(1)? > 0;
            if state.first.is_none()
                && let Some(position) = request.threads.first_failure(job, *scan, true)?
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
            let later_first = later.first.map(|first| first.moved_by(offset));
            state.first = state.first.or(later_first);
            state.has_compared |= later.has_compared;
            Ok(())
        })
    }

    pub fn check(&self) -> Result<(), Error> {
        let open @ Open { state, .. } = self.complete()?;
        require_compared(state.has_compared.into(), (!open.is_empty()).into())?;
        let context = Context {
            formats: state.formats,
            saturating: state.tolerance.has(Flag::Saturating),
            shape: None,
        };
        let first = state.first.map(|first| context.mismatch(first));
        first.map_or(Ok(()), |first| Err(Error::Mismatch { first }))
    }
}

/// It keeps only the modifiers and the types' tags, since a whole tolerance would not fit in 1 KiB.
#[derive(Clone, Debug)]
pub(crate) struct NormState {
    pub sums: Sums,
    pub modifiers: Flags,
    pub types: [ValueType; 2],
}

impl Stream<NormState> {
    pub fn of_norms(formats: Formats) -> Self {
        let state = NormState {
            sums: Sums::ZERO,
            modifiers: Flags::NONE,
            types: formats.types(),
        };
        let mut stream = Self::new(state, Backend::detect());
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
        self.extend(data.expected.len as u64, |open| {
            let state = &mut open.state;
            require_same(TYPES, &state.types, &data.formats().types())?;
            let tolerance = Tolerance::of_modifiers(state.modifiers);
            let mut request = Request::new(data, &tolerance, open.backend);
            request.place_in_stream = Some(open.received);
            request.add_to_sums(walk, &mut state.sums)
        })
    }

    pub fn append(&mut self, later: &Self) -> Result<(), Error> {
        self.merge(later, |state, later, _| {
            require_same(TYPES, &state.types, &later.types)?;
            require_same("the tolerance", &state.modifiers, &later.modifiers)?;
            with_default_floats(|| state.sums.append(&later.sums));
            Ok(())
        })
    }

    pub fn norms(&self) -> Result<Norms, Error> {
        let open = self.complete()?;
        finish(&open.state.sums, open.backend)
    }
}
