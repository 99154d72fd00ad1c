//! Text, as programs and spreadsheets write it.

use crate::*;

#[test]
fn these_all_read_as_the_same_table() {
    let folder = Folder::of([("e.npy", f32_npy(&[2, 2], &[1.5, -2.0, 300.0, 0.25]))]);
    let utf16 = "\u{feff}1.5\t-2\r\n300\t0.25\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        "# x y\n1.500000e+00 -2.000000e+00\n3.000000e+02 2.500000e-01\n",
        "\u{feff}1.5,-2\r\n\r\n300,.25",
        "  1.5, -2,\r+3E2, 0.25, # last\r",
        "\"1.5\",\"-2\"\n\"300\",\"0.25\"\n",
        "1.5\n-2\n300\n0.25\n",
        "1.5 -2 300 0.25",
        "#x,,y\n1.5,-2\n300,0.25\n,\n,\n",
    ];
    for bytes in texts
        .map(Vec::from)
        .into_iter()
        .chain([utf16, b"# \xb5m\n1.5 -2\n300 0.25".into()])
    {
        folder.put("a.csv", bytes);
        folder.expect("e.npy a.csv --abs 0", PASSED, "[2, 2]");
    }
}

#[test]
fn anything_else_names_its_line_and_its_cause() {
    let folder = Folder::of([("e.npy", f32_npy(&[2], &[1.5, 2.5]))]);
    for (text, flags, line, cause) in [
        ("1,2\nx,y", "", 2, "start it with #"),
        ("1 2\r\n# note\r\n3\n4 5", "", 3, "ragged"),
        ("a,b\n1,2\n3", "", 3, "ragged"),
        ("[[1, 2],\n [3],\n [4, 5]]", "", 2, "ragged"),
        ("1,5\n2,5\n3,5", "", 1, "decimal comma"),
        ("1,5\n2,5\n3,5", "--actual-type f32", 1, "decimal comma"),
        ("1.5,2 3", "", 1, "one separator"),
        ("1.234,5;2", "", 1, "thousands"),
        ("1.234;2,5", "", 1, "both points and commas"),
        ("1,,2", "--actual-type i8", 1, "not a value of i8"),
        ("1 ******", "", 1, "too wide"),
        ("[1, ..., 2]", "", 1, "left values out"),
        ("[0] 1.5\n[1] 2.5", "", 1, "follows the closing bracket"),
        ("(1+2j)|(3+4j)", "", 1, "one separator"),
        ("1\n-nan(ind)|5|nan(ind)", "", 2, "is text"),
        ("1\n(2.5)", "", 2, "not a number"),
        ("1;2 %;3", "", 1, "no unit"),
        ("1\n2j", "--actual-type f32", 2, "give the type c64"),
        ("1\n\"2\n3", "", 4, "a quote is not closed"),
        ("{1, 2", "", 2, "a bracket is not closed"),
        ("1\n2 /* 3", "", 3, "a comment is not closed"),
        ("1\0\n\0", "", 1, "not UTF-8 text"),
        ("1\n#N/A\n2", "", 2, "write nan"),
        ("#SPILL!\n1\n2", "", 1, "write nan"),
        ("1.#INF00", "", 1, "write nan or inf"),
        ("1\n1e999", "", 2, "beyond the range of f64"),
        ("70000", "--actual-type f16", 1, "beyond the range of f16"),
        ("257", "--actual-type bf16", 1, "halfway"),
        ("1\n2.5", "--actual-type i32", 2, "not a value of i32"),
        ("256", "--actual-type u8", 1, "not a value of u8"),
        ("0x3f80", "", 1, "need their type"),
        ("0x1.8", "--actual-type f32", 1, "not a hex word"),
        (
            "@10 3f80",
            "--actual-format hex --actual-type bf16",
            1,
            "addresses",
        ),
        (
            "+f",
            "--actual-format hex --actual-type bf16",
            1,
            "not a hex word",
        ),
        (
            "3f80\n13f80",
            "--actual-format hex --actual-type bf16",
            2,
            "more bits than bf16",
        ),
        (&"1".repeat(3000), "", 1, "over 2048 characters"),
    ] {
        folder.put("a.txt", text);
        let message = folder.expect(&format!("e.npy a.txt {flags}"), REFUSED, cause);
        assert!(message.contains(&format!("line {line}:")), "{message}");
    }
}

