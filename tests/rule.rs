//! Every line of `vectors/rule.tsv` gets its verdict on every back end, wherever it lies in an array.

mod common;

use common::case::Case;
use common::float_mode::{CAN_FLUSH, flushing};
use common::generate::{BLOCK, GROUP};
use common::rule::Rule;
use common::subject::Types;
use common::values::{Pair, ones};
use common::{announce, backends, kernel_backends, scaled};
use std::sync::LazyLock;
use ulpcmp::Backend;

struct Line {
    text: &'static str,
    types: &'static Types,
    rule: Rule,
    pair: Pair,
    passes: bool,
}

static LINES: LazyLock<Vec<Line>> = LazyLock::new(|| {
    let lines = include_str!("vectors/rule.tsv").lines();
    let lines: Vec<_> = lines
        .filter(|line| !line.starts_with('#'))
        .map(Line::parse)
        .collect();
    assert_eq!(lines.len(), 5000);
    lines
});

impl Line {
    fn parse(text: &'static str) -> Self {
        let fields: Vec<_> = text.split('\t').collect();
        let [expected, actual, rule, e, a, verdict @ ("pass" | "fail")] = fields[..] else {
            panic!("bad line: {text}");
        };
        let code = |hex| u64::from_str_radix(hex, 16).unwrap();
        Self {
            text,
            types: Types::named(expected, actual),
            rule: Rule::parse(rule),
            pair: (code(e), code(a)),
            passes: verdict == "pass",
        }
    }

    /// Plants the pair at `index` of an array of ones, and takes it out again.
    fn assert_verdict(&self, case: &mut Case, index: usize, backends: &[Backend]) {
        let before = case.pair(index);
        case.rule = self.rule;
        case.set(index, self.pair);
        let wanted = (!self.passes).then_some((index as u64, self.pair));
        for &backend in backends {
            let (check, report) = case
                .request(backend)
                .run(|it| (it.check(), it.report().unwrap()));
            let found = check.as_ref().err().map(|error| {
                let first = error.mismatch().unwrap();
                (first.index(), (first.expected_bits(), first.actual_bits()))
            });
            assert_eq!(
                (found, report.failures(), report.check()),
                (wanted, u64::from(!self.passes), check),
                "{} at {index} of {} on {backend}",
                self.text,
                case.len(),
            );
        }
        case.set(index, before);
    }
}

/// Gives `check` each line, its number, and an array of `len` ones of its types.
fn for_each_line(len: usize, check: &dyn Fn(&Line, usize, &mut Case)) {
    let mut number = 0;
    for lines in LINES.chunk_by(|left, right| std::ptr::eq(left.types, right.types)) {
        let Line { types, rule, .. } = lines[0];
        let mut case = Case::flat(types, rule, &vec![ones(types); len]);
        for line in lines {
            check(line, number, &mut case);
            number += 1;
        }
    }
}

fn check_all_lines() {
    for_each_line(1, &|line, _, case| {
        line.assert_verdict(case, 0, backends());
        let alone = Case::flat(line.types, line.rule, &[line.pair]);
        let (all_close, check) = alone.request(Backend::detect()).short_forms();
        assert_eq!(
            (all_close, check.is_ok()),
            (line.passes, line.passes),
            "{}",
            line.text
        );
    });
    // The reference takes one pair at a time, so three make a head, a body and a tail.
    for_each_line(3, &|line, number, case| {
        for round in 0..scaled(3).min(3) {
            line.assert_verdict(case, (number + round) % 3, &[Backend::Reference]);
        }
    });
    // The tail is one of the widest vectors and a few single pairs. Lines take turns at the lanes.
    const TAIL: usize = 16 + 3;
    let rounds = scaled(2);
    for_each_line(2 * GROUP + TAIL, &|line, number, case| {
        for turn in (0..rounds).map(|round| number + 7 * round) {
            for index in [turn % GROUP, GROUP + turn % GROUP, 2 * GROUP + turn % TAIL] {
                line.assert_verdict(case, index, kernel_backends());
            }
        }
    });
    for_each_line(BLOCK + TAIL, &|line, number, case| {
        for round in 0..rounds / 2 {
            let index = (37 * number + round) % case.len();
            line.assert_verdict(case, index, kernel_backends());
        }
    });
}

#[test]
fn every_line_gets_its_verdict() {
    check_all_lines();
}

#[test]
fn every_line_gets_its_verdict_under_flush_to_zero() {
    if !CAN_FLUSH {
        return announce("SKIPPED: the tests cannot set flush-to-zero on this architecture");
    }
    // Parsing is no part of what is tested.
    LazyLock::force(&LINES);
    flushing(&mut check_all_lines);
}
