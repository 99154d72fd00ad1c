//! Headers, indices, lists and spellings. Each form passes against its values, and fails with one of them changed.

use crate::*;

const VALUES: [f64; 6] = [1.5, -2.25, 1003.125, 4.5, 0.25, 75.0];

fn doubles(descr: &str, shape: &[usize], values: &[f64]) -> Vec<u8> {
    let bytes = values.iter().flat_map(|value| value.to_le_bytes());
    npy(descr, shape, &Vec::from_iter(bytes))
}

/// `text` holds exactly these values: it fails if any one of them is another.
#[track_caller]
fn assert_holds(text: &str, descr: &str, shape: &[usize], values: &[f64]) {
    let folder = Folder::of([("a.txt", text.into())]);
    let run = |values: &[f64]| {
        folder.put("e.npy", doubles(descr, shape, values));
        let mut command = folder.command("e.npy a.txt --abs 0 --nan-equal");
        command.output().unwrap()
    };
    let output = run(values);
    assert!(output.status.success(), "{text:?}: {output:?}");
    for place in [0, values.len() - 1] {
        let mut wrong = values.to_vec();
        wrong[place] = 999.0;
        assert_eq!(run(&wrong).status.code(), Some(FAILED), "{text:?}");
    }
}

#[track_caller]
fn assert_texts(expected: &str, actual: &str, flags: &str, status: i32, phrase: &str) {
    let folder = Folder::of([("e.csv", expected.into()), ("a.csv", actual.into())]);
    folder.expect(&format!("e.csv a.csv {flags}"), status, phrase);
}

#[test]
fn tables_are_read_without_their_labels() {
    for text in [
        ",0,1,2\n0,1.5,-2.25,1003.125\n1,4.5,0.25,75.0\n",
        "\t0\t1\t2\n0\t1.5\t-2.25\t1003.125\n1\t4.5\t0.25\t75.0\n",
        ",10,20,30\n0,1.5,-2.25,1003.125\n1,4.5,0.25,75.0\n",
        "t,0,1,2\n0,1.5,-2.25,1003.125\n1,4.5,0.25,75.0\n",
        "0,1,2\n1.5,-2.25,1003.125\n4.5,0.25,75\n",
        "0,1.5,-2.25,1003.125\n1,4.5,0.25,75\n",
        "0.0e+00 1.5 -2.25 1003.125\n1.0e+00 4.5 0.25 75\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,-2.25,1003.125\n\"2\",4.5,0.25,75\n",
        ",a,b,c\n2024-01-01 10:00,1.5,-2.25,1003.125\nNew York,4.5,0.25,75\n",
        ",,a,b,c\nx,0,1.5,-2.25,1003.125\nx,1,4.5,0.25,75\n",
        "Results of run 3; final,,\n,,\n\"a,\nb\",true,time [s]\n1.5,-2.25,1003.125\n4.5,0.25,75\n",
        "*** Layer 1 ***\n-----\nx y z\n1.5 -2.25 1003.125\n4.5 0.25 75\n",
        "Title;;\n;;\n1.5;-2.25;1003.125\n4.5;0.25;75\n",
        "Shape: (2, 3)\n1.5 -2.25 1003.125\n4.5 0.25 75\n",
        "sep=;\r\n1,5;-2,25;1003,125\r\n4,5;0,25;75\r\n",
        ";a;b;c\n0;1,5;-2,25;1003,125\n1;4,5;2,5E-01;75\n",
        "1.5;\u{2212}2.25;1003.125;\n4.5;0.25;75;\n",
        "1,5\t-2,25\t1003,125\n4,5\t0,25\t75\n",
        "1,5 -2,25 1003,125\n4,5 0,25 75\n",
        "\"1,5\",\"-2,25\",\"1003,125\"\n\"4,5\",\"0,25\",75\n",
        "1.5,\t-2.25,\t1003.125\n\t\n4.5,\t0.25,\t75\t# last\n",
        "\t1.5\t-2.25\t1003.125\t\n\t4.5\t0.25\t75\t\n",
        "\t1.5 -2.25\t1003.125\n 4.5\t\t0.25 75\n",
        "% m\n#END\n#######\n1.5 -2.25 /* c */ 1003.125\n4.5 0.25 75 // d\n",
        " 1.5D+00 -2.25d0 0.1003125+004\n 4.5Q0 0.25E+000 75.\n",
        "0x1.8p+0 -0x1.2p1 0x1.f59p+9f\n0X1.2P+2 0x1p-2 75\n",
    ] {
        assert_holds(text, "<f8", &[2, 3], &VALUES);
        // Python's csv module writes such line ends on Windows, unless it is told not to.
        assert_holds(&text.replace('\n', "\r\r\n"), "<f8", &[2, 3], &VALUES);
    }
}

