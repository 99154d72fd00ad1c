//! The diagnosis under the report.

use crate::failure;
use ulpcmp::{Comparison, View};

/// The whole text of a failure. The compact build stops after the report.
fn text_of(comparison: Comparison<f32, f32>, findings: &str) -> String {
    let findings = if cfg!(ulpcmp_compact) { "" } else { findings };
    let report = comparison.report().unwrap();
    format!("assert_close! failed\n{report}{findings}")
}

#[test]
fn findings_follow_the_report() {
    let expected = [0.5f32, -1.25, 3.0, 2.0];
    let actual = expected.map(|value| 2.0 * value);
    assert_eq!(
        failure!(expected, actual),
        text_of(
            Comparison::new(&expected, &actual),
            "\n  found  actual ≈ 2 × expected: this explains all 4 failures"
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
            "\n  found  actual holds the data with axes 0 and 1 exchanged: this explains all 6 failures"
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
    let (start, end) = shown.split_once("...").unwrap();
    assert!(text.contains(start) && text.ends_with(end), "{text}");
}
