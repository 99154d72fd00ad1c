//! A tensor that does not fit in memory gives the report of one pass, in every layout.

use crate::files::{npz, safetensors};
use crate::*;
use serde_json::{Value, json};
use ulpcmp::{Comparison, Outcome, Scaled, Tolerance, View};
use ulpcmp_host::json::result;

const SHAPE: [usize; 3] = [5, 301, 403];
const LEN: usize = SHAPE[0] * SHAPE[1] * SHAPE[2];

fn coordinates(index: usize) -> [usize; 3] {
    [
        index / SHAPE[2] / SHAPE[1],
        index / SHAPE[2] % SHAPE[1],
        index % SHAPE[2],
    ]
}

fn column_major<T: Copy>(values: &[T]) -> Vec<T> {
    let at = |index: usize| {
        values[(index % SHAPE[0] * SHAPE[1] + index / SHAPE[0] % SHAPE[1]) * SHAPE[2]
            + index / SHAPE[0] / SHAPE[1]]
    };
    (0..LEN).map(at).collect()
}

/// The expected values, and actual ones with noise and a box of zeros.
fn arrays() -> [Vec<f32>; 2] {
    let expected = signal(LEN);
    let actual = |(index, value): (usize, &f32)| match coordinates(index) {
        [3, 250..258, 300..316] => 0.0,
        _ => value.next_up(),
    };
    let actual = expected.iter().enumerate().map(actual).collect();
    [expected, actual]
}

#[track_caller]
fn assert_same_report(found: &Value, outcome: Outcome) {
    for (key, wanted) in result(&ulpcmp_host::Verdict::new(outcome, None))
        .as_object()
        .unwrap()
    {
        assert!(
            matches!(&**key, "norms" | "findings" | "diagnosed_part") || found[key] == *wanted,
            "{key}: {found}"
        );
    }
}

#[test]
fn every_order_and_container_gives_the_report_of_one_pass() {
    let [expected, actual] = arrays();
    let by_columns = |values| npy("<f4 F", &SHAPE, &floats(&column_major(values)));
    let folder = Folder::of([
        ("e.npy", f32_npy(&SHAPE, &expected)),
        ("ef.npy", by_columns(&expected)),
        ("a.npy", f32_npy(&SHAPE, &actual)),
        ("a.npz", npz(true, &[("x", &f32_npy(&SHAPE, &actual))])),
        ("af.npz", npz(true, &[("x", &by_columns(&actual))])),
    ]);
    let view = View::new(&expected, &SHAPE).unwrap();
    let comparison = Comparison::new(&view, &actual);
    let norms = ulpcmp_host::json::norms(&comparison.norms().unwrap());
    for files in [
        "e.npy a.npy",
        "e.npy a.npz",
        "e.npy af.npz",
        "ef.npy af.npz",
        "ef.npy a.npy",
    ] {
        for memory in [1, 64] {
            let found = folder.result(&format!("{files} --memory {memory}"));
            assert_same_report(&found, comparison.report().unwrap().into());
            assert_eq!(
                found["findings"][0]["box"],
                json!([[3, 4], [250, 258], [300, 316]]),
                "{files}"
            );
            assert_eq!(found["diagnosed_part"].is_null(), memory == 64);
            match files.contains('f') {
                true => assert!(
                    (found["norms"]["diff_l2"].as_f64().unwrap()
                        / norms["diff_l2"].as_f64().unwrap()
                        - 1.0)
                        .abs()
                        < 1e-12
                ),
                false => assert_eq!(found["norms"], norms),
            }
        }
    }
}

