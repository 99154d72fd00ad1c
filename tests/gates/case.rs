//! Random comparisons of every kind of operand, in several layouts.

use crate::dice::Dice;
use ulpcmp::{Backend, Comparison, DType, Dynamic, Layout, Operand, Scaled, Tolerance, bf16};

pub type Subject<'a> = Comparison<'a, Dynamic, Dynamic>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    F64,
    Bf16,
    Scaled,
    Complex,
}

#[derive(Debug)]
pub struct Case {
    pub kind: Kind,
    pub shape: Vec<usize>,
    /// In row-major order, and exact. Of complex values, these are the real parts.
    pub expected: Vec<f64>,
    pub actual: Vec<f64>,
    pub mask: Vec<bool>,
    block: Vec<usize>,
    scales: Vec<f32>,
    codes: Vec<i8>,
    is_column_major: bool,
    backend: Backend,
}

const ZERO_POINT: i8 = 3;

impl Case {
    pub fn new(dice: &mut Dice) -> Self {
        let kind = dice.pick(&[Kind::F64, Kind::Bf16, Kind::Scaled, Kind::Complex]);
        let shapes: [&[usize]; 7] = [
            &[5],
            &[3, 4],
            &[2, 1, 7],
            &[4, 3, 2, 5],
            &[3, 150],
            &[130, 9],
            &[2, 3, 200],
        ];
        let shape = dice.pick(&shapes).to_vec();
        let block = Vec::from_iter(shape.iter().map(|&extent| dice.pick(&[1, 2, 32, extent])));
        let blocks = Vec::from_iter(
            shape
                .iter()
                .zip(&block)
                .map(|(extent, &block)| extent.div_ceil(block)),
        );
        let scales = Vec::from_iter(
            (0..blocks.iter().product()).map(|_| 0.01 + dice.fraction() as f32 / 8.0),
        );
        let mut case = Self {
            kind,
            shape,
            expected: vec![],
            actual: vec![],
            mask: vec![],
            block,
            scales,
            codes: vec![],
            is_column_major: dice.one_in(2),
            backend: dice.pick(&Vec::from_iter(Backend::available())),
        };
        let is_masked = dice.one_in(2);
        for index in 0..case.shape.iter().product() {
            let place = case
                .coordinates(index)
                .into_iter()
                .zip(&case.block)
                .zip(&blocks);
            let number = place.fold(0, |number, ((at, block), count)| {
                number * count + at / block
            });
            let code = dice.around(120) as i8;
            let value = f64::from(code - ZERO_POINT) * f64::from(case.scales[number]);
            let actual = match kind {
                Kind::Bf16 => bf16::from_f64(value).to_f64(),
                _ => value,
            };
            case.codes.push(code);
            case.actual.push(actual);
            case.expected.push(actual + dice.fraction() - 0.5);
            case.mask.push(!is_masked || !dice.one_in(3));
        }
        case
    }

    pub fn coordinates(&self, mut index: usize) -> Vec<usize> {
        let mut coordinates = self.shape.clone();
        for at in coordinates.iter_mut().rev() {
            (*at, index) = (index % *at, index / *at);
        }
        coordinates
    }

    /// Gives `check` the comparison, under the case's own mask if that leaves any pair out.
    pub fn with(&self, check: impl FnOnce(Subject)) {
        let real = |value: f64| value.to_le_bytes().to_vec();
        let complex = |value: f64| [real(value), real(value * value)].concat();
        let is_complex = self.kind == Kind::Complex;
        let wide = if is_complex { DType::C128 } else { DType::F64 };
        let wide_bytes = |value| {
            if is_complex {
                complex(value)
            } else {
                real(value)
            }
        };
        let narrow_bytes = |index: usize| match self.kind {
            Kind::Bf16 => (
                DType::Bf16,
                bf16::from_f64(self.actual[index]).to_le_bytes().to_vec(),
            ),
            Kind::Scaled => (DType::I8, self.codes[index].to_le_bytes().to_vec()),
            _ => (wide, wide_bytes(self.actual[index])),
        };

        let mut order = Vec::from_iter(0..self.actual.len());
        let mut strides = Vec::from_iter(
            (0..self.shape.len()).map(|axis| self.shape[..axis].iter().product::<usize>() as isize),
        );
        let mut layout = Layout::new(&self.shape);
        if self.is_column_major {
            // The first axis also runs backwards.
            strides[0] = -1;
            order.sort_by_key(|&index| {
                (self.coordinates(index).iter().zip(&strides))
                    .map(|(&at, stride)| at as isize * stride)
                    .sum::<isize>()
            });
            layout = layout.strides(&strides);
        }
        let bytes_e = Vec::from_iter(self.expected.iter().flat_map(|&value| wide_bytes(value)));
        let bytes_a = Vec::from_iter(order.iter().flat_map(|&index| narrow_bytes(index).1));
        let expected = Operand::new(wide, &bytes_e, Layout::new(&self.shape)).unwrap();
        let actual = Operand::new(narrow_bytes(0).0, &bytes_a, layout).unwrap();
        let scaled = Scaled::blocks(&actual, &self.block, &self.scales)
            .and_then(|codes| codes.zero_point(ZERO_POINT.into()));
        let comparison = match &scaled {
            Ok(scaled) => Comparison::new(&expected, scaled),
            Err(_) => Comparison::new(&expected, &actual),
        };
        assert_eq!(scaled.is_ok(), self.kind == Kind::Scaled);
        let comparison = comparison
            .backend(self.backend)
            .tolerance(Tolerance::abs(0.45));
        check(if self.mask.contains(&false) {
            comparison.mask(&self.mask)
        } else {
            comparison
        });
    }
}
