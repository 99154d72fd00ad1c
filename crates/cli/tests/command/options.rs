//! Choosing tensors, and what each must meet. `bounds.rs` has the flags for bounds.

use crate::files::{npz, safetensors};
use crate::*;

/// Scalars, of which those with a `!` before their names are off by a half.
fn model(names: &str) -> Vec<u8> {
    let values = [floats(&[1.0]), floats(&[1.5])];
    let tensor = |name: &'_ str| {
        (
            name.trim_start_matches('!').to_owned(),
            &values[usize::from(name.starts_with('!'))],
        )
    };
    let tensors = Vec::from_iter(names.split(' ').map(tensor));
    safetensors(&Vec::from_iter(
        tensors
            .iter()
            .map(|(name, bytes)| (&**name, "F32", &[][..], &bytes[..])),
    ))
}

#[test]
fn the_order_is_natural_or_stored_or_listed() {
    let one = f32_npy(&[], &[1.0]);
    let folder = Folder::of([
        ("e", model("layers.10 layers.5 embed")),
        ("a", model("!layers.10 !layers.5 embed")),
        (
            "e.npz",
            npz(
                false,
                &[("layers.10", &one), ("embed", &one), ("layers.5", &one)],
            ),
        ),
        ("list", "\u{feff}layers.10\r\n\r\n".into()),
        ("slip", "layers.1".into()),
    ]);
    assert_eq!(
        folder.statuses("e a"),
        "embed=passed layers.5=failed layers.10=failed"
    );
    assert_eq!(folder.json("e a")["first_failed"], "layers.5");
    assert_eq!(
        folder.statuses("e.npz a"),
        "layers.10=failed embed=passed layers.5=failed"
    );
    assert_eq!(
        folder.statuses("e a --order list"),
        "layers.10=failed embed=passed layers.5=failed"
    );
    folder.expect("e a --order slip", REFUSED, "\"layers.1\"");
}

#[test]
fn globs_choose_skip_and_give_rules() {
    let folder = Folder::of([
        ("e", model("a.w a.b b.w x* xy")),
        ("a", model("!a.w a.b !b.w x* !xy")),
    ]);
    assert_eq!(
        folder.statuses("e a --only ?.w --only a.* --skip b*"),
        "a.b=passed a.w=failed"
    );
    folder.expect("e a --skip *.w --skip xy", PASSED, "left out by --skip: 3");
    assert_eq!(folder.statuses("e a --only x*"), "x*=passed");
    assert_eq!(
        folder.statuses("e a --only *.w --rule a.* abs=0.1 --rule *.w abs=0.5"),
        "a.w=failed b.w=passed"
    );
    assert_eq!(
        folder.statuses("e a --only *.w --abs 1 --max-nmse 0.1 --rule b.w --max-nmse~0.3"),
        "a.w=failed b.w=passed"
    );
    assert_eq!(
        folder.statuses("e a --only *.w --max-nmse 0.1 --rule b.w abs=1"),
        "a.w=failed b.w=failed"
    );
    folder.expect(
        "e a --rule c.* abs=0",
        REFUSED,
        "neither file has a tensor \"c.*\"",
    );
    folder.expect("e a --rule a.* abs=-1", REFUSED, "in the rule for \"a.*\"");
    folder.expect("e a --rule a.* --json", REFUSED, "--json");
    folder.expect("e a --skip --bitwise", REFUSED, "a value is required");
    assert_eq!(
        folder.statuses("e a --only *.w --outliers 1 --outlier-abs 1 --rule b.w bitwise"),
        "a.w=passed b.w=failed"
    );
}

