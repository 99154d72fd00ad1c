//! Types as values, and layouts of bytes.

use crate::{assert_failed, assert_refused};
use ulpcmp::DType::{self, *};
use ulpcmp::{
    Accumulator, Comparison, Error, Gate, Layout, NormAccumulator, Operand, Tolerance, View,
    all_close, assert_close, bf16, check, f16, gate, norms, report,
};

fn scalar(dtype: DType, bytes: &[u8]) -> Operand<'_> {
    Operand::new(dtype, bytes, Layout::new(&[])).unwrap()
}

fn flat<T: ulpcmp::Element>(values: &[T]) -> Operand<'_> {
    View::new(values, &[values.len()]).unwrap().into()
}

fn steps(expected: Operand, actual: Operand) -> u64 {
    let report = report(&expected, &actual, Tolerance::EXACT).unwrap();
    report.max_ulps().unwrap().value()
}

#[test]
fn steps_are_those_of_the_actual_type() {
    let (half, brain) = ([f16::from_f32(1.0 + 1.0 / 512.0)], [bf16::ONE]);
    assert_eq!(steps(flat(&half), flat(&brain)), 0);
    assert_eq!(steps(flat(&brain), flat(&half)), 2);
    assert_eq!(steps(flat(&brain), flat(&[1.0 + 1.0f32 / 128.0])), 1 << 16);
    // 0.1f32 is 0x3fb99999a0000000 as an f64, and 0.1 is 0x3fb999999999999a.
    assert_eq!(steps(flat(&[0.1f32]), flat(&[0.1f64])), 0x0666_6666);
}

#[test]
fn integers_are_compared_by_value() {
    assert_eq!(steps(flat(&[-7i64]), flat(&[-7i32])), 0);
    assert_eq!(steps(flat(&[1i64 << 32]), flat(&[0i32])), 1 << 32);
    assert_eq!(steps(flat(&[-1i8]), flat(&[255u8])), 256);
    assert_eq!(steps(flat(&[i64::MAX]), flat(&[1u64 << 63])), 1);
    assert!(!all_close(
        &flat(&[-1i64]),
        &flat(&[u64::MAX]),
        Tolerance::ulps(u64::MAX)
    ));

    // An f64 cannot hold this reference.
    let (odd, even) = ([(1i64 << 53) + 1], [2f64.powi(53)]);
    assert!(all_close(&flat(&odd), &flat(&even), Tolerance::EXACT));
    assert!(!all_close(&flat(&odd), &flat(&even), Tolerance::abs(0.99)));
}

#[test]
fn a_bool_is_true_unless_its_byte_is_zero() {
    let mask = |bytes| Operand::new(Bool, bytes, Layout::new(&[3])).unwrap();
    for rule in [Tolerance::EXACT, Tolerance::BITWISE] {
        assert_eq!(check(&mask(&[0, 1, 1]), &mask(&[0, 0xff, 2]), rule), Ok(()));
        assert_failed(
            check(&mask(&[0, 1, 0]), &mask(&[0, 1, 0x80]), rule),
            "mismatch at [2]: expected 0 (0x00), actual 1 (0x01), off by 1.00e0",
        );
    }
}

#[test]
fn bool_against_a_number_is_refused() {
    for (e, a) in [(Bool, U8), (F8E4M3, Bool)] {
        let message = format!("bool is compared only with bool, and the types are {e} and {a}");
        let (expected, actual) = (scalar(e, &[0]), scalar(a, &[0]));
        let comparison = Comparison::new(&expected, &actual);
        assert!(!comparison.all_close() && !all_close(&expected, &actual, Tolerance::EXACT));
        assert_refused(check(&expected, &actual, Tolerance::EXACT), &message);
        assert_refused(comparison.report(), &message);
        assert_refused(comparison.histogram(), &message);
        assert_refused(comparison.failure_mask(&mut [0]), &message);
        assert_refused(norms(&expected, &actual), &message);
        assert_refused(gate(&expected, &actual, Gate::MaxNmse(1.0)), &message);
        assert_refused(
            Accumulator::of_types(e, a, Tolerance::EXACT).check(),
            &message,
        );
        assert_refused(NormAccumulator::of_types(e, a).norms(), &message);
    }
}

#[test]
fn bitwise_needs_one_type_and_shapes_must_agree() {
    let (signed, unsigned) = (scalar(I8, &[1]), scalar(U8, &[1]));
    assert!(!all_close(&signed, &unsigned, Tolerance::BITWISE));
    assert_refused(
        check(&signed, &unsigned, Tolerance::BITWISE),
        "invalid tolerance: bitwise needs one type, not i8 and u8",
    );
    assert_refused(
        check(&signed, &flat(&[1i8]), Tolerance::EXACT),
        "ranks differ: expected has 0 axes, actual has 1",
    );
}

