//! Codes with scales and zero points.

use crate::files::{npz, safetensors};
use crate::*;

fn reference() -> Vec<u8> {
    safetensors(&[
        ("w", "F32", &[2, 2], &floats(&[0.5, 1.0, -2.0, 4.0])),
        ("bias", "F32", &[1], &floats(&[3.0])),
    ])
}

fn quantised(codes: &[u8], companions: &[(&str, &[u8])]) -> Vec<u8> {
    npz(
        true,
        &[
            &[("w", codes), ("bias", &f32_npy(&[1], &[3.0]))],
            companions,
        ]
        .concat(),
    )
}

#[test]
fn scales_come_from_numbers_or_from_companions() {
    let doubles =
        |values: &[f64]| Vec::from_iter(values.iter().flat_map(|value| value.to_be_bytes()));
    let (by_rows, by_tensor) = (
        npy("|i1", &[2, 2], &[1, 2, 255, 2]),
        npy("|u1", &[2, 2], &[11, 12, 6, 18]),
    );
    let folder = Folder::of([("e", reference())]);
    for (codes, companions, flags) in [
        (&by_tensor, vec![], "0.5 --actual-zero-point 10"),
        (
            &by_tensor,
            vec![("s", f32_npy(&[], &[0.5]))],
            "s --actual-zero-point 10",
        ),
        (
            &by_tensor,
            vec![],
            "2 --actual-zero-point 10 --actual-tensor-scale 0.25",
        ),
        (
            &by_tensor,
            vec![
                ("w.s", npy(">f8", &[], &doubles(&[0.5]))),
                ("w.z", npy("<i8", &[], &10i64.to_le_bytes())),
            ],
            "{}.s --actual-zero-point {}.z",
        ),
        (
            &by_rows,
            vec![("w.s", f32_npy(&[2, 1], &[0.5, 2.0]))],
            "{}.s",
        ),
        (
            &by_rows,
            vec![("w.s", npy(">f8", &[2], &doubles(&[0.5, 2.0])))],
            "{}.s --actual-block 1,0",
        ),
        (
            &by_rows,
            vec![
                ("w.s", npy("|u1", &[2, 1], &[127, 129])),
                ("w.t", f32_npy(&[1], &[0.5])),
            ],
            "{}.s --actual-scale-type e8m0 --actual-tensor-scale {}.t",
        ),
        (
            &npy("|i1", &[2, 2], &[0, 1, 0, 3]),
            vec![
                ("w.s", f32_npy(&[2, 1], &[0.5, 2.0])),
                ("w.z", npy("<i2", &[2], &[255, 255, 1, 0])),
            ],
            "{}.s --actual-zero-point {}.z",
        ),
        (
            &npy("|i1", &[2, 2], &[1, 255, 2, 2]),
            vec![("w.s", f32_npy(&[1, 2], &[0.5, 2.0]))],
            "{}.s --actual-permute 1,0",
        ),
    ] {
        folder.put(
            "a.npz",
            quantised(
                codes,
                &Vec::from_iter(companions.iter().map(|(name, bytes)| (*name, &bytes[..]))),
            ),
        );
        folder.expect(
            &format!("e a.npz --abs 0 --actual-scale {flags}"),
            PASSED,
            "2 of 2 tensors",
        );
        folder.expect("e a.npz --abs 0", FAILED, "FAILED");
    }
}

