//! The flags for bounds, modifiers, budgets, guards and gates, on one tensor.

use crate::files::safetensors;
use crate::*;
use ulpcmp::Backend;

fn list(values: &[f32]) -> Vec<u8> {
    f32_npy(&[values.len()], values)
}

fn pair(expected: &[f32], actual: &[f32]) -> Folder {
    Folder::of([("e", list(expected)), ("a", list(actual))])
}

#[test]
fn each_flag_turns_a_verdict() {
    let cases: [(&[f32], &[f32], &str, &str); 17] = [
        (&[2.0], &[2.5], "--abs 0.5", "--abs 0.25"),
        (&[2.0], &[2.5], "--rel 0.25", "--rel 0.2"),
        (&[2.0], &[2.5], "--abs-rel 0 0.25", "--abs-rel 0.25 0"),
        (&[2.0], &[2.0000005], "--ulps 2", "--ulps 1"),
        (&[2.0], &[2.0000005], "--ulp-error 4", "--ulp-error 3.9"),
        (
            &[0.0, 8.0],
            &[0.5, 10.0],
            "--abs 0.5 --rel 0.25",
            "--abs 0.5 --ulps 9 --ulp-error 9",
        ),
        (&[2.0], &[2.5], "--both-below 3", "--both-below 2.5"),
        (&[1e-40], &[0.0], "--ulps 0 --flush-subnormals", "--ulps 0"),
        (
            &[2.0],
            &[2.5],
            "--rel 0.2 --symmetric",
            "--rel 0.19 --symmetric",
        ),
        (&[f32::NAN], &[f32::NAN], "--nan-equal", ""),
        (&[0.0], &[-0.0], "", "--signed-zeros"),
        (&[0.0], &[-0.0], "--ulps 0", "--bitwise"),
        (&[f32::INFINITY], &[f32::MAX], "--saturating", ""),
        (
            &[1.0, 2.0],
            &[1.0, 3.0],
            "--outliers 1 --outlier-abs 1",
            "--outliers 1 --outlier-ulps 1",
        ),
        (
            &[1.0, 2.0],
            &[1.0, 3.0],
            "--outlier-fraction 0.5 --outlier-rel 1",
            "--outlier-fraction 0.4 --outlier-rel 1",
        ),
        (&[1.0], &[1.0], "--min-compared 1", "--min-compared 2"),
        (
            &[0.0, 1.0],
            &[0.0, 1.0],
            "--max-zero-fraction 0.5",
            "--max-zero-fraction 0.4",
        ),
    ];
    for (expected, actual, passing, failing) in cases {
        let folder = pair(expected, actual);
        folder.expect(&format!("e a {passing}"), PASSED, "PASSED  1 of 1 tensors");
        folder.expect(&format!("e a {failing}"), FAILED, "FAILED  1 of 1 tensors");
    }
}

#[test]
fn an_overflow_may_become_nan_only_with_its_flag() {
    let nan = safetensors(&[("x", "F8_E4M3", &[1], &[0x7f])]);
    let folder = Folder::of([
        ("beyond", list(&[1e6])),
        ("tie", list(&[464.0])),
        ("nan", nan),
    ]);
    folder.expect("beyond nan --overflow-to-nan -v", PASSED, "0 of 1");
    folder.expect("beyond nan", FAILED, "overflow_to_nan() accepts");
    folder.expect("tie nan --overflow-to-nan", FAILED, "1 of 1");
}

#[test]
fn a_gate_must_hold_besides_the_bounds() {
    let folder = pair(&[3.0, 4.0], &[3.0, 4.5]);
    for (gate, met, missed) in [
        ("max-rel-l2", 0.11, 0.09),
        ("max-nmse", 0.011, 0.009),
        ("min-snr-db", 19.0, 21.0),
    ] {
        folder.expect(&format!("e a -v --abs 1 --{gate} {met}"), PASSED, "NORMS");
        folder.expect(
            &format!("e a --abs 1 --{gate} {missed}"),
            FAILED,
            "FAILED  gate",
        );
        folder.expect(&format!("e a --{gate} {met}"), FAILED, "1 of 2");
    }
    let infinite = pair(&[f32::INFINITY], &[f32::INFINITY]);
    infinite.expect("e a -v", PASSED, "NORMS  none");
    infinite.expect("e a --max-nmse 1", REFUSED, "need a finite pair");
}

#[test]
fn figures_have_every_digit_on_every_back_end() {
    let folder = pair(&[1.0, 0.0], &[1.0, 0.1]);
    for backend in Backend::available() {
        let arguments = format!("e a --figures --backend {backend}");
        let text = folder.expect(&arguments, FAILED, &format!("the {backend} back end"));
        for figure in [
            ["diff_l1", "0.10000000149011612"],
            ["first_failure", "1"],
            ["max_ulp_error", "-"],
        ] {
            assert!(
                text.lines().any(|line| line.split_whitespace().eq(figure)),
                "{text}"
            );
        }
    }
}

#[test]
fn bad_flags_are_refused() {
    let folder = pair(&[1.0], &[1.0]);
    for (flags, cause) in [
        ("--abs -1e-3", "number that is not negative"),
        ("--rel nan", "needs a finite number"),
        ("--ulps 1.5", "invalid value"),
        ("--abs-rel 1", "2 values required"),
        ("--abs 1 --abs 2", "multiple times"),
        ("--bitwise --abs-rel 1 1", "cannot be used with"),
        ("--bitwise --nan-equal", "no bound or modifier"),
        ("--outliers 1", "--outlier-abs"),
        ("--outlier-abs 1", "--outliers"),
        ("--outlier-fraction 2 --outlier-abs 1", "from 0 to 1"),
        ("--max-nmse -1", "must not be negative"),
        ("--backend abacus", "portable"),
        ("--only y", "neither file"),
        ("--loose", "unexpected argument"),
    ] {
        let text = folder.expect(&format!("e a {flags}"), REFUSED, cause);
        assert!(text.starts_with("error: "), "{text}");
    }
}
