//! The whole program, on small files that each test writes.

use super::{Status, Status::*, run};
use safetensors::{Dtype, Dtype::*, tensor::TensorView};
use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use ulpcmp::Backend;

/// A file that lasts as long as this value.
struct Dump(PathBuf);

impl Dump {
    fn raw(bytes: &[u8]) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        let path =
            std::env::temp_dir().join(format!("ulpcmp-dumps-{}-{number}", std::process::id()));
        std::fs::write(&path, bytes).unwrap();
        Self(path)
    }

    fn of(tensors: &[(&str, Dtype, &[usize], &[u8])]) -> Self {
        let views = tensors.iter().map(|&(name, dtype, shape, bytes)| {
            (name, TensorView::new(dtype, shape.to_vec(), bytes).unwrap())
        });
        Self::raw(&safetensors::serialize(views, None).unwrap())
    }

    fn floats(values: &[f32]) -> Self {
        let bytes = Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes()));
        Self::of(&[("x", F32, &[values.len()], &bytes)])
    }

    fn bytes_named(names: &[&str]) -> Self {
        Self::of(&Vec::from_iter(
            names.iter().map(|&name| (name, U8, &[1][..], &[7][..])),
        ))
    }
}

impl Drop for Dump {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0);
    }
}

fn arguments(expected: &Dump, actual: &Dump, flags: &str) -> Vec<OsString> {
    let files = [
        "dumps".into(),
        expected.0.clone().into(),
        actual.0.clone().into(),
    ];
    files
        .into_iter()
        .chain(flags.split_whitespace().map(OsString::from))
        .collect()
}

/// Runs the program, checks its status and a phrase, and returns all that it printed.
#[track_caller]
fn expect(expected: &Dump, actual: &Dump, flags: &str, status: Status, phrase: &str) -> String {
    let (mut out, mut errors) = (Vec::new(), Vec::new());
    let found = run(arguments(expected, actual, flags), &mut out, &mut errors);
    let has_message = !errors.is_empty();
    let text = String::from_utf8([out, errors].concat()).unwrap();
    assert_eq!(found, status, "{flags}\n{text}");
    assert_eq!(has_message, status == Refused, "{flags}\n{text}");
    assert!(text.contains(phrase), "{flags}: no {phrase:?} in\n{text}");
    text
}

/// Each type with its codes for 1 and 2.
const TYPES: [(Dtype, u64, u64); 18] = [
    (F64, 0x3ff << 52, 0x400 << 52),
    (F32, 0x3f80_0000, 0x4000_0000),
    (F16, 0x3c00, 0x4000),
    (BF16, 0x3f80, 0x4000),
    (F8_E5M2, 0x3c, 0x40),
    (F8_E4M3, 0x38, 0x40),
    (F8_E5M2FNUZ, 0x40, 0x44),
    (F8_E4M3FNUZ, 0x40, 0x48),
    (F8_E8M0, 127, 128),
    (F4, 2, 4),
    (I8, 1, 2),
    (U8, 1, 2),
    (I16, 1, 2),
    (U16, 1, 2),
    (I32, 1, 2),
    (U32, 1, 2),
    (I64, 1, 2),
    (U64, 1, 2),
];

fn two_by_two(dtype: Dtype, codes: [u64; 4]) -> Dump {
    let bytes = match dtype.bitsize() {
        4 => Vec::from_iter(codes.chunks(2).map(|pair| (pair[0] | pair[1] << 4) as u8)),
        bits => codes
            .map(|code| code.to_le_bytes()[..bits / 8].to_vec())
            .concat(),
    };
    Dump::of(&[("x", dtype, &[2, 2], &bytes)])
}

#[test]
fn every_pair_of_the_table_is_compared_and_every_other_refused() {
    for (e, e_one, e_two) in TYPES {
        let expected = two_by_two(e, [e_one, e_two, e_one, e_one]);
        for (a, one, two) in TYPES {
            let (right, wrong) = (
                two_by_two(a, [one, two, one, one]),
                two_by_two(a, [one, two, two, one]),
            );
            if e == a || a != F8_E8M0 && (e == F64 || e == F32 && a.bitsize() <= 32) {
                expect(&expected, &right, "", Passed, "0 of 4");
                expect(&expected, &wrong, "", Failed, "all within [1, 0]");
            } else {
                expect(&expected, &right, "", Refused, "cannot be the reference");
            }
        }
    }
}

