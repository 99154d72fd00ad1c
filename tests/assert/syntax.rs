//! The forms of a call, and what it does with its arguments.

use crate::{assert_says, failure};
use std::cell::RefCell;
use ulpcmp::{Tolerance, assert_close};

#[test]
fn a_message_needs_no_tolerance() {
    let layer = 3;
    assert_says(failure!(1, 2, "layer {}", 3), "failed: layer 3\nFAILED");
    assert_says(failure!([1], [2], "layer {layer}"), "failed: layer 3\n");
    assert_says(failure!([1], [2], "{n}", n = 4,), "failed: 4\n");
    assert_says(failure!([[1]], [[2]], "plain",), "failed: plain\n");
    assert_close!(1.0f32, 1.000001, "under the default");
}

#[test]
fn a_tolerance_may_begin_with_a_literal() {
    macro_rules! forwarded {
        ($tolerance:expr) => {
            assert_close!([1], [2], $tolerance)
        };
    }
    assert_close!([1], [2], "abs=1".parse().unwrap());
    assert_close!(1, 2, "abs=1".parse().unwrap(), "layer {}", 3);
    forwarded!("abs=1".parse().unwrap());
}

#[test]
fn each_argument_is_evaluated_once_in_order_and_the_message_only_on_failure() {
    let log = RefCell::new(String::new());
    let note = |name| log.borrow_mut().push(name);
    let rows = |name, value| {
        note(name);
        vec![vec![value]]
    };
    let rule = || {
        note('t');
        Tolerance::EXACT
    };
    assert_close!(rows('e', 1), rows('a', 1), rule(), "{:?}", note('m'));
    assert_eq!(log.take(), "eat");
    failure!(rows('e', 1), rows('a', 2), rule(), "{:?}", note('m'));
    assert_eq!(log.take(), "eatm");
    failure!(rows('e', 1)[0], rows('a', 2)[0], "{:?}", note('m'));
    assert_eq!(log.take(), "eam");
}

#[test]
fn arguments_are_borrowed_and_the_call_is_an_expression() {
    let (flat, rows) = (vec![1], vec![vec![1]]);
    let () = match flat.len() {
        1 => assert_close!(flat, flat, "{flat:?}"),
        _ => assert_close!(rows, rows),
    };
    assert_close!(rows[..], flat[..]);
    drop((flat, rows));
}
