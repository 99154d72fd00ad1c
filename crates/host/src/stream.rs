//! A report, norms and gates over data that comes in pieces.

use crate::outcome::{GateVerdict, Outcome};
use crate::pairs::Pairs;
use crate::rules::{Rules, with_policy};
use anyhow::{Context, Result, bail, ensure};
use ulpcmp::wire::{MAX_BYTES, Wire};
use ulpcmp::{
    Accumulator, Chunk, Dynamic, Error, NormAccumulator, Norms, Report, Tiled, Tolerance,
};

/// An accumulator that takes chunks in order, or the tiles of a shape.
#[derive(Clone)]
enum Flow<S> {
    Chunks(S),
    Tiles(Tiled<S>),
}

type Reports = Accumulator<Dynamic, Dynamic>;
type Sums = NormAccumulator<Dynamic, Dynamic>;

macro_rules! flows {
    ($($type:ty: $finish:ident -> $result:ty;)*) => {$(
        impl Flow<$type> {
            fn new(whole: $type, shape: Option<&[usize]>) -> Self {
                match shape {
                    Some(shape) => Self::Tiles(whole.tiled(shape)),
                    None => Self::Chunks(whole),
                }
            }

            fn update(&mut self, origin: &[usize], chunk: &Chunk<Dynamic, Dynamic>) -> Result<(), Error> {
                match self {
                    Self::Chunks(stream) => stream.update_chunk(chunk),
                    Self::Tiles(stream) => stream.update_chunk(origin, chunk),
                }
            }

            fn merge(&mut self, later: &Self) -> Result<()> {
                Ok(match (self, later) {
                    (Self::Chunks(stream), Self::Chunks(later)) => stream.merge(later),
                    (Self::Tiles(stream), Self::Tiles(later)) => stream.merge(later),
                    _ => bail!("only one of the two parts has a shape"),
                }?)
            }

            fn $finish(&self) -> Result<$result, Error> {
                match self {
                    Self::Chunks(stream) => stream.$finish(),
                    Self::Tiles(stream) => stream.$finish(),
                }
            }

            fn encode(&self) -> Result<Vec<u8>, Error> {
                let buffer = &mut [0; MAX_BYTES];
                match self {
                    Self::Chunks(stream) => stream.encode(buffer),
                    Self::Tiles(stream) => stream.encode(buffer),
                }
                .map(Vec::from)
            }

            fn decode(bytes: &[u8], has_shape: bool) -> Result<Self, Error> {
                match has_shape {
                    true => Wire::decode(bytes).map(Self::Tiles),
                    false => Wire::decode(bytes).map(Self::Chunks),
                }
            }
        }
    )*};
}

flows! {
    Reports: report -> Report;
    Sums: norms -> Norms;
}

/// All that norms heed of a tolerance. The rest may not suit the baseline's type.
fn for_norms(tolerance: Tolerance) -> Tolerance {
    [
        Tolerance::nan_equal,
        Tolerance::saturating,
        Tolerance::overflow_to_nan,
    ]
    .into_iter()
    .filter(|modify| modify(tolerance) == tolerance)
    .fold(Tolerance::EXACT, |so_far, modify| modify(so_far))
}

/// Each step consumes the stream, so none can go on after an error.
#[derive(Clone)]
pub struct Stream {
    report: Flow<Reports>,
    norms: Flow<Sums>,
    baseline: Option<Flow<Sums>>,
}

impl Stream {
    /// An empty stream of the types of `like`. With a shape, it takes tiles.
    pub fn new(like: &Pairs, rules: &Rules, shape: Option<&[usize]>) -> Result<Self> {
        rules.check_baseline(like.baseline.is_some())?;
        if let Some(what) = rules.beyond_streams() {
            bail!("{what} needs the whole arrays in memory");
        }
        let (expected, actual) = (like.expected.value_type(), like.actual.value_type());
        let report = Reports::of_types(expected, actual, rules.tolerance).backend(rules.backend);
        let sums = |side| {
            let sums = Sums::of_types(expected, side).tolerance(for_norms(rules.tolerance));
            Flow::<Sums>::new(sums.backend(rules.backend), shape)
        };
        Ok(Self {
            report: Flow::<Reports>::new(with_policy!(report, rules), shape),
            norms: sums(actual),
            baseline: like.baseline.as_ref().map(|side| sums(side.value_type())),
        })
    }

    /// Adds the next chunk, or the tile at `origin`.
    pub fn update(mut self, pairs: &Pairs, rules: &Rules, origin: &[usize]) -> Result<Self> {
        rules.check_baseline(pairs.baseline.is_some())?;
        pairs.chunk(&pairs.actual, rules, |chunk| {
            self.report.update(origin, chunk)?;
            self.norms.update(origin, chunk)
        })?;
        if let Some((norms, side)) = self.baseline.as_mut().zip(pairs.baseline.as_ref()) {
            pairs.chunk(side, rules, |chunk| norms.update(origin, chunk))?;
        }
        Ok(self)
    }

    pub fn merge(mut self, later: &Self) -> Result<Self> {
        self.report.merge(&later.report)?;
        self.norms.merge(&later.norms)?;
        ensure!(
            self.baseline.is_some() == later.baseline.is_some(),
            "only one of the two parts has a baseline"
        );
        if let Some((norms, later)) = self.baseline.as_mut().zip(later.baseline.as_ref()) {
            norms.merge(later)?;
        }
        Ok(self)
    }

    /// All but the findings.
    pub fn outcome(&self, rules: &Rules) -> Result<Outcome> {
        let mut outcome = Outcome::from(self.report.report()?);
        let baseline = self.baseline.as_ref().map(Flow::<Sums>::norms);
        let baseline = baseline.transpose().context("in the baseline")?;
        for &limit in &rules.gates {
            let baseline = baseline.as_ref().filter(|_| limit.needs_baseline());
            let verdict = self.norms.norms()?.gate_figure(limit.gate, baseline);
            outcome.gates.push(GateVerdict::new(limit, verdict)?);
        }
        outcome.set_norms(self.norms.norms())?;
        Ok(outcome)
    }

    /// The binary form of each accumulator.
    pub fn encode(&self) -> Result<Vec<Vec<u8>>, Error> {
        let baseline = self.baseline.as_ref().map(Flow::<Sums>::encode);
        [self.report.encode(), self.norms.encode()]
            .into_iter()
            .chain(baseline)
            .collect()
    }

    pub fn decode(frames: &[&[u8]], has_shape: bool) -> Result<Self> {
        let ([report, norms] | [report, norms, _]) = frames else {
            bail!(
                "a stream has two or three encoded parts, not {}",
                frames.len()
            );
        };
        let sums = |bytes| Flow::<Sums>::decode(bytes, has_shape);
        Ok(Self {
            report: Flow::<Reports>::decode(report, has_shape)?,
            norms: sums(norms)?,
            baseline: frames.get(2).copied().map(sums).transpose()?,
        })
    }
}
