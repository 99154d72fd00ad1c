//! Comparisons of scaled and complex values as plain data. They enter the crate by run-time types.

pub mod checks;
pub mod generate;

use super::array::{Array, Layout, coordinates};
use super::case::{Outcome, is_excusable};
use super::format::{F32, Format};
use super::oracle::{Number, compound::Truth};
use super::rule::Rule;
use std::fmt;
use std::ops::Range;
use ulpcmp::{
    Backend, Budget, Chunk, Comparison, DType, Dynamic, Gate, Input, Mismatch, Operand, Scaled,
    ValueType,
};

/// One element.
#[derive(Clone)]
pub struct Value {
    pub format: &'static Format,
    /// Or the real part.
    pub code: u64,
    pub imaginary: Option<u64>,
    pub zero_point: i128,
    /// None, a scale, or a scale and a tensor scale.
    pub scales: Vec<(&'static Format, u64)>,
}

impl Value {
    /// That of the real part, or 0 if it is not finite.
    pub fn size(&self) -> f64 {
        match self.number_of(self.code) {
            Number::Finite(value) => value.abs().to_f64(),
            _ => 0.0,
        }
    }
}

#[derive(Clone)]
pub struct Scaling {
    pub block: Vec<usize>,
    pub scales: Array,
    /// One for each scale.
    pub zero_points: Option<Array>,
    /// Whether those are all the same, and given as one number.
    pub has_one_zero_point: bool,
    /// The bits of an f32.
    pub tensor_scale: Option<u64>,
}

impl Scaling {
    /// The number of blocks on each axis.
    pub fn counts(block: &[usize], shape: &[usize]) -> Vec<usize> {
        shape
            .iter()
            .zip(block)
            .map(|(extent, &block)| extent.div_ceil(block))
            .collect()
    }
}

/// One array, whose layouts all have a shape.
#[derive(Clone)]
pub struct Side {
    /// Or the real parts.
    pub codes: Array,
    /// In the same layout.
    pub imaginary: Option<Array>,
    pub scaling: Option<Scaling>,
}

impl Side {
    pub fn shape(&self) -> &[usize] {
        self.codes.layout.shape.as_deref().unwrap()
    }

    pub fn at(&self, index: usize) -> Value {
        let mut value = Value {
            format: self.codes.format,
            code: self.codes.codes[index],
            imaginary: self.imaginary.as_ref().map(|parts| parts.codes[index]),
            zero_point: 0,
            scales: Vec::new(),
        };
        if let Some(scaling) = &self.scaling {
            let counts = Scaling::counts(&scaling.block, self.shape());
            let axes = coordinates(self.shape(), index)
                .into_iter()
                .zip(&scaling.block)
                .zip(counts);
            let block = axes.fold(0, |number, ((at, block), count)| {
                number * count + at / block
            });
            value
                .scales
                .push((scaling.scales.format, scaling.scales.codes[block]));
            value
                .scales
                .extend(scaling.tensor_scale.map(|bits| (F32, bits)));
            value.zero_point = scaling
                .zero_points
                .as_ref()
                .map_or(0, |all| all.format.rank(all.codes[block]));
        }
        value
    }

    /// Values of the types of `like` in one row, with a block for each.
    pub fn of_values(like: &Value, values: &[&Value]) -> Self {
        let array = |format, code: &dyn Fn(&Value) -> u64| {
            let layout = Layout {
                shape: Some(vec![values.len()]),
                ..Layout::default()
            };
            Array::new(
                format,
                &Vec::from_iter(values.iter().copied().map(code)),
                layout,
            )
        };
        let format = like.format;
        Self {
            codes: array(format, &|value| value.code),
            imaginary: like
                .imaginary
                .map(|_| array(format, &|value| value.imaginary.unwrap())),
            scaling: like.scales.first().map(|&(scale_format, _)| Scaling {
                block: vec![1],
                scales: array(scale_format, &|value| value.scales[0].1),
                zero_points: format
                    .is_integer()
                    .then(|| array(format, &|value| format.at(value.zero_point))),
                has_one_zero_point: false,
                tensor_scale: like.scales.get(1).map(|scale| scale.1),
            }),
        }
    }

