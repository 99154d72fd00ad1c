//! Scaled and complex values, beside the read time of as many f32 pairs.

use crate::common::{Buffer, LEN, bell, close_f32};
use crate::formats::ABS_REL;
use crate::harness::{Input, Timer};
use ulpcmp::{
    Backend, Comparison, Complex, Element, F4E2M1, F8E4M3, F8E8M0, I4, Item, PairsWith, Scaled,
    Tolerance, View, f16, round_to,
};

const SHAPE: [usize; 2] = [128, LEN / 128];
const QUANTISER: Tolerance = Tolerance::ulp_error(0.501).saturating();

struct Rows<'a> {
    timer: &'a mut dyn Timer,
    expected: &'a [f32],
    actual: &'a [f32],
}

impl Rows<'_> {
    fn time<E: Item, A: PairsWith<E>>(
        &mut self,
        name: &str,
        comparison: Comparison<E, A>,
        rule: Tolerance,
    ) {
        let comparison = comparison.tolerance(rule);
        let mut input = Input::new(self.timer, name, self.expected, self.actual);
        match comparison.backend(Backend::Reference).all_close() {
            true => input.operations(comparison),
            false => input.statistics(comparison),
        }
    }
}

/// What a right quantiser gives, with codes up to `greatest`.
fn quantised<T: Element + Default>(
    values: &[f32],
    greatest: f64,
    scale: impl Fn(usize) -> f64,
) -> Buffer<T> {
    Buffer::new(LEN, |i| {
        round_to((f64::from(values[i]) / scale(i)).clamp(-greatest, greatest)).unwrap()
    })
}

fn packed(nibble: impl Fn(usize) -> u8) -> Buffer<u8> {
    Buffer::new(LEN / 2, |i| nibble(2 * i) | nibble(2 * i + 1) << 4)
}

pub fn run(timer: &mut dyn Timer) {
    let (expected, actual) = close_f32(LEN);
    let mut rows = Rows {
        timer,
        expected: &expected,
        actual: &actual,
    };
    integers(&mut rows);
    floats(&mut rows);
    complex(&mut rows);
}

fn integers(rows: &mut Rows) {
    let expected = rows.expected;
    let scales = Buffer::new(SHAPE[1], |channel| {
        (8.0 + bell(LEN + channel) as f32) / 127.0
    });
    for (axis, name) in ["i8, a scale for each row", "i8, a scale for each column"]
        .into_iter()
        .enumerate()
    {
        let codes = quantised::<i8>(expected, 127.0, |i| {
            scales[[i / SHAPE[1], i % SHAPE[1]][axis]].into()
        });
        let (codes, scales) = (View::new(&codes, &SHAPE).unwrap(), &scales[..SHAPE[axis]]);
        let actual = Scaled::per_axis(&codes, axis, scales).unwrap();
        rows.time(name, Comparison::new(expected, &actual), QUANTISER);
    }

    let codes = quantised::<i16>(expected, 32767.0, |_| 2f64.powi(-13));
    let actual = Scaled::fixed_point(&*codes, 13).unwrap();
    rows.time(
        "i16, fixed-point",
        Comparison::new(expected, &actual),
        QUANTISER,
    );
    let actual = Scaled::fixed_point(&*codes, 15).unwrap();
    rows.time(
        "i16, fixed-point, all fail",
        Comparison::new(expected, &actual),
        QUANTISER,
    );

    let scales = Buffer::new(LEN / 128, |group| {
        f16::from_f32(1.0 + bell(LEN + group) as f32 / 10.0)
    });
    let codes = quantised::<I4>(expected, 7.0, |i| scales[i / 128].into());
    let bytes = packed(|i| codes[i].to_bits());
    let codes = View::<I4>::from_le_bytes(&bytes, &SHAPE).unwrap();
    let actual = Scaled::groups(&codes, 128, &*scales).unwrap();
    rows.time(
        "i4 in groups of 128",
        Comparison::new(expected, &actual),
        QUANTISER,
    );
}

fn floats(rows: &mut Rows) {
    let expected = rows.expected;
    let largest = |group: usize| {
        expected[32 * group..][..32]
            .iter()
            .fold(0f32, |most, value| most.max(value.abs()))
    };
    let scales = Buffer::new(LEN / 32, |group| {
        F8E8M0::from_bits((largest(group).to_bits() >> 23) as u8 - 2)
    });
    let codes = quantised::<F4E2M1>(expected, 6.0, |i| scales[i / 32].into());
    let bytes = packed(|i| codes[i].to_bits());
    let codes = View::<F4E2M1>::from_le_bytes(&bytes, &SHAPE).unwrap();
    let actual = Scaled::groups(&codes, 32, &*scales).unwrap();
    rows.time("MXFP4", Comparison::new(expected, &actual), QUANTISER);

    let scales = [0.01f32, 0.011];
    let codes = quantised::<F8E4M3>(expected, 448.0, |i| scales[i % SHAPE[1] / 128].into());
    let codes = View::new(&codes, &SHAPE).unwrap();
    let actual = Scaled::blocks(&codes, &[128, 128], &scales).unwrap();
    rows.time(
        "e4m3 in tiles",
        Comparison::new(expected, &actual),
        QUANTISER,
    );
}

fn complex(rows: &mut Rows) {
    let wide = Buffer::new(LEN, |i| Complex {
        re: bell(i),
        im: bell(LEN + i),
    });
    let narrow = |error: f64| {
        Buffer::new(LEN, |i| Complex {
            re: (wide[i].re + error * wide[i].im) as f32,
            im: wide[i].im as f32,
        })
    };
    let (expected, actual) = (narrow(0.0), narrow(2e-7));
    rows.time(
        "complex f32",
        Comparison::new(&*expected, &*actual),
        ABS_REL,
    );
    rows.time(
        "complex f64 and f32",
        Comparison::new(&*wide, &*actual),
        ABS_REL,
    );
    rows.time(
        "complex f32, all fail",
        Comparison::new(&*expected, &*narrow(0.5)),
        ABS_REL,
    );
}
