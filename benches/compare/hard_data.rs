//! Data and options that could send many pairs to scalar code, beside the read time of as many f32 pairs.

use crate::common::{Buffer, LEN, bell, close_f32, drift, noise};
use crate::formats::ABS_REL;
use crate::harness::{Input, Timer};
use ulpcmp::{
    Accumulator, Backend, Budget, ComparableTo, Comparison, Element, F8E4M3, I4, Operand,
    Tolerance, View, round_to,
};

struct Rows<'a> {
    timer: &'a mut dyn Timer,
    expected: &'a [f32],
    actual: &'a [f32],
}

impl Rows<'_> {
    fn input(&mut self, name: &str) -> Input<'_, f32, f32> {
        Input::new(self.timer, name, self.expected, self.actual)
    }

    /// Times `all_close`, if that reads every pair, and `report`.
    fn time<E: Element, A: ComparableTo<E>>(&mut self, name: &str, comparison: Comparison<E, A>) {
        let report = comparison.backend(Backend::Reference).report().unwrap();
        let mut input = self.input(name);
        if report.failures() == 0 {
            input.ours("all_close", comparison, Comparison::all_close);
        }
        input.ours("report", comparison, |it| {
            it.report().as_ref() == Ok(&report)
        });
    }

    fn pairs<E: Element + Default, A: ComparableTo<E> + Default>(
        &mut self,
        name: &str,
        tolerance: Tolerance,
        pair: impl Fn(usize) -> (E, A),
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

fn one_in(count: u64, index: usize) -> bool {
    noise(index, 2).is_multiple_of(count)
}

pub fn run(timer: &mut dyn Timer) {
    let (expected, actual) = close_f32(LEN);
    let mut rows = Rows {
        timer,
        expected: &expected,
        actual: &actual,
    };
    values(&mut rows);
    options(&mut rows);
    calls(&mut rows);
}

fn values(rows: &mut Rows) {
    let (expected, actual) = (rows.expected, rows.actual);
    rows.pairs(
        "ReLU under ulp_error or abs",
        Tolerance::ulp_error(2.0).or_abs(1e-5),
        |i| match expected[i] {
            ..0.0 => (0.0, 2e-6 * expected[i]),
            _ => (expected[i], actual[i]),
        },
    );
    rows.pairs("subnormal reference", ABS_REL, |i| {
        (
            f32::from_bits(1 + (noise(i, 3) % 0x7f_0000) as u32),
            actual[i],
        )
    });
    let tie = |i| (bell(i) * 30.0).round().max(0.0);
    rows.pairs("ties at zero", Tolerance::abs_rel(0.125, 0.01), |i| {
        (tie(i) as f32 / 8.0, (tie(i) + 1.0) as f32 / 8.0)
    });
    rows.pairs("ties at zero, i8", Tolerance::abs_rel(1.0, 0.01), |i| {
        (tie(i) as i8, tie(i) as i8 + 1)
    });
    rows.pairs("u64 above 2^53", Tolerance::ulps(2), |i| {
        let value = noise(i, 3) >> 1 | 1 << 60;
        (value, value + u64::from(drift(i)))
    });
    rows.pairs("e4m3 by abs_rel", Tolerance::abs_rel(1e-2, 0.5), |i| {
        let value: F8E4M3 = round_to(bell(i)).unwrap();
        (value, F8E4M3::from_bits(value.to_bits() + drift(i)))
    });
    // A tenth is no f32, so only exact arithmetic can tell that these pairs are within it.
    rows.pairs("ties on a rate that is no f32", Tolerance::rel(0.1), |i| {
        let size = 1.0 + tie(i) as f32;
        (10.0 * size, 11.0 * size)
    });
    rows.pairs("differences beyond f32", ABS_REL, |i| {
        (3e38 - actual[i].abs() * 1e37, -3e38f32)
    });

    let packed = [0, 0x11].map(|step| Buffer::new(LEN / 2, |i| (noise(i, 3) as u8 & 0xee) + step));
    let [expected, actual] = packed
        .each_ref()
        .map(|bytes| View::<I4>::from_le_bytes(bytes, &[LEN]).unwrap());
    rows.time(
        "packed i4",
        Comparison::new(&expected, &actual).tolerance(Tolerance::ulps(1)),
    );
}

fn options(rows: &mut Rows) {
    let (expected, actual) = (rows.expected, rows.actual);
    let neutral = Comparison::new(expected, actual).tolerance(Tolerance::abs(0.0));
    let errors = Buffer::new(LEN, |i| f64::from(actual[i] - expected[i]).abs());
    rows.time("ties on f64 bounds", neutral.bounds(&*errors));
    let selected: Vec<_> = (0..LEN).map(|i| one_in(2, i)).collect();
    let bounds = Buffer::new(LEN, |i| if selected[i] { 1e-5 } else { f32::NAN });
    rows.time(
        "NaN bounds under the mask",
        neutral.mask(&selected).bounds(&*bounds),
    );
    rows.time(
        "min_compared(1)",
        neutral.tolerance(ABS_REL).min_compared(1),
    );

    let wrong = Buffer::new(LEN, |i| actual[i] + 0.1);
    let shapes: [(&str, &[usize]); 3] = [
        ("[N, 2]", &[LEN / 2, 2]),
        ("[N, 1]", &[LEN, 1]),
        ("rank 8", &[4, 4, 4, 4, 4, 4, 4, 2]),
    ];
    for (name, shape) in shapes {
        let view = View::new(&wrong, shape).unwrap();
        rows.time(
            &format!("all fail, {name}"),
            Comparison::new(expected, &view).tolerance(ABS_REL),
        );
    }
    let one_column = Buffer::new(LEN, |i| if i % 3 == 1 { wrong[i] } else { actual[i] });
    let view = View::new(&one_column[..LEN / 3 * 3], &[LEN / 3, 3]).unwrap();
    rows.time(
        "one column fails, [N, 3]",
        Comparison::new(&expected[..LEN / 3 * 3], &view).tolerance(ABS_REL),
    );

    let scaled = Buffer::new(LEN, |i| 30.0 * expected[i]);
    let codes = Buffer::new(LEN, |i| scaled[i].round() as i8 + i8::from(one_in(2, i)));
    let quantised = Comparison::new(&*scaled, &*codes).tolerance(Tolerance::EXACT.saturating());
    rows.time(
        "only the main rule saturates",
        quantised.budget(Budget::fraction(1.0, Tolerance::abs(2.0))),
    );
}

fn calls(rows: &mut Rows) {
    let (expected, actual) = (rows.expected, rows.actual);
    let comparison = Comparison::new(expected, actual).tolerance(ABS_REL);
    let report = comparison.report().unwrap();
    for chunk in [64, 100] {
        let mut input = rows.input(&format!("Accumulator in chunks of {chunk}"));
        for backend in crate::harness::backends() {
            input.contender(&format!("report {backend}"), |e, a| {
                let mut stream = Accumulator::new(ABS_REL).backend(backend);
                e.chunks(chunk)
                    .zip(a.chunks(chunk))
                    .all(|(e, a)| stream.update(e, a).is_ok())
                    && stream.report().as_ref() == Ok(&report)
            });
        }
    }

    let spoilt = Buffer::new(LEN, |i| actual[i] + f32::from(one_in(70, i)));
    let count = (0..LEN).filter(|&i| one_in(70, i)).count();
    let sparse = Comparison::new(expected, &*spoilt).tolerance(ABS_REL);
    rows.input("mismatches, 1 in 70")
        .ours("mismatches", sparse, |it| {
            it.mismatches().unwrap().map(std::hint::black_box).count() == count
        });

    for len in [4096, LEN] {
        let (expected, actual) = (&expected[..len], &actual[..len]);
        let views = [expected, actual].map(|side| View::new(side, &[len]).unwrap());
        let operands = views.map(Operand::from);
        let mut input = Input::new(rows.timer, &format!("typed, {len}"), expected, actual);
        input.operations(Comparison::new(&views[0], &views[1]).tolerance(ABS_REL));
        let mut input = Input::new(
            rows.timer,
            &format!("run-time types, {len}"),
            expected,
            actual,
        );
        input.operations(Comparison::new(&operands[0], &operands[1]).tolerance(ABS_REL));
    }
}
