//! Every line of `scaled.tsv` and `complex.tsv` gets its verdict on every back end, wherever it lies in an array.

use crate::common::compound::generate::format;
use crate::common::compound::{Case, Value};
use crate::common::float_mode::{CAN_FLUSH, flushing};
use crate::common::generate::{BLOCK, GROUP};
use crate::common::rule::Rule;
use crate::common::{announce, backends, kernel_backends, scaled};
use ulpcmp::Backend;

struct Line {
    text: &'static str,
    rule: Rule,
    pair: [Value; 2],
    passes: bool,
}

impl Line {
    fn parse(text: &'static str) -> Self {
        let code = |hex| u64::from_str_radix(hex, 16).unwrap();
        let value = |name, hex| Value {
            format: format(name),
            code: code(hex),
            imaginary: None,
            zero_point: 0,
            scales: Vec::new(),
        };
        let complex = |name, re, im| Value {
            imaginary: Some(code(im)),
            ..value(name, re)
        };
        let (rule, pair, verdict) = match Vec::from_iter(text.split('\t'))[..] {
            [
                expected,
                codes,
                scales,
                rule,
                e,
                a,
                scale,
                zero_point,
                verdict,
            ] => {
                let actual = Value {
                    zero_point: zero_point.parse().unwrap(),
                    scales: vec![(format(scales), code(scale))],
                    ..value(codes, a)
                };
                (rule, [value(expected, e), actual], verdict)
            }
            [expected, actual, rule, e_re, e_im, a_re, a_im, verdict] => (
                rule,
                [complex(expected, e_re, e_im), complex(actual, a_re, a_im)],
                verdict,
            ),
            _ => panic!("bad line: {text}"),
        };
        assert!(["pass", "fail"].contains(&verdict));
        Self {
            text,
            rule: Rule::parse(rule),
            pair,
            passes: verdict == "pass",
        }
    }

    /// Plants the pair at `index` of an array of ones.
    fn assert_verdict(&self, index: usize, len: usize, backends: &[Backend]) {
        let ones = self.pair.each_ref().map(|value| Value {
            code: value.format.near(1.0),
            imaginary: value.imaginary.map(|_| 0),
            zero_point: 0,
            scales: Vec::from_iter(
                value
                    .scales
                    .iter()
                    .map(|&(format, _)| (format, format.near(1.0))),
            ),
            ..*value
        });
        let mut pairs = vec![&ones; len];
        pairs[index] = &self.pair;
        let case = Case::of_pairs(self.rule, &ones, &pairs);
        let wanted = (!self.passes).then_some(index as u64);
        for &backend in backends {
            let (all_close, check, report) = case.run(backend, |it| {
                (it.all_close(), it.check(), it.report().unwrap())
            });
            let found = check
                .as_ref()
                .err()
                .map(|error| error.mismatch().unwrap().index());
            assert_eq!(
                (all_close, found, report.failures(), report.check()),
                (self.passes, wanted, u64::from(!self.passes), check),
                "{} at {index} of {len} on {backend}",
                self.text,
            );
        }
    }
}

fn lines() -> Vec<Line> {
    let files = [
        include_str!("../vectors/scaled.tsv"),
        include_str!("../vectors/complex.tsv"),
    ];
    let lines = files
        .into_iter()
        .flat_map(str::lines)
        .filter(|line| !line.starts_with('#'));
    let lines = Vec::from_iter(lines.map(Line::parse));
    assert_eq!(lines.len(), 2000 + 1001);
    lines
}

fn check_all(lines: &[Line]) {
    // Lines take turns at the lanes. At less than full effort, only some are put in longer arrays.
    let every = 100 / scaled(100).min(100);
    for (number, line) in lines.iter().enumerate() {
        line.assert_verdict(0, 1, backends());
        if number % every == 0 {
            line.assert_verdict(number % 3, 3, &[Backend::Reference]);
            for index in [number % GROUP, GROUP + number % (GROUP + 3)] {
                line.assert_verdict(index, 2 * GROUP + 3, kernel_backends());
            }
            line.assert_verdict(
                37 * number % (BLOCK + GROUP),
                BLOCK + GROUP,
                kernel_backends(),
            );
        }
    }
}

#[test]
fn every_line_gets_its_verdict() {
    check_all(&lines());
}

#[test]
fn every_line_gets_its_verdict_under_flush_to_zero() {
    if !CAN_FLUSH {
        return announce("SKIPPED: the tests cannot set flush-to-zero on this architecture");
    }
    let lines = lines();
    flushing(&mut || check_all(&lines));
}
