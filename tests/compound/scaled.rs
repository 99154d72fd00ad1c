//! Scaled values, on paper.

use ulpcmp::{
    Accumulator, Backend, Codes, Comparison, DType, Error, F4E2M1, F8E4M3, F8E5M2, F8E8M0, Gate,
    I4, Layout, NormAccumulator, Operand, Scaled, Tolerance, View, all_close, check, f16, gate,
    norms, report, round_to,
};

const EQUAL: Tolerance = Tolerance::abs(0.0);

fn message<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    let error = result.unwrap_err();
    assert!(!error.is_failure());
    error.to_string()
}

#[test]
fn a_quantiser_is_held_to_its_steps() {
    let actual = Scaled::per_tensor(&[118u8, 128, 133, 255], 0.1)
        .unwrap()
        .zero_point(128)
        .unwrap();
    let expected = [-1.0f32, 0.0, 0.52, 20.0];
    assert!(all_close(
        &expected,
        &actual,
        Tolerance::ulps(1).saturating()
    ));
    assert!(all_close(
        &expected,
        &actual,
        Tolerance::ulp_error(0.501).saturating()
    ));

    let report = report(&expected, &actual, Tolerance::ulps(1)).unwrap();
    let failure = report.first_failure().unwrap();
    assert_eq!((failure.index(), failure.actual_bits()), (3, 255));
    assert_eq!(
        (failure.expected_scale(), failure.actual_scale()),
        (None, Some((0.1f32.into(), 128)))
    );
    assert_eq!(failure.actual(), 127.0 * f64::from(0.1f32));
    assert_eq!(
        report.to_string(),
        "FAILED  1 of 4 scaled u8 values (25.00%) exceed ulps=1
  first  [3]   expected 20.0 (0x41a00000)   actual 12.7 (code 255, zero point 128, scale 0.1)   off by 7.30e0, ulps 73
  max    abs 7.300e0 at [3], ulps 73 at [3] (passing pairs included)
  counts 1 zero in actual
  hint   these failures are out of range, and clamped to it; if the device saturates, saturating() accepts that"
    );
}

#[test]
fn values_that_round_to_one_f32_do_not_print_alike() {
    let actual = Scaled::per_tensor(&[3i8], 0.1).unwrap();
    assert_eq!(
        check(&[0.3f32], &actual, EQUAL).unwrap_err().to_string(),
        "mismatch at [0]: expected 0.30000001192092896 (0x3e99999a), actual 0.30000000447034836 (code 3, scale 0.1), off by 7.45e-9"
    );
}

#[test]
fn each_common_format_is_one_call() {
    assert!(all_close(
        &[-1.0f32, 0.5],
        &Scaled::fixed_point(&[i16::MIN, 16384], 15).unwrap(),
        EQUAL
    ));
    assert!(all_close(
        &[2f64.powi(-31)],
        &Scaled::fixed_point(&[1i32], 31).unwrap(),
        EQUAL
    ));

    let codes = View::new(&[1i8, 2, 3, 4, 5, 6], &[2, 3]).unwrap();
    let by_row = Scaled::per_axis(&codes, 0, &[1.0, -0.5]).unwrap();
    assert!(all_close(
        &[1.0, 2.0, 3.0, -2.0, -2.5, -3.0],
        &by_row,
        EQUAL
    ));
    let by_column = Scaled::per_axis(&codes, 1, &[1.0, 0.0, 2.0])
        .unwrap()
        .zero_points(&[1i8, 9, -1])
        .unwrap();
    assert!(all_close(
        &[0.0, 0.0, 8.0, 3.0, 0.0, 14.0],
        &by_column,
        EQUAL
    ));
    let tiles = Scaled::blocks(&codes, &[2, 2], &[1.0, 10.0]).unwrap();
    assert!(all_close(&[1.0, 2.0, 30.0, 4.0, 5.0, 60.0], &tiles, EQUAL));

    // Each row ends in a short group.
    let nibbles = View::<I4>::from_le_bytes(&[0x21, 0xf3, 0x11], &[2, 3]).unwrap();
    let scales = [1.0, 2.0, 3.0, 4.0].map(f16::from_f32);
    assert!(all_close(
        &[1.0, 2.0, 6.0, -3.0, 3.0, 4.0],
        &Scaled::groups(&nibbles, 2, &scales).unwrap(),
        EQUAL
    ));

    let sixes = View::<F4E2M1>::from_le_bytes(&[0x77; 32], &[64]).unwrap();
    let mx = [126, 130].map(F8E8M0::from_bits);
    assert!(all_close(
        &[[3f32; 32], [48.0; 32]].concat(),
        &Scaled::groups(&sixes, 32, &mx).unwrap(),
        EQUAL
    ));
    let nv = [1.5; 4].map(|scale| round_to::<F8E4M3>(scale).unwrap());
    assert!(all_close(
        &[2.25f32; 64],
        &Scaled::groups(&sixes, 16, &nv).unwrap().tensor_scale(0.25),
        EQUAL
    ));
}

