//! The files of a folder that are not read as tensors.

use crate::files::{npz, safetensors};
use crate::*;

fn twins() -> Folder {
    let one = f32_npy(&[], &[1.0]);
    Folder::of([("e/y.npy", one.clone()), ("a/y.npy", one)])
}

#[test]
fn an_unread_file_must_have_the_same_bytes_on_both_sides() {
    let bytes = f32_npy(&[40_000], &signal(40_000));
    let changed = [&bytes[..bytes.len() - 1], &[0]].concat();
    for name in [
        "out.f32",
        "out",
        "sub/out.json",
        "._x.npy",
        ".hidden/x.npy",
        "sub/.cache/deep/x.npy",
        ".out",
        "readme.f32",
    ] {
        let (folder, actual) = (twins(), format!("a/{name}"));
        folder.put(&format!("e/{name}"), &bytes);
        folder.expect("e a", REFUSED, "the actual side lacks it");
        folder.expect("a e", REFUSED, "the expected side lacks it");
        folder.expect("e a/y.npy", REFUSED, "the actual side lacks it");
        for other in [&changed, &bytes[..1 << 16], &[]] {
            folder.put(&actual, other);
            folder.expect(
                "e a",
                REFUSED,
                &format!("differ between the sides; give --skip {name:?}"),
            );
        }
        folder.expect(&format!("e a --skip {name}"), PASSED, "1 of 1");
        folder.expect("e a --only y", PASSED, "1 of 1");
        folder.expect("e a --only *", REFUSED, "bytes differ");
        folder.put(&actual, &bytes);
        folder.expect("e a", PASSED, "not read in");
    }
}

#[test]
fn a_glob_need_not_have_the_extension_of_an_unread_file() {
    let folder = twins();
    folder.put("e/y.f32", "1");
    folder.put("e/z.mask.u8", "1");
    folder.expect("e a", REFUSED, "and 1 more unread");
    folder.expect("e a --only y", REFUSED, "\"y.f32\"");
    folder.expect("e a --skip *.mask --skip *.f32", PASSED, "1 of 1");
}

#[test]
fn metadata_and_the_files_of_the_run_may_differ() {
    let folder = twins();
    for name in [
        ".git/objects/x.npy",
        ".cache/huggingface/x.lock",
        ".DS_Store",
        "README.md",
        "config.json",
        "sub/tokenizer_config.json",
        "tokenizer.model",
        "vocab.txt",
    ] {
        folder.put(&format!("e/{name}"), "one");
        folder.expect("e a", PASSED, "1 of 1");
        folder.put(&format!("a/{name}"), "other");
    }
    folder.put("a/._y.npy", b"\0\x05\x16\x07\0\x02\0\0");
    folder.put("e/order", "y");
    for _ in 0..2 {
        folder.expect(
            "e a --junit a/out.xml --heat-map a/map.svg --order e/order",
            PASSED,
            "1 of 1",
        );
    }
}

#[cfg(unix)]
#[test]
fn what_is_not_a_regular_file_must_be_skipped() {
    for (name, target) in [("x.npy", "/dev/null"), (".hidden/x.npy", "nowhere")] {
        let folder = twins();
        for side in ["e", "a"] {
            let link = folder.path(side).join(name);
            std::fs::create_dir_all(link.parent().unwrap()).unwrap();
            std::os::unix::fs::symlink(target, link).unwrap();
        }
        folder.expect("e a", REFUSED, "not a regular file");
        folder.expect(&format!("e a --skip {name}"), PASSED, "1 of 1");
    }
}

fn checkpoint(name: &str, value: f32) -> Vec<u8> {
    safetensors(&[(name, "F32", &[1], &floats(&[value]))])
}

#[test]
fn files_that_share_a_name_put_their_paths_before_their_names() {
    let step = |value| npz(false, &[("x", &f32_npy(&[1], &[value]))]);
    let folder = Folder::of([]);
    for (side, last) in [("e", 2.0), ("a", 3.0)] {
        let put = |name, bytes| folder.put(&format!("{side}/{name}"), bytes);
        put("step0.npz", step(1.0));
        put("step1.npz", step(last));
        put("m-00001-of-00002.safetensors", checkpoint("v", 1.0));
        put("m-00002-of-00002.safetensors", checkpoint("w", 1.0));
        put("old/m-00001-of-00001.safetensors", checkpoint("w", last));
        put("other.safetensors", checkpoint("y", 1.0));
    }
    let all = "old/w=failed step0/x=passed step1/x=failed v=passed w=passed y=passed";
    assert_eq!(folder.statuses("e a"), all);
    folder.expect("e e", PASSED, "6 of 6");
    std::fs::remove_file(folder.path("a/step1.npz")).unwrap();
    assert_eq!(folder.statuses("e a"), all);
}

#[test]
fn a_variant_must_have_the_shards_that_its_index_lists() {
    let index =
        r#"{"weight_map": {"v": "m.fp16-1-of-2.safetensors", "w": "m.fp16-2-of-2.safetensors"}}"#;
    for name in [
        "m/m.safetensors.index.fp16.json",
        "m/m.safetensors.fp16.index.json",
    ] {
        let folder = Folder::of([
            (name, index.into()),
            ("m/m.fp16-1-of-2.safetensors", checkpoint("v", 1.0)),
        ]);
        folder.expect("m m", REFUSED, "\"m.fp16-2-of-2.safetensors\" is missing");
        folder.put("m/m.safetensors", checkpoint("w", 1.0));
        folder.expect("m m", REFUSED, "\"m.fp16-2-of-2.safetensors\" is missing");
        folder.put("m/m.fp16-2-of-2.safetensors", checkpoint("w", 1.0));
        folder.expect("m m", PASSED, "3 of 3");
    }
}
