use crate::vectors::{Hex, Line, among, close, identical, is_true, replay};
use ulpcmp::compat::kokkos::{Array, Comparison, Inexact, tolerance};
use ulpcmp::{Backend, Element, Error, Tolerance, View, report};

/// Checks the case as given, stored by columns, and repeated along its first axis after rows of zeros.
fn case<P: Hex, T: Inexact>(line: &Line, backend: Backend, group: fn(&[P]) -> &[T]) {
    let [_, _, extents, e, a, same, absolute, relative, ..] = line.columns else {
        panic!("{}", line.place)
    };
    let shape: Vec<usize> = extents
        .split('x')
        .map(|extent| extent.parse().unwrap())
        .collect();
    let (rows, columns) = (shape[0], shape.get(1).copied().unwrap_or(1));
    let matches = if size_of::<T>() == size_of::<P>() {
        identical
    } else {
        close
    };
    let check = |sides: [Vec<T>; 2], rows: usize, strides: [usize; 2]| {
        let strides = strides.map(|stride| stride as isize);
        let [e, a] = [0, 1].map(|side| {
            Array::strided(
                &sides[side],
                &[rows, columns][..shape.len()],
                &strides[..shape.len()],
            )
            .unwrap()
        });
        let comparison = Comparison::new(e, a).backend(backend);
        assert_eq!(comparison.is_same(), is_true(same), "{}", line.place);
        for (recorded, ours) in [
            (absolute, comparison.abs_diff()),
            (relative, comparison.rel_diff()),
        ] {
            let (recorded, ours) = (P::hex(recorded).into(), ours.unwrap());
            assert!(
                matches(recorded, ours),
                "{}: {recorded:e}, not {ours:e}",
                line.place
            );
        }
    };
    let sides = [e, a].map(|text| group(&P::list(text)).to_vec());
    let zero = group(&[0.0.into(); 2])[0];
    let by_columns = |side: &Vec<T>| {
        (0..side.len())
            .map(|i| side[i % rows * columns + i / rows])
            .collect()
    };
    let times = 200 / (rows * columns).max(1) + 1;
    let longer = |side: &Vec<T>| [vec![zero; 37 * columns], side.repeat(times)].concat();
    check(sides.each_ref().map(by_columns), rows, [1, rows]);
    check(
        sides.each_ref().map(longer),
        37 + rows * times,
        [columns, 1],
    );
    check(sides, rows, [columns, 1]);
}

#[test]
fn vectors() {
    replay("kokkos", |line, backend| match line.columns[0] {
        "f32" => case::<f32, f32>(line, backend, |parts| parts),
        "f64" => case::<f64, f64>(line, backend, |parts| parts),
        "c32" => case::<f32, [f32; 2]>(line, backend, |parts| parts.as_chunks().0),
        "c64" => case::<f64, [f64; 2]>(line, backend, |parts| parts.as_chunks().0),
        _ => panic!("{}", line.place),
    });
}

#[test]
fn only_equal_infinities_are_left_out() {
    const INF: f64 = f64::INFINITY;
    for backend in Backend::available() {
        for (e, a, wanted) in [
            (INF, INF, [1.0, 0.5]),
            (INF, -INF, [INF; 2]),
            (INF, 1.0, [INF; 2]),
            (1.0, f64::NAN, [INF; 2]),
            (f64::NAN, f64::NAN, [INF; 2]),
        ] {
            let (expected, actual) = (among(2.0, e, (130, 5)), among(3.0, a as f32, (130, 5)));
            let real = Comparison::new(&expected, &actual).backend(backend);
            assert_eq!([real.abs_diff().unwrap(), real.rel_diff().unwrap()], wanted);
            assert_eq!(real.check(0.5).is_ok(), wanted[0] == 1.0);
            let (expected, actual) = (
                among([0.0, 2.0], [9.0, e], (130, 5)),
                among([0.0, 3.0], [9.0, a], (130, 5)),
            );
            let complex = Comparison::new(&expected, &actual).backend(backend);
            assert_eq!(
                [complex.abs_diff().unwrap(), complex.rel_diff().unwrap()],
                wanted
            );
        }
    }
    let hidden = Comparison::new(&[0.0, 0.0], &[0.0, f64::NAN]);
    assert!(hidden.check(f64::MAX).unwrap_err().is_failure());
    assert!(matches!(
        hidden.check(INF),
        Err(Error::InvalidParameter { .. })
    ));
}

