//! Bad requests are refused with a message that names the cause.

use crate::assert_refused;
use ulpcmp::{
    Backend, Budget, Comparison, Error, Gate, Tolerance, U4, View, all_close, check, gate, norms,
    report,
};

const ONES: [f32; 6] = [1.0; 6];

/// Asserts that every final call refuses, and leaves nothing in its output that reads as a pass.
#[track_caller]
fn assert_all_refuse(comparison: Comparison<f32, f32>, message: &str) {
    assert!(!comparison.all_close());
    assert_refused(comparison.check(), message);
    assert_refused(comparison.report(), message);
    assert_refused(comparison.norms(), message);
    assert_refused(comparison.gate(Gate::MaxNmse(1.0)), message);
    assert_refused(comparison.histogram(), message);
    assert_refused(comparison.mismatches().map(Iterator::count), message);
    let (mut bits, mut steps) = ([0], [0; 6]);
    assert_refused(comparison.failure_mask(&mut bits), message);
    assert_refused(comparison.step_distances(&mut steps), message);
    assert_eq!((bits, steps), ([u8::MAX], [u64::MAX; 6]));
}

fn ones() -> Comparison<'static, f32, f32> {
    Comparison::new(&ONES, &ONES)
}

#[test]
fn different_lengths() {
    let (short, message) = (
        &ONES[..5],
        "lengths differ: expected has 6 elements, actual has 5",
    );
    assert_all_refuse(Comparison::new(&ONES, short), message);
    assert!(
        !all_close(&ONES, short, Tolerance::EXACT)
            && !all_close(&ONES[..0], short, Tolerance::EXACT)
    );
    assert_refused(check(&ONES, short, Tolerance::EXACT), message);
    assert_refused(report(&ONES, short, Tolerance::EXACT), message);
    assert_refused(norms(&ONES, short), message);
    assert_refused(gate(&ONES, short, Gate::MaxNmse(1.0)), message);
}

#[test]
fn different_shapes() {
    let [wide, tall, flat] =
        [&[2, 3][..], &[3, 2], &[6]].map(|shape| View::new(&ONES, shape).unwrap());
    let message = "shapes differ on axis 0: expected has 2, actual has 3";
    assert_all_refuse(Comparison::new(&wide, &tall), message);
    let bounded = |bounds| Comparison::new(&wide, &ONES).bounds(bounds);
    assert_all_refuse(bounded(&tall), "2 bounds along an axis are required, not 3");
    assert_all_refuse(bounded(&flat), "2 axes of bounds are required, not 1");
    assert!(!all_close(&wide, &tall, Tolerance::EXACT));
    assert_all_refuse(
        Comparison::new(&wide, &flat),
        "ranks differ: expected has 2 axes, actual has 1",
    );
}

#[test]
fn bad_views() {
    assert_refused(
        View::new(&ONES, &[1; 9]),
        "the shape has 9 axes, and the limit is 8",
    );
    assert_refused(
        View::repeat(&1u8, &[1; 9]),
        "the shape has 9 axes, and the limit is 8",
    );
    assert_refused(
        View::new(&ONES, &[7]),
        "the view spans 7 elements, but its buffer holds 6",
    );
    assert_refused(
        View::strided(&ONES, &[2, 3], &[-4, 1]),
        "the view spans 7 elements, but its buffer holds 6",
    );
    assert_refused(
        View::strided(&ONES, &[2, 3], &[1]),
        "2 strides are required, not 1",
    );
    assert_refused(
        View::repeat(&1u8, &[2, usize::MAX / 2]),
        "the view's size overflows isize at axis 1",
    );
    assert_refused(
        View::strided(&ONES, &[2, 3], &[isize::MIN, 1]),
        "the view's size overflows isize at axis 0",
    );
    let lengths = |error| match error {
        Error::WrongLength {
            required, found, ..
        } => (required, found),
        other => panic!("{other}"),
    };
    assert_eq!(lengths(View::new(&ONES, &[5]).unwrap_err()), (5, 6));
    assert_eq!(
        lengths(View::<u16>::from_le_bytes(&[0; 5], &[2]).unwrap_err()),
        (4, 5)
    );
    assert_eq!(
        lengths(View::<U4>::from_le_bytes(&[0; 3], &[3]).unwrap_err()),
        (2, 3)
    );
}

