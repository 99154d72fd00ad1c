//! Writes outside an array.

use crate::{assert_failed, assert_refused};
use ulpcmp::{View, check_padding};

#[test]
fn guard_zones_around_a_slice() {
    let mut buffer = [0xa5u8; 12];
    buffer[4..8].fill(0);
    assert_eq!(check_padding(&buffer, &buffer[4..8], &[0xa5u8]), Ok(()));
    let message = |byte| {
        format!(
            "byte {byte} of the buffer is outside the array, but was written: it holds 0x00, not the fill 0xa5"
        )
    };
    assert_failed(
        check_padding(&buffer, &buffer[5..8], &[0xa5u8]),
        &message(4),
    );
    assert_failed(
        check_padding(&buffer, &buffer[4..7], &[0xa5u8]),
        &message(7),
    );
    assert_failed(
        check_padding(&buffer, &buffer[4..4], &[0xa5u8]),
        &message(4),
    );
}

#[test]
fn a_nan_is_matched_by_its_bits() {
    let fill = f32::from_bits(0x7fc0_beef);
    let buffer = [1.0, fill, 2.0, f32::NAN];
    let view = View::strided(&buffer, &[2, 1], &[2, 1]).unwrap();
    assert_eq!(check_padding(&buffer[..3], &view, &[fill]), Ok(()));
    assert!(
        check_padding(&buffer, &view, &[fill])
            .unwrap_err()
            .is_failure()
    );
}

#[test]
fn what_cannot_be_checked_is_refused() {
    let (buffer, other) = ([0u8; 8], [0u8; 2].to_vec());
    assert_refused(
        check_padding(&buffer, &buffer, &[0u8; 0]),
        "the fill pattern must not be empty",
    );
    for (buffer, array) in [
        (&buffer[..], &other[..]),
        (&buffer[1..], &buffer[..2]),
        (&buffer[..7], &buffer[6..]),
    ] {
        assert_refused(
            check_padding(buffer, array, &[0u8]),
            "the array must lie within the buffer",
        );
    }
    for strides in [[1, 1], [2, 3]] {
        let view = View::strided(&buffer, &[3, 2], &strides).unwrap();
        assert_refused(
            check_padding(&buffer, &view, &[0u8]),
            "the view's axes must neither overlap nor interleave",
        );
    }
}
