//! One input of each kind that could throw a kernel off its fast path, beside the read time of as many f32 pairs.

use crate::common::{Buffer, LEN, Stopwatch, bell, close_f32, drift, noise};
use crate::harness::{ABS_REL, Input};
use ulpcmp::{Comparison, Complex, Item, PairsWith, Storable, Tolerance};

struct Rows<'a> {
    stopwatch: &'a mut Stopwatch,
    expected: &'a [f32],
    actual: &'a [f32],
}

impl Rows<'_> {
    fn time<E: Item, A: PairsWith<E>>(&mut self, name: &str, comparison: Comparison<E, A>) {
        Input::new(self.stopwatch, name, self.expected, self.actual)
            .operations("ulpcmp", comparison);
    }

    fn pairs<T: Storable + PairsWith<T> + Default>(
        &mut self,
        name: &str,
        tolerance: Tolerance,
        pair: impl Fn(usize) -> (T, T),
    ) {
        let (expected, actual) = (
            Buffer::new(LEN, |i| pair(i).0),
            Buffer::new(LEN, |i| pair(i).1),
        );
        self.time(
            name,
            Comparison::new(&*expected, &*actual).tolerance(tolerance),
        );
    }
}

pub fn run(stopwatch: &mut Stopwatch) {
    let (expected, actual) = &close_f32(LEN);
    let mut rows = Rows {
        stopwatch,
        expected,
        actual,
    };
    let in_half = |i| noise(i, 2).is_multiple_of(2);
    let half = |i, value| {
        if in_half(i) {
            (value, value)
        } else {
            (expected[i], actual[i])
        }
    };
    // With eight bits to spare, sums and products of these are exact.
    let short = |i| (bell(i) * 8192.0).round() as f32 / 8192.0;

    rows.pairs("all fail", ABS_REL, |i| (expected[i], actual[i] + 0.1));
    rows.pairs("half NaNs", ABS_REL.nan_equal(), |i| half(i, f32::NAN));
    let selected = Vec::from_iter((0..LEN).map(in_half));
    let spoiled = Buffer::new(LEN, |i| if selected[i] { actual[i] } else { f32::NAN });
    rows.time(
        "half masked",
        Comparison::new(&**expected, &*spoiled)
            .tolerance(ABS_REL)
            .mask(&selected),
    );
    let errors = Buffer::new(LEN, |i| f64::from(actual[i] - expected[i]).abs());
    let neutral = Comparison::new(&**expected, &**actual).tolerance(Tolerance::abs(0.0));
    rows.time("on a bound for each element", neutral.bounds(&*errors));
    rows.pairs("on an abs bound", Tolerance::abs(0.25), |i| {
        (short(i), short(i) + 0.25)
    });
    rows.pairs("ties on a rate that is no f32", Tolerance::rel(0.1), |i| {
        (10.0 * short(i), 11.0 * short(i))
    });
    rows.pairs("differences beyond f32", ABS_REL, |i| {
        (3e38 - actual[i].abs() * 1e37, -3e38f32)
    });
    rows.pairs(
        "ReLU under `ulp_error` or `abs`",
        Tolerance::ulp_error(2.0).or_abs(1e-5),
        |i| match expected[i] {
            ..0.0 => (0.0, 2e-6 * expected[i]),
            _ => (expected[i], actual[i]),
        },
    );
    let complex = |side: &[f32], i: usize| Complex {
        re: side[i],
        im: side[LEN - 1 - i],
    };
    rows.pairs("complex f32", ABS_REL, |i| {
        (complex(expected, i), complex(actual, i))
    });

    // These are left to scalar code, and have no target.
    let subnormal = |i| f32::from_bits(1 + (noise(i, 3) % 0x7f_0000) as u32);
    rows.pairs("relative errors beyond f32", ABS_REL, |i| {
        (subnormal(i), actual[i])
    });
    let large = |i| noise(i, 3) >> 1 | 1 << 60;
    rows.pairs("u64 above 2⁵³", Tolerance::ulps(2), |i| {
        (large(i), large(i) + u64::from(drift(i)))
    });
    let tiny = |side: &[f32], i: usize| f64::from(side[i]) * 1e-200;
    rows.pairs("f64 near 1e-200", ABS_REL, |i| {
        (tiny(expected, i), tiny(actual, i))
    });
}