#[test]
fn masks_bounds_and_outputs_of_the_wrong_length() {
    assert_all_refuse(
        ones().mask(&[true; 7]),
        "6 mask entries are required, not 7",
    );
    assert_all_refuse(
        ones().mask_bits(&[0xff; 2]),
        "1 mask bytes are required, not 2",
    );
    assert_all_refuse(ones().bounds(&[0.0; 5]), "6 bounds are required, not 5");
    assert_refused(
        ones().failure_mask(&mut []),
        "1 output bytes are required, not 0",
    );
    assert_refused(
        ones().step_distances(&mut [0; 7]),
        "6 output entries are required, not 7",
    );
}

#[test]
fn bad_parameters() {
    type Constructor = fn(f64) -> Tolerance;
    let constructors: [(&str, Constructor); 6] = [
        ("abs", Tolerance::abs),
        ("rel", Tolerance::rel),
        ("abs_rel", |value| Tolerance::abs_rel(value, 1.0)),
        ("abs_rel", |value| Tolerance::abs_rel(1.0, value)),
        ("ulp_error", Tolerance::ulp_error),
        ("both_below", |value| Tolerance::EXACT.or_both_below(value)),
    ];
    let faults = [
        (-5e-324, "not be negative"),
        (f64::NAN, "be finite"),
        (f64::INFINITY, "be finite"),
    ];
    for (name, constructor) in constructors {
        assert!(all_close(&ONES, &ONES, constructor(-0.0)));
        for (value, fault) in faults {
            let message = format!("invalid tolerance: {name} is {value:?}, but must {fault}");
            // Nothing that is added later mends it.
            let tolerance = constructor(value)
                .or_abs(1.0)
                .or_rel(1.0)
                .or_ulp_error(1.0)
                .or_both_below(1.0);
            assert_all_refuse(ones().tolerance(tolerance), &message);
            assert_all_refuse(ones().budget(Budget::count(0, tolerance)), &message);
            assert!(
                !all_close(&ONES, &ONES, tolerance)
                    && !all_close(&ONES[..0], &ONES[..0], tolerance)
            );
        }
    }
}

#[test]
fn bitwise_stands_alone() {
    let message = |text| format!("invalid tolerance ({text}): bitwise takes no bound or modifier");
    assert_all_refuse(
        ones().tolerance(Tolerance::BITWISE.or_ulps(0)),
        &message("bitwise,ulps=0"),
    );
    assert_all_refuse(
        ones().tolerance(Tolerance::BITWISE.nan_equal()),
        &message("bitwise,nan_equal"),
    );
    assert_all_refuse(
        ones().tolerance(Tolerance::BITWISE).bounds(&ONES),
        &message("bitwise"),
    );
    let across = check(&[0.0f32], &[0u32], Tolerance::BITWISE);
    assert_refused(
        across,
        "invalid tolerance: bitwise needs one type, not f32 and u32",
    );
}

#[test]
fn a_bad_bound_is_refused_even_behind_a_failure() {
    let (expected, mut bounds) = (vec![1.0f32; 3000], vec![0.0f64; 3000]);
    let (actual, mut selected) = (vec![2.0f32; 3000], vec![true; 3000]);
    for bad in [-5e-324, f64::NAN, f64::NEG_INFINITY] {
        bounds[2999] = bad;
        let message =
            format!("the bound of element 2999 is {bad:?}, but must not be negative or NaN");
        assert_refused(
            Comparison::new(&expected, &actual).bounds(&bounds).check(),
            &message,
        );
    }
    selected[2999] = false;
    assert!(
        Comparison::new(&expected, &expected)
            .bounds(&bounds)
            .mask(&selected)
            .all_close()
    );
}

