//! Streams against one pass.

use crate::common::generate::{BLOCK, GROUP, SEGMENT};
use crate::common::splitting::assert_stream_is_one_pass;
use crate::property::holds;
use ulpcmp::{Accumulator, Tolerance};

#[test]
fn cuts_and_merges_change_no_result() {
    holds(1000, &|dice| assert_stream_is_one_pass(dice, 3 * GROUP));
    holds(100, &|dice| assert_stream_is_one_pass(dice, 3 * BLOCK));
    holds(10, &|dice| {
        assert_stream_is_one_pass(dice, 2 * SEGMENT + BLOCK)
    });
}

#[test]
fn a_failure_beyond_index_2_to_the_32_is_found() {
    const CHUNK: usize = 1 << 14;
    let (expected, mut actual) = (vec![1.0f32; CHUNK], vec![1.0f32; CHUNK]);
    let len = (1 << 32) + CHUNK as u64;
    let mut stream = Accumulator::new(Tolerance::abs(0.5)).total_len(len);
    for _ in 0..(1u64 << 32) / CHUNK as u64 {
        stream.update(&expected, &actual).unwrap();
    }
    actual[CHUNK - 3] = 2.0;
    stream.update(&expected, &actual).unwrap();

    let report = stream.report().unwrap();
    assert_eq!((report.compared(), report.failures()), (len, 1));
    assert_eq!(report.first_failure().unwrap().index(), len - 3);
    assert_eq!(report.max_abs().unwrap().index(), len - 3);
}
