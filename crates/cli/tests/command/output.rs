//! The table, JSON, JUnit XML and the heat map.

use crate::files::safetensors;
use crate::*;

/// A tensor of each kind of result.
fn varied() -> Folder {
    let (mut damaged, wave) = (signal(64), signal(64));
    damaged[18..22].fill(0.0);
    let side = |large: i64, values: &[f32], special: f32, shape: &[usize], dtype| {
        safetensors(&[
            ("complex", "C64", &[1], &floats(&[1.0, special])),
            ("equal", "BF16", &[2], &[0x80, 0x3f, 0, 0x40]),
            ("large", "I64", &[], &large.to_le_bytes()),
            ("shape", "U8", shape, &[0; 2]),
            ("special", "F32", &[1], &floats(&[special])),
            ("tile", "F32", &[8, 8], &floats(values)),
            ("unknown", dtype, &[1], &[0]),
        ])
    };
    // Values of 8 bits, which no difference between two maths libraries can change.
    let coarse =
        |values: &[f32]| Vec::from_iter(values.iter().map(|value| (value * 64.0).round() / 64.0));
    Folder::of([
        (
            "e",
            side(i64::MIN, &coarse(&wave), f32::NEG_INFINITY, &[2], "U8"),
        ),
        (
            "a",
            side(i64::MAX, &coarse(&damaged), f32::NAN, &[1, 2], "X"),
        ),
    ])
}

/// Keys may be added, and sentences reworded.
fn assert_holds(found: &serde_json::Value, golden: &serde_json::Value, place: &str) {
    use serde_json::Value::*;
    match golden {
        Object(keys) => keys.iter().for_each(|(key, value)| {
            assert_holds(found.get(key).expect(key), value, &format!("{place}.{key}"))
        }),
        Array(items) => {
            assert_eq!(found.as_array().map(Vec::len), Some(items.len()), "{place}");
            items.iter().enumerate().for_each(|(number, item)| {
                assert_holds(&found[number], item, &format!("{place}.{number}"))
            });
        }
        String(_) if place.ends_with(".text") || place.ends_with(".reason") => {
            assert!(found.is_string(), "{place}")
        }
        _ => assert_eq!(found, golden, "{place}"),
    }
}

#[test]
fn the_json_holds_all_of_version_1() {
    let found = varied().json("e a --rule tile --max-rel-l2~0.1 --tightest ulps");
    assert_holds(
        &found,
        &serde_json::from_str(include_str!("../golden/results-1.json")).unwrap(),
        "",
    );
    let large = &found["tensors"][2];
    assert_eq!(large["first_failure"]["expected"], "-9223372036854775808");
    assert_eq!(large["max_ulps"]["value"], "18446744073709551615");
    let special = &found["tensors"][4]["first_failure"];
    assert_eq!([&special["expected"], &special["actual"]], ["-inf", "nan"]);
}

#[test]
fn a_run_of_50_tensors_is_aligned_and_short() {
    let names =
        Vec::from_iter((0..50).map(|layer| format!("{}.{layer}", ["层", "layer"][layer % 2])));
    let file = |values: &[u8]| {
        safetensors(&Vec::from_iter(
            names.iter().map(|name| (&**name, "U8", &[9][..], values)),
        ))
    };
    let text = Folder::of([("e", file(&[1; 9])), ("a", file(&[2; 9]))]).expect(
        "e a",
        FAILED,
        "\nfailed: \"layer.1\"",
    );
    assert!(
        text.lines().count() <= 70 && !text.contains('\u{1b}'),
        "{text}"
    );
    let columns = Vec::from_iter(
        text.lines()
            .filter_map(|line| line.replace('层', "xx").find("  u8  ")),
    );
    assert_eq!(columns, [columns[0]; 50]);
    assert!(
        text.lines()
            .last()
            .unwrap()
            .starts_with("FAILED  50 of 50 tensors")
    );
}