    pub fn value_type(&self) -> ValueType {
        let dtype: DType = match (&self.imaginary, self.codes.format.bits) {
            (None, _) => self.codes.format.name.parse().unwrap(),
            (_, 32) => DType::C64,
            _ => DType::C128,
        };
        if self.scaling.is_some() {
            dtype.scaled()
        } else {
            dtype.into()
        }
    }

    pub fn open<R>(&self, work: impl FnOnce(&dyn Input<Dynamic>) -> R) -> R {
        let operand = |array| Array::operand(array).at_run_time(None).unwrap();
        if let Some(imaginary) = &self.imaginary {
            let [re, im] = [&self.codes, imaginary]
                .map(|parts| parts.operand().bytes.chunks(parts.format.width()));
            let bytes =
                Vec::from_iter(re.zip(im).flat_map(|(re, im)| re.iter().chain(im)).copied());
            let layout = self.codes.layout.of_bytes(self.shape());
            return work(&Operand::new(self.value_type().dtype, &bytes, layout).unwrap());
        }
        let codes = operand(&self.codes);
        let Some(scaling) = &self.scaling else {
            return work(&codes);
        };
        let (scales, zero_points) = (
            operand(&scaling.scales),
            scaling.zero_points.as_ref().map(operand),
        );
        let (format, first) = (scaling.scales.format, scaling.scales.codes.first().copied());
        let is_lone = scaling.scales.codes.len() == 1
            && zero_points.is_none_or(|_| scaling.has_one_zero_point);
        let mut scaled = match (format.name, first) {
            ("f32", Some(bits)) if is_lone => {
                Scaled::per_tensor(&codes, f32::from_bits(bits as u32))
            }
            ("e8m0", Some(code @ ..255)) if is_lone => {
                Scaled::fixed_point(&codes, 127 - code as i32)
            }
            _ => Scaled::blocks(&codes, &scaling.block, &scales),
        }
        .unwrap();
        if let Some(zero_points) = &zero_points {
            scaled = match first.filter(|_| scaling.has_one_zero_point) {
                Some(_) => scaled.zero_point(self.at(0).zero_point as i64),
                None => scaled.zero_points(zero_points),
            }
            .unwrap();
        }
        if let Some(bits) = scaling.tensor_scale {
            scaled = scaled.tensor_scale(f32::from_bits(bits as u32));
        }
        work(&scaled)
    }
}

#[derive(Clone)]
pub struct Case {
    pub expected: Side,
    pub actual: Side,
    pub rule: Rule,
    pub mask: Option<Vec<bool>>,
    pub ignore_below: Option<f64>,
    pub bounds: Option<Vec<f64>>,
    /// Whether [`excuse`] is the predicate.
    pub excuses: bool,
    pub budget: Option<(u64, Rule)>,
}

pub fn excuse(failure: &Mismatch) -> bool {
    is_excusable(failure.expected_bits(), failure.actual_bits())
}

/// Gives a `Comparison` or a `Chunk` a case's masks, bounds and predicate.
macro_rules! with_options_of {
    ($target:expr, $case:expr) => {{
        let mut target = $target;
        target = $case.mask.as_ref().map_or(target, |mask| target.mask(mask));
        target = $case
            .bounds
            .as_ref()
            .map_or(target, |bounds| target.bounds(bounds));
        target = $case
            .ignore_below
            .map_or(target, |limit| target.ignore_below(limit));
        if $case.excuses {
            target.excuse(&excuse)
        } else {
            target
        }
    }};
}

impl Case {
    pub const GATE: Gate = Gate::MinSnrDb(30.0);

