//! The reference against big-number arithmetic, the kernels against the reference, and streams against one pass.

use crate::common::compound::checks::{
    assert_exact, assert_same_outcome, assert_stream_is_one_pass,
};
use crate::common::compound::generate::case;
use crate::common::float_mode::{CAN_FLUSH, flushing};
use crate::common::generate::{BLOCK, GROUP};
use crate::common::{announce, backends};
use crate::property::holds;

#[test]
fn the_reference_is_exact() {
    holds(4000, &|dice| assert_exact(&case(dice, 20)));
}

#[test]
fn back_ends_agree_on_short_arrays() {
    holds(3000, &|dice| assert_same_outcome(&case(dice, 3 * GROUP)));
}

#[test]
fn back_ends_agree_on_several_blocks() {
    holds(300, &|dice| assert_same_outcome(&case(dice, 3 * BLOCK + 2)));
}

#[test]
fn streams_are_one_pass() {
    holds(300, &|dice| {
        let case = case(dice, BLOCK + GROUP);
        assert_stream_is_one_pass(dice, &case);
    });
}

#[test]
fn flush_to_zero_changes_nothing() {
    if !CAN_FLUSH {
        return announce("SKIPPED: the tests cannot set flush-to-zero on this architecture");
    }
    holds(300, &|dice| {
        let (case, backend) = (case(dice, 2 * GROUP), dice.pick(backends()));
        let wanted = case.outcome(backend);
        let text = wanted.report.to_string();
        flushing(&mut || {
            case.outcome(backend)
                .assert_is(&wanted, format_args!("{case:?}"));
            assert_eq!(wanted.report.to_string(), text);
        });
    });
}
