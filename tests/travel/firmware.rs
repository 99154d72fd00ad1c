//! The lines that the firmware example prints are those that this CPU computes from the same code.

#[path = "../../examples/firmware/src/fir.rs"]
mod fir;
#[path = "../../examples/firmware/src/golden.rs"]
mod golden;
#[path = "../../examples/firmware/src/self_test.rs"]
mod self_test;

use ulpcmp::wire::{self, MAX_BYTES, Wire};
use ulpcmp::{Accumulator, ComparableTo, NormAccumulator, Norms, Report, Tolerance};

/// `.ci/run cortex_m` names the log of two fresh runs, the second with the broken filter. The committed one is of an
/// emulated Cortex-M4 too.
#[test]
fn the_boards_records_are_the_hosts() {
    let log = match std::env::var_os("ULPCMP_FIRMWARE_LOG") {
        Some(path) => std::fs::read_to_string(path).unwrap(),
        None => include_str!("../vectors/firmware-records.log").to_owned(),
    };
    let mut own = String::new();
    let verdicts = [false, true].map(|is_broken| self_test::run(is_broken, |line| own += line));
    assert_eq!((verdicts, own), ([true, false], log));
}

fn results<T: fir::Sample + ComparableTo<f32>>(
    golden: &[f32],
    bound: f64,
    is_broken: bool,
) -> (Report, Norms) {
    let mut verdicts = Accumulator::<f32, T>::new(Tolerance::abs(bound));
    let mut sums = NormAccumulator::<f32, T>::new();
    self_test::stream(golden, is_broken, |e, a| {
        verdicts.update(e, a).and(sums.update(e, a)).unwrap();
    });
    (verdicts.report().unwrap(), sums.norms().unwrap())
}

/// A Cortex-M4 wrote these in the first version of the binary form.
#[test]
fn the_boards_log_holds_the_hosts_reports() {
    let log = include_str!("../vectors/firmware.log");
    let mut lines = log.lines().filter(|line| line.contains(wire::PREFIX));
    let mut next = || {
        wire::from_line(lines.next().unwrap(), &mut [0; MAX_BYTES])
            .unwrap()
            .to_vec()
    };
    let floats = [false, true].map(|it| results::<f32>(&golden::UNIT_OUTPUT, 2e-6, it));
    let fixed = [false, true].map(|it| results::<i16>(&golden::Q15_OUTPUT, 0.501, it));
    let mut verdicts = Vec::new();
    for (report, norms) in floats.iter().chain(&fixed) {
        let sent_report = Report::decode(&next()).unwrap();
        let sent_norms = Norms::decode(&next()).unwrap();
        assert_eq!((&sent_report, &sent_norms), (report, norms));
        assert_eq!(
            format!("{sent_report}{sent_norms}"),
            format!("{report}{norms}")
        );
        verdicts.push(sent_report.passed());
    }
    assert_eq!(
        (verdicts, lines.next()),
        (vec![true, false, true, false], None)
    );
}
