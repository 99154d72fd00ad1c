//! Single values, rows, and the types that only the macro takes.

use crate::{assert_reports, assert_says, failure};
use ulpcmp::{Element, I4, Operand, Tolerance, View, assert_close, bf16, f16};

#[test]
fn single_values() {
    assert_close!(0.3, 0.1 + 0.2);
    assert_says(failure!(0.3, 0.1 + 0.2, Tolerance::EXACT), "1 of 1 f64");
    assert_says(failure!(f32::NAN, f32::NAN), "1 NaN in actual");
    for (expected, actual) in [1.0f32].iter().zip(&[1.5f32]) {
        assert_close!(expected, actual, Tolerance::abs(0.5));
        assert_says(failure!(expected, *actual), "1 of 1 f32");
    }
    assert_says(failure!(0, [0, 0]), "lengths differ");
    assert_says(failure!(0, [[0]]), "ranks differ");
}

#[test]
fn rows_of_any_kind() {
    let expected = [[1.0f32, 2.0, 3.0], [4.0, 5.0, 6.0]];
    let view = View::new(expected.as_flattened(), &[2, 3]).unwrap();
    let mut vectors: Vec<Vec<f32>> = expected.map(Vec::from).into();
    assert_close!(expected, vectors);
    assert_close!(&vectors, [&expected[0][..], &expected[1][..]]);
    assert_close!(expected.map(Box::<[f32]>::from), expected[..]);
    assert_close!(&view, vectors);
    assert_close!(vectors, expected.as_flattened());

    vectors[1][0] = 9.0;
    let flat = vectors.concat();
    assert_says(failure!(expected, vectors), "all within [1, 0]");
    assert_reports(failure!(expected, vectors), &view, &flat);
    assert_reports(failure!(vectors, view), &flat, &view);
    assert_reports(failure!(expected, flat), &view, &flat);
}

#[test]
fn shapes_must_agree() {
    let (wide, tall) = ([[0; 3]; 2], [[0; 2]; 3]);
    let differ = "shapes differ on axis 0: expected has 2, actual has 3";
    assert_says(failure!(wide, tall), differ);
    assert_says(failure!(wide, vec![vec![0; 2]; 3]), differ);
    assert_says(failure!(wide, View::new(&[0; 6], &[3, 2]).unwrap()), differ);
    assert_says(failure!([[0usize; 3]; 2], [[0.0; 2]; 3]), differ);
    assert_says(failure!(wide, [wide]), "ranks differ");
    assert_says(failure!(wide, [0; 5]), "lengths differ");
    assert_says(failure!([0; 7], wide), "lengths differ");
    assert_says(failure!([0; 0], wide), "lengths differ");
}

#[test]
fn empty_rows_have_a_shape_too() {
    assert_close!([[0; 0]; 2], vec![vec![0; 0]; 2]);
    assert_close!([[0; 3]; 0], Vec::<Vec<i32>>::new());
    assert_says(failure!([[0; 0]; 2], [[0; 0]; 3]), "shapes differ");
    assert_says(failure!([[0; 0]], [[0; 0]], Tolerance::abs(-1.0)), "abs");
}

#[test]
fn ragged_rows_fail_by_name() {
    // It has as many values as a 3×2.
    let ragged = vec![vec![0; 2], vec![0; 1], vec![0; 3]];
    let row = "the rows are ragged: row [1] has length 1, and those before it have 2";
    assert_says(failure!([[0; 2]; 3], ragged), &format!("in actual, {row}"));
    assert_says(failure!(ragged, ragged), &format!("in expected, {row}"));
    assert_says(failure!([vec![], vec![0]], [0; 0]), "row [1] has length 1");

    let mut deep = vec![vec![vec![0; 4]; 3]; 2];
    deep[1][2].push(0);
    assert_says(failure!([0; 24], deep), "row [1, 2] has length 5");
    deep[1].pop();
    assert_says(failure!([0; 24], deep), "row [1] has length 2");
}

#[test]
fn rows_go_eight_deep() {
    let (one, two) = ([[[[[[[[1]]]]]]]], [[[[[[[[2]]]]]]]]);
    assert_close!(one, one);
    assert_says(failure!(one, two), "[0, 0, 0, 0, 0, 0, 0, 0]");
    assert_says(failure!([one], [one]), "9 axes");
}

/// Rows shorter and longer than a band, and arrays beyond the room on the stack.
#[test]
fn long_rows_get_the_report_of_a_view() {
    for (rows, columns) in [(1, 1024), (2, 1025), (7, 3001), (3001, 7), (9000, 1)] {
        let len = rows * columns;
        let nest = |flat: &[f64]| Vec::from_iter(flat.chunks(columns).map(Vec::from));
        let flat = Vec::from_iter((0..len).map(|index| index as f64));
        let view = View::new(&flat, &[rows, columns]).unwrap();
        let by_columns = Vec::from_iter((0..len).map(|at| flat[at % rows * columns + at / rows]));
        let transposed = View::strided(&by_columns, &[rows, columns], &[1, rows as isize]).unwrap();
        let expected = nest(&flat);
        assert_close!(expected, view);
        assert_close!(transposed, expected);
        assert_says(failure!(expected, flat[1..]), "lengths differ");
        for wrong in [&[0][..], &[1023], &[len - 1], &[5, len / 2, len - 2]] {
            let mut actual = flat.clone();
            wrong.iter().for_each(|&index| actual[index] += 0.5);
            assert_reports(failure!(expected, nest(&actual)), &view, &actual);
            assert_reports(failure!(transposed, nest(&actual)), &view, &actual);
        }
    }
}

#[test]
fn sizes_and_truth_values() {
    assert_close!(vec![usize::MAX], [usize::MAX]);
    assert_says(failure!([0, usize::MAX], [0, usize::MAX - 1]), "1 of 2 u");
    assert_close!([-1isize], [1isize], Tolerance::abs(2.0));
    assert_says(failure!(-1isize, usize::MAX), "1 of 1 u");
    assert_close!(true, true);
    assert_says(failure!([true, false], vec![true, true]), "1 of 2 bool");
    assert_says(failure!([[true], [false]], [[true], [true]]), "[1, 0]");
}

#[test]
fn any_two_real_types() {
    // The looser default is that of f32, and neither value is rounded.
    assert_close!([0.1f32], [0.1f64]);
    assert_close!([[0.1f32]], [[0.1f64]]);
    assert_says(failure!(0.1f32, 0.1f64, Tolerance::abs(0.0)), "1 of 1 f64");
    assert_says(failure!([0.1f32], [0.1001f64]), "1 of 1 f64");
    assert_close!(f16::ONE, bf16::ONE);
    assert_says(failure!([1i64 << 32], [0i32]), "1 of 1 i32");

    let packed = View::<I4>::from_le_bytes(&[0xf1, 0x07], &[1, 3]).unwrap();
    assert_close!([[1i64, -1, 7]], packed);
    assert_close!(Operand::from(packed), [1.0, -1.0, 7.0]);
    assert_says(failure!(Operand::from(packed), [[1, -1, 6]]), "[0, 2]");
}

#[test]
fn generic_values_and_rows() {
    fn failures<E: Element, A: Element>(expected: E, actual: A) -> [String; 2] {
        [
            failure!(expected, actual),
            failure!([[expected]], [vec![actual]]),
        ]
    }
    for text in failures(1u8, 2.0f32) {
        assert_says(text, "1 of 1 f32");
    }
}
