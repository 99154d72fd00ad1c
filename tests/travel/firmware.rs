//! The lines that the firmware example prints decode to what this CPU computes from the same code.

#[path = "../../examples/firmware/src/fir.rs"]
mod fir;
#[path = "../../examples/firmware/src/golden.rs"]
mod golden;
#[path = "../../examples/firmware/src/self_test.rs"]
mod self_test;

use ulpcmp::wire::{self, MAX_BYTES, Wire};
use ulpcmp::{Norms, Report};

/// `.ci/run cortex_m` names the log of a fresh run. The committed one is of an emulated Cortex-M4 too.
#[test]
fn the_boards_log_holds_the_hosts_reports() {
    let log = match std::env::var_os("ULPCMP_FIRMWARE_LOG") {
        Some(path) => std::fs::read_to_string(path).unwrap(),
        None => include_str!("../vectors/firmware.log").to_owned(),
    };
    let mut lines = log.lines().filter(|line| line.contains(wire::PREFIX));
    let mut next = || {
        wire::from_line(lines.next().unwrap(), &mut [0; MAX_BYTES])
            .unwrap()
            .to_vec()
    };
    let mut verdicts = Vec::new();
    let passed = self_test::run(false, &mut |_, report, norms| {
        let (sent_report, sent_norms) = (Report::decode(&next())?, Norms::decode(&next())?);
        assert_eq!((&sent_report, &sent_norms), (report, norms));
        assert_eq!(
            format!("{sent_report}{sent_norms}"),
            format!("{report}{norms}")
        );
        verdicts.push(sent_report.passed());
        Ok(())
    });
    assert_eq!(
        (passed, verdicts, lines.next()),
        (Ok(true), vec![true, false, true, false], None)
    );
}
