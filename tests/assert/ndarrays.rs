//! The arrays of `ndarray`, in every layout.

use crate::{assert_reports, assert_says, failure};
use ndarray::{Array, Array2, ArrayD, ArrayRef2, ArrayView3, arr0, array, s};
use ulpcmp::{Complex, View, assert_close};

#[test]
fn every_kind_of_array() {
    fn by_reference(expected: &ArrayRef2<f32>, actual: &mut ArrayRef2<f32>) {
        assert_close!(expected, actual);
        assert_close!(*expected, *actual);
    }
    let mut owned = array![[0.1f32, 0.2], [0.3, 0.4]];
    by_reference(&owned.to_shared(), &mut owned);
    assert_close!(owned.clone().into_dyn(), owned.view_mut());
    assert_close!(&owned, [[0.1, 0.2], [0.3, 0.4]], "abs=0".parse().unwrap());
    assert_close!(owned.t(), [0.1, 0.3, 0.2, 0.4]);
    assert_close!(owned, array![[0.1f64, 0.2], [0.3, 0.4]]);
    assert_close!(arr0(1usize), 1);
    assert_says(failure!(owned, owned.t()), "2 of 4 f32");
    assert_says(failure!(array![true, false], [true, true]), "1 of 2 bool");
}

#[test]
fn shapes_must_agree() {
    let wide = Array2::<f32>::zeros((2, 3));
    assert_says(failure!(wide, wide.t()), "shapes differ");
    assert_says(failure!(wide, [[0.0; 2]; 3]), "shapes differ");
    assert_says(failure!(wide.slice(s![.., ..2]), wide), "shapes differ");
    assert_says(
        failure!(wide.slice(s![..0, ..]), wide.slice(s![..0, 1..])),
        "shapes differ",
    );
    assert_close!(wide.slice(s![..0, ..;2]), Array2::<f32>::zeros((0, 2)));
    let deep = ArrayD::<f32>::zeros(&[1; 9][..]);
    assert_says(failure!(deep, deep), "9 axes");
}

#[test]
fn every_layout_is_read_in_row_major_order() {
    let whole = Array::from_iter((0..6 * 40 * 50).map(f64::from));
    let whole = whole.into_shape_with_order((6, 40, 50)).unwrap();
    let row = whole.slice(s![0, 0, ..]);
    let layouts: [ArrayView3<f64>; _] = [
        whole.view(),
        whole.t(),
        whole.view().permuted_axes([1, 0, 2]),
        whole.slice(s![..;-1, .., ..;-1]),
        whole.slice(s![2..3;-1, ..;-1, ..]),
        whole.slice(s![.., 1.., 3..]),
        whole.slice(s![..;2, ..;-3, 1..;2]),
        whole.slice(s![.., 1.., ..;-1]).reversed_axes(),
        whole.slice(s![.., .., 7..8]),
        row.broadcast((3, 9, 50)).unwrap(),
    ];
    for array in layouts {
        let mut flat = Vec::from_iter(array.iter().copied());
        let expected = flat.clone();
        let view = View::new(&expected, array.shape()).unwrap();
        assert_close!(array, view);
        assert_close!(flat, array);
        flat[expected.len() / 3] += 1.0;
        flat[expected.len() - 1] += 2.0;
        assert_reports(failure!(array, flat), &view, &flat);
        assert_reports(failure!(flat, array), &flat, &view);
    }
}

#[test]
fn complex_arrays() {
    let value = |(re, im)| Complex {
        re: re as f32,
        im: im as f32,
    };
    let array = Array2::from_shape_fn((3, 4), value);
    let ends = [[(2, 0), (2, 3)], [(0, 0), (0, 3)]].map(|row| row.map(value));
    assert_close!(ends, array.slice(s![..;-2, ..;3]));
    assert_close!(array.t().as_standard_layout(), array.t());
    assert_says(
        failure!(ends, array.slice(s![..;-2, ..;2])),
        "all within [0..2, 1]",
    );
}

#[test]
fn a_view_keeps_the_order_and_refuses_gaps() {
    let values = array![[1, 2, 3], [4, 5, 6]];
    let (mirrored, narrowed) = (values.slice(s![.., ..;-1]), values.slice(s![.., ..2]));
    assert_close!(
        View::from_ndarray(&values.t()).unwrap(),
        [[1, 4], [2, 5], [3, 6]]
    );
    assert_close!(
        View::from_ndarray(&mirrored).unwrap(),
        [[3, 2, 1], [6, 5, 4]]
    );
    assert_says(
        View::from_ndarray(&narrowed).unwrap_err().to_string(),
        "as_standard_layout",
    );
}