#[test]
fn scales_that_leave_a_doubt_or_fit_nothing_are_refused() {
    let codes = npy("|i1", &[2, 2], &[1, 2, 255, 2]);
    let (list, wide) = (f32_npy(&[2], &[0.5, 2.0]), npy("<i2", &[2], &[0, 1, 0, 0]));
    let folder = Folder::of([
        ("e", reference()),
        (
            "a.npz",
            quantised(
                &codes,
                &[
                    ("w.s", &list),
                    ("w.z", &wide),
                    ("w.tiny", &npy("<f8", &[], &1e-60f64.to_le_bytes())),
                    ("w.rows", &f32_npy(&[2, 1], &[0.5, 2.0])),
                ],
            ),
        ),
    ]);
    for (flags, cause) in [
        ("--actual-scale {}.s", "give --actual-block"),
        ("--actual-scale {}.rows --actual-block 0,1", "makes [1, 2]"),
        ("--actual-scale {}.s --actual-block 1,1", "makes [2, 2]"),
        (
            "--actual-scale {}.s --actual-block 1,0 --actual-zero-point {}.z",
            "not a value of i8",
        ),
        (
            "--actual-scale {}.slip",
            "no tensor of \"a.npz\" has a companion",
        ),
        (
            "--actual-scale 1 --actual-zero-point 0.5",
            "not a whole number",
        ),
        ("--actual-scale 1e-60", "range of f32"),
        ("--actual-scale {}.tiny", "range of f32"),
        (
            "--actual-scale 1 --actual-tensor-scale 1e60",
            "range of f32",
        ),
        ("--actual-zero-point 1", "--actual-scale"),
        ("--expected-scale 0.5", "has no codes"),
    ] {
        folder.expect(&format!("e a.npz {flags}"), REFUSED, cause);
    }
}

#[test]
fn codes_without_their_scale_are_refused_against_floats() {
    let (small, scale) = (floats(&[0.25]), floats(&[0.25]));
    let file = |dtype, bytes: &[u8], has_scale| {
        let tensors: [(_, _, &[usize], &[u8]); 5] = [
            ("ids", "I8", &[1], &[7]),
            ("v", "I8", &[1], &[1]),
            ("v_scale", "F32", &[], &scale),
            ("w", dtype, &[1], bytes),
            ("w_scale", "F32", &[], &scale),
        ];
        safetensors(&tensors[..if has_scale { 5 } else { 4 }])
    };
    let real = safetensors(&[
        ("ids", "I32", &[1], &[7, 0, 0, 0]),
        ("v", "F32", &[1], &small),
        ("w", "F32", &[1], &small),
    ]);
    let (actual, both) = (
        "--actual-scale {}_scale",
        "--actual-scale {}_scale --expected-scale {}_scale",
    );
    for (dtype, one) in [("I8", 1), ("F8_E4M3", 0x38)] {
        let folder = Folder::of([
            ("real", real.clone()),
            ("kept", file(dtype, &[one], true)),
            ("lost", file(dtype, &[0], false)),
        ]);
        for arguments in [
            format!("real lost {actual}"),
            format!("kept lost {both}"),
            "lost real --expected-scale {}_scale".into(),
            format!(
                "real kept {actual} --baseline lost --baseline-scale {{}}_scale --rule w --max-l2-ratio~2"
            ),
        ] {
            assert_eq!(folder.statuses(&arguments), "ids=passed v=passed w=refused");
            folder.expect(&arguments, REFUSED, "have no scale \"{}_scale\"");
        }
        folder.expect(&format!("real kept {actual}"), PASSED, "3 of 3");
        folder.expect(&format!("lost lost {both}"), PASSED, "3 of 3");
    }
}

/// As cuBLAS lays them out: tiles of 128×4 in row-major order, in each of which the rows go 0, 32, 64, 96, 1 and so on.
fn swizzled(rows: usize, columns: usize, scale: impl Fn(usize, usize) -> u8) -> Vec<u8> {
    let mut bytes = Vec::new();
    for top in (0..rows).step_by(128) {
        for left in (0..columns).step_by(4) {
            for row in (0..32).flat_map(|row| [0, 32, 64, 96].map(|more| top + row + more)) {
                let padded = |column| {
                    if row < rows && column < columns {
                        scale(row, column)
                    } else {
                        0
                    }
                };
                bytes.extend((left..left + 4).map(padded));
            }
        }
    }
    bytes
}

