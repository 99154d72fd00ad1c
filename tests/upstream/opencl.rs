use crate::vectors::{Hex, Line, among, failure, identical, is_true, replay};
use ulpcmp::compat::opencl::{Delta, Operation, ulp_error, ulp_error_half};
use ulpcmp::{Backend, Error, Tolerance, check, f16};

fn are_equal<E: Hex, A: Hex, D: Hex>(line: &Line, backend: Backend) {
    let [_, _, _, e, a, delta, use_ulp, ulp, verdict, ..] = line.columns else {
        panic!("{}", line.place)
    };
    let (e, a, delta) = (E::hex(e), A::hex(a), D::hex(delta));
    let operation = Operation::default().backend(backend).ulp(f32::hex(ulp));
    let operation = if is_true(use_ulp) {
        operation
    } else {
        operation.without_ulp()
    };
    assert_eq!(
        operation.are_equal(e, a, delta),
        is_true(verdict),
        "{}",
        line.place
    );
    for at in line.placements() {
        let (expected, actual) = (among(1.0.into(), e, at), among(1.0.into(), a, at));
        let check = |delta| failure(operation.floats(&expected, &actual, delta).check());
        let (deltas, recorded) = (
            among(0.0.into(), delta, at),
            (!is_true(verdict)).then_some(at.1),
        );
        assert_eq!(check(Delta::each(&deltas)), recorded, "{}", line.place);
        if size_of::<D>() == 8 && delta.into() == 0.001 * e.into() {
            assert_eq!(check(Delta::default()), recorded, "{}", line.place);
        }
    }
}

#[test]
fn are_equal_vectors() {
    replay("opencl_are_equal", |line, backend| {
        let check = match line.columns[..3] {
            ["f32", "f32", "f32"] => are_equal::<f32, f32, f32>,
            ["f32", "f32", "f64"] => are_equal::<f32, f32, f64>,
            ["f32", "f64", "f32"] => are_equal::<f32, f64, f32>,
            ["f32", "f64", "f64"] => are_equal::<f32, f64, f64>,
            ["f64", "f32", "f32"] => are_equal::<f64, f32, f32>,
            ["f64", "f32", "f64"] => are_equal::<f64, f32, f64>,
            ["f64", "f64", "f32"] => are_equal::<f64, f64, f32>,
            ["f64", "f64", "f64"] => are_equal::<f64, f64, f64>,
            _ => panic!("{}", line.place),
        };
        check(line, backend);
    });
}

#[test]
fn ulp_error_vectors() {
    replay("opencl_ulp_error", |line, _| {
        let ours = match *line.columns {
            ["f32", a, e, ..] => ulp_error(f64::hex(e), f32::hex(a)),
            ["f16", a, e, ..] => ulp_error_half(
                f64::hex(e),
                f16::from_bits(u16::from_str_radix(a, 16).unwrap()),
            ),
            _ => panic!("{}", line.place),
        };
        assert!(
            identical(f32::hex(line.columns[3]).into(), ours.into()),
            "{}: {ours}",
            line.place
        );
    });
}

#[test]
fn only_boolean_vectors_may_differ_in_their_true_values() {
    for backend in Backend::available() {
        let exact = Operation::default().backend(backend);
        let check = |operation: Operation, e: i64, a: i64| {
            failure(
                operation
                    .integers(&among(0, e, (200, 77)), &among(0, a, (200, 77)))
                    .check(),
            )
        };
        let boolean = exact.boolean_output().vector_size(4);
        assert_eq!(check(exact, i64::MAX, i64::MAX), None);
        assert_eq!(
            check(exact.vector_size(4), i64::MAX, i64::MAX - 1),
            Some(77)
        );
        assert_eq!(check(exact.boolean_output(), 1, -1), Some(77));
        assert_eq!(
            [
                check(boolean, 1, -1),
                check(boolean, 1, 0),
                check(boolean, 0, -1)
            ],
            [None, Some(77), Some(77)]
        );
    }
}

#[test]
fn the_message_names_the_whole_vector() {
    let results = Operation::default()
        .vector_size(2)
        .integers(&[0, 0, i64::MIN, 4], &[0, 0, i64::MIN, 5]);
    let first = results.check().unwrap_err().mismatch().unwrap();
    assert_eq!(
        results.message(&first, "abs", "long2(long2)").to_string(),
        "ERROR: test_abs long2(long2) failed. Error at 1: \
         Expected: {-9223372036854775808, 4}, got: {-9223372036854775808, 5}"
    );
}

/// Short slices have a way of their own.
#[test]
fn a_short_array_fails_in_any_lane() {
    let operation = Operation::default().without_ulp();
    for len in 1..=18 {
        for lane in 0..len {
            let (expected, actual) = (vec![1.0f64; len], among(1.0f32, 1.5, (len, lane)));
            let check = |delta| failure(operation.floats(&expected, &actual, delta).check());
            let [loose_there, loose_elsewhere] =
                [(0.0f32, 1.0), (1.0, 0.0)].map(|(rest, own)| among(rest, own, (len, lane)));
            assert_eq!(check(Delta::default()), Some(lane));
            assert_eq!(check(Delta::each(&loose_elsewhere)), Some(lane));
            assert_eq!(check(Delta::each(&loose_there)), None);
        }
    }
    let absent = match cfg!(target_arch = "aarch64") {
        true => Backend::Avx2,
        false => Backend::Neon,
    };
    assert!(
        operation
            .backend(absent)
            .floats(&[1.0f32], &[1.0f32], Delta::default())
            .check()
            .is_err()
    );
}

#[test]
fn bad_lengths_are_refused() {
    let (operation, ones) = (Operation::default(), [1.0f32; 3]);
    let check = |operation: Operation, actual: &[f32], delta| {
        operation.floats(&ones, actual, delta).check()
    };
    assert!(matches!(
        check(operation, &ones[1..], Delta::default()),
        Err(Error::LengthMismatch { .. })
    ));
    assert!(matches!(
        check(operation, &ones, Delta::each(&[0.0f32])),
        Err(Error::WrongLength { .. })
    ));
    for size in [0, 2] {
        assert!(matches!(
            check(operation.vector_size(size), &ones, Delta::default()),
            Err(Error::Unsupported { .. })
        ));
    }
}

#[test]
fn a_ulp_bound_of_nan_leaves_the_delta_to_decide() {
    let (expected, actual) = (
        among(1.0f32, 1.0, (200, 77)),
        among(1.0f32, 1000.0, (200, 77)),
    );
    for backend in Backend::available() {
        let first_failure = |ulp, factor| {
            let operation = Operation::default().backend(backend).ulp(ulp);
            failure(
                operation
                    .floats(&expected, &actual, Delta::factor(factor))
                    .check(),
            )
        };
        assert_eq!(first_failure(4.0, 1e6), Some(77));
        assert_eq!(first_failure(f32::NAN, 1e6), None);
        assert_eq!(first_failure(f32::NAN, 0.001), Some(77));
    }
    assert!(check(&expected, &expected, Tolerance::ulp_error(f64::NAN)).is_err());
}
