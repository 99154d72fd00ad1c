//! Every type of a safetensors file against every other.

use crate::files::safetensors;
use crate::*;

/// Each type with its bits, and its codes for 1 and 2.
const TYPES: [(&str, usize, u64, u64); 18] = [
    ("F64", 64, 0x3ff << 52, 0x400 << 52),
    ("F32", 32, 0x3f80_0000, 0x4000_0000),
    ("F16", 16, 0x3c00, 0x4000),
    ("BF16", 16, 0x3f80, 0x4000),
    ("F8_E5M2", 8, 0x3c, 0x40),
    ("F8_E4M3", 8, 0x38, 0x40),
    ("F8_E5M2FNUZ", 8, 0x40, 0x44),
    ("F8_E4M3FNUZ", 8, 0x40, 0x48),
    ("F8_E8M0", 8, 127, 128),
    ("F4", 4, 2, 4),
    ("I8", 8, 1, 2),
    ("U8", 8, 1, 2),
    ("I16", 16, 1, 2),
    ("U16", 16, 1, 2),
    ("I32", 32, 1, 2),
    ("U32", 32, 1, 2),
    ("I64", 64, 1, 2),
    ("U64", 64, 1, 2),
];

fn two_by_two(dtype: &str, bits: usize, codes: [u64; 4]) -> Vec<u8> {
    let bytes = match bits {
        4 => Vec::from_iter(codes.chunks(2).map(|pair| (pair[0] | pair[1] << 4) as u8)),
        bits => codes
            .map(|code| code.to_le_bytes()[..bits / 8].to_vec())
            .concat(),
    };
    safetensors(&[("x", dtype, &[2, 2], &bytes)])
}

#[test]
fn every_pair_of_types_is_compared() {
    let folder = Folder::of([]);
    for (dtype, bits, one, two) in TYPES {
        folder.put(dtype, two_by_two(dtype, bits, [one, two, one, one]));
        folder.put(
            &format!("wrong-{dtype}"),
            two_by_two(dtype, bits, [one, two, two, one]),
        );
    }
    for (expected, ..) in TYPES {
        for (actual, ..) in TYPES {
            folder.expect(&format!("{expected} {actual} -v"), PASSED, "0 of 4");
            folder.expect(
                &format!("{expected} wrong-{actual}"),
                FAILED,
                "all within [1, 0]",
            );
        }
    }
    folder.expect("F32 F16 --bitwise", REFUSED, "needs one type");
}

#[test]
fn integers_keep_their_signedness() {
    let folder = Folder::of([("e", two_by_two("F64", 64, [(-1f64).to_bits(); 4]))]);
    for bits in [8, 16, 32, 64] {
        folder.put(
            "signed",
            two_by_two(&format!("I{bits}"), bits, [u64::MAX; 4]),
        );
        folder.put(
            "unsigned",
            two_by_two(&format!("U{bits}"), bits, [u64::MAX; 4]),
        );
        folder.expect("e signed -v", PASSED, "0 of 4");
        folder.expect("e unsigned", FAILED, "4 of 4");
    }
}