    /// Without options.
    pub fn of_pairs(rule: Rule, like: &[Value; 2], pairs: &[&[Value; 2]]) -> Self {
        let side = |at: usize| {
            Side::of_values(
                &like[at],
                &Vec::from_iter(pairs.iter().map(|pair| &pair[at])),
            )
        };
        Self {
            expected: side(0),
            actual: side(1),
            rule,
            mask: None,
            ignore_below: None,
            bounds: None,
            excuses: false,
            budget: None,
        }
    }

    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.actual.codes.codes.len()
    }

    pub fn pair(&self, index: usize) -> [Value; 2] {
        [self.expected.at(index), self.actual.at(index)]
    }

    pub fn truth(&self, rule: &Rule, index: usize) -> Truth {
        let [e, a] = &self.pair(index);
        Truth::of(rule, e, a)
    }

    pub fn selects(&self, index: usize) -> bool {
        let is_below = |limit| {
            self.pair(index)
                .iter()
                .all(|it| it.number_of(it.code).is_below(limit))
        };
        self.mask.as_ref().is_none_or(|mask| mask[index])
            && !self.ignore_below.is_some_and(is_below)
    }

    /// Some pairs of a case that is not empty, in one row, each with a scale of its own.
    pub fn part(&self, range: Range<usize>) -> Self {
        self.of_indices(&Vec::from_iter(range))
    }

    /// As [`part`](Self::part).
    pub fn of_indices(&self, indices: &[usize]) -> Self {
        let pairs = Vec::from_iter(indices.iter().map(|&index| self.pair(index)));
        Self {
            mask: (self.mask.as_ref())
                .map(|mask| indices.iter().map(|&index| mask[index]).collect()),
            bounds: (self.bounds.as_ref())
                .map(|bounds| indices.iter().map(|&index| bounds[index]).collect()),
            ignore_below: self.ignore_below,
            excuses: self.excuses,
            budget: self.budget,
            ..Self::of_pairs(self.rule, &self.pair(0), &Vec::from_iter(&pairs))
        }
    }

    pub fn budget(&self) -> Option<Budget> {
        self.budget
            .map(|(count, limit)| Budget::count(count, limit.tolerance()))
    }

    pub fn run<R>(
        &self,
        backend: Backend,
        work: impl FnOnce(Comparison<Dynamic, Dynamic>) -> R,
    ) -> R {
        self.expected.open(|expected| {
            self.actual.open(|actual| {
                let comparison = with_options_of!(Comparison::new(expected, actual), self);
                let comparison = comparison.tolerance(self.rule.tolerance()).backend(backend);
                work(
                    self.budget()
                        .map_or(comparison, |budget| comparison.budget(budget)),
                )
            })
        })
    }

    pub fn with_chunk<R>(&self, work: impl FnOnce(&Chunk<Dynamic, Dynamic>) -> R) -> R {
        (self.expected).open(|expected| {
            self.actual
                .open(|actual| work(&with_options_of!(Chunk::new(expected, actual), self)))
        })
    }

    pub fn outcome(&self, backend: Backend) -> Outcome {
        self.run(backend, |comparison| {
            Outcome::of_subject(&comparison, self.len(), Self::GATE)
        })
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scales = Vec::from_iter(self.scales.iter().map(|(format, code)| (format.name, code)));
        write!(
            f,
            "{} {:x} {:x?} less {} times {scales:x?}",
            self.format.name, self.code, self.imaginary, self.zero_point
        )
    }
}

impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options = (
            (self.mask.is_some(), self.ignore_below),
            self.bounds.is_some(),
            self.excuses,
            self.budget(),
        );
        writeln!(
            f,
            "{}; masks, bounds, predicate, budget: {options:?}",
            self.rule.tolerance()
        )?;
        for side in [&self.expected, &self.actual] {
            let block = side.scaling.as_ref().map(|scaling| &scaling.block);
            writeln!(
                f,
                "{} in blocks {block:?}, {:?}",
                side.value_type(),
                side.codes.layout
            )?;
        }
        (0..self.len().min(8)).try_for_each(|index| writeln!(f, "[{index}] {:?}", self.pair(index)))
    }
}
