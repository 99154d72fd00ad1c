use crate::common::travel::{any_case, assert_harmless, defect, encoded, forged, frames, sealed};
use crate::property::holds;
use std::cell::Cell;
use ulpcmp::wire::{self, Defect, MAX_BYTES, Wire};
use ulpcmp::{Budget, Comparison, Gate, Norms, Report, Tolerance, norms};

/// Pairs 1 and 3 fail, and only the second is beyond 1.
fn failed(budget: Option<Budget>) -> Report {
    let comparison = Comparison::new(&[1.0f32, 2.0, 3.0, 4.0], &[1.0f32, 2.5, 3.0, 8.0])
        .tolerance(Tolerance::abs(0.1));
    budget
        .into_iter()
        .fold(comparison, Comparison::budget)
        .report()
        .unwrap()
}

#[test]
fn each_defect_is_named() {
    let bytes = encoded(&failed(None));
    for len in 0..bytes.len() {
        assert_eq!(defect(Report::decode(&bytes[..len])), Defect::CutShort);
    }
    for bit in 0..8 * bytes.len() {
        let mut changed = bytes.clone();
        changed[bit / 8] ^= 1 << (bit % 8);
        let wanted = if bit < 32 {
            Defect::Foreign
        } else {
            Defect::Changed
        };
        assert_eq!(defect(Report::decode(&changed)), wanted);
    }
    assert_eq!(
        defect(Report::decode(&[&bytes[..], &[0]].concat())),
        Defect::Overlong
    );
    assert_eq!(defect(Norms::decode(&bytes)), Defect::OtherKind("a report"));
    let mut newer = bytes;
    newer[4] = 2;
    assert_eq!(
        Report::decode(&sealed(newer)).unwrap_err().to_string(),
        "cannot decode: the data is of version 2, which needs a later release of ulpcmp"
    );
}

#[test]
fn forgeries_never_panic_and_those_that_decode_are_sound() {
    let (decoded, refused) = (Cell::new(0), Cell::new(0));
    holds(400, &|dice| {
        let case = any_case(dice, 24);
        for frame in frames(dice, &case) {
            assert!(assert_harmless(&frame));
            for _ in 0..30 {
                let count = if assert_harmless(&forged(dice, frame.clone())) {
                    &decoded
                } else {
                    &refused
                };
                count.set(count.get() + 1);
            }
        }
    });
    assert!(decoded.get() > 0 && refused.get() > decoded.get());
}

/// The length of a list of `count` failures of a plain pair without a shape.
const fn list(count: usize) -> usize {
    8 + 1 + 24 * count
}

/// The length of a plain peak.
const PEAK: usize = 1 + 8 + 24;

#[test]
fn failures_cannot_be_cut_out_of_a_report() {
    let rule = |bytes: &[u8], cut: usize, rest: usize| {
        let forgery = [&bytes[..bytes.len() - 4 - cut], &vec![0; rest + 4]].concat();
        defect(Report::decode(&sealed(forgery)))
    };
    let plain = &encoded(&failed(None));
    assert_eq!(
        rule(plain, list(2) + list(0), 2 * list(0)),
        Defect::Inconsistent("failures have a worst")
    );
    assert_eq!(
        rule(plain, PEAK + list(2) + list(0), 1 + 2 * list(0)),
        Defect::Inconsistent("each pair that fails is counted")
    );
    assert_eq!(
        rule(plain, 4 * PEAK + 1 + list(2) + list(0), 5 + 2 * list(0)),
        Defect::Inconsistent("finite pairs have a peak")
    );
    let budgeted = &encoded(&failed(Some(Budget::count(9, Tolerance::abs(1.0)))));
    assert_eq!(
        rule(budgeted, list(1), list(0)),
        Defect::Inconsistent("each pair beyond the limit is counted")
    );
}

#[test]
fn no_single_forged_byte_turns_a_failure_into_a_pass() {
    fn each_forgery(bytes: Vec<u8>) -> impl Iterator<Item = Vec<u8>> {
        (0..(bytes.len() - 4) * 256).map(move |change| {
            let mut forgery = bytes.clone();
            forgery[change / 256] = change as u8;
            sealed(forgery)
        })
    }
    for forgery in each_forgery(encoded(&failed(None))) {
        assert!(!Report::decode(&forgery).is_ok_and(|report| report.passed()));
    }
    for forgery in each_forgery(encoded(&norms(&[3.0, 4.0], &[3.0, 4.5]).unwrap())) {
        assert!(
            Norms::decode(&forgery)
                .and_then(|norms| norms.gate(Gate::MaxRelL2(0.099)))
                .is_err()
        );
    }
}

#[test]
fn a_line_survives_a_log_and_says_what_happened_to_it() {
    let report = failed(None);
    let line = wire::line(&encoded(&report)).to_string();
    let read = |text: &str| Report::decode(wire::from_line(text, &mut [0; MAX_BYTES])?);
    assert!(line.starts_with("ULPCMP:554c5043"));
    for text in [
        format!("\u{feff}\x1b[32m[0.12] <inf> {line}\x1b[0m\r\n"),
        line.to_uppercase(),
    ] {
        assert_eq!(read(&text), Ok(report.clone()));
    }
    assert_eq!(defect(read("boot ok")), Defect::Foreign);
    for cut in [&line[..line.len() - 1], &line[..99], wire::PREFIX] {
        assert_eq!(defect(read(cut)), Defect::CutShort);
    }
    assert_eq!(
        defect(read(&line.replacen("00", "0\u{fffd}", 5))),
        Defect::CutShort
    );
    for long in [line.repeat(2), line.clone() + &"00".repeat(MAX_BYTES)] {
        assert_eq!(defect(read(&long)), Defect::Overlong);
    }
}

#[test]
fn a_nan_or_an_infinity_cannot_be_counted_without_its_failure() {
    let passed = encoded(&ulpcmp::report(&[1.0f32; 2], &[1.0f32; 2], Tolerance::abs(0.1)).unwrap());
    // After the header, the types, the tolerance, no budget, the guards, no shape, a flag and four counts.
    let counts = 10 + 2 + 10 + 1 + 9 + 1 + 1 + 4 * 8;
    for (count, what) in ["NaNs", "NaNs", "infinities", "infinities"]
        .into_iter()
        .enumerate()
    {
        let mut forgery = passed.clone();
        forgery[counts + 8 * count] = 1;
        let rule = defect(Report::decode(&sealed(forgery))).to_string();
        assert!(
            rule.ends_with(&format!("{what} that cannot pass are among the failures")),
            "{rule}"
        );
    }
}