#[test]
fn two_columns_of_integers_need_a_witness() {
    let folder = Folder::of([
        ("e.npy", npy("|i1", &[2, 2], &[1, 5, 2, 5])),
        ("a.csv", b"1,5\n2,5".into()),
        ("b.csv", b"1,05\n2,5".into()),
    ]);
    folder.expect("e.npy a.csv", PASSED, "i8 > f64");
    folder.expect("a.csv b.csv", REFUSED, "decimal comma");
    folder.expect("a.csv a.csv --expected-shape 2,2", PASSED, "[2, 2]");
}

#[test]
fn integers_are_held_to_equality_and_floats_are_not_rounded_to_them() {
    let integer = |value: i64| npy("<i8", &[1], &value.to_le_bytes());
    let folder = Folder::of([
        ("large.npy", integer(1 << 53)),
        ("odd.npy", integer((1 << 53) + 1)),
        ("e.npy", integer(100_000_000)),
        ("float.npy", f32_npy(&[1], &[2.4])),
    ]);
    for (expected, actual, flags, status, phrase) in [
        ("large.npy", "9007199254740992", "", PASSED, "i64 > f64"),
        (
            "large.npy",
            "9007199254740993",
            "",
            REFUSED,
            "line 1: an f64 cannot hold this integer",
        ),
        (
            "large.npy",
            "9007199254740993",
            "--actual-type i64",
            FAILED,
            "9007199254740993",
        ),
        ("e.npy", "1.00000001e+08", "", FAILED, "abs=0.0"),
        ("100000000", "100000001", "", FAILED, "abs=0.0"),
        ("odd.npy", "9007199254740992", "", FAILED, "abs=0.0"),
        ("float.npy", "2", "", FAILED, "f32 > f64"),
        ("1", "0", "--ulps 1", FAILED, "ulps=1"),
        ("0", "-0", "--bitwise", FAILED, "bitwise"),
    ] {
        folder.put("e.txt", expected);
        folder.put("a.txt", actual);
        let expected = if expected.ends_with(".npy") {
            expected
        } else {
            "e.txt"
        };
        folder.expect(&format!("{expected} a.txt {flags}"), status, phrase);
    }
}

#[test]
fn a_number_is_rounded_once() {
    let folder = Folder::of([
        (
            "e.npy",
            f32_npy(
                &[5],
                &[1.0000001, f32::NAN, f32::NAN, f32::NEG_INFINITY, -0.0],
            ),
        ),
        (
            "a.txt",
            b"1.00000005960464477539062500001 NaN -nan(ind) -Inf -0".into(),
        ),
    ]);
    folder.expect(
        "e.npy a.txt --actual-type f32 --tolerance ulps=0,nan_equal,signed_zeros",
        PASSED,
        "f32",
    );
}

#[test]
fn a_table_keeps_its_shape_against_a_matrix() {
    let values = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    let folder = Folder::of([
        ("matrix.npy", f32_npy(&[3, 2], &values)),
        ("cube.npy", f32_npy(&[1, 2, 3], &values)),
        ("a.txt", b"1 2 3\n4 5 6".into()),
        ("short.txt", b"1 2".into()),
    ]);
    folder.expect("matrix.npy a.txt", FAILED, "expected [3, 2], actual [2, 3]");
    folder.expect("cube.npy a.txt", PASSED, "[1, 2, 3]");
    folder.expect("cube.npy short.txt", FAILED, "shapes differ");
    folder.expect(
        "cube.npy short.txt --actual-shape 1,2,3",
        REFUSED,
        "has 2 numbers",
    );
}