#[test]
fn lists_are_read_with_their_brackets() {
    let matrices = [
        "{1.5, -2.25, 1003.125},\n{4.5, 0.25, 75}\n",
        "#include <a.h>\n/* Made\n * here */\nconst float g[2][3] = {\n  {1.5f, -2.25F,\n 1003.125L},\n  {4.5f, .25f, 75u,},\n};\n#endif\n",
        "[[ 1.5 -2.25\n  1003.125]\n [ 4.5  0.25 75.  ]]\n",
        "array([[1.5, -2.25, 1003.125],\n  [4.5, 0.25, 75.]],\n  dtype=float32)\n",
        "tensor([[1.5, -2.25, 1003.125],\n [4.5, 0.25, 75.]], device='cuda:0', grad_fn=<Add>)",
        "x = [1.5 -2.25 1003.125; 4.5 0.25 75];",
    ];
    for text in matrices {
        assert_holds(text, "<f8", &[2, 3], &VALUES);
        let folder = Folder::of([
            ("e.npy", doubles("<f8", &[3, 2], &VALUES)),
            ("a.txt", text.into()),
        ]);
        folder.expect("e.npy a.txt", FAILED, "shapes differ");
    }
    for text in [
        "float g[6] = { 1.5f, -2.25f, 1003.125f, 4.5f,\n 0.25f, 75.f };",
        "1.5, -2.25, 1003.125, 4.5,\n0.25, 75\n",
        "1.5, -2.25, 1003.125, 4.5, 0.25,\n75,\n",
        "1.5 -2.25 1003.125 4.5\n0.25 75\n",
        "[1.5,-2.25,1003.125,4.5,0.25,75]",
        "(1.5, -2.25, 1003.125, 4.5, 0.25, 75)",
        "[np.float32(1.5), np.float32(-2.25), 1003.125, 4.5, 0.25, np.int64(75)]",
        "0\n1.5\n-2.25\n1003.125\n4.5\n0.25\n75\n",
        ",0\n0,1.5\n1,-2.25\n2,1003.125\n3,4.5\n4,0.25\n5,75\n",
        ",0\nf,1.5\ne,-2.25\nd,1003.125\nc,4.5\nb,0.25\na,75\n",
        "error\n1.5\n-2.25\n1003.125\n4.5\n0.25\n75\n",
        "°C\n1.5\n-2.25\n1003.125\n4.5\n0.25\n75\n",
        "U in V\n1,5\n-2,25\n1003,125\n4,5\n0,25\n75\n",
        "########\n# title\n########\n1.5\n-2.25\n1003.125\n4.5\n0.25\n75\n",
    ] {
        assert_holds(text, "<f8", &[6], &VALUES);
    }
    for text in ["True,False", "TRUE\nFALSE", "[ True False]", "[true,false]"] {
        assert_holds(text, "<f8", &[2], &[1.0, 0.0]);
    }
}

#[test]
fn complex_numbers_are_read() {
    for text in [
        " (1.0e+00+2.0e+00j)\n (3.0e+00-4.0e-01j)\n",
        " (1.0+2.0j)  (3.0+-0.4j)\n",
        "1+2i,3-0.4i",
        "1 + 2i   3 - 0.4i",
        "[1.+2.j  3. -0.4j]",
        "[(1+2j), np.complex128(3-0.4j)]",
        "(1.0,2.0) (3.0D0,-0.4)",
        "1+2i;3-0,4i",
    ] {
        assert_holds(text, "<c16", &[2], &[1.0, 2.0, 3.0, -0.4]);
    }
    assert_holds("[1, 2j]", "<c16", &[2], &[1.0, 0.0, 0.0, 2.0]);
}

