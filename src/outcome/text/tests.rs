//! Parts of the text that depend on the data.

extern crate std;

use crate::{Tolerance, View, report};
use std::string::{String, ToString};

fn text(expected: &[f32], actual: &[i8], tolerance: Tolerance) -> String {
    report(expected, actual, tolerance).unwrap().to_string()
}

#[test]
fn rows_give_the_error_in_the_units_of_the_rule() {
    for (tolerance, ending) in [
        (Tolerance::abs(1.0), "off by 2.00e0\n"),
        (Tolerance::ulps(1).or_rel(0.1), "rel 2.50e-1, ulps 2\n"),
        (Tolerance::ulp_error(1.0), "e0, ulp_error 2.000e0\n"),
    ] {
        let text = text(&[8.0], &[10], tolerance);
        assert!(text.contains(ending), "{text}");
    }
}

#[test]
fn saturation_is_hinted_only_if_it_explains_every_failure() {
    let hinted = |actual, rule| text(&[200.0, -200.0], actual, rule).contains("saturating()");
    assert!(hinted(&[127, -128], Tolerance::EXACT));
    assert!(!hinted(&[127, 127], Tolerance::EXACT));
    assert!(!hinted(&[127, -127], Tolerance::EXACT.saturating()));
}

#[test]
fn a_share_is_never_rounded_to_none_or_all() {
    let (mut expected, actual) = (std::vec![1.0; 30_000], std::vec![0; 30_000]);
    expected[0] = 0.0;
    assert!(text(&expected, &actual, Tolerance::EXACT).contains("(>99.99%)"));
    expected.fill(0.0);
    expected[0] = 1.0;
    assert!(text(&expected, &actual, Tolerance::EXACT).contains("(<0.01%)"));
}

#[test]
fn a_scalar_has_no_box() {
    let scalar = View::new(&[1.0f32], &[]).unwrap();
    let text = report(&scalar, &[2i8], Tolerance::EXACT)
        .unwrap()
        .to_string();
    assert!(
        text.starts_with("FAILED") && !text.contains("within"),
        "{text}"
    );
}
