//! The sentences.

use crate::runs::bells;
use ulpcmp::Comparison;

#[test]
fn findings_read_as_sentences() {
    let expected: Vec<f32> = bells(64).iter().map(|value| value.abs() + 1.0).collect();
    let text = |bug: &dyn Fn(usize) -> f32| {
        let actual: Vec<f32> = (0..64).map(bug).collect();
        Comparison::new(&expected, &actual)
            .diagnose()
            .unwrap()
            .to_string()
    };
    assert_eq!(text(&|i| expected[i]), "");
    assert_eq!(
        text(&|i| expected[i] * 2f32.sqrt()),
        "actual ≈ 1.414 × expected: this explains all 64 failures"
    );
    assert_eq!(
        text(&|i| expected[i] * 0.998),
        "actual ≈ (1 - 0.002) × expected: this explains all 64 failures"
    );
    assert_eq!(
        text(&|i| if i == 0 { 99.0 } else { expected[i] - 2.5 }),
        "actual ≈ expected - 2.5: this explains 63 of 64 failures"
    );
    assert_eq!(
        text(&|i| expected[(i + 3) % 64]),
        "actual[i] ≈ expected[i + 3] along axis 0: this explains all 64 failures"
    );
    assert_eq!(
        text(&|i| if i % 16 == 7 { -1.0 } else { expected[i] }),
        "the gross failures lie at index 7 mod 16 of axis 0: this explains all 4 failures\n\
         the gross failures hold the bits 0xbf800000 (-1): this explains all 4 failures"
    );
}

#[test]
fn the_warning_points_to_the_mask_by_value() {
    let scores = [0.5f32, -1e4, -1e4, 1.5, -2.0, -1e4];
    assert_eq!(
        Comparison::new(&scores, &scores)
            .diagnose()
            .unwrap()
            .to_string(),
        "3 expected values near -10000 carry the norm, which then says little of the rest: \
         leave them out with `ignore_below(limit)` or a mask"
    );
}
