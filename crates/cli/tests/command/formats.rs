//! One array gives one result, however it was saved.

use crate::files::{npy_with_header, npz, safetensors};
use crate::*;

const ACTUAL: [f32; 6] = [1.0, 2.0, 3.0, 4.5, 5.0, 6.0];

fn reference() -> Vec<u8> {
    f32_npy(&[2, 3], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])
}

#[test]
fn every_format_gives_the_same_result() {
    let (plain, by_columns) = (
        f32_npy(&[2, 3], &ACTUAL),
        floats(&[1.0, 4.5, 2.0, 5.0, 3.0, 6.0]),
    );
    let big = ACTUAL.map(f32::to_be_bytes).concat();
    let header = b"{'shape': (2L, 3L), 'fortran_order': False, \"descr\": '<f4'}";
    let version_2 = [
        b"\x93NUMPY\x02\x00",
        &(header.len() as u32).to_le_bytes()[..],
        header,
        &floats(&ACTUAL),
    ]
    .concat();
    let tensors = safetensors(&[("y", "F32", &[2, 3], &floats(&ACTUAL))]);
    let folder = Folder::of([("e.npy", reference()), ("plain.npy", plain.clone())]);
    let wanted = folder.result("e.npy plain.npy");
    assert_eq!(
        (&wanted["failures"], &wanted["first_failure"]["coordinates"]),
        (&1.into(), &vec![1, 0].into())
    );
    for (name, bytes, flags) in [
        ("a.npy", npy(">f4", &[2, 3], &big), ""),
        ("a.npy", npy("<f4 F", &[2, 3], &by_columns), ""),
        ("a.NPY", version_2, ""),
        (
            "a.npy",
            npy("<f4", &[3, 2], &by_columns),
            "--actual-permute 1,0",
        ),
        ("a.npy", f32_npy(&[1, 2, 1, 3], &ACTUAL), "--squeeze"),
        ("a.npz", npz(false, &[("y", &plain)]), ""),
        ("a.npz", npz(true, &[("y", &plain)]), ""),
        ("a.safetensors", tensors.clone(), ""),
        ("no-extension", tensors, ""),
        ("no-extension", plain.clone(), ""),
        ("a.bin", floats(&ACTUAL), "--actual-type f32"),
        (
            "a.bin",
            by_columns.clone(),
            "--actual-type f32 --actual-permute 1,0",
        ),
        (
            "a.bin",
            big,
            "--actual-type f32 --actual-big-endian --actual-shape 2,3",
        ),
        (
            "a.bin",
            [b"head", &floats(&ACTUAL)[..], b"tail"].concat(),
            "--actual-type f32 --actual-offset 4 --actual-shape 2,3",
        ),
        ("a.txt", b"1 2 3\n4.5 5 6\n".into(), "--actual-type f32"),
        (
            "a.hex",
            b"3f800000 40000000 // two\n0x4040_0000 40900000\n40A00000 40c00000".into(),
            "--actual-type f32 --actual-shape 2,3",
        ),
    ] {
        folder.put(name, bytes);
        assert_eq!(
            folder.result(&format!("e.npy {name} {flags}")),
            wanted,
            "{name} {flags}"
        );
    }
}

#[test]
#[cfg(unix)]
fn a_pipe_is_read() {
    use std::io::Write;
    use std::process::Stdio;

    let folder = Folder::of([("e.npy", reference())]);
    let mut child = folder
        .command("e.npy /dev/stdin")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(&f32_npy(&[2, 3], &ACTUAL))
        .unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(FAILED));
}

