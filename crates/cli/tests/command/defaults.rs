//! Wrong data fails without any option, and its correct twin passes: in memory, and in tiles.

use crate::*;

/// More than one tile.
const LEN: usize = 1 << 17;

/// `flags` fail `wrong` with this phrase, and pass `right`.
fn assert_separates(values: [&dyn Fn(usize, f32) -> f32; 3], flags: &str, phrase: &str) {
    for len in [64, LEN] {
        let [expected, right, wrong] = values.map(|value| {
            let values = signal(len)
                .into_iter()
                .enumerate()
                .map(|(index, x)| value(index, x));
            f32_npy(&[len], &Vec::from_iter(values))
        });
        let folder = Folder::of([
            ("e.npy", expected),
            ("right.npy", right),
            ("wrong.npy", wrong),
        ]);
        folder.expect(format!("e.npy right.npy {flags}").trim(), PASSED, "PASSED");
        folder.expect(format!("e.npy wrong.npy {flags}").trim(), FAILED, phrase);
    }
}

#[test]
fn zeros_fail_against_small_values() {
    for flags in ["", "--nan-equal", "--max-nmse 2"] {
        assert_separates(
            [&|_, x| 2e-6 * x, &|_, x| 2.002e-6 * x, &|_, _| 0.0],
            flags,
            "give a tolerance",
        );
    }
}

#[test]
fn a_gate_holds_for_the_scores_beside_a_mask() {
    let scores = |factor: f32| {
        move |index: usize, x: f32| {
            if index % (LEN - 64) < 32 {
                -3e4
            } else {
                factor * x / 99.0
            }
        }
    };
    let sides: [&dyn Fn(usize, f32) -> f32; 3] = [&scores(1.0), &scores(1.001), &scores(-1.0)];
    assert_separates(sides, "--tolerance any_finite --max-rel-l2 0.05", "huge");
    assert_separates(sides, "--tolerance any_finite --min-pearson 0.9", "huge");
    assert_separates(
        sides,
        "--tolerance any_finite --max-nmse 0.01 --ignore-below -1e3",
        "NMSE",
    );
}

#[test]
fn a_mask_that_leaves_nothing_fails() {
    let folder = Folder::of([
        ("e.npy", f32_npy(&[1], &[-300.0])),
        ("a.npy", f32_npy(&[1], &[-5.0])),
    ]);
    folder.expect(
        "e.npy a.npy --ignore-below -1",
        FAILED,
        "set min_compared to 0",
    );
    folder.expect(
        "e.npy a.npy --ignore-below -1 --min-compared 0",
        PASSED,
        "PASSED",
    );
}

#[test]
fn an_overflow_passes_only_a_bound_on_rounding() {
    let folder = Folder::of([
        ("e.npy", f32_npy(&[2], &[1e30, 1.0])),
        ("a.npy", npy("<f2", &[2], &[0, 0x7c, 0, 0x3c])),
    ]);
    for flags in [
        "--abs 0",
        "--tolerance any_finite --max-rel-l2 0.05",
        "--ulps 0 --max-rel-l2 0.05",
    ] {
        folder.expect(&format!("e.npy a.npy {flags}"), FAILED, "FAILED");
    }
    folder.expect("e.npy a.npy --ulps 0", PASSED, "PASSED");
}