#[test]
fn mixed_precisions_are_compared_in_f64() {
    for backend in Backend::available() {
        let same = |e: f64, a: f32| {
            let (expected, actual) = (among(1.0, e, (130, 70)), among(1.0, a, (130, 70)));
            [
                Comparison::new(&expected, &actual)
                    .backend(backend)
                    .is_same(),
                Comparison::new(&actual, &expected)
                    .backend(backend)
                    .is_same(),
            ]
        };
        assert_eq!(
            [same(0.0, -0.0), same(0.1, 0.1), same(1e300, f32::INFINITY)],
            [[true; 2], [false; 2], [false; 2]]
        );
    }
    assert_eq!(
        Comparison::new(&[0.1f32], &[0.1f64]).abs_diff(),
        Ok(f64::from(0.1f32) - 0.1)
    );
    assert_eq!(
        [tolerance::<f64>(1.0, 0.1), tolerance::<[f32; 2]>(1.0, 0.1)],
        [1.0, 0.1f32.into()]
    );
}

#[test]
fn extents_must_agree() {
    let values = [1u64, 2, 3, u64::MAX, 5];
    let matrix = View::new(&values[..4], &[2, 2]).unwrap();
    assert!(Comparison::new(&values, matrix).is_same());
    assert!(Comparison::new(matrix, &values).is_same());
    assert!(!Comparison::new(matrix, &[1, 2, 3, u64::MAX - 1]).is_same());
    assert!(!Comparison::new(matrix, &values[..3]).is_same());
    assert!(!Comparison::new(&values, &values[..4]).is_same());
    assert!(!Comparison::new(matrix, Array::matrix(&values[..4], 1, 4).unwrap()).is_same());
    assert!(matches!(
        Comparison::new(&[1.0f32], &[1.0f32; 2]).rel_diff(),
        Err(Error::LengthMismatch { .. })
    ));
    assert!(matches!(
        Array::strided(&[[0.0f32; 2]], &[1; 8], &[1; 8]),
        Err(Error::RankTooLarge { .. })
    ));
    assert!(matches!(
        Array::strided(&[[0.0f32; 2]; 2], &[2], &[2]),
        Err(Error::OutOfBounds { .. })
    ));
}

#[test]
fn subnormal_moduli_are_rounded_once() {
    for backend in Backend::available() {
        // √(m² + m) is just short of m + ½, to which 24 bits would round it.
        for root in [63, 99, 255] {
            let m = root * root;
            let z = [[m, root].map(f32::from_bits); 40];
            let comparison = Comparison::new(&z, &[[0.0f32; 2]; 40]).backend(backend);
            assert_eq!(comparison.abs_diff(), Ok(f32::from_bits(m).into()));
        }
    }
}

#[test]
fn a_modulus_overflows_from_half_a_step_beyond_the_largest_value() {
    for backend in Backend::available() {
        // That is where the smaller part is 2^-26.5, or 1.05e-8, of the larger.
        for (share, wanted) in [(1.0e-8, f64::MAX), (1.1e-8, f64::INFINITY)] {
            let z = [[share * f64::MAX, f64::MIN]; 40];
            let comparison = Comparison::new(&z, &[[0.0f64; 2]; 40]).backend(backend);
            assert_eq!(comparison.abs_diff(), Ok(wanted));
        }
    }
}

#[test]
fn a_native_report_gives_the_absolute_difference_of_integers() {
    fn abs_diff<T: Element>(a: &[T], b: &[T]) -> u64 {
        let report = report(a, b, Tolerance::EXACT).unwrap();
        report.max_ulps().map_or(0, |peak| peak.value())
    }
    assert_eq!(abs_diff(&[1, -5, 9], &[3, 2, 9]), 7);
    assert_eq!(abs_diff(&[3u8, 200], &[250, 199]), 247);
    assert_eq!(abs_diff(&[i64::MIN], &[i64::MAX - 1]), u64::MAX - 1);
    assert_eq!([abs_diff(&[4], &[4]), abs_diff::<i32>(&[], &[])], [0, 0]);
}