#[test]
fn names_must_agree_unless_there_is_one_array() {
    let folder = Folder::of([
        ("e", model("h.0 h.1")),
        ("a", model("model.blk0 model.blk1")),
        ("one", model("h.1")),
        ("other", model("z")),
        ("out.npy", f32_npy(&[], &[1.0])),
    ]);
    folder.expect("e a", FAILED, "missing from the actual side");
    folder.expect(
        r"e a --actual-rename ^model\. ~ --actual-rename ~blk(\d) h.${1}",
        PASSED,
        "2 of 2",
    );
    assert_eq!(folder.statuses("one other"), "h.1=passed");
    folder.expect(
        "one other --rule z abs=0",
        REFUSED,
        "neither file has a tensor \"z\"",
    );
    assert_eq!(folder.statuses("e one"), "h.0=failed h.1=passed");
    assert_eq!(folder.statuses("e out.npy --only h.1"), "h.1=passed");
    assert_eq!(
        folder.statuses("e out.npy"),
        "h.0=failed h.1=failed out=failed"
    );
    assert_eq!(folder.statuses("e other --only h.1"), "h.1=failed");
}

#[test]
fn each_gate_turns_a_verdict() {
    let table = |values: [f32; 4]| f32_npy(&[2, 2], &values);
    let folder = Folder::of([
        ("e.npy", table([10.0, 20.0, 1.0, 2.0])),
        ("a.npy", table([10.0, 20.0, 2.0, 1.0])),
        ("trusted.npy", table([10.5, 20.0, 1.0, 2.0])),
        ("flat.npy", f32_npy(&[4], &[0.0; 4])),
    ]);
    for (met, missed, phrase) in [
        ("--min-cosine 0.99", "--min-cosine 0.999", "cosine"),
        ("--min-pearson 0.99", "--min-pearson 0.999", "correlation"),
        (
            "--min-cosine 0.99 --each-slice -1",
            "--min-cosine 0.99 --each-slice 0",
            "1 of 2 slices along axis 0",
        ),
        (
            "--baseline trusted.npy --max-linf-ratio 2",
            "--baseline trusted.npy --max-l2-ratio 2",
            "a multiple of the baseline's",
        ),
        ("--max-rel-linf 0.05", "--max-rel-linf 0.04", "largest"),
    ] {
        folder.expect(
            &format!("e.npy a.npy --tolerance any_finite {met}"),
            PASSED,
            "PASSED",
        );
        let text = folder.expect(
            &format!("e.npy a.npy --tolerance any_finite {missed} -v"),
            FAILED,
            phrase,
        );
        assert!(!text.contains("PASSED"), "{text}");
    }
    folder.expect(
        "e.npy a.npy --outliers 2 --outlier-limit abs=1",
        PASSED,
        "PASSED",
    );
    for (flags, cause) in [
        ("--baseline trusted.npy --abs 1", "needs one of them"),
        ("--max-l2-ratio 1", "need --baseline"),
        (
            "--baseline flat.npy --max-l2-ratio 1",
            "the baseline has the shape [4]",
        ),
        ("--each-slice 0", "no gate"),
        ("--each-slice -3 --max-nmse 1", "no axis -3"),
        ("--min-cosine 2", "from -1 to 1"),
        ("--tolerance ulps=1 --abs 1", "cannot be used with"),
        ("--actual-permute 0,0", "each axis"),
        ("--actual-permute 0,2,1", "has the 3 axes"),
        ("--heat-map ./a.npy", "would be overwritten"),
        ("--abs 0 --ignore-below 1e-6", "give both_below"),
        ("--tightest most", "not a form of bound"),
    ] {
        folder.expect(&format!("e.npy a.npy {flags}"), REFUSED, cause);
    }
}

#[test]
fn the_tightest_tolerance_passes() {
    let folder = Folder::of([
        ("e.npy", f32_npy(&[2], &[0.0, 8.0])),
        ("a.npy", f32_npy(&[2], &[0.001, 8.0123])),
    ]);
    folder.expect("e.npy a.npy --tightest abs", FAILED, "abs=0.013");
    folder.expect("e.npy a.npy --tolerance abs=0.013", PASSED, "PASSED");
    folder.expect("e.npy a.npy --tightest rel -v", FAILED, "TIGHTEST  none");
    assert_eq!(
        folder.result("e.npy a.npy --tightest abs_rel=:0.01")["tightest"],
        "abs_rel=0.0011:0.01"
    );
}

