//! Complex values, on paper.

use ulpcmp::{
    Comparison, Complex, DType, Layout, Operand, Tolerance, View, all_close, check, norms, report,
};

fn passes(e: [f64; 2], a: [f64; 2], tolerance: Tolerance) -> bool {
    let alone = all_close(Complex::slice(&[e]), Complex::slice(&[a]), tolerance);
    assert_eq!(
        all_close(
            Complex::slice(&[e; 200]),
            Complex::slice(&[a; 200]),
            tolerance
        ),
        alone
    );
    alone
}

#[test]
fn bounds_are_on_moduli() {
    assert!(passes([100.0, 0.0], [100.0, 0.01], Tolerance::rel(0.01)));
    assert!(!passes([0.0, 0.0], [0.8, 0.8], Tolerance::abs(1.0)));
    assert!(passes([3.0, 4.0], [0.0, 0.0], Tolerance::abs(5.0)));
    assert!(!passes(
        [3.0, 4.0],
        [0.0, 0.0],
        Tolerance::abs(5f64.next_down())
    ));
}

#[test]
fn moduli_neither_overflow_nor_vanish() {
    let (huge, tiny) = (f64::MAX, f64::from_bits(1));
    assert!(passes([huge, huge], [huge, 0.0], Tolerance::rel(0.71)));
    assert!(!passes([huge, huge], [-huge, -huge], Tolerance::rel(1.99)));
    assert!(!passes([1.0, 0.0], [1.0, tiny], Tolerance::abs(0.0)));

    let norms = norms(
        Complex::slice(&[[huge, huge]]),
        Complex::slice(&[[huge, 0.0]]),
    )
    .unwrap();
    assert_eq!(norms.expected().linf(), f64::INFINITY);
    assert!((norms.rel_linf() - 0.5f64.sqrt()).abs() < 1e-15);
}

#[test]
fn a_nan_in_either_part_is_a_nan_and_infinities_must_be_equal() {
    let (loose, nan, infinity) = (Tolerance::rel(9.0).nan_equal(), f64::NAN, f64::INFINITY);
    assert!(
        passes([nan, 1.0], [infinity, nan], loose)
            && !passes([nan, 1.0], [nan, 1.0], Tolerance::rel(9.0))
    );
    assert!(
        passes([infinity, 0.0], [infinity, -0.0], loose)
            && !passes([infinity, 1.0], [infinity, 1.5], loose)
    );
}

#[test]
fn steps_must_hold_for_both_parts() {
    let up = 1f64.next_up();
    assert!(passes([1.0, 1.0], [up, up], Tolerance::ulps(1)));
    assert!(!passes([1.0, 1.0], [1.0, up.next_up()], Tolerance::ulps(1)));
}

#[test]
fn a_report_counts_and_shows_complex_values() {
    let expected = View::new(
        Complex::slice(&[[1.0f32, 0.0], [3.0, -4.0], [0.0, 0.0], [0.0, 2.0]]),
        &[2, 2],
    )
    .unwrap();
    let actual = Complex::slice(&[[1.0f32, 0.0], [3.0, 4.0], [0.0, 0.0], [0.0, 2.0]]);
    let report = Comparison::new(&expected, actual).report().unwrap();
    assert_eq!(
        report.to_string(),
        "FAILED  1 of 4 c64 values (25.00%) exceed abs_rel=1e-5:1.3e-6, all within [0, 1]
  first  [0, 1]   expected 3.0-4.0i   actual 3.0+4.0i   off by 8.00e0, rel 1.60e0
  max    abs 8.000e0 at [0, 1], rel 1.600e0 at [0, 1] (passing pairs included)
  counts 1 zero in actual"
    );
    let failure = report.first_failure().unwrap();
    assert_eq!(
        (
            failure.expected(),
            failure.expected_imaginary(),
            failure.abs_error()
        ),
        (3.0, Some(-4.0), 8.0)
    );
}

#[test]
fn norms_are_of_moduli() {
    let norms = norms(
        Complex::slice(&[[3.0, 4.0], [0.0, 12.0]]),
        Complex::slice(&[[-4.0f32, 3.0], [-12.0, 0.0]]),
    )
    .unwrap();
    let expected = norms.expected();
    assert_eq!(
        (expected.l1(), expected.l2(), expected.linf()),
        (17.0, 13.0, 12.0)
    );
    assert_eq!(
        (norms.cosine(), norms.bias(), norms.finite_pairs()),
        (0.0, -9.5, 2),
        "a quarter turn"
    );
}

#[test]
fn bytes_are_swapped_part_by_part() {
    let bytes = [1f32.to_be_bytes(), 2f32.to_be_bytes()].concat();
    let view = View::<Complex<f32>>::from_bytes(&bytes, Layout::new(&[1]).big_endian()).unwrap();
    assert!(all_close(
        &[Complex { re: 1.0, im: 2.0 }],
        &view,
        Tolerance::EXACT
    ));
}

#[test]
fn real_arrays_and_other_modifiers_are_refused() {
    let [real, complex] = [DType::F64, DType::C64]
        .map(|dtype| Operand::new(dtype, &[0; 8], Layout::new(&[1])).unwrap());
    assert_eq!(
        check(&real, &complex, Tolerance::EXACT)
            .unwrap_err()
            .to_string(),
        "complex values are compared only with complex ones, and the types are f64 and c64"
    );
    assert_eq!(
        report(&complex, &real, Tolerance::EXACT)
            .unwrap_err()
            .kind(),
        "incomparable_types"
    );
    for text in [
        "bitwise",
        "ulps=0,signed_zeros",
        "ulps=0,flush_subnormals",
        "ulps=0,saturating",
        "ulps=0,overflow_to_nan",
    ] {
        let (tolerance, name) = (text.parse().unwrap(), text.trim_start_matches("ulps=0,"));
        assert_eq!(
            check(&complex, &complex, tolerance)
                .unwrap_err()
                .to_string(),
            format!("invalid tolerance: {name} does not apply to complex values")
        );
        assert!(!all_close(&complex, &complex, tolerance));
    }
}

#[cfg(feature = "num-complex")]
#[test]
fn num_complex_values_serve_as_they_are() {
    use num_complex::{Complex32, Complex64};
    let actual = vec![Complex32::new(100.0, 0.01)];
    assert!(all_close(
        &[Complex64::new(100.0, 0.0)],
        &actual,
        Tolerance::rel(0.01)
    ));
    assert!(!all_close(
        Complex::slice(&[[0.01f32, 100.0]]),
        &actual,
        Tolerance::rel(0.01)
    ));
}
