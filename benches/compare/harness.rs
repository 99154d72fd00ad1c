//! Running several contenders on the same buffers.

use crate::common::{Stopwatch, read_both};
use crate::rivals;
use std::hint::black_box;
use ulpcmp::{Backend, Comparison, Item, PairsWith, Tolerance};

pub const ABS_REL: Tolerance = Tolerance::abs_rel(rivals::ABS as f64, rivals::REL as f64);

/// Two f32 arrays, whose read time is the unit.
pub struct Input<'a> {
    stopwatch: &'a mut Stopwatch,
    name: String,
    expected: &'a [f32],
    actual: &'a [f32],
}

impl<'a> Input<'a> {
    /// Names an input, and times reading it.
    pub fn new(
        stopwatch: &'a mut Stopwatch,
        name: &str,
        expected: &'a [f32],
        actual: &'a [f32],
    ) -> Self {
        let name = name.to_owned();
        let mut input = Self {
            stopwatch,
            name,
            expected,
            actual,
        };
        input.contender("read", read_both);
        input
    }

    /// Times `is_right`, which does some work and checks its answer.
    pub fn contender(&mut self, name: &str, is_right: impl Fn(&'a [f32], &'a [f32]) -> bool) {
        let (expected, actual) = (self.expected, self.actual);
        self.stopwatch
            .time(&self.name, actual.len(), name, &mut |repeats| {
                for _ in 0..repeats {
                    assert!(
                        is_right(black_box(expected), black_box(actual)),
                        "{name} gave a wrong answer"
                    );
                }
            });
    }

    /// Times `all_close`, if that reads every pair, and `report` and `norms`, whose answers must be the reference's.
    pub fn operations<E: Item, A: PairsWith<E>>(
        &mut self,
        contender: &str,
        comparison: Comparison<'_, E, A>,
    ) {
        let reference = comparison.backend(Backend::Reference);
        let (report, norms) = (reference.report().unwrap(), reference.norms().unwrap());
        if report.passed() {
            self.contender(&format!("all_close {contender}"), |_, _| {
                black_box(&comparison).all_close()
            });
        }
        self.contender(&format!("report {contender}"), |_, _| {
            black_box(&comparison).report().as_ref() == Ok(&report)
        });
        self.contender(&format!("norms {contender}"), |_, _| {
            black_box(&comparison).norms().as_ref() == Ok(&norms)
        });
    }
}