#[test]
fn gates_and_the_tightest_tolerance_need_no_more_memory() {
    let [expected, actual] = arrays();
    let trusted = Vec::from_iter(expected.iter().map(|value| value + 0.125));
    let folder = Folder::of([
        ("e.npy", f32_npy(&SHAPE, &expected)),
        ("a.npy", f32_npy(&SHAPE, &actual)),
        ("t.npy", f32_npy(&SHAPE, &trusted)),
    ]);
    let flags = "--baseline t.npy --max-l2-ratio 1 --max-linf-ratio 1 --min-cosine 0.5 --tightest abs --outliers 9 --outlier-abs 9";
    let [tiled, whole] =
        [1, 64].map(|memory| folder.result(&format!("e.npy a.npy {flags} --memory {memory}")));
    let (view, budget) = (
        View::new(&expected, &SHAPE).unwrap(),
        ulpcmp::Budget::count(9, Tolerance::abs(9.0)),
    );
    let comparison = Comparison::new(&view, &actual);
    let ratio = comparison
        .baseline(&trusted)
        .gate(ulpcmp::Gate::MaxL2Ratio(1.0))
        .unwrap();
    assert_eq!(
        (&tiled["gates"][1]["figure"], &tiled["gates"][2]["passed"]),
        (&json!(ratio), &json!(false))
    );
    assert_eq!(tiled["gates"], whole["gates"]);
    assert_eq!(
        tiled["tightest"],
        comparison
            .budget(budget)
            .tightest(ulpcmp::BoundForm::Abs)
            .unwrap()
            .unwrap()
            .to_string()
    );

    for gates in [
        "--min-pearson 0.9999",
        "--min-pearson 0.9 --each-slice 0",
        "--max-rel-l2 0.1 --each-slice 1",
        "--min-cosine 0.999 --each-slice -1",
        "--baseline t.npy --max-l2-ratio 0.1 --ignore-below -1",
        "--baseline t.npy --max-l2-ratio 1 --ignore-below -1 --each-slice 1",
    ] {
        let [tiled, whole] = [1, 64].map(|memory| {
            folder.result(&format!("e.npy a.npy --abs 9 {gates} --memory {memory}"))["gates"][0]
                .take()
        });
        let figure = |gate: &Value| gate["figure"].as_f64().unwrap();
        assert!(
            (figure(&tiled) / figure(&whole) - 1.0).abs() < 1e-12,
            "{gates}"
        );
        assert_eq!(tiled["passed"], whole["passed"]);
        assert_eq!(tiled["passed"], gates.ends_with('0'), "{gates}");
    }
}

#[test]
fn threads_give_the_report_and_the_norms_of_one_pass() {
    // Over two spans, which end inside rows.
    let shape = [3, 1001, 2999];
    let expected = signal(shape.iter().product());
    let mut actual = Vec::from_iter(expected.iter().map(|value| value * 1.001));
    actual[8_999_000] = 50.0;
    let folder = Folder::of([
        ("e", f32_npy(&shape, &expected)),
        ("a", f32_npy(&shape, &actual)),
    ]);
    let view = View::new(&expected, &shape).unwrap();
    let comparison = Comparison::new(&view, &actual).tolerance(Tolerance::abs(1.0));
    let found = folder.result("e a --abs 1 --memory 2 --tightest abs");
    assert_same_report(&found, comparison.report().unwrap().into());
    assert_eq!(
        found["norms"],
        ulpcmp_host::json::norms(&comparison.norms().unwrap())
    );
    let tightest = comparison
        .tightest(ulpcmp::BoundForm::Abs)
        .unwrap()
        .unwrap();
    assert_eq!(found["tightest"], tightest.to_string());
}

