//! Arrays in memory, with all that is given for each of their elements.

use crate::Findings;
use ulpcmp::{
    Chunk, Comparison, Dynamic, Error, Input, Operand, Outcome, OutcomeAccumulator, Rules, Scaled,
    View,
};

pub type Stream = OutcomeAccumulator<Dynamic, Dynamic>;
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
    pub heartbeat: Option<fn()>,
}

impl<'a> Pairs<'a> {
    pub fn new(expected: Array<'a>, actual: Array<'a>, baseline: Option<Array<'a>>) -> Self {
        Self {
            expected,
            actual,
            baseline,
            mask_bits: None,
            bounds: None,
            heartbeat: None,
        }
    }

    /// Gives `work` the pairs and the baseline, as the core takes them.
    pub fn open<T>(
        &self,
        work: impl FnOnce(&Chunk<Dynamic, Dynamic>, Option<&dyn Input<Dynamic>>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (expected, actual) = (self.expected.input()?, self.actual.input()?);
        let baseline = self.baseline.as_ref().map(Array::input).transpose()?;
        let mut chunk = Chunk::new(&*expected, &*actual);
        if let Some(bits) = self.mask_bits {
            chunk = chunk.mask_bits(bits);
        }
        match &self.bounds {
            Some(Bounds::F32(bounds)) => chunk = chunk.bounds(bounds),
            Some(Bounds::F64(bounds)) => chunk = chunk.bounds(bounds),
            None => {}
        }
        if let Some(beat) = self.heartbeat {
            chunk = chunk.heartbeat(beat);
        }
        work(&chunk, baseline.as_deref())
    }

    /// Gives `work` the comparison under all the rules but the gates.
    pub fn compare<T>(
        &self,
        rules: &Rules,
        work: impl FnOnce(Subject) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.open(|chunk, _| work(rules.comparison(chunk)))
    }

    pub fn outcome(&self, rules: &Rules) -> Result<Outcome, Error> {
        self.open(|chunk, baseline| rules.run(chunk, baseline))
    }

    /// Diagnoses the `outcome` of these pairs, or of a whole in which they are the tile at `origin`.
    pub fn findings(
        &self,
        rules: &Rules,
        outcome: &Outcome,
        origin: &[usize],
    ) -> Result<Box<Findings>, Error> {
        let mut diagnosis = self.compare(rules, |subject| outcome.diagnose(&subject))?;
        let (shape, mut part) = (self.expected.elements.shape(), None);
        if let Some(whole) = outcome.report().shape().filter(|&whole| whole != shape) {
            diagnosis = diagnosis.of_tile_at(origin, whole)?;
            let sides = origin.iter().zip(shape);
            part = Some(
                sides
                    .map(|(&start, extent)| start..start + extent)
                    .collect(),
            );
        }
        Ok(Box::new(Findings { diagnosis, part }))
    }
}
