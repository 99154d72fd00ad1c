//! The calls that take a second look, on planted bugs and hostile values. They agree with the report, and
//! give the same on every back end and in either order of memory.

#![no_main]

use common::dice::Dice;
use common::kernel_backends;
use std::fmt::Debug;
use ulpcmp::{
    BoundForm, Comparison, Complex, Gate, Input, Item, MapCell, PairsWith, Scaled, Storable,
    Tolerance, View, bf16,
};

const SPECIAL: [f64; 9] = [
    0.0,
    -0.0,
    -1e4,
    1e-310,
    3e38,
    f64::MAX,
    f64::MIN,
    f64::INFINITY,
    f64::NAN,
];

struct Case {
    shape: [usize; 2],
    tolerance: Tolerance,
    mask: Vec<bool>,
    floor: f64,
    axis: usize,
    gate: Gate,
    form: BoundForm,
}

fn planted(dice: &mut Dice, expected: &[f64], columns: usize) -> Vec<f64> {
    let (len, size, step) = (
        expected.len(),
        dice.around(40) as f64 / 8.0,
        1 + dice.below(9),
    );
    let (bug, special, start) = (dice.below(10), dice.pick(&SPECIAL), dice.below(len));
    let value = |(index, &e): (usize, &f64)| match bug {
        0 => e * size,
        1 => e + size,
        2 => expected[(index + step) % len],
        3 => expected[(index ^ 1) % len],
        4 => expected[index * columns % len + index * columns / len],
        5 => e.min(size),
        6 => e.trunc(),
        7 if index % (step + 1) == 0 => special,
        8 if index >= start && index % columns >= step => special,
        _ => e,
    };
    expected.iter().enumerate().map(value).collect()
}

/// What the calls give, once it is known to agree with the report.
fn second_look<E: Item, A: PairsWith<E>>(
    it: Comparison<E, A>,
    case: &Case,
) -> impl Debug + use<E, A> {
    let report = it.report().unwrap();
    let diagnosis = it.diagnose().unwrap();
    let findings = || {
        diagnosis
            .findings()
            .filter(|found| found.cause().name() != "dominated")
    };
    assert_eq!(findings().count() > 0, report.failures() > 0, "{diagnosis}");
    assert!(
        findings().all(|found| found.explains() <= report.failures()),
        "{diagnosis}"
    );

    let cells = &mut [MapCell::default(); 12];
    let map = it.error_map([case.axis, 1], [3, 4], cells).unwrap();
    let sum = |count: fn(&MapCell) -> u64| map.cells.iter().map(count).sum::<u64>();
    assert_eq!(sum(|cell| cell.compared), report.compared());
    assert_eq!(sum(|cell| cell.failures), report.failures());

    let tightest = it.tightest(case.form).unwrap();
    assert!(tightest.is_none_or(|tolerance| it.tolerance(tolerance).all_close()));
    let pearson = it.pearson();
    assert!(!matches!(pearson, Ok(Some(figure)) if !(-1.0..=1.0).contains(&figure)));
    let slices = it.each_slice(case.axis).gate(case.gate);
    (
        diagnosis.to_string(),
        map.cells.to_vec(),
        tightest,
        pearson,
        slices,
    )
}

fn check<E: Storable, A: PairsWith<E>>(
    case: &Case,
    expected: &[E],
    actual: &impl Input<A>,
    is_real: bool,
) {
    let [rows, columns] = case.shape;
    let transposed =
        Vec::from_iter((0..expected.len()).map(|at| expected[at % rows * columns + at / rows]));
    let by_rows = View::new(expected, &case.shape).unwrap();
    let by_columns = View::strided(&transposed, &case.shape, &[1, rows as isize]).unwrap();
    let look = |expected, backend| {
        let it = Comparison::new(expected, actual)
            .tolerance(case.tolerance)
            .mask(&case.mask)
            .backend(backend);
        format!(
            "{:?}",
            second_look(
                if is_real {
                    it.ignore_below(case.floor)
                } else {
                    it
                },
                case
            )
        )
    };
    let wanted = look(&by_columns, ulpcmp::Backend::detect());
    for &backend in kernel_backends() {
        assert_eq!(look(&by_rows, backend), wanted, "{backend}");
    }
}

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    let dice = &mut Dice::new(tape);
    let shape = [1 + dice.below(8), 1 + dice.below(18)];
    let (len, kind, size) = (
        shape[0] * shape[1],
        dice.below(4),
        dice.pick(&[1.0, 100.0, 1e-40, 1e300]),
    );
    let bound = dice.pick(&[Tolerance::EXACT, Tolerance::abs(0.0), Tolerance::rel(1e-3)]);
    let mut case = Case {
        shape,
        tolerance: dice.pick(&[bound, bound.nan_equal()]),
        mask: vec![true; len],
        floor: dice.pick(&[f64::MIN, -1e3]),
        axis: dice.below(2),
        gate: dice.pick(&[
            Gate::MaxRelL2(0.1),
            Gate::MinCosine(0.9),
            Gate::MinPearson(0.9),
        ]),
        form: dice.pick(&[
            BoundForm::Abs,
            BoundForm::Rel,
            BoundForm::Ulps,
            BoundForm::UlpError,
        ]),
    };
    let mut expected =
        Vec::from_iter((0..len).map(|index| size * libm::sin((index * index + 1) as f64)));
    let mut actual = planted(dice, &expected, shape[1]);
    for _ in 0..dice.below(12) {
        let (index, value) = (dice.below(len), dice.pick(&SPECIAL));
        match dice.below(4) {
            0 => expected[index] = value,
            1 => actual[index] = value,
            2 => (expected[index], actual[index]) = (value, value),
            _ => case.mask[index] = false,
        }
    }
    let narrow = |values: &[f64]| Vec::from_iter(values.iter().map(|&value| value as f32));
    let complex =
        |values: &[f64]| Vec::from_iter(values.iter().map(|&re| Complex { re, im: re / 3.0 }));
    match kind {
        0 => check(&case, &expected, &actual, true),
        1 => check(
            &case,
            &narrow(&expected),
            &Vec::from_iter(actual.into_iter().map(bf16::from_f64)),
            true,
        ),
        2 => check(&case, &complex(&expected), &complex(&actual), false),
        _ => {
            let codes = Vec::from_iter(actual.iter().map(|value| (value * 16.0).round() as i8));
            let scale = dice.pick(&[1.0 / 16.0, -0.1, 0.0, f32::MAX, f32::NAN]);
            check(
                &case,
                &narrow(&expected),
                &Scaled::per_tensor(&codes, scale).unwrap(),
                true,
            );
        }
    }
});
