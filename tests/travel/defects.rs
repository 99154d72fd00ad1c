use crate::common::travel::{any_case, assert_harmless, defect, encoded, forged, frames, sealed};
use crate::property::holds;
use std::cell::Cell;
use ulpcmp::wire::{self, Defect, MAX_BYTES, Wire};
use ulpcmp::{Gate, Norms, Report, Tolerance, norms, report};

/// Pairs 1 and 3 fail.
fn failed() -> Report {
    let (expected, actual) = ([1.0f32, 2.0, 3.0, 4.0], [1.0f32, 2.5, 3.0, 8.0]);
    report(&expected, &actual, Tolerance::abs(0.1)).unwrap()
}

#[test]
fn each_defect_is_named() {
    let bytes = encoded(&failed());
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
    // The length is right, but leaves no room for a checksum.
    let header = [&bytes[..6], &[10, 0, !10, !0]].concat();
    assert_eq!(defect(Report::decode(&header)), Defect::CutShort);
    assert_eq!(defect(Norms::decode(&bytes)), Defect::OtherKind("a report"));
    let mut newer = bytes;
    newer[4] = 3;
    assert_eq!(
        Report::decode(&sealed(newer)).unwrap_err().to_string(),
        "cannot decode: the data is of version 3, which needs a later release of ulpcmp"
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

#[test]
fn no_single_forged_byte_turns_a_failure_into_a_pass() {
    fn each_forgery(bytes: Vec<u8>) -> impl Iterator<Item = Vec<u8>> {
        (0..(bytes.len() - 4) * 256).map(move |change| {
            let mut forgery = bytes.clone();
            forgery[change / 256] = change as u8;
            sealed(forgery)
        })
    }
    for forgery in each_forgery(encoded(&failed())) {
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
    let report = failed();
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
    let longest = wire::line(&[0; MAX_BYTES]).to_string();
    let error = wire::from_line(longest, &mut [0; MAX_BYTES - 1]).unwrap_err();
    assert_eq!(error.kind(), "wrong_length");
}