#[test]
fn any_two_types_are_compared() {
    let folder = Folder::of([
        ("f16.npy", npy("<f2", &[1], &[0, 0x3c])),
        ("e5m2.npy", npy("<f1", &[1], &[0x3c])),
        ("i64.npy", npy("<i8", &[1], &1i64.to_le_bytes())),
        ("bool.npy", npy("|b1", &[2], &[1, 0])),
        (
            "bool.safetensors",
            safetensors(&[("x", "BOOL", &[2], &[1, 1])]),
        ),
        ("c64.npy", npy("<c8", &[1], &floats(&[3.0, 4.0]))),
        (
            "c64.safetensors",
            safetensors(&[("x", "C64", &[1], &floats(&[0.0, 0.0]))]),
        ),
    ]);
    folder.expect("e5m2.npy f16.npy", PASSED, "e5m2 > f16");
    folder.expect("i64.npy f16.npy", PASSED, "i64 > f16");
    folder.expect("bool.npy bool.safetensors", FAILED, "1 of 2 bool");
    folder.expect("c64.npy c64.safetensors --abs 5", PASSED, "5.00e0");
    folder.expect("c64.npy f16.npy", REFUSED, "only with complex");
}

#[test]
fn bits_need_their_type() {
    let bits = [0x80, 0x3f, 0x00, 0x40];
    let ids = npy("<i2", &[1], &[7, 0]);
    let folder = Folder::of([
        ("e.npy", f32_npy(&[2], &[1.0, 2.0])),
        ("void.npy", npy("<V2", &[2], &bits)),
        ("u16.npy", npy("<u2", &[2], &bits)),
        ("a.bin", bits.into()),
        ("packed.npy", npy("|u1", &[1], &[0x42])),
        ("unpacked.npy", npy("|V1", &[2], &[2, 4])),
        ("f4.safetensors", safetensors(&[("x", "F4", &[2], &[0x42])])),
        (
            "mixed.npz",
            npz(false, &[("x", &npy("|V2", &[2], &bits)), ("ids", &ids)]),
        ),
    ]);
    folder.expect("e.npy void.npy", REFUSED, "--actual-type bf16");
    folder.expect("e.npy a.bin", REFUSED, "--actual-type");
    folder.expect("e.npy void.npy --actual-type f16", FAILED, "f32 > f16");
    for name in ["void.npy", "u16.npy", "a.bin"] {
        folder.expect(
            &format!("e.npy {name} --actual-type bf16"),
            PASSED,
            "f32 > bf16",
        );
        folder.expect(
            &format!("{name} e.npy --expected-type bf16"),
            PASSED,
            "bf16 > f32",
        );
    }
    for name in ["packed.npy", "unpacked.npy", "f4.safetensors"] {
        folder.expect(
            &format!("e.npy {name} --actual-type e2m1"),
            PASSED,
            "f32 > e2m1",
        );
    }
    folder.expect(
        "mixed.npz mixed.npz --expected-type bf16 --actual-type bf16",
        PASSED,
        "ids     i16",
    );
    folder.expect("e.npy e.npy --actual-type bf16", REFUSED, "fits no tensor");
    folder.expect(
        "e.npy e.npy --actual-offset 4",
        REFUSED,
        "only for raw data",
    );
    folder.expect(
        "e.npy e.npy --actual-shape 2",
        REFUSED,
        "only for raw, hex or text",
    );
}

#[test]
fn raw_data_must_have_the_right_size() {
    let folder = Folder::of([
        ("e.npy", reference()),
        ("short", vec![0; 20]),
        ("long", vec![0; 28]),
        ("odd", vec![0; 5]),
    ]);
    folder.expect("e.npy short --actual-type f32", REFUSED, "has 20 bytes");
    folder.expect("e.npy long --actual-type f32", REFUSED, "end at byte 24");
    folder.expect(
        "e.npy long --actual-type f32 --actual-offset 2",
        REFUSED,
        "end at byte 26",
    );
    folder.expect(
        "e.npy short --actual-type f32 --actual-offset 99",
        REFUSED,
        "has 20 bytes",
    );
    folder.expect(
        "odd odd --expected-type f32 --actual-type f32",
        REFUSED,
        "has 5 bytes",
    );
    folder.expect(
        "short long --expected-type f32 --actual-type f32",
        FAILED,
        "shapes differ",
    );
}

