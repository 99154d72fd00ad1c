//! The narrow formats, exhaustively.

use crate::common::case::{Case, pack};
use crate::common::format::{Described, FORMATS, Format, Kind};
use crate::common::rule::Rule;
use crate::common::subject::Types;
use crate::common::{backends, kernel_backends};
use ulpcmp::{Backend, F4E2M1, F8E4M3, F8E4M3Fnuz, F8E5M2, F8E5M2Fnuz, F8E8M0, I4, U4, bf16, f16};

fn assert_same(found: f64, wanted: f64, context: (&str, u64)) {
    let same = found.to_bits() == wanted.to_bits() || (found.is_nan() && wanted.is_nan());
    assert!(same, "{found:e} for {wanted:e}: {context:x?}");
}

/// Holds the tests' own decoder and the kernels' to `outside`.
fn assert_decodes(format: &Format, outside: &dyn Fn(u64) -> f64) {
    let codes = 0..=format.all_ones();
    codes
        .clone()
        .for_each(|code| assert_same(format.value(code), outside(code), (format.name, code)));
    for expected in ["f32", "f64"]
        .into_iter()
        .filter(|_| format.kind != Kind::Scale)
    {
        let types = Types::named(expected, format.name);
        let pairs: Vec<_> = codes
            .clone()
            .map(|code| (types.expected.near(outside(code)), code))
            .collect();
        let case = Case::flat(types, Rule::parse("abs=0,nan_equal,signed_zeros"), &pairs);
        for &backend in backends() {
            assert_eq!(case.request(backend).report().check(), Ok(()), "{backend}");
        }
    }
}

#[test]
fn every_code_has_the_value_that_an_outside_decoder_gives() {
    macro_rules! check {
        ($($type:ty: $outside:expr;)*) => {$(
            let (format, outside) = (<$type>::DESCRIPTION, |code: u64| $outside(code as _));
            assert_decodes(format, &outside);
            for code in 0..=format.all_ones() {
                let value = <$type>::of_code(code);
                assert_same(f64::from(value), outside(code), (format.name, code));
                assert_same(f32::from(value).into(), outside(code), (format.name, code));
            }
        )*};
    }
    check! {
        F8E5M2: |code| microfloat::f8e5m2::from_bits(code).to_f64();
        F8E4M3: |code| microfloat::f8e4m3fn::from_bits(code).to_f64();
        F8E5M2Fnuz: |code| microfloat::f8e5m2fnuz::from_bits(code).to_f64();
        F8E4M3Fnuz: |code| microfloat::f8e4m3fnuz::from_bits(code).to_f64();
        F8E8M0: |code| microfloat::f8e8m0fnu::from_bits(code).to_f64();
        F4E2M1: |code| microfloat::f4e2m1fn::from_bits(code).to_f64();
        I4: |code: i8| f64::from(code << 4 >> 4);
        U4: |code: u8| f64::from(code);
        f16: |code| f16::from_bits(code).to_f64();
        bf16: |code| bf16::from_bits(code).to_f64();
    }
}

#[test]
fn every_midpoint_and_its_neighbours_round_once() {
    for format in FORMATS.iter().filter(|format| format.bits <= 16) {
        let (least, greatest) = format.finite_ranks();
        let value = |rank| format.value(format.at(rank));
        let mut rounded = Vec::new();
        for rank in least..greatest {
            let midpoint = value(rank).midpoint(value(rank + 1));
            // A scale has no even significand, and its ties go up.
            let tie = rank
                + if format.kind == Kind::Scale {
                    1
                } else {
                    rank & 1
                };
            rounded.extend([
                (value(rank), rank),
                (midpoint.next_down(), rank),
                (midpoint, tie),
                (midpoint.next_up(), rank + 1),
            ]);
        }
        for &(value, rank) in &rounded {
            let found = (format.round_to)(value).map(|code| format.rank(code));
            assert_eq!(found, Some(rank), "{value:e} to {}", format.name);
        }
        if format.kind != Kind::Scale {
            let pairs: Vec<_> = rounded
                .iter()
                .map(|&(value, rank)| (value.to_bits(), format.at(rank)))
                .collect();
            let case = Case::flat(
                Types::named("f64", format.name),
                Rule::parse("ulps=0"),
                &pairs,
            );
            for &backend in kernel_backends() {
                let (check, report) = case
                    .request(backend)
                    .run(|it| (it.check(), it.report().unwrap()));
                assert_eq!(
                    (check, report.max_ulps().unwrap().value()),
                    (Ok(()), 0),
                    "{backend}"
                );
            }
        }
    }
}

/// The rule in f64, in which these formats and parameters leave no close call.
fn passes(format: &Format, rule: &Rule, (e, a): (u64, u64)) -> bool {
    let steps = format.rank(e).abs_diff(format.rank(a));
    let (e, a) = (format.value(e), format.value(a));
    if !e.is_finite() || !a.is_finite() {
        return e == a || (rule.nan_equal && e.is_nan() && a.is_nan());
    }
    rule.ulps.is_some_and(|most| steps <= most.into())
        || rule
            .abs_rel
            .is_some_and(|(t, r)| (a - e).abs() <= t + r * e.abs())
}

#[test]
fn every_pair_of_codes_gets_its_verdict() {
    for format in FORMATS.iter().filter(|format| format.bits <= 8) {
        let (types, codes) = (
            Types::named(format.name, format.name),
            0..=format.all_ones(),
        );
        let pairs: Vec<_> = codes
            .clone()
            .flat_map(|e| codes.clone().map(move |a| (e, a)))
            .collect();
        let (mut all, mut one) = (
            Case::flat(types, Rule::default(), &pairs),
            Case::flat(types, Rule::default(), &[(0, 0)]),
        );
        for text in [
            "ulps=0",
            "ulps=3,nan_equal",
            "ulps=200",
            "abs_rel=0.015625:0.25",
            "abs_rel=0.00390625:2",
            "abs_rel=64:8",
            "abs_rel=0.001953125:0.125",
            "abs_rel=0.0019531:0.12499",
            "abs_rel=0.5:0.5",
        ] {
            let rule = Rule::parse(text);
            (all.rule, one.rule) = (rule, rule);
            let failed: Vec<_> = pairs
                .iter()
                .map(|&pair| !passes(format, &rule, pair))
                .collect();
            for &backend in backends() {
                let mut bits = vec![0; pairs.len() / 8];
                all.request(backend)
                    .run(|it| it.failure_mask(&mut bits))
                    .unwrap();
                assert!(
                    bits == pack(&failed, false),
                    "{} under {text} on {backend}",
                    format.name
                );
            }
            // Among other failures, a quick test that passes one wrongly would go unseen. Those
            // most at risk have a NaN or an infinity, or a neighbour that passes.
            let at_risk = |index: usize| {
                let (e, a) = pairs[index];
                !(format.value(e) + format.value(a)).is_finite()
                    || failed[index.saturating_sub(1)..]
                        .iter()
                        .take(3)
                        .any(|failed| !failed)
            };
            for index in (0..pairs.len()).filter(|&index| failed[index] && at_risk(index)) {
                one.set(0, pairs[index]);
                assert!(one.request(Backend::detect()).check().is_err(), "{one:?}");
            }
        }
    }
}
