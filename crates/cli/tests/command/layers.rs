//! The layers of a model: their order, the origin of an error, exported graphs, baselines and logits.

use crate::files::{npz, safetensors_with_header};
use crate::*;
use serde_json::json;

/// A layer's name, the number of its signal, and its relative error.
type Layer<'a> = (&'a str, usize, f32);

fn values(&(_, number, error): &Layer) -> Vec<f32> {
    let own = signal(64 * (number + 1)).split_off(64 * number);
    own.iter()
        .map(|value| (value - 1.5) * (1.0 + error))
        .collect()
}

fn in_order(layers: &[Layer]) -> Vec<u8> {
    let files = Vec::from_iter(layers.iter().map(|layer| f32_npy(&[64], &values(layer))));
    npz(
        true,
        &Vec::from_iter(
            layers
                .iter()
                .zip(&files)
                .map(|(layer, file)| (layer.0, &file[..])),
        ),
    )
}

/// The data lies in the order of the names.
fn with_metadata(layers: &[Layer], metadata: serde_json::Value) -> Vec<u8> {
    let (mut layers, mut header, mut data) = (
        layers.to_vec(),
        json!({"__metadata__": metadata}),
        Vec::new(),
    );
    layers.sort_by_key(|layer| layer.0);
    for layer in layers {
        header[layer.0] =
            json!({"dtype": "F32", "shape": [64], "data_offsets": [data.len(), data.len() + 256]});
        data.extend(floats(&values(&layer)));
    }
    safetensors_with_header(&header.to_string(), &data)
}

fn model(errors: [f32; 4]) -> Vec<Layer<'static>> {
    (0..4)
        .map(|at| (["in", "up", "down", "head"][at], at, errors[at]))
        .collect()
}

#[test]
fn the_origin_has_the_largest_jump_and_not_the_first_failure() {
    let folder = Folder::of([("e.npz", in_order(&model([0.0; 4])))]);
    for (errors, origin) in [
        ([3e-5, 5e-5, 1e-2, 3e-2], json!("down")),
        ([3e-6, 9e-6, 2e-5, 6e-5], json!(null)),
        ([1.0, 1.0, f32::NAN, f32::NAN], json!("down")),
    ] {
        folder.put("a.npz", in_order(&model(errors)));
        let run = folder.json("e.npz a.npz");
        assert_eq!((&run["origin"], &run["passed"]), (&origin, &json!(false)));
    }
    folder.put("a.npz", in_order(&model([3e-5, 5e-5, 1e-2, 3e-2])));
    let run = folder.json("e.npz a.npz");
    assert_eq!(
        (&run["first_failed"], &run["next_candidates"]),
        (&json!("in"), &json!(["in", "head"]))
    );
    folder.expect("e.npz a.npz", FAILED, "at the origin: \"down\"");
    folder.expect(
        "e.npz a.npz --rel 1",
        PASSED,
        "\norigin: \"down\", whose L2 error is 200.2 × the largest",
    );
}