#[test]
fn swizzled_scales_are_read_on_request_and_never_taken_for_other_blocks() {
    // The bits of 2 to the power of 0, and of one more.
    for (dtype, run, one, step) in [("F8_E8M0", 32, 127, 1), ("F8_E4M3", 16, 0x38, 8)] {
        for (rows, len) in [(128, 256), (32, 128), (130, 96)] {
            let power = |row, column| ((row * 3 + row / 32 + column * 5) % 7) as u8;
            let values = (0..rows * len)
                .map(|place| f32::from(1u8 << power(place / len, place % len / run)));
            let file = |shape: &[usize], scales: &[u8]| {
                safetensors(&[
                    ("w", "I8", &[rows, len], &vec![1; rows * len]),
                    ("w_s", dtype, shape, scales),
                ])
            };
            let (columns, scale) = (len / run, |row, column| one + step * power(row, column));
            let plain = Vec::from_iter(
                (0..rows * columns).map(|place| scale(place / columns, place % columns)),
            );
            let mut tiles = swizzled(rows, columns, scale);
            let shape = [rows.div_ceil(128) * 32, columns.div_ceil(4) * 16];
            let folder = Folder::of([
                ("e.npy", f32_npy(&[rows, len], &Vec::from_iter(values))),
                ("plain", file(&[rows, columns], &plain)),
                ("tiles", file(&shape, &tiles)),
                ("flat", file(&[tiles.len()], &tiles)),
            ]);
            tiles[16] += step;
            folder.put("wrong", file(&shape, &tiles));
            let block = format!("in blocks of [1, {run}]");
            for (arguments, status, phrase) in [
                ("plain", PASSED, &*block),
                ("tiles", REFUSED, "--actual-swizzled"),
                ("flat", REFUSED, "--actual-swizzled"),
                ("tiles --actual-swizzled", PASSED, &block),
                ("flat --actual-swizzled", PASSED, &block),
                ("wrong --actual-swizzled", FAILED, &format!("[1, 0..{run}]")),
                (
                    "tiles --actual-swizzled --actual-block 1,4",
                    REFUSED,
                    "padded to tiles",
                ),
            ] {
                folder.expect(
                    &format!("e.npy {arguments} --abs 0 --actual-scale {{}}_s"),
                    status,
                    phrase,
                );
            }
        }
    }
}

#[test]
fn words_hold_eight_codes_and_a_tensor_scale_may_divide() {
    let values = Vec::from_iter((0..16u8).map(|code| f32::from(code) - 8.0));
    let file = |last| {
        safetensors(&[
            (
                "w",
                "I32",
                &[2, 1],
                &[0x10, 0x32, 0x54, 0x76, 0x98, 0xba, 0xdc, last],
            ),
            ("w_s", "F32", &[2, 1], &floats(&[4.0, 4.0])),
            ("w_g", "F32", &[1], &floats(&[4.0])),
            ("w_z", "I32", &[2, 1], &[8, 0, 0, 0, 8, 0, 0, 0]),
        ])
    };
    let folder = Folder::of([
        ("e.npy", f32_npy(&[2, 8], &values)),
        ("right", file(0xfe)),
        ("wrong", file(0xef)),
        ("signed.npy", npy("<u4", &[1], &[0x8f, 0, 0, 0x70])),
        ("signed.txt", "-1 -8 0 0 0 0 0 7".into()),
    ]);
    let flags = "--abs 0 --actual-format safetensors --actual-type u4 --actual-scale {}_s --actual-zero-point {}_z --actual-tensor";
    folder.expect(
        &format!("e.npy right {flags}-divisor {{}}_g"),
        PASSED,
        "[2, 8]",
    );
    folder.expect(
        &format!("e.npy wrong {flags}-divisor {{}}_g"),
        FAILED,
        "[1, 6..8]",
    );
    folder.expect(
        &format!("e.npy right {flags}-scale {{}}_g"),
        FAILED,
        "15 of 16",
    );
    folder.expect(
        &format!("e.npy right {flags}-divisor 0 --only w"),
        FAILED,
        "16 of 16",
    );
    folder.expect("signed.txt signed.npy --actual-type i4", PASSED, "[8]");
}