#[test]
fn an_empty_cell_is_a_nan_in_its_place() {
    let nan = f64::NAN;
    for (text, values) in [
        ("1\t\n\t4", [1.0, nan, nan, 4.0]),
        ("1,\n3,", [1.0, nan, 3.0, nan]),
        (",\n3,4", [nan, nan, 3.0, 4.0]),
        ("a;b\n1;2\n;", [1.0, 2.0, nan, nan]),
        (",0\n3.5,4", [nan, 0.0, 3.5, 4.0]),
        (";2\n0,5;4", [nan, 2.0, 0.5, 4.0]),
        ("1,5\n\"\"\n3\n4", [1.5, nan, 3.0, 4.0]),
        ("1\n\"\"\n3\n\"\"", [1.0, nan, 3.0, nan]),
    ] {
        assert_holds(text, "<f8", &[2, 2], &values);
    }
    for (expected, actual) in [
        ("1\t\t3", "1\t3\t"),
        ("\t1\t3", "1\t3\t"),
        ("1,2,9\n3,4,9", "1,2,\n3,4,"),
        ("1,2,\n3,4,", "1,2,9\n3,4,9"),
        ("1,2,,", "1,2,"),
        ("a,b,c\n1,2,", "a,b,c\n1,2,"),
        (",\n1.5,2", "1.5,2\n,"),
    ] {
        assert_texts(expected, actual, "", FAILED, "FAILED");
    }
    for released in [
        "\t1\t2\n\t3\t4",
        "\t2\t",
        "1,2\t# c\n3,4.5\t",
        "1\n2\n\t\n3\n4",
    ] {
        assert_texts(released, released, "", PASSED, "PASSED");
    }
    assert_texts("1\t\t3", "1,nan,3", "--nan-equal", PASSED, "[3]");
    assert_texts(
        "1,2,\n3,4,",
        "1 2 nan\n3 4 nan",
        "--nan-equal",
        PASSED,
        "[2, 3]",
    );
    assert_texts("1,2,\n3,4,", "1;2;\n3;4;", "", PASSED, "[2, 2]");
}

#[test]
fn an_error_never_hides_its_row() {
    for error in [
        "#NV",
        "#N/D",
        "####",
        "#¡VALOR!",
        "#Н/Д",
        "#Error",
        "NA",
        "Err:502",
        "*****",
        "-",
        "1.#INF",
    ] {
        for row in ["E,X", "E;X", "E\tX", "X,E", "\"E\",X"] {
            let separator = row.matches([',', ';', '\t']).collect::<String>();
            let row = |value| row.replace('X', value).replacen('E', error, 1);
            for table in ["R\n1.5,2.5", "1.5,2.5\nR"].map(|it| it.replace(',', &separator)) {
                let [expected, actual] = ["3.5", "999.5"].map(|it| table.replace('R', &row(it)));
                assert_texts(&expected, &actual, "--nan-equal", REFUSED, "error");
            }
        }
    }
    for column in [
        "#NV\n1",
        "1\n####\n2",
        "# x\n1\n#N/D",
        "NA\n1",
        "<NA>\n1",
        "#NV,x,3\n1,2,3",
        "1 #NV 3",
    ] {
        assert_texts(column, column, "", REFUSED, "line");
    }
}

#[test]
fn a_count_is_a_label_only_if_a_stated_shape_says_so() {
    let table = |header: &str, sign: f64| {
        let rows = (0..1000).map(|row| format!("{row},{:?}\n", sign * 0.5));
        header.to_owned() + &String::from_iter(rows)
    };
    let gate = "--tolerance any_finite --max-rel-l2 0.01";
    for (header, flags, wrong, right, phrase) in [
        (",0\n", "", FAILED, PASSED, "and the index"),
        (
            ",x\n",
            "",
            FAILED,
            PASSED,
            "the header \",x\" and the index",
        ),
        ("", "", REFUSED, REFUSED, "give --expected-shape"),
        ("n,x\n", "", REFUSED, REFUSED, "may be an index"),
        ("", "--expected-shape 1000", FAILED, PASSED, "the index"),
        ("", "--actual-shape 1000,2", PASSED, PASSED, "[1000, 2]"),
    ] {
        let flags = format!("{gate} {flags}");
        assert_texts(
            &table(header, 1.0),
            &table(header, -1.0),
            &flags,
            wrong,
            phrase,
        );
        assert_texts(
            &table(header, 1.0),
            &table(header, 1.0),
            &flags,
            right,
            phrase,
        );
    }
    assert_texts(
        "1.5\n2.5",
        "0 1.5\n1 2.5",
        "",
        REFUSED,
        "give --actual-shape",
    );
    assert_texts("0\n1.5\n2.5", "1.5\n2.5", "", REFUSED, "first row counts");
    assert_texts("0 1\n5 6", "0 1\n5 6", "", REFUSED, "first row counts");
    for sure in ["0\n1.5", "0\n1\n2", "0 1 2", "[[0, 1], [1, 0]]"] {
        assert_texts(sure, sure, "", PASSED, "PASSED");
    }
    assert_holds("0,5\n1,6", "<f8", &[2, 2], &[0.0, 5.0, 1.0, 6.0]);
    let folder = Folder::of([
        ("e.npy", doubles("<f8", &[2], &[5.0, 6.0])),
        ("late.txt", "0.0\n5.0\n6.0".into()),
        ("either.txt", "0,5\n1,6".into()),
    ]);
    folder.expect("e.npy late.txt", FAILED, "shapes differ");
    folder.expect("e.npy either.txt", REFUSED, "decimal comma");
    folder.expect("e.npy either.txt --actual-type i64", PASSED, "the index");
}

