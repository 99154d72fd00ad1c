//! A whole outcome over a stream.

use super::{Chunk, Input, Item, PairsWith, Rules};
use crate::engine::gating::OutcomeState;
use crate::engine::{ChunkPlace, Stream, Tiles, require_same};
use crate::format::Formats;
use crate::outcome::{Error, Outcome, Report};
use crate::rule::Gate;
use crate::simd::with_default_floats;
use crate::walk::Threads;
use core::marker::PhantomData;

/// Builds the [`Outcome`] of [`Rules`] from chunks in order or, given a shape, from tiles in any order.
///
/// Errors are sticky, as in an [`Accumulator`](crate::Accumulator), and tiles must cover each place once,
/// as for [`Tiled`](crate::Tiled). It takes about 7 KiB. Only gates on each slice and on the correlation take a heap,
/// with up to 1 KiB for each slice, and so need `std`. For those, chunks in order are stacked along their first axis.
///
/// ```
/// use ulpcmp::{Chunk, Gate, OutcomeAccumulator, Rules, Tolerance};
///
/// let mut rules = Rules::new(Tolerance::abs(0.5));
/// rules.set_gate(Gate::MinSnrDb(80.0));
///
/// let first = Chunk::new(&[3000.2f32], &[3000i16]);
/// let mut stream = OutcomeAccumulator::new(&rules, &first, None, None);
/// stream.update(&[], &first, None)?;
/// stream.update(&[], &Chunk::new(&[-4000.4], &[-4000]), None)?;
/// stream.outcome()?.check()?;
/// # Ok::<(), ulpcmp::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct OutcomeAccumulator<E, A> {
    pub(crate) rules: Rules,
    pub(crate) stream: Stream<OutcomeState>,
    pub(crate) tiles: Option<Tiles>,
    pub(crate) elements: PhantomData<(E, A)>,
}

impl<E: Item, A: PairsWith<E>> OutcomeAccumulator<E, A> {
    /// An empty stream of the types of `like` and its `baseline`, whose values are not read.
    pub fn new(
        rules: &Rules,
        like: &Chunk<'_, E, A>,
        baseline: Option<&dyn Input<A>>,
        shape: Option<&[usize]>,
    ) -> Self {
        let formats = like.data.formats();
        let policy = &rules.policy();
        let report = Report::empty(formats, &rules.tolerance, policy, rules.backend, None);
        let baseline = baseline.map(|trusted| Formats {
            actual: trusted.erase_elements().format,
            ..formats
        });
        let mut stream = Stream::new(OutcomeState::new(report, baseline), rules.backend);
        let tiles = shape.map(|shape| Tiles::new(&mut stream, shape));
        stream.configure("the rules", |state| {
            state.report.shape = tiles.as_ref().map(|tiles| tiles.shape);
            rules.tolerance.validate(&formats)?;
            policy.validate(&formats)?;
            rules.validate_gates(baseline.is_some())?;
            Error::require(
                cfg!(feature = "std") || !rules.has_parts(),
                "in a stream, gates on each slice or on the correlation need the feature std",
            )
        });
        Self {
            rules: *rules,
            stream,
            tiles,
            elements: PhantomData,
        }
    }

    /// Its rules.
    #[doc(hidden)] // For the front ends.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Adds the tile at `origin` or, without a shape and with an empty `origin`, the next chunk.
    ///
    /// # Errors
    ///
    /// The chunk is refused, or comes after an error. A failure is *not* an error here.
    pub fn update(
        &mut self,
        origin: &[usize],
        chunk: &Chunk<'_, E, A>,
        baseline: Option<&dyn Input<A>>,
    ) -> Result<(), Error> {
        let tiles = self.tiles.as_mut();
        let tile = tiles
            .map(|tiles| tiles.take(&mut self.stream, origin, &chunk.data))
            .transpose()?;
        let (rules, len) = (&self.rules, chunk.data.expected.len as u64);
        self.stream.extend(len, |open| {
            if tile.is_none() {
                Error::require_len("coordinates of a chunk's origin", 0, origin.len())?;
            }
            let gating = &mut rules.gating(chunk, baseline)?;
            // A chunk may start inside a segment of the sums, which threads would cut.
            gating.settings.threads = Threads::ONE;
            let place = tile
                .as_ref()
                .map_or(ChunkPlace::Next(open.received), ChunkPlace::Tile);
            (open.state).add(
                gating,
                place,
                open.received,
                &rules.open_gates(chunk.data.formats(), None),
            )
        })
    }

    /// Adds the tiles of another part, or its chunks behind these.
    ///
    /// # Errors
    ///
    /// Either part has had an error, their rules differ, or together they have too many pairs.
    pub fn merge(&mut self, later: &Self) -> Result<(), Error> {
        let of_verdicts = |rules: &Rules| {
            (
                rules.has_default_check,
                rules.ignore_below,
                rules.each_slice,
                rules.slices_are_tokens,
                rules.floors_baseline,
            )
        };
        let are_alike = with_default_floats(|| {
            of_verdicts(&self.rules) == of_verdicts(&later.rules)
                && self.tiles.is_some() == later.tiles.is_some()
                && self.rules.gates().eq(later.rules.gates())
        });
        self.stream
            .step(|_| require_same("each rule", &are_alike, &true))?;
        if let Some((tiles, other)) = self.tiles.as_mut().zip(later.tiles.as_ref()) {
            tiles.join(&mut self.stream, other)?;
        }
        self.stream.merge(&later.stream, OutcomeState::append)
    }

    /// The outcome of the pairs so far, with their norms. The stream can go on afterwards.
    ///
    /// # Errors
    ///
    /// An earlier call was refused, a tile is missing or repeated, or a gate has no finite pair to go by.
    /// A failure is *not* an error here: ask [`Outcome::passed`].
    pub fn outcome(&self) -> Result<Outcome, Error> {
        (self.tiles.as_ref()).map_or(Ok(()), |tiles| tiles.require_whole(&self.stream))?;
        let (open, rules) = (self.stream.complete()?, &self.rules);
        with_default_floats(|| {
            let mut outcome = rules.outcome_of(&open.state)?;
            outcome.report.policy.min_compared = rules.min_compared;
            outcome.report.finish(open.is_empty());
            Ok(outcome)
        })
    }
}

impl Rules {
    /// Whether a stream keeps more than the sums of the whole.
    pub(crate) fn has_parts(&self) -> bool {
        self.each_slice.is_some() || self.gates().any(|gate| matches!(gate, Gate::MinPearson(_)))
    }
}
