//! Arrays in memory, with all that is given for each of their elements.

use crate::outcome::{Findings, GateVerdict, Outcome};
use crate::rules::{Limit, Rules, with_policy};
use anyhow::{Context, Result};
use ulpcmp::{Chunk, Comparison, Dynamic, Error, Input, Operand, Scaled, ValueType, View};

pub type Subject<'a> = Comparison<'a, Dynamic, Dynamic>;

/// One value for all the codes, or one for each block.
#[expect(clippy::large_enum_variant, reason = "there are a few, on the stack")]
pub enum Factors<'a, T> {
    Same(T),
    Each(Operand<'a>),
}

pub struct Scaling<'a> {
    pub scales: Factors<'a, f32>,
    /// The extents of a block, where each has a scale.
    pub block: Vec<usize>,
    pub zero_points: Option<Factors<'a, i64>>,
    pub tensor_scale: Option<f32>,
}

pub struct Array<'a> {
    pub elements: Operand<'a>,
    pub scaling: Option<Scaling<'a>>,
}

impl Array<'_> {
    pub fn value_type(&self) -> ValueType {
        match self.scaling {
            Some(_) => self.elements.dtype().scaled(),
            None => self.elements.dtype().into(),
        }
    }

    fn input(&self) -> Result<Box<dyn Input<Dynamic> + '_>, Error> {
        let Some(scaling) = &self.scaling else {
            return Ok(Box::new(&self.elements));
        };
        let scaled = match &scaling.scales {
            Factors::Same(scale) => Scaled::per_tensor(&self.elements, *scale),
            Factors::Each(scales) => Scaled::blocks(&self.elements, &scaling.block, scales),
        }?;
        let scaled = match &scaling.zero_points {
            Some(Factors::Same(zero_point)) => scaled.zero_point(*zero_point)?,
            Some(Factors::Each(zero_points)) => scaled.zero_points(zero_points)?,
            None => scaled,
        };
        Ok(Box::new(
            scaling
                .tensor_scale
                .into_iter()
                .fold(scaled, Scaled::tensor_scale),
        ))
    }
}

pub enum Bounds<'a> {
    F32(View<'a, f32>),
    F64(View<'a, f64>),
}

pub struct Pairs<'a> {
    pub expected: Array<'a>,
    pub actual: Array<'a>,
    pub baseline: Option<Array<'a>>,
    pub mask_bits: Option<&'a [u8]>,
    pub bounds: Option<Bounds<'a>>,
    /// The most threads, and the heartbeat.
    #[cfg(feature = "threads")]
    pub threads: Option<(usize, fn())>,
}

/// Gives a `Comparison` or a `Chunk` what goes with each element.
macro_rules! with_elements {
    ($subject:expr, $pairs:expr, $rules:expr) => {{
        let mut subject = $subject;
        if let Some(bits) = $pairs.mask_bits {
            subject = subject.mask_bits(bits);
        }
        match &$pairs.bounds {
            Some(Bounds::F32(bounds)) => subject = subject.bounds(bounds),
            Some(Bounds::F64(bounds)) => subject = subject.bounds(bounds),
            None => {}
        }
        if let Some(limit) = $rules.ignore_below {
            subject = subject.ignore_below(limit);
        }
        #[cfg(feature = "threads")]
        if let Some((_, beat)) = $pairs.threads {
            subject = subject.heartbeat(beat);
        }
        subject
    }};
}

impl<'a> Pairs<'a> {
    pub fn new(expected: Array<'a>, actual: Array<'a>, baseline: Option<Array<'a>>) -> Self {
        Self {
            expected,
            actual,
            baseline,
            mask_bits: None,
            bounds: None,
            #[cfg(feature = "threads")]
            threads: None,
        }
    }

    /// Gives `work` the comparison, without the budget and the guards.
    pub fn each_pair<T>(
        &self,
        rules: &Rules,
        work: impl FnOnce(Subject) -> Result<T, Error>,
    ) -> Result<T> {
        let (expected, actual) = (self.expected.input()?, self.actual.input()?);
        let subject = Comparison::new(&*expected, &*actual)
            .tolerance(rules.tolerance)
            .backend(rules.backend);
        #[cfg(feature = "threads")]
        let subject = subject.threads(self.threads.map_or(1, |(count, _)| count));
        Ok(work(with_elements!(subject, self, rules))?)
    }

