//! Integers and bools beside floats, under `any_finite`.

use crate::files::safetensors;
use crate::*;

const GATED: &str = "--tolerance any_finite --max-rel-l2 0.1";

/// Floats, and 64 integers of `width` bytes, of which the last is 0 or 1.
fn model(float: f32, dtype: &str, width: usize, last: u8) -> Vec<u8> {
    let mut ids = vec![1; 63 * width];
    ids.extend(&u64::from(last).to_le_bytes()[..width]);
    safetensors(&[
        ("ids", dtype, &[64], &ids),
        ("x", "F32", &[1], &floats(&[float])),
    ])
}

#[test]
fn integers_beside_floats_must_be_equal() {
    for (dtype, width) in [("I64", 8), ("I32", 4), ("U8", 1), ("BOOL", 1)] {
        let folder = Folder::of([
            ("e", model(1.5, dtype, width, 0)),
            ("right", model(1.51, dtype, width, 0)),
            ("wrong", model(1.51, dtype, width, 1)),
        ]);
        for flags in [
            "--tolerance any_finite --max-rel-l2 0.2",
            "--tolerance any_finite,nan_equal,abs=5",
            "--tolerance any_finite --outliers 9 --outlier-abs 9",
            "--tolerance any_finite --min-cosine 0.9 --each-slice 0",
            "--tolerance any_finite --baseline right --max-l2-ratio 2",
            "--tolerance any_finite --rule x abs=1",
        ] {
            folder.expect(&format!("e right {flags}"), PASSED, "2 of 2");
            let arguments = format!("e wrong {flags} --junit out.xml --heat-map map.svg");
            folder.expect(
                &arguments,
                FAILED,
                "must be equal; if \"ids\" may differ, give it a rule",
            );
            assert!(folder.text_of("out.xml").contains("must be equal"));
        }
    }
}

#[test]
fn a_rule_or_a_run_without_floats_lets_integers_differ() {
    let folder = Folder::of([
        ("e", model(1.5, "I32", 4, 0)),
        ("a", model(1.5, "I32", 4, 1)),
    ]);
    for flags in [
        "--rule ids any_finite",
        "--rule i* abs=1",
        "--only ids",
        "--skip x",
    ] {
        folder.expect(&format!("e a {GATED} {flags}"), PASSED, "PASSED");
    }
    folder.expect("e a --abs 1", PASSED, "2 of 2");
    let folder = Folder::of([
        ("e/x.txt", "100 200".into()),
        ("a/x.txt", "100 201".into()),
        ("e/y.txt", "1".into()),
        ("a/y.txt", "1".into()),
    ]);
    folder.expect(&format!("e a {GATED}"), PASSED, "2 of 2");
    folder.put("a/y.txt", "1.01");
    assert_eq!(
        folder.statuses(&format!("e a {GATED}")),
        "x=failed y=passed"
    );
}

#[test]
fn codes_with_scales_are_floats_and_packed_ones_without_are_not() {
    let file = |code, packed| {
        safetensors(&[
            ("packed", "I32", &[1], &[packed, 0, 0, 0x70]),
            ("w", "I8", &[1], &[code]),
            ("w_scale", "F32", &[], &floats(&[0.5])),
        ])
    };
    let folder = Folder::of([
        ("e", file(100, 0)),
        ("right", file(101, 0)),
        ("wrong", file(101, 0xff)),
    ]);
    let flags = format!("{GATED} --expected-scale {{}}_scale --actual-scale {{}}_scale");
    folder.expect(&format!("e right {flags}"), PASSED, "2 of 2");
    assert_eq!(
        folder.statuses(&format!("e wrong {flags}")),
        "packed=failed w=passed"
    );
}
