//! The same passing pairs in the layouts that tensors really have, beside the read time of dense ones.

use crate::common::{Buffer, LEN, Stopwatch, close_f32};
use crate::harness::{ABS_REL, Input};
use ulpcmp::{Comparison, Element, View};

/// Row-major values moved to the places that `strides` give them.
struct Laid<T> {
    memory: Buffer<T>,
    shape: Vec<usize>,
    strides: Vec<isize>,
}

impl<T: Element + Default> Laid<T> {
    fn new(values: &[T], shape: &[usize], strides: &[isize]) -> Self {
        let place = |mut index: usize| {
            let axes = shape.iter().zip(strides).rev();
            axes.fold(0, |place, (&extent, &stride)| {
                let at = index % extent;
                index /= extent;
                place + stride.unsigned_abs() * if stride < 0 { extent - 1 - at } else { at }
            })
        };
        let reach = shape
            .iter()
            .zip(strides)
            .map(|(extent, stride)| (extent - 1) * stride.unsigned_abs());
        let mut memory = vec![T::default(); reach.sum::<usize>() + 1];
        for (index, &value) in values[..shape.iter().product()].iter().enumerate() {
            memory[place(index)] = value;
        }
        Self {
            memory: Buffer::new(memory.len(), |place| memory[place]),
            shape: shape.to_vec(),
            strides: strides.to_vec(),
        }
    }

    fn view(&self) -> View<'_, T> {
        View::strided(&self.memory, &self.shape, &self.strides).unwrap()
    }
}

pub fn run(stopwatch: &mut Stopwatch) {
    let (expected, actual) = close_f32(LEN);
    let mut case = |name: &str, shape: &[usize], strides: [&[isize]; 2]| {
        let len = shape.iter().product();
        let (expected, actual) = (&expected[..len], &actual[..len]);
        let laid = [
            Laid::new(expected, shape, strides[0]),
            Laid::new(actual, shape, strides[1]),
        ];
        let views = laid.each_ref().map(Laid::view);
        let comparison = Comparison::new(&views[0], &views[1]).tolerance(ABS_REL);
        assert!(comparison.all_close());
        Input::new(stopwatch, name, expected, actual).operations("ulpcmp", comparison);
    };
    let (rows, columns) = (&[256, 1], &[1, 128]);
    case("both column-major", &[128, 256], [columns, columns]);
    case("one side column-major", &[128, 256], [rows, columns]);
    let (planes, channels_last) = (&[16_384, 256, 16, 1], &[16_384, 1, 1024, 64]);
    case(
        "one side channels-last",
        &[2, 64, 16, 16],
        [planes, channels_last],
    );
    case("padded rows of 256", &[128, 256], [rows, &[272, 1]]);
    case(
        "rows of 3 with a pitch of 4",
        &[LEN / 3, 3],
        [&[4, 1], &[4, 1]],
    );
    case("every other element", &[LEN], [&[2], &[2]]);
}