#[test]
fn junit_has_a_case_for_each_tensor_and_each_error() {
    let folder = varied();
    let kinds = |arguments| {
        folder.expect(arguments, REFUSED, "error");
        let xml = folder.text_of("out.xml");
        let xml = roxmltree::Document::parse(&xml).unwrap();
        let cases = xml
            .descendants()
            .filter(|node| node.has_tag_name("testcase"));
        Vec::from_iter(cases.map(|case| {
            case.first_element_child()
                .map_or("pass", |child| child.tag_name().name())
        }))
        .join(" ")
    };
    assert_eq!(
        kinds("e a --junit out.xml"),
        "failure pass failure failure failure failure error"
    );
    assert_eq!(kinds("e absent --junit out.xml"), "error");

    // Jenkins' xUnit schema allows the root no other attributes.
    let xml = folder.text_of("out.xml");
    assert!(xml.contains(r#"classname="e vs absent""#), "{xml}");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let names = Vec::from_iter(xml.root_element().attributes().map(|it| it.name()));
    assert_eq!(names, ["name", "tests", "failures", "errors"]);
}

#[test]
fn names_stay_text_everywhere() {
    let name = "größe<script>&\"]]>\nPASSED\u{1b}[2J\u{7f}\u{9b}\u{202e}\u{ffff}";
    let file = |value| safetensors(&[(name, "U8", &[2, 2], &[0, 0, 0, value])]);
    let folder = Folder::of([("e", file(0)), ("a", file(1))]);
    for flags in ["", "-v", "--json"] {
        let text = folder.expect(
            &format!("e a --junit out.xml --heat-map map.svg {flags}"),
            FAILED,
            "größe<script>",
        );
        assert!(
            !text.contains(['\u{1b}', '\u{7f}', '\u{9b}']) && !text.contains("\nPASSED"),
            "{text}"
        );
    }
    assert_eq!(folder.json("e a")["first_failed"], name);
    for file in ["out.xml", "map.svg"] {
        let xml = folder.text_of(file);
        let xml = roxmltree::Document::parse(&xml).unwrap();
        let mut texts = xml
            .descendants()
            .filter_map(|node| node.attribute("name").or(node.text()));
        assert!(
            texts.any(|text| text.contains(r#"größe<script>&"]]>\nPASSED\u{1b}"#)),
            "{file}"
        );
    }
}

#[test]
fn the_heat_map_is_bright_where_the_errors_are() {
    let folder = varied();
    folder.expect(
        "e a --only equal --only tile --heat-map map.svg",
        FAILED,
        "tile",
    );
    let svg = folder.text_of("map.svg");
    let svg = roxmltree::Document::parse(&svg).unwrap();
    let texts = Vec::from_iter(
        svg.descendants()
            .filter_map(|node| node.text())
            .map(str::trim),
    );
    assert!(
        ["tile", "axis 0", "axis 1", "NaN or infinity"]
            .iter()
            .all(|label| texts.contains(label)),
        "{texts:?}"
    );
    let fills = svg
        .descendants()
        .filter(|node| node.has_tag_name("rect"))
        .map(|cell| cell.attribute("fill"));
    let cells = Vec::from_iter(fills.skip(1).take(64));
    assert!((0..64).filter(|&cell| cells[cell] != cells[0]).eq(18..22));
    folder.expect(
        "e a --only tile --heat-map map.svg --heat-map-axes 0,2",
        REFUSED,
        "no axis 2",
    );
    folder.expect(
        "e a --only shape --heat-map map.svg",
        FAILED,
        "no heat map was drawn",
    );
    folder.expect("e a --heat-map map.png", REFUSED, "in .svg");
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_no_pass() {
    let folder = varied();
    for flags in ["--junit /dev/full", "--heat-map /dev/full/map.svg"] {
        let text = folder.expect(&format!("e e --only tile {flags}"), REFUSED, "cannot write");
        assert!(!text.contains("PASSED"), "{text}");
    }
    for arguments in [
        "e e --only tile",
        "e e --only tile --json",
        "--completions bash",
        "--help",
    ] {
        let closed = std::io::pipe().unwrap().1;
        for sink in [
            std::process::Stdio::from(closed),
            std::fs::File::create("/dev/full").unwrap().into(),
        ] {
            let output = folder.command(arguments).stdout(sink).output().unwrap();
            assert_eq!(
                output.status.code(),
                Some(REFUSED),
                "{arguments}: {output:?}"
            );
        }
    }
}

#[test]
fn an_error_is_cut_to_a_readable_length() {
    let folder = Folder::of([("a.txt", format!("1\n{}", "é".repeat(1000)).into())]);
    for number in 0..200 {
        folder.put(&format!("m/{number}.npz"), "");
    }
    for arguments in ["a.txt a.txt", "m m"] {
        let message = folder.expect(arguments, REFUSED, "cannot read");
        assert!(message.len() < 1200, "{message}");
    }
}

#[test]
fn help_and_completions() {
    let folder = Folder::of([]);
    folder.expect(
        "--help",
        PASSED,
        "ulpcmp golden.npy out.bin --actual-type bf16",
    );
    let short = folder.expect("-h", PASSED, "--help has them all");
    assert!(short.lines().count() <= 24, "{short}");
    for shell in ["bash", "zsh", "fish"] {
        folder.expect(&format!("--completions {shell}"), PASSED, "expected-type");
    }
    let page = folder.expect("--man", PASSED, ".TH ulpcmp 1");
    assert!(
        page.contains("max\\-kl") && page.contains("Exit status"),
        "{page}"
    );
    folder.expect("", REFUSED, "Usage");
}

#[test]
fn a_bad_flag_leaves_no_passing_junit_file() {
    let folder = Folder::of([
        ("e", f32_npy(&[], &[1.0])),
        ("notes", "not a <testsuite>".into()),
    ]);
    let pass = || {
        folder.expect("e e --junit out.xml", PASSED, "PASSED");
        assert!(!folder.text_of("out.xml").contains("<error"));
    };
    for arguments in [
        "e e --junit out.xml --abs -1",
        "e e --loose --junit out.xml",
        "e e --ulps 1.5 --junit=out.xml",
        "e e --tolerance --junit out.xml",
        "e e --junit out.xml --junit out.xml",
        "e e --junit out.xml --max-l2-ratio 2",
        "e --junit out.xml",
    ] {
        pass();
        folder.expect(arguments, REFUSED, "error");
        assert!(folder.text_of("out.xml").contains("<error"), "{arguments}");
    }
    pass();
    for (arguments, status, kept) in [
        ("e e --junit out.xml --help", PASSED, "out.xml"),
        ("--log=./out.xml --junit out.xml", REFUSED, "out.xml"),
        ("e e --loose --junit notes", REFUSED, "notes"),
        ("--junit e e", REFUSED, "e"),
    ] {
        let before = std::fs::read(folder.path(kept)).unwrap();
        folder.expect(arguments, status, "");
        assert_eq!(
            std::fs::read(folder.path(kept)).unwrap(),
            before,
            "{arguments}"
        );
    }
}
