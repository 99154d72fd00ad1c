//! Complex and scaled values.

use crate::{assert_reports, assert_says, failure};
use ulpcmp::{Complex, Operand, Scaled, Tolerance, View, assert_close};

fn complex<T>(re: T, im: T) -> Complex<T> {
    Complex { re, im }
}

#[test]
fn complex_values_go_by_modulus_and_pairs_of_numbers_do_not() {
    let (relative, absolute) = (Tolerance::rel(0.01), Tolerance::abs(1.0));
    assert_close!(complex(100.0, 0.0), complex(100.0f32, 0.01), relative);
    assert_says(
        failure!([[100.0, 0.0]], [[100.0, 0.01]], relative),
        "[0, 1]",
    );
    assert_close!([[0.0, 0.0]], [[0.8, 0.8]], absolute);
    assert_says(
        failure!([[complex(0.0, 0.0)]], [[complex(0.8, 0.8)]], absolute),
        "1 of 1 c128",
    );
    // As an f64, the literal would not compile.
    assert_close!(complex(0.1f32, 0.0), complex(0.1, 0.0), Tolerance::abs(0.0));
}

#[test]
fn complex_rows_get_the_report_of_a_view() {
    let flat = Vec::from_iter((0..3 * 1500).map(|index| complex(f64::from(index), 1.0)));
    let view = View::new(&flat, &[3, 1500]).unwrap();
    let mut rows = Vec::from_iter(flat.chunks(1500).map(Vec::from));
    assert_close!(rows, rows);
    assert_close!(view, rows);
    (rows[0][7].im, rows[2][1499].im) = (2.0, 3.0);
    let expected = Vec::from_iter(flat.chunks(1500));
    assert_reports(failure!(expected, rows), &view, &rows.concat());
    assert_says(failure!(Operand::from(view), [0.0; 4500]), "c128 and f64");
}

#[cfg(feature = "num-complex")]
#[test]
fn complex_values_of_num_complex() {
    use num_complex::{Complex32, Complex64};

    assert_close!(Complex64::I, Complex32::I);
    assert_close!([[complex(0.0, 1.0)]], vec![vec![Complex32::I]]);
    assert_says(failure!([[Complex64::I]], [[-Complex64::I]]), "[0, 0]");
}

#[test]
fn scaled_codes_against_rows_and_any_real_type() {
    let (rows, columns) = (5, 2001);
    let codes = Vec::from_iter((0..rows * columns).map(|index| index as i8));
    let codes_view = View::new(&codes, &[rows, columns]).unwrap();
    let scales = [0.5f32, 1.0, 2.0, 4.0, 8.0];
    let scaled = Scaled::per_axis(&codes_view, 0, &scales).unwrap();
    let real = |(row, scale): (&[i8], f32)| {
        Vec::from_iter(row.iter().map(|&code| f32::from(code) * scale))
    };
    let mut values = Vec::from_iter(codes.chunks(columns).zip(scales).map(real));
    assert_close!(values, scaled);
    assert_close!(&scaled, values);
    values[4][2000] += 8.0;
    assert_reports(failure!(values, scaled), &values.concat(), &scaled);
    assert_reports(failure!(scaled, values), &scaled, &values.concat());
    assert_says(failure!(vec![[0f32; 5]; columns], scaled), "shapes differ");

    let half = Scaled::fixed_point(&[16384i16], 15).unwrap();
    assert_close!([0.5], half);
    assert_close!(half, [0.5f64]);
    assert_says(failure!(half, [16384usize]), "1 of 1 u");
}