#[test]
fn tiles_may_cut_blocks_and_bytes() {
    let codes = Vec::from_iter((0..LEN).map(|index| (index * index % 13) as u8));
    let nibbles = Vec::from_iter(
        codes
            .chunks(2)
            .map(|pair| pair[0] | pair.get(1).unwrap_or(&0) << 4),
    );
    let expected = signal(LEN);
    let folder = Folder::of([
        ("e.npy", f32_npy(&SHAPE, &expected)),
        (
            "ef.npy",
            npy("<f4 F", &SHAPE, &floats(&column_major(&expected))),
        ),
    ]);
    let (view, codes) = (
        View::new(&expected, &SHAPE).unwrap(),
        View::new(&codes, &SHAPE).unwrap(),
    );
    for block in [[2, 7, 96], [5, 1, 403], [1, 200, 3]] {
        let counts = Vec::from_iter(
            SHAPE
                .iter()
                .zip(block)
                .map(|(extent, block)| extent.div_ceil(block)),
        );
        let scales = signal(counts.iter().product());
        folder.put(
            "a",
            safetensors(&[
                ("x", "U4", &SHAPE, &nibbles),
                ("x.s", "F32", &counts, &floats(&scales)),
            ]),
        );
        let scaled = Scaled::blocks(&codes, &block, &scales).unwrap();
        let report = Comparison::new(&view, &scaled)
            .tolerance(Tolerance::abs(20.0))
            .report()
            .unwrap();
        for name in ["e.npy", "ef.npy"] {
            let [planes, rows, columns] = block;
            let mut found = folder.result(&format!("{name} a --abs 20 --memory 1 --actual-scale {{}}.s --actual-block {planes},{rows},{columns}"));
            assert_eq!(found["actual_type"], "u4");
            found["actual_type"] = "u8".into();
            assert_same_report(&found, report.clone().into());
        }
    }
}

#[test]
fn the_part_that_is_diagnosed_has_the_worst_failure() {
    for (block, at) in [(3, 400_129), (1000, LEN - 1), (250_001, 250_002), (32, 5)] {
        let (mut codes, scales) = (vec![1; LEN], vec![1.0; LEN.div_ceil(block)]);
        codes[at] = 9;
        let folder = Folder::of([
            ("e.npy", f32_npy(&[LEN], &vec![1.0; LEN])),
            (
                "a",
                safetensors(&[
                    ("x", "U8", &[LEN], &codes),
                    ("s", "F32", &[scales.len()], &floats(&scales)),
                ]),
            ),
        ]);
        let found = folder.result(&format!(
            "e.npy a --memory 1 --actual-scale s --actual-block {block}"
        ));
        let [start, end] =
            [0, 1].map(|side| found["diagnosed_part"][0][side].as_u64().unwrap() as usize);
        assert!(
            (start..end).contains(&at) && end - start > 50_000,
            "{block}: {start}..{end}"
        );
    }
}

#[test]
fn the_tightest_tolerance_of_tiles_is_that_of_the_whole() {
    let [mut expected, mut actual] = arrays();
    expected[..100_000].fill(-9e9);
    actual[..100_000].fill(-8e9);
    let folder = Folder::of([
        ("e", f32_npy(&SHAPE, &expected)),
        ("a", f32_npy(&SHAPE, &actual)),
    ]);
    actual[LEN / 2] = f32::NAN;
    folder.put("nan", f32_npy(&SHAPE, &actual));
    let tightest = |arguments: &str| {
        let [tiled, whole] = [1, 64].map(|memory| {
            folder.result(&format!("e {arguments} --memory {memory}"))["tightest"].take()
        });
        assert_eq!(tiled, whole, "{arguments}");
        tiled
    };
    assert_eq!(tightest("a --tightest abs --ignore-below -1e9"), "abs=2.5");
    assert_eq!(
        tightest("a --tightest rel --max-zero-fraction 0.5"),
        "rel=1.0"
    );
    assert!(tightest("a --tightest ulps").is_string());
    assert!(tightest("a --tightest rel --max-zero-fraction 0").is_null());
    assert!(tightest("a --tightest rel --min-compared 999999").is_null());
    assert!(tightest("nan --tightest abs").is_null());
    for budget in [
        "--outliers 100",
        "--outliers 128",
        "--outlier-fraction 0.3",
        "--outlier-fraction 1",
    ] {
        for form in ["abs", "rel", "ulps"] {
            let flags = format!("--tightest {form} {budget} --ignore-below -1e9");
            assert!(tightest(&format!("a {flags} --outlier-abs 9")).is_string());
        }
        assert!(tightest(&format!("a --tightest abs {budget} --outlier-abs 1")).is_string());
        assert!(tightest(&format!("nan --tightest abs {budget} --outlier-abs 1e10")).is_null());
    }
}