    /// Gives `work` the comparison, with the budget and the guards.
    pub fn whole<T>(
        &self,
        rules: &Rules,
        work: impl FnOnce(Subject) -> Result<T, Error>,
    ) -> Result<T> {
        self.each_pair(rules, |subject| work(with_policy!(subject, rules)))
    }

    /// Gives `work` the chunk of the expected values against `side`.
    pub(crate) fn chunk(
        &self,
        side: &Array,
        rules: &Rules,
        work: impl FnOnce(&Chunk<Dynamic, Dynamic>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (expected, side) = (self.expected.input()?, side.input()?);
        work(&with_elements!(Chunk::new(&*expected, &*side), self, rules))
    }

    /// The verdict alone. It stops at the first failure, unless there are gates, which may yet refuse.
    pub fn passes(&self, rules: &Rules) -> Result<bool> {
        rules.check_baseline(self.baseline.is_some())?;
        if !rules.gates.is_empty() {
            return Ok(self.outcome(rules)?.passed());
        }
        self.whole(rules, |subject| match subject.check() {
            Err(refusal) if !refusal.is_failure() => Err(refusal),
            verdict => Ok(verdict.is_ok()),
        })
    }

    /// The report and the gates, without norms or findings.
    pub fn outcome(&self, rules: &Rules) -> Result<Outcome> {
        rules.check_baseline(self.baseline.is_some())?;
        let mut outcome = Outcome::from(self.whole(rules, |subject| subject.report())?);
        for &limit in &rules.gates {
            outcome.gates.push(self.gate(rules, limit)?);
        }
        Ok(outcome)
    }

    fn gate(&self, rules: &Rules, limit: Limit) -> Result<GateVerdict> {
        let rank = self.expected.elements.shape().len();
        let axis = rules.each_slice.map(|axis| {
            let from_start = usize::try_from(axis).ok().or(rank.checked_add_signed(axis));
            from_start
                .with_context(|| format!("there is no axis {axis} in an array of rank {rank}"))
        });
        let axis = axis.transpose()?;
        let baseline = self.baseline.as_ref().filter(|_| limit.needs_baseline());
        let baseline = baseline.map(Array::input).transpose()?;
        self.each_pair(rules, |subject| {
            let gating = baseline
                .as_ref()
                .map_or(subject.gating(), |trusted| subject.baseline(&**trusted));
            let gating = axis.map_or(gating, |axis| gating.each_slice(axis));
            GateVerdict::new(limit, gating.gate(limit.gate))
        })
    }

    /// Works out the norms. Arrays without a finite pair have none.
    pub fn add_norms(&self, rules: &Rules, outcome: &mut Outcome) -> Result<()> {
        self.each_pair(rules, |subject| outcome.set_norms(subject.norms()))
    }

    /// Diagnoses the `outcome` of these pairs, or of a whole in which they are the tile at `origin`.
    pub fn add_findings(
        &self,
        rules: &Rules,
        outcome: &mut Outcome,
        origin: Option<&[usize]>,
    ) -> Result<()> {
        let mut diagnosis =
            self.each_pair(rules, |subject| match outcome.failed_gates().next() {
                Some(_) => subject.diagnose_gate(),
                None => subject.diagnose(),
            })?;
        let (shape, mut part) = (self.expected.elements.shape(), None);
        if let Some((origin, whole)) = origin
            .zip(outcome.report.shape())
            .filter(|(_, whole)| *whole != shape)
        {
            diagnosis = diagnosis.of_tile_at(origin, whole)?;
            part = Some(Vec::from_iter(
                origin
                    .iter()
                    .zip(shape)
                    .map(|(&start, extent)| start..start + extent),
            ));
        }
        outcome.findings = Some(Findings { diagnosis, part });
        Ok(())
    }
}