#[test]
fn equal_codes_with_other_scales_differ() {
    let codes = [7i8; 300];
    let [half, whole] = [0.5, 1.0].map(|scale| Scaled::per_tensor(&codes, scale).unwrap());
    for backend in Backend::available() {
        assert!(Comparison::new(&half, &half).backend(backend).all_close());
        assert!(!Comparison::new(&whole, &half).backend(backend).all_close());
        assert!(!Comparison::new(&codes, &half).backend(backend).all_close());
    }
    assert!(all_close(&half, &[3.5f32; 300], EQUAL) && !all_close(&half, &[7f32; 300], EQUAL));
}

#[test]
fn norms_are_in_real_units() {
    let codes = View::new(&[3i8, 4], &[2, 1]).unwrap();
    let actual = Scaled::per_axis(&codes, 0, &[1.0, 1.125]).unwrap();
    let norms = norms(&[3.0f32, 4.0], &actual).unwrap();
    assert_eq!(
        (norms.rel_l2(), norms.snr_db(), norms.actual().linf()),
        (0.1, 20.0, 4.5)
    );
}

#[test]
fn a_gate_catches_the_wrong_scale_that_steps_pass() {
    let expected = [1.0f32, -2.0, 3.0];
    let coarse = Scaled::per_tensor(&[0i8; 3], 100.0).unwrap();
    assert!(all_close(
        &expected,
        &coarse,
        Tolerance::ulp_error(0.501).saturating()
    ));
    assert!(
        gate(&expected, &coarse, Gate::MinSnrDb(30.0))
            .unwrap_err()
            .is_failure()
    );
}

#[test]
fn scales_that_are_not_finite_make_nans_and_a_zero_scale_has_no_steps() {
    for scale in [f32::NAN, f32::INFINITY] {
        let actual = Scaled::per_tensor(&[0i8, 1], scale).unwrap();
        assert_eq!(
            report(&[0.0, f32::INFINITY], &actual, EQUAL)
                .unwrap()
                .actual_nans(),
            2
        );
        assert!(all_close(&[f32::NAN; 2], &actual, EQUAL.nan_equal()));
    }
    let infinite = [F8E5M2::from_bits(0x7c)];
    assert!(all_close(
        &[f32::NAN],
        &Scaled::per_tensor(&infinite, 0.0).unwrap(),
        EQUAL.nan_equal()
    ));
    assert!(all_close(
        &[-1e6f32],
        &Scaled::per_tensor(&infinite, -1.0).unwrap(),
        EQUAL.or_ulps(0)
    ));

    let nothing = Scaled::per_tensor(&[5i8; 200], 0.0).unwrap();
    let loosest = Tolerance::ulps(u64::MAX)
        .or_ulp_error(f64::MAX)
        .saturating();
    assert!(
        all_close(&[0f32; 200], &nothing, EQUAL) && !all_close(&[1e-30f32; 200], &nothing, loosest)
    );
}

#[test]
fn saturating_clamps_the_least_value_but_not_an_infinite_scale() {
    let rule = EQUAL.saturating();
    let zeros = Scaled::fixed_point(&[0u8; 200], -20).unwrap();
    assert!(all_close(&[-1e-44f32; 200], &zeros, rule));

    let [broken, full] =
        [f32::INFINITY, 1.0].map(|scale| Scaled::per_tensor(&[127i8; 200], scale).unwrap());
    assert!(all_close(&[f32::INFINITY; 200], &full, rule) && !all_close(&broken, &full, rule));
}