#[test]
fn a_failed_gate_is_diagnosed() {
    let expected = signal(256);
    let halved = Vec::from_iter(expected.iter().map(|value| value / 2.0));
    let folder = Folder::of([
        ("e.npy", f32_npy(&[256], &expected)),
        ("a.npy", f32_npy(&[256], &halved)),
    ]);
    folder.expect(
        "e.npy a.npy --tolerance any_finite --max-rel-l2 0.1",
        FAILED,
        "actual ≈ 0.5 × expected",
    );
}

#[test]
fn a_tensor_of_only_one_side_or_of_another_shape_fails() {
    let shaped = |shape| f32_npy(shape, &[0.0; 6]);
    let folder = Folder::of([
        ("both", model("x y")),
        ("one", model("x")),
        ("none", safetensors(&[])),
        ("wide", shaped(&[2, 3])),
        ("tall", shaped(&[3, 2])),
        ("list", shaped(&[6])),
        ("column", shaped(&[6, 1])),
    ]);
    folder.expect("both one -v", FAILED, "actual    missing");
    folder.expect("one both -v", FAILED, "expected  missing");
    folder.expect("none one -v", FAILED, "expected  missing");
    folder.expect("both one --only x", PASSED, "left out by --only: 1");
    folder.expect("wide tall", FAILED, "shapes differ");
    folder.expect("list column", FAILED, "shapes differ");
}

#[test]
fn a_rule_that_can_never_win_is_refused() {
    let folder = Folder::of([("e", model("a.w a.b b.w")), ("a", model("!a.w a.b b.w"))]);
    for (flags, cause) in [
        (
            "--rule * abs=1 --rule a.w abs=0",
            r#"put it before --rule "*""#,
        ),
        (
            "--rule a.w abs=1 --rule a.w abs=0",
            "the first match counts",
        ),
        (
            "--rule a.* abs=1 --rule b.* abs=1 --rule *.w abs=0",
            "the first match counts",
        ),
        (
            "--rule a.* abs=1 --rule *.w abs=0 --skip b.w",
            "the first match counts",
        ),
        (
            "--rule a.w abs=0 --skip a.*",
            "leaves out all that it matches",
        ),
        (
            "--rule a.w abs=0 --only b.*",
            "leaves out all that it matches",
        ),
    ] {
        folder.expect(&format!("e a {flags}"), REFUSED, cause);
    }
    folder.expect("e a --rule a.w abs=0 --rule * abs=1", FAILED, "1 of 3");
    folder.expect("e a --rule a.* abs=1 --rule *.w abs=0", PASSED, "3 of 3");
}

#[test]
fn squeezing_leaves_the_slices_where_they_were() {
    // The second row is small and wrong, which only a gate on each row sees.
    let (right, wrong) = ([10.0, 20.0, 0.1, 0.2], [10.0, 20.0, 0.2, 0.1]);
    let flags = "--squeeze --tolerance any_finite --max-rel-l2 0.1 --each-slice";
    for (expected, actual, rows, others) in [
        (
            &[1, 2, 2][..],
            &[1, 2, 2][..],
            &[1, -2][..],
            &[0, 2, -1, -3][..],
        ),
        (&[2, 2, 1], &[2, 2, 1], &[0, -3], &[1, 2, -1, -2]),
        (&[1, 2, 1, 2, 1], &[2, 2], &[1, -4, 0], &[3, -2, 4]),
    ] {
        let folder = Folder::of([
            ("e", f32_npy(expected, &right)),
            ("right", f32_npy(actual, &right)),
            ("wrong", f32_npy(actual, &wrong)),
        ]);
        for axis in rows {
            folder.expect(&format!("e wrong {flags} {axis}"), FAILED, "1 of 2 slices");
            folder.expect(&format!("e right {flags} {axis}"), PASSED, "PASSED");
        }
        for axis in others {
            folder.expect(&format!("e wrong {flags} {axis}"), PASSED, "PASSED");
        }
        folder.expect(&format!("e right {flags} 5"), REFUSED, "no axis 5");
        folder.expect(&format!("e right {flags} -6"), REFUSED, "no axis -6");
    }
}
