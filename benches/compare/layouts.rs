//! The same passing pairs in the layouts that tensors really have, beside the read time of dense ones.

use crate::common::{Buffer, LEN, close_f32};
use crate::formats::ABS_REL;
use crate::harness::{Input, Timer};
use ulpcmp::{Comparison, Element, Tolerance, View, bf16};

const LARGE: usize = 1 << 24;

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

/// The strides of a shape whose axes lie in memory in this order, outermost first.
fn strides_of(shape: &[usize], order: &[usize]) -> Vec<isize> {
    let (mut strides, mut stride) = (vec![0; shape.len()], 1);
    for &axis in order.iter().rev() {
        strides[axis] = stride;
        stride *= shape[axis] as isize;
    }
    strides
}

/// Times the three operations, whose answers must be those of the same pairs laid out densely.
/// The norms are summed in another order.
fn time<T: Element>(input: &mut Input<f32, f32>, laid: Comparison<T, T>, dense: Comparison<T, T>) {
    let (report, norms) = (dense.report().unwrap(), dense.norms().unwrap());
    input.ours("all_close", laid, Comparison::all_close);
    input.ours("report", laid, |it| it.report().as_ref() == Ok(&report));
    input.ours("norms", laid, |it| {
        (it.norms().unwrap().rel_l2() - norms.rel_l2()).abs() <= 1e-12 * norms.rel_l2()
    });
}

pub fn run(timer: &mut dyn Timer) {
    let (expected, actual) = close_f32(LARGE);
    let mut case = |name: &str, shape: &[usize], strides: [&[isize]; 2]| {
        if !timer.wants(name) {
            return;
        }
        let len = shape.iter().product();
        let (expected, actual) = (&expected[..len], &actual[..len]);
        let laid = [
            Laid::new(expected, shape, strides[0]),
            Laid::new(actual, shape, strides[1]),
        ];
        let (views, dense) = (
            laid.each_ref().map(Laid::view),
            View::new(expected, shape).unwrap(),
        );
        time(
            &mut Input::new(timer, name, expected, actual),
            Comparison::new(&views[0], &views[1]).tolerance(ABS_REL),
            Comparison::new(&dense, actual).tolerance(ABS_REL),
        );
    };
    let shapes: [(&str, &[usize], &[usize], &str); 6] = [
        ("column-major", &[128, 256], &[1, 0], ""),
        ("column-major", &[4096, 4096], &[1, 0], ", large"),
        ("column-major", &[181, 181], &[1, 0], ", 181 by 181"),
        ("channels-last", &[2, 64, 16, 16], &[0, 2, 3, 1], ""),
        (
            "channels-last",
            &[16, 64, 128, 128],
            &[0, 2, 3, 1],
            ", large",
        ),
        (
            "channels-last",
            &[1, 3, 104, 105],
            &[0, 2, 3, 1],
            ", 3 channels",
        ),
    ];
    for (kind, shape, order, size) in shapes {
        let (dense, permuted) = (
            strides_of(shape, &[0, 1, 2, 3][..shape.len()]),
            strides_of(shape, order),
        );
        case(&format!("both {kind}{size}"), shape, [&permuted, &permuted]);
        case(
            &format!("one side {kind}{size}"),
            shape,
            [&dense, &permuted],
        );
    }
    case(
        "rows of 3 with a pitch of 4",
        &[LEN / 3, 3],
        [&[4, 1], &[4, 1]],
    );
    case("every other element", &[LEN], [&[2], &[2]]);
    case("reversed", &[LEN], [&[-1], &[-1]]);

    let (expected, actual, shape) = (&expected[..LEN], &actual[..LEN], [128, 256]);
    let halves: Vec<_> = expected
        .iter()
        .map(|&value| bf16::from_f32(value))
        .collect();
    let (dense, laid) = (
        View::new(&halves, &shape).unwrap(),
        Laid::new(&halves, &shape, &[1, 128]),
    );
    time(
        &mut Input::new(timer, "one side column-major, bf16", expected, actual),
        Comparison::new(&dense, &laid.view()).tolerance(Tolerance::ulps(1)),
        Comparison::new(&dense, &dense).tolerance(Tolerance::ulps(1)),
    );
}