#[test]
fn bad_scales_and_zero_points_are_refused_with_both_sides_named() {
    let codes = View::new(&[0u8; 12], &[3, 4]).unwrap();
    assert_eq!(
        message(Scaled::per_axis(&codes, 1, &[1.0; 3])),
        "the scales have the shape [3], but one for each block of the codes makes [1, 4]"
    );
    // The right number is not enough where there is a shape.
    let across = View::new(&[1f32; 6], &[2, 3]).unwrap();
    assert_eq!(
        message(Scaled::groups(&codes, 2, &across)),
        "the scales have the shape [2, 3], but one for each block of the codes makes [3, 2]"
    );
    let by_row = Scaled::per_axis(&codes, 0, &[1.0; 3]).unwrap();
    assert_eq!(
        message(by_row.zero_points(&[0u8; 4])),
        "the zero points have the shape [4], but one for each block of the codes makes [3, 1]"
    );
    assert_eq!(
        message(by_row.zero_point(256)),
        "the zero point is 256, but u8 codes go from 0 to 255"
    );
    assert_eq!(
        message(by_row.zero_point(-1)),
        "the zero point is -1, but u8 codes go from 0 to 255"
    );
    assert_eq!(
        message(Scaled::per_axis(&codes, 2, &[1.0])),
        "there is no axis 2 in an array of rank 2"
    );
    assert_eq!(
        message(Scaled::blocks(&codes, &[3], &[1.0])),
        "2 extents of a block are required, not 1"
    );
    assert_eq!(
        message(Scaled::groups(&codes, 0, &[1.0])),
        "a block's extent must be at least 1 on each axis"
    );
    assert_eq!(
        message(Scaled::fixed_point(&codes, 128)),
        "the fraction bits must be from -127 to 127"
    );

    let floats = [F8E4M3::default()];
    let floats = Scaled::per_tensor(&floats, 1.0).unwrap();
    assert_eq!(
        message(floats.zero_point(0)),
        "the zero point is 0, but e4m3 codes have none: only integers do"
    );
    assert_eq!(
        message(floats.zero_points(&[F8E4M3::default()])),
        "codes with zero points must be integers, not e4m3"
    );
}

#[test]
fn operands_of_the_wrong_types_are_refused() {
    let one = |dtype: DType| {
        Operand::new(
            dtype,
            &[0; 8][..dtype.bits() as usize / 8],
            Layout::new(&[1]),
        )
        .unwrap()
    };
    let [codes, wide, truth] = [DType::I8, DType::F64, DType::Bool].map(one);
    let must = "codes with a scale must be integers of up to 32 bits, or 8- or 4-bit floats";
    assert_eq!(
        message(Scaled::per_tensor(&wide, 1.0)),
        format!("{must}, not f64")
    );
    assert_eq!(
        message(Scaled::per_tensor(&truth, 1.0)),
        format!("{must}, not bool")
    );
    assert_eq!(
        message(Scaled::per_axis(&codes, 0, &wide)),
        "scales must be f32, f16, bf16, e4m3 or e8m0, not f64"
    );

    let scaled = Scaled::per_tensor(&codes, 1.0).unwrap();
    assert_eq!(
        message(Scaled::per_tensor(&scaled, 1.0)),
        format!("{must}, not scaled i8")
    );
    assert_eq!(
        message(scaled.zero_points(&one(DType::U8))),
        "zero points must have the type of their codes, not u8"
    );
    assert_eq!(
        check(&truth, &scaled, EQUAL).unwrap_err().kind(),
        "incomparable_types"
    );

    let mut stream = Accumulator::of_types(DType::F64, DType::I8, EQUAL);
    assert_eq!(
        stream.update(&wide, &scaled).unwrap_err().kind(),
        "settings_differ"
    );
}

#[test]
fn modifiers_that_look_at_bits_are_refused() {
    let scaled = Scaled::per_tensor(&[1i8], 1.0).unwrap();
    for (tolerance, name) in [
        (Tolerance::BITWISE, "bitwise"),
        (EQUAL.signed_zeros(), "signed_zeros"),
        (EQUAL.flush_subnormals(), "flush_subnormals"),
    ] {
        let wanted = format!("invalid tolerance: {name} does not apply to scaled values");
        assert_eq!(message(check(&scaled, &scaled, tolerance)), wanted);
        assert_eq!(message(report(&scaled, &[1f32], tolerance)), wanted);
        assert!(!all_close(&[1f32], &scaled, tolerance));
    }
}

