//! The diagnosis in the report.

use crate::failure;
use ulpcmp::{Comparison, View};

/// The whole text of a failure, with `lines` after the verdict. The compact build has only the report.
fn text_of(comparison: Comparison<f32, f32>, lines: &str) -> String {
    let lines = if cfg!(ulpcmp_compact) { "\n" } else { lines };
    let report = comparison.report().unwrap().to_string();
    format!("assert_close! failed\n{}", report.replacen('\n', lines, 1))
}

#[test]
fn the_error_and_the_findings_come_before_the_pairs() {
    let expected = [0.5f32, -1.25, 3.0, 2.0];
    let actual = expected.map(|value| 2.0 * value);
    assert_eq!(
        failure!(expected, actual),
        text_of(
            Comparison::new(&expected, &actual),
            "
  error  relative L2 1.00e0: about 0 of f32's 24 bits are right
  found  actual ≈ 2 × expected: this explains all 4 failures
  cause  usually a wrong constant: 1/√d, 1/N, a quantisation scale or a sign\n"
        )
    );
}

#[test]
fn rows_are_diagnosed_in_their_shape() {
    let expected = [[1.0f32, 7.0, 3.0], [9.0, 2.0, 8.0], [4.0, 6.0, 5.0]];
    let actual = [[1.0f32, 9.0, 4.0], [7.0, 2.0, 6.0], [3.0, 8.0, 5.0]];
    let view = View::new(actual.as_flattened(), &[3, 3]).unwrap();
    assert_eq!(
        failure!(expected, actual.map(Vec::from)),
        text_of(
            Comparison::new(expected.as_flattened(), &view),
            "
  error  relative L2 2.51e-1: about 2 of f32's 24 bits are right
  found  actual holds the data with axes 0 and 1 exchanged: this explains all 6 failures
  cause  usually a wrong layout: a transpose, channels last, or a pitch\n"
        )
    );
}

#[test]
fn a_refusal_is_told_once() {
    let error = Comparison::new(&[1, 2], &[1]).report().unwrap_err();
    assert_eq!(
        failure!([1, 2], [1]),
        format!("assert_close! failed\n{error}")
    );
}

#[test]
#[cfg(not(ulpcmp_compact))]
fn the_readme_shows_what_its_example_prints() {
    let expected: [[f32; 100]; 16] = [std::array::from_fn(|i| (i as f32).sin()); 16];
    let mut actual = expected;
    actual.iter_mut().for_each(|row| row[96..].fill(0.0));
    let text = failure!(expected, actual, ulpcmp::Tolerance::ulps(2));

    let (_, rest) = include_str!("../../README.md")
        .split_once("```text\n")
        .unwrap();
    let (shown, _) = rest.split_once("\n```").unwrap();
    assert!(text.contains(shown.trim_end_matches("...")), "{text}");
}