#[test]
fn integers_keep_their_signedness() {
    for (signed, unsigned) in [(I8, U8), (I16, U16), (I32, U32), (I64, U64)] {
        let minus_one = two_by_two(F64, [(-1f64).to_bits(); 4]);
        expect(
            &minus_one,
            &two_by_two(signed, [u64::MAX; 4]),
            "",
            Passed,
            "0 of 4",
        );
        expect(
            &minus_one,
            &two_by_two(unsigned, [u64::MAX; 4]),
            "",
            Failed,
            "4 of 4",
        );
    }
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
        let (expected, actual) = (Dump::floats(expected), Dump::floats(actual));
        expect(
            &expected,
            &actual,
            passing,
            Passed,
            "PASSED  1 of 1 tensors",
        );
        expect(
            &expected,
            &actual,
            failing,
            Failed,
            "FAILED  1 of 1 tensors",
        );
    }
}

#[test]
fn an_overflow_may_become_nan_only_with_its_flag() {
    let nan = Dump::of(&[("x", F8_E4M3, &[1], &[0x7f])]);
    let (beyond, tie) = (Dump::floats(&[1e6]), Dump::floats(&[464.0]));
    expect(&beyond, &nan, "--overflow-to-nan", Passed, "0 of 1");
    expect(&beyond, &nan, "", Failed, "overflow_to_nan() accepts");
    expect(&tie, &nan, "--overflow-to-nan", Failed, "1 of 1");
}

#[test]
fn a_gate_must_hold_besides_the_bounds() {
    let (expected, actual) = (Dump::floats(&[3.0, 4.0]), Dump::floats(&[3.0, 4.5]));
    for (gate, met, missed) in [
        ("max-rel-l2", 0.11, 0.09),
        ("max-nmse", 0.011, 0.009),
        ("min-snr-db", 19.0, 21.0),
    ] {
        expect(
            &expected,
            &actual,
            &format!("--abs 1 --{gate} {met}"),
            Passed,
            "NORMS",
        );
        expect(
            &expected,
            &actual,
            &format!("--abs 1 --{gate} {missed}"),
            Failed,
            "FAILED  gate",
        );
        expect(
            &expected,
            &actual,
            &format!("--{gate} {met}"),
            Failed,
            "1 of 2",
        );
    }
    let infinite = Dump::floats(&[f32::INFINITY]);
    expect(&infinite, &infinite, "", Passed, "NORMS  none");
    expect(
        &infinite,
        &infinite,
        "--max-nmse 1",
        Refused,
        "need a finite pair",
    );
}