/// Long enough for threads, and for the norms' segments.
#[test]
fn typed_streams_operands_and_threads_give_one_result() {
    const ROW: usize = 4099;
    let rows = if cfg!(feature = "std") {
        crate::common::scaled(1030).max(9)
    } else {
        9
    };
    let codes = Vec::from_iter((0..rows * ROW).map(|index| (index * 7 % 251) as i8));
    let scales = Vec::from_iter((0..rows).map(|row| 0.1 + row as f32));
    let mut expected = Vec::from_iter(
        codes
            .iter()
            .enumerate()
            .map(|(index, &code)| f32::from(code) * scales[index / ROW]),
    );
    expected[rows * ROW - 5] += 1e4;

    let (expected_view, view) = (
        View::new(&expected, &[rows, ROW]).unwrap(),
        View::new(&codes, &[rows, ROW]).unwrap(),
    );
    let actual = Scaled::per_axis(&view, 0, &scales).unwrap();
    let typed = Comparison::new(&expected, &actual);
    let (wanted, wanted_norms) = (typed.report().unwrap(), typed.norms());
    assert_eq!(
        (
            wanted.failures(),
            wanted.first_failure().unwrap().coordinates()
        ),
        (1, Some(&[rows - 1, ROW - 5][..]))
    );

    let (reference, operand) = (Operand::from(expected_view), Operand::from(view));
    let at_run_time = Scaled::per_axis(&operand, 0, &scales).unwrap();
    assert_eq!(
        Comparison::new(&reference, &at_run_time).report().unwrap(),
        wanted
    );
    #[cfg(feature = "std")]
    {
        let shared = typed.threads(2);
        assert_eq!(
            (shared.report().unwrap(), shared.check(), shared.norms()),
            (wanted.clone(), wanted.check(), wanted_norms.clone())
        );
    }

    let (mut stream, mut sums) = (
        Accumulator::<f32, Codes<i8>>::new(Tolerance::EXACT),
        NormAccumulator::new(),
    );
    for ((expected, codes), &scale) in expected.chunks(ROW).zip(codes.chunks(ROW)).zip(&scales) {
        let actual = Scaled::per_tensor(codes, scale).unwrap();
        stream
            .update(expected, &actual)
            .and(sums.update(expected, &actual))
            .unwrap();
    }
    let rel = |report: &ulpcmp::Report| report.max_rel().map(|peak| (peak.value(), peak.index()));
    assert_eq!(
        (rel(&stream.report().unwrap()), sums.norms()),
        (rel(&wanted), wanted_norms)
    );
}

#[test]
fn errors_stay_below_the_size_at_which_clippy_warns() {
    assert!(size_of::<Error>() < 128);
}

#[test]
fn transposed_codes_keep_their_scales() {
    let (shape, block, counts) = ([6, 50, 70], [4, 16, 3], [2, 4, 24]);
    let coordinates = |index: usize| [index / 3500, index / 70 % 50, index % 70];
    let scales = Vec::from_iter((0..192).map(|number| 0.5 + number as f32));
    let zero_points = Vec::from_iter((0..192).map(|number: usize| (number % 7) as i8));
    let codes = Vec::from_iter((0..21_000).map(|index: usize| (index * index % 97) as i8));
    let mut expected = Vec::from_iter((0..21_000).map(|index| {
        let at = coordinates(index);
        let number = (0..3).fold(0, |number, axis| {
            number * counts[axis] + at[axis] / block[axis]
        });
        f32::from(codes[index] - zero_points[number]) * scales[number]
    }));
    (expected[777], expected[20_000]) = (-1e6, 1e6);
    let report = |strides: [usize; 3]| {
        let (mut moved_e, mut moved_a) = (expected.clone(), codes.clone());
        for index in 0..21_000 {
            let place: usize = (0..3)
                .map(|axis| coordinates(index)[axis] * strides[axis])
                .sum();
            (moved_e[place], moved_a[place]) = (expected[index], codes[index]);
        }
        let strides = strides.map(usize::cast_signed);
        let expected = View::strided(&moved_e, &shape, &strides).unwrap();
        let codes = View::strided(&moved_a, &shape, &strides).unwrap();
        let actual = Scaled::blocks(&codes, &block, &scales[..]).unwrap();
        let actual = actual.zero_points(&zero_points[..]).unwrap();
        let comparison = Comparison::new(&expected, &actual).tolerance(Tolerance::abs(0.0));
        (
            comparison.report().unwrap(),
            comparison.norms().unwrap().diff().l1(),
        )
    };
    let wanted = report([3500, 70, 1]);
    assert_eq!(wanted.0.failures(), 2);
    for strides in [[1, 6, 300], [3500, 1, 50], [70, 420, 1]] {
        assert_eq!(report(strides), wanted);
    }
}
