//! The files of a folder that are not read as tensors.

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