#[test]
fn a_narrower_reference_brings_its_own_default_if_that_is_looser() {
    let (of_f32, of_f16, of_bf16) = (
        Tolerance::abs_rel(1e-5, 1.3e-6),
        Tolerance::abs_rel(1e-5, 1e-3),
        Tolerance::abs_rel(1e-5, 1.6e-2),
    );
    let defaults = [
        (F64, F32, of_f32),
        (F32, F64, of_f32),
        (F16, F32, of_f16),
        (Bf16, F32, of_bf16),
        (Bf16, F16, of_bf16),
        (F16, Bf16, of_bf16),
        (F8E4M3, F32, of_f32),
        (I8, F16, of_f16),
        (F32, F8E4M3, Tolerance::EXACT),
        (F32, I32, Tolerance::EXACT),
        (F32, I64, of_f32),
        (I32, I64, Tolerance::EXACT),
        (Bool, Bool, Tolerance::EXACT),
    ];
    for (e, a, wanted) in defaults {
        assert_eq!(Tolerance::default_between(e, a), wanted, "{e} and {a}");
        let [expected, actual] =
            [e, a].map(|dtype| scalar(dtype, &[0; 8][..dtype.bits() as usize / 8]));
        let report = Comparison::new(&expected, &actual).report().unwrap();
        assert_eq!(
            (
                report.tolerance(),
                report.expected_type(),
                report.actual_type(),
                report.shape()
            ),
            (wanted, e, a, Some(&[][..]))
        );
    }
    assert_close!(flat(&[bf16::from_f32(0.1)]), flat(&[0.1f32]));
}

#[test]
fn a_stream_refuses_other_types_for_good() {
    let message = "the type of each side must be the same for the whole stream, and set before its first pair";
    let (signed, unsigned) = (scalar(I8, &[1]), scalar(U8, &[1]));
    let reports = |a| Accumulator::of_types(I8, a, Tolerance::EXACT);
    let norms = |a| NormAccumulator::of_types(I8, a);

    let mut stream = reports(U8);
    assert_eq!(stream.update(&signed, &unsigned), Ok(()));
    assert_refused(stream.update(&unsigned, &signed), message);
    assert_refused(stream.check(), message);
    assert_refused(norms(U8).update(&signed, &signed), message);
    assert_refused(reports(U8).merge(&reports(I8)), message);
    assert_refused(norms(U8).merge(&norms(I8)), message);
}

#[track_caller]
fn assert_holds(dtype: DType, bytes: &[u8], layout: Layout, values: &[f64]) {
    let actual = Operand::new(dtype, bytes, layout).unwrap();
    assert_eq!(
        (actual.dtype(), actual.shape()),
        (dtype, &[values.len()][..])
    );
    assert_eq!(check(&flat(values), &actual, Tolerance::abs(0.0)), Ok(()));
}

#[test]
fn layouts_of_bytes() {
    let two = Layout::new(&[2]);
    assert_holds(U16, &[1, 2, 3, 4], two, &[513.0, 1027.0]);
    assert_holds(U16, &[1, 2, 3, 4], two.big_endian(), &[258.0, 772.0]);
    assert_holds(
        Bf16,
        &[0x3f, 0x80, 0xc0, 0x40],
        two.big_endian().unpacked(),
        &[1.0, -3.0],
    );
    assert_holds(I4, &[0xf1], two.big_endian(), &[1.0, -1.0]);
    assert_holds(I4, &[0xf1, 0x0f], two.unpacked(), &[1.0, -1.0]);
    assert_holds(U4, &[0x21, 0x43], two.offset(1), &[2.0, 3.0]);
    assert_holds(U4, &[0x21, 0x43], two.offset(3).strides(&[-2]), &[4.0, 2.0]);
    assert_holds(U16, &[1, 0, 2, 0, 3, 0, 4, 0], two.offset(1), &[2.0, 3.0]);
    assert_holds(U8, &[], Layout::new(&[0]).offset(9), &[]);
}

#[test]
fn layouts_that_do_not_fit() {
    let two = Layout::new(&[2]);
    let refusals = [
        (U16, two, "4 bytes for this shape are required, not 6"),
        (
            U4,
            two.unpacked(),
            "2 bytes for this shape are required, not 6",
        ),
        (
            U16,
            two.offset(2),
            "the view spans 4 elements, but its buffer holds 3",
        ),
        (
            U4,
            two.offset(11),
            "the view spans 13 elements, but its buffer holds 12",
        ),
        (
            U8,
            two.strides(&[-3]).offset(2),
            "the view reaches 3 elements back from its offset, which is only 2",
        ),
    ];
    for (dtype, layout, message) in refusals {
        assert_refused(Operand::new(dtype, &[0; 6], layout), message);
    }
    for layout in [two, two.strides(&[1]), two.strides(&[-1])] {
        let beyond = Operand::new(U8, &[0; 6], layout.offset(usize::MAX));
        assert!(
            matches!(beyond, Err(Error::OutOfBounds { .. })),
            "{beyond:?}"
        );
    }
}
