//! A bad file gives status 2 and its cause, and the rest is still compared.

use crate::files::{npy_with_header, npz, safetensors, safetensors_with_header};
use crate::*;

fn good() -> Vec<u8> {
    f32_npy(&[2], &[1.0, 2.0])
}

#[test]
fn each_fault_is_named() {
    let header = |rest: &str| npy_with_header(&format!("{{'fortran_order': False, {rest}}}"), &[]);
    let record = |rest: &str| {
        safetensors_with_header(&format!(r#"{{"x":{{"dtype":"U8",{rest}}}}}"#), &[0; 2])
    };
    let folder = Folder::of([("e.npy", good())]);
    folder.expect("e.npy absent.npy", REFUSED, r#"cannot read "absent.npy""#);
    for (name, bytes, cause) in [
        ("a.npy", npy("|O", &[2], &[]), "Python objects"),
        ("a.npy", npy("<f16", &[2], &[0; 32]), "long doubles"),
        ("a.npy", npy("<U3", &[2], &[0; 24]), "<U3 is not supported"),
        (
            "a.npy",
            header("'descr': [('shape', '<f4')], 'shape': ()"),
            "records",
        ),
        (
            "a.npy",
            header(&format!("'shape': (), 'descr': {}", "[".repeat(50_000))),
            "records",
        ),
        ("a.npy", npy("<f4", &[1 << 32, 1 << 32], &[]), "too large"),
        ("a.npy", npy("<f4", &[1; 65], &[0; 4]), "more than 64 axes"),
        (
            "a.npy",
            header("'descr': '<f4', 'shape': (-1,)"),
            "not a count",
        ),
        (
            "a.npy",
            header("'descr': '<f4', 'shape': (0,), 'shape': (0,)"),
            "'shape' once",
        ),
        (
            "a.npy",
            b"\x93NUMPY\x02\x00\xff\xff\xff\xff".into(),
            "the limit is 65536",
        ),
        ("a.npy", [good(), good()].concat(), "follow its data"),
        ("a.npy", b"\x80\x04\x95 a pickle".into(), "pickle"),
        ("a.pkl", b"\x80\x04\x95 a pickle".into(), "pickle"),
        ("a.npz", good(), "not a zip archive"),
        (
            "a.safetensors",
            record(&format!(
                r#""shape":{:?},"data_offsets":[0,2]"#,
                [1; 100_000]
            )),
            "over 64 axes",
        ),
        (
            "a.safetensors",
            record(r#""shape":[3],"data_offsets":[0,2]"#),
            "do not fit its 2 bytes",
        ),
        (
            "a.safetensors",
            record(r#""shape":[1],"data_offsets":[1,2]"#),
            "does not follow",
        ),
        (
            "a.safetensors",
            safetensors(&[("x", "F6_E2M3", &[4], &[0; 3])]),
            "F6_E2M3 is not supported",
        ),
        (
            "a.safetensors",
            (39u64 << 20).to_le_bytes().into(),
            "the limit is 33554432",
        ),
    ] {
        folder.put(name, bytes);
        folder.expect(&format!("e.npy {name}"), REFUSED, cause);
    }
}

fn containers() -> [(&'static str, Vec<u8>); 4] {
    [
        ("a.npy", good()),
        (
            "a.safetensors",
            safetensors(&[("x", "F32", &[2], &floats(&[1.0, 2.0]))]),
        ),
        ("a.npz", npz(false, &[("x", &good())])),
        ("a.npz", npz(true, &[("x", &good())])),
    ]
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let folder = Folder::of([("e.npy", good())]);
    for (name, bytes) in containers() {
        for len in 0..bytes.len() {
            folder.put(name, &bytes[..len]);
            folder.expect(&format!("e.npy {name}"), REFUSED, name);
        }
    }
}

#[test]
fn a_checksum_catches_what_the_tolerance_would_pass() {
    let mut bytes = npz(false, &[("x", &good()), ("y", &f32_npy(&[1], &[5.0]))]);
    let folder = Folder::of([("e.npz", bytes.clone())]);
    let lowest = bytes
        .windows(8)
        .position(|window| window == floats(&[1.0, 2.0]))
        .unwrap();
    bytes[lowest] ^= 1;
    folder.put("a.npz", bytes);
    folder.expect("e.npz a.npz", REFUSED, "CRC");
    assert_eq!(folder.statuses("e.npz a.npz"), "x=refused y=passed");
}

#[test]
fn the_other_tensors_are_still_compared() {
    let whole = safetensors(&[("x", "U8", &[1], &[1]), ("y", "U8", &[1], &[2])]);
    let folder = Folder::of([
        ("e.safetensors", whole.clone()),
        ("cut.safetensors", whole[..whole.len() - 1].into()),
        ("a/x.npy", npy("|O", &[1], &[])),
        ("a/y.npy", npy("|u1", &[1], &[3])),
    ]);
    assert_eq!(
        folder.statuses("e.safetensors cut.safetensors"),
        "x=passed y=refused"
    );
    assert_eq!(folder.statuses("e.safetensors a"), "x=refused y=failed");
    folder.expect("e.safetensors a", REFUSED, "FAILED  1 of 2 tensors");
}

#[test]
fn a_name_that_occurs_twice_is_refused() {
    let record = r#""x":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}"#;
    let folder = Folder::of([
        ("a.npz", npz(false, &[("x", &good()), ("x", &good())])),
        (
            "a.safetensors",
            safetensors(&[("x", "U8", &[1], &[1]), ("x", "U8", &[1], &[2])]),
        ),
        (
            "same.safetensors",
            safetensors_with_header(&format!("{{{record},{record}}}"), &[0]),
        ),
        ("folder/x.npy", good()),
        ("folder/x.txt", "1 2".into()),
        ("two.npz", npz(false, &[("x1", &good()), ("x2", &good())])),
    ]);
    for name in ["a.npz", "a.safetensors", "same.safetensors", "folder"] {
        folder.expect(&format!("{name} {name}"), REFUSED, "occurs twice");
    }
    folder.expect(
        r"two.npz two.npz --actual-rename \d 1",
        REFUSED,
        "occurs twice",
    );
}

#[test]
fn comparing_nothing_is_no_pass() {
    let folder = Folder::of([
        ("none.npz", npz(false, &[])),
        ("folder/notes.md", vec![]),
        ("x.npy", good()),
        ("none.txt", b"# x".into()),
    ]);
    for arguments in ["none.npz none.npz", "folder folder", "x.npy x.npy --skip *"] {
        folder.expect(arguments, REFUSED, "no values to compare");
        assert_eq!(folder.json(arguments)["passed"], false);
    }
    folder.expect("x.npy none.txt", REFUSED, "has no numbers");
}

/// The command lists the expected side, and then waits for the actual one, which is a pipe.
#[test]
#[cfg(unix)]
fn a_file_that_changes_after_its_header_was_read_is_refused() {
    use std::io::Write;

    let longer = [good(), vec![0]].concat();
    for (changed, cause) in [
        (&good()[..good().len() - 1], "cut short while it was read"),
        (&longer[..], "changed while it was read"),
    ] {
        let folder = Folder::of([("e.npy", good())]);
        assert!(
            std::process::Command::new("mkfifo")
                .arg(folder.path("a.npy"))
                .status()
                .unwrap()
                .success()
        );
        std::thread::scope(|scope| {
            scope.spawn(|| folder.expect("e.npy a.npy", REFUSED, cause));
            let mut pipe = std::fs::File::create(folder.path("a.npy")).unwrap();
            folder.put("e.npy", changed);
            pipe.write_all(&good()).unwrap();
        });
    }
}
