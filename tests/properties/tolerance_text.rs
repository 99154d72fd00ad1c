//! Tolerances as text, against the tests' own reader of that notation.

use crate::common::rule::Rule;
use crate::common::{generate, values};
use crate::property::holds;
use ulpcmp::{Tolerance, check};

#[test]
fn printing_loses_nothing() {
    holds(5000, &|dice| {
        let types = generate::types(dice);
        let pair = values::pair(dice, types);
        let tolerance = values::rule(dice, types, pair).tolerance();
        let text = tolerance.to_string();
        assert_eq!(text.parse(), Ok(tolerance));
        assert_eq!(Rule::parse(&text).tolerance(), tolerance);
    });
}

#[test]
fn every_rule_of_the_vectors_parses() {
    let lines = include_str!("../vectors/rule.tsv").lines();
    for line in lines.filter(|line| !line.starts_with('#')) {
        let text = line.split('\t').nth(2).unwrap();
        assert_eq!(text.parse(), Ok(Rule::parse(text).tolerance()), "{line}");
    }
}

#[test]
fn any_text_is_refused_or_gives_a_valid_tolerance() {
    const NAMES: [&str; 10] = [
        "abs",
        "rel",
        "abs_rel",
        "ulps",
        "ulp_error",
        "both_below",
        "bitwise",
        "nan_equal",
        "",
        "é",
    ];
    const VALUES: [&str; 14] = [
        "", "", "=", "=1", "=2", "=0.5", "=-0", "=-1", "=nan", "=inf", "=1e999", "=1:2", "=1:",
        "=1:2:3",
    ];
    holds(5000, &|dice| {
        let parts =
            (0..1 + dice.below(3)).map(|_| [dice.pick(&NAMES), dice.pick(&VALUES)].concat());
        let text = Vec::from_iter(parts).join(",");
        match text.parse::<Tolerance>() {
            Ok(tolerance) => {
                assert_eq!(check(&[1], &[1], tolerance), Ok(()), "{text}");
                assert_eq!(tolerance.to_string().parse(), Ok(tolerance), "{text}");
            }
            Err(error) => {
                let message = error.to_string();
                assert!(
                    text.contains(message.split('"').nth(1).unwrap()),
                    "{text}: {message}"
                );
            }
        }
    });
}