#[test]
fn bad_fractions_and_gates() {
    for bad in [-0.1, 1f64.next_up(), f64::NAN] {
        let message = |name| format!("{name} is {bad:?}, but must be from 0 to 1");
        assert_all_refuse(
            ones().budget(Budget::fraction(bad, Tolerance::EXACT)),
            &message("the budget's fraction"),
        );
        assert_all_refuse(ones().max_zero_fraction(bad), &message("max_zero_fraction"));
    }
    let gates = [
        (
            Gate::MaxRelL2(-1.0),
            "max_rel_l2 is -1.0, but must not be negative",
        ),
        (
            Gate::MaxNmse(f64::INFINITY),
            "max_nmse is inf, but must be finite",
        ),
        (
            Gate::MinSnrDb(f64::NAN),
            "min_snr_db is NaN, but must be finite",
        ),
    ];
    for (bad, fault) in gates {
        let message = format!("invalid gate: {fault}");
        assert_refused(gate(&ONES, &ONES, bad), &message);
        assert_refused(ones().norms().unwrap().gate(bad), &message);
    }
}

#[test]
fn a_back_end_that_cannot_run() {
    let is_missing =
        |backend: &Backend| Backend::available().all(|available| available != *backend);
    let missing: Vec<_> = [Backend::Avx2, Backend::Avx512, Backend::Neon]
        .into_iter()
        .filter(is_missing)
        .collect();
    assert!(!missing.is_empty());
    for backend in missing {
        let message = format!("the {backend} back end cannot run here");
        assert_all_refuse(ones().backend(backend), &message);
        assert_refused(
            ulpcmp::Accumulator::<f32, f32>::new(Tolerance::EXACT)
                .backend(backend)
                .report(),
            &message,
        );
        assert_refused(
            ulpcmp::NormAccumulator::<f32, f32>::new()
                .backend(backend)
                .norms(),
            &message,
        );
    }
    assert_eq!(Backend::available().last(), Some(Backend::detect()));
}

#[test]
fn errors_are_equal_only_if_their_fields_are() {
    let errors = [
        check(&ONES, &ONES[..1], Tolerance::EXACT),
        check(&ONES, &ONES[..2], Tolerance::EXACT),
        View::new(&ONES[..1], &[6]).map(drop),
        check(&ONES, &ONES, Tolerance::abs(f64::NAN)),
        check(&ONES, &ONES, Tolerance::rel(f64::NAN)),
        check(&ONES, &[2.0f32; 6], Tolerance::EXACT),
        check(&ONES, &[3.0f32; 6], Tolerance::EXACT),
        gate(&ONES, &[2.0f32; 6], Gate::MaxNmse(0.0)),
        gate(&ONES, &[3.0f32; 6], Gate::MaxNmse(0.0)),
    ];
    for (row, left) in errors.iter().enumerate() {
        for (column, right) in errors.iter().enumerate() {
            assert_eq!(left == right, row == column, "{left:?} and {right:?}");
        }
    }
}

#[test]
fn an_error_has_a_stable_kind() {
    let twos = Comparison::new(&ONES, &[2.0f32; 6]);
    let under = |limit| twos.budget(Budget::count(5, Tolerance::abs(limit))).check();
    let [wide, tall] = [[2, 3], [3, 2]].map(|shape| View::new(&ONES, &shape).unwrap());
    let kinds = [
        (twos.check(), "mismatch"),
        (under(1.0), "over_budget"),
        (under(0.5), "beyond_limit"),
        (twos.gate(Gate::MaxNmse(0.5)), "gate_failed"),
        (ones().min_compared(7).check(), "too_few_compared"),
        (
            Comparison::new(&[0], &[0]).max_zero_fraction(0.5).check(),
            "too_many_zeros",
        ),
        (
            check(&ONES, &ONES[1..], Tolerance::EXACT),
            "length_mismatch",
        ),
        (check(&wide, &tall, Tolerance::EXACT), "shape_mismatch"),
        (
            check(&ONES, &ONES, Tolerance::abs(-1.0)),
            "invalid_parameter",
        ),
    ];
    for (result, kind) in kinds {
        assert_eq!(result.unwrap_err().kind(), kind);
    }
}
