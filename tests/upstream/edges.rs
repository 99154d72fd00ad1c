//! Edges of the vector screens that are too narrow for random cases, against the scalar rules.

use crate::differential::agree;
use crate::tuning::{BLOCK, GROUP};
use ulpcmp::compat::kokkos::{Array, Comparison};
use ulpcmp::compat::onednn::{Actual, Compare};
use ulpcmp::compat::opencl::{Delta, Operation};

fn onednn_accepts<A: Actual>(compare: Compare, expected: f32, actual: A) -> bool {
    agree(|backend| {
        compare
            .backend(backend)
            .run(&[expected; GROUP], &[actual; GROUP])
    })
    .unwrap()
    .accepted()
}

#[test]
fn onednn_changes_its_rule_just_above_its_limits() {
    let compare = Compare::default().threshold(1e-3);
    assert!(onednn_accepts(compare, 1e-5, 2e-5f32));
    assert!(!onednn_accepts(compare, 1e-5f32.next_up(), 2e-5f32));

    let compare = Compare::default().has_eltwise_post_op(true);
    assert!(!onednn_accepts(compare, 1e5, 100_000.25f32));
    assert!(onednn_accepts(compare, 1e5f32.next_up(), 100_000.25f32));
}

#[test]
fn a_whole_number_is_no_tie_even_where_adding_a_half_changes_nothing() {
    assert!(!onednn_accepts(Compare::default(), 8_388_608.0, 8_388_609));
}

#[test]
fn opencl_rounds_a_difference_before_it_meets_delta() {
    let (expected, actual) = ([1f32; GROUP], [2f32.powi(-26); GROUP]);
    let delta = Delta::factor(1.0 - 2f64.powi(-27));
    let verdict = agree(|backend| {
        let operation = Operation::default().without_ulp().backend(backend);
        operation.floats(&expected, &actual, delta).check()
    });
    assert!(verdict.is_err());
}

#[test]
fn a_later_element_with_smaller_parts_can_have_the_greater_modulus() {
    let zeros = vec![[0f32; 2]; BLOCK];
    let mut actual = zeros.clone();
    (actual[0], actual[BLOCK - 1]) = ([1.4, 0.0], [1.0, 1.0]);
    let diff = agree(|backend| Comparison::new(&zeros, &actual).backend(backend).abs_diff());
    assert_eq!(diff, Ok(core::f32::consts::SQRT_2.into()));
}

#[test]
fn rounded_squares_do_not_decide_between_moduli() {
    for radius in (0..400).map(|step| 1.0 + f64::from(step) / 401.0) {
        let point = |angle: usize| <[f64; 2]>::from((angle as f64).sin_cos()).map(|x| x * radius);
        let circle: Vec<_> = (0..GROUP).map(point).collect();
        let zeros = [[0f64; 2]; GROUP];
        let [zeros, circle] = [&zeros[..], &circle].map(Array::from);
        agree(|backend| Comparison::new(zeros, circle).backend(backend).abs_diff()).unwrap();
    }
}
