//! benchdnn's log lines, written out from its format strings.

use std::fmt;
use ulpcmp::compat::onednn::Compare;
use ulpcmp::{Backend, Error, Input, View};

fn log(
    compare: Compare,
    expected: &[f32],
    actual: &(impl Input<f32> + ?Sized),
    verbosity: u32,
) -> Vec<String> {
    let logs: Vec<_> = Backend::available()
        .map(|backend| {
            let mut log = String::new();
            let _ = compare
                .backend(backend)
                .run_logged(expected, actual, verbosity, &mut log)
                .unwrap();
            log
        })
        .collect();
    assert!(logs.iter().all(|log| *log == logs[0]), "{logs:#?}");
    logs[0].lines().map(String::from).collect()
}

#[test]
fn point_lines_and_maxima_that_survive_a_nan() {
    let mut actual = [2.0; 24];
    (actual[17], actual[18], actual[19]) = (7.0, f32::NAN, 2.5);
    let compare = Compare::default()
        .kind("DST")
        .threshold(0.3)
        .has_prim_ref(true)
        .output_has_nans(true);
    assert_eq!(
        log(
            compare,
            &[2.0; 24],
            &View::new(&actual, &[2, 3, 4]).unwrap(),
            6
        ),
        [
            "[COMPARE][DST]: zero_trust%=30.00% extra=has_nans:true;has_prim_ref:true;",
            "[  17][DST][1:1:1] exp_f32:           2 exp:           2 got:           7 diff:       5 rdiff:     2.5",
            "[  18][DST][1:1:2] exp_f32:           2 exp:           2 got:         nan diff:     nan rdiff:     nan",
            "[COMPARE_STATS][DST]: trh=0.3 err_max_diff:       5 err_max_rdiff:     2.5 all_max_diff:       5 all_max_rdiff:     2.5",
            "[COMPARE_TRUST][DST]: z: 0% (>30%) (z: 0, total: 24)",
        ]
    );
}

#[test]
fn norm_lines() {
    let compare = Compare::default().norm_mode(true).kind("WEI");
    assert_eq!(
        log(compare, &[3.0, 4.0], &[3.0, 5.0], 6),
        [
            "[COMPARE][WEI]: zero_trust%=30.00% extra=use_norm:true;",
            "[WEI][L0] = 0.25",
            "[WEI][L1] exp:       7 got:       8 diff:       1 rel_diff:0.142857",
            "[WEI][L2] exp:       5 got: 5.83095 diff:       1 rel_diff:     0.2",
            "[WEI][L8] exp:       4 got:       5 diff:       1 rel_diff:    0.25",
            "[COMPARE_STATS][WEI]: trh=0 (compare against [L2] rel_diff)",
        ]
    );
}

#[test]
fn each_verbosity_adds_its_lines() {
    let (point, ones, zeros) = (Compare::default(), [1.0; 100], [0.0; 100]);
    let some_wrong: [f32; 100] = std::array::from_fn(|i| if i % 5 == 0 { 2.0 } else { 1.0 });
    for (compare, expected, actual, counts) in [
        (point, ones, ones, [0, 0, 0, 3, 3, 103]),
        (point, zeros, zeros, [0, 0, 1, 3, 3, 103]),
        (point, ones, some_wrong, [11, 11, 11, 13, 23, 103]),
        (point.norm_mode(true), ones, ones, [0, 0, 0, 2, 2, 106]),
        (
            point.norm_mode(true),
            ones,
            some_wrong,
            [5, 5, 5, 6, 6, 106],
        ),
    ] {
        assert_eq!(
            [0, 1, 2, 6, 10, 99].map(|verbosity| log(compare, &expected, &actual, verbosity).len()),
            counts
        );
    }
    assert_eq!(
        log(point, &zeros, &zeros, 2),
        ["[COMPARE_TRUST]: z:100% (>30%) (z: 100, total: 100)"]
    );
}

#[test]
fn numbers_are_in_the_general_format_of_c() {
    for (value, text) in [
        (-0.0, "-0"),
        (100_000.0, "100000"),
        (100_000.5, "100000"),
        (999_999.5, "1e+06"),
        (1_234_565.0, "1.23456e+06"),
        (1e-4, "0.0001"),
        (-1.234_567_8e-4, "-0.000123457"),
        (1e-5, "1e-05"),
        (1e-45, "1.4013e-45"),
        (f32::MAX, "3.40282e+38"),
        (f32::NEG_INFINITY, "-inf"),
    ] {
        let lines = log(Compare::default(), &[value], &[7.0], 0);
        assert!(
            lines[0].starts_with(&format!("[   0][0] exp_f32:{text:>12} exp:")),
            "{lines:?}"
        );
    }
}

#[test]
fn a_full_log_is_an_error() {
    struct Full;

    impl fmt::Write for Full {
        fn write_str(&mut self, _: &str) -> fmt::Result {
            Err(fmt::Error)
        }
    }

    let outcome = Compare::default().run_logged(&[1.0], &[1.0f32], 6, &mut Full);
    assert!(matches!(outcome, Err(Error::LogFailed { .. })));
}