#[test]
fn figures_have_every_digit_on_every_back_end() {
    let (expected, actual) = (Dump::floats(&[1.0, 0.0]), Dump::floats(&[1.0, 0.1]));
    for backend in Backend::available() {
        let flags = format!("--figures --backend {backend}");
        let text = expect(
            &expected,
            &actual,
            &flags,
            Failed,
            &format!("the {backend} back end"),
        );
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
    let dump = Dump::floats(&[1.0]);
    for (flags, cause) in [
        ("--abs -1e-3", "must not be negative"),
        ("--rel nan", "must be finite"),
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
        let text = expect(&dump, &dump, flags, Refused, cause);
        assert!(text.starts_with("error: "), "{text}");
    }
    expect(&dump, &dump, "--help", Passed, "Exit status");
}

#[test]
fn bad_files_are_refused() {
    let good = Dump::floats(&[1.0]);
    let bytes = std::fs::read(&good.0).unwrap();
    for len in [0, 9, bytes.len() - 1] {
        expect(
            &good,
            &Dump::raw(&bytes[..len]),
            "",
            Refused,
            "not a valid safetensors file",
        );
    }
    expect(
        &Dump(good.0.with_extension("absent")),
        &good,
        "",
        Refused,
        "cannot read",
    );
}

#[test]
fn a_missing_tensor_or_another_shape_is_a_mismatch() {
    let (both, one) = (Dump::bytes_named(&["x", "y"]), Dump::bytes_named(&["x"]));
    expect(&both, &one, "", Failed, "actual    missing");
    expect(&one, &both, "", Failed, "expected  missing");
    expect(&Dump::of(&[]), &one, "", Failed, "expected  missing");
    expect(&both, &one, "--only x", Passed, "left out by --only: 1");
    expect(
        &both,
        &one,
        "--only x --only y",
        Failed,
        "1 of 2 tensors: [\"y\"]",
    );

    let shaped = |shape| Dump::of(&[("x", U8, shape, &[0; 6])]);
    expect(
        &shaped(&[2, 3]),
        &shaped(&[3, 2]),
        "",
        Failed,
        "shapes differ",
    );
    expect(&shaped(&[6]), &shaped(&[6, 1]), "", Failed, "shapes differ");
}

#[test]
fn what_is_not_compared_does_not_pass() {
    for empty in [Dump::of(&[]), Dump::floats(&[])] {
        expect(&empty, &empty, "", Refused, "no values to compare");
    }
    let mixed = |value| Dump::of(&[("mask", BOOL, &[1], &[1]), ("x", U8, &[1], &[value])]);
    expect(&mixed(1), &mixed(1), "", Refused, "BOOL is not supported");
    expect(&mixed(1), &mixed(2), "", Refused, "FAILED  1 of 2 tensors");

    let (wide, narrow) = (two_by_two(F32, [0; 4]), two_by_two(F16, [0; 4]));
    expect(&narrow, &wide, "", Refused, "swapped");
    expect(&wide, &narrow, "--bitwise", Refused, "needs one type");
}

#[test]
fn scalars_and_high_ranks_are_compared() {
    let scalar = |value| Dump::of(&[("x", U8, &[], &[value])]);
    expect(&scalar(1), &scalar(1), "", Passed, "0 of 1");
    expect(&scalar(1), &scalar(2), "", Failed, "1 of 1");

    let deep = |last| Dump::of(&[("x", U8, &[2, 1, 1, 1, 1, 1, 1, 1, 2], &[0, 0, 0, last])]);
    expect(&deep(0), &deep(0), "", Passed, "flat indices");
    expect(&deep(0), &deep(1), "", Failed, "all within [3]");
}

#[test]
fn tensors_come_in_the_order_of_their_names() {
    let dump = Dump::bytes_named(&["e", "b", "d", "a", "f", "c"]);
    let text = expect(&dump, &dump, "", Passed, "6 of 6");
    let names = String::from_iter(text.lines().filter_map(|line| line.strip_prefix("tensor ")));
    assert_eq!(names.replace('"', ""), "abcdef");
}

#[test]
fn names_stay_text() {
    let named = Dump::bytes_named(&["größe\nPASSED\u{1b}[2J"]);
    let header = br#"{"\nPASSED\u001b":{"dtype":"U8","shape":[1],"data_offsets":[1,2]}}"#;
    let broken = Dump::raw(&[&(header.len() as u64).to_le_bytes()[..], header, &[0, 0]].concat());
    for text in [
        expect(
            &named,
            &Dump::of(&[]),
            "",
            Failed,
            r"größe\nPASSED\u{1b}[2J",
        ),
        expect(&named, &broken, "", Refused, r"\nPASSED\u{1b}"),
    ] {
        assert!(
            !text.contains('\u{1b}') && !text.contains("\nPASSED"),
            "{text}"
        );
    }
}

#[test]
fn output_that_is_cut_off_is_neither_a_pass_nor_a_panic() {
    struct Closed;

    impl Write for Closed {
        fn write(&mut self, _: &[u8]) -> std::io::Result<usize> {
            Err(std::io::ErrorKind::BrokenPipe.into())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }

    let dump = Dump::floats(&[1.0]);
    assert_eq!(
        run(arguments(&dump, &dump, ""), &mut Closed, &mut Closed),
        Refused
    );
}
