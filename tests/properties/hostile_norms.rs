//! Norms that plain f64 sums would overflow, flush or cancel away, against exact sums.

use crate::common::array::{Layout, Operand};
use crate::common::case::Case;
use crate::common::dice::Dice;
use crate::common::oracle::Sums;
use crate::common::rule::Rule;
use crate::common::subject::{Request, Types};
use crate::common::{backends, kernel_backends};
use ulpcmp::Gate;

fn case_of(expected: &str, actual: &str, values: &[(f64, f64)]) -> Case {
    let types = Types::named(expected, actual);
    let pairs: Vec<_> = values
        .iter()
        .map(|&(e, a)| (types.expected.near(e), types.actual.near(a)))
        .collect();
    Case::flat(types, Rule::default(), &pairs)
}

/// Values of the given sizes, with errors from a last digit to a change of sign.
fn assert_exact_at(name: &str, sizes: &[f64]) {
    let dice = &mut Dice::seeded(sizes[0].to_bits());
    for error in [1e-15, 1e-6, 2.0] {
        let pair = |_| {
            let e = dice.pick(sizes) * dice.fraction() * dice.pick(&[1.0, -1.0]);
            (e, e * (1.0 - error * dice.fraction()))
        };
        let case = case_of(name, name, &Vec::from_iter((0..300).map(pair)));
        let sums = Sums::of(&case);
        for &backend in backends() {
            let (norms, gate) = case
                .request(backend)
                .run(|it| (it.norms(), it.gate(Gate::MaxRelL2(1e-9))));
            sums.assert_norms(&norms, &case);
            assert_eq!(gate, norms.unwrap().gate(Gate::MaxRelL2(1e-9)));
        }
    }
}

#[test]
fn huge_values() {
    for size in [1e150, 1e155, 1e300, f64::MAX] {
        assert_exact_at("f64", &[size]);
    }
    assert_exact_at("f32", &[f32::MAX.into()]);
    assert_exact_at("i64", &[9e18]);
}

#[test]
fn tiny_and_subnormal_values() {
    for size in [1e-135, 1e-160, 1e-300, 1e-310, 1e-322] {
        assert_exact_at("f64", &[size]);
    }
    assert_exact_at("f32", &[1e-40]);
    assert_exact_at("bf16", &[1e-38]);
}

#[test]
fn huge_and_tiny_values_together() {
    assert_exact_at("f64", &[1e300, 1e-300, 1.0, 5e-324, 0.0]);

    // All of the error lies in the tiny pair.
    let norms = ulpcmp::norms(&[1e300, 3e-300], &[1e300, 4e-300]).unwrap();
    assert_eq!(norms.diff().l1(), 4e-300 - 3e-300);
    assert!((norms.snr_db() - 12_000.0).abs() < 1e-9);
}

#[test]
fn heavy_cancellation_over_2_to_the_27_pairs() {
    // An odd period sends each value to every lane. The large errors cancel, and leave the small.
    const PERIOD: usize = 4099;
    let (dice, mut values) = (&mut Dice::seeded(27), vec![(0.1, 0.3)]);
    while values.len() < PERIOD {
        let (e, error) = (dice.fraction(), 1e9 * dice.fraction());
        values.extend([(e, e + error), (-e, 0.001 - e - error)]);
    }
    let (case, rows) = (
        case_of("f64", "f64", &values),
        (1usize << 27).div_ceil(PERIOD),
    );
    let layout = Layout {
        shape: Some(vec![rows, PERIOD]),
        strides: Some(vec![0, 1]),
        ..Layout::default()
    };
    // The back ends agree bit for bit, so the fastest stands for them all.
    let row = case.request(*kernel_backends().last().unwrap());
    let whole = Request {
        expected: Operand {
            layout: &layout,
            ..row.expected
        },
        actual: Operand {
            layout: &layout,
            ..row.actual
        },
        ..row
    };
    Sums::repeated(&case, rows as u64).assert_norms(&whole.run(|it| it.norms()), &case);
}
