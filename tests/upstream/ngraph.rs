use crate::vectors::{Hex, among, failure, is_true, replay};
use ulpcmp::compat::ngraph::{Closeness, matching_mantissa_bits};
use ulpcmp::{Error, View};

#[test]
fn vectors() {
    replay("ngraph", |line, backend| {
        let [e, a, mantissa, tolerance, verdict, ..] = line.columns else {
            panic!("{}", line.place)
        };
        let closeness =
            Closeness::new(mantissa.parse().unwrap(), tolerance.parse().unwrap()).backend(backend);
        let (e, a) = (f32::hex(e), f32::hex(a));
        assert_eq!(
            closeness.close_f(e, a).is_ok(),
            is_true(verdict),
            "{}",
            line.place
        );
        for at in line.placements() {
            let found = failure(closeness.all_close_f(&among(1.0, e, at), &among(1.0, a, at)));
            assert_eq!(found, (!is_true(verdict)).then_some(at.1), "{}", line.place);
        }
    });
}

#[test]
fn refuses_where_upstream_throws_or_is_undefined() {
    for (mantissa, tolerance) in [(25, 0), (8, 16), (i32::MIN, i32::MAX)] {
        let verdict = Closeness::new(mantissa, tolerance).close_f(1.0, 1.0);
        assert!(matches!(verdict, Err(Error::Unsupported { .. })));
    }
    let (close, ones) = (Closeness::default(), [1.0; 6]);
    assert!(matches!(
        close.all_close_f(&ones, &ones[1..]),
        Err(Error::LengthMismatch { .. })
    ));
    let by_rows = View::new(&ones, &[2, 3]).unwrap();
    let strided = |strides| View::strided(&ones, &[2, 3], strides).unwrap();
    assert_eq!(close.all_close_f(&by_rows, &strided(&[3, 1])), Ok(()));
    assert!(matches!(
        close.all_close_f(&by_rows, &strided(&[1, 2])),
        Err(Error::Unsupported { .. })
    ));
    let other_shape = View::new(&ones, &[3, 2]).unwrap();
    assert!(matches!(
        close.all_close_f(&by_rows, &other_shape),
        Err(Error::ShapeMismatch { .. })
    ));
}

#[test]
fn lists_are_compared_pairwise() {
    let close = Closeness::default();
    assert_eq!(close.all_close_f_lists(&[[0.0; 0]], &[[0.0; 0]]), Ok(()));
    assert_eq!(
        failure(close.all_close_f_lists(&[[1.0, 1.0], [2.0, 2.0]], &[[1.0, 1.0], [2.0, 3.0]])),
        Some(1)
    );
    assert!(matches!(
        close.all_close_f_lists(&[[1.0], [1.0]], &[[1.0]]),
        Err(Error::WrongLength { .. })
    ));
}

#[test]
fn counts_matching_bits() {
    let distances = [0, 1, 2, 3, 4, 5, 1 << 23, (1 << 23) + 1, u64::MAX];
    assert_eq!(
        distances.map(matching_mantissa_bits::<f32>),
        [24, 24, 23, 22, 22, 21, 1, 0, 0]
    );
    assert_eq!(
        distances.map(matching_mantissa_bits::<f64>),
        [53, 53, 52, 51, 51, 50, 30, 29, 0]
    );
}