#[test]
fn the_order_of_names_gives_no_origin_and_no_first() {
    let (broken, order) = (model([0.0, 0.1, 0.1, 0.1]), r#"["in","up","down","head"]"#);
    let folder = Folder::of([
        ("e", with_metadata(&model([0.0; 4]), json!({}))),
        ("a", with_metadata(&broken, json!({}))),
        (
            "saved",
            with_metadata(&broken, json!({"ulpcmp.order": order})),
        ),
        (
            "stale",
            with_metadata(&broken, json!({"ulpcmp.order": r#"["in","up"]"#})),
        ),
        (
            "damaged",
            with_metadata(&broken, json!({"ulpcmp.order": "in"})),
        ),
        ("order", b"in\nup\ndown\nhead".to_vec()),
    ]);
    for files in ["e a", "e stale"] {
        let text = folder.expect(files, FAILED, "only in the order of their names");
        assert!(
            !text.contains("first failed") && !text.contains("origin:"),
            "{text}"
        );
        let run = folder.json(files);
        assert_eq!(
            (&run["first_failed"], &run["origin"]),
            (&json!("down"), &json!(null))
        );
    }
    for files in ["e saved", "e a --order order"] {
        assert_eq!(folder.json(files)["origin"], "up");
    }
    folder.expect("e damaged", REFUSED, "ulpcmp.order is no list");
}

#[test]
fn a_following_run_has_limits_of_its_own() {
    let metadata =
        json!({"ulpcmp.order": r#"["in","up","down","head"]"#, "ulpcmp.follows": "true"});
    let run = |errors| with_metadata(&model(errors), metadata.clone());
    let folder = Folder::of([
        ("e.npz", in_order(&model([0.0; 4]))),
        ("right", run([0.0, 5e-6, 0.0, 0.0])),
        ("wrong", run([7e-6, 0.0, 9e-6, 0.0])),
    ]);
    assert!(
        !folder
            .expect("e.npz right", PASSED, "4 of 4")
            .contains("origin")
    );
    folder.expect(
        "e.npz wrong",
        FAILED,
        "origin: \"down\", whose L2 error is 1.",
    );
    assert!(
        !folder
            .expect("e.npz wrong --max-rel-l2 1e-5", PASSED, "4 of 4")
            .contains("origin")
    );
    for flag in ["--max-kl 1", "--baseline wrong"] {
        folder.expect(&format!("e.npz wrong {flag}"), FAILED, "2 of 4");
    }
    folder.expect("e.npz right --ulps 1", FAILED, "1 of 4");
}

#[test]
fn common_leaves_out_what_one_side_lacks() {
    let folder = Folder::of([
        ("e.npz", in_order(&model([0.0; 4]))),
        ("right.npz", in_order(&[("up", 1, 0.0), ("extra", 7, 0.0)])),
        ("wrong.npz", in_order(&[("up", 1, 0.1), ("extra", 7, 0.0)])),
        ("other.npz", in_order(&[("extra", 7, 0.0)])),
    ]);
    folder.expect("e.npz right.npz", FAILED, "missing");
    folder.expect(
        "e.npz right.npz --common",
        PASSED,
        r#"left out by --common: 4: ["in", "down", "head", "extra"]"#,
    );
    folder.expect("e.npz wrong.npz --common", FAILED, "1 of 1");
    folder.expect(
        "e.npz other.npz --common",
        REFUSED,
        "no name is on both sides",
    );
}

#[test]
fn pairing_by_value_shows_its_pairs() {
    let export = |error| {
        in_order(&[
            ("n3", 3, error),
            ("n2", 2, error),
            ("extra", 7, 0.0),
            ("n1", 1, 1e-7),
            ("n0", 0, 0.0),
        ])
    };
    let folder = Folder::of([
        ("e.npz", in_order(&model([0.0; 4]))),
        ("right.npz", export(0.0)),
        ("wrong.npz", export(0.1)),
    ]);
    folder.expect(
        "e.npz right.npz --pair-by-value --common",
        PASSED,
        "\"down\" is paired with \"n2\"",
    );
    folder.expect(
        "e.npz right.npz --pair-by-value",
        FAILED,
        "[\"extra (no partner)\"]",
    );
    folder.expect(
        "e.npz wrong.npz --pair-by-value --common",
        FAILED,
        "origin: \"down\"",
    );
    folder.expect(
        "e.npz wrong.npz --pair-by-value --only up",
        PASSED,
        "1 of 1",
    );
}

#[test]
fn pairing_by_value_hides_no_broken_layer_behind_its_neighbour() {
    const FLAGS: &str = "e.npz a.npz --pair-by-value --common --rel 0.05";
    // The second layer changes its input by nothing, or by less than the tolerance.
    for change in [0.0, 0.01] {
        let folder = Folder::of([("e.npz", in_order(&[("x", 0, 0.0), ("y", 0, change)]))]);
        folder.put(
            "a.npz",
            in_order(&[("n0", 0, 1e-6), ("n1", 0, change + 1e-6)]),
        );
        folder.expect(FLAGS, PASSED, "\"y\" is paired with \"n1\"");
        folder.put("a.npz", in_order(&[("n0", 0, 1e-6), ("n1", 5, 0.0)]));
        folder.expect(FLAGS, FAILED, "1 of 2 tensors: [\"y\"]");
        folder.expect(&format!("{FLAGS} --skip y"), PASSED, "1 of 1");
    }
    let folder = Folder::of([
        ("e.npz", in_order(&[("x", 0, 0.0), ("y", 0, 0.01)])),
        (
            "a.npz",
            in_order(&[("n0", 0, 1e-6), ("copy", 0, 1e-6), ("n1", 5, 0.0)]),
        ),
    ]);
    folder.expect(FLAGS, FAILED, "\"y\" is paired with \"n1\"");
}

#[test]
fn a_baseline_alone_allows_twice_its_error() {
    let run = |error| in_order(&model([error; 4]));
    let folder = Folder::of([
        ("e.npz", run(0.0)),
        ("b.npz", run(0.01)),
        ("right.npz", run(0.019)),
        ("wrong.npz", run(0.021)),
        ("exact.npy", f32_npy(&[2], &[1.5, 3.0])),
        ("near.npy", f32_npy(&[2], &[1.5f32.next_up(), 3.0])),
    ]);
    folder.expect("e.npz right.npz --baseline b.npz", PASSED, "4 of 4");
    folder.expect("e.npz wrong.npz --baseline b.npz", FAILED, "max_l2_ratio");
    folder.expect(
        "e.npz right.npz --baseline b.npz --rule up abs=0",
        FAILED,
        "1 of 4",
    );
    folder.expect("exact.npy near.npy --baseline exact.npy", PASSED, "1 of 1");
    folder.expect("e.npz right.npz --baseline e.npz", FAILED, "4 of 4");
    let rule = "--baseline b.npz --rule up --abs~1~--max-l2-ratio~3";
    folder.expect(&format!("e.npz right.npz {rule}"), PASSED, "4 of 4");
    folder.expect(&format!("e.npz wrong.npz {rule}"), FAILED, "3 of 4");
    // A ratio keeps the default tolerance beside it.
    folder.expect(
        "e.npz right.npz --baseline b.npz --max-l2-ratio 2",
        FAILED,
        "4 of 4",
    );
    folder.expect(
        "e.npz right.npz --baseline b.npz --abs 1",
        REFUSED,
        "--max-l2-ratio",
    );
}

#[test]
fn tiles_keep_the_rows_of_logits_whole() {
    const SHAPE: [usize; 2] = [5, 70_001];
    let expected = signal(SHAPE[0] * SHAPE[1]);
    let mut actual = Vec::from_iter(expected.iter().map(|logit| logit + 3.0));
    let folder = Folder::of([
        ("e.npy", f32_npy(&SHAPE, &expected)),
        ("shifted.npy", f32_npy(&SHAPE, &actual)),
    ]);
    actual[4 * SHAPE[1] - 1] = 20.0;
    folder.put("a.npz", npz(true, &[("a", &f32_npy(&SHAPE, &actual))]));
    folder.expect("e.npy shifted.npy --max-kl 1e-6", PASSED, "1 of 1");
    folder.expect(
        "e.npy shifted.npy --max-kl 1e-6 --abs 1",
        FAILED,
        "exceed abs=1",
    );
    for memory in [1, 64] {
        let gate =
            &folder.result(&format!("e.npy a.npz --max-kl 0.01 --memory {memory}"))["gates"][0];
        assert_eq!(
            json!([gate["passed"], gate["worst_row"], gate["moved_rows"]]),
            json!([false, 3, 1])
        );
    }
    folder.put("long.npy", f32_npy(&[expected.len()], &expected));
    folder.expect(
        "long.npy long.npy --max-kl 1 --memory 1",
        REFUSED,
        "does not fit in --memory",
    );
    folder.put("column.npy", f32_npy(&[4, 1], &expected[..4]));
    for flag in ["", "--squeeze"] {
        folder.expect(
            &format!("column.npy column.npy --max-kl 1 {flag}"),
            REFUSED,
            "last axis",
        );
    }
}
