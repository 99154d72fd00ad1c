//! Arrays in memory, with all that is given for each of their elements.

use crate::Findings;
use anyhow::Result;
use ulpcmp::{
    Chunk, Comparison, Dynamic, Error, Input, Operand, Outcome, OutcomeAccumulator, Rules, Scaled,
    View,
};

pub type Stream = OutcomeAccumulator<Dynamic, Dynamic>;
pub type Subject<'a> = Comparison<'a, Dynamic, Dynamic>;

/// One value for all the codes, or one for each block.
#[derive(Clone)]
pub enum Factors<T, A> {
    Same(T),
    Each(A),
}

impl<T: Copy, A> Factors<T, A> {
    fn each(&self) -> Option<&A> {
        match self {
            Self::Same(_) => None,
            Self::Each(each) => Some(each),
        }
    }

    fn map<'a, B>(&'a self, change: impl FnOnce(&'a A) -> Result<B>) -> Result<Factors<T, B>> {
        match self {
            Self::Same(value) => Ok(Factors::Same(*value)),
            Self::Each(each) => change(each).map(Factors::Each),
        }
    }
}

#[derive(Clone)]
pub struct Scaling<A> {
    pub scales: Factors<f32, A>,
    /// The extents of a block, where each has a scale.
    pub block: Vec<usize>,
    pub zero_points: Factors<i64, A>,
    pub tensor_scale: Option<f32>,
}

/// Elements with any scales. `A` holds each part: a place in a file, a Python buffer, or an [`Operand`].
#[derive(Clone)]
pub struct Array<A> {
    pub elements: A,
    pub scaling: Option<Scaling<A>>,
}

impl<A> Array<A> {
    /// The scales and the zero points, where there is one for each block.
    pub fn factors(&self) -> impl Iterator<Item = &A> {
        let both = (self.scaling.iter()).map(|it| [it.scales.each(), it.zero_points.each()]);
        both.flatten().flatten()
    }

    /// The same array over `elements`, and over what `change` makes of each of its [factors](Self::factors) in turn.
    pub fn map<'a, B>(
        &'a self,
        elements: B,
        mut change: impl FnMut(&'a A) -> Result<B>,
    ) -> Result<Array<B>> {
        let mut scaling = None;
        if let Some(own) = &self.scaling {
            scaling = Some(Scaling {
                scales: own.scales.map(&mut change)?,
                block: own.block.clone(),
                zero_points: own.zero_points.map(&mut change)?,
                tensor_scale: own.tensor_scale,
            });
        }
        Ok(Array { elements, scaling })
    }
}

impl Array<Operand<'_>> {
    fn input(&self) -> Result<Box<dyn Input<Dynamic> + '_>, Error> {
        let Some(scaling) = &self.scaling else {
            return Ok(Box::new(&self.elements));
        };
        let mut scaled = match &scaling.scales {
            Factors::Same(scale) => Scaled::per_tensor(&self.elements, *scale),
            Factors::Each(scales) => Scaled::blocks(&self.elements, &scaling.block, scales),
        }?;
        if let Some(factor) = scaling.tensor_scale {
            scaled = scaled.tensor_scale(factor);
        }
        Ok(Box::new(match &scaling.zero_points {
            Factors::Same(0) => scaled,
            Factors::Same(zero_point) => scaled.zero_point(*zero_point)?,
            Factors::Each(zero_points) => scaled.zero_points(zero_points)?,
        }))
    }
}

pub enum Bounds<'a> {
    F32(View<'a, f32>),
    F64(View<'a, f64>),
}

#[derive(Default)]
pub struct Arrays<'a> {
    /// The expected array, the actual one, and any baseline.
    pub sides: Vec<Array<Operand<'a>>>,
    pub mask_bits: Option<&'a [u8]>,
    pub bounds: Option<Bounds<'a>>,
    pub heartbeat: Option<fn()>,
}

impl Arrays<'_> {
    /// Gives `work` the pairs and the baseline, as the core takes them.
    pub fn open<T>(
        &self,
        work: impl FnOnce(&Chunk<Dynamic, Dynamic>, Option<&dyn Input<Dynamic>>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (expected, actual) = (self.sides[0].input()?, self.sides[1].input()?);
        let baseline = self.sides.get(2).map(Array::input).transpose()?;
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
        let (shape, mut part) = (self.sides[0].elements.shape(), None);
        if let Some(whole) = outcome.report().shape().filter(|&whole| whole != shape) {
            diagnosis = diagnosis.of_tile_at(origin, whole)?;
            let ranges = origin.iter().zip(shape).map(|(&at, len)| at..at + len);
            part = Some(ranges.collect());
        }
        Ok(Box::new(Findings { diagnosis, part }))
    }
}
