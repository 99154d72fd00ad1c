//! Views against plain index arithmetic.

use crate::common::generate::{self, BLOCK};
use crate::common::layouts::{assert_any_view_is_sound, assert_layout_changes_nothing};
use crate::property::holds;

#[test]
fn strides_and_byte_views_change_no_result() {
    holds(400, &|dice| {
        assert_layout_changes_nothing(&generate::any_case(dice, 2 * BLOCK + 2))
    });
}

#[test]
fn any_view_is_refused_or_read_rightly() {
    holds(5000, &assert_any_view_is_sound);
}