#[test]
fn scalars_empty_arrays_and_deep_ones() {
    let (scalar, empty) = (f32_npy(&[], &[1.0]), f32_npy(&[3, 0], &[]));
    let deep = |last| npy("|u1", &[2, 1, 1, 1, 1, 1, 1, 1, 2], &[0, 0, 0, last]);
    let folder = Folder::of([
        ("one.npy", scalar.clone()),
        ("two.npy", f32_npy(&[], &[2.0])),
        ("empty.npy", empty.clone()),
        (
            "both.npz",
            npz(true, &[("empty", &empty), ("scalar", &scalar)]),
        ),
        ("deep.npy", deep(0)),
        ("other.npy", deep(1)),
        (
            "huge.npy",
            npy_with_header(
                "{'descr':'<f4','fortran_order':True,'shape':(0,1099511627776)}",
                &[],
            ),
        ),
    ]);
    folder.expect("one.npy one.npy", PASSED, "1 of 1 tensors");
    folder.expect("one.npy two.npy --heat-map m.svg", FAILED, "1 of 1 f32");
    folder.expect("both.npz both.npz --max-nmse 0", PASSED, "2 of 2 tensors");
    folder.expect("empty.npy empty.npy", REFUSED, "no values to compare");
    folder.expect("huge.npy huge.npy", REFUSED, "no values to compare");
    folder.expect("deep.npy other.npy", FAILED, "flat indices");
    folder.expect("deep.npy other.npy --squeeze", FAILED, "all within [1, 1]");
}

#[test]
fn a_folder_holds_files_and_shards() {
    let (one, two) = (floats(&[1.0]), floats(&[2.0]));
    let index =
        br#"{"metadata": {}, "weight_map": {"w.1": "m-1.safetensors", "w.2": "m-2.safetensors"}}"#;
    let folder = Folder::of([
        (
            "e.safetensors",
            safetensors(
                &["w.1", "w.2", "block/out.0"].map(|name| (name, "F32", &[1][..], &one[..])),
            ),
        ),
        (
            "a/m-1.safetensors",
            safetensors(&[("w.1", "F32", &[1], &one)]),
        ),
        (
            "a/m-2.safetensors",
            safetensors(&[("w.2", "F32", &[1], &two)]),
        ),
        ("a/m.safetensors.index.json", index.into()),
        ("a/block/out.0.npy", f32_npy(&[1], &[1.0])),
        (
            "a/block/._out.0.npy",
            b"\0\x05\x16\x07\0\x02\0\0Mac OS X".into(),
        ),
        ("a/vocab.txt", b"the".into()),
    ]);
    assert_eq!(
        folder.statuses("e.safetensors a"),
        "block/out.0=passed w.1=passed w.2=failed"
    );
    folder.expect("a a", PASSED, r#"not read in "a": "vocab.txt""#);
    folder.expect("a ./a", PASSED, r#"both sides are "a""#);
    std::fs::remove_file(folder.path("a/m-2.safetensors")).unwrap();
    folder.expect("a a", REFUSED, r#""m-2.safetensors" is missing"#);
    assert_eq!(
        folder.statuses("e.safetensors a"),
        "block/out.0=passed w.1=passed w.2=refused"
    );
}

#[test]
fn no_dump_in_a_folder_is_overlooked() {
    for (name, status) in [
        (".npy", "=failed"),
        (".x.npy", ".x=failed"),
        ("x.pt", "x=refused"),
        ("x.bin", "x=refused"),
        ("x.dat", "x=refused"),
        ("x.txt", "x=refused"),
    ] {
        let folder = Folder::of([("e/y.npy", reference()), ("a/y.npy", reference())]);
        folder.put(&format!("e/{name}"), reference());
        folder.put(&format!("a/{name}"), f32_npy(&[2, 3], &ACTUAL));
        assert_eq!(folder.statuses("e a"), format!("{status} y=passed"));
    }
}