#[test]
fn the_names_of_columns_must_agree() {
    for (expected, actual, status) in [
        ("a,b\n1,2", "b,a\n1,2", REFUSED),
        ("a,b\nV,V\n1,2", "b,a\nV,V\n1,2", REFUSED),
        ("oops,3\n1,2", "oops,999\n1,2", REFUSED),
        ("a,b\n1,2", "Second run\n\"a\";\"b\"\nV;V\n1;2", PASSED),
        (",a,b\n0,1,2", "a b\n1 2", PASSED),
        (",0,1\n0,1,2", "a,b\n1,2", PASSED),
        ("a,b\n1,2", "1 2", PASSED),
    ] {
        let phrase = if status == PASSED {
            "passed over"
        } else {
            "other names"
        };
        assert_texts(expected, actual, "", status, phrase);
    }
}

#[test]
fn integers_beside_an_infinity_must_be_equal() {
    for special in ["-inf", "nan", ""] {
        let row = |last| format!("1,{special},{last}");
        assert_texts(
            &row(100_000_000),
            &row(100_000_001),
            "--nan-equal",
            FAILED,
            "abs=0.0",
        );
        assert_texts(
            &row(100_000_000),
            &row(100_000_000),
            "--nan-equal",
            PASSED,
            "PASSED",
        );
    }
}

#[test]
fn patterns_and_addresses_are_checked() {
    let folder = Folder::of([("e.npy", npy("<i2", &[2], &[1, 0, 0xfe, 0xff]))]);
    for (name, text, status, phrase) in [
        (
            "a.txt",
            "H\r\n2\r\n// 0.1\r\n0x0001\r\n// -0.1\r\n0xFFFE\r\n",
            PASSED,
            "the header \"H 2\"",
        ),
        ("a.txt", "H\n2\n0x0001\n0xFFFF\n", FAILED, "1 of 2"),
        (
            "a.txt",
            "H\n3\n0x0001\n0xFFFE\n",
            REFUSED,
            "3 words of 16 bits, and 2 follow",
        ),
        (
            "a.txt",
            "W\n2\n0x0001\n0xFFFE\n",
            REFUSED,
            "2 words of 32 bits",
        ),
        ("a.txt", "H\n1\n-2\n", PASSED, "the header \"H\""),
        ("a.txt", "short g[] = {0x0001u, 0xFFFEU};", PASSED, "PASSED"),
        ("a.mem", "@0\n0001\nfffe\n", PASSED, "PASSED"),
        ("a.mem", "@00 0001\n@01 fffe\n", PASSED, "PASSED"),
        (
            "a.mem",
            "@0 0001\n@2 fffe\n",
            REFUSED,
            "line 2: @2 follows 1 words",
        ),
        ("a.mem", "xxxx\n0001\nfffe\n", REFUSED, "unknown digits"),
    ] {
        folder.put(name, text);
        folder.expect(&format!("e.npy {name} --actual-type i16"), status, phrase);
    }
}

#[test]
fn what_is_passed_over_hides_no_difference() {
    for (template, cause) in [
        ("loss 0.@\n1.5\n2.5", "the headers have other numbers"),
        (
            "{\"loss\": 0.@, \"x\": [1.5,2.5]}",
            "the headers have other numbers",
        ),
        (
            "float s = 0.@f;\nfloat x[] = {1.5f, 2.5f};",
            "the headers have other numbers",
        ),
        (",a\nrow@,1.5\nend,2.5", "the rows have other labels"),
        (",a\n@.5,1.5\n6.5,2.5", "the rows have other labels"),
    ] {
        let [expected, actual] = ["5", "9"].map(|digit| template.replace('@', digit));
        assert_texts(&expected, &expected, "", PASSED, "PASSED");
        assert_texts(&expected, &actual, "", REFUSED, cause);
    }
    assert_texts("run 1\n1.5\n2.5", "run 2\n1.5\n2.5", "", PASSED, "PASSED");
    assert_texts("1.5\n2.5", "NaNQ\n1.5\n2.5", "", REFUSED, "NaNQ");
    for second in ["array([2.5], dtype=float32)", "0.5"] {
        let both = format!("(array([1.5, 2.], dtype=float32), {second})");
        assert_texts(&both, &both, "", REFUSED, "more values follow");
    }
}
