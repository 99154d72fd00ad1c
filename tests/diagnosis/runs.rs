//! Generated runs of a kernel: a reference, and a result with rounding noise.

use crate::dice::Dice;
use ulpcmp::{Cause, Comparison, DType, Diagnosis, Dynamic, Layout, Operand, Tolerance, bf16, f16};

pub const SHAPES: [&[usize]; 4] = [&[3000], &[38, 70], &[5, 20, 36], &[3, 6, 18, 32]];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    Bell,
    Smooth,
    Relu,
    Softmax,
}

/// From a bell curve with a deviation of 1.
pub fn bell(dice: &mut Dice) -> f64 {
    ((0..4).map(|_| dice.fraction()).sum::<f64>() - 2.0) * 3f64.sqrt()
}

/// The same under every seed, for tests with exact counts.
pub fn bells(len: usize) -> Vec<f32> {
    let dice = &mut Dice::new(&[]);
    (0..len).map(|_| bell(dice) as f32).collect()
}

#[derive(Clone)]
pub struct Run {
    pub signal: Signal,
    pub dtype: DType,
    pub shape: Vec<usize>,
    /// The size of the signal.
    pub size: f64,
    pub expected: Vec<f64>,
    /// Not yet rounded to `dtype`.
    pub actual: Vec<f64>,
}

impl Run {
    pub fn new(signal: Signal, dtype: DType, shape: &[usize], dice: &mut Dice) -> Self {
        let (size, noise) = match dtype {
            DType::F32 => (1.0, 2e-7),
            DType::F16 => (1.0, 4e-4),
            DType::Bf16 => (1.0, 3e-3),
            DType::I8 => (18.0, 1e-2),
            _ => (3000.0, 1e-4),
        };
        let (len, row) = (shape.iter().product(), shape[shape.len() - 1]);
        let wave = |index: f64| (index * 0.0931).sin() + 0.7 * (index * 0.00713 + 1.0).sin();
        let inputs: Vec<f64> = (0..len)
            .map(|index| {
                if signal == Signal::Smooth {
                    wave(index as f64)
                } else {
                    bell(dice)
                }
            })
            .collect();
        let noisy: Vec<f64> = inputs
            .iter()
            .map(|input| input + noise * bell(dice))
            .collect();
        let kernel = |inputs: &[f64]| {
            let outputs = inputs.chunks(row).flat_map(|row| {
                let sum: f64 = row.iter().map(|input| (3.0 * input).exp()).sum();
                row.iter().map(move |&input| match signal {
                    Signal::Bell | Signal::Smooth => input,
                    Signal::Relu => input.max(0.0),
                    Signal::Softmax => (3.0 * input).exp() / sum,
                })
            });
            outputs.map(|output| output * size).collect()
        };
        Self {
            signal,
            dtype,
            shape: shape.to_vec(),
            size,
            expected: kernel(&inputs),
            actual: kernel(&noisy),
        }
    }

    /// Runs of each type and shape.
    pub fn all(signals: &[Signal], shapes: &[&[usize]], dice: &mut Dice) -> Vec<Self> {
        let mut runs = Vec::new();
        for &signal in signals {
            for dtype in [DType::F32, DType::F16, DType::Bf16, DType::I8, DType::I16] {
                runs.extend(
                    shapes
                        .iter()
                        .map(|shape| Self::new(signal, dtype, shape, dice)),
                );
            }
        }
        runs
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.dtype, DType::I8 | DType::I16)
    }

    pub fn stride(&self, axis: usize) -> usize {
        self.shape[axis + 1..].iter().product()
    }

    pub fn coordinate(&self, index: usize, axis: usize) -> usize {
        index / self.stride(axis) % self.shape[axis]
    }

    /// Replaces each actual value by a function of its index and itself.
    pub fn change(&mut self, mut change: impl FnMut(usize, f64) -> f64) {
        for (index, value) in self.actual.iter_mut().enumerate() {
            *value = change(index, *value);
        }
    }

    pub fn diagnose(&self, tolerance: Tolerance) -> Diagnosis {
        self.compare(
            |layout| layout,
            |comparison| comparison.tolerance(tolerance).diagnose().unwrap(),
        )
    }

    /// `misread` changes the layout in which the actual array is read.
    pub fn compare<R>(
        &self,
        misread: fn(Layout) -> Layout,
        work: impl FnOnce(Comparison<Dynamic, Dynamic>) -> R,
    ) -> R {
        let (expected, actual) = (
            encode(DType::F64, &self.expected),
            encode(self.dtype, &self.actual),
        );
        let layout = Layout::new(&self.shape);
        let expected = Operand::new(DType::F64, &expected, layout).unwrap();
        let actual = Operand::new(self.dtype, &actual, misread(layout)).unwrap();
        work(Comparison::new(&expected, &actual))
    }
}

impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} in {} {:?}", self.signal, self.dtype, self.shape)
    }
}

fn encode(dtype: DType, values: &[f64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for &value in values {
        match dtype {
            DType::F64 => bytes.extend(value.to_le_bytes()),
            DType::F32 => bytes.extend((value as f32).to_le_bytes()),
            DType::F16 => bytes.extend(f16::from_f64(value).to_le_bytes()),
            DType::Bf16 => bytes.extend(bf16::from_f64(value).to_le_bytes()),
            DType::I8 => bytes.extend((value.round() as i8).to_le_bytes()),
            DType::I16 => bytes.extend((value.round() as i16).to_le_bytes()),
            _ => panic!("runs are not made in {dtype}"),
        }
    }
    bytes
}

pub fn causes(diagnosis: &Diagnosis) -> Vec<Cause> {
    diagnosis
        .findings()
        .map(|finding| finding.cause())
        .collect()
}

/// The kind of each finding, and what it explains.
pub fn summary(diagnosis: Result<Diagnosis, ulpcmp::Error>) -> Vec<(&'static str, u64)> {
    let diagnosis = diagnosis.unwrap();
    diagnosis
        .findings()
        .map(|finding| (finding.cause().name(), finding.explains()))
        .collect()
}
